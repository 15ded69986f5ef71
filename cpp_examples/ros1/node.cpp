// The collision monitor as a ROS 1 node. docs/ros.md lists its topics and parameters.
#include <ros/callback_queue.h>
#include <ros/ros.h>
#include <sensor_msgs/JointState.h>
#include <sensor_msgs/PointCloud2.h>
#include <sensor_msgs/TimeReference.h>
#include <std_msgs/Bool.h>
#include <std_msgs/Float64.h>
#include <tf2_ros/transform_listener.h>
#include <trajectory_msgs/JointTrajectory.h>
#include <visualization_msgs/MarkerArray.h>

#include "monitor/messages.hpp"

namespace {

monitor::Settings read_settings() {
  monitor::Settings settings;
  while (!ros::param::get("robot_description", settings.urdf) && ros::ok()) {
    ROS_WARN_THROTTLE(5, "Waiting for the parameter robot_description");
    ros::WallDuration(0.1).sleep();
  }
  ros::param::get("robot_description_semantic", settings.srdf);
  monitor::read_parameters(settings, [](const std::string& name, auto& value) {
    if (ros::param::has("~" + name) && !ros::param::get("~" + name, value)) {
      throw std::runtime_error("the parameter " + name + " has the wrong type");
    }
  });
  return settings;
}

class TfFrames : public monitor::Frames {
 public:
  std::string parent(const std::string& frame) const override {
    std::string name;
    return buffer_._getParent(frame, ros::Time(), name) ? name : "";
  }
  Stamped newest(const std::string& target, const std::string& source) const override {
    const auto message = buffer_.lookupTransform(target, source, ros::Time());
    return {message.transform, message.header.stamp.toSec()};
  }
  bpa::Pose at(const std::string& target, const std::string& source, double time,
               double patience) const override {
    return buffer_.lookupTransform(target, source, ros::Time(time), ros::Duration(patience))
        .transform;
  }

 private:
  tf2_ros::Buffer buffer_;
  tf2_ros::TransformListener listener_{buffer_};
};

double now() { return ros::Time::now().toSec(); }

// A handle whose callbacks wait for a thread of their own.
struct Worker {
  ros::CallbackQueue queue;
  ros::NodeHandle handle;

  Worker() { handle.setCallbackQueue(&queue); }
};

class Node {
 public:
  explicit Node(const monitor::Settings& settings) : monitor_(settings, frames_) {
    const auto no_delay = ros::TransportHints().tcpNoDelay();
    // Several drivers may each publish some of the joints, so none of their messages is dropped.
    joints_ = handle_.subscribe("joint_states", 100, &Node::on_joints, this, no_delay);
    if (settings.use_cloud) {
      // Each is read into the last one's memory, which saves clearing ten megabytes.
      ros::SubscribeOptions options;
      options.init<sensor_msgs::PointCloud2>(
          "points", 1, [this](const auto& message) { on_cloud(*message); },
          [message = boost::make_shared<sensor_msgs::PointCloud2>()] { return message; });
      options.transport_hints = no_delay;
      clouds_ = for_clouds_.handle.subscribe(options);
    }
    trajectories_ = for_trajectories_.handle.subscribe("joint_trajectory", 10, &Node::on_trajectory,
                                                       this, no_delay);
    const ros::WallDuration tick(monitor::kTickSeconds);
    timer_ = handle_.createWallTimer(tick, &Node::on_tick, this);
    forecast_timer_ = for_trajectories_.handle.createWallTimer(
        tick, [this](const ros::WallTimerEvent&) { forecast(); });
    cloud_thread_.start();
    trajectory_thread_.start();
  }

 private:
  void on_joints(const sensor_msgs::JointState& message) {
    monitor_.take_joints(message.name, message.position, message.header.stamp.toSec(), now());
    publish();
  }

  void on_cloud(const sensor_msgs::PointCloud2& message) {
    monitor_.take_cloud(monitor::to_cloud(message, message.header.stamp.toSec()), now());
    publish();
  }

  void on_trajectory(const trajectory_msgs::JointTrajectory& message) {
    const auto seconds = [](const auto& time) { return time.toSec(); };
    look_ahead_.take_trajectory(monitor::to_trajectory(message, seconds), now());
    forecast();
  }

  // Answers even when the joint states have stopped.
  void on_tick(const ros::WallTimerEvent&) {
    markers_.publish(
        monitor::to_markers<visualization_msgs::MarkerArray>(publish(), monitor_.base_frame()));
  }

  static sensor_msgs::TimeReference status(const std::string& text, double stamp, double other) {
    // ros::Time throws outside its range, which a trajectory's times may leave.
    const auto time = [](double seconds) {
      return ros::Time(std::clamp<double>(seconds, 0, UINT32_MAX));
    };
    return monitor::to_status<sensor_msgs::TimeReference>(text, time(stamp), time(other));
  }

  monitor::Report publish() {
    const std::lock_guard in_order(publishing_);
    monitor::Report report = monitor_.report(now());
    collision_.publish(monitor::holding<std_msgs::Bool>(!report.clear));
    clearance_.publish(monitor::holding<std_msgs::Float64>(report.clearance));
    status_.publish(status(report.status, report.joint_stamp, report.cloud_stamp));
    return report;
  }

  void forecast() {
    const monitor::Forecast forecast = look_ahead_.forecast(now);
    time_to_collision_.publish(monitor::holding<std_msgs::Float64>(forecast.time_to_collision));
    trajectory_status_.publish(status(forecast.status, forecast.start_stamp, forecast.hit_stamp));
  }

  TfFrames frames_;
  monitor::Monitor monitor_;
  monitor::LookAhead look_ahead_{monitor_, monitor::Controller::kRosControl};
  std::mutex publishing_;  // so that no report overtakes a newer one
  Worker for_clouds_, for_trajectories_;
  ros::NodeHandle handle_, own_{"~"};
  ros::Publisher collision_ = own_.advertise<std_msgs::Bool>("collision", 10);
  ros::Publisher clearance_ = own_.advertise<std_msgs::Float64>("clearance", 10);
  ros::Publisher status_ = own_.advertise<sensor_msgs::TimeReference>("status", 10);
  ros::Publisher markers_ = own_.advertise<visualization_msgs::MarkerArray>("markers", 1);
  ros::Publisher time_to_collision_ = own_.advertise<std_msgs::Float64>("time_to_collision", 10);
  ros::Publisher trajectory_status_ =
      own_.advertise<sensor_msgs::TimeReference>("trajectory_status", 10);
  ros::Subscriber joints_, clouds_, trajectories_;
  ros::WallTimer timer_, forecast_timer_;
  ros::AsyncSpinner cloud_thread_{1, &for_clouds_.queue},
      trajectory_thread_{1, &for_trajectories_.queue};
};

}  // namespace

int main(int count, char** arguments) {
  ros::init(count, arguments, "bpa_monitor");
  const ros::NodeHandle keeps_ros_running;
  try {
    Node node(read_settings());
    ros::spin();
  } catch (const std::exception& error) {
    ROS_FATAL("%s", error.what());
    return 1;
  }
}
