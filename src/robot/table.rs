//! Links a few joints apart are near each other in many states, and would cost most of a query. A
//! table has a bit for each cell of those joints' values, set where the links were proved apart.

use super::instants::{INTERVALS, STARTS};
use super::placement::Lanes16;
use crate::math::{WIDE, greater, lesser};
use crate::motion::Path;
use arrayvec::ArrayVec;
use fearless_simd::{i32x16, prelude::*};
use std::f64::consts::TAU;

/// A table of three joints has 4 KiB a level, and a fourth would make that 128.
pub const MAX_JOINTS: usize = 3;
/// Along each joint. A row of them is a word.
pub const CELLS: usize = u32::BITS as usize;
/// A cell is proved this far beyond its ends, in cells. So an interval is clear if both its ends are
/// in proved cells and it is under twice this long.
pub const OVERLAP: f64 = 0.25;
/// Of that, what is kept for the rounding of a value's place, which is at most `MAX_PLACE`.
const ROUNDING: f64 = 0.002;
const MAX_PLACE: f64 = 1e9;
/// The most that a joint may turn in sixteen instants for its tables to serve.
pub const MAX_TURN: f64 = 2.0 * (OVERLAP - 2.0 * ROUNDING) * INTERVALS as f64 * TAU / CELLS as f64;

/// How one joint's values fall into cells.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// The frame that the joint moves.
    pub frame: u32,
    /// A slide's first and last cells hold all that is beyond its limits, and are never proved.
    pub slides: bool,
    pub start: f64,
    pub cells_per_unit: f64,
}

pub type CellRows = [u32; CELLS * CELLS];

/// A gap, and the cells that keep it.
pub type GapLevel = (f32, Box<CellRows>);

#[derive(Debug)]
pub struct JointTable {
    scales: ArrayVec<Scale, MAX_JOINTS>,
    /// The widest gap that all cells keep, or less than none.
    everywhere: f32,
    /// With gaps that rise.
    levels: Vec<GapLevel>,
    /// The pairs of links that it speaks for.
    pub links: Vec<[u32; 2]>,
}

impl JointTable {
    pub(super) fn new(
        scales: ArrayVec<Scale, MAX_JOINTS>,
        all: impl Iterator<Item = GapLevel>,
        links: Vec<[u32; 2]>,
    ) -> Self {
        let (mut levels, mut everywhere) = (Vec::<GapLevel>::new(), -1.0);
        for (gap, rows) in all.filter(|level| level.1.iter().any(|&row| row != 0)) {
            if rows[..CELLS.pow(scales.len() as u32 - 1)].iter().all(|&row| row == u32::MAX) {
                everywhere = gap;
            }
            match levels.last_mut() {
                Some(last) if last.1 == rows => last.0 = gap,
                _ => levels.push((gap, rows)),
            }
        }
        Self { scales, everywhere, levels, links }
    }

    /// Whether the links are more than `margin` apart at `time`. `path` gives that of a frame's joint,
    /// unless something else places the frame.
    #[inline(always)]
    pub fn proves<'p>(
        &self,
        margin: f32,
        time: f64,
        path: impl Fn(u32) -> Option<&'p Path<'p>>,
    ) -> bool {
        /// Adding this leaves the nearest integer in the low bits.
        const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
        let Some(rows) = self.rows(margin) else { return false };
        let (mut index, mut is_sound) = (0, true);
        for scale in self.scales.iter().rev() {
            let Some(path) = path(scale.frame) else { return false };
            let mut place = (path.value(time) - scale.start) * scale.cells_per_unit;
            is_sound &= place.abs() <= MAX_PLACE;
            if scale.slides {
                place = lesser(greater(place, 0.5), CELLS as f64 - 0.5);
            }
            // Either cell will do at the end of one, since they overlap.
            index = index * CELLS + (place - 0.5 + ROUNDER).to_bits() as usize % CELLS;
        }
        is_sound & (rows[index / CELLS % rows.len()] >> (index % CELLS) & 1 != 0)
    }

    /// Likewise for each interval between sixteen even instants of `times`.
    #[inline(always)]
    pub fn proved<'p, S: Simd>(
        &self,
        simd: S,
        margin: f32,
        times: [f64; 2],
        path: impl Fn(u32) -> Option<&'p Path<'p>>,
    ) -> Lanes16 {
        if margin <= self.everywhere && self.scales.iter().all(|scale| path(scale.frame).is_some())
        {
            return STARTS;
        }
        let Some(rows) = self.rows(margin) else { return 0 };
        let mut indices = i32x16::splat(simd, 0);
        for scale in self.scales.iter().rev() {
            let Some(path) = path(scale.frame) else { return 0 };
            let step = path.rate().speed * (times[1] - times[0]) * scale.cells_per_unit;
            let is_fine = step <= 2.0 * (OVERLAP - ROUNDING) * INTERVALS as f64
                && (path.reach() + scale.start.abs()) * scale.cells_per_unit <= MAX_PLACE;
            if !is_fine {
                return 0;
            }
            let mut places = path.sampled(simd, times, scale.cells_per_unit, |first| {
                let first = first - scale.start * scale.cells_per_unit;
                let turns = if scale.slides { 0.0 } else { (first * (1.0 / CELLS as f64)).floor() };
                first - turns * CELLS as f64
            });
            if scale.slides {
                places = places.max(0.0).min(CELLS as f32 - 1.0);
            }
            // A turn more makes each place positive, so that cutting it short rounds it down.
            let cells: i32x16<S> = (places + CELLS as f32).to_int();
            indices = indices << CELLS.ilog2() | cells & (CELLS as i32 - 1);
        }
        let (mut words, places) = ([0; WIDE], (indices >> CELLS.ilog2()).to_array());
        for lane in 0..WIDE {
            words[lane] = rows[places[lane] as usize % rows.len()] as i32;
        }
        let bits = i32x16::load_array(simd, words) >> (indices & (CELLS as i32 - 1));
        let proved = (bits & 1).simd_eq(1).to_bitmask() as Lanes16;
        proved & proved >> 1
    }

    #[inline(always)]
    fn rows(&self, margin: f32) -> Option<&CellRows> {
        self.levels.iter().find(|level| level.0 >= margin).map(|level| &*level.1)
    }
}
