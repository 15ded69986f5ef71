//! Two primitives go straight to the narrow phase: their distance can cost less than a change of
//! frame.

use super::contact::touching_normal;
use super::{Contact, Nearest};
use crate::convex::{Goal, Part, Placed, Primitive, Separation};
use crate::math::{Pose, Tolerance, lesser};
use crate::walk::Body;
use glam::DVec3;

#[derive(Clone, Copy)]
pub(super) struct Primitives<'a> {
    pub shapes: [&'a Primitive; 2],
    pub poses: [&'a Pose; 2],
}

impl<'a> Primitives<'a> {
    #[inline(always)]
    pub fn new(a: Body<'a>, b: Body<'a>) -> Option<Self> {
        Some(Self {
            shapes: [a.tree.as_primitive()?, b.tree.as_primitive()?],
            poses: [a.pose, b.pose],
        })
    }

    /// On the world's axes, but about the first's position, which keeps a far-off pair precise.
    #[inline(always)]
    fn parts(self) -> [Part; 2] {
        let [a, b] = self.poses;
        [
            self.shapes[0].at(Pose { position: DVec3::ZERO, ..*a }),
            self.shapes[1].at(Pose { position: b.position - a.position, ..*b }),
        ]
    }

    /// In the frame of `parts`.
    #[inline(always)]
    fn closed_form(self) -> Option<Separation> {
        Some(self.of_cores()?.grown(self.shapes[0].radius, self.shapes[1].radius))
    }

    /// Likewise, with no radii.
    #[inline(always)]
    pub fn of_cores(self) -> Option<Separation> {
        let ([a, b], [pose_a, pose_b]) = (self.shapes, self.poses);
        let first = Placed { centre: DVec3::ZERO, ..Placed::new(a.form, &a.half, pose_a) };
        let centre = pose_b.position - pose_a.position;
        let second = Placed { centre, ..Placed::new(b.form, &b.half, pose_b) };
        first.closed_form(second)
    }

    #[inline(always)]
    pub fn are_within(self, margin: f64, Tolerance { touch, .. }: Tolerance) -> bool {
        match self.closed_form() {
            Some(direct) => direct.lower <= margin + touch,
            None => self.parts_are_within(margin + touch, touch),
        }
    }

    #[inline(never)]
    fn parts_are_within(self, threshold: f64, accuracy: f64) -> bool {
        let [a, b] = &self.parts();
        a.is_within(b, threshold, accuracy)
    }

    /// Nothing if they are more than `limit` apart.
    #[inline(always)]
    pub fn nearest(self, limit: f64, is_signed: bool, tolerance: Tolerance) -> Option<Nearest> {
        let cutoff = limit + tolerance.touch;
        let is_final = |direct: &Separation| {
            direct.lower > tolerance.touch || is_signed && direct.has_normal()
        };
        let Separation { lower, distance, point_a, normal } = match self.closed_form() {
            Some(direct) if is_final(&direct) => direct,
            _ => self.separation(cutoff, is_signed, tolerance),
        };
        let is_hit = lower <= tolerance.touch;
        let distance = if is_hit { lesser(distance, 0.0) } else { distance };
        let point_a = point_a + self.poses[0].position;
        let contact = Contact { distance, point_a, normal, shapes: [0; 2], parts: [0; 2] };
        (lower <= cutoff).then_some(Nearest { contact, is_hit })
    }

    /// Without `is_signed`, a hit has distance 0 and a common point.
    fn separation(self, cutoff: f64, is_signed: bool, tolerance: Tolerance) -> Separation {
        let [a, b] = &self.parts();
        if is_signed {
            return a.signed_separation(b, cutoff, tolerance.sole_accuracy());
        }
        let separation = a.separation(b, Goal::measure(cutoff, tolerance.sole_accuracy()));
        if separation.lower > tolerance.touch {
            return separation;
        }
        let normal = touching_normal(a, b, &separation, tolerance, || {
            a.core.plane().or(b.core.plane()).map(|_| separation.normal)
        });
        Separation { lower: 0.0, distance: 0.0, point_a: a.common_point(b, &separation), normal }
    }
}
