//! Cells of directions, each with the points that can be farthest along one of them.
//!
//! A direction is scaled onto the octahedron |x| + |y| + |z| = 1. Seen from above or below, that is
//! the square of s = x + y and t = x - y, and each quarter of the two squares is a grid of cells.
//! The octahedron's edges pass only through corners of cells, so a cell's directions are all sums
//! of its corners', and a point that another beats at all four corners is never the farthest.

use super::Block;
use crate::error::Result;
use crate::math::{Vectors, WIDE, Wide};
use crate::memory::{bytes_of, collected, filled, reserved};
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::{DMat3, DVec3, Vec3A};
use std::ops::Range;

/// Heights this close may be in either order: in the unit ball, and along a direction no longer than
/// 1, each has the rounding of the point, the direction and three sums.
pub const TIE: f32 = 8.0 * f32::EPSILON;
/// So many points for each cell leave most lists in a block or two.
const POINTS_PER_CELL: f64 = 6.0;
/// Lists that are longer than this on average mean points that no cells will sort.
const MAX_BLOCKS_PER_CELL: usize = 24;
/// No side is stretched by more than this, so that `TIE` covers the rounding of a cell's choice.
const MAX_STRETCH: f64 = 1e3;
const QUARTERS: usize = 8;

/// Points in the lanes, and the index of each. Spare lanes are at the origin, which is inside.
#[derive(Debug, Default)]
pub struct PointList {
    pub blocks: Vec<Block>,
    pub indices: Vec<u32>,
    /// The place after the last point.
    end: usize,
}

impl PointList {
    pub fn new(points: impl ExactSizeIterator<Item = Vec3A>) -> Result<Self> {
        let count = points.len().div_ceil(WIDE);
        let mut list = Self { blocks: reserved(count)?, indices: reserved(count * WIDE)?, end: 0 };
        (0..).zip(points).for_each(|(index, point)| list.push(point, index));
        Ok(list)
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.blocks) + bytes_of(&self.indices)
    }

    fn reserve(&mut self, blocks: usize) -> Result<()> {
        self.blocks.try_reserve(blocks)?;
        Ok(self.indices.try_reserve(blocks * WIDE)?)
    }

    #[inline(always)]
    fn push(&mut self, point: Vec3A, index: u32) {
        if self.end == self.indices.len() {
            self.blocks.push(Block::splat(Vec3A::ZERO));
            self.indices.extend([0; WIDE]);
        }
        self.blocks[self.end / WIDE].set(self.end, point);
        self.indices[self.end] = index;
        self.end += 1;
    }

    /// The next point will start the block after these.
    fn keep(&mut self, blocks: usize) {
        self.blocks.truncate(blocks);
        self.indices.truncate(blocks * WIDE);
        self.end = blocks * WIDE;
    }
}

#[derive(Debug)]
pub struct DirectionCells {
    /// Takes a direction to where the points fill a cube, so that the cells share them evenly.
    to_cube: DMat3,
    /// Of a quarter's grid.
    side: usize,
    /// Each cell's blocks.
    ranges: Vec<Range<u32>>,
}

impl DirectionCells {
    /// Gives the cells' points too. `all` are in the unit ball, and reach `half` along `axes`.
    pub fn new(mut all: PointList, axes: DMat3, half: DVec3) -> Result<Option<(Self, PointList)>> {
        let half = half.max(DVec3::splat(1.0 / MAX_STRETCH));
        let to_cube = (axes * DMat3::from_diagonal(half)).transpose();
        let side = (all.end as f64 / POINTS_PER_CELL / QUARTERS as f64).sqrt().ceil() as usize;
        let mut cells = Self { to_cube, side, ranges: filled(0..0, QUARTERS * side * side)? };
        let (places, mut listed) = (0..all.end, PointList::default());
        for quarter in 0..QUARTERS {
            let whole = CellRectangle { quarter, s: 0..side, t: 0..side };
            if !cells.fill(&whole, &mut all, places.clone(), &mut listed)? {
                return Ok(None);
            }
        }
        let blocks = collected(listed.blocks.iter().copied())?;
        let indices = collected(listed.indices.iter().copied())?;
        Ok(Some((cells, PointList { blocks, indices, ..listed })))
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + bytes_of(&self.ranges)
    }

    /// The most blocks in a cell.
    pub fn longest(&self) -> usize {
        self.ranges.iter().map(Range::len).max().unwrap_or(0)
    }

    /// The blocks of the direction's cell.
    #[inline(always)]
    pub fn find(&self, direction: Vec3A) -> Range<usize> {
        let direction = self.to_cube * direction.as_dvec3();
        // A little less than the side, so that the rim falls in the last cell.
        let scale = (self.side as f64 - 1e-9) / direction.abs().element_sum();
        let (s, t) = (direction.x + direction.y, direction.x - direction.y);
        let sign = |value: f64| usize::from(value.is_sign_negative());
        let [row, column] = [s, t].map(|value| (value.abs() * scale) as u32 as usize);
        let blocks =
            &self.ranges[self.cell(sign(s) + 2 * sign(t) + 4 * sign(direction.z), row, column)];
        blocks.start as usize..blocks.end as usize
    }

    #[inline(always)]
    fn cell(&self, quarter: usize, s: usize, t: usize) -> usize {
        (quarter * self.side + s) * self.side + t
    }

    /// Lists the points of a patch's cells, from those at `outer` in `stack`. False if too many.
    fn fill(
        &mut self,
        patch: &CellRectangle,
        stack: &mut PointList,
        outer: Range<usize>,
        listed: &mut PointList,
    ) -> Result<bool> {
        let (start, from_cube) = (stack.blocks.len(), self.to_cube.inverse());
        stack.keep(start);
        stack.reserve(outer.len().div_ceil(WIDE))?;
        let corners =
            patch.corners(self.side).map(|corner| (from_cube * corner).normalize().as_vec3a());
        with_simd!(simd => sift(simd, corners, stack, outer));
        let (places, mut is_small) = (start * WIDE..stack.end, true);
        if patch.s.len() == 1 && patch.t.len() == 1 {
            let (cell, first) =
                (self.cell(patch.quarter, patch.s.start, patch.t.start), listed.blocks.len());
            listed.reserve(stack.blocks.len() - start)?;
            listed.blocks.extend(&stack.blocks[start..]);
            listed.indices.extend(&stack.indices[places.start..]);
            self.ranges[cell] = first as u32..listed.blocks.len() as u32;
            is_small = listed.blocks.len() <= MAX_BLOCKS_PER_CELL * self.ranges.len();
        } else {
            for s in halves(&patch.s) {
                for t in halves(&patch.t) {
                    let part = CellRectangle { quarter: patch.quarter, s: s.clone(), t };
                    is_small = is_small && self.fill(&part, stack, places.clone(), listed)?;
                }
            }
        }
        stack.keep(start);
        Ok(is_small)
    }
}

/// A rectangle of cells. Its quarter's diagonal is its own, or does not cross it.
struct CellRectangle {
    quarter: usize,
    s: Range<usize>,
    t: Range<usize>,
}

impl CellRectangle {
    fn corners(&self, side: usize) -> [DVec3; 4] {
        let sign = |bit: usize| if self.quarter & bit == 0 { 1.0 } else { -1.0 };
        let corner = |s: usize, t: usize| {
            let (s, t) = (s as f64 / side as f64, t as f64 / side as f64);
            let (z, s, t) = ((1.0 - s.max(t)) * sign(4), s * sign(1), t * sign(2));
            DVec3::new(0.5 * (s + t), 0.5 * (s - t), z)
        };
        let (s, t) = (&self.s, &self.t);
        [
            corner(s.start, t.start),
            corner(s.start, t.end),
            corner(s.end, t.start),
            corner(s.end, t.end),
        ]
    }
}

fn halves(range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let middle = range.start.midpoint(range.end);
    [range.start..middle, middle..range.end].into_iter().filter(|half| !half.is_empty())
}

/// Appends the points of `outer` that no leader beats at every corner. The leaders are the farthest
/// points along the corners and along their sum.
#[inline(always)]
fn sift<S: Simd>(simd: S, corners: [Vec3A; 4], stack: &mut PointList, outer: Range<usize>) {
    let blocks = outer.start / WIDE..outer.end.div_ceil(WIDE);
    let [a, b, c, d] = corners;
    let mut bars = [[0.0; 4]; 5];
    for (bars, direction) in bars.iter_mut().zip([a, b, c, d, a + b + c + d]) {
        let leader = leader(simd, &stack.blocks[blocks.clone()], direction);
        for (bar, corner) in bars.iter_mut().zip(corners) {
            *bar = leader.dot(corner) - 2.0 * TIE;
        }
    }
    for at in blocks {
        let block = stack.blocks[at];
        let mut heights = [Wide::splat(simd, 0.0); 4];
        for (heights, corner) in heights.iter_mut().zip(corners) {
            *heights = block.load(simd).dot(Vectors::uniform(simd, corner));
        }
        let ([a, b, c, d], mut kept) = (heights, (1 << WIDE.min(outer.end - at * WIDE)) - 1);
        for bar in bars {
            let lead = (a - bar[0]).max(b - bar[1]).max((c - bar[2]).max(d - bar[3]));
            kept &= lead.simd_ge(0.0).to_bitmask();
        }
        while kept != 0 {
            let lane = kept.trailing_zeros() as usize;
            stack.push(block.point(lane), stack.indices[at * WIDE + lane]);
            kept &= kept - 1;
        }
    }
}

/// A point that is about the farthest along `direction`.
#[inline(always)]
fn leader<S: Simd>(simd: S, blocks: &[Block], direction: Vec3A) -> Vec3A {
    let direction = Vectors::uniform(simd, direction);
    let mut points = blocks[0].load(simd);
    let mut top = points.dot(direction);
    for block in &blocks[1..] {
        let others = block.load(simd);
        let heights = others.dot(direction);
        (points, top) = (Vectors::select(heights.simd_gt(top), others, points), top.max(heights));
    }
    points.lane(top.simd_eq(top.reduce_max()).to_bitmask().trailing_zeros() as usize)
}
