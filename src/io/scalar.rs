//! The binary numbers of PLY and glTF.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// The number that `bytes` starts with, exactly. They must hold one.
    pub fn read(self, bytes: &[u8], order: ByteOrder) -> f64 {
        let bytes = bytes[..self.size()].iter();
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match order {
            ByteOrder::Little => bytes.rfold(0, append),
            ByteOrder::Big => bytes.fold(0, append),
        };
        match self {
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::I32 => (bits as i32).into(),
            Self::U8 | Self::U16 | Self::U32 => (bits as u32).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }
}

/// `value`, if it can be an index or a count.
pub fn whole(value: f64) -> Option<u32> {
    (f64::from(value as u32) == value).then_some(value as u32)
}
