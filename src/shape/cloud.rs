//! Spheres or cubes in leaves of up to eight.

use super::curve::{CurveSplitter, DROPPED, bounds_of, sort_along_curve};
use super::repeats::Repeats;
use super::runs::{Run, find_runs};
use super::strays::{crowd, set_aside};
use super::{MAX_PARTS, Points, Shape, Tree, lane_origin};
use crate::convex::Primitive;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, load};
use crate::math::{Aabb, Bounds, MAX_COORDINATE, Vectors, check_length, check_point};
use crate::memory::{collected, prefetch, reserved};
use crate::tree::{Aabbs, Hierarchy};
use crate::{ensure, with_simd};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};
use std::ops::Range;

/// Four nodes' points are read ahead at once, which is enough for their cache misses to overlap.
const PREFETCHED_LEAVES: usize = 32;
/// Runs are leaves if they have this many points on average. If not, each point finds its own place.
const LEAST_RUN: usize = LANES / 2;

#[derive(Clone, Copy)]
pub struct CloudInput<'a> {
    pub points: Points<'a>,
    /// One for each point, or else `radius` for all. A cube's is half its side.
    pub radii: Option<&'a [f64]>,
    pub radius: f64,
    pub is_cubes: bool,
}

impl CloudInput<'_> {
    #[inline(always)]
    pub(super) fn radius_of(&self, index: usize) -> f64 {
        self.radii.map_or(self.radius, |radii| radii[index])
    }

    /// Of runs at one spot, keeps one point of those that are the same.
    fn thin(&self, keys: &mut [u64], repeats: &mut Repeats) -> Result<()> {
        // Adding zero makes one of its two signs.
        let bits = |index: usize| {
            (self.points.get(index).extend(self.radius_of(index)) + 0.0)
                .to_array()
                .map(f64::to_bits)
        };
        keys.sort_unstable_by_key(|&key| bits(Run::of(key).point(0)));
        let mut kept = None;
        for key in keys {
            let (run, first) = (Run::of(*key), Run::of(*key).point(0));
            if run.points().any(|index| bits(index) != bits(first)) {
                continue;
            }
            let same = kept.filter(|&kept| bits(kept) == bits(first)).unwrap_or(first);
            let mut others = run.points().filter(|&index| index != same);
            others.try_for_each(|index| repeats.add(same, index))?;
            *key = if same == first { Run::of_point(first).key() } else { DROPPED.into() };
            kept = Some(same);
        }
        Ok(())
    }

    /// Must come before the calls below, which check the points that they read.
    pub fn check(&self) -> Result<()> {
        let count = self.points.count;
        ensure!(count <= MAX_PARTS, Limit, "point_count is {count}; the limit is {MAX_PARTS}");
        if self.radii.is_none() {
            check_length("radius", self.radius)?;
        }
        Ok(())
    }

    /// Calls `visit` with each finite point's index, centre and radius.
    #[inline(always)]
    pub fn for_each(
        &self,
        indices: Range<usize>,
        mut visit: impl FnMut(usize, DVec3, f64) -> Result<()>,
    ) -> Result<()> {
        for index in indices {
            let point = self.points.get(index);
            if !point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
                if point.is_finite() {
                    check_point(format_args!("point {index}"), point)?;
                }
                continue;
            }
            let radius = match self.radii {
                Some(radii) => check_length(format_args!("radii[{index}]"), radii[index])?,
                None => self.radius,
            };
            visit(index, point, radius)?;
        }
        Ok(())
    }

    /// Of the finite ones among some points, which must be whole blocks or reach the end.
    pub fn extent(&self, indices: Range<usize>) -> Result<Extent> {
        if !self.is_all_singles() {
            return self.extent_one_by_one(indices);
        }
        let around = with_simd!(simd => {
            let mut all = Aabbs::splat(simd, Aabb::EMPTY);
            for first in indices.clone().step_by(LANES) {
                let (points, finite) = self.points.block(simd, first, DVec3::ZERO);
                all = all.with_some(points, finite);
            }
            all.reduce()
        });
        self.extent_of_singles(around, indices)
    }

    /// Whether the lanes hold its points as they are, and it has one radius.
    fn is_all_singles(&self) -> bool {
        !self.points.is_double && self.radii.is_none()
    }

    fn extent_of_singles(&self, around: Aabb, indices: Range<usize>) -> Result<Extent> {
        let centres = Bounds { min: around.min.as_dvec3(), max: around.max.as_dvec3() };
        if centres.is_empty() || centres.reach() <= MAX_COORDINATE {
            return Ok(Extent { centres, bounds: centres.grown(DVec3::splat(self.radius)) });
        }
        // That names the point at fault.
        self.extent_one_by_one(indices)
    }

    fn extent_one_by_one(&self, indices: Range<usize>) -> Result<Extent> {
        let (mut centres, mut bounds) = (Bounds::EMPTY, Bounds::EMPTY);
        self.for_each(indices, |_, centre, radius| {
            centres = centres.with(centre);
            bounds = bounds.union(Bounds::centred(centre, DVec3::splat(radius)));
            Ok(())
        })?;
        Ok(Extent { centres, bounds })
    }
}

pub struct Extent {
    pub centres: Bounds,
    /// With the radii.
    pub bounds: Bounds,
}

impl Extent {
    fn origin(&self) -> DVec3 {
        if self.centres.is_empty() { DVec3::ZERO } else { lane_origin(&self.centres) }
    }
}

/// A sphere, or a cube of that half side.
pub fn element(radius: f64, is_cube: bool) -> Primitive {
    if is_cube { Primitive::cuboid(DVec3::splat(2.0 * radius)) } else { Primitive::sphere(radius) }
}

/// Spare lanes repeat the leaf's last point.
#[derive(Clone, Copy, Debug, Default)]
pub struct CloudLeaf {
    pub centres: [[f32; LANES]; 3],
    pub radii: [f32; LANES],
    indices: [u32; LANES],
    pub lanes: LaneSet,
}

impl CloudLeaf {
    /// `keys` name one run, or several of one point each.
    #[inline(always)]
    fn new<S: Simd>(simd: S, keys: &[u64], input: &CloudInput, origin: DVec3) -> Self {
        let run = Run::of(keys[0]);
        let mut indices = run.indices();
        if keys.len() > 1 {
            for (lane, index) in indices.iter_mut().enumerate() {
                *index = Run::of(keys[lane.min(keys.len() - 1)]).point(0) as u32;
            }
        }
        let centres = if run.lanes == LaneSet::first(LANES) {
            input.points.block(simd, indices[0] as usize, origin).0
        } else {
            input.points.gather(simd, &indices, origin)
        };
        let radii = match input.radii {
            Some(radii) => indices.map(|index| radii[index as usize] as f32),
            None => [input.radius as f32; LANES],
        };
        let lanes = LaneSet::first(keys.len() + run.lanes.len() as usize - 1);
        Self { centres: crate::three!(i => *centres.0[i].as_array()), radii, indices, lanes }
    }

    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S) -> Aabbs<S> {
        let centres = Vectors::load(simd, &self.centres);
        let radii = Vectors([load(simd, &self.radii); 3]);
        Aabbs { min: centres - radii, max: centres + radii }
    }
}

#[derive(Debug)]
pub struct Cloud {
    pub leaves: Vec<CloudLeaf>,
    pub count: usize,
    pub is_cubes: bool,
    /// The caller's own centres and radii by index, kept only if `radius` and the lanes do not give them.
    pub(super) exact: Vec<(DVec3, f64)>,
    radius: f64,
    pub(super) repeats: Repeats,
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
    /// The caller's index of a part, and those of the points that only repeat it.
    pub fn same_parts(&self, index: u32) -> impl Iterator<Item = u32> {
        let repeats =
            if let Shape::Cloud(cloud) = &self.shape { cloud.repeats.of(index) } else { &[] };
        std::iter::once(index).chain(repeats.iter().map(|pair| pair[1]))
    }

    pub fn cloud(input: &CloudInput) -> Result<Self> {
        input.check()?;
        let (points, all) = (input.points, 0..input.points.count);
        // Singles need no origin to find their runs, so they are read once for those and their extent.
        let known = (!input.is_all_singles()).then(|| input.extent(all.clone())).transpose()?;
        let origin = known.as_ref().map_or(DVec3::ZERO, Extent::origin);
        let (mut keys, count, around) = with_simd!(simd => find_runs(simd, input, origin))?;
        let extent = known.map_or_else(|| input.extent_of_singles(around, all), Ok)?;
        let (origin, Extent { centres, bounds }) = (extent.origin(), extent);
        let leaf_size = if LEAST_RUN * keys.len() <= count { 1 } else { LANES };
        if leaf_size > 1 {
            let runs = std::mem::replace(&mut keys, reserved(count)?);
            let each = runs.into_iter().flat_map(|key| Run::of(key).points());
            each.for_each(|index| keys.push(Run::of_point(index).key()));
        }
        let middle = move |key| points.rounded(Run::of(key).point(LANES / 2), origin);
        let narrowed = |bounds: Bounds| Aabb {
            min: (bounds.min - origin).as_vec3a(),
            max: (bounds.max - origin).as_vec3a(),
        };
        let part = |key| Aabb::point(middle(key)).grown(input.radius_of(Run::of(key).point(0)));
        let mut repeats = Repeats::default();
        let mut thin = |keys: &mut [u64]| input.thin(keys, &mut repeats);
        let mut first_stray = keys.len();
        if let Some(crowd) = crowd(keys.len(), |place| part(keys[place]), narrowed(bounds)) {
            // Where strays follow each other, a run may reach from one of them into the crowd.
            let is_stray = |index| !crowd.contains(part(Run::of_point(index).key()));
            first_stray = set_aside(&mut keys, |key| Run::of(key).points().any(is_stray));
            for keys in <[_; 2]>::from(keys.split_at_mut(first_stray)) {
                sort_along_curve(keys, middle, bounds_of(keys, middle), &mut thin)?;
            }
        } else {
            sort_along_curve(&mut keys, middle, narrowed(centres), &mut thin)?;
        }
        if !repeats.is_empty() {
            repeats.sort();
            first_stray -= keys[..first_stray].iter().filter(|&&key| key as u32 == DROPPED).count();
            keys.retain(|&key| key as u32 != DROPPED);
        }
        let (mut hierarchy, leaf_ends) = Hierarchy::plan(
            keys.len(),
            &mut CurveSplitter { keys: &keys, leaf_size, first_stray },
        )?;

        let mut leaves = reserved(leaf_ends.len())?;
        let start_of = |leaf: usize| leaf.checked_sub(1).map_or(0, |it| leaf_ends[it] as usize);
        let mut fetched = 0;
        hierarchy.fit_seeded(&mut |node| {
            let own = node.first as usize..node.first as usize + node.children.len() as usize;
            if own.end > fetched {
                fetched = leaf_ends.len().min(own.start + PREFETCHED_LEAVES);
                let runs = keys[start_of(own.start)..start_of(fetched)].iter().map(|&key| Run::of(key));
                let byte = |index: usize| u32::from(points.bytes[index * points.stride]);
                prefetch(runs.map(|run| byte(run.point(0)) | byte(run.point(LANES - 1))));
            }
            with_simd!(simd => {
                let mut boxes = [Aabbs::splat(simd, Aabb::EMPTY); LANES];
                for (boxes, leaf) in boxes.iter_mut().zip(own.clone()) {
                    let leaf = CloudLeaf::new(simd, &keys[start_of(leaf)..start_of(leaf + 1)], input, origin);
                    *boxes = leaf.boxes(simd);
                    leaves.push(leaf);
                }
                node.set_lanes(Aabbs::reduce_each(&boxes))
            })
        });
        let mut cloud = Cloud {
            leaves,
            count,
            is_cubes: input.is_cubes,
            exact: Vec::new(),
            radius: input.radius,
            repeats,
        };
        if points.is_double || input.radii.is_some() {
            cloud.exact = collected(
                (0..points.count).map(|index| (points.get(index), input.radius_of(index))),
            )?;
        }
        Ok(Self::new(Shape::Cloud(cloud), hierarchy, origin, bounds))
    }
}
