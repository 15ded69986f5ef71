//! The one form that the lanes know obstacles by.

use crate::convex::{Form, Primitive};
use crate::math::lanes::TINY;
use crate::math::rounding::VAST;
use crate::math::{Floats, Vectors};
use crate::shape::Tree;
use glam::{DVec3, Vec3A, Vec3Swizzles};

/// A box, grown by a disc about z. With a radius besides, it is any primitive but a cone or an
/// ellipsoid. Each face has a coordinate of its own, so a far one costs the near ones no precision.
#[derive(Clone, Copy, Debug)]
pub struct RoundedBox {
    pub low: Vec3A,
    pub high: Vec3A,
    pub disc: f32,
}

/// A rounded box around a whole tree, in f64 and in the tree's frame.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub low: DVec3,
    pub high: DVec3,
    pub disc: f32,
    pub radius: f32,
    /// Whether the tree fills it.
    pub is_exact: bool,
}

impl Outline {
    #[inline(always)]
    pub fn new(tree: &Tree) -> Self {
        let vast = DVec3::splat(VAST.into());
        let Some(&Primitive { form, half, mut radius }) = tree.as_primitive() else {
            let (low, high) = if tree.is_unbounded() {
                (-vast, vast)
            } else {
                (tree.bounds.min, tree.bounds.max)
            };
            return Self { low, high, disc: 0.0, radius: 0.0, is_exact: false };
        };
        let (low, high, disc) = match form {
            Form::Cylinder | Form::Cone => (-half * DVec3::Z, half * DVec3::Z, half.x as f32),
            Form::Ellipsoid => {
                radius = half.min_element();
                (radius - half, half - radius, 0.0)
            }
            Form::HalfSpace => (-vast, vast.with_z(0.0), 0.0),
            _ => (-half, half, 0.0),
        };
        Self {
            low,
            high,
            disc,
            radius: radius as f32,
            is_exact: matches!(
                form,
                Form::Point | Form::Segment | Form::Box | Form::Cylinder | Form::HalfSpace
            ),
        }
    }

    /// With its coordinates taken from `origin`.
    #[inline(always)]
    pub fn core(&self, origin: DVec3) -> RoundedBox {
        RoundedBox {
            low: (self.low - origin).as_vec3a(),
            high: (self.high - origin).as_vec3a(),
            disc: self.disc,
        }
    }
}

impl RoundedBox {
    #[inline(always)]
    pub fn centred(centre: Vec3A, half: f32) -> Self {
        Self { low: centre - half, high: centre + half, disc: 0.0 }
    }

    /// From the box alone to each point.
    #[inline(always)]
    pub fn offsets<L: Floats>(&self, points: Vectors<L>) -> Vectors<L> {
        let simd = points.simd();
        points
            - points
                .max(Vectors::broadcast(simd, &self.low))
                .min(Vectors::broadcast(simd, &self.high))
    }

    #[inline(always)]
    pub fn distances_squared<L: Floats>(&self, points: Vectors<L>) -> L {
        let [x, y, z] = self.offsets(points).0;
        let mut flat = x.mul_add(x, y * y);
        if self.disc > 0.0 {
            let beyond = (flat.sqrt() - self.disc).max(0.0);
            flat = beyond * beyond;
        }
        z.mul_add(z, flat)
    }

    #[inline(always)]
    pub fn support(&self, direction: Vec3A) -> Vec3A {
        let corner = Vec3A::select(direction.cmpgt(Vec3A::ZERO), self.high, self.low);
        if self.disc == 0.0 {
            return corner;
        }
        let across = direction.xy();
        corner + Vec3A::from((across * (self.disc / (across.length_squared() + TINY).sqrt()), 0.0))
    }

    /// Its part that can be nearest to something within `reach` of the origin.
    #[inline(always)]
    pub fn clipped(&self, reach: f32) -> Self {
        let reach = Vec3A::splat(reach);
        Self {
            low: self.low.max(-reach).min(self.high),
            high: self.high.min(reach).max(self.low),
            ..*self
        }
    }

    /// What lies `depth` or more inside it, if anything does.
    #[inline(always)]
    pub fn shrunk(&self, depth: f32) -> Option<Self> {
        let (by, disc) = if self.disc > 0.0 {
            (Vec3A::Z * depth, self.disc - depth)
        } else {
            (Vec3A::splat(depth), 0.0)
        };
        let (low, high) = (self.low + by, self.high - by);
        (disc >= 0.0 && low.cmple(high).all()).then_some(Self { low, high, disc })
    }
}
