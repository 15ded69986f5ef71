//! A state, or a motion between two, as the caller gives it.

use crate::ensure;
use crate::error::Result;
use crate::math::MAX_COORDINATE;
use crate::motion::{Bow, Path, PosePath};
use crate::shape::Tree;

#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub bodies: &'a [u32],
    pub joints: &'a [u32],
    /// The joints' first values and their last.
    pub values: [&'a [f64]; 2],
    /// One for each joint, or none if they go straight.
    pub bows: &'a [Bow],
    pub guests: &'a [Guest<'a>],
    /// Of the bodies in the world, and then of the guests in their parents' frames.
    pub pose_paths: &'a [PosePath],
}

#[derive(Clone, Copy)]
pub struct Guest<'a> {
    pub tree: &'a Tree,
    pub parent: u32,
}

impl<'a> State<'a> {
    #[inline(always)]
    pub(super) fn path(&self, joint: usize) -> Path<'a> {
        Path::new([self.values[0][joint], self.values[1][joint]], self.bows.get(joint))
    }

    /// Whether it lists no body or joint, so that every pair counts.
    pub(super) fn is_empty(&self) -> bool {
        self.bodies.is_empty() && self.joints.is_empty()
    }

    #[inline(always)]
    pub(super) fn check_values(&self) -> Result<()> {
        let [from, to] = self.values;
        if from.iter().zip(to).map(|(a, b)| a.abs() + b.abs()).sum::<f64>() <= MAX_COORDINATE {
            return Ok(());
        }
        for (id, value) in self.values.iter().flat_map(|values| self.joints.iter().zip(*values)) {
            ensure!(
                value.is_finite(),
                Argument,
                "the value of joint {id} is {value:?}; it must be finite"
            );
            ensure!(
                value.abs() <= MAX_COORDINATE,
                Limit,
                "the value of joint {id} is {value:e}; the limit is {MAX_COORDINATE:e}"
            );
        }
        Ok(())
    }
}
