//! Vectors in the lanes.
//!
//! Products are fused with sums wherever the processor can, so the last bit varies with it.

use super::lanes::{LANES, Lanes, TINY, load, transposed, widen, with_lane};
use super::{Aabb, Arrangement, Both, Floats, Wide};
use crate::three;
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};
use std::ops::{Add, Mul, Neg, Sub};

/// A vector in each lane, coordinate by coordinate.
#[derive(Clone, Copy)]
pub struct Vectors<L>(pub [L; 3]);

impl<S: Simd> Vectors<Lanes<S>> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3A) -> Self {
        Self::uniform(simd, vector)
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[[f32; LANES]; 3]) -> Self {
        Self(three!(i => load(simd, &values[i])))
    }

    /// One lane in all of sixteen.
    #[inline(always)]
    pub fn spread_wide(&self, lane: usize) -> Vectors<Wide<S>> {
        Vectors(three!(i => Wide::splat(self.simd(), self.0[i].lane(lane))))
    }

    /// One lane of `values` in all.
    #[inline(always)]
    pub fn picked(simd: S, values: &[[f32; LANES]; 3], lane: usize) -> Self {
        Self(three!(i => Lanes::splat(simd, values[i][lane])))
    }

    #[inline(always)]
    pub fn gather(simd: S, vector: impl Fn(usize) -> Vec3A) -> Self {
        Self::load(simd, &transposed(vector))
    }

    #[inline(always)]
    pub fn widen<T: Copy + Into<i32>>(simd: S, values: &[[T; LANES]; 3]) -> Self {
        Self(three!(i => widen(simd, &values[i])))
    }

    #[inline(always)]
    pub fn with_lane(self, lane: usize, value: Vec3A) -> Self {
        Self(three!(i => with_lane(self.0[i], lane, value[i])))
    }

    /// The least of each coordinate over all lanes.
    #[inline(always)]
    pub fn reduce_min(self) -> Vec3A {
        Vec3A::from_array(three!(i => self.0[i].reduce_min()))
    }

    #[inline(always)]
    pub fn reduce_max(self) -> Vec3A {
        Vec3A::from_array(three!(i => self.0[i].reduce_max()))
    }
}

impl<L: Floats> Vectors<L> {
    #[inline(always)]
    pub fn uniform(simd: L::Simd, vector: Vec3A) -> Self {
        Self(three!(i => L::splat(simd, vector[i])))
    }

    /// `uniform` for a vector in memory, which is loaded straight into the lanes.
    #[inline(always)]
    pub fn broadcast(simd: L::Simd, vector: &Vec3A) -> Self {
        let vector: &[f32; 3] = vector.as_ref();
        Self(three!(i => L::splat(simd, vector[i])))
    }

    #[inline(always)]
    pub fn columns(simd: L::Simd, matrix: &Mat3A) -> [Self; 3] {
        let columns = [&matrix.x_axis, &matrix.y_axis, &matrix.z_axis];
        three!(i => Self::broadcast(simd, columns[i]))
    }

    #[inline(always)]
    pub fn joined([first, second]: Both<Vectors<Lanes<L::Simd>>>) -> Self {
        Self(three!(i => L::joined([first.0[i], second.0[i]])))
    }

    #[inline(always)]
    pub fn simd(&self) -> L::Simd {
        self.0[0].token()
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn filled(&self, value: f32) -> L {
        self.0[0].filled(value)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::from_array(three!(i => self.0[i].lane(lane)))
    }

    #[inline(always)]
    pub fn way(&self, way: usize) -> Vectors<Lanes<L::Simd>> {
        Vectors(three!(i => self.0[i].way(way)))
    }

    /// One lane in all.
    #[inline(always)]
    pub fn spread(&self, lane: usize) -> Self {
        self.rearranged(Arrangement::Spread(lane))
    }

    /// The box around all lanes.
    #[inline(always)]
    pub fn around(&self) -> Aabb {
        Aabb {
            min: Vec3A::from_array(three!(i => self.0[i].reduce_min())),
            max: Vec3A::from_array(three!(i => self.0[i].reduce_max())),
        }
    }

    #[inline(always)]
    pub fn rearranged(&self, how: Arrangement) -> Self {
        Self(three!(i => how.of(&self.0[i])))
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, chosen: Self, otherwise: Self) -> Self {
        Self(three!(i => mask.select(chosen.0[i], otherwise.0[i])))
    }

    /// `sum` plus the dot product.
    #[inline(always)]
    pub fn dot_onto(self, other: Self, sum: L) -> L {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        c.mul_add(z, b.mul_add(y, a.mul_add(x, sum)))
    }

    /// `sum` plus `along`.
    #[inline(always)]
    pub fn along_onto(self, axes: &[Self; 3], sum: Self) -> Self {
        Self(three!(i => self.dot_onto(axes[i], sum.0[i])))
    }

    /// `sum` plus `combine`.
    #[inline(always)]
    pub fn combine_onto(self, axes: &[Self; 3], sum: Self) -> Self {
        self.along_onto(&Self::rows(axes), sum)
    }

    #[inline(always)]
    fn rows(columns: &[Self; 3]) -> [Self; 3] {
        three!(i => Self(three!(j => columns[j].0[i])))
    }

    /// `sum` plus these times `factor`.
    #[inline(always)]
    pub fn scaled_onto(self, factor: L, sum: Self) -> Self {
        Self(three!(i => self.0[i].mul_add(factor, sum.0[i])))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        c.mul_add(z, b.mul_add(y, a * x))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            three!(i => self.0[(i + 1) % 3].mul_sub(other.0[(i + 2) % 3], self.0[(i + 2) % 3] * other.0[(i + 1) % 3])),
        )
    }

    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    /// At most 1 long; zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (self.filled(1.0) / (self.dot(self) + TINY).sqrt())
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(three!(i => self.0[i].abs()))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(three!(i => self.0[i].min(other.0[i])))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(three!(i => self.0[i].max(other.0[i])))
    }

    /// Negative coordinates become zero.
    #[inline(always)]
    pub fn positive(self) -> Self {
        self.max(Self([self.filled(0.0); 3]))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(three!(i => self.0[i] * other.0[i]))
    }

    /// Coordinates along three axes.
    #[inline(always)]
    pub fn along(self, axes: &[Self; 3]) -> Self {
        Self(three!(i => self.dot(axes[i])))
    }

    /// The vectors that have these coordinates along three axes.
    #[inline(always)]
    pub fn combine(self, axes: &[Self; 3]) -> Self {
        self.along(&Self::rows(axes))
    }
}

impl<L: Floats> Add for Vectors<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(three!(i => self.0[i] + other.0[i]))
    }
}

impl<L: Floats> Sub for Vectors<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(three!(i => self.0[i] - other.0[i]))
    }
}

impl<L: Floats> Neg for Vectors<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(three!(i => -self.0[i]))
    }
}

impl<L: Floats> Mul<L> for Vectors<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        Self(three!(i => self.0[i] * factor))
    }
}

impl<L: Floats> Mul<f32> for Vectors<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * self.filled(factor)
    }
}
