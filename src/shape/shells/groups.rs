//! A counting sort.

use crate::error::Result;
use crate::memory::filled;
use std::cmp::Ordering;

/// Items in the order of their keys, and otherwise as they came.
pub struct Groups<T> {
    pub items: Vec<(u32, T)>,
    starts: Vec<u32>,
}

impl<T: Copy + Default> Groups<T> {
    /// Keys are less than `key_count`.
    #[inline(always)]
    pub fn new<const N: usize>(
        key_count: usize,
        batches: impl Iterator<Item = [(u32, T); N]> + Clone,
    ) -> Result<Self> {
        let mut starts = filled(0u32, key_count + 1)?;
        let cursors = &mut starts[1..];
        for batch in batches.clone() {
            batch.iter().for_each(|item| cursors[item.0 as usize] += 1);
        }
        let count = cursors.iter_mut().fold(0, |total, at| total + std::mem::replace(at, total));
        let mut items = filled(Default::default(), count as usize)?;
        for batch in batches {
            for item in batch {
                let cursor = &mut cursors[item.0 as usize];
                let place = std::mem::replace(cursor, *cursor + 1);
                items[place as usize] = item;
            }
        }
        Ok(Self { items, starts })
    }

    pub fn sort_each_by(&mut self, order: impl Fn(&T, &T) -> Ordering) {
        for group in self.items.chunk_by_mut(|a, b| a.0 == b.0) {
            group.sort_unstable_by(|a, b| order(&a.1, &b.1));
        }
    }

    pub fn slice(&self, key: u32) -> &[(u32, T)] {
        let [start, end] = [key, key + 1].map(|key| self.starts[key as usize] as usize);
        &self.items[start..end]
    }

    pub fn of(&self, key: u32) -> impl ExactSizeIterator<Item = T> + Clone {
        self.slice(key).iter().map(|item| item.1)
    }
}
