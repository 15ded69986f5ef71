//! Any of the convex sets that stand for a body, or for a share of one.

use super::lanes::rough_start;
use super::{
    Convex, Core, Features, Form, Goal, Placed, PlacedPolytope, Separation, Start, Vertex,
    nearest_features,
};
use fearless_simd::Simd;
use glam::DVec3;

pub enum Hull<'a, S> {
    Polytope(PlacedPolytope<'a, S>),
    Primitive(Placed<'a>),
    Part(Core),
}

impl<S: Simd> Hull<'_, S> {
    #[inline(always)]
    fn centre(&self) -> DVec3 {
        match self {
            Self::Polytope(polytope) => polytope.centre,
            Self::Primitive(placed) => placed.centre,
            Self::Part(core) => core.centre(),
        }
    }

    /// No less than its greatest height along a unit `direction`, but for the rounding of f64.
    #[inline(always)]
    pub fn most_height(&self, direction: DVec3) -> f64 {
        match self {
            Self::Polytope(PlacedPolytope { simd, polytope, rotation, scale, centre, .. }) => {
                polytope.most_height(*simd, rotation.transpose_mul_vec3(direction)) * scale
                    + centre.dot(direction)
            }
            _ => self.support(direction).dot(direction),
        }
    }

    /// Nothing if they are proved to be past the goal. `guess` is a likely normal.
    #[inline(always)]
    pub fn start(&self, other: &Self, goal: Goal, guess: Option<DVec3>) -> Option<Start> {
        match (self, other) {
            (Self::Polytope(a), Self::Polytope(b)) => rough_start(a, b, goal, guess),
            _ => Some(Start::Guess(guess.unwrap_or_else(|| other.centre() - self.centre()))),
        }
    }

    /// How the cores lie, unless they are proved to be past the goal.
    #[inline(always)]
    pub fn nearest(
        mut self,
        mut other: Self,
        goal: Goal,
        guess: Option<DVec3>,
    ) -> Option<(Separation, Features)> {
        if let Some(found) = self.by_plane(&other) {
            return Some(found);
        }
        let start = self.start(&other, goal, guess)?;
        if let (Self::Polytope(a), Self::Polytope(b), Some([of_a, of_b])) =
            (&mut self, &mut other, start.features())
        {
            (a.likely, b.likely) = (Some(of_a), Some(of_b));
        }
        Some(nearest_features(&self, &other, start, goal))
    }

    /// With a half-space, the other's lowest vertex is the whole answer.
    #[inline(always)]
    pub fn by_plane(&self, other: &Self) -> Option<(Separation, Features)> {
        let (plane, mesh, is_swapped) = match (self, other) {
            (Self::Primitive(plane), mesh) if plane.form == Form::HalfSpace => (plane, mesh, false),
            (mesh, Self::Primitive(plane)) if plane.form == Form::HalfSpace => (plane, mesh, true),
            _ => return None,
        };
        let lowest = mesh.vertex(-plane.axes.z_axis);
        let found = Separation::from_plane(plane.axes.z_axis, plane.centre, &lowest.point);
        Some((if is_swapped { found.swapped() } else { found }, [[lowest.index; 3]; 2]))
    }
}

impl<S: Simd> Convex for Hull<'_, S> {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.vertex(direction).point
    }

    #[inline(always)]
    fn vertex(&self, direction: DVec3) -> Vertex {
        match self {
            Self::Polytope(polytope) => polytope.vertex(direction),
            Self::Primitive(placed) => placed.vertex(direction),
            Self::Part(core) => core.vertex(direction),
        }
    }

    fn is_polytope(&self) -> bool {
        match self {
            Self::Polytope(_) | Self::Part(_) => true,
            Self::Primitive(placed) => {
                matches!(placed.form, Form::Point | Form::Segment | Form::Box)
            }
        }
    }
}
