//! One joint's value over time. Nothing else assumes that its rate is constant.

use super::Rate;
use crate::math::{WIDE, Wide, greater};
use fearless_simd::{f64x8, prelude::*};

/// How far through a span of time each of sixteen even instants is.
const SHARES: [f64; WIDE] = {
    let (mut shares, mut lane) = ([0.0; WIDE], 0);
    while lane < WIDE {
        shares[lane] = lane as f64 / (WIDE - 1) as f64;
        lane += 1;
    }
    shares
};

/// What a curve adds to the straight line between its ends: `t (1 - t)` times a cubic in `t`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bow {
    /// From the constant term.
    terms: [f64; 4],
    /// Of the whole curve, line and all.
    rate: Rate,
    /// The most that it adds.
    height: f64,
}

impl Bow {
    /// Of the cubic with these velocities at the times 0 and 1, or the quintic with accelerations too.
    #[inline(always)]
    pub fn new(change: f64, velocities: [f64; 2], accelerations: Option<[f64; 2]>) -> Self {
        let (first, last) = (velocities[0] - change, change - velocities[1]);
        let rise = last - first;
        // The cubic's slopes at its ends, less its mean slope.
        let [start, end] = accelerations.map_or([0.0; 2], |[start, end]| {
            [0.5 * start + first - rise, -0.5 * end - last - rise]
        });
        let terms = [first, rise + start, -2.0 * start - end, start + end];
        // The Bezier points of its velocity, which sum to zero, and of its acceleration.
        let (second, fourth) = (0.5 * (first + rise + start), 0.5 * (rise + end - last));
        let middle = -(first + second + fourth - last);
        let points = [first, second, middle, fourth, -last];
        let slopes: [f64; 4] = std::array::from_fn(|i| 4.0 * (points[i + 1] - points[i]));
        let rate =
            Rate { speed: peak(points.map(|point| point + change)), acceleration: peak(slopes) };
        let height =
            0.25 * (greater(first.abs(), last.abs()) + 0.25 * greater(start.abs(), end.abs()));
        Self { terms, rate, height }
    }

    #[inline(always)]
    fn cubic(&self, time: f64) -> f64 {
        let [a, b, c, d] = self.terms;
        a + time * (b + time * (c + time * d))
    }

    #[inline(always)]
    fn value(&self, time: f64) -> f64 {
        time * (1.0 - time) * self.cubic(time)
    }

    #[inline(always)]
    fn velocity(&self, time: f64) -> f64 {
        let [_, b, c, d] = self.terms;
        let slope = b + time * (2.0 * c + time * 3.0 * d);
        (1.0 - 2.0 * time) * self.cubic(time) + time * (1.0 - time) * slope
    }
}

/// At least the largest magnitude of a Bezier curve: that of the points of its two halves
/// (de Casteljau). For a move from rest to rest, the speed's is exact.
#[inline(always)]
fn peak<const N: usize>(mut points: [f64; N]) -> f64 {
    /// Covers the rounding of the points, whose terms may be a few tens of times their size.
    const ROUNDING: f64 = 1.0 + 1e-12;
    let mut most = 0.0;
    for count in (1..=N).rev() {
        most = greater(most, greater(points[0].abs(), points[count - 1].abs()));
        for i in 0..count - 1 {
            points[i] = 0.5 * (points[i] + points[i + 1]);
        }
    }
    most * ROUNDING
}

/// A straight line, or a curve of degree up to five, over the times 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path<'a> {
    from: f64,
    /// By time 1.
    change: f64,
    bow: Option<&'a Bow>,
    /// Of that bow.
    scale: f64,
}

impl<'a> Path<'a> {
    #[inline(always)]
    pub fn still(value: f64) -> Self {
        Self { from: value, ..Self::default() }
    }

    /// The bow must have been made for this change.
    #[inline(always)]
    pub fn new([from, to]: [f64; 2], bow: Option<&'a Bow>) -> Self {
        Self { from, change: to - from, bow, scale: 1.0 }
    }

    /// That of a joint which mimics this one.
    #[inline(always)]
    pub fn geared(&self, multiplier: f64, offset: f64) -> Self {
        Self {
            from: self.from * multiplier + offset,
            change: self.change * multiplier,
            scale: self.scale * multiplier,
            ..*self
        }
    }

    #[inline(always)]
    pub fn value(&self, time: f64) -> f64 {
        let line = self.from + self.change * time;
        self.bow.map_or(line, |bow| line + self.scale * bow.value(time))
    }

    #[inline(always)]
    pub fn velocity(&self, time: f64) -> f64 {
        self.bow.map_or(self.change, |bow| self.change + self.scale * bow.velocity(time))
    }

    /// At least the largest magnitude of its values.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        let line = self.from.abs() + self.change.abs();
        self.bow.map_or(line, |bow| line + self.scale.abs() * bow.height)
    }

    #[inline(always)]
    pub fn rate(&self) -> Rate {
        self.bow.map_or(Rate::steady(self.change.abs()), |Bow { rate, .. }| Rate {
            speed: rate.speed * self.scale.abs(),
            acceleration: rate.acceleration * self.scale.abs(),
        })
    }

    /// Its values at sixteen even instants of `times`, in `units` to one of its own. `first` gets
    /// the first of them in f64, and gives the value from which the lanes are to start.
    #[inline(always)]
    pub fn sampled<S: Simd>(
        &self,
        simd: S,
        [start, end]: [f64; 2],
        units: f64,
        first: impl FnOnce(f64) -> f64,
    ) -> Wide<S> {
        let (span, line) = (end - start, self.from + self.change * start);
        let Some(bow) = self.bow else {
            let shares = Wide::load_array(simd, SHARES.map(|share| share as f32));
            return shares
                .mul_add((self.change * (span * units)) as f32, first(line * units) as f32);
        };
        let at_start = (line + self.scale * bow.value(start)) * units;
        let (from, scale) = (self.from * units + (first(at_start) - at_start), self.scale * units);
        let ([a, b, c, d], mut halves) = (bow.terms, [f64x8::splat(simd, 0.0); 2]);
        for (half, shares) in halves.iter_mut().zip(SHARES.chunks(WIDE / 2)) {
            let times = f64x8::from_slice(simd, shares).mul_add(span, start);
            let cubic = times.mul_add(times.mul_add(times.mul_add(d, c), b), a);
            let slope = cubic.mul_add(times.mul_add(-scale, scale), self.change * units);
            *half = times.mul_add(slope, from);
        }
        simd.narrow_f64x8(halves[0], halves[1])
    }
}

#[cfg(test)]
#[test]
fn a_curve_meets_its_ends_and_keeps_its_bounds() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut number = || 4.0 * random.f64() - 2.0;
    for case in 0..2000 {
        let [ends, velocities, accelerations] = [(); 3].map(|()| [number(), 3.0 * number()]);
        let bow = Bow::new(ends[1] - ends[0], velocities, (case % 2 == 1).then_some(accelerations));
        let path = Path::new(ends, Some(&bow));
        let slope = |f: &dyn Fn(f64) -> f64, time: f64| (f(time + 1e-6) - f(time - 1e-6)) / 2e-6;
        let acceleration = |time| slope(&|time| path.velocity(time), time);
        for (end, time) in [0.0, 1.0].into_iter().enumerate() {
            assert!((path.value(time) - ends[end]).abs() < 1e-12);
            assert!((path.velocity(time) - velocities[end]).abs() < 1e-12);
            assert!(case % 2 == 0 || (acceleration(time) - accelerations[end]).abs() < 1e-6);
        }
        let path = path.geared(-1.5, 0.25);
        for time in (0..=100).map(|step| f64::from(step) / 100.0) {
            assert!((slope(&|time| path.value(time), time) - path.velocity(time)).abs() < 1e-6);
            assert!(path.value(time).abs() <= path.reach());
            assert!(path.velocity(time).abs() <= path.rate().speed);
            assert!(1.5 * acceleration(time).abs() <= path.rate().acceleration + 1e-6);
        }
    }
}
