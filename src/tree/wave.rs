//! Many rays down one tree, each by its own way and nearest first.
//!
//! One ray alone waits on each node before the next, and mispredicts most branches. So the rays take
//! one step each in turn, sorted into lists by the kind of step, and no branch depends on one ray.

use super::slabs::cutoff;
use super::{Hierarchy, MAX_HEIGHT, Slabs};
use crate::math::lanes::{LANES, LaneSet, Lanes};
use arrayvec::ArrayVec;
use fearless_simd::{i32x8, prelude::*};

/// The most rays that go together.
pub const WAVE: usize = 64;

/// The low bits of a key, which hold its lane. The rest are those of a distance.
const LANE: i32 = LANES as i32 - 1;
const SPENT: i32 = i32::MAX;

pub trait Probe {
    fn slabs(&self) -> &Slabs;
    fn length(&self) -> f64;
}

/// The children of a node that a ray has yet to open.
#[derive(Clone, Copy)]
struct Level {
    keys: [i32; LANES],
    first: u32,
}

/// A ray, and what it opens next.
#[derive(Clone, Copy, Default)]
struct Step {
    index: u32,
    ray: u8,
    /// Of a node, the height of its children. Of a leaf, its lanes to visit.
    detail: u8,
}

struct Steps {
    steps: [Step; WAVE],
    count: usize,
}

impl Steps {
    #[inline(always)]
    fn new() -> Self {
        Self { steps: [Step::default(); WAVE], count: 0 }
    }

    /// A ray is offered once at most between two drains.
    #[inline(always)]
    fn offer(&mut self, step: Step, is_taken: bool) {
        self.steps[self.count % WAVE] = step;
        self.count += usize::from(is_taken);
    }

    #[inline(always)]
    fn drain(&mut self) -> &[Step] {
        &self.steps[..std::mem::take(&mut self.count)]
    }
}

#[inline(always)]
fn last_key(ray: &impl Probe) -> i32 {
    cutoff(ray.length()).to_bits() as i32 & i32::MAX | LANE
}

impl Hierarchy {
    /// For each ray, and each leaf that it meets within its length, visits the slots that `filter`
    /// gives. `visit` may shorten the ray.
    #[inline(always)]
    pub fn cast<S: Simd, R: Probe>(
        &self,
        simd: S,
        rays: &mut [R],
        filter: impl Fn(&R, u32) -> LaneSet,
        mut visit: impl FnMut(&mut R, u32),
    ) {
        let height = self.height as usize;
        let mut levels = ArrayVec::<_, { WAVE * MAX_HEIGHT }>::new();
        levels.extend(std::iter::repeat_n(
            Level { keys: [SPENT; LANES], first: 0 },
            rays.len() * height,
        ));
        // For each ray, a bit for each level that has more, and the greatest key within its length.
        let (mut pending, mut last) = ([0u32; WAVE], [0; WAVE]);
        let (mut nodes, mut leaves, mut parts) = (Steps::new(), Steps::new(), Steps::new());
        let (mut live, mut live_count) = ([0u8; WAVE], if height > 0 { rays.len() } else { 0 });
        for (ray, probe) in rays[..live_count].iter().enumerate() {
            (live[ray], last[ray]) = (ray as u8, last_key(probe));
            nodes.offer(Step { index: 0, ray: ray as u8, detail: height as u8 - 1 }, true);
        }
        while live_count > 0 {
            for &Step { index, ray, detail: level } in nodes.drain() {
                let (ray, node) = (usize::from(ray) % WAVE, &self.nodes[index as usize]);
                let keys = keys(node.children.only(rays[ray].slabs().entries(&node.boxes(simd))));
                pending[ray] |= u32::from(keys.simd_le(last[ray]).any_true()) << level;
                levels[ray * height + usize::from(level)] =
                    Level { keys: keys.into(), first: node.first };
            }
            for &step in leaves.drain() {
                let lanes = filter(&rays[usize::from(step.ray)], step.index);
                parts.offer(Step { detail: lanes.0, ..step }, !lanes.is_empty());
            }
            for &Step { index, ray, detail: lanes } in parts.drain() {
                let ray = usize::from(ray) % WAVE;
                for lane in LaneSet(lanes) {
                    visit(&mut rays[ray], index * LANES as u32 + lane as u32);
                }
                last[ray] = last_key(&rays[ray]);
            }
            for place in 0..std::mem::take(&mut live_count) {
                let ray = live[place % WAVE];
                live[live_count % WAVE] = ray;
                live_count += usize::from(pending[usize::from(ray) % WAVE] != 0);
            }
            for &number in &live[..live_count] {
                let ray = usize::from(number) % WAVE;
                let level = pending[ray].trailing_zeros();
                let Level { keys, first } = &mut levels[ray * height + level as usize];
                let all = i32x8::load_array(simd, *keys);
                let least = all.reduce_min();
                let rest = all.simd_eq(least).select(i32x8::splat(simd, SPENT), all);
                *keys = rest.into();
                pending[ray] ^= u32::from(!rest.simd_le(last[ray]).any_true()) << level;
                let (index, detail) =
                    (*first + (least & LANE) as u32, (level as u8).wrapping_sub(1));
                let (step, is_near) = (Step { index, ray: number, detail }, least <= last[ray]);
                nodes.offer(step, is_near & (level > 0));
                leaves.offer(step, is_near & (level == 0));
            }
        }
    }
}

/// They are in the order of `distances`, which are not negative.
#[inline(always)]
fn keys<S: Simd>(distances: Lanes<S>) -> i32x8<S> {
    let bits: i32x8<S> = distances.bitcast();
    bits & (i32::MAX - LANE) | i32x8::load_array(distances.simd, [0, 1, 2, 3, 4, 5, 6, 7])
}
