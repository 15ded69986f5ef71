//! The movers' poses in one pass. Those that do not fit the stack are worked out when they are
//! wanted, from the nearest mover above that does.

use super::broad_phase::{Packet, Packets};
use super::movers::{Drive, Listing};
use super::{INLINE, NONE};
use crate::error::Result;
use crate::math::lanes::{LANES, out_of_line};
use crate::math::{Poses, Vectors, Wide};
use crate::memory::{make_room, reserved};
use crate::three;
use crate::tree::Aabbs;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use std::ops::Range;

/// About a kilobyte each, and enough for a humanoid.
pub(super) const KEPT: usize = 56;
/// In its place, for a state of more than `FEW_POSES`.
pub(super) const FEW_KEPT: usize = 2 * LANES;

/// A mover's poses, and the centre of its ball.
#[derive(Clone, Copy)]
pub(super) struct Kept<S: Simd> {
    pub poses: Poses<S>,
    pub centres: Vectors<Wide<S>>,
}

impl<S: Simd> Kept<S> {
    #[inline(always)]
    pub fn new(poses: Poses<S>, centre: &Vec3A) -> Self {
        Self { poses, centres: poses.place(centre) }
    }
}

/// Not a `SmallVec`: a push that may grow would spill every register of the kinematics.
pub(super) struct Room<S: Simd, const SIZE: usize = KEPT> {
    stack: ArrayVec<Kept<S>, SIZE>,
    /// In its place, for a query of so many movers that it may allocate.
    heap: Option<Vec<Kept<S>>>,
    /// Only their boxes are filled in here.
    pub packets: Packets,
}

impl<S: Simd, const SIZE: usize> Room<S, SIZE> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { stack: ArrayVec::new(), heap: None, packets: Packets::new() }
    }

    #[inline(always)]
    pub fn kept(&self) -> &[Kept<S>] {
        self.heap.as_deref().unwrap_or(&self.stack)
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.stack.clear();
        self.heap = None;
        self.packets.clear();
    }

    /// Places some movers of one packet.
    #[inline(always)]
    fn add(&mut self, none: &KeptPoses<S>, indices: Range<usize>, origin: DVec3) {
        let &KeptPoses { simd, listing, times, .. } = none;
        let (first, movers) = (indices.start / LANES * LANES, &listing.movers[indices]);
        // Apart from the products, one joint's sine need not wait for another's.
        let mut sines = ArrayVec::<_, LANES>::new();
        for mover in movers {
            if let Drive::Joint(axis) = mover.drive {
                sines.push(axis.sines(simd, &mover.path, times));
            }
        }
        let (start, mut sines, mut spare) = (none.kept_before(first), sines.iter(), None);
        for mover in movers {
            let earlier = KeptPoses { kept: self.kept(), ..*none };
            let parent = match (mover.parent as usize).checked_sub(first) {
                Some(lane) => earlier.kept.get(start + lane),
                None => Some(earlier.lend(mover.parent, &mut spare)),
            };
            if let (Drive::Joint(axis), Some(parent)) = (mover.drive, parent)
                && let Some(sines) = sines.next()
            {
                self.push(Kept::new(parent.poses.times(&axis.poses(sines)), &mover.centre()));
                continue;
            }
            let locals = mover.locals(simd, times, origin);
            let poses = if let Some(it) = parent { it.poses.times(&locals) } else { locals };
            self.push(Kept::new(poses, &mover.centre()));
        }
    }

    /// Gives a packet the boxes of the movers that are kept from `start` on.
    #[inline(always)]
    pub fn bound(&self, start: usize, packet: &mut Packet) {
        let own = &self.kept()[start..];
        let mut tracks = [&own[0].centres; LANES];
        for (track, kept) in tracks.iter_mut().zip(own) {
            *track = &kept.centres;
        }
        let Aabbs { min, max } = Aabbs::around_each(tracks);
        packet.centres = three!(i => ((max.0[i] + min.0[i]) * 0.5).to_array());
        packet.halves = three!(i => ((max.0[i] - min.0[i]) * 0.5).to_array());
    }

    #[inline(always)]
    pub fn push(&mut self, kept: Kept<S>) {
        match &mut self.heap {
            // It has room for all. A push that cannot grow calls nothing.
            Some(heap) => heap.extend((heap.len() < heap.capacity()).then_some(kept)),
            None => self.stack.push(kept),
        }
    }

    /// Places those of a listing's movers that are not here yet.
    #[inline(always)]
    pub fn fill(&mut self, none: &KeptPoses<S>) -> Result<()> {
        let (movers, origin) = (none.listing.movers, none.listing.origin());
        if movers.len() > SIZE {
            self.clear();
        }
        if movers.len() > INLINE {
            self.heap = Some(reserved(movers.len())?);
        }
        let placed = self.kept().len();
        if placed == movers.len() {
            return Ok(());
        }
        self.packets.truncate(placed / LANES);
        make_room(&mut self.packets, movers.len().div_ceil(LANES) - placed / LANES)?;
        for first in (placed / LANES * LANES..movers.len()).step_by(LANES) {
            let (own, start) = (first..movers.len().min(first + LANES), none.kept_before(first));
            self.add(none, first.max(placed)..own.end, origin);
            let mut packet = Packet::default();
            self.bound(start, &mut packet);
            self.packets.push(packet);
            if !none.has_all {
                for (index, place) in own.clone().filter_map(|it| Some((it, none.place(it)?))) {
                    self.stack[place] = self.stack[start + index - first];
                }
                self.stack.truncate(none.kept_before(own.end));
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct KeptPoses<'k, 'a, S: Simd> {
    simd: S,
    listing: &'k Listing<'a>,
    times: [f64; 2],
    has_all: bool,
    /// If not, so many are kept, evenly spread. That leaves room to place a packet.
    spread: usize,
    pub kept: &'k [Kept<S>],
}

impl<'k, 'a, S: Simd> KeptPoses<'k, 'a, S> {
    /// With none yet, of the `room` that fit the stack.
    #[inline(always)]
    pub fn new(simd: S, listing: &'k Listing<'a>, times: [f64; 2], room: usize) -> Self {
        let count = listing.movers.len();
        Self {
            simd,
            listing,
            times,
            has_all: count <= room || count > INLINE,
            spread: room - LANES,
            kept: &[],
        }
    }

    #[inline(always)]
    fn kept_before(&self, mover: usize) -> usize {
        if self.has_all { mover } else { (mover * self.spread).div_ceil(self.listing.movers.len()) }
    }

    /// Where a mover is kept, if it is.
    #[inline(always)]
    fn place(&self, mover: usize) -> Option<usize> {
        let place = self.kept_before(mover);
        (self.has_all || self.kept_before(mover + 1) > place).then_some(place)
    }

    #[inline(always)]
    pub fn at_hand(&self, mover: u32) -> Option<&'k Kept<S>> {
        self.kept.get(self.place(mover as usize)?)
    }

    /// One that is not at hand is put in `spare`.
    #[inline(always)]
    pub fn lend<'s>(&self, mover: u32, spare: &'s mut Option<Kept<S>>) -> &'s Kept<S>
    where
        'k: 's,
    {
        match self.at_hand(mover) {
            Some(kept) => kept,
            None => spare.insert(self.work_out(mover)),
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
                Kept::new(poses, &movers[mover as usize].centre())
            },
        )
    }
}
