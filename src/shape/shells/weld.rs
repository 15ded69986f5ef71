//! One number for each place where vertices lie.

use super::NONE;
use crate::error::Result;
use crate::math::{Bounds, check_point};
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
    fn new(most: usize) -> Result<Self> {
        let size = (most + most / 2 + 1).next_power_of_two().max(2);
        Ok(Self { slots: filled(NONE, size)?, shift: 64 - size.trailing_zeros() })
    }

    /// The first slot under `key` that is empty or that `matches`.
    #[inline(always)]
    fn probe(&mut self, [x, y, z]: [u64; 3], matches: impl Fn(u32) -> bool) -> &mut u32 {
        let fold = |a: u64, b: u64| {
            let product =
                u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7345);
            product as u64 ^ (product >> 64) as u64
        };
        let mut slot =
            (fold(fold(x, y), z).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize;
        while self.slots[slot] != NONE && !matches(self.slots[slot]) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[slot]
    }
}

#[inline(always)]
fn checked_vertex(input: &MeshInput, index: usize) -> Result<DVec3> {
    // Adding zero makes -0 and 0 the same bits.
    Ok(check_point(format_args!("vertex {index}"), input.vertices.get(index))? + 0.0)
}

/// Indices may skip vertices, which must be finite all the same.
fn check_unused(input: &MeshInput, is_used: impl Fn(usize) -> bool) -> Result<()> {
    (0..input.vertices.count)
        .filter(|&index| !is_used(index))
        .try_for_each(|index| checked_vertex(input, index).map(drop))
}

impl<'a> Welded<'a> {
    pub fn new(input: &MeshInput) -> Result<Self> {
        let most = input.vertices.count.min(3 * input.triangle_count);
        let mut table = Table::new(most)?;
        let mut positions = reserved(most.min(input.triangle_count))?;
        let mut number = |index: usize| -> Result<u32> {
            let position = input.vertices.get(index) + 0.0;
            let slot = table.probe(position.to_array().map(f64::to_bits), |known| {
                positions[known as usize] == position
            });
            if *slot == NONE {
                *slot = positions.len() as u32;
                push(&mut positions, checked_vertex(input, index)?)?;
            }
            Ok(*slot)
        };
        let mut faces = filled([0; 3], input.triangle_count)?;
        let corners = faces.as_flattened_mut().iter_mut();
        if let Some(indices) = input.indices {
            let mut numbers = filled(NONE, input.vertices.count)?;
            for (corner, &index) in corners.zip(indices.as_flattened()) {
                let known = &mut numbers[index as usize];
                if *known == NONE {
                    *known = number(index as usize)?;
                }
                *corner = *known;
            }
            check_unused(input, |index| numbers[index] != NONE)?;
        } else {
            for (index, corner) in corners.enumerate() {
                *corner = number(index)?;
            }
        }
        Ok(Self::of(faces.into(), positions))
    }

    /// `moved` under the numbering of `faces`, unless vertices that were one have come apart.
    pub fn following(faces: &'a [[u32; 3]], moved: &MeshInput) -> Result<Option<Self>> {
        let mut positions = reserved(faces.len() / 2 + 2)?;
        let mut sources = reserved(positions.capacity())?;
        for (triangle, face) in faces.iter().enumerate() {
            for (&vertex, index) in face.iter().zip(moved.face(triangle)) {
                let Some(&source) = sources.get(vertex as usize) else {
                    push(&mut sources, index as u32)?;
                    push(&mut positions, checked_vertex(moved, index)?)?;
                    continue;
                };
                if source as usize != index
                    && positions[vertex as usize] != moved.vertices.get(index)
                {
                    return Ok(None);
                }
            }
        }
        check_unused(moved, |_| {
            moved.indices.is_none() || positions.len() == moved.vertices.count
        })?;
        Ok(Some(Self::of(faces.into(), positions)))
    }

    fn of(faces: Cow<'a, [[u32; 3]]>, positions: Vec<DVec3>) -> Self {
        let bounds =
            positions.iter().fold(Bounds::EMPTY, |bounds, &position| bounds.with(position));
        Self { faces, positions, bounds }
    }

    #[inline(always)]
    pub fn corners(&self, face: &[u32; 3]) -> [DVec3; 3] {
        crate::three!(i => self.positions[face[i] as usize])
    }

    /// Each vertex of `rim` that lies within the weld distance of an earlier one, with that one.
    pub fn near_pairs(&self, rim: &[u32]) -> Result<Vec<[u32; 2]>> {
        let reach = WELD * self.bounds.diagonal();
        let per_cell = 1.0 / (16.0 * reach + f64::MIN_POSITIVE);
        let cell =
            |point: DVec3| ((point - self.bounds.min) * per_cell + 0.37).as_uvec3().as_u64vec3();
        let mut table = Table::new(rim.len())?;
        let mut pairs = Vec::new();
        for &vertex in rim {
            let position = self.positions[vertex as usize];
            let (low, high) = (cell(position - reach), cell(position + reach));
            let is_near = |other: u32| {
                self.positions[other as usize].distance_squared(position) <= reach * reach
            };
            let mut cells = (low.x..=high.x).flat_map(|x| {
                (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| [x, y, z]))
            });
            match cells
                .find_map(|key| Some(*table.probe(key, is_near)).filter(|&found| found != NONE))
            {
                Some(earlier) => push(&mut pairs, [vertex, earlier])?,
                None => *table.probe(cell(position).to_array(), |_| false) = vertex,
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
