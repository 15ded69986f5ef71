//! The movers' poses in one pass. Those that do not fit the stack are worked out when they are
//! wanted, from the nearest mover above that does.

use super::movers::Listing;
use super::{INLINE, NONE};
use crate::error::Result;
use crate::math::lanes::out_of_line;
use crate::math::{Poses, Vectors, Wide};
use crate::memory::filled;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use glam::{Affine3A, Vec3A};

/// About a kilobyte each, and enough for a humanoid.
const KEPT: usize = 56;

/// A mover's poses, and the centre of its ball.
#[derive(Clone, Copy)]
pub(super) struct Kept<S: Simd> {
    pub poses: Poses<S>,
    pub centres: Vectors<Wide<S>>,
}

/// Not a `SmallVec`: a push that may grow would spill every register of the kinematics.
pub(super) struct Room<S: Simd> {
    stack: ArrayVec<Kept<S>, KEPT>,
    /// In its place, for a query of so many movers that it may allocate.
    heap: Vec<Kept<S>>,
}

impl<S: Simd> Room<S> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { stack: ArrayVec::new(), heap: Vec::new() }
    }

    /// Places are filled in order.
    #[inline(always)]
    pub fn keep(&mut self, place: usize, kept: Kept<S>) {
        match self.heap.get_mut(place) {
            Some(entry) => *entry = kept,
            None => self.stack.push(kept),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct KeptPoses<'k, 'a, S: Simd> {
    simd: S,
    listing: &'k Listing<'a>,
    times: [f64; 2],
    /// If not, `KEPT` are, evenly spread.
    has_all: bool,
    kept: &'k [Kept<S>],
}

impl<'k, 'a, S: Simd> KeptPoses<'k, 'a, S> {
    /// With none yet.
    #[inline(always)]
    pub fn new(
        simd: S,
        listing: &'k Listing<'a>,
        times: [f64; 2],
        room: &mut Room<S>,
    ) -> Result<Self> {
        let count = listing.movers.len();
        if count > INLINE {
            let poses = Poses::splat(simd, &Affine3A::IDENTITY);
            room.heap = filled(Kept { poses, centres: poses.position }, count)?;
        }
        Ok(Self { simd, listing, times, has_all: count <= KEPT || count > INLINE, kept: &[] })
    }

    #[inline(always)]
    pub fn of(&self, room: &'k Room<S>) -> Self {
        Self { kept: if room.heap.is_empty() { &room.stack } else { &room.heap }, ..*self }
    }

    /// Where a mover is kept, if it is.
    #[inline(always)]
    pub fn place(&self, mover: usize) -> Option<usize> {
        if self.has_all {
            return Some(mover);
        }
        let count = self.listing.movers.len();
        (mover * KEPT % count < KEPT).then(|| mover * KEPT / count)
    }

    #[inline(always)]
    pub fn at_hand(&self, mover: u32) -> Option<&'k Kept<S>> {
        self.kept.get(self.place(mover as usize)?)
    }

    #[inline(always)]
    pub fn poses(&self, mover: u32) -> Poses<S> {
        match self.at_hand(mover) {
            Some(kept) => kept.poses,
            None => self.work_out(mover).poses,
        }
    }

    #[inline(always)]
    pub fn centres(&self, mover: u32) -> Vectors<Wide<S>> {
        match self.at_hand(mover) {
            Some(kept) => kept.centres,
            None => self.work_out(mover).centres,
        }
    }

    #[inline(always)]
    pub fn work_out(&self, mover: u32) -> Kept<S> {
        let (movers, mut top) = (self.listing.movers, mover);
        out_of_line(
            self.simd,
            #[inline(always)]
            move || {
                while top != NONE && self.at_hand(top).is_none() {
                    top = movers[top as usize].parent;
                }
                let mut poses = self.listing.between(self.simd, [top, mover], self.times);
                if top != NONE
                    && let Some(above) = self.at_hand(top)
                {
                    poses = above.poses.times(&poses);
                }
                let centre =
                    movers[mover as usize].ball().map_or(Vec3A::ZERO, |ball| ball.0.centre);
                Kept { poses, centres: poses.place(&centre) }
            },
        )
    }
}
