//! Rays down one tree, each by its own way and nearest first.
//!
//! One ray alone waits on each node before the next, and mispredicts many branches. So many rays take
//! one step each in turn, sorted into sets by the kind of step, and no branch depends on one ray.

use super::slabs::cutoff;
use super::{Hierarchy, Length, MAX_HEIGHT, Node, RaySet, Slabs, WAVE};
use crate::math::lanes::{LANES, LaneSet, splat};
use arrayvec::ArrayVec;
use fearless_simd::{i32x8, mask32x8, prelude::*};
use std::iter::repeat_n;
use std::mem::take;

/// The low bits of a key, which hold its lane. The rest are those of a distance.
const LANE: i32 = LANES as i32 - 1;
const SPENT: i32 = i32::MAX;

pub trait SlabRay: Length {
    fn slabs(&self) -> &Slabs;
}

/// The children of a node that a lone ray has yet to open.
struct Unopened<S: Simd> {
    keys: i32x8<S>,
    /// Of the keys, so that going back up waits for no lanes.
    least: i32,
    first: u32,
    height: u32,
}

#[inline(always)]
fn last_key(ray: &impl SlabRay) -> i32 {
    cutoff(ray.length()).to_bits() as i32 & i32::MAX | LANE
}

impl Hierarchy {
    /// For each leaf that the ray meets within its length, visits the slots that `filter` gives.
    /// `visit` may shorten the ray.
    #[inline(always)]
    pub fn cast_one<S: Simd, R: SlabRay>(
        &self,
        simd: S,
        ray: &mut R,
        filter: impl Fn(&R, u32) -> LaneSet,
        mut visit: impl FnMut(&mut R, u32),
    ) {
        let mut levels = ArrayVec::<Unopened<S>, MAX_HEIGHT>::new();
        let (mut index, mut height, mut last) = (0, self.height, last_key(ray));
        if height == 0 {
            return;
        }
        loop {
            'down: {
                while height > 0 {
                    let node = &self.nodes[index as usize];
                    let (near, keys) = keys(simd, ray.slabs(), node, last);
                    if near.is_empty() {
                        break 'down;
                    }
                    height -= 1;
                    if near.0.is_power_of_two() {
                        index = node.first + near.0.trailing_zeros();
                        continue;
                    }
                    let least = keys.reduce_min();
                    let rest = without(keys, least);
                    levels.push(Unopened {
                        keys: rest,
                        least: rest.reduce_min(),
                        first: node.first,
                        height,
                    });
                    index = node.first + (least & LANE) as u32;
                }
                for lane in filter(ray, index) {
                    visit(ray, index * LANES as u32 + lane as u32);
                    last = last_key(ray);
                }
            }
            loop {
                let Some(level) = levels.last_mut() else { return };
                if level.least <= last {
                    (index, height) = (level.first + (level.least & LANE) as u32, level.height);
                    level.keys = without(level.keys, level.least);
                    level.least = level.keys.reduce_min();
                    break;
                }
                levels.pop();
            }
        }
    }

    /// `cast_one` for up to `WAVE` rays.
    #[inline(always)]
    pub fn cast<S: Simd, R: SlabRay>(
        &self,
        simd: S,
        rays: &mut [R],
        filter: impl Fn(&R, u32) -> LaneSet,
        mut visit: impl FnMut(&mut R, u32),
    ) {
        let Some(top) = self.height.checked_sub(1) else { return };
        // By level and then by ray: the keys of the children that are yet to open, and the first child.
        let (count, size) = (rays.len(), rays.len() * self.height as usize);
        let (mut rests, mut firsts) = (
            ArrayVec::<_, { WAVE * MAX_HEIGHT }>::new(),
            ArrayVec::<_, { WAVE * MAX_HEIGHT }>::new(),
        );
        rests.extend(repeat_n(i32x8::splat(simd, SPENT), size));
        firsts.extend(repeat_n(0, size));
        let (rests, firsts) = (&mut rests[..size], &mut firsts[..size]);
        // For each ray: what it opens next, that node's level, and a bit for each level that has more.
        let (mut indices, mut levels, mut pending) = ([0; WAVE], [top; WAVE], [0u32; WAVE]);
        let (mut last, mut slots) = ([0; WAVE], [LaneSet(0); WAVE]);
        for (last, ray) in last.iter_mut().zip(&*rays) {
            *last = last_key(ray);
        }
        let (mut nodes, mut leaves, mut live) =
            (RaySet::first(count), RaySet::default(), RaySet::default());
        loop {
            for ray in take(&mut nodes) {
                let (node, level) = (&self.nodes[indices[ray] as usize], levels[ray]);
                let (near, keys) = keys(simd, rays[ray].slabs(), node, last[ray]);
                pending[ray] |= u32::from(!near.is_empty()) << level;
                live.offer(ray, pending[ray] != 0);
                let place = level as usize * count + ray;
                (rests[place], firsts[place]) = (keys, node.first);
            }
            let mut parts = RaySet::default();
            for ray in take(&mut leaves) {
                slots[ray] = filter(&rays[ray], indices[ray]);
                parts.offer(ray, !slots[ray].is_empty());
                live.offer(ray, pending[ray] != 0);
            }
            let visited = parts;
            while !parts.is_empty() {
                for ray in take(&mut parts) {
                    let lane = slots[ray].next().unwrap_or(0);
                    parts.offer(ray, !slots[ray].is_empty());
                    visit(&mut rays[ray], indices[ray] * LANES as u32 + lane as u32);
                }
            }
            visited.for_each(|ray| last[ray] = last_key(&rays[ray]));
            if live.is_empty() {
                return;
            }
            for ray in take(&mut live) {
                let level = pending[ray].trailing_zeros();
                let place = level as usize * count + ray;
                let (keys, least) = (rests[place], rests[place].reduce_min());
                let within = keys.simd_le(last[ray]).to_bitmask().count_ones();
                rests[place] = without(keys, least);
                pending[ray] ^= u32::from(within < 2) << level;
                (indices[ray], levels[ray]) =
                    (firsts[place] + (least & LANE) as u32, level.wrapping_sub(1));
                nodes.offer(ray, (within > 0) & (level > 0));
                leaves.offer(ray, (within > 0) & (level == 0));
                live.offer(ray, (within == 0) & (pending[ray] != 0));
            }
        }
    }
}

/// The children that a ray meets by the key `last`, and keys in the order in which it does.
#[inline(always)]
fn keys<S: Simd>(simd: S, slabs: &Slabs, node: &Node, last: i32) -> (LaneSet, i32x8<S>) {
    let [enter, leave] = slabs.spans(simd, node);
    let is_child = mask32x8::from_bitmask(simd, node.children.0.into());
    let ends = is_child.select(splat(simd, f32::from_bits(last as u32)), splat(simd, -1.0));
    let is_near = enter.simd_le(leave.min(ends));
    let bits: i32x8<S> = enter.bitcast();
    let keys = bits & (i32::MAX - LANE) | i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    (LaneSet(is_near.to_bitmask() as u8), is_near.select(keys, i32x8::splat(simd, SPENT)))
}

#[inline(always)]
fn without<S: Simd>(keys: i32x8<S>, key: i32) -> i32x8<S> {
    keys.simd_eq(key).select(i32x8::splat(keys.simd, SPENT), keys)
}
