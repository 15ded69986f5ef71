//! The area and volume of each patch, and of sums of patches.

use super::{Topology, Welded};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{Bounds, DoubleVectors, Doubles};
use crate::memory::filled;
use crate::{three, with_simd};
use fearless_simd::prelude::*;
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

    /// Adds the faces of one patch that come first, and gives their count. `links` are the topology's.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        welded: &Welded,
        faces: &[[u32; 3]],
        links: &[u32],
    ) -> usize {
        if self.bounds.is_empty() {
            self.anchor = welded.corners(&faces[0])[0];
        }
        let (zero, anchor) = (Doubles::splat(simd, 0.0), DoubleVectors::splat(simd, self.anchor));
        let (mut min, mut max, mut count) = (anchor.0, anchor.0, 0);
        let (mut volume, mut agreement, mut area, mut span) = (zero, zero, zero, [zero; 3]);
        loop {
            let own = |links: &[u32], first: u32| {
                links.iter().fold(0, |any, link| any | link ^ first) <= 1
            };
            let (mut block, mut facing, mut taken) = ([faces[0]; LANES], [0.0; LANES], 0);
            if let Some(next) =
                links[count..].first_chunk::<LANES>().filter(|it| own(*it, links[0]))
            {
                (block, taken) = (*faces[count..].first_chunk().expect("each has a link"), LANES);
                for (facing, link) in facing.iter_mut().zip(next) {
                    *facing = 1.0 - 2.0 * f64::from(link & 1);
                }
            } else {
                // Spare lanes repeat the first face, and count for nothing.
                while let Some(link) = links.get(count + taken).filter(|&link| link ^ links[0] <= 1)
                {
                    (block[taken], facing[taken]) =
                        (faces[count + taken], 1.0 - 2.0 * f64::from(link & 1));
                    taken += 1;
                }
            }
            let mut corners = [[[0.0; LANES]; 3]; 3];
            for (lane, face) in block.iter().enumerate() {
                for (corner, position) in corners.iter_mut().zip(welded.corners(face)) {
                    [corner[0][lane], corner[1][lane], corner[2][lane]] = position.to_array();
                }
            }
            let [a, b, c] = three!(i => DoubleVectors::load(simd, &corners[i], 0));
            let normal = (b - a).cross(c - a);
            let facing = Doubles::load_array(simd, facing);
            volume += facing * normal.dot(a - anchor);
            span = three!(i => span[i] + facing * normal.0[i]);
            let signed_area = facing * normal.length_squared().sqrt();
            (agreement, area) = (agreement + signed_area, area + signed_area.abs());
            min = three!(i => min[i].min(a.0[i].min(b.0[i]).min(c.0[i])));
            max = three!(i => max[i].max(a.0[i].max(b.0[i]).max(c.0[i])));
            count += taken;
            if links.get(count).is_none_or(|link| link ^ links[0] > 1) {
                break;
            }
        }
        let (min, max) = (three!(i => min[i].reduce_min()), three!(i => max[i].reduce_max()));
        self.bounds = self.bounds.union(Bounds { min: min.into(), max: max.into() });
        // Summed in one order at every SIMD level.
        let sum = |lanes: Doubles<S>| lanes.to_array().iter().sum::<f64>();
        self.volume += sum(volume) / 6.0;
        self.agreement += sum(agreement) / 2.0;
        self.area += sum(area) / 2.0;
        self.vector_area += DVec3::from_array(three!(i => sum(span[i]))) / 2.0;
        count
    }
}

pub fn measure_patches(welded: &Welded, topology: &Topology) -> Result<Vec<Measure>> {
    let mut patches = filled(Measure::EMPTY, topology.patch_count)?;
    let (links, mut first) = (&topology.links[..], 0);
    with_simd!(simd => while first < links.len() {
        first += match topology.patch_of(first as u32) {
            Some((patch, _)) => patches[patch].add(simd, welded, &welded.faces[first..], &links[first..]),
            None => 1,
        };
    });
    for repeat in &topology.repeats {
        let Some((patch, facing)) = topology.patch_of(repeat.face) else { continue };
        let area = vector_area(welded.corners(&welded.faces[repeat.face as usize])).length();
        patches[patch].agreement += f64::from(facing * repeat.others) * area;
        patches[patch].repeated_area += area;
    }
    Ok(patches)
}
