//! Whole bodies as turned boxes in the world, so that a broad phase tests eight pairs at once.

use super::Twist;
use super::bounds::{SURE, SeenBoxes, Solid};
use super::frame::SLACK;
use super::swept::Passage;
use crate::convex::Form;
use crate::math::lanes::{LANES, Lanes, transposed_wide};
use crate::math::{Aabb, Affine, Vectors, narrowed};
use crate::shape::Tree;
use crate::tree::{AXIS_ERROR, Boxes};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A, Vec3A, Vec3Swizzles, Vec4};

/// The body stays within a radius of a box, as that slides both ways along `travel`.
#[derive(Clone, Copy, Debug)]
pub struct Hull {
    /// Each axis with its half side, then the centre with the radius.
    turned: [Vec4; 4],
    travel: Vec3A,
    pub bounds: Aabb,
}

impl Hull {
    pub const VACANT: Self = Self {
        turned: [Vec4::ZERO; 4],
        travel: Vec3A::ZERO,
        bounds: Aabb { min: Vec3A::ZERO, max: Vec3A::ZERO },
    };

    pub fn new(tree: &Tree, pose: &Affine, padding: f64) -> Self {
        with_simd!(simd => Self::moving(simd, tree, pose, padding, None))
    }

    /// With a `motion`, it holds the body within that half-interval of now.
    #[inline(always)]
    pub fn moving<S: Simd>(
        simd: S,
        tree: &Tree,
        pose: &Affine,
        padding: f64,
        motion: Option<(&Twist, f64)>,
    ) -> Self {
        let (root, offset) = (&tree.root, pose.rotate(simd, tree.centre));
        let [x, y, z] = three!(i => narrowed(pose.column(simd, i)));
        let (centre, axes) =
            (narrowed(offset + pose.column(simd, 3)), Mat3A::from_cols(x, y, z) * root.axes);
        let (mut half, mut radius, mut travel) = (root.half, padding + tree.radius, Vec3A::ZERO);
        let mut size = centre.abs();
        if let Some((twist, time)) = motion {
            let offset = DVec3::from_slice(offset.as_array());
            let turn = axes.transpose().mul_vec3a((twist.angular * time).as_vec3a()).abs();
            // No body is so large, and infinity would turn the bounds to NaN.
            half =
                (half + turn.yzx() * half.zxy() + turn.zxy() * half.yzx()).min(Vec3A::splat(1e30));
            travel = (twist.velocity_at(offset) * time).as_vec3a();
            radius += twist.bend(offset.length() + f64::from(root.half.length()), time);
            // The axes are not quite square, which matters along a long side that turns about itself.
            radius += f64::from(4.0 * AXIS_ERROR * turn.element_sum() * root.half.element_sum());
            size += travel.abs() + half;
        }
        let rounding = SLACK * (2.0 * tree.span + radius) + 1e-14 * tree.reach + 1e-37;
        let radius = (radius + rounding) as f32 + SLACK as f32 * size.max_element();
        let reach = axes.abs() * half + travel.abs() + radius;
        let [x, y, z] = three!(i => axes.col(i).extend(half[i]));
        Self {
            turned: [x, y, z, centre.extend(radius)],
            travel,
            bounds: Aabb { min: centre - reach, max: centre + reach },
        }
    }

    /// Lower bounds on the distances of eight pairs; if any hull `travels`, only against `cutoff`.
    #[inline(always)]
    pub fn gaps<S: Simd>(
        simd: S,
        [ones, others]: [[&Self; LANES]; 2],
        travels: bool,
        cutoff: f32,
    ) -> Lanes<S> {
        let (one, other) = (boxes(simd, ones), boxes(simd, others));
        if travels {
            let passage = Passage {
                travel: Vectors::gather(
                    simd,
                    #[inline(always)]
                    |lane| others[lane].travel - ones[lane].travel,
                ),
                turn: Vectors::splat(simd, Vec3A::ZERO),
                one_moves: false,
                cutoff,
                is_round: false,
            };
            return passage.boxes(&one, Form::Box, &other);
        }
        let (seen, solid) =
            (SeenBoxes::new(&one, &other), Solid { form: Form::Box, half: one.half });
        let gaps = if cutoff > 0.0 { seen.gaps(solid) } else { seen.overlaps(solid.half) };
        gaps * SURE - (one.radius + other.radius)
    }
}

#[inline(always)]
fn boxes<S: Simd>(simd: S, hulls: [&Hull; LANES]) -> Boxes<Lanes<S>> {
    let rows = transposed_wide(
        simd,
        #[inline(always)]
        |lane| hulls[lane].turned,
    );
    Boxes {
        centre: Vectors(three!(i => rows[12 + i])),
        axes: three!(axis => Vectors(three!(i => rows[4 * axis + i]))),
        half: Vectors(three!(i => rows[4 * i + 3])),
        radius: rows[15],
    }
}
