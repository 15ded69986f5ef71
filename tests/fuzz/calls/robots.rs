//! Adding robots, and the proof that two links never touch.

use super::Caller;
use super::arguments::State;
use super::checks::{SLACK, failed};
use bpa::ffi::*;
use std::ffi::{CStr, CString};
use std::ptr::null;

impl Caller<'_> {
    pub fn build_robot(&mut self) -> i32 {
        let count = 1 + self.draw.below(5);
        let links: Vec<_> = (0..count).map(|index| self.link(index)).collect();
        // Neighbours mostly overlap, so most robots allow them.
        let mut allowed: Vec<_> = (0..).zip(&links).skip(1).map(|(i, it)| [i, it.parent]).collect();
        allowed.retain(|_| !self.once_in(8));
        if self.once_in(32) {
            allowed.push([(); 2].map(|()| self.draw.below(count + 1) as u32));
        }
        let (pairs, mut root) = (allowed.as_ptr().cast(), 0);
        let status = unsafe {
            bpa_robot_build(self.scene, links.as_ptr(), count, pairs, allowed.len(), &mut root)
        };
        assert_eq!(failed(status), root == BPA_NONE);
        status
    }

    fn link(&mut self, index: usize) -> bpa_link {
        // A faulty link may name itself, or a later link, or a type that there is not.
        let is_faulty = self.once_in(64);
        let past = if is_faulty { index + 2 } else { index.max(1) };
        let types = [BPA_REVOLUTE, BPA_CONTINUOUS, BPA_PRISMATIC, BPA_FIXED, BPA_FLOATING];
        bpa_link {
            tree: self.tree(),
            origin: self.pose(),
            axis: self.vector(),
            lower: -self.length(),
            upper: self.length(),
            multiplier: self.number(),
            offset: self.number(),
            parent: (past - 1 - self.draw.below(past)) as u32,
            r#type: match index {
                _ if is_faulty => self.draw.below(types.len() + 1) as u32,
                0 => BPA_FIXED,
                _ => types[self.draw.below(types.len())],
            },
            leader: if self.once_in(4) { self.draw.below(past) as u32 } else { 0 },
            name: null(),
            joint_name: null(),
            flags: 0,
        }
    }

    pub fn add_robot(&mut self, prefix: &CStr) -> i32 {
        let (urdf, mut root) = (self.urdf(), 0);
        let source = bpa_robot_source {
            size: size_of::<bpa_robot_source>() as u32,
            urdf: urdf.as_ptr(),
            srdf: c"<robot/>".as_ptr(),
            prefix: prefix.as_ptr(),
            ..bpa_robot_source::default()
        };
        let status = unsafe { bpa_robot_add(self.scene, &source, &self.pose(), &mut root) };
        assert_eq!(failed(status), root == BPA_NONE);
        status
    }

    /// Three boxes on two joints, of which the second may mimic the first.
    fn urdf(&mut self) -> CString {
        let words = |[x, y, z]: [f64; 3]| format!("{x:e} {y:e} {z:e}");
        let mut urdf = String::from("<robot>");
        for link in 0..3 {
            let size = words([(); 3].map(|()| self.length()));
            let shape = format!("<geometry><box size='{size}'/></geometry>");
            urdf += &format!("<link name='{link}'><collision>{shape}</collision></link>");
        }
        for child in 1..3 {
            let kind = ["revolute", "prismatic", "fixed"][self.draw.below(3)];
            let [xyz, axis] = [(); 2].map(|()| words(self.vector()));
            let [parent, leader] = [(); 2].map(|()| self.draw.below(child));
            let multiplier = self.number();
            urdf += &format!(
                "<joint name='{child}' type='{kind}'><parent link='{parent}'/>\
                 <child link='{child}'/><origin xyz='{xyz}'/><axis xyz='{axis}'/>\
                 <mimic joint='{leader}' multiplier='{multiplier:e}'/></joint>"
            );
        }
        CString::new(urdf + "</robot>").unwrap()
    }

    pub fn check_may_touch(&mut self) {
        let first = self.body();
        let links = [first, first.wrapping_add(self.draw.below(4) as u32)];
        let (margin, effort) = (self.margin(), usize::from(self.draw.byte()));
        let status = unsafe { bpa_robot_may_touch(self.scene, links[0], links[1], margin, effort) };
        if failed(status) || status == BPA_HIT || !self.is_tame {
            return;
        }
        let mut state = State::default();
        for joint in self.leading_joints() {
            state.joints.push(joint.link);
            state.values.push(self.number().max(joint.lower).min(joint.upper));
        }
        let bodies = self.bodies(&state).unwrap();
        let [a, b] = links.map(|id| *bodies.iter().find(|body| body.id == id).unwrap());
        let mut out = bpa_contact::default();
        let measured =
            unsafe { bpa_distance(a.tree, &a.pose, b.tree, &b.pose, margin, BPA_SIGNED, &mut out) };
        assert!(failed(measured) || out.distance > margin - SLACK, "{out:?} in {state:?}");
    }
}
