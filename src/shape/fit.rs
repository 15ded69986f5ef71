//! The boxes of a mesh. Axes are searched for, eight candidates at a time; extents are exact.

use super::leaf::Leaf;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Lanes, TINY, load, splat};
use crate::math::{Aabb, Arrangement, Floats, Vectors, Wide};
use crate::memory::filled;
use crate::tree::{Aabbs, Hierarchy, OrientedBox, OrientedNode};
use crate::{three, vectorized, with_simd};
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};
use std::ops::Range;

/// The axis of each turn that is tried, and its step as the tangent of half the angle. Three steps of the
/// first reach 45 degrees about the normal, which is all there is. They affect only the fit.
const TURNS: [(usize, f32); 4] = [(2, 0.13), (1, 0.04), (0, 0.07), (2, 0.03)];
/// This share of a box's girth is added to each side, so that flat boxes still differ.
const PADDING: f32 = 1e-3;

/// Eight frames.
type Frames<S> = [Vectors<Lanes<S>>; 3];

/// Fits all boxes and returns the root's. With `root_axes`, every box keeps its axes.
pub fn fit(
    hierarchy: &mut Hierarchy,
    leaves: &[Leaf],
    root_axes: Option<Mat3A>,
) -> Result<OrientedBox> {
    if root_axes.is_none() {
        hierarchy.oriented = filled(OrientedNode::default(), hierarchy.nodes.len())?;
    }
    let height = hierarchy.height;
    let mut fitter = Fitter { hierarchy, leaves, keeps_axes: root_axes.is_some() };
    Ok(with_simd!(simd => {
        let whole = fitter.fit_node(simd, 0, height);
        let mut above = OrientedNode::default();
        above.set_axes(&Vectors::columns(simd, &root_axes.unwrap_or(whole.axes)));
        set_extents(simd, &mut above, whole.boxes.reduce(), leaves, &[0, leaves.len()]);
        let root = OrientedNode::boxes(simd, [&above; 2], 1.0);
        OrientedBox { centre: root.centre.lane(0), axes: frame(&root.axes, 0), half: root.half.lane(0) }
    }))
}

struct Fitter<'a> {
    hierarchy: &'a mut Hierarchy,
    leaves: &'a [Leaf],
    keeps_axes: bool,
}

struct Subtree<S: Simd> {
    leaves: Range<usize>,
    /// Those of its children.
    boxes: Aabbs<S>,
    axes: Mat3A,
}

impl Fitter<'_> {
    fn fit_node<S: Simd>(&mut self, simd: S, index: usize, height: u32) -> Subtree<S> {
        vectorized!(simd, {
            let node = &self.hierarchy.nodes[index];
            let (first, count) = (node.first as usize, node.children.len() as usize);
            let mut boxes = [Aabbs::splat(simd, Aabb::EMPTY); LANES];
            let mut axes = [Mat3A::IDENTITY; LANES];
            // Where each child's leaves begin, and where the last one's end.
            let mut fences = [0; LANES + 1];
            for lane in 0..count {
                if height == 1 {
                    let [a, b, c] = self.leaves[first + lane].triangles(simd);
                    boxes[lane] = Aabbs::point(a).with(b).with(c);
                    (fences[lane], fences[lane + 1]) = (first + lane, first + lane + 1);
                } else {
                    let child = self.fit_node(simd, first + lane, height - 1);
                    (boxes[lane], axes[lane]) = (child.boxes, child.axes);
                    (fences[lane], fences[lane + 1]) = (child.leaves.start, child.leaves.end);
                }
            }
            let boxes = Aabbs::reduce_each(&boxes);
            let whole = self.hierarchy.nodes[index].set_lanes(boxes);
            let mut subtree =
                Subtree { leaves: fences[0]..fences[count], boxes, axes: Mat3A::IDENTITY };
            let oriented = &mut self.hierarchy.oriented[index];
            if !self.keeps_axes {
                let leaves = &self.leaves[subtree.leaves.clone()];
                let scale = 1.0 / (whole.size().max_element() + TINY);
                if height == 1 {
                    leaf_axes(simd, leaves, scale, &mut axes);
                }
                let frames =
                    three!(i => Vectors::gather(simd, #[inline(always)] |lane| axes[lane].col(i)));
                oriented.set_axes(&frames);
                subtree.axes = best_axes(&frames, leaves, scale, height);
            }
            set_extents(simd, oriented, whole, self.leaves, &fences[..=count]);
            subtree
        })
    }
}

#[inline(always)]
fn frame<S: Simd>(frames: &Frames<S>, lane: usize) -> Mat3A {
    Mat3A::from_cols(frames[0].lane(lane), frames[1].lane(lane), frames[2].lane(lane))
}

#[inline(always)]
fn set_extents<S: Simd>(
    simd: S,
    oriented: &mut OrientedNode,
    whole: Aabb,
    leaves: &[Leaf],
    fences: &[usize],
) {
    let frames = oriented.axes(simd);
    let origin = Vectors::splat(simd, whole.centre());
    let mut extents = [Aabbs::splat(simd, Aabb::point(Vec3A::ZERO)); LANES];
    for (lane, ends) in fences.windows(2).enumerate() {
        let axes = three!(i => frames[i].rearranged(Arrangement::Spread(lane)));
        let mut extent = Aabbs::splat(simd, Aabb::EMPTY);
        for leaf in &leaves[ends[0]..ends[1]] {
            for corner in leaf.triangles(simd) {
                extent = extent.with((corner - origin).along(&axes));
            }
        }
        extents[lane] = extent;
    }
    let extents = Aabbs::reduce_each(&extents);
    oriented.set_extents(whole, extents.min, extents.max);
}

/// For each leaf, the best of its own triangles' frames.
#[inline(always)]
fn leaf_axes<S: Simd>(simd: S, leaves: &[Leaf], scale: f32, axes: &mut [Mat3A; LANES]) {
    // A loop of its own lets the leaves' square roots overlap.
    let mut candidates = [Vectors::columns(simd, &Mat3A::IDENTITY); LANES];
    for (frames, leaf) in candidates.iter_mut().zip(leaves) {
        let [a, b, c] = leaf.triangles(simd);
        *frames = triangle_frames([(b - a) * scale, (c - b) * scale, (a - c) * scale]);
    }
    for ((axes, frames), leaf) in axes.iter_mut().zip(&candidates).zip(leaves) {
        *axes = smallest(frames, &leaf.corners, scale);
    }
}

/// Each triangle's normal and middle-length edge, which is a side where two triangles make a rectangle.
#[inline(always)]
fn triangle_frames<S: Simd>(edges: [Vectors<Lanes<S>>; 3]) -> Frames<S> {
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

/// The best of `candidates` for a sample of the corners. Higher nodes are few, so they get a larger
/// sample, and the frame is improved by turning it.
#[inline(always)]
fn best_axes<S: Simd>(candidates: &Frames<S>, leaves: &[Leaf], scale: f32, height: u32) -> Mat3A {
    let simd = candidates[0].simd();
    let mut sample = [[[0.0; LANES]; 3]; 12];
    let sample = &mut sample[..if height == 1 { 4 } else { 12 }];
    let count = sample.len() * LANES;
    let stride = ((leaves.len() * LANES) << 8) / count;
    for point in 0..count {
        let slot = (point * stride + stride / 2) >> 8;
        let corner = &leaves[slot / LANES].corners[point % 3];
        for (coordinates, source) in sample[point / LANES].iter_mut().zip(corner) {
            coordinates[point % LANES] = source[slot % LANES];
        }
    }
    let mut best = smallest(candidates, sample, scale);
    if height == 1 {
        return best;
    }
    for (axis, step) in TURNS {
        // Tangents of the half-angles. The last lane is given to the mesh's own axes.
        let tangent = load(simd, &[0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 0.0]) * step;
        let inverse = splat(simd, 1.0) / (tangent * tangent + 1.0);
        let (sine, cosine) = (tangent * inverse * 2.0, inverse * 2.0 - 1.0);
        let [kept, first, second] = three!(i => Vectors::splat(simd, best.col((axis + i) % 3)));
        let rotated = [kept, first * cosine + second * sine, second * cosine - first * sine];
        let frames = three!(i => rotated[i].with_lane(LANES - 1, Mat3A::IDENTITY.col(i)));
        best = smallest(&frames, sample, scale);
    }
    best
}

/// The frame that gives the points the box of least area, longest side first.
#[inline(always)]
fn smallest<S: Simd>(frames: &Frames<S>, points: &[[[f32; LANES]; 3]], scale: f32) -> Mat3A {
    let simd = frames[0].simd();
    // Two points at a time, one in each way.
    let both: [Vectors<Wide<S>>; 3] = three!(i => Vectors::joined([frames[i]; 2]));
    let (mut low, mut high) =
        (Vectors::uniform(simd, Aabb::EMPTY.min), Vectors::uniform(simd, Aabb::EMPTY.max));
    for rows in points {
        for lane in (0..LANES).step_by(2) {
            let pair = [Vectors::picked(simd, rows, lane), Vectors::picked(simd, rows, lane + 1)];
            let places = Vectors::joined(pair).along(&both);
            (low, high) = (places.min(low), places.max(high));
        }
    }
    let sides = Vectors(three!(i => {
        high.0[i].way(0).max(high.0[i].way(1)) - low.0[i].way(0).min(low.0[i].way(1))
    })) * scale;
    let padding = (sides.0[0] + sides.0[1] + sides.0[2]) * PADDING;
    let [x, y, z]: [Lanes<S>; 3] = three!(i => sides.0[i] + padding);
    let lane = LaneSet::first(LANES).take_least(x * y + y * z + z * x);
    let [x, y, z] = sides.lane(lane).to_array();
    let (y_over_x, z_over_x, z_over_y) =
        (usize::from(y > x), usize::from(z > x), usize::from(z > y));
    let mut axes = [Vec3A::ZERO; 3];
    axes[y_over_x + z_over_x] = frames[0].lane(lane);
    axes[1 - y_over_x + z_over_y] = frames[1].lane(lane);
    axes[2 - z_over_x - z_over_y] = frames[2].lane(lane);
    Mat3A::from_cols(axes[0], axes[1], axes[2])
}
