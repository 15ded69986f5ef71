//! The simplest pairs of primitives, straight from their quaternions. Their distance costs less than
//! two matrices and a tolerance, so each pair works out only the axes that it needs, and leaves
//! what is near a threshold to the usual route.

use super::primitives::Primitives;
use super::{Contact, Nearest};
use crate::convex::{Form, Primitive, Separation};
use crate::math::{MAX_COORDINATE, Pose, Tolerance};
use crate::shape::Tree;
use glam::{DQuat, DVec3};

/// A position and a quaternion, as the caller gave them.
type RawPose<'a> = (&'a [f64; 3], &'a [f64; 4]);

pub struct Direct {
    /// In the world frame.
    separation: Separation,
    /// No less than the gap that counts as touching.
    doubt: f64,
    /// It is right down to minus this: while the cores are apart, or at any depth in a half-space.
    deepest: f64,
}

impl Direct {
    /// Nothing for other pairs, or unless the positions are in range and the quaternions of unit length.
    #[inline(always)]
    pub fn new([a, b]: [&Tree; 2], placements: [RawPose; 2]) -> Option<Self> {
        use Form::{Box, Cylinder, Ellipsoid, HalfSpace, Point, Segment};
        let (first, second) = (a.as_primitive()?, b.as_primitive()?);
        let (shapes, reach) = ([first, second], a.reach + b.reach);
        match (first.form, second.form) {
            (Point, Point) => Self::of([Point, Point], shapes, reach, placements),
            (Point, Segment) => Self::of([Point, Segment], shapes, reach, placements),
            (Segment, Point) => Self::of([Segment, Point], shapes, reach, placements),
            (Point, Box) => Self::of([Point, Box], shapes, reach, placements),
            (Box, Point) => Self::of([Box, Point], shapes, reach, placements),
            (Point, Cylinder) => Self::of([Point, Cylinder], shapes, reach, placements),
            (Cylinder, Point) => Self::of([Cylinder, Point], shapes, reach, placements),
            (Segment, Segment) => Self::of([Segment, Segment], shapes, reach, placements),
            (HalfSpace, Ellipsoid) => Self::of([HalfSpace, Ellipsoid], shapes, reach, placements),
            (Ellipsoid, HalfSpace) => Self::of([Ellipsoid, HalfSpace], shapes, reach, placements),
            _ => None,
        }
    }

    /// `forms` are those of `shapes`, as constants.
    #[inline(always)]
    fn of(
        forms: [Form; 2],
        shapes: [&Primitive; 2],
        reach: f64,
        [a, b]: [RawPose; 2],
    ) -> Option<Self> {
        let shapes = [
            &Primitive { form: forms[0], ..*shapes[0] },
            &Primitive { form: forms[1], ..*shapes[1] },
        ];
        let a = Pose::from_unit_quaternion(DVec3::from(*a.0), DQuat::from_array(*a.1))?;
        let b = Pose::from_unit_quaternion(DVec3::from(*b.0), DQuat::from_array(*b.1))?;
        let farthest = (a.position.abs() + b.position.abs()).element_sum();
        let cores = Primitives { shapes, poses: [&a, &b] }.of_cores()?;
        let separation = Separation { point_a: cores.point_a + a.position, ..cores }
            .grown(shapes[0].radius, shapes[1].radius);
        let doubt = Tolerance::most_touch(reach + farthest);
        let has_plane = forms.contains(&Form::HalfSpace);
        let deepest = if has_plane { f64::INFINITY } else { shapes[0].radius + shapes[1].radius };
        (farthest <= MAX_COORDINATE).then_some(Self { separation, doubt, deepest })
    }

    /// Nothing if it is close.
    #[inline(always)]
    pub fn is_within(&self, margin: f64) -> Option<bool> {
        let excess = self.separation.distance - margin;
        (excess.abs() > self.doubt).then_some(excess < 0.0)
    }

    /// Nothing if the bodies are past `limit`, or their distance is not all that is wanted of a hit.
    #[inline(always)]
    pub fn nearest(&self, limit: f64, is_signed: bool) -> Option<Nearest> {
        let Separation { distance, point_a, normal, .. } = self.separation;
        let is_hit = distance <= 0.0;
        let least = if is_hit && is_signed { self.doubt - self.deepest } else { self.doubt };
        let contact = Contact { distance, point_a, normal, shapes: [0; 2], parts: [0; 2] };
        (distance > least && distance <= limit && limit >= 0.0)
            .then_some(Nearest { contact, is_hit })
    }
}
