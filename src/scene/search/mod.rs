//! Takes the broad phase's pairs through their balls and tables, and hands on what those do not clear.

mod candidate;
mod parts;
mod placed;
mod probe;
mod shapes;
mod sieve;
mod slack;

pub(super) use candidate::{Candidate, Depth, Limits, Other, VisitCandidate};
pub(super) use placed::{PlacedMovers, STEPS_PER_RADIAN, Stray};

use super::NONE;
use super::broad_phase::{Meet, Packet};
use super::movers::{Listing, Load};
use super::rules::{BodyPair, Party};
use crate::math::rounding::{LAST_STEPS, STEP, VAST, far_rounding};
use crate::math::{Pose, lesser};
use crate::robot::{BallVerdict, Cover, Lanes16, Obstacle, Parts, Placement, View};
use crate::shape::Tree;
use crate::vectorized;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use glam::{Affine3A, DVec3};
use std::ops::ControlFlow;

/// An arm in clutter has about five pairs waiting.
const MAX_WAITING: usize = 32;

pub(super) struct PairSearch<'s, 'a, 'f, S, P> {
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
    pub visit: &'s mut VisitCandidate<'s, 'a>,
    /// Slots of what rests, each with a near mover and its open intervals.
    pub waiting: ArrayVec<(u32, u32, Lanes16), MAX_WAITING>,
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

impl<'a, S: Simd, P: PlacedMovers<S>> PairSearch<'_, 'a, '_, S, P> {
    #[inline(always)]
    fn party(&self, viewer: Viewer, link: u32) -> Party<'a> {
        match viewer {
            Viewer::Resting(slot) => self.listing.scene.resting_party(slot),
            Viewer::Mover(mover) => self.listing.party(mover, link),
        }
    }

    /// Of one of the viewer's links and one of the mover's, unless they are not tested.
    fn pair(&self, meeting: &Meeting, [theirs, ours]: [u32; 2]) -> Option<BodyPair<'a>> {
        let parties =
            [self.party(meeting.viewer, theirs), self.listing.party(meeting.movers[1], ours)];
        BodyPair::new(parties, self.listing.state, &self.limits.filter)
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
        let cover = own.load.cover(room);
        Some(Meeting {
            viewer,
            movers: [NONE, mover],
            cover,
            frame: Affine3A::IDENTITY,
            bend: self.placed.stray(mover).bend,
            rounding: self.rounding(mover, cover),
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
        let Some(pair) = self.pair(meeting, [viewer_link, own.link]) else {
            return ControlFlow::Continue(false);
        };
        let &Meeting { movers, frame, rounding, .. } = meeting;
        let (verdict, overshoot) = (
            verdict.rounded_down().gap_less(rounding),
            overshoot + own.geometries[shape[1]].overshoot,
        );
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
        let verdict = BallVerdict { open, gap: 0.0, ..BallVerdict::CLEAR };
        self.hand_on(viewer, (mover, 0), verdict, f64::NEG_INFINITY)
    }

    /// Hands on a verdict that leaves nothing for the pieces. It holds for margins from `least`.
    #[inline(never)]
    fn hand_on(
        &mut self,
        viewer: Viewer,
        (mover, link): (u32, u32),
        verdict: BallVerdict,
        least: f64,
    ) -> ControlFlow<()> {
        let parties = [self.party(viewer, 0), self.listing.party(mover, link)];
        let pair = BodyPair::new(parties, self.listing.state, &self.limits.filter);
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
}

/// A verdict on one shape of a meeting's mover.
struct Found<'a> {
    verdict: BallVerdict,
    shape: [usize; 2],
    viewer_link: u32,
    other: Other<'a>,
    overshoot: f32,
}

impl<'a> Found<'a> {
    #[inline(always)]
    fn at_obstacle(verdict: BallVerdict, shape: [usize; 2], other: Other<'a>) -> Self {
        Self { verdict, shape, viewer_link: 0, other, overshoot: 0.0 }
    }
}
