//! A cover's probes against an obstacle.

use super::cover::Cover;
use super::obstacle::Obstacle;
use super::parts::AmongParts;
use super::placement::Lanes16;
use super::rounded_box::RoundedBox;
use crate::math::rounding::FEW;
use crate::math::{Poses, Vectors, WIDE, Wide, least_lane};
use fearless_simd::prelude::*;
use glam::Mat3A;

/// So many of the first are worth a descent of a tree. One or three are within 5%.
const DIVERS: usize = 2;

impl Cover {
    /// Some instants at which a link surely hits a mesh or a cloud, and that link. `reach` is the
    /// margin less the rounding.
    #[inline(always)]
    pub fn dive<S: Simd>(
        &self,
        among: &AmongParts<S>,
        reach: f32,
        live: Lanes16,
    ) -> Option<(Lanes16, u32)> {
        let probes = self.probes.as_deref()?;
        for (ball, link) in probes.balls[0].iter().zip(probes.links).take(DIVERS) {
            let hits = among.sure_hits(&ball, reach, live);
            if hits != 0 {
                return Some((hits, link));
            }
        }
        None
    }
}

/// An obstacle as probes meet it.
pub struct Prober<'o> {
    rotation: &'o Mat3A,
    /// What is within `reach` of this is surely within the margin of the obstacle.
    core: RoundedBox,
    reach: f32,
}

impl<'o> Prober<'o> {
    /// `core` is the obstacle's, about the origin of the poses that will meet it.
    #[inline(always)]
    pub fn new(obstacle: &'o Obstacle, core: &RoundedBox, margin: f32, rounding: f32) -> Self {
        // A point is at no distance from a box that it is in, which shows a hit only if the box was shrunk.
        let (core, depth) =
            core.shrunk(2.0 * rounding).map_or((*core, 0.0), |it| (it, 2.0 * rounding));
        let reach = obstacle.radii.inner + margin * (1.0 - FEW) + depth - rounding;
        Self { rotation: &obstacle.rotation, core, reach }
    }

    /// The instant at which the centre of a cover's ball is nearest, if that ball then reaches.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, centres: Vectors<Wide<S>>, cover: &Cover) -> Option<usize> {
        let columns = Vectors::columns(centres.simd(), self.rotation);
        let squared = self.core.distances_squared(centres.combine(&columns));
        let radius = cover.ball.outer + self.reach;
        if squared.simd_lt(radius * radius).any_true() { Some(least_lane(squared)) } else { None }
    }

    /// A link of the cover that surely hits at an instant.
    #[inline(always)]
    pub fn hit<S: Simd>(&self, poses: &Poses<S>, instant: usize, cover: &Cover) -> Option<u32> {
        let (simd, probes) = (poses.position.simd(), cover.probes.as_deref()?);
        let (pose, columns) = (poses.spread(instant), Vectors::columns(simd, self.rotation));
        let mut hits = 0;
        for (block, balls) in probes.balls.iter().enumerate() {
            let radii = (Wide::load_array_ref(simd, &balls.inner) + self.reach).max(0.0);
            let centres = pose.apply(balls.centres(simd)).combine(&columns);
            let is_hit = self.core.distances_squared(centres).simd_lt(radii * radii);
            hits |= is_hit.to_bitmask() << (block * WIDE);
        }
        probes.links.get(hits.trailing_zeros() as usize).copied()
    }
}
