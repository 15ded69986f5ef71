//! The rules for pairs of bodies: which are tested, and by what margin.

use super::bodies::Stored;
use super::movers::{Hold, Listing, Load, Mover, hold};
use super::pair_motion::PairMotion;
use super::{GUEST, NONE, Scene, State};
use crate::error::{Error, Result};
use crate::math::Pose;
use crate::robot::{Reason, Rule};
use crate::shape::Tree;
use crate::walk::Body;

#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub margin: f64,
    pub self_margin: f64,
    pub no_self: bool,
    pub no_world: bool,
    /// Whether pairs take those margins even if they have their own.
    pub is_uniform: bool,
    /// Guests' ids, each with the id of a body that it may touch.
    pub touches: &'a [[u32; 2]],
    pub skip: Option<&'a dyn Fn(u32, u32) -> bool>,
}

/// One side of a pair: a body or a guest that has geometry.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub id: u32,
    /// The body and its slot, or a guest's parent.
    pub slot: u32,
    pub stored: Option<&'a Stored>,
    pub tree: &'a Tree,
    /// One that rests has its pose as a mount on the world.
    pub hold: Hold<'a>,
}

/// Two bodies to test, the lesser id first.
#[derive(Clone, Copy)]
pub(super) struct BodyPair<'a> {
    pub parties: [Party<'a>; 2],
    /// Zero in a self pair, and in one that has its own margin.
    pub paddings: [f64; 2],
    /// With the paddings. A pair's own may be negative.
    pub margin: f64,
}

/// Whether two bodies, or the parents of guests, are a self pair.
#[inline(always)]
fn are_kin(sides: [Option<&Stored>; 2]) -> bool {
    matches!(sides, [Some(a), Some(b)] if a.kin == b.kin)
}

impl Filter<'_> {
    /// With one margin for all pairs.
    pub(super) fn within(&self, margin: f64) -> Self {
        Self { margin, self_margin: margin, is_uniform: true, ..*self }
    }

    /// What a pair that has its own margin is tested with.
    #[inline(always)]
    pub(super) fn own_margin(&self, own: f64, is_self: bool) -> f64 {
        if self.is_uniform { self.margin(is_self) } else { own }
    }

    /// With no paddings.
    #[inline(always)]
    pub(super) fn margin(&self, is_self: bool) -> f64 {
        if is_self { self.self_margin } else { self.margin }
    }

    #[inline(always)]
    pub(super) fn leaves_out(&self, is_self: bool) -> bool {
        if is_self { self.no_self } else { self.no_world }
    }
}

impl Stored {
    /// Its rule with another body, or else either's default.
    #[inline(always)]
    fn rule_with(&self, slot: u32, other: &Self) -> Option<Rule> {
        let by_default = self.is_allowed_by_default || other.is_allowed_by_default;
        self.rule(slot).or(by_default.then_some(Rule::Allowed(Reason::Srdf)))
    }
}

impl Scene {
    #[inline(always)]
    pub(super) fn resting_party(&self, slot: u32) -> Party<'_> {
        let body = self.body(slot);
        let Some(tree) = body.geometry() else { unreachable!("only what has geometry is found") };
        Party { id: body.id, slot, stored: Some(body), tree, hold: (NONE, Some(&body.pose)) }
    }

    /// The rule that holds for two bodies, if any does, and whether they are a self pair.
    pub fn rule(&self, ids: [u32; 2]) -> Result<(Option<Rule>, bool)> {
        let (a, b) = (self.slot(ids[0])?, self.slot(ids[1])?);
        let sides = [a, b].map(|slot| Some(self.body(slot)));
        Ok((self.body(a).rule_with(b, self.body(b)), are_kin(sides)))
    }
}

impl<'a> Listing<'a> {
    /// The slot of one of a mover's links, or else of the mover's body or a guest's parent.
    #[inline(always)]
    pub fn slot_of(&self, mover: u32, link: u32) -> u32 {
        let mover = &self.movers[mover as usize];
        mover.robot.map_or(mover.slot, |(robot, _)| robot.links[link as usize].slot)
    }

    /// The margin of its own that a body has with one of a mover's links.
    #[inline(always)]
    pub fn own_margin(&self, slot: u32, (mover, link): (u32, u32)) -> Option<f64> {
        let own = self.scene.bodies.get(slot as usize)?.margin_with(self.slot_of(mover, link));
        own.filter(|_| self.movers[mover as usize].guest == NONE)
    }

    /// The largest `Stored::halo` of a mover's links.
    pub fn halo(&self, mover: u32) -> f32 {
        let halo = |link| self.scene.body(self.slot_of(mover, link)).halo;
        match self.movers[mover as usize] {
            Mover { load: Load::Covered(cover), .. } => {
                cover.links.iter().map(|it| halo(it.link)).fold(0.0, f32::max)
            }
            Mover { load: Load::Bare(_), guest: NONE, .. } => halo(0),
            _ => 0.0,
        }
    }

    #[inline(always)]
    pub fn party(&self, index: u32, link: u32) -> Party<'a> {
        let (mover, slot) = (&self.movers[index as usize], self.slot_of(index, link));
        let hold =
            mover.robot.map_or((index, None), |(_, chain)| hold(chain, mover.first, link as usize));
        match mover.load {
            Load::Bare(tree) if mover.guest != NONE => Party {
                id: mover.guest,
                slot,
                stored: self.scene.bodies.get(slot as usize),
                tree,
                hold,
            },
            _ => Party { hold, ..self.scene.resting_party(slot) },
        }
    }

    #[inline(always)]
    pub fn motion(&self, pair: &BodyPair<'a>) -> PairMotion<'_, 'a> {
        let parties = &pair.parties;
        PairMotion {
            listing: self,
            trees: parties.map(|it| it.tree),
            holds: parties.map(|it| it.hold),
        }
    }
}

impl<'a> BodyPair<'a> {
    /// The two as a pair, unless a rule or the filter leaves them out.
    #[inline(always)]
    pub fn new([a, b]: [Party<'a>; 2], state: &State, filter: &Filter) -> Option<Self> {
        let (a, b) = if a.id < b.id { (a, b) } else { (b, a) };
        let sides = [a.stored, b.stored];
        let is_self = are_kin(sides);
        let is_allowed = match (sides, a.id & GUEST != 0, b.id & GUEST != 0) {
            ([Some(one), Some(other)], false, false) => {
                let is_shorter = one.rules.len() < other.rules.len();
                let rule = if is_shorter {
                    one.rule_with(b.slot, other)
                } else {
                    other.rule_with(a.slot, one)
                };
                // A floor and a wall always meet, and no state has any part in that.
                rule.is_some_and(Rule::allows)
                    || state.is_empty() && a.tree.is_unbounded() && b.tree.is_unbounded()
            }
            ([Some(body), _], false, true) => {
                a.slot == b.slot
                    || body.is_allowed_by_default
                    || filter.touches.contains(&[b.id, a.id])
            }
            _ => filter.touches.contains(&[a.id, b.id]) || filter.touches.contains(&[b.id, a.id]),
        };
        if is_allowed
            || filter.leaves_out(is_self)
            || filter.skip.is_some_and(|skip| skip(a.id, b.id))
        {
            return None;
        }
        if let Some(own) =
            a.stored.and_then(|body| body.margin_with(b.slot)).filter(|_| b.id & GUEST == 0)
        {
            let margin = filter.own_margin(own, is_self);
            return Some(Self { parties: [a, b], paddings: [0.0; 2], margin });
        }
        let paddings = sides.map(|side| side.filter(|_| !is_self).map_or(0.0, |body| body.padding));
        let margin = filter.margin(is_self) + paddings[0] + paddings[1];
        Some(Self { parties: [a, b], paddings, margin })
    }

    pub fn ids(&self) -> [u32; 2] {
        self.parties.map(|party| party.id)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.within(format_args!("bodies {} and {}", self.parties[0].id, self.parties[1].id))
    }

    /// Runs a query of the two at these poses.
    #[inline(always)]
    pub fn ask<T>(
        &self,
        poses: &[Pose; 2],
        query: impl FnOnce(Body, Body) -> Result<T>,
    ) -> Result<T> {
        let [a, b] = &self.parties;
        query(Body::new(a.tree, &poses[0]), Body::new(b.tree, &poses[1]))
            .map_err(|error| self.blame(error))
    }
}
