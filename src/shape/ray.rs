//! Where a ray crosses a mesh.

use super::shells::WELD;
use super::{Tag, Tree};
use crate::math::lanes::{LANES, TINY, greatest, least, splat};
use crate::math::{Bounds, Vectors};
use crate::tree::search;
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A, Vec3Swizzles};
use std::cell::Cell;
use std::ops::ControlFlow;

/// Sideways parts of the rays that are tried in turn. No mesh is likely to line up with them.
pub const TILTS: [[f64; 2]; 5] =
    [[0.0317, 0.0739], [-0.3571, 0.1913], [0.2293, -0.6121], [-0.8117, -0.4363], [0.9029, 0.6709]];

pub struct Ray {
    pub start: DVec3,
    /// Of unit length.
    pub direction: DVec3,
    pub length: f64,
    /// A crossing this near a triangle's edge, or the ray's end, is in doubt.
    pub graze: f64,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    /// 1 along the triangle's normal, -1 against it, 0 for a graze that seems to miss.
    pub sign: i32,
    pub is_doubtful: bool,
    /// How far along the ray it is; NaN for a triangle that is seen edge-on.
    pub depth: f64,
}

/// How many more nodes and leaves some searches may open. It keeps a build's time linear where very
/// many triangles overlap.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    /// False if nothing is left.
    #[inline(always)]
    pub fn spend(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) > 0
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

impl Ray {
    /// How far the ray goes to the first triangle, among those that `budget` reaches.
    pub fn first_hit(&self, tree: &Tree, budget: &Budget) -> Option<f64> {
        let mut nearest = f64::INFINITY;
        self.cast(tree, budget, &|_| true, &mut |_, crossing| {
            if (0.0..=self.length).contains(&crossing.depth) {
                nearest = nearest.min(crossing.depth);
            }
            true
        });
        nearest.is_finite().then_some(nearest)
    }

    /// Visits the crossings of the triangles that `picks` picks. False as soon as `visit` is, or
    /// `budget` is spent.
    pub fn cast(
        &self,
        tree: &Tree,
        budget: &Budget,
        picks: &dyn Fn(Tag) -> bool,
        visit: &mut dyn FnMut(Tag, Crossing) -> bool,
    ) -> bool {
        let mesh = tree.as_mesh();
        let (side, _) = self.direction.any_orthonormal_pair();
        let axes = [side, self.direction.cross(side), self.direction];
        let start = (self.start - tree.origin).as_vec3a();
        let reach = start.abs().max_element() + 2.0 * tree.diagonal as f32;
        let slack = self.graze as f32 + 2e-6 * reach + TINY;
        let inverse =
            self.direction.as_vec3a().recip().clamp(Vec3A::splat(-1e15), Vec3A::splat(1e15));
        let length = self.length as f32;
        let flow = with_simd!(simd => {
            let (low, high) = (Vectors::splat(simd, start + slack), Vectors::splat(simd, start - slack));
            let inverse = Vectors::splat(simd, inverse);
            search(
                simd,
                &tree.hierarchy,
                0.0,
                #[inline(always)]
                |_, boxes| {
                    if !budget.spend() {
                        return splat(simd, f32::INFINITY);
                    }
                    let (near, far) = ((boxes.min - low).times(inverse), (boxes.max - high).times(inverse));
                    let enter = greatest(near.min(far).0).max(splat(simd, 0.0));
                    enter - least(near.max(far).0).min(splat(simd, length))
                },
                #[inline(always)]
                |leaf, _| {
                    budget.spend();
                    let corners = &mesh.leaves[leaf as usize].corners;
                    let offsets = three!(i => Vectors::load(simd, &corners[i]) - Vectors::splat(simd, start));
                    let mut near = mesh.lanes(leaf);
                    for axis in &axes[..2] {
                        let sideways = three!(i => offsets[i].dot(Vectors::splat(simd, axis.as_vec3a())));
                        near = near.within(least(sideways).max(-greatest(sideways)), slack);
                    }
                    for slot in near.map(|lane| leaf * LANES as u32 + lane as u32) {
                        if picks(mesh.tag(slot))
                            && let Some(crossing) = self.cross(mesh.triangle(slot, tree.origin), &axes)
                            && !visit(mesh.tag(slot), crossing)
                        {
                            return ControlFlow::Break(());
                        }
                    }
                    ControlFlow::Continue(0.0)
                },
            )
        });
        flow.is_continue() && !budget.is_spent()
    }

    #[inline(always)]
    fn cross(&self, corners: [DVec3; 3], axes: &[DVec3; 3]) -> Option<Crossing> {
        let seen =
            three!(i => DVec3::from_array(three!(j => (corners[i] - self.start).dot(axes[j]))));
        let areas = three!(i => seen[(i + 1) % 3].xy().perp_dot(seen[(i + 2) % 3].xy()));
        let sure = three!(i => {
            let edge = seen[(i + 1) % 3].xy().distance_squared(seen[(i + 2) % 3].xy());
            if areas[i] * areas[i] > self.graze * self.graze * edge { areas[i] } else { 0.0 }
        });
        let (areas, sure) = (DVec3::from_array(areas), DVec3::from_array(sure));
        let depths = DVec3::from_array(three!(i => seen[i].z));
        let is_aside = sure.min_element() < 0.0 && sure.max_element() > 0.0;
        if is_aside
            || depths.max_element() < -self.graze
            || depths.min_element() > self.length + self.graze
        {
            return None;
        }
        let sign = i32::from(areas.min_element() > 0.0) - i32::from(areas.max_element() < 0.0);
        let depth = areas.dot(depths) / areas.element_sum();
        // Seen edge-on, a triangle gives no depth worth having.
        let is_edge_on = sure == DVec3::ZERO;
        let beyond = (-depth).max(depth - self.length);
        if beyond > 1e3 * self.graze && !is_edge_on {
            return None;
        }
        let is_doubtful = beyond.abs() <= self.graze * 1e-6 || sure.cmpeq(DVec3::ZERO).any();
        let sign = if beyond < 0.0 { sign } else { 0 };
        let depth = if is_edge_on { f64::NAN } else { depth };
        (sign != 0 || is_doubtful).then_some(Crossing { sign, is_doubtful, depth })
    }
}

/// Rays from `start` that leave `bounds` soon.
pub fn rays(start: DVec3, bounds: &Bounds, mesh_diagonal: f64) -> impl Iterator<Item = Ray> {
    let offset = start - bounds.centre();
    let axis = (bounds.half() - offset.abs()).min_position();
    TILTS.into_iter().map(move |tilt| {
        let mut direction = DVec3::ZERO;
        [direction[axis], direction[(axis + 1) % 3], direction[(axis + 2) % 3]] =
            [1f64.copysign(offset[axis]), tilt[0], tilt[1]];
        Ray {
            start,
            direction: direction.normalize(),
            length: 2.0 * mesh_diagonal,
            graze: 2.0 * WELD * mesh_diagonal,
        }
    })
}
