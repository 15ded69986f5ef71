//! A square of bits, for which pairs of links or frames are tested.

use crate::error::Result;
use crate::memory::filled;

#[derive(Clone, Debug)]
pub struct BitMatrix {
    /// Each row has a spare byte, so that any eight of its bits are within two.
    bytes: Vec<u8>,
    stride: usize,
}

impl BitMatrix {
    pub fn new(size: usize) -> Result<Self> {
        let stride = size / 8 + 2;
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

    /// Eight bits of a row, from `column` on.
    #[inline(always)]
    pub fn eight(&self, row: usize, column: usize) -> u8 {
        let bytes = &self.bytes[row * self.stride + column / 8..][..2];
        (u16::from_le_bytes([bytes[0], bytes[1]]) >> (column % 8)) as u8
    }
}
