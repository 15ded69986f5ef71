//! Lower bounds on the distance from one box to eight boxes or eight triangles, radii aside.
//!
//! Each is a gap along some axis, so a poorly chosen axis costs time and never a collision.
//! `travel` sweeps the eight both ways along a vector, and counts only in `SWEPT` mode.

use super::{Mode, SWEPT, TOUCHING};
use crate::convex::Form;
use crate::math::lanes::{Lanes, TINY, Vectors, clamp, greatest, least, splat};
use crate::three;
use crate::tree::Boxes;
use fearless_simd::prelude::*;

pub type Triangles<S> = [Vectors<S>; 3];

/// A box about the origin, or the cylinder or cone within it.
#[derive(Clone, Copy)]
struct Solid<S: Simd> {
    form: Form,
    half: Vectors<S>,
}

impl<S: Simd> Solid<S> {
    /// From the solid's nearest point to `point`. It need only be about right.
    #[inline(always)]
    fn outward(self, point: Vectors<S>) -> Vectors<S> {
        let mut outward = point - point.max(-self.half).min(self.half);
        if matches!(self.form, Form::Cylinder | Form::Cone) {
            let ([x, y, z], [radius, _, height]) = (point.0, self.half.0);
            let zero = splat(x.simd, 0.0);
            let from_axis = (x * x + y * y + TINY).sqrt();
            let mut sideways = (from_axis - radius).max(zero);
            if self.form == Form::Cone {
                let (run, rise) = (from_axis - radius, z + height);
                let share = (rise * height * 2.0 - run * radius)
                    / (radius * radius + height * height * 4.0 + TINY);
                let share = clamp(share, zero, splat(x.simd, 1.0));
                let is_below = rise.simd_lt(0.0);
                sideways = is_below.select(sideways, run + radius * share);
                outward.0[2] = is_below.select(rise, rise - height * share * 2.0);
            }
            let share = sideways / from_axis;
            (outward.0[0], outward.0[1]) = (x * share, y * share);
        }
        outward
    }

    /// The support function.
    #[inline(always)]
    fn reach(self, direction: Vectors<S>) -> Lanes<S> {
        if !matches!(self.form, Form::Cylinder | Form::Cone) {
            return direction.abs().dot(self.half);
        }
        let ([x, y, z], [radius, _, height]) = (direction.0, self.half.0);
        let (rim, top) = ((x * x + y * y + TINY).sqrt() * radius, z * height);
        if self.form == Form::Cone { top.max(rim - top) } else { rim + top.abs() }
    }
}

/// `vector` along the axis that is square to x and to `edge`.
#[inline(always)]
fn across<S: Simd>(edge: Vectors<S>, vector: Vectors<S>) -> Lanes<S> {
    vector.0[2] * edge.0[1] - vector.0[1] * edge.0[2]
}

/// The move along `travel` that brings `offset` nearest to zero.
#[inline(always)]
pub fn closest_approach<S: Simd>(offset: Vectors<S>, travel: Vectors<S>) -> Vectors<S> {
    let one = splat(offset.simd(), 1.0);
    travel * clamp(-offset.dot(travel) / (travel.dot(travel) + TINY), -one, one)
}

/// Separating axes (Gottschalk, Lin and Manocha, 1996), and a step towards the nearest points.
#[inline(always)]
pub fn box_gaps<S: Simd, const MODE: Mode>(
    one: &Boxes<S>,
    form: Form,
    boxes: &Boxes<S>,
    travel: Vectors<S>,
) -> Lanes<S> {
    let offset = boxes.centre - one.centre;
    let (centre, seen) = (offset.along(&one.axes), offset.along(&boxes.axes));
    if MODE != SWEPT && form == Form::Point {
        let gaps = seen.abs() - boxes.half;
        return gaps.positive().length() + greatest(gaps.0).min(splat(gaps.simd(), 0.0));
    }
    let axes = three!(i => boxes.axes[i].along(&one.axes));
    let spans = three!(i => axes[i].abs());
    let mut own = centre.abs() - (one.half + boxes.half.combine(&spans));
    let mut theirs = seen.abs() - (boxes.half + one.half.along(&spans));
    // Of the nine pairs of edges, the two longest sides settle nearly all that the faces leave.
    let own_reach = one.half.0[1] * spans[0].0[2] + one.half.0[2] * spans[0].0[1];
    let reach = own_reach
        + across(axes[0], axes[1]).abs() * boxes.half.0[1]
        + across(axes[0], axes[2]).abs() * boxes.half.0[2];
    let mut crossed = across(axes[0], centre).abs() - reach;
    if MODE == TOUCHING {
        return greatest(own.max(theirs).0).max(crossed);
    }
    let (mut nearest, mut drift) = (centre, travel);
    if MODE == SWEPT {
        drift = travel.along(&one.axes);
        (own, theirs) = (own - drift.abs(), theirs - travel.along(&boxes.axes).abs());
        crossed -= across(axes[0], drift).abs();
        nearest = centre + closest_approach(centre, drift);
    }
    let solid = Solid { form, half: one.half };
    let within = (-solid.outward(nearest)).along(&axes).max(-boxes.half).min(boxes.half);
    let axis = solid.outward(nearest + within.combine(&axes));
    let mut gap = axis.dot(centre) - solid.reach(axis) - axis.along(&axes).abs().dot(boxes.half);
    if MODE == SWEPT {
        gap -= axis.dot(drift).abs();
    }
    let crossed =
        crossed / (axes[0].0[1] * axes[0].0[1] + axes[0].0[2] * axes[0].0[2] + 1e-6).sqrt();
    sharpened(greatest(own.max(theirs).0).max(crossed), gap, axis)
}

/// The better of `known` and a gap along an axis of any length, which counts only if positive.
#[inline(always)]
pub fn sharpened<S: Simd>(known: Lanes<S>, gap: Lanes<S>, axis: Vectors<S>) -> Lanes<S> {
    gap.simd_gt(0.0).select(known.max(gap / (axis.dot(axis) + TINY).sqrt()), known)
}

#[inline(always)]
pub fn edges<S: Simd>(corners: &Triangles<S>) -> [Vectors<S>; 3] {
    three!(i => corners[(i + 1) % 3] - corners[i])
}

#[inline(always)]
pub fn centroid<S: Simd>(corners: &Triangles<S>) -> Vectors<S> {
    (corners[0] + corners[1] + corners[2]) * (1.0 / 3.0)
}

#[inline(always)]
pub fn box_triangle_gaps<S: Simd, const MODE: Mode>(
    one: &Boxes<S>,
    form: Form,
    triangles: &Triangles<S>,
    travel: Vectors<S>,
) -> Lanes<S> {
    let corners = three!(i => (triangles[i] - one.centre).along(&one.axes));
    let [a, b, c] = corners;
    let mut own = a.min(b).min(c).max(-a.max(b).max(c)) - one.half;
    let mut drift = travel;
    if MODE == SWEPT {
        drift = travel.along(&one.axes);
        own = own - drift.abs();
    }
    let solid = Solid { form: if MODE == TOUCHING { Form::Box } else { form }, half: one.half };
    let edges = edges(&corners);
    let normal = edges[0].cross(edges[1]);
    let known = greatest(own.0);
    if MODE == TOUCHING {
        // Sums of coordinates stand in for the axes' lengths, which they are never less than.
        let heights = normal.along(&corners).0;
        let plane = least(heights).max(-greatest(heights)) - normal.abs().dot(one.half);
        let crossed = three!(i => {
            let (near, far) = (across(edges[i], corners[i]), across(edges[i], corners[(i + 2) % 3]));
            near.min(far).max(-near.max(far)) - (edges[i].0[2].abs() * one.half.0[1] + edges[i].0[1].abs() * one.half.0[2])
        });
        let [x, y, z] = normal.abs().0;
        let longest = greatest(three!(i => edges[i].0[1].abs() + edges[i].0[2].abs()));
        return known.max(plane / (x + y + z + TINY)).max(greatest(crossed) / (longest + TINY));
    }
    let normal = normal * splat(a.simd(), 1.0).copysign(normal.dot(a));
    let gaps = sharpened(known, gap_along::<S, MODE>(normal, solid, &corners, drift), normal);
    let mut shift = Vectors::splat(a.simd(), glam::Vec3A::ZERO);
    if MODE == SWEPT {
        shift = closest_approach(centroid(&corners), drift);
    }
    let middle = centroid(&corners) + shift;
    let from = middle - solid.outward(middle);
    let axis = solid.outward(from + to_outline(from - shift, &corners, &edges));
    sharpened(gaps, gap_along::<S, MODE>(axis, solid, &corners, drift), axis)
}

#[inline(always)]
fn gap_along<S: Simd, const MODE: Mode>(
    axis: Vectors<S>,
    solid: Solid<S>,
    corners: &Triangles<S>,
    drift: Vectors<S>,
) -> Lanes<S> {
    let gap = least(axis.along(corners).0) - solid.reach(axis);
    if MODE == SWEPT { gap - axis.dot(drift).abs() } else { gap }
}

/// From `point` to the nearest point on the triangles' edges.
#[inline(always)]
fn to_outline<S: Simd>(
    point: Vectors<S>,
    corners: &Triangles<S>,
    edges: &[Vectors<S>; 3],
) -> Vectors<S> {
    let (zero, one) = (splat(point.simd(), 0.0), splat(point.simd(), 1.0));
    shortest(three!(i => {
        let offset = corners[i] - point;
        offset + edges[i] * clamp(-offset.dot(edges[i]) / (edges[i].dot(edges[i]) + TINY), zero, one)
    }))
}

#[inline(always)]
pub fn shortest<S: Simd>(steps: [Vectors<S>; 3]) -> Vectors<S> {
    let [first, second, third] = three!(i => steps[i].dot(steps[i]));
    Vectors::select(
        third.simd_lt(first.min(second)),
        steps[2],
        Vectors::select(second.simd_lt(first), steps[1], steps[0]),
    )
}
