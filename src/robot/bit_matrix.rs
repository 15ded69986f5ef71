//! A square of bits, for which pairs of links or frames are tested.

use crate::error::Result;
use crate::memory::filled;

#[derive(Clone, Debug)]
pub struct BitMatrix {
    bytes: Vec<u8>,
    stride: usize,
}

impl BitMatrix {
    pub fn new(size: usize) -> Result<Self> {
        let stride = size.div_ceil(8);
        Ok(Self { bytes: filled(0, size * stride)?, stride })
    }

    /// It stays symmetric.
    pub fn set(&mut self, [a, b]: [usize; 2], value: bool) {
        for (row, column) in [(a, b), (b, a)] {
            let byte = &mut self.bytes[row * self.stride + column / 8];
            *byte = *byte & !(1 << (column % 8)) | u8::from(value) << (column % 8);
        }
    }

    #[inline(always)]
    pub fn get(&self, [row, column]: [usize; 2]) -> bool {
        self.bytes[row * self.stride + column / 8] >> (column % 8) & 1 != 0
    }
}
