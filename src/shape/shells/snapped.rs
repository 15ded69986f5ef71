//! The faces that may be of whole solids, cut apart at their creases, with those snapped together.

use super::creases::creases;
use super::inspection::{Inspection, doubtful_patches, faults};
use super::rings::{HalfEdge, is_collapsed};
use super::sets::Sets;
use super::snap::Snap;
use super::topology::Border;
use super::{Groups, Topology, Welded};
use crate::error::Result;
use crate::memory::{filled, push};
use crate::shape::Tree;

pub struct Snapped {
    /// Those that are not in doubt are collapsed.
    pub(super) faces: Vec<[u32; 3]>,
    pub(super) snap: Snap,
    /// The faces, joined across all edges but the creases.
    pub(super) sheets: Sets,
    /// At the creases.
    pub(super) sides: Vec<HalfEdge>,
    /// One for each step of `sides`, one edge after another. Each face is a patch.
    pub(super) borders: Vec<Border>,
    /// Whether an odd count of faces ends at some edge, or did before the mesh was mended.
    pub may_lack_faces: bool,
}

impl Snapped {
    /// `None` if no face is in doubt, or if there are far more T-junctions than faces.
    pub fn new(
        tree: &Tree,
        welded: &Welded,
        topology: &Topology,
        inspection: &Inspection,
    ) -> Result<Option<Self>> {
        let hairlines = inspection.hairlines(welded, topology)?;
        let is_doubtful = doubtful_patches(welded, topology, &inspection.measures, &hairlines)?;
        if !is_doubtful.contains(&true) {
            return Ok(None);
        }
        let mut faces = topology.faces_of(welded, &is_doubtful)?;
        let faults = faults(welded, topology, &faces, &inspection.measures, &hairlines)?;
        let Some(snap) = Snap::new(tree, welded, &faces, faults, hairlines.width)? else {
            return Ok(None);
        };
        let (sheets, mut sides) = creases(welded, &faces, &snap)?;
        let (mut borders, budget) = (Vec::new(), Snap::budget(faces.len()));
        for side in &sides {
            let [from, to, opposite] = side.vertices(&faces);
            for [from, to] in snap.steps([from, to]) {
                if !budget.spend() {
                    return Ok(None);
                }
                let border = Border { from, to, opposite, patch: side.face(), is_flipped: false };
                push(&mut borders, border)?;
            }
        }
        let by_start = borders.iter().map(|&border| [(border.edge()[0], border)]);
        let mut sorted = Groups::new(welded.positions.len(), by_start)?;
        sorted.sort_each_by(|a, b| (a.edge()[1], a.patch).cmp(&(b.edge()[1], b.patch)));
        borders.iter_mut().zip(sorted.items).for_each(|(border, item)| *border = item.1);
        if collapse_surplus(&topology.copies, &borders, &mut faces)? {
            borders.retain(|border| !is_collapsed(&faces[border.patch as usize]));
            sides.retain(|side| !is_collapsed(&faces[side.face() as usize]));
        }
        let snapped = Self { faces, snap, sheets, sides, borders, may_lack_faces: false };
        let may_lack_faces = snapped.edges().any(|edge| edge.len() % 2 == 1);
        Ok(Some(Self { may_lack_faces, ..snapped }))
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = &[Border]> {
        self.borders.chunk_by(|a, b| a.edge() == b.edge())
    }
}

/// How many more of an edge's `borders` run from its lesser end than back.
pub fn flow(borders: &[Border]) -> i32 {
    borders.iter().map(Border::direction).sum()
}

/// Collapses a copy of each face that is stored once more than its neighbours need. False if none is.
fn collapse_surplus(
    copies: &[[u32; 2]],
    borders: &[Border],
    faces: &mut [[u32; 3]],
) -> Result<bool> {
    if copies.is_empty() {
        return Ok(false);
    }
    let (mut is_surplus, mut has_any) = (filled(None, faces.len())?, false);
    for edge in borders.chunk_by(|a, b| a.edge() == b.edge()) {
        let flow = flow(edge);
        for border in edge {
            *is_surplus[border.patch as usize].get_or_insert(true) &=
                flow * border.direction() == 1;
        }
    }
    for same in copies.chunk_by(|a, b| a[1] == b[1]) {
        if let Some([copy, _]) = same.iter().find(|it| is_surplus[it[0] as usize] == Some(true)) {
            (faces[*copy as usize], has_any) = ([0; 3], true);
        }
    }
    Ok(has_any)
}
