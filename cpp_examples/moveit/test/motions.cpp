// The two-state checkRobotCollision.
#include <gtest/gtest.h>

#include "settings.hpp"

namespace {

using namespace settings;

CollisionResult sweep(const PlanningScene& scene, const RobotState& from, const RobotState& to,
                      const CollisionRequest& request = {}) {
  CollisionResult result;
  scene.getCollisionEnv()->checkRobotCollision(request, result, from, to,
                                               scene.getAllowedCollisionMatrix());
  return result;
}

CollisionRequest for_contacts(size_t count) {
  CollisionRequest request;
  request.contacts = true;
  request.max_contacts = count;
  return request;
}

RobotState slid_to(double x) {
  RobotState state(slider());
  state.setVariablePosition(0, x);
  state.update();
  return state;
}

void add_wall(PlanningScene& scene, const std::string& name, double x) {
  scene.getWorldNonConst()->addToObject(name, std::make_shared<shapes::Box>(0, 1, 1), at(x, 0, 0));
}

// FCL's plugin, at states that MoveIt interpolates, finds no hit before the time that is proved. At
// a time that is said to hit, the robot touches something.
void expect_proofs(const PlanningScenePtr& scene, size_t count, double share) {
  constexpr int kSamples = 100;
  const PlanningScenePtr fcl = with_fcl(scene);
  const auto states = random_states(scene->getCurrentState(), 2 * count);
  RobotState to = states[0], between = states[0];
  size_t clear = 0, crossing = 0;
  for (size_t index = 0; index < count; ++index) {
    const RobotState& from = states[2 * index];
    to = states[2 * index + 1];
    if (share < 1) from.interpolate(states[2 * index + 1], share, to);
    const CollisionResult result = sweep(*scene, from, to, for_contacts(1));
    ASSERT_EQ(sweep(*scene, from, to).collision, result.collision);
    ASSERT_EQ(result.contact_count, result.collision ? 1u : 0u);
    const double proved =
        result.collision ? result.contacts.begin()->second[0].percent_interpolation : 1;
    const auto state_at = [&](double time) -> const RobotState& {
      from.interpolate(to, std::clamp(time, 0.0, 1.0), between);
      between.update();
      return between;
    };
    for (int sample = 0; sample < kSamples && proved > 0; ++sample) {
      CollisionResult sampled;
      fcl->getCollisionEnv()->checkRobotCollision({}, sampled,
                                                  state_at(proved * sample / kSamples));
      ASSERT_FALSE(sampled.collision) << "motion " << index << ", sample " << sample;
    }
    if (result.collision) {
      // A follower may jump there.
      const auto& env = *scene->getCollisionEnv();
      EXPECT_LT(
          std::min(env.distanceRobot(state_at(proved)), env.distanceRobot(state_at(proved + 1e-9))),
          1e-3)
          << "motion " << index;
    }
    clear += !result.collision;
    crossing += result.collision && proved > 0;
  }
  EXPECT_GT(clear, count / 20);
  EXPECT_GT(crossing, count / 20);
}

TEST(Motions, OfThePandaWithATool) {
  const PlanningScenePtr scene = scene_of(panda());
  add_clutter(*scene, 0.7);
  attach_tool(scene->getCurrentStateNonConst());
  expect_proofs(scene, 300, 0.4);
}

TEST(Motions, ThroughAnOctomapAndAPlane) {
  const PlanningScenePtr scene = scene_of(panda());
  add_octomap(*scene);
  scene->getWorldNonConst()->addToObject("wall", std::make_shared<shapes::Plane>(0, 1, 0, 0.7),
                                         at(0, 0, 0));
  attach_tool(scene->getCurrentStateNonConst());
  expect_proofs(scene, 200, 0.5);
}

TEST(Motions, OfEveryTypeOfJoint) {
  const auto drive = [](const std::string& joint) {
    return "<joint_property joint_name='" + joint +
           "' property_name='motion_model' value='diff_drive'/>";
  };
  for (const auto& model : {oddity("fixed"), oddity("floating", drive("planar_joint")),
                            oddity("planar"), oddity("planar", drive("base_joint"))}) {
    const PlanningScenePtr scene = scene_of(model);
    SCOPED_TRACE(model->getRootJoint()->getTypeName());
    add_clutter(*scene, 0.9);
    scene->processOctomapPtr(add_octomap(*scene), at(0.4, 0, 0));
    expect_proofs(scene, 200, 1);
  }
}

TEST(Motions, DoNotTunnel) {
  const PlanningScenePtr scene = scene_of(slider());
  add_wall(*scene, "near", 1.1);
  add_wall(*scene, "far", 1.6);
  EXPECT_FALSE(sweep(*scene, slid_to(0), slid_to(0.99)).collision);
  const CollisionResult result = sweep(*scene, slid_to(0), slid_to(2), for_contacts(5));
  ASSERT_EQ(result.contact_count, 2u);
  const auto& contact = result.contacts.at({"ball", "near"})[0];
  EXPECT_NEAR(contact.percent_interpolation, 0.5, 1e-3);
  EXPECT_TRUE(contact.pos.isApprox(Vector3d(1.1, 0, 0), 1e-3));
  EXPECT_NEAR(result.contacts.at({"ball", "far"})[0].percent_interpolation, 0.75, 1e-3);
}

TEST(Motions, KeepToTheMatrixButForItsConditions) {
  const PlanningScenePtr scene = scene_of(slider());
  add_wall(*scene, "wall", 1);
  scene->getAllowedCollisionMatrixNonConst().setEntry("ball", "wall", true);
  EXPECT_FALSE(sweep(*scene, slid_to(0), slid_to(2)).collision);
  collision_detection::DecideContactFn allow = [](auto&) { return true; };
  scene->getAllowedCollisionMatrixNonConst().setEntry("ball", "wall", allow);
  EXPECT_TRUE(sweep(*scene, slid_to(0), slid_to(2)).collision);
}

TEST(Motions, CarryWhatEitherEndHolds) {
  const PlanningScenePtr scene = scene_of(slider());
  scene->getWorldNonConst()->addToObject("lamp", ball(0.01), at(1, 0, 0.5));
  RobotState holding = slid_to(2);
  EXPECT_FALSE(sweep(*scene, slid_to(0), holding).collision);
  holding.attachBody("flag", at(0, 0, 0.5), {ball(0.01)}, {at(0, 0, 0)}, std::set<std::string>{},
                     "ball");
  EXPECT_TRUE(sweep(*scene, slid_to(0), holding).collision);
  EXPECT_TRUE(sweep(*scene, holding, slid_to(0)).collision);
}

TEST(Motions, OfALinkThatWasPosedByHand) {
  const PlanningScenePtr scene = scene_of(slider());
  auto map = std::make_shared<octomap::OcTree>(0.02);
  map->updateNode(octomap::point3d(0, 0, 1), true);
  scene->processOctomapPtr(map, at(0, 0, 0));
  RobotState lifted = slid_to(0);
  lifted.updateStateWithLinkAt("ball", at(0, 0, 2));
  EXPECT_TRUE(sweep(*scene, slid_to(0), lifted).collision);
  lifted.updateStateWithLinkAt("ball", at(1, 0, 2));
  EXPECT_FALSE(sweep(*scene, slid_to(0), lifted).collision);
}

// An arm with a ball at 1 m, on a base that may be anywhere in the world.
RobotModelConstPtr mobile_arm() {
  return model_of(R"(<link name="world"/><link name="base"/><link name="mount"/>
    <link name="arm"><collision><origin xyz="1 0 0"/><geometry><sphere radius="0.1"/></geometry>
      </collision></link>
    <joint name="drive" type="planar"><parent link="world"/><child link="base"/></joint>
    <joint name="bolt" type="fixed"><parent link="base"/><child link="mount"/>
      <origin xyz="0.13 0.07 0.3" rpy="0 0 0.3"/></joint>
    <joint name="swing" type="revolute"><parent link="mount"/><child link="arm"/><axis xyz="0 0 1"/>
      <origin xyz="0.05 0.03 0.1"/><limit lower="-3" upper="3" effort="1" velocity="1"/></joint>)",
                  "");
}

TEST(Motions, KeepToTheirArcsWhenFarOffOrPosedByHand) {
  const RobotModelConstPtr model = mobile_arm();
  const PlanningScenePtr scene = scene_of(model);
  RobotState middle(model);
  middle.setToDefaultValues();
  for (int place = 0; place < 40; ++place) {
    middle.setJointPositions("drive", std::vector{5.4e5 + 0.37 * place, 5.4e6, 0.11 * place});
    RobotState from = middle, to = middle;
    from.setVariablePosition("swing", -2);
    to.setVariablePosition("swing", 2);
    for (RobotState* state : {&from, &middle, &to}) state->update();
    scene->getWorldNonConst()->clearObjects();
    scene->getWorldNonConst()->addToObject("post", std::make_shared<shapes::Sphere>(0.1),
                                           middle.getCollisionBodyTransform("arm", 0));
    EXPECT_TRUE(sweep(*scene, from, to).collision) << place;
    to.updateStateWithLinkAt("arm", at(0, 0, 1e-3) * to.getGlobalLinkTransform("arm"));
    EXPECT_TRUE(sweep(*scene, from, to).collision) << place;
  }
}

TEST(Motions, ThatCannotBeCheckedCollide) {
  EXPECT_TRUE(sweep(*scene_of(slider()), slid_to(0), slid_to(std::nan(""))).collision);
}

}  // namespace
