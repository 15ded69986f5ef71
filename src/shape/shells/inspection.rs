//! A first look at the patches: which of them may be of whole solids that are cracked or tangled.

use super::measure::{Measure, measure_patches, vector_area};
use super::seams::{HAIRLINE, Seam, find_seams};
use super::sets::Sets;
use super::topology::Border;
use super::{NONE, Topology, WELD, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use glam::DVec3;

/// The least width of a hairline, in weld distances. It holds what a weld has left, and f32's rounding
/// at a hundred times the mesh's size.
const LEAST_WIDTH: f64 = 16.0;
/// The ends of the farthest lips of a crack may be this many times as far apart as the middles of the nearest.
const SPREAD: f64 = 8.0;
/// One narrow gap in this many may be no crack.
const STRAYS: usize = 10;

pub struct Inspection {
    pub(super) measures: Vec<Measure>,
    pub(super) seams: Vec<Seam>,
}

/// The cracks that are far narrower than their faces.
pub struct Hairlines {
    /// It holds all lips of one, however many end there.
    pub width: f64,
    /// For each free border, whether it is at one.
    is_lip: Vec<bool>,
}

impl Inspection {
    pub fn new(welded: &Welded, topology: &Topology) -> Result<Self> {
        let measures = measure_patches(welded, topology)?;
        Ok(Self { seams: find_seams(welded, topology, &measures)?, measures })
    }

    pub(super) fn hairlines(&self, welded: &Welded, topology: &Topology) -> Result<Hairlines> {
        let (mut gaps, mut is_lip) =
            (filled(f64::INFINITY, topology.free.len())?, filled(false, topology.free.len())?);
        for seam in &self.seams {
            let length = topology.free[seam.short as usize].length(&welded.positions);
            for lip in [seam.short as usize, seam.long as usize] {
                gaps[lip] = seam.gap.min(gaps[lip]);
                is_lip[lip] |= seam.gap <= 2.0 * HAIRLINE * length;
            }
        }
        let sewn = gaps.iter().filter(|gap| gap.is_finite()).count();
        let mut lips = is_lip.iter();
        gaps.retain(|_| lips.next() == Some(&true));
        let rank = gaps.len() / STRAYS;
        // Among wide cracks, the narrow ones may be as wide as the mesh's details, which must not be snapped.
        let gap = if 3 * gaps.len() > 2 * sewn {
            *gaps.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1
        } else {
            0.0
        };
        let size = welded.bounds.diagonal();
        let width = (SPREAD * gap).max(LEAST_WIDTH * WELD * size).min(HAIRLINE * size);
        Ok(Hairlines { width, is_lip })
    }
}

/// The patches that may be part of a whole solid, or parts of several: those that have a border, or are
/// wound both ways, or hold some of their faces twice. One that mostly ends at plain holes is not.
pub fn doubtful_patches(
    welded: &Welded,
    topology: &Topology,
    measures: &[Measure],
    hairlines: &Hairlines,
) -> Result<Vec<bool>> {
    let mut is_doubtful = filled(false, measures.len())?;
    for border in topology.free.iter().chain(&topology.crowded) {
        is_doubtful[border.patch as usize] = true;
    }
    // Faces of two solids that lie on each other may close by themselves, and so may all the others.
    let has_flat = measures
        .iter()
        .zip(&is_doubtful)
        .any(|(it, &has_border)| !has_border && it.is_thinner_than(hairlines.width));
    for (is_doubtful, patch) in is_doubtful.iter_mut().zip(measures) {
        *is_doubtful |= has_flat || !patch.is_uniform();
    }
    if !topology.free.is_empty() {
        let lengths = lone_lengths(welded, topology, hairlines)?;
        for ((is_doubtful, length), patch) in is_doubtful.iter_mut().zip(lengths).zip(measures) {
            // The copy of a face may be another solid's.
            *is_doubtful &= length <= 0.0 || patch.repeated_area > 0.0;
        }
    }
    Ok(is_doubtful)
}

/// Marks the vertices of `faces` about which those may be paired wrongly.
pub fn faults(
    welded: &Welded,
    topology: &Topology,
    faces: &[[u32; 3]],
    measures: &[Measure],
    hairlines: &Hairlines,
) -> Result<Vec<bool>> {
    let mut is_fault = filled(false, welded.positions.len())?;
    let mut mark = |vertices: &[u32]| vertices.iter().for_each(|&it| is_fault[it as usize] = true);
    let mut is_pillow = collected(measures.iter().map(|it| it.is_thinner_than(hairlines.width)))?;
    for border in topology.free.iter().chain(&topology.crowded) {
        mark(&border.edge());
        is_pillow[border.patch as usize] = false;
    }
    mark(topology.near_pairs.as_flattened());
    topology.repeats.iter().for_each(|repeat| mark(&faces[repeat.face as usize]));
    for (number, face) in (0..).zip(faces) {
        if topology.patch_of(number).is_some_and(|(patch, facing)| facing < 0 || is_pillow[patch]) {
            mark(face);
        }
    }
    Ok(is_fault)
}

/// For each patch, the length of its plain holes less that of its other borders. Such a hole is a rim of
/// one patch that has an area, and no crack or crowded edge.
fn lone_lengths(welded: &Welded, topology: &Topology, hairlines: &Hairlines) -> Result<Vec<f64>> {
    #[derive(Clone, Copy)]
    struct Hole {
        patch: u32,
        area: DVec3,
        length: f64,
        may_close: bool,
    }
    let length = |border: &Border| border.length(&welded.positions);
    let mut lengths = filled(0.0, topology.patch_count)?;
    let mut rims = Sets::new(welded.positions.len())?;
    topology.free.iter().chain(&topology.crowded).for_each(|it| rims.unite(it.from, it.to));
    let rims = rims.flatten();
    let (mut places, mut holes) = (filled(NONE, rims.len())?, Vec::new());
    for (border, &is_lip) in topology.free.iter().zip(&hairlines.is_lip) {
        let rim = rims[border.from as usize] >> 1;
        if places[rim as usize] == NONE {
            places[rim as usize] = holes.len() as u32;
            let hole =
                Hole { patch: border.patch, area: DVec3::ZERO, length: 0.0, may_close: false };
            push(&mut holes, hole)?;
        }
        let hole = &mut holes[places[rim as usize] as usize];
        let corners = welded.corners(&[rim, border.from, border.to]);
        hole.area += vector_area(corners);
        hole.length += length(border);
        lengths[border.patch as usize] -= length(border);
        // Solids that were paired wrongly are wound against each other, and so are the lips of their cracks.
        hole.may_close |= is_lip || border.is_flipped || border.patch != hole.patch;
    }
    for border in &topology.crowded {
        lengths[border.patch as usize] -= length(border);
        if let Some(hole) = holes.get_mut(places[rims[border.from as usize] as usize >> 1] as usize)
        {
            hole.may_close = true;
        }
    }
    holes.retain(|hole| !hole.may_close && hole.area.length() > hairlines.width * hole.length);
    holes.iter().for_each(|hole| lengths[hole.patch as usize] += 2.0 * hole.length);
    Ok(lengths)
}
