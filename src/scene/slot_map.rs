//! A map from slots to numbers, in memory that the caller lends.

use super::{INLINE, NONE};
use crate::error::Result;
use crate::math::GOLDEN;
use crate::memory::fill;
use smallvec::SmallVec;

/// On the stack for as many as a query takes without allocating.
pub type Entries = SmallVec<[(u32, u32); 2 * INLINE]>;

pub struct SlotMap<'m> {
    /// Mostly there is one robot, which needs no table.
    first: (u32, u32),
    others: &'m mut [(u32, u32)],
}

impl Default for SlotMap<'_> {
    /// With room for one slot.
    #[inline(always)]
    fn default() -> Self {
        Self { first: (NONE, NONE), others: &mut [] }
    }
}

impl<'m> SlotMap<'m> {
    /// An empty one, with room for `count` slots.
    #[inline(always)]
    pub fn new(entries: &'m mut Entries, count: usize) -> Result<Self> {
        let mut map = Self::default();
        if count > 1 {
            entries.clear();
            map.others = fill(entries, (NONE, NONE), (2 * count).next_power_of_two())?;
        }
        Ok(map)
    }

    #[inline(always)]
    fn place(&self, slot: u32) -> usize {
        let entries = &*self.others;
        let mut place =
            ((u64::from(slot.wrapping_mul(GOLDEN)) * entries.len() as u64) >> 32) as usize;
        while entries.get(place).is_some_and(|entry| entry.0 != slot && entry.0 != NONE) {
            place = (place + 1) & (entries.len() - 1);
        }
        place
    }

    /// `NONE` if there is none.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> u32 {
        if slot == self.first.0 {
            self.first.1
        } else {
            self.others.get(self.place(slot)).map_or(NONE, |entry| entry.1)
        }
    }

    /// Returns the slot's number, which is `number` unless it had one.
    #[inline(always)]
    pub fn get_or_insert(&mut self, slot: u32, number: u32) -> u32 {
        let is_first = self.first.0 == NONE || self.first.0 == slot;
        let entry = if is_first { &mut self.first } else { &mut self.others[self.place(slot)] };
        if entry.0 == NONE {
            *entry = (slot, number);
        }
        entry.1
    }
}
