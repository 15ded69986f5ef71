//! A search of a mesh about a point, for the work of a build.

use super::Tree;
use super::ray::Budget;
use crate::math::lanes::{LANES, Lanes, TINY, greatest, least, splat};
use crate::math::{Aabb, Vectors};
use crate::tree::{Aabbs, search};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::{ControlFlow, Range};

/// From below, each triangle's distance from a point: its gap along the normal, or along the way to
/// its nearest side.
#[inline(always)]
fn gaps<S: Simd>(corners: [Vectors<Lanes<S>>; 3]) -> Lanes<S> {
    let edges = three!(i => corners[(i + 1) % 3] - corners[i]);
    let [mut way, second, third] = three!(i => {
        let share = -corners[i].dot(edges[i]) / (edges[i].dot(edges[i]) + TINY);
        edges[i].scaled_onto(share.max(0.0).min(1.0), corners[i])
    });
    for other in [second, third] {
        way = Vectors::select(other.dot(other).simd_lt(way.dot(way)), other, way);
    }
    let heights = edges[0].unit().cross(edges[1].unit()).unit().along(&corners).0;
    least(way.unit().along(&corners).0).max(least(heights)).max(-greatest(heights))
}

impl Tree {
    /// The slot's `find` of least cost, if that is under the end of `costs`, among those that `budget`
    /// reaches; or the first that is under their start. No cost may be less than its triangle's
    /// distance from `point`.
    pub(super) fn cheapest<T>(
        &self,
        point: DVec3,
        costs: Range<f64>,
        budget: &Budget,
        find: impl Fn(u32) -> Option<(f64, T)>,
    ) -> Option<(f64, T)> {
        let (mut best, mut cutoff) = (None, costs.end);
        // Covers the rounding of the lanes.
        let slack = 1e-6 * self.diagonal;
        let visit: &mut dyn FnMut(u32) -> f64 = &mut |slot| {
            if let Some(found) = find(slot).filter(|found| found.0 < cutoff) {
                (cutoff, best) = (found.0, Some(found));
            }
            cutoff
        };
        let (mesh, point, mut least) =
            (self.as_mesh(), (point - self.origin).as_vec3a(), costs.end);
        let _ = with_simd!(simd => {
            let point = Aabbs::splat(simd, Aabb::point(point));
            search(
                simd,
                &self.hierarchy,
                (least + slack) as f32,
                #[inline(always)]
                |_, boxes| if budget.spend() { boxes.distances(&point) } else { splat(simd, f32::INFINITY) },
                #[inline(always)]
                |leaf, _| {
                    if !budget.spend() {
                        return ControlFlow::Break(());
                    }
                    let corners = mesh.corners(simd, leaf);
                    let (gaps, mut lanes) = (gaps(three!(i => corners[i] - point.min)), mesh.lanes(leaf));
                    loop {
                        lanes = lanes.within(gaps, (least + slack) as f32);
                        if lanes.is_empty() {
                            return ControlFlow::Continue((least + slack) as f32);
                        }
                        least = visit(leaf * LANES as u32 + lanes.take_least(gaps) as u32);
                        if least < costs.start {
                            return ControlFlow::Break(());
                        }
                    }
                },
            )
        });
        best
    }
}
