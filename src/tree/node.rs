//! An inner node: eight axis-aligned boxes, quantised within their parent's and rounded outwards.

use crate::math::Aabb;
use crate::math::lanes::{LANES, LaneSet, Lanes, Vectors, greatest};
use fearless_simd::prelude::*;
use glam::Vec3A;

/// A little under `u16::MAX`, which leaves room to round outwards.
const STEPS: f32 = 65530.0;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Node {
    /// Children are contiguous from here, among the nodes or, at height 1, among the leaves.
    pub first: u32,
    pub children: LaneSet,
    /// The children that hold a seed: a part that stands for its whole connected piece.
    pub seeded: LaneSet,
    origin: [f32; 3],
    step: [f32; 3],
    min: [[u16; LANES]; 3],
    max: [[u16; LANES]; 3],
}

const _: () = assert!(size_of::<Node>() == 128);

impl Node {
    /// Sets the children's boxes and returns the box around them.
    #[inline(always)]
    pub fn set_boxes(&mut self, boxes: &[Aabb]) -> Aabb {
        let whole = Aabb::around(boxes.iter().copied());
        let step = (whole.size() / STEPS).max(Vec3A::splat(1e-35));
        let inverse = step.recip();
        (self.origin, self.step) = (whole.min.to_array(), step.to_array());
        self.children = LaneSet::first(boxes.len());
        for (lane, child) in boxes.iter().enumerate() {
            // The casts truncate; the tenth of a step covers the rounding of the products.
            let min = (child.min - whole.min) * inverse - 0.1;
            let max = (child.max - whole.min) * inverse + 1.1;
            for axis in 0..3 {
                self.min[axis][lane] = min[axis] as u16;
                self.max[axis][lane] = max[axis] as u16;
            }
        }
        whole
    }

    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S) -> Aabbs<S> {
        let origin = Vectors::splat(simd, self.origin.into());
        let step = Vectors::splat(simd, self.step.into());
        Aabbs {
            min: origin + Vectors::widen(simd, &self.min).times(step),
            max: origin + Vectors::widen(simd, &self.max).times(step),
        }
    }
}

/// Eight axis-aligned boxes.
#[derive(Clone, Copy)]
pub struct Aabbs<S: Simd> {
    pub min: Vectors<S>,
    pub max: Vectors<S>,
}

impl<S: Simd> Aabbs<S> {
    #[inline(always)]
    pub fn splat(simd: S, one: Aabb) -> Self {
        Self { min: Vectors::splat(simd, one.min), max: Vectors::splat(simd, one.max) }
    }

    /// At most the distance to `other`, lane by lane, and zero only where the boxes overlap.
    /// Unless `is_close` asks for a close bound, it is the widest gap along an axis.
    #[inline(always)]
    pub fn distances(&self, other: &Self, is_close: bool) -> Lanes<S> {
        let gaps = (self.min - other.max).max(other.min - self.max).positive();
        let widest = greatest(gaps.0);
        (if is_close { gaps.length().max(widest) } else { widest }) * (1.0 - 4.0 * f32::EPSILON)
    }

    #[inline(always)]
    pub fn reduce(&self) -> Aabb {
        Aabb { min: self.min.reduce_min(), max: self.max.reduce_max() }
    }
}
