//! The axis-aligned boxes of sixteen movers, to test one body against at once.

use crate::math::Aabb;
use crate::three;
use fearless_simd::{f32x16, prelude::*, u32x16};

pub const WIDTH: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Block {
    min: [[f32; WIDTH]; 3],
    max: [[f32; WIDTH]; 3],
    /// The low and the high half of each one's mark.
    marks: [[u32; WIDTH]; 2],
}

impl Block {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Aabb, mark: u64) {
        three!(i => (self.min[i][lane], self.max[i][lane]) = (bounds.min[i], bounds.max[i]));
        (self.marks[0][lane], self.marks[1][lane]) = (mark as u32, (mark >> 32) as u32);
    }

    /// A bit for each of the first `count` that overlaps `bounds` and whose mark is not `spared`.
    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, count: usize, bounds: &Aabb, spared: u64) -> u32 {
        let (low, high) = (
            u32x16::load_array_ref(simd, &self.marks[0]),
            u32x16::load_array_ref(simd, &self.marks[1]),
        );
        let is_tested = ((low & spared as u32) | (high & (spared >> 32) as u32)).simd_eq(0);
        // Whether they are apart, which with a NaN they are not.
        let [x, y, z] = three!(i => {
            f32x16::load_array_ref(simd, &self.min[i]).simd_gt(bounds.max[i])
                | f32x16::load_array_ref(simd, &self.max[i]).simd_lt(bounds.min[i])
        });
        (!(x | y | z) & is_tested).to_bitmask() as u32 & ((1 << count.min(WIDTH)) - 1)
    }
}
