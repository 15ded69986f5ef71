//! Cuts a mesh into convex pieces: blocks of cells, halved where the hull is farthest from the solid.

use super::Effort;
use super::grid::FitGrid;
use super::hull::hull;
use crate::error::Result;
use crate::math::{Aabb, GOLDEN};
use crate::memory::{filled, push};
use crate::query::surface_distance;
use crate::robot::piece::Piece;
use glam::{UVec3, Vec3A};
use std::ops::Range;
use std::sync::Arc;

struct Draft {
    block: Range<UVec3>,
    piece: Piece,
    /// About how far the piece stands out from the solid.
    error: f32,
    /// The first of its two halves among the drafts.
    halves: Option<usize>,
}

/// `slack` is added to each pad.
pub fn fit(grid: &FitGrid, effort: Effort, slack: f32) -> Result<Piece> {
    // A link of under a tenth of its robot is fitted more closely, to keep its shape.
    let goal = effort.pad * effort.size.min(10.0 * grid.tree.diagonal as f32);
    let draft = |block: Range<UVec3>| {
        let (points, pad) = hull(&extreme_points(grid, &block)?, goal, grid.tree.diagonal as f32)?;
        let dent = if effort.pieces > 1 { dent(grid, &points)? } else { 0.0 };
        let piece = Piece::of_points(&points, pad + slack);
        Result::Ok(Draft { block, piece, error: pad + dent, halves: None })
    };
    let mut drafts = Vec::new();
    push(&mut drafts, draft(UVec3::ZERO..grid.counts)?)?;
    while drafts.len() < 2 * effort.pieces - 1 {
        let next = drafts.len();
        let worst = drafts.iter_mut().max_by(|a, b| a.error.total_cmp(&b.error));
        let Some(worst) = worst.filter(|worst| worst.error > 1.5 * goal) else { break };
        worst.error = 0.0;
        if let Some(halves) = halve(grid, &worst.block)? {
            worst.halves = Some(next);
            halves.into_iter().try_for_each(|half| push(&mut drafts, draft(half)?))?;
        }
    }
    Ok(assemble(&drafts, 0))
}

fn assemble(drafts: &[Draft], index: usize) -> Piece {
    let halves =
        drafts[index].halves.map(|it| Arc::new([it, it + 1].map(|it| assemble(drafts, it))));
    Piece { halves, ..drafts[index].piece.clone() }
}

/// A block's points, less those that a wall within it made: they lie between others.
fn extreme_points(grid: &FitGrid, block: &Range<UVec3>) -> Result<Vec<Vec3A>> {
    let mut points = Vec::new();
    for cell in grid.cells_in(block) {
        let within = (0..3).fold(0, |walls, axis| {
            let (low, high) =
                (cell.place[axis] > block.start[axis], cell.place[axis] + 1 < block.end[axis]);
            walls | (u8::from(low) | u8::from(high) << 1) << (2 * axis)
        });
        points.try_reserve(cell.points.len())?;
        points.extend(cell.points.iter().filter(|it| it.walls & within == 0).map(|it| it.position));
    }
    // What only grazes a block may have no such point, and then its few others serve.
    if points.is_empty() {
        let mut all = grid.cells_in(block).flat_map(|cell| &cell.points);
        all.try_for_each(|point| push(&mut points, point.position))?;
    }
    Ok(points)
}

/// How far from the solid the middles of some scattered pairs of the points are.
fn dent(grid: &FitGrid, points: &[Vec3A]) -> Result<f32> {
    /// A sample is enough, since the dent only steers the cuts.
    const PAIRS: u32 = 32;
    let pick = |turn: u32| {
        points[((u64::from(turn.wrapping_mul(GOLDEN)) * points.len() as u64) >> 32) as usize]
    };
    let mut deepest = 0f32;
    for pair in 0..PAIRS {
        let middle = pick(pair).midpoint(pick((pair + PAIRS) * (pair + 1)));
        if !grid.encloses(middle) {
            let point = grid.tree.bounds.centre() + middle.as_dvec3();
            deepest = deepest.max(surface_distance(grid.tree, point)? as f32);
        }
    }
    Ok(deepest)
}

/// Cuts a block at the wall that leaves the least in the boxes of its two sides.
fn halve(grid: &FitGrid, block: &Range<UVec3>) -> Result<Option<[Range<UVec3>; 2]>> {
    let mut slices = filled([Aabb::EMPTY; 3], grid.counts.max_element() as usize)?;
    for cell in grid.cells_in(block) {
        let around = Aabb::around(cell.points.iter().map(|point| Aabb::point(point.position)));
        for axis in 0..3 {
            let slice = &mut slices[cell.place[axis] as usize][axis];
            *slice = slice.union(around);
        }
    }
    let cost = |axis: usize, side: Range<u32>| {
        let size = Aabb::around(side.map(|index| slices[index as usize][axis])).size();
        // The second term makes flat boxes cost something.
        size.is_finite().then(|| size.element_product() + 0.02 * size.length().powi(3))
    };
    let mut best = (f32::INFINITY, None);
    for axis in 0..3 {
        for wall in block.start[axis] + 1..block.end[axis] {
            let sides = cost(axis, block.start[axis]..wall).zip(cost(axis, wall..block.end[axis]));
            if let Some((low, high)) = sides.filter(|(low, high)| low + high < best.0) {
                let (mut end, mut start) = (block.end, block.start);
                (end[axis], start[axis]) = (wall, wall);
                best = (low + high, Some([block.start..end, start..block.end]));
            }
        }
    }
    Ok(best.1)
}
