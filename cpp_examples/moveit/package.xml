<?xml version="1.0"?>
<package format="3">
  <name>bpa_moveit</name>
  <version>0.2.0</version>
  <description>libbpa as a collision detector of MoveIt 2.</description>
  <maintainer email="libbpa@example.invalid">the libbpa authors</maintainer>
  <license>MIT OR Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>bpa</depend>
  <depend>eigen</depend>
  <depend>liboctomap-dev</depend>
  <depend>moveit_core</depend>
  <depend>pluginlib</depend>
  <depend>rclcpp</depend>
  <test_depend>ament_cmake_gtest</test_depend>
  <test_depend>moveit_resources_fanuc_description</test_depend>
  <test_depend>moveit_resources_fanuc_moveit_config</test_depend>
  <test_depend>moveit_resources_panda_description</test_depend>
  <test_depend>moveit_resources_panda_moveit_config</test_depend>
  <test_depend>moveit_resources_pr2_description</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
