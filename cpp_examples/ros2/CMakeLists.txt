# A package of its own in a colcon workspace.
cmake_minimum_required(VERSION 3.16...3.25)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
project(bpa_monitor)

foreach(package ament_cmake bpa rclcpp sensor_msgs std_msgs tf2_ros visualization_msgs)
  find_package(${package} REQUIRED)
endforeach()
get_filename_component(here . REALPATH)
add_subdirectory("${here}/../monitor" monitor)

add_executable(bpa_monitor node.cpp)
target_link_libraries(bpa_monitor PRIVATE monitor rclcpp::rclcpp tf2_ros::tf2_ros
  ${sensor_msgs_TARGETS} ${std_msgs_TARGETS} ${visualization_msgs_TARGETS})
install(TARGETS bpa_monitor DESTINATION lib/bpa_monitor)
ament_package()
