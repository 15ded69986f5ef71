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
  bool use_cloud = true;
};

// Until it is filled in, a report is not clear.
struct Report {
  bool clear = false;
  std::string status;    // "clear", "collision: ..." or "unknown: ..."
  double clearance = 0;  // from the cloud; infinite if that has no points
  bool has_points = false;
  bpa_contact nearest{};  // in the root link's frame
  double joint_stamp = 0, cloud_stamp = 0;
};

// Joint states, clouds and reports may each come from a thread of their own.
class Monitor {
 public:
  // The pose in the root link's frame of a sensor frame that is no link. Throws if it is unknown.
  using Locate = std::function<bpa::Pose()>;

  explicit Monitor(Settings settings);

  std::string root_frame() const { return scene_.body(root_).name; }
  void take_joints(const std::vector<std::string>& names, const std::vector<double>& positions,
                   double stamp, double now);
  void take_cloud(const Cloud& cloud, const Locate& locate, double now);
  Report report(double now) const;

 private:
  struct Sample {
    double stamp, position;
  };
  struct Joint {
    size_t index;
    std::deque<Sample> history;  // oldest first
  };
  // The newest cloud less the robot, or why there is none.
  struct Obstacles {
    std::string fault;
    bpa::Tree tree;
    bpa::Pose pose;
    double stamp = 0;
  };

  enum class Pick { kNearest, kNewest };
  struct Positions {
    std::vector<double> values;
    double oldest_stamp;
  };

  // A sample of each joint. Throws if one is too far from `time`.
  Positions positions_at(double time, Pick pick) const;
  Obstacles filter(const Cloud& cloud, const Locate& locate) const;
  void judge(Report& report, double now) const;

  const Settings settings_;
  bpa::Scene scene_;
  uint32_t root_;
  std::vector<uint32_t> joint_ids_, ignored_links_;

  mutable std::mutex mutex_;  // guards the rest; never held during a query
  std::map<std::string, Joint> joints_;
  std::string joint_fault_;
  double joint_fault_time_ = -bpa::unlimited;
  std::shared_ptr<const Obstacles> obstacles_;
};

}  // namespace monitor
