//! What a search asks of the movers, whether they are at one instant or along sixteen.

use crate::math::rounding::{LAST_STEPS, STEP};
use crate::math::{Pose, Poses};
use crate::robot::{Ball, JointTable, Lanes16, Placement, RoundedBox};
use fearless_simd::Simd;
use glam::Mat3A;

/// Each radian adds four units to the rounding of an angle. Past `MAX_TURNS`, that leaves nothing proved.
pub const STEPS_PER_RADIAN: f32 = 0.125;

/// How far the lanes may be from a mover's true places.
#[derive(Clone, Copy, Default)]
pub struct Stray {
    /// From the chords between instants, in the world.
    pub bend: f32,
    /// How far its origin goes from the listing's, and how many steps of rounding lead to it.
    pub reach: f32,
    pub steps: f32,
}

impl Stray {
    /// Of a ball within `radius` of its origin, as `viewer` sees it. `far` is the listing's origin.
    #[inline(always)]
    pub fn rounding(&self, viewer: &Self, radius: f32, far: f32) -> f32 {
        STEP * (self.steps + viewer.steps + LAST_STEPS) * (self.reach + viewer.reach + radius) + far
    }
}

/// The movers, at one instant or along sixteen. `NONE` as a viewer is the world.
pub trait PlacedMovers<S: Simd> {
    type Placement: Placement<S>;

    /// About the listing's origin. One that is not at hand is put in `room`.
    fn placement<'p>(
        &'p self,
        mover: u32,
        room: &'p mut Option<Self::Placement>,
    ) -> &'p Self::Placement;
    /// Its poses, if it is worth a probe.
    fn unprobed(&self, mover: u32) -> Option<&Poses<S>>;
    fn stray(&self, mover: u32) -> Stray;
    /// Of a ball on a mover, as a viewer sees it.
    fn bend(&self, movers: [u32; 2], ball: &Ball) -> f32;
    /// Those of `live` that matter: the two may keep still, or one instant may have been seen.
    fn moving(&self, movers: [u32; 2], live: Lanes16) -> Lanes16;
    /// Its pose in the world, if it has just one.
    fn still_pose(&self, mover: u32) -> Option<Pose>;
    /// The intervals in which the centre of a mover's ball may be within `radius` of a box, and
    /// the instant at which it is nearest.
    fn near_box(
        &self,
        mover: u32,
        rotation: &Mat3A,
        core: &RoundedBox,
        radius: f32,
    ) -> (Lanes16, usize);
    /// Likewise of another mover's.
    fn near_mover(&self, movers: [u32; 2], radius: f32) -> Lanes16;
    fn proved(&self, table: &JointTable, first: u32, margin: f32) -> Lanes16;
}
