//! How near is touching, and how large a number may be.

use crate::ensure;
use crate::error::Result;
use glam::DVec3;
use std::fmt::Display;

/// Squares of coordinates must fit an f32.
pub const MAX_COORDINATE: f64 = 1e15;

/// The shares of the promised tolerance, `1e-6 * diagonal + 1e-14 * coordinate`, that the narrow
/// phase spends.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// A gap must exceed the margin by this much to be clear. It covers all f64 rounding.
    pub touch: f64,
    /// Iterations stop once their bounds on a distance are this close.
    pub accuracy: f64,
    spare: f64,
}

impl Tolerance {
    #[inline(always)]
    pub fn new(smaller_diagonal: f64, largest_coordinate: f64) -> Self {
        Self {
            // 1e-15 of a coordinate is nine units of its rounding. The shares of the diagonal sum to
            // well under the 1e-6 that the header allows. The last term keeps squared lengths from
            // underflowing.
            touch: 1e-11 * smaller_diagonal + 4e-15 * largest_coordinate + 1e-70,
            accuracy: 2e-8 * smaller_diagonal + 1e-15 * largest_coordinate,
            spare: 2e-7 * smaller_diagonal,
        }
    }

    /// No less than `touch`, for bodies whose sizes and coordinates are all within `reach`.
    #[inline(always)]
    pub fn most_touch(reach: f64) -> f64 {
        1e-10 * reach + 1e-70
    }

    /// The accuracy for a pair of primitives, where one iteration gives the whole answer.
    #[inline(always)]
    pub fn sole_accuracy(self) -> f64 {
        self.accuracy + self.spare
    }

    /// For a motion of this length, whose poses are rounded to that scale.
    #[inline(always)]
    pub fn along(self, length: f64) -> Self {
        Self { touch: self.touch + 2e-15 * length, ..self }
    }
}

/// A size, margin or radius.
#[inline(always)]
pub fn check_length(name: impl Display, value: f64) -> Result<f64> {
    if (0.0..=MAX_COORDINATE).contains(&value) { Ok(value) } else { Err(bad_length(name, value)) }
}

/// Out of line, so that a call that passes does not prepare the message.
#[cold]
#[inline(never)]
fn bad_length(name: impl Display, value: f64) -> crate::error::Error {
    if value >= 0.0 && value.is_finite() {
        crate::fail!(Limit, "{name} is {value:e}; the limit is {MAX_COORDINATE:e}")
    } else {
        crate::fail!(Argument, "{name} is {value:?}; it must be finite and not negative")
    }
}

#[inline]
pub fn check_point(name: impl Display, point: DVec3) -> Result<DVec3> {
    if !point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
        let shown = point.to_array();
        ensure!(!point.is_finite(), Limit, "{name} is {shown:?}; the limit is {MAX_COORDINATE:e}");
        return Err(crate::fail!(Argument, "{name} is {shown:?}; it must be finite"));
    }
    Ok(point)
}
