//! One number for each place where vertices lie.

use super::NONE;
use crate::error::Result;
use crate::math::{Bounds, GOLDEN, MAX_COORDINATE, check_point};
use crate::memory::{collected, filled, prefetch, push, reserved};
use crate::shape::{MeshInput, Points, Tag};
use crate::{ensure, with_simd};
use bytemuck::Pod;
use glam::DVec3;
use std::borrow::Cow;
use std::ops::AddAssign;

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
        Ok(Self { slots: filled(NONE, size)?, shift: 32 - size.trailing_zeros() })
    }

    /// All in 32 bits, so that a loop of these fills the lanes.
    #[inline(always)]
    fn home(&self, key: &[u32]) -> u32 {
        /// Odd, with their bits well spread: those of the golden ratio, and of the roots of primes.
        const FACTORS: [u32; 6] =
            [GOLDEN, 0x6a09_e667, 0xbb67_ae85, 0x3c6e_f373, 0xa54f_f53b, 0x510e_527f];
        let mixed = key.iter().zip(FACTORS).fold(0u32, |sum, (word, factor)| {
            sum.wrapping_add((word ^ word >> 15).wrapping_mul(factor))
        });
        (mixed ^ mixed >> 16).wrapping_mul(GOLDEN) >> self.shift
    }

    /// The first slot from `home` on whose content `suits`.
    #[inline(always)]
    fn probe(&mut self, home: u32, suits: impl Fn(u32) -> bool) -> &mut u32 {
        let mut slot = home as usize;
        while !suits(self.slots[slot]) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        &mut self.slots[slot]
    }
}

#[inline(always)]
fn bits(position: DVec3) -> [u32; 6] {
    bytemuck::cast(position)
}

/// Numbers the distinct points in the order in which they come, and returns them. `picks` names them,
/// unless they are all taken in order. Each is written down as if new, and an empty slot then matches
/// it: a branch on that would be hard to predict.
#[inline(always)]
fn number_as<T: Pod + AddAssign + Into<f64>, const WORDS: usize>(
    numbers: &mut [u32],
    table_size: usize,
    points: Points,
    picks: Option<&[u32]>,
) -> Result<Vec<DVec3>> {
    /// Enough for the cache misses in a large table to overlap.
    const BATCH: usize = 64;
    let mut table = Table::new(table_size)?;
    let mut distinct = reserved(numbers.len().min(table_size / 4) + BATCH)?;
    let (mut batch, mut count) = ([[T::zeroed(); 3]; BATCH], 0);
    for (first, numbers) in (0..).step_by(BATCH).zip(numbers.chunks_mut(BATCH)) {
        let batch = &mut batch[..numbers.len()];
        points.copy_to(batch, first, picks);
        // Adding zero makes -0 and 0 the same bits.
        batch.as_flattened_mut().iter_mut().for_each(|coordinate| *coordinate += T::zeroed());
        let keys = bytemuck::cast_slice::<_, u32>(batch).as_chunks::<WORDS>().0;
        for (home, key) in numbers.iter_mut().zip(keys) {
            *home = table.home(key);
        }
        if table_size > 1 << 15 {
            prefetch(numbers.iter().map(|&home| table.slots[home as usize]));
        }
        let room = count as usize + numbers.len();
        distinct.try_reserve(room.saturating_sub(distinct.len()))?;
        distinct.resize(room, [T::zeroed(); 3]);
        let known = bytemuck::cast_slice_mut::<_, u32>(&mut distinct).as_chunks_mut::<WORDS>().0;
        for (number, key) in numbers.iter_mut().zip(keys) {
            known[count as usize] = *key;
            let slot = table.probe(*number, |seen| known[seen.min(count) as usize] == *key);
            let found = count.min(*slot);
            (*slot, *number) = (found, found);
            count += u32::from(found == count);
        }
    }
    let mut positions = filled(DVec3::ZERO, count as usize)?;
    for (wide, &own) in
        bytemuck::cast_slice_mut::<_, f64>(&mut positions).iter_mut().zip(distinct.as_flattened())
    {
        *wide = own.into();
    }
    Ok(positions)
}

fn number_points(
    numbers: &mut [u32],
    table_size: usize,
    points: Points,
    picks: Option<&[u32]>,
) -> Result<Vec<DVec3>> {
    with_simd!(_simd => if points.is_double {
        number_as::<f64, 6>(numbers, table_size, points, picks)
    } else {
        number_as::<f32, 3>(numbers, table_size, points, picks)
    })
}

impl<'a> Welded<'a> {
    pub fn new(input: &MeshInput) -> Result<Self> {
        let mut faces = filled([0; 3], input.triangle_count)?;
        let corners = faces.as_flattened_mut();
        let table_size = (corners.len() / 4 * 5 + 4).min(4 * input.vertices.count);
        let Some(indices) = input.indices else {
            let positions = number_points(corners, table_size, input.vertices, None)?;
            return Self::checked(faces.into(), positions, input, input.vertices.count);
        };
        // Indices are numbered first, so that each vertex is looked up once.
        let mut places = filled(NONE, input.vertices.count)?;
        let mut used = filled(0, places.len().min(corners.len()) + 1)?;
        let mut count = 0;
        for (corner, &index) in corners.iter_mut().zip(indices.as_flattened()) {
            let place = count.min(places[index as usize]);
            (used[count as usize], places[index as usize], *corner) = (index, place, place);
            count += u32::from(place == count);
        }
        let numbers = &mut places[..count as usize];
        let positions = number_points(numbers, table_size, input.vertices, Some(&used))?;
        if positions.len() < numbers.len() {
            corners.iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
        }
        Self::checked(faces.into(), positions, input, numbers.len())
    }

    /// With nothing joined: each corner is a vertex of its own.
    pub fn of_soup(mut triangles: impl Iterator<Item = [DVec3; 3]>) -> Result<Self> {
        let (mut positions, mut bounds) = (reserved(3 * triangles.size_hint().0)?, Bounds::EMPTY);
        triangles.try_for_each(|corners @ [a, b, c]| {
            bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
            positions.try_reserve(3).map(|()| positions.extend(corners))
        })?;
        let count = positions.len() as u32 / 3;
        let faces = collected((0..count).map(|face| crate::three!(i => 3 * face + i as u32)))?;
        Ok(Self { faces: faces.into(), positions, bounds })
    }

    /// With more faces after its own.
    pub fn with_faces(&self, more: impl Iterator<Item = [u32; 3]>) -> Result<Welded<'static>> {
        let mut faces = collected(self.faces.iter().copied())?;
        more.into_iter().try_for_each(|face| push(&mut faces, face))?;
        ensure!(
            faces.len() <= Tag::MAX_INDEX,
            Limit,
            "with lids on its holes, the mesh has too many triangles"
        );
        let positions = collected(self.positions.iter().copied())?;
        Ok(Welded { faces: faces.into(), positions, bounds: self.bounds })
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
        let mut corners = faces.as_flattened().iter().enumerate();
        let holds =
            corners.all(|(corner, &vertex)| positions[vertex as usize] == moved.corner(corner));
        let read = if moved.indices.is_some() { positions.len() } else { moved.vertices.count };
        holds.then(|| Self::checked(faces.into(), positions, moved, read)).transpose()
    }

    /// Whether no two vertices are at one place.
    pub fn are_distinct(&self) -> Result<bool> {
        let mut table = Table::new(4 * self.positions.len())?;
        Ok((0..).zip(&self.positions).all(|(vertex, &position)| {
            let is_empty_or_same = |seen| seen == NONE || self.positions[seen as usize] == position;
            std::mem::replace(table.probe(table.home(&bits(position)), is_empty_or_same), vertex)
                == NONE
        }))
    }

    /// At least `read` vertices are among `positions`. Those that the indices skip must be finite all the same.
    fn checked(
        faces: Cow<'a, [[u32; 3]]>,
        positions: Vec<DVec3>,
        input: &MeshInput,
        read: usize,
    ) -> Result<Self> {
        let (bounds, sum) =
            positions.iter().fold((Bounds::EMPTY, 0.0), |(bounds, sum), &position| {
                (bounds.with(position), sum + position.element_sum())
            });
        if read < input.vertices.count || sum.is_nan() || bounds.reach() > MAX_COORDINATE {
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
    /// Where many others are nearly as near, all are left to the seams: a weld of some could join the
    /// faces of two solids.
    pub fn near_pairs(&self, rim: &[u32]) -> Result<Vec<[u32; 2]>> {
        /// In weld distances.
        const NEARLY: f64 = 8.0;
        /// One in this many may be a small feature, and no crack.
        const STRAYS: usize = 20;
        let weld = WELD * self.bounds.diagonal();
        if rim.is_empty() {
            return Ok(Vec::new());
        }
        let mut pairs = self.pairs_within(rim, NEARLY * weld)?;
        let nearly = pairs.len();
        let position = |vertex: u32| self.positions[vertex as usize];
        pairs.retain(|&[a, b]| position(a).distance_squared(position(b)) <= weld * weld);
        let is_partial = nearly > pairs.len() + pairs.len() / STRAYS;
        Ok(if is_partial { Vec::new() } else { pairs })
    }

    fn pairs_within(&self, rim: &[u32], reach: f64) -> Result<Vec<[u32; 2]>> {
        /// In reaches. Two points in three are then near no wall, and look in one cell.
        const CELL: f64 = 16.0;
        /// In cells. It keeps round coordinates off the walls.
        const SHIFT: f64 = 1.87;
        let per_cell = 1.0 / (CELL * reach + f64::MIN_POSITIVE);
        // Adding 2^52 leaves the nearest integer in the low bits.
        let cell = |point: DVec3| {
            ((point - self.bounds.min) * per_cell + SHIFT + 2f64.powi(52))
                .to_array()
                .map(|place| place.to_bits() as u32)
        };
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
                let home = table.home(&crate::three!(i => low[i] + u32::from(axes >> i & 1)));
                Some(*table.probe(home, is_empty_or_near)).filter(|&found| found != NONE)
            });
            match earlier {
                Some(earlier) => push(&mut pairs, [vertex, earlier])?,
                None => *table.probe(table.home(&cell(position)), |other| other == NONE) = vertex,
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
