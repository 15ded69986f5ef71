//! The hull of some points, by its support function.
//!
//! The lanes measure every point, or among many, those of the direction's cell. Then f64 decides
//! between near ties. Nothing rests on how the points are joined, so it is exact for any of them.

use super::cells::{DirectionCells, PointList, TIE};
use super::{Block, Convex, NOTHING, Vertex};
use crate::error::Result;
use crate::math::lanes::Lanes;
use crate::math::{Vectors, WIDE, Wide, greater};
use crate::memory::{bytes_of, collected, filled};
use fearless_simd::{mask32x16, prelude::*, u32x16};
use glam::{DMat3, DVec3, Vec3A};

/// Up to so many points, measuring all is as quick as finding a cell.
const FEW_POINTS: usize = 512;

#[derive(Debug)]
pub struct Polytope {
    /// Less `centre`.
    pub vertices: Vec<DVec3>,
    pub centre: DVec3,
    /// Of the ball about `centre` that holds it.
    pub radius: f64,
    pub(super) spine: Spine,
    /// The vertices over `radius`: all of them, or each cell's in turn.
    list: PointList,
    cells: Option<Box<DirectionCells>>,
    /// The low bits of a height that name its point's place among those that are measured.
    place_mask: u32,
}

/// A segment through the centre that, grown, is much like the polytope.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spine {
    pub axis: Vec3A,
    /// Of its length, over the polytope's radius.
    pub half: f32,
}

impl Polytope {
    /// `centre` is inside, and `axes` are those of a close box. Nothing if the points are all one, or if
    /// no cells sort them.
    pub fn new(points: &[DVec3], centre: DVec3, axes: DMat3) -> Result<Option<Self>> {
        let vertices = collected(points.iter().map(|point| point - centre))?;
        let radius =
            vertices.iter().map(|vertex| vertex.length_squared()).fold(0.0, greater).sqrt();
        if radius < NOTHING {
            return Ok(None);
        }
        let reach = |vertex: &DVec3| axes.transpose_mul_vec3(*vertex).abs() / radius;
        let half = vertices.iter().map(reach).fold(DVec3::ZERO, DVec3::max);
        let width = half.element_sum() - half.max_element() - half.min_element();
        let axis = axes.col(half.max_position()).as_vec3a();
        let spine = Spine { axis, half: (half.max_element() - width) as f32 };
        let all = PointList::new(vertices.iter().map(|vertex| (vertex / radius).as_vec3a()))?;
        let (longest, list, cells) = if points.len() <= FEW_POINTS {
            (all.blocks.len(), all, None)
        } else {
            let Some((cells, list)) = DirectionCells::new(all, axes, half)? else {
                return Ok(None);
            };
            (cells.longest(), list, Some(cells.into()))
        };
        let place_mask = Block::place_mask(longest);
        Ok(Some(Self { spine, vertices, centre, radius, list, cells, place_mask }))
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.vertices)
            + self.list.bytes()
            + self.cells.as_deref().map_or(0, DirectionCells::bytes)
    }

    /// At `pose`, and scaled about its centre.
    #[inline(always)]
    pub fn at<'a, S: Simd>(
        &'a self,
        simd: S,
        rotation: &'a DMat3,
        position: DVec3,
        scale: f64,
    ) -> PlacedPolytope<'a, S> {
        let centre = *rotation * self.centre + position;
        PlacedPolytope { simd, polytope: self, rotation, scale, centre, likely: None }
    }

    /// The blocks that hold the farthest point along `direction`, and the first one's place.
    #[inline(always)]
    fn candidates(&self, direction: Vec3A) -> (&[Block], usize) {
        let Some(cells) = &self.cells else { return (&self.list.blocks, 0) };
        let blocks = cells.find(direction);
        (&self.list.blocks[blocks.clone()], blocks.start * WIDE)
    }

    /// No less than the greatest height of a vertex along a unit `direction`.
    #[inline(always)]
    pub fn most_height<S: Simd>(&self, simd: S, direction: DVec3) -> f64 {
        let direction = direction.as_vec3a();
        let (blocks, _) = self.candidates(direction);
        let (direction, mut top) = (Vectors::uniform(simd, direction), Wide::splat(simd, 0.0));
        for block in blocks {
            top = top.max(block.load(simd).dot(direction));
        }
        f64::from(top.reduce_max() + TIE) * self.radius
    }

    /// For each vertex, whether it may be the farthest along some direction.
    pub fn may_be_farthest(&self) -> Result<Vec<bool>> {
        let mut is_listed = filled(false, self.vertices.len())?;
        self.list.indices.iter().for_each(|&index| is_listed[index as usize] = true);
        Ok(is_listed)
    }

    /// How far `rough_support` may fall short, as a share of the radius.
    #[inline(always)]
    pub(super) fn rough_error(&self) -> f32 {
        2.0 * self.place_mask as f32 * f32::EPSILON + TIE
    }

    /// A point, over the radius, that is about the farthest along `direction`, and its place.
    #[inline(always)]
    pub(super) fn rough_support<S: Simd>(
        &self,
        simd: S,
        direction: [f32; 3],
    ) -> (Vectors<Lanes<S>>, u32) {
        let (blocks, first) = self.candidates(direction.into());
        let direction = Vectors(crate::three!(i => Wide::splat(simd, direction[i])));
        let place = Block::farthest_place(blocks, direction, self.place_mask);
        (
            Vectors(
                crate::three!(i => Lanes::splat(simd, blocks[place / WIDE].0[i][place % WIDE])),
            ),
            (first + place) as u32,
        )
    }

    #[inline(always)]
    pub(super) fn index_at(&self, place: u32) -> u32 {
        self.list.indices[place as usize]
    }

    /// The farthest of three vertices, if no other comes near it.
    #[inline(always)]
    fn farthest_of<S: Simd>(
        &self,
        simd: S,
        likely: [u32; 3],
        direction: DVec3,
        scale: f64,
    ) -> Option<u32> {
        let [a, b, c] = crate::three!(i => self.vertices[likely[i] as usize].dot(direction));
        let best =
            likely[std::hint::select_unpredictable(c > greater(a, b), 2, usize::from(b > a))];
        let enough = (greater(greater(a, b), c) * (scale / self.radius)) as f32 - TIE;
        let rough = (direction * scale).as_vec3a();
        let (blocks, first) = self.candidates(rough);
        let (rough, mut rivals) = (Vectors::uniform(simd, rough), mask32x16::splat(simd, false));
        for (block, indices) in blocks.iter().zip(self.list.indices[first..].as_chunks().0) {
            let indices = u32x16::load_array_ref(simd, indices);
            let [a, b, c] = crate::three!(i => indices.simd_eq(likely[i]));
            rivals |= block.load(simd).dot(rough).simd_gt(enough) & !(a | b | c);
        }
        (!rivals.any_true()).then_some(best)
    }

    /// The first of the farthest vertices, which is the same at every SIMD level.
    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, direction: DVec3, scale: f64) -> u32 {
        let rough = (direction * scale).as_vec3a();
        let (blocks, first) = self.candidates(rough);
        let (rough, indices) = (Vectors::uniform(simd, rough), &self.list.indices[first..]);
        let [top, second] = Block::highest(blocks, rough, self.place_mask);
        let highest = top.reduce_max();
        let enough = highest - self.rough_error();
        let ties = top.simd_gt(enough).to_bitmask() | second.simd_gt(enough).to_bitmask() << WIDE;
        if ties.is_power_of_two() {
            return indices[(highest.to_bits() & self.place_mask) as usize];
        }
        let (mut best, mut most) = (0, f64::NEG_INFINITY);
        for (blocks, indices) in blocks.chunks(64 / WIDE).zip(indices.chunks(64)) {
            let mut ties = 0;
            for (at, block) in blocks.iter().enumerate() {
                ties |= block.load(simd).dot(rough).simd_gt(enough).to_bitmask() << (at * WIDE);
            }
            while ties != 0 {
                let index = indices[ties.trailing_zeros() as usize];
                let height = self.vertices[index as usize].dot(direction);
                best = std::hint::select_unpredictable(height > most, index, best);
                (most, ties) = (greater(height, most), ties & (ties - 1));
            }
        }
        best
    }
}

pub struct PlacedPolytope<'a, S> {
    pub(super) simd: S,
    pub(super) polytope: &'a Polytope,
    pub(super) rotation: &'a DMat3,
    pub(super) scale: f64,
    pub centre: DVec3,
    /// Vertices of which one is likely the farthest along the next direction.
    pub likely: Option<[u32; 3]>,
}

impl<S: Simd> PlacedPolytope<'_, S> {
    #[inline(always)]
    pub(super) fn vertex_at(&self, index: u32) -> Vertex {
        let local = self.polytope.vertices[index as usize] * self.scale;
        Vertex { point: *self.rotation * local + self.centre, index }
    }
}

impl<S: Simd> Convex for PlacedPolytope<'_, S> {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.vertex(direction).point
    }

    #[inline(always)]
    fn vertex(&self, direction: DVec3) -> Vertex {
        let scale = 1.0 / (direction.abs().element_sum() + f64::MIN_POSITIVE);
        let local = self.rotation.transpose_mul_vec3(direction);
        let (simd, polytope) = (self.simd, self.polytope);
        if let Some(likely) = self.likely
            && let Some(index) = polytope.farthest_of(simd, likely, local, scale)
        {
            return self.vertex_at(index);
        }
        // EPA has parts that are out of line, and have lost the instruction set.
        let index = crate::vectorized!(simd, polytope.farthest(simd, local, scale));
        self.vertex_at(index)
    }
}
