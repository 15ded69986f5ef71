//! Planes that keep a descent away from a contact that is already known.

use super::content::Content;
use crate::math::lanes::least;
use crate::math::{Floats, Vectors};
use crate::tree::Boxes;
use glam::DVec3;

/// Shuts out a pair if the host's part is under `top` along `normal`, and the visitor's is over `bottom`.
#[derive(Clone, Copy)]
pub struct Fence {
    pub normal: DVec3,
    pub top: f64,
    pub bottom: f64,
}

impl Fence {
    /// For the sides the other way round.
    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { normal: -self.normal, top: -self.bottom, bottom: -self.top }
    }

    /// Heights count from `origin`.
    #[inline(always)]
    pub fn about(self, origin: DVec3) -> Self {
        let height = origin.dot(self.normal);
        Self { top: self.top - height, bottom: self.bottom - height, ..self }
    }

    /// Where it shuts out a box of the host and the visitor's content, whose lengths are times `scale`.
    #[inline(always)]
    pub(super) fn shuts_out<L: Floats>(
        &self,
        one: &Boxes<L>,
        content: &Content<L>,
        scale: f32,
    ) -> L::Mask {
        let normal = Vectors::uniform(one.centre.simd(), self.normal.as_vec3a());
        let bottoms = match content {
            Content::Boxes(boxes) => boxes.centre.dot(normal) - boxes.reach(normal),
            Content::Triangles(corners, _) => least(normal.along(corners).0),
        };
        let top = one.centre.dot(normal) + one.reach(normal);
        top.simd_le(self.top as f32 * scale) & bottoms.simd_ge(self.bottom as f32 * scale)
    }
}
