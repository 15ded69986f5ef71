// Picks a can from a table and puts it on a shelf, and proves the timed trajectory from contact to
// contact. docs/scenes.md walks through it. It fails unless each answer is the one given there.
#include <array>
#include <bpa.hpp>
#include <cmath>
#include <cstdio>
#include <vector>

#include "support/expect.hpp"

namespace {

constexpr char kArm[] = R"(<robot name="arm">
  <link name="base"/>
  <link name="turret"><collision><origin xyz="0 0 0.12"/>
    <geometry><cylinder radius="0.08" length="0.24"/></geometry></collision></link>
  <link name="upper arm"><collision><origin xyz="0 0 0.225"/>
    <geometry><capsule radius="0.05" length="0.45"/></geometry></collision></link>
  <link name="forearm"><collision><origin xyz="0 0 0.2"/>
    <geometry><capsule radius="0.03" length="0.4"/></geometry></collision></link>
  <link name="hand">
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.04 0.084 0.02"/></geometry></collision>
    <collision><origin xyz="0 0.037 0.1"/><geometry><box size="0.02 0.01 0.08"/></geometry></collision>
    <collision><origin xyz="0 -0.037 0.1"/><geometry><box size="0.02 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="pan" type="continuous"><parent link="base"/><child link="turret"/>
    <axis xyz="0 0 1"/></joint>
  <joint name="lift" type="continuous"><parent link="turret"/><child link="upper arm"/>
    <origin xyz="0 0 0.3"/><axis xyz="0 1 0"/></joint>
  <joint name="bend" type="continuous"><parent link="upper arm"/><child link="forearm"/>
    <origin xyz="0 0 0.45"/><axis xyz="0 1 0"/></joint>
  <joint name="flex" type="continuous"><parent link="forearm"/><child link="hand"/>
    <origin xyz="0 0 0.4"/><axis xyz="0 1 0"/></joint>
</robot>)";

constexpr size_t kJoints = 4;
constexpr double kQuarterTurn = 1.5707963267948966;
constexpr double kCanHeight = 0.12, kTableTop = 0.2, kShelfTop = 0.45;

using Values = std::vector<double>;

// The joints' values that hold the can upright, `reach` from the base and with its bottom at `z`.
std::array<double, kJoints> holding(double pan, double reach, double z) {
  constexpr double kShoulder = 0.3, kUpperArm = 0.45, kForearm = 0.4, kGrip = 0.11;
  const double out = reach - kGrip, up = z + kCanHeight / 2 - kShoulder;
  const double bend =
      std::acos((out * out + up * up - kUpperArm * kUpperArm - kForearm * kForearm) /
                (2 * kUpperArm * kForearm));
  const double lift = std::atan2(out, up) -
                      std::atan2(kForearm * std::sin(bend), kUpperArm + kForearm * std::cos(bend));
  return {pan, lift, bend, kQuarterTurn - lift - bend};
}

Values rows(const std::vector<std::array<double, kJoints>>& points) {
  Values values;
  for (const auto& point : points) values.insert(values.end(), point.begin(), point.end());
  return values;
}

// At rest at both ends, and between them the slope from each point's neighbour to the other.
Values smooth_velocities(const Values& times, const Values& positions) {
  Values velocities(positions.size());
  for (size_t i = kJoints; i + kJoints < positions.size(); ++i) {
    const size_t point = i / kJoints;
    velocities[i] =
        (positions[i + kJoints] - positions[i - kJoints]) / (times[point + 1] - times[point - 1]);
  }
  return velocities;
}

// A pigeonhole that opens towards -y, with the top of its floor at the origin.
bpa::Tree pigeonhole() {
  const bpa::Tree board = bpa::Tree::box(0.16, 0.3, 0.02), wall = bpa::Tree::box(0.02, 0.3, 0.24);
  return bpa::Tree::group({board, board, wall, wall},
                          {{0, 0, -0.01}, {0, 0, 0.21}, {-0.09, 0, 0.1}, {0.09, 0, 0.1}});
}

void pick_and_place() {
  bpa::Scene scene;
  const uint32_t robot = scene.add_robot(kArm), hand = scene.find("hand");
  const uint32_t table = scene.add("table", bpa::Tree::box(0.5, 0.6, 0.04), {0.75, 0, 0.18});
  const uint32_t shelf = scene.add("shelf", pigeonhole(), {0, 0.7, kShelfTop});
  // A camera saw it 1 mm too low.
  const uint32_t can = scene.add("can", bpa::Tree::cylinder(0.033, kCanHeight), {0.7, 0, 0.259});
  std::vector<uint32_t> joints;
  for (const bpa_joint& joint : scene.joints(robot)) joints.push_back(joint.id);

  const auto grasp = holding(0, 0.7, kTableTop - 0.001);
  scene.move({joints, grasp});
  scene.attach(can, hand);
  scene.allow(can, hand);

  const auto lifted = holding(0, 0.7, kTableTop + 0.1);
  const auto outside = holding(kQuarterTurn, 0.48, kShelfTop + 0.03);
  const auto inside = holding(kQuarterTurn, 0.7, kShelfTop + 0.03);
  const auto placed = holding(kQuarterTurn, 0.7, kShelfTop);
  const Values times{0, 0.6, 2, 3.5, 4}, positions = rows({grasp, lifted, outside, inside, placed});
  bpa::Options options;
  options.margin = 0.005;
  double time = 0;
  bpa_pair pair{};
  const auto hits = [&](const char* what, const bpa::Trajectory& trajectory) {
    const bool is_hit = scene.sweep_trajectory(trajectory, options, 0, &time, &pair);
    if (is_hit) {
      std::printf("%s: %s meets %s at %.3f s\n", what, scene.body(pair.body_a).name,
                  scene.body(pair.body_b).name, time);
    } else {
      std::printf("%s: proved clear for all %g s\n", what, time);
    }
    return is_hit;
  };

  EXPECT(hits("With the usual margin", {joints, times, positions}) && time == 0);
  EXPECT(pair.body_a == table && pair.body_b == can);

  scene.pair_margin(can, table, -0.002);
  scene.pair_margin(can, shelf, -0.002);
  EXPECT(!hits("Straight pieces", {joints, times, positions}));

  const Values pressing = rows({grasp, holding(0, 0.7, kTableTop - 0.051)});
  EXPECT(hits("Pressing down 5 cm in 1 s", {joints, Values{0, 1}, pressing}));
  EXPECT_NEAR(time, 0.02, 0.001);

  Values velocities = smooth_velocities(times, positions);
  EXPECT(hits("A smooth curve", {joints, times, positions, velocities}));
  EXPECT((pair.body_a == shelf || pair.body_b == shelf) && times[2] < time && time < times[3]);

  velocities[2 * kJoints] = 0;  // stop panning outside the shelf
  EXPECT(!hits("The mended curve", {joints, times, positions, velocities}));
  EXPECT_THROWS("one velocity for each position", bpa::Trajectory(joints, times, positions, times));

  scene.move({joints, placed});
  scene.attach(can, BPA_NONE);
  scene.reset_pair_margin(can, table);
  EXPECT_NEAR(scene.body(can).pose.position[2], kShelfTop + kCanHeight / 2, 1e-9);
  EXPECT(!scene.query({}, options));
}

}  // namespace

int main() {
  try {
    pick_and_place();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
