//! How fast a point can go, and how sharply it can turn, when joints carry it.
//! `docs/architecture.md` derives it.

use std::ops::Add;

/// The most that a joint's value changes with time over an interval, and the most that this changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rate {
    pub speed: f64,
    pub acceleration: f64,
}

impl Rate {
    #[inline(always)]
    pub fn steady(speed: f64) -> Self {
        Self { speed, acceleration: 0.0 }
    }

    #[inline(always)]
    pub fn is_still(self) -> bool {
        self.speed == 0.0
    }
}

/// Several joints bound no more motion than one that has the sum of their rates.
impl Add for Rate {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            speed: self.speed + other.speed,
            acceleration: self.acceleration + other.acceleration,
        }
    }
}

/// Holds for every point of a body over an interval. Start at rest and add the joints that carry
/// it, from the body towards the viewer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bound {
    pub speed: f64,
    pub acceleration: f64,
}

impl Bound {
    /// The body stays within `radius` of the axis. A turn adds Coriolis, centripetal and Euler terms.
    #[inline(always)]
    pub fn turn(&mut self, rate: Rate, radius: f64) {
        let tangential = rate.speed * radius;
        self.acceleration +=
            rate.speed * (2.0 * self.speed + tangential) + rate.acceleration * radius;
        self.speed += tangential;
    }

    #[inline(always)]
    pub fn slide(&mut self, rate: Rate) {
        self.speed += rate.speed;
        self.acceleration += rate.acceleration;
    }

    /// How far a point may stray, over twice `half`, from its chord or from its tangent at the middle.
    #[inline(always)]
    pub fn bend(&self, half: f64) -> f64 {
        0.5 * self.acceleration * half * half
    }
}
