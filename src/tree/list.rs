//! A few boxes in a flat list of nodes, where a tree would cost more than it saves.

use super::Aabbs;
use super::branch::Branch;
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::{LANES, Lanes};
use crate::memory::{bytes_of, collected};
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use std::ops::ControlFlow;

/// Sixteen nodes. A list is read whole, so it loses to a tree as it grows.
const MAX_BOXES: usize = 128;

#[derive(Debug)]
pub struct BoxList(Vec<Branch>);

impl BoxList {
    /// Nothing if there are too many.
    pub fn new(items: impl Iterator<Item = (u32, Aabb)>) -> Result<Option<Self>> {
        let items: ArrayVec<_, { MAX_BOXES + 1 }> = items.take(MAX_BOXES + 1).collect();
        let nodes = items.chunks(LANES).map(|items| {
            let mut branch = Branch::EMPTY;
            items.iter().for_each(|&item| branch.push(item));
            branch
        });
        (!items.is_full()).then(|| collected(nodes).map(Self)).transpose()
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }

    /// Visits the items whose gap is not positive.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        gaps: impl Fn(&Aabbs<S>) -> Lanes<S>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for branch in &self.0 {
            for lane in branch.lanes().within(gaps(&branch.boxes(simd)), 0.0) {
                visit(branch.numbers[lane])?;
            }
        }
        ControlFlow::Continue(())
    }
}
