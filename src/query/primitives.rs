//! Two primitives go straight to the narrow phase: their distance can cost less than a change of
//! frame.

use super::contact::touching_normal;
use super::{Contact, Nearest};
use crate::convex::{Goal, Part, Primitive, Separation};
use crate::math::{Pose, Tolerance, lesser};
use crate::shape::Shape;
use crate::walk::Body;
use glam::DVec3;

#[derive(Clone, Copy)]
pub(super) struct Primitives<'a> {
    shapes: [&'a Primitive; 2],
    poses: [&'a Pose; 2],
}

impl<'a> Primitives<'a> {
    #[inline(always)]
    pub fn new(a: Body<'a>, b: Body<'a>) -> Option<Self> {
        match (&a.tree.shape, &b.tree.shape) {
            (Shape::Primitive(first), Shape::Primitive(second)) => {
                Some(Self { shapes: [first, second], poses: [a.pose, b.pose] })
            }
            _ => None,
        }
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

    #[inline(always)]
    pub fn are_within(self, margin: f64, Tolerance { touch, .. }: Tolerance) -> bool {
        let [a, b] = &self.parts();
        a.is_within(b, margin + touch, touch)
    }

    /// Nothing if they are more than `limit` apart.
    #[inline(always)]
    pub fn nearest(self, limit: f64, is_signed: bool, tolerance: Tolerance) -> Option<Nearest> {
        let [a, b] = &self.parts();
        let cutoff = limit + tolerance.touch;
        let is_final = |direct: &Separation| {
            direct.lower > tolerance.touch || is_signed && direct.has_normal()
        };
        let Separation { lower, distance, point_a, normal } = match a.closed_form(b) {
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
