//! What a query reports of two parts.

use crate::convex::{Core, Goal, Part, Separation};
use crate::math::{Direction, Pose, Tolerance};
use crate::shape::Tree;
use crate::walk::{Pair, Slots};
use glam::DVec3;

/// In the world frame and the caller's order.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub distance: f64,
    pub point_a: DVec3,
    /// Of unit length, from the first body to the second.
    pub normal: DVec3,
    pub shapes: [u32; 2],
    pub parts: [u32; 2],
}

impl Contact {
    pub fn point_b(&self) -> DVec3 {
        self.point_a + self.normal * self.distance
    }

    #[inline]
    pub fn moved(self, pose: &Pose) -> Self {
        Self { point_a: pose.apply(self.point_a), normal: pose.rotation * self.normal, ..self }
    }
}

impl Pair<'_> {
    /// Whether two parts are within `margin`.
    #[inline(always)]
    pub(super) fn are_within(&self, slots: Slots, margin: f64) -> bool {
        let ([host, visitor], touch) = (&self.parts(slots), self.tolerance.touch);
        host.is_within(visitor, margin + touch, touch)
    }

    /// The nearest points of two parts, or a common point.
    pub(super) fn measure(&self, slots: Slots) -> Contact {
        let [host, visitor] = self.parts(slots);
        self.contact(
            slots,
            &host.separation(&visitor, Goal::measure(f64::INFINITY, self.tolerance.accuracy)),
        )
    }

    #[inline]
    pub(super) fn contact(&self, slots: Slots, separation: &Separation) -> Contact {
        if separation.lower > self.tolerance.touch {
            return self.report(slots, separation.distance, separation.point_a, separation.normal);
        }
        let [host, visitor] = self.parts(slots);
        let normal = touching_normal(&host, &visitor, separation, self.tolerance, || {
            let [of_host, of_visitor] = self.face_normals(slots, &host, &visitor);
            of_host.or(of_visitor)
        });
        self.report(slots, 0.0, host.common_point(&visitor, separation), normal)
    }

    /// Takes the host's point and the normal from the host, in its frame.
    #[inline]
    pub(super) fn report(
        &self,
        slots: Slots,
        distance: f64,
        point: DVec3,
        normal: DVec3,
    ) -> Contact {
        let (point_a, normal) =
            if self.is_swapped { (point + normal * distance, -normal) } else { (point, normal) };
        let shapes = self.ordered([self.host.shape, self.visitor.shape]);
        let parts = self
            .ordered([self.host.tree.part_index(slots[0]), self.visitor.tree.part_index(slots[1])]);
        Contact { distance, point_a, normal, shapes, parts }.moved(self.host.pose)
    }

    /// From the host to the visitor, by the face of each part that has one.
    pub(super) fn face_normals(
        &self,
        slots: Slots,
        host: &Part,
        visitor: &Part,
    ) -> [Option<DVec3>; 2] {
        let middles = [
            self.host.tree.bounds.centre(),
            self.placement.apply(self.visitor.tree.bounds.centre()),
        ];
        let of_visitor = face_normal(self.visitor.tree, slots[1], visitor, middles[0]);
        [face_normal(self.host.tree, slots[0], host, middles[1]), of_visitor.map(|normal| -normal)]
    }
}

/// For parts that touch: the way between their cores, or a face's normal, or the way between their
/// centres.
#[inline(always)]
pub(super) fn touching_normal(
    a: &Part,
    b: &Part,
    separation: &Separation,
    tolerance: Tolerance,
    of_face: impl FnOnce() -> Option<DVec3>,
) -> DVec3 {
    // Between cores that meet, whatever is left of the direction is noise.
    if (separation.distance + a.radius + b.radius).abs() > tolerance.accuracy + tolerance.touch {
        return separation.normal;
    }
    of_face().unwrap_or_else(|| (b.core.centre() - a.core.centre()).direction().unwrap_or(DVec3::Z))
}

/// A half-space's or a triangle's normal: out of its solid, or if it has none, towards `other`.
fn face_normal(tree: &Tree, slot: u32, part: &Part, other: DVec3) -> Option<DVec3> {
    let Core::Triangle([a, b, c]) = part.core else {
        return part.core.plane().map(|(normal, _)| normal);
    };
    let normal = (b - a).cross(c - a).direction()?;
    let weight = tree.weight(slot);
    Some(normal * if weight == 0 { normal.dot(other - a).signum() } else { f64::from(weight) })
}
