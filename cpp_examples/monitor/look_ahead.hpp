// Follows the robot along the newest trajectory, and says when what is left of that will hit.
#pragma once

#include <functional>

#include "monitor/monitor.hpp"

namespace monitor {

// Until it is filled in, a forecast is not clear.
struct Forecast {
  std::string status;            // as a report's
  double time_to_collision = 0;  // infinite only if proved clear
  double start_stamp = 0;        // of the trajectory
  double hit_stamp = 0;          // 0 if clear, and the present if unknown
};

// They differ in how they join a trajectory.
enum class Controller {
  kRosControl,   // waits for the stamp, and then makes for the first point that is not yet due
  kRos2Control,  // makes for the first point at once, or if that is past, jumps to the curve
};

// For one thread, so that no forecast is of a trajectory that has been replaced.
class LookAhead {
 public:
  // `monitor` must outlive it.
  LookAhead(const Monitor& monitor, Controller controller)
      : monitor_(monitor), controller_(controller) {}

  void take_trajectory(Trajectory trajectory, double now);
  // Every forecast is unknown, for this cause, until the next trajectory.
  void forget(const std::string& cause) { fault_ = cause; }
  // The clock is read again after the proof, as the cloud may have grown old by then.
  Forecast forecast(const std::function<double()>& clock);

 private:
  // These take times from the trajectory's start.
  void join(const std::vector<JointValue>& joints, double time);
  void follow(const std::vector<JointValue>& joints, double time);
  Forecast judge(const std::function<double()>& clock);

  const Monitor& monitor_;
  const Controller controller_;
  std::string fault_ = "no trajectory yet";
  Trajectory trajectory_;
  double received_ = 0;
  // Until this stamp, an earlier trajectory may move the robot off this one.
  double shared_until_ = 0;
  std::map<std::string, double> driven_until_;  // by joint
  // How far the robot has come, once the way to the first point is part of the curve.
  std::optional<double> progress_;
};

}  // namespace monitor
