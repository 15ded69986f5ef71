//! The least move that parts two bodies' convex hulls. It always parts the bodies.

use super::overlap::Overlap;
use super::walls::MoveWall;
use crate::convex::{Convex, Goal, LateralNormals, Part, Separation, signed_separate};
use crate::math::Pose;
use crate::shape::Tree;
use glam::{DVec2, DVec3};

/// A tree's convex hull, less a primitive's radius: a polytope would only creep up on that.
struct ConvexHull<'a> {
    tree: &'a Tree,
    pose: &'a Pose,
    part: Option<Part>,
}

impl<'a> ConvexHull<'a> {
    fn new(tree: &'a Tree, pose: &'a Pose) -> Self {
        let part = tree.is_primitive().then(|| tree.part(0, Some(pose)));
        Self { tree, pose, part }
    }

    fn radius(&self) -> f64 {
        self.part.map_or(0.0, |part| part.radius)
    }

    fn side(&self, sign: f64) -> LateralNormals {
        let upright = LateralNormals { axes: self.pose.rotation, slope: DVec2::X };
        self.part.map_or(upright, |part| part.core.side(sign))
    }
}

impl Convex for ConvexHull<'_> {
    fn support(&self, direction: DVec3) -> DVec3 {
        match &self.part {
            Some(part) => part.core.support(direction),
            None => self.pose.apply(self.tree.support(self.pose.unrotate(direction))),
        }
    }
}

impl Overlap<'_> {
    /// Nothing where a group holds a half-space, and so has no hull.
    pub fn hull_wall(&self) -> Option<MoveWall> {
        let (a, b) =
            (ConvexHull::new(self.a, &Pose::IDENTITY), ConvexHull::new(self.b, &self.placement));
        let plane = |hull: &ConvexHull| hull.part.and_then(|part| part.core.plane());
        let least = if let Some((normal, origin)) = plane(&a) {
            Separation::from_plane(normal, origin, &b)
        } else if let Some((normal, origin)) = plane(&b) {
            Separation::from_plane(normal, origin, &a).swapped()
        } else if self.a.is_unbounded() || self.b.is_unbounded() {
            return None;
        } else {
            let between = self.placement.apply(self.b.bounds.centre()) - self.a.bounds.centre();
            let goal = Goal::measure(f64::INFINITY, self.tolerance.accuracy);
            signed_separate(&a, &b, between, goal, || [a.side(1.0), b.side(-1.0)])
        };
        Some(MoveWall {
            normal: least.normal,
            offset: (a.radius() + b.radius() - least.distance).max(0.0),
        })
    }
}
