//! Random choices. A fuzzer's bytes steer them while they last.

use super::frame::Frame;
use glam::{DQuat, DVec3};

pub struct Draw<'a> {
    random: fastrand::Rng,
    bytes: &'a [u8],
}

impl<'a> Draw<'a> {
    pub fn new(seed: u64, bytes: &'a [u8]) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), bytes }
    }

    fn unit(&mut self) -> f64 {
        let fine = self.random.f64();
        self.bytes.split_off_first().map_or(fine, |&byte| (f64::from(byte) + fine) / 256.0)
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.unit() < share
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((self.unit() * count as f64) as usize).min(count - 1)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn any<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        let mut items: Vec<_> = items.collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.random.shuffle(items);
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    pub fn log_uniform(&mut self, low: f64, high: f64) -> f64 {
        self.uniform(low.ln(), high.ln()).exp()
    }

    /// Each coordinate is from -1 to 1.
    pub fn vector(&mut self) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.uniform(-1.0, 1.0)))
    }

    pub fn direction(&mut self) -> DVec3 {
        self.vector().normalize_or(DVec3::Z)
    }

    /// One in five is not turned.
    pub fn frame(&mut self, reach: f64) -> Frame {
        let turn = self.direction() * if self.chance(0.2) { 0.0 } else { self.uniform(0.0, 3.1) };
        Frame { position: self.vector() * reach, rotation: DQuat::from_scaled_axis(turn) }
    }
}
