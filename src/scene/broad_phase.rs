//! The one broad phase. Movers go eight to a packet, each as a box grown by a radius. A packet goes
//! down the trees of what rests, and each mover meets the packets before it.

use super::INLINE;
use super::movers::Listing;
use crate::error::Result;
use crate::math::Vectors;
use crate::math::lanes::{LANES, LaneSet, Lanes, load};
use crate::math::rounding::FEW;
use crate::robot::{RoundedBox, bits};
use crate::three;
use crate::tree::{Aabbs, BoxTree};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// Past this many movers, they find each other sooner by a tree of their own.
const CROWD: usize = 1024;

/// Each mover stays within its radius of its box, which is about the listing's origin.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Packet {
    pub centres: [[f32; LANES]; 3],
    pub halves: [[f32; LANES]; 3],
    pub radii: [f32; LANES],
    /// Those that have geometry, and those of them that the state moves.
    pub loaded: LaneSet,
    pub moved: LaneSet,
}

pub(super) type Packets = SmallVec<[Packet; INLINE / LANES]>;

/// What the broad phase hands on.
pub(super) trait Meet {
    /// How near a mover must come to what rests, which has its padding, and to another mover.
    fn reaches(&self) -> [f32; 2];
    /// `movers` are those of a packet whose first is `first`.
    fn resting(&mut self, slot: u32, first: usize, movers: LaneSet) -> ControlFlow<()>;
    /// The earlier comes first.
    fn movers(&mut self, pair: [u32; 2]) -> ControlFlow<()>;
}

impl Packet {
    /// In the world, rounded outwards.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, origin: DVec3, reach: f32) -> Aabbs<S> {
        let origin = origin.as_vec3a();
        let grown =
            load(simd, &self.radii) + reach.mul_add(1.0 + FEW, FEW * origin.abs().max_element());
        let centres = Vectors::load(simd, &self.centres) + Vectors::splat(simd, origin);
        let halves = Vectors::load(simd, &self.halves) + Vectors([grown; 3]);
        Aabbs { min: centres - halves, max: centres + halves }
    }

    /// Those of `lanes` that may be within `reach` of a box on other axes.
    #[inline(always)]
    pub fn near_box<S: Simd>(
        &self,
        simd: S,
        rotation: &Mat3A,
        core: &RoundedBox,
        reach: f32,
        lanes: LaneSet,
    ) -> LaneSet {
        let columns = Vectors::columns(simd, rotation);
        let centres = Vectors::load(simd, &self.centres).combine(&columns);
        let halves = Vectors::load(simd, &self.halves).combine(&three!(i => columns[i].abs()));
        self.within(lanes, core.offsets(centres), halves, reach + core.disc)
    }

    /// Likewise of one mover of another packet.
    #[inline(always)]
    fn near_mover<S: Simd>(
        &self,
        simd: S,
        other: &Self,
        lane: usize,
        reach: f32,
        lanes: LaneSet,
    ) -> LaneSet {
        let own =
            |rows: &[[f32; LANES]; 3]| Vectors(three!(i => Lanes::splat(simd, rows[i][lane])));
        let offsets = Vectors::load(simd, &self.centres) - own(&other.centres);
        let halves = Vectors::load(simd, &self.halves) + own(&other.halves);
        self.within(lanes, offsets, halves, reach + other.radii[lane])
    }

    #[inline(always)]
    fn within<S: Simd>(
        &self,
        lanes: LaneSet,
        offsets: Vectors<Lanes<S>>,
        halves: Vectors<Lanes<S>>,
        reach: f32,
    ) -> LaneSet {
        let gaps = (offsets.abs() - halves).positive();
        let radii = load(gaps.simd(), &self.radii) + reach * (1.0 + FEW);
        lanes.within(gaps.dot(gaps) - radii * radii, 0.0)
    }
}

impl Listing<'_> {
    /// Movers against what rests, where a hit is likelier, and then against each other. Far links go first.
    #[inline(always)]
    pub fn broad_phase<S: Simd>(
        &self,
        simd: S,
        packets: &[Packet],
        origin: DVec3,
        meet: &mut impl Meet,
    ) -> Result<ControlFlow<()>> {
        let trees = [&self.scene.body_boxes, &self.scene.link_boxes];
        for tree in &trees[..1 + usize::from(self.has_resting_links())] {
            for (index, packet) in
                packets.iter().enumerate().rev().filter(|(_, it)| !it.moved.is_empty())
            {
                let flow = tree.overlaps(
                    &packet.boxes(simd, origin, meet.reaches()[0]),
                    packet.moved,
                    #[inline(always)]
                    |slot, lanes| meet.resting(slot, index * LANES, lanes),
                );
                if flow.is_break() {
                    return Ok(flow);
                }
            }
        }
        if self.movers.len() > CROWD {
            return self.crowd(simd, packets, meet);
        }
        let mut flow = ControlFlow::Continue(());
        for later in (1..self.movers.len()).rev() {
            for index in (0..=(later - 1) / LANES).rev() {
                flow = self.meet_packet(simd, packets, later, index, meet);
                if flow.is_break() {
                    return Ok(flow);
                }
            }
        }
        Ok(flow)
    }

    /// A mover against the earlier ones of a packet.
    #[inline(always)]
    fn meet_packet<S: Simd>(
        &self,
        simd: S,
        packets: &[Packet],
        later: usize,
        index: usize,
        meet: &mut impl Meet,
    ) -> ControlFlow<()> {
        let (own, lane, packet) = (&packets[later / LANES], later % LANES, &packets[index]);
        let (mover, first) = (&self.movers[later], index * LANES);
        let mut lanes = if mover.is_moved { packet.loaded } else { packet.moved }.0
            & LaneSet::first(later - first).0
            & (own.loaded.0 >> lane & 1).wrapping_neg();
        if let Some((_, chain)) = mover.robot {
            let (root, row) = (mover.first as usize, later - mover.first as usize);
            let strangers = root.saturating_sub(first).min(LANES);
            let partners =
                u32::from(chain.partners.eight(row, first.saturating_sub(root))) << strangers;
            lanes &= partners as u8 | LaneSet::first(strangers).0;
        }
        for earlier in
            bits(packet.near_mover(simd, own, lane, meet.reaches()[1], LaneSet(lanes)).0.into())
        {
            meet.movers([(first + earlier) as u32, later as u32])?;
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn crowd<S: Simd>(
        &self,
        simd: S,
        packets: &[Packet],
        meet: &mut impl Meet,
    ) -> Result<ControlFlow<()>> {
        let mut tree = BoxTree::default();
        tree.reserve(self.movers.len())?;
        for (index, packet) in packets.iter().enumerate() {
            let Aabbs { min, max } = packet.boxes(simd, DVec3::ZERO, 0.0);
            for lane in packet.loaded {
                tree.place(
                    (index * LANES + lane) as u32,
                    crate::math::Aabb { min: min.lane(lane), max: max.lane(lane) },
                );
            }
        }
        Ok(packets.iter().enumerate().try_for_each(|(index, packet)| {
            let probes = packet.boxes(simd, DVec3::ZERO, meet.reaches()[1]);
            tree.overlaps(&probes, packet.loaded, |later, _| {
                let is_later = later as usize > index * LANES;
                if is_later {
                    self.meet_packet(simd, packets, later as usize, index, meet)
                } else {
                    ControlFlow::Continue(())
                }
            })
        }))
    }
}
