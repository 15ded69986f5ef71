//! How one body moves, as another sees it, over a short interval about an instant.
//!
//! Each point follows its velocity at the instant, to within `acceleration * half^2 / 2`.

use super::{Bound, Rate};
use crate::convex::{Convex, Core};
use crate::math::Pose;
use crate::shape::Tree;
use glam::DVec3;

/// A turn about `pivot`, carried along by a translation: a joint, or a free body, at an instant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Screw {
    pub pivot: DVec3,
    /// Of unit length, unless nothing turns.
    pub axis: DVec3,
    pub angular: f64,
    /// Bounds `angular` over the interval in hand.
    pub turn: Rate,
    pub linear: DVec3,
    /// Likewise `linear`.
    pub slide: Rate,
}

/// What gathers the screws between two bodies. Add the body's own from the innermost out, then the
/// viewer's from the outermost in.
pub trait Carried {
    fn carried_by(&mut self, screw: &Screw);

    fn seen_from(&mut self, screw: &Screw);

    /// Into the frame that `pose` is given in.
    fn move_by(&mut self, pose: &Pose);
}

#[derive(Clone, Copy, Debug)]
pub struct TaylorModel {
    /// The moving body lies within `radius` of this point.
    pub centre: DVec3,
    radius: f64,
    /// Half the interval.
    pub half: f64,
    /// Of `centre`, at the instant.
    pub velocity: DVec3,
    pub angular: DVec3,
    bound: Bound,
    /// Of all the turns together.
    turns: Rate,
}

impl Carried for TaylorModel {
    #[inline(always)]
    fn carried_by(&mut self, screw: &Screw) {
        self.turn(screw, 1.0);
        self.velocity += screw.linear;
        self.bound.slide(screw.slide);
    }

    #[inline(always)]
    fn seen_from(&mut self, screw: &Screw) {
        self.velocity -= screw.linear;
        self.bound.slide(screw.slide);
        self.turn(screw, -1.0);
    }

    #[inline(always)]
    fn move_by(&mut self, pose: &Pose) {
        self.centre = pose.apply(self.centre);
        (self.velocity, self.angular) =
            (pose.rotation * self.velocity, pose.rotation * self.angular);
    }
}

impl TaylorModel {
    #[inline(always)]
    pub fn still(tree: &Tree, pose: &Pose, half: f64) -> Self {
        let (centre, radius) = (pose.apply(tree.bounds.centre()), 0.5 * tree.diagonal);
        Self {
            centre,
            radius,
            half,
            velocity: DVec3::ZERO,
            angular: DVec3::ZERO,
            bound: Bound::default(),
            turns: Rate::default(),
        }
    }

    /// Only the motion so far changes the distance to the axis.
    #[inline(always)]
    fn turn(&mut self, screw: &Screw, sign: f64) {
        let tangent = screw.axis.cross(self.centre - screw.pivot);
        let radius = tangent.length() + self.radius + self.bound.speed * self.half;
        self.bound.turn(screw.turn, radius);
        self.turns = self.turns + screw.turn;
        self.velocity += tangent * (screw.angular * sign);
        self.angular += screw.axis * (screw.angular * sign);
    }

    /// Moves the body within what carries it. Each point gains the motion of `shift` as it is turned.
    pub fn shift_body(&mut self, shift: DVec3) {
        let mut gain = Bound::default();
        gain.turn(self.turns, shift.length());
        self.bound.speed += gain.speed;
        self.bound.acceleration += gain.acceleration;
        self.velocity += self.angular.cross(shift);
        self.centre += shift;
    }

    #[inline(always)]
    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        self.velocity + self.angular.cross(point - self.centre)
    }

    /// No point of the body is faster during the interval.
    #[inline(always)]
    pub fn top_speed(&self) -> f64 {
        self.bound.speed.min(
            self.velocity.length()
                + self.angular.length() * self.radius
                + self.bound.acceleration * self.half,
        )
    }

    /// About the farthest that a point could go in the whole motion, however slow it is just now.
    #[inline(always)]
    pub fn longest_way(&self) -> f64 {
        self.bound.speed
    }

    /// How far a point may stray from its straight line.
    #[inline(always)]
    pub fn bend(&self) -> f64 {
        self.bound.bend(self.half)
    }

    /// About the half-interval over which turning and bending take the body `share` of its radius
    /// from a plain slide.
    #[inline(always)]
    pub fn half_within(&self, share: f64) -> f64 {
        let rate = self.angular.length();
        // A tenth of the travel stands in for the radius of a body that is next to a point.
        let bending = 0.5 * self.bound.acceleration
            / (self.radius + 0.1 * self.bound.speed * self.half + f64::MIN_POSITIVE);
        2.0 * share / (rate + (rate * rate + 4.0 * bending * share).sqrt())
    }

    #[inline(always)]
    pub fn in_frame(&self, frame: &Pose) -> Self {
        Self {
            centre: frame.unapply(self.centre),
            velocity: frame.unrotate(self.velocity),
            angular: frame.unrotate(self.angular),
            ..*self
        }
    }
}

/// The hull of a core's straight lines over the interval.
pub struct Swept<'a>(pub &'a Core, pub &'a TaylorModel);

impl Convex for Swept<'_> {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        let Self(core, taylor) = self;
        let (twist, half) = (direction.cross(taylor.angular) * taylor.half, taylor.half);
        let (early, late) = (core.support(direction - twist), core.support(direction + twist));
        let early = early - taylor.velocity_at(early) * half;
        let late = late + taylor.velocity_at(late) * half;
        if (late - early).dot(direction) > 0.0 { late } else { early }
    }
}
