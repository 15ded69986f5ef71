//! One number for each place where vertices lie.

use super::NONE;
use crate::error::Result;
use crate::math::{Bounds, MAX_COORDINATE, check_point};
use crate::memory::{collected, filled, push, reserved};
use crate::shape::MeshInput;
use glam::DVec3;
use std::borrow::Cow;

/// Vertices on a crack are one if they are within this share of the mesh's diagonal.
pub const WELD: f64 = 1e-6;

/// A mesh whose equal vertices are one, numbered in the order in which the faces use them.
pub struct Welded<'a> {
    pub faces: Cow<'a, [[u32; 3]]>,
    pub positions: Vec<DVec3>,
    pub bounds: Bounds,
}

/// Open addressing over vertex numbers.
struct Table {
    slots: Vec<u32>,
    shift: u32,
}

impl Table {
    fn new(least_size: usize) -> Result<Self> {
        let size = least_size.next_power_of_two().max(2);
        Ok(Self { slots: filled(NONE, size)?, shift: 64 - size.trailing_zeros() })
    }

    #[inline(always)]
    fn home(&self, [x, y, z]: [u64; 3]) -> usize {
        let fold = |a: u64, b: u64| {
            let product =
                u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7345);
            product as u64 ^ (product >> 64) as u64
        };
        (fold(fold(x, y), z).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    /// The first slot from `slot` on whose content `suits`.
    #[inline(always)]
    fn probe(&mut self, mut slot: usize, suits: impl Fn(u32) -> bool) -> &mut u32 {
        while !suits(self.slots[slot]) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[slot]
    }
}

#[inline(always)]
fn bits(position: DVec3) -> [u64; 3] {
    crate::three!(i => position[i].to_bits())
}

#[inline(always)]
fn differing_bits(a: DVec3, b: DVec3) -> u64 {
    let (a, b) = (bits(a), bits(b));
    (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])
}

impl<'a> Welded<'a> {
    pub fn new(input: &MeshInput) -> Result<Self> {
        const BATCH: usize = 64;
        let corner_count = 3 * input.triangle_count;
        let mut table =
            Table::new((corner_count + corner_count / 4).min(6 * input.vertices.count))?;
        let mut positions = reserved(input.triangle_count.min(input.vertices.count) + BATCH)?;
        let mut faces = filled([0; 3], input.triangle_count)?;
        let mut count = 0;
        let mut batch = [(DVec3::ZERO, 0); BATCH];
        for (first, numbers) in (0..).step_by(BATCH).zip(faces.as_flattened_mut().chunks_mut(BATCH))
        {
            for (corner, entry) in (first..).zip(&mut batch[..numbers.len()]) {
                // Adding zero makes -0 and 0 the same bits.
                let position = input.corner(corner) + 0.0;
                *entry = (position, table.home(bits(position)));
            }
            // Reading all the slots first lets their cache misses overlap.
            std::hint::black_box(batch.iter().fold(0, |any, entry| any | table.slots[entry.1]));
            positions.try_reserve(BATCH)?;
            positions.resize(count as usize + numbers.len(), DVec3::ZERO);
            let known = &mut positions[..];
            // Each corner is written down as a new vertex, which an empty slot then matches. So no
            // branch asks whether it is new, which would be hard to predict.
            for (number, &(position, home)) in numbers.iter_mut().zip(&batch) {
                known[count as usize] = position;
                let slot = table.probe(home, |vertex| {
                    differing_bits(known[vertex.min(count) as usize], position) == 0
                });
                *number = count.min(*slot);
                *slot = *number;
                count += u32::from(*number == count);
            }
            positions.truncate(count as usize);
        }
        Self::checked(faces.into(), positions, input)
    }

    /// For each vertex, the first corner at it.
    pub fn first_corners(&self) -> Result<Vec<u32>> {
        let mut firsts = filled(0, self.positions.len())?;
        for (corner, &vertex) in self.faces.as_flattened().iter().enumerate().rev() {
            firsts[vertex as usize] = corner as u32;
        }
        Ok(firsts)
    }

    /// `moved` under the numbering of `faces`, unless vertices that were one have come apart.
    pub fn following(
        faces: &'a [[u32; 3]],
        first_corners: &[u32],
        moved: &MeshInput,
    ) -> Result<Option<Self>> {
        let positions =
            collected(first_corners.iter().map(|&corner| moved.corner(corner as usize) + 0.0))?;
        let corners = faces.as_flattened().iter().enumerate();
        let differing = corners.fold(0, |differing, (corner, &vertex)| {
            differing | differing_bits(positions[vertex as usize], moved.corner(corner) + 0.0)
        });
        (differing == 0).then(|| Self::checked(faces.into(), positions, moved)).transpose()
    }

    fn checked(
        faces: Cow<'a, [[u32; 3]]>,
        positions: Vec<DVec3>,
        input: &MeshInput,
    ) -> Result<Self> {
        let (bounds, sum) =
            positions.iter().fold((Bounds::EMPTY, 0.0), |(bounds, sum), &position| {
                (bounds.with(position), sum + position.element_sum())
            });
        // Indices may skip vertices, which must be finite all the same.
        if input.indices.is_some() || sum.is_nan() || bounds.reach() > MAX_COORDINATE {
            for index in 0..input.vertices.count {
                check_point(format_args!("vertex {index}"), input.vertices.get(index))?;
            }
        }
        Ok(Self { faces, positions, bounds })
    }

    #[inline(always)]
    pub fn corners(&self, face: &[u32; 3]) -> [DVec3; 3] {
        crate::three!(i => self.positions[face[i] as usize])
    }

    /// Each vertex of `rim` that lies within the weld distance of an earlier one, with that one.
    pub fn near_pairs(&self, rim: &[u32]) -> Result<Vec<[u32; 2]>> {
        let reach = WELD * self.bounds.diagonal();
        let per_cell = 1.0 / (16.0 * reach + f64::MIN_POSITIVE);
        // Adding 2^52 leaves the nearest integer in the low bits.
        let cell = |point: DVec3| bits((point - self.bounds.min) * per_cell + 1.87 + 2f64.powi(52));
        let mut table = Table::new(4 * rim.len())?;
        let mut pairs = Vec::new();
        for &vertex in rim {
            let position = self.positions[vertex as usize];
            let (low, high) = (cell(position - reach), cell(position + reach));
            let is_empty_or_near = |other: u32| {
                other == NONE
                    || self.positions[other as usize].distance_squared(position) <= reach * reach
            };
            let straddled =
                (0..3).fold(0, |axes, axis| axes | u8::from(low[axis] != high[axis]) << axis);
            // Each subset of the straddled axes picks one cell.
            let mut cells = std::iter::successors(Some(straddled), |&axes| {
                Some(axes.checked_sub(1)? & straddled)
            });
            let earlier = cells.find_map(|axes| {
                let home = table.home(crate::three!(i => low[i] + u64::from(axes >> i & 1)));
                Some(*table.probe(home, is_empty_or_near)).filter(|&found| found != NONE)
            });
            match earlier {
                Some(earlier) => push(&mut pairs, [vertex, earlier])?,
                None => *table.probe(table.home(cell(position)), |other| other == NONE) = vertex,
            }
        }
        Ok(pairs)
    }

    /// The faces with the first vertex of each pair replaced by the second.
    pub fn merged(&self, pairs: &[[u32; 2]]) -> Result<Vec<[u32; 3]>> {
        let mut numbers = collected(0..self.positions.len() as u32)?;
        for &[vertex, earlier] in pairs {
            numbers[vertex as usize] = earlier;
        }
        collected(self.faces.iter().map(|face| face.map(|vertex| numbers[vertex as usize])))
    }
}
