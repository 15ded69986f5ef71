// ROS 2's times and tf, in the monitor's terms.
#pragma once

// Newer releases of tf2 deprecate the .h names.
#if __has_include(<tf2_ros/buffer.hpp>)
#include <tf2_ros/buffer.hpp>
#include <tf2_ros/transform_listener.hpp>
#else
#include <tf2_ros/buffer.h>
#include <tf2_ros/transform_listener.h>
#endif

#include <algorithm>

#include "monitor/monitor.hpp"

namespace bpa_monitor {

// A message holds no more than this range, which a trajectory's times may leave.
inline rclcpp::Time to_time(double seconds) {
  return rclcpp::Time(static_cast<int64_t>(std::clamp<double>(seconds, 0, INT32_MAX) * 1e9));
}

// Of a stamp or a duration. Not through rclcpp::Time, which throws for a negative one.
inline constexpr auto seconds = [](const auto& time) { return time.sec + time.nanosec * 1e-9; };

class TfFrames : public monitor::Frames {
 public:
  // It listens through `node`, whose remappings then hold in a container too.
  explicit TfFrames(rclcpp::Node& node) : buffer_(node.get_clock()), listener_(buffer_, &node) {}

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
  tf2_ros::TransformListener listener_;
};

}  // namespace bpa_monitor
