//! A ball on its way down the tree of a mesh or a cloud.

use super::instants::Track;
use super::leaf::{LeafParts, Prisms, squared_distances};
use super::placement::Lanes16;
use crate::math::lanes::{LANES, LaneSet, Lanes, greatest, load};
use crate::math::rounding::FEW;
use crate::math::{Aabb, Floats, Vectors, Wide};
use crate::shape::{Leaves, Tree};
use crate::tree::{Aabbs, MAX_HEIGHT, Nodes};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use std::ops::ControlFlow;

/// Where along its track a ball is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    /// It has one place.
    Still,
    /// That can find hits, but proves nothing.
    Instants,
    Chords,
}

/// Each rounding is that of the node or leaf in hand.
pub struct BallDescent<'t, S: Simd> {
    tree: &'t Tree,
    pub track: Track<S>,
    around: Aabb,
    radius: f32,
    coverage: Coverage,
    /// Indices and heights.
    stack: ArrayVec<(u32, u32), { LANES * MAX_HEIGHT }>,
}

impl<'t, S: Simd> BallDescent<'t, S> {
    #[inline(always)]
    pub fn new(tree: &'t Tree, points: Vectors<Wide<S>>, radius: f32, coverage: Coverage) -> Self {
        let mut stack = ArrayVec::new();
        stack.extend(tree.hierarchy.root());
        Self {
            tree,
            track: Track::new(points),
            around: if coverage == Coverage::Still {
                Aabb::point(points.lane(0))
            } else {
                points.around()
            },
            radius,
            coverage,
            stack,
        }
    }

    #[inline(always)]
    fn within(&self, lanes: LaneSet, boxes: &Aabbs<S>, radii: Lanes<S>) -> LaneSet {
        let own = Aabbs::splat(radii.simd, self.around);
        let gaps = (boxes.min - own.max).max(own.min - boxes.max).positive();
        lanes.within(gaps.dot(gaps) - radii * radii, 0.0)
    }

    /// The next leaf that it may reach, with the lanes of its parts that it may. It breaks at a
    /// node that it may reach whose sides are all under `smallest`.
    #[inline(always)]
    pub fn next(
        &mut self,
        live: Lanes16,
        smallest: f32,
    ) -> ControlFlow<(), Option<(u32, LaneSet, LeafParts<S>)>> {
        let simd = self.track.points.simd();
        while let Some((index, height)) = self.stack.pop() {
            if height == 0 {
                let (lanes, leaf) = self.leaf(index);
                if !lanes.is_empty() {
                    return ControlFlow::Continue(Some((index * LANES as u32, lanes, leaf)));
                }
                continue;
            }
            let node = &self.tree.hierarchy.nodes[index as usize];
            let (boxes, radius) = (node.boxes(simd), self.radius + FEW * node.reach());
            let mut near = self.within(node.children, &boxes, Lanes::splat(simd, radius));
            for lane in if self.coverage == Coverage::Still { LaneSet(0) } else { near } {
                let squared = squared_distances(&boxes, lane, self.track.points);
                let open = if self.coverage == Coverage::Chords {
                    self.track.open(squared, radius)
                } else {
                    squared.simd_lt(radius * radius).to_bitmask() as Lanes16
                };
                near.0 ^= u8::from(open & live == 0) << lane;
            }
            if near.is_empty() {
                continue;
            }
            if smallest > 0.0
                && !near.within(greatest((boxes.max - boxes.min).0), smallest).is_empty()
            {
                return ControlFlow::Break(());
            }
            // The child that is most in the way goes first, since a hit ends the search.
            let offsets =
                boxes.min + boxes.max - Vectors::splat(simd, self.around.min + self.around.max);
            let first = near.take_least(offsets.dot(offsets));
            for lane in near.chain([first]) {
                self.stack.push((node.first + lane as u32, height - 1));
            }
        }
        ControlFlow::Continue(None)
    }

    #[inline(always)]
    fn leaf(&self, index: u32) -> (LaneSet, LeafParts<S>) {
        let simd = self.track.points.simd();
        match self.tree.leaves() {
            Some(Leaves::Triangles(mesh)) => {
                let corners = mesh.corners(simd, index);
                let boxes = Aabbs::point(corners[0]).with(corners[1]).with(corners[2]);
                let rounding = greatest(boxes.max.max(-boxes.min).0) * FEW;
                let mut lanes = self.within(mesh.lanes(index), &boxes, rounding + self.radius);
                let mut leaf = LeafParts { boxes, radii: [rounding, -rounding], prisms: None };
                if !lanes.is_empty() {
                    let prisms = Prisms::new(&corners, rounding);
                    lanes = lanes.within(prisms.gaps(&self.around), self.radius);
                    leaf.prisms = Some(prisms);
                }
                (lanes, leaf)
            }
            Some(Leaves::Elements(cloud)) => {
                let points = &cloud.leaves[index as usize];
                let (centres, sizes) =
                    (Vectors::load(simd, &points.centres), load(simd, &points.radii));
                let zero = sizes.filled(0.0);
                let (half, radii) = if cloud.is_cubes { (sizes, zero) } else { (zero, sizes) };
                let boxes =
                    Aabbs { min: centres - Vectors([half; 3]), max: centres + Vectors([half; 3]) };
                let radii = [sizes.mul_add(FEW, radii), sizes.mul_add(-FEW, radii)];
                (
                    self.within(points.lanes, &boxes, radii[0] + self.radius),
                    LeafParts { boxes, radii, prisms: None },
                )
            }
            None => unreachable!("only meshes and clouds have leaves"),
        }
    }
}
