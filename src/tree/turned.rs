//! Boxes that are turned to fit. A mesh keeps one for each child beside its axis-aligned box:
//! they stay tight on smooth surfaces and on long diagonal slivers.

use super::slack::slack_within;
use crate::math::lanes::{LANES, Lanes, splat};
use crate::math::{Aabb, Arrangement, Both, Floats, Vectors};
use crate::three;
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};

const UNIT: f32 = i16::MAX as f32;

/// How far quantised axes may be from orthonormal, as a share of a length measured along them.
pub const AXIS_ERROR: f32 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct TurnedBox {
    pub centre: Vec3A,
    pub axes: Mat3A,
    pub half: Vec3A,
}

impl TurnedBox {
    pub fn aligned(bounds: Aabb) -> Self {
        Self { centre: bounds.centre(), axes: Mat3A::IDENTITY, half: bounds.size() * 0.5 }
    }
}

/// A turned box in each lane, grown by a radius.
#[derive(Clone, Copy)]
pub struct Boxes<L> {
    pub centre: Vectors<L>,
    pub axes: [Vectors<L>; 3],
    pub half: Vectors<L>,
    pub radius: L,
}

impl<L: Floats> Boxes<L> {
    #[inline(always)]
    pub fn splat(simd: L::Simd, one: &TurnedBox, radius: f32) -> Self {
        Self {
            centre: Vectors::uniform(simd, one.centre),
            axes: three!(i => Vectors::uniform(simd, one.axes.col(i))),
            half: Vectors::uniform(simd, one.half),
            radius: L::splat(simd, radius),
        }
    }

    #[inline(always)]
    pub fn aligned(centre: Vectors<L>, half: Vectors<L>, radius: L) -> Self {
        Self {
            centre,
            axes: three!(i => Vectors::uniform(centre.simd(), Vec3A::AXES[i])),
            half,
            radius,
        }
    }

    /// How far each goes from its centre along a unit direction.
    #[inline(always)]
    pub fn reach(&self, direction: Vectors<L>) -> L {
        direction.along(&self.axes).abs().dot_onto(self.half, self.radius)
    }

    #[inline(always)]
    pub fn rearranged(&self, how: Arrangement) -> Self {
        Self {
            centre: self.centre.rearranged(how),
            axes: three!(i => self.axes[i].rearranged(how)),
            half: self.half.rearranged(how),
            radius: how.of(&self.radius),
        }
    }
}

/// The turned boxes of one node's children, quantised and rounded outwards. They include their slack.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct TurnedNode {
    origin: [f32; 3],
    step: f32,
    centre: [[i16; LANES]; 3],
    half: [[i16; LANES]; 3],
    axes: [[[i16; LANES]; 3]; 3],
}

const _: () = assert!(size_of::<TurnedNode>() == 256);

/// The low 16 bits of the nearest integers.
#[inline(always)]
pub(super) fn quantise<S: Simd>(values: Vectors<Lanes<S>>) -> [[i16; LANES]; 3] {
    let mut narrow = [[0; LANES]; 3];
    for (row, lanes) in narrow.iter_mut().zip(values.0) {
        // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
        let bits: fearless_simd::i32x8<S> = (lanes + 12_582_912.0).bitcast();
        for (place, value) in row.iter_mut().zip(bits.to_array()) {
            *place = value as i16;
        }
    }
    narrow
}

impl TurnedNode {
    /// Each lane of `axes` must be orthonormal. Extents must be set afterwards.
    #[inline(always)]
    pub fn set_axes<S: Simd>(&mut self, axes: &[Vectors<Lanes<S>>; 3]) {
        self.axes = three!(i => quantise(axes[i] * UNIT));
    }

    #[inline(always)]
    pub fn axes<S: Simd>(&self, simd: S) -> [Vectors<Lanes<S>>; 3] {
        axes(simd, [self; 2])
    }

    /// `low` and `high` are the children's extents along `axes()`, from the centre of `whole`.
    #[inline(always)]
    pub fn set_extents<S: Simd>(
        &mut self,
        whole: Aabb,
        low: Vectors<Lanes<S>>,
        high: Vectors<Lanes<S>>,
    ) {
        let simd = low.simd();
        let axes = self.axes(simd);
        // A box's centre is within sqrt(3) half-diagonals of the whole's, and those within sqrt(3) half-sides.
        let slack = slack_within(whole);
        self.step = ((whole.size().max_element() + slack) * 1.6 / UNIT).max(1e-35);
        self.origin = whole.centre().to_array();
        let inverse = 1.0 / self.step;
        self.centre = quantise(((low + high) * 0.5).combine(&axes) * inverse);
        let middle = Vectors::widen(simd, &self.centre).along(&axes);
        let half = (high * inverse - middle).max(middle - low * inverse);
        // Growing the sides lets the kernels take the axes for orthonormal.
        let growth = (half.0[0] + half.0[1] + half.0[2]) * AXIS_ERROR + (0.55 + slack * inverse);
        self.half = quantise(half + Vectors([growth; 3]));
    }

    /// The boxes of a node in each way, with lengths multiplied by `scale`.
    #[inline(always)]
    pub fn boxes<L: Floats>(simd: L::Simd, [first, second]: Both<&Self>, scale: f32) -> Boxes<L> {
        let origins =
            [Vectors::splat(simd, first.origin.into()), Vectors::splat(simd, second.origin.into())];
        let step = L::joined([splat(simd, first.step), splat(simd, second.step)]) * scale;
        Boxes {
            centre: widened(simd, [&first.centre, &second.centre])
                .scaled_onto(step, Vectors::joined(origins) * scale),
            axes: axes(simd, [first, second]),
            half: widened::<L>(simd, [&first.half, &second.half]) * step,
            radius: L::splat(simd, 0.0),
        }
    }
}

#[inline(always)]
fn axes<L: Floats>(simd: L::Simd, [first, second]: Both<&TurnedNode>) -> [Vectors<L>; 3] {
    three!(i => widened::<L>(simd, [&first.axes[i], &second.axes[i]]) * (1.0 / UNIT))
}

#[inline(always)]
fn widened<L: Floats>(simd: L::Simd, [first, second]: Both<&[[i16; LANES]; 3]>) -> Vectors<L> {
    Vectors(three!(i => L::widened(simd, [&first[i], &second[i]])))
}
