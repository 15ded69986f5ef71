//! A walk down one tree's axis-aligned boxes.

use super::{Aabbs, MAX_HEIGHT};
use crate::math::lanes::{LANES, LaneSet, Lanes};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use std::ops::ControlFlow;

pub trait Nodes {
    /// The root's index and height, unless the tree is empty.
    fn root(&self) -> Option<(u32, u32)>;
    fn children<S: Simd>(&self, simd: S, index: u32) -> (LaneSet, Aabbs<S>);
    fn child(&self, index: u32, lane: usize) -> u32;
}

/// Visits each leaf whose gap, and its ancestors', is within the cut-off. A node's least comes
/// first, unless the cut-off is 0 and so cannot shrink.
///
/// `measure` gets a node and its children's boxes, and gives their gaps. `visit` gets a leaf and its gap, and
/// gives the new cut-off.
#[inline(always)]
pub fn search<S: Simd>(
    simd: S,
    tree: &impl Nodes,
    mut cutoff: f32,
    measure: impl Fn(u32, Aabbs<S>) -> Lanes<S>,
    mut visit: impl FnMut(u32, f32) -> ControlFlow<(), f32>,
) -> ControlFlow<()> {
    let mut stack = ArrayVec::<(u32, u32, f32), { LANES * MAX_HEIGHT }>::new();
    stack.extend(tree.root().map(|(root, height)| (root, height, f32::NEG_INFINITY)));
    while let Some((index, height, gap)) = stack.pop() {
        if gap > cutoff {
            continue;
        }
        if height == 0 {
            cutoff = visit(index, gap)?;
            continue;
        }
        let (children, boxes) = tree.children(simd, index);
        let gaps = measure(index, boxes);
        let mut near = children.within(gaps, cutoff);
        let nearest =
            if cutoff != 0.0 && near.len() > 1 { Some(near.take_least(gaps)) } else { None };
        for lane in near.chain(nearest) {
            stack.push((tree.child(index, lane), height - 1, gaps.as_array()[lane]));
        }
    }
    ControlFlow::Continue(())
}
