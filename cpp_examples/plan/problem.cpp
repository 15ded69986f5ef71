#include "plan/problem.hpp"

#include "support/bpa_pose.hpp"
#include "support/user_input.hpp"

namespace plan {
namespace {

using support::Vec3;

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
    start = support::pose_values("--start", start);
    goal = support::pose_values("--goal", goal);
    const uint32_t body = scene.add("the body", bpa::Tree::load(files.body));
    const Space space = body_space(scene, obstacles, body, support::to_vec3(start.data()),
                                   support::to_vec3(goal.data()));
    return {std::move(scene), obstacles, {body}, space, start, goal};
  }
  const uint32_t root = support::add_robot(scene, files.urdf, files.srdf, files.package_paths);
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
