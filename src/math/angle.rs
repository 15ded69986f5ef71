//! Sine and cosine with no branch on the angle, so that a robot's joints share the lanes.

use super::Floats;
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

/// The sine and the versine (one less the cosine) of `turns` whole turns, to within 16 f32
/// units. Both come from the half angle, which whole turns bring within a quarter turn of zero.
#[inline(always)]
pub fn sine_and_versine<L: Floats>(turns: L) -> [L; 2] {
    /// Adding this to less than 2^22 rounds to an integer.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    /// The next term, of degree 13, is under one unit.
    const LAST_TERM: usize = 5;
    let half = (turns - ((turns + ROUNDER) - ROUNDER)) * std::f32::consts::PI;
    let square = half * half;
    let mut sine = half.filled(TERMS[LAST_TERM][0] as f32);
    let mut cosine = square.mul_add(TERMS[LAST_TERM + 1][1] as f32, TERMS[LAST_TERM][1] as f32);
    for term in TERMS[..LAST_TERM].iter().rev() {
        (sine, cosine) =
            (sine.mul_add(square, term[0] as f32), cosine.mul_add(square, term[1] as f32));
    }
    let sine = sine * half;
    [(sine + sine) * cosine, (sine + sine) * sine]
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

#[cfg(test)]
#[test]
fn the_lanes_keep_within_their_rounding() {
    use super::{Wide, rounding::UNIT};
    use fearless_simd::prelude::*;
    for step in -100_000..100_000 {
        let turns = step as f32 / 65_537.0;
        let [sine, versine] = crate::with_simd!(simd => sine_and_versine(Wide::splat(simd, turns)).map(|it| it.lane(0)));
        let angle = f64::from(turns) * std::f64::consts::TAU;
        // Together they are off by the length of this in any direction that they turn.
        let error = (f64::from(sine) - angle.sin()).hypot(f64::from(versine) - 1.0 + angle.cos());
        assert!(error <= f64::from(16.0 * UNIT), "{turns}: {error}");
    }
}
