//! A map from slots to numbers, in a slice that the caller provides.

use super::NONE;

pub type Entry = (u32, u32);
pub const VACANT: Entry = (NONE, NONE);

/// Of the slice for `count` slots. It must never fill.
pub fn length(count: usize) -> usize {
    (2 * count).next_power_of_two().max(4)
}

#[inline(always)]
fn place(entries: &[Entry], slot: u32) -> usize {
    let last = entries.len() - 1;
    // Fibonacci hashing, which spreads a robot's consecutive slots evenly.
    let mut place =
        ((u64::from(slot.wrapping_mul(0x9e37_79b9)) * entries.len() as u64) >> 32) as usize;
    while entries[place].0 != slot && entries[place].0 != NONE {
        place = (place + 1) & last;
    }
    place
}

/// `NONE` if there is none.
#[inline(always)]
pub fn get(entries: &[Entry], slot: u32) -> u32 {
    entries[place(entries, slot)].1
}

/// Returns the number that it replaces, or `NONE`.
#[inline(always)]
pub fn insert(entries: &mut [Entry], slot: u32, number: u32) -> u32 {
    std::mem::replace(&mut entries[place(entries, slot)], (slot, number)).1
}
