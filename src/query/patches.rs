//! The nearest points of two meshes that have patches.
//!
//! No triangles of two patches are nearer than their hulls. So where the nearest of all hulls have
//! their nearest points on true triangles, those are the answer. Otherwise a patch is divided.

use super::nearest::NearestParts;
use crate::convex::{Goal, Hull, Separation};
use crate::math::Pose;
use crate::shape::{Subpatch, Tree};
use crate::walk::{Pair, Slots, Walked};
use crate::with_simd;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use glam::DVec3;
use std::ops::ControlFlow;

/// By so many hulls' distances, a descent would have been done twice.
const MAX_MEASURED: usize = 48;
/// A flat side of many triangles is better left to the descent.
const MAX_WAITING: usize = 64;

/// A piece of the host and one of the visitor.
#[derive(Clone, Copy)]
struct Couple {
    pieces: [Subpatch; 2],
    /// Of their hulls. Until they are measured, it has only a lower bound and a likely normal.
    separation: Separation,
    is_measured: bool,
}

struct Search<'a, S> {
    simd: S,
    trees: [&'a Tree; 2],
    poses: [&'a Pose; 2],
    /// Hulls that are `near` may touch.
    goal: Goal,
    waiting: ArrayVec<Couple, MAX_WAITING>,
    measured: usize,
    walked: Walked,
}

impl Pair<'_> {
    /// As `nearest_parts`, unless only a descent can tell.
    #[inline(always)]
    pub(super) fn nearest_patches(&self, cutoff: f64) -> Option<NearestParts> {
        let (trees, accuracy) =
            ([self.host.tree, self.visitor.tree], self.tolerance.sole_accuracy());
        let pieces = [trees[0].whole_piece()?, trees[1].whole_piece()?];
        let goal = Goal { near: self.tolerance.touch + accuracy, far: cutoff, accuracy };
        with_simd!(simd => {
            let (poses, waiting) = ([&Pose::IDENTITY, &self.placement], ArrayVec::new());
            Search { simd, trees, poses, goal, waiting, measured: 0, walked: Walked::Apart }.run(pieces)
        })
    }
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn run(&mut self, pieces: [Subpatch; 2]) -> Option<NearestParts> {
        let separation =
            Separation { lower: 0.0, distance: 0.0, point_a: DVec3::ZERO, normal: DVec3::ZERO };
        let mut next = Some(Couple { pieces, separation, is_measured: false });
        while let Some(couple) = next {
            match couple.is_measured.then(
                #[inline(always)]
                || self.on_triangles(&couple),
            ) {
                None => self.measure(&couple)?,
                Some(ControlFlow::Break(side)) => self.divide(&couple, side)?,
                Some(ControlFlow::Continue(slots)) => {
                    return Some((self.walked, Some((slots, couple.separation))));
                }
            }
            next = self.take_nearest();
        }
        Some((self.walked, None))
    }

    #[inline(always)]
    fn wait(&mut self, couple: Couple) -> Option<()> {
        if couple.separation.lower > self.goal.far {
            return Some(());
        }
        self.waiting.try_push(couple).ok()
    }

    /// Of those that tie, one that is measured may end the search.
    #[inline(always)]
    fn take_nearest(&mut self) -> Option<Couple> {
        let lead = 0.1 * self.goal.accuracy;
        let key = |it: &Couple| it.separation.lower - if it.is_measured { lead } else { 0.0 };
        let keys = self.waiting.iter().map(key).enumerate();
        let (place, _) = keys.reduce(|best, next| if next.1 <= best.1 { next } else { best })?;
        self.waiting.swap_pop(place)
    }

    #[inline(always)]
    fn measure(&mut self, couple: &Couple) -> Option<()> {
        self.measured += 1;
        if self.measured > MAX_MEASURED {
            return None;
        }
        let (a, b) = (self.hull(couple.pieces[0], 0), self.hull(couple.pieces[1], 1));
        let guess = couple.separation.has_normal().then_some(couple.separation.normal);
        let Some((separation, _)) = a.nearest(b, self.goal, guess) else { return Some(()) };
        self.wait(Couple { separation, is_measured: true, ..*couple })
    }

    #[inline(always)]
    fn hull(&self, piece: Subpatch, side: usize) -> Hull<'_, S> {
        let (tree, pose) = (self.trees[side], self.poses[side]);
        match piece {
            Subpatch::Patch(place) => Hull::Polytope(tree.patch(place).hull.at(
                self.simd,
                &pose.rotation,
                pose.position,
                1.0,
            )),
            Subpatch::Triangle(slot) => Hull::Part(tree.part(slot, Some(pose)).core),
        }
    }

    #[inline(always)]
    fn is_sure(&self, Separation { lower, distance, .. }: &Separation) -> bool {
        *lower > self.goal.near && distance - lower <= self.goal.accuracy
    }

    /// The triangles at the hulls' nearest points, or else the side to divide.
    #[inline(always)]
    fn on_triangles(
        &self,
        Couple { pieces, separation, .. }: &Couple,
    ) -> ControlFlow<usize, Slots> {
        let radius = |side: usize| match pieces[side] {
            Subpatch::Patch(place) => self.trees[side].patch(place).hull.radius,
            Subpatch::Triangle(_) => 0.0,
        };
        let larger = usize::from(radius(1) > radius(0));
        if !self.is_sure(separation) {
            return ControlFlow::Break(larger);
        }
        let points = [separation.point_a, self.poses[1].unapply(separation.point_b())];
        let mut slots = [0; 2];
        for side in [larger, 1 - larger] {
            slots[side] = match pieces[side] {
                Subpatch::Triangle(slot) => slot,
                Subpatch::Patch(_) => {
                    match self.trees[side].slot_at(points[side], self.goal.accuracy) {
                        Some(slot) => slot,
                        None => return ControlFlow::Break(side),
                    }
                }
            };
        }
        ControlFlow::Continue(slots)
    }

    /// The plane between the hulls bounds each new couple's distance.
    #[inline(always)]
    fn divide(&mut self, couple: &Couple, side: usize) -> Option<()> {
        let Couple { mut pieces, separation, .. } = *couple;
        let Subpatch::Patch(place) = pieces[side] else { return None };
        if separation.lower <= self.goal.near {
            self.walked = Walked::Finished;
        }
        let (is_sure, ways) = (self.is_sure(&separation), [separation.normal, -separation.normal]);
        let kept = self.hull(pieces[1 - side], 1 - side).most_height(ways[1 - side]);
        let divisions = &self.trees[side].patch(place).pieces;
        if divisions.is_empty() {
            return None;
        }
        for &piece in divisions {
            let gap = -kept - self.hull(piece, side).most_height(ways[side]) - self.goal.near;
            let lower = if is_sure { separation.lower.max(gap) } else { separation.lower };
            pieces[side] = piece;
            self.wait(Couple {
                pieces,
                separation: Separation { lower, ..separation },
                is_measured: false,
            })?;
        }
        Some(())
    }
}
