//! Turns a fuzzer's bytes into arguments. Past the last byte, everything is zero.

use bpa::ffi::bpa_pose;

const HOSTILE: [f64; 16] = [
    f64::NAN,
    f64::INFINITY,
    f64::MAX,
    1e300,
    1e38,
    1.000_001e15,
    1e15,
    1e9,
    16_777_217.0,
    1.0 + f64::EPSILON,
    1e-7,
    1e-23,
    1e-45,
    1e-160,
    5e-324,
    0.0,
];

pub struct Draw<'a>(pub &'a [u8]);

impl Draw<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }

    /// Mostly on a coarse grid about zero, so that shapes often touch, align or collapse.
    pub fn tame(&mut self) -> f64 {
        match self.byte() {
            byte @ ..192 => f64::from((byte + 4) % 9) / 2.0 - 2.0,
            byte @ ..224 => f64::from(self.byte()) / 63.7 - 2.0 + f64::from(byte) * 1e-4,
            byte => f64::from(self.byte() % 9) / 2.0 - 2.0 + (-0.5f64).powi(i32::from(byte) - 215),
        }
    }

    pub fn hostile(&mut self) -> f64 {
        match self.byte() {
            ..239 => self.tame(),
            239 => f64::from_le_bytes([(); 8].map(|()| self.byte())),
            byte => HOSTILE[usize::from(byte - 240)] * [1.0, -1.0][self.below(2)],
        }
    }

    /// Unturned half of the time.
    pub fn pose(&mut self, number: fn(&mut Self) -> f64) -> bpa_pose {
        let position = [(); 3].map(|()| number(self));
        let orientation =
            if self.below(2) == 0 { [0.0, 0.0, 0.0, 1.0] } else { [(); 4].map(|()| number(self)) };
        bpa_pose { position, orientation }
    }
}
