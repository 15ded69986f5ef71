//! The primitives. A form needs only its support function: elsewhere, one that is not named is taken
//! for its box in the lanes, and left to GJK and EPA in f64.

use super::Convex;
use crate::math::Pose;
use glam::{DMat3, DVec3, Vec3Swizzles};

/// Added to a squared length, so that a direction of none gives no NaN.
const NO_SQUARE: f64 = 1e-290;

/// What fills a primitive's box.
#[derive(Clone, Copy, Debug, PartialEq)]
// With padding after it, a part would be copied in unaligned pieces, which stalls the next loads.
#[repr(u64)]
pub enum Form {
    Point,
    Segment,
    Box,
    Cylinder,
    Cone,
    Ellipsoid,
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

    pub fn ellipsoid(radii: DVec3) -> Self {
        Self { form: Form::Ellipsoid, half: radii, radius: 0.0 }
    }

    pub fn half_space() -> Self {
        Self { form: Form::HalfSpace, half: DVec3::ZERO, radius: 0.0 }
    }
}

/// A primitive's core in space, borrowed so that nothing large is copied.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub form: Form,
    pub half: &'a DVec3,
    pub axes: &'a DMat3,
    pub centre: DVec3,
}

impl<'a> Placed<'a> {
    #[inline(always)]
    pub fn new(form: Form, half: &'a DVec3, pose: &'a Pose) -> Self {
        Self { form, half, axes: &pose.rotation, centre: pose.position }
    }
}

impl Convex for Placed<'_> {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        let Self { form, half, axes, centre } = *self;
        let local = axes.transpose_mul_vec3(direction);
        let at_height = |side: f64| centre + axes.z_axis * half.z.copysign(side);
        let outwards = axes.x_axis * local.x + axes.y_axis * local.y;
        // The root and the quotient do not wait for each other.
        let squared = local.xy().length_squared();
        let to_rim = || squared.sqrt() * (half.x / (squared + NO_SQUARE));
        match form {
            Form::Point | Form::HalfSpace => centre,
            Form::Segment => at_height(local.z),
            Form::Box => axes * half.copysign(local) + centre,
            Form::Cylinder => at_height(local.z) + outwards * to_rim(),
            Form::Ellipsoid => {
                // A face's normal is an area, so one more length would underflow in a tiny body.
                let scaled = half * (half.max_element() + NO_SQUARE).recip() * local;
                axes * (half * scaled) * (1.0 / (scaled.length_squared() + NO_SQUARE).sqrt())
                    + centre
            }
            Form::Cone => {
                let tip_lead = 2.0 * half.z * local.z - half.x * squared.sqrt();
                at_height(tip_lead) + outwards * (0.5 - 0.5f64.copysign(tip_lead)) * to_rim()
            }
        }
    }
}
