// Tests bpa/ompl.hpp on scenes with known answers, and runs the snippets of docs/planners.md.
#include <ompl/base/spaces/DubinsStateSpace.h>
#include <ompl/geometric/planners/kpiece/KPIECE1.h>

#include <thread>

#include "planners_md.hpp"
#include "support/expect.hpp"
#include "support/random.hpp"

namespace {

namespace ob = ompl::base;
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

void test_the_guide() {
  const auto path = plan_arm(kBoom, "", {-1, 0.8}, {1, 0.8});
  EXPECT(path.size() > 2);
  for (size_t i = 1; i < path.size(); ++i) {
    const double turn = std::remainder(path[i][0] - path[i - 1][0], 2 * kPi);
    for (double time = 0; time < 1; time += 1e-3) {
      const double angle = path[i - 1][0] + turn * time;
      const double reach = path[i - 1][1] + (path[i][1] - path[i - 1][1]) * time;
      EXPECT(std::hypot(reach * std::cos(angle) - 0.8, reach * std::sin(angle)) > 0.16);
    }
  }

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
  EXPECT(setup.solve(30.0) == ob::PlannerStatus::EXACT_SOLUTION);
  ompl::geometric::PathGeometric path = setup.getSolutionPath();
  path.interpolate(5000);
  for (const ob::State* state : path.getStates()) {
    const auto& at = *state->as<ob::SE3StateSpace::StateType>();
    const auto beyond = [](double value) { return std::max(0.0, std::abs(value) - 1); };
    EXPECT(std::hypot(at.getX(), beyond(at.getY()), beyond(at.getZ())) > 0.1);
  }
}

}  // namespace

int main() {
  ompl::RNG::setSeed(1);
  ompl::msg::setLogLevel(ompl::msg::LOG_WARN);
  test_a_thin_wall();
  test_continuous_joints();
  test_clearance();
  test_rigid_motions();
  test_a_mobile_base();
  test_errors();
  test_threads();
  test_the_guide();
  test_kpiece();
}
