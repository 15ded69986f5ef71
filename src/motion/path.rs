//! One joint's value over time. Nothing else assumes that its rate is constant.

use super::Rate;

/// A straight line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path {
    from: f64,
    /// By time 1.
    change: f64,
}

impl Path {
    #[inline(always)]
    pub fn still(value: f64) -> Self {
        Self { from: value, change: 0.0 }
    }

    #[inline(always)]
    pub fn line(from: f64, to: f64) -> Self {
        Self { from, change: to - from }
    }

    /// That of a joint which mimics this one.
    #[inline(always)]
    pub fn geared(&self, multiplier: f64, offset: f64) -> Self {
        Self { from: self.from * multiplier + offset, change: self.change * multiplier }
    }

    #[inline(always)]
    pub fn value(&self, time: f64) -> f64 {
        self.from + self.change * time
    }

    #[inline(always)]
    pub fn velocity(&self, _time: f64) -> f64 {
        self.change
    }

    /// The largest magnitude of its values.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        self.from.abs() + self.change.abs()
    }

    #[inline(always)]
    pub fn rate(&self) -> Rate {
        Rate::steady(self.change.abs())
    }

    /// Its part from `start` to `end`, as a polynomial in the share of that time.
    #[inline(always)]
    pub fn terms(&self, [start, end]: [f64; 2]) -> [f64; 2] {
        [self.value(start), self.change * (end - start)]
    }
}
