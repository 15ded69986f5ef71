//! Two convex parts, in f64. No trees.

mod axes;
mod block;
mod cells;
mod closed;
mod ellipsoids;
mod epa;
mod form;
mod gjk;
mod hull;
mod lanes;
mod part;
mod polytope;
mod quickhull;
mod simplex;
#[cfg(test)]
mod tests;

pub use block::Block;
pub use epa::{LateralNormals, signed_features, signed_separate};
pub use form::{Form, Placed, Primitive};
pub use gjk::{Goal, Separation, Start, nearest_features, separate};
pub use hull::Hull;
pub use part::{Core, Part};
pub use polytope::{PlacedPolytope, Polytope};
pub use quickhull::hull_faces;
pub use simplex::Features;

use glam::DVec3;

/// A length that is far below every tolerance, and whose square does not underflow.
const NOTHING: f64 = 1e-100;
/// A product of lengths that is less than this may have lost bits to underflow.
const UNDERFLOW: f64 = 1e-280;

/// A convex set, known by its support function.
pub trait Convex {
    /// A point that is farthest along `direction`, which may have any length.
    fn support(&self, direction: DVec3) -> DVec3;

    /// The same point, with its number if the set has numbered vertices.
    #[inline(always)]
    fn vertex(&self, direction: DVec3) -> Vertex {
        Vertex { point: self.support(direction), index: 0 }
    }

    /// Whether it is known to have no curved side.
    fn is_polytope(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: DVec3,
    pub index: u32,
}

impl Convex for DVec3 {
    #[inline(always)]
    fn support(&self, _: DVec3) -> DVec3 {
        *self
    }
}
