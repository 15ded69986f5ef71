// The collision monitor as a ROS 2 node. docs/ros.md lists its topics and parameters.
#pragma once

#include <rclcpp/node.hpp>

namespace bpa_monitor {

// Throws, naming the cause, for a bad parameter. Any executor may spin it.
rclcpp::Node::SharedPtr make_node(const rclcpp::NodeOptions& options);

}  // namespace bpa_monitor
