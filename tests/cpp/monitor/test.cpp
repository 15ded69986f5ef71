#include "monitor/fixtures.hpp"
#include "support/expect.hpp"
#include "support/read_text.hpp"

namespace {

using namespace monitor::fixtures;
using monitor::Cloud;
using monitor::Field;
using monitor::Monitor;

// In the camera's frame, where the world's (x, y, z) is (x, -y, 3 - z). The ball is at (1, 0, 1).
const std::vector<float> kBallAndFloor{1, 0, 1.9F, 1, 0, 3, NAN, NAN, NAN};

void feed(Monitor& monitor, double now = kNow) {
  monitor.take_joints({"swing", "slide"}, {0, 1}, now, now);
  monitor.take_cloud(view(kBallAndFloor, now), now);
  EXPECT(monitor.report(now).clear);
}

void expect_not_clear(const Monitor& monitor, const std::string& status, double now = kNow) {
  const monitor::Report report = monitor.report(now);
  EXPECT_CONTAINS(report.status, status);
  EXPECT(!report.clear && report.clearance <= 0.04);
}

void joints_come_in_any_order_and_in_parts(const monitor::Settings& settings) {
  Monitor monitor(settings, kNoFrames);
  expect_not_clear(monitor, "unknown: no position yet");
  monitor.take_joints({"wheel", "slide"}, {NAN, 1}, kNow, kNow);
  expect_not_clear(monitor, "no position yet for swing");
  monitor.take_joints({"swing"}, {0}, kNow, kNow);
  expect_not_clear(monitor, "no cloud yet");
  monitor.take_cloud(view(kBallAndFloor), kNow);
  // Neither velocities alone nor an overtaken message change anything.
  monitor.take_joints({"swing", "slide"}, {}, kNow, kNow);
  monitor.take_joints({"slide"}, {0}, kNow - 0.01, kNow);
  const monitor::Report report = monitor.report(kNow);
  EXPECT(report.clear && report.status == "clear" && report.has_points);
  EXPECT_NEAR(report.clearance, 0.9, 1e-5);
  EXPECT_NEAR(report.nearest.point_a[2] + report.nearest.point_b[2], 0.9, 1e-5);

  monitor.take_joints({"slide", "swing"}, {0.1, 2}, kNow + 0.01, kNow + 0.01);
  expect_not_clear(monitor, "collision: ", kNow + 0.01);
}

void old_input_is_not_clear(const monitor::Settings& settings) {
  Monitor monitor(settings, kNoFrames);
  feed(monitor);
  monitor.take_joints({"slide"}, {1}, kNow + 0.2, kNow + 0.2);
  expect_not_clear(monitor, "swing is stamped 0.2", kNow + 0.2);
  monitor.take_joints({"swing", "slide"}, {0, 1}, kNow + 0.6, kNow + 0.6);
  expect_not_clear(monitor, "the cloud is stamped 0.6", kNow + 0.6);
  // A recording starts again.
  expect_not_clear(monitor, "ahead", 5);
  feed(monitor, 5);
}

void bad_joint_states_are_not_clear(const monitor::Settings& settings) {
  const auto refuse = [&](const std::vector<std::string>& names,
                          const std::vector<double>& positions, double stamp, const char* status) {
    Monitor monitor(settings, kNoFrames);
    feed(monitor);
    monitor.take_joints(names, positions, stamp, kNow);
    expect_not_clear(monitor, status);
    // Another driver's good message does not hide it.
    monitor.take_joints({"swing"}, {0}, kNow + 0.01, kNow + 0.01);
    expect_not_clear(monitor, status, kNow + 0.01);
    feed(monitor, kNow + 0.2);
  };
  refuse({"swing", "slide"}, {0}, kNow, "differ in count");
  refuse({}, {0, 1}, kNow, "differ in count");
  refuse({"slide"}, {NAN}, kNow, "slide is not finite");
  refuse({"slide", "slide"}, {0, 1}, kNow, "named twice");
  refuse({"slide"}, {1}, 0, "s ago");
  refuse({"slide"}, {1}, kNow + 9, "s ahead");
}

void bad_clouds_are_not_clear(const monitor::Settings& settings) {
  Monitor monitor(settings, kNoFrames);
  const auto refuse = [&](const char* status, auto spoil) {
    feed(monitor);
    Cloud cloud = view(kBallAndFloor);
    spoil(cloud);
    monitor.take_cloud(cloud, kNow);
    expect_not_clear(monitor, status);
  };
  refuse("bytes are not", [](Cloud& cloud) { --cloud.data.size; });
  refuse("bytes are not", [](Cloud& cloud) { cloud.height = 0; });
  refuse("do not agree", [](Cloud& cloud) { cloud.width = 0x40000000; });
  refuse("do not agree", [](Cloud& cloud) { cloud.width = 0; });
  refuse("do not agree", [](Cloud& cloud) { cloud.point_step = 0; });
  refuse("ends past", [](Cloud& cloud) { cloud.fields[1].offset = 0xfffffffe; });
  refuse("overlap", [](Cloud& cloud) { cloud.fields[1].offset = 0; });
  refuse("no field z", [](Cloud& cloud) { cloud.fields.pop_back(); });
  refuse("neither FLOAT32", [](Cloud& cloud) { cloud.fields[0].datatype = 3; });
  refuse("big-endian", [](Cloud& cloud) { cloud.big_endian = true; });
  refuse("no transform", [](Cloud& cloud) { cloud.frame = "elsewhere"; });
  refuse("s ago", [](Cloud& cloud) { cloud.stamp = 0; });
  refuse("s ahead", [](Cloud& cloud) { cloud.stamp = kNow + 9; });
  refuse("swing is stamped", [](Cloud& cloud) { cloud.stamp = kNow - 0.3; });
}

void layouts_read_alike() {
  const std::vector<double> wanted{1, 2, 3, 4, 5, 6};
  EXPECT(std::get<std::vector<double>>(monitor::read_scan(view(wanted)).xyz) == wanted);
  // Two rows of one point: z, colour, x, y, and a word of padding.
  const std::vector<float> padded{3, 9, 1, 2, 9, 6, 9, 4, 5, 9};
  Cloud cloud = view(padded);
  cloud.fields = {{"z", 0, Field::kFloat32}, {"x", 8, Field::kFloat32}, {"y", 12, Field::kFloat32}};
  cloud.width = 1, cloud.height = 2, cloud.point_step = 16, cloud.row_step = 20;
  const auto floats = std::get<std::vector<float>>(monitor::read_scan(cloud).xyz);
  EXPECT(std::vector<double>(floats.begin(), floats.end()) == wanted);
  // One FLOAT64 among FLOAT32s keeps its digits.
  const struct {
    float x, y;
    double z;
  } mixed{1, 2, 5e6 + 0.001};
  cloud.fields = {{"x", 0, Field::kFloat32}, {"y", 4, Field::kFloat32}, {"z", 8, Field::kFloat64}};
  cloud.height = 1, cloud.row_step = sizeof mixed;
  cloud.data = {reinterpret_cast<const uint8_t*>(&mixed), sizeof mixed};
  EXPECT(std::get<std::vector<double>>(monitor::read_scan(cloud).xyz) ==
         std::vector{1.0, 2.0, mixed.z});
}

void the_robot_is_filtered_where_the_sensor_saw_it(const monitor::Settings& settings) {
  Monitor monitor(settings, kNoFrames);
  monitor.take_joints({"swing", "slide"}, {0, 1}, kNow, kNow);
  monitor.take_joints({"swing", "slide"}, {0, 1.5}, kNow + 0.05, kNow + 0.05);
  monitor.take_cloud(view(kBallAndFloor), kNow + 0.05);
  EXPECT_NEAR(monitor.report(kNow + 0.05).clearance, std::hypot(0.5, 1) - 0.1, 1e-5);
}

void obstacles_collide(monitor::Settings settings) {
  const auto report_on = [&](const std::vector<float>& world_points) {
    Monitor monitor(settings, kNoFrames);
    feed(monitor);
    Cloud cloud = view(world_points);
    cloud.frame = "mast";
    monitor.take_cloud(cloud, kNow);
    return monitor.report(kNow);
  };
  EXPECT(report_on({1.13F, 0, 1}).status == "collision: ball and the cloud");
  EXPECT(report_on({1.15F, 0, 1}).clear);
  EXPECT(report_on({0, 0, 0.47F}).status == "collision: mast and the cloud");
  settings.ignored_links = {"mast"};
  EXPECT(report_on({0, 0, 0.47F}).clear);
}

void a_blind_sensor_is_not_clear(monitor::Settings settings) {
  const auto status_of = [&](const std::vector<float>& points) {
    Monitor monitor(settings, kNoFrames);
    feed(monitor);
    Cloud cloud = view(points);
    if (points.empty()) cloud.fields.clear();
    monitor.take_cloud(cloud, kNow);
    const monitor::Report report = monitor.report(kNow);
    EXPECT(report.clear == (report.status == "clear"));
    return report.status;
  };
  const float inf = INFINITY;
  const std::vector<float> blind[] = {{}, {NAN, NAN, NAN}, {1, 0, NAN}, {0, 0, 0, 0, 0, 0}};
  const std::vector<float> covered[] = {
      {-inf, -inf, -inf}, {inf, NAN, -inf}, {-inf, 0, 0}, {1, 0, 3, 0, 0, -inf}};
  for (const auto& points : blind) EXPECT_CONTAINS(status_of(points), "no valid point");
  for (const auto& points : covered) EXPECT_CONTAINS(status_of(points), "too close");
  // Nothing in range, and nothing but the robot.
  EXPECT(status_of({-inf, inf, inf}) == "clear" && status_of({1, 0, 1.9F}) == "clear");
  settings.expect_empty_clouds = true;
  for (const auto& points : blind) EXPECT(status_of(points) == "clear");
  for (const auto& points : covered) EXPECT_CONTAINS(status_of(points), "too close");
  settings.max_too_close = 0.5;
  EXPECT(status_of(covered[3]) == "clear");
  EXPECT_CONTAINS(status_of(covered[0]), "too close");
}

// The report on one point, with the crane's ball at (1, 0, 1).
monitor::Report see(Monitor& monitor, const std::string& frame, const std::vector<double>& point) {
  monitor.take_joints({"swing", "slide"}, {0, 1}, kNow, kNow);
  Cloud cloud = view(point);
  cloud.frame = frame;
  monitor.take_cloud(cloud, kNow);
  return monitor.report(kNow);
}

void a_floating_base_is_where_tf_says(const monitor::Settings& crane) {
  for (const char* type : {"floating", "planar"}) {
    for (const std::string root : {"odom", "world"}) {
      auto settings =
          with_more(crane, "<link name='" + root + "'/>" + joint("f", type, root, "mast"));
      SlidingFrames tf;
      Monitor monitor(settings, tf);
      EXPECT_CONTAINS(see(monitor, "odom", {4.13, 0, 1}).status, "no transform");
      EXPECT_CONTAINS(see(monitor, "camera", {1, 0, 3}).status, "mast floats");
      for (const double x : {3.0, 5e6}) {
        tf.frames["mast"] = {"odom", x};
        EXPECT(see(monitor, "odom", {x + 1.13, 0, 1}).status == "collision: ball and the cloud");
        EXPECT_NEAR(monitor.report(kNow).clearance, 0.03, 1e-5);
        EXPECT(see(monitor, "odom", {x - 1, 0, 1}).clear && monitor.base_frame() == "mast");
      }
    }
  }
}

void a_floating_part_is_where_tf_says(const monitor::Settings& crane) {
  SlidingFrames tf;
  Monitor monitor(with_more(crane, link("load") + joint("rope", "floating", "ball", "load")), tf);
  EXPECT_CONTAINS(see(monitor, "mast", {3, 0, 1}).status, "no transform");
  tf.frames["load"] = {"ball", 1};
  EXPECT_NEAR(see(monitor, "mast", {3, 0, 1}).clearance, 0.9, 1e-5);
}

void a_cloud_stays_put_as_the_base_drives(monitor::Settings settings) {
  const auto after_driving = [&](SlidingFrames tf, double tf_stamp) {
    Monitor monitor(settings, tf);
    EXPECT_NEAR(see(monitor, "camera", {1.43, 0, 2}).clearance, 0.33, 1e-5);
    tf.stamp = tf_stamp;
    monitor.take_joints({"swing", "slide"}, {0, 1}, kNow + 0.3, kNow + 0.3);
    return monitor.report(kNow + 0.3);
  };
  SlidingFrames tf;
  tf.frames = {{"mast", {"footprint"}}, {"footprint", {"world", 7, 1}}};
  EXPECT(after_driving(tf, kNow + 0.3).status == "collision: ball and the cloud");
  EXPECT_NEAR(after_driving(tf, kNow + 2).clearance, 0.03, 1e-5);
  EXPECT_CONTAINS(after_driving(tf, kNow).status, "unknown: the pose of mast in world is stamped");
  // A map's corrections do not move the cloud, unless it is named.
  tf.frames = {{"mast", {"crane/odom", 7, 1}}, {"crane/odom", {"map", 0, -2}}};
  EXPECT_NEAR(after_driving(tf, kNow + 0.3).clearance, 0.03, 1e-5);
  settings.fixed_frame = "map";
  EXPECT_NEAR(after_driving(tf, kNow + 0.3).clearance, 0.63, 1e-5);
}

// A hook below the ball follows the slide; an arm on the hook follows the hook.
void a_published_mimic_counts(const monitor::Settings& crane) {
  const auto settings = with_more(
      crane,
      link("hook") + link("arm", "1 0 0") +
          joint("drop", "prismatic", "ball", "hook",
                "<axis xyz='0 0 -2'/><mimic joint='slide' multiplier='0.25' offset='0.25'/>") +
          joint("wave", "revolute", "hook", "arm",
                "<axis xyz='0 0 1'/><mimic joint='drop' multiplier='2' offset='-1'/>"));
  Monitor monitor(settings, kNoFrames);
  const auto expect_arm_at = [&](double x, double y, double z) {
    const monitor::Report report = see(monitor, "mast", {x, y, z - 0.13});
    EXPECT_CONTAINS(report.status, "collision: arm and the cloud");
    EXPECT_NEAR(report.clearance, 0.03, 1e-5);
  };
  expect_arm_at(2, 0, 0.5);
  monitor.take_joints({"drop"}, {1}, kNow, kNow);
  expect_arm_at(1 + std::cos(1), std::sin(1), 0);
  monitor.take_joints({"wave"}, {-0.5}, kNow, kNow);
  expect_arm_at(1 + std::cos(0.5), -std::sin(0.5), 0);
  monitor.take_joints({"swing", "slide", "drop"}, {0, 1, 1}, kNow + 0.2, kNow + 0.2);
  expect_not_clear(monitor, "unknown: wave is stamped", kNow + 0.2);
}

void only_joints_that_matter_are_awaited(const monitor::Settings& crane) {
  const std::string caster = joint("caster", "continuous", "mast", "wheel", "<axis xyz='0 0 1'/>");
  const auto bare = with_more(crane, "<link name='wheel'/>" + caster);
  Monitor monitor(bare, kNoFrames);
  monitor.take_joints({"caster"}, {NAN}, kNow, kNow);
  feed(monitor);
  // It matters once it carries the sensor, or leads a joint that moves geometry.
  EXPECT_CONTAINS(see(monitor, "wheel", {3, 0, 1}).status, "no position yet for caster");
  monitor.take_joints({"caster"}, {support::kPi}, kNow, kNow);
  EXPECT_NEAR(see(monitor, "wheel", {-3, 0, 1}).clearance, 1.9, 1e-5);
  Monitor led(with_more(bare, link("tyre") + joint("roll", "prismatic", "mast", "tyre",
                                                   "<mimic joint='caster'/>")),
              kNoFrames);
  EXPECT_CONTAINS(see(led, "mast", {3, 0, 0}).status, "no position yet for caster");
  led.take_joints({"caster"}, {2}, kNow, kNow);
  EXPECT_NEAR(see(led, "mast", {3, 0, 0}).clearance, 0.9, 1e-5);

  auto solid = with_more(crane, link("wheel", "1 0 0") + caster);
  Monitor waiting(solid, kNoFrames);
  EXPECT_CONTAINS(see(waiting, "mast", {1, 0, -1}).status, "no position yet for caster");
  for (const std::string passive : {"<passive_joint name='caster '/>",
                                    "<group name='g'><passive_joint name='caster'/></group>"}) {
    solid.srdf = "<robot name='crane'><disable_collisions link1='mast' link2='boom'/>" + passive +
                 "</robot>";
    Monitor resting(solid, kNoFrames);
    EXPECT_NEAR(see(resting, "mast", {1, 0, -1}).clearance, 0.9, 1e-5);
    resting.take_joints({"caster"}, {support::kPi}, kNow, kNow);
    EXPECT_NEAR(see(resting, "mast", {-1, 0, -0.5}).clearance, 0.4, 1e-5);
  }
}

void settings_are_checked(monitor::Settings settings) {
  settings.use_cloud = false;
  Monitor monitor(settings, kNoFrames);
  monitor.take_joints({"swing", "slide"}, {0, 1}, kNow, kNow);
  EXPECT(monitor.report(kNow).clear);
  settings.ignored_links = {"tower"};
  EXPECT_THROWS("tower", Monitor(settings, kNoFrames));
  settings.margin = settings.filter_padding;
  EXPECT_THROWS("margin must exceed", Monitor(settings, kNoFrames));
}

}  // namespace

int main(int count, char** arguments) {
  EXPECT(count == 2);
  monitor::Settings settings;
  settings.urdf = support::read_text(arguments[1]);
  joints_come_in_any_order_and_in_parts(settings);
  old_input_is_not_clear(settings);
  bad_joint_states_are_not_clear(settings);
  bad_clouds_are_not_clear(settings);
  layouts_read_alike();
  the_robot_is_filtered_where_the_sensor_saw_it(settings);
  obstacles_collide(settings);
  a_blind_sensor_is_not_clear(settings);
  a_floating_base_is_where_tf_says(settings);
  a_floating_part_is_where_tf_says(settings);
  a_cloud_stays_put_as_the_base_drives(settings);
  a_published_mimic_counts(settings);
  only_joints_that_matter_are_awaited(settings);
  settings_are_checked(settings);
}
