#pragma once

#include <rclcpp/logger.hpp>
#include <rclcpp/logging.hpp>

namespace bpa_moveit {

inline rclcpp::Logger logger() { return rclcpp::get_logger("bpa_moveit"); }

}  // namespace bpa_moveit
