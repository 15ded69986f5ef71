//! Two convex parts, in f64. No trees.

mod epa;
mod gjk;
mod part;
mod simplex;

pub use epa::least_overlap;
pub use gjk::{Goal, Separation, separate};
pub use part::{Core, Form, Part, Primitive};

use glam::DVec3;

/// A convex set, known by its support function.
pub trait Convex {
    /// A point that is farthest along `direction`, which may have any length.
    fn support(&self, direction: DVec3) -> DVec3;
}
