//! How a query asks for a descent.

use super::descent::descend;
use super::frame::Frame;
use super::{APART, Mode, Pair, SWEPT, TOUCHING};
use crate::convex::Form;
use crate::motion::Drift;
use crate::shape::{Shape, Tree};
use crate::with_simd;
use glam::DVec3;
use std::ops::ControlFlow;

/// A part of the host and a part of the guest.
pub type Slots = [u32; 2];

/// Gets each pair of parts that may be within the cut-off, and gives the new cut-off.
pub(super) type Visit<'v> = dyn FnMut(Slots) -> ControlFlow<(), Cutoff> + 'v;

pub struct Cutoff {
    pub distance: f64,
    /// From the host to the guest between the nearest parts so far: a likely separating axis. Or zero.
    pub normal: DVec3,
}

impl From<f64> for Cutoff {
    #[inline(always)]
    fn from(distance: f64) -> Self {
        Self { distance, normal: DVec3::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walked {
    /// The outermost boxes are apart, so neither body holds the other.
    Apart,
    Finished,
    Stopped,
}

impl Pair<'_> {
    /// Visits the parts that may be within `cutoff` of each other, roughly nearest first.
    #[inline(always)]
    pub fn walk(
        &self,
        cutoff: f64,
        mut visit: impl FnMut(Slots) -> ControlFlow<(), Cutoff>,
    ) -> Walked {
        if self.host.tree.hierarchy.height == 0 {
            return outcome(visit([0, 0]).map_continue(drop));
        }
        if !self.is_round(cutoff) {
            self.descend::<TOUCHING>(cutoff, None, false, &mut visit)
        } else {
            self.descend::<APART>(cutoff, None, false, &mut visit)
        }
    }

    /// Whether the space within `cutoff` of the parts is rounded, so that separating axes fit it loosely.
    #[inline(always)]
    fn is_round(&self, cutoff: f64) -> bool {
        let is_round = |tree: &Tree| match &tree.shape {
            Shape::Primitive(primitive) => !matches!(primitive.form, Form::Box | Form::HalfSpace),
            Shape::Cloud(cloud) => !cloud.is_cubes,
            _ => false,
        };
        cutoff > 1e3 * self.tolerance.accuracy
            || is_round(self.host.tree)
            || is_round(self.guest.tree)
    }

    /// Likewise over an interval in which the host or the guest drifts, in the host's frame.
    /// A glance stops rather than open a tree.
    pub fn walk_swept(
        &self,
        cutoff: f64,
        drift: &Drift,
        guest_moves: bool,
        is_glance: bool,
        visit: &mut Visit,
    ) -> Walked {
        if self.host.tree.hierarchy.height == 0 {
            return outcome(visit([0, 0]).map_continue(drop));
        }
        self.descend::<SWEPT>(cutoff, Some((drift, guest_moves)), is_glance, visit)
    }

    fn descend<const MODE: Mode>(
        &self,
        cutoff: f64,
        drift: Option<(&Drift, bool)>,
        is_glance: bool,
        visit: &mut Visit,
    ) -> Walked {
        with_simd!(simd => {
            let frame = Frame::new(self, drift.filter(|_| MODE == SWEPT));
            descend::<_, MODE>(simd, frame, cutoff, self.is_round(cutoff), is_glance, visit)
        })
    }
}

#[inline(always)]
pub(super) fn outcome(flow: ControlFlow<()>) -> Walked {
    if flow.is_break() { Walked::Stopped } else { Walked::Finished }
}
