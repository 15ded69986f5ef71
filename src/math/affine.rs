//! A pose laid out for kinematics: each column fills a register. Nothing is fused, so every
//! instruction set places a link at the same bits.

use super::Pose;
use fearless_simd::{f64x4, prelude::*};
use glam::{Affine3A, DMat3, DVec3, Vec3A};

pub type AffineColumn<S> = f64x4<S>;

/// The rotation's columns, then the position. Each ends in 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Affine([[f64; 4]; 4]);

impl Affine {
    pub const IDENTITY: Self = Self::new(&Pose::IDENTITY);

    #[inline(always)]
    pub const fn new(Pose { rotation, position }: &Pose) -> Self {
        const fn padded(column: DVec3) -> [f64; 4] {
            [column.x, column.y, column.z, 0.0]
        }
        Self([
            padded(rotation.x_axis),
            padded(rotation.y_axis),
            padded(rotation.z_axis),
            padded(*position),
        ])
    }

    #[inline(always)]
    pub fn pose(&self) -> Pose {
        let [x, y, z] = crate::three!(i => DVec3::from_slice(&self.0[i]));
        Pose { rotation: DMat3::from_cols(x, y, z), position: self.position() }
    }

    #[inline(always)]
    pub fn position(&self) -> DVec3 {
        DVec3::from_slice(&self.0[3])
    }

    #[inline(always)]
    pub fn column<S: Simd>(&self, simd: S, column: usize) -> AffineColumn<S> {
        AffineColumn::load_array_ref(simd, &self.0[column])
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Columns<S> {
        let [x, y, z] = crate::three!(i => self.column(simd, i));
        Columns([x, y, z, self.column(simd, 3)])
    }

    #[inline(always)]
    pub fn rotate<S: Simd>(&self, simd: S, vector: DVec3) -> AffineColumn<S> {
        self.column(simd, 0) * vector.x
            + self.column(simd, 1) * vector.y
            + self.column(simd, 2) * vector.z
    }

    /// In f32, with its position taken from `origin`.
    #[inline(always)]
    pub fn narrowed<S: Simd>(&self, simd: S, origin: DVec3) -> Affine3A {
        let [x, y, z] = crate::three!(i => narrowed(self.column(simd, i)));
        let position =
            self.column(simd, 3) - AffineColumn::load_array(simd, origin.extend(0.0).into());
        Affine3A::from_cols(x, y, z, narrowed(position))
    }

    #[inline(always)]
    pub fn times<S: Simd>(&self, simd: S, inner: &Self) -> Self {
        self.load(simd).times(inner).stored()
    }
}

/// An `Affine` in registers.
#[derive(Clone, Copy)]
pub struct Columns<S: Simd>(pub [AffineColumn<S>; 4]);

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub fn times(&self, inner: &Affine) -> Self {
        let [x, y, z, position] = self.0;
        let [a, b, c] =
            crate::three!(i => x * inner.0[i][0] + y * inner.0[i][1] + z * inner.0[i][2]);
        Self([a, b, c, (x * inner.0[3][0] + y * inner.0[3][1]) + (z * inner.0[3][2] + position)])
    }

    #[inline(always)]
    pub fn store(&self, affine: &mut Affine) {
        for (column, place) in self.0.iter().zip(&mut affine.0) {
            column.store_array(place);
        }
    }

    #[inline(always)]
    pub fn stored(&self) -> Affine {
        let mut affine = Affine::default();
        self.store(&mut affine);
        affine
    }
}

#[inline(always)]
fn narrowed<S: Simd>(column: AffineColumn<S>) -> Vec3A {
    Vec3A::from_vec4(column.narrow(column).split().0.to_array().into())
}
