//! The cuts among the few triangles of one lowest node, which are seven in eight of all cuts. Each
//! triangle is one word: its place among them, and then its centre in three bytes.

use crate::math::lanes::{LANES, TINY};
use crate::math::{Aabb, WIDE, Wide};
use fearless_simd::{i16x32, prelude::*, u8x16, u8x32, u32x4, u32x8, u32x16};
use std::ops::Range;

pub const HANDFUL: usize = LANES * LANES;
const PLACE_BITS: u32 = HANDFUL.ilog2();
const NUMBERS: [u32; WIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub struct Handful {
    /// A vector may be read from any of them.
    words: [u32; 2 * HANDFUL],
    /// Its triangles' slots.
    pub slots: Range<usize>,
}

impl Handful {
    pub const EMPTY: Self = Self { words: [0; 2 * HANDFUL], slots: 0..0 };

    /// Takes the triangles in `slots`, whose centres are within `bounds`. A vector may be read from any.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        centres: [&[f32]; 3],
        slots: Range<usize>,
        bounds: Aabb,
    ) {
        let scale = f32::from(u8::MAX) / (bounds.size().max_element() + 1e3 * TINY);
        for first in (0..slots.len()).step_by(WIDE) {
            let mut words = u32x16::load_array(simd, NUMBERS) + first as u32;
            for (axis, centres) in centres.iter().enumerate() {
                let centres = Wide::from_slice(simd, &centres[slots.start + first..][..WIDE]);
                // Adding 2^23 leaves the nearest integer in the low bits.
                let steps: u32x16<S> =
                    ((centres - bounds.min[axis]) * scale + 8_388_608.0).bitcast();
                words |= (steps & 0xff) << (8 + 8 * axis as u32);
            }
            words.store_slice(&mut self.words[first..][..WIDE]);
        }
        self.slots = slots;
    }

    /// Puts what is in its slots in the order that the cuts have made.
    #[inline(always)]
    pub fn reorder<T: Copy + Default>(&self, items: &mut [T]) {
        let (items, mut before) = (&mut items[self.slots.clone()], [T::default(); HANDFUL]);
        before[..items.len()].copy_from_slice(items);
        for (item, word) in items.iter_mut().zip(&self.words) {
            *item = before[*word as usize % HANDFUL];
        }
    }

    /// As `Splitter::split`, for more than `LANES` of its slots. It sorts them along their longest side.
    #[inline(always)]
    pub fn split<S: Simd>(
        &mut self,
        simd: S,
        slots: Range<usize>,
        allowed: impl Fn(usize) -> usize,
    ) -> usize {
        let count = slots.len().min(HANDFUL);
        let words = self.words[(slots.start - self.slots.start) % HANDFUL..]
            .first_chunk_mut::<HANDFUL>()
            .expect("there are twice as many");
        let [low, high] = bounds(simd, &words[..count]);
        let [_, x, y, z] = (high - low).to_le_bytes();
        let shift = if x >= y.max(z) { 8 } else { 16 + 8 * u32::from(z > y) };
        let middle = ((low >> shift & 0xff) + (high >> shift & 0xff)) << (PLACE_BITS - 1);

        // Keys take 16 bits, so each lane is compared with two others at a time.
        let (mut keys, mut pairs) =
            ([u32x16::splat(simd, 0); HANDFUL / WIDE], [[0; LANES]; HANDFUL / WIDE]);
        let (vectors, before, mut wish) = (count.div_ceil(WIDE), *words, 0);
        for (vector, words) in before.as_chunks().0[..vectors].iter().enumerate() {
            let words = u32x16::load_array_ref(simd, words);
            let is_own =
                (u32x16::load_array(simd, NUMBERS) + (vector * WIDE) as u32).simd_lt(count as u32);
            let own = (words >> shift & 0xff) << PLACE_BITS | words & 0xff;
            let own = is_own.select(own, u32x16::splat(simd, i16::MAX as u32));
            wish += own.simd_lt(middle + HANDFUL as u32 / 2).to_bitmask().count_ones() as usize;
            let (first, second) = own.split();
            (keys[vector], pairs[vector]) = (own | own << 16, (first | second << 16).to_array());
        }
        let mut ranks = [[0; WIDE]; HANDFUL / WIDE];
        for (ranks, keys) in ranks.iter_mut().zip(&keys[..vectors]) {
            let (keys, mut below): (i16x32<S>, _) = (keys.bitcast(), [i16x32::splat(simd, 0); 2]);
            for pairs in &pairs[..vectors] {
                for (place, &pair) in pairs.iter().enumerate() {
                    let (others, below): (i16x32<S>, _) =
                        (u32x16::splat(simd, pair).bitcast(), &mut below[place % 2]);
                    *below = others.simd_lt(keys).select(*below + 1, *below);
                }
            }
            let below: u32x16<S> = (below[0] + below[1]).bitcast();
            *ranks = ((below + (below >> 16)) & (HANDFUL as u32 - 1)).to_array();
        }
        for (&rank, &word) in ranks.as_flattened()[..count].iter().zip(&before) {
            words[rank as usize % HANDFUL] = word;
        }
        allowed(wish)
    }
}

/// The least and the greatest of each byte, of at least `LANES` words.
#[inline(always)]
fn bounds<S: Simd>(simd: S, words: &[u32]) -> [u32; 2] {
    let last = u32x8::from_slice(simd, &words[words.len() - LANES..]).to_bytes();
    let (mut low, mut high): (u8x32<S>, _) = (last, last);
    for words in words.as_chunks().0 {
        let bytes = u32x8::load_array_ref(simd, words).to_bytes();
        (low, high) = (low.min(bytes), high.max(bytes));
    }
    [least_bytes(low), !least_bytes(!high)]
}

#[inline(always)]
fn least_bytes<S: Simd>(words: u8x32<S>) -> u32 {
    let (first, second) = words.split();
    let least: u8x16<S> = first.min(second);
    let least = least.min(least.rotate_elements_left::<8>());
    u32x4::from_bytes(least.min(least.rotate_elements_left::<4>()))[0]
}
