//! A whole tree's convex hull, by its support function.

use super::{Shape, Tree};
use crate::convex::{Convex, Part};
use crate::math::Vectors;
use crate::math::lanes::{LANES, LaneSet};
use crate::tree::search;
use crate::with_simd;
use glam::DVec3;
use std::ops::ControlFlow;

impl Convex for Part {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.core.support(direction) + direction.normalize_or_zero() * self.radius
    }
}

impl Tree {
    /// The lanes of a mesh's or a cloud's leaf that hold parts.
    #[inline(always)]
    pub fn leaf_lanes(&self, leaf: u32) -> LaneSet {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.lanes(leaf),
            Shape::Cloud(cloud) => cloud.leaves[leaf as usize].lanes,
            _ => LaneSet::first(1),
        }
    }
}

/// The tree must be neither empty nor unbounded.
impl Convex for Tree {
    fn support(&self, direction: DVec3) -> DVec3 {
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
                let slack = 2e-6 * self.diagonal + 1e-36;
                let mut visit = |leaf: u32, _| {
                    let slots = self.leaf_lanes(leaf).map(|lane| leaf * LANES as u32 + lane as u32);
                    let height = slots
                        .map(|slot| offer(self.part(slot, None).support(direction)))
                        .fold(f64::MIN, f64::max);
                    ControlFlow::Continue((slack - height) as f32)
                };
                let _ = with_simd!(simd => {
                    let down = Vectors::splat(simd, -direction.as_vec3a());
                    search(
                        simd,
                        &self.hierarchy,
                        f32::INFINITY,
                        #[inline(always)]
                        |_, boxes| {
                            let [x, y, z] = boxes.min.times(down).min(boxes.max.times(down)).0;
                            x + y + z
                        },
                        &mut visit,
                    )
                });
            }
        }
        best.1
    }
}
