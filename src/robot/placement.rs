//! What the tests ask of a body's pose in another's frame, at one instant or along sixteen.

use super::ball::{Ball, Balls};
use super::cover::Cover;
use super::geometry::Geometry;
use super::rounded_box::RoundedBox;
use crate::math::rounding::FEW;
use crate::math::{Poses, WIDE};
use fearless_simd::Simd;
use glam::{Affine3A, Mat3A};

/// Bit `i` is instant `i`, or the interval that starts at it.
pub type Lanes16 = u16;

/// What is added to the radii of balls.
#[derive(Clone, Copy, Debug)]
pub struct Slack {
    /// The margin, the bend and the rounding.
    pub outer: f32,
    /// The margin less the rounding.
    pub inner: f32,
}

impl Slack {
    #[inline(always)]
    pub fn grown(self, outer: f32, inner: f32) -> Self {
        Self { outer: self.outer + outer, inner: self.inner + inner }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BallVerdict {
    /// Instants that surely hit. If there are any, the rest may be unfinished.
    pub hit: Lanes16,
    /// Intervals that are not proved clear.
    pub open: Lanes16,
    /// The least gap between outer balls, with no slack, and its instant. It is a bound at one
    /// instant, and only rough along sixteen.
    pub gap: f32,
    pub deepest: u8,
}

impl BallVerdict {
    pub const CLEAR: Self = Self { hit: 0, open: 0, gap: f32::INFINITY, deepest: 0 };

    #[inline(always)]
    pub fn hit(hit: Lanes16) -> Self {
        Self { hit, gap: f32::NEG_INFINITY, ..Self::CLEAR }
    }

    #[inline(always)]
    pub fn gap_less(self, by: f32) -> Self {
        Self { gap: self.gap - by, ..self }
    }

    /// With room for the gap's own rounding, which grows with it. It may be infinite.
    #[inline(always)]
    pub fn rounded_down(self) -> Self {
        Self { gap: self.gap * (1.0 - FEW.copysign(self.gap)), ..self }
    }

    #[inline(always)]
    pub fn is_clear(&self) -> bool {
        self.hit | self.open == 0
    }
}

/// Each test looks at the `live` intervals, and at the instants that they start at.
pub trait Placement<S: Simd>: Copy {
    /// How many poses bound an interval.
    const ENDS: usize;

    fn still(simd: S, pose: &Affine3A) -> Self;
    fn rotated(&self, rotation: &Mat3A) -> Self;
    /// `other` as seen from this.
    fn relative(&self, other: &Self) -> Self;
    fn pose(&self, instant: usize) -> Affine3A;
    fn widened(&self) -> Poses<S>;

    /// The intervals in which the ball may come within `reach` of `core`.
    fn open(&self, ball: &Ball, core: &RoundedBox, reach: f32, live: Lanes16) -> Lanes16;
    /// A bit for each ball that may.
    fn near(&self, balls: &Balls, core: &RoundedBox, reach: f32, live: Lanes16) -> u16;

    /// False only if a cover is more than `reach` from `core`. It looks only where that is quick.
    fn may_reach(&self, _: &Cover, _: &RoundedBox, _: f32) -> bool {
        true
    }
    /// Likewise from a cover at another placement.
    fn may_meet(&self, _: &Cover, _: (&Self, &Cover), _: f32) -> bool {
        true
    }

    fn against_box(
        &self,
        own: &Geometry,
        core: &RoundedBox,
        slack: Slack,
        live: Lanes16,
    ) -> BallVerdict;
    fn against_geometry(
        &self,
        own: &Geometry,
        other: &Geometry,
        slack: Slack,
        live: Lanes16,
    ) -> BallVerdict;
}

impl Cover {
    /// How many times `near` must be asked.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.bounds.len().max(1)
    }

    /// The places of those links of a block that may come within `reach` of `core`.
    #[inline(always)]
    pub fn near<S: Simd>(
        &self,
        block: usize,
        placement: &impl Placement<S>,
        (core, reach): (&RoundedBox, f32),
        live: Lanes16,
    ) -> impl Iterator<Item = usize> {
        let near = match self.bounds.get(block) {
            Some(balls) => placement.near(balls, core, reach, live),
            None => 1,
        };
        bits(near).map(move |bit| block * WIDE + bit)
    }
}

/// The indices of the set bits, from the highest: a robot's far links are the likeliest to hit.
#[inline(always)]
pub fn bits(set: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut set = set.into();
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let bit = set.checked_ilog2()?;
            set ^= 1 << bit;
            Some(bit as usize)
        },
    )
}
