//! Poses, boxes, SIMD lanes and the tolerance.

mod aabb;
mod affine;
mod angle;
mod direction;
mod doubles;
mod floats;
pub mod lanes;
mod pose;
mod poses;
pub mod rounding;
mod tolerance;
mod vectors;

pub use aabb::{Aabb, Bounds};
pub use affine::{Affine, Columns};
pub use angle::{sin_cos, sine_and_versine, sines_and_cosines};
pub use direction::{Direction, USUAL_SQUARES};
pub use doubles::{DoubleVectors, Doubles, by_axis};
pub use floats::{Arrangement, Both, Floats};
pub use pose::Pose;
pub use poses::{Poses, WIDE, Wide, least_lane};
pub use tolerance::{MAX_COORDINATE, Tolerance, check_length, check_point};
pub use vectors::Vectors;

/// `f64::max` in one instruction: it gives `b` if either is NaN.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// Likewise `f64::min`.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// 2^32 over the golden ratio, whose multiples spread evenly (Knuth's multiplicative hash).
pub const GOLDEN: u32 = 0x9e37_79b9;
