//! Eight triangles in the lanes.

use super::lane_origin;
use super::shells::Welded;
use crate::error::Result;
use crate::math::lanes::{LANES, Lanes, load};
use crate::math::{Aabb, Vectors, WIDE, Wide};
use crate::memory::collected;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec3A;

/// A triangle's index in the caller's mesh, with what the inside test needs to know of it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tag(pub(super) u32);

impl Tag {
    /// The index takes the bits below this one, and the weight those above.
    const SEED: u32 = 1 << 27;
    pub const MAX_INDEX: usize = Self::SEED as usize - 1;
    pub const MAX_WEIGHT: i32 = 7;

    #[inline(always)]
    pub fn new(index: u32, weight: i32, is_seed: bool) -> Self {
        Self(index | (weight << 28) as u32 | if is_seed { Self::SEED } else { 0 })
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
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, then by coordinate.
    pub corners: [[[f32; LANES]; 3]; 3],
    pub tags: [Tag; LANES],
}

const _: () = assert!(size_of::<Leaf>() == 320 && super::MAX_PARTS <= Tag::MAX_INDEX);

impl Leaf {
    #[inline(always)]
    pub fn holds_seed(&self) -> bool {
        Tag(self.tags.iter().fold(0, |any, tag| any | tag.0)).is_seed()
    }

    #[inline(always)]
    pub fn triangles<S: Simd>(&self, simd: S) -> [Vectors<Lanes<S>>; 3] {
        crate::three!(i => Vectors::load(simd, &self.corners[i]))
    }
}

/// The leaves of one node, one in each lane. Spare lanes repeat the last.
#[repr(align(64))]
pub(super) struct Siblings([[f32; WIDE]; ROWS * LANES / 2]);

/// A leaf's corners by coordinate, and its tags.
const ROWS: usize = size_of::<Leaf>() / size_of::<[f32; LANES]>();

impl Siblings {
    pub const EMPTY: Self = Self([[0.0; WIDE]; ROWS * LANES / 2]);

    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, leaves: &[Leaf]) {
        let leaves: [&Leaf; LANES] =
            std::array::from_fn(|lane| &leaves[lane.min(leaves.len() - 1)]);
        for (pair, places) in self.0.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut rows = [Wide::splat(simd, 0.0); LANES];
            for (rows, leaf) in rows.iter_mut().zip(leaves) {
                *rows =
                    Wide::load_array_ref(simd, &bytemuck::cast_ref::<_, [_; ROWS / 2]>(leaf)[pair]);
            }
            // Three perfect shuffles transpose eight rows.
            for _ in 0..LANES.ilog2() {
                let before = rows;
                for row in 0..LANES / 2 {
                    (rows[2 * row], rows[2 * row + 1]) =
                        before[row].interleave(before[row + LANES / 2]);
                }
            }
            places.iter_mut().zip(rows).for_each(
                #[inline(always)]
                |(place, row)| row.store_array(place),
            );
        }
    }

    /// A corner of one of each leaf's triangles.
    #[inline(always)]
    pub fn one<S: Simd>(&self, simd: S, corner: usize, triangle: usize) -> Vectors<Lanes<S>> {
        let rows = self.0.as_flattened().as_chunks().0;
        Vectors(crate::three!(i => load(simd, &rows[(3 * corner + i) * LANES + triangle])))
    }

    /// Likewise of two triangles, one in each way.
    #[inline(always)]
    pub fn two<S: Simd>(&self, simd: S, corner: usize, pair: usize) -> Vectors<Wide<S>> {
        Vectors(
            crate::three!(i => Wide::load_array_ref(simd, &self.0[(3 * corner + i) * LANES / 2 + pair])),
        )
    }

    /// Visits all corners, two at a time.
    #[inline(always)]
    pub fn for_each<S: Simd>(&self, simd: S, mut visit: impl FnMut(Vectors<Wide<S>>)) {
        for pair in 0..LANES / 2 {
            crate::three!(i => visit(self.two(simd, i, pair)));
        }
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
    pub bounds: Aabb,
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
        let [min, max] = [welded.bounds.min, welded.bounds.max].map(|it| (it - origin).as_vec3a());
        Ok(Self { rounded, bounds: Aabb { min, max }, is_exact })
    }

    #[inline(always)]
    pub fn corners(&self, face: &[u32; 3]) -> [Vec3A; 3] {
        crate::three!(i => self.rounded[face[i] as usize])
    }
}
