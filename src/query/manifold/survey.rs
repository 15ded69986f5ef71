//! What the searches for further contacts share: their scales, their limit, and the test of a contact.

use crate::convex::Primitive;
use crate::error::Result;
use crate::math::{Pose, Tolerance};
use crate::query::{Contact, DistanceOptions, distance};
use crate::shape::Tree;
use crate::walk::{Body, Pair, for_each_pair, tolerance};
use glam::DVec3;
use std::cell::Cell;
use std::ops::ControlFlow;

/// The cosine, sine and tangent of 10 degrees. Surfaces within that of each other lie flat.
pub const FLAT_COSINE: f64 = 0.9848;
pub const FLAT_SINE: f64 = 0.1737;
pub const FLAT_SLOPE: f64 = 0.1764;

/// Kinds of work, in units of about 20 ns.
#[derive(Clone, Copy)]
pub enum Cost {
    Glance = 1,
    Measure = 16,
    Probe = 64,
    Hull = 256,
}

/// For the minima, and again for the corners of each: about 20 ms.
const MAX_WORK: i32 = 1 << 20;

pub struct Survey<'a> {
    bodies: [Body<'a>; 2],
    tolerance: Tolerance,
    /// The first contact's distance, which no other is under.
    pub least: f64,
    pub margin: f64,
    /// The smaller body's diagonal.
    pub size: f64,
    /// Bumps and spacings under this are not told apart. Points on a curved surface are no surer.
    pub grain: f64,
    /// Distances this close are equal.
    pub tie: f64,
    work_left: Cell<i32>,
}

impl<'a> Survey<'a> {
    pub fn new(a: Body<'a>, b: Body<'a>, least: f64, margin: f64) -> Result<Self> {
        let (tolerance, size) = (tolerance(a, b)?, a.tree.diagonal.min(b.tree.diagonal));
        Ok(Self {
            bodies: [a, b],
            tolerance,
            least,
            margin,
            size,
            // The last term lets a probe tell angles apart, even by a body of no size.
            grain: 1e-3 * size + 1e4 * tolerance.touch,
            tie: 2.0 * tolerance.sole_accuracy() + 4.0 * tolerance.touch,
            work_left: Cell::new(0),
        })
    }

    pub fn renew_work(&self) {
        self.work_left.set(MAX_WORK);
    }

    /// Visits the members within `reach` until the work is spent. The smaller is the host, so a
    /// half-space is the guest.
    pub fn search(&self, reach: f64, mut visit: impl FnMut(&Pair) -> ControlFlow<()>) {
        let [a, b] = self.bodies;
        let _ = for_each_pair(a, b, self.tolerance, reach, |pair| {
            self.spend(Cost::Measure)?;
            let [a, b] = pair.ordered([pair.host, pair.guest]);
            let is_swapped = b.tree.diagonal < a.tree.diagonal;
            let (host, guest) = if is_swapped { (b, a) } else { (a, b) };
            let placement = host.pose.relative(guest.pose);
            visit(&Pair { host, guest, placement, is_swapped, ..*pair }).map_continue(|()| reach)
        });
    }

    pub fn spend(&self, cost: Cost) -> ControlFlow<()> {
        self.work_left.set(self.work_left.get() - cost as i32);
        if self.work_left.get() < 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn admits(&self, distance: f64) -> bool {
        (self.least - self.tie..=self.margin).contains(&distance)
    }

    /// The contact with its true parts, if each point is on its body's outside, and the surface there
    /// faces along the normal to within `cosine`. That rules out inner edges, back faces and slopes.
    pub fn confirm(&self, mut contact: Contact, cosine: f64) -> Option<Contact> {
        let ends = [(contact.point_a, contact.normal), (contact.point_b(), -contact.normal)];
        for (side, (point, outwards)) in ends.into_iter().enumerate() {
            // What was found is confirmed even past the limit, which the search meets at its next step.
            let _ = self.spend(Cost::Probe);
            let foot = self.foot(self.bodies[side], point + outwards * self.grain, cosine)?;
            (contact.shapes[side], contact.parts[side]) = (foot.shapes[0], foot.parts[0]);
        }
        Some(Contact { distance: contact.distance.max(self.least), ..contact })
    }

    /// Where a body is nearest to a point, if that is between `cosine` grains and one away.
    fn foot(&self, body: Body, point: DVec3, cosine: f64) -> Option<Contact> {
        // A ball, since a point has no size to set an accuracy by.
        let radius = 0.5 * self.grain;
        let (ball, pose) = (Tree::primitive(Primitive::sphere(radius)), Pose::at(point));
        let limit = self.grain - radius + 2.0 * self.tie;
        // An unsigned distance to a ball has no way to fail.
        let foot = distance(body, Body::new(&ball, &pose), DistanceOptions::unsigned(limit))
            .ok()??
            .contact;
        (foot.distance + radius >= cosine * self.grain).then_some(foot)
    }
}

impl Pair<'_> {
    /// A contact's normal, as the way from the host to the guest in the host's frame.
    pub(super) fn local_normal(&self, normal: DVec3) -> DVec3 {
        self.host.pose.unrotate(if self.is_swapped { -normal } else { normal })
    }
}
