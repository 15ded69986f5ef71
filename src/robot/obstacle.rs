//! A posed tree, made ready to be met by balls.

use super::ball::HOLLOW;
use super::placement::Slack;
use super::rounded_box::{Outline, RoundedBox};
use crate::math::Pose;
use crate::math::rounding::{DOUBLE, FEW};
use crate::shape::Tree;
use glam::{DMat3, DVec3, Mat3A};

#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    /// From the axes around it to its own.
    pub rotation: Mat3A,
    /// Its radius, with and less its rounding.
    pub radii: Slack,
    /// Whether it is a mesh or a cloud.
    pub has_parts: bool,
    precise_rotation: DMat3,
    position: DVec3,
    outline: Outline,
}

/// An obstacle on its own axes, but about a query's origin, where the lanes are precise.
#[derive(Clone, Copy)]
pub struct View {
    pub core: RoundedBox,
    /// That origin, in the tree's frame.
    pub origin: DVec3,
}

impl Obstacle {
    #[inline(always)]
    pub fn new(tree: &Tree, pose: &Pose) -> Self {
        let (outline, precise_rotation) = (Outline::new(tree), pose.rotation.transpose());
        let rounding = FEW * (outline.disc + outline.radius)
            + (DOUBLE * (tree.reach + pose.position.abs().max_element())) as f32;
        let inner = if outline.is_exact { outline.radius - rounding } else { HOLLOW };
        Self {
            rotation: precise_rotation.as_mat3().into(),
            radii: Slack { outer: outline.radius + rounding, inner },
            has_parts: tree.leaves().is_some(),
            precise_rotation,
            position: pose.position,
            outline,
        }
    }

    #[inline(always)]
    pub fn view(&self, origin: DVec3) -> View {
        let origin = self.precise_rotation * (origin - self.position);
        View { core: self.outline.core(origin), origin }
    }

    /// Whether it fills its outline, so that a ball that reaches that hits.
    #[inline(always)]
    pub fn is_filled(&self) -> bool {
        self.outline.is_exact
    }

    /// The rounding of the f64 that placed it.
    #[inline(always)]
    pub fn rounding(&self) -> f32 {
        self.radii.outer - self.outline.radius
    }
}
