//! Two bodies of a scene as the exact engine sweeps them.

use super::INLINE;
use super::movers::{Drive, Hold, Listing, Mover};
use crate::math::{Affine, Pose};
use crate::motion::{Carried, Motion, Screw, Screws, Snapshot, TaylorModel};
use crate::shape::Tree;
use crate::with_simd;
use fearless_simd::Simd;
use smallvec::SmallVec;

impl Mover<'_> {
    /// Its own motion at `time`, when it is at `pose`.
    #[inline(always)]
    fn screw<S: Simd>(&self, simd: S, pose: &Affine, time: f64) -> Option<Screw> {
        match self.drive {
            Drive::Joint(axis) if !self.path.rate().is_still() => {
                Some(axis.screw(simd, pose, &self.path, time))
            }
            Drive::PosePath(pose_path) if !pose_path.is_still() => Some(pose_path.screw(time)),
            _ => None,
        }
    }
}

/// Two bodies, and only the joints between them: whatever carries both does not matter.
pub(super) struct PairMotion<'m, 'a> {
    pub listing: &'m Listing<'a>,
    pub trees: [&'a Tree; 2],
    /// A body that rests is a mount on the world.
    pub holds: [Hold<'a>; 2],
}

impl PairMotion<'_, '_> {
    /// In the frames of the movers that they hang from.
    #[inline(always)]
    fn mounts(&self) -> [Affine; 2] {
        self.holds.map(|hold| *hold.1.unwrap_or(&Affine::IDENTITY))
    }

    /// Gathers the screws between the bodies, starting in the frame of the mover's mount. Gives the poses.
    #[inline(always)]
    fn carry(&self, time: f64, mover: usize, carried: &mut impl Carried) -> [Pose; 2] {
        let (mut viewers, mut poses) = (SmallVec::<[&Mover; INLINE]>::new(), self.mounts());
        with_simd!(simd => {
            for (side, own) in self.listing.way(self.holds.map(|hold| hold.0)) {
                if side != mover {
                    viewers.push(own);
                    continue;
                }
                let local = own.local(time);
                poses[mover] = local.times(simd, &poses[mover]);
                carried.move_by(&local.pose());
                if let Some(screw) = own.screw(simd, &local, time) {
                    carried.carried_by(&screw);
                }
            }
            let mut viewer = Affine::IDENTITY;
            for other in viewers.iter().rev() {
                viewer = viewer.times(simd, &other.local(time));
                if let Some(screw) = other.screw(simd, &viewer, time) {
                    carried.seen_from(&screw);
                }
            }
            poses[1 - mover] = viewer.times(simd, &poses[1 - mover]);
        });
        poses.map(|pose| pose.pose())
    }
}

impl Motion for PairMotion<'_, '_> {
    fn at(&self, time: f64, half: f64, mover: usize) -> Snapshot {
        let mut taylor = TaylorModel::still(self.trees[mover], &self.mounts()[mover].pose(), half);
        Snapshot { poses: self.carry(time, mover, &mut taylor), taylor }
    }

    fn follow(&self, time: f64, mover: usize, screws: &mut Screws) {
        self.carry(time, mover, screws);
    }

    fn poses(&self, time: f64) -> [Pose; 2] {
        let mut poses = self.mounts();
        with_simd!(simd => for (side, mover) in self.listing.way(self.holds.map(|hold| hold.0)) {
            poses[side] = mover.local(time).times(simd, &poses[side]);
        });
        poses.map(|pose| pose.pose())
    }
}
