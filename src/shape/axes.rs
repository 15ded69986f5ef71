//! The search for the axes of oriented boxes. It affects only how well they fit.

use super::leaf::{Leaf, Siblings};
use crate::math::lanes::{LANES, LaneSet, Lanes, load, splat};
use crate::math::{Aabb, Floats, Vectors, Wide};
use crate::three;
use fearless_simd::prelude::*;
use glam::Mat3A;

/// The axis of each turn that is tried, and its step as the tangent of half the angle. Three steps of the
/// first reach 45 degrees about the normal, which is all there is.
const TURNS: [(usize, f32); 4] = [(2, 0.13), (1, 0.04), (0, 0.07), (2, 0.03)];
/// The eights of corners by which the axes of a lowest node are chosen, and of a higher one. Half as
/// many cost queries 2%.
const SAMPLES: [usize; 2] = [4, 12];
/// This share of a box's girth is added to each side, so that flat boxes still differ.
const PADDING: f32 = 1e-3;

/// A frame in each lane.
pub type Frames<L> = [Vectors<L>; 3];

#[inline(always)]
pub fn frame<L: Floats>(frames: &Frames<L>, lane: usize) -> Mat3A {
    Mat3A::from_cols(frames[0].lane(lane), frames[1].lane(lane), frames[2].lane(lane))
}

/// Frames, and the boxes that they give some points.
#[derive(Clone, Copy)]
struct Trial<L> {
    frames: Frames<L>,
    sides: Vectors<L>,
}

impl<L: Floats> Trial<L> {
    #[inline(always)]
    fn area(&self) -> L {
        let [x, y, z] = self.sides.0;
        let padding = (x + y + z) * PADDING;
        let [x, y, z] = [x + padding, y + padding, z + padding];
        x * y + y * z + z * x
    }

    /// In each lane, the one of less area.
    #[inline(always)]
    fn or_smaller(self, other: Self) -> Self {
        let is_smaller = other.area().simd_lt(self.area());
        Self {
            frames: three!(i => Vectors::select(is_smaller, other.frames[i], self.frames[i])),
            sides: Vectors::select(is_smaller, other.sides, self.sides),
        }
    }

    #[inline(always)]
    fn longest_first(self) -> Frames<L> {
        let Self { mut frames, sides: Vectors(mut sides) } = self;
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            let (a, b, is_longer) =
                (frames[first], frames[second], sides[second].simd_gt(sides[first]));
            (frames[first], frames[second]) =
                (Vectors::select(is_longer, b, a), Vectors::select(is_longer, a, b));
            (sides[first], sides[second]) =
                (sides[first].max(sides[second]), sides[first].min(sides[second]));
        }
        frames
    }

    #[inline(always)]
    fn way(&self, way: usize) -> Trial<Lanes<L::Simd>> {
        Trial { frames: three!(i => self.frames[i].way(way)), sides: self.sides.way(way) }
    }
}

/// For each leaf, the best of its own triangles' frames. `scale` brings lengths to about 1.
#[inline(always)]
pub fn leaf_axes<S: Simd>(simd: S, leaves: &Siblings, scale: f32) -> Frames<Lanes<S>> {
    // A loop of its own lets the square roots overlap.
    let mut candidates = [Vectors::columns(simd, &Mat3A::IDENTITY); LANES / 2];
    for (pair, frames) in candidates.iter_mut().enumerate() {
        let [a, b, c] = three!(i => leaves.two(simd, i, pair));
        *frames = triangle_frames([(b - a) * scale, (c - b) * scale, (a - c) * scale]);
    }
    let mut best =
        Trial { frames: candidates[0], sides: Vectors([Wide::splat(simd, f32::INFINITY); 3]) };
    for frames in &candidates {
        let (mut low, mut high) =
            (Vectors::uniform(simd, Aabb::EMPTY.min), Vectors::uniform(simd, Aabb::EMPTY.max));
        for corner in 0..3 {
            for triangle in 0..LANES {
                let places = Vectors::joined([leaves.one(simd, corner, triangle); 2]).along(frames);
                (low, high) = (places.min(low), places.max(high));
            }
        }
        best = best.or_smaller(Trial { frames: *frames, sides: (high - low) * scale });
    }
    best.way(0).or_smaller(best.way(1)).longest_first()
}

/// Each triangle's normal and middle-length edge, which is a side where two triangles make a rectangle.
#[inline(always)]
fn triangle_frames<L: Floats>(edges: [Vectors<L>; 3]) -> Frames<L> {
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
pub fn node_axes<S: Simd>(
    candidates: &Frames<Lanes<S>>,
    leaves: &[Leaf],
    scale: f32,
    height: u32,
) -> Mat3A {
    let simd = candidates[0].simd();
    let mut sample = [[0.0; 3]; SAMPLES[1] * LANES];
    let sample = &mut sample[..SAMPLES[usize::from(height > 1)] * LANES];
    let stride = ((leaves.len() * LANES) << 8) / sample.len();
    for (number, point) in sample.iter_mut().enumerate() {
        let slot = (number * stride + stride / 2) >> 8;
        *point = three!(i => leaves[slot / LANES].corners[number % 3][i][slot % LANES]);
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
fn smallest<S: Simd>(frames: &Frames<Lanes<S>>, points: &[[f32; 3]], scale: f32) -> Mat3A {
    let simd = frames[0].simd();
    // Two points at a time, one in each way.
    let both: Frames<Wide<S>> = three!(i => Vectors::joined([frames[i]; 2]));
    let (mut low, mut high) =
        (Vectors::uniform(simd, Aabb::EMPTY.min), Vectors::uniform(simd, Aabb::EMPTY.max));
    for [first, second] in points.as_chunks().0 {
        let places = Vectors(three!(i => splat(simd, first[i]).combine(splat(simd, second[i]))))
            .along(&both);
        (low, high) = (places.min(low), places.max(high));
    }
    let sides = (high.way(0).max(high.way(1)) - low.way(0).min(low.way(1))) * scale;
    let trial = Trial { frames: *frames, sides };
    frame(&trial.longest_first(), LaneSet::first(LANES).take_least(trial.area()))
}
