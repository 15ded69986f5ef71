//! A mesh's connected pieces. Where no surfaces meet, one triangle, the seed, tells whether its
//! whole piece is inside another body.

use super::sets::Sets;
use super::{NONE, Welded};
use crate::error::Result;
use crate::memory::{bytes_of, filled, push, reserved};
use crate::three;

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

    /// Joins those of the patches that share a vertex. Each face has twice its patch in `links`, or one more,
    /// and patches are numbered in the order of their first faces.
    pub fn new(welded: &Welded, links: &[u32], patch_count: usize) -> Result<Self> {
        let (mut owners, mut joined) =
            (filled(NONE, welded.positions.len())?, Sets::new(patch_count)?);
        let mut firsts = reserved(patch_count)?;
        for (number, (face, link)) in welded.faces.iter().zip(links).enumerate() {
            let patch = link >> 1;
            if patch as usize == firsts.len() {
                firsts.push(number);
            }
            let before = three!(i => std::mem::replace(&mut owners[face[i] as usize], patch));
            // As a signed number, `NONE` is the only one below zero.
            let [a, b, c] = three!(i => (before[i] ^ patch) as i32);
            if a.max(b).max(c) > 0 {
                before.iter().filter(|&&it| it != NONE).for_each(|&it| joined.unite(it, patch));
            }
        }
        let mut pieces = Self { is_seed: filled(false, links.len())?, ..Self::default() };
        let mut anchors = joined.flatten();
        for (patch, anchor) in anchors.iter_mut().enumerate() {
            let (is_root, seed) = (*anchor as usize >> 1 == patch, firsts[*anchor as usize >> 1]);
            *anchor = welded.faces[seed][0];
            if is_root {
                pieces.is_seed[seed] = true;
                push(&mut pieces.anchors, *anchor)?;
            }
        }
        owners.iter_mut().for_each(|owner| *owner = anchors[*owner as usize]);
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
