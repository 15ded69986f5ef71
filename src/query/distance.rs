//! The distance of two bodies, by the quickest route for their kinds.

use super::convex::{Measured, Signed, is_convex, signed_hulls};
use super::depth::{depth, may_leave_by_dent, onto_parts};
use super::hit::hits;
use super::nearest::nearest;
use super::primitives::Primitives;
use super::{Contact, Nearest};
use crate::error::Result;
use crate::walk::{Body, tolerance};

#[derive(Clone, Copy)]
pub struct DistanceOptions {
    /// Bodies that are farther apart give nothing. It is not negative.
    pub limit: f64,
    /// Whether a hit gives minus the depth.
    pub is_signed: bool,
    /// Whether to look for a hit first, which is far quicker to find than a distance.
    pub may_hit: bool,
}

impl DistanceOptions {
    /// A hit gives 0.
    pub fn unsigned(limit: f64) -> Self {
        Self { limit, is_signed: false, may_hit: false }
    }

    pub fn signed(limit: f64) -> Self {
        Self { is_signed: true, ..Self::unsigned(limit) }
    }
}

#[inline(always)]
pub fn distance(a: Body, b: Body, options: DistanceOptions) -> Result<Option<Nearest>> {
    if let Some(primitives) = Primitives::new(a, b) {
        return Ok(primitives.nearest(options.limit, options.is_signed, tolerance(a, b)?));
    }
    of_trees(a, b, options)
}

fn of_trees(a: Body, b: Body, options: DistanceOptions) -> Result<Option<Nearest>> {
    let DistanceOptions { limit, is_signed, may_hit } = options;
    let is_convex = is_convex(a.tree) && is_convex(b.tree);
    if is_convex && is_signed {
        match signed_hulls(a, b, limit)? {
            Signed::Measured(Measured::Beyond) => return Ok(None),
            Signed::Measured(Measured::Apart(contact)) => {
                return Ok(Some(Nearest { contact, is_hit: false }));
            }
            Signed::Overlap { contact, is_on_parts, is_surely_hit }
                if is_surely_hit || hits(a, b, 0.0)? =>
            {
                let is_least = is_on_parts && !may_leave_by_dent(a.tree, b.tree, -contact.distance);
                let contact = if is_least { contact } else { onto_parts(a, b, contact)? };
                let contact = Contact { distance: contact.distance.min(0.0), ..contact };
                return Ok(Some(Nearest { contact, is_hit: true }));
            }
            _ => {}
        }
    }
    let is_walk_of_two = !is_convex && a.tree.hierarchy.height > 0 && b.tree.hierarchy.height > 0;
    let hit = if may_hit && limit > 0.0 && is_walk_of_two { nearest(a, b, 0.0)? } else { None };
    match if hit.is_some() { hit } else { nearest(a, b, limit)? } {
        Some(Nearest { is_hit: true, .. }) if is_signed => {
            Ok(Some(Nearest { contact: depth(a, b)?, is_hit: true }))
        }
        unsigned => Ok(unsigned),
    }
}
