//! Unit vectors from vectors of any length.

use glam::{DVec2, DVec3, DVec4};

/// A vector whose squared length is within these can be normalised with no scaling first.
pub const USUAL_SQUARES: std::ops::Range<f64> = 1e-100..1e100;

pub trait Direction: Sized {
    /// None if it is zero or not finite. Unlike `try_normalize`, it has unit length even where the
    /// squared length is subnormal or overflows.
    fn direction(self) -> Option<Self>;
}

macro_rules! impl_direction {
    ($($vector:ty),*) => {$(
        impl Direction for $vector {
            #[inline(always)]
            fn direction(self) -> Option<Self> {
                if USUAL_SQUARES.contains(&self.length_squared()) {
                    return Some(self.normalize());
                }
                (self / self.abs().max_element()).try_normalize()
            }
        }
    )*};
}

impl_direction!(DVec2, DVec3, DVec4);
