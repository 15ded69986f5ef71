//! What the searches for further contacts share: their scales, and the test of a contact.

use crate::convex::Primitive;
use crate::error::Result;
use crate::math::{Pose, Tolerance};
use crate::query::{Contact, DistanceOptions, distance};
use crate::shape::Tree;
use crate::walk::{Body, tolerance};
use glam::DVec3;

/// The cosine, sine and tangent of 10 degrees. Surfaces within that of each other lie flat.
pub const FLAT_COSINE: f64 = 0.9848;
pub const FLAT_SINE: f64 = 0.1737;
pub const FLAT_SLOPE: f64 = 0.1764;

/// Of half the smaller body's least width. A ball's flat cap is under half as wide.
const SPACING: f64 = 0.4;

pub struct Survey<'a> {
    pub bodies: [Body<'a>; 2],
    pub tolerance: Tolerance,
    /// The first contact's distance, which no other is under.
    pub least: f64,
    pub margin: f64,
    /// The smaller body's diagonal.
    pub size: f64,
    /// Bumps and spacings under this are not told apart. Points on a curved surface are no surer.
    pub grain: f64,
    /// Distances this close are equal.
    pub tie: f64,
    /// Corners that are nearer to each other count as one.
    pub spacing: f64,
}

impl<'a> Survey<'a> {
    pub fn new(a: Body<'a>, b: Body<'a>, least: f64, margin: f64) -> Result<Self> {
        let (tolerance, size) = (tolerance(a, b)?, a.tree.diagonal.min(b.tree.diagonal));
        // The last term lets a probe tell angles apart, even by a body of no size.
        let grain = 1e-3 * size + 1e4 * tolerance.touch;
        let smaller = if a.tree.diagonal < b.tree.diagonal { a.tree } else { b.tree };
        let width = f64::from(smaller.root.half.min_element()) + smaller.radius;
        Ok(Self {
            bodies: [a, b],
            tolerance,
            least,
            margin,
            size,
            grain,
            tie: 2.0 * tolerance.sole_accuracy() + 4.0 * tolerance.touch,
            spacing: (SPACING * width).max(2.0 * grain),
        })
    }

    pub fn admits(&self, distance: f64) -> bool {
        (self.least - self.tie..=self.margin).contains(&distance)
    }

    /// The contact with its true parts, if each point is on its body's outside, and the surface there
    /// faces along the normal to within `cosine`. That rules out inner edges, back faces and slopes.
    pub fn confirm(&self, mut contact: Contact, cosine: f64) -> Option<Contact> {
        let ends = [(contact.point_a, contact.normal), (contact.point_b(), -contact.normal)];
        for (side, (point, outwards)) in ends.into_iter().enumerate() {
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
