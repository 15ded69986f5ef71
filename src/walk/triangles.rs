//! One triangle against eight.

use super::bounds::{Gap, Triangles, centroid, edges, shortest};
use crate::math::lanes::{TINY, all_past, clamp, greatest, least};
use crate::math::{Floats, Vectors};
use crate::three;
use fearless_simd::prelude::*;

/// Covers products of three lengths that underflow. `LEAST_SLACK` cubed is far more.
const UNDERFLOW: f32 = 1e-20;
/// Keeps an edge of no length from dividing by zero, even when two such are multiplied.
const LEAST_SQUARE: f32 = 1e-18;

/// Infinite where a plane or a pair of edges shows the two to be more than `cutoff` apart, else 0.
/// Lanes where `spent` is infinite do not matter.
///
/// Axes are not normalised: a product of longest edges bounds both their lengths and their errors.
#[inline(always)]
pub fn may_touch<L: Floats>(one: &Triangles<L>, others: &Triangles<L>, spent: L, cutoff: L) -> L {
    let (a, b) = (three!(i => one[i] - one[0]), three!(i => others[i] - one[0]));
    let (e, f) = (edges(one), edges(others));
    let (normal_a, normal_b) = (e[0].cross(e[1]), f[0].cross(f[1]));
    let (longest_a, longest_b) =
        (greatest(three!(i => e[i].dot(e[i]))), greatest(three!(i => f[i].dot(f[i]))));
    let heights_b = three!(j => normal_a.dot(b[j]));
    let heights_a = three!(i => normal_b.dot(a[i] - b[0]));
    let beyond_a = least(heights_b).max(-greatest(heights_b)) - longest_a * cutoff;
    let beyond_b = least(heights_a).max(-greatest(heights_a)) - longest_b * cutoff;
    let (zero, infinity) = (spent.filled(0.0), spent.filled(f32::INFINITY));
    let by_planes = beyond_a.max(beyond_b).simd_gt(TINY).select(infinity, spent);
    if all_past(by_planes, 0.0) {
        return by_planes;
    }
    // Along e[i] x f[j], each triangle spans from its edge to its third corner.
    let third_a = three!(j => -normal_a.dot(f[j]));
    let third_b = three!(i => normal_b.dot(e[i]));
    let moments = three!(j => f[j].cross(b[j]));
    let far_moment = a[1].cross(e[1]);
    let gaps = three!(i => greatest(three!(j => {
        let offset = if i == 1 { e[i].dot(moments[j]) - f[j].dot(far_moment) } else { e[i].dot(moments[j]) };
        (offset + third_b[i].min(zero) - third_a[j].max(zero)).max(third_a[j].min(zero) - third_b[i].max(zero) - offset)
    })));
    (greatest(gaps) - longest_a.sqrt() * longest_b.sqrt() * cutoff)
        .simd_gt(UNDERFLOW)
        .select(infinity, by_planes)
}

/// The gap along `axis`, either way round.
#[inline(always)]
pub fn gap_along<L: Floats>(axis: Vectors<L>, a: &Triangles<L>, b: &Triangles<L>) -> Gap<L> {
    let (a, b) = (axis.along(a).0, axis.along(b).0);
    Gap { scaled: (least(b) - greatest(a)).max(least(a) - greatest(b)), axis }
}

/// Lower bounds along the two normals, and between the centroids.
#[inline(always)]
pub fn face_gaps<L: Floats>(one: &Triangles<L>, others: &Triangles<L>) -> L {
    let (e, f) = (edges(one), edges(others));
    let axes = [e[0].cross(e[1]), f[0].cross(f[1]), centroid(others) - centroid(one)];
    greatest(three!(i => gap_along(axes[i], one, others).or(one[0].filled(0.0))))
}

/// The gap between the nearest edges. With the normals' gaps, that is the distance.
#[inline(always)]
pub fn edge_gap<L: Floats>(one: &Triangles<L>, others: &Triangles<L>) -> Gap<L> {
    let (zero, unit) = (one[0].filled(0.0), one[0].filled(1.0));
    let (e, f) = (edges(one), edges(others));
    let (ee, ff) =
        (three!(i => e[i].dot(e[i]) + LEAST_SQUARE), three!(j => f[j].dot(f[j]) + LEAST_SQUARE));
    let (over_ee, over_ff) = (three!(i => unit / ee[i]), three!(j => unit / ff[j]));
    // The nearest points of two segments (Lumelsky, 1985).
    let axis = shortest(three!(i => shortest(three!(j => {
        let offset = others[j] - one[i];
        let (ef, eo, fo) = (e[i].dot(f[j]), e[i].dot(offset), f[j].dot(offset));
        let s = clamp((eo * ff[j] - fo * ef) / ((ee[i] * ff[j] - ef * ef).abs() + TINY), zero, unit);
        let t = clamp((s * ef - fo) * over_ff[j], zero, unit);
        let s = clamp((t * ef + eo) * over_ee[i], zero, unit);
        e[i].scaled_onto(-s, f[j].scaled_onto(t, offset))
    }))));
    gap_along(axis, one, others)
}
