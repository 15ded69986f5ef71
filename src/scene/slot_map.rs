//! A map from slots to numbers, in memory that the caller lends.

use super::{INLINE, NONE};
use crate::error::Result;
use crate::math::GOLDEN;
use crate::memory::make_room;
use smallvec::SmallVec;

/// On the stack for as many as a query takes without allocating.
pub type Entries = SmallVec<[(u32, u32); 2 * INLINE]>;

pub struct SlotMap<'m>(&'m mut [(u32, u32)]);

impl<'m> SlotMap<'m> {
    /// An empty one, with room for `count` slots.
    #[inline(always)]
    pub fn new(entries: &'m mut Entries, count: usize) -> Result<Self> {
        /// A fixed length is filled with no loop.
        const SHORTEST: usize = 4;
        entries.clear();
        (0..SHORTEST).for_each(|_| entries.push((NONE, NONE)));
        if 2 * count > SHORTEST {
            let length = (2 * count).next_power_of_two();
            make_room(entries, length - SHORTEST)?;
            entries.resize(length, (NONE, NONE));
        }
        Ok(Self(entries))
    }

    #[inline(always)]
    fn place(&self, slot: u32) -> usize {
        let entries = &*self.0;
        let mut place =
            ((u64::from(slot.wrapping_mul(GOLDEN)) * entries.len() as u64) >> 32) as usize;
        while entries[place].0 != slot && entries[place].0 != NONE {
            place = (place + 1) & (entries.len() - 1);
        }
        place
    }

    /// `NONE` if there is none.
    #[inline(always)]
    pub fn get(&self, slot: u32) -> u32 {
        self.0[self.place(slot)].1
    }

    /// Returns the slot's number, which is `number` unless it had one.
    #[inline(always)]
    pub fn get_or_insert(&mut self, slot: u32, number: u32) -> u32 {
        let entry = &mut self.0[self.place(slot)];
        if entry.0 == NONE {
            *entry = (slot, number);
        }
        entry.1
    }
}
