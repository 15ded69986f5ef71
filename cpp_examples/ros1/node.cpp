// The collision monitor as a ROS 1 node. docs/ros.md lists its topics and parameters.
#include <ros/callback_queue.h>
#include <ros/ros.h>
#include <sensor_msgs/JointState.h>
#include <sensor_msgs/PointCloud2.h>
#include <sensor_msgs/TimeReference.h>
#include <std_msgs/Bool.h>
#include <std_msgs/Float64.h>
#include <tf2_ros/transform_listener.h>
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

class Node {
 public:
  explicit Node(const monitor::Settings& settings) : monitor_(settings, frames_) {
    const auto no_delay = ros::TransportHints().tcpNoDelay();
    // Several drivers may each publish some of the joints, so none of their messages is dropped.
    joints_ = handle_.subscribe("joint_states", 100, &Node::on_joints, this, no_delay);
    cloud_handle_.setCallbackQueue(&cloud_queue_);
    if (settings.use_cloud) {
      clouds_ = cloud_handle_.subscribe("points", 1, &Node::on_cloud, this, no_delay);
    }
    timer_ =
        handle_.createWallTimer(ros::WallDuration(monitor::kTickSeconds), &Node::on_tick, this);
    cloud_thread_.start();
  }

 private:
  void on_joints(const sensor_msgs::JointState& message) {
    monitor_.take_joints(message.name, message.position, message.header.stamp.toSec(),
                         ros::Time::now().toSec());
    publish();
  }

  void on_cloud(const sensor_msgs::PointCloud2& message) {
    monitor_.take_cloud(monitor::to_cloud(message, message.header.stamp.toSec()),
                        ros::Time::now().toSec());
  }

  // Answers even when the joint states have stopped.
  void on_tick(const ros::WallTimerEvent&) {
    markers_.publish(
        monitor::to_markers<visualization_msgs::MarkerArray>(publish(), monitor_.base_frame()));
  }

  monitor::Report publish() {
    monitor::Report report = monitor_.report(ros::Time::now().toSec());
    collision_.publish(monitor::holding<std_msgs::Bool>(!report.clear));
    clearance_.publish(monitor::holding<std_msgs::Float64>(report.clearance));
    sensor_msgs::TimeReference status;
    status.header.stamp.fromSec(report.joint_stamp);
    status.time_ref.fromSec(report.cloud_stamp);
    status.source = report.status;
    status_.publish(status);
    return report;
  }

  TfFrames frames_;
  monitor::Monitor monitor_;
  ros::CallbackQueue cloud_queue_;
  ros::NodeHandle handle_, cloud_handle_, own_{"~"};
  ros::Publisher collision_ = own_.advertise<std_msgs::Bool>("collision", 10);
  ros::Publisher clearance_ = own_.advertise<std_msgs::Float64>("clearance", 10);
  ros::Publisher status_ = own_.advertise<sensor_msgs::TimeReference>("status", 10);
  ros::Publisher markers_ = own_.advertise<visualization_msgs::MarkerArray>("markers", 1);
  ros::Subscriber joints_, clouds_;
  ros::WallTimer timer_;
  ros::AsyncSpinner cloud_thread_{1, &cloud_queue_};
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
