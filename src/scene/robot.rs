//! A robot as its description gives it, and adding one to a scene.

use super::bodies::Stored;
use super::joint::Axis;
use super::{JointKind, NONE, Rule, Scene, leeway};
use crate::error::Result;
use crate::fail;
use crate::math::{Affine, Pose};
use crate::memory::reserved;
use crate::shape::Tree;
use glam::DVec3;
use std::ffi::{CStr, CString};
use std::sync::Arc;

/// The root link is first, parents come before children, and names differ.
#[derive(Debug, Default)]
pub struct Robot {
    pub links: Vec<Link>,
    /// In order, each pair once and with its lesser link first.
    pub rules: Vec<([usize; 2], Rule)>,
}

#[derive(Debug)]
pub struct Link {
    pub name: String,
    pub tree: Option<Arc<Tree>>,
    pub parent: Option<usize>,
    /// In the parent's frame, with the joint at zero.
    pub origin: Pose,
    /// None if no value moves it on its parent.
    pub joint: Option<Joint>,
    /// Whether it may touch any body or guest with which it has no rule.
    pub is_allowed_by_default: bool,
}

#[derive(Debug)]
pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    /// Of unit length.
    pub axis: DVec3,
    pub lower: f64,
    pub upper: f64,
    pub mimic: Option<Mimic>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mimic {
    /// A link whose joint mimics no other.
    pub link: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// A joint that a state may list. Its id is its link's.
#[derive(Clone, Debug)]
pub struct JointInfo {
    pub name: Arc<CStr>,
    pub kind: JointKind,
    pub lower: f64,
    pub upper: f64,
    pub id: u32,
}

fn c_name(name: &str) -> Result<Arc<CStr>> {
    CString::new(name).map(Arc::from).map_err(|_| fail!(Argument, "the name {name:?} holds a NUL"))
}

impl Robot {
    pub fn rule(&self, pair: [usize; 2]) -> Option<Rule> {
        let place = self.rules.binary_search_by_key(&pair, |entry| entry.0).ok()?;
        Some(self.rules[place].1)
    }
}

impl Scene {
    /// Adds the links, with consecutive ids and all joints at zero. Returns the root's id and the joints.
    pub fn add_robot(&mut self, robot: &Robot, base: Pose) -> Result<(u32, Vec<JointInfo>)> {
        let mut bodies: Vec<Stored> = reserved(robot.links.len())?;
        let mut joints = Vec::new();
        for (index, link) in (0..).zip(&robot.links) {
            let mut body = Stored::new(Some(c_name(&link.name)?), link.tree.clone(), link.origin);
            if let Some(joint) = &link.joint {
                let axis = Axis::new(link.origin, joint.kind, joint.axis);
                body.local = axis.pose_at(joint.mimic.map_or(0.0, |mimic| mimic.offset));
                body.axis = Some(Arc::new(axis));
                if joint.mimic.is_none() {
                    joints.push(JointInfo {
                        name: c_name(&joint.name)?,
                        kind: joint.kind,
                        lower: joint.lower,
                        upper: joint.upper,
                        id: index,
                    });
                }
            }
            let placed = link.parent.map(|parent| &bodies[parent].pose.pose() * &body.local.pose());
            body.pose = Affine::new(&placed.unwrap_or(base));
            (body.is_link, body.is_robot) = (link.parent.is_some(), link.parent.is_none());
            body.is_allowed_by_default = link.is_allowed_by_default;
            bodies.push(body);
        }
        let leeways = leeway::find(robot)?;
        self.make_room(&bodies)?;

        let mut slots = Vec::with_capacity(bodies.len());
        for (mut body, link) in bodies.into_iter().zip(&robot.links) {
            body.parent = link.parent.map_or(NONE, |parent| slots[parent]);
            slots.push(self.insert(body));
        }
        for (link, &slot) in robot.links.iter().zip(&slots) {
            let Some(mimic) = link.joint.as_ref().and_then(|joint| joint.mimic) else { continue };
            let leader = slots[mimic.link];
            if let Some(axis) = self.body_mut(slot).axis.as_mut().map(Arc::make_mut) {
                (axis.leader, axis.multiplier, axis.offset) =
                    (Some(leader), mimic.multiplier, mimic.offset);
            }
            if let Some(axis) = self.body_mut(leader).axis.as_mut().map(Arc::make_mut) {
                axis.followers.push(slot);
            }
        }
        for &([a, b], rule) in &robot.rules {
            self.set_rule(slots[a], slots[b], rule);
            self.set_rule(slots[b], slots[a], rule);
        }
        let root = self.body(slots[0]).id;
        for (mut own, &slot) in leeways.into_iter().zip(&slots).filter(|(own, _)| !own.is_empty()) {
            for leeway in &mut own {
                (leeway.other, leeway.joint) = (root + leeway.other, slots[leeway.joint as usize]);
            }
            self.body_mut(slot).leeways = Some(own.into());
        }
        joints.iter_mut().for_each(|joint| joint.id += root);
        self.add_roster(&joints.iter().map(|joint| joint.id).collect::<Vec<_>>());
        Ok((root, joints))
    }
}
