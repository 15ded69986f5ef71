//! Poses, boxes, SIMD lanes and the tolerance.

mod aabb;
pub mod lanes;
mod pose;
mod tolerance;

pub use aabb::{Aabb, Bounds};
pub use pose::Pose;
pub use tolerance::{MAX_COORDINATE, Tolerance, check_length, check_point};
