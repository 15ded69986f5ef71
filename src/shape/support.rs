//! A whole tree's convex hull, by its support function.

use super::{Shape, Tree};
use crate::convex::{Convex, Part};
use crate::math::Vectors;
use crate::math::lanes::{LANES, TINY, greatest, least};
use crate::tree::{SLACK, search};
use crate::with_simd;
use glam::{DMat3, DVec3};
use std::ops::ControlFlow;

impl Convex for Part {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.core.support(direction) + direction.normalize_or_zero() * self.radius
    }
}

impl Tree {
    /// How far it goes along a unit direction, or infinity if only a search can tell.
    pub fn quick_height(&self, direction: DVec3) -> f64 {
        match &self.shape {
            Shape::Primitive(_) => self.part(0, None).height(direction),
            _ if self.polytope().is_some() => self.support(direction).dot(direction),
            _ => f64::INFINITY,
        }
    }
}

/// The tree must be neither empty nor unbounded.
impl Convex for Tree {
    fn support(&self, direction: DVec3) -> DVec3 {
        if let Some(hull) = self.polytope() {
            return with_simd!(simd => hull.at(simd, &DMat3::IDENTITY, DVec3::ZERO, 1.0).support(direction));
        }
        let direction = direction.normalize_or_zero();
        let mut best = (f64::NEG_INFINITY, DVec3::ZERO);
        let mut offer = |point: DVec3| {
            let height = (point - self.origin).dot(direction);
            if height > best.0 {
                best = (height, point);
            }
            best.0
        };
        match &self.shape {
            Shape::Primitive(_) => return self.part(0, None).support(direction),
            Shape::Group(group) => group.members.iter().for_each(|member| {
                offer(member.pose.apply(member.tree.support(member.pose.unrotate(direction))));
            }),
            Shape::Mesh(_) | Shape::Cloud(_) => {
                let _ = with_simd!(simd => {
                    let down = Vectors::splat(simd, -direction.as_vec3a());
                    let mut cutoff = f32::INFINITY;
                    search(
                        simd,
                        &self.hierarchy,
                        cutoff,
                        #[inline(always)]
                        |_, boxes| {
                            let [x, y, z] = boxes.min.times(down).min(boxes.max.times(down)).0;
                            x + y + z
                        },
                        #[inline(always)]
                        |leaf, _| {
                            let mut lanes = self.leaf_lanes(leaf);
                            if let Shape::Mesh(mesh) = &self.shape {
                                let corners = mesh.corners(simd, leaf);
                                let reach = corners[0].abs().max(corners[1].abs()).max(corners[2].abs());
                                let slack = greatest(reach.0) * SLACK as f32;
                                lanes = lanes.within(least(down.along(&corners).0) - slack, cutoff);
                            }
                            for lane in lanes {
                                let part = self.part(leaf * LANES as u32 + lane as u32, None);
                                cutoff = TINY - offer(part.support(direction)) as f32;
                            }
                            ControlFlow::Continue(cutoff)
                        },
                    )
                });
            }
        }
        best.1
    }
}
