//! Rigid motions, as quaternions where the library has matrices.

use crate::library::{bpa_pose, pose};
use glam::{DQuat, DVec3};
use std::ops::Mul;

#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    pub fn apply(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    pub fn shifted(self, by: DVec3) -> Self {
        Self { position: self.position + by, ..self }
    }

    /// Along a straight line and the shorter arc.
    pub fn towards(self, end: Self, time: f64) -> Self {
        let turn = self.rotation.conjugate() * end.rotation;
        let turn = if turn.w < 0.0 { -turn } else { turn };
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        let part = DQuat::from_axis_angle(turn.xyz().normalize_or(DVec3::X), angle * time);
        let position = self.position + (end.position - self.position) * time;
        Self { position, rotation: self.rotation * part }
    }

    pub fn pose(self) -> bpa_pose {
        pose(self.position, self.rotation)
    }
}

impl Mul for Frame {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        let rotation = (self.rotation * inner.rotation).normalize();
        Self { position: self.apply(inner.position), rotation }
    }
}
