//! Most of a planner's motions hit an obstacle deeply. So each near pair is probed for that at one
//! instant, and the balls of all of them wait until none is found.

use super::{Placed, Search, Viewer};
use crate::math::Vectors;
use crate::math::rounding::FEW;
use crate::robot::{Obstacle, Verdict, View};
use crate::scene::movers::Load;
use crate::scene::search::{Stray, far_rounding};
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
        let (Some(probes), Some(pose)) = (&cover.probes, self.placed.pose_at(mover, instant))
        else {
            return ControlFlow::Continue(());
        };
        count(Stage::Probe, 1);
        let margin = self.limits.filter.margin;
        let rounding = self.placed.stray(mover).rounding(
            &Stray::default(),
            cover.reach,
            far_rounding(self.origin),
        );
        let reach = obstacle.radii.inner + margin as f32 * (1.0 - FEW) - rounding;
        let columns = Vectors::columns(self.simd, &obstacle.rotation);
        let link = probes.hit(
            self.simd,
            #[inline(always)]
            |points| pose.apply(points).combine(&columns),
            &view.core,
            reach,
        );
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
