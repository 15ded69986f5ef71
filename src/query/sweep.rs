//! The one advancement routine: it proves a motion clear, interval by interval. The parts that
//! spoil a proof are chased to their contact, if they have one; if not, the interval is halved.

use super::closeup::Closeup;
use super::envelope::{Cylinder, Envelope};
use super::hit::hits;
use super::inside::is_enclosed;
use super::pace::{INTERVAL_WORK, Pace};
use super::proof::{Attempt, Chase, Interval, Proof};
use crate::ensure;
use crate::error::Result;
use crate::math::check_length;
use crate::motion::{Motion, Screws, Snapshot};
use crate::shape::Tree;
use crate::walk::{Body, tolerance};
use glam::DVec3;

/// Work is counted in tests of two parts.
const MAX_WORK: u32 = 8_000_000;
/// Each pair of bodies brings this much, so that a large scene of easy pairs never runs out.
pub(super) const PAIR_WORK: u32 = 16 * INTERVAL_WORK;

/// What a sweep is asked, and what is left of its allowance of work.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// How far above the margin the gap may be at the time reported; 0 for the default.
    pub(super) tolerance: f64,
    /// Whether the first contact is wanted, or any.
    pub wants_first: bool,
    /// Whether a scene gives the nearest points at the stop.
    pub wants_contact: bool,
    pub(super) work_left: u32,
    /// How far the motion was proved when the work ran out.
    pub proved: f64,
    /// The last move that kept two bodies apart under a negative margin. It likely serves again.
    pub(super) shift: DVec3,
}

impl Sweep {
    /// One that wants only a yes or a no.
    #[inline(always)]
    pub fn new(tolerance: f64) -> Result<Self> {
        Ok(Self {
            tolerance: check_length("tolerance", tolerance)?,
            wants_first: false,
            wants_contact: false,
            work_left: MAX_WORK,
            proved: 0.0,
            shift: DVec3::ZERO,
        })
    }

    /// For the next piece of a trajectory, which has an allowance of its own.
    pub fn restart(&mut self) {
        (self.work_left, self.proved) = (MAX_WORK, 0.0);
    }

    pub(super) fn check_work(&self) -> Result<()> {
        ensure!(
            self.work_left > 0,
            Limit,
            "the sweep ran out of work at time {}; the bodies turn too near each other for too long",
            self.proved
        );
        Ok(())
    }

    /// `run`, for a margin that is not negative.
    pub(super) fn run_apart(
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
        // The default that the header gives.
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
            let Snapshot { poses, taylor } = motion.at(self.proved + half, half, mover);
            let bodies = [Body::new(trees[0], &poses[0]), Body::new(trees[1], &poses[1])];
            let tolerance = tolerance(bodies[0], bodies[1])?.along(taylor.longest_way());
            let closeup = if pace.is_close() && taylor.bend() > 0.0 {
                Closeup::new(motion, mover, [self.proved, until], &poses, &taylor)
            } else {
                None
            };
            let interval = Interval {
                bodies,
                mover,
                taylor: &taylor,
                tolerance,
                allowance: pace.allowance(&taylor),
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
                    // A tenth is kept in hand for the error in the chase.
                    let gap = 0.9 * allowed_gap - tolerance.touch;
                    let early = time_to_travel(motion, mover, time, gap, time - self.proved);
                    end = (time - early).max(self.proved);
                    stop = Some(end);
                    // The stretch next to the contact is the hardest, so it gets a short interval of its own.
                    pace.shorten(0.75 * (end - self.proved));
                }
                Chase::Lost | Chase::Parting => pace.blocked(),
            }
            // Parts that block so short an interval are within the tolerance. Even so, those that are
            // moving apart are given up on only at the limit of precision.
            let shortest =
                if matches!(chase, Chase::Parting) { tolerance.touch } else { allowed_gap };
            let is_settled = taylor.bend() <= 0.25 * tolerance.touch
                && 4.0 * half * taylor.top_speed() <= shortest;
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
        let Snapshot { poses, taylor } = motion.at(self.proved + half, half, pace.mover);
        let bodies = [0, 1].map(|it| Body::new(trees[it], &poses[it]));
        let tolerance = tolerance(bodies[0], bodies[1])?.along(taylor.longest_way());
        for mover in [pace.mover, 1 - pace.mover] {
            let mut screws = Screws::still(half);
            motion.follow(self.proved + half, mover, &mut screws);
            let Some(envelope) = Envelope::new(trees[mover], &poses[mover], &screws) else {
                continue;
            };
            let mut is_clear = |Cylinder { tree, pose, taylor }: &Cylinder| {
                let (mut bodies, allowance) = (bodies, self.work_left);
                bodies[mover] = Body::new(tree, pose);
                let interval = Interval {
                    bodies,
                    mover,
                    taylor,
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
pub(super) fn time_to_travel(
    motion: &dyn Motion,
    mover: usize,
    time: f64,
    length: f64,
    longest: f64,
) -> f64 {
    let within =
        |half: f64| length / (motion.at(time, half, mover).taylor.top_speed() + f64::MIN_POSITIVE);
    let guess = within(0.0).min(longest);
    guess.min(within(guess))
}
