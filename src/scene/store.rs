//! Reading the poses that a state gives, and storing them.

use super::movers::Drive;
use super::posed::Posed;
use super::{NONE, Scene, State};
use crate::error::Result;
use crate::math::{Affine, Pose};
use crate::memory::make_room;
use crate::shape::Tree;
use smallvec::SmallVec;
use std::ffi::CStr;
use std::sync::Arc;

/// A body as a state has it.
pub struct BodyState<'a> {
    pub id: u32,
    /// `NONE` if it has none.
    pub parent: u32,
    pub name: Option<&'a CStr>,
    pub tree: Option<&'a Arc<Tree>>,
    pub padding: f64,
    pub pose: Pose,
}

/// What a state changes of one body.
enum Change {
    Carried,
    Value(f64),
    /// Its pose in its parent's frame.
    Posed(Pose),
}

impl Scene {
    fn state_of(&self, posed: &Posed, slot: u32) -> BodyState<'_> {
        let body = self.body(slot);
        BodyState {
            id: body.id,
            parent: self.bodies.get(body.parent as usize).map_or(NONE, |parent| parent.id),
            name: body.name.as_deref(),
            tree: body.tree.as_ref(),
            padding: body.padding,
            pose: posed.pose_of(slot),
        }
    }

    pub fn body_in(&self, state: &State, id: u32) -> Result<BodyState<'_>> {
        let slot = self.slot(id)?;
        self.with_listing(state, |listing| {
            listing.posed(0.0, |posed| Ok(self.state_of(posed, slot)))
        })
    }

    pub fn body_count(&self) -> usize {
        self.slots.len()
    }

    /// Visits every body, in no order.
    pub fn bodies_in<'s>(
        &'s self,
        state: &State,
        visit: &mut dyn FnMut(BodyState<'s>),
    ) -> Result<()> {
        let slots = (0..self.bodies.len() as u32).filter(|&slot| self.body(slot).id != NONE);
        self.with_listing(state, |listing| {
            listing.posed(0.0, |posed| {
                slots.for_each(|slot| visit(self.state_of(posed, slot)));
                Ok(())
            })
        })
    }

    /// The state's only body, if it neither hangs from another nor carries one, so needs no kinematics.
    fn lone_body(&self, state: &State) -> Option<u32> {
        let (&[id], []) = (state.bodies, state.joints) else { return None };
        let slot = self.find_slot(id)?;
        let body = self.body(slot);
        ([body.parent, body.owner, body.first_child] == [NONE; 3]).then_some(slot)
    }

    pub fn store(&mut self, state: &State) -> Result<()> {
        let mut changes = SmallVec::<[_; 4]>::new();
        if let Some(slot) = self.lone_body(state) {
            let pose = state.pose_paths[0].pose(0.0);
            changes.push((slot, pose, Change::Posed(pose)));
        } else {
            self.with_listing(state, |listing| {
                listing.posed(0.0, |posed| changes_of(posed, &mut changes))
            })?;
        }
        for (slot, pose, change) in changes {
            let body = self.body_mut(slot);
            let link = body.link as usize;
            body.pose = Affine::new(&pose);
            if let Change::Posed(local) = &change {
                body.local = Affine::new(local);
            }
            self.update_box(slot);
            let Some(robot) = self.robot_of_mut(slot).filter(|_| link > 0) else { continue };
            let stored = &mut robot.links[link];
            match change {
                Change::Carried => {}
                Change::Value(value) => (stored.value, stored.is_loose) = (value, false),
                Change::Posed(_) => {
                    stored.is_loose = true;
                    robot.is_apart |= robot.model.merged.mounts[link].offset.is_some();
                }
            }
        }
        Ok(())
    }
}

fn changes_of(posed: &Posed, changes: &mut SmallVec<[(u32, Pose, Change); 4]>) -> Result<()> {
    let (listing, scene) = (posed.listing, posed.listing.scene);
    let mut add = |slot: u32| {
        let Some((mover, mount)) = listing.hold_of(slot) else { return Ok(()) };
        let (pose, mover) = (posed.held((mover, mount)), &listing.movers[mover as usize]);
        let change = match (mover.drive, scene.body(slot).parent) {
            _ if mount.is_some() => Change::Carried,
            (Drive::Joint(_), _) => Change::Value(mover.path.value(0.0)),
            (Drive::PosePath(_), NONE) => Change::Posed(pose),
            (Drive::PosePath(_), parent) => {
                Change::Posed(posed.pose_of(parent).relative(&pose).squared_up())
            }
            (Drive::Fixed(_), _) => Change::Carried,
        };
        make_room(changes, 1)?;
        changes.extend(mover.is_moved.then_some((slot, pose, change)));
        Result::Ok(())
    };
    for (index, mover) in (0..).zip(listing.movers) {
        match mover.robot {
            None => add(mover.slot)?,
            Some((robot, _)) if mover.first == index => {
                robot
                    .links
                    .iter()
                    .filter(|link| link.slot != NONE)
                    .try_for_each(|link| add(link.slot))?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}
