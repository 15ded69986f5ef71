//! The eight parts of a leaf, as balls meet them.

use super::placement::Slack;
use crate::math::lanes::{Lanes, greatest, least};
use crate::math::{Aabb, Floats, Vectors, Wide};
use crate::three;
use crate::tree::Aabbs;
use fearless_simd::prelude::*;

/// A triangle in each lane, by planes that hold it whatever their rounding.
pub struct Prisms<S: Simd> {
    normal: Vectors<Lanes<S>>,
    height: Lanes<S>,
    thickness: Lanes<S>,
    /// Out of each edge, and how far along that the triangle goes.
    sides: [(Vectors<Lanes<S>>, Lanes<S>); 3],
    rounding: Lanes<S>,
}

impl<S: Simd> Prisms<S> {
    #[inline(always)]
    pub fn new(corners: &[Vectors<Lanes<S>>; 3], rounding: Lanes<S>) -> Self {
        /// A triangle with a smaller squared sine, or squared area, has no normal worth the name.
        const SLIVER: f32 = 1e-6;
        const SPECK: f32 = 1e-28;
        let edges = three!(i => corners[(i + 1) % 3] - corners[i]);
        let across = edges[0].cross(edges[1]);
        let least_area = (edges[0].dot(edges[0]) * edges[1].dot(edges[1])).mul_add(SLIVER, SPECK);
        let area = across.dot(across);
        let is_sound = area.simd_gt(least_area) & area.simd_lt(f32::INFINITY);
        let normal = Vectors::select(is_sound, across.unit(), Vectors([rounding.filled(0.0); 3]));
        let heights = normal.along(corners).0;
        let (low, high) = (least(heights), greatest(heights));
        let sides = three!(i => {
            let outwards = edges[i].cross(normal).unit();
            (outwards, greatest(outwards.along(corners).0) + rounding)
        });
        let thickness = (high - low).mul_add(0.5, rounding);
        Self { normal, height: (high + low) * 0.5, thickness, sides, rounding }
    }

    /// A bound from below on each one's distance from a box.
    #[inline(always)]
    pub fn gaps(&self, around: &Aabb) -> Lanes<S> {
        let simd = self.height.simd;
        let (centre, half) =
            (Vectors::splat(simd, around.centre()), Vectors::splat(simd, around.size() * 0.5));
        let beside = three!(i => {
            let (outwards, end) = self.sides[i];
            outwards.dot(centre) - outwards.abs().dot_onto(half, end)
        });
        let above = (self.normal.dot(centre) - self.height).abs();
        greatest(beside).max(above - self.normal.abs().dot_onto(half, self.thickness))
    }

    /// Bounds from below and above on the squared distance of one.
    #[inline(always)]
    fn distances(&self, lane: usize, points: Vectors<Wide<S>>) -> [Wide<S>; 2] {
        let beside = greatest(three!(i => {
            points.dot_onto(self.sides[i].0.spread_wide(lane), points.filled(-self.sides[i].1.lane(lane)))
        }));
        let height =
            points.dot_onto(self.normal.spread_wide(lane), points.filled(-self.height.lane(lane)));
        let thickness = self.thickness.lane(lane);
        let (above, outside) = ((height.abs() - thickness).max(0.0), beside.max(0.0));
        let (most, is_over) =
            (height.abs() + thickness, beside.simd_lt(-2.0 * self.rounding.lane(lane)));
        let upper = is_over.select(most * most, points.filled(f32::INFINITY));
        [above.mul_add(above, outside * outside), upper]
    }
}

/// Eight parts. A point is its box, grown by a radius.
pub struct LeafParts<S: Simd> {
    pub boxes: Aabbs<S>,
    pub radii: [Lanes<S>; 2],
    pub prisms: Option<Prisms<S>>,
}

impl<S: Simd> LeafParts<S> {
    #[inline(always)]
    pub fn distances(&self, lane: usize, points: Vectors<Wide<S>>) -> [Wide<S>; 2] {
        let of_box = squared_distances(&self.boxes, lane, points);
        let Some(prisms) = &self.prisms else { return [of_box; 2] };
        let [lower, upper] = prisms.distances(lane, points);
        [lower.max(of_box), upper]
    }

    #[inline(always)]
    pub fn slack(&self, lane: usize, slack: Slack) -> Slack {
        slack.grown(self.radii[0].lane(lane), self.radii[1].lane(lane))
    }
}

#[inline(always)]
pub fn squared_distances<S: Simd>(
    boxes: &Aabbs<S>,
    lane: usize,
    points: Vectors<Wide<S>>,
) -> Wide<S> {
    let offsets = points - points.max(boxes.min.spread_wide(lane)).min(boxes.max.spread_wide(lane));
    offsets.dot(offsets)
}
