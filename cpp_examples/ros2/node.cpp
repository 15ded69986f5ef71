#include "node.hpp"

#include <rclcpp_components/register_node_macro.hpp>
#include <sensor_msgs/msg/joint_state.hpp>
#include <sensor_msgs/msg/point_cloud2.hpp>
#include <sensor_msgs/msg/time_reference.hpp>
#include <std_msgs/msg/bool.hpp>
#include <std_msgs/msg/float64.hpp>
#include <std_msgs/msg/string.hpp>
#include <trajectory_msgs/msg/joint_trajectory.hpp>
#include <visualization_msgs/msg/marker_array.hpp>

#include "frames.hpp"
#include "receiver.hpp"
#include "transport.hpp"

namespace bpa_monitor {
namespace {

using sensor_msgs::msg::JointState;
using sensor_msgs::msg::PointCloud2;
using sensor_msgs::msg::TimeReference;
using std_msgs::msg::Bool;
using std_msgs::msg::Float64;
using std_msgs::msg::String;
using trajectory_msgs::msg::JointTrajectory;
using visualization_msgs::msg::MarkerArray;

constexpr int kWarningPeriodMs = 10000;

template <class Value>
void read_parameter(rclcpp::Node& node, const std::string& name, Value& value) {
  rcl_interfaces::msg::ParameterDescriptor descriptor;
  descriptor.read_only = true;
  // YAML makes an integer of `1`.
  descriptor.dynamic_typing = true;
  const rclcpp::ParameterValue usual(value),
      given = node.declare_parameter(name, usual, descriptor);
  if constexpr (std::is_same_v<Value, double>) {
    if (given.get_type() == rclcpp::PARAMETER_INTEGER) {
      value = static_cast<double>(given.get<int64_t>());
      return;
    }
  }
  if (given.get_type() != usual.get_type()) {
    throw std::runtime_error("the parameter " + name + " must be of type " +
                             to_string(usual.get_type()));
  }
  value = given.get<Value>();
}

monitor::Settings read_settings(rclcpp::Node& node) {
  const auto read = [&](const std::string& name, auto& value) {
    read_parameter(node, name, value);
  };
  monitor::Settings settings;
  read("robot_description", settings.urdf);
  read("robot_description_semantic", settings.srdf);
  monitor::read_parameters(settings, read);
  check(settings);
  return settings;
}

TimeReference to_status(const std::string& text, double stamp, double reference) {
  return monitor::to_status<TimeReference>(text, to_time(stamp), to_time(reference));
}

// All that a new description replaces.
struct Robot {
  Robot(const monitor::Settings& settings, const monitor::Frames& frames)
      : monitor(settings, frames) {}

  monitor::Monitor monitor;
  monitor::LookAhead look_ahead{monitor, monitor::Controller::kRos2Control};
};

}  // namespace

class MonitorNode : public rclcpp::Node {
 public:
  explicit MonitorNode(const rclcpp::NodeOptions& options) : rclcpp::Node("bpa_monitor", options) {
    if (!settings_.urdf.empty()) {
      loaded_.robot = std::make_shared<Robot>(settings_, frames_);
    } else {
      RCLCPP_INFO(get_logger(), "Waiting for the topic robot_description");
      urdfs_ = subscribe_to_text("robot_description", settings_.urdf);
      if (settings_.srdf.empty())
        srdfs_ = subscribe_to_text("robot_description_semantic", settings_.srdf);
    }
    // Best effort suits any publisher, and a lost state never holds up a newer one.
    joints_ = create_subscription<JointState>(
        "joint_states", rclcpp::SensorDataQoS().keep_last(100),
        [this](JointState::ConstSharedPtr message) { on_joints(*message); });
    timer_ = create_wall_timer(std::chrono::duration<double>(monitor::kTickSeconds),
                               [this] { on_tick(); });
    if (settings_.use_cloud) {
      clouds_.emplace(
          *this, "points", 1,
          Receiver<PointCloud2>::Callbacks{[this](const auto& message) { on_cloud(message); },
                                           [this] { warn_of_lost_clouds(); }},
          options_for_clouds());
    }
    trajectories_.emplace(*this, "joint_trajectory", 10,
                          Receiver<JointTrajectory>::Callbacks{
                              [this](const auto& message) { on_trajectory(message); },
                              [this] { forecast(); }, [this] { on_trajectory_gap(); }});
  }

 private:
  struct Loaded {
    std::shared_ptr<Robot> robot;
    std::string status = "unknown: no robot_description yet";  // while there is none
  };

  Loaded loaded() const {
    const std::lock_guard lock(loading_);
    return loaded_;
  }

  void set_loaded(Loaded loaded) {
    const std::lock_guard lock(loading_);
    loaded_ = std::move(loaded);
  }

  rclcpp::Subscription<String>::SharedPtr subscribe_to_text(const std::string& topic,
                                                            std::string& text) {
    rclcpp::SubscriptionOptions options;
    // Before Jazzy, that is refused for a latched topic.
    options.use_intra_process_comm = rclcpp::IntraProcessSetting::Disable;
    const auto on_text = [this, &text](String::ConstSharedPtr message) {
      if (std::exchange(text, message->data) != message->data) load();
    };
    return create_subscription<String>(topic, rclcpp::QoS(1).transient_local(), on_text, options);
  }

  void load() try {
    set_loaded({});
    publish();
    if (settings_.urdf.empty()) return;
    set_loaded({std::make_shared<Robot>(settings_, frames_)});
    RCLCPP_INFO(get_logger(), "Loaded the robot, %s an SRDF",
                settings_.srdf.empty() ? "without" : "with");
  } catch (const std::exception& error) {
    RCLCPP_ERROR(get_logger(), "%s", error.what());
    set_loaded({nullptr, std::string("unknown: the robot was refused: ") + error.what()});
  }

  void on_joints(const JointState& message) {
    if (const auto robot = loaded().robot) {
      robot->monitor.take_joints(message.name, message.position, seconds(message.header.stamp),
                                 now().seconds());
    }
    publish();
  }

  void on_cloud(const PointCloud2& message) {
    silent_since_.reset();
    if (const auto robot = loaded().robot) {
      robot->monitor.take_cloud(monitor::to_cloud(message, seconds(message.header.stamp)),
                                now().seconds());
    }
    publish();
  }

  // DDS drops a cloud that lacks a fragment, and tells nobody.
  void warn_of_lost_clouds() {
    const std::string topic = get_node_topics_interface()->resolve_topic_name("points");
    const double time = now().seconds();
    if (!silent_since_ || count_publishers(topic) == 0) silent_since_ = time;
    if (time - *silent_since_ <= settings_.max_cloud_age) return;
    RCLCPP_WARN_THROTTLE(get_logger(), *get_clock(), kWarningPeriodMs,
                         "%s has a publisher, but no cloud came within max_cloud_age. If it sends "
                         "large ones, DDS may be losing them: see \"Large clouds\" in docs/ros.md.",
                         topic.c_str());
  }

  void on_trajectory(const JointTrajectory& message) {
    if (const auto robot = loaded().robot) {
      robot->look_ahead.take_trajectory(monitor::to_trajectory(message, seconds), now().seconds());
    }
    forecast();
  }

  void on_trajectory_gap() {
    if (const auto robot = loaded().robot)
      robot->look_ahead.forget("a trajectory may have been missed");
  }

  // Answers even when the joint states have stopped.
  void on_tick() {
    const monitor::Report report = publish();
    const auto robot = loaded().robot;
    markers_->publish(
        monitor::to_markers<MarkerArray>(report, robot ? robot->monitor.base_frame() : ""));
  }

  monitor::Report publish() {
    const std::lock_guard in_order(publishing_);
    const auto [robot, status] = loaded();
    monitor::Report report = robot ? robot->monitor.report(now().seconds()) : monitor::Report{};
    if (!robot) report.status = status;
    collision_->publish(monitor::holding<Bool>(!report.clear));
    clearance_->publish(monitor::holding<Float64>(report.clearance));
    status_->publish(to_status(report.status, report.joint_stamp, report.cloud_stamp));
    return report;
  }

  void forecast() {
    const auto [robot, status] = loaded();
    const monitor::Forecast forecast =
        robot ? robot->look_ahead.forecast([this] { return now().seconds(); })
              : monitor::Forecast{status};
    // The robot may have been replaced meanwhile.
    if (loaded().robot != robot) return;
    time_to_collision_->publish(monitor::holding<Float64>(forecast.time_to_collision));
    trajectory_status_->publish(
        to_status(forecast.status, forecast.start_stamp, forecast.hit_stamp));
  }

  monitor::Settings settings_ = read_settings(*this);
  TfFrames frames_{*this};
  mutable std::mutex loading_;  // guards loaded_
  Loaded loaded_;
  std::mutex publishing_;  // so that no report overtakes a newer one
  rclcpp::Publisher<Bool>::SharedPtr collision_ = create_publisher<Bool>("~/collision", 10);
  rclcpp::Publisher<Float64>::SharedPtr clearance_ = create_publisher<Float64>("~/clearance", 10);
  rclcpp::Publisher<TimeReference>::SharedPtr status_ =
      create_publisher<TimeReference>("~/status", 10);
  rclcpp::Publisher<MarkerArray>::SharedPtr markers_ =
      create_publisher<MarkerArray>("~/markers", 1);
  rclcpp::Publisher<Float64>::SharedPtr time_to_collision_ =
      create_publisher<Float64>("~/time_to_collision", 10);
  rclcpp::Publisher<TimeReference>::SharedPtr trajectory_status_ =
      create_publisher<TimeReference>("~/trajectory_status", 10);
  rclcpp::Subscription<String>::SharedPtr urdfs_, srdfs_;
  rclcpp::Subscription<JointState>::SharedPtr joints_;
  rclcpp::TimerBase::SharedPtr timer_;
  std::optional<double> silent_since_;  // for the clouds' thread
  // Last, as their threads use the rest.
  std::optional<Receiver<PointCloud2>> clouds_;
  std::optional<Receiver<JointTrajectory>> trajectories_;
};

rclcpp::Node::SharedPtr make_node(const rclcpp::NodeOptions& options) {
  return std::make_shared<MonitorNode>(options);
}

}  // namespace bpa_monitor

RCLCPP_COMPONENTS_REGISTER_NODE(bpa_monitor::MonitorNode)
