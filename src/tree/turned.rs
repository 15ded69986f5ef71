//! Boxes that are turned to fit. A mesh keeps one for each child beside its axis-aligned box:
//! they stay tight on smooth surfaces and on long diagonal slivers.

use crate::math::Aabb;
use crate::math::lanes::{LANES, Lanes, Vectors, splat};
use crate::three;
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};

const UNIT: f32 = i16::MAX as f32;

/// How far quantised axes may be from orthonormal, as a share of a length measured along them.
pub const AXIS_ERROR: f32 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct TurnedBox {
    pub centre: Vec3A,
    pub axes: Mat3A,
    pub half: Vec3A,
}

impl TurnedBox {
    pub fn aligned(bounds: Aabb) -> Self {
        Self { centre: bounds.centre(), axes: Mat3A::IDENTITY, half: bounds.size() * 0.5 }
    }
}

/// Eight turned boxes, each grown by a radius.
#[derive(Clone, Copy)]
pub struct Boxes<S: Simd> {
    pub centre: Vectors<S>,
    pub axes: [Vectors<S>; 3],
    pub half: Vectors<S>,
    pub radius: Lanes<S>,
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    pub fn splat(simd: S, one: &TurnedBox, radius: f32) -> Self {
        Self {
            centre: Vectors::splat(simd, one.centre),
            axes: Vectors::columns(simd, &one.axes),
            half: Vectors::splat(simd, one.half),
            radius: splat(simd, radius),
        }
    }

    #[inline(always)]
    pub fn aligned(centre: Vectors<S>, half: Vectors<S>, radius: Lanes<S>) -> Self {
        Self { centre, axes: Vectors::columns(centre.simd(), &Mat3A::IDENTITY), half, radius }
    }

    /// One lane's box in all lanes.
    #[inline(always)]
    pub fn spread(&self, lane: usize) -> Self {
        Self {
            centre: self.centre.spread(lane),
            axes: three!(i => self.axes[i].spread(lane)),
            half: self.half.spread(lane),
            radius: splat(self.radius.simd, self.radius.as_array()[lane % LANES]),
        }
    }
}

/// The turned boxes of one node's children, quantised and rounded outwards.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct TurnedNode {
    origin: [f32; 3],
    step: f32,
    centre: [[i16; LANES]; 3],
    half: [[i16; LANES]; 3],
    axes: [[[i16; LANES]; 3]; 3],
}

const _: () = assert!(size_of::<TurnedNode>() == 256);

/// The low 16 bits of the nearest integers.
#[inline(always)]
pub(super) fn quantise<S: Simd>(values: Vectors<S>) -> [[i16; LANES]; 3] {
    let mut narrow = [[0; LANES]; 3];
    for (row, lanes) in narrow.iter_mut().zip(values.0) {
        // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
        let bits: fearless_simd::i32x8<S> = (lanes + 12_582_912.0).bitcast();
        for (place, value) in row.iter_mut().zip(bits.to_array()) {
            *place = value as i16;
        }
    }
    narrow
}

impl TurnedNode {
    /// Each lane of `axes` must be orthonormal. Extents must be set afterwards.
    #[inline(always)]
    pub fn set_axes<S: Simd>(&mut self, axes: &[Vectors<S>; 3]) {
        self.axes = three!(i => quantise(axes[i] * UNIT));
    }

    #[inline(always)]
    pub fn axes<S: Simd>(&self, simd: S) -> [Vectors<S>; 3] {
        three!(i => Vectors::widen(simd, &self.axes[i]) * (1.0 / UNIT))
    }

    /// `low` and `high` are the children's extents along `axes()`, from the centre of `whole`.
    #[inline(always)]
    pub fn set_extents<S: Simd>(&mut self, whole: Aabb, low: Vectors<S>, high: Vectors<S>) {
        let simd = low.simd();
        let axes = self.axes(simd);
        // A box's centre is within sqrt(3) half-diagonals of the whole's, and those within sqrt(3) half-sides.
        let rounding = whole.max.max(-whole.min).max_element() * f32::EPSILON;
        self.step = ((whole.size().max_element() + rounding) * 1.6 / UNIT).max(1e-35);
        self.origin = whole.centre().to_array();
        let inverse = 1.0 / self.step;
        self.centre = quantise(((low + high) * 0.5).combine(&axes) * inverse);
        let middle = Vectors::widen(simd, &self.centre).along(&axes);
        let half = (high * inverse - middle).max(middle - low * inverse);
        // Growing the sides lets the kernels take the axes for orthonormal.
        let growth = (half.0[0] + half.0[1] + half.0[2]) * AXIS_ERROR + 0.55;
        self.half = quantise(half + Vectors([growth; 3]));
    }

    /// The boxes, with lengths multiplied by `scale`.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, scale: f32) -> Boxes<S> {
        let step = self.step * scale;
        Boxes {
            centre: Vectors::splat(simd, Vec3A::from(self.origin) * scale)
                + Vectors::widen(simd, &self.centre) * step,
            axes: self.axes(simd),
            half: Vectors::widen(simd, &self.half) * step,
            radius: splat(simd, 0.0),
        }
    }
}
