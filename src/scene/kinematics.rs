//! Forward kinematics: a mover's pose is its parent's, times its mount, times what its drive gives.

use super::movers::{Drive, Listing, Mover};
use super::{INLINE, NONE};
use crate::ensure;
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::rounding::MAX_REACH;
use crate::math::{Affine, Poses, sines_and_cosines};
use crate::memory::make_room;
use crate::motion::{Bound, Rate};
use crate::robot::{Ball, Rodrigues};
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::DVec3;
use smallvec::SmallVec;

pub(super) type WorldPoses = SmallVec<[Affine; INLINE]>;

impl Mover<'_> {
    /// In its parent's frame.
    pub fn local(&self, time: f64) -> Affine {
        let local = match self.drive {
            Drive::Joint(axis) => return axis.pose_at(self.path.value(time)),
            Drive::Fixed(pose) => *pose,
            Drive::PosePath(pose_path) => Affine::new(&pose_path.pose(time)),
        };
        self.mount.map_or(local, |mount| with_simd!(simd => mount.times(simd, &local)))
    }

    /// Likewise at sixteen even instants of `times`. The world's frame is taken about `origin`.
    #[inline(always)]
    pub fn locals<S: Simd>(&self, simd: S, times: [f64; 2], origin: DVec3) -> Poses<S> {
        let origin = if self.parent == NONE { origin } else { DVec3::ZERO };
        match (self.drive, self.mount) {
            (Drive::Joint(axis), _) => axis.poses(&axis.sines(simd, &self.path, times)),
            (Drive::Fixed(pose), None) => Poses::splat(simd, &pose.narrowed(simd, origin)),
            (Drive::PosePath(pose_path), _) if !pose_path.is_still() => {
                Rodrigues::pose_path(simd, pose_path, times, origin)
            }
            _ => Poses::splat(simd, &self.local(0.0).narrowed(simd, origin)),
        }
    }

    /// How its drive turns and slides it.
    #[inline(always)]
    pub fn rates(&self) -> [Rate; 2] {
        match self.drive {
            Drive::Joint(axis) if axis.slides => [Rate::default(), self.path.rate()],
            Drive::Joint(_) => [self.path.rate(), Rate::default()],
            Drive::PosePath(pose_path) => [pose_path.screw(0.0).turn, pose_path.screw(0.0).slide],
            Drive::Fixed(_) => [Rate::default(); 2],
        }
    }

    /// Its origin stays within a distance of a point of its parent's frame.
    #[inline(always)]
    pub fn pivot(&self) -> (DVec3, f64) {
        let (point, travel) = match self.drive {
            Drive::Joint(axis) => (axis.pivot(), if axis.slides { self.path.reach() } else { 0.0 }),
            Drive::Fixed(pose) => (pose.position(), 0.0),
            Drive::PosePath(pose_path) => {
                (pose_path.screw(0.0).pivot, pose_path.screw(0.0).slide.speed)
            }
        };
        (self.mount.map_or(point, |mount| mount.pose().apply(point)), travel)
    }

    /// The farthest that its origin goes from its parent's, or from `origin` in the world.
    #[inline(always)]
    pub fn length(&self, origin: DVec3) -> f64 {
        if let Drive::Joint(axis) = self.drive {
            return axis.length + if axis.slides { self.path.reach() } else { 0.0 };
        }
        let (point, travel) = self.pivot();
        point.distance(if self.parent == NONE { origin } else { DVec3::ZERO }) + travel
    }
}

impl<'a> Listing<'a> {
    /// The movers between two, or one and the world, each with its side and before its parent.
    #[inline(always)]
    pub fn way(&self, mut tips: [u32; 2]) -> impl Iterator<Item = (usize, &Mover<'a>)> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                // Parents come first, so the later of the two is never above the other.
                let side = usize::from(tips[1].wrapping_add(1) > tips[0].wrapping_add(1));
                let mover = self.movers.get(tips[side] as usize).filter(|_| tips[0] != tips[1])?;
                tips[side] = mover.parent;
                Some((side, mover))
            },
        )
    }

    /// Where the lanes have their origin, so that a far-off robot keeps its precision.
    #[inline(always)]
    pub fn origin(&self) -> DVec3 {
        self.movers.first().map_or(DVec3::ZERO, |first| first.pivot().0)
    }

    /// Every mover's pose in the world.
    #[inline(always)]
    pub fn place<S: Simd>(&self, simd: S, time: f64, poses: &mut WorldPoses) -> Result<()> {
        make_room(poses, self.movers.len())?;
        for movers in self.movers.chunks(LANES) {
            let value = |lane: usize| movers.get(lane).map_or(0.0, |mover| mover.path.value(time));
            let values: [f64; LANES] = std::array::from_fn(value);
            let [sines, cosines] =
                if self.robot_count > 0 { sines_and_cosines(values) } else { [values; 2] };
            for (lane, mover) in movers.iter().enumerate() {
                let local = match (mover.drive, mover.mount) {
                    (Drive::Joint(axis), _) => {
                        axis.pose(simd, mover.path.value(time), (sines[lane], cosines[lane]))
                    }
                    (Drive::Fixed(pose), None) => pose.load(simd),
                    (Drive::PosePath(pose_path), None) => {
                        Affine::new(&pose_path.pose(time)).load(simd)
                    }
                    _ => mover.local(time).load(simd),
                };
                poses.push(local.stored());
            }
        }
        // A product spreads each number of the local pose over a register, which is free from memory.
        let (poses, mut last) = (&mut poses[..], Affine::IDENTITY.load(simd));
        let mut farthest = last.0[3];
        for (index, mover) in self.movers.iter().enumerate() {
            if mover.parent == NONE {
                last = poses[index].load(simd);
                continue;
            }
            if mover.parent as usize + 1 != index {
                last = poses[mover.parent as usize].load(simd);
            }
            last = last.times(&poses[index]);
            last.store(&mut poses[index]);
            farthest = last.0[3].abs().max(farthest);
        }
        let farthest = farthest.reduce_max();
        ensure!(
            farthest <= MAX_REACH.into(),
            Limit,
            "the state takes a body {farthest:e} away; the limit is {MAX_REACH:e}"
        );
        Ok(())
    }

    /// A mover as a viewer sees it at sixteen instants, from the movers between them alone.
    #[inline(always)]
    pub fn between<S: Simd>(&self, simd: S, tips: [u32; 2], times: [f64; 2]) -> Poses<S> {
        let (origin, mut poses) = (self.origin(), [None; 2]);
        for (side, mover) in self.way(tips) {
            let locals = mover.locals(simd, times, origin);
            poses[side] = Some(match &poses[side] {
                Some(below) => locals.times(below),
                None => locals,
            });
        }
        let own = poses[1].unwrap_or(Poses::splat(simd, &glam::Affine3A::IDENTITY));
        match &poses[0] {
            Some(viewer) => viewer.relative(&own),
            None => own,
        }
    }

    /// Bounds the motion of a ball on a mover, as a viewer sees it.
    pub fn bound(&self, [viewer, mover]: [u32; 2], ball: &Ball) -> Bound {
        let (mut own, mut other) = (Arm::new(self, mover), Arm::new(self, viewer));
        let (mut bound, mut viewer_rates) = (Bound::default(), [Rate::default(); 2]);
        // Parents come first, so the later of the two is never above the other.
        while own.next != other.next {
            if other.next.wrapping_add(1) > own.next.wrapping_add(1) {
                let [turn, slide] = other.rise().rates();
                viewer_rates = [viewer_rates[0] + turn, viewer_rates[1] + slide];
                continue;
            }
            let (reach, below) = (own.reach + f64::from(ball.reach()), own.top);
            let mover = own.rise();
            // Only what lies across an axis counts, which is known of the next step alone.
            let radius = match (mover.drive, below) {
                (Drive::Joint(_), Some(&Mover { drive: Drive::Joint(below), .. }))
                    if !below.slides =>
                {
                    reach + below.across
                }
                (Drive::Joint(axis), Some(below)) => {
                    let (point, travel) = below.pivot();
                    reach + point.cross(axis.direction).length() + travel
                }
                (Drive::Joint(axis), None) => {
                    ball.centre.as_dvec3().cross(axis.direction).length() + f64::from(ball.outer)
                }
                _ => own.reach + f64::from(ball.reach()),
            };
            let [turn, slide] = mover.rates();
            bound.turn(turn, radius);
            bound.slide(slide);
        }
        if let Some((a, travel_a)) = other.top.map(Mover::pivot) {
            let (b, travel_b) = own.top.map_or((DVec3::ZERO, 0.0), Mover::pivot);
            let between = a.distance(b) + travel_a + travel_b;
            bound.slide(viewer_rates[1]);
            bound
                .turn(viewer_rates[0], other.reach + between + own.reach + f64::from(ball.reach()));
        }
        bound
    }
}

/// A walk from a mover towards the world.
struct Arm<'m, 'a> {
    movers: &'m [Mover<'a>],
    next: u32,
    /// The last mover so far, and the farthest that the first one's origin is from its own.
    top: Option<&'m Mover<'a>>,
    reach: f64,
}

impl<'m, 'a> Arm<'m, 'a> {
    #[inline(always)]
    fn new(listing: &'m Listing<'a>, next: u32) -> Self {
        Self { movers: listing.movers, next, top: None, reach: 0.0 }
    }

    #[inline(always)]
    fn rise(&mut self) -> &'m Mover<'a> {
        let mover = &self.movers[self.next as usize];
        self.reach += self.top.replace(mover).map_or(0.0, |below| below.length(DVec3::ZERO));
        self.next = mover.parent;
        mover
    }
}
