// A trajectory_msgs/JointTrajectory without its ROS type, and the curve that a controller makes of
// it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bpa.hpp"

namespace monitor {

struct Waypoint {
  double time = 0;  // from the start
  // The last two may be empty.
  std::vector<double> positions, velocities{}, accelerations{};
};

struct Trajectory {
  double stamp = 0;  // of its start; 0 means at once
  std::vector<std::string> joints;
  std::vector<Waypoint> points;
};

// Throws, naming the cause, unless it makes a curve.
void check(const Trajectory& trajectory);

// The point of the curve at `time`, or the nearer end. A piece is straight, cubic or quintic, as
// both its ends have positions, velocities too, or accelerations too.
Waypoint sample(const std::vector<Waypoint>& points, double time);

struct Hit {
  double time;
  bpa_pair pair;
};
// Nothing if the whole curve is proved clear.
std::optional<Hit> sweep(const bpa::Scene& scene, const std::vector<uint32_t>& joints,
                         const std::vector<Waypoint>& points, const bpa::Options& options);

}  // namespace monitor
