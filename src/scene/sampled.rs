//! The movers along a motion, sixteen instants at a time.

use super::broad_phase::Packet;
use super::kept::{KeptPoses, Room};
use super::movers::{Drive, Listing};
use super::search::{
    Depth, Limits, PairSearch, PlacedMovers, STEPS_PER_RADIAN, Stray, VisitCandidate,
};
use super::{INLINE, NONE};
use crate::error::Result;
use crate::math::lanes::{LANES, out_of_line};
use crate::math::rounding::{DOUBLE, MAX_REACH, STEP, VAST, far_rounding};
use crate::math::{Pose, Poses, Vectors, greater, least_lane, lesser};
use crate::memory::make_room;
use crate::motion::{FrameBound, Rate};
use crate::robot::{Ball, INTERVALS, JointTable, Lanes16, MAX_TURN, RoundedBox, Track};
use crate::{ensure, vectorized, with_simd};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A};
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// The most that the joints above a mover turn in one pass, in all. It gives an arm a bend of a few mm.
const TURN_PER_PASS: f32 = 4.0;
/// Past this many, passes just get longer.
const MAX_PASSES: f32 = 256.0;

/// Of all the drives from the world down to a mover, over the whole motion.
#[derive(Clone, Copy, Default)]
pub(super) struct Sway {
    bound: FrameBound,
    /// How far its origin goes from the listing's.
    reach: f32,
    /// Of rounding, in its kinematics.
    steps: f32,
    /// Movers with the same move as one; 0 is rest.
    driver: u32,
    /// Of its ball.
    acceleration: f32,
}

pub(super) type Sways = SmallVec<[Sway; INLINE]>;

pub(super) struct Sampled<'l, 'a> {
    pub listing: &'l Listing<'a>,
    origin: DVec3,
    sways: &'l [Sway],
    pub passes: u32,
    /// The time of one.
    span: f64,
    bend_per_acceleration: f32,
}

/// More passes than `least`, and the time of one. Out of line, so that one pass waits for no division.
#[inline(never)]
fn cut(least: f32) -> (u32, f64) {
    let passes = least.min(MAX_PASSES) as u32 + 1;
    (passes, 1.0 / f64::from(passes))
}

impl<'l, 'a> Sampled<'l, 'a> {
    /// Bounds each mover's motion, as if all the joints above it were one, and chooses the passes.
    #[inline(always)]
    pub fn new(listing: &'l Listing<'a>, sways: &'l mut Sways) -> Result<Self> {
        /// And the f64 of a joint's value rounds too.
        const STEPS_PER_VALUE: f64 = DOUBLE / STEP as f64;
        let (movers, origin) = (listing.movers, listing.origin());
        let (mut fastest, mut turn, mut travel, mut size, mut farthest) =
            (0.0, 0.0, 0.0, f32::MIN_POSITIVE, 0.0);
        make_room(sways, movers.len())?;
        let mut sway = Sway::default();
        for (index, mover) in movers.iter().enumerate() {
            if (mover.parent as usize).wrapping_add(1) != index {
                sway = sways.get(mover.parent as usize).copied().unwrap_or_default();
            }
            let ([own, slide], length) = match mover.drive {
                Drive::Joint(axis) if !axis.slides => {
                    ([mover.path.rate(), Rate::default()], axis.length)
                }
                // The origin is the first mover's.
                Drive::Fixed(_) if index == 0 => Default::default(),
                _ => (mover.rates(), mover.length(origin)),
            };
            sway.bound.offset(length as f32);
            if !slide.is_still() {
                sway.bound.slide(slide);
                (sway.driver, travel) = (index as u32 + 1, greater(travel, sway.bound.travel));
            }
            sway.bound.turn(own);
            sway.driver = if own.is_still() { sway.driver } else { index as u32 + 1 };
            sway.reach += length as f32;
            sway.steps += STEPS_PER_RADIAN * own.speed as f32
                + (1.0 + STEPS_PER_VALUE * mover.path.reach()) as f32;
            let radius = mover.ball().map_or(0.0, |ball| ball.1);
            sway.acceleration = sway.bound.acceleration_within(radius);
            (fastest, turn) =
                (greater(fastest, own.speed as f32), greater(turn, sway.bound.turn_speed));
            (size, farthest) = (greater(size, radius), greater(farthest, sway.reach));
            sways.push(sway);
        }
        let passes = greater(fastest * (1.0 / MAX_TURN) as f32, turn * (1.0 / TURN_PER_PASS));
        ensure!(
            farthest <= MAX_REACH,
            Limit,
            "the motion takes a body {farthest:e} away; the limit is {MAX_REACH:e}"
        );
        // An interval may slide about as far as a robot's link reaches. The exact engine takes the slide of
        // any other body in one step.
        let longest = if listing.robot_count > 0 { INTERVALS as f32 * size } else { f32::INFINITY };
        let (passes, span) = if passes < 1.0 && travel < longest {
            (1, 1.0)
        } else {
            cut(passes.max(travel / longest))
        };
        let half = (span * (0.5 / INTERVALS as f64)) as f32;
        Ok(Self { listing, origin, sways, passes, span, bend_per_acceleration: 0.5 * half * half })
    }

    /// Beyond the limits here, a ball is anywhere that it can reach already.
    #[inline(always)]
    fn stray(&self, sway: &Sway) -> Stray {
        let bend = sway.acceleration * self.bend_per_acceleration;
        Stray { bend: lesser(bend, VAST), reach: sway.reach, steps: lesser(sway.steps, 2.0 / STEP) }
    }

    pub fn times(&self, pass: u32) -> [f64; 2] {
        let end = if pass + 1 == self.passes { 1.0 } else { f64::from(pass + 1) * self.span };
        [f64::from(pass) * self.span, end]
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

    /// `search`, with a room of its own.
    #[inline(never)]
    pub fn search_afresh<const SIZE: usize>(
        &self,
        pass: u32,
        limits: Limits,
        visit: &mut VisitCandidate<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        with_simd!(simd => self.search((simd, &mut Room::<_, SIZE>::new()), pass, limits, visit))
    }

    /// Visits what the balls do not clear in one pass. What is in `room` is of the whole motion, and
    /// has been probed. It is left empty.
    #[inline(never)]
    pub fn search<S: Simd, const SIZE: usize>(
        &self,
        (simd, room): (S, &mut Room<S, SIZE>),
        pass: u32,
        limits: Limits,
        visit: &mut VisitCandidate<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        if self.passes > 1 {
            room.clear();
        }
        let times = self.times(pass);
        // A glance looks at no other robot.
        let probed = if self.listing.has_resting_links() { 0 } else { room.kept().len() as u32 };
        let mut kept = KeptPoses::new(simd, self.listing, times, SIZE);
        vectorized!(simd, room.fill(&kept))?;
        self.add_radii(&mut room.packets);
        kept.kept = room.kept();
        let placed = Pass { simd, sampled: self, pass, times, kept, probed };
        let flow = placed.search(&room.packets, limits, visit);
        room.clear();
        flow
    }

    #[inline(always)]
    fn add_radii(&self, packets: &mut [Packet]) {
        let far = far_rounding(self.origin);
        let movers = self.listing.movers.chunks(LANES).zip(self.sways.chunks(LANES));
        for (index, (packet, (movers, sways))) in packets.iter_mut().zip(movers).enumerate() {
            for (lane, (mover, sway)) in (0..LANES).zip(movers.iter().zip(sways)) {
                let Some((ball, reach)) = mover.ball() else { continue };
                let stray = self.stray(sway);
                packet.radii[lane] =
                    ball.outer + stray.bend + stray.rounding(&Stray::default(), reach, far);
            }
            packet.note(index * LANES, movers);
        }
        self.listing.add_halos(packets);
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

struct Pass<'p, 'a, S: Simd> {
    simd: S,
    sampled: &'p Sampled<'p, 'a>,
    pass: u32,
    times: [f64; 2],
    kept: KeptPoses<'p, 'a, S>,
    /// So many of the first movers need no probe.
    probed: u32,
}

impl<'a, S: Simd> Pass<'_, 'a, S> {
    #[inline(always)]
    fn search(
        &self,
        packets: &[Packet],
        limits: Limits,
        visit: &mut VisitCandidate<'_, 'a>,
    ) -> Result<ControlFlow<()>> {
        let (&Self { simd, sampled, .. }, filter) = (self, limits.filter);
        let (listing, origin) = (sampled.listing, sampled.origin);
        // Under a negative margin, a pass may start inside though the last one found no hit.
        let looks_inside = self.pass == 0 || listing.scene.margin_count > 0;
        vectorized!(simd, {
            let (depth, reaches) = (Depth::Parts, listing.reaches(&filter));
            let mut search = PairSearch {
                simd,
                listing,
                placed: self,
                packets,
                origin,
                reaches,
                limits,
                depth,
                looks_inside,
                visit,
                waiting: Default::default(),
            };
            listing.broad_phase(simd, packets, (origin, &filter), &mut search)
        })
    }
}

impl<S: Simd> PlacedMovers<S> for Pass<'_, '_, S> {
    type Placement = Poses<S>;

    #[inline(always)]
    fn placement<'p>(&'p self, mover: u32, room: &'p mut Option<Poses<S>>) -> &'p Poses<S> {
        match self.kept.at_hand(mover) {
            Some(kept) => &kept.poses,
            None => room.insert(self.kept.work_out(mover).poses),
        }
    }

    #[inline(always)]
    fn stray(&self, mover: u32) -> Stray {
        self.sampled.stray(&self.sampled.sways[mover as usize])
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
        (own.parent == NONE && self.sampled.is_rigid([NONE, mover])).then(|| own.local(0.0).pose())
    }

    #[inline(always)]
    fn near_box(
        &self,
        mover: u32,
        rotation: &Mat3A,
        core: &RoundedBox,
        radius: f32,
    ) -> (Lanes16, usize) {
        let track =
            Track::new(self.kept.centres(mover).combine(&Vectors::columns(self.simd, rotation)));
        let squared = core.distances_squared(track.points);
        (track.open(squared, radius), least_lane(squared))
    }

    #[inline(always)]
    fn unprobed(&self, mover: u32) -> Option<&Poses<S>> {
        Some(&self.kept.at_hand(mover).filter(|_| mover >= self.probed)?.poses)
    }

    #[inline(always)]
    fn near_mover(&self, [earlier, later]: [u32; 2], radius: f32) -> Lanes16 {
        let track = Track::new(self.kept.centres(later) - self.kept.centres(earlier));
        track.open(track.points.dot(track.points), radius)
    }

    #[inline(always)]
    fn proved(&self, table: &JointTable, first: u32, margin: f32) -> Lanes16 {
        table.proved(self.simd, margin, self.times, |frame| self.sampled.listing.path(first, frame))
    }
}
