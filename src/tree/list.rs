//! A few boxes in a flat list of nodes, where a tree would cost more than it saves.

use super::{Aabbs, Node};
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::{LANES, Lanes};
use crate::memory::{bytes_of, collected};
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use std::ops::ControlFlow;

const MAX_BOXES: usize = 128;

#[derive(Debug)]
pub struct BoxList(Vec<(Node, ArrayVec<u32, LANES>)>);

impl BoxList {
    /// Nothing if there are too many.
    pub fn new(items: impl Iterator<Item = (u32, Aabb)>) -> Result<Option<Self>> {
        let items: ArrayVec<_, { MAX_BOXES + 1 }> = items.take(MAX_BOXES + 1).collect();
        let nodes = items.chunks(LANES).map(|items| {
            let mut node = Node::default();
            node.set_boxes(&items.iter().map(|item| item.1).collect::<ArrayVec<_, LANES>>());
            (node, items.iter().map(|item| item.0).collect())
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
        for (node, items) in &self.0 {
            for lane in node.children.within(gaps(&node.boxes(simd)), 0.0) {
                visit(items[lane])?;
            }
        }
        ControlFlow::Continue(())
    }
}
