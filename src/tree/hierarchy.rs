//! The tree of a mesh or a cloud: planned once from the top, with all leaves at one depth and in order.

use super::{Aabbs, MAX_HEIGHT, Node, Nodes, OrientedNode};
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::{LANES, LaneSet};
use crate::memory::{bytes_of, collected, push, reserved};
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use std::ops::Range;
use std::sync::LazyLock;

/// Puts items in the order of the leaves.
pub trait Splitter {
    /// Cuts fall on multiples of this; `LANES` makes every leaf but the last full.
    const GRAIN: usize;

    /// The most items in a leaf: a power of two.
    fn leaf_size(&self) -> usize {
        LANES
    }

    /// Where the strays begin, which get a child of the root to themselves; or the count of all items.
    fn first_stray(&self) -> usize;

    /// Divides `items` in two and returns the first side's count, which must be `allowed(wish)`
    /// for some wish.
    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize;
}

#[derive(Debug, Default)]
pub struct Hierarchy {
    /// The root is first, and a parent comes before its children.
    pub nodes: Vec<Node>,
    /// One for each node of a mesh; none for a cloud.
    pub oriented: Vec<OrientedNode>,
    /// Levels of nodes. Leaves are at height 0.
    pub height: u32,
    /// Whether the root has just two children, of which the second holds the strays.
    pub has_strays: bool,
}

impl Hierarchy {
    /// The nodes for `count` items, without boxes, and where each leaf's items end.
    pub fn plan(count: usize, splitter: &mut impl Splitter) -> Result<(Self, Vec<u32>)> {
        let mut tree = Self::default();
        let mut leaf_ends = reserved(count.div_ceil(splitter.leaf_size()))?;
        if count > 0 {
            let height =
                |count| (1..).find(|&height| capacity(splitter, height) >= count).unwrap_or(1);
            let cut = splitter.first_stray();
            tree.has_strays = 0 < cut && cut < count;
            let children = if tree.has_strays {
                tree.height = (height(cut.max(count - cut)) + 1).max(least_height());
                [0..cut, cut..count].into_iter().collect()
            } else {
                tree.height = height(count).max(least_height());
                divide(0..count, tree.height, splitter)
            };
            tree.nodes = reserved(leaf_ends.capacity() / 5 + 4)?;
            push(&mut tree.nodes, Node::default())?;
            tree.grow(0, tree.height, children, splitter, &mut leaf_ends)?;
            tree.nodes = collected(tree.nodes.iter().copied())?;
        }
        Ok((tree, leaf_ends))
    }

    fn grow(
        &mut self,
        index: usize,
        height: u32,
        children: ArrayVec<Range<usize>, LANES>,
        splitter: &mut impl Splitter,
        leaf_ends: &mut Vec<u32>,
    ) -> Result<()> {
        let first = if height == 1 { leaf_ends.len() } else { self.nodes.len() };
        self.nodes[index].first = first as u32;
        self.nodes[index].children = LaneSet::first(children.len());
        if height == 1 {
            return children.iter().try_for_each(|leaf| push(leaf_ends, leaf.end as u32));
        }
        self.nodes.try_reserve(children.len())?;
        self.nodes.resize(first + children.len(), Node::default());
        for (lane, child) in children.into_iter().enumerate() {
            let children = divide(child, height - 1, splitter);
            self.grow(first + lane, height - 1, children, splitter, leaf_ends)?;
        }
        Ok(())
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            nodes: collected(self.nodes.iter().copied())?,
            oriented: collected(self.oriented.iter().copied())?,
            ..*self
        })
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.oriented)
    }

    /// Sets every node's axis-aligned boxes, and marks every leaf as holding a seed. `fit_lowest` sets
    /// those of each node just above the leaves, taken in order, and returns the box around them.
    pub fn fit_seeded(&mut self, fit_lowest: &mut impl FnMut(&mut Node) -> Aabb) {
        self.fold(fit_lowest, &|node, boxes| node.set_boxes(boxes));
        self.nodes.iter_mut().for_each(|node| node.seeded = node.children);
    }

    /// Marks the way to each leaf that holds a seed.
    pub fn mark_seeds(&mut self, holds_seed: impl Fn(usize) -> bool) {
        let mark = |node: &mut Node, seeded: &[bool]| {
            node.seeded =
                LaneSet(seeded.iter().rev().fold(0, |set, &holds| set << 1 | u8::from(holds)));
            !node.seeded.is_empty()
        };
        let mut mark_lowest = |node: &mut Node| {
            let seeded = node.children.map(|lane| holds_seed(node.first as usize + lane));
            mark(node, &seeded.collect::<ArrayVec<_, LANES>>())
        };
        self.fold(&mut mark_lowest, &mark);
    }

    /// Works upwards from the nodes just above the leaves.
    fn fold<T>(
        &mut self,
        lowest: &mut impl FnMut(&mut Node) -> T,
        join: &impl Fn(&mut Node, &[T]) -> T,
    ) {
        fn below<T>(
            nodes: &mut [Node],
            index: usize,
            height: u32,
            lowest: &mut impl FnMut(&mut Node) -> T,
            join: &impl Fn(&mut Node, &[T]) -> T,
        ) -> T {
            if height == 1 {
                return lowest(&mut nodes[index]);
            }
            let first = nodes[index].first as usize;
            let children: ArrayVec<T, LANES> = (nodes[index].children)
                .map(|lane| below(nodes, first + lane, height - 1, lowest, join))
                .collect();
            join(&mut nodes[index], &children)
        }
        if self.height > 0 {
            below(&mut self.nodes, 0, self.height, lowest, join);
        }
    }
}

impl Nodes for Hierarchy {
    #[inline(always)]
    fn root(&self) -> Option<(u32, u32)> {
        (self.height > 0).then_some((0, self.height))
    }

    #[inline(always)]
    fn children<S: Simd>(&self, simd: S, index: u32) -> (LaneSet, Aabbs<S>) {
        let node = &self.nodes[index as usize];
        (node.children, node.boxes(simd))
    }

    #[inline(always)]
    fn child(&self, index: u32, lane: usize) -> u32 {
        self.nodes[index as usize].first + lane as u32
    }
}

/// The tests of the stack make small trees as tall as the largest, with `BPA_LEAST_HEIGHT`.
fn least_height() -> u32 {
    static ASKED: LazyLock<Option<u32>> =
        LazyLock::new(|| std::env::var("BPA_LEAST_HEIGHT").ok()?.parse().ok());
    if cfg!(feature = "reference") { ASKED.unwrap_or(0).min(MAX_HEIGHT as u32) } else { 0 }
}

/// The most items below a node of this height.
fn capacity(splitter: &impl Splitter, height: u32) -> usize {
    splitter.leaf_size() << (LANES.ilog2() * height)
}

/// Cuts a node's items into children that each fit one level down.
fn divide<P: Splitter>(
    items: Range<usize>,
    height: u32,
    splitter: &mut P,
) -> ArrayVec<Range<usize>, LANES> {
    let room = capacity(splitter, height - 1);
    if room == 1 {
        return items.map(|item| item..item + 1).collect();
    }
    let shift = room.trailing_zeros();
    let needed = |count: usize| (count + room - 1) >> shift;
    // The two lowest levels are most of the memory, so in a packed tree they get no spare children.
    let is_packed = P::GRAIN > 1 && height <= 2;
    let mut spare = if is_packed { 0 } else { LANES - needed(items.len()) };
    let mut children = ArrayVec::new();
    // Where the parts that are still to cut end, nearest last.
    let (mut ends, mut pending) = ([items.end; LANES], 1);
    let mut start = items.start;
    while pending > 0 {
        let end = ends[pending - 1];
        let count = end - start;
        if count <= room {
            children.push(start..end);
            (start, pending) = (end, pending - 1);
            continue;
        }
        let allowed = |wish: usize| {
            let cut = wish.clamp(count / 8, count - count / 8);
            let cut = ((cut + P::GRAIN / 2) / P::GRAIN).clamp(1, (count - 1) / P::GRAIN) * P::GRAIN;
            if spare > 0 {
                return cut;
            }
            // The first side takes `taken` children and leaves no more of them empty than the whole does.
            let unused = needed(count) * room - count;
            let taken = ((cut + (room + unused) / 2) >> shift).clamp(1, needed(count) - 1);
            cut.clamp((taken * room - unused).next_multiple_of(P::GRAIN), taken * room)
        };
        let cut = splitter.split(start..end, allowed);
        spare -= needed(cut) + needed(count - cut) - needed(count);
        ends[pending] = start + cut;
        pending += 1;
    }
    children
}
