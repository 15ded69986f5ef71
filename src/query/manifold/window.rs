//! The parts of a pair that are near each other, and that given planes do not keep far apart.

use crate::convex::{Convex, Core, Part};
use crate::math::lanes::LANES;
use crate::math::{Bounds, Pose, Vectors};
use crate::shape::Tree;
use crate::tree::{Aabbs, SLACK, search};
use crate::walk::Pair;
use crate::with_simd;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::ControlFlow;

/// Enough planes for a link among a few rough walls.
pub const MAX_GAPS: usize = 32;

/// A direction from the host to the guest, in the host's frame, and the widest gap along it.
pub type Gaps = ArrayVec<(DVec3, f64), MAX_GAPS>;

type Visit<'v> = dyn FnMut(&Part) -> ControlFlow<()> + 'v;

/// A region of a tree's frame.
struct Window {
    /// Parts are within `reach` of this, if there is one.
    bounds: Option<Bounds>,
    reach: f64,
    /// Directions, each with a height that a part's lowest point is at or under.
    ceilings: Gaps,
}

impl Part {
    /// Nothing for a half-space.
    fn bounds(&self) -> Option<Bounds> {
        let core = match self.core {
            Core::Triangle(corners) => corners.into_iter().fold(Bounds::EMPTY, Bounds::with),
            _ if self.core.plane().is_some() => return None,
            Core::Posed { half, pose, .. } => Bounds::centred(DVec3::ZERO, half).posed(&pose),
        };
        Some(core.grown(DVec3::splat(self.radius)))
    }

    pub(super) fn may_be_within(&self, other: &Bounds, reach: f64) -> bool {
        self.bounds().is_none_or(|own| {
            (own.min - other.max).max(other.min - own.max).max(DVec3::ZERO).length() <= reach
        })
    }

    /// How far it goes along a unit direction.
    pub(super) fn height(&self, direction: DVec3) -> f64 {
        match self.core.plane() {
            Some(_) => f64::INFINITY,
            None => self.core.support(direction).dot(direction) + self.radius,
        }
    }
}

impl Pair<'_> {
    /// Visits the guest's parts, in the host's frame, that may be within `reach` and `gaps` of the host.
    pub(super) fn guest_parts(
        &self,
        reach: f64,
        gaps: &Gaps,
        visit: &mut Visit,
    ) -> ControlFlow<()> {
        let (host, placement) = (self.host.tree, &self.placement);
        let ceiling = |&(direction, gap): &(DVec3, f64)| {
            let top = (host.support(direction) - placement.position).dot(direction);
            (placement.unrotate(direction), top + gap)
        };
        let bounds = Some(host.bounds.posed(&placement.relative(&Pose::IDENTITY)));
        Window { bounds, reach, ceilings: gaps.iter().map(ceiling).collect() }
            .visit(self.guest.tree, &mut |part| visit(&part.moved(placement)))
    }

    /// Likewise the host's parts, for one of the guest's.
    pub(super) fn host_parts(
        &self,
        guest: &Part,
        reach: f64,
        gaps: &Gaps,
        visit: &mut Visit,
    ) -> ControlFlow<()> {
        let ceilings = match guest.core.plane() {
            Some((normal, origin)) => Gaps::from_iter([(normal, origin.dot(normal) + reach)]),
            None => gaps.iter().map(|&(way, gap)| (-way, guest.height(-way) + gap)).collect(),
        };
        Window { bounds: guest.bounds(), reach, ceilings }.visit(self.host.tree, visit)
    }
}

impl Window {
    fn holds(&self, part: &Part) -> bool {
        self.ceilings.iter().all(|&(up, height)| -part.height(-up) <= height)
            && self.bounds.is_none_or(|bounds| part.may_be_within(&bounds, self.reach))
    }

    fn visit(&self, tree: &Tree, visit: &mut Visit) -> ControlFlow<()> {
        let mut visit_slot = |slot: u32| {
            let part = tree.part(slot, None);
            if self.holds(&part) { visit(&part) } else { ControlFlow::Continue(()) }
        };
        if tree.hierarchy.height == 0 {
            return visit_slot(0);
        }
        let slack = SLACK * tree.span;
        let (bounds, reach) = (self.bounds.unwrap_or(tree.bounds), (self.reach + slack) as f32);
        with_simd!(simd => {
            let probe = Aabbs::splat(simd, bounds.shifted(-tree.origin).to_aabb());
            search(
                simd,
                &tree.hierarchy,
                f32::MIN_POSITIVE,
                #[inline(always)]
                |_, boxes| {
                    let mut beyond = boxes.distances(&probe, false) - reach;
                    for &(up, height) in &self.ceilings {
                        let lanes = Vectors::splat(simd, up.as_vec3a());
                        let [x, y, z] = boxes.min.times(lanes).min(boxes.max.times(lanes)).0;
                        let above = x + y + z - (height - tree.origin.dot(up) + slack) as f32;
                        beyond = beyond.max(above);
                    }
                    beyond
                },
                #[inline(always)]
                |leaf, _| {
                    let mut slots = tree.leaf_lanes(leaf).map(|lane| leaf * LANES as u32 + lane as u32);
                    slots.try_for_each(&mut visit_slot).map_continue(|()| f32::MIN_POSITIVE)
                },
            )
        })
    }
}
