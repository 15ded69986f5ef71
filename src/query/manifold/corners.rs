//! The corners of the area over which two bodies lie flat on each other.
//!
//! The smaller body's flat side is taken as one polygon, which is met with the other's parts.

use super::facet::{COMPASS, Facet, WAYS};
use super::survey::{FLAT_SINE, FLAT_SLOPE, Survey};
use super::window::{ContactWindow, Scores};
use crate::convex::{Convex, Core, Separation};
use crate::query::Contact;
use crate::shape::{Leaves, Tree};
use crate::walk::{Pair, for_each_pair};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};
use std::cell::Cell;
use std::ops::ControlFlow;

/// Turns the compass off the axes, which edges often follow: a whole edge would tie. It is 0.3 rad.
const SKEW: DVec2 = DVec2::new(0.955_336_489_125_606, 0.295_520_206_661_339_5);
/// Triangles of one plane are within this of each other, whatever the rounding of their corners.
const PLANE_COSINE: f32 = 0.9999;

pub type Corners = ArrayVec<Contact, WAYS>;

struct CornerSearch<'o> {
    survey: &'o Survey<'o>,
    site: &'o Contact,
    /// The widest gap of a corner.
    reach: f64,
    /// The best contact each way, and the score that another must beat.
    corners: [Option<Contact>; WAYS],
    scores: Cell<Scores>,
}

impl Survey<'_> {
    /// The outermost contacts that face as `site` does, and rise from it by no more than a flat slope.
    pub fn corners(&self, site: &Contact) -> Corners {
        let highest = self.margin.min(site.distance + FLAT_SLOPE * self.size);
        let reach = highest.max(-site.distance) + self.tie;
        // Short of the site, so that it is found again if it is a corner.
        let scores = Cell::new([-2.0 * self.tie; WAYS]);
        let mut outline = CornerSearch { survey: self, site, reach, corners: [None; WAYS], scores };
        let [a, b] = self.bodies;
        let _ = for_each_pair(a, b, self.tolerance, reach, |pair| {
            let [a, b] = pair.ordered([pair.host, pair.visitor]);
            // A cloud has no side of one piece.
            let size = |tree: &Tree| {
                if let Some(Leaves::Elements(_)) = tree.leaves() { f64::MAX } else { tree.diagonal }
            };
            let is_swapped = size(b.tree) < size(a.tree);
            let (host, visitor) = if is_swapped { (b, a) } else { (a, b) };
            let placement = host.pose.relative(visitor.pose);
            outline.of_members(&Pair { host, visitor, placement, is_swapped, ..*pair });
            ControlFlow::Continue(reach)
        });
        outline.corners.into_iter().flatten().collect()
    }
}

impl CornerSearch<'_> {
    /// The host is the smaller.
    fn of_members(&mut self, pair: &Pair) {
        let (survey, site, pose) = (self.survey, self.site, pair.host.pose);
        let origin = pose.unapply(pair.ordered([site.point_a, site.point_b()])[0]);
        let normal = pose.unrotate(if pair.is_swapped { -site.normal } else { site.normal });
        let (x, y) = site.normal.any_orthonormal_pair();
        let [x, y] = [x, y].map(|axis| pose.unrotate(axis));
        let ways = COMPASS.map(|way| SKEW.rotate(way)).map(|way| x * way.x + y * way.y);
        let Some(side) = self.flat_side(pair.host.tree, origin, normal, &ways) else { return };
        let reach = |way: DVec3| side.height(way) - origin.dot(way);
        let extents = ways.map(reach);
        if extents.iter().all(|&extent| extent < survey.spacing) {
            return;
        }
        // A corner's two points may be this far from each other, across the site's normal.
        let (lean, top) = (FLAT_SINE * self.reach + survey.tie, reach(normal));
        let window = ContactWindow {
            origin: origin + normal * site.distance,
            back: normal,
            depths: [-FLAT_SLOPE * survey.size, survey.margin - site.distance + top + survey.tie],
            ways,
            extents: extents.map(|extent| extent + lean),
            bonus: FLAT_SLOPE * lean + top,
            most: ways.map(|way| reach(way * FLAT_SLOPE + normal)),
            least_cosine: 0.0,
        };
        let (scores, mut corners) = (&self.scores, self.corners);
        window.within(&pair.placement).visit(pair.visitor.tree, scores, &mut |slot| {
            let visitor = Facet::new(&pair.visitor.tree.part(slot, Some(&pair.placement)), -normal);
            side.meet(
                &visitor,
                survey.tie,
                &mut |Separation { distance, point_a, normal, .. }| {
                    let (offset, rise) = (point_a - origin, distance - site.distance);
                    let own = ways.map(|way| FLAT_SLOPE * offset.dot(way) - rise);
                    if survey.admits(distance)
                        && rise.abs() - survey.tie <= FLAT_SLOPE * offset.length()
                        && own.iter().zip(scores.get()).any(|(&own, best)| own > best)
                        && let Some(slot_of_host) = pair.host.tree.slot_at(point_a, survey.tie)
                    {
                        let contact = pair.report(
                            [slot_of_host, slot],
                            distance.max(survey.least),
                            point_a,
                            normal,
                        );
                        raise(scores, own, survey.tie, |way| corners[way] = Some(contact));
                    }
                },
            );
        });
        self.corners = corners;
    }

    /// The side of a tree that faces along `normal`, where the site is at `origin`.
    fn flat_side(
        &self,
        tree: &Tree,
        origin: DVec3,
        normal: DVec3,
        ways: &[DVec3; WAYS],
    ) -> Option<Facet> {
        let Survey { tie, grain, spacing, .. } = *self.survey;
        let corners = match tree.leaves() {
            None if tree.is_primitive() => return Some(Facet::new(&tree.part(0, None), normal)),
            Some(Leaves::Triangles(_)) if (tree.support(normal) - origin).dot(normal) <= grain => {
                ways.map(|way| tree.support(way * FLAT_SLOPE + normal))
            }
            // In a hollow the hull is no guide, and the side is the plane of the site's triangle.
            Some(Leaves::Triangles(_)) => {
                let part = tree.part(tree.slot_at(origin, tie)?, None);
                let side = Facet::new(&part, normal);
                let Some(face) = side.normal() else { return Some(side) };
                plane_corners(tree, origin, face, ways, tie)
            }
            _ => return None,
        };
        Some(Facet::through(corners, normal, spacing))
    }
}

/// Raises each score that `own` beats to a little past it, and visits its way.
fn raise(scores: &Cell<Scores>, own: Scores, tie: f64, mut visit: impl FnMut(usize)) {
    let mut best = scores.get();
    for way in 0..WAYS {
        if own[way] > best[way] {
            best[way] = own[way] + tie;
            visit(way);
        }
    }
    scores.set(best);
}

/// The outermost corners of the triangles that lie in a plane.
fn plane_corners(
    tree: &Tree,
    origin: DVec3,
    face: DVec3,
    ways: &[DVec3; WAYS],
    tie: f64,
) -> [DVec3; WAYS] {
    let (scores, mut corners, endless) =
        (Cell::new([0.0; WAYS]), [origin; WAYS], [f64::INFINITY; WAYS]);
    let window = ContactWindow {
        origin,
        back: face,
        depths: [-tie, tie],
        ways: *ways,
        extents: endless,
        bonus: 0.0,
        most: endless,
        least_cosine: PLANE_COSINE,
    };
    window.visit(tree, &scores, &mut |slot| {
        let Core::Triangle(triangle) = tree.part(slot, None).core else { return };
        for corner in triangle {
            let own = ways.map(|way| FLAT_SLOPE * (corner - origin).dot(way));
            raise(&scores, own, tie, |way| corners[way] = corner);
        }
    });
    corners
}
