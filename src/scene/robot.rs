//! Adding a robot to a scene, and reading its joints.

use super::bodies::{Robot, Stored, StoredLink};
use super::{NONE, Scene};
use crate::error::Result;
use crate::fail;
use crate::math::{Affine, Pose};
use crate::memory::reserved;
use crate::robot::{Description, Joint, Model};
use std::ffi::{CStr, CString};
use std::sync::Arc;

pub fn c_name(name: &str) -> Result<Arc<CStr>> {
    CString::new(name).map(Arc::from).map_err(|_| fail!(Argument, "the name {name:?} holds a NUL"))
}

/// A link's joint, and what is stored for it.
pub struct StoredJoint<'a> {
    pub joint: &'a Joint,
    /// The id of the link that it is mounted on.
    pub parent: u32,
    /// The id of the joint that it mimics.
    pub leader: Option<u32>,
    /// None while the link is stored at a pose of its own.
    pub value: Option<f64>,
}

impl Scene {
    /// Adds the links, with consecutive ids and all joints at zero. Returns the root's id.
    pub fn add_robot(&mut self, description: &Description, base: Pose) -> Result<u32> {
        let (model, count) = (Arc::new(Model::new(description)?), description.links.len());
        let (mut bodies, mut links) = (reserved::<Stored>(count)?, reserved(count)?);
        for (index, link) in description.links.iter().enumerate() {
            let name = (!link.name.is_empty()).then(|| c_name(&link.name)).transpose()?;
            let mut body = Stored::new(name, link.tree.clone(), link.origin);
            let mimic = link.joint.as_ref().and_then(|joint| joint.mimic);
            let value = mimic.map_or(0.0, |mimic| mimic.offset);
            let frame = &model.separate.frames[index];
            let local = frame.axis.as_ref().map_or(link.origin, |axis| axis.pose_at(value).pose());
            let placed = link.parent.map(|parent| &bodies[parent].pose.pose() * &local);
            body.pose = Affine::new(&placed.unwrap_or(base));
            (body.link, body.cover) = (index as u32, model.links[index].cover.clone());
            body.is_allowed_by_default = link.is_allowed_by_default;
            bodies.push(body);
            links.push(StoredLink { slot: NONE, is_loose: false, value });
        }
        let robot = Robot { model, links, carried: Vec::new(), is_apart: false, most_padding: 0.0 };
        bodies[0].robot = Some(Box::new(robot));
        let mut slots = reserved(count)?;
        self.make_room(&bodies)?;

        for (mut body, link) in bodies.into_iter().zip(&description.links) {
            (body.parent, body.owner) =
                link.parent.map_or((NONE, NONE), |it| (slots[it], slots[0]));
            slots.push(self.insert(body));
        }
        let links = self.robot_of_mut(slots[0]).into_iter().flat_map(|robot| &mut robot.links);
        links.zip(&slots).for_each(|(link, &slot)| link.slot = slot);
        for &([a, b], rule) in &description.rules {
            self.body_mut(slots[a]).set_rule(slots[b], Some(rule));
            self.body_mut(slots[b]).set_rule(slots[a], Some(rule));
        }
        Ok(self.body(slots[0]).id)
    }

    /// A joint's id is its link's.
    pub fn joint(&self, id: u32) -> Result<StoredJoint<'_>> {
        let (slot, not_a_joint) =
            (self.slot(id)?, || fail!(Argument, "{id} is not the id of a joint"));
        let (robot, link) = (self.robot_of(slot).ok_or_else(not_a_joint)?, self.body(slot).link);
        let joint = robot.model.links[link as usize].joint.as_ref().ok_or_else(not_a_joint)?;
        let stored = robot.links[link as usize];
        Ok(StoredJoint {
            joint,
            parent: self.body(self.body(slot).parent).id,
            leader: joint.mimic.map(|mimic| id - link + mimic.link as u32),
            value: (!stored.is_loose).then_some(stored.value),
        })
    }
}
