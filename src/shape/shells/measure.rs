//! The area and volume of each patch, and of sums of patches.

use super::{Topology, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::filled;
use crate::{three, with_simd};
use fearless_simd::{f64x4, prelude::*};
use glam::DVec3;

/// Areas that are summed in different orders agree to better than this share.
const SAME_AREA: f64 = 1e-9;
/// What is open of a hemisphere is half of its area, and of a slab that lacks half a side a quarter.
const OPEN_AREA: f64 = 0.35;

#[derive(Clone, Copy)]
pub struct Measure {
    pub bounds: Bounds,
    /// Of the cone from `anchor` to the faces; negative if they face it.
    pub volume: f64,
    pub area: f64,
    /// The area of all copies of the faces, negative for those that the caller wound the other way.
    pub agreement: f64,
    /// The area of the faces that have copies.
    pub repeated_area: f64,
    anchor: DVec3,
    vector_area: DVec3,
}

/// The normal of a triangle, as long as its area.
pub fn vector_area([a, b, c]: [DVec3; 3]) -> DVec3 {
    0.5 * (b - a).cross(c - a)
}

impl Measure {
    pub const EMPTY: Self = Self {
        bounds: Bounds::EMPTY,
        volume: 0.0,
        area: 0.0,
        agreement: 0.0,
        repeated_area: 0.0,
        anchor: DVec3::ZERO,
        vector_area: DVec3::ZERO,
    };

    /// Of some of `patches`, each given by its place and its sign.
    pub fn sum(patches: &[Self], members: impl IntoIterator<Item = (u32, i32)>) -> Self {
        let add = |sum: Self, (patch, sign)| sum.plus(&patches[patch as usize], sign);
        members.into_iter().fold(Self::EMPTY, add)
    }

    /// With `other` taken `sign` times. Its area counts once.
    fn plus(self, other: &Self, sign: i32) -> Self {
        let anchor = if self.bounds.is_empty() { other.anchor } else { self.anchor };
        let sign = f64::from(sign);
        Self {
            bounds: self.bounds.union(other.bounds),
            volume: self.volume + sign * other.volume_from(anchor),
            area: self.area + other.area,
            agreement: self.agreement + sign * other.agreement,
            repeated_area: self.repeated_area + other.repeated_area,
            anchor,
            vector_area: self.vector_area + sign * other.vector_area,
        }
    }

    /// What a lid adds to the volume.
    pub fn volume_under(&self, lid: [DVec3; 3]) -> f64 {
        vector_area(lid).dot(lid[0] - self.anchor) / 3.0
    }

    /// Of the cone from `apex` to the faces.
    pub fn volume_from(&self, apex: DVec3) -> f64 {
        self.volume + self.vector_area.dot(self.anchor - apex) / 3.0
    }

    pub fn is_all_but_closed(&self) -> bool {
        self.vector_area.length() < OPEN_AREA * self.area
    }

    /// How many times the caller wound it this way, less the other way. `None` if the faces disagree.
    pub fn winding(&self) -> Option<i32> {
        let mean = self.agreement / self.area;
        let is_explained = mean.abs() > 0.5 || self.is_repeated();
        (is_explained && (mean - mean.round()).abs() < 0.25).then_some(mean.round() as i32)
    }

    /// Whether all faces are wound alike and stored equally often.
    pub fn is_uniform(&self) -> bool {
        let is_near = |a: f64, b: f64| (a - b).abs() <= SAME_AREA * self.area;
        if self.repeated_area > 0.0 {
            is_near(self.repeated_area, self.area)
        } else {
            is_near(self.agreement.abs(), self.area)
        }
    }

    /// Whether, closed, it holds no more than a wall of that thickness would.
    pub fn is_thinner_than(&self, thickness: f64) -> bool {
        self.volume.abs() <= 0.5 * thickness * self.area
    }

    pub fn is_repeated(&self) -> bool {
        self.repeated_area > 0.5 * self.area
    }

    /// Adds faces of one patch, each with its link in the topology.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, welded: &Welded, faces: &[[u32; 3]], links: &[u32]) {
        if self.bounds.is_empty() {
            self.anchor = welded.corners(&faces[0])[0];
        }
        let zero = f64x4::splat(simd, 0.0);
        let anchor = three!(i => zero + self.anchor[i]);
        let (mut min, mut max) = (anchor, anchor);
        let (mut volume, mut agreement, mut area, mut span) = (zero, zero, zero, [zero; 3]);
        for first in (0..links.len()).step_by(4) {
            // Spare lanes repeat the last face, and count for nothing.
            let (mut corners, mut facing) = ([[[0.0; 4]; 3]; 3], [0.0; 4]);
            for lane in 0..4 {
                let face = welded.corners(&faces[(first + lane).min(links.len() - 1)]);
                for (corner, position) in corners.iter_mut().zip(face) {
                    [corner[0][lane], corner[1][lane], corner[2][lane]] = position.to_array();
                }
                facing[lane] =
                    links.get(first + lane).map_or(0.0, |link| [1.0, -1.0][*link as usize & 1]);
            }
            let [a, b, c] = three!(i => three!(j => f64x4::load_array(simd, corners[i][j])));
            let (u, v) = (three!(i => b[i] - a[i]), three!(i => c[i] - a[i]));
            let normal =
                three!(i => u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]);
            let [x, y, z] = three!(i => normal[i] * (a[i] - anchor[i]));
            let facing = f64x4::load_array(simd, facing);
            volume += facing * (x + y + z);
            span = three!(i => span[i] + facing * normal[i]);
            let [x, y, z] = three!(i => normal[i] * normal[i]);
            let signed_area = facing * (x + y + z).sqrt();
            (agreement, area) = (agreement + signed_area, area + signed_area.abs());
            min = three!(i => min[i].min(a[i].min(b[i]).min(c[i])));
            max = three!(i => max[i].max(a[i].max(b[i]).max(c[i])));
        }
        let (min, max) = (three!(i => min[i].reduce_min()), three!(i => max[i].reduce_max()));
        self.bounds = self.bounds.union(Bounds { min: min.into(), max: max.into() });
        // Summed in one order at every SIMD level.
        let sum = |lanes: f64x4<S>| lanes.to_array().iter().sum::<f64>();
        self.volume += sum(volume) / 6.0;
        self.agreement += sum(agreement) / 2.0;
        self.area += sum(area) / 2.0;
        self.vector_area += DVec3::from_array(three!(i => sum(span[i]))) / 2.0;
    }
}

pub fn measure_patches(welded: &Welded, topology: &Topology) -> Result<Vec<Measure>> {
    let mut patches = filled(Measure::EMPTY, topology.patch_count)?;
    let mut first = 0;
    for links in topology.links.chunk_by(|a, b| a >> 1 == b >> 1) {
        if let Some((patch, _)) = topology.patch_of(first as u32) {
            with_simd!(simd => patches[patch].add(simd, welded, &welded.faces[first..], links));
        }
        first += links.len();
    }
    for repeat in &topology.repeats {
        let Some((patch, facing)) = topology.patch_of(repeat.face) else { continue };
        let area = vector_area(welded.corners(&welded.faces[repeat.face as usize])).length();
        patches[patch].agreement += f64::from(facing * repeat.others) * area;
        patches[patch].repeated_area += area;
    }
    Ok(patches)
}
