//! What a descent finds when it opens a node or a leaf.

use super::bounds::Triangles;
use crate::math::{Arrangement, Floats};
use crate::three;
use crate::tree::Boxes;

pub enum Content<L> {
    Boxes(Boxes<L>),
    /// With the slack of each.
    Triangles(Triangles<L>, L),
}

impl<L: Floats> Content<L> {
    #[inline(always)]
    pub fn rearranged(&self, how: Arrangement) -> Self {
        match self {
            Self::Boxes(boxes) => Self::Boxes(boxes.rearranged(how)),
            Self::Triangles(corners, slack) => {
                Self::Triangles(three!(i => corners[i].rearranged(how)), how.of(slack))
            }
        }
    }
}
