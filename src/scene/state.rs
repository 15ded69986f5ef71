//! A state, or a motion between two, and how it places each body that it moves.

use super::Scene;
use super::joint::Axis;
use crate::ensure;
use crate::error::Result;
use crate::math::{Affine, MAX_COORDINATE, sin_cos};
use crate::query::Glide;
use crate::shape::Tree;
use crate::walk::Screw;
use fearless_simd::Simd;

#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub bodies: &'a [u32],
    pub joints: &'a [u32],
    /// The joints' first values and their last.
    pub values: [&'a [f64]; 2],
    pub guests: &'a [Guest<'a>],
    /// Of the bodies in the world, and then of the guests in their parents' frames.
    pub glides: &'a [Glide],
}

#[derive(Clone, Copy)]
pub struct Guest<'a> {
    pub tree: &'a Tree,
    pub parent: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Drive {
    /// Its stored pose in its parent's frame.
    #[default]
    Carried,
    /// This joint of the state, which it may mimic. Past the last, it is carried.
    Joint(u32),
    /// This body of the state.
    Free(u32),
    /// This guest.
    Held(u32),
}

/// A body that a state moves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mover {
    /// The body's, or a guest's parent's.
    pub slot: u32,
    /// The mover that it hangs from.
    pub parent: u32,
    pub drive: Drive,
}

/// A joint's motion.
#[derive(Clone, Copy)]
pub(super) struct Stroke<'a> {
    pub axis: &'a Axis,
    from: f64,
    /// By time 1.
    pub change: f64,
}

impl Stroke<'_> {
    #[inline(always)]
    pub fn value(&self, time: f64) -> f64 {
        self.from + self.change * time
    }
}

impl State<'_> {
    #[inline(always)]
    pub(super) fn check_values(&self) -> Result<()> {
        let is_usual = |values: &[f64]| {
            values.iter().fold(true, |all, value| all & (value.abs() <= MAX_COORDINATE))
        };
        if is_usual(self.values[0]) && is_usual(self.values[1]) {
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

#[derive(Clone, Copy)]
pub(super) struct Kinematics<'a> {
    pub scene: &'a Scene,
    pub state: &'a State<'a>,
}

impl<'a> Kinematics<'a> {
    /// Nothing unless the state sets the mover's joint.
    #[inline(always)]
    pub fn stroke(&self, mover: &Mover) -> Option<Stroke<'a>> {
        let (Drive::Joint(joint), [from, to]) = (mover.drive, self.state.values) else {
            return None;
        };
        let (from, to) = (from.get(joint as usize)?, to.get(joint as usize)?);
        let axis = self.scene.body(mover.slot).axis.as_deref()?;
        Some(Stroke {
            axis,
            from: from * axis.multiplier + axis.offset,
            change: (to - from) * axis.multiplier,
        })
    }

    #[inline(always)]
    fn glide(&self, mover: &Mover) -> Option<&'a Glide> {
        match mover.drive {
            Drive::Free(body) => self.state.glides.get(body as usize),
            Drive::Held(guest) => self.state.glides.get(self.state.bodies.len() + guest as usize),
            _ => None,
        }
    }

    /// A mover's pose, given that of the mover above it or else its anchor. `sines` may hold the sine
    /// and cosine of each of the state's joints at that time.
    #[inline(always)]
    pub fn pose<S: Simd>(
        &self,
        simd: S,
        mover: &Mover,
        above: &Affine,
        time: f64,
        sines: [&[f64]; 2],
    ) -> Affine {
        if let (Some(stroke), Drive::Joint(joint)) = (self.stroke(mover), mover.drive) {
            let value = stroke.value(time);
            let (sine, cosine) = match (sines[0].get(joint as usize), sines[1].get(joint as usize))
            {
                (Some(&sine), Some(&cosine)) if stroke.axis.leader.is_none() => (sine, cosine),
                _ => sin_cos(value),
            };
            return above.times(simd, &stroke.axis.pose(simd, value, sine, cosine));
        }
        match self.glide(mover) {
            Some(glide) => above.times(simd, &Affine::new(&glide.pose(time))),
            None => above.times(simd, &self.scene.body(mover.slot).local),
        }
    }

    /// The stored pose of what a mover hangs from.
    #[inline(always)]
    pub fn anchor(&self, mover: &Mover) -> &'a Affine {
        let parent = match mover.drive {
            Drive::Free(_) => return &Affine::IDENTITY,
            Drive::Held(_) => mover.slot,
            _ => self.scene.body(mover.slot).parent,
        };
        self.scene.bodies.get(parent as usize).map_or(&Affine::IDENTITY, |parent| &parent.pose)
    }

    /// A mover's own motion, when it is at `pose`; nothing if its drive stays as it is.
    #[inline(always)]
    pub fn screw<S: Simd>(&self, simd: S, mover: &Mover, pose: &Affine) -> Option<Screw> {
        if let Some(stroke) = self.stroke(mover) {
            return (stroke.change != 0.0).then(
                #[inline(always)]
                || stroke.axis.screw(simd, pose, stroke.change),
            );
        }
        let glide = self.glide(mover).filter(|glide| !glide.is_still())?;
        Some(Screw { pivot: pose.position(), ..glide.screw(0.0) })
    }
}
