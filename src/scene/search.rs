//! Takes the broad phase's pairs through their balls and tables, and hands on what those do not clear.

use super::NONE;
use super::broad_phase::{Meet, Packet};
use super::movers::{Listing, Load};
use super::rules::{BodyPair, Filter, Party};
use super::work::{Stage, count};
use crate::math::lanes::{LANES, LaneSet, out_of_line};
use crate::math::rounding::{DOUBLE, FEW, FLOOR, LAST_STEPS, STEP, VAST};
use crate::math::{Aabb, Pose, Poses, greater, lesser};
use crate::robot::{
    AmongParts, Ball, Cover, Geometry, Lanes16, Obstacle, Parts, Placement, RoundedBox, Slack,
    Table, Verdict, View, bits,
};
use crate::shape::{Group, Shape, Tree};
use crate::vectorized;
use fearless_simd::Simd;
use glam::{Affine3A, DVec3, Mat3A, Vec3A};
use std::ops::ControlFlow;

/// From this many movers near one mesh or cloud, a ball around them all is tried first.
const FLOCK: u32 = 3;

/// How far the lanes may be from a mover's true places.
#[derive(Clone, Copy, Default)]
pub(super) struct Stray {
    /// From the chords between instants, in the world.
    pub bend: f32,
    /// How far its origin goes from the listing's, and how many steps of rounding lead to it.
    pub reach: f32,
    pub steps: f32,
}

impl Stray {
    /// Of a ball within `radius` of its origin, as `viewer` sees it. `far` is the listing's origin.
    #[inline(always)]
    pub fn rounding(&self, viewer: &Self, radius: f32, far: f32) -> f32 {
        STEP * (self.steps + viewer.steps + LAST_STEPS) * (self.reach + viewer.reach + radius) + far
    }
}

/// The rounding of the f64 that placed things about `origin`.
#[inline(always)]
pub(super) fn far_rounding(origin: DVec3) -> f32 {
    (DOUBLE * origin.abs().max_element()) as f32 + FLOOR
}

/// The movers, at one instant or along sixteen. `NONE` as a viewer is the world.
pub(super) trait Placed<S: Simd> {
    type Placement: Placement<S>;

    /// About the listing's origin. One that is not at hand is put in `room`.
    fn placement<'p>(
        &'p self,
        mover: u32,
        room: &'p mut Option<Self::Placement>,
    ) -> &'p Self::Placement;
    fn stray(&self, mover: u32) -> Stray;
    /// Of a ball on a mover, as a viewer sees it.
    fn bend(&self, movers: [u32; 2], ball: &Ball) -> f32;
    /// Those of `live` that matter: the two may keep still, or one instant may have been seen.
    fn moving(&self, movers: [u32; 2], live: Lanes16) -> Lanes16;
    /// Its pose in the world, if it has just one.
    fn still_pose(&self, mover: u32) -> Option<Pose>;
    /// The intervals in which the centre of a mover's ball may be within `radius` of a box.
    fn near_box(&self, mover: u32, rotation: &Mat3A, core: &RoundedBox, radius: f32) -> Lanes16;
    /// Likewise of another mover's.
    fn near_mover(&self, movers: [u32; 2], radius: f32) -> Lanes16;
    fn proved(&self, table: &Table, first: u32, margin: f32) -> Lanes16;
}

/// What one shape of a mover did not clear.
#[derive(Clone, Copy)]
pub(super) enum Other<'a> {
    Geometry(&'a Geometry),
    Box(RoundedBox, Slack),
    /// The parts of a mesh or a cloud, about a point of its frame.
    Parts(&'a Tree, DVec3),
}

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub pair: BodyPair<'a>,
    /// Its gap is between the bodies, with no margin or padding.
    pub verdict: Verdict,
    /// The viewer, and the mover.
    pub movers: [u32; 2],
    /// The places of the mover's link in its cover, and of the shape in that link.
    pub shape: [usize; 2],
    pub other: Other<'a>,
    /// The other's axes, as the viewer sees them.
    pub frame: Affine3A,
    pub rounding: f32,
    /// Of the balls of both.
    pub overshoot: f32,
}

/// What a visit may narrow.
pub(super) struct Limits<'f> {
    pub filter: Filter<'f>,
    pub live: Lanes16,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// Obstacles are known by their outlines. Candidates of one pair of bodies follow each other.
    Bodies,
    /// Groups, meshes and clouds are opened.
    Parts,
}

pub(super) type Visit<'v, 'a> =
    dyn FnMut(&Candidate<'a>, &Parts, &mut Limits) -> ControlFlow<()> + 'v;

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
}

impl Meeting<'_> {
    #[inline(always)]
    fn slack(&self, margin: f32) -> Slack {
        Slack {
            outer: margin * (1.0 + FEW) + self.bend + self.rounding,
            inner: margin * (1.0 - FEW) - self.rounding,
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
        let reach = self.reaches()[0] + body.padding as f32 + obstacle.radii.outer;
        let near = self.packets[first / LANES].near_box(
            self.simd,
            &obstacle.rotation,
            &view.core,
            reach,
            movers,
        );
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
                self.reaches[0] + body.padding as f32,
            ) {
                return ControlFlow::Continue(());
            }
            if self.depth == Depth::Parts && body.cover.is_none() {
                self.dive(slot, obstacle, &view, first, near)?;
            }
        }
        for lane in bits(near.0) {
            let (mover, radius) = (first + lane, self.packets[first / LANES].radii[lane % LANES]);
            count(Stage::Root, 1);
            let open = self.placed.near_box(
                mover as u32,
                &obstacle.rotation,
                &view.core,
                radius + reach * (1.0 + FEW),
            );
            let live = self.placed.moving([NONE, mover as u32], self.limits.live);
            if open & live != 0 {
                out_of_line(
                    self.simd,
                    #[inline(always)]
                    || self.meet_resting(slot, &view, mover as u32, live),
                )?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn movers(&mut self, movers: [u32; 2]) -> ControlFlow<()> {
        let (listing, reach) = (self.listing, self.reaches()[1]);
        let radii = movers.map(|it| self.packets[it as usize / LANES].radii[it as usize % LANES]);
        let mut live = self.placed.moving(movers, self.limits.live);
        count(Stage::Root, 1);
        let mut open =
            live & self.placed.near_mover(movers, radii[0] + radii[1] + reach * (1.0 + FEW));
        let later = &listing.movers[movers[1] as usize];
        if open != 0
            && movers[0] >= later.first
            && let Some((_, chain)) = later.robot
            && let Some(table) = chain.table(movers[0] - later.first, movers[1] - later.first)
        {
            let proved =
                self.placed.proved(table, later.first, self.limits.filter.self_margin as f32);
            (open, live) = (open & !proved, live & !proved);
            count(Stage::Table, u32::from(open == 0));
        }
        if open == 0 {
            return ControlFlow::Continue(());
        }
        out_of_line(
            self.simd,
            #[inline(always)]
            || self.meet_movers(movers, live),
        )
    }
}

impl<'a, S: Simd, P: Placed<S>> Search<'_, 'a, '_, S, P> {
    #[inline(always)]
    fn padding(&self, viewer: Viewer, link: u32) -> f32 {
        let slot = match viewer {
            Viewer::Resting(slot) => slot,
            Viewer::Mover(mover) => self.listing.slot_of(mover, link),
        };
        self.listing.scene.bodies.get(slot as usize).map_or(0.0, |body| body.padding as f32)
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
            is_padded: !is_self && padding + self.listing.most_padding > 0.0,
        })
    }

    #[inline(always)]
    fn meet_resting(
        &mut self,
        slot: u32,
        view: &View,
        mover: u32,
        live: Lanes16,
    ) -> ControlFlow<()> {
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
        match body.cover.as_deref().filter(|_| !matches!(tree.shape, Shape::Primitive(_))) {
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
    fn meet_movers(&mut self, mut movers: [u32; 2], live: Lanes16) -> ControlFlow<()> {
        let (listing, placed) = (self.listing, self.placed);
        let size = |mover: u32| match listing.movers[mover as usize].load {
            Load::Bare(tree) => tree.diagonal,
            _ => -1.0,
        };
        if size(movers[1]) > size(movers[0]) {
            movers.swap(0, 1);
        }
        let viewer = &listing.movers[movers[0] as usize];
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

    /// `placements` are the viewer's and the mover's.
    #[inline(never)]
    fn meet_cover(
        &mut self,
        meeting: &Meeting,
        placements: [&P::Placement; 2],
        other: &'a Cover,
    ) -> ControlFlow<()> {
        vectorized!(
            self.simd,
            self.meet_links(meeting, &placements[0].relative(placements[1]), other)
        )
    }

    #[inline(always)]
    fn meet_links(
        &mut self,
        meeting: &Meeting,
        placement: &P::Placement,
        other: &'a Cover,
    ) -> ControlFlow<()> {
        let (cover, mover) = (meeting.cover, &self.listing.movers[meeting.movers[1] as usize]);
        let is_one_robot = matches!(meeting.viewer, Viewer::Mover(it) if self.listing.movers[it as usize].first == mover.first);
        let tested = mover.robot.filter(|_| is_one_robot).map(|(robot, _)| &robot.model.tested);
        for theirs in other.links.iter().rev() {
            let ((core, radius), widest) =
                (theirs.ball.as_box(), self.widest(meeting, theirs.link));
            if other.links.len() > 1
                && placement.open(&cover.ball, &core, radius + widest, meeting.live) == 0
            {
                continue;
            }
            for block in 0..cover.blocks() {
                for link in cover.near(block, placement, (&core, radius + widest), meeting.live) {
                    let ours = &cover.links[link];
                    if tested.is_some_and(|tested| {
                        !tested.get([ours.link as usize, theirs.link as usize])
                    }) {
                        continue;
                    }
                    let slack = self.slack(meeting, [theirs.link, ours.link]);
                    for (place, own) in ours.geometries.iter().enumerate() {
                        for geometry in &theirs.geometries {
                            loop {
                                count(Stage::Balls, 1);
                                let verdict = placement.against_geometry(
                                    own,
                                    geometry,
                                    slack,
                                    meeting.live & self.limits.live,
                                );
                                if verdict.is_clear() {
                                    break;
                                }
                                let (other, overshoot) =
                                    (Other::Geometry(geometry), geometry.overshoot);
                                let found = Found {
                                    verdict,
                                    shape: [link, place],
                                    viewer_link: theirs.link,
                                    other,
                                    overshoot,
                                };
                                if !self.report(meeting, found, &Parts::default())? {
                                    break;
                                }
                            }
                        }
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// For one of the viewer's links and one of the mover's.
    #[inline(always)]
    fn slack(&self, meeting: &Meeting, links: [u32; 2]) -> Slack {
        let own = Viewer::Mover(meeting.movers[1]);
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
        meeting.slack(meeting.margin + paddings).outer
    }

    /// `placement` is on the axes that the obstacle is posed on.
    #[inline(always)]
    fn meet_obstacle(
        &mut self,
        meeting: &mut Meeting,
        placement: &P::Placement,
        tree: &'a Tree,
        obstacle: &Obstacle,
        view: &View,
    ) -> ControlFlow<()> {
        let placement = placement.rotated(&obstacle.rotation);
        meeting.frame.matrix3 *= obstacle.rotation.transpose();
        if self.depth == Depth::Parts && !matches!(tree.shape, Shape::Primitive(_)) {
            meeting.rounding += obstacle.rounding();
            return match &tree.shape {
                Shape::Group(group) => {
                    self.meet_group(meeting, &placement, tree, group, view.origin)
                }
                _ => self.meet_parts(meeting, &placement, tree, view.origin),
            };
        }
        let (cover, reach) = (meeting.cover, self.widest(meeting, 0) + obstacle.radii.outer);
        for block in 0..cover.blocks() {
            for link in cover.near(block, &placement, (&view.core, reach), meeting.live) {
                let slack = self.slack(meeting, [0, cover.links[link].link]);
                let slack = slack.grown(obstacle.radii.outer, obstacle.radii.inner);
                for (place, own) in cover.links[link].geometries.iter().enumerate() {
                    loop {
                        count(Stage::Balls, 1);
                        let verdict = placement.against_box(
                            own,
                            &view.core,
                            slack,
                            meeting.live & self.limits.live,
                        );
                        if verdict.is_clear() {
                            break;
                        }
                        let (verdict, other) = (
                            verdict.gap_less(obstacle.radii.outer),
                            Other::Box(view.core, obstacle.radii),
                        );
                        let found = Found {
                            verdict,
                            shape: [link, place],
                            viewer_link: 0,
                            other,
                            overshoot: 0.0,
                        };
                        if !self.report(meeting, found, &Parts::default())? {
                            break;
                        }
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn meet_group(
        &mut self,
        meeting: &Meeting,
        placement: &P::Placement,
        tree: &'a Tree,
        group: &'a Group,
        origin: DVec3,
    ) -> ControlFlow<()> {
        let (ball, reach) = (&meeting.cover.ball, self.widest(meeting, 0));
        let around = vectorized!(self.simd, placement.widened().place(&ball.centre).around());
        let shift = (origin - tree.origin).as_vec3a();
        let probe = Aabb { min: around.min + shift, max: around.max + shift }
            .grown((ball.outer + reach + FEW * shift.abs().max_element()).into());
        group.boxes.near(probe, 0.0, &mut |item, _| {
            let member = &group.members[item as usize];
            self.meet_tree(Meeting { ..*meeting }, placement, &member.tree, &member.pose, origin)
                .map_continue(|()| 0.0)
        })
    }

    /// Whether some movers of a packet all stay outside a mesh or a cloud, by more than `reach`.
    /// That is usual in a room, where it saves a descent and a ray for each.
    #[inline(never)]
    fn is_far_outside(
        &self,
        tree: &Tree,
        obstacle: &Obstacle,
        view: &View,
        (packet, movers): (&Packet, LaneSet),
        reach: f32,
    ) -> bool {
        vectorized!(self.simd, {
            let ball = packet.ball(self.simd, movers);
            let reach =
                reach * (1.0 + FEW) + obstacle.rounding() + LAST_STEPS * STEP * ball.reach();
            let poses = Poses::splat(
                self.simd,
                &Affine3A { matrix3: obstacle.rotation, translation: Vec3A::ZERO },
            );
            for tree in surfaces(tree).into_iter().flatten() {
                if AmongParts::new(tree, &poses, view.origin).may_reach(&ball, reach, 1) {
                    return false;
                }
            }
            tree.solid().is_none()
                || !self.looks_inside
                || !tree.encloses(view.origin + (obstacle.rotation * ball.centre).as_dvec3())
        })
    }

    /// Looks for a deep hit with each of some movers, before any is taken through a near miss.
    #[inline(never)]
    fn dive(
        &mut self,
        slot: u32,
        obstacle: &Obstacle,
        view: &View,
        first: usize,
        movers: LaneSet,
    ) -> ControlFlow<()> {
        let body = self.listing.scene.body(slot);
        let Some(tree) = body.geometry() else { return ControlFlow::Continue(()) };
        vectorized!(self.simd, {
            for mover in bits(movers.0).map(|lane| (first + lane) as u32) {
                let (live, mut cover, mut room) =
                    (self.placed.moving([NONE, mover], self.limits.live), None, None);
                let viewer = (Viewer::Resting(slot), body.kin, body.padding);
                let Some(mut meeting) = self.meeting(viewer, mover, live, &mut cover) else {
                    continue;
                };
                meeting.rounding += obstacle.rounding();
                let poses =
                    self.placed.placement(mover, &mut room).rotated(&obstacle.rotation).widened();
                let among = AmongParts::new(tree, &poses, view.origin);
                for (link, ours) in meeting.cover.links.iter().enumerate() {
                    for (place, own) in ours.geometries.iter().enumerate() {
                        count(Stage::Balls, 1);
                        let hit = among.sure_hits(
                            own,
                            self.slack(&meeting, [0, ours.link]),
                            live & self.limits.live,
                        );
                        if hit != 0 {
                            let (verdict, other) =
                                (Verdict::hit(hit), Other::Parts(tree, view.origin));
                            let found = Found {
                                verdict,
                                shape: [link, place],
                                viewer_link: 0,
                                other,
                                overshoot: 0.0,
                            };
                            self.report(&meeting, found, &Parts::default())?;
                        }
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// A body that stays clear of a mesh's triangles and lids is outside it all the way, or inside.
    #[inline(never)]
    fn meet_parts(
        &mut self,
        meeting: &Meeting,
        placement: &P::Placement,
        tree: &'a Tree,
        origin: DVec3,
    ) -> ControlFlow<()> {
        vectorized!(self.simd, {
            let (cover, poses) = (meeting.cover, placement.widened());
            let (reach, bare) =
                (self.widest(meeting, 0), Slack { inner: -VAST, ..meeting.slack(0.0) });
            let mut near = [None; 2];
            for (near, tree) in near.iter_mut().zip(surfaces(tree)) {
                if let Some(tree) = tree {
                    let among = AmongParts::new(tree, &poses, origin);
                    *near = among.may_reach(&cover.ball, reach, meeting.live).then_some(among);
                }
            }
            let start = poses.lane(0);
            let encloses =
                |point| tree.encloses(origin + start.transform_point3a(point).as_dvec3());
            let is_far = near.iter().all(Option::is_none);
            let may_be_inside = self.looks_inside
                && tree.solid().is_some()
                && (!is_far || encloses(cover.ball.centre));
            if is_far && !may_be_inside {
                return ControlFlow::Continue(());
            }
            for (link, ours) in cover.links.iter().enumerate().rev() {
                let parties = [
                    self.party(meeting.viewer, 0),
                    self.listing.party(meeting.movers[1], ours.link),
                ];
                let Some(pair) = self.listing.pair(parties, &self.limits.filter) else { continue };
                for (place, own) in ours.geometries.iter().enumerate() {
                    loop {
                        count(Stage::Balls, 1);
                        let (mut verdict, mut parts) = (Verdict::CLEAR, Parts::default());
                        let live = meeting.live & self.limits.live;
                        for (is_lids, among) in [false, true].into_iter().zip(&near) {
                            let Some(among) = among.as_ref().filter(|_| verdict.hit == 0) else {
                                continue;
                            };
                            let mut of_lids = Parts::default();
                            let (slack, listed) = if is_lids {
                                (bare, &mut of_lids)
                            } else {
                                (meeting.slack(pair.margin as f32), &mut parts)
                            };
                            let found = among.against(own, slack, live, listed);
                            if is_lids { parts.hard |= found.open } else { verdict = found }
                        }
                        if may_be_inside
                            && verdict.hit == 0
                            && (own.seeds.is_empty() || own.seeds.iter().copied().any(encloses))
                        {
                            parts.hard |= 1 & live;
                        }
                        verdict.open |= parts.hard;
                        if verdict.is_clear() {
                            break;
                        }
                        let other = Other::Parts(tree, origin);
                        let found = Found {
                            verdict,
                            shape: [link, place],
                            viewer_link: 0,
                            other,
                            overshoot: 0.0,
                        };
                        if !self.report(meeting, found, &parts)? {
                            break;
                        }
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }
}

/// A mesh's triangles or a cloud's points, and the lids that close a mesh.
#[inline(always)]
fn surfaces(tree: &Tree) -> [Option<&Tree>; 2] {
    [Some(tree), tree.solid().and_then(|solid| solid.caps.as_deref())]
}

/// A verdict on one shape of a meeting's mover.
struct Found<'a> {
    verdict: Verdict,
    shape: [usize; 2],
    viewer_link: u32,
    other: Other<'a>,
    overshoot: f32,
}
