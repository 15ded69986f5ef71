//! How a joint's value places its link: `origin + sine * sin + versine * (1 - cos) + slide * value`
//! (Rodrigues). It is worked out in f64 for one value, and in f32 for sixteen.

use super::description::{Joint, JointKind};
use crate::math::{Affine, Columns, Pose, Poses, Vectors, Wide, sin_cos, sine_and_versine};
use crate::motion::{Path, PosePath, Screw};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::{Affine3A, DMat3, DVec3, Mat3A, Vec3A};
use std::f64::consts::TAU;

/// More turns in sixteen instants are not followed. Their rounding is then past the chain's reach,
/// so the lanes decide nothing.
const MAX_TURNS: f32 = 1e6;

#[derive(Clone, Debug)]
#[repr(C)]
pub struct JointAxis {
    pub narrow: Rodrigues,
    /// Of unit length, in the link's frame.
    pub direction: DVec3,
    /// From the parent's origin to the link's, at zero.
    pub length: f64,
    /// At least how far that origin is from the axis of the parent frame's joint.
    pub across: f64,
    pub slides: bool,
    origin: Affine,
    /// Its position is `slide`.
    sine: Affine,
    versine: Affine,
}

#[derive(Clone, Copy, Debug)]
pub struct Rodrigues {
    origin: Affine3A,
    sine: Mat3A,
    versine: Mat3A,
    slide: Vec3A,
}

/// What a joint's formula takes at sixteen instants: its sine and versine, or a slide's value.
#[derive(Clone, Copy)]
pub struct Sines<S: Simd>([Wide<S>; 2]);

/// Whole turns come off in f64, so that a large angle keeps its precision.
#[inline(always)]
fn sines<S: Simd>(simd: S, path: &Path, times: [f64; 2]) -> [Wide<S>; 2] {
    let turns = path.sampled(simd, times, 1.0 / TAU, |first| first - first.round_ties_even());
    sine_and_versine(turns.max(-MAX_TURNS).min(MAX_TURNS))
}

/// The matrix of the cross product with `direction`.
#[inline(always)]
fn cross(direction: DVec3) -> DMat3 {
    let [x, y, z] = three!(i => direction.cross(DVec3::AXES[i]));
    DMat3::from_cols(x, y, z)
}

impl JointAxis {
    pub fn new(origin: &Pose, joint: &Joint) -> Self {
        let slides = joint.kind == JointKind::Prismatic;
        let (turn, slide) = if slides {
            (DMat3::ZERO, origin.rotation * joint.axis)
        } else {
            (cross(joint.axis), DVec3::ZERO)
        };
        let sine = Pose { rotation: origin.rotation * turn, position: slide };
        let versine = Pose { rotation: sine.rotation * turn, position: DVec3::ZERO };
        Self {
            narrow: Rodrigues::new(origin, &sine, &versine.rotation),
            direction: joint.axis,
            length: origin.position.length(),
            across: origin.position.length(),
            slides,
            origin: Affine::new(origin),
            sine: Affine::new(&sine),
            versine: Affine::new(&versine),
        }
    }

    /// With the joint of its parent frame known.
    pub fn below(self, parent: Option<&Self>) -> Self {
        let across = parent.map_or(self.length, |it| self.pivot().cross(it.direction).length());
        Self { across, ..self }
    }

    /// The link's pose in its parent's frame.
    pub fn pose_at(&self, value: f64) -> Affine {
        with_simd!(simd => self.pose(simd, value, sin_cos(value)).stored())
    }

    #[inline(always)]
    pub fn pose<S: Simd>(&self, simd: S, value: f64, (sin, cos): (f64, f64)) -> Columns<S> {
        let Self { origin, sine, versine, .. } = self;
        let [x, y, z] = three!(i => origin.column(simd, i) + sine.column(simd, i) * sin + versine.column(simd, i) * (1.0 - cos));
        Columns([x, y, z, origin.column(simd, 3) + sine.column(simd, 3) * value])
    }

    /// Likewise at the sixteen instants for which `Sines` were found.
    #[inline(always)]
    pub fn poses<S: Simd>(&self, Sines([first, second]): &Sines<S>) -> Poses<S> {
        if self.slides {
            self.narrow.slid(Poses::splat(first.simd, &self.narrow.origin), *first)
        } else {
            self.narrow.turned([*first, *second])
        }
    }

    /// Of a path at sixteen even instants of `times`.
    #[inline(always)]
    pub fn sines<S: Simd>(&self, simd: S, path: &Path, times: [f64; 2]) -> Sines<S> {
        Sines(if self.slides {
            [path.sampled(simd, times, 1.0, |first| first); 2]
        } else {
            sines(simd, path, times)
        })
    }

    /// The motion at `time` of a link that is then at `pose`.
    #[inline(always)]
    pub fn screw<S: Simd>(&self, simd: S, pose: &Affine, path: &Path, time: f64) -> Screw {
        let axis = DVec3::from_slice(pose.rotate(simd, self.direction).as_array());
        let still = Screw { pivot: pose.position(), ..Screw::default() };
        if self.slides {
            Screw { linear: axis * path.velocity(time), slide: path.rate(), ..still }
        } else {
            Screw { axis, angular: path.velocity(time), turn: path.rate(), ..still }
        }
    }

    /// The link's origin in its parent's frame, at zero.
    pub fn pivot(&self) -> DVec3 {
        self.origin.position()
    }
}

impl Rodrigues {
    #[inline(always)]
    fn new(origin: &Pose, sine: &Pose, versine: &DMat3) -> Self {
        let Affine3A { matrix3: sine, translation: slide } = sine.narrowed();
        Self { origin: origin.narrowed(), sine, versine: versine.as_mat3().into(), slide }
    }

    /// A free body at sixteen even instants of `times`, with its position taken from `origin`.
    #[inline(always)]
    pub fn pose_path<S: Simd>(
        simd: S,
        pose_path: &PosePath,
        [start, end]: [f64; 2],
        origin: DVec3,
    ) -> Poses<S> {
        let (first, screw) = (pose_path.pose(start).shifted(-origin), pose_path.screw(start));
        let turn = cross(screw.axis);
        let sine = Pose { rotation: turn * first.rotation, position: screw.linear * (end - start) };
        let formula = Self::new(&first, &sine, &(turn * sine.rotation));
        let [turn, slide] =
            [screw.angular * (end - start), 1.0].map(|to| Path::new([0.0, to], None));
        let turned = formula.turned(sines(simd, &turn, [0.0, 1.0]));
        formula.slid(turned, slide.sampled(simd, [0.0, 1.0], 1.0, |first| first))
    }

    #[inline(always)]
    fn turned<S: Simd>(&self, [sin, versin]: [Wide<S>; 2]) -> Poses<S> {
        let simd = sin.simd;
        let mut poses = Poses::splat(simd, &self.origin);
        let (sine, versine) =
            (Vectors::columns(simd, &self.sine), Vectors::columns(simd, &self.versine));
        poses.axes =
            three!(i => versine[i].scaled_onto(versin, sine[i].scaled_onto(sin, poses.axes[i])));
        poses
    }

    #[inline(always)]
    fn slid<S: Simd>(&self, poses: Poses<S>, values: Wide<S>) -> Poses<S> {
        let slide = Vectors::broadcast(values.simd, &self.slide);
        Poses { position: slide.scaled_onto(values, poses.position), ..poses }
    }
}
