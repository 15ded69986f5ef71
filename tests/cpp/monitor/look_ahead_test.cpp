// The crane's ball has radius 0.1 and is at (slide cos swing, slide sin swing, 1). The margin is
// 0.04.
#include "monitor/look_ahead.hpp"

#include "monitor/fixtures.hpp"
#include "support/expect.hpp"
#include "support/random.hpp"
#include "support/read_text.hpp"

namespace {

using namespace monitor::fixtures;
using monitor::Controller;
using monitor::Forecast;
using monitor::Settings;
using monitor::Trajectory;
using monitor::Waypoint;
using support::kPi;

constexpr double kReach = 0.14;
constexpr Controller kControllers[] = {Controller::kRosControl, Controller::kRos2Control};

// Times are from kNow.
struct Crane {
  explicit Crane(const Settings& settings, Controller controller = Controller::kRos2Control,
                 const monitor::Frames& frames = kNoFrames)
      : monitor(settings, frames), look_ahead(monitor, controller) {}

  // Fresh joints and a fresh cloud.
  Crane& at(double time, double swing, double slide) {
    now = kNow + time;
    monitor.take_joints({"swing", "slide"}, {swing, slide}, now, now);
    monitor::Cloud cloud = view(obstacles, now);
    cloud.frame = "mast";
    monitor.take_cloud(cloud, now);
    return *this;
  }
  Crane& send(const Trajectory& trajectory) {
    look_ahead.take_trajectory(trajectory, now);
    return *this;
  }
  Forecast forecast() {
    Forecast forecast = look_ahead.forecast([this] { return now; });
    EXPECT((forecast.status == "clear") == (forecast.time_to_collision == bpa::unlimited));
    return forecast;
  }

  monitor::Monitor monitor;
  monitor::LookAhead look_ahead;
  std::vector<double> obstacles{2, 0, 1};
  double now = kNow;
};

// From 1, the ball reaches the first obstacle 0.86 of the way.
Trajectory slide_out(double duration, double stamp = 0) {
  return {stamp, {"slide"}, {{duration, {2}}}};
}

#define EXPECT_HIT(crane, time) EXPECT_NEAR((crane).forecast().time_to_collision, time, 2e-3)
#define EXPECT_STATUS(crane, part) EXPECT_CONTAINS((crane).forecast().status, part)

void it_counts_down_to_the_hit(const Settings& settings) {
  for (const Controller controller : kControllers) {
    Crane crane(settings, controller);
    EXPECT_STATUS(crane.at(0, 0, 1), "unknown: no trajectory yet");
    const Forecast first = crane.send(slide_out(2)).forecast();
    EXPECT(first.status == "collision: ball and the cloud" && first.start_stamp == kNow);
    EXPECT_NEAR(first.hit_stamp, kNow + 1.72, 2e-3);
    EXPECT_HIT(crane, 1.72);
    EXPECT_HIT(crane.at(1, 0, 1.5), 0.72);
    // Only the newest cloud counts, and only what is left of the way.
    crane.obstacles = {1.1, 0, 1};
    EXPECT_STATUS(crane.at(1.1, 0, 1.55), "clear");
    crane.obstacles = {1.6, 0.13, 1};
    EXPECT_HIT(crane.at(1.2, 0, 1.6), 0);
    crane.obstacles = {3, 0, 1};
    EXPECT_STATUS(crane.at(9, 0, 2), "clear");
    EXPECT_STATUS(crane.at(10, 0, 1.5), "unknown: the robot is off its trajectory");
  }
}

void a_slow_robot_passes_over_nothing(const Settings& settings) {
  Crane crane(settings);
  crane.obstacles = {1.5, 0, 1};
  EXPECT_HIT(crane.at(0, 0, 1).send(slide_out(1)), 0.36);
  // By the clock it is past the obstacle, and then at its end.
  for (const double time : {0.9, 5.0}) {
    EXPECT_STATUS(crane.at(time, 0, 1 + time / 50), "collision: ball and the cloud");
    EXPECT_HIT(crane, 0);
  }
  // A way out and back is not taken for done by a robot that has not set off.
  crane.at(10, 0, 1).send({0, {"slide"}, {{1, {2}}, {2, {1}}}});
  EXPECT_HIT(crane, 0.36);
  EXPECT_STATUS(crane.at(15, 0, 1), "collision: ball and the cloud");
}

void the_way_to_the_first_point_is_the_controllers(const Settings& settings) {
  const auto started = [&](Controller controller, const Trajectory& trajectory) {
    return Crane(settings, controller).at(0, 0, 1).send(trajectory).forecast();
  };
  const auto [ros, ros2] = kControllers;
  EXPECT_NEAR(started(ros, slide_out(1, kNow + 3)).time_to_collision, 3.86, 2e-3);
  EXPECT_NEAR(started(ros2, slide_out(1, kNow + 3)).time_to_collision, 0.86 * 4, 2e-3);
  // The first point is past, and the robot is not where the curve is by now.
  const Trajectory late{kNow - 1, {"slide"}, {{0, {1}}, {2, {2}}}};
  EXPECT_NEAR(started(ros, late).time_to_collision, 0.86, 2e-3);
  EXPECT_CONTAINS(started(ros2, late).status, "off its trajectory");
  for (const Controller controller : kControllers) {
    EXPECT_CONTAINS(started(controller, slide_out(0)).status, "off its trajectory");
    EXPECT_CONTAINS(started(controller, slide_out(1, kNow - 2)).status, "ends in the past");
    // At 1 m/s, a cubic back to rest where it began overshoots by 4/27 of its duration.
    Crane crane(settings, controller);
    crane.at(-0.05, 0, 0.95).at(0, 0, 1);
    EXPECT_STATUS(crane.send({0, {"slide"}, {{5.7, {1}, {0}}}}), "clear");
    crane.obstacles = {1.97, 0, 1};
    EXPECT_STATUS(crane.at(0, 0, 1), "collision");
  }
}

void continuous_joints_go_the_short_way(const Settings& settings) {
  Crane crane(settings);
  crane.obstacles = {-1, 0, 1};
  crane.at(0, 2, 1).send({0, {"swing"}, {{1, {-2}}}});
  EXPECT_HIT(crane, (kPi - 2 - 2 * std::asin(kReach / 2)) / (2 * kPi - 4));
  crane.obstacles = {1, 0, 1};
  EXPECT_STATUS(crane.at(0.5, kPi + 4 * kPi, 1), "clear");
}

// The arm turns at half the motor's rate, so a whole turn of the motor is half a turn of it. Its
// ball meets the base's just before 1.6.
void a_geared_mimic_stays_where_it_is() {
  const std::string axis = "<axis xyz='0 0 1'/>";
  Settings settings;
  settings.use_cloud = false;
  settings.srdf = "<robot name='r'/>";
  settings.urdf =
      "<robot name='r'><link name='motor'/>" + link("base", "-0.146 4.998 0") +
      link("arm", "5 0 0") + joint("drive", "continuous", "base", "motor", axis) +
      joint("gear", "continuous", "base", "arm", axis + "<mimic joint='drive' multiplier='0.5'/>") +
      "</robot>";
  for (const double turns : {-1, 0, 1}) {
    monitor::Monitor monitor(settings, kNoFrames);
    monitor.take_joints({"drive", "gear"}, {3, 1.5}, kNow, kNow);
    monitor::LookAhead look_ahead(monitor, Controller::kRos2Control);
    look_ahead.take_trajectory({0, {"drive"}, {{1, {3.3 + 2 * kPi * turns}}}}, kNow);
    EXPECT_NEAR(look_ahead.forecast([] { return kNow; }).time_to_collision, 0.4, 0.01);
  }
}

void the_robot_may_hit_itself(Settings settings) {
  settings.use_cloud = false;
  Crane crane(settings);
  crane.at(0, 0, 1).send({0, {"slide"}, {{1, {0}}}});
  EXPECT_STATUS(crane, "collision: mast and ball");
  EXPECT_HIT(crane, 0.85);
  EXPECT_STATUS(crane.send(slide_out(1)), "clear");
  // An ignored link is ignored against the cloud alone.
  settings.use_cloud = true;
  settings.ignored_links = {"ball", "mast"};
  Crane ignoring(settings);
  EXPECT_STATUS(ignoring.at(0, 0, 1).send(slide_out(1)), "clear");
  EXPECT_HIT(ignoring.send({0, {"slide"}, {{1, {0}}}}), 0.85);
}

void bad_trajectories_are_not_clear(const Settings& settings) {
  Crane crane(settings);
  crane.at(0, 0, 1);
  const auto refuse = [&](const Trajectory& trajectory, const char* cause) {
    EXPECT_STATUS(crane.send({0, {"slide"}, {{1, {1.2}}}}), "clear");
    EXPECT_STATUS(crane.send(trajectory), cause);
    EXPECT_STATUS(crane, "unknown: ");
    EXPECT_HIT(crane, 0);
  };
  refuse({}, "it is empty");
  refuse({0, {"slide"}, {}}, "it is empty");
  refuse({0, {"slide", "slide"}, {{1, {1, 1}}}}, "twice");
  refuse({0, {"hoist"}, {{1, {1}}}}, "no joint hoist");
  refuse({0, {"mount"}, {{1, {1}}}}, "no joint mount");
  refuse({0, {"slide"}, {{1, {}, {1}}}}, "point 0 needs a position");
  refuse({0, {"slide"}, {{1, {1}, {0, 0}}}}, "not one for each joint");
  refuse({0, {"slide"}, {{1, {1}, {}, {0}}}}, "no velocities");
  refuse({0, {"slide"}, {{1, {1}}, {2, {NAN}}}}, "point 1 has a value that is not finite");
  refuse({0, {"slide"}, {{1, {1}}, {1, {1}}}}, "point 1 is no later");
  refuse({0, {"slide"}, {{1, {1}}, {2, {1e300}}}}, "unknown: ");
}

void stale_input_is_not_clear(const Settings& settings) {
  Crane crane(settings);
  const Trajectory stay{0, {"slide"}, {{9, {1}}}};
  EXPECT_STATUS(crane.send(stay), "unknown: no position yet");
  EXPECT_STATUS(crane.at(0, 0, 1), "clear");
  crane.now += 0.2;
  EXPECT_STATUS(crane, "unknown: slide is stamped");
  crane.monitor.take_joints({"slide"}, {1}, crane.now, crane.now);
  EXPECT_STATUS(crane, "unknown: swing is stamped");
  crane.now += 0.4;
  crane.monitor.take_joints({"swing", "slide"}, {0, 1}, crane.now, crane.now);
  EXPECT_STATUS(crane, "unknown: the cloud is stamped");
  crane.at(1, 0, 1).monitor.take_joints({"swing"}, {NAN}, crane.now, crane.now);
  EXPECT_STATUS(crane, "unknown: swing is not finite");

  // The cloud grows old during the proof.
  EXPECT_STATUS(crane.at(2, 0, 1), "clear");
  int readings = 0;
  const auto slow = [&] { return crane.now + (readings++ > 0); };
  EXPECT_CONTAINS(crane.look_ahead.forecast(slow).status, "unknown: the cloud is stamped");
  // A recording starts again, and comes back to the same time.
  EXPECT_STATUS(crane.at(-50, 0, 1), "unknown: the clock went back");
  EXPECT_STATUS(crane.at(3, 0, 1), "unknown: the clock went back");
}

void an_earlier_trajectory_may_still_run(const Settings& settings) {
  Crane crane(settings);
  crane.at(0, 0, 1).send({0, {"swing"}, {{2, {0}}}});
  // Of another controller, on the same topic.
  EXPECT_STATUS(crane.send({0, {"slide"}, {{9, {1}}}}), "unknown: an earlier trajectory");
  EXPECT_STATUS(crane.at(2.1, 0, 1), "clear");
  EXPECT_STATUS(crane.send(slide_out(1, kNow + 4)), "unknown: an earlier trajectory");
  EXPECT_HIT(crane.at(4, 0, 1), 0.86);
}

void the_rest_of_the_robot_comes_along(const Settings& settings) {
  // A hook hangs below the ball by a mimic of the slide, and a load floats 0.5 beyond the hook.
  const auto rigged =
      with_more(settings, link("hook") + link("load") + "<link name='odom'/>" +
                              joint("base", "planar", "odom", "mast") +
                              joint("drop", "prismatic", "ball", "hook",
                                    "<axis xyz='0 0 -1'/><mimic joint='slide' multiplier='0.5'/>") +
                              joint("rope", "floating", "hook", "load"));
  SlidingFrames tf;
  tf.frames = {{"mast", {"odom", 7}}, {"load", {"hook", 0.5}}};
  const Trajectory turn{0, {"swing"}, {{1, {3}}}};
  const auto quarter = [](double radius) {
    return (kPi / 2 - 2 * std::asin(kReach / 2 / radius)) / 3;
  };
  Crane crane(rigged, Controller::kRos2Control, tf);
  crane.obstacles = {2.5, 0, 0};
  EXPECT_STATUS(crane.at(0, 0, 1).send(slide_out(1)), "collision: load and the cloud");
  EXPECT_HIT(crane, 1 - kReach / std::hypot(1, 0.5));
  crane.monitor.take_joints({"drop"}, {0.8}, kNow, kNow);
  EXPECT_STATUS(crane, "unknown: drop does not follow");
  EXPECT_STATUS(crane.send({0, {"drop"}, {{1, {1}}}}), "drop is a mimic");

  // A published mimic counts if its source is not driven.
  Crane turning(rigged, Controller::kRos2Control, tf);
  turning.monitor.take_joints({"drop"}, {0.8}, kNow, kNow);
  turning.obstacles = {0, 1, 0.2};
  EXPECT_STATUS(turning.at(0, 0, 1).send(turn), "collision: hook and the cloud");
  EXPECT_HIT(turning, quarter(1));
  turning.obstacles = {0, 1.5, 0.2};
  EXPECT_HIT(turning.at(0, 0, 1), quarter(1.5));
}

// By de Casteljau's construction on the piece's Bezier points.
double value_at(const std::vector<Waypoint>& points, size_t joint, double time) {
  size_t piece = 0;
  while (piece + 2 < points.size() && points[piece + 1].time < time) ++piece;
  const Waypoint &a = points[piece], &b = points[piece + 1];
  const double span = b.time - a.time, p = a.positions[joint], q = b.positions[joint];
  std::vector<double> net{p, q};
  if (!a.velocities.empty() && !b.velocities.empty()) {
    const double v = a.velocities[joint] * span, w = b.velocities[joint] * span;
    net = {p, p + v / 3, q - w / 3, q};
    if (!a.accelerations.empty() && !b.accelerations.empty()) {
      const double bend = span * span / 20;
      net = {p,
             p + v / 5,
             p + 2 * v / 5 + a.accelerations[joint] * bend,
             q - 2 * w / 5 + b.accelerations[joint] * bend,
             q - w / 5,
             q};
    }
  }
  for (; net.size() > 1; net.pop_back()) {
    for (size_t i = 0; i + 1 < net.size(); ++i)
      net[i] += (net[i + 1] - net[i]) * (time - a.time) / span;
  }
  return net[0];
}

void forecasts_agree_with_dense_samples(const Settings& settings) {
  support::Random random(1);
  const auto within = [&](double half) { return random.uniform(-half, half); };
  int hits = 0, clears = 0;
  for (int trial = 0; trial < 100; ++trial) {
    // In the other order than the joint states, with pieces of every kind.
    Trajectory trajectory{0, {"slide", "swing"}, {}};
    for (double time = 0; time <= 4; ++time) {
      Waypoint point{time, {1.5 + within(0.5), time / 2 + within(0.2)}};
      if (random.chance(0.8)) point.velocities = {within(1), 0.5 + within(0.3)};
      if (random.chance(0.7) && !point.velocities.empty())
        point.accelerations = {within(5), within(1)};
      trajectory.points.push_back(point);
    }
    const auto slide = [&](double time) { return value_at(trajectory.points, 0, time); };
    const auto swing = [&](double time) { return value_at(trajectory.points, 1, time); };
    const double radius = 1.5 + within(0.4), angle = 1.5 + within(0.3), start = 0.7 + within(0.6);
    const auto first_within = [&](double reach) {
      for (double time = start; time <= 4; time += 1e-3) {
        const double turn = swing(time) - angle;
        if (std::hypot(slide(time) * std::cos(turn) - radius, slide(time) * std::sin(turn)) <=
            reach) {
          return time - start;
        }
      }
      return bpa::unlimited;
    };
    Crane crane(settings);
    crane.obstacles = {radius * std::cos(angle), radius * std::sin(angle), 1};
    crane.at(0, swing(0), slide(0)).send(trajectory).forecast();
    const double time = crane.at(start, swing(start), slide(start)).forecast().time_to_collision;
    EXPECT(time <= first_within(kReach) && time >= first_within(kReach + 1e-3) - 2e-3);
    ++(time == bpa::unlimited ? clears : hits);
  }
  EXPECT(hits >= 20 && clears >= 20);
}

}  // namespace

int main(int count, char** arguments) {
  EXPECT(count == 2);
  Settings settings;
  settings.urdf = support::read_text(arguments[1]);
  it_counts_down_to_the_hit(settings);
  a_slow_robot_passes_over_nothing(settings);
  the_way_to_the_first_point_is_the_controllers(settings);
  continuous_joints_go_the_short_way(settings);
  a_geared_mimic_stays_where_it_is();
  the_robot_may_hit_itself(settings);
  bad_trajectories_are_not_clear(settings);
  stale_input_is_not_clear(settings);
  an_earlier_trajectory_may_still_run(settings);
  the_rest_of_the_robot_comes_along(settings);
  forecasts_agree_with_dense_samples(settings);
}
