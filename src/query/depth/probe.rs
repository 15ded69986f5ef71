//! Whether moves leave the bodies hitting. Parts that hit after one move often do after the next.

use super::overlap::Overlap;
use super::shadows::Shadows;
use super::slide::shifted;
use crate::convex::Part;
use crate::error::Result;
use crate::query::hit::{Witness, witnesses};
use arrayvec::ArrayVec;
use glam::DVec3;
use std::ops::ControlFlow;

/// How many sets of blocked moves are kept, to answer a probe with no descent.
const REMEMBERED: usize = 12;

/// The moves after which two parts hit: a convex set.
#[expect(clippy::large_enum_variant, reason = "a query allocates nothing")]
enum BlockedMoves {
    Between(Shadows),
    Parts([Part; 2]),
}

impl BlockedMoves {
    fn new([a, b]: [Part; 2]) -> Self {
        Shadows::new(&a, &b).map_or(Self::Parts([a, b]), Self::Between)
    }

    #[inline]
    fn holds(&self, shift: DVec3, touch: f64) -> bool {
        match self {
            Self::Between(shadows) => shadows.meet_after(shift),
            Self::Parts([a, b]) => a.is_within(&shifted(b, shift), touch, touch),
        }
    }
}

/// What it remembers depends on the order of descents, but saves time only.
#[derive(Default)]
pub struct MoveProbe {
    blocked: ArrayVec<BlockedMoves, REMEMBERED>,
    oldest: usize,
}

impl MoveProbe {
    pub fn hits_after(&mut self, overlap: &Overlap, shift: DVec3) -> Result<bool> {
        if self.blocked.iter().any(|blocked| blocked.holds(shift, overlap.tolerance.touch)) {
            return Ok(true);
        }
        overlap.with_bodies(shift, |a, b| {
            witnesses(a, b, 0.0, |pair, witness| {
                if let Witness::Parts(slots) = witness {
                    self.remember(BlockedMoves::new(pair.unmoved_parts(slots, shift)));
                }
                ControlFlow::Break(())
            })
        })
    }

    fn remember(&mut self, blocked: BlockedMoves) {
        if let Err(full) = self.blocked.try_push(blocked) {
            self.blocked[self.oldest] = full.element();
            self.oldest = (self.oldest + 1) % REMEMBERED;
        }
    }
}
