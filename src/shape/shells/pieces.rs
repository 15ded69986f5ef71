//! A mesh's connected pieces. Where no surfaces meet, one triangle, the seed, tells whether its
//! whole piece is inside another body.

use super::sets::Sets;
use super::{NONE, Welded};
use crate::error::Result;
use crate::memory::{bytes_of, filled, push};

#[derive(Debug, Default)]
pub struct Pieces {
    pub is_seed: Vec<bool>,
    /// The first vertex of each piece's seed.
    anchors: Vec<u32>,
    /// For each vertex, its piece's anchor. Empty for a mesh in one piece.
    anchor_of: Vec<u32>,
}

impl Pieces {
    pub fn one(welded: &Welded) -> Result<Self> {
        let mut is_seed = filled(false, welded.faces.len())?;
        is_seed[0] = true;
        Ok(Self { is_seed, anchors: filled(0, 1)?, anchor_of: Vec::new() })
    }

    /// Joins those of `patches`, sets of connected faces, that share a vertex.
    pub fn new(welded: &Welded, mut patches: Sets) -> Result<Self> {
        let mut owners = filled(NONE, welded.positions.len())?;
        for (number, face) in (0..).zip(welded.faces.iter()) {
            let (patch, _) = patches.find(number);
            for &vertex in face {
                let owner = std::mem::replace(&mut owners[vertex as usize], patch);
                if (owner != patch) & (owner != NONE) {
                    patches.unite(owner, patch);
                }
            }
        }
        let links = patches.flatten();
        let mut pieces = Self { is_seed: filled(false, links.len())?, ..Self::default() };
        for (face, _) in
            links.iter().enumerate().filter(|&(face, &link)| link as usize >> 1 == face)
        {
            pieces.is_seed[face] = true;
            push(&mut pieces.anchors, welded.faces[face][0])?;
        }
        for owner in &mut owners {
            *owner = welded.faces[links[*owner as usize] as usize >> 1][0];
        }
        Ok(Self { anchor_of: owners, ..pieces })
    }

    pub fn count(&self) -> usize {
        self.anchors.len()
    }

    /// A length that every piece spans.
    pub fn smallest(&self, welded: &Welded) -> Result<f64> {
        if self.count() == 1 {
            return Ok(2.0 * welded.bounds.half().max_element());
        }
        // The bits of squared lengths are in their order, and quicker to compare.
        let mut spans = filled(0, self.anchor_of.len())?;
        for (&anchor, &position) in self.anchor_of.iter().zip(&welded.positions) {
            let span = position.distance_squared(welded.positions[anchor as usize]);
            spans[anchor as usize] = span.to_bits().max(spans[anchor as usize]);
        }
        let least = self.anchors.iter().map(|&anchor| spans[anchor as usize]).min();
        Ok(f64::from_bits(least.unwrap_or(0)).sqrt())
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.is_seed) + bytes_of(&self.anchors) + bytes_of(&self.anchor_of)
    }
}
