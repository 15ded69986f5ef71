//! The one advancement routine: it proves a motion clear, interval by interval. The parts that
//! spoil a proof are chased to their contact, if they have one; if not, the interval is halved.

use super::closeup::Closeup;
use super::envelope::{Cylinder, Envelope};
use super::hit::hits;
use super::inside::is_enclosed;
use super::pace::{INTERVAL_WORK, Pace};
use super::parting::Parting;
use super::proof::{Attempt, Chase, Interval, Proof};
use crate::ensure;
use crate::error::Result;
use crate::math::check_length;
use crate::motion::{Chain, Instant, Motion, Shifted};
use crate::shape::Tree;
use crate::walk::{Body, tolerance};
use glam::DVec3;

/// Work is counted in tests of two parts.
const MAX_WORK: u32 = 8_000_000;
/// Each pair of bodies brings this much, so that a large scene of easy pairs never runs out.
const PAIR_WORK: u32 = 16 * INTERVAL_WORK;
/// What the search for a move costs, beyond what its sweep brings.
const MOVE_WORK: u32 = 2 * PAIR_WORK;

/// Under a negative margin, each move is followed until the gap is this share of the smaller diagonal,
/// and is given up on if that is within `STALL` such gaps. Together they are the tolerance of a query.
const LEAST_ROOM: f64 = 1e-7;
const STALL: f64 = 4.0;

/// What a sweep is asked, and what is left of its allowance of work.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// How far above the margin the gap may be at the time reported; 0 for the default.
    tolerance: f64,
    /// Whether the first contact is wanted, or any.
    pub wants_first: bool,
    work_left: u32,
    /// How far the motion was proved when the work ran out.
    pub proved: f64,
    /// The last move that kept two bodies apart under a negative margin. It likely serves again.
    shift: DVec3,
}

impl Sweep {
    #[inline(always)]
    pub fn new(tolerance: f64, wants_first: bool) -> Result<Self> {
        Ok(Self {
            tolerance: check_length("tolerance", tolerance)?,
            wants_first,
            work_left: MAX_WORK,
            proved: 0.0,
            shift: DVec3::ZERO,
        })
    }

    /// For the next piece of a trajectory, which has an allowance of its own.
    pub fn restart(&mut self) {
        (self.work_left, self.proved) = (MAX_WORK, 0.0);
    }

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
            if serves { Ok(Some(last)) } else { afresh(parting, last) }
        })?;
        let poses = motion.poses(start);
        let touch =
            tolerance(Body::new(trees[0], &poses[0]), Body::new(trees[1], &poses[1]))?.touch;
        let room = LEAST_ROOM * trees[1 - body].diagonal + 8.0 * touch;
        let mut stalls = 0;
        while let Some(shift) = next {
            let from = self.proved;
            let mut leg = Self { tolerance: room, wants_first: true, shift, ..*self };
            leg.work_left = leg.work_left.saturating_sub(MOVE_WORK);
            let stop = leg.check_work().and_then(|()| {
                leg.run_apart(trees, &Shifted { motion, body, shift }, 0.0, [from, end])
            });
            *self = Self { tolerance: self.tolerance, wants_first: self.wants_first, ..leg };
            let Some(time) = stop? else { return Ok(None) };
            self.proved = time;
            let stall = time_to_travel(motion, 1 - body, time, STALL * room, end - start);
            stalls = if time - from > stall { 0 } else { stalls + 1 };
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

    fn check_work(&self) -> Result<()> {
        ensure!(
            self.work_left > 0,
            Limit,
            "the sweep ran out of work at time {}; the bodies turn too near each other for too long",
            self.proved
        );
        Ok(())
    }

    /// For a margin that is not negative.
    fn run_apart(
        &mut self,
        trees: [&Tree; 2],
        motion: &dyn Motion,
        margin: f64,
        [start, end]: [f64; 2],
    ) -> Result<Option<f64>> {
        let ask = |time: f64, test: &dyn Fn(Body, Body) -> Result<bool>| {
            let poses = motion.poses(time);
            test(Body::new(trees[0], &poses[0]), Body::new(trees[1], &poses[1]))
        };
        self.proved = start;
        // Most motions that hit do so at the end or in the middle.
        let samples = if self.wants_first { &[start][..] } else { &[end, 0.5 * (start + end)] };
        for &time in samples {
            if ask(time, &|a, b| hits(a, b, margin))? {
                return Ok(Some(time));
            }
        }
        let stop = self.advance(trees, motion, margin, start, end)?;
        // Where no surfaces meet, a point can still slip in or out of a solid by a welded crack.
        if !self.wants_first {
            return Ok(if stop.is_none() && ask(start, &is_enclosed)? {
                Some(start)
            } else {
                stop
            });
        }
        let (mut outside, mut inside) = (start, stop.unwrap_or(end));
        if !ask(inside, &is_enclosed)? {
            return Ok(stop);
        }
        while inside - outside > f64::EPSILON {
            let middle = 0.5 * (outside + inside);
            *(if ask(middle, &is_enclosed)? { &mut inside } else { &mut outside }) = middle;
        }
        Ok(Some(outside))
    }

    /// Proves the times from `start` to `end` free of contact between surfaces, or gives the stop.
    fn advance(
        &mut self,
        trees: [&Tree; 2],
        motion: &dyn Motion,
        margin: f64,
        start: f64,
        mut end: f64,
    ) -> Result<Option<f64>> {
        if trees[0].is_empty() || trees[1].is_empty() {
            return Ok(None);
        }
        self.work_left = (self.work_left + PAIR_WORK).min(MAX_WORK);
        let smaller = trees[0].diagonal.min(trees[1].diagonal);
        let allowed_gap = if self.tolerance > 0.0 { self.tolerance } else { 1e-4 * smaller };
        let (mut pace, mut stop) = (Pace::new(trees, end - start), None);
        while self.proved < end {
            self.check_work()?;
            if pace.envelope_is_due()
                && self.prove_by_envelope(trees, motion, margin, &pace, end)?
            {
                break;
            }
            let (until, mover) = (pace.until(self.proved, end), pace.mover);
            let half = 0.5 * (until - self.proved);
            let Instant { poses, drift } = motion.at(self.proved + half, half, mover);
            let bodies = [Body::new(trees[0], &poses[0]), Body::new(trees[1], &poses[1])];
            let tolerance = tolerance(bodies[0], bodies[1])?.along(drift.longest_way());
            let closeup = if pace.is_close() && drift.bend() > 0.0 {
                Closeup::new(motion, mover, [self.proved, until], &poses, &drift)
            } else {
                None
            };
            let interval = Interval {
                bodies,
                mover,
                drift: &drift,
                tolerance,
                allowance: pace.allowance(&drift),
                closeup: closeup.as_ref(),
                is_envelope: false,
            };
            let Attempt { proof, tests } = interval.prove(margin);
            self.work_left = self.work_left.saturating_sub(tests).saturating_sub(INTERVAL_WORK);
            pace.spend(tests);
            let blocker = match proof {
                Proof::Clear => {
                    self.proved = until;
                    pace.proved(tests);
                    continue;
                }
                Proof::Abandoned => {
                    pace.abandoned();
                    continue;
                }
                Proof::Blocked(blocker) => blocker,
            };
            // A point has no size to take a share of, and no gap is finer than the rounding.
            let allowed_gap = allowed_gap.max(8.0 * tolerance.touch);
            let overshoot = if self.wants_first { 0.0 } else { allowed_gap };
            let chase = blocker.chase(motion, mover, [self.proved, end], overshoot, tolerance);
            match chase {
                Chase::Contact(time) if !self.wants_first => return Ok(Some(time)),
                Chase::Contact(time) => {
                    let gap = 0.9 * allowed_gap - tolerance.touch;
                    let early = time_to_travel(motion, mover, time, gap, time - self.proved);
                    end = (time - early).max(self.proved);
                    stop = Some(end);
                    pace.shorten(0.75 * (end - self.proved));
                }
                Chase::Lost | Chase::Parting => pace.blocked(),
            }
            // Parts that block so short an interval are within the tolerance. Even so, those that are
            // moving apart are given up on only at the limit of precision.
            let shortest =
                if matches!(chase, Chase::Parting) { tolerance.touch } else { allowed_gap };
            let is_settled = drift.bend() <= 0.25 * tolerance.touch
                && 4.0 * half * drift.top_speed() <= shortest;
            if is_settled || half <= f64::EPSILON * self.proved {
                return Ok(Some(self.proved));
            }
        }
        Ok(stop)
    }

    /// Tries to prove all that is left up to `end` at once, with the envelope of either body.
    #[inline(never)]
    fn prove_by_envelope(
        &mut self,
        trees: [&Tree; 2],
        motion: &dyn Motion,
        margin: f64,
        pace: &Pace,
        end: f64,
    ) -> Result<bool> {
        let half = 0.5 * (end - self.proved);
        let Instant { poses, drift } = motion.at(self.proved + half, half, pace.mover);
        let bodies = [0, 1].map(|it| Body::new(trees[it], &poses[it]));
        let tolerance = tolerance(bodies[0], bodies[1])?.along(drift.longest_way());
        for mover in [pace.mover, 1 - pace.mover] {
            let mut chain = Chain::still(half);
            motion.follow(self.proved + half, mover, &mut chain);
            let Some(envelope) = Envelope::new(trees[mover], &poses[mover], &chain) else {
                continue;
            };
            let mut is_clear = |Cylinder { tree, pose, drift }: &Cylinder| {
                let (mut bodies, allowance) = (bodies, self.work_left);
                bodies[mover] = Body::new(tree, pose);
                let interval = Interval {
                    bodies,
                    mover,
                    drift,
                    tolerance,
                    allowance,
                    closeup: None,
                    is_envelope: true,
                };
                // The cylinder is rounded as it is made, and again as it is tested.
                let Attempt { proof, tests } = interval.prove(margin + tolerance.touch);
                self.work_left = self.work_left.saturating_sub(tests);
                matches!(proof, Proof::Clear)
            };
            if envelope.is_loosely_clear(&mut is_clear)
                || pace.may_measure(trees[mover]) && envelope.is_closely_clear(&mut is_clear)
            {
                self.proved = end;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// How long, up to `longest`, no point travels more than `length` either way from `time`.
fn time_to_travel(motion: &dyn Motion, mover: usize, time: f64, length: f64, longest: f64) -> f64 {
    let within =
        |half: f64| length / (motion.at(time, half, mover).drift.top_speed() + f64::MIN_POSITIVE);
    let guess = within(0.0).min(longest);
    guess.min(within(guess))
}
