//! Vectors in eight f64 lanes. Nothing is fused, so each lane gets just what `DVec3` would.

use super::lanes::LANES;
use crate::three;
use fearless_simd::{f64x8, prelude::*};
use glam::DVec3;
use std::ops::{Mul, Sub};

pub type Doubles<S> = f64x8<S>;

#[derive(Clone, Copy)]
pub struct DoubleVectors<S: Simd>(pub [Doubles<S>; 3]);

impl<S: Simd> DoubleVectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: DVec3) -> Self {
        Self(three!(i => Doubles::splat(simd, vector[i])))
    }

    /// From the place `first` on.
    #[inline(always)]
    pub fn load(simd: S, columns: &[impl AsRef<[f64]>; 3], first: usize) -> Self {
        Self(three!(i => Doubles::from_slice(simd, &columns[i].as_ref()[first..first + LANES])))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Doubles<S> {
        let [x, y, z] = three!(i => self.0[i] * other.0[i]);
        x + y + z
    }

    #[inline(always)]
    pub fn length_squared(self) -> Doubles<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(three!(i => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]))
    }
}

impl<S: Simd> Sub for DoubleVectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(three!(i => self.0[i] - other.0[i]))
    }
}

impl<S: Simd> Mul<Doubles<S>> for DoubleVectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Doubles<S>) -> Self {
        Self(three!(i => self.0[i] * factor))
    }
}

/// The coordinates of up to `N` vectors, axis by axis, and then zeros.
#[inline(always)]
pub fn by_axis<const N: usize>(vectors: impl Iterator<Item = DVec3>) -> [[f64; N]; 3] {
    let mut columns = [[0.0; N]; 3];
    for (place, vector) in (0..N).zip(vectors) {
        three!(i => columns[i][place] = vector[i]);
    }
    columns
}
