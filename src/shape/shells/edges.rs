//! Which faces meet along each edge.

use super::sets::Sets;
use super::{Groups, NONE};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::three;
use std::hint::select_unpredictable;

/// A face's side: it runs from corner `corner` to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HalfEdge(u32);

impl HalfEdge {
    #[inline(always)]
    pub fn new(face: usize, corner: usize) -> Self {
        Self((face * 4 + corner) as u32)
    }

    #[inline(always)]
    pub fn face(self) -> u32 {
        self.0 >> 2
    }

    /// Its number among all corners.
    #[inline(always)]
    pub fn corner(self) -> usize {
        (self.0 - self.face()) as usize
    }

    /// All sides of its edge, with itself last. `next` is from `rings`.
    pub fn ring(self, next: &[Self]) -> impl Iterator<Item = Self> {
        let first = next[self.corner()];
        std::iter::successors(Some(first), move |&at| (at != self).then(|| next[at.corner()]))
    }

    /// Its start, its end and the vertex opposite.
    #[inline(always)]
    pub fn vertices(self, faces: &[[u32; 3]]) -> [u32; 3] {
        let face = &faces[self.face() as usize];
        three!(i => face[[0, 1, 2, 0, 1, 2][(self.0 & 3) as usize + i]])
    }
}

/// A face with two equal corners has no sides.
#[inline(always)]
pub fn is_collapsed(&[a, b, c]: &[u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

pub struct Edges {
    /// Faces joined across plain edges, flipped so that they are wound alike.
    pub patches: Sets,
    /// Sides with no partner.
    pub free: Vec<HalfEdge>,
    /// The sides of each edge where more than two faces meet, or a face and its double, one
    /// edge after another.
    pub crowded: Vec<HalfEdge>,
}

impl Edges {
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Result<Self> {
        let rings = rings(faces, vertex_count)?;
        let (corners, next) = (faces.as_flattened(), &rings.as_flattened()[..3 * faces.len()]);
        let mut edges =
            Self { patches: Sets::new(faces.len())?, free: Vec::new(), crowded: Vec::new() };
        for (number, (face, others)) in faces.iter().zip(&rings).enumerate() {
            // Mostly a face has three neighbours, and the earlier ones already agree about it.
            let [a, b, c] = three!(i => {
                (next[others[i].corner()] == HalfEdge::new(number, i)) & (others[i].face() != number as u32)
            });
            let neighbours =
                three!(i => (others[i].face(), corners[others[i].corner()] == face[i]));
            let is_plain = a & b & c & (others[0].face() != others[1].face());
            let is_done = is_plain && edges.patches.adopt(number as u32, neighbours);
            if !is_done && !is_collapsed(face) {
                (0..3)
                    .try_for_each(|corner| edges.add(faces, next, HalfEdge::new(number, corner)))?;
            }
        }
        Ok(edges)
    }

    /// Files the edge of `side`, if that is its last.
    #[inline(always)]
    fn add(&mut self, faces: &[[u32; 3]], next: &[HalfEdge], side: HalfEdge) -> Result<()> {
        let first = next[side.corner()];
        if first > side {
            Ok(())
        } else if first == side {
            push(&mut self.free, side)
        } else if next[first.corner()] == side
            && first.vertices(faces)[2] != side.vertices(faces)[2]
        {
            self.pair(faces, first, side)
        } else {
            side.ring(next).try_for_each(|side| push(&mut self.crowded, side))
        }
    }

    /// Joins two sides of one edge. Where no winding suits both, as on a Moebius strip, both are free.
    #[inline(always)]
    fn pair(&mut self, faces: &[[u32; 3]], a: HalfEdge, b: HalfEdge) -> Result<()> {
        let corners = faces.as_flattened();
        if !self.patches.join(a.face(), b.face(), corners[a.corner()] == corners[b.corner()]) {
            push(&mut self.free, a)?;
            push(&mut self.free, b)?;
        }
        Ok(())
    }
}

/// For each side, the next one on the same edge; after the last comes the first.
pub fn rings(faces: &[[u32; 3]], vertex_count: usize) -> Result<Vec<[HalfEdge; 3]>> {
    let whole = faces.iter().enumerate().filter(|(_, face)| !is_collapsed(face));
    let sides = whole.map(|(number, face)| {
        three!(i => {
            let (from, to) = (face[i], face[(i + 1) % 3]);
            (from.max(to), (from.min(to), HalfEdge::new(number, i)))
        })
    });
    let by_greater_end = Groups::new(vertex_count, sides)?;
    let mut rings = collected((0..faces.len()).map(|face| three!(i => HalfEdge::new(face, i))))?;
    let next = rings.as_flattened_mut();
    // The latest side at each lesser end, with its greater end.
    let mut latest = filled((NONE, HalfEdge(0)), vertex_count)?;
    for &(greater, (lesser, side)) in &by_greater_end.items {
        let (end, before) = std::mem::replace(&mut latest[lesser as usize], (greater, side));
        let before = select_unpredictable(end == greater, before, side);
        next[side.corner()] = std::mem::replace(&mut next[before.corner()], side);
    }
    Ok(rings)
}
