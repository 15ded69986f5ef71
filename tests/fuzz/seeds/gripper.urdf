<?xml version="1.0"?>
<robot name="gripper">
  <link name="world"/>
  <link name="base">
    <visual><geometry><mesh filename="missing.dae"/></geometry><material name=""><texture/></material></visual>
    <collision><geometry><box size="0.4 0.4 0.2"/></geometry></collision>
    <collision><origin xyz="0 0 0.2"/><geometry><cylinder radius="0.1" length="0.2"/></geometry></collision>
  </link>
  <link name="arm">
    <collision><origin xyz="0.5 0 0" rpy="0 1.5707963267948966 0"/><geometry><capsule radius="0.05" length="0.8"/></geometry></collision>
  </link>
  <link name="palm"/>
  <link name="left">
    <collision><geometry><mesh filename="package:///seeds/tet.stl" scale="0.1 0.1 0.1"/></geometry></collision>
  </link>
  <link name="right">
    <collision><geometry><mesh filename="tet.stl" scale="0.1 -0.1 0.1"/></geometry></collision>
  </link>
  <link name="tip"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
  <joint name="free" type="floating"><parent link="world"/><child link="base"/></joint>
  <joint name="turn" type="continuous">
    <parent link="base"/><child link="arm"/><origin xyz="0 0 0.3"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="arm"/><child link="palm"/><origin xyz="1 0 0"/><limit lower="1" upper="-1" effort="1" velocity="1"/>
  </joint>
  <joint name="follow" type="prismatic">
    <parent link="palm"/><child link="right"/><axis xyz="0 1 0"/><mimic joint="open" multiplier="-1" offset="-0.01"/>
  </joint>
  <joint name="open" type="prismatic">
    <parent link="palm"/><child link="left"/><axis xyz="0 2 0"/><limit upper="0.04" effort="1" velocity="1"/>
  </joint>
  <joint name="pad" type="fixed">
    <parent link="left"/><child link="tip"/><origin xyz="0.1 0 0"/><axis xyz="0 0 0"/><mimic joint="open"/>
  </joint>
  <gazebo><sensor:camera name="${unused}"/></gazebo>
</robot>
