//! Spheres or cubes in leaves of up to eight, ordered along a Morton curve.

use super::{MAX_PARTS, Points, Shape, Tree, lane_origin};
use crate::convex::Primitive;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Vectors, load};
use crate::math::{Aabb, Bounds, check_length, check_point};
use crate::memory::{collected, reserved};
use crate::tree::{Aabbs, Hierarchy, Splitter};
use crate::{ensure, with_simd};
use glam::{DVec3, Vec3, Vec3A};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct CloudInput<'a> {
    pub points: Points<'a>,
    /// One for each point, or else `radius` for all. A cube's is half its side.
    pub radii: Option<&'a [f64]>,
    pub radius: f64,
    pub is_cubes: bool,
}

impl CloudInput<'_> {
    /// Calls `visit` with each finite point's index, centre and radius, having checked them.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, DVec3, f64) -> Result<()>) -> Result<()> {
        let count = self.points.count;
        ensure!(count <= MAX_PARTS, Limit, "point_count is {count}; the limit is {MAX_PARTS}");
        if self.radii.is_none() {
            check_length("radius", self.radius)?;
        }
        for index in 0..count {
            let point = self.points.get(index);
            if point.is_finite() {
                let radius = self.radii.map_or(Ok(self.radius), |radii| {
                    check_length(format_args!("radii[{index}]"), radii[index])
                })?;
                visit(index, check_point(format_args!("point {index}"), point)?, radius)?;
            }
        }
        Ok(())
    }
}

/// A sphere, or a cube of that half side.
pub fn element(radius: f64, is_cube: bool) -> Primitive {
    if is_cube { Primitive::cuboid(DVec3::splat(2.0 * radius)) } else { Primitive::sphere(radius) }
}

/// Spare lanes repeat the leaf's last point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leaf {
    pub centres: [[f32; LANES]; 3],
    pub radii: [f32; LANES],
    indices: [u32; LANES],
    pub lanes: LaneSet,
}

#[derive(Debug)]
pub struct Cloud {
    pub leaves: Vec<Leaf>,
    pub count: usize,
    pub is_cubes: bool,
    /// The caller's own centres and radii by index, kept only if `radius` and the lanes do not give them.
    pub(super) exact: Vec<(DVec3, f64)>,
    radius: f64,
}

impl Cloud {
    #[inline(always)]
    pub fn index(&self, slot: u32) -> u32 {
        self.leaves[slot as usize / LANES].indices[slot as usize % LANES]
    }

    #[inline(always)]
    pub fn element(&self, slot: u32, origin: DVec3) -> (Primitive, DVec3) {
        let (centre, radius) = if self.exact.is_empty() {
            let centres = &self.leaves[slot as usize / LANES].centres;
            (
                Vec3::from_array(crate::three!(i => centres[i][slot as usize % LANES])).as_dvec3()
                    + origin,
                self.radius,
            )
        } else {
            self.exact[self.index(slot) as usize]
        };
        (element(radius, self.is_cubes), centre)
    }
}

impl Tree {
    pub fn cloud(input: &CloudInput) -> Result<Self> {
        let mut keys = reserved(input.points.count.min(MAX_PARTS))?;
        let (mut centres, mut bounds) = (Bounds::EMPTY, Bounds::EMPTY);
        input.for_each(|index, centre, radius| {
            keys.push(index as u64);
            centres = centres.with(centre);
            bounds = bounds.union(Bounds::centred(centre, DVec3::splat(radius)));
            Ok(())
        })?;
        let origin = if keys.is_empty() { DVec3::ZERO } else { lane_origin(&centres) };
        sort_along_curve(&mut keys, &input.points, &centres)?;
        let (mut hierarchy, leaf_ends) = Hierarchy::plan(keys.len(), &mut CurveSplitter(&keys))?;

        let radius_of = |index: usize| input.radii.map_or(input.radius, |radii| radii[index]);
        let mut cloud = Cloud {
            leaves: reserved(leaf_ends.len())?,
            count: keys.len(),
            is_cubes: input.is_cubes,
            exact: Vec::new(),
            radius: input.radius,
        };
        let mut start = 0;
        for end in leaf_ends.into_iter().map(|end| end as usize) {
            let mut leaf = Leaf { lanes: LaneSet::first(end - start), ..Leaf::default() };
            for lane in 0..LANES {
                let index = keys[(start + lane).min(end - 1)] as u32;
                let centre = (input.points.get(index as usize) - origin).as_vec3();
                [leaf.centres[0][lane], leaf.centres[1][lane], leaf.centres[2][lane]] =
                    centre.to_array();
                (leaf.radii[lane], leaf.indices[lane]) = (radius_of(index as usize) as f32, index);
            }
            cloud.leaves.push(leaf);
            start = end;
        }
        if input.points.is_double || input.radii.is_some() {
            cloud.exact = collected(
                (0..input.points.count).map(|index| (input.points.get(index), radius_of(index))),
            )?;
        }
        hierarchy.fit(&|leaf| leaf_box(&cloud.leaves[leaf]));
        hierarchy.mark_seeds(&|_| true);
        Ok(Self::new(Shape::Cloud(cloud), hierarchy, origin, bounds))
    }
}

fn leaf_box(leaf: &Leaf) -> Aabb {
    with_simd!(simd => {
        let (centres, radii) = (Vectors::load(simd, &leaf.centres), Vectors([load(simd, &leaf.radii); 3]));
        Aabbs { min: centres - radii, max: centres + radii }.reduce()
    })
}

const CURVE_BITS: u32 = 10;

/// Each number's bits, three places apart.
static SPREAD: [u32; 1 << CURVE_BITS] = {
    let mut table = [0; 1 << CURVE_BITS];
    let mut number = 1;
    while number < table.len() {
        table[number] = table[number >> 1] << 3 | number as u32 & 1;
        number += 1;
    }
    table
};

/// Each key's low half is a point's index. Puts its Morton code in the high half, and sorts by it.
fn sort_along_curve(keys: &mut [u64], points: &Points, bounds: &Bounds) -> Result<()> {
    let side = 2.0 * bounds.half().max_element();
    if keys.len() <= LANES || side < f64::MIN_POSITIVE.sqrt() {
        return Ok(());
    }
    let scale = f64::from((1 << CURVE_BITS) - 1) / side;
    for key in keys.iter_mut() {
        let cell = ((points.get(*key as u32 as usize) - bounds.min) * scale)
            .as_vec3a()
            .min(Vec3A::splat(1023.0))
            .as_uvec3();
        let [x, y, z] = cell.to_array().map(|number| SPREAD[number as usize % SPREAD.len()]);
        *key = u64::from(x << 2 | y << 1 | z) << 32 | u64::from(*key as u32);
    }
    radix_sort(keys)?;
    // A far outlier leaves the rest crowded into a few cells, which get a curve of their own.
    for cell in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|cell| cell.len() > 4 * LANES) {
        let code = cell[0] >> 32 << 32;
        let inner = cell
            .iter()
            .fold(Bounds::EMPTY, |inner, &key| inner.with(points.get(key as u32 as usize)));
        sort_along_curve(cell, points, &inner)?;
        cell.iter_mut().for_each(|key| *key = code | u64::from(*key as u32));
    }
    Ok(())
}

fn radix_sort(keys: &mut [u64]) -> Result<()> {
    if keys.len() < 1 << CURVE_BITS {
        keys.sort_unstable();
        return Ok(());
    }
    let digit = |key: u64, place: usize| {
        (key >> (32 + CURVE_BITS as usize * place)) as usize % (1 << CURVE_BITS)
    };
    let mut starts = [[0u32; 1 << CURVE_BITS]; 3];
    for &key in keys.iter() {
        (0..3).for_each(|place| starts[place][digit(key, place)] += 1);
    }
    let mut spare = collected(keys.iter().copied())?;
    let (mut from, mut to) = (&mut spare[..], keys);
    for (place, starts) in starts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |total, start| total + std::mem::replace(start, total));
        for &key in from.iter() {
            let start = &mut starts[digit(key, place)];
            to[*start as usize] = key;
            *start += 1;
        }
        (from, to) = (to, from);
    }
    Ok(())
}

/// Cuts sorted keys where the curve makes its longest jump.
struct CurveSplitter<'a>(&'a [u64]);

impl Splitter for CurveSplitter<'_> {
    const GRAIN: usize = 1;

    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        let keys = &self.0[items];
        let differing = (keys[0] ^ keys[keys.len() - 1]) >> 32;
        allowed(
            differing.checked_ilog2().map_or(keys.len() / 2, |bit| {
                keys.partition_point(|key| key >> (32 + bit) & 1 == 0)
            }),
        )
    }
}
