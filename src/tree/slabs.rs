//! A ray against eight axis-aligned boxes (Kay and Kajiya, 1986), widened as Ize (2013) does.

use super::{Node, SLACK};
use crate::math::lanes::{Lanes, TINY, least, splat, widen};
use crate::math::lesser;
use crate::three;
use fearless_simd::prelude::*;
use glam::Vec3A;

/// The most rays that go together.
pub const WAVE: usize = 64;

/// Stands for one over zero. It turns a ray by far less than its slack, and no product overflows.
const STEEPEST: f32 = 1e15;

#[derive(Clone, Copy)]
pub struct Slabs {
    /// The ray's time for a unit along each axis.
    pub paces: Vec3A,
    /// When it is at zero on each axis: a little early for near faces, and a little late for far ones.
    pub(super) times: [Vec3A; 2],
    /// On each axis, whether it comes to an upper face first.
    is_falling: [bool; 3],
    /// The graze, and the rounding of the start.
    pub slack: f32,
}

impl Slabs {
    /// What the ray passes within `graze` of counts as met.
    #[inline(always)]
    pub fn new(start: Vec3A, direction: Vec3A, graze: f32) -> Self {
        let slack = graze + SLACK as f32 * start.abs().element_sum() + TINY;
        let paces = direction.recip().clamp(Vec3A::splat(-STEEPEST), Vec3A::splat(STEEPEST));
        let (time, error, signs) =
            (-start * paces, paces.abs() * slack, direction.is_negative_bitmask());
        let is_falling = three!(i => signs >> i & 1 != 0);
        Self { paces, times: [time - error, time + error], is_falling, slack }
    }

    /// How far along the ray each child begins and ends. It misses those that end first. The boxes'
    /// own slack covers the rounding that grows with their coordinates.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, node: &Node) -> [Lanes<S>; 2] {
        let (origin, step) =
            (Vec3A::from(node.origin) * self.paces, Vec3A::from(node.step) * self.paces);
        let [early, late] = [origin + self.times[0], origin + self.times[1]];
        let ends = three!(i => {
            let near = usize::from(self.is_falling[i]);
            [
                widen(simd, &node.faces[i][near]).mul_add(step[i], splat(simd, early[i])),
                widen(simd, &node.faces[i][near ^ 1]).mul_add(step[i], splat(simd, late[i])),
            ]
        });
        [ends[0][0].max(ends[1][0]).max(ends[2][0].max(0.0)), least(three!(i => ends[i][1]))]
    }
}

/// Finite, so that a box that is missed is past it.
#[inline(always)]
pub(super) fn cutoff(length: f64) -> f32 {
    lesser(length, f32::MAX.into()) as f32
}
