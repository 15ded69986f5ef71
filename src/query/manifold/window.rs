//! The parts of a tree that may hold a corner of a flat area.

use super::facet::WAYS;
use crate::math::lanes::{LANES, LaneSet, Lanes, greatest, least, splat};
use crate::math::{Pose, Vectors};
use crate::shape::{Leaves, Tree};
use crate::tree::{Boxes, OrientedNode, SLACK, search};
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use std::cell::Cell;
use std::ops::ControlFlow;

use super::survey::FLAT_SLOPE;

/// A point's score for a way is how far it goes that way, times the flat slope, less how far it is
/// set back. So the best is the outermost point at which the surface is still flat.
pub type Scores = [f64; WAYS];

/// A prism, with heights and extents that count from a point.
#[derive(Clone, Copy)]
pub struct ContactWindow {
    pub origin: DVec3,
    /// The way in which points are set back, and the least and the most that they may be.
    pub back: DVec3,
    pub depths: [f64; 2],
    /// Across `back`. The second half are the opposites of the first.
    pub ways: [DVec3; WAYS],
    /// How far it goes each way.
    pub extents: [f64; WAYS],
    /// A part may score this much more than its points do, but before its depth no more than `most`.
    pub bonus: f64,
    pub most: Scores,
    /// Between a triangle's normal and `back`.
    pub least_cosine: f32,
}

/// The least and the greatest along an axis.
type Projection<S> = [Lanes<S>; 2];

impl ContactWindow {
    /// In the frame that has this pose.
    pub fn within(&self, pose: &Pose) -> Self {
        let (origin, back) = (pose.unapply(self.origin), pose.unrotate(self.back));
        Self { origin, back, ways: self.ways.map(|way| pose.unrotate(way)), ..*self }
    }

    /// Visits the slots whose parts may beat a score of `best`, which `visit` raises.
    pub fn visit(&self, tree: &Tree, best: &Cell<Scores>, visit: &mut dyn FnMut(u32)) {
        if tree.hierarchy.height == 0 {
            return visit(0);
        }
        let origin = (self.origin - tree.origin).as_vec3a();
        let slack = (SLACK * tree.span) as f32;
        let _ = with_simd!(simd => search(
            simd,
            &tree.hierarchy,
            f32::MIN_POSITIVE,
            #[inline(always)]
            |node, boxes| {
                let mut boxes = match tree.hierarchy.oriented.get(node as usize) {
                    Some(oriented) => OrientedNode::boxes(simd, [oriented; 2], 1.0),
                    None => Boxes::aligned((boxes.max + boxes.min) * 0.5, (boxes.max - boxes.min) * 0.5, splat(simd, 0.0)),
                };
                boxes.centre = boxes.centre - Vectors::splat(simd, origin);
                self.shortfalls(best, slack, #[inline(always)] |axis| {
                    let axis = Vectors::splat(simd, axis);
                    let (middle, reach) = (boxes.centre.dot(axis), boxes.reach(axis));
                    [middle - reach, middle + reach]
                })
            },
            #[inline(always)]
            |leaf, _| {
                let lanes = match tree.leaves() {
                    Some(Leaves::Triangles(mesh)) => {
                        let corners = mesh.corners(simd, leaf);
                        let corners = crate::three!(i => corners[i] - Vectors::splat(simd, origin));
                        self.triangles(mesh.lanes(leaf), &corners, best, slack)
                    }
                    _ => tree.leaf_lanes(leaf),
                };
                lanes.for_each(|lane| visit(leaf * LANES as u32 + lane as u32));
                ControlFlow::Continue(f32::MIN_POSITIVE)
            },
        ));
    }

    #[inline(always)]
    fn triangles<S: Simd>(
        &self,
        lanes: LaneSet,
        corners: &[Vectors<Lanes<S>>; 3],
        best: &Cell<Scores>,
        slack: f32,
    ) -> LaneSet {
        let simd = corners[0].simd();
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let facing = normal.dot(Vectors::splat(simd, self.back.as_vec3a())).abs();
        let shortfalls = self.shortfalls(
            best,
            slack,
            #[inline(always)]
            |axis| {
                let heights = Vectors::splat(simd, axis).along(corners).0;
                [least(heights), greatest(heights)]
            },
        );
        lanes.within(shortfalls.max(normal.length() * self.least_cosine - facing), 0.0)
    }

    /// Positive for what is outside the window, or can beat no score.
    #[inline(always)]
    fn shortfalls<S: Simd>(
        &self,
        best: &Cell<Scores>,
        slack: f32,
        span: impl Fn(Vec3A) -> Projection<S>,
    ) -> Lanes<S> {
        let ([front, back], best) = (span(self.back.as_vec3a()), best.get());
        let mut outside = (front - self.depths[1] as f32).max(-back + self.depths[0] as f32);
        let mut gain = splat(front.simd, f32::NEG_INFINITY);
        for way in 0..WAYS / 2 {
            let [low, high] = span(self.ways[way].as_vec3a());
            for (way, near, far) in [(way, low, high), (way + WAYS / 2, -high, -low)] {
                let score =
                    (far * FLAT_SLOPE as f32 + self.bonus as f32).min(self.most[way] as f32);
                outside = outside.max(near - self.extents[way] as f32);
                gain = gain.max(score - best[way] as f32);
            }
        }
        outside.simd_gt(slack).select(outside, front.max(self.depths[0] as f32) - gain)
    }
}
