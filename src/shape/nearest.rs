//! A search of a mesh about a point, for the work of a build.

use super::Tree;
use super::ray::Budget;
use crate::math::Aabb;
use crate::math::lanes::{LANES, splat};
use crate::tree::{Aabbs, search};
use crate::with_simd;
use glam::DVec3;
use std::ops::ControlFlow;

impl Tree {
    /// The slot's `find` of least cost, if that is under `cutoff`, among those that `budget` reaches.
    /// No cost may be less than its triangle's distance from `point`.
    pub(super) fn cheapest<T>(
        &self,
        point: DVec3,
        mut cutoff: f64,
        budget: &Budget,
        find: impl Fn(u32) -> Option<(f64, T)>,
    ) -> Option<(f64, T)> {
        let mut best = None;
        // Covers the rounding of the lanes.
        let slack = 1e-6 * self.diagonal;
        let first_cutoff = (cutoff + slack) as f32;
        let visit: &mut dyn FnMut(u32) -> f32 = &mut |leaf| {
            for lane in self.leaf_lanes(leaf) {
                if let Some(found) =
                    find(leaf * LANES as u32 + lane as u32).filter(|found| found.0 < cutoff)
                {
                    (cutoff, best) = (found.0, Some(found));
                }
            }
            (cutoff + slack) as f32
        };
        let _ = with_simd!(simd => {
            let point = Aabbs::splat(simd, Aabb::point((point - self.origin).as_vec3a()));
            search(
                simd,
                &self.hierarchy,
                first_cutoff,
                #[inline(always)]
                |_, boxes| if budget.spend() { boxes.distances(&point, true) } else { splat(simd, f32::INFINITY) },
                #[inline(always)]
                |leaf, _| if budget.spend() { ControlFlow::Continue(visit(leaf)) } else { ControlFlow::Break(()) },
            )
        });
        best
    }
}
