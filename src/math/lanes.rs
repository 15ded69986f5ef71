//! Eight f32 lanes, and the choice of instruction set.
//!
//! Kernels are `#[inline(always)]`: they take their instruction set from the `with_simd!` around them.

use super::{Both, Floats};
use fearless_simd::{Level, f32x4, f32x8, i32x8, mask32x8, prelude::*};
use glam::{Mat4, Vec3A, Vec3Swizzles, Vec4};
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
                $crate::math::lanes::out_of_line($simd, #[inline(always)] || $work)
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

/// Runs `work` in a stack frame of its own, which the caller does not pay for on its other paths.
#[inline(never)]
pub fn out_of_line<T>(simd: impl Simd, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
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
    simd.cvt_f32_i32x8(i32x8::load_array(simd, wide))
}

#[inline(always)]
pub fn clamp<L: Floats>(value: L, low: L, high: L) -> L {
    value.max(low).min(high)
}

#[inline(always)]
pub fn least<L: Floats>([a, b, c]: [L; 3]) -> L {
    a.min(b).min(c)
}

#[inline(always)]
pub fn greatest<L: Floats>([a, b, c]: [L; 3]) -> L {
    a.max(b).max(c)
}

#[inline(always)]
pub fn with_lane<S: Simd>(lanes: Lanes<S>, lane: usize, value: f32) -> Lanes<S> {
    let numbers = i32x8::load_array(lanes.simd, NUMBERS);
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

/// Likewise with a fourth, straight into registers.
#[inline(always)]
pub fn by_coordinate<S: Simd>(simd: S, vectors: &[Vec4; LANES]) -> [Lanes<S>; 4] {
    let floats: &[[f32; 4]; LANES] = bytemuck::cast_ref(vectors);
    let mut pairs = [splat(simd, 0.0); 4];
    for (pair, [first, second]) in pairs.iter_mut().zip(floats.as_chunks().0) {
        *pair = f32x4::load_array_ref(simd, first).combine(f32x4::load_array_ref(simd, second));
    }
    let (xz_low, yw_low) = pairs[0].deinterleave(pairs[1]);
    let (xz_high, yw_high) = pairs[2].deinterleave(pairs[3]);
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    [x, y, z, w]
}

/// Writes the lanes whose bits are set to the start of `place`, and anything to the rest of its
/// first `L::LEN`.
#[inline(always)]
pub fn pack<L: Floats>(values: L, chosen: u64, place: &mut [f32]) {
    let place = &mut place[..L::LEN];
    if <L::Simd as Simd>::f32s::LEN >= L::LEN {
        return values.compress(L::Mask::from_bitmask(values.token(), chosen)).store_slice(place);
    }
    // Narrower instruction sets would do it byte by byte.
    let mut count = 0;
    for (lane, &value) in values.as_slice().iter().enumerate() {
        place[count % L::LEN] = value;
        count += (chosen >> lane & 1) as usize;
    }
}

/// Whether every gap is past the cut-off. A NaN is not.
#[inline(always)]
pub fn all_past<L: Floats>(gaps: L, cutoff: f32) -> bool {
    gaps.simd_gt(cutoff).all_true()
}

/// A set of lanes. It iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LaneSet(pub u8);

impl LaneSet {
    /// A byte for each of its lanes, that holds `columns`.
    #[inline(always)]
    pub fn times(self, columns: Self) -> u64 {
        const ONES: u64 = 0x0101_0101_0101_0101;
        /// Each byte keeps its own lane's bit, and a sum then carries that to its top.
        const DIAGONAL: u64 = 0x8040_2010_0804_0201;
        let tops = ((u64::from(self.0) * ONES) & DIAGONAL) + ONES * 0x7f;
        (tops >> 7 & ONES) * u64::from(columns.0)
    }

    #[inline(always)]
    pub fn first(count: usize) -> Self {
        Self(((1u32 << count.min(LANES)) - 1) as u8)
    }

    /// Drops the lanes whose gap is past the cut-off. A NaN stays.
    #[inline(always)]
    pub fn within<S: Simd>(self, gaps: Lanes<S>, cutoff: f32) -> Self {
        Self(self.0 & !(gaps.simd_gt(cutoff).to_bitmask() as u8))
    }

    /// Likewise for a set in each way.
    #[inline(always)]
    pub fn each_within<L: Floats>([first, second]: Both<Self>, gaps: L, cutoff: f32) -> Both<Self> {
        let near = !gaps.simd_gt(cutoff).to_bitmask();
        [
            Self(first.0 & near as u8),
            Self(if L::WAYS > 1 { second.0 & (near >> LANES) as u8 } else { 0 }),
        ]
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

    /// The lane of least key, to within their last bits, or any if the set is empty. Keys must not
    /// be negative.
    #[inline(always)]
    pub fn about_least<S: Simd>(self, keys: Lanes<S>) -> u8 {
        let (bits, last): (i32x8<S>, _) = (self.only(keys).bitcast(), LANES as i32 - 1);
        ((bits & !last | i32x8::load_array(keys.simd, NUMBERS)).reduce_min() & last) as u8
    }

    /// Removes the lowest lane for each way. A last one is given twice.
    #[inline(always)]
    pub fn take_ways<L: Floats>(&mut self) -> Option<Both<usize>> {
        let first = self.next()?;
        Some([first, if L::WAYS > 1 { self.next().unwrap_or(first) } else { first }])
    }

    /// Likewise the lanes of least key.
    #[inline(always)]
    pub fn take_least_ways<L: Floats>(&mut self, keys: Lanes<L::Simd>) -> Option<Both<usize>> {
        if self.is_empty() {
            return None;
        }
        let first = self.take_least(keys);
        Some([first, if L::WAYS > 1 && !self.is_empty() { self.take_least(keys) } else { first }])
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
