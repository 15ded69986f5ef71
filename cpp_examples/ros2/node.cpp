// The collision monitor as a ROS 2 node. docs/ros.md lists its topics and parameters.
#include <tf2_ros/buffer.h>
#include <tf2_ros/transform_listener.h>

#include <rclcpp/rclcpp.hpp>
#include <sensor_msgs/msg/joint_state.hpp>
#include <sensor_msgs/msg/point_cloud2.hpp>
#include <sensor_msgs/msg/time_reference.hpp>
#include <std_msgs/msg/bool.hpp>
#include <std_msgs/msg/float64.hpp>
#include <visualization_msgs/msg/marker_array.hpp>

#include "monitor/messages.hpp"

namespace {

using sensor_msgs::msg::JointState;
using sensor_msgs::msg::PointCloud2;
using sensor_msgs::msg::TimeReference;
using std_msgs::msg::Bool;
using std_msgs::msg::Float64;
using visualization_msgs::msg::MarkerArray;

monitor::Settings read_settings(rclcpp::Node& node) {
  const auto read = [&](const std::string& name, auto& value) {
    value = node.declare_parameter<std::decay_t<decltype(value)>>(name, value);
  };
  monitor::Settings settings;
  read("robot_description", settings.urdf);
  read("robot_description_semantic", settings.srdf);
  monitor::read_parameters(settings, read);
  if (settings.urdf.empty()) throw std::runtime_error("set the parameter robot_description");
  return settings;
}

rclcpp::Time to_time(double seconds) { return rclcpp::Time(static_cast<int64_t>(seconds * 1e9)); }

// Not through rclcpp::Time, which throws for a negative stamp.
double seconds(const builtin_interfaces::msg::Time& stamp) {
  return stamp.sec + stamp.nanosec * 1e-9;
}

class TfFrames : public monitor::Frames {
 public:
  explicit TfFrames(const rclcpp::Clock::SharedPtr& clock) : buffer_(clock) {}

  std::string parent(const std::string& frame) const override {
    std::string name;
    return buffer_._getParent(frame, tf2::TimePointZero, name) ? name : "";
  }
  Stamped newest(const std::string& target, const std::string& source) const override {
    const auto message = buffer_.lookupTransform(target, source, tf2::TimePointZero);
    return {message.transform, seconds(message.header.stamp)};
  }
  bpa::Pose at(const std::string& target, const std::string& source, double time,
               double patience) const override {
    return buffer_
        .lookupTransform(target, source, to_time(time), rclcpp::Duration::from_seconds(patience))
        .transform;
  }

 private:
  tf2_ros::Buffer buffer_;
  tf2_ros::TransformListener listener_{buffer_};
};

class MonitorNode : public rclcpp::Node {
 public:
  MonitorNode() : rclcpp::Node("bpa_monitor"), monitor_(read_settings(*this), frames_) {
    joints_ = create_subscription<JointState>(
        "joint_states", rclcpp::SensorDataQoS().keep_last(100),
        [this](JointState::ConstSharedPtr message) { on_joints(*message); });
    rclcpp::SubscriptionOptions beside_joints;
    beside_joints.callback_group = cloud_group_;
    if (get_parameter("use_cloud").as_bool()) {
      clouds_ = create_subscription<PointCloud2>(
          "points", rclcpp::SensorDataQoS().keep_last(1),
          [this](PointCloud2::ConstSharedPtr message) { on_cloud(*message); }, beside_joints);
    }
    // Answers even when the joint states have stopped.
    timer_ = create_wall_timer(std::chrono::duration<double>(monitor::kTickSeconds), [this] {
      markers_->publish(monitor::to_markers<MarkerArray>(publish(), monitor_.base_frame()));
    });
  }

 private:
  void on_joints(const JointState& message) {
    monitor_.take_joints(message.name, message.position, seconds(message.header.stamp),
                         now().seconds());
    publish();
  }

  void on_cloud(const PointCloud2& message) {
    monitor_.take_cloud(monitor::to_cloud(message, seconds(message.header.stamp)), now().seconds());
  }

  monitor::Report publish() {
    monitor::Report report = monitor_.report(now().seconds());
    collision_->publish(monitor::holding<Bool>(!report.clear));
    clearance_->publish(monitor::holding<Float64>(report.clearance));
    TimeReference status;
    status.header.stamp = to_time(report.joint_stamp);
    status.time_ref = to_time(report.cloud_stamp);
    status.source = report.status;
    status_->publish(status);
    return report;
  }

  TfFrames frames_{get_clock()};
  monitor::Monitor monitor_;
  rclcpp::CallbackGroup::SharedPtr cloud_group_ =
      create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive);
  rclcpp::Publisher<Bool>::SharedPtr collision_ = create_publisher<Bool>("~/collision", 10);
  rclcpp::Publisher<Float64>::SharedPtr clearance_ = create_publisher<Float64>("~/clearance", 10);
  rclcpp::Publisher<TimeReference>::SharedPtr status_ =
      create_publisher<TimeReference>("~/status", 10);
  rclcpp::Publisher<MarkerArray>::SharedPtr markers_ =
      create_publisher<MarkerArray>("~/markers", 1);
  rclcpp::Subscription<JointState>::SharedPtr joints_;
  rclcpp::Subscription<PointCloud2>::SharedPtr clouds_;
  rclcpp::TimerBase::SharedPtr timer_;
};

}  // namespace

int main(int count, char** arguments) {
  rclcpp::init(count, arguments);
  int result = 0;
  try {
    const auto node = std::make_shared<MonitorNode>();
    rclcpp::executors::MultiThreadedExecutor executor(rclcpp::ExecutorOptions(), 2);
    executor.add_node(node);
    executor.spin();
  } catch (const std::exception& error) {
    RCLCPP_FATAL(rclcpp::get_logger("bpa_monitor"), "%s", error.what());
    result = 1;
  }
  rclcpp::shutdown();
  return result;
}
