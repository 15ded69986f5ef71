#include "robots/robot.hpp"

#include <map>

#include "support/peers/to_bpa.hpp"
#include "support/plot.hpp"
#include "support/read_text.hpp"

namespace robots {
namespace {

using support::read_text;

State at_rest(const Robot& robot) {
  State state;
  for (size_t i = 0; i < robot.lower.size(); ++i) {
    state.push_back(std::clamp(0.0, robot.lower[i], robot.upper[i]));
  }
  return state;
}

std::map<std::pair<uint32_t, uint32_t>, double> gaps(const Robot& robot, const State& state) {
  bpa::Options every_pair;
  every_pair.self_margin = 100;
  std::map<std::pair<uint32_t, uint32_t>, double> found;
  robot.scene.pairs({robot.joint_ids, state}, every_pair, [&](const bpa_pair& pair) {
    found[std::minmax(pair.body_a, pair.body_b)] = pair.contact.distance;
  });
  return found;
}

Description with_completed_srdf(const Robot& robot) {
  const auto name = [&](uint32_t body) { return support::escape_xml(robot.scene.body(body).name); };
  support::Random random(2);
  const auto bent = gaps(robot, robot.uniform_state(random));
  std::string lines;
  for (const auto& [pair, gap] : gaps(robot, at_rest(robot))) {
    if (gap > 0 && std::abs(gap - bent.at(pair)) > 1e-9) continue;
    lines += "<disable_collisions link1=\"" + name(pair.first) + "\" link2=\"" + name(pair.second) +
             "\"/>";
  }
  Description description = robot.description;
  description.srdf.insert(description.srdf.rfind("</robot>"), lines);
  return description;
}

Problem make_clutter(const Robot& robot, support::Random& random) {
  Problem problem{"clutter", "", {}, at_rest(robot), {}};
  const auto blocked = [&](const std::vector<Obstacle>& obstacles, const State& state) {
    return robot.among(obstacles).query({robot.joint_ids, state});
  };
  while (problem.obstacles.size() < 12) {
    const support::Vec3 sides{random.uniform(0.05, 0.4), random.uniform(0.1, 0.6), 0.04};
    const support::Pose pose = random.pose(0.9);
    const Obstacle obstacle =
        random.chance(0.5) ? Obstacle{peers::Primitive::box, sides, pose}
                           : Obstacle{peers::Primitive::cylinder, {sides.x / 4, sides.y}, pose};
    if (!blocked({obstacle}, problem.start)) problem.obstacles.push_back(obstacle);
  }
  double deviation = 1;
  do {
    problem.goal = robot.state_near(problem.start, deviation *= 0.99, random);
  } while (blocked(problem.obstacles, problem.goal));
  return problem;
}

}  // namespace

Description read_description(const std::string& search_path, const std::string& urdf,
                             const std::string& srdf) {
  return {read_text(search_path + "/" + urdf), read_text(search_path + "/" + srdf), search_path};
}

Robot::Robot(Description source) : description(std::move(source)) {
  const uint32_t root =
      scene.add_robot(description.urdf, description.srdf, {description.search_path});
  for (const bpa_joint& joint : scene.joints(root)) {
    const bool endless = joint.type == BPA_CONTINUOUS;
    joint_names.emplace_back(joint.name);
    joint_ids.push_back(joint.id);
    lower.push_back(endless ? -support::kPi : std::min(joint.lower, joint.upper));
    upper.push_back(endless ? support::kPi : std::max(joint.lower, joint.upper));
  }
}

bpa::Scene Robot::among(const std::vector<Obstacle>& obstacles) const {
  bpa::Scene world = scene;
  for (const auto& [kind, sizes, pose] : obstacles) {
    world.add("", peers::to_bpa(kind, sizes), peers::to_bpa(pose));
  }
  return world;
}

State Robot::uniform_state(support::Random& random) const {
  State state;
  for (size_t i = 0; i < lower.size(); ++i) state.push_back(random.uniform(lower[i], upper[i]));
  return state;
}

State Robot::state_near(State centre, double deviation, support::Random& random) const {
  for (size_t i = 0; i < centre.size(); ++i) {
    centre[i] = std::clamp(centre[i] + deviation * random.normal(), lower[i], upper[i]);
  }
  return centre;
}

double separation(const State& a, const State& b) {
  double square = 0;
  for (size_t i = 0; i < a.size(); ++i) square += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(square);
}

void interpolate(const State& from, const State& to, double time, State& out) {
  out.resize(from.size());
  for (size_t i = 0; i < from.size(); ++i) out[i] = from[i] + (to[i] - from[i]) * time;
}

State step_from(State from, double length, support::Random& random) {
  State towards = from;
  for (double& value : towards) value += random.normal();
  interpolate(from, towards, length / separation(from, towards), from);
  return from;
}

Workload in_clutter(const std::string& robot_folder, const std::string& name, size_t count) {
  const std::map<std::string, std::pair<std::string, std::string>> files{
      {"xarm7", {"xarm_description/urdf/xarm7.urdf", "xarm_description/srdf/xarm7.srdf"}},
      {"baxter",
       {"baxter_description/urdf/baxter.urdf", "baxter_description/srdf/baxter_manipulation.srdf"}},
      {"talos", {"talos_data/robots/talos_reduced.urdf", "talos_data/srdf/talos.srdf"}},
      {"kinova", {"kinova_description/robots/kinova.urdf", "kinova_description/srdf/kinova.srdf"}},
      {"pr2", {"pr2_description/urdf/pr2.urdf", "pr2_description/srdf/pr2.srdf"}},
      {"romeo", {"romeo_description/urdf/romeo.urdf", "romeo_description/srdf/romeo.srdf"}}};
  if (files.count(name) == 0) throw std::runtime_error("unknown robot " + name);
  const std::string folder = "example-robot-data/robots/";
  const auto& [urdf, srdf] = files.at(name);
  const Robot as_shipped(read_description(robot_folder, folder + urdf, folder + srdf));
  Workload workload{name, Robot(with_completed_srdf(as_shipped)), {}};
  support::Random random(1);
  while (workload.problems.size() < count) {
    workload.problems.push_back(make_clutter(workload.robot, random));
    workload.problems.back().name = "clutter " + std::to_string(workload.problems.size());
  }
  return workload;
}

}  // namespace robots
