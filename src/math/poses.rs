//! Sixteen poses of one body, each in a lane.

use super::Vectors;
use crate::three;
use fearless_simd::{f32x16, prelude::*};
use glam::{Affine3A, Mat3A, Vec3A};

/// One register under AVX-512, two under AVX2, and four under SSE2 or NEON.
pub const WIDE: usize = 16;
pub type Wide<S> = f32x16<S>;

#[inline(always)]
pub fn least_lane<S: Simd>(values: Wide<S>) -> usize {
    values.simd_eq(values.reduce_min()).to_bitmask().trailing_zeros() as usize % WIDE
}

#[derive(Clone, Copy)]
pub struct Poses<S: Simd> {
    pub axes: [Vectors<Wide<S>>; 3],
    pub position: Vectors<Wide<S>>,
}

impl<S: Simd> Poses<S> {
    #[inline(always)]
    pub fn splat(simd: S, pose: &Affine3A) -> Self {
        Self {
            axes: Vectors::columns(simd, &pose.matrix3),
            position: Vectors::broadcast(simd, &pose.translation),
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Affine3A {
        let [x, y, z] = three!(i => self.axes[i].lane(lane));
        Affine3A::from_cols(x, y, z, self.position.lane(lane))
    }

    /// One of them in all lanes.
    #[inline(always)]
    pub fn spread(&self, lane: usize) -> Self {
        Self { axes: three!(i => self.axes[i].spread(lane)), position: self.position.spread(lane) }
    }

    #[inline(always)]
    pub fn apply(&self, points: Vectors<Wide<S>>) -> Vectors<Wide<S>> {
        points.combine_onto(&self.axes, self.position)
    }

    #[inline(always)]
    pub fn place(&self, point: &Vec3A) -> Vectors<Wide<S>> {
        self.apply(Vectors::broadcast(self.position.simd(), point))
    }

    #[inline(always)]
    pub fn times(&self, inner: &Self) -> Self {
        Self {
            axes: three!(i => inner.axes[i].combine(&self.axes)),
            position: self.apply(inner.position),
        }
    }

    /// `rotation` times these.
    #[inline(always)]
    pub fn rotated(&self, rotation: &Mat3A) -> Self {
        let columns = Vectors::columns(self.position.simd(), rotation);
        Self {
            axes: three!(i => self.axes[i].combine(&columns)),
            position: self.position.combine(&columns),
        }
    }

    #[inline(always)]
    pub fn shifted(&self, by: &Vec3A) -> Self {
        Self { position: self.position + Vectors::broadcast(self.position.simd(), by), ..*self }
    }

    /// `other` as seen from these.
    #[inline(always)]
    pub fn relative(&self, other: &Self) -> Self {
        Self {
            axes: three!(i => other.axes[i].along(&self.axes)),
            position: (other.position - self.position).along(&self.axes),
        }
    }
}
