//! Takes the broad phase's pairs through their balls and tables, and hands on what those do not clear.

mod candidate;
mod parts;
mod placed;
mod probe;
mod shapes;

pub(super) use candidate::{Candidate, Depth, Limits, Other, Visit};
pub(super) use placed::{Placed, Stray, far_rounding};

use super::NONE;
use super::bodies::Stored;
use super::broad_phase::{Meet, Packet};
use super::movers::{Listing, Load};
use super::rules::{Filter, Party};
use super::work::{Stage, count};
use crate::math::lanes::{LANES, LaneSet, out_of_line};
use crate::math::rounding::{FEW, LAST_STEPS, STEP, VAST};
use crate::math::{Pose, greater, lesser};
use crate::robot::{Cover, Lanes16, Obstacle, Parts, Placement, Slack, Table, Verdict, View, bits};
use crate::shape::Tree;
use crate::vectorized;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use glam::{Affine3A, DVec3};
use std::ops::ControlFlow;

/// From this many movers near one obstacle, they are tried all at once before each alone.
const FLOCK: u32 = 3;

/// An arm in clutter has about five pairs waiting.
const MAX_WAITING: usize = 32;

pub(super) struct Search<'s, 'a, 'f, S, P> {
    pub simd: S,
    pub listing: &'s Listing<'a>,
    pub placed: &'s P,
    pub packets: &'s [Packet],
    pub origin: DVec3,
    pub limits: Limits<'f>,
    /// Of those limits.
    pub reaches: [f32; 2],
    pub depth: Depth,
    /// Whether the first instant is the one at which to look for movers inside solid meshes.
    pub looks_inside: bool,
    pub visit: &'s mut Visit<'s, 'a>,
    /// Slots of what rests, each with a near mover and its open intervals.
    pub waiting: ArrayVec<(u32, u32, Lanes16), MAX_WAITING>,
}

impl Listing<'_> {
    /// See `Meet::reaches`.
    #[inline(always)]
    pub fn reaches(&self, &Filter { margin, self_margin, .. }: &Filter) -> [f32; 2] {
        let among = if self.is_one_kin { 0.0 } else { margin + 2.0 * self.most_padding };
        [margin + self.most_padding, among]
            .map(|reach| lesser(greater(reach, self_margin), VAST.into()) as f32)
    }
}

/// Who a mover meets.
#[derive(Clone, Copy)]
enum Viewer {
    Resting(u32),
    Mover(u32),
}

/// A mover's cover, and one viewer.
struct Meeting<'m> {
    viewer: Viewer,
    /// The mover that the placement is seen from, or `NONE`; and the one that it places.
    movers: [u32; 2],
    cover: &'m Cover,
    frame: Affine3A,
    bend: f32,
    rounding: f32,
    live: Lanes16,
    /// With no paddings, which only some pairs take.
    margin: f32,
    is_padded: bool,
    is_self: bool,
}

impl Meeting<'_> {
    #[inline(always)]
    fn slack(&self, margin: f32) -> Slack {
        Slack {
            // Only the exact engine proves a pair that overlaps.
            outer: margin.max(0.0) * (1.0 + FEW) + self.bend + self.rounding,
            inner: margin - FEW * margin.abs() - self.rounding,
        }
    }
}

impl<S: Simd, P: Placed<S>> Meet for Search<'_, '_, '_, S, P> {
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
                self.dive(slot, obstacle, &view, first, near)?;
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
        out_of_line(
            self.simd,
            #[inline(always)]
            || self.meet_movers(movers, live, open),
        )
    }
}

impl<'a, S: Simd, P: Placed<S>> Search<'_, 'a, '_, S, P> {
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

    /// The largest margin of the pairs that a table of a mover's robot speaks for.
    #[inline(always)]
    fn table_margin(&self, table: &Table, mover: u32) -> f32 {
        let (listing, filter) = (self.listing, &self.limits.filter);
        if listing.scene.margin_count == 0 {
            return filter.self_margin as f32;
        }
        let margins = table.links.iter().map(|&[a, b]| {
            let own = listing.own_margin(listing.slot_of(mover, a), (mover, b));
            own.map_or(filter.self_margin, |own| filter.own_margin(own, true))
        });
        margins.fold(0.0, greater) as f32
    }

    #[inline(always)]
    fn party(&self, viewer: Viewer, link: u32) -> Party<'a> {
        match viewer {
            Viewer::Resting(slot) => self.listing.resting_party(slot),
            Viewer::Mover(mover) => self.listing.party(mover, link),
        }
    }

    /// With the world as the viewer's frame. Nothing if the filter leaves out all of its pairs.
    #[inline(always)]
    fn meeting<'m>(
        &self,
        (viewer, kin, padding): (Viewer, u32, f64),
        mover: u32,
        live: Lanes16,
        room: &'m mut Option<Cover>,
    ) -> Option<Meeting<'m>>
    where
        'a: 'm,
    {
        let (own, filter) = (&self.listing.movers[mover as usize], &self.limits.filter);
        let is_self = kin == own.kin && kin != NONE;
        if filter.leaves_out(is_self) {
            return None;
        }
        let (cover, stray) = (own.load.cover(room), self.placed.stray(mover));
        Some(Meeting {
            viewer,
            movers: [NONE, mover],
            cover,
            frame: Affine3A::IDENTITY,
            bend: stray.bend,
            rounding: stray.rounding(&Stray::default(), cover.reach, far_rounding(self.origin)),
            live,
            margin: lesser(filter.margin(is_self), VAST.into()) as f32,
            is_self,
            is_padded: !is_self && padding + self.listing.most_padding > 0.0,
        })
    }

    /// `open` are the intervals that the mover's own ball leaves.
    #[inline(never)]
    fn meet_resting(
        &mut self,
        slot: u32,
        view: &View,
        mover: u32,
        open: Lanes16,
    ) -> ControlFlow<()> {
        let live = self.placed.moving([NONE, mover], self.limits.live);
        if open & live == 0 {
            return ControlFlow::Continue(());
        }
        if self
            .listing
            .scene
            .body(slot)
            .geometry()
            .is_some_and(|tree| self.skips_balls(mover, tree))
        {
            return self.meet_whole(Viewer::Resting(slot), mover, open & live);
        }
        vectorized!(self.simd, self.meet_body(slot, view, mover, live))
    }

    #[inline(always)]
    fn meet_body(&mut self, slot: u32, view: &View, mover: u32, live: Lanes16) -> ControlFlow<()> {
        let body = self.listing.scene.body(slot);
        let mut cover = None;
        let meeting =
            self.meeting((Viewer::Resting(slot), body.kin, body.padding), mover, live, &mut cover);
        let (Some(tree), Some(obstacle), Some(mut meeting)) =
            (body.geometry(), &body.obstacle, meeting)
        else {
            return ControlFlow::Continue(());
        };
        let mut room = None;
        let placement = self.placed.placement(mover, &mut room);
        match body.cover.as_deref().filter(|_| !tree.is_primitive()) {
            None => self.meet_obstacle(&mut meeting, placement, tree, obstacle, view),
            Some(other) => {
                meeting.frame = body.pose.narrowed(self.simd, self.origin);
                let reach = meeting.frame.translation.length() + other.reach;
                meeting.rounding += LAST_STEPS * STEP * reach + obstacle.rounding();
                let viewer = P::Placement::still(self.simd, &meeting.frame);
                self.meet_cover(&meeting, [&viewer, placement], other)
            }
        }
    }

    /// One with no cover is the viewer, as an obstacle; of two such, the larger.
    #[inline(always)]
    fn meet_movers(
        &mut self,
        mut movers: [u32; 2],
        live: Lanes16,
        open: Lanes16,
    ) -> ControlFlow<()> {
        let (listing, placed) = (self.listing, self.placed);
        let size = |mover: u32| match listing.movers[mover as usize].load {
            Load::Bare(tree) => tree.diagonal,
            _ => -1.0,
        };
        if size(movers[1]) > size(movers[0]) {
            movers.swap(0, 1);
        }
        let viewer = &listing.movers[movers[0] as usize];
        if let Load::Bare(tree) = viewer.load
            && self.skips_balls(movers[1], tree)
        {
            return self.meet_whole(Viewer::Mover(movers[0]), movers[1], open);
        }
        let mut cover = None;
        let Some(mut meeting) =
            self.meeting((Viewer::Mover(movers[0]), viewer.kin, 0.0), movers[1], live, &mut cover)
        else {
            return ControlFlow::Continue(());
        };
        let mut room = None;
        let placement = placed.placement(movers[1], &mut room);
        if let Load::Bare(tree) = viewer.load
            && let Some(pose) = placed.still_pose(movers[0])
        {
            return self.meet_tree(meeting, placement, tree, &pose, self.origin);
        }
        let radius =
            meeting.cover.reach + if let Load::Covered(it) = viewer.load { it.reach } else { 0.0 };
        meeting.rounding = placed.stray(movers[1]).rounding(
            &placed.stray(movers[0]),
            radius,
            far_rounding(self.origin),
        );
        (meeting.movers, meeting.bend) = (movers, placed.bend(movers, &meeting.cover.ball));
        let mut room = None;
        let frame = placed.placement(movers[0], &mut room);
        match viewer.load {
            Load::Covered(other) => self.meet_cover(&meeting, [frame, placement], other),
            Load::Bare(tree) => self.meet_tree(
                meeting,
                &frame.relative(placement),
                tree,
                &Pose::IDENTITY,
                DVec3::ZERO,
            ),
            Load::Nothing => ControlFlow::Continue(()),
        }
    }

    /// `placement` is about `origin`, in the frame that the tree is posed in.
    #[inline(never)]
    fn meet_tree(
        &mut self,
        mut meeting: Meeting,
        placement: &P::Placement,
        tree: &'a Tree,
        pose: &Pose,
        origin: DVec3,
    ) -> ControlFlow<()> {
        let obstacle = Obstacle::new(tree, pose);
        vectorized!(
            self.simd,
            self.meet_obstacle(&mut meeting, placement, tree, &obstacle, &obstacle.view(origin))
        )
    }

    /// Hands on a verdict that is not clear. True if the test is to be made again, on what is now live.
    #[inline(never)]
    fn report(
        &mut self,
        meeting: &Meeting,
        found: Found<'a>,
        parts: &Parts,
    ) -> ControlFlow<(), bool> {
        let Found { verdict, shape, viewer_link, other, overshoot } = found;
        let own = &meeting.cover.links[shape[0]];
        let parties = [
            self.party(meeting.viewer, viewer_link),
            self.listing.party(meeting.movers[1], own.link),
        ];
        let Some(pair) = self.listing.pair(parties, &self.limits.filter) else {
            return ControlFlow::Continue(false);
        };
        let &Meeting { movers, frame, rounding, .. } = meeting;
        let (verdict, overshoot) =
            (verdict.gap_less(rounding), overshoot + own.geometries[shape[1]].overshoot);
        let candidate =
            Candidate { pair, verdict, movers, shape, other, frame, rounding, overshoot };
        (self.visit)(&candidate, parts, &mut self.limits)?;
        self.reaches = self.listing.reaches(&self.limits.filter);
        ControlFlow::Continue(
            verdict.hit != 0 && verdict.hit & self.limits.live == 0 && self.limits.live != 0,
        )
    }

    /// Whether a mover goes straight to the exact engine. Balls around a mere outline pay only along
    /// a motion, and against a primitive. A primitive fills its outline.
    #[inline(always)]
    fn skips_balls(&self, mover: u32, other: &Tree) -> bool {
        let is_rough = |tree: &Tree| !tree.is_primitive();
        matches!(self.listing.movers[mover as usize].load, Load::Bare(tree) if is_rough(tree))
            && self.depth == Depth::Parts
            && (Self::IS_INSTANT || is_rough(other))
    }

    /// Hands on a mover that skips its balls.
    #[inline(always)]
    fn meet_whole(&mut self, viewer: Viewer, mover: u32, open: Lanes16) -> ControlFlow<()> {
        let verdict = Verdict { open, gap: 0.0, ..Verdict::CLEAR };
        self.hand_on(viewer, (mover, 0), verdict, f64::NEG_INFINITY)
    }

    /// Hands on a verdict that leaves nothing for the pieces. It holds for margins from `least`.
    #[inline(never)]
    fn hand_on(
        &mut self,
        viewer: Viewer,
        (mover, link): (u32, u32),
        verdict: Verdict,
        least: f64,
    ) -> ControlFlow<()> {
        let parties = [self.party(viewer, 0), self.listing.party(mover, link)];
        let pair = self.listing.pair(parties, &self.limits.filter);
        let Some(pair) = pair.filter(|pair| pair.margin >= least) else {
            return ControlFlow::Continue(());
        };
        let candidate = Candidate {
            pair,
            verdict,
            movers: [NONE, mover],
            shape: [0; 2],
            other: Other::Parts(parties[0].tree, DVec3::ZERO),
            frame: Affine3A::IDENTITY,
            rounding: 0.0,
            overshoot: 1.0,
        };
        (self.visit)(
            &candidate,
            &Parts { hard: verdict.open, ..Parts::default() },
            &mut self.limits,
        )
    }

    /// For one of the viewer's links and one of the mover's.
    #[inline(always)]
    fn slack(&self, meeting: &Meeting, links: [u32; 2]) -> Slack {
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
    fn widest(&self, meeting: &Meeting, link: u32) -> f32 {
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

/// A verdict on one shape of a meeting's mover.
struct Found<'a> {
    verdict: Verdict,
    shape: [usize; 2],
    viewer_link: u32,
    other: Other<'a>,
    overshoot: f32,
}

impl<'a> Found<'a> {
    #[inline(always)]
    fn at_obstacle(verdict: Verdict, shape: [usize; 2], other: Other<'a>) -> Self {
        Self { verdict, shape, viewer_link: 0, other, overshoot: 0.0 }
    }
}
