//! Sine and cosine with no branch on the angle, so that a robot's joints overlap in the processor.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// A quarter turn in two parts. The first has 27 bits, so its multiples are exact (Cody and Waite, 1980).
const QUARTER_HIGH: f64 = f64::from_bits(FRAC_PI_2.to_bits() >> 26 << 26);
const QUARTER_LOW: f64 = (FRAC_PI_2 - QUARTER_HIGH) + 6.123_233_995_736_766e-17;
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
    if angle.abs() > 1e6 {
        return angle.sin_cos();
    }
    let rounded = angle * FRAC_2_PI + ROUNDER;
    let (quarters, quadrant) = (rounded - ROUNDER, rounded.to_bits());
    let rest = angle - quarters * QUARTER_HIGH - quarters * QUARTER_LOW;
    let square = glam::DVec2::splat(rest * rest);
    let term = |power: usize| {
        glam::DVec2::from(TERMS[power]) + glam::DVec2::from(TERMS[power + 1]) * square
    };
    let fourth = square * square;
    let high = term(5) + term(7) * fourth;
    let series = 1.0 + square * (term(1) + term(3) * fourth + high * (fourth * fourth));
    let values = [series.x * rest, series.y];
    let turned = |quadrant: u64| {
        f64::from_bits(values[quadrant as usize % 2].to_bits() ^ (quadrant & 2) << 62)
    };
    (turned(quadrant), turned(quadrant.wrapping_add(1)))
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
