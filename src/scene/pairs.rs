//! The rules for pairs of bodies: which are tested, and by what margin.

use super::bodies::Stored;
use super::near::Outline;
use super::state::{Drive, Mover};
use super::{GUEST, NONE, Rule, Trial};
use crate::error::{Error, Result};
use crate::math::Affine;
use crate::shape::Tree;
use crate::walk::Body;

#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub margin: f64,
    pub self_margin: f64,
    pub no_self: bool,
    pub no_world: bool,
    pub skip: Option<&'a dyn Fn(u32, u32) -> bool>,
}

/// A body with geometry: a mover, or one that stays as stored.
#[derive(Clone, Copy)]
pub(super) struct Actor<'a> {
    pub id: u32,
    /// Its index among the movers, or `NONE`.
    pub mover: u32,
    pub tree: &'a Tree,
    pub pose: &'a Affine,
    /// The body and its slot, or a guest's parent.
    pub stored: Option<&'a Stored>,
    pub slot: u32,
}

impl Actor<'_> {
    /// Its own mark and those that it spares. A guest has neither.
    #[inline(always)]
    pub fn marks(&self) -> (u64, u64) {
        self.stored
            .filter(|_| self.id & GUEST == 0)
            .map_or((0, 0), |stored| (stored.mark, stored.spared))
    }

    /// Whether the two are a self pair.
    #[inline(always)]
    fn is_kin(&self, other: &Self) -> bool {
        matches!((self.stored, other.stored), (Some(a), Some(b)) if a.kin == b.kin)
    }

    #[inline(always)]
    pub fn padding(&self) -> f64 {
        self.stored.map_or(0.0, |stored| stored.padding)
    }
}

/// Two bodies to test, the lesser id first.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub actors: [Actor<'a>; 2],
    /// Zero in a self pair.
    pub paddings: [f64; 2],
    /// With the paddings.
    pub margin: f64,
    /// At most the distance less the paddings, if that is positive.
    pub gap: f32,
}

impl<'a> Candidate<'a> {
    #[inline(always)]
    pub fn new(a: Actor<'a>, b: Actor<'a>, filter: &Filter, gap: f32) -> Self {
        let (a, b) = if a.id < b.id { (a, b) } else { (b, a) };
        let (margin, paddings) = if a.is_kin(&b) {
            (filter.self_margin, [0.0; 2])
        } else {
            (filter.margin, [a.padding(), b.padding()])
        };
        Self { actors: [a, b], paddings, margin: margin + paddings[0] + paddings[1], gap }
    }

    #[inline(always)]
    pub fn is_left_out(&self, filter: &Filter) -> bool {
        let [a, b] = &self.actors;
        let by_default = |actor: &Actor| actor.stored.is_some_and(|it| it.is_allowed_by_default);
        let is_allowed = match (a.id & GUEST != 0, b.id & GUEST != 0) {
            (false, false) => a
                .stored
                .and_then(|stored| stored.rule(b.slot))
                .map_or_else(|| by_default(a) || by_default(b), Rule::allows),
            (false, true) => a.slot == b.slot || by_default(a),
            _ => false,
        };
        // A floor and a wall always meet, and no state has any part in that.
        let is_scenery = |actor: &Actor| actor.mover == NONE && actor.tree.is_unbounded();
        let is_off = if a.is_kin(b) { filter.no_self } else { filter.no_world };
        is_allowed
            || is_off
            || is_scenery(a) && is_scenery(b)
            || filter.skip.is_some_and(|skip| skip(a.id, b.id))
    }

    pub fn ids(&self) -> [u32; 2] {
        self.actors.map(|actor| actor.id)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.within(format_args!("bodies {} and {}", self.actors[0].id, self.actors[1].id))
    }

    /// Runs a query of two bodies.
    #[inline(always)]
    pub fn ask<T>(&self, query: impl FnOnce(Body, Body) -> Result<T>) -> Result<T> {
        let [a, b] = &self.actors;
        query(Body::new(a.tree, &a.pose.pose()), Body::new(b.tree, &b.pose.pose()))
            .map_err(|error| self.blame(error))
    }
}

impl Trial<'_> {
    #[inline(always)]
    pub(super) fn moving_actor(&self, mover: u32) -> Option<Actor<'_>> {
        let (Mover { slot, drive, .. }, pose) =
            (self.movers[mover as usize], &self.poses[mover as usize]);
        let stored = self.scene.bodies.get(slot as usize);
        let (id, tree) = match drive {
            Drive::Held(guest) => (
                GUEST | guest,
                Some(self.state.guests[guest as usize].tree).filter(|tree| !tree.is_empty())?,
            ),
            _ => (stored?.id, stored?.geometry()?),
        };
        Some(Actor { id, mover, tree, pose, stored, slot })
    }

    /// The movers that have geometry.
    #[inline(always)]
    pub(super) fn moving_actors(&self) -> impl Iterator<Item = Actor<'_>> {
        (0..self.movers.len() as u32).filter_map(|index| self.moving_actor(index))
    }

    #[inline(always)]
    fn resting_actor(&self, slot: u32) -> Option<Actor<'_>> {
        let stored = self.scene.body(slot);
        Some(Actor {
            id: stored.id,
            mover: NONE,
            tree: stored.geometry()?,
            pose: &stored.pose,
            stored: Some(stored),
            slot,
        })
    }

    #[inline(always)]
    pub(super) fn outlined(&self, outline: &Outline) -> Option<Actor<'_>> {
        if outline.mover == NONE {
            self.resting_actor(outline.slot)
        } else {
            self.moving_actor(outline.mover)
        }
    }

    pub(super) fn actor(&self, id: u32) -> Option<Actor<'_>> {
        self.moving_actors()
            .find(|actor| actor.id == id)
            .or_else(|| self.resting_actor(self.scene.slot(id).ok()?))
    }
}
