//! Each shell's area and volume, and the lids that would close it.

use super::ears::Ears;
use super::holes::Hole;
use super::{Topology, WELD, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{filled, push};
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
    fn add(&mut self, welded: &Welded, faces: &[[u32; 3]], links: &[u32]) {
        if self.bounds.is_empty() {
            self.anchor = welded.corners(&faces[0])[0];
        }
        let (mut bounds, mut sums) = (self.bounds, DVec3::ZERO);
        for (face, link) in faces.iter().zip(links) {
            let ([a, b, c], facing) = (welded.corners(face), [1.0, -1.0][*link as usize & 1]);
            let (volume, area) = self.cone([a, b, c]);
            sums += DVec3::new(facing * volume, facing * area, area);
            bounds = bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
        }
        self.bounds = bounds;
        self.volume += sums.x;
        self.agreement += sums.y;
        self.area += sums.z;
    }

    /// A triangle's share of the volume, and its doubled area.
    #[inline(always)]
    fn cone(&self, [a, b, c]: [DVec3; 3]) -> (f64, f64) {
        let normal = (b - a).cross(c - a);
        (normal.dot(a - self.anchor), normal.length())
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
            let (volume, area) = self.cone(lid);
            self.volume += volume;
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
        is_watertight: true,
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
            shells[shell].add(welded, &welded.faces[first..], links);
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
