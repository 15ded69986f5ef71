//! The movers along a motion, sixteen instants at a time.

use super::broad_phase::{Packet, Packets};
use super::movers::{Drive, Listing};
use super::search::{Depth, Limits, Placed, Search, Stray, Visit, far_rounding};
use super::{INLINE, NONE};
use crate::error::Result;
use crate::math::lanes::{LANES, out_of_line};
use crate::math::rounding::{DOUBLE, STEP, VAST};
use crate::math::{Pose, Poses, Vectors, Wide};
use crate::memory::make_room;
use crate::motion::{Bound, Rate};
use crate::robot::{Ball, INTERVALS, Lanes16, MAX_TURN, RoundedBox, Table, Track};
use crate::tree::Aabbs;
use crate::{ensure, three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// The poses of more movers would not fit the stack, so those are worked out when they are wanted.
const KEPT: usize = 48;
/// The most that the joints above a mover turn in one pass, in all. It gives an arm a bend of a few mm.
const TURN_PER_PASS: f64 = 4.0;
/// Past this many, passes just get longer.
const MAX_PASSES: f64 = 256.0;

/// How a mover moves over the whole motion.
#[derive(Clone, Copy, Default)]
pub(super) struct Sway {
    /// Of all the drives from the world down to it.
    turn: Rate,
    slide: Rate,
    /// How far its origin goes from the pivots of those that turn.
    arm: f64,
    /// Of its ball.
    acceleration: f32,
    stray: Stray,
    /// Movers with the same move as one; 0 is rest.
    driver: u32,
}

pub(super) type Sways = SmallVec<[Sway; INLINE]>;

pub(super) struct Sampled<'l, 'a> {
    pub listing: &'l Listing<'a>,
    origin: DVec3,
    sways: &'l [Sway],
    pub passes: u32,
}

impl<'l, 'a> Sampled<'l, 'a> {
    /// Bounds each mover's motion, as if all the joints above it were one, and chooses the passes.
    #[inline(always)]
    pub fn new(listing: &'l Listing<'a>, sways: &'l mut Sways) -> Result<Self> {
        /// Each radian adds four units to the rounding of an angle. Past `MAX_TURNS`, that leaves nothing proved.
        const STEPS_PER_RADIAN: f64 = 0.125;
        let (movers, origin) = (listing.movers, listing.origin());
        make_room(sways, movers.len())?;
        let (mut passes, mut travel, mut size, mut farthest) =
            (0f64, 0f64, f64::MIN_POSITIVE, 0f32);
        for (index, mover) in (1..).zip(movers) {
            let mut sway = sways.get(mover.parent as usize).copied().unwrap_or_default();
            let ([turn, slide], length) = (mover.rates(), mover.length(origin));
            if !sway.turn.is_still() {
                sway.arm += length;
            }
            (sway.turn, sway.slide) = (sway.turn + turn, sway.slide + slide);
            if !(turn.is_still() && slide.is_still()) {
                sway.driver = index;
            }
            let angle =
                if matches!(mover.drive, Drive::Joint(_)) { mover.path.reach() } else { 0.0 };
            sway.stray.reach += length as f32;
            sway.stray.steps +=
                (1.0 + STEPS_PER_RADIAN * turn.speed + DOUBLE / f64::from(STEP) * angle) as f32;
            let (mut bound, radius) =
                (Bound::default(), mover.ball().map_or(0.0, |ball| ball.reach()));
            bound.slide(sway.slide);
            bound.turn(sway.turn, sway.arm + f64::from(radius));
            sway.acceleration = bound.acceleration as f32;
            passes = passes
                .max(turn.speed * (1.0 / MAX_TURN))
                .max(sway.turn.speed * (1.0 / TURN_PER_PASS));
            (travel, size) = (travel.max(sway.slide.speed), size.max(sway.arm + f64::from(radius)));
            farthest = farthest.max(sway.stray.reach);
            sways.push(sway);
        }
        ensure!(
            farthest <= VAST,
            Limit,
            "the motion takes a body {farthest:e} away; the limit is {VAST:e}"
        );
        // An interval may slide about as far as the largest mover reaches.
        let passes = (passes.max(travel / (INTERVALS as f64 * size)).min(MAX_PASSES) as u32) + 1;
        let half = 0.5 / (passes as f32 * INTERVALS as f32);
        for sway in sways.iter_mut() {
            // Beyond these, a ball is anywhere that it can reach already.
            sway.stray.bend = (0.5 * sway.acceleration * half * half).min(VAST);
            sway.stray.steps = sway.stray.steps.min(2.0 / STEP);
        }
        Ok(Self { listing, origin, sways, passes })
    }

    pub fn times(&self, pass: u32) -> [f64; 2] {
        [pass, pass + 1].map(|edge| {
            if self.passes == 1 { edge.into() } else { f64::from(edge) / f64::from(self.passes) }
        })
    }

    /// Whether a viewer, or the world, sees a mover keep still.
    #[inline(always)]
    pub fn is_rigid(&self, movers: [u32; 2]) -> bool {
        let [a, b] =
            movers.map(|mover| self.sways.get(mover as usize).map_or(0, |sway| sway.driver));
        a == b
    }

    /// Of a ball on a mover, as a viewer sees it, between even instants of `times`.
    #[inline(always)]
    pub fn bend(&self, movers: [u32; 2], ball: &Ball, [start, end]: [f64; 2]) -> f32 {
        (self.listing.bound(movers, ball).bend((end - start) * (0.5 / INTERVALS as f64)) as f32)
            .min(VAST)
    }

    /// Visits what the balls do not clear in one pass.
    #[inline(never)]
    pub fn search(
        &self,
        pass: u32,
        limits: Limits,
        visit: &mut Visit<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        let (listing, origin) = (self.listing, self.origin);
        let mut packets = Packets::new();
        make_room(&mut packets, listing.movers.len().div_ceil(LANES))?;
        with_simd!(simd => {
            let mut kept = ArrayVec::new();
            self.place(simd, self.times(pass), &mut kept, &mut packets);
            let placed = Pass { simd, sampled: self, pass, times: self.times(pass), kept: &kept };
            let (packets, depth, looks_inside) = (&packets[..], Depth::Parts, pass == 0);
            let mut search = Search { simd, listing, placed: &placed, packets, origin, limits, depth, looks_inside, visit };
            listing.broad_phase(simd, packets, origin, &mut search)
        })
    }

    #[inline(always)]
    fn place<S: Simd>(
        &self,
        simd: S,
        times: [f64; 2],
        kept: &mut ArrayVec<Kept<S>, KEPT>,
        packets: &mut Packets,
    ) {
        let (listing, far) = (self.listing, far_rounding(self.origin));
        let mut poses = Poses::splat(simd, &glam::Affine3A::IDENTITY);
        for (first, movers) in (0..).step_by(LANES).zip(listing.movers.chunks(LANES)) {
            let mut packet = Packet::default();
            let mut boxes = [Aabbs::point(Vectors::splat(simd, glam::Vec3A::ZERO)); LANES];
            for (lane, mover) in movers.iter().enumerate() {
                let (locals, parent) =
                    (mover.locals(simd, times, self.origin), mover.parent as usize);
                if mover.parent == NONE {
                    poses = locals;
                } else {
                    if parent + 1 != first + lane {
                        poses = match kept.get(parent) {
                            Some(parent) => parent.poses,
                            None => self.worked_out(simd, mover.parent, times),
                        };
                    }
                    poses = poses.times(&locals);
                }
                let ball = mover.ball();
                let centres = poses.place(&ball.map_or(glam::Vec3A::ZERO, |ball| ball.centre));
                kept.try_push(Kept { poses, centres }).ok();
                let Some(ball) = ball else { continue };
                let halves = three!(i => centres.0[i].split());
                boxes[lane] = Aabbs::point(Vectors(three!(i => halves[i].0)))
                    .with(Vectors(three!(i => halves[i].1)));
                let stray = &self.sways[first + lane].stray;
                packet.radii[lane] =
                    ball.outer + stray.bend + stray.rounding(&Stray::default(), ball.reach(), far);
                packet.loaded.0 |= 1 << lane;
                packet.moved.0 |= u8::from(mover.is_moved) << lane;
            }
            let Aabbs { min, max } = Aabbs::reduce_each(&boxes);
            packet.centres = three!(i => ((max.0[i] + min.0[i]) * 0.5).to_array());
            packet.halves = three!(i => ((max.0[i] - min.0[i]) * 0.5).to_array());
            packets.push(packet);
        }
    }

    #[cold]
    fn worked_out<S: Simd>(&self, simd: S, mover: u32, times: [f64; 2]) -> Poses<S> {
        self.between(simd, [NONE, mover], times)
    }

    #[inline(always)]
    pub fn between<S: Simd>(&self, simd: S, movers: [u32; 2], times: [f64; 2]) -> Poses<S> {
        out_of_line(
            simd,
            #[inline(always)]
            || self.listing.between(simd, movers, times),
        )
    }
}

/// A mover's poses, and the centre of its ball.
struct Kept<S: Simd> {
    poses: Poses<S>,
    centres: Vectors<Wide<S>>,
}

struct Pass<'p, 'a, S: Simd> {
    simd: S,
    sampled: &'p Sampled<'p, 'a>,
    pass: u32,
    times: [f64; 2],
    kept: &'p [Kept<S>],
}

impl<S: Simd> Placed<S> for Pass<'_, '_, S> {
    type Placement = Poses<S>;

    #[inline(always)]
    fn placement(&self, mover: u32) -> Poses<S> {
        match self.kept.get(mover as usize) {
            Some(kept) => kept.poses,
            None => self.sampled.worked_out(self.simd, mover, self.times),
        }
    }

    #[inline(always)]
    fn stray(&self, mover: u32) -> Stray {
        self.sampled.sways[mover as usize].stray
    }

    #[inline(always)]
    fn bend(&self, movers: [u32; 2], ball: &Ball) -> f32 {
        self.sampled.bend(movers, ball, self.times)
    }

    #[inline(always)]
    fn moving(&self, movers: [u32; 2], live: Lanes16) -> Lanes16 {
        if self.sampled.is_rigid(movers) { live & Lanes16::from(self.pass == 0) } else { live }
    }

    #[inline(always)]
    fn still_pose(&self, mover: u32) -> Option<Pose> {
        let own = &self.sampled.listing.movers[mover as usize];
        (own.parent == NONE && self.sampled.is_rigid([NONE, mover]))
            .then(|| own.local_at(self.simd, 0.0).pose())
    }

    #[inline(always)]
    fn near_box(&self, mover: u32, rotation: &Mat3A, core: &RoundedBox, radius: f32) -> Lanes16 {
        let Some(kept) = self.kept.get(mover as usize) else { return Lanes16::MAX };
        let track = Track::new(kept.centres.combine(&Vectors::columns(self.simd, rotation)));
        track.open(core.distances_squared(track.points), radius)
    }

    #[inline(always)]
    fn near_mover(&self, [earlier, later]: [u32; 2], radius: f32) -> Lanes16 {
        let Some(kept) = self.kept.get(later as usize) else { return Lanes16::MAX };
        let track = Track::new(kept.centres - self.kept[earlier as usize].centres);
        track.open(track.points.dot(track.points), radius)
    }

    #[inline(always)]
    fn proved(&self, table: &Table, first: u32, margin: f32) -> Lanes16 {
        table.proved(self.simd, margin, self.times, |frame| self.sampled.listing.path(first, frame))
    }
}
