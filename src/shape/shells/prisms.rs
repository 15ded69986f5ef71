//! A straight pipe or a bin, which shows that it is open before any lid is cut or hollow measured.

use super::holes::RimStep;
use super::measure::{Measure, vector_area};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

/// A mouth is at least this share of the hollow's width, which is well above what would close it.
const WIDE: f64 = 0.9;
/// The hollow fills this share of the prism behind its mouth, so the mouth leads into it.
const FULL: f64 = 0.8;
/// A rim strays from its plane by at most this share of its width.
const FLAT: f64 = 0.1;

/// A loop of a rim, as the lid on it would face.
#[derive(Clone, Copy)]
struct Ring<'a> {
    steps: &'a [RimStep],
    centre: DVec3,
    area: DVec3,
}

/// An opening that is as wide as the hollow behind it.
pub struct WideMouth {
    /// Outwards.
    pub normal: DVec3,
    /// Well within it, and spread out.
    pub spots: [DVec3; 3],
    pub width: f64,
    pub depth: f64,
}

/// A surface with one or two openings.
pub struct Prism<'a> {
    positions: &'a [DVec3],
    rings: ArrayVec<Ring<'a>, 2>,
    middle: DVec3,
    /// With flat lids. It is negative if the faces face inwards.
    pub volume: f64,
    pub lid_area: f64,
}

impl<'a> Prism<'a> {
    /// Puts the steps of `rim` in the order of its loops.
    pub fn new(positions: &'a [DVec3], faces: &Measure, rim: &'a mut [RimStep]) -> Option<Self> {
        /// Past this, finding each next step would cost more than a lid does.
        const MOST_STEPS: usize = 512;
        let (volume, middle) = (faces.volume, faces.bounds.centre());
        let mut prism = Self { positions, rings: ArrayVec::new(), middle, volume, lid_area: 0.0 };
        let mut rest = Some(rim).filter(|rim| rim.len() <= MOST_STEPS)?;
        while !rest.is_empty() {
            let mut count = 1;
            while rest[count - 1][1] != rest[0][0] {
                let next = rest[count..].iter().position(|step| step[0] == rest[count - 1][1])?;
                rest.swap(count, count + next);
                count += 1;
            }
            let (steps, others) = rest.split_at_mut(count);
            let corners = steps.iter().map(|step| positions[step[0] as usize]);
            let mut ring =
                Ring { steps, centre: corners.sum::<DVec3>() / count as f64, area: DVec3::ZERO };
            for lid in prism.fan(ring) {
                ring.area += vector_area(lid);
                prism.volume += faces.volume_under(lid);
            }
            prism.lid_area += ring.area.length();
            prism.rings.try_push(ring).ok()?;
            rest = others;
        }
        Some(prism)
    }

    fn fan(&self, ring: Ring<'a>) -> impl Iterator<Item = [DVec3; 3]> + use<'a> {
        let positions = self.positions;
        (ring.steps.iter())
            .map(move |&[from, to]| [ring.centre, positions[to as usize], positions[from as usize]])
    }

    /// The openings that are plainly wide, for a surface of these `corners`.
    pub fn wide_mouths(
        &self,
        corners: impl Iterator<Item = DVec3> + Clone,
    ) -> impl Iterator<Item = WideMouth> {
        self.rings.iter().filter_map(move |&ring| self.wide_mouth(ring, corners.clone()))
    }

    fn wide_mouth(
        &self,
        ring: Ring<'a>,
        corners: impl Iterator<Item = DVec3>,
    ) -> Option<WideMouth> {
        let (facing, area) = ring.area.normalize_and_length();
        // The nearest side, which must have the centre on its inner side as all others do.
        let (mut radius, mut across, mut warp) = (f64::INFINITY, DVec3::ZERO, 0f64);
        for [centre, to, from] in self.fan(ring) {
            let way = (from - to).cross(facing).normalize_or_zero();
            let gap = way.dot(to - centre);
            if gap < radius {
                (radius, across) = (gap, way);
            }
            warp = warp.max(facing.dot(to - centre).abs());
        }
        let (width, normal) = (2.0 * radius, facing * self.volume.signum());
        // Sheared, so that it measures across a pipe that is cut at a slant.
        let axis = self.middle - ring.centre;
        let across = across - normal * (across.dot(axis) / normal.dot(axis));
        let (low, high) = corners.fold((DVec2::ZERO, DVec2::ZERO), |(low, high), corner| {
            let offset = corner - ring.centre;
            let place = DVec2::new(offset.dot(across), -offset.dot(normal));
            (place.min(low), place.max(high))
        });
        let is_wide = across.is_finite()
            && warp.max(-low.y) < FLAT * width
            && width >= WIDE * (high.x - low.x)
            && self.volume.abs() >= FULL * area * high.y;
        let spot = |third: usize| {
            let corner = ring.steps[third * ring.steps.len() / 3][0];
            // Short of half way, so as not to lie on the seams of what may cover it.
            ring.centre.lerp(self.positions[corner as usize], 0.47)
        };
        is_wide.then(|| WideMouth { normal, spots: [0, 1, 2].map(spot), width, depth: high.y })
    }
}
