//! The one advancement routine: it proves a motion clear, interval by interval.
//!
//! An interval is proved when no part of the mover, swept along its straight lines and grown by
//! the bend, comes within the margin. Because that test follows each part's own direction, a long
//! slide at a tiny gap is one interval. The parts that spoil a proof are chased to their contact,
//! if they have one; if not, the interval is halved.

use super::pace::Pace;
use super::{FreeMotion, Instant, Motion, hits};
use crate::convex::{Goal, Part, Separation, separate};
use crate::ensure;
use crate::error::Result;
use crate::math::{Tolerance, check_length};
use crate::shape::Tree;
use crate::walk::{Body, Drift, Pair, Swept, Walked, for_each_pair, tolerance};
use std::ops::ControlFlow;

/// The most intervals that one call tries.
const MAX_INTERVALS: u32 = 500_000;
const MAX_CHASE_STEPS: usize = 10;

/// What a sweep is asked, and what is left of its allowance of work.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// How far above the margin the gap may be at the time reported; 0 for the default.
    tolerance: f64,
    /// Whether the first contact is wanted, or any.
    pub wants_first: bool,
    intervals: u32,
    /// How far the motion was proved when the work ran out.
    pub proved: f64,
}

/// A time at which the gap is within the tolerance of the margin. If the first contact was wanted,
/// the motion is proved up to it.
#[derive(Clone, Copy, Debug)]
pub struct Stop(pub f64);

/// The two parts that spoiled a proof, each in its own body's frame, and the margin between them.
struct Blocker {
    parts: [Part; 2],
    margin: f64,
}

pub fn sweep(motion: &FreeMotion, margin: f64, sweep: &mut Sweep) -> Result<Option<Stop>> {
    for &time in sweep.samples() {
        let poses = motion.glides.each_ref().map(|glide| glide.pose(time));
        if hits(
            Body::new(motion.trees[0], &poses[0]),
            Body::new(motion.trees[1], &poses[1]),
            margin,
        )? {
            return Ok(Some(Stop(time)));
        }
    }
    sweep.advance(motion.trees, motion, margin, 0.0, 1.0)
}

impl Sweep {
    pub fn new(tolerance: f64, wants_first: bool) -> Result<Self> {
        Ok(Self {
            tolerance: check_length("tolerance", tolerance)?,
            wants_first,
            intervals: MAX_INTERVALS,
            proved: 0.0,
        })
    }

    /// Times to try first. While no surfaces meet, what is inside a solid stays inside, so any one
    /// time settles that; and most motions that hit do so at the end or in the middle.
    pub fn samples(&self) -> &'static [f64] {
        if self.wants_first { &[0.0] } else { &[1.0, 0.5] }
    }

    /// Proves the times from `start` to `end` free of contact between surfaces.
    pub fn advance(
        &mut self,
        trees: [&Tree; 2],
        motion: &dyn Motion,
        margin: f64,
        start: f64,
        mut end: f64,
    ) -> Result<Option<Stop>> {
        self.proved = start;
        if trees[0].is_empty() || trees[1].is_empty() {
            return Ok(None);
        }
        // The larger body does the seeing, since the bounds grow with the mover's size.
        let mover = usize::from(trees[1].diagonal <= trees[0].diagonal);
        let allowed_gap =
            if self.tolerance > 0.0 { self.tolerance } else { 1e-4 * trees[mover].diagonal };
        let (mut pace, mut stop) = (Pace::new(trees, end - start), None);
        while self.proved < end {
            ensure!(
                self.intervals > 0,
                Limit,
                "the sweep gave up after {MAX_INTERVALS} intervals; the bodies turn too near each other for too long"
            );
            self.intervals -= 1;
            let until = pace.until(self.proved, end);
            let half = 0.5 * (until - self.proved);
            let Instant { poses, drift } = motion.at(self.proved + half, half, mover);
            let bodies = [Body::new(trees[0], &poses[0]), Body::new(trees[1], &poses[1])];
            let tolerance = tolerance(bodies[0], bodies[1])?.along(drift.top_speed());
            // A point has no size to take a share of, and no gap is finer than the rounding.
            let allowed_gap = allowed_gap.max(8.0 * tolerance.touch);
            let blocker =
                match prove(bodies, &drift, mover, margin, tolerance, pace.allowance(&drift)) {
                    Proof::Clear(tests) => {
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
            let overshoot = if self.wants_first { 0.0 } else { allowed_gap };
            match blocker.chase(motion, mover, [self.proved, end], overshoot, tolerance) {
                Some(contact) if !self.wants_first => return Ok(Some(Stop(contact))),
                Some(contact) => {
                    end = back_off(
                        motion,
                        mover,
                        contact,
                        self.proved,
                        0.9 * allowed_gap - tolerance.touch,
                    );
                    stop = Some(Stop(end));
                    pace.shorten(0.75 * (end - self.proved));
                }
                None => pace.shorten(half),
            }
            let is_settled = drift.bend() <= 0.25 * tolerance.touch
                && 4.0 * half * drift.top_speed() <= allowed_gap;
            if is_settled || half <= f64::EPSILON * self.proved {
                return Ok(Some(Stop(self.proved)));
            }
        }
        Ok(stop)
    }
}

/// The earliest time since `start` from which nothing travels more than `allowed_gap` by `contact`.
fn back_off(motion: &dyn Motion, mover: usize, contact: f64, start: f64, allowed_gap: f64) -> f64 {
    let within = |half: f64| {
        allowed_gap.max(0.0)
            / (motion.at(contact, half, mover).drift.top_speed() + f64::MIN_POSITIVE)
    };
    let guess = within(0.0).min(contact - start);
    (contact - guess.min(within(guess))).max(start)
}

enum Proof {
    /// After this many tests of parts.
    Clear(u32),
    /// The interval is too long to be worth proving whole.
    Abandoned,
    Blocked(Blocker),
}

/// Gives up after `allowance` tests of parts; with 0, as soon as a tree would have to be opened.
fn prove(
    bodies: [Body; 2],
    drift: &Drift,
    mover: usize,
    margin: f64,
    tolerance: Tolerance,
    allowance: u32,
) -> Proof {
    let (mut blocker, mut tests) = (None, 0);
    let mut test = |pair: &Pair, margin: f64| {
        let (drift, guest_moves) =
            (drift.in_frame(pair.host.pose), (mover == 1) != pair.is_swapped);
        // Half of `touch`, so that a start which is only just clear can still be proved to move away.
        let threshold = margin + drift.bend() + 0.5 * tolerance.touch;
        let walked = pair.walk_swept(margin, &drift, guest_moves, allowance == 0, &mut |slots| {
            tests += 1;
            if tests > allowance.max(1) {
                return ControlFlow::Break(());
            }
            let [host, guest] = pair.parts(slots);
            let (still, moving) = if guest_moves { (&host, &guest) } else { (&guest, &host) };
            if swept_gap(still, moving, &drift, Goal::decide(threshold, 0.1 * tolerance.touch))
                > threshold
            {
                return ControlFlow::Continue(margin.into());
            }
            let members = pair.ordered([(pair.host, slots[0]), (pair.guest, slots[1])]);
            let parts = [0, 1].map(|i| {
                members[i]
                    .0
                    .tree
                    .part(members[i].1, Some(&bodies[i].pose.relative(members[i].0.pose)))
            });
            blocker = Some(Blocker { parts, margin });
            ControlFlow::Break(())
        });
        if walked == Walked::Stopped {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(walked)
        }
    };
    let reach = margin + drift.top_speed() * drift.half;
    let flow = for_each_pair(bodies[0], bodies[1], tolerance, reach, |pair| {
        if test(pair, margin)? == Walked::Apart {
            return ControlFlow::Continue(reach);
        }
        // A small body could enter a nearly closed shell by a hole, touching only its lid.
        let members = pair.ordered([pair.host, pair.guest]);
        for holder in 0..2 {
            if let Some(caps) = members[holder]
                .tree
                .solid_that_fits(members[1 - holder].tree)
                .and_then(|solid| solid.caps.as_deref())
            {
                let mut lidded = members;
                lidded[holder].tree = caps;
                test(&Pair::new(lidded[0], lidded[1], tolerance), 0.0)?;
            }
        }
        ControlFlow::Continue(reach)
    });
    if flow.is_continue() {
        Proof::Clear(tests)
    } else {
        blocker.map_or(Proof::Abandoned, Proof::Blocked)
    }
}

/// A lower bound on the distance from `still` to the hull of the straight lines of `moving`.
fn swept_gap(still: &Part, moving: &Part, drift: &Drift, goal: Goal) -> f64 {
    let (swept, radii) = (Swept(&moving.core, drift), still.radius + moving.radius);
    let separation = match still.core.plane() {
        Some((normal, origin)) => Separation::from_plane(normal, origin, &swept),
        None => separate(
            &still.core,
            &swept,
            moving.core.centre() - still.core.centre(),
            goal.grown(radii),
        ),
    };
    separation.lower - radii
}

impl Blocker {
    /// A time at which the two parts really are within the margin, by Newton's method. It proves nothing.
    fn chase(
        &self,
        motion: &dyn Motion,
        mover: usize,
        [start, end]: [f64; 2],
        mut overshoot: f64,
        tolerance: Tolerance,
    ) -> Option<f64> {
        let (mut time, mut accuracy) = (start, 1e3 * tolerance.accuracy);
        for step in 0..MAX_CHASE_STEPS {
            let Instant { poses, drift } = motion.at(time, 0.0, mover);
            let frame = &poses[1 - mover];
            let moving = self.parts[mover].moved(&frame.relative(&poses[mover]));
            let goal = Goal { near: self.margin, far: f64::INFINITY, accuracy };
            let separation = self.parts[1 - mover].separation(&moving, goal);
            let gap = separation.distance - self.margin;
            if gap <= 0.5 * tolerance.touch {
                return Some(time);
            }
            // Aiming past the contact ends the chase at once, unless the parts are too thin for it.
            let has_passed = step > 0 && gap <= 2.0 * overshoot;
            if has_passed {
                overshoot = 0.0;
            }
            let closing =
                -separation.normal.dot(drift.in_frame(frame).velocity_at(separation.point_b()));
            time += (gap + overshoot) / closing;
            accuracy = (1e-2 * gap).min(accuracy).max(tolerance.touch);
            if !((closing > 0.0 || has_passed) && (start..=end).contains(&time)) {
                break;
            }
        }
        None
    }
}
