// Tests bpa/ompl.hpp on scenes with known answers, and runs the snippets of docs/planners.md.
#include <ompl/base/goals/GoalState.h>
#include <ompl/base/objectives/PathLengthOptimizationObjective.h>
#include <ompl/base/spaces/DubinsStateSpace.h>
#include <ompl/config.h>
#include <ompl/control/SimpleSetup.h>
#include <ompl/control/planners/kpiece/KPIECE1.h>
#include <ompl/control/planners/rrt/RRT.h>
#include <ompl/control/spaces/RealVectorControlSpace.h>
#include <ompl/geometric/planners/kpiece/KPIECE1.h>
#include <ompl/geometric/planners/prm/PRM.h>
#if OMPL_VERSION_VALUE >= 1007000
#include <ompl/geometric/planners/informedtrees/EIRMstar.h>
#include <ompl/geometric/planners/informedtrees/EITstar.h>
#endif

#include <thread>

#include "planners_md.hpp"
#include "support/expect.hpp"
#include "support/random.hpp"

namespace {

namespace ob = ompl::base;
namespace oc = ompl::control;
namespace og = ompl::geometric;
using support::kPi;
using Values = std::vector<double>;
using LastValid = std::pair<ob::State*, double>;

// A ball of radius 0.1 on a boom, which turns endlessly about z and slides out from 0.3 to 1.
constexpr const char* kBoom = R"(<robot name="boom">
  <link name="base"/><link name="turret"/>
  <link name="ball"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <joint name="turn" type="continuous">
    <parent link="base"/><child link="turret"/><axis xyz="0 0 1"/></joint>
  <joint name="slide" type="prismatic">
    <parent link="turret"/><child link="ball"/><axis xyz="1 0 0"/>
    <limit lower="0.3" upper="1" effort="1" velocity="1"/></joint>
</robot>)";

// A square of no thickness, across the x axis.
bpa::Tree make_wall(double half) {
  const double xyz[] = {0, -half, -half, 0, half, -half, 0, half, half, 0, -half, half};
  const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
  return bpa::Tree(bpa::mesh(xyz, indices));
}

ob::ScopedState<> make_state(const ob::SpaceInformationPtr& information, const Values& values) {
  ob::ScopedState<> state(information);
  state = values;
  return state;
}

bool passes(const ob::SpaceInformationPtr& information, const Values& from, const Values& to) {
  const auto a = make_state(information, from), b = make_state(information, to);
  LastValid last{nullptr, -1};
  const bool valid = information->checkMotion(a.get(), b.get());
  EXPECT(information->checkMotion(a.get(), b.get(), last) == valid);
  EXPECT(valid == (last.second == -1));
  return valid;
}

double last_valid_time(const ob::SpaceInformationPtr& information, const Values& from,
                       const Values& to) {
  const auto a = make_state(information, from), b = make_state(information, to);
  // As KPIECE does, take the answer in the motion's own end.
  ob::ScopedState<> end(b), wanted(information);
  LastValid last{end.get(), -1};
  EXPECT(!information->checkMotion(a.get(), end.get(), last));
  information->getStateSpace()->interpolate(a.get(), b.get(), last.second, wanted.get());
  EXPECT_NEAR(end.distance(wanted), 0, 1e-7);
  if (last.second > 0) EXPECT(information->isValid(end.get()));
  return last.second;
}

struct Boom {
  // With a ball of the same size at `obstacle`.
  explicit Boom(const bpa::Pose& obstacle) {
    scene->add("obstacle", bpa::Tree::sphere(0.1), obstacle);
  }

  ob::SpaceInformationPtr information(const bpa::Options& options = {}) const {
    auto made = std::make_shared<ob::SpaceInformation>(bpa::joint_space(scene->joints(root)));
    bpa::install(made, {scene, {}, bpa::joint_ids(scene->joints(root)), options});
    made->setup();
    return made;
  }

  std::shared_ptr<bpa::Scene> scene = std::make_shared<bpa::Scene>();
  uint32_t root = scene->add_robot(kBoom);
};

void test_a_thin_wall() {
  const auto information = rigid_body(bpa::Tree::sphere(0.001), make_wall(1));
  const auto at = [](double x, double y) { return Values{x, y, 0, 0, 0, 0, 1}; };
  EXPECT(!passes(information, at(-1, 0), at(0.5, 0)));
  EXPECT(passes(information, at(-1, 1.1), at(0.5, 1.1)));
  const double time = last_valid_time(information, at(-1, 0), at(1, 0));
  EXPECT(time < 0.4995 && time > 0.498);
  EXPECT(last_valid_time(information, at(0, 0), at(1, 0)) == 0);
  EXPECT(last_valid_time(information, at(-1, 0), at(-0.001, 0)) > 0.99);
  EXPECT(information->getMotionValidator()->getValidMotionCount() == 2);
  EXPECT(information->getMotionValidator()->getInvalidMotionCount() == 5);
}

void test_continuous_joints() {
  const auto behind = Boom({-1, 0, 0}).information(), ahead = Boom({1, 0, 0}).information();
  for (const double side : {-1.0, 1.0}) {
    EXPECT(!passes(behind, {2 * side, 1}, {-2 * side, 1}));
    EXPECT(passes(ahead, {2 * side, 1}, {-2 * side, 1}));
    EXPECT(passes(behind, {side, 1}, {-side, 1}));
    EXPECT(!passes(ahead, {side, 1}, {-side, 1}));
    const double contact = (kPi - 2 * std::asin(0.1) - 2) / (2 * kPi - 4);
    EXPECT_NEAR(last_valid_time(behind, {2 * side, 1}, {-2 * side, 1}), contact - 1e-3, 1e-3);
  }
}

void test_clearance() {
  const Boom boom({1, 0, 0});
  const auto clearance = [&](const bpa::Options& options, double reach) {
    const auto information = boom.information(options);
    const auto state = make_state(information, {0, reach});
    double gap = NAN;
    const bool valid = information->getStateValidityChecker()->isValid(state.get(), gap);
    EXPECT(valid == (gap > 0));
    return gap;
  };
  bpa::Options options;
  EXPECT_NEAR(clearance(options, 0.5), 0.3, 1e-9);
  EXPECT(clearance(options, 0.9) <= 0);
  options.margin = 0.1;
  EXPECT_NEAR(clearance(options, 0.5), 0.2, 1e-9);
  EXPECT(clearance(options, 0.75) <= 0);
  options.self_margin = 0.1;
  EXPECT_NEAR(clearance(options, 0.5), 0.2, 1e-9);
  options.flags = BPA_NO_WORLD;
  options.self_margin = 0;
  EXPECT(clearance(options, 0.9) == INFINITY);
}

// Whatever OMPL's interpolation does, half turns included, the validator must agree with it.
void expect_agreement_with_sampling(const ob::SpaceInformationPtr& information,
                                    const std::function<std::pair<Values, Values>()>& motion) {
  int passed = 0, refused = 0;
  ob::ScopedState<> between(information);
  for (int i = 0; i < 200; ++i) {
    const auto [from, to] = motion();
    const auto a = make_state(information, from), b = make_state(information, to);
    const bool valid = passes(information, from, to);
    const double proved = valid ? 1 : last_valid_time(information, from, to);
    double least = INFINITY;
    for (int step = 0; step <= 400; ++step) {
      information->getStateSpace()->interpolate(a.get(), b.get(), proved * step / 400,
                                                between.get());
      EXPECT(proved == 0 || information->isValid(between.get()));
      least = information->getStateValidityChecker()->clearance(between.get());
    }
    EXPECT(valid || least < 0.01);
    ++(valid ? passed : refused);
  }
  EXPECT(passed >= 10 && refused >= 10);
}

// The ball rides on a joint that turns half as far as the planned one.
void test_a_geared_follower() {
  const auto information_with = [](double obstacle_angle) {
    const auto scene = std::make_shared<bpa::Scene>();
    const uint32_t root = scene->add_robot(R"(<robot name="gear">
      <link name="base"/><link name="crank"/>
      <link name="arm"><collision><origin xyz="1 0 0"/>
        <geometry><sphere radius="0.05"/></geometry></collision></link>
      <joint name="drive" type="continuous">
        <parent link="base"/><child link="crank"/><axis xyz="0 0 1"/></joint>
      <joint name="follow" type="continuous"><parent link="base"/><child link="arm"/>
        <axis xyz="0 0 1"/><mimic joint="drive" multiplier="0.5"/></joint></robot>)");
    scene->add("", bpa::Tree::sphere(0.05),
               {std::cos(obstacle_angle), std::sin(obstacle_angle), 0});
    auto made = std::make_shared<ob::SpaceInformation>(bpa::joint_space(scene->joints(root)));
    bpa::install(made, {scene, {}, bpa::joint_ids(scene->joints(root))});
    made->setup();
    return made;
  };
  // From 2.5 to -2.2 it goes from 1.25 to pi / 2, and then from -pi / 2 to -1.1.
  for (const double angle : {1.4, -1.35, 0.0, 1.9, -1.9}) {
    const bool misses = std::abs(angle) < 1 || std::abs(angle) > 1.7;
    EXPECT(passes(information_with(angle), {2.5}, {-2.2}) == misses);
    EXPECT(passes(information_with(angle), {-2.2}, {2.5}) == misses);
  }
  const auto information = information_with(-1.35);
  const double contact = 2 * (-1.35 - 2 * std::asin(0.05)) + 2 * kPi;
  EXPECT_NEAR(last_valid_time(information, {2.5}, {-2.2}), (contact - 2.5) / (2 * kPi - 4.7), 3e-3);
  // A jump at either end, and nothing but a jump.
  const auto at_the_jump = information_with(-kPi / 2);
  for (const double other : {3.0, kPi}) {
    EXPECT(!passes(at_the_jump, {other}, {-kPi}) && !passes(at_the_jump, {-kPi}, {other}));
    EXPECT(passes(information, {other}, {-kPi}) && passes(information, {-kPi}, {other}));
  }
  support::Random random(4);
  expect_agreement_with_sampling(information, [&] {
    return std::pair{Values{random.uniform(-kPi, kPi)}, Values{random.uniform(-kPi, kPi)}};
  });
}

void test_rigid_motions() {
  const bpa::Tree ball = bpa::Tree::sphere(0.2);
  const auto information = rigid_body(bpa::Tree::group({ball}, {{1, 0, 0}}), make_wall(2));
  support::Random random(1);
  for (const bool half_turn : {false, true}) {
    expect_agreement_with_sampling(information, [&] {
      const auto [x, y, z] = random.in_cube(0.7);
      const support::Rotation a = random.rotation();
      const auto b = half_turn ? a * about(random.direction(), kPi) : random.rotation();
      return std::pair{Values{x, y, z, a.x, a.y, a.z, a.w}, Values{y, z, x, b.x, b.y, b.z, b.w}};
    });
  }
}

void test_a_mobile_base() {
  const Boom boom({1, 0, 0});
  boom.scene->add("wall", make_wall(2), {-0.8, 0, 0});
  const auto base = std::make_shared<ob::SE2StateSpace>();
  ob::RealVectorBounds bounds(2);
  bounds.setLow(-1);
  bounds.setHigh(1);
  base->setBounds(bounds);
  const auto space = std::make_shared<ob::CompoundStateSpace>();
  space->addSubspace(base, 1);
  space->addSubspace(bpa::joint_space(boom.scene->joints(boom.root)), 1);
  const auto information = std::make_shared<ob::SpaceInformation>(space);
  bpa::install(information,
               {boom.scene, {boom.root}, bpa::joint_ids(boom.scene->joints(boom.root))});
  information->setup();
  // Turned a quarter left with the boom a quarter right, the ball is at (1, 0.5).
  const auto state = make_state(information, {0.5, 0.5, kPi / 2, -kPi / 2, 0.5});
  EXPECT_NEAR(information->getStateValidityChecker()->clearance(state.get()), 0.3, 1e-9);
  // The short way is clear, but OMPL goes the long way, through the obstacle.
  EXPECT(passes(information, {0, 0, 1, 0, 0.9}, {0, 0, 1.2, 0, 0.9}));
  EXPECT(!passes(information, {0, 0, 1, 0, 0.9}, {0, 0, 1.2 + 4 * kPi, 0, 0.9}));
  support::Random random(2);
  const auto any = [&](double yaw) {
    return Values{random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5), yaw,
                  random.uniform(-kPi, kPi), random.uniform(0.3, 1)};
  };
  expect_agreement_with_sampling(information, [&] {
    const double yaw = random.uniform(-kPi, 0);
    const Values from = any(yaw);
    return std::pair{from, any(random.chance(0.5) ? yaw + kPi : random.uniform(-kPi, kPi))};
  });
}

void test_errors() {
  const Boom boom({1, 0, 0});
  const auto information = boom.information();
  const auto good = make_state(information, {2, 1}), bad = make_state(information, {2, NAN});
  EXPECT(!information->isValid(bad.get()));
  EXPECT(information->getStateValidityChecker()->clearance(bad.get()) == 0);
  EXPECT(!passes(information, {2, 1}, {2, NAN}) && !passes(information, {2, NAN}, {2, 1}));
  ob::ScopedState<> end(bad);
  LastValid last{end.get(), -1};
  EXPECT(!information->checkMotion(good.get(), bad.get(), last) && last.second == 0 && end == good);

  const auto joints = bpa::joint_ids(boom.scene->joints(boom.root));
  EXPECT_THROWS("needs a scene", bpa::install(information, {}));
  EXPECT_THROWS("each joint", bpa::install(information, {boom.scene, {}, {joints[0]}}));
  EXPECT_THROWS("each body", bpa::install(information, {boom.scene, {boom.root}, joints}));
  EXPECT_THROWS("999", bpa::install(information, {boom.scene, {}, {joints[0], 999}}));
  EXPECT_THROWS("tolerance", bpa::install(information, {boom.scene, {}, joints, {}, -1}));
  const auto car = std::make_shared<ob::SpaceInformation>(std::make_shared<ob::DubinsStateSpace>());
  EXPECT_THROWS("straight", bpa::install(car, {boom.scene, {boom.root}}));
  const bpa_joint stuck[] = {{"elbow", 0, 0, 0, BPA_REVOLUTE}};
  EXPECT_THROWS("elbow", bpa::joint_space(stuck));
  const bpa_joint endless[] = {{"wrist", -999999, 999999, 0, BPA_REVOLUTE}};
  EXPECT_THROWS("wrist", bpa::joint_space(endless));
}

void test_threads() {
  const auto information = Boom({1, 0, 0}).information();
  const auto answers = [&] {
    support::Random random(3);
    std::vector<bool> all;
    while (all.size() < 1000) {
      all.push_back(passes(information, {random.uniform(-3, 3), 1}, {random.uniform(-3, 3), 0.9}));
    }
    return all;
  };
  std::vector<std::vector<bool>> results(4);
  std::vector<std::thread> threads;
  for (auto& result : results) threads.emplace_back([&] { result = answers(); });
  for (std::thread& thread : threads) thread.join();
  EXPECT(information->getMotionValidator()->getCheckedMotionCount() == 8000);
  for (const auto& result : results) EXPECT(result == answers());
}

// `turn(from, to)` is how far the boom turns between two of its values.
void expect_clear_of_the_post(const std::vector<Values>& path, double (*turn)(double, double)) {
  EXPECT(path.size() > 2);
  for (size_t i = 1; i < path.size(); ++i) {
    for (double time = 0; time < 1; time += 1e-3) {
      const double angle = path[i - 1][0] + turn(path[i - 1][0], path[i][0]) * time;
      const double reach = path[i - 1][1] + (path[i][1] - path[i - 1][1]) * time;
      EXPECT(std::hypot(reach * std::cos(angle) - 0.8, reach * std::sin(angle)) > 0.16);
    }
  }
}

void test_the_guide() {
  expect_clear_of_the_post(plan_around_post(kBoom, "", ".", {-1, 0.8}, {1, 0.8}),
                           [](double from, double to) { return to - from; });
  expect_clear_of_the_post(
      plan_arm(kBoom, "", ".", {-1, 0.8}, {1, 0.8}),
      [](double from, double to) { return std::remainder(to - from, 2 * kPi); });

  const Boom boom({1, 0, 0});
  const auto joints = bpa::joint_ids(boom.scene->joints(boom.root));
  const double right[] = {-1, 1}, left[] = {1, 1}, back[] = {3, 1};
  EXPECT(!edge_is_clear(boom.scene->get(), joints.data(), 2, right, left));
  EXPECT(edge_is_clear(boom.scene->get(), joints.data(), 2, left, back));
}

// KPIECE grows its tree from `lastValid`.
void test_kpiece() {
  const auto information = rigid_body(bpa::Tree::sphere(0.1), make_wall(1));
  ompl::geometric::SimpleSetup setup(information);
  setup.setPlanner(std::make_shared<ompl::geometric::KPIECE1>(information));
  setup.setStartAndGoalStates(make_state(information, {-0.5, 0, 0, 0, 0, 0, 1}),
                              make_state(information, {0.5, 0, 0, 0, 0, 0, 1}));
  EXPECT(bpa::solve(setup, 30.0) == ob::PlannerStatus::EXACT_SOLUTION);
  ompl::geometric::PathGeometric path = setup.getSolutionPath();
  path.interpolate(5000);
  for (const ob::State* state : path.getStates()) {
    const auto& at = *state->as<ob::SE3StateSpace::StateType>();
    const auto beyond = [](double value) { return std::max(0.0, std::abs(value) - 1); };
    EXPECT(std::hypot(at.getX(), beyond(at.getY()), beyond(at.getZ())) > 0.1);
  }
}

void test_kpiece_with_a_continuous_joint() {
  const auto information = Boom({1, 0, 0}).information();
  og::SimpleSetup setup(information);
  setup.setPlanner(std::make_shared<og::KPIECE1>(information));
  setup.setStartAndGoalStates(make_state(information, {-1, 1}), make_state(information, {1, 1}));
  EXPECT(bpa::solve(setup, 30.0) == ob::PlannerStatus::EXACT_SOLUTION);
  Eigen::VectorXd cell(2);
  information->getStateSpace()->getDefaultProjection()->project(
      make_state(information, {-1, 0.5}).get(), cell);
  EXPECT(cell[0] == -1 && cell[1] == 0.5);
}

// A ball of 1 mm must go from (-0.5, 0) to (0.5, 0), round a wall of 2 mm that ends at y = 0.5.
struct ThinWall {
  ThinWall() {
    scene->add("wall", bpa::Tree::box(0.002, 1, 1));
    space->setBounds(within(1));
  }
  static ob::RealVectorBounds within(double half) {
    ob::RealVectorBounds bounds(2);
    bounds.setLow(-half);
    bounds.setHigh(half);
    return bounds;
  }

  template <class Setup>
  void pose_problem(Setup& setup, double goal_radius) const {
    const ob::SpaceInformationPtr information = setup.getSpaceInformation();
    bpa::install(information, {scene, {}, bpa::joint_ids(scene->joints(root))});
    setup.setStartAndGoalStates(make_state(information, {-0.5, 0}),
                                make_state(information, {0.5, 0}), goal_radius);
  }

  static bool goes_round(og::PathGeometric path) {
    for (size_t i = 1; i < path.getStateCount(); ++i) {
      const double* a = path.getState(i - 1)->as<ob::RealVectorStateSpace::StateType>()->values;
      const double* b = path.getState(i)->as<ob::RealVectorStateSpace::StateType>()->values;
      const double crossing = a[1] + (b[1] - a[1]) * a[0] / (a[0] - b[0]);
      if ((a[0] < 0) != (b[0] < 0)) return std::abs(crossing) > 0.5;
    }
    return false;
  }

  std::shared_ptr<bpa::Scene> scene = std::make_shared<bpa::Scene>();
  uint32_t root = scene->add_robot(R"(<robot name="table"><link name="base"/><link name="rail"/>
    <link name="ball"><collision><geometry><sphere radius="0.001"/></geometry></collision></link>
    <joint name="x" type="prismatic"><parent link="base"/><child link="rail"/><axis xyz="1 0 0"/>
      <limit lower="-1" upper="1" effort="1" velocity="1"/></joint>
    <joint name="y" type="prismatic"><parent link="rail"/><child link="ball"/><axis xyz="0 1 0"/>
      <limit lower="-1" upper="1" effort="1" velocity="1"/></joint></robot>)");
  std::shared_ptr<ob::RealVectorStateSpace> space = std::make_shared<ob::RealVectorStateSpace>(2);
};

// Offers the straight way, whatever is in it.
struct Reckless : ob::Planner {
  explicit Reckless(const ob::SpaceInformationPtr& information)
      : Planner(information, "reckless") {}
  ob::PlannerStatus solve(const ob::PlannerTerminationCondition&) override {
    ++tries;
    pdef_->addSolutionPath(std::make_shared<og::PathGeometric>(
        si_, pdef_->getStartState(0), pdef_->getGoal()->as<ob::GoalState>()->getState()));
    return ob::PlannerStatus::EXACT_SOLUTION;
  }
  int tries = 0;
};

void test_solve_hands_back_no_unproved_path() {
  const ThinWall wall;
  og::SimpleSetup setup(wall.space);
  const auto planner = std::make_shared<Reckless>(setup.getSpaceInformation());
  EXPECT_THROWS("problem definition", bpa::solve(*planner, 1.0));
  setup.setPlanner(planner);
  EXPECT_THROWS("bpa::install", bpa::solve(setup, 1.0));
  wall.pose_problem(setup, 1e-9);
  const ob::PlannerTerminationCondition stop([&] { return planner->tries == 30; });
  EXPECT(bpa::solve(setup, stop) == ob::PlannerStatus::TIMEOUT && !setup.haveSolutionPath());
  EXPECT(setup.getSpaceInformation()->getStateValidityCheckingResolution() == 0.01);
  wall.scene->remove(wall.scene->find("wall"));
  EXPECT(bpa::solve(setup, 30.0) == ob::PlannerStatus::EXACT_SOLUTION);
  EXPECT(setup.getSolutionPath().getStateCount() == 2);
}

template <class Planner>
void test_solve_with() {
  const ThinWall wall;
  og::SimpleSetup setup(wall.space);
  wall.pose_problem(setup, 1e-9);
  setup.setPlanner(std::make_shared<Planner>(setup.getSpaceInformation()));
  // Any path is good enough, so that an optimising planner stops at its first.
  const auto objective =
      std::make_shared<ob::PathLengthOptimizationObjective>(setup.getSpaceInformation());
  objective->setCostThreshold(objective->infiniteCost());
  setup.setOptimizationObjective(objective);
  EXPECT(bpa::solve(setup, 60.0) == ob::PlannerStatus::EXACT_SOLUTION);
  EXPECT(ThinWall::goes_round(setup.getSolutionPath()));
}

template <class Planner>
void test_solve_with_controls() {
  const ThinWall wall;
  const auto velocities = std::make_shared<oc::RealVectorControlSpace>(wall.space, 2);
  velocities->setBounds(ThinWall::within(1));
  oc::SimpleSetup setup(velocities);
  setup.setStatePropagator(
      [](const ob::State* from, const oc::Control* control, double time, ob::State* to) {
        using Point = ob::RealVectorStateSpace::StateType;
        const auto& velocity = *control->as<oc::RealVectorControlSpace::ControlType>();
        for (unsigned i = 0; i < 2; ++i) {
          (*to->as<Point>())[i] = (*from->as<Point>())[i] + velocity[i] * time;
        }
      });
  const oc::SpaceInformationPtr information = setup.getSpaceInformation();
  information->setPropagationStepSize(0.1);
  information->setMinMaxControlDuration(1, 10);
  wall.pose_problem(setup, 0.1);
  setup.setPlanner(std::make_shared<Planner>(information));
  const auto checker = information->getStateValidityChecker();
  const auto propagator = information->getStatePropagator();
  EXPECT(bpa::solve(setup, 60.0) == ob::PlannerStatus::EXACT_SOLUTION);
  EXPECT(ThinWall::goes_round(setup.getSolutionPath().asGeometric()));
  EXPECT(setup.getSolutionPath().check());
  EXPECT(information->getStateValidityChecker() == checker);
  EXPECT(information->getStatePropagator() == propagator);
}

}  // namespace

int main() {
  ompl::RNG::setSeed(1);
  ompl::msg::setLogLevel(ompl::msg::LOG_WARN);
  test_a_thin_wall();
  test_continuous_joints();
  test_clearance();
  test_a_geared_follower();
  test_rigid_motions();
  test_a_mobile_base();
  test_errors();
  test_threads();
  test_the_guide();
  test_kpiece();
  test_kpiece_with_a_continuous_joint();
  test_solve_hands_back_no_unproved_path();
  test_solve_with<og::PRM>();
#if OMPL_VERSION_VALUE >= 1007000
  test_solve_with<og::EITstar>();
  test_solve_with<og::EIRMstar>();
  // OMPL 1.5.2's fails an assertion of its own.
  test_solve_with_controls<oc::KPIECE1>();
#endif
  test_solve_with_controls<oc::RRT>();
}
