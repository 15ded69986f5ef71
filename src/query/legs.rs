//! A sweep under a margin of either sign. A negative one is proved in legs: over each, one move
//! keeps the bodies apart.

use super::parting::Parting;
use super::sweep::{PAIR_WORK, Sweep, time_to_travel};
use crate::error::Result;
use crate::motion::{Motion, Shifted};
use crate::shape::Tree;
use crate::walk::{Body, tolerance};
use glam::DVec3;

/// What the search for a move costs, beyond what its sweep brings.
const MOVE_WORK: u32 = 2 * PAIR_WORK;

/// Under a negative margin, each move is followed until the gap is this share of the longest move.
const ROUGH_GAP: f64 = 0.25;
/// Once that gets no farther, it is this share of the smaller diagonal. A move stalls if it gets no
/// farther than `STALL` gaps, which is then about the tolerance of a query.
const FINE_GAP: f64 = 1e-7;
const STALL: f64 = 4.0;

impl Sweep {
    /// A time between `start` and `end` at which the gap is within the tolerance of the margin, if
    /// there is one. If the first contact is wanted, the motion is proved up to it.
    #[inline(always)]
    pub fn run(
        &mut self,
        trees: [&Tree; 2],
        motion: &dyn Motion,
        margin: f64,
        times: [f64; 2],
    ) -> Result<Option<f64>> {
        if margin < 0.0 {
            self.run_shifted(trees, motion, -margin, times)
        } else {
            self.run_apart(trees, motion, margin, times)
        }
    }

    /// For a negative margin. The larger body is moved by at most `longest` in its own frame, and
    /// that motion is proved as far as it goes. There another move takes over, if there is one.
    #[inline(never)]
    fn run_shifted(
        &mut self,
        trees: [&Tree; 2],
        motion: &dyn Motion,
        longest: f64,
        [start, end]: [f64; 2],
    ) -> Result<Option<f64>> {
        self.proved = start;
        let body = usize::from(trees[1].diagonal > trees[0].diagonal);
        // Finds a move at a time. `find` works in the frame of the poses.
        let choose = |time, shift, find: &dyn Fn(&Parting, DVec3) -> Result<Option<DVec3>>| {
            let poses = motion.poses(time);
            let [a, b] = [1 - body, body].map(|it| Body::new(trees[it], &poses[it]));
            let found = find(&Parting { a, b, longest }, b.pose.rotation * shift)?;
            Result::Ok(found.map(|shift| b.pose.unrotate(shift)))
        };
        let afresh =
            |parting: &Parting, _| parting.any()?.map(|it| parting.roomiest(it)).transpose();
        let mut next = choose(start, self.shift.clamp_length_max(longest), &|parting, last| {
            let serves = last != DVec3::ZERO && parting.is_clear_after(last)?;
            if serves { Ok(Some(last)) } else { parting.any() }
        })?;
        let poses = motion.poses(start);
        let touch =
            tolerance(Body::new(trees[0], &poses[0]), Body::new(trees[1], &poses[1]))?.touch;
        let fine_gap = FINE_GAP * trees[1 - body].diagonal + 8.0 * touch;
        let (mut gap, mut stalls) = (fine_gap.max(ROUGH_GAP * longest), 0);
        while let Some(shift) = next {
            let from = self.proved;
            let mut leg = Self { tolerance: gap, wants_first: true, shift, ..*self };
            leg.work_left = leg.work_left.saturating_sub(MOVE_WORK);
            let stop = leg.check_work().and_then(|()| {
                leg.run_apart(trees, &Shifted { motion, body, shift }, 0.0, [from, end])
            });
            *self = Self { tolerance: self.tolerance, wants_first: self.wants_first, ..leg };
            let Some(time) = stop? else { return Ok(None) };
            self.proved = time;
            let stall = time_to_travel(motion, 1 - body, time, STALL * gap, end - start);
            stalls = if time - from > stall { 0 } else { stalls + 1 };
            if stalls == 2 && gap > fine_gap {
                (gap, stalls) = (fine_gap, 0);
            }
            next = match stalls {
                // After a stall at the start, the move may only have been a poor one.
                0 | 1 => choose(time, shift, &|parting, last| parting.roomiest(last).map(Some))?,
                // No move near this one will do, but quite another may.
                2 => choose(end.min(time + 2.0 * stall), shift, &afresh)?,
                _ => None,
            };
        }
        Ok(Some(self.proved))
    }
}
