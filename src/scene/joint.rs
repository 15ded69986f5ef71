//! How a joint's value places its link.

use crate::math::{Pose, sin_cos};
use crate::walk::Screw;
use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    Revolute,
    Continuous,
    Prismatic,
}

#[derive(Clone, Debug)]
pub(super) struct Axis {
    /// Of unit length, in the link's frame.
    direction: DVec3,
    slides: bool,
    origin: Pose,
    /// The link's rotation is `origin + sine * sin + versine * (1 - cos)` (Rodrigues).
    sine: DMat3,
    versine: DMat3,
    /// The slot of the joint that this one mimics.
    pub leader: Option<u32>,
    /// The slot, multiplier and offset of each joint that mimics this one.
    pub followers: Vec<(u32, f64, f64)>,
}

impl Axis {
    pub fn new(origin: Pose, kind: JointKind, direction: DVec3) -> Self {
        let cross = DMat3::from_cols(
            direction.cross(DVec3::X),
            direction.cross(DVec3::Y),
            direction.cross(DVec3::Z),
        );
        let sine = origin.rotation * cross;
        Self {
            direction,
            slides: kind == JointKind::Prismatic,
            origin,
            sine,
            versine: sine * cross,
            leader: None,
            followers: Vec::new(),
        }
    }

    /// The link's pose in its parent's frame.
    #[inline(always)]
    pub fn pose(&self, value: f64) -> Pose {
        if self.slides {
            return Pose { position: self.origin.apply(self.direction * value), ..self.origin };
        }
        let (sin, cos) = sin_cos(value);
        Pose {
            rotation: self.origin.rotation + self.sine * sin + self.versine * (1.0 - cos),
            ..self.origin
        }
    }

    /// The motion of a link at `pose` whose joint changes at `rate`.
    #[inline(always)]
    pub fn screw(&self, pose: &Pose, rate: f64) -> Screw {
        let (along, still) = (
            pose.rotation * self.direction * rate,
            Screw { pivot: pose.position, ..Screw::default() },
        );
        if self.slides {
            Screw { linear: along, speed: rate.abs(), ..still }
        } else {
            Screw { angular: along, rate: rate.abs(), ..still }
        }
    }
}
