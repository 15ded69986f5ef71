//! Eight triangles in the lanes.

use super::lane_origin;
use super::shells::Welded;
use crate::error::Result;
use crate::math::Vectors;
use crate::math::lanes::{LANES, Lanes};
use crate::memory::collected;
use fearless_simd::Simd;
use glam::Vec3A;

/// A triangle's index in the caller's mesh, with what the inside test needs to know of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tag(pub(super) u32);

impl Tag {
    /// The index takes the bits below this one, and the weight those above.
    const SEED: u32 = 1 << 27;
    pub const MAX_WEIGHT: i32 = 7;

    #[inline(always)]
    pub fn new(index: u32, weight: i32) -> Self {
        Self(index | (weight << 28) as u32)
    }

    #[inline(always)]
    pub fn seeded_if(self, is_seed: bool) -> Self {
        Self(self.0 | if is_seed { Self::SEED } else { 0 })
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 % Self::SEED
    }

    /// How many solids the triangle's normal points out of, less those that it points into.
    #[inline(always)]
    pub fn weight(self) -> i32 {
        self.0 as i32 >> 28
    }

    #[inline(always)]
    pub fn is_seed(self) -> bool {
        self.0 & Self::SEED != 0
    }
}

/// Spare lanes of the last leaf repeat its last triangle.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, then by coordinate.
    pub corners: [[[f32; LANES]; 3]; 3],
    pub tags: [Tag; LANES],
}

const _: () = assert!(size_of::<Leaf>() == 320 && super::MAX_PARTS <= Tag::SEED as usize);

impl Leaf {
    #[inline(always)]
    pub fn triangles<S: Simd>(&self, simd: S) -> [Vectors<Lanes<S>>; 3] {
        crate::three!(i => Vectors::load(simd, &self.corners[i]))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Axis {
    X,
    Y,
    Z,
}

/// A vector's coordinates in the order of `axes`.
#[inline(always)]
pub(super) fn picked<T: Copy, V: AsRef<[T; 3]> + From<[T; 3]>>(vector: &V, axes: &[Axis; 3]) -> V {
    crate::three!(i => vector.as_ref()[axes[i] as usize]).into()
}

/// A mesh's vertices as the lanes hold them.
pub(super) struct Vertices {
    rounded: Vec<Vec3A>,
    pub is_exact: bool,
}

impl Vertices {
    pub fn new(welded: &Welded) -> Result<Self> {
        let (origin, mut is_exact) = (lane_origin(&welded.bounds), true);
        let rounded = collected(welded.positions.iter().map(|&position| {
            let rounded = (position - origin).as_vec3a();
            is_exact &= (rounded.as_dvec3() + origin).cmpeq(position).all();
            rounded
        }))?;
        Ok(Self { rounded, is_exact })
    }

    #[inline(always)]
    pub fn corners(&self, face: &[u32; 3]) -> [Vec3A; 3] {
        crate::three!(i => self.rounded[face[i] as usize])
    }
}
