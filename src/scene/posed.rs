//! The movers at one instant.

use super::broad_phase::{Packet, Packets};
use super::kinematics::WorldPoses;
use super::movers::{Hold, Listing};
use super::rules::{BodyPair, Filter};
use super::search::{Depth, Limits, PairSearch, PlacedMovers, Stray, VisitCandidate};
use crate::error::Result;
use crate::math::lanes::{LANES, by_coordinate};
use crate::math::rounding::{LAST_STEPS, STEP, far_rounding};
use crate::math::{Affine, Pose, Poses};
use crate::memory::make_room;
use crate::robot::{Ball, Instant, JointTable, Lanes16, Placement, RoundedBox};
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A, Vec4};

pub(super) struct Posed<'l, 'a> {
    pub listing: &'l Listing<'a>,
    pub time: f64,
    pub origin: DVec3,
    pub poses: &'l [Affine],
}

impl<'a> Listing<'a> {
    #[inline(always)]
    pub fn posed<T>(&self, time: f64, work: impl FnOnce(&Posed<'_, 'a>) -> Result<T>) -> Result<T> {
        let mut poses = WorldPoses::new();
        self.place_all(time, &mut poses)?;
        let origin = poses.first().map_or(DVec3::ZERO, Affine::position);
        work(&Posed { listing: self, time, origin, poses: &poses })
    }

    fn place_all(&self, time: f64, poses: &mut WorldPoses) -> Result<()> {
        with_simd!(simd => self.place(simd, time, poses))
    }
}

impl<'a> Posed<'_, 'a> {
    pub fn held(&self, (mover, mount): Hold) -> Pose {
        match (self.poses.get(mover as usize), mount) {
            (Some(pose), Some(mount)) => with_simd!(simd => pose.times(simd, mount)).pose(),
            (pose, mount) => pose.or(mount).map_or(Pose::IDENTITY, Affine::pose),
        }
    }

    pub fn pose_of(&self, slot: u32) -> Pose {
        let stored = || self.listing.scene.body(slot).pose.pose();
        self.listing.hold_of(slot).map_or_else(stored, |hold| self.held(hold))
    }

    pub fn poses_of(&self, pair: &BodyPair) -> [Pose; 2] {
        pair.parties.map(|party| self.held(party.hold))
    }

    /// Visits what the balls do not clear.
    #[inline(never)]
    pub fn search(
        &self,
        filter: &Filter,
        depth: Depth,
        visit: &mut VisitCandidate<'_, 'a>,
    ) -> Result<()> {
        let (listing, origin) = (self.listing, self.origin);
        let mut packets = Packets::new();
        make_room(&mut packets, self.poses.len().div_ceil(LANES))?;
        with_simd!(simd => {
            let (placed, far) = (PosedLanes { simd, posed: self }, far_rounding(origin));
            for (movers, poses) in listing.movers.chunks(LANES).zip(self.poses.chunks(LANES)) {
                // Whole balls are stored and turned in registers: a load of lanes that were stored one by one stalls.
                let mut balls = [Vec4::ZERO; LANES];
                let mut own = Packet::default();
                for (ball, (mover, pose)) in balls.iter_mut().zip(movers.iter().zip(poses)) {
                    let Some((Ball { centre, outer, .. }, reach)) = mover.ball() else { continue };
                    // A mover's origin is within its reach of its centre.
                    let radius = outer + 2.0 * STEP * LAST_STEPS * reach;
                    *ball = pose.narrowed(simd, origin).transform_point3a(centre).extend(radius);
                }
                let [x, y, z, radii] = by_coordinate(simd, &balls);
                own.note(packets.len() * LANES, movers);
                own.centres = [x.to_array(), y.to_array(), z.to_array()];
                own.radii = ((x.abs() + y.abs() + z.abs()) * (STEP * LAST_STEPS) + far + radii).to_array();
                packets.push(own);
            }
            listing.add_halos(&mut packets);
            let limits = Limits { filter: *filter, live: 1 };
            let (packets, looks_inside) = (&packets[..], true);
            let mut search = PairSearch { simd, listing, placed: &placed, packets, origin, reaches: listing.reaches(filter), limits, depth, looks_inside, visit, waiting: Default::default() };
            listing.broad_phase(simd, packets, (origin, filter), &mut search).map(drop)
        })
    }

    /// A mover as a viewer, or the world, sees it.
    #[inline(always)]
    pub fn between<S: Simd>(&self, simd: S, [viewer, mover]: [u32; 2]) -> Instant<S> {
        let placement = self.instant(simd, mover);
        if viewer == super::NONE {
            placement
        } else {
            self.instant(simd, viewer).relative(&placement)
        }
    }

    #[inline(always)]
    fn instant<S: Simd>(&self, simd: S, mover: u32) -> Instant<S> {
        Instant::still(simd, &self.poses[mover as usize].narrowed(simd, self.origin))
    }
}

struct PosedLanes<'p, 'a, S> {
    simd: S,
    posed: &'p Posed<'p, 'a>,
}

/// At one instant the broad phase has already tried the movers' balls.
impl<S: Simd> PlacedMovers<S> for PosedLanes<'_, '_, S> {
    type Placement = Instant<S>;

    #[inline(always)]
    fn placement<'p>(&'p self, mover: u32, room: &'p mut Option<Instant<S>>) -> &'p Instant<S> {
        room.insert(self.posed.instant(self.simd, mover))
    }

    #[inline(always)]
    fn stray(&self, mover: u32) -> Stray {
        let offset = self.posed.poses[mover as usize].position() - self.posed.origin;
        Stray { reach: offset.abs().element_sum() as f32, ..Stray::default() }
    }

    #[inline(always)]
    fn bend(&self, _: [u32; 2], _: &Ball) -> f32 {
        0.0
    }

    #[inline(always)]
    fn moving(&self, _: [u32; 2], live: Lanes16) -> Lanes16 {
        live
    }

    #[inline(always)]
    fn still_pose(&self, mover: u32) -> Option<Pose> {
        Some(self.posed.poses[mover as usize].pose())
    }

    #[inline(always)]
    fn near_box(&self, _: u32, _: &Mat3A, _: &RoundedBox, _: f32) -> (Lanes16, usize) {
        (1, 0)
    }

    #[inline(always)]
    fn unprobed(&self, _: u32) -> Option<&Poses<S>> {
        None
    }

    #[inline(always)]
    fn near_mover(&self, _: [u32; 2], _: f32) -> Lanes16 {
        1
    }

    #[inline(always)]
    fn proved(&self, table: &JointTable, first: u32, margin: f32) -> Lanes16 {
        table.proves(margin, self.posed.time, |frame| self.posed.listing.path(first, frame)).into()
    }
}
