//! Which faces meet along each edge.

use super::sets::Sets;
use crate::error::Result;
use crate::memory::{filled, push};

/// A face's side: it runs from corner `corner` to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side(u32);

impl Side {
    #[inline(always)]
    pub fn face(self) -> u32 {
        self.0 >> 2
    }

    /// Its start, its end and the vertex opposite.
    #[inline(always)]
    pub fn vertices(self, faces: &[[u32; 3]]) -> [u32; 3] {
        let [a, b, c] = faces[self.face() as usize];
        let around = [a, b, c, a, b, c];
        crate::three!(i => around[(self.0 & 3) as usize + i])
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
    pub free: Vec<Side>,
    /// The sides of each edge where more than two faces meet, or a face and its double, one
    /// edge after another.
    pub crowded: Vec<Side>,
}

impl Edges {
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Result<Self> {
        let sides = || {
            let whole = faces.iter().enumerate().filter(|(_, face)| !is_collapsed(face));
            whole.flat_map(|(number, face)| crate::three!(i => (face[i], face[(i + 1) % 3], Side((number * 4 + i) as u32))))
        };
        // A counting sort on each side's lesser vertex.
        let mut ends = filled(0u32, vertex_count + 1)?;
        sides().for_each(|(from, to, _)| ends[from.min(to) as usize + 1] += 1);
        for vertex in 0..vertex_count {
            ends[vertex + 1] += ends[vertex];
        }
        let mut sorted = filled((0, Side(0)), 3 * faces.len())?;
        sides().for_each(|(from, to, side)| {
            let end = &mut ends[from.min(to) as usize];
            sorted[*end as usize] = (from.max(to), side);
            *end += 1;
        });

        let mut edges =
            Self { patches: Sets::new(faces.len())?, free: Vec::new(), crowded: Vec::new() };
        let mut start = 0;
        for &end in &ends[..vertex_count] {
            let bucket = &mut sorted[start..end as usize];
            bucket
                .sort_unstable_by_key(|&(other, side)| u64::from(other) << 32 | u64::from(side.0));
            for edge in bucket.chunk_by(|a, b| a.0 == b.0) {
                match *edge {
                    [(_, side)] => push(&mut edges.free, side)?,
                    [(_, a), (_, b)] if a.vertices(faces)[2] != b.vertices(faces)[2] => {
                        edges.pair(faces, a, b)?
                    }
                    _ => edge.iter().try_for_each(|&(_, side)| push(&mut edges.crowded, side))?,
                }
            }
            start = end as usize;
        }
        Ok(edges)
    }

    /// Joins two sides of one edge. Where no winding suits both, as on a Moebius strip, both are free.
    #[inline(always)]
    pub fn pair(&mut self, faces: &[[u32; 3]], a: Side, b: Side) -> Result<()> {
        if !self.patches.join(a.face(), b.face(), a.vertices(faces)[0] == b.vertices(faces)[0]) {
            push(&mut self.free, a)?;
            push(&mut self.free, b)?;
        }
        Ok(())
    }
}
