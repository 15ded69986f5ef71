//! Chooses a mesh's balls: a greedy cover of its cells by balls that stand out little.

use super::grid::{Cell, FitGrid, index_of, places};
use crate::convex::Block;
use crate::error::Result;
use crate::math::lanes::{LANES, splat};
use crate::math::{Vectors, WIDE, Wide};
use crate::memory::{collected, filled, push, reserved};
use crate::robot::ball::Ball;
use crate::robot::geometry::{CLUSTER, Cluster, MAX_BALLS};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{UVec3, Vec3A};

/// The overshoot that is tried first, as a share of the robot's size: 8 mm for an arm.
const FIRST_OVERSHOOT: f32 = 0.006;
/// One cell in this many may be left to stretch its nearest ball.
const STRAYS: usize = 50;

/// What six views along the axes see of the mesh. Depth is measured from that, so that buried faces
/// do not keep balls from its middle.
struct Skin<'a> {
    grid: &'a FitGrid<'a>,
    points: Vec<Block>,
    /// For each cell, along how many axes it lies between two that were seen.
    hidden: Vec<u8>,
}

impl<'a> Skin<'a> {
    fn new(grid: &'a FitGrid) -> Result<Self> {
        let (mut points, mut hidden) = (Vec::new(), filled(0, grid.cells.len())?);
        for (axis, along) in UVec3::AXES.into_iter().enumerate() {
            for start in places(grid.counts * (1 - along) + along) {
                let index = |step: u32| index_of(start + along * step, grid.counts);
                let mut seen =
                    (0..grid.counts[axis]).filter(|&it| grid.cells[index(it)].has_surface);
                let Some(first) = seen.next() else { continue };
                let last = seen.next_back().unwrap_or(first);
                push(&mut points, extreme(&grid.cells[index(first)], -along.as_vec3a()))?;
                push(&mut points, extreme(&grid.cells[index(last)], along.as_vec3a()))?;
                (first + 1..last).for_each(|step| hidden[index(step)] += 1);
            }
        }
        Ok(Self { grid, points: collected(Block::pack(&points))?, hidden })
    }

    fn hides(&self, point: Vec3A) -> bool {
        self.hidden[index_of(self.grid.place_of(point), self.grid.counts)] == 3
    }

    /// Roughly, since the points that were seen are a cell apart.
    fn distance(&self, point: Vec3A) -> f32 {
        let squared = with_simd!(simd => {
            let mut least = Wide::splat(simd, f32::INFINITY);
            for block in &self.points {
                let offsets = block.load(simd) - Vectors::uniform(simd, point);
                least = least.min(offsets.dot(offsets));
            }
            least.reduce_min()
        });
        // A point spread evenly over a cell has a variance of a twelfth of its squared diagonal.
        (squared - self.grid.step.length_squared() / 12.0).max(0.0).sqrt()
    }

    fn depth(&self, point: Vec3A) -> f32 {
        let is_inside = self.hides(point) || self.grid.encloses(point);
        self.distance(point) * if is_inside { 1.0 } else { -1.0 }
    }
}

fn extreme(cell: &Cell, direction: Vec3A) -> Vec3A {
    let (mut best, mut height) = (Vec3A::ZERO, f32::NEG_INFINITY);
    for point in &cell.points {
        if point.position.dot(direction) > height {
            (best, height) = (point.position, point.position.dot(direction));
        }
    }
    best
}

/// Sixteen cells, each by its points that are farthest along the eight diagonals.
type CellExtremes = [Block; 8];

fn diagonal_extremes(cell: &Cell) -> [Vec3A; LANES] {
    with_simd!(simd => {
        let diagonals = Vectors::gather(simd, #[inline(always)] |lane| three!(i => (lane >> i & 1) as f32 - 0.5).into());
        let (mut best, mut most) = (Vectors::splat(simd, Vec3A::ZERO), splat(simd, f32::NEG_INFINITY));
        for point in &cell.points {
            let point = Vectors::broadcast(simd, &point.position);
            let heights = point.dot(diagonals);
            (best, most) = (Vectors::select(heights.simd_gt(most), point, best), most.max(heights));
        }
        std::array::from_fn(|lane| best.lane(lane))
    })
}

/// How far each cell stands out from the inner ball.
#[inline(always)]
fn excess<S: Simd>(simd: S, cells: &CellExtremes, ball: &Ball) -> Wide<S> {
    farthest(simd, cells, &ball.centre).sqrt() - ball.inner
}

/// Each lane's greatest squared distance from `centre`.
#[inline(always)]
fn farthest<S: Simd>(simd: S, blocks: &[Block], centre: &Vec3A) -> Wide<S> {
    let mut most = Wide::splat(simd, 0.0);
    for block in blocks {
        let offsets = block.load(simd) - Vectors::broadcast(simd, centre);
        most = most.max(offsets.dot(offsets));
    }
    most
}

/// The balls, whose inner radii are only rough, and their mean overshoot.
pub fn fit(grid: &FitGrid, size: f32) -> Result<(ArrayVec<Ball, MAX_BALLS>, f32)> {
    let skin = Skin::new(grid)?;
    let mut cells = reserved(grid.cells.len())?;
    cells.extend(grid.cells_in(&(UVec3::ZERO..grid.counts)));
    let corners: Vec<CellExtremes> = collected(cells.chunks(WIDE).map(|cells| {
        let mut blocks = diagonal_extremes(cells[0]).map(Block::splat);
        for (lane, cell) in cells.iter().enumerate().skip(1) {
            blocks
                .iter_mut()
                .zip(diagonal_extremes(cell))
                .for_each(|(block, it)| block.set(lane, it));
        }
        blocks
    }))?;

    let mut candidates = Vec::new();
    for (place, &is_inside) in places(grid.counts + 1).zip(&grid.inside) {
        let centre = grid.corner(place);
        if is_inside || skin.hides(centre) {
            push(&mut candidates, Ball { centre, outer: 0.0, inner: skin.distance(centre) })?;
        }
    }
    // A thin wall has no corner inside.
    for cell in cells.iter().filter(|cell| cell.has_surface).step_by(3) {
        push(&mut candidates, Ball { centre: cell.points[0].position, outer: 0.0, inner: 0.0 })?;
    }
    let mut excesses = reserved(candidates.len() * corners.len())?;
    with_simd!(simd => for ball in &candidates {
        for cells in &corners {
            excesses.push(excess(simd, cells, ball).to_array());
        }
    });
    let mut overshoot = (FIRST_OVERSHOOT * size).max(0.25 * grid.step.length());
    let chosen = loop {
        match greedy_cover(&excesses, corners.len(), overshoot)? {
            Some(chosen) => break chosen,
            // Small steps end within a fifth of the least overshoot that serves.
            None => overshoot *= 1.2,
        }
    };
    let mut balls: ArrayVec<Ball, MAX_BALLS> = chosen.iter().map(|&it| candidates[it]).collect();

    let first_owners = owners(&corners, &balls)?;
    for (index, ball) in balls.iter_mut().enumerate() {
        let mut points = Vec::new();
        for cell in (0..cells.len()).filter(|&cell| first_owners[cell] == index) {
            points.try_reserve(8)?;
            points.extend(corners[cell / WIDE].iter().map(|block| block.point(cell)));
        }
        settle(ball, &collected(Block::pack(&points))?, &skin);
        ball.outer = -1.0;
    }
    for (cell, owner) in cells.iter().zip(owners(&corners, &balls)?) {
        let ball = &mut balls[owner];
        let farthest = cell.points.iter().map(|point| point.position.distance_squared(ball.centre));
        ball.outer = ball.outer.max(farthest.fold(0.0, f32::max).sqrt());
    }
    balls.retain(|ball| ball.outer >= 0.0);
    let total: f32 = balls.iter().map(|ball| (ball.outer - ball.inner).max(grid.pad)).sum();
    let overshoot = total / balls.len() as f32;
    Ok((balls, overshoot))
}

/// Rows of `excesses` that between them have nearly every cell within `overshoot`, if few enough do.
fn greedy_cover(
    excesses: &[[f32; WIDE]],
    width: usize,
    overshoot: f32,
) -> Result<Option<ArrayVec<usize, MAX_BALLS>>> {
    let mut covered = reserved(excesses.len())?;
    with_simd!(simd => for cells in excesses {
        covered.push(Wide::load_array_ref(simd, cells).simd_le(overshoot).to_bitmask() as u16);
    });
    let (mut left, mut chosen) = (filled(u16::MAX, width)?, ArrayVec::new());
    while chosen.is_empty() || common(&left, &left) as usize > width * WIDE / STRAYS {
        let mut best = (0, 0);
        with_simd!(_simd => for (index, row) in covered.chunks(width).enumerate() {
            best = best.max((common(&left, row), index));
        });
        let (_, best) = best;
        let Some(row) = covered.chunks(width).nth(best) else { break };
        if chosen.try_push(best).is_err() {
            return Ok(None);
        }
        left.iter_mut().zip(row).for_each(|(left, row)| *left &= !row);
    }
    Ok(Some(chosen))
}

/// How many bits are set in both.
#[inline(always)]
fn common(a: &[u16], b: &[u16]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
}

/// For each cell, the ball that it stands out from least.
fn owners(corners: &[CellExtremes], balls: &[Ball]) -> Result<Vec<usize>> {
    let mut owners = reserved(corners.len() * WIDE)?;
    with_simd!(simd => for cells in corners {
        let (mut least, mut owner) = (Wide::splat(simd, f32::INFINITY), Wide::splat(simd, 0.0));
        for (index, ball) in balls.iter().enumerate() {
            let own = excess(simd, cells, ball);
            owner = own.simd_lt(least).select(Wide::splat(simd, index as f32), owner);
            least = least.min(own);
        }
        owners.extend(owner.to_array().map(|owner| owner as usize));
    });
    Ok(owners)
}

/// Moves a ball off the grid, to where its points stand out less.
fn settle(ball: &mut Ball, points: &[Block], skin: &Skin) {
    let radius =
        |centre: Vec3A| with_simd!(simd => farthest(simd, points, &centre).reduce_max()).sqrt();
    let mut least = radius(ball.centre) - ball.inner;
    for share in [0.5, 0.5, 0.25, 0.125] {
        let step = share * skin.grid.step.max_element();
        for way in Vec3A::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let centre = ball.centre + way * step;
            let outer = radius(centre);
            if outer - ball.inner - step < least {
                let inner = skin.depth(centre);
                if outer - inner < least {
                    (least, *ball) = (outer - inner, Ball { centre, outer, inner });
                }
            }
        }
    }
}

/// Orders the balls along their longest way, and groups them. The fattest comes first in each.
pub fn cluster(balls: &mut [Ball]) -> ArrayVec<Cluster, { MAX_BALLS / CLUSTER }> {
    let farthest = |from: Vec3A| {
        let centres = balls.iter().map(|ball| ball.centre);
        centres.max_by(|a, b| a.distance(from).total_cmp(&b.distance(from))).unwrap_or(from)
    };
    let end = farthest(balls[0].centre);
    let way = farthest(end) - end;
    balls.sort_unstable_by(|a, b| a.centre.dot(way).total_cmp(&b.centre.dot(way)));
    let size = balls.len().div_ceil(balls.len().div_ceil(CLUSTER));
    let clusters = (0..).step_by(size).zip(balls.chunks_mut(size)).map(|(first, balls)| {
        balls.sort_unstable_by(|a, b| b.inner.total_cmp(&a.inner));
        Cluster { ball: Ball::around(balls.iter().copied()), balls: first..first + balls.len() }
    });
    clusters.collect()
}
