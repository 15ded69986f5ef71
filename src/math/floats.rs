//! Eight lanes, or two sets of eight side by side where registers are wide enough. Each set is a
//! "way", and kernels are written once for both.

use super::lanes::{LANES, Lanes};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

/// Something for each way. With one way, the second goes unused.
pub type Both<T> = [T; 2];

pub trait Floats: SimdFloat<<Self as Floats>::Simd, Element = f32> {
    type Simd: Simd;

    const WAYS: usize = Self::LEN / LANES;

    fn joined(ways: Both<Lanes<Self::Simd>>) -> Self;

    fn widened(simd: Self::Simd, ways: Both<&[i16; LANES]>) -> Self;

    /// Each way is filled with one of these lanes.
    fn picked(&self, lanes: Both<usize>) -> Self;

    #[inline(always)]
    fn way(&self, way: usize) -> Lanes<Self::Simd> {
        Lanes::from_slice(self.token(), &self.as_slice()[way % Self::WAYS * LANES..][..LANES])
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.as_slice()[lane % Self::LEN]
    }

    /// `value` in every lane.
    #[inline(always)]
    fn filled(&self, value: f32) -> Self {
        Self::splat(self.token(), value)
    }
}

impl<S: Simd> Floats for Lanes<S> {
    type Simd = S;

    #[inline(always)]
    fn joined([first, _]: Both<Lanes<S>>) -> Self {
        first
    }

    #[inline(always)]
    fn widened(simd: S, [first, _]: Both<&[i16; LANES]>) -> Self {
        super::lanes::widen(simd, first)
    }

    #[inline(always)]
    fn picked(&self, [first, _]: Both<usize>) -> Self {
        self.filled(self.lane(first))
    }
}

impl<S: Simd> Floats for f32x16<S> {
    type Simd = S;

    #[inline(always)]
    fn joined([first, second]: Both<Lanes<S>>) -> Self {
        first.combine(second)
    }

    #[inline(always)]
    fn widened(simd: S, ways: Both<&[i16; LANES]>) -> Self {
        let (narrow, mut wide): ([i16; 2 * LANES], _) =
            (bytemuck::cast([*ways[0], *ways[1]]), [0; 2 * LANES]);
        for lane in 0..2 * LANES {
            wide[lane] = narrow[lane].into();
        }
        simd.cvt_f32_i32x16(i32x16::load_array(simd, wide))
    }

    #[inline(always)]
    fn picked(&self, [first, second]: Both<usize>) -> Self {
        let [first, second] = [first, second].map(|lane| lane as u32 * 0x0404_0404 + 0x0302_0100);
        let bytes = fearless_simd::u32x8::splat(self.simd, first)
            .combine(fearless_simd::u32x8::splat(self.simd, second));
        self.swizzle_dyn(u32x16::to_bytes(bytes))
    }
}

/// How to lay out lanes for a test of one against eight, in each way.
#[derive(Clone, Copy)]
pub enum Arrangement {
    /// This lane in all.
    Spread(usize),
    /// One of these lanes in each way.
    Picked(Both<usize>),
    /// This way in all.
    Repeated(usize),
}

impl Arrangement {
    #[inline(always)]
    pub fn of<L: Floats>(self, lanes: &L) -> L {
        match self {
            Self::Spread(lane) => lanes.filled(lanes.lane(lane)),
            Self::Picked(picks) => lanes.picked(picks),
            Self::Repeated(way) => L::joined([lanes.way(way); 2]),
        }
    }
}
