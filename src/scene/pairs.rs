//! The broad phase: which pairs of bodies to test, and by what margin.

use super::bodies::Stored;
use super::mover::Mover;
use super::slot_map::INLINE;
use super::{GUEST, NONE, Trial};
use crate::error::{Error, Result};
use crate::math::Aabb;
use crate::math::lanes::{LANES, LaneSet};
use crate::tree::{Aabbs, BoxTree};
use crate::walk::{Body, Hull, Hulls};
use crate::{vectorized, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::{prelude::*, u32x8};
use std::ops::{ControlFlow, Range};

/// Up to this many resting bodies are quicker to list than to search.
const FEW_BODIES: usize = 32;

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
    pub body: Body<'a>,
    /// Its index among the movers, or `NONE`.
    pub mover: u32,
    /// The body and its slot, or a guest's parent.
    stored: Option<&'a Stored>,
    slot: u32,
}

impl Actor<'_> {
    /// Its own mark and those that it spares. A guest has neither.
    #[inline(always)]
    fn marks(&self) -> (u64, u64) {
        self.stored
            .filter(|_| self.id & GUEST == 0)
            .map_or((0, 0), |stored| (stored.mark, stored.spared))
    }

    /// Whether the two hang from one root, and so are a self pair.
    #[inline(always)]
    fn is_kin(&self, other: &Self) -> bool {
        matches!((self.stored, other.stored), (Some(a), Some(b)) if a.root == b.root)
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
        let (margin, paddings) = if a.is_kin(&b) {
            (filter.self_margin, [0.0; 2])
        } else {
            (filter.margin, [a.padding(), b.padding()])
        };
        Self { actors: [a, b], paddings, margin: margin + paddings[0] + paddings[1], gap }
    }

    pub fn ids(&self) -> [u32; 2] {
        self.actors.map(|actor| actor.id)
    }

    pub fn blame(&self, error: Error) -> Error {
        error.within(format_args!("bodies {} and {}", self.actors[0].id, self.actors[1].id))
    }
}

/// Gives the new cut-off, or `None` to stop.
pub(super) type Visit<'v, 'a> = dyn FnMut(Candidate<'a>) -> Result<Option<f64>> + 'v;

/// Up to eight movers.
#[derive(Clone, Copy, Default)]
struct Block {
    hulls: Hulls,
    movers: [u32; LANES],
    /// The low and the high half of each one's mark.
    marks: [[u32; LANES]; 2],
}

struct Search<'s, 'v, 'a, 't> {
    trial: &'a Trial<'t>,
    filter: &'s Filter<'s>,
    cutoff: f64,
    /// Half the interval, if the movers are swept.
    half: Option<f64>,
    visit: &'s mut Visit<'v, 'a>,
    error: Option<Error>,
}

impl Trial<'_> {
    #[inline(always)]
    fn moving_actor(&self, index: u32) -> Option<Actor<'_>> {
        let &Mover { id, tree, stored, slot, .. } = &self.movers[index as usize];
        Some(Actor {
            id,
            body: Body::new(tree?, &self.poses[index as usize]),
            mover: index,
            stored,
            slot,
        })
    }

    /// The movers that have geometry.
    #[inline(always)]
    pub(super) fn moving_actors(&self) -> impl Iterator<Item = Actor<'_>> {
        (0..self.movers.len() as u32).filter_map(|index| self.moving_actor(index))
    }

    /// Nothing for a mover, or for a body with no geometry.
    #[inline(always)]
    pub(super) fn resting_actor(&self, slot: u32) -> Option<Actor<'_>> {
        let stored = self.scene.body(slot);
        let body =
            Body::new(stored.geometry().filter(|_| self.moved.get(slot) == NONE)?, &stored.pose);
        Some(Actor { id: stored.id, body, mover: NONE, stored: Some(stored), slot })
    }

    pub(super) fn actor(&self, id: u32) -> Option<Actor<'_>> {
        match self.movers.iter().position(|mover| mover.id == id) {
            Some(index) => self.moving_actor(index as u32),
            None => self.resting_actor(self.scene.slot(id).ok()?),
        }
    }

    /// Visits the pairs that may be within `cutoff`: now, or at any time within `half` of now.
    pub(super) fn for_each_candidate<'a>(
        &'a self,
        filter: &Filter,
        cutoff: f64,
        half: Option<f64>,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<()> {
        let mut search = Search { trial: self, filter, cutoff, half, visit, error: None };
        let flow = if self.movers.len() > INLINE {
            search.crowd()?
        } else {
            with_simd!(simd => search.few_movers(simd))
        };
        if flow.is_continue() && self.tests_all() {
            let _ = search.all_resting();
        }
        search.error.map_or(Ok(()), Err)
    }
}

impl<'a> Search<'_, '_, 'a, '_> {
    #[inline(always)]
    fn hull(&self, actor: &Actor) -> Hull {
        let drift = self.half.map(|half| self.trial.world_drift(actor, half));
        Hull::new(actor.body.tree, actor.body.pose, actor.padding(), drift.as_ref())
    }

    /// Movers against resting bodies and then each other, eight at a time.
    #[inline(always)]
    fn few_movers<S: Simd>(&mut self, simd: S) -> ControlFlow<()> {
        let (trial, scene) = (self.trial, self.trial.scene);
        let mut blocks = ArrayVec::<Block, { INLINE / LANES }>::new();
        let (mut count, mut around, mut girths) = (0, Aabb::EMPTY, 0.0);
        for actor in trial.moving_actors() {
            if count % LANES == 0 {
                blocks.push(Block::default());
            }
            let (block, lane) = (&mut blocks[count / LANES], count % LANES);
            let (hull, (mark, _)) = (self.hull(&actor), actor.marks());
            block.hulls.set(lane, &hull);
            (block.movers[lane], block.marks[0][lane], block.marks[1][lane]) =
                (actor.mover, mark as u32, (mark >> 32) as u32);
            (count, around, girths) =
                (count + 1, around.union(hull.bounds), girths + hull.bounds.size().element_sum());
        }
        if scene.bodies.len() <= trial.movers.len() + FEW_BODIES {
            for slot in 0..scene.bodies.len() as u32 {
                self.resting_against_blocks(simd, slot, &blocks, 0..count)?;
            }
        } else if around.size().element_sum() <= girths {
            // Movers that keep together, as a robot's links do, share one search.
            scene.boxes.near(around, self.cutoff, &mut |slot, _| {
                vectorized!(simd, self.resting_against_blocks(simd, slot, &blocks, 0..count))?;
                ControlFlow::Continue(self.cutoff)
            })?;
        } else if self.cutoff as f32 * count as f32 <= girths {
            let bounds = |place: usize| blocks[place / LANES].hulls.get(place % LANES).bounds;
            scene.boxes.near_each(
                simd,
                count,
                bounds,
                self.cutoff as f32,
                &mut |place, slot| {
                    vectorized!(
                        simd,
                        self.resting_against_blocks(simd, slot, &blocks, place..place + 1)
                    )
                },
            )?;
        } else {
            for place in 0..count {
                let (block, lane) = (&blocks[place / LANES], place % LANES);
                let Some(actor) = trial.moving_actor(block.movers[lane]) else { continue };
                self.against_resting(&actor, block.hulls.get(lane).bounds, NONE)?;
            }
        }
        for place in (1..count).rev() {
            let (block, lane) = (&blocks[place / LANES], place % LANES);
            let Some(actor) = trial.moving_actor(block.movers[lane]) else { continue };
            let quick = (block.hulls.get(lane).bounds, actor.marks().1);
            self.against_blocks(
                simd,
                quick,
                || Some((actor, block.hulls.get(lane))),
                &blocks,
                0..place,
            )?;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn resting_against_blocks<S: Simd>(
        &mut self,
        simd: S,
        slot: u32,
        blocks: &[Block],
        places: Range<usize>,
    ) -> ControlFlow<()> {
        let (trial, stored) = (self.trial, self.trial.scene.body(slot));
        let Some(hull) = stored.hull.as_ref().filter(|_| trial.moved.get(slot) == NONE) else {
            return ControlFlow::Continue(());
        };
        self.against_blocks(
            simd,
            (hull.bounds, stored.spared),
            || Some((trial.resting_actor(slot)?, *hull)),
            blocks,
            places,
        )
    }

    /// One body against the movers at `places`. Mostly its box and whom it spares are all it takes.
    #[inline(always)]
    fn against_blocks<S: Simd>(
        &mut self,
        simd: S,
        (bounds, spared): (Aabb, u64),
        body: impl Fn() -> Option<(Actor<'a>, Hull)>,
        blocks: &[Block],
        places: Range<usize>,
    ) -> ControlFlow<()> {
        let bounds = Aabbs::splat(simd, bounds);
        for first in (places.start / LANES * LANES..places.end).step_by(LANES) {
            let block = &blocks[first / LANES];
            let chosen = LaneSet::first(places.end - first).0
                & !LaneSet::first(places.start.saturating_sub(first)).0;
            let (low, high) = (
                u32x8::load_array_ref(simd, &block.marks[0]),
                u32x8::load_array_ref(simd, &block.marks[1]),
            );
            let tested = ((low & spared as u32) | (high & (spared >> 32) as u32))
                .simd_eq(0)
                .to_bitmask() as u8;
            let near = block.hulls.near(&bounds, LaneSet(chosen & tested), self.cutoff as f32);
            let Some((actor, hull)) = (if near.is_empty() { None } else { body() }) else {
                continue;
            };
            let gaps = block.hulls.gaps(simd, &hull, self.half.is_some(), self.cutoff as f32);
            for lane in near.within(gaps, self.cutoff as f32) {
                if let Some(other) = self.trial.moving_actor(block.movers[lane]) {
                    self.offer(&actor, &other, gaps.as_array()[lane])?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// More movers than the stack holds get a tree of their own.
    fn crowd(&mut self) -> Result<ControlFlow<()>> {
        let (trial, mut boxes) = (self.trial, BoxTree::default());
        boxes.reserve(trial.movers.len())?;
        Ok(trial.moving_actors().try_for_each(|actor| {
            let bounds = self.hull(&actor).bounds;
            self.against_resting(&actor, bounds, NONE)?;
            self.against_tree(&actor, bounds, &boxes, &|index| trial.moving_actor(index))?;
            boxes.place(actor.mover, bounds);
            ControlFlow::Continue(())
        }))
    }

    fn all_resting(&mut self) -> ControlFlow<()> {
        let trial = self.trial;
        (0..).zip(&trial.scene.bodies).try_for_each(|(slot, stored)| {
            match (trial.resting_actor(slot), stored.hull) {
                (Some(actor), Some(hull)) => self.against_resting(&actor, hull.bounds, slot),
                _ => ControlFlow::Continue(()),
            }
        })
    }

    /// Against the resting bodies whose slots are before `end`.
    fn against_resting(&mut self, actor: &Actor<'a>, bounds: Aabb, end: u32) -> ControlFlow<()> {
        let trial = self.trial;
        self.against_tree(actor, bounds, &trial.scene.boxes, &|slot| {
            if slot < end { trial.resting_actor(slot) } else { None }
        })
    }

    fn against_tree(
        &mut self,
        actor: &Actor<'a>,
        bounds: Aabb,
        tree: &BoxTree,
        other: &dyn Fn(u32) -> Option<Actor<'a>>,
    ) -> ControlFlow<()> {
        tree.near(bounds, self.cutoff, &mut |item, gap| {
            other(item)
                .map_or(ControlFlow::Continue(()), |other| self.offer(actor, &other, gap))?;
            ControlFlow::Continue(self.cutoff)
        })
    }

    /// Visits the pair unless a rule leaves it out.
    #[inline]
    fn offer(&mut self, a: &Actor<'a>, b: &Actor<'a>, gap: f32) -> ControlFlow<()> {
        let (a, b) = if a.id < b.id { (a, b) } else { (b, a) };
        let is_allowed = match (a.id & GUEST != 0, b.id & GUEST != 0) {
            (false, false) => {
                a.stored.is_some_and(|stored| stored.allowed.binary_search(&b.slot).is_ok())
            }
            (false, true) => a.slot == b.slot,
            _ => false,
        };
        let is_off = if a.is_kin(b) { self.filter.no_self } else { self.filter.no_world };
        if is_allowed || is_off || self.filter.skip.is_some_and(|skip| skip(a.id, b.id)) {
            return ControlFlow::Continue(());
        }
        match (self.visit)(Candidate::new(*a, *b, self.filter, gap)) {
            Ok(Some(cutoff)) => self.cutoff = cutoff,
            Ok(None) => return ControlFlow::Break(()),
            Err(error) => {
                self.error = Some(error);
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }
}
