//! The distance of two bodies, by the quickest route for their kinds.

use super::Nearest;
use super::depth::depth;
use super::nearest::nearest;
use super::primitives::Primitives;
use crate::error::Result;
use crate::walk::{Body, tolerance};

/// Nothing if the bodies are more than `limit` apart. With `is_signed`, a hit gives minus the depth.
/// If they `may_hit`, that is looked for first: it is far quicker to find than a distance.
#[inline(always)]
pub fn distance(
    a: Body,
    b: Body,
    limit: f64,
    is_signed: bool,
    may_hit: bool,
) -> Result<Option<Nearest>> {
    if let Some(primitives) = Primitives::new(a, b) {
        return Ok(primitives.nearest(limit, is_signed, tolerance(a, b)?));
    }
    let is_walk_of_two = a.tree.hierarchy.height > 0 && b.tree.hierarchy.height > 0;
    let hit = if may_hit && limit > 0.0 && is_walk_of_two { nearest(a, b, 0.0)? } else { None };
    match if hit.is_some() { hit } else { nearest(a, b, limit)? } {
        Some(Nearest { is_hit: true, .. }) if is_signed => {
            Ok(Some(Nearest { contact: depth(a, b)?, is_hit: true }))
        }
        unsigned => Ok(unsigned),
    }
}
