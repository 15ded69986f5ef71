//! A solid mesh that is convex, or nearly: it lies within its hull, and holds that hull shrunk a
//! little. Both are proved, so no dent is ever filled.

use super::shells::{WELD, Welded, least_height};
use super::{Mesh, Shape, Tree};
use crate::convex::{Core, Goal, Polytope, separate};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{DoubleVectors, by_axis, greater};
use crate::memory::{bytes_of, collected, filled};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{DMat3, DVec3};

/// The least share by which a hull is shrunk. It clears the rounding of f32 vertices, and welds.
const MIN_SHRINK: f64 = 2e-5;
/// Past this share, what is left to the triangles matters, and it grows in finer steps.
const FINE_SHRINK: f64 = 5e-4;
/// Past this share, the hull would leave too much near contact to the triangles.
const MAX_SHRINK: f64 = 0.03;
/// How many vertices show whether a face's plane cuts the mesh.
const SAMPLES: usize = 16;
/// How many of a vertex's triangles are looked at, and how many in all are measured, for a point.
/// Past these, the descent is quicker.
const MAX_FAN: usize = 64;
const MAX_TRIED: usize = 48;

#[derive(Debug)]
pub struct ConvexMesh {
    pub hull: Polytope,
    /// Scaled by this about its centre, the hull is inside the solid.
    pub inner_scale: f64,
    /// No point of the hull is farther than this from the inner one, or from a triangle beyond that.
    pub slack: f64,
    /// The vertices of the triangle in each slot.
    faces: Vec<[u32; 3]>,
    /// The slots about each vertex, and where each vertex's begin.
    fans: Vec<u32>,
    fan_starts: Vec<u32>,
}

/// A triangle, and how far a point is from it.
#[derive(Clone, Copy)]
pub struct Foot {
    pub slot: u32,
    pub distance: f64,
}

impl Tree {
    #[inline(always)]
    pub fn convex(&self) -> Option<&ConvexMesh> {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.convex.as_deref(),
            _ => None,
        }
    }

    /// Takes a mesh whose solid is known.
    pub(super) fn with_convex(mut self, welded: &Welded) -> Result<Self> {
        let convex = ConvexMesh::new(&self, welded)?.map(Box::new);
        if let Shape::Mesh(mesh) = &mut self.shape {
            mesh.convex = convex;
        }
        Ok(self)
    }
}

impl ConvexMesh {
    fn new(tree: &Tree, welded: &Welded) -> Result<Option<Self>> {
        let Shape::Mesh(mesh @ Mesh { solid: Some(solid), .. }) = &tree.shape else {
            return Ok(None);
        };
        let axes = DMat3::from_cols_array(&tree.root.axes.to_cols_array().map(f64::from));
        if is_plainly_concave(welded, axes * DMat3::from_diagonal(tree.root.half.as_dvec3())) {
            return Ok(None);
        }
        let lids = solid.caps.iter().flat_map(|caps| {
            (0..caps.as_mesh().count as u32).map(|slot| caps.as_mesh().triangle(slot, caps.origin))
        });
        // A distance is never to a lid, so only those on cracks may pass for the surface.
        let crack = lids.clone().map(least_height).fold(0.0, greater);
        if crack > WELD * tree.diagonal {
            return Ok(None);
        }
        let Some(centre) = centroid(welded).filter(|&centre| tree.encloses(centre)) else {
            return Ok(None);
        };
        let Some(hull) = Polytope::new(&welded.positions, centre, axes)? else { return Ok(None) };
        let walls = welded.faces.iter().map(|face| welded.corners(face)).chain(lids);
        let Some(inner_scale) = inner_scale(&hull, walls) else { return Ok(None) };
        let slack = (1.0 - inner_scale) * hull.radius + crack;
        let face = |slot| welded.faces[mesh.tag(slot).index() as usize];
        let faces = collected((0..mesh.count as u32).map(face))?;
        let (fans, fan_starts) = fans(&faces, hull.vertices.len())?;
        Ok(Some(Self { hull, inner_scale, slack, faces, fans, fan_starts }))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.hull.bytes()
            + bytes_of(&self.faces)
            + bytes_of(&self.fans)
            + bytes_of(&self.fan_starts)
    }

    #[inline(always)]
    fn fan(&self, vertex: u32) -> &[u32] {
        let [start, end] = [vertex, vertex + 1].map(|at| self.fan_starts[at as usize] as usize);
        &self.fans[start..end.min(start + MAX_FAN)]
    }

    /// A triangle that has all these vertices, of which some may be the same.
    #[inline(always)]
    pub fn slot_with(&self, vertices: [u32; 3]) -> Option<u32> {
        self.fan(vertices[0]).iter().copied().find(|&slot| {
            let [a, b, c] = self.faces[slot as usize];
            let has = |vertex| (a == vertex) | (b == vertex) | (c == vertex);
            has(vertices[1]) & has(vertices[2])
        })
    }

    /// About the nearest triangle to `point`, which is where the hull faces `normal` and is a sum of
    /// `vertices`. One within `accuracy` will do.
    pub fn foot(
        &self,
        mut vertices: [u32; 3],
        point: DVec3,
        normal: DVec3,
        accuracy: f64,
    ) -> Option<Foot> {
        let point = point - self.hull.centre;
        let floor = point.dot(normal) - self.slack;
        let (mut best, mut tried) = (None::<Foot>, ArrayVec::<u32, MAX_TRIED>::new());
        loop {
            let before = tried.len();
            for &slot in vertices.iter().flat_map(|&vertex| self.fan(vertex)) {
                let face = self.faces[slot as usize];
                let corners = three!(i => self.hull.vertices[face[i] as usize]);
                let is_low = corners.iter().any(|corner| corner.dot(normal) < floor);
                if is_low || tried.contains(&slot) || tried.try_push(slot).is_err() {
                    continue;
                }
                let limit = best.map_or(f64::INFINITY, |best| best.distance);
                let goal = Goal { near: accuracy, far: limit, accuracy };
                let guess = point - (corners[0] + corners[1] + corners[2]) / 3.0;
                let distance = separate(&Core::Triangle(corners), &point, guess, goal).distance;
                if distance <= accuracy {
                    return Some(Foot { slot, distance });
                } else if distance < limit {
                    best = Some(Foot { slot, distance });
                }
            }
            // On a flat side of many triangles, the search goes on from the nearest so far.
            match best.filter(|best| best.distance > self.slack && tried.len() > before) {
                Some(best) => vertices = self.faces[best.slot as usize],
                None => return best,
            }
        }
    }
}

/// Whether faces of some area have planes that cut well into a sample of the vertices. It spares a
/// concave mesh all other work, mostly after a few faces. `halves` span a close box.
fn is_plainly_concave(welded: &Welded, halves: DMat3) -> bool {
    /// A prime above any count of faces, so that its multiples reach them all, far apart.
    const STRIDE: u64 = 2_654_435_761;
    /// Rounding tilts the plane of a sliver, so this share of the bounds' surface is let pass.
    const SLIVERS: f64 = 1e-3;
    let (positions, faces) = (&welded.positions, &welded.faces);
    // As a share of 2^32 it is the golden ratio, so the samples are spread evenly and on no period.
    let sample = |i: u64| ((i * STRIDE % (1 << 32) * positions.len() as u64) >> 32) as usize;
    let samples = by_axis::<SAMPLES>((0..).map(|i| positions[sample(i)]));
    let size = welded.bounds.max - welded.bounds.min;
    let mut spare = SLIVERS * 2.0 * (size.x * size.y + size.y * size.z + size.z * size.x);
    let (mut face, stride) = (0, (STRIDE % faces.len() as u64) as usize);
    with_simd!(simd => {
        for _ in 0..faces.len() {
            face += stride;
            face -= if face < faces.len() { 0 } else { faces.len() };
            let [a, b, c] = welded.corners(&faces[face]);
            let normal = (b - a).cross(c - a);
            let deep = 2.0 * MAX_SHRINK * halves.transpose_mul_vec3(normal).abs().element_sum();
            let (mut above, mut below) = (false, false);
            for first in (0..SAMPLES).step_by(LANES) {
                let offsets = DoubleVectors::load(simd, &samples, first) - DoubleVectors::splat(simd, a);
                let heights = offsets.dot(DoubleVectors::splat(simd, normal));
                above |= heights.simd_gt(deep).any_true();
                below |= heights.simd_lt(-deep).any_true();
            }
            if above & below {
                spare -= 0.5 * normal.length();
                if spare < 0.0 {
                    return true;
                }
            }
        }
        false
    })
}

/// The centre of the volume, if the mesh is convex. No face is near it, however the vertices crowd.
fn centroid(welded: &Welded) -> Option<DVec3> {
    let (apex, mut sum, mut volume) = (welded.positions[0], DVec3::ZERO, 0.0);
    for face in welded.faces.iter() {
        let [a, b, c] = welded.corners(face).map(|corner| corner - apex);
        let part = a.cross(b).dot(c).abs();
        (sum, volume) = (sum + (a + b + c) * part, volume + part);
    }
    Some(apex + sum / (4.0 * volume)).filter(|centre| centre.is_finite())
}

/// A scale at which the hull meets no wall. It is then all inside, as its centre is.
fn inner_scale(hull: &Polytope, walls: impl Iterator<Item = [DVec3; 3]>) -> Option<f64> {
    let (axes, rounding) = (DMat3::IDENTITY, 1e-13 * hull.radius);
    with_simd!(simd => {
        let mut shrink = MIN_SHRINK;
        let mut inner = hull.at(simd, &axes, -hull.centre, 1.0 - shrink);
        for wall in walls {
            let [a, b, c] = three!(i => wall[i] - hull.centre);
            let normal = (b - a).cross(c - a).normalize_or(DVec3::X);
            let outwards = normal * normal.dot(a).signum();
            let height = DVec3::from([a, b, c].map(|corner| corner.dot(outwards))).min_element();
            if height > (1.0 - shrink) * hull.most_height(simd, outwards) {
                continue;
            }
            let (triangle, goal) = (Core::Triangle([a, b, c]), Goal::decide(rounding, rounding));
            while separate(&inner, &triangle, outwards, goal).lower <= rounding {
                shrink *= if shrink < FINE_SHRINK { 2.0 } else { 1.2 };
                if shrink > MAX_SHRINK {
                    return None;
                }
                inner = hull.at(simd, &axes, -hull.centre, 1.0 - shrink);
            }
        }
        Some(1.0 - shrink)
    })
}

/// The faces about each vertex in turn, and where each vertex's begin.
fn fans(faces: &[[u32; 3]], vertex_count: usize) -> Result<(Vec<u32>, Vec<u32>)> {
    let (corners, mut starts) = (faces.as_flattened(), filled(0u32, vertex_count + 1)?);
    corners.iter().for_each(|&vertex| starts[vertex as usize] += 1);
    for vertex in 0..vertex_count {
        starts[vertex + 1] += starts[vertex];
    }
    let mut fans = filled(0, corners.len())?;
    for (corner, &vertex) in corners.iter().enumerate() {
        starts[vertex as usize] -= 1;
        fans[starts[vertex as usize] as usize] = (corner / 3) as u32;
    }
    Ok((fans, starts))
}
