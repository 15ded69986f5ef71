//! The two parts that are deepest in each other. No move that parts the bodies is shorter than theirs.

use super::overlap::{Overlap, Places, Stop};
use super::walls::MoveWall;
use crate::convex::{Core, Form, Goal, Part, Separation};
use crate::math::Direction;
use crate::query::nearest::gap_along;
use crate::walk::{Pair, Slots, for_each_pair};
use arrayvec::ArrayVec;
use glam::DVec3;
use std::ops::ControlFlow;

/// Past this many pairs of parts that meet, their depths would take too long.
const MAX_DEPTHS: usize = 2_000;

type Deepest = Option<(Slots, Separation)>;

/// The outward normals of a primitive's sides that face a point.
fn sides(core: &Core, point: DVec3) -> impl Iterator<Item = DVec3> {
    let Core::Posed { form, half, pose } = core else { return ArrayVec::<_, 3>::new().into_iter() };
    let offset = pose.unapply(point);
    let axes = crate::three!(i => DVec3::AXES[i] * offset[i].signum());
    let across =
        offset.with_z(offset.z - offset.z.clamp(-half.z, half.z)).direction().unwrap_or(DVec3::X);
    let sides = if *form == Form::Box { &axes[..] } else { &[across, axes[2]] };
    sides.iter().map(|&side| pose.rotation * side).collect::<ArrayVec<_, 3>>().into_iter()
}

/// Gives the least distance so far.
fn keep_least(least: &mut Deepest, slots: Slots, found: Separation) -> f64 {
    match least {
        Some(best) if (best.1.distance, best.0) < (found.distance, slots) => best.1.distance,
        _ => least.insert((slots, found)).1.distance,
    }
}

impl Overlap<'_> {
    /// After a move by `shift`.
    pub fn deepest_stop(&self, shift: DVec3) -> Option<Stop> {
        let (mut deepest, mut spare, reach) =
            (None::<((f64, Places), Stop)>, MAX_DEPTHS, self.lift());
        let flow = self.with_bodies(shift, |a, b| {
            for_each_pair(a, b, self.tolerance, reach, |pair| {
                let found = if pair.visitor.tree.is_ball() && pair.host.tree.has_triangles() {
                    pair.ball_in_mesh(reach)
                } else {
                    pair.deepest_parts(reach, &mut spare)?
                };
                if let Some((slots, Separation { distance, normal, .. })) = found {
                    let (key, normal) = ((distance, pair.places(slots)), pair.outer(normal));
                    if distance <= reach && deepest.as_ref().is_none_or(|deepest| key < deepest.0) {
                        let wall = MoveWall { normal, offset: normal.dot(shift) - distance };
                        deepest = Some((key, pair.stop(slots, shift, wall)));
                    }
                }
                ControlFlow::Continue(reach)
            })
        });
        deepest.filter(|_| flow.is_continue()).map(|(_, stop)| stop)
    }
}

impl Pair<'_> {
    /// Breaks once more than `spare` pairs of parts meet.
    fn deepest_parts(&self, reach: f64, spare: &mut usize) -> ControlFlow<(), Deepest> {
        let mut deepest = None;
        let walked = self.walk(reach, |slots| {
            let parts = self.parts(slots);
            let [host, visitor] = &parts;
            if host.is_within(visitor, reach, self.tolerance.touch) {
                let Some(left) = spare.checked_sub(1) else { return ControlFlow::Break(()) };
                *spare = left;
                // Parts are no deeper than they are along a face's normal, or the deepest pair's.
                let is_shallower = |(_, best): &(Slots, Separation)| {
                    let faces = self
                        .ways_out(slots, &parts)
                        .into_iter()
                        .flatten()
                        .filter_map(DVec3::direction);
                    !self.visitor.tree.is_unbounded()
                        && faces
                            .chain([best.normal])
                            .chain(sides(&visitor.core, host.core.centre()).map(|it| -it))
                            .any(|normal| gap_along(host, visitor, normal) > best.distance + reach)
                };
                if !deepest.as_ref().is_some_and(is_shallower) {
                    keep_least(
                        &mut deepest,
                        slots,
                        host.signed_separation(visitor, f64::INFINITY, self.tolerance.accuracy),
                    );
                }
            }
            ControlFlow::Continue(reach.into())
        });
        walked.flow().map_continue(|()| deepest)
    }

    /// A ball must go at least to the nearest point of the surface, and on by its radius.
    fn ball_in_mesh(&self, reach: f64) -> Deepest {
        let (mut nearest, centre, radius) =
            (None, self.placement.position, self.visitor.tree.radius);
        let (is_inside, touch, mut cutoff) =
            (self.host.tree.encloses(centre), self.tolerance.touch, f64::INFINITY);
        let face = |slots, parts: &[Part; 2]| {
            let normal = self.ways_out(slots, parts)[0]?.direction()?;
            Some((normal, (centre - parts[0].core.centre()).dot(normal)))
        };
        self.walk(cutoff, |slots| {
            let parts = self.parts(slots);
            // Where shells overlap, the way out is never through a face that it is already in front of.
            if !is_inside || face(slots, &parts).is_some_and(|(_, height)| height <= touch) {
                let found = parts[0].separation(&parts[1], Goal::measure(f64::INFINITY, touch));
                cutoff = keep_least(&mut nearest, slots, found);
            }
            ControlFlow::Continue(cutoff.into())
        });
        let (slots, found) = nearest?;
        let (normal, height) = if found.distance + radius <= reach {
            // So near the surface, the way to it is noise.
            face(slots, &self.parts(slots))?
        } else if is_inside {
            (-found.normal, -found.distance - radius)
        } else {
            return nearest;
        };
        Some((slots, Separation { distance: height - radius, normal, ..found }))
    }
}
