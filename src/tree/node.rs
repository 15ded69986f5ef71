//! An inner node: eight axis-aligned boxes, quantised within their parent's and rounded outwards.
//! They include their slack.

use super::oriented::{LEAST_STEP, quantise};
use super::slack::slack_within;
use crate::math::lanes::{LANES, LaneSet, Lanes, greatest, transposed, widen};
use crate::math::{Aabb, Vectors, Wide};
use crate::{three, with_simd};
use fearless_simd::{mask32x8, prelude::*};
use glam::Vec3A;

/// A little under `u16::MAX`, which leaves room to round outwards.
const STEPS: f32 = 65530.0;
/// Takes off what a difference and a length may round up by.
const ROUNDED_DOWN: f32 = 1.0 - 4.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Node {
    /// Children are contiguous from here, among the nodes or, at height 1, among the leaves.
    pub first: u32,
    pub children: LaneSet,
    /// The children that hold a seed: a part that stands for its whole connected piece.
    pub seeded: LaneSet,
    pub(super) origin: [f32; 3],
    pub(super) step: [f32; 3],
    /// On each axis, the lower ones and then the upper ones, in steps from the origin.
    pub(super) faces: [[[u16; LANES]; 2]; 3],
}

const _: () = assert!(size_of::<Node>() == 128);

impl Node {
    /// Sets the children and their boxes, and returns the box around them.
    pub fn set_boxes(&mut self, boxes: &[Aabb]) -> Aabb {
        self.children = LaneSet::first(boxes.len());
        let mut all = [Aabb::EMPTY; LANES];
        all[..boxes.len()].copy_from_slice(boxes);
        let (min, max) = (transposed(|lane| all[lane].min), transposed(|lane| all[lane].max));
        with_simd!(simd => self.set_lanes(Aabbs { min: Vectors::load(simd, &min), max: Vectors::load(simd, &max) }))
    }

    /// Likewise for the children that it has. Spare lanes must hold empty boxes.
    #[inline(always)]
    pub fn set_lanes<S: Simd>(&mut self, boxes: Aabbs<S>) -> Aabb {
        let (simd, whole) = (boxes.min.simd(), boxes.reduce());
        let slack = slack_within(whole);
        let step = ((whole.size() + 2.0 * slack) / STEPS).max(Vec3A::splat(LEAST_STEP));
        (self.origin, self.step) = ((whole.min - slack).to_array(), step.to_array());
        let (origin, inverse) =
            (Vectors::splat(simd, whole.min), Vectors::splat(simd, step.recip()));
        // Half a step rounds outwards; a tenth more covers the rounding of the products.
        let outwards = Vectors::splat(simd, Vec3A::splat(0.6));
        let min: [[u16; LANES]; 3] =
            bytemuck::cast(quantise(((boxes.min - origin).times(inverse) - outwards).positive()));
        let tops = boxes.max - origin + Vectors::splat(simd, Vec3A::splat(2.0 * slack));
        let max: [[u16; LANES]; 3] = bytemuck::cast(quantise(tops.times(inverse) + outwards));
        self.faces = three!(i => [min[i], max[i]]);
        whole
    }

    /// A bound on the coordinates from which `boxes` are worked out, and at whose scale they round.
    #[inline(always)]
    pub fn reach(&self) -> f32 {
        (Vec3A::from(self.origin).abs() + Vec3A::from(self.step) * STEPS).max_element()
    }

    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S) -> Aabbs<S> {
        let origin = Vectors::splat(simd, self.origin.into());
        let step = Vectors::splat(simd, self.step.into());
        Aabbs {
            min: origin + Vectors(three!(i => widen(simd, &self.faces[i][0]))).times(step),
            max: origin + Vectors(three!(i => widen(simd, &self.faces[i][1]))).times(step),
        }
    }
}

/// Eight axis-aligned boxes.
#[derive(Clone, Copy)]
pub struct Aabbs<S: Simd> {
    pub min: Vectors<Lanes<S>>,
    pub max: Vectors<Lanes<S>>,
}

impl<S: Simd> Aabbs<S> {
    #[inline(always)]
    pub fn splat(simd: S, one: Aabb) -> Self {
        Self { min: Vectors::splat(simd, one.min), max: Vectors::splat(simd, one.max) }
    }

    #[inline(always)]
    pub fn point(point: Vectors<Lanes<S>>) -> Self {
        Self { min: point, max: point }
    }

    #[inline(always)]
    pub fn with(self, point: Vectors<Lanes<S>>) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    /// `with`, in `lanes` alone.
    #[inline(always)]
    pub fn with_some(self, point: Vectors<Lanes<S>>, lanes: LaneSet) -> Self {
        let (mask, grown) =
            (mask32x8::from_bitmask(point.simd(), lanes.0.into()), self.with(point));
        Self {
            min: Vectors::select(mask, grown.min, self.min),
            max: Vectors::select(mask, grown.max, self.max),
        }
    }

    /// In each lane, the box around that entry's sixteen points.
    #[inline(always)]
    pub fn around_each(all: [&Vectors<Wide<S>>; LANES]) -> Self {
        /// Takes each two lanes together, first of `a` and then of `b`.
        #[inline(always)]
        fn halved<S: Simd>(a: [Wide<S>; 2], b: [Wide<S>; 2]) -> [Wide<S>; 2] {
            let (min, max) = (a[0].deinterleave(b[0]), a[1].deinterleave(b[1]));
            [min.0.min(min.1), max.0.max(max.1)]
        }
        #[inline(always)]
        fn paired<S: Simd>(a: Wide<S>, b: Wide<S>) -> [Wide<S>; 2] {
            let (low, high) = (a.split().0.combine(b.split().0), a.split().1.combine(b.split().1));
            [low.min(high), low.max(high)]
        }
        let ends = three!(i => {
            let low = halved(paired(all[0].0[i], all[1].0[i]), paired(all[2].0[i], all[3].0[i]));
            let high = halved(paired(all[4].0[i], all[5].0[i]), paired(all[6].0[i], all[7].0[i]));
            let [min, max] = halved(low, high);
            let (even, odd) = min.deinterleave(max);
            (even.min(odd).split().0, even.max(odd).split().1)
        });
        Self { min: Vectors(three!(i => ends[i].0)), max: Vectors(three!(i => ends[i].1)) }
    }

    /// In each lane, the box around all of that entry's.
    #[inline(always)]
    pub fn reduce_each(all: &[Self; LANES]) -> Self {
        let low = all[0].halved(all[1]).halved(all[2].halved(all[3]));
        low.halved(all[4].halved(all[5]).halved(all[6].halved(all[7])))
    }

    /// The boxes around each two lanes, first of `self` and then of `other`.
    #[inline(always)]
    fn halved(self, other: Self) -> Self {
        let min = three!(i => self.min.0[i].deinterleave(other.min.0[i]));
        let max = three!(i => self.max.0[i].deinterleave(other.max.0[i]));
        Self {
            min: Vectors(three!(i => min[i].0.min(min[i].1))),
            max: Vectors(three!(i => max[i].0.max(max[i].1))),
        }
    }

    /// A little under the distance to `other`, lane by lane, and zero only where the boxes overlap.
    #[inline(always)]
    pub fn distances(&self, other: &Self) -> Lanes<S> {
        let gaps = self.gaps(other);
        // Subnormal squares may round up, by far less than the square of what is taken off.
        (gaps.length() - 1e-20).max(greatest(gaps.0)) * ROUNDED_DOWN
    }

    /// Likewise the widest gap along an axis, which is quicker.
    #[inline(always)]
    pub fn axis_gaps(&self, other: &Self) -> Lanes<S> {
        greatest(self.gaps(other).0) * ROUNDED_DOWN
    }

    #[inline(always)]
    fn gaps(&self, other: &Self) -> Vectors<Lanes<S>> {
        (self.min - other.max).max(other.min - self.max).positive()
    }

    #[inline(always)]
    pub fn reduce(&self) -> Aabb {
        Aabb { min: self.min.reduce_min(), max: self.max.reduce_max() }
    }
}
