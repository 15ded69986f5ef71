// The logic of the collision monitor nodes, free of ROS types. Times are in seconds.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bpa.hpp"
#include "monitor/cloud.hpp"
#include "monitor/description.hpp"
#include "monitor/trajectory.hpp"

namespace monitor {

struct Settings {
  std::string urdf, srdf;
  std::vector<std::string> package_paths;
  std::vector<std::string> ignored_links;  // never tested against the cloud: a base on its table
  double margin = 0.04;                    // a point this near the robot is a collision
  double self_margin = 0;
  double filter_padding = 0.02;  // a point this near the robot is the robot
  double max_joint_age = 0.1;
  double max_cloud_age = 0.5;
  double max_tracking_error = 0.05;  // how far a joint may be from its trajectory
  bool use_cloud = true;
  bool expect_empty_clouds = false;  // the sensor says nothing when nothing is in range
  double max_too_close = 0;          // the share of a cloud that may be too close to measure
  std::string fixed_frame;           // where obstacles stay put; if empty, it is found through tf
};

// Throws, naming the setting, if a number is out of range.
void check(const Settings& settings);

// What tf knows. Its calls come from several threads.
class Frames {
 public:
  struct Stamped {
    bpa::Pose pose;
    double stamp;  // 0 if it never changes
  };

  virtual ~Frames() = default;
  // Empty if it has none.
  virtual std::string parent(const std::string& frame) const = 0;
  // The pose of `source` in `target`. These throw if it is unknown; `at` first waits for it.
  virtual Stamped newest(const std::string& target, const std::string& source) const = 0;
  virtual bpa::Pose at(const std::string& target, const std::string& source, double time,
                       double patience) const = 0;
};

// Until it is filled in, a report is not clear.
struct Report {
  bool clear = false;
  std::string status;    // "clear", "collision: ..." or "unknown: ..."
  double clearance = 0;  // from the cloud; infinite if that has no points
  bool has_points = false;
  bpa_contact nearest{};  // in the base frame
  double joint_stamp = 0, cloud_stamp = 0;
};

struct JointValue {
  double position, velocity;
  bool is_continuous;
};

// Joint states, clouds, reports and sweeps may each come from a thread of their own.
class Monitor {
 public:
  // `frames` must outlive it.
  Monitor(Settings settings, const Frames& frames);

  // The root link, or the one that floats below it and carries the whole robot.
  const std::string& base_frame() const { return links_[base_].name; }
  void take_joints(const std::vector<std::string>& names, const std::vector<double>& positions,
                   double stamp, double now);
  void take_cloud(const Cloud& cloud, double now);
  Report report(double now) const;

  // For looking ahead. These throw for a joint that no trajectory can move, and for any input that
  // is missing or stale.
  struct Sweep {
    std::string status;
    double time;  // of the first hit; infinite if there is none
  };
  const Settings& settings() const { return settings_; }
  void require_drivable(const std::vector<std::string>& joints) const;
  std::vector<JointValue> joint_values(const std::vector<std::string>& joints, double now) const;
  // Other joints, floating links and the base stay as they are now. `clock` is read after the
  // proof.
  Sweep sweep(const std::vector<std::string>& joints, const std::vector<Waypoint>& points,
              double now, const std::function<double()>& clock) const;

 private:
  struct Sample {
    double stamp, position;
  };
  // The newest cloud less the robot, or why there is none.
  struct Obstacles {
    std::string fault;
    bpa::Tree tree;
    std::string frame{};  // the fixed one
    support::Pose pose{};
    double stamp = 0;
  };

  // A cloud needs the robot at its stamp, and a report needs it now.
  enum class Pick { kNearest, kNewest };
  // The robot in its base frame.
  struct Posture {
    bpa::State state() const { return {bodies, poses}; }

    std::vector<uint32_t> bodies;
    std::vector<bpa_pose> poses;
    double oldest_stamp;
    std::vector<double> values{};  // for each link
  };
  // The newest cloud, and where it is in the base frame.
  struct View {
    std::shared_ptr<const Obstacles> obstacles;
    bpa_guest guest{};
  };

  bool hangs_from_base(size_t link) const;
  // The links whose joints matter: those that move geometry or, if it is one, the sensor's link.
  std::vector<size_t> moving_links(size_t sensor) const;
  // These throw if what they need is missing, or too far from `time`.
  double value_at(size_t link, double time, Pick pick, double& oldest_stamp) const;
  support::Pose locate(const std::string& target, const std::string& source, double time,
                       Pick pick) const;
  Posture posture_at(const std::vector<size_t>& moving, double time, Pick pick) const;
  std::string fixed_frame() const;
  void require_sight(const Readings& readings) const;
  Obstacles filter(const Cloud& cloud) const;
  void require_good_joints(double now) const;
  View view(double now) const;
  bpa::Options options() const;
  std::string collision_status(const bpa_pair& pair) const;
  bpa::Scene scene_for(const std::vector<std::string>& driven, double now) const;
  void judge(Report& report, double now) const;

  const Settings settings_;
  const Frames& frames_;
  bpa::Scene scene_;
  const uint32_t root_;
  const std::vector<Link> links_;
  size_t base_ = 0;
  std::vector<size_t> moving_;
  std::map<std::string, size_t> by_joint_;
  std::vector<bool> is_watched_;  // for each link: whether a bad value of its joint is a fault
  std::vector<uint32_t> ignored_links_;

  mutable std::mutex mutex_;                   // guards the rest; never held during a query
  std::vector<std::deque<Sample>> histories_;  // for each link, oldest first
  std::string joint_fault_;
  double joint_fault_time_ = -bpa::unlimited;
  std::shared_ptr<const Obstacles> obstacles_;
};

}  // namespace monitor
