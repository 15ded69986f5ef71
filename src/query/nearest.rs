//! The nearest points of two bodies.

use super::Contact;
use super::convex::{ConvexPair, Measured};
use crate::convex::{Convex, Goal, Part, Primitive, Separation};
use crate::error::Result;
use crate::math::Pose;
use crate::shape::Tree;
use crate::walk::{Body, Cutoff, Fence, Pair, Slots, Walked, for_each_pair, tolerance};
use glam::DVec3;
use std::ops::ControlFlow;

#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub contact: Contact,
    pub is_hit: bool,
}

/// How a search ended, and the nearest parts that it found.
pub(super) type NearestParts = (Walked, Option<(Slots, Separation)>);

/// Nothing if the bodies are more than `limit` apart.
pub(super) fn nearest(a: Body, b: Body, limit: f64) -> Result<Option<Nearest>> {
    let tolerance = tolerance(a, b)?;
    let mut nearest = None;
    let mut cutoff = limit + tolerance.touch;
    let flow = for_each_pair(a, b, tolerance, cutoff, |pair| {
        match ConvexPair::of(pair).map(|convex| convex.measure(cutoff)) {
            Some(Measured::Beyond) => return ControlFlow::Continue(cutoff),
            Some(Measured::Apart(contact)) => {
                (nearest, cutoff) = (Some(contact), pair.to_beat(contact.distance, cutoff));
                return ControlFlow::Continue(cutoff);
            }
            Some(Measured::AtMost(bound)) => cutoff = cutoff.min(bound),
            None => {}
        }
        // Boxes are quicker to tell whether triangles touch.
        let by_patches = if cutoff > tolerance.touch { pair.nearest_patches(cutoff) } else { None };
        let (walked, best) = by_patches.unwrap_or_else(|| pair.nearest_parts(&mut cutoff, &[]));
        if let Some((slots, separation)) = best {
            cutoff = pair.to_beat(separation.distance, cutoff);
            nearest = Some(pair.contact(slots, &separation));
        }
        match walked {
            Walked::Stopped => return ControlFlow::Break(()),
            Walked::Finished => pair.enclosed(|inner| {
                nearest = Some(pair.enclosed_contact(&inner));
                ControlFlow::Break(())
            })?,
            Walked::Apart => {}
        }
        ControlFlow::Continue(cutoff)
    });
    Ok(nearest.map(|contact| Nearest { contact, is_hit: flow.is_break() }))
}

/// How far a point is from the parts of a tree that is not a group, whether or not it is inside.
pub fn surface_distance(tree: &Tree, point: DVec3) -> Result<f64> {
    let (probe, pose) = (Tree::primitive(Primitive::sphere(0.0)), Pose::at(point));
    let (a, b) = (Body::new(tree, &Pose::IDENTITY), Body::new(&probe, &pose));
    let (_, best) = Pair::new(a, b, tolerance(a, b)?).nearest_parts(&mut { f64::INFINITY }, &[]);
    Ok(best.map_or(0.0, |(_, separation)| separation.distance))
}

impl Pair<'_> {
    /// The cut-off, once parts have been found `distance` apart.
    #[inline(always)]
    fn to_beat(&self, distance: f64, cutoff: f64) -> f64 {
        (distance - 2.0 * self.tolerance.accuracy).min(cutoff).max(self.tolerance.touch)
    }

    /// The nearest parts within `cutoff`, which it lowers. The walk stops at parts that touch.
    #[inline(always)]
    pub(super) fn nearest_parts(&self, cutoff: &mut f64, fences: &[Fence]) -> NearestParts {
        let (touch, accuracy) = (self.tolerance.touch, self.tolerance.accuracy);
        let mut best: Option<(Slots, Separation)> = None;
        let walked = self.walk_nearest(*cutoff, fences, |slots| {
            let [host, visitor] = self.parts(slots);
            // Parts that share the nearest corner or edge tie, and the same plane shows it at once.
            if best.is_none_or(|(_, best)| gap_along(&host, &visitor, best.normal) <= *cutoff)
                && !fences.iter().any(|fence| is_shut_out(&host, &visitor, fence))
            {
                let separation = host.separation(&visitor, Goal::measure(*cutoff, accuracy));
                if separation.lower <= touch {
                    best = Some((slots, separation));
                    return ControlFlow::Break(());
                }
                if separation.lower <= *cutoff {
                    best = Some((slots, separation));
                    *cutoff = self.to_beat(separation.distance, *cutoff);
                }
            }
            ControlFlow::Continue(Cutoff {
                distance: *cutoff,
                normal: best.map_or(DVec3::ZERO, |(_, best)| best.normal),
            })
        });
        (walked, best)
    }
}

#[inline(always)]
fn is_shut_out(host: &Part, visitor: &Part, Fence { normal, top, bottom }: &Fence) -> bool {
    host.height(*normal) <= *top && -visitor.height(-normal) >= *bottom
}

/// With a half-space, `normal` is the plane's own, along which its origin is as far as any point.
#[inline(always)]
pub(super) fn gap_along(host: &Part, visitor: &Part, normal: DVec3) -> f64 {
    (visitor.core.support(-normal) - host.core.support(normal)).dot(normal)
        - host.radius
        - visitor.radius
}
