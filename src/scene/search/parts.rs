//! A mover's cover against a mesh or a cloud.

use super::{Found, Meeting, Other, PairSearch, PlacedMovers, Viewer};
use crate::math::Poses;
use crate::math::lanes::LaneSet;
use crate::math::rounding::{FEW, LAST_STEPS, STEP, VAST};
use crate::robot::{
    AmongParts, BallVerdict, LinkCover, Obstacle, Parts, Placement, STARTS, Slack, View,
};
use crate::scene::broad_phase::Packet;
use crate::scene::work::{Stage, count};
use crate::shape::Tree;
use crate::vectorized;
use fearless_simd::Simd;
use glam::{Affine3A, DVec3, Vec3A};
use std::ops::ControlFlow;

impl<'a, S: Simd, P: PlacedMovers<S>> PairSearch<'_, 'a, '_, S, P> {
    /// Whether some movers of a packet all stay outside a mesh or a cloud, by more than `reach`.
    /// That is usual in a room, where it saves a descent and a ray for each.
    #[inline(never)]
    pub(super) fn is_far_outside(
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

    /// A body that stays clear of a mesh's triangles and lids is outside it all the way, or inside.
    #[inline(never)]
    pub(super) fn meet_parts(
        &mut self,
        meeting: &Meeting,
        placement: &P::Placement,
        tree: &'a Tree,
        origin: DVec3,
    ) -> ControlFlow<()> {
        vectorized!(self.simd, {
            let cover = meeting.cover;
            // A held mesh is always near the links that may touch it.
            let is_tested = |ours: &LinkCover| self.pair(meeting, [0, ours.link]).is_some();
            if matches!(meeting.viewer, Viewer::Mover(_)) && !cover.links.iter().any(is_tested) {
                return ControlFlow::Continue(());
            }
            let (reach, bare) =
                (self.widest(meeting, 0), Slack { inner: -VAST, ..meeting.slack(0.0) });
            let mut near = [None; 2];
            for (near, tree) in near.iter_mut().zip(surfaces(tree)) {
                if let Some(tree) = tree {
                    let among = AmongParts::new(tree, placement, origin);
                    *near = among.may_reach(&cover.ball, reach, meeting.live).then_some(among);
                }
            }
            let start = placement.pose(0);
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
                let Some(pair) = self.pair(meeting, [0, ours.link]) else { continue };
                for (place, own) in ours.geometries.iter().enumerate() {
                    loop {
                        count(Stage::Balls, 1);
                        let (mut verdict, mut parts) = (BallVerdict::CLEAR, Parts::default());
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
                            if is_lids {
                                parts.hard |= found.open | of_lids.hard
                            } else {
                                verdict = found
                            }
                        }
                        if may_be_inside
                            && verdict.hit == 0
                            && (own.seeds.is_empty() || own.seeds.iter().copied().any(encloses))
                        {
                            parts.hard |= 1 & live;
                        }
                        verdict.open |= parts.hard;
                        // An overlap that is let pass may take a thin piece inside, far from any triangle.
                        if pair.margin < 0.0 && tree.solid().is_some() && verdict.open != 0 {
                            parts.hard |= live & STARTS & (STARTS << verdict.open.trailing_zeros());
                            verdict.open |= parts.hard;
                        }
                        if verdict.is_clear() {
                            break;
                        }
                        let other = Other::Parts(tree, origin);
                        let found = Found::at_obstacle(verdict, [link, place], other);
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
