//! The broad phase: which pairs of bodies to test, and by what margin.

use super::bodies::Stored;
use super::slot_map::INLINE;
use super::trial::Mover;
use super::{GUEST, NONE, Trial};
use crate::error::{Error, Result};
use crate::math::lanes::{LANES, LaneSet, Vectors};
use crate::math::{Aabb, Pose};
use crate::shape::Tree;
use crate::tree::{Aabbs, BoxTree};
use crate::walk::Body;
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::ControlFlow;

/// Up to this many stored bodies are quicker to list than to search.
const FEW_BODIES: usize = 64;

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

/// The boxes of up to eight movers.
#[derive(Clone, Copy, Default)]
struct Block {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    movers: [u32; LANES],
}

struct Search<'s, 'v, 'a, 't> {
    trial: &'a Trial<'t>,
    filter: &'s Filter<'s>,
    cutoff: f64,
    visit: &'s mut Visit<'v, 'a>,
    error: Option<Error>,
}

impl Trial<'_> {
    #[inline(always)]
    pub(super) fn moving_actor(&self, index: u32) -> Option<Actor<'_>> {
        let &Mover { id, tree, stored, slot, .. } = &self.movers[index as usize];
        Some(Actor {
            id,
            body: Body::new(tree?, &self.poses[index as usize]),
            mover: index,
            stored,
            slot,
        })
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

    /// Visits the pairs that may be within `cutoff`. `travel` grows a mover's box on each side.
    #[inline(always)]
    pub(super) fn for_each_candidate<'a>(
        &'a self,
        filter: &Filter,
        cutoff: f64,
        travel: impl Fn(u32, &Tree, &Pose) -> DVec3,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<()> {
        let mut search = Search { trial: self, filter, cutoff, visit, error: None };
        let box_of = |actor: &Actor| {
            actor.body.tree.box_at(
                actor.body.pose,
                travel(actor.mover, actor.body.tree, actor.body.pose) + actor.padding(),
            )
        };
        let mut crowd = BoxTree::default();
        if self.movers.len() > INLINE {
            crowd.reserve(self.movers.len())?;
        }
        let _ = with_simd!(simd => search.run(simd, &box_of, &mut crowd));
        search.error.map_or(Ok(()), Err)
    }
}

impl<'a> Search<'_, '_, 'a, '_> {
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        box_of: &impl Fn(&Actor) -> Aabb,
        crowd: &mut BoxTree,
    ) -> ControlFlow<()> {
        let (trial, scene) = (self.trial, self.trial.scene);
        let is_crowded = trial.movers.len() > INLINE;
        let is_listed = scene.bodies.len() <= FEW_BODIES && !is_crowded;
        let mut blocks = arrayvec::ArrayVec::<Block, { INLINE / LANES }>::new();
        let mut count = 0;
        for actor in (0..trial.movers.len() as u32).filter_map(|index| trial.moving_actor(index)) {
            let bounds = box_of(&actor);
            if !is_listed {
                self.against_tree(simd, &actor, bounds, &scene.boxes, |slot| {
                    trial.resting_actor(slot)
                })?;
            }
            if is_crowded {
                self.against_tree(simd, &actor, bounds, crowd, |index| trial.moving_actor(index))?;
                crowd.place(actor.mover, bounds);
                continue;
            }
            if count % LANES == 0 {
                blocks.push(Block::default());
            }
            let (block, lane) = (&mut blocks[count / LANES], count % LANES);
            three!(i => (block.min[i][lane], block.max[i][lane]) = (bounds.min[i], bounds.max[i]));
            block.movers[lane] = actor.mover;
            count += 1;
        }
        if is_listed {
            for actor in (0..scene.bodies.len() as u32).filter_map(|slot| trial.resting_actor(slot))
            {
                self.against_blocks(simd, &actor, scene.body(actor.slot).bounds, &blocks, count)?;
            }
        }
        for place in 1..count {
            let (block, lane) = (&blocks[place / LANES], place % LANES);
            let bounds = Aabb {
                min: three!(i => block.min[i][lane]).into(),
                max: three!(i => block.max[i][lane]).into(),
            };
            if let Some(actor) = trial.moving_actor(block.movers[lane]) {
                self.against_blocks(simd, &actor, bounds, &blocks, place)?;
            }
        }
        if trial.tests_all() {
            for actor in (0..scene.bodies.len() as u32).filter_map(|slot| trial.resting_actor(slot))
            {
                let earlier =
                    |slot: u32| if slot < actor.slot { trial.resting_actor(slot) } else { None };
                self.against_tree(
                    simd,
                    &actor,
                    scene.body(actor.slot).bounds,
                    &scene.boxes,
                    earlier,
                )?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn against_tree<S: Simd>(
        &mut self,
        simd: S,
        actor: &Actor<'a>,
        bounds: Aabb,
        tree: &BoxTree,
        other: impl Fn(u32) -> Option<Actor<'a>>,
    ) -> ControlFlow<()> {
        tree.near(simd, bounds, self.cutoff, |item, gap| {
            other(item)
                .map_or(ControlFlow::Continue(()), |other| self.offer(actor, &other, gap))?;
            ControlFlow::Continue(self.cutoff)
        })
    }

    /// Against the first `count` movers in `blocks`.
    #[inline(always)]
    fn against_blocks<S: Simd>(
        &mut self,
        simd: S,
        actor: &Actor<'a>,
        bounds: Aabb,
        blocks: &[Block],
        count: usize,
    ) -> ControlFlow<()> {
        let one = Aabbs::splat(simd, bounds);
        for (block, first) in blocks.iter().zip((0..count).step_by(LANES)) {
            let gaps = one.distances(
                &Aabbs {
                    min: Vectors::load(simd, &block.min),
                    max: Vectors::load(simd, &block.max),
                },
                self.cutoff > 0.0,
            );
            for lane in LaneSet::first(count - first).within(gaps, self.cutoff as f32) {
                if let Some(other) = self.trial.moving_actor(block.movers[lane]) {
                    self.offer(actor, &other, gaps.as_array()[lane])?;
                }
            }
        }
        ControlFlow::Continue(())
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
