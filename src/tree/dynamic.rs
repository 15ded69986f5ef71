//! The tree for boxes that come and go: a scene's bodies, or a group's members.
//!
//! As in any B+ tree, a full node splits and the tree grows at the root, so leaves keep one depth.

use super::{Aabbs, MAX_HEIGHT, Node, Nodes, search};
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::LANES;
use crate::memory::{bytes_of, collected};
use crate::with_simd;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use glam::Vec3Swizzles;
use std::ops::ControlFlow;

const NONE: u32 = u32::MAX;
/// Where an item with no bounds is kept.
const UNBOUNDED: u32 = NONE - 1;
/// A node with fewer children is dissolved, which keeps the height logarithmic.
const MIN_CHILDREN: usize = 3;

type Entry = (u32, Aabb);

/// What a change needs to know of a node.
#[derive(Clone, Debug, Default)]
struct Ledger {
    entries: ArrayVec<Entry, LANES>,
    parent: u32,
    height: u32,
}

/// Items are small numbers that the caller chooses. Only `reserve` allocates.
#[derive(Debug, Default)]
pub struct BoxTree {
    nodes: Vec<(Node, [u32; LANES])>,
    ledgers: Vec<Ledger>,
    free: Vec<u32>,
    root: Option<(u32, u32)>,
    /// For each item, the node that holds it.
    homes: Vec<u32>,
    unbounded: Vec<u32>,
}

impl BoxTree {
    /// Makes room for the items `0..count`, however they are then inserted, moved and removed.
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        fn room<T>(items: &mut Vec<T>, count: usize) -> Result<()> {
            Ok(items.try_reserve(count.saturating_sub(items.len()))?)
        }
        let nodes = count / (MIN_CHILDREN - 1) + MAX_HEIGHT.min(count);
        room(&mut self.nodes, nodes)?;
        room(&mut self.ledgers, nodes)?;
        room(&mut self.free, nodes)?;
        room(&mut self.unbounded, count)?;
        room(&mut self.homes, count)?;
        self.homes.resize(count.max(self.homes.len()), NONE);
        Ok(())
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            nodes: collected(self.nodes.iter().copied())?,
            ledgers: collected(self.ledgers.iter().cloned())?,
            free: collected(self.free.iter().copied())?,
            root: self.root,
            homes: collected(self.homes.iter().copied())?,
            unbounded: collected(self.unbounded.iter().copied())?,
        };
        copy.reserve(self.homes.len())?;
        Ok(copy)
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.nodes)
            + bytes_of(&self.ledgers)
            + bytes_of(&self.free)
            + bytes_of(&self.homes)
            + bytes_of(&self.unbounded)
    }

    /// Inserts or moves an item.
    pub fn place(&mut self, item: u32, bounds: Aabb) {
        let home = self.homes[item as usize];
        let bounds = Some(bounds).filter(|bounds| bounds.size().is_finite());
        if let Some(bounds) =
            bounds.filter(|&bounds| home < UNBOUNDED && self.still_suits(home, bounds))
        {
            self.set_entry(home, item, bounds);
            return self.refresh(home);
        }
        self.remove(item);
        match bounds {
            Some(bounds) => self.insert((item, bounds), 1),
            None => {
                self.homes[item as usize] = UNBOUNDED;
                self.unbounded.push(item);
            }
        }
    }

    pub fn remove(&mut self, item: u32) {
        match std::mem::replace(&mut self.homes[item as usize], NONE) {
            NONE => {}
            UNBOUNDED => self.unbounded.retain(|&other| other != item),
            home => self.take_out(home, item),
        }
    }

    /// Visits each item within the cut-off of `probe`.
    /// `visit` gets the item and a lower bound on its distance, and gives the new cut-off.
    pub fn near(
        &self,
        probe: Aabb,
        cutoff: f64,
        visit: &mut dyn FnMut(u32, f32) -> ControlFlow<(), f64>,
    ) -> ControlFlow<()> {
        let mut cutoff = cutoff;
        for &item in &self.unbounded {
            cutoff = visit(item, 0.0)?;
        }
        with_simd!(simd => {
            let probe = Aabbs::splat(simd, probe);
            search(
                simd,
                self,
                cutoff as f32,
                #[inline(always)]
                |node, boxes| (node.children, boxes.distances(&probe, cutoff > 0.0)),
                |item, gap| visit(item, gap).map_continue(|cutoff| cutoff as f32),
            )
        })
    }

    /// Visits each probe's index with each item within `cutoff` of it. The probes go down together,
    /// so their waits for memory overlap.
    #[inline(always)]
    pub fn near_each<S: Simd>(
        &self,
        simd: S,
        count: u16,
        probe: impl Fn(usize) -> Aabb,
        cutoff: f32,
        visit: &mut dyn FnMut(usize, u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        const BATCH: usize = 12;
        /// Past this many waiting, they go one at a time, which bounds the stack.
        const CROWDED: usize = 96;
        for &item in &self.unbounded {
            (0..count).try_for_each(|index| visit(index.into(), item))?;
        }
        let Some((root, top)) = self.root else { return ControlFlow::Continue(()) };
        let mut stack =
            ArrayVec::<(u16, u16, u32), { CROWDED + LANES * (BATCH + MAX_HEIGHT) }>::new();
        for first in (0..count).step_by(BATCH) {
            stack.extend((first..count).take(BATCH).map(|index| (index, top as u16, root)));
            while !stack.is_empty() {
                let taken = if stack.len() > CROWDED { 1 } else { BATCH.min(stack.len()) };
                let batch: ArrayVec<_, BATCH> = stack.drain(stack.len() - taken..).collect();
                for (index, height, node) in batch {
                    if height == 0 {
                        visit(index.into(), node)?;
                        continue;
                    }
                    let (node, children) = &self.nodes[node as usize];
                    let gaps =
                        node.boxes(simd).distances(&Aabbs::splat(simd, probe(index.into())), false);
                    for lane in node.children.within(gaps, cutoff) {
                        stack.push((index, height - 1, children[lane]));
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn bounds(&self, node: u32) -> Aabb {
        Aabb::around(self.ledgers[node as usize].entries.iter().map(|entry| entry.1))
    }

    /// Whether a moved item can stay in its node without stretching it.
    fn still_suits(&self, node: u32, bounds: Aabb) -> bool {
        self.ledgers[node as usize].parent == NONE || self.bounds(node).contains(bounds)
    }

    fn set_entry(&mut self, node: u32, child: u32, bounds: Aabb) -> bool {
        let entry = self.ledgers[node as usize].entries.iter_mut().find(|entry| entry.0 == child);
        entry.is_some_and(|entry| std::mem::replace(&mut entry.1, bounds) != bounds)
    }

    /// Writes a node's lanes from its ledger, and its ancestors' as far as their boxes change.
    fn refresh(&mut self, node: u32) {
        let ledger = &self.ledgers[node as usize];
        let (lanes, children) = &mut self.nodes[node as usize];
        let boxes: ArrayVec<Aabb, LANES> = ledger.entries.iter().map(|entry| entry.1).collect();
        for (child, entry) in children.iter_mut().zip(&ledger.entries) {
            *child = entry.0;
        }
        let (bounds, parent) = (lanes.set_boxes(&boxes), ledger.parent);
        if parent != NONE && self.set_entry(parent, node, bounds) {
            self.refresh(parent);
        }
    }

    fn new_node(&mut self, height: u32, entries: &[Entry]) -> Entry {
        let node = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Default::default());
            self.ledgers.push(Ledger::default());
            self.nodes.len() as u32 - 1
        });
        self.ledgers[node as usize] = Ledger { entries: ArrayVec::new(), parent: NONE, height };
        self.adopt(node, entries);
        (node, self.bounds(node))
    }

    fn adopt(&mut self, node: u32, entries: &[Entry]) {
        for &entry in entries {
            let ledger = &mut self.ledgers[node as usize];
            ledger.entries.push(entry);
            match ledger.height {
                1 => self.homes[entry.0 as usize] = node,
                _ => self.ledgers[entry.0 as usize].parent = node,
            }
        }
        self.refresh(node);
    }

    /// Adds an entry to the node of this height that it stretches least.
    fn insert(&mut self, entry: Entry, height: u32) {
        let Some((mut node, top)) = self.root else {
            self.root = Some((self.new_node(height, &[entry]).0, height));
            return;
        };
        for _ in height..top {
            let cost = |child: &Entry| girth(child.1.union(entry.1)) - 0.999 * girth(child.1);
            let entries = self.ledgers[node as usize].entries.iter();
            node = entries
                .map(|child| (cost(child), child.0))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(node, |best| best.1);
        }
        self.add_to(node, entry);
    }

    fn add_to(&mut self, node: u32, entry: Entry) {
        let ledger = &mut self.ledgers[node as usize];
        if !ledger.entries.is_full() {
            return self.adopt(node, &[entry]);
        }
        let (parent, height) = (ledger.parent, ledger.height);
        let mut entries: ArrayVec<Entry, { LANES + 1 }> =
            ledger.entries.drain(..).chain([entry]).collect();
        let cut = best_cut(&mut entries);
        self.adopt(node, &entries[..cut]);
        let sibling = self.new_node(height, &entries[cut..]);
        if parent == NONE {
            self.root = Some((
                self.new_node(height + 1, &[(node, self.bounds(node)), sibling]).0,
                height + 1,
            ));
        } else {
            self.add_to(parent, sibling);
        }
    }

    fn take_out(&mut self, node: u32, child: u32) {
        let ledger = &mut self.ledgers[node as usize];
        ledger.entries.retain(|entry| entry.0 != child);
        let (parent, height, count) = (ledger.parent, ledger.height, ledger.entries.len());
        let fewest = if parent != NONE { MIN_CHILDREN } else { height.min(2) as usize };
        if count >= fewest {
            return self.refresh(node);
        }
        let orphans = ledger.entries.take();
        self.free.push(node);
        if parent == NONE {
            self.root = orphans.first().map(|only| (only.0, height - 1));
            orphans.iter().for_each(|only| self.ledgers[only.0 as usize].parent = NONE);
        } else {
            self.take_out(parent, node);
            orphans.into_iter().for_each(|orphan| self.insert(orphan, height));
        }
    }
}

/// The cost of a box: how likely a probe is to meet it.
fn girth(bounds: Aabb) -> f32 {
    let size = bounds.size();
    // The last term keeps boxes in a line apart.
    size.dot(size.yzx()) + 0.01 * size.length_squared()
}

/// Sorts the entries of an overfull node along the best axis, and says where to part them.
fn best_cut(entries: &mut [Entry]) -> usize {
    let sort = |entries: &mut [Entry], axis: usize| {
        entries.sort_unstable_by(|a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]))
    };
    let cost =
        |side: &[Entry]| girth(Aabb::around(side.iter().map(|entry| entry.1))) * side.len() as f32;
    let mut best = (f32::INFINITY, 0, entries.len() / 2);
    for axis in 0..3 {
        sort(entries, axis);
        for cut in MIN_CHILDREN..=entries.len() - MIN_CHILDREN {
            let total = cost(&entries[..cut]) + cost(&entries[cut..]);
            if total < best.0 {
                best = (total, axis, cut);
            }
        }
    }
    sort(entries, best.1);
    best.2
}

impl Nodes for BoxTree {
    #[inline(always)]
    fn root(&self) -> Option<(u32, u32)> {
        self.root
    }

    #[inline(always)]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize].0
    }

    #[inline(always)]
    fn child(&self, index: u32, lane: usize) -> u32 {
        self.nodes[index as usize].1[lane]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::validate::validate;
    use glam::Vec3A;

    #[test]
    fn stays_valid_and_within_its_reserve_through_random_changes() {
        const ITEMS: usize = 700;
        let mut random = fastrand::Rng::with_seed(1);
        let mut tree = BoxTree::default();
        tree.reserve(ITEMS).unwrap();
        let (reserved, mut boxes) = (tree.bytes(), vec![None; ITEMS]);
        for step in 0..30_000 {
            let item = random.usize(..ITEMS);
            // Long runs of growth and of decay split and dissolve nodes at every height.
            if random.f32() < if step / 5000 % 2 == 0 { 0.9 } else { 0.002 } {
                let min = Vec3A::from_array([(); 3].map(|()| random.f32() * 100.0));
                boxes[item] = Some(Aabb { min, max: min + random.f32().powi(8) * 50.0 });
                tree.place(item as u32, boxes[item].unwrap());
            } else {
                boxes[item] = None;
                tree.remove(item as u32);
            }
            if step % 97 == 0 {
                let mut held = validate(&tree, &|item| boxes[item as usize].unwrap());
                held.sort_unstable();
                assert!(
                    held.into_iter()
                        .eq((0..ITEMS as u32).filter(|&item| boxes[item as usize].is_some()))
                );
            }
        }
        assert_eq!(tree.bytes(), reserved);
    }
}
