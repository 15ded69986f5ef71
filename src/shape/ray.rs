//! Every crossing of a mesh by a ray, as the inside test counts them.

use super::shells::WELD;
use super::sight::{Ray, Seen, Sight, is_aside};
use super::{Tag, Tree};
use crate::math::Bounds;
use crate::math::lanes::{LANES, splat};
use crate::tree::search;
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::cell::Cell;
use std::ops::ControlFlow;

/// Sideways parts of the rays that are tried in turn. No mesh is likely to line up with them.
pub const TILTS: [[f64; 2]; 5] =
    [[0.0317, 0.0739], [-0.3571, 0.1913], [0.2293, -0.6121], [-0.8117, -0.4363], [0.9029, 0.6709]];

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
        let flow = with_simd!(simd => {
            let sight = Sight::new(*self, tree);
            search(
                simd,
                &tree.hierarchy,
                0.0,
                #[inline(always)]
                |node, _| {
                    if !budget.spend() {
                        return splat(simd, f32::INFINITY);
                    }
                    let [enter, leave] = sight.slabs.spans(simd, &tree.hierarchy.nodes[node as usize]);
                    enter - leave.min(self.length as f32)
                },
                #[inline(always)]
                |leaf, _| {
                    budget.spend();
                    for slot in sight.triangles(simd, mesh, leaf).map(|lane| leaf * LANES as u32 + lane as u32) {
                        if picks(mesh.tag(slot))
                            && let Some(crossing) = self.cross(&sight.seen(tree, mesh, slot), sight.handedness())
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
    fn cross(&self, seen: &Seen, handedness: i32) -> Option<Crossing> {
        let (sure, depths) = (seen.sure(), seen.depths());
        if is_aside(sure)
            || depths.max_element() < -self.graze
            || depths.min_element() > self.length + self.graze
        {
            return None;
        }
        let (sign, depth, is_edge_on) = (seen.sign(), seen.depth(), sure == DVec3::ZERO);
        let beyond = (-depth).max(depth - self.length);
        // Far beyond either end, not even a graze matters.
        if beyond > 1e3 * self.graze && !is_edge_on {
            return None;
        }
        // A crossing within rounding of an end may be on either side of it.
        let is_doubtful = beyond.abs() <= self.graze * 1e-6 || sure.cmpeq(DVec3::ZERO).any();
        let sign = if beyond < 0.0 { sign * handedness } else { 0 };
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
