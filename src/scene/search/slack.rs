//! What margins, paddings, bends and rounding add to the radii of balls.

use super::{Meeting, PairSearch, PlacedMovers, Stray, Viewer};
use crate::math::rounding::{FEW, VAST, far_rounding};
use crate::math::{greater, lesser};
use crate::robot::{Cover, JointTable, Slack};
use crate::scene::NONE;
use crate::scene::bodies::Stored;
use crate::scene::movers::Listing;
use crate::scene::rules::Filter;
use fearless_simd::Simd;

impl Listing<'_> {
    /// See `Meet::reaches`.
    #[inline(always)]
    pub fn reaches(&self, &Filter { margin, self_margin, .. }: &Filter) -> [f32; 2] {
        let among = if self.is_one_kin { 0.0 } else { margin + 2.0 * self.most_padding };
        [margin + self.most_padding, among]
            .map(|reach| lesser(greater(reach, self_margin), VAST.into()) as f32)
    }
}

impl Meeting<'_> {
    #[inline(always)]
    pub(super) fn slack(&self, margin: f32) -> Slack {
        Slack {
            // Only the exact engine proves a pair that overlaps.
            outer: margin.max(0.0) * (1.0 + FEW) + self.bend + self.rounding,
            inner: margin - FEW * margin.abs() - self.rounding,
        }
    }
}

impl<'a, S: Simd, P: PlacedMovers<S>> PairSearch<'_, 'a, '_, S, P> {
    #[inline(always)]
    fn slot(&self, viewer: Viewer, link: u32) -> u32 {
        match viewer {
            Viewer::Resting(slot) => slot,
            Viewer::Mover(mover) => self.listing.slot_of(mover, link),
        }
    }

    #[inline(always)]
    fn stored(&self, viewer: Viewer, link: u32) -> Option<&'a Stored> {
        self.listing.scene.bodies.get(self.slot(viewer, link) as usize)
    }

    #[inline(always)]
    fn padding(&self, viewer: Viewer, link: u32) -> f32 {
        self.stored(viewer, link).map_or(0.0, |body| body.padding as f32)
    }

    /// Of a mover's cover in the world.
    #[inline(always)]
    pub(super) fn rounding(&self, mover: u32, cover: &Cover) -> f32 {
        self.placed.stray(mover).rounding(&Stray::default(), cover.reach, far_rounding(self.origin))
    }

    /// The largest margin of the pairs that a table of a mover's robot speaks for.
    #[inline(always)]
    pub(super) fn table_margin(&self, table: &JointTable, mover: u32) -> f32 {
        let (listing, filter) = (self.listing, &self.limits.filter);
        if listing.scene.margin_count == 0 {
            return filter.self_margin as f32;
        }
        let margins = table.links.iter().map(|&[a, b]| {
            let own = listing.own_margin(listing.slot_of(mover, a), (mover, b));
            own.filter(|_| !filter.is_uniform).unwrap_or(filter.self_margin)
        });
        margins.fold(0.0, greater) as f32
    }

    /// For one of the viewer's links and one of the mover's.
    #[inline(always)]
    pub(super) fn slack(&self, meeting: &Meeting, links: [u32; 2]) -> Slack {
        let (listing, own) = (self.listing, Viewer::Mover(meeting.movers[1]));
        let is_guest = |it: u32| listing.movers[it as usize].guest != NONE;
        if listing.scene.margin_count > 0
            && !matches!(meeting.viewer, Viewer::Mover(it) if is_guest(it))
            && let Some(margin) = listing
                .own_margin(self.slot(meeting.viewer, links[0]), (meeting.movers[1], links[1]))
        {
            let margin = self.limits.filter.own_margin(margin, meeting.is_self);
            return meeting.slack(lesser(margin, VAST.into()) as f32);
        }
        let paddings = if meeting.is_padded {
            self.padding(meeting.viewer, links[0]) + self.padding(own, links[1])
        } else {
            0.0
        };
        meeting.slack(meeting.margin + paddings)
    }

    /// At least the outer slack of each of the mover's links, against one of the viewer's.
    #[inline(always)]
    pub(super) fn widest(&self, meeting: &Meeting, link: u32) -> f32 {
        let paddings = if meeting.is_padded {
            self.padding(meeting.viewer, link) + self.listing.most_padding as f32
        } else {
            0.0
        };
        let mut margin = meeting.margin + paddings;
        if self.listing.scene.margin_count > 0 {
            margin =
                self.stored(meeting.viewer, link).map_or(margin, |it| margin.max(2.0 * it.halo));
        }
        meeting.slack(margin).outer
    }
}
