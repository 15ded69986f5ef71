//! Up to eight numbered boxes in plain f32, so that one can change without the others.

use super::Aabbs;
use crate::math::lanes::{LANES, LaneSet};
use crate::math::{Aabb, Vectors};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::Vec3A;

pub type Entry = (u32, Aabb);

/// Spare lanes hold empty boxes.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    pub numbers: [u32; LANES],
    count: u32,
}

impl Branch {
    pub const EMPTY: Self = Self {
        min: [[f32::INFINITY; LANES]; 3],
        max: [[f32::NEG_INFINITY; LANES]; 3],
        numbers: [0; LANES],
        count: 0,
    };

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub fn lanes(&self) -> LaneSet {
        LaneSet::first(self.count())
    }

    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S) -> Aabbs<S> {
        Aabbs { min: Vectors::load(simd, &self.min), max: Vectors::load(simd, &self.max) }
    }

    /// A byte for each child, with those of `lanes` whose probes overlap it.
    #[inline(always)]
    pub fn overlapped<S: Simd>(&self, probes: &Aabbs<S>, lanes: LaneSet) -> u64 {
        let (simd, mut near) = (probes.min.simd(), 0);
        // Deep in a tree the probes have mostly parted, and then the children take the lanes.
        if lanes.0.is_power_of_two() {
            let lane = lanes.0.trailing_zeros() as usize;
            let (min, max) = (probes.min.spread(lane), probes.max.spread(lane));
            return overlapping(&Aabbs { min, max }, &self.boxes(simd), self.lanes()).times(lanes);
        }
        for lane in 0..self.count().min(LANES) {
            let (min, max) =
                (Vectors::picked(simd, &self.min, lane), Vectors::picked(simd, &self.max, lane));
            near |= u64::from(overlapping(probes, &Aabbs { min, max }, lanes).0) << (LANES * lane);
        }
        near
    }

    pub fn bounds(&self) -> Aabb {
        with_simd!(simd => self.boxes(simd).reduce())
    }

    #[inline(always)]
    pub fn entry(&self, lane: usize) -> Entry {
        let corner = |rows: &[[f32; LANES]; 3]| Vec3A::from_array(three!(i => rows[i][lane]));
        (self.numbers[lane], Aabb { min: corner(&self.min), max: corner(&self.max) })
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.lanes().map(|lane| self.entry(lane))
    }

    /// It must hold the number.
    #[inline(always)]
    pub fn lane_of(&self, number: u32) -> usize {
        let matches =
            (0..LANES).fold(0u8, |set, lane| set | u8::from(self.numbers[lane] == number) << lane);
        matches.trailing_zeros() as usize
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, (number, bounds): Entry) {
        three!(i => (self.min[i][lane], self.max[i][lane]) = (bounds.min[i], bounds.max[i]));
        self.numbers[lane] = number;
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        self.set(self.count(), entry);
        self.count += 1;
    }

    #[inline(always)]
    pub fn remove(&mut self, number: u32) {
        self.count -= 1;
        self.set(self.lane_of(number), self.entry(self.count()));
        self.set(self.count(), (0, Aabb::EMPTY));
    }
}

/// Those of `lanes` in which the two overlap.
#[inline(always)]
fn overlapping<S: Simd>(a: &Aabbs<S>, b: &Aabbs<S>, lanes: LaneSet) -> LaneSet {
    let [x, y, z] = three!(i => (a.min.0[i] - b.max.0[i]).max(b.min.0[i] - a.max.0[i]));
    lanes.within(x.max(y).max(z), 0.0)
}
