//! How a query asks for a descent, and the order that it gets.

use super::descent::descend;
use super::dive::dive;
use super::frame::{Frame, Movement};
use super::rounds::rounds;
use super::visit::{Bottom, Cutoff, Slots, Visit, Walked, outcome};
use super::{APART, Fence, Mode, Pair, Role, SLIDING, SWEPT, TOUCHING};
use crate::motion::TaylorModel;
use crate::with_simd;
use glam::DVec3;
use std::ops::ControlFlow;

/// A sample of a tree that depends on nothing else: every other child of the lowest nodes.
#[derive(Clone, Copy, Default)]
pub struct Share {
    /// This many levels from the root keep all their children.
    pub whole_levels: u32,
    pub most_halvings: u32,
}

impl Share {
    pub const ALL: Self = Self { whole_levels: 0, most_halvings: 0 };
}

/// What a descent takes in, beside its cut-off.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    movement: Movement,
    share: Share,
    fences: &'a [Fence],
    bottom: Bottom,
}

impl Pair<'_> {
    /// Visits the parts that may be within `cutoff` of each other, roughly nearest first.
    #[inline(always)]
    pub fn walk(&self, cutoff: f64, visit: impl FnMut(Slots) -> ControlFlow<(), Cutoff>) -> Walked {
        self.walk_share(cutoff, Share::ALL, visit)
    }

    /// Likewise for a share of the host's parts.
    #[inline(always)]
    pub fn walk_share(
        &self,
        cutoff: f64,
        share: Share,
        mut visit: impl FnMut(Slots) -> ControlFlow<(), Cutoff>,
    ) -> Walked {
        if self.host.tree.hierarchy.height == 0 {
            return outcome(visit([0, 0]).map_continue(drop));
        }
        let scope = Scope { share, ..Scope::default() };
        if self.is_round(cutoff) {
            self.descend::<APART>(cutoff, scope, &mut visit)
        } else if share.most_halvings == 0 && self.are_meshes() {
            self.dive(cutoff, &mut visit)
        } else {
            self.descend::<TOUCHING>(cutoff, scope, &mut visit)
        }
    }

    /// As `walk`, for a cut-off that will shrink to the least distance. It may leave out parts that a
    /// fence shuts out. Fences are in the host's frame.
    #[inline(always)]
    pub fn walk_nearest(
        &self,
        cutoff: f64,
        fences: &[Fence],
        mut visit: impl FnMut(Slots) -> ControlFlow<(), Cutoff>,
    ) -> Walked {
        if fences.is_empty() && self.is_round(cutoff) && self.are_meshes() {
            return self.rounds(cutoff, &mut visit);
        }
        if fences.is_empty() || self.host.tree.hierarchy.height == 0 {
            return self.walk(cutoff, visit);
        }
        self.descend::<APART>(cutoff, Scope { fences, ..Scope::default() }, &mut visit)
    }

    #[inline(always)]
    fn are_meshes(&self) -> bool {
        self.visitor.tree.stored_triangles().is_some()
            && self.host.tree.stored_triangles().is_some()
    }

    /// Whether the space within `cutoff` of the parts is rounded, so that separating axes fit it loosely.
    #[inline(always)]
    fn is_round(&self, cutoff: f64) -> bool {
        cutoff > 1e3 * self.tolerance.accuracy
            || self.host.tree.is_round()
            || self.visitor.tree.is_round()
    }

    /// Likewise over an interval in which either body moves, in the host's frame.
    pub fn walk_swept(
        &self,
        cutoff: f64,
        taylor: &TaylorModel,
        mover: Role,
        bottom: Bottom,
        visit: &mut Visit,
    ) -> Walked {
        if self.host.tree.hierarchy.height == 0 {
            return outcome(visit([0, 0]).map_continue(drop));
        }
        let movement = Movement::of_model(taylor, self.host.tree.origin, mover);
        self.descend::<SWEPT>(cutoff, Scope { movement, bottom, ..Scope::default() }, visit)
    }

    /// Visits the parts that may come within `room` as the visitor slides by `way`, roughly the first
    /// first. The cut-offs are shares of the way.
    pub fn walk_sliding(
        &self,
        way: DVec3,
        room: f64,
        cutoff: f64,
        visit: &mut Visit,
    ) -> ControlFlow<()> {
        if self.host.tree.hierarchy.height == 0 {
            return visit([0, 0]).map_continue(drop);
        }
        let midway = Self { placement: self.placement.shifted(0.5 * way), ..*self };
        let scope = Scope { movement: Movement::sliding(0.5 * way, room), ..Scope::default() };
        midway.descend::<SLIDING>(cutoff, scope, visit).flow()
    }

    fn dive(&self, cutoff: f64, visit: &mut Visit) -> Walked {
        with_simd!(simd => dive(simd, Frame::new(self, Movement::default(), 0), cutoff, visit))
    }

    fn rounds(&self, cutoff: f64, visit: &mut Visit) -> Walked {
        with_simd!(simd => rounds(simd, Frame::new(self, Movement::default(), 0), cutoff, visit))
    }

    fn descend<const MODE: Mode>(&self, cutoff: f64, scope: Scope, visit: &mut Visit) -> Walked {
        let Scope { movement, share, fences, bottom } = scope;
        with_simd!(simd => {
            let halved = self.host.tree.hierarchy.height.saturating_sub(share.whole_levels).min(share.most_halvings);
            let mut frame = Frame::new(self, if MODE < SWEPT { Movement::default() } else { movement }, halved);
            frame.fences = fences;
            frame.is_round = self.is_round(if MODE == SLIDING { 0.0 } else { cutoff });
            descend::<_, MODE>(simd, frame, cutoff, bottom, visit)
        })
    }
}
