//! A mesh as read, and the cutting of its faces into triangles.

use super::ensure_room;
use crate::ensure;
use crate::error::Result;
use crate::memory::{collected, push, reserved};
use earcut::Earcut;
use glam::DVec3;

pub const MAX_TRIANGLES: usize = 50_000_000;
/// For a face that needs ear clipping, whose worst time is worse than quadratic.
pub const MAX_CONCAVE_CORNERS: usize = 10_000;
/// More than the ear clipper allocates for a corner.
const CLIPPER_BYTES: usize = 1024;

#[derive(Debug, Default, PartialEq)]
pub struct LoadedMesh {
    pub vertices: Vec<[f64; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn check_size(vertices: usize, triangles: usize) -> Result<()> {
    ensure!(
        triangles <= MAX_TRIANGLES && vertices <= 3 * MAX_TRIANGLES,
        Limit,
        "more than the limit of {MAX_TRIANGLES} triangles or {} vertices",
        3 * MAX_TRIANGLES
    );
    Ok(())
}

impl LoadedMesh {
    pub fn with_capacity(vertices: usize, triangles: usize) -> Result<Self> {
        check_size(vertices, triangles)?;
        Ok(Self { vertices: reserved(vertices)?, triangles: reserved(triangles)? })
    }

    pub fn add_vertex(&mut self, vertex: DVec3) -> Result<u32> {
        let index = self.vertices.len();
        check_size(index + 1, 0)?;
        push(&mut self.vertices, vertex.into())?;
        Ok(index as u32)
    }

    pub fn add_triangle(&mut self, corners: [u32; 3]) -> Result<()> {
        check_size(0, self.triangles.len() + 1)?;
        push(&mut self.triangles, corners)
    }

    /// Adds a face whose outline is followed by holes, which start at the places in `holes`.
    pub fn add_face(&mut self, corners: &[u32], holes: &[u32]) -> Result<()> {
        let outline = &corners[..holes.first().map_or(corners.len(), |&at| at as usize)];
        if outline.len() > 3 || (outline.len() == 3 && !holes.is_empty()) {
            let normal: DVec3 = fan(outline).map(|triangle| self.normal(triangle)).sum();
            let folds = |triangle| self.normal(triangle).dot(normal) < 0.0;
            if (!holes.is_empty() || fan(outline).any(folds))
                && self.clip_ears(corners, holes, normal)?
            {
                return Ok(());
            }
        }
        // A fan covers all of any outline, so a face that crosses itself loses nothing.
        self.add_fan(outline)
    }

    /// One or two corners are kept as a point or a segment.
    pub fn add_fan(&mut self, corners: &[u32]) -> Result<()> {
        match *corners {
            [only] => self.add_triangle([only; 3]),
            [first, second] => self.add_triangle([first, second, second]),
            _ => fan(corners).try_for_each(|triangle| self.add_triangle(triangle)),
        }
    }

    pub fn add_strip(&mut self, corners: &[u32]) -> Result<()> {
        (0..corners.len().saturating_sub(2))
            .try_for_each(|index| self.add_triangle(in_strip(index).map(|place| corners[place])))
    }

    fn vertex(&self, index: u32) -> DVec3 {
        self.vertices[index as usize].into()
    }

    /// Its length is twice the area.
    fn normal(&self, triangle: [u32; 3]) -> DVec3 {
        let [a, b, c] = triangle.map(|corner| self.vertex(corner));
        (b - a).cross(c - a)
    }

    /// Adds nothing and returns false unless the pieces make up the face's area.
    fn clip_ears(&mut self, corners: &[u32], holes: &[u32], normal: DVec3) -> Result<bool> {
        let count = corners.len();
        ensure!(
            count <= MAX_CONCAVE_CORNERS,
            Limit,
            "a concave face has {count} corners; the limit is {MAX_CONCAVE_CORNERS}"
        );
        let Some(up) = normal.try_normalize() else {
            return Ok(false);
        };
        ensure_room(count * CLIPPER_BYTES)?;
        let (across, along) = up.any_orthonormal_pair();
        let flat = corners.iter().map(|&corner| {
            let offset = self.vertex(corner) - self.vertex(corners[0]);
            [offset.dot(across), offset.dot(along)]
        });
        let flat = collected(flat)?;
        let mut pieces = Vec::new();
        Earcut::new().earcut(flat.iter().copied(), holes, &mut pieces);
        // The triangles must have the polygon's area, to within the rounding of their sum.
        let exact = earcut::deviation(flat, holes, &pieces) < 1e-9;
        if !exact || pieces.is_empty() {
            return Ok(false);
        }
        for piece in pieces.as_chunks::<3>().0 {
            self.add_triangle(piece.map(|place| corners[place as usize]))?;
        }
        Ok(true)
    }
}

/// The places in a strip of one triangle's corners. Every other one is turned, so all wind alike.
pub fn in_strip(triangle: usize) -> [usize; 3] {
    let odd = triangle % 2;
    [triangle + odd, triangle + 1 - odd, triangle + 2]
}

fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]])
}
