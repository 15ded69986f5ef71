//! Poses, boxes, SIMD lanes and the tolerance.

mod aabb;
mod affine;
mod angle;
mod floats;
pub mod lanes;
mod pose;
mod tolerance;
mod vectors;

pub use aabb::{Aabb, Bounds};
pub use affine::{Affine, narrowed};
pub use angle::{sin_cos, sines_and_cosines};
pub use floats::{Arrangement, Both, Floats};
pub use pose::Pose;
pub use tolerance::{MAX_COORDINATE, Tolerance, check_length, check_point};
pub use vectors::Vectors;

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
