//! Timed points of some joints, joined as ros2_control's joint trajectory controller joins them:
//! each piece is the polynomial of least degree that meets all that is given at its two ends.

use super::{Bow, Path};
use crate::ensure;
use crate::error::Result;
use crate::math::MAX_COORDINATE;

/// Each array but `times` has a row of `joint_count` for each time.
pub struct Spline<'a> {
    pub joint_count: usize,
    pub times: &'a [f64],
    pub positions: &'a [f64],
    pub velocities: Option<&'a [f64]>,
    pub accelerations: Option<&'a [f64]>,
}

impl<'a> Spline<'a> {
    /// The other methods rest on this.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.times.is_empty(), Argument, "point_count is 0; a trajectory needs a point");
        ensure!(
            self.velocities.is_some() || self.accelerations.is_none(),
            Argument,
            "velocities is NULL, but accelerations is not"
        );
        for (point, time) in self.times.iter().enumerate() {
            ensure!(time.is_finite(), Argument, "times[{point}] is {time:?}; it must be finite");
        }
        let mut longest = 0.0_f64;
        for (point, [before, time]) in (1..).zip(self.times.windows(2).map(|it| [it[0], it[1]])) {
            ensure!(
                time > before,
                Argument,
                "times[{point}] is {time:?}, after {before:?}; times must rise"
            );
            ensure!(
                (time - before).is_finite(),
                Limit,
                "times[{point}] is {time:e}, too long after {before:e}"
            );
            longest = longest.max(time - before);
        }
        let arrays = [
            ("positions", Some(self.positions), 1.0),
            ("velocities", self.velocities, longest),
            ("accelerations", self.accelerations, longest * longest),
        ];
        arrays.into_iter().try_for_each(|(name, values, scale)| {
            self.check_array(name, values.unwrap_or(&[]), scale)
        })
    }

    /// A value times `scale` is about how far it can take a joint.
    fn check_array(&self, name: &str, values: &[f64], scale: f64) -> Result<()> {
        let limit = (MAX_COORDINATE / scale).min(f64::MAX);
        let Some(index) = values.iter().position(|value| value.is_nan() || value.abs() > limit)
        else {
            return Ok(());
        };
        let (value, point) = (values[index], index / self.joint_count);
        ensure!(
            value.is_finite(),
            Argument,
            "{name}[{index}], of point {point}, is {value:?}; it must be finite"
        );
        Err(crate::fail!(
            Limit,
            "{name}[{index}], of point {point}, is {value:e}; the limit is {limit:e}"
        ))
    }

    /// The first and the last point of each piece. A lone point is a piece that stays there.
    pub fn pieces(&self) -> impl Iterator<Item = [usize; 2]> {
        let last = self.times.len() - 1;
        (0..last.max(1)).map(move |first| [first, last.min(first + 1)])
    }

    #[inline(always)]
    fn rows(&self, values: &'a [f64], piece: [usize; 2]) -> [&'a [f64]; 2] {
        piece.map(|point| &values[point * self.joint_count..][..self.joint_count])
    }

    #[inline(always)]
    pub fn ends(&self, piece: [usize; 2]) -> [&'a [f64]; 2] {
        self.rows(self.positions, piece)
    }

    /// Whether every joint is at rest at both ends, with no acceleration. All then speed up and slow
    /// down together, so the piece is the straight line at another pace.
    #[inline(always)]
    fn is_rest_to_rest(&self, piece: [usize; 2]) -> bool {
        let is_zero = |all| self.rows(all, piece).iter().all(|row| row.iter().all(|&it| it == 0.0));
        self.velocities.is_some_and(is_zero) && self.accelerations.is_none_or(is_zero)
    }

    /// Adds each joint's, over the times 0 to 1. A straight piece has none.
    #[inline(always)]
    pub fn add_bows(&self, piece: [usize; 2], bows: &mut impl Extend<Bow>) {
        let Some(velocities) = self.velocities.filter(|_| !self.is_rest_to_rest(piece)) else {
            return;
        };
        let velocities = self.rows(velocities, piece);
        let accelerations = self.accelerations.map(|all| self.rows(all, piece));
        let ([from, to], duration) =
            (self.ends(piece), self.times[piece[1]] - self.times[piece[0]]);
        bows.extend((0..self.joint_count).map(|joint| {
            Bow::new(
                to[joint] - from[joint],
                velocities.map(|row| row[joint] * duration),
                accelerations.map(|rows| rows.map(|row| row[joint] * duration * duration)),
            )
        }));
    }

    /// The time at a share of the path that a piece's ends and bows give. It is rounded down, so that
    /// no more is said to be proved than was.
    pub fn time(&self, piece: [usize; 2], mut share: f64) -> f64 {
        let [start, end] = piece.map(|point| self.times[point]);
        if share >= 1.0 {
            return end;
        }
        if self.is_rest_to_rest(piece) {
            let bow = Bow::new(1.0, [0.0; 2], self.accelerations.map(|_| [0.0; 2]));
            let (pace, mut early) = (Path::new([0.0, 1.0], Some(&bow)), 0.0);
            for step in (1..f64::MANTISSA_DIGITS).map(|bit| 0.5f64.powi(bit as i32)) {
                early += if share > 0.0 && pace.value(early + step) < share { step } else { 0.0 };
            }
            share = early;
        }
        let (elapsed, time) = (share * (end - start), start + share * (end - start));
        if time - start > elapsed { time.next_down() } else { time }
    }
}
