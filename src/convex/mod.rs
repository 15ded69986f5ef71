//! Two convex parts, in f64. No trees.

mod axes;
mod closed;
mod epa;
mod gjk;
mod part;
mod placed;
mod simplex;
#[cfg(test)]
mod tests;

pub use epa::{Side, signed_separate};
pub use gjk::{Goal, Separation, separate};
pub use part::{Core, Form, Part, Primitive};
pub use placed::Placed;

use glam::DVec3;

/// A length that is far below every tolerance, and whose square does not underflow.
const NOTHING: f64 = 1e-100;

/// A convex set, known by its support function.
pub trait Convex {
    /// A point that is farthest along `direction`, which may have any length.
    fn support(&self, direction: DVec3) -> DVec3;
}
