#include "monitor/look_ahead.hpp"

#include <algorithm>

#include "monitor/require.hpp"

namespace monitor {
namespace {

// The robot's place on the curve is found to within a cycle of a fast controller.
constexpr double kStep = 1e-3;
// Bounds that search, for a robot that has left a long trajectory.
constexpr double kMostSteps = 1e5;

// The joints' positions, with whole turns added to continuous ones to bring them near `point`.
std::vector<double> positions_near(const std::vector<JointValue>& joints, const Waypoint& point) {
  std::vector<double> positions;
  for (size_t i = 0; i < joints.size(); ++i) {
    const double position = joints[i].position, turn = 2 * support::kPi;
    const double turns = std::round((point.positions[i] - position) / turn);
    positions.push_back(joints[i].is_continuous ? position + turns * turn : position);
  }
  return positions;
}

// Of the joint that is farthest from `point`.
double tracking_error(const std::vector<JointValue>& joints, const Waypoint& point) {
  const std::vector<double> positions = positions_near(joints, point);
  double error = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    const double own = std::abs(positions[i] - point.positions[i]);
    error = std::isnan(own) ? bpa::unlimited : std::max(error, own);
  }
  return error;
}

}  // namespace

void LookAhead::take_trajectory(Trajectory trajectory, double now) try {
  if (now < received_) driven_until_.clear();
  received_ = now;
  check(trajectory);
  monitor_.require_drivable(trajectory.joints);
  if (trajectory.stamp == 0) trajectory.stamp = now;
  const double end = trajectory.stamp + trajectory.points.back().time;
  require(end >= now, "it ends in the past");

  // A controller may keep to the last trajectory until the stamp, and for joints that are left out.
  shared_until_ = 0;
  for (const auto& [joint, until] : driven_until_) {
    const bool is_named = std::count(trajectory.joints.begin(), trajectory.joints.end(), joint) > 0;
    shared_until_ = std::max(shared_until_, is_named ? std::min(until, trajectory.stamp) : until);
  }
  for (const std::string& joint : trajectory.joints) driven_until_[joint] = end;
  trajectory_ = std::move(trajectory);
  progress_.reset();
  fault_.clear();
} catch (const std::exception& error) {
  forget(std::string("the trajectory was refused: ") + error.what());
}

void LookAhead::join(const std::vector<JointValue>& joints, double time) {
  std::vector<Waypoint>& points = trajectory_.points;
  const bool waits = controller_ == Controller::kRosControl;
  const double departure = waits ? std::max(time, 0.0) : time;
  if (waits && time >= 0) {
    const auto is_due = [&](const Waypoint& point) { return point.time <= time; };
    points.erase(points.begin(), std::partition_point(points.begin(), points.end() - 1, is_due));
  }
  if (points.front().time <= time) {
    // The controller may have had it a little sooner or later.
    progress_ = std::clamp(time - monitor_.settings().max_joint_age, points.front().time,
                           points.back().time);
    return;
  }
  Waypoint here{time, positions_near(joints, points.front())};
  for (const JointValue& joint : joints) here.velocities.push_back(joint.velocity);
  here.accelerations.resize(joints.size());
  if (departure > time && departure < points.front().time) {
    here.velocities.assign(joints.size(), 0);
    points.insert(points.begin(), here)->time = departure;
  }
  points.insert(points.begin(), here);
  progress_ = time;
}

// By place and not by the clock, so that nothing is passed over when the robot lags or is slowed.
void LookAhead::follow(const std::vector<JointValue>& joints, double time) {
  const std::vector<Waypoint>& points = trajectory_.points;
  const Settings& settings = monitor_.settings();
  const auto error_at = [&](double at) { return tracking_error(joints, sample(points, at)); };
  const double due = std::min(time, points.back().time);
  const double latest = std::min(time + settings.max_joint_age, points.back().time);
  const double step = std::max(kStep, (latest - *progress_) / kMostSteps);
  double at = *progress_;
  while (error_at(at) > settings.max_tracking_error) {
    require(at < latest, "the robot is off its trajectory");
    at = std::min(at + step, latest);
  }
  while (at < due && error_at(std::min(at + step, due)) <= error_at(at)) {
    at = std::min(at + step, due);
  }
  progress_ = at;
}

Forecast LookAhead::judge(const std::function<double()>& clock) {
  const double now = clock(), time = now - trajectory_.stamp;
  if (now < received_ && fault_.empty()) forget("the clock went back");
  require(fault_.empty(), fault_.c_str());
  require(now >= shared_until_, "an earlier trajectory may still be running");
  const std::vector<JointValue> joints = monitor_.joint_values(trajectory_.joints, now);
  if (!progress_) join(joints, time);
  follow(joints, time);

  const Report present = monitor_.report(now);
  if (!present.clear) return {present.status, 0, 0, now};
  const std::vector<Waypoint>& points = trajectory_.points;
  const Waypoint nearest = sample(points, *progress_);
  // The way from the robot to the curve is proved too.
  std::vector<Waypoint> rest{{nearest.time - kStep, positions_near(joints, nearest)}, nearest};
  std::copy_if(points.begin(), points.end(), std::back_inserter(rest),
               [&](const Waypoint& point) { return point.time > nearest.time; });
  // Those whole turns come off again, since a geared mimic would follow them.
  for (size_t i = 0; i < joints.size(); ++i) {
    const double added = rest.front().positions[i] - joints[i].position;
    for (Waypoint& point : rest) point.positions[i] -= added;
  }
  const Monitor::Sweep sweep = monitor_.sweep(trajectory_.joints, rest, now, clock);
  if (sweep.time == bpa::unlimited) return {sweep.status, bpa::unlimited, 0, 0};
  // A robot that lags may catch up, so no time is added for that.
  const double hit_stamp = trajectory_.stamp + sweep.time - std::max(0.0, nearest.time - time);
  return {sweep.status, std::max(0.0, hit_stamp - clock()), 0, std::max(hit_stamp, now)};
}

Forecast LookAhead::forecast(const std::function<double()>& clock) {
  Forecast forecast;
  try {
    forecast = judge(clock);
  } catch (const std::exception& error) {
    forecast.status = std::string("unknown: ") + error.what();
    forecast.hit_stamp = clock();
  }
  if (fault_.empty()) forecast.start_stamp = trajectory_.stamp;
  return forecast;
}

}  // namespace monitor
