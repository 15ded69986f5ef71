//! A primitive's core in space, borrowed so that nothing large is copied.

use super::{Convex, Form};
use crate::math::Pose;
use glam::{DMat3, DVec3, Vec3Swizzles};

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
        let to_rim = || squared.sqrt() * (half.x / (squared + 1e-290));
        match form {
            Form::Point | Form::HalfSpace => centre,
            Form::Segment => at_height(local.z),
            Form::Box => axes * half.copysign(local) + centre,
            Form::Cylinder => at_height(local.z) + outwards * to_rim(),
            Form::Ellipsoid => {
                let scaled = half * local;
                axes * (half * scaled) * (1.0 / (scaled.length_squared() + 1e-290).sqrt()) + centre
            }
            Form::Cone => {
                let tip_lead = 2.0 * half.z * local.z - half.x * squared.sqrt();
                at_height(tip_lead) + outwards * (0.5 - 0.5f64.copysign(tip_lead)) * to_rim()
            }
        }
    }
}
