//! What passes between a descent and its query.

use glam::DVec3;
use std::ops::ControlFlow;

/// A part of the host and a part of the visitor.
pub type Slots = [u32; 2];

/// Gets each pair of parts that may be within the cut-off, and gives the new cut-off.
pub(super) type Visit<'v> = dyn FnMut(Slots) -> ControlFlow<(), Cutoff> + 'v;

pub struct Cutoff {
    pub distance: f64,
    /// From the host to the visitor between the nearest parts so far: a likely separating axis. Or zero.
    pub normal: DVec3,
}

impl From<f64> for Cutoff {
    #[inline(always)]
    fn from(distance: f64) -> Self {
        Self { distance, normal: DVec3::ZERO }
    }
}

/// How far down a descent may go.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Bottom {
    #[default]
    Parts,
    /// It stops rather than open a tree.
    Roots,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walked {
    /// The outermost boxes are apart, so neither body holds the other.
    Apart,
    Finished,
    Stopped,
}

impl Walked {
    #[inline(always)]
    pub fn flow(self) -> ControlFlow<()> {
        if self == Self::Stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

#[inline(always)]
pub(super) fn outcome(flow: ControlFlow<()>) -> Walked {
    if flow.is_break() { Walked::Stopped } else { Walked::Finished }
}
