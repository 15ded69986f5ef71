//! Looks for a deep hit with each near mover, before any is taken through a near miss.

use super::{PairSearch, PlacedMovers, Viewer};
use crate::math::lanes::LaneSet;
use crate::math::rounding::FEW;
use crate::robot::{AmongParts, BallVerdict, Obstacle, Placement, Prober, View, bits};
use crate::scene::NONE;
use crate::scene::movers::Load;
use crate::scene::work::{Stage, count};
use crate::vectorized;
use fearless_simd::Simd;
use std::ops::ControlFlow;

impl<S: Simd, P: PlacedMovers<S>> PairSearch<'_, '_, '_, S, P> {
    /// At one instant of a motion, unless a glance has.
    #[inline(always)]
    pub(super) fn probe(
        &mut self,
        (slot, obstacle, view): (u32, &Obstacle, &View),
        mover: u32,
        instant: usize,
    ) -> ControlFlow<()> {
        let Load::Covered(cover) = self.listing.movers[mover as usize].load else {
            return ControlFlow::Continue(());
        };
        let Some(poses) = self.placed.unprobed(mover).filter(|_| obstacle.is_filled()) else {
            return ControlFlow::Continue(());
        };
        count(Stage::Probe, 1);
        let (margin, rounding) = (self.limits.filter.margin, self.rounding(mover, cover));
        let link =
            Prober::new(obstacle, &view.core, margin as f32, rounding).hit(poses, instant, cover);
        match link.filter(|_| self.limits.live >> instant & 1 != 0) {
            Some(link) => self.hand_on(
                Viewer::Resting(slot),
                (mover, link),
                BallVerdict::hit(1 << instant),
                margin,
            ),
            None => ControlFlow::Continue(()),
        }
    }

    /// Likewise for some movers of a packet against a mesh or a cloud, at any instant.
    #[inline(never)]
    pub(super) fn dive(
        &mut self,
        (slot, obstacle, view): (u32, &Obstacle, &View),
        first: usize,
        movers: LaneSet,
    ) -> ControlFlow<()> {
        let Some(tree) = self.listing.scene.body(slot).geometry() else {
            return ControlFlow::Continue(());
        };
        vectorized!(self.simd, {
            for mover in bits(movers.0).map(|lane| (first + lane) as u32) {
                let Load::Covered(cover) = self.listing.movers[mover as usize].load else {
                    continue;
                };
                let (live, mut room) = (self.placed.moving([NONE, mover], self.limits.live), None);
                let poses = self.placed.placement(mover, &mut room).rotated(&obstacle.rotation);
                let (among, margin) =
                    (AmongParts::new(tree, &poses, view.origin), self.limits.filter.margin);
                let reach =
                    margin as f32 * (1.0 - FEW) - self.rounding(mover, cover) - obstacle.rounding();
                count(Stage::Probe, 1);
                if let Some((hits, link)) = cover.dive(&among, reach, live) {
                    self.hand_on(
                        Viewer::Resting(slot),
                        (mover, link),
                        BallVerdict::hit(hits),
                        margin,
                    )?;
                }
            }
            ControlFlow::Continue(())
        })
    }
}
