//! The distance of two bodies, by the quickest route for their kinds.

use super::convex::{ConvexPair, Measured, Signed};
use super::depth::depth;
use super::nearest::nearest;
use super::primitives::Primitives;
use super::{Contact, Nearest, hits};
use crate::error::Result;
use crate::math::Tolerance;
use crate::shape::{Shape, Tree};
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
    of_trees(a, b, limit, is_signed, may_hit)
}

fn of_trees(
    a: Body,
    b: Body,
    limit: f64,
    is_signed: bool,
    may_hit: bool,
) -> Result<Option<Nearest>> {
    let is_convex = is_convex(a.tree) && is_convex(b.tree);
    if is_convex && is_signed {
        let tolerance = tolerance(a, b)?;
        let signed = |a: Body, b: Body| {
            ConvexPair::new(a, b, tolerance).map(|pair| pair.signed(limit + tolerance.touch))
        };
        match opened(a, |a| opened(b, |b| signed(a, b))) {
            Some(Signed::Measured(Measured::Beyond)) => return Ok(None),
            Some(Signed::Measured(Measured::Apart(contact))) => {
                return Ok(Some(Nearest { contact, is_hit: false }));
            }
            Some(Signed::Overlap { contact, is_on_parts, is_surely_hit })
                if is_surely_hit || hits(a, b, 0.0)? =>
            {
                let contact =
                    if is_on_parts { contact } else { onto_parts(a, b, contact, tolerance)? };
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

/// Whether it is a primitive or a nearly convex mesh, or a group of just one, as a link mostly is.
#[inline(always)]
fn is_convex(tree: &Tree) -> bool {
    let tree = if let Some([member]) = tree.members() { &member.tree } else { tree };
    matches!(tree.shape, Shape::Primitive(_)) || tree.convex().is_some()
}

/// Visits the body, or the sole member of its group.
#[inline(always)]
fn opened<T>(body: Body, visit: impl FnOnce(Body) -> T) -> T {
    let pose;
    visit(match body.tree.members() {
        Some([member]) => {
            pose = body.pose * &member.pose;
            Body { tree: &member.tree, pose: &pose, shape: member.shape }
        }
        _ => body,
    })
}

/// Takes the move that parts two hulls, and gives back what the triangles have to spare after it.
/// The result ends where they touch, and leads on into the free ball about the hulls' move.
fn onto_parts(a: Body, b: Body, hulls: Contact, tolerance: Tolerance) -> Result<Contact> {
    /// With more than this share to spare, a dent may offer quite another way out.
    const MAX_SPARE: f64 = 0.25;
    let length = 4.0 * tolerance.touch - hulls.distance.min(0.0);
    let parted = b.pose.shifted(hulls.normal * length);
    let limit = MAX_SPARE * length + tolerance.sole_accuracy();
    let Some(Nearest { contact, .. }) = nearest(a, Body { pose: &parted, ..b }, limit)? else {
        return depth(a, b);
    };
    if contact.distance <= 4.0 * tolerance.touch + tolerance.sole_accuracy() {
        return Ok(Contact { distance: hulls.distance, normal: hulls.normal, ..contact });
    }
    let (normal, depth) =
        (hulls.normal * length - contact.normal * contact.distance).normalize_and_length();
    if normal.dot(contact.normal) < 1.0 - MAX_SPARE {
        return self::depth(a, b);
    }
    Ok(Contact { distance: -depth, normal, ..contact })
}
