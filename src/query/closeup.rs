//! A second proof for two parts whose gap is under the bend. It bounds the bend only along the
//! direction that parts them, and lets that direction turn. `docs/architecture.md` derives it.

use super::nearest::gap_along;
use crate::convex::{Convex, Core, Form, Goal, Part, separate};
use crate::math::Pose;
use crate::motion::{Bounds, Carried, Chain, Drift, Motion, Swept};
use glam::DVec3;
use std::cell::Cell;

/// Directions are found until the gaps along them are right to this share of the bend.
const ACCURACY: f64 = 1e-3;

/// An interval of a motion, in the frame of the body that is taken to be still.
pub struct Closeup {
    chain: Chain,
    drift: Drift,
    /// Take the mover from the middle to each end.
    ends: [Pose; 2],
    /// The last fixed direction that parted two parts. It often parts the next two.
    likely: Cell<DVec3>,
}

impl Closeup {
    /// `poses` and `drift` are those of the middle of `times`.
    pub fn new(
        motion: &dyn Motion,
        mover: usize,
        times: [f64; 2],
        poses: &[Pose; 2],
        drift: &Drift,
    ) -> Option<Self> {
        let (frame, mut chain) = (&poses[1 - mover], Chain::still(drift.half));
        motion.follow(times[0] + drift.half, mover, &mut chain);
        chain.move_by(&frame.relative(&Pose::IDENTITY));
        let back = poses[mover].relative(frame);
        let ends = times.map(|time| {
            let poses = motion.poses(time);
            &poses[1 - mover].relative(&poses[mover]) * &back
        });
        let (drift, likely) = (drift.in_frame(frame), Cell::default());
        chain.is_whole().then_some(Self { chain, drift, ends, likely })
    }

    /// True only if the parts, as they are at the middle, stay more than `room` apart.
    #[inline(never)]
    pub fn keeps_apart(&self, still: &Part, moving: &Part, room: f64, touch: f64) -> bool {
        let ends = self.ends.each_ref().map(|end| moving.moved(end));
        let holds = |normals: [DVec3; 2]| {
            let gaps = [0, 1].map(|end| gap_along(still, &ends[end], normals[end]) - room);
            // A gap sags below its chord by at most a parabola whose depth is the bend.
            gaps.iter().all(|&gap| gap > 0.0)
                && gaps[0].sqrt() + gaps[1].sqrt() > 2.0 * self.bend(&moving.core, normals).sqrt()
        };
        if let Some((normal, _)) = still.core.plane() {
            return holds([normal; 2]);
        }
        if self.likely.get() != DVec3::ZERO && holds([self.likely.get(); 2]) {
            return true;
        }
        let accuracy = touch.max(ACCURACY * self.drift.bend());
        let goal = Goal { near: room, far: f64::INFINITY, accuracy };
        let (swept, guess) =
            (Swept(&moving.core, &self.drift), moving.core.centre() - still.core.centre());
        let lines = separate(&still.core, &swept, guess, goal.grown(still.radius + moving.radius));
        if lines.has_normal() && holds([lines.normal; 2]) {
            self.likely.set(lines.normal);
            return true;
        }
        let nearest = |end: &Part| Some(still.separation(end, goal)).filter(|it| it.lower > room);
        nearest(&ends[1]).is_some_and(|last| {
            nearest(&ends[0]).is_some_and(|first| holds([first.normal, last.normal]))
        })
    }

    /// How far the gap can sag along a direction that goes evenly from one of `normals` to the other.
    fn bend(&self, core: &Core, [first, last]: [DVec3; 2]) -> f64 {
        let (change, middle, half) = (last - first, 0.5 * (first + last), self.chain.half);
        let Bounds { bound, along } = match *core {
            Core::Triangle(corners) => self.chain.bounds(&corners, 0.0, middle),
            Core::Posed { form, half, pose } => {
                let axis = pose.rotation.z_axis * half.z;
                let is_round = matches!(form, Form::Cylinder | Form::Cone);
                let radius = if is_round { half.x } else { half.truncate().length() };
                self.chain.bounds(&[pose.position - axis, pose.position + axis], radius, middle)
            }
        };
        let fastest = self.drift.velocity_at(core.support(change.cross(self.drift.angular)));
        let acceleration = along + 1.5 * change.length() * bound.acceleration;
        let bend = 0.5 * half * (change.dot(fastest) + acceleration * half);
        if bend < 0.0 { 0.0 } else { bend }
    }
}
