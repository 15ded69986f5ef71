//! The convex things that leaves hold.

use super::triangles::surely_cross;
use super::{Convex, Goal, Separation, separate, signed_separate};
use crate::math::{Pose, greater};
use crate::three;
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::hint::select_unpredictable;

/// What fills a primitive's box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Point,
    Segment,
    Box,
    Cylinder,
    Cone,
    /// z <= 0, with no box.
    HalfSpace,
}

/// A form within a box about the origin, grown by a radius: a sphere is a grown point.
#[derive(Clone, Copy, Debug)]
pub struct Primitive {
    pub form: Form,
    pub half: DVec3,
    pub radius: f64,
}

impl Primitive {
    pub fn sphere(radius: f64) -> Self {
        Self { form: Form::Point, half: DVec3::ZERO, radius }
    }

    pub fn cuboid(sides: DVec3) -> Self {
        Self { form: Form::Box, half: sides / 2.0, radius: 0.0 }
    }

    pub fn capsule(radius: f64, length: f64) -> Self {
        Self { form: Form::Segment, half: DVec3::Z * (length / 2.0), radius }
    }

    pub fn cylinder(radius: f64, length: f64) -> Self {
        Self { form: Form::Cylinder, half: DVec3::new(radius, radius, length / 2.0), radius: 0.0 }
    }

    pub fn cone(radius: f64, length: f64) -> Self {
        Self { form: Form::Cone, ..Self::cylinder(radius, length) }
    }

    pub fn half_space() -> Self {
        Self { form: Form::HalfSpace, half: DVec3::ZERO, radius: 0.0 }
    }

    #[inline(always)]
    pub fn at(&self, pose: Pose) -> Part {
        Part { core: Core::Posed { form: self.form, half: self.half, pose }, radius: self.radius }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Core {
    Triangle([DVec3; 3]),
    Posed { form: Form, half: DVec3, pose: Pose },
}

/// All points within `radius` of `core`.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub core: Core,
    pub radius: f64,
}

impl Convex for Core {
    /// A half-space has no support; callers ask `plane` first.
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        match self {
            Self::Triangle(corners) => {
                let [a, b, c] = three!(i => corners[i].dot(direction));
                corners[select_unpredictable(c > greater(a, b), 2, usize::from(b > a))]
            }
            Self::Posed { form, half, pose } => {
                let (local, axes) = (pose.unrotate(direction), &pose.rotation);
                let at_height = |side: f64| pose.position + axes.z_axis * half.z.copysign(side);
                let outwards = axes.x_axis * local.x + axes.y_axis * local.y;
                // The root and the quotient do not wait for each other.
                let squared = local.xy().length_squared();
                let to_rim = || squared.sqrt() * (half.x / (squared + 1e-290));
                match form {
                    Form::Point | Form::HalfSpace => pose.position,
                    Form::Segment => at_height(local.z),
                    Form::Box => pose.apply(half.copysign(local)),
                    Form::Cylinder => at_height(local.z) + outwards * to_rim(),
                    Form::Cone => {
                        let tip_lead = 2.0 * half.z * local.z - half.x * squared.sqrt();
                        at_height(tip_lead)
                            + outwards * (0.5 - 0.5f64.copysign(tip_lead)) * to_rim()
                    }
                }
            }
        }
    }
}

impl Core {
    /// A point of the core, near its middle.
    #[inline(always)]
    pub fn centre(&self) -> DVec3 {
        match self {
            Self::Triangle([a, b, c]) => (a + b + c) * (1.0 / 3.0),
            Self::Posed { pose, .. } => pose.position,
        }
    }

    /// A half-space's outward normal and a point of its boundary.
    #[inline(always)]
    pub fn plane(&self) -> Option<(DVec3, DVec3)> {
        match self {
            Self::Posed { form: Form::HalfSpace, pose, .. } => {
                Some((pose.rotation.z_axis, pose.position))
            }
            _ => None,
        }
    }

    /// Directions in which `other` is likely to leave soonest, or their opposites: along or square
    /// to their axes, or square to a cone's side.
    fn exits(&self, other: &Self) -> [DVec3; 7] {
        let of = |core: &Self, towards: DVec3| match core {
            Self::Triangle([a, b, c]) => [(b - a).cross(c - a); 3],
            Self::Posed { half, pose, .. } => {
                let across = pose.unrotate(towards).xy().normalize_or(DVec2::X);
                [DVec3::Z, across.extend(0.0), (across * 2.0 * half.z).extend(half.x)]
                    .map(|local| pose.rotation * local)
            }
        };
        let between = other.centre() - self.centre();
        let (own, theirs) = (of(self, between), of(other, -between));
        [own[0], theirs[0], own[0].cross(theirs[0]), own[1], theirs[1], own[2], theirs[2]]
    }
}

impl Part {
    #[inline(always)]
    pub fn triangle(corners: [DVec3; 3]) -> Self {
        Self { core: Core::Triangle(corners), radius: 0.0 }
    }

    pub fn moved(&self, by: &Pose) -> Self {
        let core = match self.core {
            Core::Triangle(corners) => Core::Triangle(corners.map(|corner| by.apply(corner))),
            Core::Posed { form, half, pose } => Core::Posed { form, half, pose: by * &pose },
        };
        Self { core, ..*self }
    }

    /// How the two parts lie, radii included. At most one may be a half-space.
    #[inline(always)]
    pub fn separation(&self, other: &Self, goal: Goal) -> Separation {
        if let Some(direct) = self.closed_form(other) {
            return direct;
        }
        let (a, b, radii) = (&self.core, &other.core, self.radius + other.radius);
        separate(a, b, b.centre() - a.centre(), goal.grown(radii)).grown(self.radius, other.radius)
    }

    /// False only if the parts are proved to be more than `threshold` apart.
    #[inline(always)]
    pub fn is_within(&self, other: &Self, threshold: f64, accuracy: f64) -> bool {
        matches!((&self.core, &other.core), (Core::Triangle(a), Core::Triangle(b)) if surely_cross(a, b))
            || self.separation(other, Goal::decide(threshold, accuracy)).lower <= threshold
    }

    /// Like `separation`, but parts that overlap are minus their depth apart.
    pub fn signed_separation(&self, other: &Self, limit: f64, accuracy: f64) -> Separation {
        if let Some(direct) = self.closed_form(other).filter(Separation::has_normal) {
            return direct;
        }
        let (a, b) = (&self.core, &other.core);
        let goal = Goal::measure(limit, accuracy).grown(self.radius + other.radius);
        signed_separate(a, b, b.centre() - a.centre(), goal, || a.exits(b))
            .grown(self.radius, other.radius)
    }

    /// A point of both parts, given that `separation` found them touching.
    #[inline]
    pub fn common_point(&self, other: &Self, separation: &Separation) -> DVec3 {
        let thickness = |part: &Self| {
            if part.core.plane().is_some() { f64::INFINITY } else { 2.0 * part.radius }
        };
        let from = separation.distance.max(-thickness(self));
        let to = (separation.distance + thickness(other)).min(0.0);
        separation.point_a + separation.normal * (0.5 * (from + to))
    }
}
