//! A motion with one body moved a little way in its own frame.

use super::{Motion, Screws, Snapshot};
use crate::math::Pose;
use glam::DVec3;

pub struct Shifted<'a> {
    pub motion: &'a dyn Motion,
    /// 0 or 1.
    pub body: usize,
    pub shift: DVec3,
}

impl Shifted<'_> {
    /// Gives the shift in the frame of the poses.
    fn apply(&self, poses: &mut [Pose; 2]) -> DVec3 {
        let shift = poses[self.body].rotation * self.shift;
        poses[self.body].position += shift;
        shift
    }
}

impl Motion for Shifted<'_> {
    fn at(&self, time: f64, half: f64, mover: usize) -> Snapshot {
        let mut instant = self.motion.at(time, half, mover);
        let shift = self.apply(&mut instant.poses);
        if mover == self.body {
            instant.taylor.shift_body(shift);
        }
        instant
    }

    fn poses(&self, time: f64) -> [Pose; 2] {
        let mut poses = self.motion.poses(time);
        self.apply(&mut poses);
        poses
    }

    fn follow(&self, time: f64, mover: usize, screws: &mut Screws) {
        self.motion.follow(time, mover, screws);
    }
}
