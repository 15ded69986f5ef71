<?xml version="1.0"?>
<package format="3">
  <name>user</name>
  <version>0.0.0</version>
  <description>A package that uses libbpa.</description>
  <maintainer email="libbpa@example.invalid">the libbpa authors</maintainer>
  <license>MIT OR Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>bpa</depend>
  <export><build_type>ament_cmake</build_type></export>
</package>
