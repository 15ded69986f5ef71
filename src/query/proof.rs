//! The proof of one interval of a motion, and the chase of the parts that spoil one.
//!
//! An interval is proved when no part of the mover, swept along its straight lines and grown by
//! the bend, comes within the margin. Because that follows each part's own direction, a long slide
//! at a tiny gap is one interval.

use super::closeup::Closeup;
use crate::convex::{Core, Form, Goal, Part, Primitive, Separation, separate};
use crate::math::{Pose, Tolerance};
use crate::motion::{Motion, Snapshot, Swept, TaylorModel};
use crate::walk::{Body, Bottom, Pair, Role, Walked, for_each_pair};
use std::ops::ControlFlow;

/// Newton's method needs few steps. Where it has not ended by then, the interval is halved.
const MAX_CHASE_STEPS: usize = 10;

pub struct Attempt {
    pub proof: Proof,
    /// How many pairs of parts it tested.
    pub tests: u32,
}

#[expect(clippy::large_enum_variant, reason = "queries may not allocate")]
pub enum Proof {
    Clear,
    /// The interval is too long to be worth proving whole.
    Abandoned,
    Blocked(Blocker),
}

/// The two parts that spoiled a proof, each in its own body's frame, and the margin between them.
pub struct Blocker {
    parts: [Part; 2],
    margin: f64,
}

pub enum Chase {
    /// A time at which the parts really are within the margin.
    Contact(f64),
    /// They close in at first, but no contact was found.
    Lost,
    Parting,
}

/// Two bodies at the middle of an interval.
pub struct Interval<'a> {
    pub bodies: [Body<'a>; 2],
    pub mover: usize,
    pub taylor: &'a TaylorModel,
    pub tolerance: Tolerance,
    /// How many tests of parts to make; with 0, no tree is opened.
    pub allowance: u32,
    /// Gives parts that fail a second chance.
    pub closeup: Option<&'a Closeup>,
    /// Whether the mover is the envelope of a body, whose seeds may be anywhere in it.
    pub is_envelope: bool,
}

impl Interval<'_> {
    pub fn prove(&self, margin: f64) -> Attempt {
        let mut attempt = Attempt { proof: Proof::Clear, tests: 0 };
        let reach = margin + self.taylor.top_speed() * self.taylor.half;
        let _ = for_each_pair(self.bodies[0], self.bodies[1], self.tolerance, reach, |pair| {
            if self.test(pair, margin, None, &mut attempt)? == Walked::Apart {
                return ControlFlow::Continue(reach);
            }
            // A small piece could get inside a nearly closed shell by a hole, its seed crossing the lid.
            let members = pair.ordered([pair.host, pair.visitor]);
            for (holder, other) in [(0, 1), (1, 0)] {
                let solid = members[holder].tree.solid_that_fits(members[other].tree);
                if let Some(caps) = solid.and_then(|solid| solid.caps.as_deref()) {
                    let mut lidded = members;
                    lidded[holder].tree = caps;
                    self.test(
                        &Pair::new(lidded[0], lidded[1], self.tolerance),
                        0.0,
                        (!self.is_envelope).then_some(other),
                        &mut attempt,
                    )?;
                }
            }
            ControlFlow::Continue(reach)
        });
        attempt
    }

    /// Of the body `seeds_of`, only the seeds count.
    fn test(
        &self,
        pair: &Pair,
        margin: f64,
        seeds_of: Option<usize>,
        Attempt { proof, tests }: &mut Attempt,
    ) -> ControlFlow<(), Walked> {
        let (taylor, touch) = (self.taylor.in_frame(pair.host.pose), self.tolerance.touch);
        let bottom = if self.allowance == 0 { Bottom::Roots } else { Bottom::Parts };
        let mover = pair.ordered([Role::Host, Role::Visitor])[self.mover];
        // Half of `touch`, so that a start which is only just clear can still be proved to move away.
        let goal = Goal::decide(margin + taylor.bend() + 0.5 * touch, 0.1 * touch);
        let walked = pair.walk_swept(margin, &taylor, mover, bottom, &mut |slots| {
            let mut parts = pair.ordered(pair.parts(slots));
            if let Some(side) = seeds_of {
                let tree = pair.ordered([pair.host.tree, pair.visitor.tree])[side];
                if !tree.is_seed(pair.ordered(slots)[side]) {
                    return ControlFlow::Continue(margin.into());
                }
                parts[side] = Primitive::sphere(0.0).at(Pose::at(parts[side].seed_point()));
            }
            if *tests >= self.allowance.max(1) {
                return ControlFlow::Break(());
            }
            *tests += 1;
            if swept_gap(&parts[1 - self.mover], &parts[self.mover], &taylor, goal) > goal.far {
                return ControlFlow::Continue(margin.into());
            }
            if let Some(closeup) = self.closeup {
                let frame = self.bodies[1 - self.mover].pose.relative(pair.host.pose);
                let [still, moving] = [1 - self.mover, self.mover].map(|i| parts[i].moved(&frame));
                if closeup.keeps_apart(&still, &moving, margin + 0.5 * touch, touch) {
                    return ControlFlow::Continue(margin.into());
                }
            }
            let parts =
                [0, 1].map(|i| parts[i].moved(&self.bodies[i].pose.relative(pair.host.pose)));
            *proof = Proof::Blocked(Blocker { parts, margin });
            ControlFlow::Break(())
        });
        if walked != Walked::Stopped {
            return ControlFlow::Continue(walked);
        }
        if matches!(proof, Proof::Clear) {
            *proof = Proof::Abandoned;
        }
        ControlFlow::Break(())
    }
}

/// A lower bound on the distance from `still` to the hull of the straight lines of `moving`.
fn swept_gap(still: &Part, moving: &Part, taylor: &TaylorModel, goal: Goal) -> f64 {
    let (swept, radii) = (Swept(&moving.core, taylor), still.radius + moving.radius);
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
    /// Looks for a contact by Newton's method. It proves nothing.
    pub fn chase(
        &self,
        motion: &dyn Motion,
        mover: usize,
        [start, end]: [f64; 2],
        mut overshoot: f64,
        tolerance: Tolerance,
    ) -> Chase {
        // A rough distance is too long, and so shows no false contact; but an ellipsoid's is too short.
        let has_ellipsoid = self
            .parts
            .iter()
            .any(|it| matches!(it.core, Core::Posed { form: Form::Ellipsoid, .. }));
        let mut accuracy = if has_ellipsoid { tolerance.touch } else { 1e3 * tolerance.accuracy };
        let mut time = start;
        for step in 0..MAX_CHASE_STEPS {
            let Snapshot { poses, taylor } = motion.at(time, 0.0, mover);
            let frame = &poses[1 - mover];
            let moving = self.parts[mover].moved(&frame.relative(&poses[mover]));
            let goal = Goal { near: self.margin, far: f64::INFINITY, accuracy };
            let separation = self.parts[1 - mover].separation(&moving, goal);
            let gap = separation.distance - self.margin;
            if gap <= 0.5 * tolerance.touch {
                return Chase::Contact(time);
            }
            // Aiming past the contact ends the chase at once, unless the parts are too thin for it.
            let has_passed = step > 0 && gap <= 2.0 * overshoot;
            if has_passed {
                overshoot = 0.0;
            }
            let closing =
                -separation.normal.dot(taylor.in_frame(frame).velocity_at(separation.point_b()));
            time += (gap + overshoot) / closing;
            // The next step need only be measured to a hundredth of this one.
            accuracy = (1e-2 * gap).min(accuracy).max(tolerance.touch);
            if !((closing > 0.0 || has_passed) && (start..=end).contains(&time)) {
                return if step == 0 && closing <= 0.0 { Chase::Parting } else { Chase::Lost };
            }
        }
        Chase::Lost
    }
}
