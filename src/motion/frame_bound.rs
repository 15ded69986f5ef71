//! `Bound` for every frame of a chain at once, from the world outwards. `docs/architecture.md` derives it.

use super::Rate;

/// Holds for a frame over an interval. Start at rest, and add each step towards it.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameBound {
    /// Of all its turns, and of all its slides.
    pub turn_speed: f32,
    pub travel: f32,
    turn_acceleration: f32,
    /// Of its origin.
    acceleration: f32,
}

impl FrameBound {
    /// Of any point within `radius` of its origin.
    #[inline(always)]
    pub fn acceleration_within(&self, radius: f32) -> f32 {
        self.acceleration + (self.turn_speed * self.turn_speed + self.turn_acceleration) * radius
    }

    /// Moves its origin by at most `length`.
    #[inline(always)]
    pub fn offset(&mut self, length: f32) {
        self.acceleration = self.acceleration_within(length);
    }

    /// Says that the last offset changes at this rate.
    #[inline(always)]
    pub fn slide(&mut self, rate: Rate) {
        self.acceleration += 2.0 * self.turn_speed * rate.speed as f32 + rate.acceleration as f32;
        self.travel += rate.speed as f32;
    }

    /// About its origin.
    #[inline(always)]
    pub fn turn(&mut self, rate: Rate) {
        self.turn_speed += rate.speed as f32;
        self.turn_acceleration += rate.acceleration as f32;
    }
}
