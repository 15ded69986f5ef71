use glam::{Affine3A, DMat3, DQuat, DVec3};
use std::ops::Mul;

/// A rigid transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub rotation: DMat3,
    pub position: DVec3,
}

impl Pose {
    pub const IDENTITY: Self = Self::at(DVec3::ZERO);

    pub const fn at(position: DVec3) -> Self {
        Self { rotation: DMat3::IDENTITY, position }
    }

    /// `orientation` must have unit length.
    #[inline]
    pub fn new(position: DVec3, orientation: DQuat) -> Self {
        Self { rotation: DMat3::from_quat(orientation), position }
    }

    /// Dividing by the squared length normalises `quaternion` with no square root.
    #[inline(always)]
    pub fn from_any_quaternion(position: DVec3, quaternion: DQuat) -> Self {
        Self::from_scaled(position, quaternion, 2.0 / quaternion.length_squared())
    }

    /// Likewise, but nothing unless the length is near 1. If it is 1, no axis waits for a division.
    #[inline(always)]
    pub fn from_unit_quaternion(position: DVec3, quaternion: DQuat) -> Option<Self> {
        /// Of a squared length that was made 1 in f64.
        const ROUNDING: f64 = 4.0 * f64::EPSILON;
        #[cold]
        fn scale(squared: f64) -> Option<f64> {
            (0.5..2.0).contains(&squared).then(|| 2.0 / squared)
        }
        let squared = quaternion.length_squared();
        let scale = if (squared - 1.0).abs() <= ROUNDING { 2.0 } else { scale(squared)? };
        Some(Self::from_scaled(position, quaternion, scale))
    }

    /// `scale` is 2 over the squared length.
    #[inline(always)]
    fn from_scaled(position: DVec3, quaternion: DQuat, scale: f64) -> Self {
        let [x, y, z, w] = quaternion.to_array();
        let [sx, sy, sz] = (quaternion.xyz() * scale).to_array();
        let rotation = DMat3::from_cols(
            DVec3::new(1.0 - (y * sy + z * sz), x * sy + w * sz, x * sz - w * sy),
            DVec3::new(x * sy - w * sz, 1.0 - (x * sx + z * sz), y * sz + w * sx),
            DVec3::new(x * sz + w * sy, y * sz - w * sx, 1.0 - (x * sx + y * sy)),
        );
        Self { rotation, position }
    }

    pub fn orientation(&self) -> DQuat {
        DQuat::from_mat3(&self.rotation).normalize()
    }

    /// With the rotation made exact again, for a pose that is stored and will be multiplied on.
    pub fn squared_up(&self) -> Self {
        Self::new(self.position, self.orientation())
    }

    #[inline(always)]
    pub fn apply(&self, point: DVec3) -> DVec3 {
        self.rotation * point + self.position
    }

    #[inline(always)]
    pub fn unrotate(&self, direction: DVec3) -> DVec3 {
        self.rotation.transpose_mul_vec3(direction)
    }

    #[inline(always)]
    pub fn unapply(&self, point: DVec3) -> DVec3 {
        self.unrotate(point - self.position)
    }

    /// `other` as seen from this frame. Subtracting first keeps far-off pairs precise.
    #[inline(always)]
    pub fn relative(&self, other: &Self) -> Self {
        Self {
            rotation: self.rotation.transpose() * other.rotation,
            position: self.unapply(other.position),
        }
    }

    #[inline(always)]
    pub fn narrowed(&self) -> Affine3A {
        Affine3A::from_mat3_translation(self.rotation.as_mat3(), self.position.as_vec3())
    }

    pub fn shifted(&self, offset: DVec3) -> Self {
        Self { position: self.position + offset, ..*self }
    }
}

impl Mul<&Pose> for &Pose {
    type Output = Pose;

    #[inline(always)]
    fn mul(self, inner: &Pose) -> Pose {
        Pose { rotation: self.rotation * inner.rotation, position: self.apply(inner.position) }
    }
}
