//! The caller's arrays, as they lie in memory.

use crate::ensure;
use crate::error::Result;
use glam::{DVec3, Vec3};

/// The most triangles in a mesh or points in a cloud.
pub const MAX_PARTS: usize = 100_000_000;

/// Points of three f32 or three f64, at any stride and alignment.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    pub bytes: &'a [u8],
    pub count: usize,
    pub stride: usize,
    pub is_double: bool,
}

impl<'a> Points<'a> {
    pub fn packed(points: &'a [[f64; 3]]) -> Self {
        Self {
            bytes: bytemuck::cast_slice(points),
            count: points.len(),
            stride: 24,
            is_double: true,
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> DVec3 {
        let bytes = &self.bytes[index * self.stride..];
        if self.is_double {
            DVec3::from_array(bytemuck::pod_read_unaligned(&bytes[..24]))
        } else {
            Vec3::from_array(bytemuck::pod_read_unaligned(&bytes[..12])).as_dvec3()
        }
    }
}

#[derive(Clone, Copy)]
pub struct MeshInput<'a> {
    pub vertices: Points<'a>,
    /// Without them, each three vertices are a triangle.
    pub indices: Option<&'a [[u32; 3]]>,
    pub triangle_count: usize,
    /// No inside, even where closed.
    pub is_surface: bool,
}

impl<'a> MeshInput<'a> {
    pub fn indexed(vertices: &'a [[f64; 3]], indices: &'a [[u32; 3]], is_surface: bool) -> Self {
        Self {
            vertices: Points::packed(vertices),
            indices: Some(indices),
            triangle_count: indices.len(),
            is_surface,
        }
    }

    /// Checks the counts and indices. Coordinates are checked as they are read.
    pub(super) fn check(&self) -> Result<()> {
        let (triangles, vertices) = (self.triangle_count, self.vertices.count);
        ensure!(triangles > 0, Argument, "triangle_count is 0; a mesh needs a triangle");
        ensure!(
            triangles <= MAX_PARTS,
            Limit,
            "triangle_count is {triangles}; the limit is {MAX_PARTS}"
        );
        ensure!(
            vertices <= 3 * MAX_PARTS,
            Limit,
            "vertex_count is {vertices}; the limit is {}",
            3 * MAX_PARTS
        );
        let Some(indices) = self.indices.map(<[_]>::as_flattened) else {
            ensure!(
                vertices >= 3 * triangles,
                Argument,
                "vertex_count is {vertices}, but {triangles} triangles without indices need {}",
                3 * triangles
            );
            return Ok(());
        };
        let largest = indices.iter().fold(0, |largest, &index| largest.max(index));
        let place = || indices.iter().position(|&index| index == largest).unwrap_or(0);
        ensure!(
            (largest as usize) < vertices,
            Argument,
            "indices[{}] is {largest} (triangle {}), but vertex_count is {vertices}",
            place(),
            place() / 3
        );
        Ok(())
    }

    #[inline(always)]
    pub(super) fn face(&self, triangle: usize) -> [usize; 3] {
        match self.indices {
            Some(indices) => indices[triangle].map(|index| index as usize),
            None => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
        }
    }
}
