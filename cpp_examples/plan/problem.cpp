#include "plan/problem.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>
#include <set>
#include <sstream>

#include "support/bpa_pose.hpp"

namespace plan {
namespace {

namespace fs = std::filesystem;
using support::Vec3;

std::string read_text(const std::string& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path);
  return text.str();
}

Configuration rigid_configuration(Configuration values, const std::string& name) {
  if (values.size() == 3) values.insert(values.end(), {0, 0, 0, 1});
  if (values.size() != 7) throw std::runtime_error(name + " needs x,y,z or x,y,z,qx,qy,qz,qw");
  return values;
}

// It may go anywhere within its own reach of the obstacles, the start and the goal.
Space body_space(const bpa::Scene& scene, const std::vector<uint32_t>& obstacles, uint32_t body,
                 Vec3 start, Vec3 goal) {
  support::Box own, bounds;
  add_corners(own, scene.body(body).tree, {});
  const double reach = length(own.centre()) + own.diagonal() / 2;
  for (uint32_t obstacle : obstacles) add_corners(bounds, scene.body(obstacle).tree, {});
  bounds.add(start);
  bounds.add(goal);
  const Vec3 room{reach, reach, reach}, low = bounds.min - room, high = bounds.max + room;
  return Space({body, {low.x, low.y, low.z}, {high.x, high.y, high.z}, reach});
}

// A URDF usually lies a few folders deep in the package that it names, or in one beside that. The
// library searches all below a path, so these are only the folders that hold what the URDF names.
std::vector<std::string> search_paths(const Files& files, const std::string& urdf) {
  std::set<std::string> packages, plain_names;
  const std::regex name(R"(filename\s*=\s*["'](?:\w+://([^/"']{1,255})|([^/"'][^"']{0,1023})))");
  for (std::sregex_iterator at(urdf.begin(), urdf.end(), name), end; at != end; ++at) {
    ((*at)[1].matched ? packages : plain_names).insert(at->str(1) + at->str(2));
  }
  std::vector<std::string> paths = files.package_paths;
  for (fs::path folder = fs::absolute(files.urdf).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    const auto holds = [&](const std::string& entry) {
      std::error_code unreadable;
      return fs::exists(folder / entry, unreadable);
    };
    if (holds("package.xml") || std::any_of(plain_names.begin(), plain_names.end(), holds)) {
      paths.push_back(folder.string());
    }
    for (const std::string& package : packages) {
      if (holds(package)) paths.push_back((folder / package).string());
    }
  }
  return paths;
}

uint32_t add_robot(bpa::Scene& scene, const Files& files) {
  const std::string urdf = read_text(files.urdf);
  return scene.add_robot(urdf, files.srdf.empty() ? "" : read_text(files.srdf),
                         search_paths(files, urdf));
}

Problem unchecked_problem(const Files& files, Configuration start, Configuration goal) {
  bpa::Scene scene;
  std::vector<uint32_t> obstacles;
  for (const std::string& path : files.obstacles) {
    obstacles.push_back(scene.add(path, bpa::Tree::load(path)));
  }
  if (!files.room.empty()) {
    obstacles.push_back(scene.add(files.room, bpa::Tree::load(files.room, 1, BPA_MESH_SURFACE)));
  }
  if (files.urdf.empty()) {
    start = rigid_configuration(start, "--start");
    goal = rigid_configuration(goal, "--goal");
    const uint32_t body = scene.add("the body", bpa::Tree::load(files.body));
    const Space space = body_space(scene, obstacles, body, support::to_vec3(start.data()),
                                   support::to_vec3(goal.data()));
    return {std::move(scene), obstacles, {body}, space, start, goal};
  }
  const uint32_t root = add_robot(scene, files);
  const bpa::Span<bpa_joint> joints = scene.joints(root);
  if (start.size() != joints.size || goal.size() != joints.size) {
    std::string message =
        "--start and --goal each need " + std::to_string(joints.size) + " values:";
    for (const bpa_joint& joint : joints) message += std::string(" ") + joint.name;
    throw std::runtime_error(message);
  }
  const Space space(joints);
  const std::vector<uint32_t> links = links_with_geometry(scene, root);
  return {std::move(scene), obstacles, links, space, start, goal};
}

// The planner would refuse it too, but could not say what hits.
void require_clear(const Problem& problem, const Configuration& configuration,
                   const std::string& name) {
  bpa_pair pair;
  if (problem.scene.query(problem.space.state(configuration.data()), {}, &pair)) {
    throw std::runtime_error("at " + name + ", " + problem.scene.body(pair.body_a).name + " hits " +
                             problem.scene.body(pair.body_b).name);
  }
}

}  // namespace

void add_corners(support::Box& box, const bpa_tree* tree, const bpa::Pose& pose) {
  bpa_info info{};
  info.size = sizeof info;
  bpa::check(bpa_tree_info(tree, &info));
  const support::Pose frame = support::from_bpa(pose);
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 point;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis] = corner >> axis & 1 ? info.max[axis] : info.min[axis];
    }
    box.add(frame * point);
  }
}

std::vector<uint32_t> links_with_geometry(const bpa::Scene& scene, uint32_t root) {
  std::vector<uint32_t> links;
  for (const bpa_body& body : scene.bodies()) {
    if (body.id >= root && body.tree) links.push_back(body.id);
  }
  return links;
}

Problem user_problem(const Files& files, const Configuration& start, const Configuration& goal) {
  if (files.body.empty() == files.urdf.empty()) throw std::runtime_error("give --body or --urdf");
  Problem problem = unchecked_problem(files, start, goal);
  require_clear(problem, problem.start, "--start");
  require_clear(problem, problem.goal, "--goal");
  return problem;
}

}  // namespace plan
