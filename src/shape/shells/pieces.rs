//! A mesh's connected pieces. Where no surfaces meet, one triangle, the seed, tells whether its
//! whole piece is inside another body.

use super::Welded;
use super::sets::Sets;
use crate::error::Result;
use crate::memory::{bytes_of, filled};

#[derive(Debug, Default)]
pub struct Pieces {
    pub count: usize,
    pub is_seed: Vec<bool>,
    /// For each vertex, twice the first vertex of its piece. Empty for a mesh in one piece.
    roots: Vec<u32>,
}

impl Pieces {
    pub fn new(welded: &Welded, is_one_piece: bool) -> Result<Self> {
        let mut pieces =
            Self { count: 1, is_seed: filled(false, welded.faces.len())?, roots: Vec::new() };
        if !is_one_piece {
            let mut sets = Sets::new(welded.positions.len())?;
            for &[a, b, c] in welded.faces.iter() {
                sets.join(a, b, false);
                sets.join(a, c, false);
            }
            pieces.roots = sets.flatten();
            // Vertices are numbered as faces use them, so a piece begins with a face whose first is new.
            let mut unseen = 0;
            for (face, is_seed) in welded.faces.iter().zip(&mut pieces.is_seed) {
                *is_seed = face[0] >= unseen && pieces.roots[face[0] as usize] >> 1 == face[0];
                unseen = unseen.max(face[0].max(face[1]).max(face[2]) + 1);
            }
            pieces.count = pieces.is_seed.iter().filter(|&&is_seed| is_seed).count();
        }
        pieces.is_seed[0] = true;
        Ok(pieces)
    }

    /// A length that every piece spans.
    pub fn smallest(&self, welded: &Welded) -> Result<f64> {
        if self.count == 1 {
            return Ok(2.0 * welded.bounds.half().max_element());
        }
        let mut spans = filled(0f64, self.roots.len())?;
        for (&root, &position) in self.roots.iter().zip(&welded.positions) {
            let root = root as usize >> 1;
            spans[root] = spans[root].max(position.distance_squared(welded.positions[root]));
        }
        let of_roots = spans
            .iter()
            .enumerate()
            .filter(|&(vertex, _)| self.roots[vertex] as usize >> 1 == vertex);
        Ok(of_roots.fold(f64::INFINITY, |least, (_, &span)| least.min(span)).sqrt())
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.is_seed) + bytes_of(&self.roots)
    }
}
