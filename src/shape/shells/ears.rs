//! Cuts a polygon in space into triangles of little area, so that a crack gets none: smallest ear
//! first, and then the last corners in the best way (Barequet and Sharir, 1995).

use super::measure::vector_area;
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{DoubleVectors, Doubles, by_axis};
use crate::with_simd;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::DVec3;

/// The best way takes time that grows with the cube of this.
const FEW_CORNERS: usize = 32;
/// With room for the lanes past the last corner.
const ROW: usize = FEW_CORNERS + LANES;
/// The weight of a triangle's squared sides beside its area. It picks plump triangles on a flat
/// polygon, where every way has the same area.
const PLUMPNESS: f64 = 1e-4;

/// Room to cut up one polygon after another.
#[derive(Default)]
pub struct Ears {
    /// The corners before and after each corner.
    neighbours: Vec<[usize; 2]>,
    /// A tournament whose winner, entry 1, is the least key. A key is an ear's rough area, then its corner.
    keys: Vec<u64>,
    /// By a chord's span and then its first corner: the least cost of what it cuts off.
    costs: Vec<[f64; ROW]>,
    /// Likewise, how far past that corner the apex lies that gives it.
    apexes: Vec<[f64; ROW]>,
}

impl Ears {
    /// Visits the corners of triangles that are wound against the polygon.
    pub fn cut(
        &mut self,
        count: usize,
        corner: impl Fn(usize) -> DVec3,
        mut visit: impl FnMut([usize; 3]) -> Result<()>,
    ) -> Result<()> {
        let left = if count > FEW_CORNERS {
            self.clip(count, &corner, &mut visit)?
        } else {
            (0..count).collect()
        };
        let count = left.len();
        for table in [&mut self.costs, &mut self.apexes] {
            table.try_reserve(count.saturating_sub(table.len()))?;
            table.resize(count.max(table.len()), [0.0; ROW]);
        }
        let corners = by_axis(left.iter().map(|&at| corner(at)));
        with_simd!(simd => self.weigh(simd, &corners, count));
        let mut spans = ArrayVec::<_, FEW_CORNERS>::from_iter([[0, count - 1]]);
        while let Some([first, last]) = spans.pop() {
            if last > first + 1 {
                let apex = first + self.apexes[last - first][first] as usize;
                visit([last, apex, first].map(|at| left[at]))?;
                spans.extend([[first, apex], [apex, last]]);
            }
        }
        Ok(())
    }

    /// Fills the tables, with neighbouring chords of one span side by side.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, corners: &[[f64; ROW]; 3], count: usize) {
        for span in 2..count {
            for first in (0..count - span).step_by(LANES) {
                let (a, c) = (
                    DoubleVectors::load(simd, corners, first),
                    DoubleVectors::load(simd, corners, first + span),
                );
                let (mut least, mut apex) =
                    (Doubles::splat(simd, f64::INFINITY), Doubles::splat(simd, 1.0));
                for step in 1..span {
                    let b = DoubleVectors::load(simd, corners, first + step);
                    let sides = (b - a).length_squared()
                        + (c - b).length_squared()
                        + (c - a).length_squared();
                    let own =
                        (b - a).cross(c - a).length_squared().sqrt() * 0.5 + sides * PLUMPNESS;
                    let before = Doubles::from_slice(simd, &self.costs[step][first..][..LANES]);
                    let after = Doubles::from_slice(
                        simd,
                        &self.costs[span - step][first + step..][..LANES],
                    );
                    let cost = own + before + after;
                    apex = cost.simd_lt(least).select(Doubles::splat(simd, step as f64), apex);
                    least = least.min(cost);
                }
                least.store_slice(&mut self.costs[span][first..][..LANES]);
                apex.store_slice(&mut self.apexes[span][first..][..LANES]);
            }
        }
    }

    /// Cuts off the smallest ears, and gives the few corners that are left.
    fn clip(
        &mut self,
        count: usize,
        corner: impl Fn(usize) -> DVec3,
        mut visit: impl FnMut([usize; 3]) -> Result<()>,
    ) -> Result<ArrayVec<usize, FEW_CORNERS>> {
        let Self { neighbours, keys, .. } = self;
        let key = |at: usize, [before, after]: [usize; 2]| {
            vector_area([at, before, after].map(&corner)).length_squared().to_bits() >> 32 << 32
                | at as u64
        };
        neighbours.clear();
        neighbours.try_reserve(count)?;
        neighbours.extend((0..count).map(|at| [at.wrapping_sub(1), at + 1]));
        (neighbours[0][0], neighbours[count - 1][1]) = (count - 1, 0);
        keys.clear();
        keys.try_reserve(2 * count)?;
        keys.resize(count, 0);
        keys.extend(neighbours.iter().enumerate().map(|(at, &around)| key(at, around)));
        (1..count).rev().for_each(|entry| keys[entry] = keys[2 * entry].min(keys[2 * entry + 1]));
        for _ in FEW_CORNERS..count {
            let at = keys[1] as u32 as usize;
            let [before, after] = neighbours[at];
            visit([after, at, before])?;
            (neighbours[before][1], neighbours[after][0]) = (after, before);
            let changes = [before, after].map(|end| (end, key(end, neighbours[end])));
            for (at, mut least) in [(at, u64::MAX), changes[0], changes[1]] {
                let mut entry = count + at;
                while entry > 0 {
                    keys[entry] = least;
                    (least, entry) = (least.min(keys[entry ^ 1]), entry / 2);
                }
            }
        }
        let left =
            std::iter::successors(Some(keys[1] as u32 as usize), |&at| Some(neighbours[at][1]));
        Ok(left.take(FEW_CORNERS).collect())
    }
}
