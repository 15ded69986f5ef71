// Times MoveIt's own calls with this plugin and with FCL's, and prints a table.
//   bench_moveit [TEXT]           the settings whose names hold the text
//   bench_moveit URDF DISTANCE    another robot, with clutter at about that distance from it
#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>

#include "settings.hpp"

namespace {

using namespace settings;
using Clock = std::chrono::steady_clock;
using Call = std::function<void(const PlanningScene&, const RobotState&)>;

constexpr size_t kStates = 200;
constexpr unsigned kMaxDraws = 100000;
constexpr auto kLeastTime = std::chrono::milliseconds(100);

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// The mean over whole passes through the states, after one call that builds what is lazy.
double microseconds(const PlanningScene& scene, const std::vector<RobotState>& states,
                    const Call& call) {
  call(scene, states[0]);
  const auto start = Clock::now();
  size_t calls = 0;
  for (; Clock::now() - start < kLeastTime; calls += states.size()) {
    for (const RobotState& state : states) call(scene, state);
  }
  return microseconds_since(start) / calls;
}

void run(const char* name, const PlanningScenePtr& scene) {
  const PlanningScenePtr fcl = with_fcl(scene);
  const std::vector<RobotState> all = random_states(scene->getCurrentState(), kStates);
  std::vector<RobotState> clear;
  std::copy_if(all.begin(), all.end(), std::back_inserter(clear),
               [&](const RobotState& state) { return !collides(*scene, state); });
  std::vector<RobotState> close;
  for (unsigned seed = 2; close.size() < kStates && seed < kMaxDraws; ++seed) {
    const RobotState state = random_states(all[0], 1, seed)[0];
    if (!collides(*scene, state) && scene->distanceToCollision(state) < 0.03)
      close.push_back(state);
  }
  if (clear.empty() || close.empty())
    throw std::runtime_error("no state is clear and near the clutter");
  const auto compare = [&](const char* row, const std::vector<RobotState>& states,
                           const Call& call) {
    const double ours = microseconds(*scene, states, call),
                 theirs = microseconds(*fcl, states, call);
    std::printf("| %s | %s | %.3g | %.3g | %.3gx |\n", name, row, ours, theirs, theirs / ours);
  };
  const auto alone = [&](const char* row, const Call& call) {
    std::printf("| %s | %s | %.3g | | |\n", name, row, microseconds(*scene, all, call));
  };
  RobotState moved = all[0];
  const auto move_to = [&](const RobotState& state) {
    moved.setVariablePositions(state.getVariablePositions());
    moved.update();
  };
  std::printf("| %s | %zu of %zu states are clear | | | |\n", name, clear.size(), all.size());
  compare("checkCollision", all, [](auto& it, auto& state) { collides(it, state); });
  compare("checkCollision, clear by under 3 cm", close,
          [](auto& it, auto& state) { collides(it, state); });
  compare("update, then checkCollision", all, [&](auto& it, auto& state) {
    move_to(state);
    collides(it, moved);
  });
  alone("update alone", [&](auto&, auto& state) { move_to(state); });
  CollisionRequest contacts;
  contacts.contacts = true;
  compare("checkCollision with a contact", all,
          [&](auto& it, auto& state) { collides(it, state, contacts); });
  compare("distanceRobot, clear states", clear,
          [](auto& it, auto& state) { it.distanceToCollision(state); });
  compare("distanceSelf, clear states", clear, [](auto& it, auto& state) {
    it.getCollisionEnv()->distanceSelf(state, it.getAllowedCollisionMatrix());
  });
  DistanceRequest near;
  near.type = collision_detection::DistanceRequestType::SINGLE;
  near.distance_threshold = 0.1;
  near.enable_nearest_points = near.enable_signed_distance = true;
  compare("distanceRobot, each pair within 0.1", clear, [&](auto& it, auto& state) {
    DistanceResult result;
    it.getCollisionEnv()->distanceRobot(near, result, state);
  });
  compare("diff", all, [](auto& it, auto&) { it.diff(); });
  const shapes::ShapeConstPtr thing = ball(0.05);
  compare("diff, add an object, checkCollision", all, [&](auto& it, auto& state) {
    const PlanningScenePtr child = it.diff();
    child->getWorldNonConst()->addToObject("new", thing, at(0.5, 0, 0.5));
    collides(*child, state);
  });

  std::vector<RobotState> ends = all;
  for (size_t index = 0; index < kStates; ++index) {
    const RobotState& other = all[(index + 1) % kStates];
    all[index].interpolate(other, std::min(1.0, 1 / all[index].distance(other)), ends[index]);
    ends[index].update();
  }
  alone("a motion of length 1", [&](auto& it, auto& state) {
    CollisionResult result;
    it.getCollisionEnv()->checkRobotCollision({}, result, state, ends[&state - all.data()],
                                              it.getAllowedCollisionMatrix());
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const auto setting = [&](const std::string& name, const auto& model, const auto& furnish) {
    if (argc == 2 && name.find(argv[1]) == std::string::npos) return;
    // A copy of the model, which the plugin has not yet prepared.
    const RobotModelConstPtr known = model();
    const auto scene = std::make_shared<PlanningScene>(
        std::make_shared<moveit::core::RobotModel>(known->getURDF(), known->getSRDF()));
    const auto start = Clock::now();
    scene->allocateCollisionDetector(bpa_moveit::make_allocator());
    std::printf("| %s | loading | %.3g | | |\n", name.c_str(), microseconds_since(start));
    furnish(*scene);
    run(name.c_str(), scene);
  };
  std::puts("| Setting | Call | libbpa, us | FCL, us | Gain |\n|---|---|--:|--:|--:|");
  if (argc == 3) {
    const auto own = [&] {
      const auto urdf = urdf::parseURDFFile(argv[1]);
      if (!urdf) throw std::runtime_error("the URDF cannot be read");
      return with_sampled_pairs(
          std::make_shared<moveit::core::RobotModel>(urdf, std::make_shared<srdf::Model>()));
    };
    setting(argv[1], own, [&](PlanningScene& scene) { add_clutter(scene, std::stod(argv[2])); });
    return 0;
  }
  setting("Panda, clutter", panda, [](PlanningScene& scene) { add_clutter(scene, 0.6); });
  setting("Panda, padded", panda, [](PlanningScene& scene) {
    add_clutter(scene, 0.6);
    scene.getCollisionEnvNonConst()->setPadding(0.01);
  });
  setting("Panda, tool", panda, [](PlanningScene& scene) {
    add_clutter(scene, 0.6);
    attach_tool(scene.getCurrentStateNonConst());
  });
  setting("Panda, octomap", panda, add_octomap);
  setting("Fanuc, clutter", fanuc, [](PlanningScene& scene) { add_clutter(scene, 1); });
  setting("PR2, clutter", pr2, [](PlanningScene& scene) { add_clutter(scene, 1.1); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
