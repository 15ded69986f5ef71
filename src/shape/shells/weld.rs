//! One number for each place where vertices lie.

use super::NONE;
use crate::error::Result;
use crate::math::{Bounds, MAX_COORDINATE, check_point};
use crate::memory::{collected, filled, prefetch, push, reserved};
use crate::shape::{MeshInput, Points};
use glam::{DVec3, Vec3};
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
    fn home<const N: usize>(&self, key: [u64; N]) -> usize {
        let fold = |a: u64, b: &u64| {
            let product =
                u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x1319_8a2e_0370_7345);
            product as u64 ^ (product >> 64) as u64
        };
        (key[1..].iter().fold(key[0], fold).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift)
            as usize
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

/// Numbers the distinct keys in the order in which they come, and returns them. Each key is written
/// down as if new, and an empty slot then matches it: a branch on that would be hard to predict.
fn number_keys<const N: usize>(
    numbers: &mut [u32],
    table_size: usize,
    key: impl Fn(usize) -> [u64; N],
) -> Result<Vec<[u64; N]>> {
    /// Enough for the cache misses in a large table to overlap.
    const BATCH: usize = 64;
    let mut table = Table::new(table_size)?;
    let mut distinct = reserved(numbers.len().min(table_size / 4) + BATCH)?;
    let mut count = 0;
    let mut batch = [([0; N], 0); BATCH];
    for (first, numbers) in (0..).step_by(BATCH).zip(numbers.chunks_mut(BATCH)) {
        for (place, entry) in (first..).zip(&mut batch[..numbers.len()]) {
            let key = key(place);
            *entry = (key, table.home(key));
        }
        if table_size > 1 << 15 {
            prefetch(batch.iter().map(|entry| table.slots[entry.1]));
        }
        let room = count as usize + numbers.len();
        distinct.try_reserve(room.saturating_sub(distinct.len()))?;
        distinct.resize(room, [0; N]);
        let known = &mut distinct[..];
        for (number, &(key, home)) in numbers.iter_mut().zip(&batch) {
            known[count as usize] = key;
            let slot = table.probe(home, |seen| {
                known[seen.min(count) as usize].iter().zip(&key).all(|(a, b)| a == b)
            });
            let found = count.min(*slot);
            (*slot, *number) = (found, found);
            count += u32::from(found == count);
        }
    }
    distinct.truncate(count as usize);
    Ok(distinct)
}

/// Likewise for the points that `index` names. Adding zero makes -0 and 0 the same bits.
fn number_points(
    numbers: &mut [u32],
    table_size: usize,
    points: Points,
    index: impl Fn(usize) -> usize,
) -> Result<Vec<DVec3>> {
    if points.is_double {
        let keys = number_keys(numbers, table_size, |place| bits(points.get(index(place)) + 0.0))?;
        return collected(keys.iter().map(|key| DVec3::from_array(key.map(f64::from_bits))));
    }
    let keys = number_keys::<2>(numbers, table_size, |place| {
        let [x, y, z]: [f32; 3] = points.read(index(place));
        bytemuck::cast([x + 0.0, y + 0.0, z + 0.0, 0.0])
    })?;
    collected(
        keys.iter().map(|&key| Vec3::from_slice(&bytemuck::cast::<_, [f32; 4]>(key)).as_dvec3()),
    )
}

impl<'a> Welded<'a> {
    pub fn new(input: &MeshInput) -> Result<Self> {
        let mut faces = filled([0; 3], input.triangle_count)?;
        let corners = faces.as_flattened_mut();
        let table_size = (corners.len() / 4 * 5 + 4).min(4 * input.vertices.count);
        let Some(indices) = input.indices else {
            let positions = number_points(corners, table_size, input.vertices, |corner| corner)?;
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
        let positions =
            number_points(numbers, table_size, input.vertices, |place| used[place] as usize)?;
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
            std::mem::replace(table.probe(table.home(bits(position)), is_empty_or_same), vertex)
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
        let cell =
            |point: DVec3| bits((point - self.bounds.min) * per_cell + SHIFT + 2f64.powi(52));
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
