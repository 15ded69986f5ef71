//! A ray against eight axis-aligned boxes (Kay and Kajiya, 1986), widened as Ize (2013) does.

use super::{Aabbs, BoxTree, SLACK, search};
use crate::math::Vectors;
use crate::math::lanes::{Lanes, TINY, greatest, least, splat};
use crate::math::rounding::FEW;
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

/// Stands for one over zero. It turns a ray by far less than its slack, and no product overflows.
const STEEPEST: f32 = 1e15;

/// For the boxes' lower faces and their upper ones: where the ray starts, and its time for a unit.
#[derive(Clone, Copy)]
pub struct Slabs {
    starts: [Vec3A; 2],
    paces: [Vec3A; 2],
    /// The graze, and the rounding of the start.
    pub slack: f32,
}

impl Slabs {
    /// What the ray passes within `graze` of counts as met.
    #[inline(always)]
    pub fn new(start: Vec3A, direction: Vec3A, graze: f32) -> Self {
        let slack = graze + SLACK as f32 * start.abs().element_sum() + TINY;
        let pace = direction.recip().clamp(Vec3A::splat(-STEEPEST), Vec3A::splat(STEEPEST));
        // The ray comes to a near face a little early, and to a far one a little late.
        let error = pace.abs() * FEW;
        Self { starts: [start + slack, start - slack], paces: [pace - error, pace + error], slack }
    }

    /// How far along the ray each box begins and ends. It misses those that end first.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, boxes: &Aabbs<S>) -> [Lanes<S>; 2] {
        let simd = boxes.min.simd();
        let low = (boxes.min - Vectors::broadcast(simd, &self.starts[0]))
            .times(Vectors::broadcast(simd, &self.paces[0]));
        let high = (boxes.max - Vectors::broadcast(simd, &self.starts[1]))
            .times(Vectors::broadcast(simd, &self.paces[1]));
        [greatest(low.min(high).0).max(0.0), least(low.max(high).0)]
    }

    /// Where each box begins, or infinity if the ray misses it.
    #[inline(always)]
    pub(super) fn entries<S: Simd>(&self, boxes: &Aabbs<S>) -> Lanes<S> {
        let [enter, leave] = self.spans(boxes);
        enter.simd_gt(leave).select(splat(enter.simd, f32::INFINITY), enter)
    }
}

/// Finite, so that a box that is missed is past it.
#[inline(always)]
pub(super) fn cutoff(length: f64) -> f32 {
    (length as f32).min(f32::MAX)
}

impl BoxTree {
    /// Visits each item that a ray may meet within `length`, which `visit` gives anew.
    pub fn along(
        &self,
        (start, direction): (DVec3, DVec3),
        graze: f64,
        length: f64,
        visit: &mut dyn FnMut(u32) -> f64,
    ) {
        let length = self.unbounded().iter().fold(length, |_, &item| visit(item));
        let _ = with_simd!(simd => {
            let slabs = Slabs::new(start.as_vec3a(), direction.as_vec3a(), graze as f32);
            search(
                simd,
                self,
                cutoff(length),
                #[inline(always)]
                |_, boxes| slabs.entries(&boxes),
                |item, _| ControlFlow::Continue(cutoff(visit(item))),
            )
        });
    }
}
