//! Each shell's area and volume, and the lids that would close it.

use super::ears::Ears;
use super::holes::Hole;
use super::{Topology, WELD, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{filled, push};
use crate::{three, with_simd};
use fearless_simd::{f64x4, prelude::*};
use glam::DVec3;

/// A shell is closed if lids of at most this share of its area would close it.
const MAX_HOLE_SHARE: f64 = 0.02;

/// A hole whose rim stands on another shell. It is no hole if that shell is solid and covers it.
#[derive(Clone, Copy, Default)]
pub struct Seal {
    pub base: usize,
    /// The largest triangle of its lid.
    pub lid: [DVec3; 3],
    area: f64,
}

#[derive(Clone)]
pub struct Shell {
    pub bounds: Bounds,
    /// Six times the volume; negative if the shell's own winding faces inwards.
    pub volume: f64,
    pub caps: Vec<[DVec3; 3]>,
    /// Each side is exactly another one, reversed.
    pub is_watertight: bool,
    pub seals: Vec<Seal>,
    /// Volumes are summed about this point of the shell.
    anchor: DVec3,
    /// Areas are doubled. `agreement` counts faces that are wound against the shell as negative.
    area: f64,
    agreement: f64,
    hole_area: f64,
    /// Of the seals that are not known to be covered.
    seal_area: f64,
}

impl Shell {
    /// 1 or -1 as the shell's own winding faces outwards or inwards; 0 if it has no inside.
    pub fn outward(&self) -> i32 {
        let has_inside = !self.is_open(self.seal_area)
            && self.volume.abs() > 1e-10 * self.area * self.area.sqrt();
        if has_inside { self.volume.signum() as i32 } else { 0 }
    }

    /// Likewise for the faces as the caller wound them; 0 also if they are too mixed to tell.
    pub fn winding(&self) -> i32 {
        if self.agreement.abs() > 0.5 * self.area {
            self.outward() * self.agreement.signum() as i32
        } else {
            0
        }
    }

    fn is_open(&self, more_holes: f64) -> bool {
        self.hole_area + more_holes > MAX_HOLE_SHARE * self.area
    }

    /// Whether only its seals keep it from being closed.
    pub fn awaits_seals(&self) -> bool {
        self.is_open(self.seal_area) && !self.is_open(0.0)
    }

    pub fn cover(&mut self, seal: &Seal) {
        self.seal_area -= seal.area;
    }

    /// Adds faces of the shell, each with its entry in the topology.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, welded: &Welded, faces: &[[u32; 3]], links: &[u32]) {
        if self.bounds.is_empty() {
            self.anchor = welded.corners(&faces[0])[0];
        }
        let zero = f64x4::splat(simd, 0.0);
        let anchor = three!(i => zero + self.anchor[i]);
        let (mut min, mut max) = (anchor, anchor);
        let (mut volume, mut agreement, mut area) = (zero, zero, zero);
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
            let [x, y, z] = three!(i => normal[i] * normal[i]);
            let signed_area = facing * (x + y + z).sqrt();
            (agreement, area) = (agreement + signed_area, area + signed_area.abs());
            min = three!(i => min[i].min(a[i].min(b[i]).min(c[i])));
            max = three!(i => max[i].max(a[i].max(b[i]).max(c[i])));
        }
        let (min, max) = (three!(i => min[i].reduce_min()), three!(i => max[i].reduce_max()));
        self.bounds = self.bounds.union(Bounds { min: min.into(), max: max.into() });
        // Summed in one order at every SIMD level.
        self.volume += volume.to_array().iter().sum::<f64>();
        self.agreement += agreement.to_array().iter().sum::<f64>();
        self.area += area.to_array().iter().sum::<f64>();
    }

    /// Puts a lid on a hole, unless that shows the shell to be open.
    fn cap(&mut self, welded: &Welded, hole: &Hole, rim: &[u32], ears: &mut Ears) -> Result<()> {
        let corner = |at: usize| welded.positions[rim[at] as usize];
        let spanned: DVec3 = (2..rim.len())
            .map(|at| (corner(at - 1) - corner(0)).cross(corner(at) - corner(0)))
            .sum();
        if hole.base.is_none() && self.is_open(spanned.length()) {
            self.hole_area = f64::INFINITY;
            return Ok(());
        }
        let thinnest = WELD * welded.bounds.diagonal();
        let (mut whole_area, mut largest) = (0.0, (0.0, [DVec3::ZERO; 3]));
        ears.cut(rim.len(), corner, |lid| {
            let normal = (lid[1] - lid[0]).cross(lid[2] - lid[0]);
            let area = normal.length();
            self.volume += normal.dot(lid[0] - self.anchor);
            whole_area += area;
            if area > largest.0 {
                largest = (area, lid);
            }
            // A ray through a thinner gap grazes its lips, and is cast again.
            if area
                > thinnest
                    * lid[0].distance_squared(lid[1]).max(lid[1].distance_squared(lid[2])).sqrt()
            {
                push(&mut self.caps, lid)?;
            }
            Ok(hole.base.is_some() || !self.is_open(whole_area))
        })?;
        let Some(base) = hole.base else {
            self.hole_area += whole_area;
            return Ok(());
        };
        self.seal_area += whole_area;
        push(&mut self.seals, Seal { base: base as usize, lid: largest.1, area: whole_area })
    }
}

pub fn measure(welded: &Welded, topology: &Topology) -> Result<Vec<Shell>> {
    let blank = Shell {
        bounds: Bounds::EMPTY,
        volume: 0.0,
        caps: Vec::new(),
        is_watertight: topology.near_pairs.is_empty(),
        seals: Vec::new(),
        anchor: DVec3::ZERO,
        area: 0.0,
        agreement: 0.0,
        hole_area: 0.0,
        seal_area: 0.0,
    };
    let mut shells = filled(blank, topology.shell_count)?;
    let mut first = 0;
    for links in topology.shells.chunk_by(|a, b| a >> 1 == b >> 1) {
        if let Some((shell, _)) = topology.shell_of(first as u32) {
            with_simd!(simd => shells[shell].add(simd, welded, &welded.faces[first..], links));
        }
        first += links.len();
    }
    let mut ears = Ears::default();
    for hole in &topology.holes.holes {
        let shell = &mut shells[hole.shell as usize];
        shell.is_watertight = false;
        if !shell.is_open(0.0) {
            shell.cap(welded, hole, &topology.holes.corners[hole.corners.clone()], &mut ears)?;
        }
    }
    Ok(shells)
}
