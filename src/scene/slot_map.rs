//! A map from slots to numbers that lives on the stack while it holds at most `INLINE` of them.

use super::NONE;
use crate::error::Result;
use crate::memory::{collected, make_room};
use smallvec::SmallVec;

/// How many moving bodies a query takes without allocating.
pub const INLINE: usize = 256;

pub struct SlotMap {
    entries: SmallVec<[(u32, u32); 2 * INLINE]>,
    count: usize,
    /// A table with an entry for every slot need not grow.
    slot_count: usize,
}

impl SlotMap {
    #[inline(always)]
    pub fn new(slot_count: usize) -> Self {
        Self { entries: SmallVec::new(), count: 0, slot_count }
    }

    #[inline(always)]
    fn place(&self, slot: u32) -> usize {
        let last = self.entries.len() - 1;
        let mut place = (slot ^ (slot >> 9).wrapping_mul(0x9e37_79b9)) as usize & last;
        while self.entries[place].0 != slot && self.entries[place].0 != NONE {
            place = (place + 1) & last;
        }
        place
    }

    /// `NONE` if there is none.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> u32 {
        if self.count == 0 { NONE } else { self.entries[self.place(slot)].1 }
    }

    /// Returns the number that it replaces, or `NONE`.
    #[inline(always)]
    pub fn insert(&mut self, slot: u32, number: u32) -> Result<u32> {
        if self.count == 0 {
            static EMPTY: [(u32, u32); 2 * INLINE] = [(NONE, NONE); 2 * INLINE];
            self.entries
                .extend_from_slice(&EMPTY[..self.slot_count.next_power_of_two().min(2 * INLINE)]);
        } else if 2 * self.count > self.entries.len() && self.entries.len() < self.slot_count {
            self.grow()?;
        }
        let place = self.place(slot);
        let previous = std::mem::replace(&mut self.entries[place], (slot, number)).1;
        self.count += usize::from(previous == NONE);
        Ok(previous)
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let size = 2 * self.entries.len();
        let old = collected(self.entries.drain(..))?;
        make_room(&mut self.entries, size)?;
        self.entries.extend(std::iter::repeat_n((NONE, NONE), size));
        for entry in old.into_iter().filter(|entry| entry.0 != NONE) {
            let place = self.place(entry.0);
            self.entries[place] = entry;
        }
        Ok(())
    }
}
