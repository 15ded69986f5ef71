//! A small robot with every kind of joint and of rule, beside a post.

use std::ffi::{CStr, CString};

use crate::library::*;

/// It folds in the plane z = 0. `cap` turns on the spot, so it always touches `base`.
const URDF: &CStr = cr#"<robot name="arm">
<link name="base"><collision><geometry><sphere radius="0.2"/></geometry></collision></link>
<link name="upper"><collision><origin xyz="0.5 0 0"/>
  <geometry><box size="1 0.1 0.1"/></geometry></collision></link>
<link name="cap"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="fore"><collision><origin xyz="0.4 0 0"/>
  <geometry><box size="0.8 0.1 0.1"/></geometry></collision></link>
<link name="tool"/>
<link name="left"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
<link name="right"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
<joint name="shoulder" type="continuous"><parent link="base"/><child link="upper"/>
  <axis xyz="0 0 1"/></joint>
<joint name="spin" type="continuous"><parent link="upper"/><child link="cap"/></joint>
<joint name="elbow" type="revolute"><parent link="upper"/><child link="fore"/>
  <origin xyz="1 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 2 0"/>
  <limit lower="-3" upper="3.1"/></joint>
<joint name="wrist" type="fixed"><parent link="fore"/><child link="tool"/>
  <origin xyz="1 0 0" rpy="-1.5707963267948966 0 0"/></joint>
<joint name="grip" type="prismatic"><parent link="tool"/><child link="left"/>
  <axis xyz="0 1 0"/><limit lower="0" upper="0.3"/></joint>
<joint name="follow" type="prismatic"><parent link="tool"/><child link="right"/>
  <axis xyz="0 1 0"/><limit lower="-0.8" upper="-0.2"/>
  <mimic joint="grip" multiplier="-2" offset="-0.2"/></joint>
</robot>"#;

pub struct Arm {
    pub scene: Scene,
    /// A ball of radius 0.25 at y = 1.5.
    pub post: u32,
    /// The shoulder, the elbow and the grip.
    pub joints: [u32; 3],
}

impl Arm {
    pub fn new(srdf: &CStr) -> Self {
        let (scene, ids) = Scene::of(&[Tree::sphere(0.25).at(at(0.0, 1.5, 0.0))]);
        let size = size_of::<bpa_robot_source>() as u32;
        let source =
            bpa_robot_source { size, urdf: URDF.as_ptr(), srdf: srdf.as_ptr(), ..zeroed() };
        checked(unsafe { bpa_robot_add(scene.0, &source, &ORIGIN, &mut 0) });
        let arm = Self { scene, post: ids[0], joints: [BPA_NONE; 3] };
        Self { joints: ["upper", "fore", "left"].map(|link| arm.link(link)), ..arm }
    }

    #[track_caller]
    pub fn link(&self, name: &str) -> u32 {
        let (name, mut id) = (CString::new(name).unwrap(), BPA_NONE);
        checked(unsafe { bpa_scene_find(self.scene.0, name.as_ptr(), &mut id) });
        id
    }
}

/// A state of joints, or a batch of them.
pub fn rows(joints: &[u32], values: &[f64]) -> bpa_state {
    bpa_state {
        joints: joints.as_ptr(),
        values: values.as_ptr(),
        joint_count: joints.len(),
        ..zeroed()
    }
}

pub fn blank_joint() -> bpa_joint_info {
    bpa_joint_info { size: size_of::<bpa_joint_info>() as u32, ..zeroed() }
}
