//! Rays side by side in the lanes, against the boxes of bodies. A sensor's neighbouring rays meet the
//! same bodies, so they share one walk, and come to each body together.

use super::slabs::cutoff;
use super::{Aabbs, BoxTree, Nodes, Slabs, WAVE};
use crate::math::lanes::{LaneSet, Lanes, greatest, least};
use crate::math::rounding::FEW;
use crate::math::{Aabb, Floats, Vectors, WIDE, Wide};
use crate::{three, vectorized, with_simd};
use fearless_simd::prelude::*;

/// A bit for each ray of a wave. It iterates from the lowest.
#[derive(Clone, Copy, Default)]
pub struct RaySet(u64);

impl RaySet {
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        Self(u64::MAX.unbounded_shr((WAVE - count) as u32))
    }

    #[inline(always)]
    pub fn offer(&mut self, ray: usize, is_taken: bool) {
        self.0 |= u64::from(is_taken) << ray;
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }
}

impl Iterator for RaySet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let ray = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % WAVE);
        self.0 &= self.0.wrapping_sub(1);
        ray
    }
}

/// A ray, which a hit shortens.
pub trait Length {
    fn length(&self) -> f64;
}

type RayColumn = [f32; WAVE];

/// Up to `WAVE` rays, with their `Slabs` and lengths by column.
pub struct Bundle<'r, R> {
    rays: &'r mut [R],
    all: RaySet,
    paces: [RayColumn; 3],
    times: [[RayColumn; 3]; 2],
    lengths: RayColumn,
}

impl<'r, R: Length> Bundle<'r, R> {
    /// With no ray in it yet.
    #[inline(always)]
    pub fn new(rays: &'r mut [R]) -> Self {
        let zeros = [0.0; WAVE];
        Self { rays, all: RaySet(0), paces: [zeros; 3], times: [[zeros; 3]; 2], lengths: zeros }
    }

    #[inline(always)]
    pub fn add(&mut self, set: RaySet, slabs: impl Fn(&R) -> Slabs) {
        self.all.0 |= set.0;
        for ray in set {
            let Slabs { paces, times, .. } = slabs(&self.rays[ray]);
            for axis in 0..3 {
                self.paces[axis][ray] = paces[axis];
                self.times[0][axis][ray] = times[0][axis];
                self.times[1][axis][ray] = times[1][axis];
            }
            self.lengths[ray] = cutoff(self.rays[ray].length());
        }
    }

    /// Visits the rays that may meet a box, if there are any.
    pub fn through_box(&mut self, bounds: Aabb, visit: impl FnOnce(&mut [R], RaySet)) {
        let met = with_simd!(simd => self.meeting(simd, bounds, self.all));
        self.hand(met, visit);
    }

    /// Likewise for each item of a tree, the nearer ones first.
    pub fn through_tree(&mut self, tree: &BoxTree, visit: &mut dyn FnMut(u32, &mut [R], RaySet)) {
        for &item in tree.unbounded() {
            self.hand(self.all, |rays, set| visit(item, rays, set));
        }
        if let Some(root) = tree.root() {
            with_simd!(simd => self.open(simd, tree, root, self.all, visit));
        }
    }

    fn open<S: Simd>(
        &mut self,
        simd: S,
        tree: &BoxTree,
        (index, height): (u32, u32),
        set: RaySet,
        visit: &mut dyn FnMut(u32, &mut [R], RaySet),
    ) {
        /// For this many rays, it pays to rule children out with the boxes in the lanes.
        const FEW_RAYS: u32 = 6;
        vectorized!(simd, {
            let Some(leader) = set.into_iter().next() else { return };
            let (mut children, boxes) = tree.children(simd, index);
            if set.len() <= FEW_RAYS {
                let mut met = 0;
                for ray in set {
                    let lanes = self.lanes(
                        #[inline(always)]
                        |column| Lanes::splat(simd, column[ray]),
                    );
                    met |= lanes.meet(boxes.min, boxes.max) as u8;
                }
                children = LaneSet(children.0 & met);
            }
            let Aabbs { min, max } = boxes;
            let way = Vectors(three!(i => Lanes::splat(simd, self.paces[i][leader].recip())));
            let order = (min + max).dot(way);
            while !children.is_empty() {
                let lane = children.take_least(order);
                let met =
                    self.meeting(simd, Aabb { min: min.lane(lane), max: max.lane(lane) }, set);
                if met.is_empty() {
                    continue;
                }
                let child = tree.child(index, lane);
                if height == 1 {
                    self.hand(met, |rays, set| visit(child, rays, set));
                } else {
                    self.open(simd, tree, (child, height - 1), met, visit);
                }
            }
        })
    }

    #[inline(always)]
    fn hand(&mut self, set: RaySet, visit: impl FnOnce(&mut [R], RaySet)) {
        if !set.is_empty() {
            visit(self.rays, set);
            set.for_each(|ray| self.lengths[ray] = cutoff(self.rays[ray].length()));
        }
    }

    /// Those of `set` that may meet a box.
    #[inline(always)]
    fn meeting<S: Simd>(&self, simd: S, bounds: Aabb, set: RaySet) -> RaySet {
        let (min, max) = (Vectors::uniform(simd, bounds.min), Vectors::uniform(simd, bounds.max));
        let mut met = 0;
        for first in (0..WAVE).step_by(WIDE).take(self.rays.len().div_ceil(WIDE)) {
            let lanes = self.lanes(
                #[inline(always)]
                |column| Wide::from_slice(simd, &column[first..first + WIDE]),
            );
            met |= u64::from(lanes.meet(min, max) as u16) << first;
        }
        RaySet(met & set.0)
    }

    #[inline(always)]
    fn lanes<L>(&self, load: impl Fn(&RayColumn) -> L) -> RayLanes<L> {
        let [early, late] = &self.times;
        RayLanes {
            paces: Vectors(three!(i => load(&self.paces[i]))),
            times: [Vectors(three!(i => load(&early[i]))), Vectors(three!(i => load(&late[i])))],
            lengths: load(&self.lengths),
        }
    }
}

struct RayLanes<L> {
    paces: Vectors<L>,
    times: [Vectors<L>; 2],
    lengths: L,
}

impl<L: Floats> RayLanes<L> {
    /// A bit for each lane whose ray may meet its box. These boxes bring no slack of their own.
    #[inline(always)]
    fn meet(&self, min: Vectors<L>, max: Vectors<L>) -> u64 {
        let (low, high) = (min.times(self.paces), max.times(self.paces));
        let enter = greatest((low.min(high) + self.times[0]).positive().0) * (1.0 - FEW);
        let leave = least((low.max(high) + self.times[1]).0).min(self.lengths);
        !enter.simd_gt(leave).to_bitmask()
    }
}
