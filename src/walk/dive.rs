//! The parts of two meshes that touch, depth first. It goes down to the likeliest child before it
//! looks at the others, which finds a hit in half the tests that `descent` takes.
//!
//! A step waits twice as long for its results as it takes to issue. So the next is chosen without
//! them, and two ways down take turns.

use super::frame::Frame;
use super::gauge::Gauge;
use super::steps::{
    BOX_LEAF, BOX_NODE, MAX_DEPTH, Meshes, Place, Step, StepKind, TRIANGLE_LEAF, TRIANGLE_NODE,
};
use super::visit::{Visit, outcome};
use super::{TOUCHING, Walked};
use crate::math::lanes::{LANES, LaneSet, Lanes, out_of_line};
use fearless_simd::prelude::*;
use std::hint::black_box;
use std::ops::ControlFlow;

/// What is left to do of one step's results.
#[derive(Clone, Copy, Default)]
struct Row {
    /// The step to its first lane, before any swap.
    first: Step,
    live: LaneSet,
    swaps: LaneSet,
    /// The nearest of all its lanes. To wait for the live ones would take longer than it saves.
    likeliest: u8,
}

impl Row {
    #[inline(always)]
    fn step(&self, lane: u32) -> Step {
        let step = Step { opened: Place(self.first.opened.0 + lane), ..self.first };
        step.swapped_if(self.swaps.0 >> lane & 1 != 0)
    }
}

/// Neither a push nor a pop branches on what a step found.
struct Stack<'a> {
    /// Each of the two ways down leaves at most a row for each depth. One more is written and dropped.
    rows: &'a mut [Row; 2 * MAX_DEPTH + 1],
    count: usize,
}

impl Stack<'_> {
    #[inline(always)]
    fn push(&mut self, row: Row) {
        self.rows[self.count] = row;
        self.count += usize::from(!row.live.is_empty());
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Step> {
        let row = self.rows.get_mut(self.count.wrapping_sub(1))?;
        let from = u32::from(row.likeliest);
        let twice = u32::from(row.live.0) * 0x101;
        let lane = ((twice >> from).trailing_zeros() + from) % LANES as u32;
        row.live.0 &= !(1u32 << lane) as u8;
        self.count -= usize::from(row.live.is_empty());
        Some(row.step(lane))
    }
}

#[inline(always)]
pub fn dive<S: Simd>(simd: S, frame: Frame, cutoff: f64, visit: &mut Visit) -> Walked {
    let gauge = &mut Gauge::<Lanes<S>, TOUCHING>::new(simd, frame, cutoff);
    if gauge.are_roots_apart() {
        return Walked::Apart;
    }
    // From memory, a side is picked by its address and not by a branch.
    outcome(out_of_line(
        simd,
        #[inline(always)]
        || black_box(&Meshes::new(gauge)).dive(visit),
    ))
}

impl<S: Simd> Meshes<'_, '_, Lanes<S>, TOUCHING> {
    #[inline(always)]
    fn dive(&self, visit: &mut Visit) -> ControlFlow<()> {
        let mut stack = Stack { rows: &mut [Row::default(); _], count: 0 };
        let mut step = self.roots();
        loop {
            let row = match step.kind() {
                BOX_NODE => self.row::<BOX_NODE>(step),
                BOX_LEAF => self.row::<BOX_LEAF>(step),
                TRIANGLE_NODE => self.row::<TRIANGLE_NODE>(step),
                _ => {
                    let row = self.row::<TRIANGLE_LEAF>(step);
                    for lane in row.live {
                        #[cfg(test)]
                        super::frame::WORK.set(super::frame::WORK.get() + 1);
                        visit(row.step(lane as u32).slots())?;
                    }
                    Row::default()
                }
            };
            let next = stack.pop();
            stack.push(row);
            let Some(next) = next.or_else(|| stack.pop()) else { return ControlFlow::Continue(()) };
            step = next;
        }
    }

    #[inline(always)]
    fn row<const KIND: StepKind>(&self, step: Step) -> Row {
        // From memory, filling the lanes with a number takes no arithmetic unit.
        let (kept, fetched) = (self.place::<KIND>(step.kept), self.fetch::<KIND>(step));
        let tested = self.test::<KIND, _>(
            [black_box(&kept); 2],
            [&fetched; 2],
            #[inline(always)]
            |squared| fetched.lanes.about_least(squared),
        );
        let live = fetched.lanes.within(tested.gaps, self.gauge.cutoff);
        Row {
            first: fetched.first,
            live,
            swaps: LaneSet(tested.swaps.to_bitmask() as u8),
            likeliest: tested.order,
        }
    }
}
