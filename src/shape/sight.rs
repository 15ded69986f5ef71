//! Parts as they look along a ray. The lanes pick those that may cover it, and f64 decides.

use super::{Cloud, Mesh, Tree};
use crate::math::lanes::{LaneSet, Lanes, TINY, greatest, least, load};
use crate::math::{Pose, Vectors, greater, lesser};
use crate::three;
use crate::tree::{SLACK, Slabs};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A, Vec3Swizzles};

#[derive(Clone, Copy)]
pub struct Ray {
    pub start: DVec3,
    /// Of unit length.
    pub direction: DVec3,
    pub length: f64,
    /// A crossing this near a triangle's edge, or the ray's end, is in doubt.
    pub graze: f64,
}

impl Ray {
    #[inline(always)]
    pub fn at(&self, distance: f64) -> DVec3 {
        self.start + self.direction * distance
    }

    /// In the frame of what is at `pose`.
    #[inline(always)]
    pub fn seen_from(&self, pose: &Pose) -> Self {
        Self { start: pose.unapply(self.start), direction: pose.unrotate(self.direction), ..*self }
    }
}

/// A ray through one tree.
pub(super) struct Sight {
    pub slabs: Slabs,
    narrow_start: Vec3A,
    narrow_sides: [Vec3A; 2],
    pub ray: Ray,
    /// Square to the ray and to each other.
    sides: [DVec3; 2],
}

impl Sight {
    #[inline(always)]
    pub fn new(ray: Ray, tree: &Tree) -> Self {
        let narrow_start = (ray.start - tree.origin).as_vec3a();
        let (right, up) = ray.direction.any_orthonormal_pair();
        Self {
            slabs: Slabs::new(narrow_start, ray.direction.as_vec3a(), ray.graze as f32),
            narrow_start,
            narrow_sides: [right.as_vec3a(), up.as_vec3a()],
            ray,
            sides: [right, up],
        }
    }

    /// How far points that are within `reach` of the start, on each axis, may be out of place.
    #[inline(always)]
    fn slack<S: Simd>(&self, reach: Vectors<Lanes<S>>) -> Lanes<S> {
        greatest(reach.0).mul_add(SLACK as f32, self.slabs.slack)
    }

    /// Those of a leaf that the ray's line may graze.
    #[inline(always)]
    pub fn triangles<S: Simd>(&self, simd: S, mesh: &Mesh, leaf: u32) -> LaneSet {
        let corners = mesh.corners(simd, leaf);
        let offsets = three!(i => corners[i] - Vectors::broadcast(simd, &self.narrow_start));
        let slack = self.slack(offsets[0].abs().max(offsets[1].abs()).max(offsets[2].abs()));
        let x = Vectors::broadcast(simd, &self.narrow_sides[0]).along(&offsets).0;
        let y = Vectors::broadcast(simd, &self.narrow_sides[1]).along(&offsets).0;
        let (low, high) = ([least(x), least(y)], [greatest(x), greatest(y)]);
        let beyond_box = low[0].max(low[1]).max(-high[0].min(high[1])) - slack;
        // Within that box, no coordinate is more than its side and the slack.
        let error =
            ((high[0] - low[0]) + (high[1] - low[1]) + slack * 3.0).mul_add(slack * 2.0, TINY);
        let areas = three!(i => x[i].mul_sub(y[(i + 1) % 3], y[i] * x[(i + 1) % 3]));
        let beyond_edges = greatest(areas).min(-least(areas)) - error;
        mesh.lanes(leaf).within(beyond_box.max(beyond_edges), 0.0)
    }

    /// Likewise for a cloud.
    #[inline(always)]
    pub fn points<S: Simd>(&self, simd: S, cloud: &Cloud, leaf: u32) -> LaneSet {
        /// A little over the root of 3: how far a cube's corners are, in half sides.
        const CUBE_REACH: f32 = 1.74;
        let leaf = &cloud.leaves[leaf as usize];
        let offsets =
            Vectors::load(simd, &leaf.centres) - Vectors::broadcast(simd, &self.narrow_start);
        let (x, y) = (
            offsets.dot(Vectors::broadcast(simd, &self.narrow_sides[0])),
            offsets.dot(Vectors::broadcast(simd, &self.narrow_sides[1])),
        );
        let scale = if cloud.is_cubes { CUBE_REACH } else { 1.0 + SLACK as f32 };
        let reach = load(simd, &leaf.radii).mul_add(scale, self.slack(offsets.abs()));
        leaf.lanes.within(x.mul_add(x, y * y) - reach * reach, TINY)
    }

    #[inline(always)]
    pub fn seen(&self, corners: [DVec3; 3]) -> Seen {
        let Ray { start, direction, graze, .. } = self.ray;
        let axes = [self.sides[0], self.sides[1], direction];
        let corners = three!(i => DVec3::from(three!(j => (corners[i] - start).dot(axes[j]))));
        let ends = three!(i => [corners[(i + 1) % 3].xy(), corners[(i + 2) % 3].xy()]);
        let areas = three!(i => ends[i][0].perp_dot(ends[i][1]));
        let sure = three!(i => {
            let least = graze * graze * ends[i][0].distance_squared(ends[i][1]);
            if areas[i] * areas[i] > least { areas[i] } else { 0.0 }
        });
        Seen { corners, areas: areas.into(), sure: sure.into() }
    }
}

/// A triangle in a frame where the ray is the z axis. Two that share an edge get the same area for it
/// but for the sign, so no ray slips between them (Woop, Benthin and Wald, 2013).
pub(super) struct Seen {
    corners: [DVec3; 3],
    /// Between the ray and the edge that is opposite each corner.
    pub areas: DVec3,
    /// The same, but zero where the ray grazes the edge's line.
    pub sure: DVec3,
}

impl Seen {
    #[inline(always)]
    pub fn depths(&self) -> DVec3 {
        three!(i => self.corners[i].z).into()
    }

    #[inline(always)]
    pub fn is_aside(&self) -> bool {
        self.sure.min_element() < 0.0 && self.sure.max_element() > 0.0
    }

    /// Then it gives no depth worth having.
    #[inline(always)]
    pub fn is_edge_on(&self) -> bool {
        self.sure == DVec3::ZERO
    }

    /// 1 if the ray goes through along the normal, -1 if against it, and otherwise 0.
    #[inline(always)]
    pub fn sign(&self) -> i32 {
        i32::from(self.areas.min_element() > 0.0) - i32::from(self.areas.max_element() < 0.0)
    }

    /// The least and the greatest depth at which the ray's line touches. With none they are reversed.
    #[inline(always)]
    pub fn touches(&self, graze: f64) -> [f64; 2] {
        if self.sure.cmpgt(DVec3::ZERO).all() | self.sure.cmplt(DVec3::ZERO).all() {
            [self.areas.dot(self.depths()) / self.areas.element_sum(); 2]
        } else if self.is_aside() {
            [f64::INFINITY, f64::NEG_INFINITY]
        } else {
            // Twice as far, so that rounding leaves no gap between the edges and the rest.
            grazed_edges(self.corners, 2.0 * graze)
        }
    }
}

#[cold]
fn grazed_edges(corners: [DVec3; 3], graze: f64) -> [f64; 2] {
    let nearest = three!(i => {
        let edge = corners[(i + 1) % 3] - corners[i];
        let share = -corners[i].xy().dot(edge.xy()) / edge.xy().length_squared();
        corners[i] + edge * lesser(greater(share, 0.0), 1.0)
    });
    let grazed = corners.into_iter().chain(nearest).filter(|point| point.xy().length() <= graze);
    grazed.fold([f64::INFINITY, f64::NEG_INFINITY], |[first, last], point| {
        [first.min(point.z), last.max(point.z)]
    })
}
