//! A mover's cover against another cover, a primitive or a group.

use super::{Depth, Found, Meeting, Other, PairSearch, PlacedMovers, Viewer};
use crate::math::Aabb;
use crate::math::rounding::FEW;
use crate::robot::{Cover, Obstacle, Parts, Placement, View};
use crate::scene::work::{Stage, count};
use crate::shape::{Group, Tree};
use crate::vectorized;
use fearless_simd::Simd;
use glam::DVec3;
use std::ops::ControlFlow;

impl<'a, S: Simd, P: PlacedMovers<S>> PairSearch<'_, 'a, '_, S, P> {
    /// What a robot holds is always near the links that may touch it, so its rules come before its balls.
    #[inline(always)]
    fn is_let_touch(&self, meeting: &Meeting, links: [u32; 2]) -> bool {
        meeting.is_self && self.pair(meeting, links).is_none()
    }

    /// `placements` are the viewer's and the mover's.
    #[inline(never)]
    pub(super) fn meet_cover(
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
                    let links = [theirs.link, ours.link];
                    let is_left_out = match tested {
                        Some(tested) => !tested.get(links.map(|link| link as usize)),
                        None => self.is_let_touch(meeting, links),
                    };
                    if is_left_out {
                        continue;
                    }
                    let slack = self.slack(meeting, links);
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

    /// `placement` is on the axes that the obstacle is posed on.
    #[inline(always)]
    pub(super) fn meet_obstacle(
        &mut self,
        meeting: &mut Meeting,
        placement: &P::Placement,
        tree: &'a Tree,
        obstacle: &Obstacle,
        view: &View,
    ) -> ControlFlow<()> {
        let placement = placement.rotated(&obstacle.rotation);
        meeting.frame.matrix3 *= obstacle.rotation.transpose();
        if self.depth == Depth::Parts && !tree.is_primitive() {
            meeting.rounding += obstacle.rounding();
            return match tree.as_group() {
                Some(group) => self.meet_group(meeting, &placement, tree, group, view.origin),
                None => self.meet_parts(meeting, &placement, tree, view.origin),
            };
        }
        let (cover, reach) = (meeting.cover, self.widest(meeting, 0) + obstacle.radii.outer);
        for block in 0..cover.blocks() {
            for link in cover.near(block, &placement, (&view.core, reach), meeting.live) {
                let links = [0, cover.links[link].link];
                if self.is_let_touch(meeting, links) {
                    continue;
                }
                let slack =
                    self.slack(meeting, links).grown(obstacle.radii.outer, obstacle.radii.inner);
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
                        let found = Found::at_obstacle(verdict, [link, place], other);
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
}
