//! Poses, boxes, SIMD lanes and the tolerance.

mod aabb;
mod angle;
pub mod lanes;
mod pose;
mod tolerance;

pub use aabb::{Aabb, Bounds};
pub use angle::sin_cos;
pub use pose::Pose;
pub use tolerance::{MAX_COORDINATE, Tolerance, check_length, check_point};

/// `f64::max` in one instruction: it gives `b` if either is NaN.
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Likewise `f64::min`.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
