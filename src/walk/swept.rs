//! The same axes for things that move. Each axis leaves a window of time in which the two may
//! overlap along it, and they stay apart if no time is in all the windows (Eberly, 2001).
//!
//! The result stands in for a gap: infinite if they stay apart, else negative and earliest least.

use super::bounds::{
    BoxedForm, Gap, SeenBoxes, SeenTriangles, Shadow, Triangles, across, edges, length_across,
};
use super::{Mode, SLIDING};
use crate::convex::Form;
use crate::math::lanes::{TINY, all_past, greatest, least};
use crate::math::{Floats, Vectors};
use crate::three;
use crate::tree::{AXIS_ERROR, Boxes};
use fearless_simd::prelude::*;

/// Over half the interval, the mover's point `p` goes by `travel + turn x p`.
#[derive(Clone, Copy)]
pub struct Passage<L, const MODE: Mode> {
    pub travel: Vectors<L>,
    pub turn: Vectors<L>,
    /// Whether the mover is the one or the eight.
    pub one_moves: bool,
    pub cutoff: f32,
    /// Results past this do not matter.
    pub latest: f32,
    /// Whether corners matter: there is a round shape or a margin.
    pub is_round: bool,
}

/// No less than the result for things that meet after this share of the whole interval.
#[inline(always)]
pub fn gap_at(share: f64) -> f32 {
    (2.0 * share - 3.0) as f32 + 4.0 * f32::EPSILON
}

/// Within the times -1 to 1.
struct Window<L> {
    opens: L,
    closes: L,
}

impl<L: Floats> Window<L> {
    #[inline(always)]
    fn whole(simd: L::Simd) -> Self {
        Self { opens: L::splat(simd, -1.0), closes: L::splat(simd, 1.0) }
    }

    /// Keeps the times at which the shadow, moving at `speed`, is within `room`.
    #[inline(always)]
    fn narrow(&mut self, shadow: Shadow<L>, speed: L, room: L) {
        let pace = speed.filled(1.0) / (speed.abs() + TINY);
        let (ahead, reach) =
            (shadow.offset * speed.filled(1.0).copysign(-speed), shadow.reach + room);
        self.opens = self.opens.max((ahead - reach) * pace);
        self.closes = self.closes.min((ahead + reach) * pace);
    }

    #[inline(always)]
    fn middle(&self) -> L {
        (self.opens + self.closes) * 0.5
    }

    /// Shuts the window if a gap at its middle stays past `room` all through it.
    #[inline(always)]
    fn test(&mut self, gap: Gap<L>, travel: Vectors<L>, room: L) {
        let scaled =
            gap.scaled - gap.axis.dot(travel).abs() * (self.closes - self.opens).abs() * 0.5;
        let is_apart = Gap { scaled, ..gap }.or(room.filled(0.0)).simd_gt(room);
        self.closes = is_apart.select(room.filled(-2.0), self.closes);
    }

    #[inline(always)]
    fn gaps(&self) -> L {
        self.opens.simd_gt(self.closes).select(self.opens.filled(f32::INFINITY), self.opens - 2.0)
    }
}

/// The mover as a thing that only slides.
struct Slide<L> {
    /// Of the eight, as the one sees them.
    travel: Vectors<L>,
    /// How far turning takes any point from there.
    swing: L,
    /// For a box, the same along each of its axes.
    growth: Vectors<L>,
}

impl<L: Floats, const MODE: Mode> Passage<L, MODE> {
    /// With no turn, and so none of its arithmetic.
    #[inline(always)]
    fn plain_slide(&self) -> Slide<L> {
        let (zero, sign) = (self.travel.filled(0.0), if self.one_moves { -1.0 } else { 1.0 });
        Slide { travel: self.travel * sign, swing: zero, growth: Vectors([zero; 3]) }
    }

    #[inline(always)]
    fn travel_at(&self, point: Vectors<L>) -> Vectors<L> {
        (self.travel + self.turn.cross(point)) * if self.one_moves { -1.0 } else { 1.0 }
    }

    #[inline(always)]
    fn box_slide(&self, boxes: &Boxes<L>) -> Slide<L> {
        if MODE == SLIDING {
            return self.plain_slide();
        }
        let (turn, half) = (self.turn.along(&boxes.axes).abs().0, boxes.half.0);
        let growth = Vectors(
            three!(i => turn[(i + 1) % 3] * half[(i + 2) % 3] + turn[(i + 2) % 3] * half[(i + 1) % 3]),
        );
        Slide { travel: self.travel_at(boxes.centre), swing: growth.length(), growth }
    }

    #[inline(always)]
    fn triangle_slide(&self, corners: &Triangles<L>) -> Slide<L> {
        if MODE == SLIDING {
            return self.plain_slide();
        }
        let [a, b, c] = *corners;
        let middle = (a.min(b).min(c) + a.max(b).max(c)) * 0.5;
        let swings = three!(i => self.turn.cross(corners[i] - middle));
        let swing = greatest(three!(i => swings[i].dot(swings[i]))).sqrt();
        Slide { travel: self.travel_at(middle), swing, growth: Vectors([swing; 3]) }
    }

    #[inline(always)]
    fn room(&self, radii: L) -> L {
        (radii + self.cutoff) * (1.0 + 2.0 * AXIS_ERROR)
    }

    #[inline(always)]
    pub fn boxes(&self, one: &Boxes<L>, form: Form, boxes: &Boxes<L>) -> L {
        let slide = self.box_slide(if self.one_moves { one } else { boxes });
        let (mut seen, room) = (SeenBoxes::new(one, boxes), self.room(one.radius + boxes.radius));
        let (travel, own_travel) = (slide.travel.along(&one.axes), slide.travel.along(&boxes.axes));
        let (mut grown, mut half) = (seen, one.half);
        if self.one_moves {
            half = half + slide.growth;
        } else {
            grown.half = grown.half + slide.growth;
        }
        let (ones, owns, crossed) = grown.shadows(half);
        let mut window = Window::whole(room.token());
        three!(i => window.narrow(ones[i], travel.0[i], room));
        three!(i => window.narrow(owns[i], own_travel.0[i], room));
        window.narrow(crossed, across(seen.axes[0], travel), room);
        if self.is_round {
            seen.centre = seen.centre + travel * window.middle();
            window.test(
                seen.near_gap(BoxedForm { form, half: one.half }),
                travel,
                room + slide.swing,
            );
        }
        window.gaps()
    }

    #[inline(always)]
    pub fn box_and_triangles(
        &self,
        one: &Boxes<L>,
        form: Form,
        triangles: &Triangles<L>,
        slack: L,
    ) -> L {
        let slide =
            if self.one_moves { self.box_slide(one) } else { self.triangle_slide(triangles) };
        let (mut seen, bare) = (SeenTriangles::new(one, triangles), self.room(one.radius + slack));
        let swung = bare + slide.swing * (1.0 + 2.0 * AXIS_ERROR);
        let (half, room) =
            if self.one_moves { (one.half + slide.growth, bare) } else { (one.half, swung) };
        let (travel, (faces, plane, crossed)) = (slide.travel.along(&one.axes), seen.spans(half));
        let mut window = Window::whole(room.token());
        three!(i => window.narrow(Shadow::between(faces[i].0, faces[i].1, faces[i].2), travel.0[i], room));
        window.narrow(
            Shadow::between(plane.0, plane.1, plane.2),
            seen.normal.dot(travel),
            room * length(seen.normal),
        );
        three!(i => {
            let (edge, (low, high, reach)) = (seen.edges[i], crossed[i]);
            window.narrow(Shadow::between(low, high, reach), across(edge, travel), room * length_across(edge));
        });
        if self.is_round {
            let (solid, shift) = (BoxedForm { form, half: one.half }, travel * window.middle());
            seen.corners = three!(i => seen.corners[i] + shift);
            let (face, near) = (seen.face_gap(solid), seen.near_gap(solid));
            window.test(near, travel, swung);
            window.test(face, travel, swung);
        }
        window.gaps()
    }

    /// Along the normals, and then the pairs of edges while any lane is left where `spent` is not infinite.
    #[inline(always)]
    pub fn triangles(&self, one: &Triangles<L>, others: &Triangles<L>, slack: L, spent: L) -> L {
        let slide = self.triangle_slide(if self.one_moves { one } else { others });
        let (e, f, room) = (edges(one), edges(others), slide.swing + slack + self.cutoff);
        let mut window = Window::whole(room.token());
        let normals = [e[0].cross(e[1]), f[0].cross(f[1])];
        for axis in normals {
            window.narrow(shadow(axis, one, others), axis.dot(slide.travel), room * length(axis));
        }
        for edge in e {
            let gaps = window.gaps();
            if all_past(spent.simd_gt(0.0).select(spent, gaps), self.latest) {
                break;
            }
            three!(j => {
                let axis = edge.cross(f[j]);
                window.narrow(shadow(axis, one, others), axis.dot(slide.travel), room * length(axis));
            });
        }
        window.gaps()
    }
}

#[inline(always)]
fn length<L: Floats>(axis: Vectors<L>) -> L {
    (axis.dot(axis) + TINY).sqrt()
}

#[inline(always)]
fn shadow<L: Floats>(axis: Vectors<L>, one: &Triangles<L>, others: &Triangles<L>) -> Shadow<L> {
    let (a, b) = (axis.along(one).0, axis.along(others).0);
    Shadow::between(least(b) - greatest(a), greatest(b) - least(a), axis.filled(0.0))
}
