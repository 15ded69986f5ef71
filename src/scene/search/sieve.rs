//! The quick tests that a pair from the broad phase must pass before it is worth a meeting.

use super::{Depth, PairSearch, PlacedMovers};
use crate::math::lanes::{LANES, LaneSet, out_of_line};
use crate::math::rounding::FEW;
use crate::robot::{Placement, bits};
use crate::scene::broad_phase::{FLOCK, Meet};
use crate::scene::movers::Load;
use crate::scene::work::{Stage, count};
use fearless_simd::Simd;
use std::ops::ControlFlow;

impl<S: Simd, P: PlacedMovers<S>> Meet for PairSearch<'_, '_, '_, S, P> {
    const IS_INSTANT: bool = P::Placement::ENDS == 1;

    #[inline(always)]
    fn reaches(&self) -> [f32; 2] {
        self.reaches
    }

    #[inline(always)]
    fn resting(&mut self, slot: u32, first: usize, movers: LaneSet) -> ControlFlow<()> {
        let body = self.listing.scene.body(slot);
        let Some(obstacle) = &body.obstacle else { return ControlFlow::Continue(()) };
        let view = obstacle.view(self.origin);
        let reach = self.reaches()[0] + body.padding as f32 + body.halo + obstacle.radii.outer;
        let near = if Self::IS_INSTANT || movers.len() >= FLOCK {
            self.packets[first / LANES].near_box(
                self.simd,
                &obstacle.rotation,
                &view.core,
                reach,
                movers,
            )
        } else {
            movers
        };
        if near.is_empty() || !self.listing.rests(slot) {
            return ControlFlow::Continue(());
        }
        if let Some(tree) =
            body.geometry().filter(|_| obstacle.has_parts && near.0.count_ones() >= FLOCK)
        {
            let movers = (&self.packets[first / LANES], near);
            if self.is_far_outside(
                tree,
                obstacle,
                &view,
                movers,
                self.reaches[0] + body.padding as f32 + body.halo,
            ) {
                return ControlFlow::Continue(());
            }
            if self.depth == Depth::Parts && body.cover.is_none() {
                self.dive((slot, obstacle, &view), first, near)?;
            }
        }
        for lane in bits(near.0) {
            let (mover, radius) = (first + lane, self.packets[first / LANES].radii[lane % LANES]);
            let (open, nearest) = self.placed.near_box(
                mover as u32,
                &obstacle.rotation,
                &view.core,
                radius + reach * (1.0 + FEW),
            );
            if open == 0 {
                continue;
            }
            if Self::IS_INSTANT {
                if let Load::Covered(cover) = self.listing.movers[mover].load {
                    let mut room = None;
                    let placement =
                        self.placed.placement(mover as u32, &mut room).rotated(&obstacle.rotation);
                    let slack = radius - cover.ball.outer + reach * (1.0 + FEW);
                    count(Stage::Balls, 1);
                    if !placement.may_reach(cover, &view.core, slack) {
                        continue;
                    }
                }
                self.meet_resting(slot, &view, mover as u32, open)?;
                continue;
            }
            self.probe((slot, obstacle, &view), mover as u32, nearest)?;
            self.waiting.push((slot, mover as u32, open));
            if self.waiting.is_full() {
                self.rested()?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn rested(&mut self) -> ControlFlow<()> {
        for place in 0..self.waiting.len() {
            let (slot, mover, open) = self.waiting[place];
            let Some(obstacle) = &self.listing.scene.body(slot).obstacle else { continue };
            self.meet_resting(slot, &obstacle.view(self.origin), mover, open)?;
        }
        self.waiting.clear();
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn movers(&mut self, movers: [u32; 2]) -> ControlFlow<()> {
        let (listing, reach) = (self.listing, self.reaches()[1]);
        let radii = movers.map(|it| self.packets[it as usize / LANES].radii[it as usize % LANES]);
        let mut live = self.placed.moving(movers, self.limits.live);
        let mut open =
            live & self.placed.near_mover(movers, radii[0] + radii[1] + reach * (1.0 + FEW));
        let later = &listing.movers[movers[1] as usize];
        if open != 0
            && movers[0] >= later.first
            && let Some((_, chain)) = later.robot
            && let Some(table) = chain.table(movers[0] - later.first, movers[1] - later.first)
        {
            let proved =
                self.placed.proved(table, later.first, self.table_margin(table, movers[1]));
            (open, live) = (open & !proved, live & !proved);
            count(Stage::Table, u32::from(open == 0));
        }
        if open == 0 {
            return ControlFlow::Continue(());
        }
        if Self::IS_INSTANT
            && let (Load::Covered(viewer), Load::Covered(own)) =
                (listing.movers[movers[0] as usize].load, later.load)
        {
            let (mut first, mut second) = (None, None);
            let other = (self.placed.placement(movers[0], &mut first), viewer);
            let slack =
                (radii[0] - viewer.ball.outer) + (radii[1] - own.ball.outer) + reach * (1.0 + FEW);
            count(Stage::Balls, 1);
            if !self.placed.placement(movers[1], &mut second).may_meet(own, other, slack) {
                return ControlFlow::Continue(());
            }
        }
        out_of_line(
            self.simd,
            #[inline(always)]
            || self.meet_movers(movers, live, open),
        )
    }
}
