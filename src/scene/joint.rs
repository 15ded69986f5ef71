//! How a joint's value places its link.

use crate::math::{Affine, Pose, sin_cos};
use crate::walk::Screw;
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    Revolute,
    Continuous,
    Prismatic,
}

#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Axis {
    /// The link's pose is `origin + sine * sin + versine * (1 - cos)` (Rodrigues). For a slide,
    /// `sine` holds only a position, which goes by the value itself.
    origin: Affine,
    sine: Affine,
    versine: Affine,
    /// Of unit length, in the link's frame.
    direction: DVec3,
    slides: bool,
    /// The slot of the joint that this one mimics, and how.
    pub leader: Option<u32>,
    pub multiplier: f64,
    pub offset: f64,
    /// The slots of the joints that mimic this one.
    pub followers: Vec<u32>,
}

impl Axis {
    pub fn new(origin: Pose, kind: JointKind, direction: DVec3) -> Self {
        let cross = DMat3::from_cols(
            direction.cross(DVec3::X),
            direction.cross(DVec3::Y),
            direction.cross(DVec3::Z),
        );
        let (slides, none) =
            (kind == JointKind::Prismatic, Pose { rotation: DMat3::ZERO, ..Pose::IDENTITY });
        let sine = if slides {
            Pose { position: origin.rotation * direction, ..none }
        } else {
            Pose { rotation: origin.rotation * cross, ..none }
        };
        Self {
            origin: Affine::new(&origin),
            sine: Affine::new(&sine),
            versine: Affine::new(&Pose { rotation: sine.rotation * cross, ..none }),
            direction,
            slides,
            leader: None,
            multiplier: 1.0,
            offset: 0.0,
            followers: Vec::new(),
        }
    }

    /// The link's pose in its parent's frame.
    pub fn pose_at(&self, value: f64) -> Affine {
        let (sin, cos) = sin_cos(value);
        with_simd!(simd => self.pose(simd, value, sin, cos))
    }

    #[inline(always)]
    pub fn pose<S: Simd>(&self, simd: S, value: f64, sin: f64, cos: f64) -> Affine {
        let Self { origin, sine, versine, .. } = self;
        Affine::from_columns(
            three!(i => origin.column(simd, i) + sine.column(simd, i) * sin + versine.column(simd, i) * (1.0 - cos)),
            origin.column(simd, 3) + sine.column(simd, 3) * value,
        )
    }

    /// The motion of a link at `pose` whose joint changes at `rate`.
    #[inline(always)]
    pub fn screw<S: Simd>(&self, simd: S, pose: &Affine, rate: f64) -> Screw {
        let along = DVec3::from_slice((pose.rotate(simd, self.direction) * rate).as_array());
        let still = Screw { pivot: pose.position(), ..Screw::default() };
        if self.slides {
            Screw { linear: along, speed: rate.abs(), ..still }
        } else {
            Screw { angular: along, rate: rate.abs(), ..still }
        }
    }
}
