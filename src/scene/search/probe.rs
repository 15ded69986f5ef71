//! Probes the movers that no glance has. The balls of all near pairs wait until no hit is found.

use super::{Placed, Search, Viewer};
use crate::math::rounding::far_rounding;
use crate::robot::{Obstacle, Prober, Verdict, View};
use crate::scene::movers::Load;
use crate::scene::search::Stray;
use crate::scene::work::{Stage, count};
use fearless_simd::Simd;
use std::ops::ControlFlow;

impl<S: Simd, P: Placed<S>> Search<'_, '_, '_, S, P> {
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
        let (margin, far) = (self.limits.filter.margin, far_rounding(self.origin));
        let rounding = self.placed.stray(mover).rounding(&Stray::default(), cover.reach, far);
        let link =
            Prober::new(obstacle, &view.core, margin as f32, rounding).hit(poses, instant, cover);
        match link.filter(|_| self.limits.live >> instant & 1 != 0) {
            Some(link) => self.hand_on(
                Viewer::Resting(slot),
                (mover, link),
                Verdict::hit(1 << instant),
                margin,
            ),
            None => ControlFlow::Continue(()),
        }
    }
}
