//! The tests at one instant, with a shape's balls in the lanes.

use super::ball::{Ball, Balls};
use super::cover::Cover;
use super::geometry::Geometry;
use super::placement::{BallVerdict, Lanes16, Placement, Slack, bits};
use super::rounded_box::RoundedBox;
use crate::math::{Poses, Vectors, Wide};
use fearless_simd::prelude::*;
use glam::{Affine3A, Mat3A};

#[derive(Clone, Copy)]
pub struct Instant<S> {
    simd: S,
    pose: Affine3A,
}

/// `gaps` are between outer balls and `depths` between inner ones, with no slack yet.
#[inline(always)]
fn verdict<S: Simd>(gaps: Wide<S>, depths: Wide<S>, slack: Slack) -> BallVerdict {
    if gaps.simd_gt(slack.outer).all_true() {
        return BallVerdict::CLEAR;
    }
    let hit = depths.simd_lt(slack.inner).any_true().into();
    BallVerdict { hit, open: 1, gap: gaps.reduce_min(), deepest: 0 }
}

impl<S: Simd> Instant<S> {
    #[inline(always)]
    fn centres(&self, balls: &Balls) -> Vectors<Wide<S>> {
        self.widened().apply(balls.centres(self.simd))
    }
}

/// Those of `balls`, whose centres are at these squared distances, that are within `reach`.
#[inline(always)]
fn within<S: Simd>(balls: &Balls, squared: Wide<S>, reach: f32) -> u16 {
    let radii = Wide::load_array_ref(squared.simd, &balls.outer) + reach;
    (!squared.simd_gt(radii * radii).to_bitmask() & ((1 << balls.count) - 1)) as u16
}

impl<S: Simd> Placement<S> for Instant<S> {
    const ENDS: usize = 1;

    #[inline(always)]
    fn still(simd: S, pose: &Affine3A) -> Self {
        Self { simd, pose: *pose }
    }

    #[inline(always)]
    fn rotated(&self, rotation: &Mat3A) -> Self {
        let (matrix3, translation) =
            (rotation * self.pose.matrix3, rotation * self.pose.translation);
        Self { pose: Affine3A { matrix3, translation }, ..*self }
    }

    #[inline(always)]
    fn relative(&self, other: &Self) -> Self {
        let translation = other.pose.translation - self.pose.translation;
        Self { pose: Affine3A { translation, ..other.pose }, ..*self }
            .rotated(&self.pose.matrix3.transpose())
    }

    #[inline(always)]
    fn pose(&self, _: usize) -> Affine3A {
        self.pose
    }

    #[inline(always)]
    fn widened(&self) -> Poses<S> {
        Poses::splat(self.simd, &self.pose)
    }

    #[inline(always)]
    fn open(&self, ball: &Ball, core: &RoundedBox, reach: f32, live: Lanes16) -> Lanes16 {
        let centre = self.pose.transform_point3a(ball.centre);
        let radius = ball.outer + core.disc + reach;
        let is_apart =
            centre.distance_squared(centre.max(core.low).min(core.high)) > radius * radius;
        live & Lanes16::from(!is_apart)
    }

    #[inline(always)]
    fn near(&self, balls: &Balls, core: &RoundedBox, reach: f32, _: Lanes16) -> u16 {
        within(balls, core.distances_squared(self.centres(balls)), reach)
    }

    #[inline(always)]
    fn may_reach(&self, own: &Cover, core: &RoundedBox, reach: f32) -> bool {
        self.near(own.outer_balls(), core, reach, 1) != 0
    }

    #[inline(always)]
    fn may_meet(&self, own: &Cover, (placed, other): (&Self, &Cover), reach: f32) -> bool {
        let (simd, ours, theirs) = (self.simd, own.outer_balls(), other.outer_balls());
        let (centres, others) = (self.centres(ours), placed.centres(theirs));
        let offsets = others - Vectors::uniform(simd, self.pose.transform_point3a(own.ball.centre));
        let radii = Wide::load_array_ref(simd, &ours.outer) + reach;
        let mut is_apart = true;
        for ball in bits(within(theirs, offsets.dot(offsets), own.ball.outer + reach)) {
            let (offsets, radii) = (centres - others.spread(ball), radii + theirs.outer[ball]);
            is_apart &= offsets.dot(offsets).simd_gt(radii * radii).all_true();
        }
        !is_apart
    }

    #[inline(always)]
    fn against_box(
        &self,
        own: &Geometry,
        core: &RoundedBox,
        slack: Slack,
        _: Lanes16,
    ) -> BallVerdict {
        let (simd, balls) = (self.simd, &own.balls);
        let distances = core.distances_squared(self.centres(balls)).sqrt();
        let gaps = distances - Wide::load_array_ref(simd, &balls.outer);
        verdict(gaps, distances - Wide::load_array_ref(simd, &balls.inner), slack)
    }

    #[inline(always)]
    fn against_geometry(
        &self,
        own: &Geometry,
        other: &Geometry,
        slack: Slack,
        _: Lanes16,
    ) -> BallVerdict {
        let (simd, theirs) = (self.simd, &other.balls);
        let centre = Vectors::uniform(simd, self.pose.transform_point3a(own.ball.centre));
        let offsets = theirs.centres(simd) - centre;
        let near = within(theirs, offsets.dot(offsets), own.ball.outer + slack.outer);
        if near == 0 {
            return BallVerdict::CLEAR;
        }
        let centres = self.centres(&own.balls);
        let [mut gaps, mut depths] = [Wide::splat(simd, f32::INFINITY); 2];
        for ball in bits(near) {
            let distances = (centres - theirs.centre(simd, ball)).length();
            gaps = gaps.min(distances - theirs.outer[ball]);
            depths = depths.min(distances - theirs.inner[ball]);
        }
        let outer = Wide::load_array_ref(simd, &own.balls.outer);
        verdict(gaps - outer, depths - Wide::load_array_ref(simd, &own.balls.inner), slack)
    }
}
