//! Poses and contacts as C sees them.

use super::input;
use crate::ensure;
use crate::error::Result;
use crate::math::{MAX_COORDINATE, Pose, USUAL_SQUARES, check_point};
use crate::query::Contact;
use glam::{DQuat, DVec3, DVec4};
use std::fmt::Display;

/// The layout of ROS's geometry_msgs/Pose. The quaternion is normalised; a zero or non-finite one,
/// or a NULL pose, is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct bpa_pose {
    pub position: [f64; 3],
    /// x, y, z, w
    pub orientation: [f64; 4],
}

/// cbindgen:ignore
pub const BPA_POSE_IDENTITY: bpa_pose =
    bpa_pose { position: [0.0; 3], orientation: [0.0, 0.0, 0.0, 1.0] };

/// Two points and the way between them: point_b = point_a + distance * normal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct bpa_contact {
    pub distance: f64,
    pub point_a: [f64; 3],
    pub point_b: [f64; 3],
    /// Of unit length, from a to b. At distance 0 it is a face's normal or a guess; BPA_SIGNED gives
    /// one that parts the bodies.
    pub normal: [f64; 3],
    /// The index in a group, else 0.
    pub shape_a: u32,
    pub shape_b: u32,
    /// The caller's triangle or point index. It is 0 for a primitive, and for a solid that holds the
    /// other body.
    pub part_a: u32,
    pub part_b: u32,
}

impl bpa_pose {
    /// The position, and a quaternion whose squared length is far from overflow and underflow.
    #[inline(always)]
    pub(super) fn numbers(&self, name: impl Display) -> Result<(DVec3, DQuat)> {
        let (position, quaternion) =
            (DVec3::from(self.position), DQuat::from_array(self.orientation));
        let is_usual = position.abs().element_sum() <= MAX_COORDINATE
            && USUAL_SQUARES.contains(&quaternion.length_squared());
        Ok((position, if is_usual { quaternion } else { quaternion / self.unusual_scale(name)? }))
    }

    #[cold]
    fn unusual_scale(&self, name: impl Display) -> Result<f64> {
        check_point(format_args!("the position of {name}"), self.position.into())?;
        let quaternion = DVec4::from(self.orientation);
        let scale = quaternion.abs().max_element();
        ensure!(
            (quaternion / scale).is_finite(),
            Argument,
            "the orientation of {name} is {:?}; a quaternion must be finite and not zero",
            self.orientation
        );
        Ok(scale)
    }

    #[inline(always)]
    pub(super) fn placement(&self, name: impl Display) -> Result<(DVec3, DQuat)> {
        self.numbers(name).map(|(position, quaternion)| (position, quaternion.normalize()))
    }

    #[inline(always)]
    pub(super) fn checked(&self, name: impl Display) -> Result<Pose> {
        let (position, quaternion) = self.numbers(name)?;
        Ok(Pose::from_any_quaternion(position, quaternion))
    }
}

#[inline(always)]
pub(super) unsafe fn read_pose(name: &str, pose: *const bpa_pose) -> Result<Pose> {
    unsafe { input(name, pose)? }.checked(name)
}

impl From<Pose> for bpa_pose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position.into(), orientation: pose.orientation().into() }
    }
}

impl From<Contact> for bpa_contact {
    #[inline(always)]
    fn from(contact: Contact) -> Self {
        let ([shape_a, shape_b], [part_a, part_b]) = (contact.shapes, contact.parts);
        let (point_a, point_b, normal) =
            (contact.point_a.into(), contact.point_b().into(), contact.normal.into());
        Self {
            distance: contact.distance,
            point_a,
            point_b,
            normal,
            shape_a,
            shape_b,
            part_a,
            part_b,
        }
    }
}

impl bpa_contact {
    pub(super) fn out_of_reach() -> Self {
        Self { distance: f64::INFINITY, ..Self::default() }
    }
}
