//! The boxes of a mesh. Their extents are exact, whatever their axes.

use super::axes::{frame, leaf_axes, node_axes};
use super::leaf::{Leaf, Siblings};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Lanes, TINY};
use crate::math::{Aabb, Vectors, Wide};
use crate::memory::filled;
use crate::tree::{Aabbs, Hierarchy, OrientedBox, OrientedNode};
use crate::{three, vectorized, with_simd};
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};
use std::ops::Range;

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
    let mut fitter =
        Fitter { hierarchy, leaves, keeps_axes: root_axes.is_some(), siblings: Siblings::EMPTY };
    Ok(with_simd!(simd => {
        let whole = fitter.fit(simd, 0, height);
        let mut above = OrientedNode::default();
        above.set_axes(&Vectors::columns(simd, &root_axes.unwrap_or(whole.axes)));
        set_extents(simd, &mut above, whole.bounds, leaves, &[0, leaves.len()]);
        let root = OrientedNode::boxes::<Lanes<_>>(simd, [&above; 2], 1.0);
        OrientedBox { centre: root.centre.lane(0), axes: frame(&root.axes, 0), half: root.half.lane(0) }
    }))
}

struct Fitter<'a> {
    hierarchy: &'a mut Hierarchy,
    leaves: &'a [Leaf],
    keeps_axes: bool,
    siblings: Siblings,
}

struct Subtree {
    leaves: Range<usize>,
    bounds: Aabb,
    axes: Mat3A,
}

impl Fitter<'_> {
    fn fit<S: Simd>(&mut self, simd: S, index: usize, height: u32) -> Subtree {
        if height == 1 {
            vectorized!(simd, self.fit_lowest(simd, index))
        } else {
            vectorized!(simd, self.fit_higher(simd, index, height))
        }
    }

    /// With a leaf in each lane.
    #[inline(always)]
    fn fit_lowest<S: Simd>(&mut self, simd: S, index: usize) -> Subtree {
        let (node, oriented) =
            (&mut self.hierarchy.nodes[index], &mut self.hierarchy.oriented[index]);
        let leaves = node.first as usize..node.first as usize + node.children.len() as usize;
        let siblings = &mut self.siblings;
        siblings.take(simd, &self.leaves[leaves.clone()]);
        let mut boxes = LaneExtents::new(simd);
        siblings.for_each(
            simd,
            #[inline(always)]
            |corners| boxes.add(corners),
        );
        let bounds = node.set_lanes(boxes.in_lanes(node.children, Aabb::EMPTY));
        let mut axes = Mat3A::IDENTITY;
        if !self.keeps_axes {
            let frames = leaf_axes(simd, siblings, scale(bounds));
            oriented.set_axes(&frames);
            axes = node_axes(&frames, &self.leaves[leaves.clone()], scale(bounds), 1);
        }
        let (frames, origin) = (oriented.axes(simd), Vectors::uniform(simd, bounds.centre()));
        let (frames, mut extents) =
            (three!(i => Vectors::joined([frames[i]; 2])), LaneExtents::new(simd));
        siblings.for_each(
            simd,
            #[inline(always)]
            |corners| extents.add((corners - origin).along(&frames)),
        );
        let extents = extents.in_lanes(node.children, Aabb::point(Vec3A::ZERO));
        oriented.set_extents(bounds, extents.min, extents.max);
        Subtree { leaves, bounds, axes }
    }

    #[inline(always)]
    fn fit_higher<S: Simd>(&mut self, simd: S, index: usize, height: u32) -> Subtree {
        let node = &self.hierarchy.nodes[index];
        let (first, count) = (node.first as usize, node.children.len() as usize);
        let (mut boxes, mut axes) = ([Aabb::EMPTY; LANES], [Mat3A::IDENTITY; LANES]);
        // Where each child's leaves begin, and where the last one's end.
        let mut fences = [0; LANES + 1];
        for lane in 0..count {
            let child = self.fit(simd, first + lane, height - 1);
            (boxes[lane], axes[lane]) = (child.bounds, child.axes);
            (fences[lane], fences[lane + 1]) = (child.leaves.start, child.leaves.end);
        }
        let bounds = self.hierarchy.nodes[index].set_boxes(&boxes[..count]);
        let mut subtree =
            Subtree { leaves: fences[0]..fences[count], bounds, axes: Mat3A::IDENTITY };
        let oriented = &mut self.hierarchy.oriented[index];
        if !self.keeps_axes {
            let frames =
                three!(i => Vectors::gather(simd, #[inline(always)] |lane| axes[lane].col(i)));
            oriented.set_axes(&frames);
            subtree.axes =
                node_axes(&frames, &self.leaves[subtree.leaves.clone()], scale(bounds), height);
        }
        set_extents(simd, oriented, bounds, self.leaves, &fences[..=count]);
        subtree
    }
}

/// What brings the lengths within `bounds` to about 1.
#[inline(always)]
fn scale(bounds: Aabb) -> f32 {
    1.0 / (bounds.size().max_element() + TINY)
}

/// The box around the points of each lane, which come two at a time.
struct LaneExtents<S: Simd> {
    low: Vectors<Wide<S>>,
    high: Vectors<Wide<S>>,
}

impl<S: Simd> LaneExtents<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            low: Vectors::uniform(simd, Aabb::EMPTY.min),
            high: Vectors::uniform(simd, Aabb::EMPTY.max),
        }
    }

    #[inline(always)]
    fn add(&mut self, points: Vectors<Wide<S>>) {
        (self.low, self.high) = (points.min(self.low), points.max(self.high));
    }

    #[inline(always)]
    fn boxes(&self) -> Aabbs<S> {
        Aabbs {
            min: self.low.way(0).min(self.low.way(1)),
            max: self.high.way(0).max(self.high.way(1)),
        }
    }

    /// With `spare` in the other lanes.
    #[inline(always)]
    fn in_lanes(&self, lanes: LaneSet, spare: Aabb) -> Aabbs<S> {
        let (own, spare) = (self.boxes(), Aabbs::splat(self.low.simd(), spare));
        let is_own = SimdMask::from_bitmask(self.low.simd(), lanes.0.into());
        Aabbs {
            min: Vectors::select(is_own, own.min, spare.min),
            max: Vectors::select(is_own, own.max, spare.max),
        }
    }
}

#[inline(always)]
fn set_extents<S: Simd>(
    simd: S,
    oriented: &mut OrientedNode,
    whole: Aabb,
    leaves: &[Leaf],
    fences: &[usize],
) {
    let (frames, origin) = (oriented.axes(simd), Vectors::uniform(simd, whole.centre()));
    let mut extents = [Aabbs::splat(simd, Aabb::point(Vec3A::ZERO)); LANES];
    for (lane, ends) in fences.windows(2).enumerate() {
        let (axes, mut extent) = (three!(i => frames[i].spread_wide(lane)), LaneExtents::new(simd));
        for two in leaves[ends[0]..ends[1]].chunks(2) {
            let (first, last) = (two[0].triangles(simd), two[two.len() - 1].triangles(simd));
            three!(i => extent.add((Vectors::joined([first[i], last[i]]) - origin).along(&axes)));
        }
        extents[lane] = extent.boxes();
    }
    let extents = Aabbs::reduce_each(&extents);
    oriented.set_extents(whole, extents.min, extents.max);
}
