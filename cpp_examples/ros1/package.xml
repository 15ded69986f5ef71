<?xml version="1.0"?>
<package format="3">
  <name>bpa_monitor</name>
  <version>0.2.0</version>
  <description>Publishes a robot's collisions and clearance from its joint states and a point cloud, and when its trajectory will hit.</description>
  <maintainer email="libbpa@example.invalid">the libbpa authors</maintainer>
  <license>MIT OR Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>pkg-config</buildtool_depend>
  <depend>bpa</depend>
  <depend>roscpp</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>tf2_ros</depend>
  <depend>tinyxml2</depend>
  <depend>trajectory_msgs</depend>
  <depend>visualization_msgs</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
