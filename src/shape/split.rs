//! The order of a mesh's triangles: each cut is near the middle of the longest side of the box
//! around their centres. Nothing here branches on one triangle's place.

use super::leaf::Vertices;
use super::strays::{crowd, set_aside};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Lanes, load, pack, splat};
use crate::math::{Aabb, Floats, Vectors, WIDE, Wide};
use crate::memory::{collected, filled};
use crate::tree::{Aabbs, Splitter};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use std::ops::Range;

/// Among this many keys, comparing each with each is the quickest way to rank them.
const FEW: usize = 4 * LANES;

pub struct TriangleSplitter {
    /// The centres' coordinates and the bits of the triangles' indices. Infinity fills the last lanes.
    columns: [Vec<f32>; 4],
    spare: [Vec<f32>; 4],
    first_stray: usize,
}

impl TriangleSplitter {
    pub fn new(faces: &[[u32; 3]], vertices: &Vertices) -> Result<Self> {
        let column = || filled(f32::INFINITY, faces.len().next_multiple_of(LANES) + LANES);
        let mut columns = [column()?, column()?, column()?, column()?];
        let [x, y, z, indices] = columns.each_mut().map(|column| &mut column[..faces.len()]);
        let part = |face: usize| {
            let [a, b, c] = vertices.corners(&faces[face]);
            Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
        };
        let mut place = |slot: usize, face: usize| {
            let bounds = part(face);
            [x[slot], y[slot], z[slot]] = (bounds.min + bounds.max).to_array();
            indices[slot] = f32::from_bits(face as u32);
            bounds
        };
        let whole = Aabb::around((0..faces.len()).map(|face| place(face, face)));
        let mut first_stray = faces.len();
        if let Some(crowd) = crowd(faces.len(), part, whole) {
            let mut order = collected(0..faces.len() as u32)?;
            // Only the last leaf may have room to spare, so a few others join the strays.
            first_stray =
                set_aside(&mut order, |face| !crowd.contains(part(face as usize))) / LANES * LANES;
            for (slot, face) in order.into_iter().enumerate() {
                place(slot, face as usize);
            }
        }
        Ok(Self { columns, spare: [column()?, column()?, column()?, column()?], first_stray })
    }

    /// The triangle in each slot.
    pub fn into_order(self) -> impl Fn(usize) -> u32 {
        let [.., indices] = self.columns;
        move |slot| indices[slot].to_bits()
    }

    /// There must be at least `LANES` items.
    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, items: Range<usize>) -> Aabb {
        let columns = three!(i => &self.columns[i][items.clone()]);
        let last =
            Vectors(three!(i => Lanes::from_slice(simd, &columns[i][items.len() - LANES..])));
        let mut bounds = Aabbs::point(last);
        let [x, y, z] = three!(i => columns[i].as_chunks().0);
        for ((x, y), z) in x.iter().zip(y).zip(z) {
            bounds = bounds.with(Vectors([load(simd, x), load(simd, y), load(simd, z)]));
        }
        bounds.reduce()
    }

    /// Moves to the front the items below `pivot` on `axis`, and the first `ties` of those at it.
    #[inline(always)]
    fn partition<S: Simd>(
        &mut self,
        simd: S,
        items: Range<usize>,
        axis: usize,
        pivot: f32,
        ties: usize,
    ) {
        let [x, y, z, indices] = &mut self.columns;
        let size = items.len();
        let columns = [
            &mut x[items.clone()],
            &mut y[items.clone()],
            &mut z[items.clone()],
            &mut indices[items],
        ];
        let [x, y, z, indices] = &mut self.spare;
        let spare = [&mut x[..size], &mut y[..size], &mut z[..size], &mut indices[..size]];
        let mut first = 0;
        let mut partition = Partition { columns, spare, axis, pivot, ties, front: 0 };
        while S::f32s::LEN >= WIDE && first + WIDE <= size {
            partition.deal::<Wide<S>>(simd, first);
            first += WIDE;
        }
        for first in (first..size).step_by(LANES) {
            partition.deal::<Lanes<S>>(simd, first);
        }
        let Partition { columns, spare, front, .. } = partition;
        for (column, spare) in columns.into_iter().zip(spare) {
            column[front..].copy_from_slice(&spare[..size - front]);
        }
    }
}

/// A partition under way. The front items stay in `columns`, and the others go to `spare`.
struct Partition<'a> {
    columns: [&'a mut [f32]; 4],
    spare: [&'a mut [f32]; 4],
    axis: usize,
    pivot: f32,
    /// How many more of those at the pivot go to the front.
    ties: usize,
    front: usize,
}

impl Partition<'_> {
    /// Deals out one vector of items.
    #[inline(always)]
    fn deal<L: Floats>(&mut self, simd: L::Simd, first: usize) {
        let keys = L::from_slice(simd, &self.columns[self.axis][first..first + L::LEN]);
        let (at_pivot, mut chosen) =
            (keys.simd_eq(self.pivot).to_bitmask(), keys.simd_lt(self.pivot).to_bitmask());
        for shift in (0..L::LEN).step_by(LANES) {
            let tied = LOWEST[(at_pivot >> shift) as u8 as usize][self.ties.min(LANES)];
            self.ties -= tied.count_ones() as usize;
            chosen |= u64::from(tied) << shift;
        }
        for column in 0..4 {
            let values = L::from_slice(simd, &self.columns[column][first..first + L::LEN]);
            pack(values, chosen, &mut self.columns[column][self.front..]);
            pack(values, !chosen, &mut self.spare[column][first - self.front..]);
        }
        self.front += chosen.count_ones() as usize;
    }
}

impl Splitter for TriangleSplitter {
    const GRAIN: usize = LANES;

    fn first_stray(&self) -> usize {
        self.first_stray
    }

    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        with_simd!(simd => {
            let bounds = self.bounds(simd, items.clone());
            let axis = bounds.size().max_position();
            let items = items.start..items.end.next_multiple_of(LANES);
            let keys = &self.columns[axis][items.clone()];
            let cut = allowed(count_below(simd, keys, bounds.centre()[axis]));
            let pivot = ranked(simd, keys, cut, &mut self.spare);
            let ties = cut - count_below(simd, keys, pivot);
            self.partition(simd, items, axis, pivot, ties);
            cut
        })
    }
}

/// For each set of lanes and each count, that many of its lowest lanes.
static LOWEST: [[u8; LANES + 1]; 256] = {
    let mut table = [[0; LANES + 1]; 256];
    let mut entry = 0;
    while entry < 256 * LANES {
        let (set, count) = (entry / LANES, entry % LANES);
        let rest = set as u8 ^ table[set][count];
        table[set][count + 1] = table[set][count] | rest & rest.wrapping_neg();
        entry += 1;
    }
    table
};

#[inline(always)]
fn count_below<S: Simd>(simd: S, keys: &[f32], limit: f32) -> usize {
    let mut count = 0;
    for keys in keys.as_chunks().0 {
        count += load(simd, keys).simd_lt(limit).to_bitmask().count_ones() as usize;
    }
    count
}

/// The key that sorting would put at `rank`, by quickselect.
#[inline(always)]
fn ranked<S: Simd>(simd: S, keys: &[f32], mut rank: usize, spare: &mut [Vec<f32>; 4]) -> f32 {
    if keys.len() <= FEW {
        return ranked_among_few(simd, keys, rank);
    }
    let [kept, next, ..] = spare;
    let (mut kept, mut next) = (&mut kept[..], &mut next[..]);
    let (mut count, mut is_first, mut random) = (keys.len(), true, rank as u32);
    loop {
        let keys = if is_first { keys } else { &kept[..count.next_multiple_of(LANES)] };
        if count <= FEW {
            return ranked_among_few(simd, keys, rank);
        }
        let mut sample = [0.0; LANES];
        for key in &mut sample {
            random = random.wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b05);
            *key = keys[((u64::from(random) * count as u64) >> 32) as usize];
        }
        // A little past the wanted key as seen from the nearer end, so that the far side goes.
        let pivot = ranked_among_few(simd, &sample, 1 + rank * (LANES - 2) / count);
        let below = count_below(simd, keys, pivot);
        let (mut low, mut high) = (f32::NEG_INFINITY, pivot);
        if rank >= below {
            (low, high) = (pivot, f32::INFINITY);
            let passed = count_below(simd, keys, pivot.next_up());
            if rank < passed {
                return pivot;
            }
            rank -= passed;
        }
        count = 0;
        for keys in keys.as_chunks().0 {
            let keys = load(simd, keys);
            let chosen = LaneSet((keys.simd_gt(low) & keys.simd_lt(high)).to_bitmask() as u8);
            pack(keys, chosen.0.into(), &mut next[count..]);
            count += chosen.len() as usize;
        }
        next[count..count + LANES].fill(f32::INFINITY);
        (kept, next, is_first) = (next, kept, false);
    }
}

#[inline(always)]
fn ranked_among_few<S: Simd>(simd: S, keys: &[f32], rank: usize) -> f32 {
    let blocks = keys.as_chunks::<LANES>().0;
    let mut best = splat(simd, f32::NEG_INFINITY);
    for own in blocks {
        let (own, mut below) = (load(simd, own), fearless_simd::i32x8::splat(simd, 0));
        for others in blocks {
            for &other in others {
                below = own.simd_gt(other).select(below + 1, below);
            }
        }
        best = below.simd_le(rank as i32).select(best.max(own), best);
    }
    best.reduce_max()
}
