//! The convex things that leaves hold.

use super::axes::quickly_within;
use super::ellipsoids::with_ellipsoid;
use super::{
    Convex, Form, Goal, LateralNormals, Placed, Primitive, Separation, separate, signed_separate,
};
use crate::math::{Direction, Pose, greater};
use crate::three;
use glam::{DMat3, DVec2, DVec3};
use std::hint::select_unpredictable;

impl Primitive {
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
            Self::Posed { form, half, pose } => Placed::new(*form, half, pose).support(direction),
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

    /// The outward normals about its axis, times `sign`.
    pub fn side(&self, sign: f64) -> LateralNormals {
        let (axes, slope) = match *self {
            Self::Posed { form: Form::Cone, half, pose } => {
                (pose.rotation, DVec2::new(2.0 * half.z, half.x).direction().unwrap_or(DVec2::X))
            }
            Self::Posed { pose, .. } => (pose.rotation, DVec2::X),
            Self::Triangle(_) => (DMat3::IDENTITY, DVec2::X),
        };
        LateralNormals { axes: axes * sign, slope }
    }
}

impl Part {
    #[inline(always)]
    pub fn triangle(corners: [DVec3; 3]) -> Self {
        Self { core: Core::Triangle(corners), radius: 0.0 }
    }

    /// How far it goes along a unit direction.
    #[inline(always)]
    pub fn height(&self, direction: DVec3) -> f64 {
        /// Between directions that differ only by rounding.
        const SAME_COSINE: f64 = 1.0 - 1e-12;
        match self.core.plane() {
            Some((normal, _)) if normal.dot(direction) < SAME_COSINE => f64::INFINITY,
            _ => self.core.support(direction).dot(direction) + self.radius,
        }
    }

    pub fn moved(&self, by: &Pose) -> Self {
        let core = match self.core {
            Core::Triangle(corners) => Core::Triangle(corners.map(|corner| by.apply(corner))),
            Core::Posed { form, half, pose } => Core::Posed { form, half, pose: by * &pose },
        };
        Self { core, ..*self }
    }

    /// How the two parts lie, radii included, if no iteration is needed.
    #[inline(always)]
    fn closed_form(&self, other: &Self) -> Option<Separation> {
        let cores = match (&self.core, &other.core) {
            (
                Core::Posed { form, half, pose },
                Core::Posed { form: b, half: size, pose: place },
            ) => Placed::new(*form, half, pose).closed_form(Placed::new(*b, size, place))?,
            (a, b) => match (a.plane(), b.plane()) {
                (Some((normal, origin)), _) => Separation::from_plane(normal, origin, b),
                (_, Some((normal, origin))) => Separation::from_plane(normal, origin, a).swapped(),
                _ => return None,
            },
        };
        Some(cores.grown(self.radius, other.radius))
    }

    /// How the two parts lie, radii included. At most one may be a half-space.
    #[inline(always)]
    pub fn separation(&self, other: &Self, goal: Goal) -> Separation {
        if let Some(direct) = self.closed_form(other) {
            return direct;
        }
        let (a, b, radii) = (&self.core, &other.core, self.radius + other.radius);
        let goal = goal.grown(radii);
        let cores = match with_ellipsoid(a, b, Goal { near: f64::NEG_INFINITY, ..goal }) {
            Some(cores) if cores.distance > 0.0 => cores,
            _ => separate(a, b, b.centre() - a.centre(), goal),
        };
        cores.grown(self.radius, other.radius)
    }

    /// False only if the parts are proved to be more than `threshold` apart.
    #[inline(always)]
    pub fn is_within(&self, other: &Self, threshold: f64, accuracy: f64) -> bool {
        let (a, b, goal) = (&self.core, &other.core, Goal::decide(threshold, accuracy));
        let of_cores = goal.grown(self.radius + other.radius);
        quickly_within(a, b, of_cores.near)
            .or_else(|| Some(with_ellipsoid(a, b, of_cores)?.lower <= of_cores.near))
            .unwrap_or_else(|| self.separation(other, goal).lower <= threshold)
    }

    /// Like `separation`, but parts that overlap are minus their depth apart.
    pub fn signed_separation(&self, other: &Self, limit: f64, accuracy: f64) -> Separation {
        if let Some(direct) = self.closed_form(other).filter(Separation::has_normal) {
            return direct;
        }
        let (a, b) = (&self.core, &other.core);
        let goal = Goal::measure(limit, accuracy).grown(self.radius + other.radius);
        let sides = || [a.side(1.0), b.side(-1.0)];
        with_ellipsoid(a, b, goal)
            .unwrap_or_else(|| signed_separate(a, b, b.centre() - a.centre(), goal, sides))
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
