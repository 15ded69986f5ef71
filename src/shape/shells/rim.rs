//! The width of an opening, from the sides around it.

use super::holes::RimStep;
use super::section::{chords, section_width};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{DoubleVectors, Doubles, by_axis};
use crate::memory::collected;
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::DVec3;

/// The starts and the ends of sides, eight at a time. Spare lanes repeat earlier sides.
pub struct Rim(Vec<[[[f64; LANES]; 3]; 2]>);

impl Rim {
    pub fn new(steps: &[RimStep], positions: &[DVec3]) -> Result<Self> {
        let ends = |steps: &[RimStep], end: usize| {
            by_axis(steps.iter().cycle().map(|step| positions[step[end] as usize]))
        };
        Ok(Self(collected(steps.chunks(LANES).map(|steps| [ends(steps, 0), ends(steps, 1)]))?))
    }

    /// The least that `measure` gives for a side, whose ends it gets as seen from `origin`.
    #[inline(always)]
    fn least<S: Simd>(
        &self,
        simd: S,
        origin: DVec3,
        measure: impl Fn(DoubleVectors<S>, DoubleVectors<S>) -> Doubles<S>,
    ) -> f64 {
        let (origin, mut least) =
            (DoubleVectors::splat(simd, origin), Doubles::splat(simd, f64::INFINITY));
        for [from, to] in &self.0 {
            let (from, to) = (DoubleVectors::load(simd, from, 0), DoubleVectors::load(simd, to, 0));
            least = least.min(measure(from - origin, to - origin));
        }
        least.reduce_min()
    }

    /// The diameter of the largest ball about `spot` that is clear of it.
    pub fn ball(&self, spot: DVec3) -> f64 {
        let squared = with_simd!(simd => self.least(simd, spot, #[inline(always)] |from, to| {
            let back = from - to;
            let along = from.dot(back) / (back.length_squared() + f64::MIN_POSITIVE);
            (from - back * along.max(0.0).min(1.0)).length_squared()
        }));
        2.0 * squared.sqrt()
    }

    /// The least chord of the opening about `spot` on a lid.
    pub fn chord(&self, spot: DVec3, normal: DVec3) -> f64 {
        let reach = |start: DVec3, way: DVec3| {
            let across = way.cross(normal);
            let squared = with_simd!(simd => self.least(simd, start, #[inline(always)] |from, to| {
                let across = DoubleVectors::splat(simd, across);
                let (before, after) = (from.dot(across), to.dot(across));
                let point = from - (from - to) * (before / (before - after));
                let (ahead, squared) = (point.dot(DoubleVectors::splat(simd, way)) * 2.0, point.length_squared());
                // A rim that is more behind the lid than beside it is another opening's.
                let is_met = (before.simd_lt(0.0) ^ after.simd_lt(0.0)) & (ahead * ahead.abs()).simd_gt(squared);
                is_met.select(squared, Doubles::splat(simd, f64::INFINITY))
            }));
            squared.is_finite().then(|| squared.sqrt())
        };
        section_width(spot, &chords(normal), reach).unwrap_or(0.0).max(self.ball(spot))
    }
}
