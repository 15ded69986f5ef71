// Answers that are known in closed form, as scenes, matrices and states change.
#include <gtest/gtest.h>

#include <atomic>
#include <moveit/collision_detection/collision_plugin_cache.hpp>
#include <thread>

#include "settings.hpp"

namespace {

using namespace settings;
using bpa_moveit::Solids;
using collision_detection::AllowedCollisionMatrix;
using collision_detection::Contact;
using collision_detection::DistanceRequestType;

constexpr double kExact = 1e-6;
const std::set<std::string> kNoTouchLinks;

class Slider : public testing::Test {
 protected:
  const RobotState& slide(double x) {
    state.setVariablePosition(0, x);
    state.update();
    return state;
  }
  bool hits_at(double x) { return collides(*scene, slide(x)); }
  double clearance() const { return scene->distanceToCollision(state); }
  void add(const std::string& name, const shapes::ShapeConstPtr& shape, const Isometry3d& pose) {
    scene->getWorldNonConst()->addToObject(name, shape, pose);
  }
  CollisionResult check(const CollisionRequest& request) const {
    CollisionResult result;
    scene->checkCollision(request, result, state);
    return result;
  }
  DistanceResult measure(const DistanceRequest& request) const {
    DistanceResult result;
    scene->getCollisionEnv()->distanceRobot(request, result, state);
    return result;
  }

  PlanningScenePtr scene = scene_of(slider());
  RobotState state = scene->getCurrentState();
};

TEST_F(Slider, LoadsByNameAndOutlivesItsLoader) {
  for (const auto& [name, is_room_solid, is_link_solid] : {std::tuple{"bpa", false, true},
                                                           {"bpa_solid", true, true},
                                                           {"bpa_surfaces", false, false}}) {
    scene = std::make_shared<PlanningScene>(slider());
    add("room", cube_mesh(10), at(0, 0, 0));
    ASSERT_TRUE(collision_detection::CollisionPluginCache().activate(name, scene));
    EXPECT_EQ(scene->diff()->getCollisionDetectorName(), name);
    state.clearAttachedBodies();
    EXPECT_EQ(hits_at(0), is_room_solid) << name;
    scene->getWorldNonConst()->clearObjects();
    state.attachBody("crate", at(0, 0, 0), {cube_mesh(1)}, {at(0, 0, 0)}, kNoTouchLinks, "ball");
    EXPECT_EQ(hits_at(0), is_link_solid) << name;
  }
}

TEST_F(Slider, TakesEveryTypeOfShape) {
  auto map = std::make_shared<octomap::OcTree>(0.2);
  map->updateNode(octomap::point3d(-0.1f, 0.1f, 0.1f), true);
  // The nearest point of each is at x = -0.2.
  const Isometry3d tip_first(Eigen::AngleAxisd(-M_PI / 2, Vector3d::UnitY()));
  const std::pair<shapes::ShapeConstPtr, Isometry3d> cases[] = {
      {ball(0.2), at(0, 0, 0)},
      {std::make_shared<shapes::Box>(0.4, 0.1, 0.1), at(0, 0, 0)},
      {std::make_shared<shapes::Cylinder>(0.2, 0.1), at(0, 0, 0)},
      {std::make_shared<shapes::Cone>(0.1, 0.4), tip_first},
      {cube_mesh(0.4), at(0, 0, 0)},
      {std::make_shared<shapes::Plane>(2, 0, 0, -0.4), at(0, 0, 0)},
      {std::make_shared<shapes::OcTree>(map), at(0, 0, 0)}};
  for (const auto& [shape, pose] : cases) {
    SCOPED_TRACE(shape->type);
    add("thing", shape, at(1, 0, 0) * pose);
    EXPECT_TRUE(hits_at(0.701));
    EXPECT_FALSE(hits_at(0.699));
    slide(0.5);
    EXPECT_NEAR(clearance(), 0.2, kExact);
    scene->getWorldNonConst()->removeObject("thing");

    add("thing", ball(0.1), at(0, 0, 0));
    state.attachBody("held", at(1, 0, 0), {shape}, {pose}, kNoTouchLinks, "post");
    slide(-1);
    EXPECT_NEAR(clearance(), 0.7, kExact);
    state.clearAttachedBodies();
    scene->getWorldNonConst()->clearObjects();
  }
}

TEST_F(Slider, APlaneHasTwoSidesAndNoEdge) {
  add("plane", std::make_shared<shapes::Plane>(0, 0, 1, 0), at(5e6, 5e6, 0.3));
  EXPECT_FALSE(hits_at(0));
  EXPECT_NEAR(clearance(), 0.2, kExact);
  scene->getWorldNonConst()->moveObject("plane", at(0, 0, -0.25));
  EXPECT_TRUE(hits_at(0));
}

TEST_F(Slider, AnOctomapIsReadAsItIsNow) {
  auto map = std::make_shared<octomap::OcTree>(0.02);
  scene->processOctomapPtr(map, at(0, 0, 0));
  const PlanningScenePtr child = scene->diff();
  EXPECT_FALSE(hits_at(1));
  const octomap::point3d voxel(1.01f, 0.01f, 0.01f);
  for (const float log_odds : {-2.0f, 2.0f, -2.0f, 2.0f}) {
    map->setNodeValue(voxel, log_odds);
    EXPECT_EQ(hits_at(1), log_odds > 0);
    EXPECT_EQ(collides(*child, state), log_odds > 0);
  }
  scene->processOctomapPtr(map, at(0.5, 0, 0));
  EXPECT_FALSE(hits_at(1));
  EXPECT_NEAR(clearance(), 0.4, kExact);
  scene->getAllowedCollisionMatrixNonConst().setEntry("ball", PlanningScene::OCTOMAP_NS, true);
  EXPECT_FALSE(hits_at(1.5));
  EXPECT_NEAR(clearance(), std::hypot(1.5, 0.98) - 0.1, kExact);
  map->clear();
  EXPECT_FALSE(collides(*child, slide(1)));
}

TEST_F(Slider, ContactsHaveDepthsAndKeepToTheirLimits) {
  add("right", ball(0.1), at(0.15, 0, 0));
  add("block", cube_mesh(1), at(-0.58, 0, 0));
  CollisionRequest request;
  request.contacts = request.cost = true;
  request.max_contacts = request.max_cost_sources = 10;
  CollisionResult result = check(request);
  ASSERT_EQ(result.contact_count, 2u);
  EXPECT_EQ(result.cost_sources.size(), 2u);
  const Contact& contact = result.contacts.at({"ball", "right"})[0];
  EXPECT_NEAR(contact.depth, 0.05, kExact);
  EXPECT_TRUE(contact.pos.isApprox(Vector3d(0.075, 0, 0), kExact));
  EXPECT_TRUE(contact.normal.isApprox(Vector3d::UnitX(), kExact));
  EXPECT_EQ(contact.body_name_1, "ball");
  EXPECT_EQ(contact.body_type_2, collision_detection::BodyTypes::WORLD_OBJECT);
  EXPECT_NEAR(result.contacts.at({"ball", "block"})[0].depth, 0.02, kExact);

  request.cost = false;
  request.max_contacts_per_pair = 2;
  EXPECT_EQ(check(request).contact_count, 3u);
  request.max_contacts = 2;
  EXPECT_EQ(check(request).contact_count, 2u);
  request.max_contacts = 0;
  result = check(request);
  EXPECT_TRUE(result.collision && result.contacts.empty());
  request.max_contacts = 10;
  request.is_done = [](const CollisionResult&) { return true; };
  EXPECT_EQ(check(request).contacts.size(), 1u);
}

TEST_F(Slider, AConditionDecidesByTheContact) {
  add("pad", ball(0.1), at(1, 0, 0));
  collision_detection::DecideContactFn is_light = [](Contact& contact) {
    return contact.depth < 0.05;
  };
  scene->getAllowedCollisionMatrixNonConst().setEntry("ball", "pad", is_light);
  EXPECT_FALSE(hits_at(0.84));
  EXPECT_TRUE(hits_at(0.86));
  scene->getAllowedCollisionMatrixNonConst().removeEntry("pad");
  EXPECT_TRUE(hits_at(0.84));
  scene->getAllowedCollisionMatrixNonConst().setDefaultEntry("pad", is_light);
  EXPECT_FALSE(hits_at(0.84));
  EXPECT_TRUE(hits_at(0.86));
}

TEST_F(Slider, DistancesOfEachType) {
  for (const double x : {0.5, 0.3, 0.4}) add("row", ball(0.1), at(x, 0, 0));
  DistanceRequest request;
  request.compute_gradient = true;
  request.distance_threshold = 0.5;
  const auto nearest = measure(request).minimum_distance;
  EXPECT_NEAR(nearest.distance, 0.1, kExact);
  EXPECT_EQ(nearest.link_names[0], "ball");
  EXPECT_TRUE(nearest.nearest_points[1].isApprox(Vector3d(0.2, 0, 0), kExact));
  EXPECT_TRUE(nearest.normal.isApprox(Vector3d::UnitX(), kExact));

  request.max_contacts_per_body = 2;
  for (const auto& [type, count] : {std::pair{DistanceRequestType::SINGLE, 1u},
                                    {DistanceRequestType::LIMITED, 2u},
                                    {DistanceRequestType::ALL, 3u}}) {
    request.type = type;
    const DistanceResult result = measure(request);
    ASSERT_EQ(result.distances.size(), 1u);
    const auto& entries = result.distances.at({"ball", "row"});
    ASSERT_EQ(entries.size(), count);
    EXPECT_NEAR(entries.back().distance, 0.1 * count, kExact);
  }
  request.distance_threshold = DistanceRequest().distance_threshold;
  EXPECT_EQ(measure(request).distances.size(), 2u);

  slide(0.15);
  EXPECT_TRUE(measure(request).collision);
  EXPECT_EQ(measure(request).minimum_distance.distance, 0);
  request.enable_signed_distance = true;
  EXPECT_NEAR(measure(request).minimum_distance.distance, -0.05, kExact);
  EXPECT_TRUE(measure(request).minimum_distance.normal.isApprox(Vector3d::UnitX(), kExact));
}

TEST_F(Slider, OneResultKeepsTheLesserDistance) {
  add("near", ball(0.1), at(0.3, 0, 0));
  CollisionRequest request;
  request.distance = request.detailed_distance = true;
  EXPECT_NEAR(check(request).distance, 0.1, kExact);
  EXPECT_EQ(check(request).distance_result.minimum_distance.link_names[1], "near");
}

TEST_F(Slider, AGroupLeavesOutOtherLinks) {
  add("at the post", ball(0.1), at(0, 1, 0));
  CollisionRequest request;
  EXPECT_TRUE(check(request).collision);
  request.group_name = "slide";
  EXPECT_FALSE(check(request).collision);
  state.attachBody("held", at(0, 1, 0), {ball(0.01)}, {at(0, 0, 0)}, std::set<std::string>{"post"},
                   "ball");
  EXPECT_TRUE(check(request).collision);
}

TEST_F(Slider, PaddingAndScaleCoverAttachedBodies) {
  add("wall", std::make_shared<shapes::Box>(0, 1, 1), at(1, 0, 0));
  const PlanningScenePtr before = scene->diff();
  scene->getCollisionEnvNonConst()->setLinkScale("ball", 2);
  scene->getCollisionEnvNonConst()->setLinkPadding("ball", 0.05);
  EXPECT_NEAR(clearance(), 0.75, kExact);
  EXPECT_NEAR(scene->distanceToCollisionUnpadded(state), 0.9, kExact);
  EXPECT_NEAR(before->distanceToCollision(state), 0.9, kExact);
  state.attachBody("held", at(0.5, 0, 0), {ball(0.1)}, {at(0, 0, 0)}, kNoTouchLinks, "ball");
  EXPECT_NEAR(clearance(), 0.25, kExact);
  EXPECT_NEAR(scene->distanceToCollisionUnpadded(state), 0.4, kExact);
}

TEST_F(Slider, AttachedBodiesChangeBetweenCalls) {
  state.attachBody("held", at(0.25, 0, 0), {cube_mesh(0.2)}, {at(0, 0, 0)}, kNoTouchLinks, "ball");
  EXPECT_FALSE(hits_at(0));
  const_cast<moveit::core::AttachedBody*>(state.getAttachedBody("held"))->setScale(2);
  EXPECT_TRUE(hits_at(0));
  const auto shapes = state.getAttachedBody("held")->getShapes();
  state.attachBody("held", at(0.25, 0, 0), shapes, {at(0, 0, 0)}, std::set<std::string>{"ball"},
                   "ball");
  EXPECT_FALSE(hits_at(0));
  state.attachBody("beside", at(0.4, 0, 0), {ball(0.1)}, {at(0, 0, 0)}, kNoTouchLinks, "ball");
  EXPECT_FALSE(hits_at(0));
  state.attachBody("beside", at(0.4, 0, 0), {ball(0.1)}, {at(0, 0, 0)}, kNoTouchLinks, "post");
  EXPECT_TRUE(hits_at(0));
  state.attachBody("beside", at(0.4, 0, 0), {ball(0.1)}, {at(0, 0, 0)},
                   std::set<std::string>{"held"}, "post");
  EXPECT_FALSE(hits_at(0));
}

// The plugin prepares a scene for a load that it has often met.
TEST_F(Slider, EditsCountAfterManyCallsWithOneLoad) {
  const auto hits_every_time = [&] {
    constexpr int kCalls = 3000;
    int hits = 0;
    for (int call = 0; call < kCalls; ++call) hits += collides(*scene, state);
    EXPECT_EQ(hits % kCalls, 0);
    return hits > 0;
  };
  const auto cube = cube_mesh(0.2);
  const auto hold = [&](const Isometry3d& pose, const std::set<std::string>& touch_links,
                        const std::string& link) {
    state.attachBody("held", pose, {cube}, {at(0, 0, 0)}, touch_links, link);
    state.update();
  };
  hold(at(0.5, 0, 0), {}, "ball");
  EXPECT_FALSE(hits_every_time());
  add("thing", ball(0.1), at(0.65, 0, 0));
  EXPECT_TRUE(hits_every_time());
  CollisionRequest request;
  request.contacts = true;
  EXPECT_NEAR(check(request).contacts.at({"held", "thing"})[0].depth, 0.05, kExact);
  scene->getWorldNonConst()->moveObject("thing", at(0.35, 0, 0));
  EXPECT_FALSE(hits_every_time());
  EXPECT_NEAR(clearance(), 0.3, kExact);
  state.updateStateWithLinkAt("ball", at(0.4, 0, 0));
  EXPECT_TRUE(hits_every_time());
  slide(0);
  hold(at(0.9, 0, 0), {}, "ball");
  EXPECT_TRUE(hits_every_time());
  hold(at(0.9, 0, 0), {"thing"}, "ball");
  EXPECT_TRUE(hits_every_time());
  hold(at(0, 0.9, 0), {"post"}, "ball");
  EXPECT_FALSE(hits_every_time());
  hold(at(0, 0.9, 0), {}, "ball");
  EXPECT_TRUE(hits_every_time());
  scene->getAllowedCollisionMatrixNonConst().setEntry("held", "post", true);
  EXPECT_FALSE(hits_every_time());
  auto map = std::make_shared<octomap::OcTree>(0.02);
  scene->processOctomapPtr(map, at(0, 0, 0));
  EXPECT_FALSE(hits_every_time());
  map->updateNode(octomap::point3d(0.09f, 0.81f, 0.09f), true);
  EXPECT_EQ(check(request).contacts.count({PlanningScene::OCTOMAP_NS, "held"}), 1u);
}

TEST(Posing, ABareLinkTakesWhatItHolds) {
  const PlanningScenePtr scene =
      scene_of(model_of("<link name='base'/><link name='tip'/><joint name='j' type='fixed'><parent "
                        "link='base'/><child link='tip'/></joint>",
                        ""));
  scene->getWorldNonConst()->addToObject("thing", ball(0.1), at(1, 0, 0));
  RobotState state = scene->getCurrentState();
  state.attachBody("held", at(0, 0, 0), {ball(0.1)}, {at(0, 0, 0)}, kNoTouchLinks, "tip");
  EXPECT_FALSE(collides(*scene, state));
  state.updateStateWithLinkAt("tip", at(1, 0, 0));
  EXPECT_TRUE(collides(*scene, state));
}

TEST_F(Slider, DiffsAreIndependent) {
  add("first", ball(0.1), at(1, 0, 0));
  std::vector<PlanningScenePtr> children;
  for (int index = 0; index < 2000; ++index) {
    children.push_back(scene->diff());
    children.back()->getWorldNonConst()->moveObject("first", at(index + 1, 0, 0));
    if (index == 1000) {
      EXPECT_TRUE(hits_at(1));
    }
  }
  scene->getWorldNonConst()->removeObject("first");
  EXPECT_FALSE(hits_at(1));
  for (size_t index = 0; index < children.size(); ++index) {
    ASSERT_NEAR(children[index]->distanceToCollision(state), index + 0.8, kExact);
  }
  children[0]->pushDiffs(scene);
  EXPECT_TRUE(hits_at(2));
  children[5]->clearDiffs();
  EXPECT_TRUE(collides(*children[5], state));
}

TEST_F(Slider, TakesAnotherWorld) {
  add("first", ball(0.1), at(0, 0, 0));
  const auto& env = scene->getCollisionEnvNonConst();
  env->setWorld(nullptr);
  EXPECT_FALSE(hits_at(0));
  env->getWorld()->addToObject("second", ball(0.1), at(1, 0, 0));
  EXPECT_TRUE(hits_at(1));
}

TEST_F(Slider, AStateThatIsNotUpToDateCountsAsItsJointsSay) {
  add("thing", ball(0.1), at(1, 0, 0));
  state.setVariablePosition(0, 1);
  EXPECT_TRUE(collides(*scene, state));
}

TEST_F(Slider, WhatCannotBeCheckedCollides) {
  const double nan = std::nan("");
  EXPECT_TRUE(hits_at(nan));
  EXPECT_EQ(clearance(), 0);
  auto torn =
      std::shared_ptr<shapes::Mesh>(static_cast<const shapes::Mesh&>(*cube_mesh(0.1)).clone());
  torn->triangles[0] = 1000;
  for (const auto& shape : std::vector<shapes::ShapeConstPtr>{
           torn, ball(nan), std::make_shared<shapes::Plane>(0, 0, 0, 1)}) {
    add("bad", shape, at(5, 0, 0));
    EXPECT_TRUE(hits_at(0));
    EXPECT_EQ(clearance(), 0);
    scene->getWorldNonConst()->removeObject("bad");
    EXPECT_FALSE(hits_at(0));
    state.attachBody("bad", at(5, 0, 0), {shape}, {at(0, 0, 0)}, kNoTouchLinks, "ball");
    EXPECT_TRUE(hits_at(0));
    state.clearAttachedBodies();
  }
  add("empty", std::make_shared<shapes::Mesh>(), at(0, 0, 0));
  EXPECT_FALSE(hits_at(0));
}

TEST(Matrix, IsReadAtEachCall) {
  const PlanningScenePtr scene = scene_of(panda());
  RobotState state = scene->getCurrentState();
  state.setToDefaultValues(panda()->getJointModelGroup("panda_arm"), "ready");
  state.update();
  AllowedCollisionMatrix& matrix = scene->getAllowedCollisionMatrixNonConst();
  const std::string hand = "panda_hand", finger = "panda_leftfinger";
  EXPECT_FALSE(collides(*scene, state));
  matrix.setEntry(hand, finger, false);
  EXPECT_TRUE(collides(*scene, state));
  matrix.setEntry(hand, finger, true);
  EXPECT_FALSE(collides(*scene, state));
  matrix.removeEntry(hand, finger);
  EXPECT_TRUE(collides(*scene, state));
  matrix.setDefaultEntry(finger, true);
  EXPECT_FALSE(collides(*scene, state));
  matrix.setDefaultEntry(hand, false);
  EXPECT_TRUE(collides(*scene, state));
  collision_detection::DecideContactFn refuse = [](Contact&) { return false; };
  matrix.setEntry(hand, finger, refuse);
  EXPECT_TRUE(collides(*scene, state));
  matrix = AllowedCollisionMatrix(*panda()->getSRDF());
  EXPECT_FALSE(collides(*scene, state));
}

TEST(Matrix, IsReadForLinksThatAreSeldomNear) {
  const std::string shape = "<collision><geometry><sphere radius='0.1'/></geometry></collision>";
  const PlanningScenePtr scene = scene_of(
      model_of("<link name='a'>" + shape + "</link><link name='b'>" + shape +
                   "</link><joint name='j' type='prismatic'><parent link='a'/><child link='b'/>"
                   "<limit lower='0' upper='100' effort='1' velocity='1'/></joint>",
               "<disable_collisions link1='a' link2='b'/>"));
  EXPECT_FALSE(collides(*scene, scene->getCurrentState()));
  scene->getAllowedCollisionMatrixNonConst().removeEntry("a", "b");
  EXPECT_TRUE(collides(*scene, scene->getCurrentState()));
}

TEST(Matrix, HasTheDefaultsOfTheSrdf) {
  const std::string shape = "<collision><geometry><sphere radius='1'/></geometry></collision>";
  const PlanningScenePtr scene =
      scene_of(model_of("<link name='core'>" + shape + "</link><link name='halo'>" + shape +
                            "</link><joint name='j' type='fixed'><origin xyz='1 0 0'/><parent "
                            "link='core'/><child link='halo'/></joint>",
                        "<disable_default_collisions link='halo'/>"));
  scene->getWorldNonConst()->addToObject("thing", ball(0.1), at(2, 0, 0));
  for (const std::string other : {"thing", "core"}) {
    EXPECT_FALSE(collides(*scene, scene->getCurrentState()));
    scene->getAllowedCollisionMatrixNonConst().setEntry("halo", other, false);
    EXPECT_TRUE(collides(*scene, scene->getCurrentState()));
    scene->getAllowedCollisionMatrixNonConst().removeEntry("halo", other);
  }
}

TEST(Loading, ARobotPastTheLimitKeepsItsDetector) {
  std::string shapes;
  for (int index = 0; index < 2048; ++index) {
    shapes += "<collision><geometry><sphere radius='1'/></geometry></collision>";
  }
  const auto scene =
      std::make_shared<PlanningScene>(model_of("<link name='a'>" + shapes + "</link>", ""));
  EXPECT_FALSE(collision_detection::CollisionPluginCache().activate("bpa", scene));
  EXPECT_EQ(scene->getCollisionDetectorName(), "FCL");
}

TEST(Threads, ShareOneSceneAndItsDiffs) {
  const auto furnished = [] {
    PlanningScenePtr scene = scene_of(panda());
    add_clutter(*scene, 0.7);
    add_octomap(*scene);
    attach_tool(scene->getCurrentStateNonConst());
    return scene;
  };
  const PlanningScenePtr alone = furnished(), shared = furnished();
  const auto states = random_states(alone->getCurrentState(), 500);
  std::vector<bool> answers;
  for (const RobotState& state : states) answers.push_back(collides(*alone, state));
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (size_t index = 0; index < states.size(); ++index) {
        const PlanningScenePtr child = shared->diff();
        child->getWorldNonConst()->addToObject("far", ball(0.1), at(9, 0, 0));
        wrong += collides(index % 2 ? *shared : *child, states[index]) != answers[index];
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0);
}

}  // namespace
