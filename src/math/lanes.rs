//! Eight f32 lanes, vectors of them, and the choice of instruction set.
//!
//! Nothing here fuses a multiply with an add, so every instruction set computes the same bits.
//! Kernels are `#[inline(always)]`: they take their instruction set from the `with_simd!` around them.

use fearless_simd::{Level, f32x8, mask32x8, prelude::*};
use glam::{Mat3A, Mat4, Vec3A, Vec3Swizzles};
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::LazyLock;

pub const LANES: usize = 8;
const NUMBERS: [i32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];
pub type Lanes<S> = f32x8<S>;

/// Added to a squared length before dividing by it. It only ever shortens a unit vector.
pub const TINY: f32 = 1e-36;

/// The best instruction set of this processor, or a lesser one that `BPA_SIMD` names.
pub static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    match std::env::var("BPA_SIMD").as_deref() {
        Ok("sse2" | "sse4.2") => return Level::baseline(),
        Ok("avx2") => return best.as_avx2().map_or(best, Level::Avx2),
        _ => {}
    }
    best
});

/// Compiles `$work` for each instruction set and runs the one for this processor.
#[macro_export]
macro_rules! with_simd {
    ($simd:ident => $work:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = match *$crate::math::lanes::LEVEL {
            fearless_simd::Level::Avx512($simd) => $crate::vectorized!($simd, $work),
            fearless_simd::Level::Avx2($simd) => $crate::vectorized!($simd, $work),
            level => {
                let $simd = level.as_sse2().expect("every x86-64 has SSE2");
                $crate::vectorized!($simd, $work)
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(*$crate::math::lanes::LEVEL, $simd => $work);
        result
    }};
}

/// Runs `$work` as a function of its own that may use the instructions of `$simd`.
#[macro_export]
macro_rules! vectorized {
    ($simd:expr, $work:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}

/// `[f(0), f(1), f(2)]` with no closure, which could be left out of line and lose its instruction set.
#[macro_export]
macro_rules! three {
    ($index:ident => $value:expr) => {
        [
            {
                let $index = 0usize;
                $value
            },
            {
                let $index = 1usize;
                $value
            },
            {
                let $index = 2usize;
                $value
            },
        ]
    };
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> Lanes<S> {
    Lanes::load_array_ref(simd, values)
}

#[inline(always)]
pub fn widen<S: Simd, T: Copy + Into<i32>>(simd: S, values: &[T; LANES]) -> Lanes<S> {
    let mut wide = [0; LANES];
    for lane in 0..LANES {
        wide[lane] = values[lane].into();
    }
    simd.cvt_f32_i32x8(fearless_simd::i32x8::load_array(simd, wide))
}

#[inline(always)]
pub fn clamp<S: Simd>(value: Lanes<S>, low: Lanes<S>, high: Lanes<S>) -> Lanes<S> {
    value.max(low).min(high)
}

#[inline(always)]
pub fn least<S: Simd>([a, b, c]: [Lanes<S>; 3]) -> Lanes<S> {
    a.min(b).min(c)
}

#[inline(always)]
pub fn greatest<S: Simd>([a, b, c]: [Lanes<S>; 3]) -> Lanes<S> {
    a.max(b).max(c)
}

#[inline(always)]
pub fn with_lane<S: Simd>(lanes: Lanes<S>, lane: usize, value: f32) -> Lanes<S> {
    let numbers = fearless_simd::i32x8::load_array(lanes.simd, NUMBERS);
    numbers.simd_eq(lane as i32).select(splat(lanes.simd, value), lanes)
}

/// Each lane's vector, coordinate by coordinate.
#[inline(always)]
pub fn transposed(vector: impl Fn(usize) -> Vec3A) -> [[f32; LANES]; 3] {
    let mut rows = [[0.0; LANES]; 3];
    for first in [0, 4] {
        let [a, b, c] = three!(i => vector(first + i).xyzz());
        let half = Mat4::from_cols(a, b, c, vector(first + 3).xyzz()).transpose();
        for (axis, row) in rows.iter_mut().enumerate() {
            half.col(axis).write_to_slice(&mut row[first..]);
        }
    }
    rows
}

/// A set of lanes. It iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LaneSet(pub u8);

impl LaneSet {
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        Self(((1u32 << count.min(LANES)) - 1) as u8)
    }

    /// Drops the lanes whose gap is past the cut-off. A NaN stays.
    #[inline(always)]
    pub fn within<S: Simd>(self, gaps: Lanes<S>, cutoff: f32) -> Self {
        Self(self.0 & !(gaps.simd_gt(cutoff).to_bitmask() as u8))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// `values` in these lanes and infinity in the others.
    #[inline(always)]
    pub fn only<S: Simd>(self, values: Lanes<S>) -> Lanes<S> {
        mask32x8::from_bitmask(values.simd, self.0.into())
            .select(values, splat(values.simd, f32::INFINITY))
    }

    /// Removes the lane of least key. The set must not be empty.
    #[inline(always)]
    pub fn take_least<S: Simd>(&mut self, keys: Lanes<S>) -> usize {
        let keys = self.only(keys);
        let least = self.0 & keys.simd_eq(keys.reduce_min()).to_bitmask() as u8;
        // With a NaN about, any lane will do.
        let lane = (if least == 0 { self.0 } else { least }).trailing_zeros() as usize % LANES;
        self.0 &= !(1 << lane);
        lane
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    }
}

/// Eight vectors, coordinate by coordinate.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [Lanes<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3A) -> Self {
        Self(three!(i => splat(simd, vector[i])))
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[[f32; LANES]; 3]) -> Self {
        Self(three!(i => load(simd, &values[i])))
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
    pub fn simd(&self) -> S {
        self.0[0].simd
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::from_array(three!(i => self.0[i].as_array()[lane % LANES]))
    }

    #[inline(always)]
    pub fn with_lane(self, lane: usize, value: Vec3A) -> Self {
        Self(three!(i => with_lane(self.0[i], lane, value[i])))
    }

    /// One lane's vector in all lanes.
    #[inline(always)]
    pub fn spread(&self, lane: usize) -> Self {
        Self(three!(i => splat(self.simd(), self.0[i].as_array()[lane % LANES])))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            three!(i => self.0[(i + 1) % 3] * other.0[(i + 2) % 3] - self.0[(i + 2) % 3] * other.0[(i + 1) % 3]),
        )
    }

    #[inline(always)]
    pub fn length(self) -> Lanes<S> {
        self.dot(self).sqrt()
    }

    /// At most 1 long; zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (splat(self.simd(), 1.0) / (self.dot(self) + TINY).sqrt())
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
        self.max(Self::splat(self.simd(), Vec3A::ZERO))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self(three!(i => self.0[i] * other.0[i]))
    }

    #[inline(always)]
    pub fn select(mask: mask32x8<S>, chosen: Self, otherwise: Self) -> Self {
        Self(three!(i => mask.select(chosen.0[i], otherwise.0[i])))
    }

    /// Coordinates along three axes.
    #[inline(always)]
    pub fn along(self, axes: &[Self; 3]) -> Self {
        Self(three!(i => self.dot(axes[i])))
    }

    /// The vectors that have these coordinates along three axes.
    #[inline(always)]
    pub fn combine(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.0[0] + axes[1] * self.0[1] + axes[2] * self.0[2]
    }

    #[inline(always)]
    pub fn columns(simd: S, matrix: &Mat3A) -> [Self; 3] {
        three!(i => Self::splat(simd, matrix.col(i)))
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

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(three!(i => self.0[i] + other.0[i]))
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(three!(i => self.0[i] - other.0[i]))
    }
}

impl<S: Simd> Neg for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(three!(i => -self.0[i]))
    }
}

impl<S: Simd> Mul<Lanes<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Lanes<S>) -> Self {
        Self(three!(i => self.0[i] * factor))
    }
}

impl<S: Simd> Mul<f32> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * splat(self.simd(), factor)
    }
}
