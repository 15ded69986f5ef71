//! The convex things that leaves hold.

use super::{Convex, Goal, Separation, separate};
use crate::math::Pose;
use glam::{DVec2, DVec3, Vec3Swizzles};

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
                let [a, b, c] = corners.map(|corner| corner.dot(direction));
                corners[if c > a.max(b) { 2 } else { usize::from(b > a) }]
            }
            Self::Posed { form, half, pose } => {
                let local = pose.unrotate(direction);
                let rim = || local.xy().normalize_or_zero() * half.x;
                pose.apply(match form {
                    Form::Point | Form::HalfSpace => return pose.position,
                    Form::Segment | Form::Box => half.copysign(local),
                    Form::Cylinder => rim().extend(half.z.copysign(local.z)),
                    Form::Cone => {
                        let (base, tip) = (rim().extend(-half.z), DVec3::Z * half.z);
                        if base.dot(local) > tip.dot(local) { base } else { tip }
                    }
                })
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

    /// Directions in which `other` is likely to leave soonest: along or square to their axes.
    pub fn exits(&self, other: &Self) -> [DVec3; 5] {
        let axis = |core: &Self| match core {
            Self::Triangle([a, b, c]) => (b - a).cross(c - a),
            Self::Posed { pose, .. } => pose.rotation.z_axis,
        };
        let (own, theirs, between) = (axis(self), axis(other), other.centre() - self.centre());
        [
            own,
            theirs,
            own.cross(theirs),
            own.cross(between).cross(own),
            theirs.cross(between).cross(theirs),
        ]
    }

    /// The step from `point` to the nearest point of the core, where it has a closed form.
    #[inline(always)]
    fn step_from(&self, point: DVec3) -> Option<DVec3> {
        let Self::Posed { form, half, pose } = self else { return None };
        let local = pose.unapply(point);
        let revolved = |nearest: &dyn Fn(DVec2) -> DVec2| {
            let profile = DVec2::new(local.xy().length(), local.z);
            let step = nearest(profile) - profile;
            (local.xy().normalize_or_zero() * step.x).extend(step.y)
        };
        let step = match form {
            Form::Point => return Some(pose.position - point),
            Form::Segment | Form::Box => local.max(-half).min(*half) - local,
            Form::Cylinder => revolved(&|at| at.max(-half.xz()).min(half.xz())),
            Form::Cone => revolved(&|at| nearest_on_cone(at, half.x, half.z)),
            Form::HalfSpace => DVec3::NEG_Z * local.z.max(0.0),
        };
        Some(pose.rotation * step)
    }
}

/// In the half-plane of (distance from the axis, height).
fn nearest_on_cone(at: DVec2, radius: f64, half_length: f64) -> DVec2 {
    let rim = DVec2::new(radius, -half_length);
    let slant = DVec2::new(-radius, 2.0 * half_length);
    if at.y <= -half_length {
        DVec2::new(at.x.min(radius), -half_length)
    } else if slant.perp_dot(at - rim) > 0.0 {
        at
    } else {
        rim + slant
            * ((at - rim).dot(slant) / (slant.length_squared() + f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }
}

impl Part {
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
    #[inline]
    pub fn separation(&self, other: &Self, goal: Goal) -> Separation {
        let (a, b) = (&self.core, &other.core);
        let cores = if let Some(direct) = closed_form(a, b) {
            direct
        } else if let Some(direct) = closed_form(b, a) {
            direct.swapped()
        } else {
            separate(a, b, b.centre() - a.centre(), goal.grown(self.radius + other.radius))
        };
        cores.grown(self.radius, other.radius)
    }

    /// A point of both parts, given that `separation` found them touching.
    pub fn common_point(&self, other: &Self, separation: &Separation) -> DVec3 {
        let thickness = |part: &Self| {
            if part.core.plane().is_some() { f64::INFINITY } else { 2.0 * part.radius }
        };
        let from = separation.distance.max(-thickness(self));
        let to = (separation.distance + thickness(other)).min(0.0);
        separation.point_a + separation.normal * (0.5 * (from + to))
    }
}

#[inline(always)]
fn closed_form(a: &Core, b: &Core) -> Option<Separation> {
    if let Some((normal, origin)) = a.plane() {
        return Some(Separation::from_plane(normal, origin, b));
    }
    let Core::Posed { form: Form::Point, pose, .. } = a else { return None };
    let step = b.step_from(pose.position).filter(|_| b.plane().is_none())?;
    let (normal, distance) = step.normalize_and_length();
    let normal = if distance > 0.0 { normal } else { DVec3::ZERO };
    Some(Separation { lower: distance, distance, point_a: pose.position, normal })
}
