//! What a tree's leaves hold.

mod axes;
mod cast;
mod cavities;
mod classify;
mod cloud;
mod convex;
mod curve;
#[cfg(feature = "files")]
mod drawn;
mod field;
mod fit;
mod group;
mod handful;
mod hull;
mod input;
mod interface;
mod leaf;
mod mesh;
mod nearest;
mod patches;
mod ray;
mod ray_hit;
mod repeats;
mod runs;
mod shells;
mod sight;
mod solid;
mod split;
mod strays;
mod support;
#[cfg(test)]
mod tests;

pub use cast::{Caster, Shot};
pub use cloud::{Cloud, CloudInput, element};
pub use convex::{ConvexMesh, Foot};
pub use field::Grid;
pub use group::{Group, MAX_MEMBERS};
pub use input::{MAX_PARTS, MeshInput, Points};
pub use interface::Leaves;
pub use leaf::{Leaf, Tag};
pub use mesh::Mesh;
pub use patches::Subpatch;
pub use ray_hit::{Label, RayHit, Surface};
pub use sight::Ray;
pub use solid::Solid;

use crate::convex::{Form, Primitive};
use crate::math::{Aabb, Bounds, Pose};
use crate::tree::{Hierarchy, OrientedBox};
use glam::DVec3;

/// Other modules know it only through `interface.rs`.
#[derive(Debug)]
enum Shape {
    Primitive(Primitive),
    Mesh(Mesh),
    Cloud(Cloud),
    Group(Group),
}

/// Immutable geometry in its own frame.
#[derive(Debug)]
// What a broad phase reads comes first, in two cache lines.
#[repr(C, align(64))]
pub struct Tree {
    /// In the lanes' coordinates. Everything is within `radius` of it.
    pub root: OrientedBox,
    /// Of `root`, in the tree's own frame.
    pub centre: DVec3,
    /// Infinite with a half-space.
    pub radius: f64,
    /// The largest coordinate of `bounds`, or that placing a member involves.
    pub reach: f64,
    /// The farthest that any of it is from `origin`.
    pub span: f64,
    /// Lanes hold coordinates less this, so that a body far from its origin keeps its precision.
    pub origin: DVec3,
    /// Empty for an empty cloud; a half-space adds only its origin.
    pub bounds: Bounds,
    /// Of `bounds`, but infinite with a half-space.
    pub diagonal: f64,
    /// No connected piece fits in a smaller box diagonal.
    pub smallest_piece: f64,
    pub is_one_piece: bool,
    /// Over a mesh's or a cloud's leaves. A primitive is a lone leaf.
    pub hierarchy: Hierarchy,
    shape: Shape,
}

/// What `bpa_tree_info` reports.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub depth: u32,
    pub parts: usize,
    pub triangles: usize,
    pub shapes: usize,
    pub convex_shapes: usize,
    pub bytes: usize,
    pub node_bytes: usize,
    pub solid_shells: usize,
    pub open_shells: usize,
}

impl Tree {
    fn new(shape: Shape, hierarchy: Hierarchy, origin: DVec3, bounds: Bounds) -> Self {
        let extent = if bounds.is_empty() { Bounds::centred(origin, DVec3::ZERO) } else { bounds };
        let root =
            Aabb { min: (extent.min - origin).as_vec3a(), max: (extent.max - origin).as_vec3a() };
        let (diagonal, reach) = (extent.diagonal(), extent.reach());
        let span = (extent.max - origin).max(origin - extent.min).length();
        let root = OrientedBox::aligned(root);
        Self {
            shape,
            hierarchy,
            origin,
            root,
            centre: origin + root.centre.as_dvec3(),
            radius: 0.0,
            bounds,
            diagonal,
            reach,
            span,
            smallest_piece: 0.0,
            is_one_piece: false,
        }
    }

    fn with_root(self, root: OrientedBox, radius: f64) -> Self {
        Self { root, centre: self.origin + root.centre.as_dvec3(), radius, ..self }
    }

    pub fn primitive(primitive: Primitive) -> Self {
        let bounds = Bounds::centred(DVec3::ZERO, primitive.half + primitive.radius);
        let mut tree =
            Self::new(Shape::Primitive(primitive), Hierarchy::default(), DVec3::ZERO, bounds);
        // The descent expects a box's longest side first, or a round shape's axis.
        let has_axis = !matches!(primitive.form, Form::Box | Form::Ellipsoid);
        let first = if has_axis { 2 } else { primitive.half.max_position() };
        let order = [first, (first + 1) % 3, (first + 2) % 3];
        tree.root.half = order.map(|axis| primitive.half[axis] as f32).into();
        tree.root.axes =
            glam::Mat3A::from_cols_array_2d(&order.map(|axis| glam::Vec3::AXES[axis].into()));
        tree.radius = primitive.radius;
        (tree.smallest_piece, tree.is_one_piece) = (2.0 * bounds.reach(), true);
        if primitive.form == Form::HalfSpace {
            [tree.diagonal, tree.radius, tree.smallest_piece] = [f64::INFINITY; 3];
        }
        tree
    }

    #[inline(always)]
    pub fn is_unbounded(&self) -> bool {
        self.diagonal == f64::INFINITY
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bounds.is_empty()
    }

    /// A box around the posed tree.
    #[inline(always)]
    pub fn box_at(&self, pose: &Pose) -> Aabb {
        if self.is_unbounded() {
            return Aabb::EVERYTHING;
        }
        // 90 units of f64 rounding, which is more than the posing has.
        self.bounds.posed(pose).grown(DVec3::splat(1e-14 * self.reach)).to_aabb()
    }
}

/// An origin for the lanes. Where it is not zero, subtracting it from an f32 is exact (Sterbenz).
fn lane_origin(bounds: &Bounds) -> DVec3 {
    let near = bounds.min.max(bounds.max.min(DVec3::ZERO));
    DVec3::select((bounds.max - bounds.min).cmple(near.abs()), near, DVec3::ZERO)
}
