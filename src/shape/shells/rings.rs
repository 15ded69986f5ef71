//! Which sides of faces lie on each edge.

use super::{Groups, NONE};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::memory::{collected, filled, push};
use crate::{three, with_simd};
use fearless_simd::{prelude::*, u32x8};
use std::hint::select_unpredictable;

/// A face's side. It has the number of the corner from which it runs to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfEdge(u32);

impl HalfEdge {
    #[inline(always)]
    pub fn new(face: usize, corner: usize) -> Self {
        Self((3 * face + corner) as u32)
    }

    #[inline(always)]
    pub fn face(self) -> u32 {
        self.0 / 3
    }

    /// Its number among all corners.
    #[inline(always)]
    pub fn corner(self) -> usize {
        self.0 as usize
    }

    /// Its start, its end and the vertex opposite.
    #[inline(always)]
    pub fn vertices(self, faces: &[[u32; 3]]) -> [u32; 3] {
        let face = &faces[self.face() as usize];
        three!(i => face[[0, 1, 2, 0, 1][self.corner() % 3 + i]])
    }
}

/// A face with two equal corners has no sides.
#[inline(always)]
pub fn is_collapsed(&[a, b, c]: &[u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// For each side, the next one on the same edge; after the last comes the first.
pub struct Rings {
    pub next: Vec<HalfEdge>,
    /// Whether every side of every face has a partner.
    is_paired: bool,
}

/// The sides that run from one vertex to a lesser one. In the order of `Welded` there are about three.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Fan {
    ends: [u32; LANES],
    sides: [HalfEdge; FAN],
    /// Over `FAN` once it cannot tell all of them.
    count: u32,
}

const FAN: usize = LANES - 1;

impl Rings {
    /// Pairs two sides that run against each other and are alone on their edge, but for a few. All
    /// others are rings of their own.
    pub fn of_plain_edges(faces: &[[u32; 3]], vertex_count: usize) -> Result<Self> {
        let empty = Fan { ends: [NONE; LANES], sides: [HalfEdge(0); FAN], count: 0 };
        let mut fans = filled(empty, vertex_count)?;
        let mut next = collected((0..3 * faces.len() as u32).map(HalfEdge))?;
        let (fans, partners, mut pairs) = (&mut fans[..], &mut next[..], 0);
        with_simd!(simd => {
            for_sides(simd, faces, #[inline(always)] |from, to| from.simd_gt(to), #[inline(always)] |side, from, to| {
                let fan = &mut fans[from];
                if let Some(place) = fan.sides.get_mut(fan.count as usize) {
                    (*place, fan.ends[fan.count as usize]) = (side, to as u32);
                }
                fan.count += 1;
            });
            for_sides(simd, faces, #[inline(always)] |from, to| from.simd_lt(to), #[inline(always)] |side, from, to| {
                let fan = &mut fans[to];
                let lanes = u32x8::load_array_ref(simd, &fan.ends).simd_eq(from as u32).to_bitmask();
                let Some(&back) = fan.sides.get(lanes.trailing_zeros() as usize) else { return };
                let before = partners[back.corner()];
                if before == back && lanes.is_power_of_two() && fan.count as usize <= FAN {
                    (partners[back.corner()], partners[side.corner()]) = (side, back);
                    pairs += 1;
                } else {
                    // A third side parts the first two.
                    (partners[back.corner()], partners[before.corner()]) = (back, before);
                    (fan.count, pairs) = (LANES as u32, pairs - usize::from(before != back));
                }
            });
        });
        Ok(Self { is_paired: 2 * pairs == next.len(), next })
    }

    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Result<Self> {
        let mut rings = Self::of_plain_edges(faces, vertex_count)?;
        rings.link(&rings.lone_sides(faces)?, faces, vertex_count)?;
        Ok(rings)
    }

    /// Those that are rings of their own, in order.
    pub fn lone_sides(&self, faces: &[[u32; 3]]) -> Result<Vec<HalfEdge>> {
        let mut sides = Vec::new();
        /// A look at so many is a few instructions, and mostly finds none.
        const BATCH: usize = 32;
        let batches = if self.is_paired { &[] } else { &self.next[..] }.chunks(BATCH);
        for (first, batch) in (0..).step_by(BATCH).zip(batches) {
            let is_lone =
                (first..first + BATCH as u32).zip(batch).map(|(side, next)| next.0 == side);
            if is_lone.clone().fold(false, |any, is_lone| any | is_lone) {
                let lone = batch.iter().zip(is_lone).filter(|it| it.1).map(|it| *it.0);
                let mut whole = lone.filter(|side| !is_collapsed(&faces[side.face() as usize]));
                whole.try_for_each(|side| push(&mut sides, side))?;
            }
        }
        Ok(sides)
    }

    /// Makes the rings of `sides`, which are alone so far and in order.
    pub fn link(
        &mut self,
        sides: &[HalfEdge],
        faces: &[[u32; 3]],
        vertex_count: usize,
    ) -> Result<()> {
        if sides.is_empty() {
            return Ok(());
        }
        let by_greater_end = collected(sides.iter().map(|&side| {
            let [from, to, _] = side.vertices(faces);
            [(from.max(to), (from.min(to), side))]
        }))?;
        let by_greater_end = Groups::new(vertex_count, by_greater_end.iter().copied())?;
        // The latest side at each lesser end, with its greater end.
        let mut latest = filled((NONE, HalfEdge(0)), vertex_count)?;
        for &(greater, (lesser, side)) in &by_greater_end.items {
            let (end, before) = std::mem::replace(&mut latest[lesser as usize], (greater, side));
            let before = select_unpredictable(end == greater, before, side);
            self.next[side.corner()] = std::mem::replace(&mut self.next[before.corner()], side);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn after(&self, side: HalfEdge) -> HalfEdge {
        self.next[side.corner()]
    }

    /// All sides of its edge, with `last` last.
    pub fn ring(&self, last: HalfEdge) -> impl Iterator<Item = HalfEdge> {
        std::iter::successors(Some(self.after(last)), move |&at| {
            (at != last).then(|| self.after(at))
        })
    }
}

/// Visits each side that `picks` picks, with its start and its end. No branch depends on one side.
#[inline(always)]
fn for_sides<S: Simd>(
    simd: S,
    faces: &[[u32; 3]],
    picks: impl Fn(u32x8<S>, u32x8<S>) -> fearless_simd::mask32x8<S>,
    mut visit: impl FnMut(HalfEdge, usize, usize),
) {
    /// Their sides are three words of bits.
    const BATCH: usize = u64::BITS as usize;
    let (mut starts, mut ends) = ([[0; 3]; BATCH], [[0; 3]; BATCH]);
    for (batch, faces) in faces.chunks(BATCH).enumerate() {
        if faces.len() < BATCH {
            ends = starts;
        }
        for ((start, end), face @ &[a, b, c]) in starts.iter_mut().zip(&mut ends).zip(faces) {
            let is_collapsed = is_collapsed(face);
            (*start, *end) =
                (*face, three!(i => if is_collapsed { face[i] } else { [b, c, a][i] }));
        }
        let (starts, ends) = (starts.as_flattened(), ends.as_flattened());
        for first in (0..starts.len()).step_by(BATCH) {
            let (starts, ends) = (&starts[first..][..BATCH], &ends[first..][..BATCH]);
            let mut picked = 0;
            for at in (0..BATCH).step_by(LANES) {
                let from = u32x8::from_slice(simd, &starts[at..][..LANES]);
                picked |=
                    picks(from, u32x8::from_slice(simd, &ends[at..][..LANES])).to_bitmask() << at;
            }
            while picked != 0 {
                let at = picked.trailing_zeros() as usize;
                picked &= picked - 1;
                let side = HalfEdge::new(batch * BATCH, first + at);
                visit(side, starts[at] as usize, ends[at] as usize);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn each_ring_is_the_sides_of_one_edge_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            // Few vertices make crowded edges and large fans, and many make plain and free ones.
            let vertices = random.u32(3..60);
            let faces: Vec<_> = (0..random.usize(1..200))
                .map(|_| [(); 3].map(|()| random.u32(..vertices)))
                .collect();
            let mut edges = BTreeMap::<_, Vec<_>>::new();
            for (number, face) in faces.iter().enumerate().filter(|(_, face)| !is_collapsed(face)) {
                for corner in 0..3 {
                    let (from, to) = (face[corner], face[(corner + 1) % 3]);
                    let sides = edges.entry((from.min(to), from.max(to))).or_default();
                    sides.push(HalfEdge::new(number, corner));
                }
            }
            let rings = Rings::new(&faces, vertices as usize).unwrap();
            for sides in edges.values() {
                assert_eq!(&rings.ring(sides[sides.len() - 1]).collect::<Vec<_>>(), sides);
            }
        }
    }
}
