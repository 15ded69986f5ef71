//! What a descent allows for f32 rounding.
//!
//! A kernel works out a gap between two things from their coordinates and the shift between their
//! trees. No step but the choice of an axis, which may be anything, is worse than linear in those. So
//! the gap is off by at most `SLACK * (first's reach + second's reach + shift)`, where a thing's reach
//! is the farthest that any of it is from its own tree's origin.
//!
//! That is a sum, so each thing brings its own term and a far or a vast one loosens no other. A node's
//! boxes are grown by theirs when it is built, and a leaf's parts when it is opened.

use crate::math::Aabb;

/// Fifty roundings of 2^-24 at their worst. The longest chain has 44: 1 into the lanes, 4 to unpack
/// a box, 8 to turn and shift it, 6 more if the shift is reversed, 1 for the offset, 6 into the other's
/// axes, and 18 for the heights along one more axis, their difference and the axis's length.
pub const SLACK: f64 = 3e-6;

/// The term of anything within `bounds`.
#[inline(always)]
pub(super) fn slack_within(bounds: Aabb) -> f32 {
    // The sum of the coordinates is at least the length, and cannot underflow.
    SLACK as f32 * bounds.max.max(-bounds.min).element_sum()
}
