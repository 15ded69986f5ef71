// Against FCL's plugin, on 100,000 states in all.
#include <gtest/gtest.h>

#include "settings.hpp"

namespace {

using namespace settings;
using bpa_moveit::Solids;
using collision_detection::DistanceRequestType;

// FCL's distances between curved shapes are only about this good.
constexpr double kFclError = 1e-3;

using Furnish = std::function<void(PlanningScene&)>;

std::set<std::pair<std::string, std::string>> pairs_in(const PlanningScene& scene,
                                                       const RobotState& state,
                                                       CollisionRequest request) {
  request.contacts = true;
  request.max_contacts = 1000;
  CollisionResult result;
  scene.checkCollision(request, result, state);
  std::set<std::pair<std::string, std::string>> pairs;
  for (const auto& entry : result.contacts) pairs.insert(entry.first);
  return pairs;
}

// With surfaces, every answer is FCL's. By default it may also hit what lies wholly inside a link.
void expect_agreement(const RobotModelConstPtr& model, size_t count, const Furnish& furnish,
                      const CollisionRequest& request = {}) {
  const PlanningScenePtr surfaces = scene_of(model, Solids::none), solids = scene_of(model);
  furnish(*surfaces);
  furnish(*solids);
  const PlanningScenePtr fcl = with_fcl(surfaces);
  size_t hits = 0, inside = 0;
  constexpr size_t kBatch = 100;
  for (unsigned batch = 0; batch < count / kBatch; ++batch) {
    const std::vector<RobotState> states = random_states(fcl->getCurrentState(), kBatch, batch + 1);
    for (const RobotState& state : states) {
      const bool is_hit = collides(*fcl, state, request),
                 is_solid_hit = collides(*solids, state, request);
      EXPECT_EQ(collides(*surfaces, state, request), is_hit) << "batch " << batch;
      EXPECT_GE(is_solid_hit, is_hit) << "batch " << batch;
      hits += is_hit;
      inside += is_solid_hit && !is_hit;
    }
    EXPECT_EQ(pairs_in(*surfaces, states[0], request), pairs_in(*fcl, states[0], request));
  }
  std::printf("%zu states: %zu hit, and %zu more with solid links\n", count, hits, inside);
  EXPECT_GT(hits, count / 20);
  EXPECT_LT(hits, count - count / 20);
  EXPECT_LT(inside, count / 100);
}

TEST(Agreement, PandaInClutter) {
  expect_agreement(panda(), 30000, [](PlanningScene& scene) { add_clutter(scene, 0.6); });
}

TEST(Agreement, FanucInClutter) {
  expect_agreement(fanuc(), 10000, [](PlanningScene& scene) { add_clutter(scene, 1); });
}

TEST(Agreement, PaddedPandaWithATool) {
  expect_agreement(panda(), 20000, [](PlanningScene& scene) {
    add_clutter(scene, 0.7);
    scene.getWorldNonConst()->addToObject("ceiling", std::make_shared<shapes::Plane>(0, 0.2, 2, 2),
                                          at(0, 0, 0.1));
    attach_tool(scene.getCurrentStateNonConst());
    scene.getCollisionEnvNonConst()->setPadding(0.02);
    scene.getCollisionEnvNonConst()->setLinkScale("panda_link4", 1.3);
    scene.getAllowedCollisionMatrixNonConst().setEntry("panda_link6", "table", true);
    scene.getAllowedCollisionMatrixNonConst().setDefaultEntry("thing 3", true);
  });
}

TEST(Agreement, PandaInAnOctomap) {
  expect_agreement(panda(), 10000, [](PlanningScene& scene) {
    add_octomap(scene);
    attach_tool(scene.getCurrentStateNonConst());
  });
}

TEST(Agreement, Pr2) {
  expect_agreement(pr2(), 10000, [](PlanningScene& scene) { add_clutter(scene, 1.1); });
}

TEST(Agreement, OneArmOfThePr2) {
  CollisionRequest request;
  request.group_name = "right_arm";
  expect_agreement(
      pr2(), 10000, [](PlanningScene& scene) { add_clutter(scene, 0.9); }, request);
}

TEST(Agreement, EveryTypeOfJoint) {
  for (const char* base : {"planar", "floating"}) {
    expect_agreement(oddity(base), 5000, [](PlanningScene& scene) { add_clutter(scene, 0.6); });
  }
}

void expect_same_lists(const DistanceResult& ours, const DistanceResult& theirs, double threshold) {
  for (const auto& [names, entries] : theirs.distances) {
    if (entries[0].distance > threshold - kFclError) continue;
    ASSERT_EQ(ours.distances.count(names), 1u) << names.first << ", " << names.second;
    EXPECT_NEAR(ours.distances.at(names)[0].distance, entries[0].distance, kFclError)
        << names.first << ", " << names.second;
  }
  for (const auto& [names, entries] : ours.distances) {
    EXPECT_TRUE(entries[0].distance > threshold - kFclError || theirs.distances.count(names) != 0);
  }
}

TEST(Agreement, Distances) {
  const PlanningScenePtr scene = scene_of(panda());
  add_clutter(*scene, 0.7);
  add_octomap(*scene);
  attach_tool(scene->getCurrentStateNonConst());
  const PlanningScenePtr fcl = with_fcl(scene);
  DistanceRequest request;
  request.acm = &scene->getAllowedCollisionMatrix();
  request.enable_nearest_points = true;
  request.distance_threshold = 0.2;
  size_t compared = 0;
  for (const RobotState& state : random_states(scene->getCurrentState(), 300)) {
    if (collides(*scene, state)) continue;
    ++compared;
    for (const auto type : {DistanceRequestType::GLOBAL, DistanceRequestType::SINGLE}) {
      request.type = type;
      DistanceResult ours[2], theirs[2];
      scene->getCollisionEnv()->distanceRobot(request, ours[0], state);
      scene->getCollisionEnv()->distanceSelf(request, ours[1], state);
      fcl->getCollisionEnv()->distanceRobot(request, theirs[0], state);
      fcl->getCollisionEnv()->distanceSelf(request, theirs[1], state);
      for (const int index : {0, 1}) {
        expect_same_lists(ours[index], theirs[index], request.distance_threshold);
        if (type == DistanceRequestType::SINGLE) continue;
        EXPECT_NEAR(ours[index].minimum_distance.distance, theirs[index].minimum_distance.distance,
                    kFclError);
      }
    }
  }
  EXPECT_GT(compared, 100u);
}

}  // namespace
