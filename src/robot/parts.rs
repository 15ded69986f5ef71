//! Balls against the triangles of a mesh or the points of a cloud, down its own tree.

use super::ball::{Ball, HOLLOW};
use super::descent::{BallDescent, Coverage};
use super::geometry::{CLUSTER, Geometry};
use super::instants::{STARTS, Tally, signed_square};
use super::piece::Piece;
use super::placement::{BallVerdict, Lanes16, Placement, Slack};
use super::rounded_box::RoundedBox;
use crate::math::lanes::LaneSet;
use crate::math::rounding::FEW;
use crate::math::{Floats, Poses, WIDE};
use crate::shape::{Leaves, Tree};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::ControlFlow;

/// Past this many open parts, the exact engine is quicker than the pieces.
const MAX_PARTS: usize = 32;

/// Likewise past this many leaves of a fine mesh or a dense cloud: at one instant, and along a motion.
const MAX_LEAVES: [u32; 2] = [3, 16];

/// What the balls leave open against one tree.
#[derive(Default)]
pub struct Parts {
    /// Slots, each with its intervals.
    pub open: ArrayVec<(u32, Lanes16), MAX_PARTS>,
    /// Intervals with parts that are not listed.
    pub hard: Lanes16,
}

/// Something convex and at rest, for the pieces.
pub struct Target {
    pub piece: Piece,
    /// What is within this of the piece's core is surely in the obstacle.
    pub inner: f32,
}

impl Target {
    /// One part of a mesh or a cloud, about `origin`.
    #[inline(always)]
    pub fn part(tree: &Tree, slot: u32, origin: DVec3) -> Self {
        match tree.leaves() {
            Some(Leaves::Triangles(mesh)) => {
                let corners = mesh.triangle(slot, tree.origin).map(|it| (it - origin).as_vec3a());
                let reach = corners[0].abs().max(corners[1].abs()).max(corners[2].abs());
                Self { piece: Piece::triangle(corners, FEW * reach.max_element()), inner: HOLLOW }
            }
            Some(Leaves::Elements(cloud)) => {
                let (element, centre) = cloud.element(slot, tree.origin);
                let (half, radius) = (element.half.x as f32, element.radius as f32);
                let rounding = FEW * (half + radius);
                let core = RoundedBox::centred((centre - origin).as_vec3a(), half);
                Self {
                    piece: Piece::rounded_box(core, radius + rounding),
                    inner: radius - rounding,
                }
            }
            None => unreachable!("only meshes and clouds have parts"),
        }
    }
}

/// A body's poses in the lane coordinates of a mesh or a cloud.
#[derive(Clone, Copy)]
pub struct AmongParts<'t, S: Simd> {
    tree: &'t Tree,
    poses: Poses<S>,
    rounding: f32,
    max_leaves: u32,
    coverage: Coverage,
}

impl<'t, S: Simd> AmongParts<'t, S> {
    /// `placement` is on the tree's axes, about `origin`.
    #[inline(always)]
    pub fn new<P: Placement<S>>(tree: &'t Tree, placement: &P, origin: DVec3) -> Self {
        let shift = (origin - tree.origin).as_vec3a();
        Self {
            tree,
            poses: placement.widened().shifted(&shift),
            rounding: FEW * shift.abs().max_element(),
            max_leaves: MAX_LEAVES[P::ENDS - 1],
            coverage: if P::ENDS == 1 { Coverage::Still } else { Coverage::Chords },
        }
    }

    /// False if the ball is proved to stay more than `reach` from every part.
    #[inline(always)]
    pub fn may_reach(&self, ball: &Ball, reach: f32, live: Lanes16) -> bool {
        let radius = ball.outer + reach + self.rounding;
        let mut descent =
            BallDescent::new(self.tree, self.poses.place(&ball.centre), radius, self.coverage);
        loop {
            let ControlFlow::Continue(next) = descent.next(live, ball.outer) else { return true };
            let Some((_, lanes, leaf)) = next else { return false };
            let mut open = 0;
            for lane in lanes {
                let [lower, _] = leaf.distances(lane, descent.track.points);
                open |= descent.track.open(lower, radius + leaf.radii[0].lane(lane));
            }
            if open & live != 0 {
                return true;
            }
        }
    }

    /// Some instants at which a ball surely hits a part. `reach` is the margin less the rounding.
    #[inline(always)]
    pub fn sure_hits(&self, ball: &Ball, reach: f32, live: Lanes16) -> Lanes16 {
        let (centres, radius) =
            (self.poses.place(&ball.centre), ball.inner + reach - self.rounding);
        if radius <= 0.0 {
            return 0;
        }
        let coverage =
            if self.coverage == Coverage::Still { Coverage::Still } else { Coverage::Instants };
        let mut descent = BallDescent::new(self.tree, centres, radius, coverage);
        for _ in 0..self.max_leaves / 2 {
            let ControlFlow::Continue(Some((_, lanes, leaf))) = descent.next(live, 0.0) else {
                break;
            };
            let mut hit = 0;
            for lane in lanes {
                let reach = signed_square(radius + leaf.radii[1].lane(lane));
                hit |= leaf.distances(lane, centres)[1].simd_lt(reach).to_bitmask() as Lanes16;
            }
            if hit & live != 0 {
                return hit & live;
            }
        }
        0
    }

    #[inline(always)]
    pub fn against(
        &self,
        own: &Geometry,
        slack: Slack,
        live: Lanes16,
        parts: &mut Parts,
    ) -> BallVerdict {
        let (slack, balls) = (slack.grown(self.rounding, -self.rounding), &own.balls);
        let (mut worst, mut leaves) = (BallVerdict::CLEAR, 0);
        for cluster in &own.clusters {
            let centres = self.poses.place(&cluster.ball.centre);
            let mut descent = BallDescent::new(
                self.tree,
                centres,
                cluster.ball.outer + slack.outer,
                self.coverage,
            );
            let mut tracks = ArrayVec::<_, CLUSTER>::new();
            while let ControlFlow::Continue(Some((first, lanes, leaf))) =
                descent.next(live & !parts.hard, 0.0)
            {
                leaves += 1;
                if leaves > self.max_leaves {
                    parts.hard = live & STARTS;
                    return worst;
                }
                let (mut near, mut hit) = (LaneSet(0), 0);
                for lane in lanes {
                    let [lower, upper] = leaf.distances(lane, centres);
                    let radii =
                        leaf.slack(lane, slack).grown(cluster.ball.outer, cluster.ball.inner);
                    near.0 |=
                        u8::from(descent.track.open(lower, radii.outer) & live & !parts.hard != 0)
                            << lane;
                    hit |= upper.simd_lt(signed_square(radii.inner)).to_bitmask() as Lanes16;
                }
                if hit & live != 0 {
                    return BallVerdict::hit(hit & live);
                }
                if tracks.is_empty() && !near.is_empty() {
                    for ball in cluster.balls.clone() {
                        tracks.push(self.poses.track(balls, ball));
                    }
                }
                for lane in near {
                    let (mut tally, slack) = (Tally::new(centres.simd()), leaf.slack(lane, slack));
                    for (ball, track) in (cluster.balls.start..).zip(&tracks) {
                        let radii = slack.grown(balls.outer[ball % WIDE], balls.inner[ball % WIDE]);
                        tally.add(track, leaf.distances(lane, track.points), radii);
                    }
                    let verdict =
                        tally.verdict(own.radius, slack, live).gap_less(leaf.radii[0].lane(lane));
                    if verdict.hit != 0 {
                        return verdict;
                    }
                    if verdict.open != 0 {
                        parts.add(first + lane as u32, verdict.open, verdict.gap < worst.gap);
                        let open = worst.open | verdict.open;
                        worst = BallVerdict {
                            open,
                            ..if verdict.gap < worst.gap { verdict } else { worst }
                        };
                    }
                }
            }
        }
        worst
    }
}

impl Parts {
    /// The deepest part is kept first.
    #[inline(always)]
    fn add(&mut self, slot: u32, open: Lanes16, is_deepest: bool) {
        let place = self.open.iter().position(|part| part.0 == slot).unwrap_or(self.open.len());
        if place == MAX_PARTS {
            self.hard |= self.open.iter().fold(open, |all, part| all | part.1);
            self.open[MAX_PARTS - 1] = (slot, open);
        } else if place == self.open.len() {
            self.open.push((slot, open));
        } else {
            self.open[place].1 |= open;
        }
        if is_deepest {
            self.open.swap(0, place.min(MAX_PARTS - 1));
        }
    }
}
