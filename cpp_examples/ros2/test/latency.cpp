// Plays a robot and its depth camera for a running node, and measures the latency of its answers.
// Usage: latency reliable|best_effort URDF [SRDF]
#include "monitor/latency.hpp"

#include <rclcpp/rclcpp.hpp>
#include <sensor_msgs/msg/joint_state.hpp>
#include <sensor_msgs/msg/time_reference.hpp>
#include <sensor_msgs/point_cloud2_iterator.hpp>
#include <std_msgs/msg/string.hpp>
#include <tf2_msgs/msg/tf_message.hpp>

#include "monitor/messages.hpp"
#include "support/read_text.hpp"

using sensor_msgs::msg::JointState;
using sensor_msgs::msg::PointCloud2;
using sensor_msgs::msg::TimeReference;
using std_msgs::msg::String;

int main(int count, char** raw_arguments) {
  const auto arguments = rclcpp::init_and_remove_ros_arguments(count, raw_arguments);
  EXPECT(arguments.size() >= 3 && (arguments[1] == "reliable" || arguments[1] == "best_effort"));
  const std::string urdf = support::read_text(arguments[2]);
  const std::string srdf = arguments.size() > 3 ? support::read_text(arguments[3]) : "";
  const monitor::Rig rig(urdf, srdf);

  const auto node = std::make_shared<rclcpp::Node>("latency");
  std::vector<rclcpp::PublisherBase::SharedPtr> latched;
  const auto latch = [&](const char* topic, auto message) {
    const auto publisher =
        node->create_publisher<decltype(message)>(topic, rclcpp::QoS(1).transient_local());
    publisher->publish(message);
    latched.push_back(publisher);
  };
  tf2_msgs::msg::TFMessage mount;
  mount.transforms = {monitor::camera_mount<geometry_msgs::msg::TransformStamped>(rig.root)};
  latch("/tf_static", mount);
  latch("robot_description_semantic", monitor::holding<String>(srdf));
  latch("robot_description", monitor::holding<String>(urdf));

  const auto joint_states = node->create_publisher<JointState>("joint_states", 100);
  const auto clouds = node->create_publisher<PointCloud2>(
      "points", arguments[1] == "reliable" ? rclcpp::QoS(5) : rclcpp::QoS(5).best_effort());
  JointState joints;
  joints.name = rig.joints;
  joints.position = rig.positions;
  auto cloud = monitor::make_cloud<PointCloud2, sensor_msgs::PointCloud2Modifier>(
      rig.xyz, monitor::Rig::kRows);

  while (rclcpp::ok() && clouds->get_subscription_count() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  monitor::Latencies latencies;
  const auto answers = node->create_subscription<TimeReference>(
      "bpa_monitor/status", 1000, [&](TimeReference::ConstSharedPtr answer) {
        latencies.take_answer(answer->source, rclcpp::Time(answer->header.stamp).seconds(),
                              rclcpp::Time(answer->time_ref).seconds());
      });
  std::thread spinner([&] { rclcpp::spin(node); });
  const auto sender = [](const auto& publisher, auto& message) {
    return [&](double stamp) {
      message.header.stamp = rclcpp::Time(static_cast<int64_t>(stamp * 1e9));
      publisher->publish(message);
    };
  };
  latencies.run(sender(joint_states, joints), sender(clouds, cloud));
  rclcpp::shutdown();
  spinner.join();
  latencies.print();
}
