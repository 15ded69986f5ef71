//! Contacts, and the derivatives of their distances by a state.
//!
//! A distance changes as fast as its two points part along the normal: their sliding over the
//! surfaces adds nothing at first order (Danskin's theorem).

use super::contacts::{BodyContact, Sign};
use super::movers::{Drive, Listing, Mover};
use super::posed::Posed;
use super::rules::{BodyPair, Filter};
use super::{INLINE, Scene, State};
use crate::error::Result;
use crate::memory::make_room;
use crate::query::{Contact, Nearest, manifold};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// A translation and a rotation.
const BODY_COLUMNS: usize = 6;

/// For each mover, where its joint or its pose starts in a row; `usize::MAX` if the state has neither.
type ColumnStarts = SmallVec<[usize; INLINE]>;

/// Adds a contact's derivatives to a row of zeros.
pub type AddRow<'r> = dyn Fn(&mut [f64]) + 'r;

/// The numbers in a row, for a state of so many joints and bodies.
pub fn row_length(joints: usize, bodies: usize) -> usize {
    joints.saturating_add(bodies.saturating_mul(BODY_COLUMNS))
}

impl Scene {
    /// Visits up to `per_pair` signed contacts of each pair within its margin.
    pub fn gradients(
        &self,
        state: &State,
        filter: &Filter,
        per_pair: usize,
        visit: &mut dyn FnMut(BodyContact, &AddRow),
    ) -> Result<()> {
        self.for_each_posed(state, |posed| {
            let mut columns = ColumnStarts::new();
            posed.near_pairs(filter, &mut |pair| {
                let Some(first) = posed.nearest_of(pair, pair.margin.max(0.0), Sign::Signed)?
                else {
                    return Ok(ControlFlow::Continue(()));
                };
                if columns.is_empty() {
                    posed.listing.find_columns(&mut columns)?;
                }
                let mut report = |found: BodyContact| {
                    visit(found, &|row| posed.add_row(pair, &found.contact, &columns, row));
                };
                if per_pair == 1 {
                    report(first);
                } else {
                    posed.several_of(pair, &first, per_pair, &mut report)?;
                }
                Ok(ControlFlow::Continue(()))
            })
        })
    }
}

impl Listing<'_> {
    fn find_columns(&self, columns: &mut ColumnStarts) -> Result<()> {
        make_room(columns, self.movers.len())?;
        columns.resize(self.movers.len(), usize::MAX);
        let (joints, bodies) = (self.state.joints, self.state.bodies);
        let of_bodies = bodies.iter().zip((joints.len()..).step_by(BODY_COLUMNS));
        for (&id, column) in joints.iter().zip(0..).chain(of_bodies) {
            if let Some((mover, _)) = self.hold_of(self.scene.slot(id)?) {
                columns[mover as usize] = column;
            }
        }
        for (first, mover) in self.movers.iter().enumerate() {
            let Some((robot, chain)) = mover.robot.filter(|_| mover.first as usize == first) else {
                continue;
            };
            for &(follower, leader) in &robot.model.followers {
                let [follower, leader] =
                    [follower, leader].map(|link| first + chain.mounts[link].frame as usize);
                // A leader that is listed by its pose turns no joint.
                if columns[leader] < joints.len() {
                    columns[follower] = columns[leader];
                }
            }
        }
        Ok(())
    }
}

impl Posed<'_, '_> {
    #[inline(never)]
    fn several_of(
        &self,
        pair: &BodyPair,
        first: &BodyContact,
        most: usize,
        visit: &mut dyn FnMut(BodyContact),
    ) -> Result<()> {
        let Contact { distance, point_a, normal, .. } = first.contact;
        let bare = Contact {
            distance: distance + pair.paddings[0] + pair.paddings[1],
            point_a: point_a - normal * pair.paddings[0],
            ..first.contact
        };
        let mut is_first = true;
        let mut visit = |contact| {
            let mut found = pair.padded(Nearest { contact, is_hit: false }, Sign::Signed);
            // Taking the paddings off and on again rounds.
            found.contact.distance =
                if is_first { distance } else { found.contact.distance.max(distance) };
            is_first = false;
            visit(found);
        };
        pair.ask(&self.poses_of(pair), |a, b| {
            manifold([a, b], bare, pair.margin.max(0.0), most, &mut visit)
        })
    }

    /// Whatever carries both bodies leaves their distance as it is, so only the way between counts.
    fn add_row(&self, pair: &BodyPair, contact: &Contact, columns: &[usize], row: &mut [f64]) {
        let mut tips = pair.parties.map(|party| party.hold.0);
        for (side, mover) in self.listing.way(tips) {
            let index = std::mem::replace(&mut tips[side], mover.parent) as usize;
            let Some(numbers) = row.get_mut(columns[index]..) else { continue };
            let pose = self.poses[index].pose();
            // Both points lie on the normal's line, so either has the same moment.
            let force = if side == 0 { -contact.normal } else { contact.normal };
            let moment = (contact.point_a - pose.position).cross(force);
            if let Drive::Joint(axis) = mover.drive {
                let effort = if axis.slides { force } else { moment };
                numbers[0] += gearing(mover, index) * effort.dot(pose.rotation * axis.direction);
            } else {
                force.write_to_slice(numbers);
                moment.write_to_slice(&mut numbers[3..]);
            }
        }
    }
}

/// How fast a frame's joint moves for its leader's.
fn gearing(mover: &Mover, index: usize) -> f64 {
    mover.frame(index).map_or(1.0, |frame| frame.multiplier)
}
