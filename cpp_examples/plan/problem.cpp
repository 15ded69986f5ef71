#include "plan/problem.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/mesh.hpp"

namespace plan {
namespace {

using support::kPi;
using support::Vec3;

bpa::Tree build(const support::Mesh& mesh) {
  return bpa::Tree(bpa_mesh{mesh.vertices.data(), mesh.vertices.size(), 0, mesh.triangles[0].data(),
                            mesh.triangles.size(), BPA_VERTEX_F64, 0});
}

// A ring with a gap about +x, and a knob on each end.
support::Mesh make_horseshoe(double radius, double thickness, double half_gap) {
  const support::Mesh ring = support::make_torus(radius, thickness, 4000);
  support::Mesh horseshoe{ring.vertices, {}};
  for (const auto& triangle : ring.triangles) {
    const Vec3 corner = ring.vertices[triangle[0]];
    if (std::abs(std::atan2(corner.y, corner.x)) > half_gap) {
      horseshoe.triangles.push_back(triangle);
    }
  }
  for (double angle : {-half_gap, half_gap}) {
    horseshoe.append(support::make_sphere(1.4 * thickness, 500),
                     {Vec3{std::cos(angle), std::sin(angle), 0} * radius});
  }
  return horseshoe;
}

// Four slabs in the plane x = 0, laid like a pinwheel round a square window.
support::Mesh make_wall(double side, double window, double thickness) {
  const double wide = (side + window) / 2, high = (side - window) / 2;
  support::Mesh wall;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const support::Rotation turn = support::about({1, 0, 0}, quarter * kPi / 2);
    wall.append(support::make_box({thickness, wide, high}),
                {turn * Vec3{0, high / 2, wide / 2}, turn});
  }
  return wall;
}

std::string read_text(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path);
  return text.str();
}

Configuration rigid_configuration(Configuration values, const std::string& name) {
  if (values.size() == 3) values.insert(values.end(), {0, 0, 0, 1});
  if (values.size() != 7) throw std::runtime_error(name + " needs x,y,z or x,y,z,qx,qy,qz,qw");
  const double norm = std::hypot(std::hypot(values[3], values[4], values[5]), values[6]);
  if (norm == 0) throw std::runtime_error(name + " has a zero quaternion");
  for (int i = 3; i < 7; ++i) values[i] /= norm;
  return values;
}

void add_body(Problem& problem, const std::string& path) {
  problem.start = rigid_configuration(problem.start, "--start");
  problem.goal = rigid_configuration(problem.goal, "--goal");
  const bpa::Tree tree = bpa::Tree::load(path);
  const uint32_t body = problem.scene.add("the body", tree);
  problem.movers = {body};

  support::Box own, bounds;
  add_corners(own, tree, bpa::Pose());
  const double reach = length(own.centre()) + own.diagonal() / 2;
  for (uint32_t obstacle : problem.obstacles) {
    add_corners(bounds, problem.scene.body(obstacle).tree, bpa::Pose());
  }
  bounds.add(support::to_vec3(problem.start.data()));
  bounds.add(support::to_vec3(problem.goal.data()));
  const Vec3 room{reach, reach, reach};
  problem.space =
      std::make_unique<RigidSpace>(body, support::Box{bounds.min - room, bounds.max + room}, reach);
}

void add_robot(Problem& problem, const Files& files) {
  std::vector<std::string> paths = files.package_paths;
  // A URDF usually lies a few folders deep in the package that it names.
  for (auto folder = std::filesystem::absolute(files.urdf).lexically_normal();
       folder.has_relative_path();) {
    folder = folder.parent_path();
    paths.push_back(folder.string());
  }
  const uint32_t root = problem.scene.add_robot(
      read_text(files.urdf), files.srdf.empty() ? "" : read_text(files.srdf), paths);
  const uint32_t after_links = problem.scene.add("", nullptr);
  for (uint32_t link = root; link < after_links; ++link) {
    if (problem.scene.body(link).tree) problem.movers.push_back(link);
  }

  const bpa::Span<bpa_joint> joints = problem.scene.joints(root);
  if (problem.start.size() != joints.size || problem.goal.size() != joints.size) {
    std::string message =
        "--start and --goal each need " + std::to_string(joints.size) + " values:";
    for (const bpa_joint& joint : joints) message += std::string(" ") + joint.name;
    throw std::runtime_error(message);
  }
  auto space = std::make_unique<JointSpace>();
  for (size_t i = 0; i < joints.size; ++i) {
    const auto [least, most] = std::minmax(problem.start[i], problem.goal[i]);
    const bpa_joint& joint = joints[i];
    if (std::isinf(joint.upper - joint.lower)) {
      space->add(joint.id, least - kPi, most + kPi);
    } else if (joint.lower <= least && most <= joint.upper) {
      space->add(joint.id, joint.lower, joint.upper);
    } else {
      throw std::runtime_error(std::string(joint.name) + " must stay between " +
                               std::to_string(joint.lower) + " and " + std::to_string(joint.upper));
    }
  }
  problem.space = std::move(space);
}

void require_clear(const Problem& problem, const Configuration& configuration,
                   const std::string& name) {
  bpa_pair pair;
  if (problem.scene.query(problem.space->state(configuration), {}, &pair)) {
    throw std::runtime_error("at " + name + ", " + problem.scene.body(pair.body_a).name + " hits " +
                             problem.scene.body(pair.body_b).name);
  }
}

}  // namespace

void add_corners(support::Box& box, const bpa_tree* tree, const bpa_pose& pose) {
  bpa_info info{};
  info.size = sizeof info;
  bpa::check(bpa_tree_info(tree, &info));
  const auto& [x, y, z, w] = pose.orientation;
  const support::Pose frame{support::to_vec3(pose.position), {x, y, z, w}};
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 point;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = corner >> axis & 1 ? info.max[axis] : info.min[axis];
    }
    box.add(frame * point);
  }
}

Problem horseshoe_problem() {
  Problem problem;
  problem.obstacles = {problem.scene.add("the wall", build(make_wall(2.2, 0.32, 0.04)))};
  problem.movers = {problem.scene.add("the horseshoe", build(make_horseshoe(0.4, 0.05, 0.7)))};
  // Too tight for the horseshoe to go round the wall.
  const support::Box bounds{{-1.3, -0.6, -0.6}, {1.3, 0.6, 0.6}};
  problem.space = std::make_unique<RigidSpace>(problem.movers[0], bounds, 0.47);
  problem.start = RigidSpace::pack({{-1.3, 0, 0}, support::about({1, 0, 0}, kPi / 2)});
  problem.goal = RigidSpace::pack({{1.3, 0, 0}, support::about({1, 0, 0}, kPi / 2)});
  return problem;
}

Problem user_problem(const Files& files, const Configuration& start, const Configuration& goal) {
  if (files.body.empty() == files.urdf.empty()) throw std::runtime_error("give --body or --urdf");
  Problem problem{{}, {}, {}, nullptr, start, goal};
  for (const std::string& path : files.obstacles) {
    problem.obstacles.push_back(problem.scene.add(path, bpa::Tree::load(path)));
  }
  if (!files.room.empty()) {
    const bpa::Tree walls = bpa::Tree::load(files.room, 1, BPA_MESH_SURFACE);
    problem.obstacles.push_back(problem.scene.add(files.room, walls));
  }
  if (files.urdf.empty()) {
    add_body(problem, files.body);
  } else {
    add_robot(problem, files);
  }
  require_clear(problem, problem.start, "--start");
  require_clear(problem, problem.goal, "--goal");
  return problem;
}

}  // namespace plan
