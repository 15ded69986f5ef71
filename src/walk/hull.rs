//! Whole bodies as turned boxes in the world, so that a broad phase tests one against eight.

use super::Drift;
use super::bounds::{SURE, SeenBoxes, Solid};
use super::frame::SLACK;
use super::swept::Passage;
use crate::convex::Form;
use crate::math::lanes::{LANES, LaneSet, Lanes, Vectors, load};
use crate::math::{Aabb, Pose};
use crate::shape::{Shape, Tree};
use crate::three;
use crate::tree::{Aabbs, Boxes, TurnedBox};
use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};

/// The body stays within `radius` of the box as that slides both ways along `travel`.
#[derive(Clone, Copy, Debug)]
pub struct Hull {
    turned: TurnedBox,
    radius: f32,
    travel: Vec3A,
    pub bounds: Aabb,
}

impl Hull {
    #[inline(always)]
    pub fn new(tree: &Tree, pose: &Pose, padding: f64, drift: Option<&Drift>) -> Self {
        let centre = pose.apply(tree.origin + tree.root.centre.as_dvec3());
        let mut radius = padding
            + if let Shape::Primitive(primitive) = &tree.shape { primitive.radius } else { 0.0 };
        let mut travel = Vec3A::ZERO;
        if let Some(drift) = drift.filter(|_| !tree.is_unbounded()) {
            travel = (drift.velocity_at(centre) * drift.half).as_vec3a();
            radius += drift.bend()
                + drift.angular.length() * drift.half * f64::from(tree.root.half.length());
        }
        let axes = Mat3A::from(pose.rotation.as_mat3()) * tree.root.axes;
        let turned = TurnedBox { centre: centre.as_vec3a(), axes, half: tree.root.half };
        let size =
            (turned.centre.abs() + travel.abs()).max_element() + (2.0 * tree.span + radius) as f32;
        let radius = (radius + 1e-14 * tree.reach) as f32 + SLACK as f32 * size + f32::MIN_POSITIVE;
        let radius = if tree.is_unbounded() { f32::INFINITY } else { radius };
        let half = axes.abs() * turned.half + travel.abs() + radius;
        Self {
            turned,
            radius,
            travel,
            bounds: Aabb { min: turned.centre - half, max: turned.centre + half },
        }
    }
}

/// Up to eight hulls.
#[derive(Clone, Copy, Default)]
pub struct Hulls {
    min: [[f32; LANES]; 3],
    max: [[f32; LANES]; 3],
    centre: [[f32; LANES]; 3],
    axes: [[[f32; LANES]; 3]; 3],
    half: [[f32; LANES]; 3],
    travel: [[f32; LANES]; 3],
    radius: [f32; LANES],
}

#[inline(always)]
fn set(rows: &mut [[f32; LANES]; 3], lane: usize, value: Vec3A) {
    three!(i => rows[i][lane % LANES] = value[i]);
}

#[inline(always)]
fn get(rows: &[[f32; LANES]; 3], lane: usize) -> Vec3A {
    Vec3A::from_array(three!(i => rows[i][lane % LANES]))
}

impl Hulls {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, hull: &Hull) {
        set(&mut self.min, lane, hull.bounds.min);
        set(&mut self.max, lane, hull.bounds.max);
        set(&mut self.centre, lane, hull.turned.centre);
        three!(i => set(&mut self.axes[i], lane, hull.turned.axes.col(i)));
        set(&mut self.half, lane, hull.turned.half);
        set(&mut self.travel, lane, hull.travel);
        self.radius[lane % LANES] = hull.radius;
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Hull {
        let [x, y, z] = three!(i => get(&self.axes[i], lane));
        Hull {
            turned: TurnedBox {
                centre: get(&self.centre, lane),
                axes: Mat3A::from_cols(x, y, z),
                half: get(&self.half, lane),
            },
            radius: self.radius[lane % LANES],
            travel: get(&self.travel, lane),
            bounds: Aabb { min: get(&self.min, lane), max: get(&self.max, lane) },
        }
    }

    /// Those of `live` whose axis-aligned boxes may be within `cutoff` of `bounds`.
    #[inline(always)]
    pub fn near<S: Simd>(&self, bounds: &Aabbs<S>, live: LaneSet, cutoff: f32) -> LaneSet {
        let simd = bounds.min.simd();
        let boxes =
            Aabbs { min: Vectors::load(simd, &self.min), max: Vectors::load(simd, &self.max) };
        live.within(bounds.distances(&boxes, false), cutoff)
    }

    /// Lower bounds on the distances to `one`; if any of them `travels`, only against `cutoff`.
    #[inline(always)]
    pub fn gaps<S: Simd>(&self, simd: S, one: &Hull, travels: bool, cutoff: f32) -> Lanes<S> {
        let single = Boxes::splat(simd, &one.turned, one.radius);
        let boxes = Boxes {
            centre: Vectors::load(simd, &self.centre),
            axes: three!(i => Vectors::load(simd, &self.axes[i])),
            half: Vectors::load(simd, &self.half),
            radius: load(simd, &self.radius),
        };
        if travels {
            let travel = Vectors::load(simd, &self.travel) - Vectors::splat(simd, one.travel);
            let passage = Passage {
                travel,
                turn: Vectors::splat(simd, Vec3A::ZERO),
                one_moves: false,
                cutoff,
                is_round: false,
            };
            return passage.boxes(&single, Form::Box, &boxes);
        }
        let (seen, solid) =
            (SeenBoxes::new(&single, &boxes), Solid { form: Form::Box, half: single.half });
        let gaps = if cutoff > 0.0 { seen.gaps(solid) } else { seen.overlaps(solid.half) };
        gaps * SURE - (single.radius + boxes.radius)
    }
}
