//! Triangles to draw a shape with.

use super::Tree;
use crate::convex::{Convex, Core, Part};
use crate::error::Result;
use crate::math::Bounds;
use glam::DVec3;
use std::f64::consts::{PI, TAU};

/// Rings and sides of a lone primitive, and of each of a cloud's many. A box needs no more.
const FINE: [usize; 2] = [16, 32];
const COARSE: [usize; 2] = [2, 4];

impl Tree {
    /// Visits triangles in the frame of a tree that is no group. Those of a curved side are within it.
    /// A half-space is drawn as its plane, under `view`.
    pub fn draw(
        &self,
        view: &Bounds,
        visit: &mut dyn FnMut([DVec3; 3]) -> Result<()>,
    ) -> Result<()> {
        if self.is_unbounded() {
            let corner = |x: f64, y: f64| {
                (view.centre() + DVec3::new(x, y, 0.0) * view.diagonal()).with_z(0.0)
            };
            let [a, b, c, d] =
                [corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)];
            return [[a, b, c], [a, c, d]].into_iter().try_for_each(visit);
        }
        let fineness = if self.is_primitive() { FINE } else { COARSE };
        self.slots().try_for_each(|slot| match self.part(slot, None) {
            Part { core: Core::Triangle(corners), .. } => visit(corners),
            part => draw_convex(&part, fineness, visit),
        })
    }
}

/// Joins the part's farthest points along a globe of directions, which miss its equator and its planes
/// of symmetry. So each flat side and straight edge comes out whole.
fn draw_convex(
    part: &Part,
    [rings, sides]: [usize; 2],
    visit: &mut dyn FnMut([DVec3; 3]) -> Result<()>,
) -> Result<()> {
    /// The two rings that are next to the equator are this near it, so that a cylinder's side is true.
    const HAIR: f64 = 1e-9;
    let point = |ring: usize, side: usize| {
        // The poles are rings too, and the equator is there twice.
        let (from_pole, sign) =
            if ring <= rings / 2 { (ring, 1.0) } else { (rings + 1 - ring, -1.0) };
        let (out, up) = (from_pole as f64 * PI / rings as f64).sin_cos();
        let (y, x) = (((side % sides) as f64 + 0.5) * TAU / sides as f64).sin_cos();
        part.support(if from_pole == 0 {
            DVec3::Z * sign
        } else {
            DVec3::new(x * out, y * out, sign * (up + HAIR))
        })
    };
    for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
        let [a, b, c, d] = [
            point(ring, side),
            point(ring + 1, side),
            point(ring + 1, side + 1),
            point(ring, side + 1),
        ];
        for [p, q, r] in [[a, b, c], [a, c, d]] {
            if p != q && q != r && r != p {
                visit([p, q, r])?;
            }
        }
    }
    Ok(())
}
