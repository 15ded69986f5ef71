//! The tree for boxes that come and go: a scene's bodies, or a group's members.
//!
//! As in any B+ tree, a full node splits and the tree grows at the root, so leaves keep one depth.

use super::branch::{Branch, Entry};
use super::{Aabbs, MAX_HEIGHT, Nodes, search};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Lanes};
use crate::math::{Aabb, Vectors};
use crate::memory::{bytes_of, collected};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::Vec3A;
use std::hint::select_unpredictable;
use std::ops::ControlFlow;

const NONE: u32 = u32::MAX;
/// Where an item with no bounds is kept.
const UNBOUNDED: u32 = NONE - 1;
/// A node with fewer children is dissolved, which keeps the height logarithmic.
const MIN_CHILDREN: usize = 3;
/// A node splits at this many.
const OVERFULL: usize = LANES + 1;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct DynamicNode {
    children: Branch,
    parent: u32,
    height: u32,
}

/// Items are small numbers that the caller chooses. Only `reserve` allocates.
#[derive(Debug, Default)]
pub struct BoxTree {
    nodes: Vec<DynamicNode>,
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
        if count <= self.homes.len() {
            return Ok(());
        }
        let nodes = count / (MIN_CHILDREN - 1) + MAX_HEIGHT.min(count);
        room(&mut self.nodes, nodes)?;
        room(&mut self.free, nodes)?;
        room(&mut self.unbounded, count)?;
        room(&mut self.homes, count)?;
        self.homes.resize(count, NONE);
        Ok(())
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            nodes: collected(self.nodes.iter().copied())?,
            free: collected(self.free.iter().copied())?,
            root: self.root,
            homes: Vec::new(),
            unbounded: collected(self.unbounded.iter().copied())?,
        };
        copy.reserve(self.homes.len())?;
        copy.homes.copy_from_slice(&self.homes);
        Ok(copy)
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.nodes)
            + bytes_of(&self.free)
            + bytes_of(&self.homes)
            + bytes_of(&self.unbounded)
    }

    pub(super) fn unbounded(&self) -> &[u32] {
        &self.unbounded
    }

    /// Inserts or moves an item.
    pub fn place(&mut self, item: u32, bounds: Aabb) {
        let home = self.homes[item as usize];
        let bounds = Some(bounds).filter(|bounds| bounds.size().is_finite());
        if let Some(bounds) =
            bounds.filter(|&bounds| home < UNBOUNDED && self.still_suits(home, bounds))
        {
            return self.update(home, (item, bounds));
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
                |_, boxes| if cutoff > 0.0 { boxes.distances(&probe) } else { boxes.axis_gaps(&probe) },
                |item, gap| visit(item, gap).map_continue(|cutoff| cutoff as f32),
            )
        })
    }

    /// Visits each item that overlaps any of eight probes, with those that it does. The probes go
    /// down together, so a node is read once for all.
    #[inline(always)]
    pub fn overlaps<S: Simd>(
        &self,
        probes: &Aabbs<S>,
        lanes: LaneSet,
        mut visit: impl FnMut(u32, LaneSet) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (root, height) = self.root.unzip();
        // A node's children, their height, and a byte of probes for each that is still to come.
        let mut stack = ArrayVec::<(&[u32], u32, u64), MAX_HEIGHT>::new();
        let mut unbounded = self.unbounded.chunks(1).map(|item| (item, 0, lanes.0.into()));
        let (mut numbers, mut height) = (root.as_slice(), height.unwrap_or(0));
        let mut near = if root.is_some() { u64::from(lanes.0) } else { 0 };
        loop {
            if near == 0 {
                let Some(next) = stack.pop().or_else(|| unbounded.next()) else {
                    return ControlFlow::Continue(());
                };
                (numbers, height, near) = next;
                continue;
            }
            // The item with the last probes, and then with the most, is the likeliest to end a search.
            let keys = (0..u64::BITS)
                .step_by(8)
                .map(|shift| u32::from((near >> shift) as u8) << 8 | shift);
            let shift =
                if height == 0 { keys.fold(0, u32::max) % u64::BITS } else { near.ilog2() & !7 };
            let (index, lanes) =
                (numbers[(shift / u8::BITS) as usize], LaneSet((near >> shift) as u8));
            near ^= u64::from(lanes.0) << shift;
            if height == 0 {
                visit(index, lanes)?;
                continue;
            }
            stack.push((numbers, height, near));
            stack.truncate(stack.len() - usize::from(near == 0));
            let children = &self.nodes[index as usize].children;
            (numbers, height, near) =
                (&children.numbers, height - 1, children.overlapped(probes, lanes));
        }
    }

    fn node(&mut self, index: u32) -> &mut DynamicNode {
        &mut self.nodes[index as usize]
    }

    /// Whether a moved item can stay in its node without stretching it.
    fn still_suits(&self, node: u32, bounds: Aabb) -> bool {
        let node = &self.nodes[node as usize];
        node.parent == NONE || node.children.bounds().contains(bounds)
    }

    /// Sets a child's box, and its ancestors' as far as they change.
    fn update(&mut self, node: u32, entry: Entry) {
        let children = &mut self.node(node).children;
        let lane = children.lane_of(entry.0);
        if children.entry(lane) != entry {
            children.set(lane, entry);
            self.refresh(node);
        }
    }

    fn refresh(&mut self, node: u32) {
        let DynamicNode { children, parent, .. } = &self.nodes[node as usize];
        if *parent != NONE {
            self.update(*parent, (node, children.bounds()));
        }
    }

    fn new_node(&mut self, height: u32, entries: &[Entry]) -> Entry {
        let (empty, node) = (
            DynamicNode { children: Branch::EMPTY, parent: NONE, height },
            self.free.pop().unwrap_or(self.nodes.len() as u32),
        );
        match self.nodes.get_mut(node as usize) {
            Some(place) => *place = empty,
            None => self.nodes.push(empty),
        }
        self.adopt(node, entries);
        (node, self.node(node).children.bounds())
    }

    fn adopt(&mut self, node: u32, entries: &[Entry]) {
        for &entry in entries {
            self.node(node).children.push(entry);
            match self.node(node).height {
                1 => self.homes[entry.0 as usize] = node,
                _ => self.node(entry.0).parent = node,
            }
        }
    }

    /// Widens the boxes above a node to hold `bounds`.
    fn widen(&mut self, mut node: u32, bounds: Aabb) {
        let mut parent = self.node(node).parent;
        while let Some(DynamicNode { children, parent: above, .. }) =
            self.nodes.get_mut(parent as usize)
        {
            let lane = children.lane_of(node);
            children.set(lane, (node, children.entry(lane).1.union(bounds)));
            (node, parent) = (parent, *above);
        }
    }

    /// Adds an entry to the node of this height that it stretches least.
    fn insert(&mut self, entry: Entry, height: u32) {
        let Some((root, top)) = self.root else {
            self.root = Some((self.new_node(height, &[entry]).0, height));
            return;
        };
        let node = with_simd!(simd => {
            let (mut node, added) = (root, Aabbs::splat(simd, entry.1));
            for _ in height..top {
                let children = &self.nodes[node as usize].children;
                let boxes = children.boxes(simd);
                // The thousandth gives a tie to the smaller box.
                let costs = girths(boxes.with(added.min).with(added.max)) - girths(boxes) * 0.999;
                node = children.numbers[children.lanes().take_least(costs)];
            }
            node
        });
        self.add_to(node, entry);
    }

    fn add_to(&mut self, node: u32, entry: Entry) {
        let DynamicNode { children, parent, height } = self.node(node);
        if children.count() < LANES {
            self.adopt(node, &[entry]);
            return self.widen(node, entry.1);
        }
        let (parent, height) = (*parent, *height);
        let entries =
            std::array::from_fn(|lane| if lane < LANES { children.entry(lane) } else { entry });
        *children = Branch::EMPTY;
        let (entries, cut) = best_cut(&entries);
        self.adopt(node, &entries[..cut]);
        self.refresh(node);
        let sibling = self.new_node(height, &entries[cut..]);
        if parent == NONE {
            let own = (node, self.node(node).children.bounds());
            self.root = Some((self.new_node(height + 1, &[own, sibling]).0, height + 1));
        } else {
            self.add_to(parent, sibling);
        }
    }

    fn take_out(&mut self, node: u32, child: u32) {
        let DynamicNode { children, parent, height } = self.node(node);
        children.remove(child);
        let (parent, height) = (*parent, *height);
        let fewest = if parent != NONE { MIN_CHILDREN } else { height.min(2) as usize };
        if children.count() >= fewest {
            return self.refresh(node);
        }
        let orphans: ArrayVec<Entry, MIN_CHILDREN> = children.entries().collect();
        self.free.push(node);
        if parent == NONE {
            self.root = orphans.first().map(|only| (only.0, height - 1));
            orphans.iter().for_each(|only| self.node(only.0).parent = NONE);
        } else {
            self.take_out(parent, node);
            orphans.into_iter().for_each(|orphan| self.insert(orphan, height));
        }
    }
}

/// The cost of each box: how likely a probe is to meet it.
#[inline(always)]
fn girths<S: Simd>(boxes: Aabbs<S>) -> Lanes<S> {
    let size = boxes.max - boxes.min;
    let [x, y, z] = size.0;
    // The last term keeps boxes in a line apart.
    size.dot(Vectors([y, z, x])) + size.dot(size) * 0.01
}

/// The entries of an overfull node in order along the best axis, and where to part them.
fn best_cut(entries: &[Entry; OVERFULL]) -> ([Entry; OVERFULL], usize) {
    // Counting ranks takes no branch, unlike a sort.
    let (centres, mut ranks) = (entries.map(|entry| entry.1.centre()), [Vec3A::ZERO; OVERFULL]);
    for later in 1..OVERFULL {
        for earlier in 0..later {
            let is_behind = Vec3A::from(centres[later].cmplt(centres[earlier]));
            ranks[earlier] += is_behind;
            ranks[later] += 1.0 - is_behind;
        }
    }
    let mut sorted = [*entries; 3];
    for (entry, ranks) in entries.iter().zip(ranks) {
        three!(axis => sorted[axis][ranks[axis] as usize] = *entry);
    }
    let cuts = MIN_CHILDREN..OVERFULL + 1 - MIN_CHILDREN;
    let mut best = (f32::INFINITY, 0, OVERFULL / 2);
    for (axis, entries) in sorted.iter().enumerate() {
        let mut sides = Branch::EMPTY;
        for cut in cuts.clone() {
            for side in [&entries[..cut], &entries[cut..]] {
                sides.push((0, Aabb::around(side.iter().map(|entry| entry.1))));
            }
        }
        let costs = with_simd!(simd => girths(sides.boxes(simd)).to_array());
        for (cut, costs) in cuts.clone().zip(costs.chunks(2)) {
            let total = costs[0] * cut as f32 + costs[1] * (OVERFULL - cut) as f32;
            best = select_unpredictable(total < best.0, (total, axis, cut), best);
        }
    }
    (sorted[best.1], best.2)
}

impl Nodes for BoxTree {
    #[inline(always)]
    fn root(&self) -> Option<(u32, u32)> {
        self.root
    }

    #[inline(always)]
    fn children<S: Simd>(&self, simd: S, index: u32) -> (LaneSet, Aabbs<S>) {
        let children = &self.nodes[index as usize].children;
        (children.lanes(), children.boxes(simd))
    }

    #[inline(always)]
    fn child(&self, index: u32, lane: usize) -> u32 {
        self.nodes[index as usize].children.numbers[lane]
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
