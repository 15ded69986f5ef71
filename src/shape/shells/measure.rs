//! Each shell's area and volume, and the lids that would close it.

use super::{Topology, WELD, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{collected, filled, push, reserved};
use glam::DVec3;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A shell is closed if lids of at most this share of its area would close it.
const MAX_HOLE_SHARE: f64 = 0.02;

#[derive(Clone)]
pub struct Shell {
    pub bounds: Bounds,
    /// Six times the volume; negative if the shell's own winding faces inwards.
    pub volume: f64,
    pub caps: Vec<[DVec3; 3]>,
    /// Volumes are summed about this point of the shell.
    anchor: Option<DVec3>,
    /// Areas are doubled. `agreement` counts faces that are wound against the shell as negative.
    area: f64,
    agreement: f64,
    hole_area: f64,
}

impl Shell {
    /// 1 or -1 as the shell's own winding faces outwards or inwards; 0 if it has no inside.
    pub fn outward(&self) -> i32 {
        let has_inside =
            !self.is_open() && self.volume.abs() > 1e-10 * self.area * self.area.sqrt();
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

    fn is_open(&self) -> bool {
        self.hole_area > MAX_HOLE_SHARE * self.area
    }

    /// Adds a triangle's share of the volume and returns its doubled area.
    #[inline(always)]
    fn enclose(&mut self, [a, b, c]: [DVec3; 3], facing: f64) -> f64 {
        let normal = (b - a).cross(c - a);
        self.volume += facing * normal.dot(a - *self.anchor.get_or_insert(a));
        normal.length()
    }

    /// Closes a hole by cutting off its smallest ear again and again, which gives a crack no area.
    fn cap(&mut self, rim: &[DVec3], thinnest: f64) -> Result<()> {
        let count = rim.len();
        let spanned: DVec3 =
            rim.windows(2).map(|pair| (pair[0] - rim[0]).cross(pair[1] - rim[0])).sum();
        if spanned.length() > MAX_HOLE_SHARE * self.area {
            self.hole_area = f64::INFINITY;
            return Ok(());
        }
        let mut neighbours =
            collected((0..count).map(|at| Some([(at + count - 1) % count, (at + 1) % count])))?;
        let ear = |at: usize, [before, after]: [usize; 2]| {
            let area = (rim[before] - rim[at]).cross(rim[after] - rim[at]).length_squared();
            (Reverse(area.to_bits()), at, [before, after])
        };
        let mut ears = BinaryHeap::from(reserved(3 * count)?);
        ears.extend(neighbours.iter().flatten().enumerate().map(|(at, &around)| ear(at, around)));
        while let Some((_, at, [before, after])) = ears.pop().filter(|_| !self.is_open()) {
            if neighbours[at] != Some([before, after]) || before == after {
                continue;
            }
            neighbours[at] = None;
            for (end, side, across) in [(before, 1, after), (after, 0, before)] {
                if let Some(around) = &mut neighbours[end] {
                    around[side] = across;
                    ears.push(ear(end, *around));
                }
            }
            let lid = [rim[after], rim[at], rim[before]];
            let area = self.enclose(lid, 1.0);
            self.hole_area += area;
            // A ray through a thinner gap grazes its lips, and is cast again.
            if area > thinnest * lid[0].distance(lid[1]).max(lid[1].distance(lid[2])) {
                push(&mut self.caps, lid)?;
            }
        }
        Ok(())
    }
}

pub fn measure(welded: &Welded, topology: &Topology) -> Result<Vec<Shell>> {
    let blank = Shell {
        bounds: Bounds::EMPTY,
        volume: 0.0,
        caps: Vec::new(),
        anchor: None,
        area: 0.0,
        agreement: 0.0,
        hole_area: 0.0,
    };
    let mut shells = filled(blank, topology.shell_count)?;
    for (number, face) in welded.faces.iter().enumerate() {
        let Some((shell, facing)) = topology.shell_of(number as u32) else { continue };
        let (shell, facing, [a, b, c]) =
            (&mut shells[shell], f64::from(facing), welded.corners(face));
        let area = shell.enclose([a, b, c], facing);
        shell.area += area;
        shell.agreement += facing * area;
        shell.bounds = shell.bounds.union(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) });
    }
    for (shell, hole) in &topology.holes {
        let shell = &mut shells[*shell as usize];
        if !shell.is_open() {
            let rim = collected(hole.iter().map(|&vertex| welded.positions[vertex as usize]))?;
            shell.cap(&rim, WELD * welded.bounds.diagonal())?;
        }
    }
    Ok(shells)
}
