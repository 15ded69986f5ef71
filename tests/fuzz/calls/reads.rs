//! The calls that read a scene. Each must tell what the others do.

use super::Caller;
use super::arguments::State;
use super::checks::failed;
use bpa::ffi::*;
use std::ptr::{null, null_mut};

impl Caller<'_> {
    /// None if the state is refused.
    pub fn bodies(&self, state: &State) -> Option<Vec<bpa_body>> {
        let mut count = 0;
        unsafe {
            assert_eq!(bpa_scene_bodies(self.scene, null(), null_mut(), 0, &mut count), BPA_OK);
            let mut bodies = vec![bpa_body::default(); count];
            let (room, state) = (bodies.as_mut_ptr(), state.view());
            if failed(bpa_scene_bodies(self.scene, &state, room, count, &mut count)) {
                assert!(count == 0 && bodies.iter().all(|body| body.id == BPA_NONE));
                return None;
            }
            for bpa_pose { position, orientation } in bodies.iter().map(|body| body.pose) {
                assert!(position.iter().chain(&orientation).all(|value| value.is_finite()));
            }
            Some(bodies)
        }
    }

    pub fn stored_bodies(&self) -> Vec<bpa_body> {
        self.bodies(&State::default()).unwrap()
    }

    fn joint(&self, id: u32) -> Option<bpa_joint_info> {
        let size = size_of::<bpa_joint_info>() as u32;
        let mut joint = bpa_joint_info { size, ..bpa_joint_info::default() };
        (!failed(unsafe { bpa_scene_joint(self.scene, id, &mut joint) })).then_some(joint)
    }

    /// Those that mimic no other.
    pub fn leading_joints(&self) -> Vec<bpa_joint_info> {
        let joints = self.stored_bodies().into_iter().filter_map(|body| self.joint(body.id));
        joints.filter(|joint| joint.leader == BPA_NONE).collect()
    }

    pub fn rule(&self, a: u32, b: u32) -> (u32, bool, bool) {
        let mut rule = bpa_rule { allowed: true, ..bpa_rule::default() };
        assert!(!failed(unsafe { bpa_scene_rule(self.scene, a, b, &mut rule) }) || !rule.allowed);
        (rule.reason, rule.allowed, rule.is_self)
    }

    pub fn read_scene(&mut self) {
        let (id, other, state) = (self.body(), self.body(), self.state());
        assert_eq!(self.rule(id, other), self.rule(other, id));
        self.check_body(id, &state);
        self.check_joint(id);
        self.check_may_touch();
    }

    fn check_body(&self, id: u32, state: &State) {
        let (mut name, mut tree, mut pose) = (null(), null(), bpa_pose::default());
        let status = unsafe {
            bpa_scene_body(self.scene, &state.view(), id, &mut name, &mut tree, &mut pose)
        };
        let is_refused = failed(status);
        let Some(bodies) = self.bodies(state) else { return };
        let listed = bodies.iter().find(|body| body.id == id);
        assert_eq!(is_refused, listed.is_none());
        let Some(listed) = listed else { return };
        assert_eq!((name, tree), (listed.name, listed.tree));
        let offset = glam::DVec3::from(pose.position) - glam::DVec3::from(listed.pose.position);
        assert!(!self.is_tame || offset.length() < 1e-9);
        let mut found = 0;
        failed(unsafe { bpa_scene_find(self.scene, name, &mut found) });
        assert_eq!(found, if name.is_null() { BPA_NONE } else { id });
    }

    fn check_joint(&self, id: u32) {
        let (mut value, mut joints, mut count) = (f64::NAN, null(), 0);
        let status = unsafe { bpa_scene_joint_values(self.scene, &id, 1, &mut value) };
        let fits = if failed(status) { value == 0.0 } else { self.joint(id).is_some() };
        assert!(fits && value.is_finite());
        failed(unsafe { bpa_robot_joints(self.scene, id, &mut joints, &mut count) });
        for listed in (0..count).map(|index| unsafe { *joints.add(index) }) {
            let joint = self.joint(listed.id).unwrap();
            assert_eq!((joint.leader, joint.r#type), (BPA_NONE, listed.r#type));
            assert_eq!([joint.lower, joint.upper], [listed.lower, listed.upper]);
        }
    }
}
