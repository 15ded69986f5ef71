//! Sine and cosine with no branch on the angle, so that a robot's joints share the lanes.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// A quarter turn in two parts. The first has 27 bits, so its multiples are exact (Cody and Waite, 1980).
const QUARTER_HIGH: f64 = f64::from_bits(FRAC_PI_2.to_bits() >> 26 << 26);
const QUARTER_LOW: f64 = (FRAC_PI_2 - QUARTER_HIGH) + 6.123_233_995_736_766e-17;
/// Past this, multiples of those parts are not precise enough.
const MAX_REDUCED: f64 = 1e6;
/// Adding this leaves the nearest integer in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The Taylor terms of sin(x) / x and of cos(x), in powers of x squared.
const TERMS: [[f64; 2]; 9] = {
    let mut terms = [[1.0; 2]; 9];
    let mut power = 1;
    while power < terms.len() {
        let cosine = -terms[power - 1][0] / (2 * power) as f64;
        terms[power] = [cosine / (2 * power + 1) as f64, cosine];
        power += 1;
    }
    terms
};

#[inline(always)]
pub fn sin_cos(angle: f64) -> (f64, f64) {
    let [[sine], [cosine]] = sines_and_cosines([angle]);
    (sine, cosine)
}

#[inline(always)]
pub fn sines_and_cosines<const N: usize>(angles: [f64; N]) -> [[f64; N]; 2] {
    let [mut sines, mut cosines] = [[0.0; N]; 2];
    for i in 0..N {
        let rounded = angles[i] * FRAC_2_PI + ROUNDER;
        let (quarters, quadrant) = (rounded - ROUNDER, rounded.to_bits());
        let rest = angles[i] - quarters * QUARTER_HIGH - quarters * QUARTER_LOW;
        let (sine, cosine) = ((series(rest, 0) * rest).to_bits(), series(rest, 1).to_bits());
        let swap = (sine ^ cosine) & (quadrant & 1).wrapping_neg();
        sines[i] = f64::from_bits(sine ^ swap ^ (quadrant & 2) << 62);
        cosines[i] = f64::from_bits(cosine ^ swap ^ (quadrant.wrapping_add(1) & 2) << 62);
    }
    if angles.iter().fold(false, |any, angle| any | (angle.abs() > MAX_REDUCED)) {
        return [angles.map(f64::sin), angles.map(f64::cos)];
    }
    [sines, cosines]
}

#[inline(always)]
fn series(angle: f64, column: usize) -> f64 {
    let (square, fourth) = (angle * angle, (angle * angle) * (angle * angle));
    let term = |power: usize| TERMS[power][column] + TERMS[power + 1][column] * square;
    let high = term(5) + term(7) * fourth;
    1.0 + square * (term(1) + term(3) * fourth + high * (fourth * fourth))
}

#[cfg(test)]
#[test]
fn agrees_with_the_standard_library() {
    let mut random = fastrand::Rng::with_seed(1);
    let scattered = (0..100_000).map(|_| (random.f64() - 0.5) * 10f64.powi(random.i32(-3..9)));
    for angle in scattered.chain((-20..20).map(|eighth| f64::from(eighth) * FRAC_PI_2 / 2.0)) {
        let (sine, cosine) = sin_cos(angle);
        assert!(
            (sine - angle.sin()).abs() < 3e-16 && (cosine - angle.cos()).abs() < 3e-16,
            "{angle}"
        );
    }
}
