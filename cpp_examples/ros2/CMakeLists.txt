# A package of its own in a colcon workspace.
cmake_minimum_required(VERSION 3.16...3.25)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
project(bpa_monitor)

foreach(package ament_cmake ament_index_cpp bpa rclcpp rclcpp_components sensor_msgs std_msgs
    tf2_ros trajectory_msgs visualization_msgs)
  find_package(${package} REQUIRED)
endforeach()
get_filename_component(here . REALPATH)
add_subdirectory("${here}/../monitor" monitor)

add_library(bpa_monitor_component SHARED node.cpp transport.cpp)
target_link_libraries(bpa_monitor_component PUBLIC rclcpp::rclcpp
  PRIVATE monitor ament_index_cpp::ament_index_cpp rclcpp_components::component tf2_ros::tf2_ros
  ${sensor_msgs_TARGETS} ${std_msgs_TARGETS} ${trajectory_msgs_TARGETS} ${visualization_msgs_TARGETS})
rclcpp_components_register_nodes(bpa_monitor_component bpa_monitor::MonitorNode)
add_executable(bpa_monitor main.cpp)
target_link_libraries(bpa_monitor PRIVATE bpa_monitor_component)

install(TARGETS bpa_monitor_component LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
install(TARGETS bpa_monitor DESTINATION lib/bpa_monitor)
install(DIRECTORY config launch rviz DESTINATION share/bpa_monitor)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(node test/test_node.py TIMEOUT 600
    ENV "CRANE_URDF=${here}/../monitor/crane.urdf" PYTHONDONTWRITEBYTECODE=1
    ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST)
  add_executable(latency test/latency.cpp)
  target_link_libraries(latency PRIVATE monitor rclcpp::rclcpp tf2_ros::tf2_ros
    sensor_msgs::sensor_msgs_library ${sensor_msgs_TARGETS})
endif()
ament_package()
