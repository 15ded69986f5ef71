//! Parts as they look along a ray. The lanes pick those that may cover it, and f64 decides.

use super::leaf::{Axis, picked};
use super::{Cloud, Mesh, Tree};
use crate::math::lanes::{LaneSet, TINY, greatest, least, load, splat};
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

    #[inline(always)]
    pub fn slabs(&self) -> Slabs {
        Slabs::new(self.start.as_vec3a(), self.direction.as_vec3a(), self.graze as f32)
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
    narrow_direction: Vec3A,
    pub ray: Ray,
    /// The last is the one that the ray runs most nearly along.
    axes: &'static [Axis; 3],
    /// The ray's time for a unit along that one. No gap looks wider than it is by more than this.
    pace: f64,
}

impl Sight {
    #[inline(always)]
    pub fn new(ray: Ray, tree: &Tree) -> Self {
        use Axis::{X, Y, Z};
        static ORDERS: [[Axis; 3]; 4] = [[Y, Z, X], [Z, X, Y], [X, Y, Z], [X, Y, Z]];
        let (narrow_start, narrow_direction) =
            ((ray.start - tree.origin).as_vec3a(), ray.direction.as_vec3a());
        let DVec3 { x, y, z } = ray.direction.abs();
        let axes = &ORDERS[usize::from(y > x) + 2 * usize::from(z > greater(x, y))];
        let speed = greater(greater(x, y), z);
        Self {
            slabs: Slabs::new(narrow_start, narrow_direction, ray.graze as f32),
            narrow_start,
            narrow_direction,
            ray,
            axes,
            pace: 1.0 / speed,
        }
    }

    /// -1 if the sheared frame is a mirror image, and else 1.
    pub fn handedness(&self) -> i32 {
        picked(&self.ray.direction, self.axes).z.signum() as i32
    }

    /// Those of a leaf that the ray may graze.
    #[inline(always)]
    pub fn triangles<S: Simd>(&self, simd: S, mesh: &Mesh, leaf: u32) -> LaneSet {
        let corners = mesh.corners_by(simd, leaf, self.axes);
        let (start, direction) = (self.narrow_start.as_ref(), self.narrow_direction.as_ref());
        let start = Vectors(three!(i => splat(simd, start[self.axes[i] as usize])));
        let [along_x, along_y, _] = three!(i => splat(simd, direction[self.axes[i] as usize]));
        let offsets = three!(i => (corners[i] - start).0);
        let depths = three!(i => offsets[i][2] * self.slabs.paces.as_ref()[self.axes[2] as usize]);
        let x = three!(i => depths[i].mul_sub(along_x, offsets[i][0]));
        let y = three!(i => depths[i].mul_sub(along_y, offsets[i][1]));
        let (near, behind) = (least(depths), -greatest(depths));
        let width = greatest(three!(i => x[i].abs().max(y[i].abs())));
        // No offset is over the width and the depth together, and the slant doubles no error.
        let slack = (width - near.min(behind)).mul_add(2.0 * SLACK as f32, 2.0 * self.slabs.slack);
        let error = (width + slack).mul_add(slack * 4.0, TINY);
        let areas = three!(i => x[i].mul_sub(y[(i + 1) % 3], y[i] * x[(i + 1) % 3]));
        let is_beside = greatest(areas).min(-least(areas)).simd_gt(error);
        let is_beyond = behind.max(near - self.ray.length as f32).simd_gt(slack);
        LaneSet(mesh.lanes(leaf).0 & !(is_beside | is_beyond).to_bitmask() as u8)
    }

    /// Those that the ray's line may graze.
    #[inline(always)]
    pub fn points<S: Simd>(&self, simd: S, cloud: &Cloud, leaf: u32) -> LaneSet {
        /// A little over the root of 3: how far a cube's corners are, in half sides.
        const CUBE_REACH: f32 = 1.74;
        let leaf = &cloud.leaves[leaf as usize];
        let offsets =
            Vectors::load(simd, &leaf.centres) - Vectors::broadcast(simd, &self.narrow_start);
        let aside = offsets.cross(Vectors::broadcast(simd, &self.narrow_direction));
        let scale = if cloud.is_cubes { CUBE_REACH } else { 1.0 + SLACK as f32 };
        let slack = greatest(offsets.abs().0).mul_add(SLACK as f32, self.slabs.slack);
        let reach = load(simd, &leaf.radii).mul_add(scale, slack);
        leaf.lanes.within(aside.dot(aside) - reach * reach, TINY)
    }

    #[inline(always)]
    pub fn seen(&self, tree: &Tree, mesh: &Mesh, slot: u32) -> Seen {
        let corners = mesh.triangle_by(slot, &tree.origin, self.axes);
        let (start, direction) =
            (picked(&self.ray.start, self.axes), picked(&self.ray.direction, self.axes));
        let corners = three!(i => {
            let offset = corners[i] - start;
            let depth = offset.z * self.pace.copysign(direction.z);
            (offset.xy() - direction.xy() * depth).extend(depth)
        });
        let areas = three!(i => corners[(i + 1) % 3].xy().perp_dot(corners[(i + 2) % 3].xy()));
        Seen { corners, areas: areas.into(), graze: self.ray.graze * self.pace }
    }
}

/// A triangle in a sheared frame where the ray is the z axis. Two that share an edge get the same area for it
/// but for the sign, so no ray slips between them (Woop, Benthin and Wald, 2013).
pub(super) struct Seen {
    corners: [DVec3; 3],
    /// Between the ray and the edge that is opposite each corner.
    pub areas: DVec3,
    /// The ray's, as wide as the shear may make it look.
    graze: f64,
}

impl Seen {
    #[inline(always)]
    pub fn depths(&self) -> DVec3 {
        three!(i => self.corners[i].z).into()
    }

    /// Where the ray's line meets the triangle's plane.
    #[inline(always)]
    pub fn depth(&self) -> f64 {
        self.areas.dot(self.depths()) / self.areas.element_sum()
    }

    /// The areas, but zero where the ray grazes the edge's line. With none left, the triangle is edge-on.
    #[inline(always)]
    pub fn sure(&self) -> DVec3 {
        three!(i => {
            let edge = self.corners[(i + 1) % 3].xy() - self.corners[(i + 2) % 3].xy();
            let (area, least) = (self.areas[i], self.graze * self.graze * edge.length_squared());
            if area * area > least { area } else { 0.0 }
        })
        .into()
    }

    /// 1 if the ray goes through along the normal, -1 if against it, and otherwise 0. That is in the
    /// sheared frame, which has `Sight::handedness`.
    #[inline(always)]
    pub fn sign(&self) -> i32 {
        i32::from(self.areas.min_element() > 0.0) - i32::from(self.areas.max_element() < 0.0)
    }

    /// The least and the greatest depth at which the ray's line touches. With none they are reversed.
    /// No edge is longer than `size`.
    #[inline(always)]
    pub fn touches(&self, size: f64) -> [f64; 2] {
        // The shear doubles no edge.
        let (DVec3 { x, y, z }, doubt) = (self.areas, 2.0 * size * self.graze);
        if greater(lesser(lesser(x, y), z), -greater(greater(x, y), z)) > doubt {
            return [self.depth(); 2];
        }
        Self { ..*self }.touches_near_edge()
    }

    #[cold]
    fn touches_near_edge(self) -> [f64; 2] {
        let sure = self.sure();
        if sure.cmpgt(DVec3::ZERO).all() | sure.cmplt(DVec3::ZERO).all() {
            [self.depth(); 2]
        } else if is_aside(sure) {
            [f64::INFINITY, f64::NEG_INFINITY]
        } else {
            // Twice as far, so that rounding leaves no gap between the edges and the rest.
            grazed_edges(self.corners, 2.0 * self.graze)
        }
    }
}

/// Whether a ray with these sure areas passes its triangle by.
#[inline(always)]
pub(super) fn is_aside(sure: DVec3) -> bool {
    sure.min_element() < 0.0 && sure.max_element() > 0.0
}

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
