<?xml version="1.0"?>
<package format="3">
  <!-- The package.xml of a robot's description. -->
  <name> gripper </name>
  <version>1.0.0</version>
  <description>Fingers &amp; a palm</description>
  <export><build_type>ament_cmake</build_type></export>
</package>
