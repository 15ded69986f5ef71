//! Two bodies of a scene as the exact engine sweeps them.

use super::INLINE;
use super::movers::{Drive, Hold, Listing, Mover};
use crate::math::{Affine, Pose};
use crate::motion::{Drift, Instant, Motion, Screw};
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
            Drive::Glide(glide) if !glide.is_still() => Some(glide.screw(time)),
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

impl Motion for PairMotion<'_, '_> {
    fn at(&self, time: f64, half: f64, mover: usize) -> Instant {
        let mut viewers = SmallVec::<[&Mover; INLINE]>::new();
        let mut poses = self.holds.map(|hold| *hold.1.unwrap_or(&Affine::IDENTITY));
        let mut drift = Drift::still(self.trees[mover], &poses[mover].pose(), half);
        with_simd!(simd => {
            for (side, own) in self.listing.way(self.holds.map(|hold| hold.0)) {
                if side != mover {
                    viewers.push(own);
                    continue;
                }
                let local = own.local(time);
                (poses[mover], drift) = (local.times(simd, &poses[mover]), drift.moved(&local.pose()));
                if let Some(screw) = own.screw(simd, &local, time) {
                    drift.carried_by(&screw);
                }
            }
            let mut viewer = Affine::IDENTITY;
            for other in viewers.iter().rev() {
                viewer = viewer.times(simd, &other.local(time));
                if let Some(screw) = other.screw(simd, &viewer, time) {
                    drift.seen_from(&screw);
                }
            }
            poses[1 - mover] = viewer.times(simd, &poses[1 - mover]);
        });
        Instant { poses: poses.map(|pose| pose.pose()), drift }
    }

    fn poses(&self, time: f64) -> [Pose; 2] {
        let mut poses = self.holds.map(|hold| *hold.1.unwrap_or(&Affine::IDENTITY));
        with_simd!(simd => for (side, mover) in self.listing.way(self.holds.map(|hold| hold.0)) {
            poses[side] = mover.local(time).times(simd, &poses[side]);
        });
        poses.map(|pose| pose.pose())
    }
}
