//! The broad phase. Pairs whose axis-aligned boxes are near wait in a queue; their turned boxes
//! are then tested eight pairs at a time.

use super::block::{Block, WIDTH};
use super::pairs::{Candidate, Filter};
use super::{INLINE, NONE, Trial};
use crate::error::{Error, Result};
use crate::math::Aabb;
use crate::math::lanes::{LANES, LaneSet};
use crate::memory::Room;
use crate::tree::BoxTree;
use crate::walk::{Hull, Twist};
use crate::{vectorized, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use std::ops::ControlFlow;

/// Up to this many resting bodies are quicker to list than to search.
const FEW_BODIES: usize = 32;
const MAX_ROWS: usize = 32;

/// A body with geometry, as the broad phase sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub hull: Hull,
    /// See `Stored::mark`.
    pub spared: u64,
    pub slot: u32,
    /// Its index among the movers, or `NONE`.
    pub mover: u32,
}

impl Outline {
    const VACANT: Self = Self { hull: Hull::VACANT, spared: 0, slot: 0, mover: 0 };
}

/// Half an interval, and how each mover moves in it.
pub(super) type Stage<'s> = (f64, &'s [Twist]);

/// Gives the new cut-off, or `None` to stop.
pub(super) type Visit<'v, 'a> = dyn FnMut(&Candidate<'a>) -> Result<Option<f64>> + 'v;

/// One body, and a bit for each of some others that it is near.
struct Row<'o> {
    one: &'o Outline,
    others: &'o [Outline],
    near: u32,
}

struct Search<'o, 'v, 'a, 't, S> {
    simd: S,
    trial: &'a Trial<'t>,
    filter: &'o Filter<'o>,
    cutoff: f64,
    is_swept: bool,
    rows: ArrayVec<Row<'o>, MAX_ROWS>,
    visit: &'o mut Visit<'v, 'a>,
    error: Option<Error>,
}

impl Trial<'_> {
    /// Visits the pairs that may be within `cutoff`: now, or at any time in a stage about now.
    pub(super) fn for_each_candidate<'a>(
        &'a self,
        filter: &Filter,
        cutoff: f64,
        stage: Option<Stage>,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<()> {
        with_simd!(simd => self.search(simd, filter, cutoff, stage, visit))
    }

    #[inline(always)]
    fn search<'a>(
        &'a self,
        simd: impl Simd,
        filter: &Filter,
        cutoff: f64,
        stage: Option<Stage>,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<()> {
        let mut movers = Room::<Outline, INLINE>::default();
        let movers = movers.filled(Outline::VACANT, self.movers.len())?;
        let mut blocks = Room::<Block, { INLINE / WIDTH }>::default();
        let blocks = blocks.filled(Block::default(), movers.len().min(INLINE).div_ceil(WIDTH))?;
        let mut count = 0;
        for mover in 0..self.movers.len() as u32 {
            let Some(actor) = self.moving_actor(mover) else { continue };
            let motion = stage.map(|(half, twists)| (&twists[actor.mover as usize], half));
            let hull = Hull::moving(simd, actor.tree, actor.pose, actor.padding(), motion);
            let (mark, spared) = actor.marks();
            if let Some(block) = blocks.get_mut(count / WIDTH) {
                block.set(count % WIDTH, hull.bounds.grown(cutoff), mark);
            }
            movers[count] = Outline { hull, spared, slot: actor.slot, mover: actor.mover };
            count += 1;
        }
        let movers = &movers[..count];
        let (is_swept, rows) = (stage.is_some(), ArrayVec::new());
        let mut search =
            Search { simd, trial: self, filter, cutoff, is_swept, rows, visit, error: None };
        let flow = if movers.len() > INLINE {
            search.crowd(movers)?
        } else {
            search.few_movers(movers, blocks)
        };
        if flow.is_continue() && self.tests_all() {
            let _ = search.all_resting();
        }
        search.error.map_or(Ok(()), Err)
    }

    /// Nothing for a mover, or for a body with no geometry.
    #[inline(always)]
    pub(super) fn resting(&self, slot: u32) -> Option<&Outline> {
        if self.mover_of(slot) == NONE { self.scene.body(slot).outline.as_ref() } else { None }
    }
}

impl<'o, 'a: 'o, S: Simd> Search<'o, '_, 'a, '_, S> {
    /// Movers against resting bodies, where a hit is likelier, and then against each other.
    #[inline(always)]
    fn few_movers(&mut self, movers: &'o [Outline], blocks: &[Block]) -> ControlFlow<()> {
        let (simd, trial, scene) = (self.simd, self.trial, self.trial.scene);
        if scene.bodies.len() <= trial.movers.len() + FEW_BODIES {
            for slot in 0..scene.bodies.len() as u32 {
                if let Some(resting) = trial.resting(slot) {
                    self.against_blocks(resting, movers, blocks)?;
                }
            }
        } else {
            let boxes = movers.iter().map(|mover| mover.hull.bounds);
            let around = Aabb::around(boxes.clone());
            let girths: f32 = boxes.map(|bounds| bounds.size().element_sum()).sum();
            if around.size().element_sum() <= girths {
                // Movers that keep together, as a robot's links do, share one search.
                scene.boxes.near(around, self.cutoff, &mut |slot, _| {
                    if let Some(resting) = trial.resting(slot) {
                        vectorized!(simd, self.against_blocks(resting, movers, blocks))?;
                    }
                    ControlFlow::Continue(self.cutoff)
                })?;
            } else if self.cutoff as f32 * movers.len() as f32 <= girths {
                scene.boxes.near_each(
                    simd,
                    movers.len() as u16,
                    |place| movers[place].hull.bounds,
                    self.cutoff as f32,
                    &mut |place, slot| {
                        trial.resting(slot).map_or(ControlFlow::Continue(()), |resting| {
                            self.queue_pair(&movers[place], resting)
                        })
                    },
                )?;
            } else {
                movers.iter().try_for_each(|mover| self.against_resting(mover, NONE))?;
            }
        }
        self.flush()?;
        for place in (1..movers.len()).rev() {
            self.against_blocks(&movers[place], &movers[..place], blocks)?;
        }
        self.flush()
    }

    /// `blocks` hold `movers`, and maybe more.
    #[inline(always)]
    fn against_blocks(
        &mut self,
        one: &'o Outline,
        movers: &'o [Outline],
        blocks: &[Block],
    ) -> ControlFlow<()> {
        for (others, block) in movers.chunks(WIDTH).zip(blocks) {
            let near = block.overlaps(self.simd, others.len(), &one.hull.bounds, one.spared);
            self.queue(Row { one, others, near })?;
        }
        ControlFlow::Continue(())
    }

    /// More movers than the blocks hold get a tree of their own.
    fn crowd(&mut self, movers: &'o [Outline]) -> Result<ControlFlow<()>> {
        let mut boxes = BoxTree::default();
        boxes.reserve(movers.len())?;
        let flow = (0..).zip(movers).try_for_each(|(place, mover)| {
            self.against_resting(mover, NONE)?;
            self.against_tree(mover, &boxes, &|earlier| movers.get(earlier as usize))?;
            boxes.place(place, mover.hull.bounds);
            ControlFlow::Continue(())
        });
        Ok(if flow.is_break() { flow } else { self.flush() })
    }

    fn all_resting(&mut self) -> ControlFlow<()> {
        let trial = self.trial;
        let mut resting =
            (0..trial.scene.bodies.len() as u32).filter_map(|slot| trial.resting(slot));
        resting.try_for_each(|one| self.against_resting(one, one.slot))?;
        self.flush()
    }

    /// Against the resting bodies whose slots are before `end`.
    fn against_resting(&mut self, one: &'o Outline, end: u32) -> ControlFlow<()> {
        let trial = self.trial;
        self.against_tree(one, &trial.scene.boxes, &|slot| {
            trial.resting(slot).filter(|_| slot < end)
        })
    }

    fn against_tree(
        &mut self,
        one: &'o Outline,
        tree: &BoxTree,
        outline: &dyn Fn(u32) -> Option<&'o Outline>,
    ) -> ControlFlow<()> {
        tree.near(one.hull.bounds, self.cutoff, &mut |item, _| {
            outline(item).map_or(ControlFlow::Continue(()), |other| self.queue_pair(one, other))?;
            ControlFlow::Continue(self.cutoff)
        })
    }

    #[inline(always)]
    fn queue_pair(&mut self, one: &'o Outline, other: &'o Outline) -> ControlFlow<()> {
        self.queue(Row { one, others: std::slice::from_ref(other), near: 1 })
    }

    /// An empty row is taken back, which unlike leaving it out needs no guess of a branch.
    #[inline(always)]
    fn queue(&mut self, row: Row<'o>) -> ControlFlow<()> {
        let count = self.rows.len() + usize::from(row.near != 0);
        self.rows.push(row);
        self.rows.truncate(count);
        if count == MAX_ROWS { self.flush() } else { ControlFlow::Continue(()) }
    }

    /// Empties the queue.
    #[inline(never)]
    fn flush(&mut self) -> ControlFlow<()> {
        vectorized!(self.simd, {
            let mut next = 0;
            while let Some(first) = self.rows.get(next) {
                let (mut ones, mut others, mut count) = ([first.one; LANES], [first.one; LANES], 0);
                while let Some(row) = self.rows.get_mut(next).filter(|_| count < LANES) {
                    (ones[count], others[count]) =
                        (row.one, &row.others[row.near.trailing_zeros() as usize]);
                    row.near &= row.near - 1;
                    (count, next) = (count + 1, next + usize::from(row.near == 0));
                }
                let hulls = [ones.map(|one| &one.hull), others.map(|other| &other.hull)];
                let gaps = Hull::gaps(self.simd, hulls, self.is_swept, self.cutoff as f32);
                let mut live = LaneSet::first(count).within(gaps, self.cutoff as f32);
                while !live.is_empty() {
                    let lane = live.take_least(gaps);
                    self.offer([ones[lane], others[lane]], gaps.as_array()[lane])?;
                }
            }
            self.rows.clear();
            ControlFlow::Continue(())
        })
    }

    #[inline(always)]
    fn offer(&mut self, [one, other]: [&Outline; 2], gap: f32) -> ControlFlow<()> {
        let (Some(a), Some(b)) = (self.trial.outlined(one), self.trial.outlined(other)) else {
            unreachable!("an outline is of a body with geometry")
        };
        let candidate = Candidate::new(a, b, self.filter, gap);
        if candidate.is_left_out(self.filter) {
            return ControlFlow::Continue(());
        }
        match (self.visit)(&candidate) {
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
