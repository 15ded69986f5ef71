//! The boxes of a mesh. Axes are searched for, eight candidates at a time; extents are exact.

use super::mesh::Leaf;
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::{LANES, LaneSet, Lanes, TINY, Vectors, load, splat};
use crate::memory::filled;
use crate::tree::{Aabbs, Hierarchy, TurnedBox, TurnedNode};
use crate::{three, vectorized, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};
use std::ops::Range;

/// Eight frames.
type Frames<S> = [Vectors<S>; 3];

/// Fits all boxes and returns the root's. With `root_axes`, every box keeps its axes.
pub fn fit(
    hierarchy: &mut Hierarchy,
    leaves: &[Leaf],
    root_axes: Option<Mat3A>,
) -> Result<TurnedBox> {
    if root_axes.is_none() {
        hierarchy.turned = filled(TurnedNode::default(), hierarchy.nodes.len())?;
    }
    let height = hierarchy.height;
    let mut fitter = Fitter { hierarchy, leaves, keeps_axes: root_axes.is_some() };
    Ok(with_simd!(simd => {
        let whole = fitter.fit_node(simd, 0, height);
        let axes = root_axes.unwrap_or(whole.axes);
        let mut above = TurnedNode::default();
        above.set_axes(&Vectors::columns(simd, &axes));
        set_extents(simd, &mut above, whole.bounds, leaves, &[whole]);
        let root = above.boxes(simd, 1.0);
        TurnedBox { centre: root.centre.lane(0), axes: frame(&root.axes, 0), half: root.half.lane(0) }
    }))
}

struct Fitter<'a> {
    hierarchy: &'a mut Hierarchy,
    leaves: &'a [Leaf],
    keeps_axes: bool,
}

struct Subtree {
    leaves: Range<usize>,
    bounds: Aabb,
    axes: Mat3A,
}

impl Fitter<'_> {
    fn fit_node<S: Simd>(&mut self, simd: S, index: usize, height: u32) -> Subtree {
        vectorized!(simd, {
            let node = self.hierarchy.nodes[index];
            let mut children = ArrayVec::<Subtree, LANES>::new();
            let mut boxes = ArrayVec::<Aabb, LANES>::new();
            for lane in node.children {
                let child = node.first as usize + lane;
                children.push(if height == 1 {
                    self.fit_leaf(simd, child)
                } else {
                    self.fit_node(simd, child, height - 1)
                });
                boxes.push(children[lane].bounds);
            }
            let bounds = self.hierarchy.nodes[index].set_boxes(&boxes);
            let leaves = children[0].leaves.start..children[children.len() - 1].leaves.end;
            let turned = &mut self.hierarchy.turned[index];
            let mut axes = Mat3A::IDENTITY;
            if !self.keeps_axes {
                let mut frames = Vectors::columns(simd, &Mat3A::IDENTITY);
                for (lane, child) in children.iter().enumerate() {
                    frames = three!(i => frames[i].with_lane(lane, child.axes.col(i)));
                }
                turned.set_axes(&frames);
                axes = best_axes(&frames, &self.leaves[leaves.clone()], bounds, height);
            }
            set_extents(simd, turned, bounds, self.leaves, &children);
            Subtree { leaves, bounds, axes }
        })
    }

    #[inline(always)]
    fn fit_leaf<S: Simd>(&self, simd: S, index: usize) -> Subtree {
        let leaves = index..index + 1;
        let [a, b, c] = three!(i => Vectors::load(simd, &self.leaves[index].corners[i]));
        let bounds = Aabbs { min: a.min(b).min(c), max: a.max(b).max(c) }.reduce();
        if self.keeps_axes {
            return Subtree { leaves, bounds, axes: Mat3A::IDENTITY };
        }
        let scale = unit_scale(bounds);
        let frames = triangle_frames([(b - a) * scale, (c - b) * scale, (a - c) * scale]);
        Subtree {
            axes: best_axes(&frames, &self.leaves[leaves.clone()], bounds, 0),
            leaves,
            bounds,
        }
    }
}

#[inline(always)]
fn frame<S: Simd>(frames: &Frames<S>, lane: usize) -> Mat3A {
    Mat3A::from_cols(frames[0].lane(lane), frames[1].lane(lane), frames[2].lane(lane))
}

#[inline(always)]
fn unit_scale(bounds: Aabb) -> f32 {
    1.0 / (bounds.size().max_element() + TINY)
}

#[inline(always)]
fn set_extents<S: Simd>(
    simd: S,
    turned: &mut TurnedNode,
    whole: Aabb,
    leaves: &[Leaf],
    children: &[Subtree],
) {
    let frames = turned.axes(simd);
    let origin = Vectors::splat(simd, whole.centre());
    let zero = Vectors::splat(simd, Vec3A::ZERO);
    let (mut low, mut high) = (zero, zero);
    for (lane, child) in children.iter().enumerate() {
        let axes = three!(i => frames[i].spread(lane));
        let mut extent = Aabbs::splat(simd, Aabb::EMPTY);
        for leaf in &leaves[child.leaves.clone()] {
            let [a, b, c] =
                three!(i => (Vectors::load(simd, &leaf.corners[i]) - origin).along(&axes));
            extent = Aabbs {
                min: extent.min.min(a.min(b).min(c)),
                max: extent.max.max(a.max(b).max(c)),
            };
        }
        let extent = extent.reduce();
        (low, high) = (low.with_lane(lane, extent.min), high.with_lane(lane, extent.max));
    }
    turned.set_extents(whole, low, high);
}

/// Each triangle's normal and middle-length edge, which is a side where two triangles make a rectangle.
#[inline(always)]
fn triangle_frames<S: Simd>(edges: [Vectors<S>; 3]) -> Frames<S> {
    let [first, second, third] = three!(i => edges[i].dot(edges[i]));
    let (over_second, over_third) = (first.simd_gt(second), first.simd_gt(third));
    let other = Vectors::select(over_second ^ second.simd_gt(third), edges[2], edges[1]);
    let along = Vectors::select(over_second ^ over_third, edges[0], other).unit();
    let across = edges[0].cross(edges[1]).unit().cross(along);
    let is_sound = across.dot(across).simd_gt(0.5);
    let across = across.unit();
    let (frames, identity) =
        ([along, across, along.cross(across)], Vectors::columns(along.simd(), &Mat3A::IDENTITY));
    three!(i => Vectors::select(is_sound, frames[i], identity[i]))
}

/// The best of `candidates`, improved by turning it. Higher nodes are few, and get more turns.
#[inline(always)]
fn best_axes<S: Simd>(candidates: &Frames<S>, leaves: &[Leaf], bounds: Aabb, height: u32) -> Mat3A {
    let simd = candidates[0].simd();
    let mut best = smallest(candidates, leaves, bounds);
    let turns: &[(usize, f32)] = match height {
        0 => &[],
        1 => &[(2, 0.13)],
        _ => &[(2, 0.13), (1, 0.04), (0, 0.07), (2, 0.03)],
    };
    for &(axis, step) in turns {
        // Tangents of the half-angles. The last lane is given to the mesh's own axes.
        let tangent = load(simd, &[0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 0.0]) * step;
        let inverse = splat(simd, 1.0) / (tangent * tangent + 1.0);
        let (sine, cosine) = (tangent * inverse * 2.0, inverse * 2.0 - 1.0);
        let [kept, first, second] = three!(i => Vectors::splat(simd, best.col((axis + i) % 3)));
        let turned = [kept, first * cosine + second * sine, second * cosine - first * sine];
        best = smallest(
            &three!(i => turned[i].with_lane(LANES - 1, Mat3A::IDENTITY.col(i))),
            leaves,
            bounds,
        );
    }
    best
}

/// The frame that gives a sample of the triangles the box of least area, longest side first.
#[inline(always)]
fn smallest<S: Simd>(frames: &Frames<S>, leaves: &[Leaf], bounds: Aabb) -> Mat3A {
    let simd = frames[0].simd();
    let mut extent = Aabbs::splat(simd, Aabb::EMPTY);
    let slots = leaves.len() * LANES;
    let stride = (slots / 40) | 1;
    for slot in (stride / 2..slots).step_by(stride) {
        for corner in &leaves[slot / LANES].corners {
            let point = Vectors(three!(i => splat(simd, corner[i][slot % LANES]))).along(frames);
            extent = Aabbs { min: extent.min.min(point), max: extent.max.max(point) };
        }
    }
    let sides = (extent.max - extent.min) * unit_scale(bounds);
    let [x, y, z]: [Lanes<S>; 3] = three!(i => sides.0[i] + 1e-3);
    let lane = LaneSet::first(LANES).take_least(x * y + y * z + z * x);
    let (sides, axes) = (sides.lane(lane), frame(frames, lane));
    let longest = sides.max_position();
    let (next, last) = ((longest + 1) % 3, (longest + 2) % 3);
    let (middle, thinnest) = if sides[next] >= sides[last] { (next, last) } else { (last, next) };
    Mat3A::from_cols(axes.col(longest), axes.col(middle), axes.col(thinnest))
}
