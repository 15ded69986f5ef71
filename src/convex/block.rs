//! Points in the lanes.

use crate::math::{Vectors, WIDE, Wide};
use crate::three;
use fearless_simd::{prelude::*, u32x16};
use glam::Vec3A;

/// Sixteen points by coordinate.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Block(pub [[f32; WIDE]; 3]);

impl Block {
    pub fn splat(point: Vec3A) -> Self {
        Self(three!(i => [point[i]; WIDE]))
    }

    /// Spare lanes repeat their block's first point.
    pub fn pack(points: &[Vec3A]) -> impl ExactSizeIterator<Item = Self> {
        points.chunks(WIDE).map(|points| {
            let mut block = Self::splat(points[0]);
            points.iter().enumerate().for_each(|(lane, &point)| block.set(lane, point));
            block
        })
    }

    /// The low bits that name a point's place among so many blocks.
    pub fn place_mask(blocks: usize) -> u32 {
        (blocks * WIDE).next_power_of_two() as u32 - 1
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<Wide<S>> {
        Vectors(three!(i => Wide::load_array_ref(simd, &self.0[i])))
    }

    /// Each lane's greatest height along `direction`, and its next. A point's place takes the bits of
    /// `mask` in its height, so that one maximum finds both.
    #[inline(always)]
    pub fn highest<S: Simd>(
        blocks: &[Self],
        direction: Vectors<Wide<S>>,
        mask: u32,
    ) -> [Wide<S>; 2] {
        let simd = direction.simd();
        let mut places = u32x16::load_array(simd, std::array::from_fn(|lane| lane as u32));
        let [mut top, mut next] = [Wide::splat(simd, f32::NEG_INFINITY); 2];
        for block in blocks {
            let heights: u32x16<S> = block.load(simd).dot(direction).bitcast();
            let heights = Wide::from_bits(heights & !mask | places);
            (top, next) = (top.max(heights), next.max(top.min(heights)));
            places += WIDE as u32;
        }
        [top, next]
    }

    /// The place of about the farthest point along `direction`. Every place fits in `mask`.
    #[inline(always)]
    pub fn farthest_place<S: Simd>(
        blocks: &[Self],
        direction: Vectors<Wide<S>>,
        mask: u32,
    ) -> usize {
        let [top, _] = Self::highest(blocks, direction, mask);
        (top.reduce_max().to_bits() & mask) as usize
    }

    /// The point at `farthest_place`.
    #[inline(always)]
    pub fn farthest<S: Simd>(simd: S, blocks: &[Self], direction: Vec3A, mask: u32) -> Vec3A {
        let place = Self::farthest_place(blocks, Vectors::uniform(simd, direction), mask);
        blocks[place / WIDE].point(place)
    }

    #[inline(always)]
    pub fn point(&self, lane: usize) -> Vec3A {
        three!(i => self.0[i][lane % WIDE]).into()
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, point: Vec3A) {
        three!(i => self.0[i][lane % WIDE] = point[i]);
    }
}
