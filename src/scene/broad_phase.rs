//! The one broad phase. Movers go eight to a packet, each as a box grown by a radius. A packet goes
//! down the trees of what rests, and each mover meets the packets before it.

use super::INLINE;
use super::movers::{Listing, Load, Mover};
use super::rules::Filter;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Lanes, load};
use crate::math::rounding::FEW;
use crate::math::{Aabb, Floats, Vectors};
use crate::memory::filled;
use crate::robot::{Ball, RoundedBox, bits};
use crate::three;
use crate::tree::{Aabbs, BoxTree};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// Past this many movers, they find each other sooner by a tree of their own.
const CROWD: usize = 1024;
/// From this many movers near one obstacle, they are tried all at once before each alone.
pub(super) const FLOCK: u32 = 3;

/// Each mover stays within its radius of its box, which is about the listing's origin.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Packet {
    pub centres: [[f32; LANES]; 3],
    pub halves: [[f32; LANES]; 3],
    pub radii: [f32; LANES],
    /// For each mover, a byte for this packet and for each of the seven before, the nearest highest,
    /// with the movers that are no partners of it.
    pub untested: [u64; LANES],
    /// Those that have geometry, and those of them that the state moves.
    pub loaded: LaneSet,
    pub moved: LaneSet,
}

pub(super) type Packets = SmallVec<[Packet; INLINE / LANES]>;

/// What the broad phase hands on.
pub(super) trait Meet {
    const IS_INSTANT: bool;

    /// How near a mover must come to what rests, which has its padding, and to another mover.
    fn reaches(&self) -> [f32; 2];
    /// `movers` are those of a packet whose first is `first`.
    fn resting(&mut self, slot: u32, first: usize, movers: LaneSet) -> ControlFlow<()>;
    /// Follows the last of those.
    fn rested(&mut self) -> ControlFlow<()>;
    /// The earlier comes first.
    fn movers(&mut self, pair: [u32; 2]) -> ControlFlow<()>;
}

impl Packet {
    /// Says which movers have geometry, are moved, and are partners. `first` is the first one's index.
    #[inline(always)]
    pub fn note(&mut self, first: usize, movers: &[Mover]) {
        let (mut loaded, mut moved) = (0, 0);
        for (lane, mover) in (0..LANES).zip(movers) {
            self.untested[lane] =
                mover.frame(first + lane).map_or(0, |it| it.untested >> (LANES - lane));
            loaded |= u8::from(!matches!(mover.load, Load::Nothing)) << lane;
            moved |= u8::from(mover.is_moved) << lane;
        }
        (self.loaded, self.moved) = (LaneSet(loaded), LaneSet(loaded & moved));
    }

    /// In the world, rounded outwards.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, origin: DVec3, reach: f32) -> Aabbs<S> {
        let origin = origin.as_vec3a();
        let grown =
            load(simd, &self.radii) + reach.mul_add(1.0 + FEW, FEW * origin.abs().max_element());
        let centres = Vectors::load(simd, &self.centres) + Vectors::splat(simd, origin);
        let halves = Vectors::load(simd, &self.halves) + Vectors([grown; 3]);
        Aabbs { min: centres - halves, max: centres + halves }
    }

    /// Around some of its movers, but for a few units of rounding.
    #[inline(always)]
    pub fn ball<S: Simd>(&self, simd: S, lanes: LaneSet) -> Ball {
        let (centres, halves) =
            (Vectors::load(simd, &self.centres), Vectors::load(simd, &self.halves));
        let Aabbs { min, max } = self.boxes(simd, DVec3::ZERO, 0.0);
        let around = lanes.fold(Aabb::EMPTY, |all, lane| Aabb {
            min: all.min.min(min.lane(lane)),
            max: all.max.max(max.lane(lane)),
        });
        let reaches = ((centres - Vectors::splat(simd, around.centre())).abs() + halves).length()
            + load(simd, &self.radii);
        Ball::hollow(around.centre(), lanes.map(|lane| reaches.lane(lane)).fold(0.0, f32::max))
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
        self.within(lanes, (core.offsets(centres).abs() - halves).positive(), reach + core.disc)
    }

    /// A byte for each mover of another packet, with those of these that may be within `reach` of
    /// it. At one instant the boxes are points.
    #[inline(always)]
    fn near_movers<S: Simd, M: Meet>(&self, simd: S, other: &Self, reach: f32) -> u64 {
        let (radii, mut far) = (load(simd, &self.radii) + reach * (1.0 + FEW), 0);
        for lane in 0..LANES {
            let mut gaps =
                Vectors::load(simd, &self.centres) - Vectors::picked(simd, &other.centres, lane);
            if !M::IS_INSTANT {
                let halves =
                    Vectors::load(simd, &self.halves) + Vectors::picked(simd, &other.halves, lane);
                gaps = (gaps.abs() - halves).positive();
            }
            let radii = radii + other.radii[lane];
            far |= gaps.dot(gaps).simd_gt(radii * radii).to_bitmask() << (LANES * lane);
        }
        !far
    }

    #[inline(always)]
    fn within<S: Simd>(&self, lanes: LaneSet, gaps: Vectors<Lanes<S>>, reach: f32) -> LaneSet {
        let radii = load(gaps.simd(), &self.radii) + reach * (1.0 + FEW);
        lanes.within(gaps.dot(gaps) - radii * radii, 0.0)
    }
}

impl Listing<'_> {
    /// Grows the movers that have pairs with margins of their own, and no others.
    #[inline(always)]
    pub fn add_halos(&self, packets: &mut [Packet]) {
        if self.scene.margin_count > 0 {
            for mover in 0..self.movers.len() {
                packets[mover / LANES].radii[mover % LANES] +=
                    self.halo(mover as u32) * (1.0 + FEW);
            }
        }
    }

    /// Movers against what rests, where a hit is likelier, and then against each other. Far links go first.
    #[inline(always)]
    pub fn broad_phase<S: Simd>(
        &self,
        simd: S,
        packets: &[Packet],
        (origin, filter): (DVec3, &Filter),
        meet: &mut impl Meet,
    ) -> Result<ControlFlow<()>> {
        let trees = [&self.scene.body_boxes, &self.scene.link_boxes];
        let count = if filter.no_world && self.has_all_its_kin() {
            0
        } else {
            1 + usize::from(self.has_resting_links())
        };
        for tree in &trees[..count] {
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
        if meet.rested().is_break() {
            return Ok(ControlFlow::Break(()));
        }
        if filter.no_self && self.is_one_kin {
            return Ok(ControlFlow::Continue(()));
        }
        if self.movers.len() > CROWD {
            return self.crowd(simd, packets, meet);
        }
        for later in (0..packets.len()).rev() {
            for earlier in (0..=later).rev() {
                if self.meet_packets(simd, packets, [earlier, later], meet).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The movers of a packet against those of one that is no later. A byte for each of the later
    /// has a bit for each of the earlier, so that the only branches are on pairs that are near.
    #[inline(always)]
    fn meet_packets<S: Simd, M: Meet>(
        &self,
        simd: S,
        packets: &[Packet],
        indices: [usize; 2],
        meet: &mut M,
    ) -> ControlFlow<()> {
        /// In one packet, the pairs that are in order.
        const TRIANGLE: u64 = 0x7f3f_1f0f_0703_0100;
        let ([earlier, later], firsts) =
            (indices.map(|it| &packets[it]), indices.map(|it| it * LANES));
        let mut pairs = later.moved.times(earlier.loaded) | later.loaded.times(earlier.moved);
        pairs &= if indices[0] == indices[1] { TRIANGLE } else { u64::MAX };
        if let Some(byte) = (LANES - 1).checked_sub(indices[1] - indices[0]) {
            let mut untested = [0; LANES];
            for (own, all) in untested.iter_mut().zip(later.untested) {
                *own = (all >> (LANES * byte)) as u8;
            }
            pairs &= !u64::from_le_bytes(untested);
        }
        if pairs == 0 {
            return ControlFlow::Continue(());
        }
        for pair in bits(pairs & earlier.near_movers::<S, M>(simd, later, meet.reaches()[1])) {
            meet.movers([firsts[0] + pair % LANES, firsts[1] + pair / LANES].map(|it| it as u32))?;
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
                    Aabb { min: min.lane(lane), max: max.lane(lane) },
                );
            }
        }
        // For each packet, the last that met it.
        let mut met = filled(usize::MAX, packets.len())?;
        Ok(packets.iter().enumerate().try_for_each(|(earlier, packet)| {
            let probes = packet.boxes(simd, DVec3::ZERO, meet.reaches()[1]);
            tree.overlaps(&probes, packet.loaded, |mover, _| {
                let later = mover as usize / LANES;
                if later >= earlier && std::mem::replace(&mut met[later], earlier) != earlier {
                    self.meet_packets(simd, packets, [earlier, later], meet)?;
                }
                ControlFlow::Continue(())
            })
        }))
    }
}
