//! Points that are neighbours both in the input and in space, as along a row of a depth image.
//!
//! Such a run makes a leaf as it is, so that a build sorts an eighth as many things.

use super::CloudInput;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, greatest};
use crate::math::{Aabb, Vectors};
use crate::memory::{push, reserved};
use crate::tree::Aabbs;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};

/// A scan's pace is taken over this many blocks, which evens out a sensor's noise.
const LAG: usize = 8;
/// A run reaches twice as far as a block does at that pace. Shuffled points have no such neighbours.
const SHARE_OF_LAG: f32 = 2.0 / LAG as f32;
/// Points that are this many radii apart overlap so much that no order would make a tighter leaf.
const OVERLAP: f32 = 1.5;

/// Each set's lanes in order, and then its last again.
static MEMBERS: [[u8; LANES]; 1 << LANES] = {
    let mut table = [[0; LANES]; 1 << LANES];
    let mut set = 1;
    while set < table.len() {
        let (mut rest, mut place) = (set, 0);
        while place < LANES {
            table[set][place] = rest.trailing_zeros() as u8;
            if !rest.is_power_of_two() {
                rest &= rest - 1;
            }
            place += 1;
        }
        set += 1;
    }
    table
};

/// Some of a block, which is eight points of the input from a multiple of eight.
#[derive(Clone, Copy)]
pub(super) struct Run {
    block: u32,
    pub lanes: LaneSet,
}

impl Run {
    #[inline(always)]
    pub fn of_point(index: usize) -> Self {
        Self { block: (index / LANES) as u32, lanes: LaneSet(1 << (index % LANES)) }
    }

    /// In the low half, as `MAX_PARTS` is under 2^27.
    #[inline(always)]
    pub fn key(self) -> u64 {
        u64::from(self.block << LANES | u32::from(self.lanes.0))
    }

    #[inline(always)]
    pub fn of(key: u64) -> Self {
        Self { block: key as u32 >> LANES, lanes: LaneSet(key as u8) }
    }

    #[inline(always)]
    pub fn points(self) -> impl Iterator<Item = usize> {
        self.lanes.map(move |lane| self.block as usize * LANES + lane)
    }

    /// The index of its point at `place`, or of its last.
    #[inline(always)]
    pub fn point(self, place: usize) -> usize {
        self.block as usize * LANES + usize::from(MEMBERS[usize::from(self.lanes.0)][place])
    }

    /// `point` at each place.
    #[inline(always)]
    pub fn indices(self) -> [u32; LANES] {
        let (members, mut indices) = (&MEMBERS[usize::from(self.lanes.0)], [0; LANES]);
        for place in 0..LANES {
            indices[place] = self.block * LANES as u32 + u32::from(members[place]);
        }
        indices
    }
}

/// The keys of runs that hold each finite point once, the count of those points, and the box around them.
#[inline(always)]
pub(super) fn find_runs<S: Simd>(
    simd: S,
    input: &CloudInput,
    origin: DVec3,
) -> Result<(Vec<u64>, usize, Aabb)> {
    let blocks = input.points.count.div_ceil(LANES);
    let (mut keys, mut count) = (reserved(2 * blocks)?, 0);
    let (mut earlier, mut next, mut paces) = ([Vec3A::NAN; LAG], 0, [0.0f32; 2]);
    let mut around = Aabbs::splat(simd, Aabb::EMPTY);
    for block in 0..blocks {
        let (points, mut left) = input.points.block(simd, block * LANES, origin);
        if left.is_empty() {
            continue;
        }
        around = around.with_some(points, left);
        count += left.len() as usize;
        let lowest = |lanes: LaneSet| block * LANES + lanes.0.trailing_zeros() as usize;
        let mut seed = input.points.rounded(lowest(left), origin);
        // The lesser of the last two, so that one stray point stretches no run.
        let pace = paces[0].min(paces[1]);
        let reach = (OVERLAP * input.radius_of(lowest(left)) as f32).max(SHARE_OF_LAG * pace);
        let travelled = seed - std::mem::replace(&mut earlier[next % LAG], seed);
        (paces, next) = ([paces[1], travelled.abs().max_element()], next + 1);
        loop {
            let gaps = greatest((points - Vectors::splat(simd, seed)).abs().0);
            let lanes = left.within(gaps, reach);
            push(&mut keys, Run { block: block as u32, lanes }.key())?;
            left.0 &= !lanes.0;
            if left.is_empty() {
                break;
            }
            seed = input.points.rounded(lowest(left), origin);
        }
    }
    Ok((keys, count, around.reduce()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::Points;

    fn mean_run(points: &[[f64; 3]]) -> f64 {
        let points = Points::packed(points);
        let input = CloudInput { points, radii: None, radius: 0.0, is_cubes: false };
        let (keys, count, _) =
            crate::with_simd!(simd => find_runs(simd, &input, DVec3::ZERO)).unwrap();
        count as f64 / keys.len() as f64
    }

    #[test]
    fn a_scan_makes_runs_and_shuffled_clusters_do_not() {
        let pixel = |i: u32| [f64::from(i % 320), f64::from(i / 320), f64::from(i / 16_000) * 1e5];
        let mut points: Vec<_> = (0..32_000).map(pixel).collect();
        assert!(mean_run(&points) > 7.0);
        let mut random = fastrand::Rng::with_seed(1);
        points.chunks_mut(16_000).for_each(|cluster| random.shuffle(cluster));
        assert!(mean_run(&points) < 2.0);
        random.shuffle(&mut points);
        assert!(mean_run(&points) < 2.0);
    }
}
