<?xml version="1.0"?>
<package format="3">
  <name>bpa</name>
  <version>0.2.0</version>
  <description>Collision detection for motion planners: true meshes and proved motions.</description>
  <maintainer email="libbpa@example.invalid">the libbpa authors</maintainer>
  <license>MIT OR Apache-2.0</license>

  <!-- Rust is not listed: rosdep would install a distribution's, which is often too old. -->
  <buildtool_depend>cmake</buildtool_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
