#include <rclcpp/executors.hpp>

#include "node.hpp"
#include "transport.hpp"

int main(int count, char** arguments) {
  const std::string transport = bpa_monitor::choose_transport();
  rclcpp::init(count, arguments);
  RCLCPP_INFO(rclcpp::get_logger("bpa_monitor"), "%s", transport.c_str());
  int result = 0;
  try {
    rclcpp::spin(bpa_monitor::make_node(rclcpp::NodeOptions()));
  } catch (const std::exception& error) {
    // Calls that are under way at a shutdown throw too.
    if (rclcpp::ok()) {
      RCLCPP_FATAL(rclcpp::get_logger("bpa_monitor"), "%s", error.what());
      result = 1;
    }
  }
  rclcpp::shutdown();
  return result;
}
