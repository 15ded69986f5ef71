//! Boxes that are oriented to fit. A mesh keeps one for each child beside its axis-aligned box:
//! they stay tight on smooth surfaces and on long diagonal slivers.

use super::slack::slack_within;
use crate::math::lanes::{LANES, Lanes, splat};
use crate::math::{Aabb, Arrangement, Both, Floats, Vectors, Wide};
use crate::three;
use fearless_simd::{f32x4, i32x16, prelude::*, u32x16};
use glam::{Mat3A, Vec3A};

const UNIT: f32 = i16::MAX as f32;
/// In the whole's longest sides. A box's centre is within sqrt(3) half-diagonals of the whole's, and
/// those within sqrt(3) half-sides: 1.5, and a little for rounding.
const REACH: f32 = 1.6;
/// Half a step rounds outwards; a twentieth more covers the rounding of the products.
const OUTWARDS: f32 = 0.55;
/// Its inverse is still finite.
pub(super) const LEAST_STEP: f32 = 1e-35;

/// How far quantised axes may be from orthonormal, as a share of a length measured along them.
pub const AXIS_ERROR: f32 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct OrientedBox {
    pub centre: Vec3A,
    pub axes: Mat3A,
    pub half: Vec3A,
}

impl OrientedBox {
    pub fn aligned(bounds: Aabb) -> Self {
        Self { centre: bounds.centre(), axes: Mat3A::IDENTITY, half: bounds.size() * 0.5 }
    }
}

/// From a tree's lane coordinates to another frame: the rotation, the scale and then the shift.
#[derive(Clone, Copy)]
pub struct Placing {
    pub rotation: Mat3A,
    pub scale: f32,
    pub shift: Vec3A,
}

impl Placing {
    /// All but the shift.
    #[inline(always)]
    pub fn rotated<S: Simd>(&self, simd: S, [x, y, z]: [f32; 3]) -> Vec3A {
        let [a, b, c] = self.columns(simd);
        bytemuck::cast((c.mul_add(z, b.mul_add(y, a * x)) * self.scale).to_array())
    }

    #[inline(always)]
    fn columns<S: Simd>(&self, simd: S) -> [f32x4<S>; 3] {
        let columns: &[[f32; 4]; 3] = bytemuck::cast_ref(&self.rotation);
        three!(i => f32x4::load_array_ref(simd, &columns[i]))
    }

    /// Takes a box that has the scale already.
    #[inline(always)]
    pub fn moved(&self, one: &OrientedBox) -> OrientedBox {
        let (centre, axes) = (self.rotation * one.centre + self.shift, self.rotation * one.axes);
        OrientedBox { centre, axes, half: one.half }
    }

    /// The way back, for a tree that takes the same scale.
    #[inline(always)]
    pub fn reversed(&self) -> Self {
        let rotation = self.rotation.transpose();
        Self { rotation, shift: -(rotation * self.shift), ..*self }
    }
}

/// An oriented box in each lane, grown by a radius.
#[derive(Clone, Copy)]
pub struct Boxes<L> {
    pub centre: Vectors<L>,
    pub axes: [Vectors<L>; 3],
    pub half: Vectors<L>,
    pub radius: L,
}

impl<L: Floats> Boxes<L> {
    #[inline(always)]
    pub fn splat(simd: L::Simd, one: &OrientedBox, radius: f32) -> Self {
        Self {
            centre: Vectors::uniform(simd, one.centre),
            axes: three!(i => Vectors::uniform(simd, one.axes.col(i))),
            half: Vectors::uniform(simd, one.half),
            radius: L::splat(simd, radius),
        }
    }

    #[inline(always)]
    pub fn aligned(centre: Vectors<L>, half: Vectors<L>, radius: L) -> Self {
        Self {
            centre,
            axes: three!(i => Vectors::uniform(centre.simd(), Vec3A::AXES[i])),
            half,
            radius,
        }
    }

    /// How far each goes from its centre along a unit direction.
    #[inline(always)]
    pub fn reach(&self, direction: Vectors<L>) -> L {
        direction.along(&self.axes).abs().dot_onto(self.half, self.radius)
    }

    #[inline(always)]
    pub fn rearranged(&self, how: Arrangement) -> Self {
        Self {
            centre: self.centre.rearranged(how),
            axes: three!(i => self.axes[i].rearranged(how)),
            half: self.half.rearranged(how),
            radius: how.of(&self.radius),
        }
    }
}

/// The oriented boxes of one node's children, quantised and rounded outwards. They include their slack.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct OrientedNode {
    /// For each coordinate, the centres and then the three axes.
    vectors: [[[i16; LANES]; 4]; 3],
    half: [[i16; LANES]; 3],
    origin: [f32; 3],
    step: f32,
}

/// Its place among `OrientedNode::vectors`.
const CENTRE: usize = 0;

const _: () = assert!(size_of::<OrientedNode>() == 256);

/// The low 16 bits of the nearest integers.
#[inline(always)]
pub(super) fn quantise<S: Simd>(values: Vectors<Lanes<S>>) -> [[i16; LANES]; 3] {
    let mut narrow = [[0; LANES]; 3];
    for (row, lanes) in narrow.iter_mut().zip(values.0) {
        // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
        let bits: fearless_simd::i32x8<S> = (lanes + 12_582_912.0).bitcast();
        for (place, value) in row.iter_mut().zip(bits.to_array()) {
            *place = value as i16;
        }
    }
    narrow
}

impl OrientedNode {
    /// Each lane of `axes` must be orthonormal. Extents must be set afterwards.
    #[inline(always)]
    pub fn set_axes<S: Simd>(&mut self, axes: &[Vectors<Lanes<S>>; 3]) {
        three!(i => self.set_vector(1 + i, axes[i] * UNIT));
    }

    #[inline(always)]
    fn set_vector<S: Simd>(&mut self, place: usize, vector: Vectors<Lanes<S>>) {
        let rows = quantise(vector);
        three!(i => self.vectors[i][place] = rows[i]);
    }

    #[inline(always)]
    pub fn axes<S: Simd>(&self, simd: S) -> [Vectors<Lanes<S>>; 3] {
        axes(simd, [self; 2])
    }

    /// `low` and `high` are the children's extents along `axes()`, from the centre of `whole`.
    #[inline(always)]
    pub fn set_extents<S: Simd>(
        &mut self,
        whole: Aabb,
        low: Vectors<Lanes<S>>,
        high: Vectors<Lanes<S>>,
    ) {
        let simd = low.simd();
        let axes = self.axes(simd);
        let slack = slack_within(whole);
        self.step = ((whole.size().max_element() + slack) * REACH / UNIT).max(LEAST_STEP);
        self.origin = whole.centre().to_array();
        let inverse = 1.0 / self.step;
        self.set_vector(CENTRE, ((low + high) * 0.5).combine(&axes) * inverse);
        let middle = vector::<Lanes<S>>(simd, [self; 2], CENTRE).along(&axes);
        let half = (high * inverse - middle).max(middle - low * inverse);
        // Growing the sides lets the kernels take the axes for orthonormal.
        let growth =
            (half.0[0] + half.0[1] + half.0[2]) * AXIS_ERROR + (OUTWARDS + slack * inverse);
        self.half = quantise(half + Vectors([growth; 3]));
    }

    /// The boxes of a node in each way, with lengths multiplied by `scale`.
    #[inline(always)]
    pub fn boxes<L: Floats>(simd: L::Simd, [first, second]: Both<&Self>, scale: f32) -> Boxes<L> {
        let origins =
            [Vectors::splat(simd, first.origin.into()), Vectors::splat(simd, second.origin.into())];
        let step = L::joined([splat(simd, first.step), splat(simd, second.step)]) * scale;
        Boxes {
            centre: vector(simd, [first, second], CENTRE)
                .scaled_onto(step, Vectors::joined(origins) * scale),
            axes: axes(simd, [first, second]),
            half: Vectors(three!(i => L::widened(simd, [&first.half[i], &second.half[i]]))) * step,
            radius: L::splat(simd, 0.0),
        }
    }

    /// One of its boxes, placed. The centre and the axes are turned together, each in a quarter of
    /// the lanes.
    #[inline(always)]
    pub fn child<S: Simd>(&self, simd: S, lane: usize, placing: &Placing) -> [Vec3A; 5] {
        // Both halves of each 32 bits get the lane's two bytes.
        let bytes = u32x16::splat(simd, lane as u32 * 0x0202_0202 + 0x0100_0100).to_bytes();
        let [x, y, z] = three!(i => {
            let rows = i32x16::load_array(simd, bytemuck::cast(self.vectors[i]));
            simd.cvt_f32_i32x16(rows.swizzle_dyn_within_blocks(bytes) >> 16)
        });
        let [a, b, c] = placing.columns(simd);
        let [a, b, c] = [Wide::block_splat(a), Wide::block_splat(b), Wide::block_splat(c)];
        let step = self.step * placing.scale;
        let is_centre = fearless_simd::mask32x16::from_bitmask(simd, 0xf);
        let units = is_centre.select(Wide::splat(simd, step), Wide::splat(simd, 1.0 / UNIT));
        let mut origin = [Vec3A::ZERO; 4];
        origin[CENTRE] = placing.rotated(simd, self.origin) + placing.shift;
        let origin = Wide::load_array(simd, bytemuck::cast(origin));
        let placed = z.mul_add(c, y.mul_add(b, x * a)).mul_add(units, origin);
        let half = Vec3A::from(three!(i => f32::from(self.half[i][lane]))) * step;
        let [centre, x, y, z] = bytemuck::cast(placed.to_array());
        [centre, x, y, z, half]
    }
}

#[inline(always)]
fn axes<L: Floats>(simd: L::Simd, nodes: Both<&OrientedNode>) -> [Vectors<L>; 3] {
    three!(i => vector::<L>(simd, nodes, 1 + i) * (1.0 / UNIT))
}

#[inline(always)]
fn vector<L: Floats>(
    simd: L::Simd,
    [first, second]: Both<&OrientedNode>,
    place: usize,
) -> Vectors<L> {
    Vectors(three!(i => L::widened(simd, [&first.vectors[i][place], &second.vectors[i][place]])))
}
