//! Cuts a polygon in space into triangles of little area, so that a crack gets none: smallest ear
//! first, and then the last corners in the best way (Barequet and Sharir, 1995).

use super::measure::vector_area;
use crate::error::Result;
use arrayvec::ArrayVec;
use glam::DVec3;

/// The best way takes time that grows with the cube of this.
const FEW: usize = 32;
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
    /// For each two corners, the least cost of what lies between them, and the apex that gives it.
    best: Vec<(f64, usize)>,
}

impl Ears {
    /// Visits the corners of triangles that are wound against the polygon.
    pub fn cut(
        &mut self,
        count: usize,
        corner: impl Fn(usize) -> DVec3,
        mut visit: impl FnMut([usize; 3]) -> Result<()>,
    ) -> Result<()> {
        let left =
            if count > FEW { self.clip(count, &corner, &mut visit)? } else { (0..count).collect() };
        let (count, best) = (left.len(), &mut self.best);
        best.clear();
        best.try_reserve(count * count)?;
        best.resize(count * count, (0.0, 0));
        let corners: ArrayVec<_, FEW> = left.iter().map(|&at| corner(at)).collect();
        for last in 2..count {
            for first in (0..last - 1).rev() {
                let costs = (first + 1..last).map(|apex| {
                    let [a, b, c] = [first, apex, last].map(|at| corners[at]);
                    let sides =
                        a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a);
                    let own = vector_area([a, b, c]).length() + PLUMPNESS * sides;
                    (own + best[first * count + apex].0 + best[apex * count + last].0, apex)
                });
                best[first * count + last] =
                    costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            }
        }
        let mut spans = ArrayVec::<_, FEW>::from_iter([[0, count - 1]]);
        while let Some([first, last]) = spans.pop() {
            if last > first + 1 {
                let apex = best[first * count + last].1;
                visit([last, apex, first].map(|at| left[at]))?;
                spans.extend([[first, apex], [apex, last]]);
            }
        }
        Ok(())
    }

    /// Cuts off the smallest ears, and gives the few corners that are left.
    fn clip(
        &mut self,
        count: usize,
        corner: impl Fn(usize) -> DVec3,
        mut visit: impl FnMut([usize; 3]) -> Result<()>,
    ) -> Result<ArrayVec<usize, FEW>> {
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
        for _ in FEW..count {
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
        Ok(left.take(FEW).collect())
    }
}
