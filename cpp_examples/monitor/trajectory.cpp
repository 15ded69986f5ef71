#include "monitor/trajectory.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace monitor {
namespace {

enum class Piece { kStraight, kCubic, kQuintic };

Piece piece(const Waypoint& from, const Waypoint& to) {
  if (from.velocities.empty() || to.velocities.empty()) return Piece::kStraight;
  return from.accelerations.empty() || to.accelerations.empty() ? Piece::kCubic : Piece::kQuintic;
}

// Hermite's polynomial for one joint, in the share of the piece that is done.
std::array<double, 6> coefficients(const Waypoint& from, const Waypoint& to, size_t joint) {
  const double span = to.time - from.time;
  const double start = from.positions[joint], rise = to.positions[joint] - start;
  if (piece(from, to) == Piece::kStraight) return {start, rise};
  const double v0 = from.velocities[joint] * span, v1 = to.velocities[joint] * span;
  if (piece(from, to) == Piece::kCubic) {
    return {start, v0, 3 * rise - 2 * v0 - v1, v0 + v1 - 2 * rise};
  }
  const double a0 = from.accelerations[joint] * span * span / 2;
  const double a1 = to.accelerations[joint] * span * span / 2;
  return {start,
          v0,
          a0,
          10 * rise - 6 * v0 - 4 * v1 - 3 * a0 + a1,
          -15 * rise + 8 * v0 + 7 * v1 + 3 * a0 - 2 * a1,
          6 * rise - 3 * v0 - 3 * v1 - a0 + a1};
}

void check_point(const Waypoint& point, size_t joints) {
  if (point.positions.size() != joints) throw std::runtime_error("needs a position for each joint");
  if (point.velocities.empty() && !point.accelerations.empty()) {
    throw std::runtime_error("has accelerations but no velocities");
  }
  for (const auto* values : {&point.positions, &point.velocities, &point.accelerations}) {
    if (!values->empty() && values->size() != joints) {
      throw std::runtime_error("has velocities or accelerations, but not one for each joint");
    }
    for (const double value : *values) {
      if (!std::isfinite(value)) throw std::runtime_error("has a value that is not finite");
    }
  }
}

void append(std::vector<double>& rows, const std::vector<double>& row) {
  rows.insert(rows.end(), row.begin(), row.end());
}

}  // namespace

void check(const Trajectory& trajectory) {
  const auto& [stamp, joints, points] = trajectory;
  // It stops ros_control, but ros2_control refuses it and carries on.
  if (joints.empty() || points.empty()) throw std::runtime_error("it is empty");
  if (std::set(joints.begin(), joints.end()).size() != joints.size()) {
    throw std::runtime_error("it names a joint twice");
  }
  for (size_t i = 0; i < points.size(); ++i) {
    try {
      check_point(points[i], joints.size());
      if (i > 0 && !(points[i].time > points[i - 1].time)) {
        throw std::runtime_error("is no later than the one before");
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("point " + std::to_string(i) + " " + error.what());
    }
  }
}

Waypoint sample(const std::vector<Waypoint>& points, double time) {
  const auto to = std::partition_point(points.begin(), points.end(),
                                       [&](const Waypoint& point) { return point.time <= time; });
  if (to == points.begin()) return points.front();
  if (to == points.end()) return points.back();
  const Waypoint& from = to[-1];
  const double span = to->time - from.time, share = (time - from.time) / span;
  Waypoint point{time, {}};
  for (size_t joint = 0; joint < from.positions.size(); ++joint) {
    const std::array<double, 6> terms = coefficients(from, *to, joint);
    // Horner's rule, with two derivatives.
    double value = 0, slope = 0, bend = 0;
    for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
      bend = bend * share + 2 * slope;
      slope = slope * share + value;
      value = value * share + *term;
    }
    point.positions.push_back(value);
    if (piece(from, *to) != Piece::kStraight) point.velocities.push_back(slope / span);
    if (piece(from, *to) == Piece::kQuintic) point.accelerations.push_back(bend / (span * span));
  }
  return point;
}

// One call takes pieces of one kind.
std::optional<Hit> sweep(const bpa::Scene& scene, const std::vector<uint32_t>& joints,
                         const std::vector<Waypoint>& points, const bpa::Options& options) {
  for (size_t first = 0, last = 0; first + 1 < points.size(); first = last) {
    const Piece kind = piece(points[first], points[first + 1]);
    while (last + 1 < points.size() && piece(points[last], points[last + 1]) == kind) ++last;
    std::vector<double> times, positions, velocities, accelerations;
    for (size_t i = first; i <= last; ++i) {
      times.push_back(points[i].time);
      append(positions, points[i].positions);
      if (kind != Piece::kStraight) append(velocities, points[i].velocities);
      if (kind == Piece::kQuintic) append(accelerations, points[i].accelerations);
    }
    Hit hit{};
    const bpa::Trajectory stretch(joints, times, positions, velocities, accelerations);
    if (scene.sweep_trajectory(stretch, options, 0, &hit.time, &hit.pair)) return hit;
  }
  return std::nullopt;
}

}  // namespace monitor
