//! All the space that some faces seal. It counts as solid where they have holes, and so may not have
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
use crate::memory::{collected, filled, push};
use glam::DVec3;

pub struct Sealed<'a> {
    welded: &'a Welded<'a>,
    snapped: &'a Snapped,
    /// For each face, as in `cycles`.
    marks: Vec<u32>,
}

/// A point just beside a face.
pub struct Sounding {
    pub point: DVec3,
    face: usize,
}

impl<'a> Sealed<'a> {
    /// By the faces that `picks` picks. `None` if they seal nothing, or that is too much work to find.
    pub fn new(
        welded: &'a Welded,
        snapped: &'a Snapped,
        picks: impl Fn(u32) -> bool,
    ) -> Result<Option<Self>> {
        let is_picked = |face: usize| !is_collapsed(&snapped.faces[face]) && picks(face as u32);
        let marks = marks(snapped, is_picked)?.filter(|marks| marks.iter().any(|&mark| mark != 0));
        Ok(marks.map(|marks| Self { welded, snapped, marks }))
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

    /// Unmarks the faces that no marked ones connect with that of one of `soundings`.
    pub fn keep_near(&mut self, soundings: &[Sounding]) -> Result<()> {
        let mut connected = self.snapped.sheets.try_clone()?;
        for edge in self.snapped.edges() {
            let marked = edge.iter().filter(|border| self.marks[border.patch as usize] != 0);
            marked.clone().zip(marked.skip(1)).for_each(|(a, b)| connected.unite(a.patch, b.patch));
        }
        let (links, mut is_kept) = (connected.flatten(), filled(false, self.marks.len())?);
        soundings.iter().for_each(|it| is_kept[links[it.face] as usize >> 1] = true);
        for (mark, link) in self.marks.iter_mut().zip(links) {
            *mark *= u32::from(is_kept[link as usize >> 1]);
        }
        Ok(())
    }

    /// `interior`, which has no marks, with this space.
    pub fn added_to(&self, interior: &Interior) -> Result<Interior> {
        let (Snapped { faces, sides, snap, .. }, welded) = (self.snapped, self.welded);
        let mut caps = collected(interior.caps.iter().copied())?;
        for side in sides {
            let ([from, to, _], mark) = (side.vertices(faces), self.marks[side.face() as usize]);
            for corners in snap.strip([from, to]).map(|lid| lid.placed(&welded.positions)) {
                if mark != 0 && needs_lid(corners, welded) {
                    push(&mut caps, Cap { corners, mark })?;
                }
            }
        }
        let marked = faces.iter().zip(&self.marks).filter(|it| *it.1 != 0);
        let mut shells = collected(interior.shells.iter().copied())?;
        push(
            &mut shells,
            marked.flat_map(|it| welded.corners(it.0)).fold(Bounds::EMPTY, Bounds::with),
        )?;
        Ok(Interior {
            weights: collected(interior.weights.iter().copied())?,
            marks: collected(self.marks.iter().copied())?,
            caps,
            shells,
            open_count: interior.open_count,
        })
    }
}
