//! Lower bounds on the distance from one box to eight boxes or eight triangles, radii aside.
//!
//! Each is a gap along some axis, so a poorly chosen axis costs time and never a collision.
//! All work is in the frame of the one box.

use crate::convex::Form;
use crate::math::lanes::{TINY, clamp, greatest, least};
use crate::math::{Floats, Vectors};
use crate::three;
use crate::tree::{AXIS_ERROR, Boxes};
use fearless_simd::prelude::*;

/// Shrinks a gap that was measured along quantised axes to one that is sure.
pub const SURE: f32 = 1.0 - 2.0 * AXIS_ERROR;

pub type Triangles<L> = [Vectors<L>; 3];

/// A box about the origin, or the form within it. A cylinder's or a cone's z is the first axis.
#[derive(Clone, Copy)]
pub struct BoxedForm<L> {
    pub form: Form,
    pub half: Vectors<L>,
}

impl<L: Floats> BoxedForm<L> {
    /// From the solid's nearest point to `point`. It need only be about right.
    #[inline(always)]
    fn outward(self, point: Vectors<L>) -> Vectors<L> {
        if self.form == Form::Ellipsoid {
            // The Lagrange multiplier is exact for a ball. Flat sides are fattened, lest it overflow.
            let (one, radii) = (
                point.filled(1.0),
                self.half.max(Vectors([greatest(self.half.0) * 1e-3 + 1e-3; 3])),
            );
            let inverse = Vectors(three!(i => one / radii.0[i]));
            let (scaled, slope) = (point.times(inverse), point.times(inverse).times(inverse));
            let multiplier =
                (scaled.length() - 1.0).max(0.0) * (scaled.dot(scaled) / (slope.dot(slope) + TINY));
            return point.times(Vectors(
                three!(i => multiplier / radii.0[i].mul_add(radii.0[i], multiplier)),
            ));
        }
        let mut outward = point - point.max(-self.half).min(self.half);
        if matches!(self.form, Form::Cylinder | Form::Cone) {
            let ([z, x, y], [height, radius, _]) = (point.0, self.half.0);
            let zero = x.filled(0.0);
            let from_axis = (x * x + y * y + TINY).sqrt();
            let mut sideways = (from_axis - radius).max(zero);
            if self.form == Form::Cone {
                let (run, rise) = (from_axis - radius, z + height);
                let share = (rise * height * 2.0 - run * radius)
                    / (radius * radius + height * height * 4.0 + TINY);
                let share = clamp(share, zero, x.filled(1.0));
                let is_below = rise.simd_lt(0.0);
                sideways = is_below.select(sideways, run + radius * share);
                outward.0[0] = is_below.select(rise, rise - height * share * 2.0);
            }
            let share = sideways / from_axis;
            (outward.0[1], outward.0[2]) = (x * share, y * share);
        }
        outward
    }

    /// The support function.
    #[inline(always)]
    fn reach(self, direction: Vectors<L>) -> L {
        if self.form == Form::Ellipsoid {
            // The normal of a triangle is long enough for its square to overflow here.
            let size = greatest(direction.abs().0) + TINY;
            let scaled = direction.times(self.half) * (size.filled(1.0) / size);
            return (scaled.dot(scaled) + TINY).sqrt() * size;
        }
        if !matches!(self.form, Form::Cylinder | Form::Cone) {
            return direction.abs().dot(self.half);
        }
        let ([z, x, y], [height, radius, _]) = (direction.0, self.half.0);
        let (rim, top) = ((x * x + y * y + TINY).sqrt() * radius, z * height);
        if self.form == Form::Cone { top.max(rim - top) } else { rim + top.abs() }
    }
}

/// Two sets overlap along an axis while `|offset| <= reach`.
#[derive(Clone, Copy)]
pub struct Shadow<L> {
    pub offset: L,
    pub reach: L,
}

impl<L: Floats> Shadow<L> {
    /// Of a set that spans `low` to `high`, and one that reaches `reach` both ways from zero.
    #[inline(always)]
    pub fn between(low: L, high: L, reach: L) -> Self {
        Self { offset: (high + low) * 0.5, reach: (high - low) * 0.5 + reach }
    }

    #[inline(always)]
    pub fn gap(self) -> L {
        self.offset.abs() - self.reach
    }
}

/// A gap along an axis of any length.
#[derive(Clone, Copy)]
pub struct Gap<L> {
    pub scaled: L,
    pub axis: Vectors<L>,
}

impl<L: Floats> Gap<L> {
    /// The better of this and `known`. This counts only if it is positive.
    #[inline(always)]
    pub fn or(self, known: L) -> L {
        let gap = self.scaled / (self.axis.dot(self.axis) + TINY).sqrt();
        self.scaled.simd_gt(0.0).select(known.max(gap), known)
    }
}

/// `vector` along the axis that is square to x and to `edge`. Of the nine pairs of edges, those with
/// a box's longest side settle nearly all that the faces leave.
#[inline(always)]
pub fn across<L: Floats>(edge: Vectors<L>, vector: Vectors<L>) -> L {
    vector.0[2].mul_sub(edge.0[1], vector.0[1] * edge.0[2])
}

/// How far a box reaches along that axis.
#[inline(always)]
fn reach_across<L: Floats>(edge: Vectors<L>, half: Vectors<L>) -> L {
    edge.0[2].abs().mul_add(half.0[1], edge.0[1].abs() * half.0[2])
}

/// That axis's length, or a little more.
#[inline(always)]
pub fn length_across<L: Floats>(edge: Vectors<L>) -> L {
    (edge.0[1] * edge.0[1] + edge.0[2] * edge.0[2] + TINY).sqrt()
}

/// Eight boxes in the frame of the one.
#[derive(Clone, Copy)]
pub struct SeenBoxes<L> {
    pub centre: Vectors<L>,
    pub axes: [Vectors<L>; 3],
    pub half: Vectors<L>,
    /// `centre` along their own axes.
    own_centre: Vectors<L>,
}

impl<L: Floats> SeenBoxes<L> {
    #[inline(always)]
    pub fn new(one: &Boxes<L>, boxes: &Boxes<L>) -> Self {
        let offset = boxes.centre - one.centre;
        let axes = three!(i => boxes.axes[i].along(&one.axes));
        Self {
            centre: offset.along(&one.axes),
            axes,
            half: boxes.half,
            own_centre: offset.along(&boxes.axes),
        }
    }

    /// Along the one's axes, their own, and across the longest sides (Gottschalk, Lin and Manocha, 1996).
    #[inline(always)]
    pub fn shadows(&self, half: Vectors<L>) -> ([Shadow<L>; 3], [Shadow<L>; 3], Shadow<L>) {
        let (spans, side) = (three!(i => self.axes[i].abs()), self.axes[0]);
        let (ones, owns) =
            (self.half.combine_onto(&spans, half), half.along_onto(&spans, self.half));
        let crossed =
            across(side, self.axes[1]).abs().mul_add(self.half.0[1], reach_across(side, half));
        let crossed = across(side, self.axes[2]).abs().mul_add(self.half.0[2], crossed);
        (
            three!(i => Shadow { offset: self.centre.0[i], reach: ones.0[i] }),
            three!(i => Shadow { offset: self.own_centre.0[i], reach: owns.0[i] }),
            Shadow { offset: across(side, self.centre), reach: crossed },
        )
    }

    /// Along one step of alternating projection towards the nearest points.
    #[inline(always)]
    pub fn near_gap(&self, solid: BoxedForm<L>) -> Gap<L> {
        let within = (-solid.outward(self.centre)).along(&self.axes).max(-self.half).min(self.half);
        let axis = solid.outward(within.combine_onto(&self.axes, self.centre));
        Gap {
            scaled: axis.dot(self.centre)
                - solid.reach(axis)
                - axis.along(&self.axes).abs().dot(self.half),
            axis,
        }
    }

    #[inline(always)]
    pub fn gaps(&self, solid: BoxedForm<L>) -> L {
        if solid.form == Form::Point {
            let gaps = self.own_centre.abs() - self.half;
            return gaps.positive().length() + greatest(gaps.0).min(gaps.filled(0.0));
        }
        let (faces, crossed) = self.coarse_gaps(solid.half);
        self.near_gap(solid).or(faces.max(crossed / length_across(self.axes[0])))
    }

    /// Loose bounds, which only tell apart from touching.
    #[inline(always)]
    pub fn overlaps(&self, half: Vectors<L>) -> L {
        let (faces, crossed) = self.coarse_gaps(half);
        faces.max(crossed)
    }

    #[inline(always)]
    fn coarse_gaps(&self, half: Vectors<L>) -> (L, L) {
        let (ones, owns, crossed) = self.shadows(half);
        (greatest(three!(i => ones[i].gap().max(owns[i].gap()))), crossed.gap())
    }
}

#[inline(always)]
pub fn edges<L: Floats>(corners: &Triangles<L>) -> [Vectors<L>; 3] {
    three!(i => corners[(i + 1) % 3] - corners[i])
}

#[inline(always)]
pub fn centroid<L: Floats>(corners: &Triangles<L>) -> Vectors<L> {
    (corners[0] + corners[1] + corners[2]) * (1.0 / 3.0)
}

/// Eight triangles in the frame of the one box.
#[derive(Clone, Copy)]
pub struct SeenTriangles<L> {
    pub corners: Triangles<L>,
    pub edges: [Vectors<L>; 3],
    pub normal: Vectors<L>,
}

type Scaled<L> = (L, L);

/// The least and the greatest along an axis, and the box's reach along it.
pub type Span<L> = (L, L, L);

#[inline(always)]
fn span_gap<L: Floats>((low, high, reach): Span<L>) -> L {
    low.max(-high) - reach
}

impl<L: Floats> SeenTriangles<L> {
    #[inline(always)]
    pub fn new(one: &Boxes<L>, triangles: &Triangles<L>) -> Self {
        let corners = three!(i => (triangles[i] - one.centre).along(&one.axes));
        let edges = edges(&corners);
        Self { corners, edges, normal: edges[0].cross(edges[1]) }
    }

    /// Along the box's axes, the normal, and across each edge.
    #[inline(always)]
    pub fn spans(&self, half: Vectors<L>) -> ([Span<L>; 3], Span<L>, [Span<L>; 3]) {
        let [a, b, c] = self.corners;
        let (low, high, heights) =
            (a.min(b).min(c), a.max(b).max(c), self.normal.along(&self.corners).0);
        let crossed = three!(i => {
            let (near, far) = (across(self.edges[i], self.corners[i]), across(self.edges[i], self.corners[(i + 2) % 3]));
            (near.min(far), near.max(far), reach_across(self.edges[i], half))
        });
        (
            three!(i => (low.0[i], high.0[i], half.0[i])),
            (least(heights), greatest(heights), self.normal.abs().dot(half)),
            crossed,
        )
    }

    #[inline(always)]
    fn gap_along(&self, axis: Vectors<L>, solid: BoxedForm<L>) -> Gap<L> {
        Gap { scaled: least(axis.along(&self.corners).0) - solid.reach(axis), axis }
    }

    #[inline(always)]
    pub fn face_gap(&self, solid: BoxedForm<L>) -> Gap<L> {
        self.gap_along(
            self.normal * solid.half.filled(1.0).copysign(self.normal.dot(self.corners[0])),
            solid,
        )
    }

    /// Along one step of alternating projection between the solid and the triangles' edges.
    #[inline(always)]
    pub fn near_gap(&self, solid: BoxedForm<L>) -> Gap<L> {
        let middle = centroid(&self.corners);
        let from = middle - solid.outward(middle);
        let (zero, one) = (from.filled(0.0), from.filled(1.0));
        let step = shortest(three!(i => {
            let (offset, edge) = (self.corners[i] - from, self.edges[i]);
            edge.scaled_onto(clamp(-offset.dot(edge) * (one / (edge.dot(edge) + TINY)), zero, one), offset)
        }));
        self.gap_along(solid.outward(from + step), solid)
    }

    #[inline(always)]
    pub fn gaps(&self, solid: BoxedForm<L>) -> L {
        let (faces, _, (crossed, longest)) = self.coarse_gaps(solid.half);
        self.near_gap(solid).or(self.face_gap(solid).or(faces.max(crossed / (longest + TINY))))
    }

    /// Past `cutoff` only where the triangle is, with no division to wait for.
    #[inline(always)]
    pub fn overlaps(&self, half: Vectors<L>, slack: L, cutoff: f32) -> L {
        let room = slack + cutoff;
        let (faces, (plane, normal), (crossed, longest)) = self.coarse_gaps(half);
        let excess = (plane - (normal * room + TINY)).max(crossed - (longest * room + TINY));
        (faces - slack).max(excess * 1e30)
    }

    /// Along the box's axes; and along the normal and across the edges, each with a bound on the
    /// length of its axis.
    #[inline(always)]
    fn coarse_gaps(&self, half: Vectors<L>) -> (L, Scaled<L>, Scaled<L>) {
        let (faces, plane, crossed) = self.spans(half);
        let longest = greatest(three!(i => self.edges[i].0[1].abs() + self.edges[i].0[2].abs()));
        let [x, y, z] = self.normal.abs().0;
        (
            greatest(three!(i => span_gap(faces[i]))),
            (span_gap(plane), x + y + z),
            (greatest(three!(i => span_gap(crossed[i]))), longest),
        )
    }
}

#[inline(always)]
pub fn shortest<L: Floats>(steps: [Vectors<L>; 3]) -> Vectors<L> {
    let [first, second, third] = three!(i => steps[i].dot(steps[i]));
    Vectors::select(
        third.simd_lt(first.min(second)),
        steps[2],
        Vectors::select(second.simd_lt(first), steps[1], steps[0]),
    )
}
