//! Spheres or cubes in leaves of up to eight.

use super::curve::{CurveSplitter, DROPPED, bounds_of, sort_along_curve};
use super::repeats::Repeats;
use super::strays::{crowd, set_aside};
use super::{MAX_PARTS, Points, Shape, Tree, lane_origin};
use crate::convex::Primitive;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, load, transposed};
use crate::math::{Aabb, Bounds, MAX_COORDINATE, Vectors, check_length, check_point};
use crate::memory::{collected, prefetch, reserved};
use crate::tree::{Aabbs, Hierarchy};
use crate::{ensure, with_simd};
use fearless_simd::{f64x4, prelude::*};
use glam::{DVec3, Vec3, Vec3A};

const PREFETCHED_LEAVES: usize = 32;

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
    fn radius_of(&self, index: usize) -> f64 {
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
        keys.sort_unstable_by_key(|&key| bits(Run::of(key).first));
        let mut kept = None;
        for key in keys {
            let Run { first, count } = Run::of(*key);
            if (first + 1..first + count).any(|index| bits(index) != bits(first)) {
                continue;
            }
            let same = kept.filter(|&kept| bits(kept) == bits(first)).unwrap_or(first);
            let mut others = (first..first + count).filter(|&index| index != same);
            others.try_for_each(|index| repeats.add(same, index))?;
            *key = if same == first { Run { first, count: 1 }.key() } else { DROPPED.into() };
            kept = Some(same);
        }
        Ok(())
    }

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

impl Leaf {
    /// `keys` name one run, or several of one point each.
    #[inline(always)]
    fn new(keys: &[u64], input: &CloudInput, origin: DVec3) -> Self {
        let (run, mut indices) = (Run::of(keys[0]), [0; LANES]);
        for (lane, index) in indices.iter_mut().enumerate() {
            *index = if run.count > 1 {
                run.first + lane.min(run.count - 1)
            } else {
                Run::of(keys[lane.min(keys.len() - 1)]).first
            } as u32;
        }
        let mut centres = [Vec3A::ZERO; LANES];
        for (centre, &index) in centres.iter_mut().zip(&indices) {
            *centre = input.points.rounded(index as usize, origin);
        }
        let radii = match input.radii {
            Some(radii) => indices.map(|index| radii[index as usize] as f32),
            None => [input.radius as f32; LANES],
        };
        let lanes = LaneSet::first(keys.len() + run.count - 1);
        Self { centres: transposed(|lane| centres[lane]), radii, indices, lanes }
    }
}

#[derive(Debug)]
pub struct Cloud {
    pub leaves: Vec<Leaf>,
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

/// Up to eight points that follow each other in the input, each well within the last one's reach, as
/// along a row of a depth image. Such a run is as tight a leaf as sorting its points would give.
#[derive(Clone, Copy)]
struct Run {
    first: usize,
    count: usize,
}

impl Run {
    #[inline(always)]
    fn key(self) -> u64 {
        (self.first * LANES + self.count - 1) as u64
    }

    #[inline(always)]
    fn of(key: u64) -> Self {
        Self { first: key as u32 as usize / LANES, count: key as usize % LANES + 1 }
    }
}

/// What one pass over the input finds.
struct Survey {
    /// The keys of runs that hold each finite point once.
    runs: Vec<u64>,
    count: usize,
    centres: Bounds,
    bounds: Bounds,
}

impl Survey {
    #[inline(always)]
    fn new<S: Simd>(simd: S, input: &CloudInput) -> Result<Self> {
        let mut runs = reserved(input.points.count.min(MAX_PARTS))?;
        let (mut run, mut count, mut bounds) = (Run { first: 0, count: 0 }, 0, Bounds::EMPTY);
        let far = f64x4::splat(simd, f64::INFINITY);
        let (mut previous, mut min, mut max) = (far, far, -far);
        input.for_each(
            #[inline(always)]
            |index, centre, radius| {
                let point = f64x4::load_array(simd, [centre.x, centre.y, centre.z, 0.0]);
                let is_near = (point - previous).abs().simd_lt(1.5 * radius).all_true();
                if !(is_near && run.count < LANES && run.first + run.count == index) {
                    runs.extend((run.count > 0).then(|| run.key()));
                    run = Run { first: index, count: 0 };
                }
                (run.count, count) = (run.count + 1, count + 1);
                (previous, min, max) = (point, min.min(point), max.max(point));
                if input.radii.is_some() {
                    bounds = bounds.union(Bounds::centred(centre, DVec3::splat(radius)));
                }
                Ok(())
            },
        )?;
        let centres = Bounds {
            min: DVec3::from_slice(min.as_array()),
            max: DVec3::from_slice(max.as_array()),
        };
        runs.extend((run.count > 0).then(|| run.key()));
        if input.radii.is_none() {
            bounds = centres.grown(DVec3::splat(input.radius));
        }
        Ok(Self { runs, count, centres, bounds })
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
        let Survey { runs: mut keys, count, centres, bounds } =
            with_simd!(simd => Survey::new(simd, input))?;
        // Unless runs would fill most of their leaves, each point finds its own place.
        let leaf_size = if 5 * keys.len() <= count { 1 } else { LANES };
        if leaf_size > 1 {
            for place in 0..keys.len() {
                let Run { first, count } = Run::of(keys[place]);
                keys[place] = Run { first, count: 1 }.key();
                keys.extend((first + 1..first + count).map(|first| Run { first, count: 1 }.key()));
            }
        }
        let points = input.points;
        let origin = if count == 0 { DVec3::ZERO } else { lane_origin(&centres) };
        let middle = move |key| points.rounded(Run::of(key).first + Run::of(key).count / 2, origin);
        let narrowed = |bounds: Bounds| Aabb {
            min: (bounds.min - origin).as_vec3a(),
            max: (bounds.max - origin).as_vec3a(),
        };
        let part = |key| Aabb::point(middle(key)).grown(input.radius_of(Run::of(key).first));
        let mut repeats = Repeats::default();
        let mut thin = |keys: &mut [u64]| input.thin(keys, &mut repeats);
        let mut first_stray = keys.len();
        if let Some(crowd) = crowd(keys.len(), |place| part(keys[place]), narrowed(bounds)) {
            first_stray = set_aside(&mut keys, |key| !crowd.contains(part(key)));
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
        hierarchy.fit(&mut |leaf| {
            let start = leaf.checked_sub(1).map_or(0, |before| leaf_ends[before] as usize);
            if leaf % PREFETCHED_LEAVES == 0 {
                let runs = keys[start..].iter().take(PREFETCHED_LEAVES * leaf_size).map(|&key| Run::of(key));
                let byte = |index: usize| u32::from(points.bytes[index * points.stride]);
                prefetch(runs.map(|run| byte(run.first) | byte(run.first + run.count - 1)));
            }
            let keys = &keys[start..leaf_ends[leaf] as usize];
            with_simd!(simd => {
                leaves.push(Leaf::new(keys, input, origin));
                let leaf = &leaves[leaf];
                let (centres, radii) = (Vectors::load(simd, &leaf.centres), Vectors([load(simd, &leaf.radii); 3]));
                Aabbs { min: centres - radii, max: centres + radii }.reduce()
            })
        });
        hierarchy.mark_seeds(|_| true);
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
