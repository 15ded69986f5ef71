//! All the space that tangled faces seal. It counts as solid where they have holes, and so may not have
//! been told apart into their solids.

use super::Welded;
use super::cycles::marks;
use super::holes::needs_lid;
use super::interior::{Cap, Interior};
use super::measure::vector_area;
use super::rings::is_collapsed;
use super::snapped::Snapped;
use super::turning::spot_on;
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{filled, push};
use glam::DVec3;

pub struct Sealed<'a> {
    welded: &'a Welded<'a>,
    snapped: &'a Snapped,
    /// For each face, as in `cycles`.
    marks: Vec<u32>,
    /// For each face, twice the least that marked faces connect it with.
    links: Vec<u32>,
}

/// A point just beside a face.
pub struct Sounding {
    pub point: DVec3,
    face: usize,
}

impl<'a> Sealed<'a> {
    /// `None` if the faces have no holes, or are too tangled.
    pub fn new(welded: &'a Welded, snapped: &'a Snapped) -> Result<Option<Self>> {
        if !snapped.has_holes {
            return Ok(None);
        }
        let Some(mut marks) = marks(snapped)? else { return Ok(None) };
        marks.iter_mut().zip(&snapped.faces).for_each(|it| *it.0 *= u32::from(!is_collapsed(it.1)));
        let mut tangles = snapped.sheets.try_clone()?;
        for edge in snapped.edges() {
            let marked = edge.iter().filter(|border| marks[border.patch as usize] != 0);
            marked.clone().zip(marked.skip(1)).for_each(|(a, b)| tangles.unite(a.patch, b.patch));
        }
        Ok(Some(Self { welded, snapped, marks, links: tangles.flatten() }))
    }

    /// On both sides of some of the marked faces that `picks` picks: the first of each sheet, and
    /// ever fewer of the rest.
    pub fn soundings(&self, picks: impl Fn(u32) -> bool) -> Result<Vec<Sounding>> {
        let sheets = self.snapped.sheets.try_clone()?.flatten();
        let (mut counts, mut soundings) = (filled(0u32, sheets.len())?, Vec::new());
        for face in (0..sheets.len()).filter(|&face| self.marks[face] != 0 && picks(face as u32)) {
            let count = &mut counts[sheets[face] as usize >> 1];
            *count += 1;
            if count.isqrt().pow(2) == *count {
                let corners = self.welded.corners(&self.welded.faces[face]);
                let step = vector_area(corners).normalize_or_zero() * 2.0 * self.snapped.snap.crack;
                for point in [spot_on(corners) + step, spot_on(corners) - step] {
                    push(&mut soundings, Sounding { point, face })?;
                }
            }
        }
        Ok(soundings)
    }

    /// Adds what the tangles seal that have any of `soundings`, in place of any that were added before.
    pub fn add_to(&self, interior: &mut Interior, soundings: &[Sounding]) -> Result<()> {
        let (Snapped { faces, sides, snap, .. }, welded) = (self.snapped, self.welded);
        interior.caps.retain(|cap| cap.mark == 0);
        if !std::mem::take(&mut interior.marks).is_empty() {
            interior.shells.pop();
        }
        if soundings.is_empty() {
            return Ok(());
        }
        let tangle_of = |face: usize| self.links[face] as usize >> 1;
        let (mut is_added, mut bounds) = (filled(false, faces.len())?, Bounds::EMPTY);
        soundings.iter().for_each(|sounding| is_added[tangle_of(sounding.face)] = true);
        interior.marks = filled(0, faces.len())?;
        for face in (0..faces.len()).filter(|&face| is_added[tangle_of(face)]) {
            interior.marks[face] = self.marks[face];
            bounds = welded.corners(&faces[face]).into_iter().fold(bounds, Bounds::with);
        }
        for side in sides {
            let ([from, to, _], mark) =
                (side.vertices(faces), interior.marks[side.face() as usize]);
            for corners in snap.strip([from, to]).map(|lid| lid.placed(&welded.positions)) {
                if mark != 0 && needs_lid(corners, welded) {
                    push(&mut interior.caps, Cap { corners, mark })?;
                }
            }
        }
        push(&mut interior.shells, bounds)
    }
}
