//! Points of a cloud that are the same as another, as pixels with no return are.
//!
//! They tie in every distance, so no bound could pass them over. A tree holds one of each crowd.

use crate::error::Result;
use crate::memory::{bytes_of, push};

/// Pairs of the index of a point in the tree and that of one that it stands for.
#[derive(Debug, Default)]
pub struct Repeats(Vec<[u32; 2]>);

impl Repeats {
    pub(super) fn add(&mut self, kept: usize, repeat: usize) -> Result<()> {
        push(&mut self.0, [kept as u32, repeat as u32])
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Must follow the last `add`.
    pub(super) fn sort(&mut self) {
        self.0.sort_unstable_by_key(|pair| pair[0]);
    }

    pub(super) fn of(&self, kept: u32) -> &[[u32; 2]] {
        let rest = &self.0[self.0.partition_point(|pair| pair[0] < kept)..];
        &rest[..rest.partition_point(|pair| pair[0] == kept)]
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}
