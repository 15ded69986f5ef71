//! Free bodies, and what a proof asks of any two that move.

use super::{Carried, Rate, Screw, Screws, TaylorModel};
use crate::math::{Pose, sin_cos};
use crate::shape::Tree;
use glam::{DQuat, DVec3};

/// Where two bodies are at a time, and how the mover moves about then as the other sees it.
pub struct Snapshot {
    pub poses: [Pose; 2],
    pub taylor: TaylorModel,
}

pub trait Motion {
    /// `mover` is 0 or 1. The Taylor model's bounds hold within `half` of `time`.
    fn at(&self, time: f64, half: f64, mover: usize) -> Snapshot;

    fn poses(&self, time: f64) -> [Pose; 2];

    /// Adds what carries the mover at `time` to none so far, in the frame of the poses.
    fn follow(&self, time: f64, mover: usize, screws: &mut Screws);
}

/// A straight line and the shorter slerp.
#[derive(Clone, Copy, Debug)]
pub struct PosePath {
    start: DQuat,
    from: DVec3,
    travel: DVec3,
    /// Of unit length, unless `angle` is 0.
    axis: DVec3,
    angle: f64,
    distance: f64,
}

impl PosePath {
    #[inline(always)]
    pub fn still((from, start): (DVec3, DQuat)) -> Self {
        Self { start, from, travel: DVec3::ZERO, axis: DVec3::ZERO, angle: 0.0, distance: 0.0 }
    }

    pub fn new((from, start): (DVec3, DQuat), (to, end): (DVec3, DQuat)) -> Self {
        let slide =
            Self { travel: to - from, distance: from.distance(to), ..Self::still((from, start)) };
        let turn = end * start.conjugate();
        let sine = turn.xyz().length();
        if start == end || sine == 0.0 {
            return slide;
        }
        let axis = turn.xyz() / if start.dot(end) < 0.0 { -sine } else { sine };
        Self { axis, angle: 2.0 * sine.atan2(turn.w.abs()), ..slide }
    }

    #[inline(always)]
    pub fn is_still(&self) -> bool {
        self.angle == 0.0 && self.distance == 0.0
    }

    #[inline(always)]
    pub fn pose(&self, time: f64) -> Pose {
        let mut orientation = self.start;
        if self.angle > 0.0 && time > 0.0 {
            let (sine, cosine) = sin_cos(0.5 * self.angle * time);
            orientation = DQuat::from_vec4((self.axis * sine).extend(cosine)) * self.start;
        }
        Pose::new(self.screw(time).pivot, orientation)
    }

    #[inline(always)]
    pub fn screw(&self, time: f64) -> Screw {
        Screw {
            pivot: self.from + self.travel * time,
            axis: self.axis,
            angular: self.angle,
            turn: Rate::steady(self.angle),
            linear: self.travel,
            slide: Rate::steady(self.distance),
        }
    }
}

/// Two free bodies.
pub struct FreeMotion<'a> {
    pub trees: [&'a Tree; 2],
    pub pose_paths: [PosePath; 2],
}

impl FreeMotion<'_> {
    #[inline(always)]
    fn carry(&self, time: f64, mover: usize, carried: &mut impl Carried) {
        carried.carried_by(&self.pose_paths[mover].screw(time));
        carried.seen_from(&self.pose_paths[1 - mover].screw(time));
    }
}

impl Motion for FreeMotion<'_> {
    fn poses(&self, time: f64) -> [Pose; 2] {
        [self.pose_paths[0].pose(time), self.pose_paths[1].pose(time)]
    }

    fn at(&self, time: f64, half: f64, mover: usize) -> Snapshot {
        let poses = self.poses(time);
        let mut taylor = TaylorModel::still(self.trees[mover], &poses[mover], half);
        self.carry(time, mover, &mut taylor);
        Snapshot { poses, taylor }
    }

    fn follow(&self, time: f64, mover: usize, screws: &mut Screws) {
        self.carry(time, mover, screws);
    }
}
