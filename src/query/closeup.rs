//! A second proof for two parts whose gap is under the bend. It bounds the bend only along the
//! direction that parts them, and lets that direction turn. `docs/architecture.md` derives it.

use super::nearest::gap_along;
use crate::convex::{Convex, Core, Form, Goal, Part, separate};
use crate::math::Pose;
use crate::motion::{Carried, Motion, ScrewBounds, Screws, Swept, TaylorModel};
use glam::DVec3;
use std::cell::Cell;

/// Directions are found until the gaps along them are right to this share of the bend.
const ACCURACY: f64 = 1e-3;

/// An interval of a motion, in the frame of the body that is taken to be still.
pub struct Closeup {
    screws: Screws,
    taylor: TaylorModel,
    /// Take the mover from the middle to each end.
    ends: [Pose; 2],
    /// The last fixed direction that parted two parts. It often parts the next two.
    likely: Cell<DVec3>,
}

impl Closeup {
    /// `poses` and `taylor` are those of the middle of `times`.
    pub fn new(
        motion: &dyn Motion,
        mover: usize,
        times: [f64; 2],
        poses: &[Pose; 2],
        taylor: &TaylorModel,
    ) -> Option<Self> {
        let (frame, mut screws) = (&poses[1 - mover], Screws::still(taylor.half));
        motion.follow(times[0] + taylor.half, mover, &mut screws);
        screws.move_by(&frame.relative(&Pose::IDENTITY));
        let back = poses[mover].relative(frame);
        let ends = times.map(|time| {
            let poses = motion.poses(time);
            &poses[1 - mover].relative(&poses[mover]) * &back
        });
        let (taylor, likely) = (taylor.in_frame(frame), Cell::default());
        screws.is_whole().then_some(Self { screws, taylor, ends, likely })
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
        let accuracy = touch.max(ACCURACY * self.taylor.bend());
        let goal = Goal { near: room, far: f64::INFINITY, accuracy };
        let (swept, guess) =
            (Swept(&moving.core, &self.taylor), moving.core.centre() - still.core.centre());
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
        let (change, middle, half) = (last - first, 0.5 * (first + last), self.screws.half);
        let ScrewBounds { bound, along } = match *core {
            Core::Triangle(corners) => self.screws.bounds(&corners, 0.0, middle),
            Core::Posed { form, half, pose } => {
                let axis = pose.rotation.z_axis * half.z;
                let is_round = matches!(form, Form::Cylinder | Form::Cone);
                let radius = if is_round { half.x } else { half.truncate().length() };
                self.screws.bounds(&[pose.position - axis, pose.position + axis], radius, middle)
            }
        };
        let fastest = self.taylor.velocity_at(core.support(change.cross(self.taylor.angular)));
        let acceleration = along + 1.5 * change.length() * bound.acceleration;
        let bend = 0.5 * half * (change.dot(fastest) + acceleration * half);
        if bend < 0.0 { 0.0 } else { bend }
    }
}
