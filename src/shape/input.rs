//! The caller's arrays, as they lie in memory.

use crate::ensure;
use crate::error::Result;
use crate::math::Vectors;
use crate::math::lanes::{LANES, LaneSet, Lanes, by_coordinate};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec3A, Vec4};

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
    pub(super) fn read<T: bytemuck::Pod>(&self, index: usize) -> T {
        bytemuck::pod_read_unaligned(&self.bytes[index * self.stride..][..size_of::<T>()])
    }

    /// Fills `batch` from place `first` on: of `picks`, if there are any.
    #[inline(always)]
    pub(super) fn copy_to<T: bytemuck::Pod>(
        &self,
        batch: &mut [T],
        first: usize,
        picks: Option<&[u32]>,
    ) {
        if picks.is_none() && self.stride == size_of::<T>() {
            let bytes = &self.bytes[first * self.stride..][..size_of_val(batch)];
            return bytemuck::cast_slice_mut(batch).copy_from_slice(bytes);
        }
        for (place, point) in (first..).zip(batch) {
            *point = self.read(picks.map_or(place, |picks| picks[place] as usize));
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> DVec3 {
        if self.is_double {
            DVec3::from_array(self.read(index))
        } else {
            Vec3::from_array(self.read(index)).as_dvec3()
        }
    }

    /// The point as the lanes hold it, given the `lane_origin` of these points.
    #[inline(always)]
    pub(super) fn rounded(&self, index: usize, origin: DVec3) -> Vec3A {
        if self.is_double {
            (self.get(index) - origin).as_vec3a()
        } else {
            let [x, y, z] = self.read(index);
            Vec3A::from_vec4(Vec4::new(x, y, z, 0.0)) - origin.as_vec3a()
        }
    }

    /// `rounded` for each lane's index.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(
        &self,
        simd: S,
        indices: &[u32; LANES],
        origin: DVec3,
    ) -> Vectors<Lanes<S>> {
        let mut points = [Vec3A::ZERO; LANES];
        for (point, &index) in points.iter_mut().zip(indices) {
            *point = self.rounded(index as usize, origin);
        }
        Vectors::gather(simd, |lane| points[lane])
    }

    /// The eight points from `first`, or as many as there are, and which of them are finite.
    #[inline(always)]
    pub(super) fn block<S: Simd>(
        &self,
        simd: S,
        first: usize,
        origin: DVec3,
    ) -> (Vectors<Lanes<S>>, LaneSet) {
        let count = self.count - first;
        let points = if count > LANES && !self.is_double {
            // A stride that is a constant needs one check of bounds for all eight. These are those
            // of packed points, and of PCL's without and with a colour.
            let singles = match self.stride {
                12 => self.singles(simd, first, 12),
                16 => self.singles(simd, first, 16),
                32 => self.singles(simd, first, 32),
                stride => self.singles(simd, first, stride),
            };
            singles - Vectors::splat(simd, origin.as_vec3a())
        } else {
            let indices = std::array::from_fn(|lane| (first + lane.min(count - 1)) as u32);
            self.gather(simd, &indices, origin)
        };
        // Zero times an infinity is not a number.
        let finite = points.dot(Vectors::splat(simd, Vec3A::ZERO)).simd_eq(0.0).to_bitmask();
        (points, LaneSet(LaneSet::first(count).0 & finite as u8))
    }

    /// Eight points of f32. Another must follow them, as each is read with the word after it.
    #[inline(always)]
    fn singles<S: Simd>(&self, simd: S, first: usize, stride: usize) -> Vectors<Lanes<S>> {
        let bytes = &self.bytes[first * stride..][..(LANES - 1) * stride + size_of::<Vec4>()];
        let own = Self { bytes, stride, ..*self };
        let mut points = [Vec4::ZERO; LANES];
        for (index, point) in points.iter_mut().enumerate() {
            *point = own.read(index);
        }
        let [x, y, z, _] = by_coordinate(simd, &points);
        Vectors([x, y, z])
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

    /// Checks the counts and indices, and drops indices that only count up. Coordinates are checked
    /// once they are read.
    pub(super) fn checked(mut self) -> Result<Self> {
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
            self.vertices.count = 3 * triangles;
            return Ok(self);
        };
        let counts_up =
            || (0..).zip(indices).fold(0, |any, (place, index)| any | place ^ index) == 0;
        if vertices == indices.len() && counts_up() {
            self.indices = None;
            return Ok(self);
        }
        let largest = indices.iter().fold(0, |largest, &index| largest.max(index));
        let place = || indices.iter().position(|&index| index == largest).unwrap_or(0);
        ensure!(
            (largest as usize) < vertices,
            Argument,
            "indices[{}] is {largest} (triangle {}), but vertex_count is {vertices}",
            place(),
            place() / 3
        );
        Ok(self)
    }

    /// Triangle `t` has corners `3 * t` to `3 * t + 2`.
    #[inline(always)]
    pub(super) fn corner(&self, corner: usize) -> DVec3 {
        self.vertices
            .get(self.indices.map_or(corner, |indices| indices.as_flattened()[corner] as usize))
    }
}
