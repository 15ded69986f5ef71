//! The order of a mesh's triangles: each cut is near the middle of the longest side of the box
//! around their centres. Nothing here branches on one triangle's place.

use super::handful::{HANDFUL, Handful};
use super::leaf::Vertices;
use super::strays::{crowd, set_aside};
use crate::error::Result;
use crate::math::lanes::{LANES, Lanes, by_coordinate, pack};
use crate::math::{Aabb, Floats, Vectors, WIDE, Wide};
use crate::memory::{collected, filled};
use crate::tree::Splitter;
use crate::{three, with_simd};
use fearless_simd::{i32x16, prelude::*};
use glam::Vec4;
use std::ops::Range;

const COLUMNS: usize = 8;
const INDICES: usize = 3;

pub struct TriangleSplitter {
    /// Three of the centres' coordinates, doubled, one of the bits of the triangles' indices, and four
    /// to spare. A vector may be read from any triangle's place.
    columns: Vec<f32>,
    /// Of each eight that are being cut, those that go to the front.
    chosen: Vec<u8>,
    first_stray: usize,
    /// The one that was cut last. `columns` do not have its order yet.
    handful: Handful,
}

impl TriangleSplitter {
    pub fn new(faces: &[[u32; 3]], vertices: &Vertices) -> Result<Self> {
        // An odd count of cache lines, so that the same places of two columns share no set of the cache.
        let length = ((faces.len().div_ceil(WIDE) + 1) | 1) * WIDE;
        let mut splitter = Self {
            columns: filled(0.0, COLUMNS * length)?,
            chosen: filled(0, faces.len().div_ceil(WIDE) * (WIDE / LANES))?,
            first_stray: faces.len(),
            handful: Handful::EMPTY,
        };
        let part = |face: usize| {
            let [a, b, c] = vertices.corners(&faces[face]);
            Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
        };
        splitter.place(faces.len(), part, |slot| slot);
        if let Some(crowd) = crowd(faces.len(), part, vertices.bounds) {
            let mut order = collected(0..faces.len() as u32)?;
            // Only the last leaf may have room to spare, so a few others join the strays.
            splitter.first_stray =
                set_aside(&mut order, |face| !crowd.contains(part(face as usize))) / LANES * LANES;
            splitter.place(faces.len(), part, |slot| order[slot] as usize);
        }
        Ok(splitter)
    }

    /// Gives each of `count` slots its face, whose box is `part`.
    #[inline(always)]
    fn place(&mut self, count: usize, part: impl Fn(usize) -> Aabb, face: impl Fn(usize) -> usize) {
        let mut columns = apart(&mut self.columns);
        with_simd!(simd => for first in (0..count).step_by(LANES) {
            let (mut centres, mut faces) = ([Vec4::ZERO; LANES], [0; LANES]);
            for lane in 0..LANES {
                faces[lane] = face((first + lane).min(count - 1)) as u32;
                let bounds = part(faces[lane] as usize);
                centres[lane] = bytemuck::cast(bounds.min + bounds.max);
            }
            let [x, y, z, _] = by_coordinate(simd, &centres);
            let faces = Lanes::load_array(simd, bytemuck::cast(faces));
            for (column, lanes) in columns.iter_mut().zip([x, y, z, faces]) {
                lanes.store_slice(&mut column[first..first + LANES]);
            }
        })
    }

    /// The triangle in each slot.
    pub fn into_order(mut self) -> Result<Vec<u32>> {
        self.handful.reorder(apart(&mut self.columns)[INDICES]);
        collected(column(&self.columns, INDICES).iter().map(|bits| bits.to_bits()))
    }

    #[inline(always)]
    fn bounds<S: Simd>(&self, simd: S, items: Range<usize>) -> Aabb {
        let (mut min, mut max) =
            (Vectors::uniform(simd, Aabb::EMPTY.min), Vectors::uniform(simd, Aabb::EMPTY.max));
        for axis in 0..3 {
            let column = column(&self.columns, axis);
            let (min, max) = (&mut min.0[axis], &mut max.0[axis]);
            for_vectors(
                simd,
                column,
                items.clone(),
                #[inline(always)]
                |keys, is_own| {
                    (*min, *max) =
                        (is_own.select(keys.min(*min), *min), is_own.select(keys.max(*max), *max));
                },
            );
        }
        Aabb {
            min: three!(i => min.0[i].reduce_min()).into(),
            max: three!(i => max.0[i].reduce_max()).into(),
        }
    }

    /// Chooses the items below `pivot` on `axis`, and the first `ties` of those at it.
    #[inline(always)]
    fn choose<S: Simd>(
        &mut self,
        simd: S,
        items: Range<usize>,
        axis: usize,
        (pivot, mut ties): (f32, usize),
    ) {
        let mut sets = self.chosen.as_chunks_mut::<2>().0.iter_mut();
        for_vectors(
            simd,
            column(&self.columns, axis),
            items,
            #[inline(always)]
            |keys, is_own| {
                let mut chosen = (keys.simd_lt(pivot) & is_own).to_bitmask() as u16;
                let mut tied = if ties > 0 { keys.simd_eq(pivot).to_bitmask() as u16 } else { 0 };
                while tied != 0 && ties > 0 {
                    (chosen, tied, ties) =
                        (chosen | tied & tied.wrapping_neg(), tied & (tied - 1), ties - 1);
                }
                sets.next().into_iter().for_each(|set| *set = chosen.to_le_bytes());
            },
        );
    }

    /// Moves the chosen items to the front.
    #[inline(always)]
    fn partition<L: Floats>(&mut self, simd: L::Simd, items: Range<usize>) {
        // Past the last item, lanes are read and then put back.
        let size = items.len().next_multiple_of(L::LEN);
        let [a, b, c, d, spare @ ..] = apart(&mut self.columns);
        let mut columns = [a, b, c, d].map(
            #[inline(always)]
            |column| &mut column[items.start..][..size],
        );
        let mut spare = spare.map(
            #[inline(always)]
            |spare| &mut spare[..size],
        );
        let (mut first, mut front) = (0, 0);
        for sets in self.chosen[..size / LANES].chunks_exact(L::WAYS) {
            let chosen = sets.iter().rev().fold(0, |all, &set| all << LANES | u64::from(set));
            for (column, spare) in columns.iter_mut().zip(&mut spare) {
                let values = L::from_slice(simd, &column[first..first + L::LEN]);
                pack(values, chosen, &mut column[front..]);
                pack(values, !chosen, &mut spare[first - front..]);
            }
            (first, front) = (first + L::LEN, front + chosen.count_ones() as usize);
        }
        for (column, spare) in columns.into_iter().zip(spare) {
            column[front..].copy_from_slice(&spare[..size - front]);
        }
    }

    fn split_many(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        with_simd!(simd => {
            let bounds = self.bounds(simd, items.clone());
            let axis = bounds.size().max_position();
            let ends = [bounds.min[axis], bounds.max[axis]];
            let (cut, pivot) = select(simd, column(&self.columns, axis), items.clone(), ends, allowed);
            self.choose(simd, items.clone(), axis, pivot);
            self.partition_natively(simd, items);
            cut
        })
    }

    #[inline(always)]
    fn partition_natively<S: Simd>(&mut self, simd: S, items: Range<usize>) {
        if S::f32s::LEN >= WIDE {
            self.partition::<Wide<S>>(simd, items);
        } else {
            self.partition::<Lanes<S>>(simd, items);
        }
    }
}

impl Splitter for TriangleSplitter {
    const GRAIN: usize = LANES;

    fn first_stray(&self) -> usize {
        self.first_stray
    }

    #[inline(always)]
    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        if items.len() > HANDFUL {
            return self.split_many(items, allowed);
        }
        with_simd!(simd => {
            if items.start >= self.handful.slots.end {
                self.handful.reorder(apart(&mut self.columns)[INDICES]);
                let bounds = self.bounds(simd, items.clone());
                self.handful.take(simd, three!(i => column(&self.columns, i)), items.clone(), bounds);
            }
            self.handful.split(simd, items, allowed)
        })
    }
}

#[inline(always)]
fn column(columns: &[f32], number: usize) -> &[f32] {
    let length = columns.len() / COLUMNS;
    &columns[number * length..][..length]
}

#[inline(always)]
fn apart(columns: &mut [f32]) -> [&mut [f32]; COLUMNS] {
    let mut each = columns.chunks_exact_mut(columns.len() / COLUMNS);
    std::array::from_fn(
        #[inline(always)]
        |_| each.next().unwrap_or_default(),
    )
}

/// Visits the keys of `items`, and which lanes hold any.
#[inline(always)]
fn for_vectors<S: Simd>(
    simd: S,
    column: &[f32],
    items: Range<usize>,
    mut visit: impl FnMut(Wide<S>, fearless_simd::mask32x16<S>),
) {
    let (whole, rest) = column[items.clone()].as_chunks::<WIDE>();
    for keys in whole {
        visit(Wide::load_array_ref(simd, keys), SimdMask::splat(simd, true));
    }
    if !rest.is_empty() {
        let keys = Wide::from_slice(simd, &column[items.end - rest.len()..][..WIDE]);
        visit(keys, SimdMask::from_bitmask(simd, (1 << rest.len()) - 1));
    }
}

/// The allowed count that is nearest to that of the keys in the lower half of `ends`. Then a pivot, and how
/// many of the keys at it make up that count with those below.
#[inline(always)]
fn select<S: Simd>(
    simd: S,
    column: &[f32],
    items: Range<usize>,
    [mut low, mut high]: [f32; 2],
    allowed: impl Fn(usize) -> usize,
) -> (usize, (f32, usize)) {
    // The keys from `low` to `high` have the ranks from `first` to before `end`.
    let (mut first, mut end, mut cut) = (0, items.len(), None);
    let (mut share, mut haste, mut was_low) = (0.5, 1.0, false);
    while low < high {
        let pivot = (low + (high - low) * share).clamp(low.next_up(), high);
        // A caller may have set its thread to take subnormal numbers for zero.
        let pivot = if pivot > low { pivot } else { high };
        let (mut below, mut above) = (Wide::splat(simd, low), Wide::splat(simd, high));
        let mut counts = i32x16::splat(simd, 0);
        for_vectors(
            simd,
            column,
            items.clone(),
            #[inline(always)]
            |keys, is_own| {
                let (is_below, is_above) =
                    (keys.simd_lt(pivot) & is_own, keys.simd_ge(pivot) & is_own);
                counts = is_below.select(counts + 1, counts);
                (below, above) = (
                    is_below.select(keys.max(below), below),
                    is_above.select(keys.min(above), above),
                );
            },
        );
        let count = counts.reduce_sum() as usize;
        let cut = *cut.get_or_insert_with(|| allowed(count));
        if count == cut {
            return (cut, (pivot, 0));
        }
        let is_low = count < cut;
        (low, first, high, end) = std::hint::select_unpredictable(
            is_low,
            (above.reduce_min(), count, high, end),
            (low, first, below.reduce_max(), count),
        );
        // Keys are taken to be evenly spread. While that falls short on one side, the steps grow.
        haste = if std::mem::replace(&mut was_low, is_low) == is_low { 2.0 * haste } else { 1.0 };
        let even = ((cut - first) as f32 - 0.5) / (end - first - 1).max(1) as f32;
        let step = if is_low { even } else { 1.0 - even };
        let step = step.max((0.5 * haste * step).min(0.5));
        share = if is_low { step } else { 1.0 - step };
    }
    let cut = cut.unwrap_or_else(|| allowed(items.len() / 2));
    (cut, (low, cut - first))
}
