//! The order of a cloud's points: along a Morton curve.

use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::{LANES, TINY};
use crate::memory::filled;
use crate::tree::Splitter;
use glam::Vec3A;
use std::ops::Range;

/// For each axis, so that a code fits in the high half of a key.
const CURVE_BITS: u32 = 10;
/// Any cell of twice this many items is found, and divided further.
const CROWD: usize = 2 * LANES;

/// Names no item.
pub const DROPPED: u32 = u32::MAX;

/// Each number's bits, three places apart.
static SPREAD: [u32; 1 << CURVE_BITS] = {
    let mut table = [0; 1 << CURVE_BITS];
    let mut number = 1;
    while number < table.len() {
        table[number] = table[number >> 1] << 3 | number as u32 & 1;
        number += 1;
    }
    table
};

/// Each key's low half names an item. Puts its Morton code in the high half, and sorts by it.
/// Each crowd at one spot goes to `thin`, which may rename its items, or name them `DROPPED`.
pub fn sort_along_curve(
    keys: &mut [u64],
    centre: impl Fn(u64) -> Vec3A + Copy,
    bounds: Aabb,
    thin: &mut dyn FnMut(&mut [u64]) -> Result<()>,
) -> Result<()> {
    let side = bounds.size().max_element();
    if keys.len() <= LANES {
        return Ok(());
    }
    if side < TINY * SPREAD.len() as f32 {
        return thin(keys);
    }
    let scale = (SPREAD.len() - 1) as f32 / side;
    sort_coded(keys, |key| {
        // Adding 2^23 leaves the nearest integer in the low bits.
        let cell = (centre(key) - bounds.min) * scale + 8_388_608.0;
        let [x, y, z] = crate::three!(i => SPREAD[cell[i].to_bits() as usize % SPREAD.len()]);
        u64::from(x * 4 + y * 2 + z) << 32 | u64::from(key as u32)
    })?;
    // A crowded cell gets a curve of its own.
    let mut start = 0;
    while let Some(&last) = keys.get(start + CROWD) {
        let code = last >> 32;
        if keys[start] >> 32 != code {
            start += CROWD;
            continue;
        }
        start =
            keys[..start].iter().rposition(|key| key >> 32 != code).map_or(0, |before| before + 1);
        let count = keys[start..].iter().take_while(|&key| key >> 32 == code).count();
        let cell = &mut keys[start..start + count];
        sort_along_curve(cell, centre, bounds_of(cell, centre), thin)?;
        cell.iter_mut().for_each(|key| *key = code << 32 | u64::from(*key as u32));
        start += count;
    }
    Ok(())
}

pub fn bounds_of(keys: &[u64], centre: impl Fn(u64) -> Vec3A) -> Aabb {
    Aabb::around(keys.iter().map(|&key| Aabb::point(centre(key))))
}

/// Replaces each key by `coded(key)`, and sorts them by their high halves: a radix sort.
#[inline(always)]
fn sort_coded(keys: &mut [u64], coded: impl Fn(u64) -> u64) -> Result<()> {
    if keys.len() < SPREAD.len() {
        keys.iter_mut().for_each(|key| *key = coded(*key));
        keys.sort_unstable();
        return Ok(());
    }
    let digit = |key: u64, place: usize| {
        (key >> (32 + CURVE_BITS as usize * place)) as usize % SPREAD.len()
    };
    let mut starts = [[0u32; 1 << CURVE_BITS]; 3];
    let mut spare = filled(0, keys.len())?;
    for (key, &plain) in spare.iter_mut().zip(keys.iter()) {
        *key = coded(plain);
        (0..3).for_each(|place| starts[place][digit(*key, place)] += 1);
    }
    let (mut from, mut to) = (&mut spare[..], keys);
    for (place, starts) in starts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
        for &key in from.iter() {
            let start = &mut starts[digit(key, place)];
            to[std::mem::replace(start, *start + 1) as usize] = key;
        }
        (from, to) = (to, from);
    }
    Ok(())
}

/// Cuts sorted keys where the curve makes its longest jump.
pub struct CurveSplitter<'a> {
    pub keys: &'a [u64],
    pub leaf_size: usize,
    pub first_stray: usize,
}

impl Splitter for CurveSplitter<'_> {
    /// A leaf of a cloud need not be full.
    const GRAIN: usize = 1;

    fn leaf_size(&self) -> usize {
        self.leaf_size
    }

    fn first_stray(&self) -> usize {
        self.first_stray
    }

    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        let keys = &self.keys[items];
        let differing = (keys[0] ^ keys[keys.len() - 1]) >> 32;
        allowed(
            differing.checked_ilog2().map_or(keys.len() / 2, |bit| {
                keys.partition_point(|key| key >> (32 + bit) & 1 == 0)
            }),
        )
    }
}
