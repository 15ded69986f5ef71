//! What a ray hits, and where it meets a primitive.

use super::sight::Ray;
use crate::convex::{Core, Form, Goal, Part, Primitive};
use crate::math::{Pose, greater, lesser};
use glam::DVec3;
use std::hint::select_unpredictable;

/// A ray that only just touches a curved side halves its way there each time.
const MAX_STEPS: usize = 100;
/// A ray that comes in at a lesser slope stops where it first grazes.
const LEAST_SLOPE: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Part,
    /// Over a hole or a crack that counts as closed.
    Lid,
    /// There is none, since the ray starts in a solid.
    Inside,
}

/// Whose a tree is.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub body: u32,
    pub shape: u32,
}

impl Label {
    pub fn of(body: u32) -> Self {
        Self { body, shape: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct RayHit {
    pub distance: f64,
    /// Against the ray, and of any length. A triangle with no area gives zero.
    pub normal: DVec3,
    pub label: Label,
    pub part: u32,
    pub surface: Surface,
}

impl RayHit {
    #[inline(always)]
    pub(super) fn inside(ray: &Ray) -> Self {
        let (normal, label) = (-ray.direction, Label::default());
        Self { distance: 0.0, normal, label, part: 0, surface: Surface::Inside }
    }
}

impl Ray {
    /// At a cloud's point, which is not turned.
    #[inline(always)]
    pub(super) fn at_point(&self, part: &Part) -> Option<RayHit> {
        let Core::Posed { form, half, pose } = part.core else {
            unreachable!("a point is no triangle")
        };
        Self { start: self.start - pose.position, ..*self }.at_primitive(&Primitive {
            form,
            half,
            radius: part.radius,
        })
    }

    /// In the primitive's frame.
    #[inline(always)]
    pub(super) fn at_primitive(&self, primitive: &Primitive) -> Option<RayHit> {
        if primitive.form == Form::Box && primitive.radius == 0.0 {
            return self.at_box(primitive.half);
        }
        // An all but level ray would step so far past a finite shape that squares overflow.
        let reach = match primitive.form {
            Form::HalfSpace => f64::INFINITY,
            _ => (self.start.abs() + primitive.half).element_sum() + primitive.radius + self.graze,
        };
        Self { length: lesser(self.length, reach), ..*self }.at_part(&primitive.at(Pose::IDENTITY))
    }

    /// The box is grown by the graze, and so reaches the ray along an axis that it does not move on.
    #[inline(always)]
    fn at_box(&self, half: DVec3) -> Option<RayHit> {
        /// Added to a direction's size on each axis, so that none is zero and no time overflows.
        const LEAST_SPEED: f64 = 1e-200;
        let (signs, speeds) = (DVec3::ONE.copysign(self.direction), self.direction.abs());
        let (paces, ahead) = ((speeds + LEAST_SPEED).recip(), -self.start * signs);
        let (gaps, rooms) = (ahead - half, ahead + half);
        let (enters, leave) =
            ((gaps - self.graze) * paces, ((rooms + self.graze) * paces).min_element());
        if greater(enters.max_element(), 0.0) > lesser(leave, self.length) {
            return None;
        }
        if gaps.max(-rooms).max_element() <= 0.0 {
            return Some(RayHit::inside(self));
        }
        let axis = enters.max_position();
        let distance = select_unpredictable(
            speeds[axis] > LEAST_SLOPE,
            gaps[axis] * paces[axis],
            enters[axis],
        );
        let (distance, normal) = (greater(distance, 0.0), DVec3::AXES[axis] * -signs);
        Some(RayHit {
            distance: lesser(distance, self.length),
            normal,
            surface: Surface::Part,
            ..RayHit::inside(self)
        })
    }

    /// Each step goes to the plane that parts the ray's point from the part, which is Newton's method
    /// on their distance and never overshoots (van den Bergen, 2004).
    #[inline(never)]
    fn at_part(&self, part: &Part) -> Option<RayHit> {
        let (point, goal) =
            (Primitive::sphere(0.0), Goal::measure(f64::INFINITY, 0.1 * self.graze));
        let mut hit = RayHit::inside(self);
        for _ in 0..MAX_STEPS {
            let separation = part.separation(&point.at(Pose::at(self.at(hit.distance))), goal);
            let (gap, slope) = (separation.lower, -separation.normal.dot(self.direction));
            if gap > 0.0 && separation.has_normal() {
                (hit.normal, hit.surface) =
                    (separation.normal * 1f64.copysign(slope), Surface::Part);
            }
            if gap <= self.graze {
                hit.distance += if slope > LEAST_SLOPE { greater(gap, 0.0) / slope } else { 0.0 };
                break;
            }
            // Stopping just short leaves a gap to take the normal from.
            hit.distance += (gap - 0.5 * self.graze) / slope;
            if slope <= 0.0 || hit.distance > self.length || hit.distance == f64::INFINITY {
                return None;
            }
        }
        Some(RayHit { distance: hit.distance.min(self.length), ..hit })
    }
}
