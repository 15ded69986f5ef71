<?xml version="1.0"?>
<package format="3">
  <name>bpa_monitor</name>
  <version>0.1.0</version>
  <description>Publishes a robot's collisions and clearance from its joint states and a point cloud.</description>
  <maintainer email="libbpa@example.invalid">the libbpa authors</maintainer>
  <license>MIT OR Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>bpa</depend>
  <depend>rclcpp</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_ros</depend>
  <depend>tinyxml2</depend>
  <depend>visualization_msgs</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
