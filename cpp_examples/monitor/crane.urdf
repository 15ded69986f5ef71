<?xml version="1.0"?>
<!-- For the tests: a ball that swings and slides round a mast, under a camera that looks down. -->
<robot name="crane">
  <link name="mast">
    <collision>
      <origin xyz="0 0 1"/>
      <geometry><cylinder radius="0.05" length="1"/></geometry>
    </collision>
  </link>
  <link name="boom">
    <collision>
      <origin xyz="0 0 0.3"/>
      <geometry><sphere radius="0.02"/></geometry>
    </collision>
  </link>
  <link name="ball">
    <collision><geometry><sphere radius="0.1"/></geometry></collision>
  </link>
  <link name="camera"/>

  <joint name="swing" type="continuous">
    <parent link="mast"/>
    <child link="boom"/>
    <origin xyz="0 0 1"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="slide" type="prismatic">
    <parent link="boom"/>
    <child link="ball"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="2" effort="1" velocity="1"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="mast"/>
    <child link="camera"/>
    <origin xyz="0 0 3" rpy="3.141592653589793 0 0"/>
  </joint>
</robot>
