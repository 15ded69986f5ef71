//! Where each of the two trees is in a descent.

use super::Role;
use super::content::Content;
use crate::math::Floats;
use crate::math::lanes::{LANES, LaneSet, Lanes};
use crate::tree::Boxes;

/// An opened node or leaf.
pub struct Opened<'a, L> {
    /// Its own box is this lane of these.
    pub around: &'a Boxes<L>,
    pub lane: usize,
    pub size: f32,
    /// What it holds is in this way of `content`.
    pub content: &'a Content<L>,
    pub way: usize,
    /// The first child, or a leaf's first slot.
    pub first: u32,
    pub height: u32,
    pub role: Role,
}

/// One tree's place in the descent.
#[derive(Clone, Copy)]
pub struct Side<'a, L: Floats> {
    pub at: &'a Opened<'a, L>,
    /// Those of its eight lanes that may be within the cut-off of the other side, and how near.
    pub live: LaneSet,
    pub gaps: &'a Lanes<L::Simd>,
}

impl<'a, L: Floats> Opened<'a, L> {
    #[inline(always)]
    pub fn boxes(&self) -> &'a Boxes<L> {
        let Content::Boxes(boxes) = self.content else { unreachable!("a node holds boxes") };
        boxes
    }

    /// Where one of its lanes is in `content`.
    #[inline(always)]
    pub fn place(&self, lane: usize) -> usize {
        self.way % L::WAYS * LANES + lane
    }
}

impl<L: Floats> Side<'_, L> {
    /// The side to open, and the other: never a leaf, a lone survivor at once, else the larger for
    /// its number of survivors.
    #[inline(always)]
    pub fn in_order(self, other: Self) -> (Self, Self) {
        const RIVALS: [f32; LANES + 1] = [0.0, 0.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
        let rivals = |side: Self| RIVALS[side.live.len() as usize];
        let is_larger = self.at.size * rivals(other) > other.at.size * rivals(self);
        if (self.at.height > 0) & ((other.at.height == 0) | is_larger) {
            (self, other)
        } else {
            (other, self)
        }
    }
}
