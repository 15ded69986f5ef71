#include <fstream>
#include <sstream>

#include "monitor/monitor.hpp"
#include "support/expect.hpp"

namespace {

using monitor::Cloud;
using monitor::Field;
using monitor::Monitor;

constexpr double kNow = 100;
// In the camera's frame, where the world's (x, y, z) is (x, -y, 3 - z). The ball is at (1, 0, 1).
const std::vector<float> kBallAndFloor{1, 0, 1.9F, 1, 0, 3, NAN, NAN, NAN};

bpa::Pose no_transform() { throw std::runtime_error("no transform"); }

template <class Scalar>
Cloud view(const std::vector<Scalar>& xyz, double stamp = kNow) {
  constexpr uint32_t size = sizeof(Scalar);
  constexpr uint8_t type = size == 4 ? Field::kFloat32 : Field::kFloat64;
  const auto count = static_cast<uint32_t>(xyz.size() / 3);
  return {stamp,
          "camera",
          {{"x", 0, type}, {"y", size, type}, {"z", 2 * size, type}},
          count,
          1,
          3 * size,
          3 * size * count,
          false,
          {reinterpret_cast<const uint8_t*>(xyz.data()), xyz.size() * size}};
}

void feed(Monitor& monitor, double now = kNow) {
  monitor.take_joints({"swing", "slide"}, {0, 1}, now, now);
  monitor.take_cloud(view(kBallAndFloor, now), no_transform, now);
  EXPECT(monitor.report(now).clear);
}

void expect_not_clear(const Monitor& monitor, const std::string& status, double now = kNow) {
  const monitor::Report report = monitor.report(now);
  EXPECT_CONTAINS(report.status, status);
  EXPECT(!report.clear && report.clearance <= 0.04);
}

void joints_come_in_any_order_and_in_parts(const monitor::Settings& settings) {
  Monitor monitor(settings);
  expect_not_clear(monitor, "unknown: no position yet");
  monitor.take_joints({"wheel", "slide"}, {NAN, 1}, kNow, kNow);
  expect_not_clear(monitor, "no position yet for swing");
  monitor.take_joints({"swing"}, {0}, kNow, kNow);
  expect_not_clear(monitor, "no cloud yet");
  monitor.take_cloud(view(kBallAndFloor), no_transform, kNow);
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
  Monitor monitor(settings);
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
    Monitor monitor(settings);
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
  Monitor monitor(settings);
  const auto refuse = [&](const char* status, auto spoil) {
    feed(monitor);
    Cloud cloud = view(kBallAndFloor);
    spoil(cloud);
    monitor.take_cloud(cloud, no_transform, kNow);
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
  refuse("slide is stamped", [](Cloud& cloud) { cloud.stamp = kNow - 0.3; });
}

void layouts_read_alike() {
  const std::vector<float> wanted{1, 2, 3, 4, 5, 6};
  EXPECT(monitor::read_points(view(std::vector<double>{1, 2, 3, 4, 5, 6})) == wanted);
  // Two rows of one point: z, colour, x, y, and a word of padding.
  const std::vector<float> padded{3, 9, 1, 2, 9, 6, 9, 4, 5, 9};
  Cloud cloud = view(padded);
  cloud.fields = {{"z", 0, Field::kFloat32}, {"x", 8, Field::kFloat32}, {"y", 12, Field::kFloat32}};
  cloud.width = 1, cloud.height = 2, cloud.point_step = 16, cloud.row_step = 20;
  EXPECT(monitor::read_points(cloud) == wanted);
}

void the_robot_is_filtered_where_the_sensor_saw_it(const monitor::Settings& settings) {
  Monitor monitor(settings);
  monitor.take_joints({"swing", "slide"}, {0, 1}, kNow, kNow);
  monitor.take_joints({"swing", "slide"}, {0, 1.5}, kNow + 0.05, kNow + 0.05);
  monitor.take_cloud(view(kBallAndFloor), no_transform, kNow + 0.05);
  EXPECT_NEAR(monitor.report(kNow + 0.05).clearance, std::hypot(0.5, 1) - 0.1, 1e-5);
}

void obstacles_collide(monitor::Settings settings) {
  const auto report_on = [&](const std::vector<float>& world_points) {
    Monitor monitor(settings);
    feed(monitor);
    Cloud cloud = view(world_points);
    cloud.frame = "world";
    monitor.take_cloud(
        cloud, [] { return bpa::Pose(); }, kNow);
    return monitor.report(kNow);
  };
  EXPECT(report_on({1.13F, 0, 1}).status == "collision: ball and the cloud");
  EXPECT(report_on({1.15F, 0, 1}).clear);
  EXPECT(std::isinf(report_on({}).clearance) && !report_on({}).has_points);
  EXPECT(report_on({0, 0, 0.47F}).status == "collision: mast and the cloud");
  settings.ignored_links = {"mast"};
  EXPECT(report_on({0, 0, 0.47F}).clear);
}

void settings_are_checked(monitor::Settings settings) {
  settings.use_cloud = false;
  Monitor monitor(settings);
  monitor.take_joints({"swing", "slide"}, {0, 1}, kNow, kNow);
  EXPECT(monitor.report(kNow).clear);
  settings.ignored_links = {"tower"};
  EXPECT_THROWS("tower", Monitor(settings));
  settings.margin = settings.filter_padding;
  EXPECT_THROWS("margin must exceed", Monitor(settings));
}

}  // namespace

int main(int count, char** arguments) {
  EXPECT(count == 2);
  monitor::Settings settings;
  settings.urdf = (std::ostringstream() << std::ifstream(arguments[1]).rdbuf()).str();
  joints_come_in_any_order_and_in_parts(settings);
  old_input_is_not_clear(settings);
  bad_joint_states_are_not_clear(settings);
  bad_clouds_are_not_clear(settings);
  layouts_read_alike();
  the_robot_is_filtered_where_the_sensor_saw_it(settings);
  obstacles_collide(settings);
  settings_are_checked(settings);
}
