//! Motions over the times 0 to 1.

use crate::math::{Pose, sin_cos};
use crate::shape::Tree;
use crate::walk::{Drift, Screw};
use glam::{DQuat, DVec3};

/// Where two bodies are at a time, and how the mover drifts about then as the other sees it.
pub struct Instant {
    pub poses: [Pose; 2],
    pub drift: Drift,
}

pub trait Motion {
    /// `mover` is 0 or 1. The drift's bounds hold within `half` of `time`.
    fn at(&self, time: f64, half: f64, mover: usize) -> Instant;
}

/// A straight line and the shorter slerp.
#[derive(Clone, Copy, Debug)]
pub struct Glide {
    start: DQuat,
    /// At time 0, when its pivot is the start's position.
    screw: Screw,
}

impl Glide {
    #[inline(always)]
    pub fn still((pivot, start): (DVec3, DQuat)) -> Self {
        Self { start, screw: Screw { pivot, ..Screw::default() } }
    }

    pub fn new((from, start): (DVec3, DQuat), (to, end): (DVec3, DQuat)) -> Self {
        let mut screw =
            Screw { pivot: from, linear: to - from, speed: from.distance(to), ..Screw::default() };
        if start == end {
            return Self { start, screw };
        }
        let turn = end * start.conjugate();
        let sine = turn.xyz().length();
        if sine > 0.0 {
            screw.rate = 2.0 * sine.atan2(turn.w.abs());
            screw.angular =
                turn.xyz() * (if start.dot(end) < 0.0 { -screw.rate } else { screw.rate } / sine);
        }
        Self { start, screw }
    }

    pub fn is_still(&self) -> bool {
        self.screw.rate == 0.0 && self.screw.speed == 0.0
    }

    #[inline(always)]
    pub fn pose(&self, time: f64) -> Pose {
        let Screw { angular, rate, .. } = self.screw;
        let mut orientation = self.start;
        if rate > 0.0 && time > 0.0 {
            let (sine, cosine) = sin_cos(0.5 * rate * time);
            orientation = DQuat::from_vec4((angular * (sine / rate)).extend(cosine)) * self.start;
        }
        Pose::new(self.screw(time).pivot, orientation)
    }

    #[inline]
    pub fn screw(&self, time: f64) -> Screw {
        Screw { pivot: self.screw.pivot + self.screw.linear * time, ..self.screw }
    }
}

/// Two bodies that each glide.
pub struct FreeMotion<'a> {
    pub trees: [&'a Tree; 2],
    pub glides: [Glide; 2],
}

impl Motion for FreeMotion<'_> {
    fn at(&self, time: f64, half: f64, mover: usize) -> Instant {
        let poses = [self.glides[0].pose(time), self.glides[1].pose(time)];
        let mut drift = Drift::still(self.trees[mover], &poses[mover], half);
        drift.carried_by(&self.glides[mover].screw(time));
        drift.seen_from(&self.glides[1 - mover].screw(time));
        Instant { poses, drift }
    }
}
