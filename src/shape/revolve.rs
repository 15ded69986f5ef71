//! A few cylinders that hold a body at every angle about an axis.

use super::{Shape, Tree};
use crate::convex::{Core, Form, Part, Primitive};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{Bounds, Pose, greater, lesser};
use arrayvec::ArrayVec;
use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use std::f64::consts::PI;
use std::sync::Arc;

const SLICES: usize = 32;
const MAX_CYLINDERS: usize = 6;
/// Of the prism that stands in for a round primitive.
const PRISM_SIDES: u32 = 24;

/// A cylinder about z.
#[derive(Clone, Copy)]
struct Slice {
    bottom: f64,
    top: f64,
    radius: f64,
}

impl Slice {
    const EMPTY: Self = Self { bottom: f64::INFINITY, top: f64::NEG_INFINITY, radius: 0.0 };

    #[inline(always)]
    fn around<const N: usize>(points: [DVec3; N], radius: f64) -> Self {
        let squared = |point: DVec3| Self {
            bottom: point.z,
            top: point.z,
            radius: point.xy().length_squared(),
        };
        let all = points.into_iter().map(squared).fold(Self::EMPTY, Self::union);
        Self {
            bottom: all.bottom - radius,
            top: all.top + radius,
            radius: all.radius.sqrt() + radius,
        }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self {
            bottom: lesser(self.bottom, other.bottom),
            top: greater(self.top, other.top),
            radius: greater(self.radius, other.radius),
        }
    }

    fn section(self) -> f64 {
        (self.top - self.bottom) * self.radius
    }
}

/// The farthest from z that a body reaches, at each height.
struct Profile {
    floor: f64,
    step: f64,
    slices: [Slice; SLICES],
}

impl Tree {
    /// The tree at `pose`, which must be bounded, turned all the way about `axis` through the origin.
    pub fn revolved(&self, pose: &Pose, axis: DVec3) -> Result<Self> {
        let side = axis.any_orthonormal_vector();
        let frame =
            Pose { rotation: DMat3::from_cols(side, axis.cross(side), axis), ..Pose::IDENTITY };
        let pose = frame.relative(pose);
        let Bounds { min, max } = self.bounds.posed(&pose);
        let step = (max.z - min.z) / SLICES as f64 + 1e-30;
        let mut profile = Profile { floor: min.z, step, slices: [Slice::EMPTY; SLICES] };
        profile.add_tree(self, &pose);
        let cylinders = profile.merged().into_iter().map(|Slice { bottom, top, radius }| {
            let cylinder = Tree::primitive(Primitive::cylinder(radius, top - bottom));
            (Arc::new(cylinder), &frame * &Pose::at(DVec3::Z * (0.5 * (bottom + top))))
        });
        Self::group(&cylinders.collect::<ArrayVec<_, SLICES>>())
    }
}

impl Profile {
    fn add_tree(&mut self, tree: &Tree, pose: &Pose) {
        let leaves = match &tree.shape {
            Shape::Group(group) => {
                return group
                    .members
                    .iter()
                    .for_each(|member| self.add_tree(&member.tree, &(pose * &member.pose)));
            }
            Shape::Mesh(mesh) => mesh.leaves.len(),
            Shape::Cloud(cloud) => cloud.leaves.len(),
            Shape::Primitive(_) => 1,
        };
        for leaf in 0..leaves as u32 {
            for lane in tree.leaf_lanes(leaf) {
                self.add_part(&tree.part(leaf * LANES as u32 + lane as u32, Some(pose)));
            }
        }
        // With its lids a solid is closed, so its inside is no farther out than its surface.
        if let Some(caps) = tree.solid().and_then(|solid| solid.caps.as_deref()) {
            self.add_tree(caps, pose);
        }
    }

    /// Within any slab, a polytope is farthest from the axis on one of its edges.
    #[inline(always)]
    fn add_part(&mut self, part: &Part) {
        let (form, half, pose) = match part.core {
            Core::Triangle([a, b, c]) => return self.add_polygon([a, b, c], 0.0),
            Core::Posed { form, half, pose } => (form, half, pose),
        };
        let sides = if matches!(form, Form::Cylinder | Form::Cone) { PRISM_SIDES } else { 4 };
        let angle = PI / f64::from(sides);
        let corner = |side: u32, height: f64| {
            let across = DVec2::from_angle(f64::from(2 * side + 1) * angle) / angle.cos();
            pose.apply(across.extend(height) * half)
        };
        for side in 0..sides {
            let face = [(side, -1.0), (side + 1, -1.0), (side + 1, 1.0), (side, 1.0)];
            self.add_polygon(face.map(|(side, height)| corner(side, height)), part.radius);
        }
    }

    /// Adds the polygon's edges, grown by `radius`.
    #[inline(always)]
    fn add_polygon<const N: usize>(&mut self, corners: [DVec3; N], radius: f64) {
        let whole = Slice::around(corners, radius);
        let [first, last] = [whole.bottom, whole.top]
            .map(|height| (((height - self.floor) / self.step) as usize).min(SLICES - 1));
        for place in first..=last {
            if first == last {
                self.slices[place] = self.slices[place].union(whole);
            } else {
                let [bottom, top] =
                    [place, place + 1].map(|level| self.floor + level as f64 * self.step);
                let bottom = if place == first { whole.bottom } else { bottom };
                let top = if place == last { whole.top } else { top };
                self.add_clipped(&corners, radius, place, [bottom, top]);
            }
        }
    }

    fn add_clipped(
        &mut self,
        corners: &[DVec3],
        radius: f64,
        place: usize,
        [bottom, top]: [f64; 2],
    ) {
        let mut slice = self.slices[place].union(Slice { bottom, top, radius: 0.0 });
        // An edge that lies along the border of two slices goes in both, whatever the rounding.
        let reach = radius + 1e-3 * self.step;
        for (&start, &end) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (low, high) = if start.z < end.z { (start, end) } else { (end, start) };
            if high.z >= bottom - reach && low.z <= top + reach {
                let rise = high.z - low.z;
                let enters =
                    if low.z >= bottom - reach { 0.0 } else { (bottom - reach - low.z) / rise };
                let leaves = if high.z <= top + reach { 1.0 } else { (top + reach - low.z) / rise };
                let clipped =
                    Slice::around([low.lerp(high, enters), low.lerp(high, leaves)], radius);
                slice.radius = greater(slice.radius, clipped.radius);
            }
        }
        self.slices[place] = slice;
    }

    /// Joins the neighbours that add the least, until few are left.
    fn merged(&self) -> ArrayVec<Slice, SLICES> {
        let mut slices: ArrayVec<_, SLICES> =
            self.slices.into_iter().filter(|slice| slice.bottom <= slice.top).collect();
        while slices.len() > MAX_CYLINDERS {
            let cost = |&place: &usize| {
                let (below, above) = (slices[place - 1], slices[place]);
                below.union(above).section() - below.section() - above.section()
            };
            let place = (1..slices.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(1);
            slices[place - 1] = slices[place - 1].union(slices.remove(place));
        }
        slices
    }
}
