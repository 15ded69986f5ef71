// Pushes a colliding arm trajectory clear by gradient steps, and then proves it with sweeps.
// It fails unless the straight trajectory collides and the result is proved.
#include <algorithm>
#include <array>
#include <bpa.hpp>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr char kArm[] = R"(<robot name="arm">
  <link name="base"/>
  <link name="turret"><collision><origin xyz="0 0 0.16"/>
    <geometry><cylinder radius="0.08" length="0.2"/></geometry></collision></link>
  <link name="upper arm"><collision><origin xyz="0 0 0.225"/>
    <geometry><capsule radius="0.05" length="0.45"/></geometry></collision></link>
  <link name="forearm"><collision><origin xyz="0 0 0.2"/>
    <geometry><capsule radius="0.04" length="0.4"/></geometry></collision></link>
  <link name="hand"><collision><origin xyz="0 0 0.1"/>
    <geometry><box size="0.06 0.12 0.1"/></geometry></collision></link>
  <joint name="pan" type="continuous"><parent link="base"/><child link="turret"/>
    <axis xyz="0 0 1"/></joint>
  <joint name="lift" type="continuous"><parent link="turret"/><child link="upper arm"/>
    <origin xyz="0 0 0.3"/><axis xyz="0 1 0"/></joint>
  <joint name="bend" type="continuous"><parent link="upper arm"/><child link="forearm"/>
    <origin xyz="0 0 0.45"/><axis xyz="0 1 0"/></joint>
  <joint name="flex" type="continuous"><parent link="forearm"/><child link="hand"/>
    <origin xyz="0 0 0.4"/><axis xyz="0 1 0"/></joint>
</robot>)";

constexpr size_t kJoints = 4, kWaypoints = 41;
// Waypoints are pushed towards this clearance, which leaves room for the motion between them.
constexpr double kClearance = 0.04;
// What the sweeps must prove.
constexpr double kProvedClearance = 0.01;
constexpr uint32_t kContactsPerPair = 4;
// The cost is half the squared shortfalls of clearance, and half this times the squared strides.
constexpr double kSmoothness = 0.3;
constexpr double kStepSize = 0.3;
constexpr int kMaxSteps = 500;

using Waypoint = std::array<double, kJoints>;
using Trajectory = std::vector<Waypoint>;

struct Problem {
  bpa::Scene scene;
  std::vector<uint32_t> joints;
};

// The arm swings over a table, through a crate that stands on it and a lamp that hangs above.
Problem make_problem() {
  Problem problem;
  const uint32_t root = problem.scene.add_robot(kArm);
  for (const bpa_joint& joint : problem.scene.joints(root)) problem.joints.push_back(joint.id);
  problem.scene.add("table", bpa::Tree::halfspace());
  problem.scene.add("crate", bpa::Tree::box(0.4, 0.3, 0.26), {0.7, -0.25, 0.13});
  problem.scene.add("lamp", bpa::Tree::sphere(0.12), {0.33, 0.3, 0.76});
  return problem;
}

Trajectory straight(const Waypoint& start, const Waypoint& goal) {
  Trajectory trajectory(kWaypoints);
  for (size_t i = 0; i < kWaypoints; ++i) {
    const double share = static_cast<double>(i) / (kWaypoints - 1);
    for (size_t j = 0; j < kJoints; ++j) trajectory[i][j] = start[j] + share * (goal[j] - start[j]);
  }
  return trajectory;
}

// One step down the cost's gradient, with the ends fixed. Returns the least distance that it saw.
double descend(const Problem& problem, Trajectory& trajectory, bpa::Gradients& found) {
  bpa::Options options;
  options.margin = options.self_margin = kClearance;
  const Trajectory before = trajectory;
  double least = kClearance;
  for (size_t i = 1; i + 1 < kWaypoints; ++i) {
    Waypoint slope;
    for (size_t j = 0; j < kJoints; ++j) {
      slope[j] = kSmoothness * (2 * before[i][j] - before[i - 1][j] - before[i + 1][j]);
    }
    problem.scene.gradients({problem.joints, before[i]}, options, kContactsPerPair, found);
    for (size_t k = 0; k < found.pairs.size(); ++k) {
      const double distance = found.pairs[k].contact.distance;
      least = std::min(least, distance);
      for (size_t j = 0; j < kJoints; ++j) slope[j] -= (kClearance - distance) * found.row(k)[j];
    }
    for (size_t j = 0; j < kJoints; ++j) trajectory[i][j] -= kStepSize * slope[j];
  }
  return least;
}

// Clear waypoints say nothing of the motion between them. A sweep does.
size_t unproved_segments(const Problem& problem, const Trajectory& trajectory, double margin) {
  bpa::Options options;
  options.margin = options.self_margin = margin;
  size_t count = 0;
  for (size_t i = 1; i < kWaypoints; ++i) {
    const bpa::State from(problem.joints, trajectory[i - 1]), to(problem.joints, trajectory[i]);
    if (problem.scene.sweep(from, to, options)) ++count;
  }
  return count;
}

bool optimise() {
  const Problem problem = make_problem();
  Trajectory trajectory = straight({-1.3, 0.9, 1.2, 0.3}, {1.5, 0.9, 1.2, 0.3});
  const size_t colliding = unproved_segments(problem, trajectory, 0);
  std::printf("Straight: %zu of %zu segments collide\n", colliding, kWaypoints - 1);
  bpa::Gradients found;
  for (int step = 0; step < kMaxSteps; ++step) {
    const double least = descend(problem, trajectory, found);
    std::printf("Step %3d: least distance %6.1f mm\n", step, 1e3 * least);
    if (least > kProvedClearance && unproved_segments(problem, trajectory, kProvedClearance) == 0) {
      std::printf("After %d steps the whole motion is proved %g mm clear\n", step + 1,
                  1e3 * kProvedClearance);
      return colliding > 0;
    }
  }
  std::printf("Stuck in a local minimum: start from a planner's path instead\n");
  return false;
}

}  // namespace

int main() {
  try {
    return optimise() ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
