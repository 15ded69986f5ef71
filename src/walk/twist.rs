//! How a frame moves in the world over a short interval, worked out from its parent's in one step.
//! `Drift` is tighter, but takes a step for every joint above.

use super::Screw;
use glam::DVec3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Twist {
    /// Of the frame's origin, at the instant.
    velocity: DVec3,
    pub angular: DVec3,
    /// The sum of the rates of the joints above.
    rates: f64,
    /// All through the interval, a point accelerates by at most this, and by `whirl` for each unit
    /// that it is from the origin.
    acceleration: f64,
    whirl: f64,
    /// Frames with the same driver move as one; 0 is rest.
    pub driver: u32,
}

impl Twist {
    /// Of a frame that is fixed at `offset` from this one's origin.
    #[inline(always)]
    pub fn shifted(&self, offset: DVec3) -> Self {
        let acceleration = self.acceleration + self.whirl * offset.length();
        Self { velocity: self.velocity_at(offset), acceleration, ..*self }
    }

    /// Adds a screw about the origin. Two turns add twice the product of their rates, times the
    /// distance from the inner one.
    #[inline(always)]
    pub fn drive(&mut self, screw: &Screw, half: f64, driver: u32) {
        self.velocity += screw.linear;
        self.angular += screw.angular;
        self.acceleration += (self.whirl * half + 2.0 * self.rates) * screw.speed;
        self.whirl += screw.rate * (2.0 * self.rates + screw.rate);
        self.rates += screw.rate;
        self.driver = driver;
    }

    #[inline(always)]
    pub fn velocity_at(&self, offset: DVec3) -> DVec3 {
        self.velocity + self.angular.cross(offset)
    }

    /// How far a point within `reach` of the origin may stray from its straight line.
    #[inline(always)]
    pub fn bend(&self, reach: f64, half: f64) -> f64 {
        0.5 * (self.acceleration + self.whirl * reach) * half * half
    }
}
