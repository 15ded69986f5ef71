//! Patches: faces joined across plain edges and wound one way. Moving the vertices changes nothing
//! here, unless some meet or part.

use super::edges::Edges;
use super::holes::Lid;
use super::pieces::Pieces;
use super::rings::{HalfEdge, is_collapsed};
use super::sets::Sets;
use super::{NONE, Welded};
use crate::error::Result;
use crate::memory::{bytes_of, collected, filled, push, reserved};
use glam::DVec3;

/// A side at which a patch ends, directed as the patch is wound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Border {
    pub from: u32,
    pub to: u32,
    /// The third vertex of its face.
    pub opposite: u32,
    pub patch: u32,
    /// Whether the caller wound its face against the patch.
    pub is_flipped: bool,
}

impl Border {
    pub fn length(&self, positions: &[DVec3]) -> f64 {
        positions[self.from as usize].distance(positions[self.to as usize])
    }

    /// 1 if it runs from its lesser end, and else -1.
    pub fn direction(&self) -> i32 {
        if self.from < self.to { 1 } else { -1 }
    }

    /// The same for all sides of one edge.
    pub fn edge(&self) -> [u32; 2] {
        [self.from.min(self.to), self.from.max(self.to)]
    }
}

/// A face that the mesh holds more than once. Only this copy is in a patch.
#[derive(Clone, Copy, Debug)]
pub struct Repeat {
    pub face: u32,
    /// The other copies that are wound like it, less those that are wound against it.
    pub others: i32,
}

#[derive(Debug, Default)]
pub struct Topology {
    pub is_surface: bool,
    /// For each face, twice its patch plus one if it is wound against it, or `NONE`.
    pub(super) links: Vec<u32>,
    pub(super) patch_count: usize,
    /// Borders that are alone on their edge.
    pub(super) free: Vec<Border>,
    /// The borders at each edge where more than two faces meet, one edge after another.
    pub(super) crowded: Vec<Border>,
    pub(super) repeats: Vec<Repeat>,
    /// Each other copy of a repeated face, with the one that is in a patch.
    pub(super) copies: Vec<[u32; 2]>,
    /// Lids on the cracks and holes of patches that have no border, in the order of those.
    pub(super) strips: Vec<(u32, Lid)>,
    pub pieces: Pieces,
    /// The vertices that might need a weld, and which of them got one.
    rim: Vec<u32>,
    pub(super) near_pairs: Vec<[u32; 2]>,
}

impl Topology {
    pub fn new(welded: &Welded, is_surface: bool) -> Result<Self> {
        if !is_surface {
            return Self::of_solid(welded);
        }
        let edges = Edges::new(&welded.faces, welded.positions.len())?;
        Ok(Self { is_surface, pieces: pieces(welded, edges.patches)?, ..Self::default() })
    }

    pub fn of_solid(welded: &Welded) -> Result<Self> {
        let mut topology = Self::default();
        let edges = Edges::new(&welded.faces, welded.positions.len())?;
        let patches = edges.patches.try_clone()?;
        topology.find_patches(welded, edges)?;
        let is_plain = topology.near_pairs.is_empty() && !topology.links.contains(&NONE);
        topology.pieces = match topology.patch_count {
            1 if !topology.links.contains(&NONE) => Pieces::one(welded)?,
            count if is_plain => Pieces::new(welded, &topology.links, count)?,
            _ => pieces(welded, patches)?,
        };
        Ok(topology)
    }

    /// Whether moving the vertices has neither opened a weld nor made one.
    pub fn still_holds(&self, welded: &Welded, is_surface: bool) -> Result<bool> {
        Ok(is_surface == self.is_surface
            && welded.near_pairs(&self.rim)? == self.near_pairs
            && welded.are_distinct()?)
    }

    /// The face's patch, and 1 or -1 as the face is wound with or against it.
    #[inline(always)]
    pub fn patch_of(&self, face: u32) -> Option<(usize, i32)> {
        let link = *self.links.get(face as usize).filter(|&&link| link != NONE)?;
        Some((link as usize >> 1, 1 - 2 * (link & 1) as i32))
    }

    /// Only the patches, as `sheets` joins `faces`.
    pub(super) fn of_sheets(faces: &[[u32; 3]], sheets: Sets) -> Self {
        let mut topology = Self::default();
        topology.number_patches(faces, sheets);
        topology
    }

    /// The faces with their welds. Those of patches that are not chosen are collapsed.
    pub(super) fn faces_of(&self, welded: &Welded, is_chosen: &[bool]) -> Result<Vec<[u32; 3]>> {
        let mut faces = welded.merged(&self.near_pairs)?;
        for [face, original] in
            (0..faces.len() as u32).map(|it| [it; 2]).chain(self.copies.iter().copied())
        {
            if self.patch_of(original).is_some_and(|place| !is_chosen[place.0]) {
                faces[face as usize] = [0; 3];
            }
        }
        Ok(faces)
    }

    /// With `count` patches first that have no border. `links` gives their faces.
    pub(super) fn with_patches(&self, welded: &Welded, links: &[u32], count: u32) -> Result<Self> {
        let mut topology = Self { patch_count: count as usize, ..Self::default() };
        if !links.contains(&NONE) {
            return Ok(Self { links: collected(links.iter().copied())?, ..topology });
        }
        let mut faces = welded.merged(&self.near_pairs)?;
        for (face, _) in faces.iter_mut().zip(links).filter(|(_, link)| **link != NONE) {
            *face = [0; 3];
        }
        let edges = Edges::new(&faces, welded.positions.len())?;
        topology.set_patches(welded, Some(faces), edges)?;
        topology.links.iter_mut().zip(links).for_each(|(own, &link)| *own = link.min(*own));
        Ok(topology)
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.links)
            + bytes_of(&self.free)
            + bytes_of(&self.crowded)
            + bytes_of(&self.repeats)
            + bytes_of(&self.copies)
            + self.pieces.bytes()
            + bytes_of(&self.rim)
            + bytes_of(&self.near_pairs)
    }

    fn find_patches(&mut self, welded: &Welded, mut edges: Edges) -> Result<()> {
        let mut cleaned = None;
        self.rim = rim(welded, &edges)?;
        loop {
            let pairs = welded.near_pairs(&self.rim)?;
            if pairs != self.near_pairs {
                edges = Edges::new(cleaned.insert(welded.merged(&pairs)?), welded.positions.len())?;
            }
            self.near_pairs = pairs;
            // Where solids meet but for rounding, a face may have been paired with the wrong one's.
            // That shows in a weld, in an edge that is crowded, or in faces that are wound against each other.
            let is_plain = self.near_pairs.is_empty()
                && edges.crowded.is_empty()
                && !edges.patches.has_flips();
            if is_plain || self.rim.len() == welded.positions.len() {
                break;
            }
            self.rim = collected(0..welded.positions.len() as u32)?;
        }
        self.set_patches(welded, cleaned, edges)
    }

    /// `cleaned` are the faces that have these `edges`, unless those are `welded`'s own.
    fn set_patches(
        &mut self,
        welded: &Welded,
        mut cleaned: Option<Vec<[u32; 3]>>,
        mut edges: Edges,
    ) -> Result<()> {
        if !edges.crowded.is_empty() {
            let faces = match &mut cleaned {
                Some(faces) => faces,
                None => cleaned.insert(collected(welded.faces.iter().copied())?),
            };
            self.collapse_repeats(faces, &edges.crowded)?;
            if !self.repeats.is_empty() {
                edges = Edges::new(faces, welded.positions.len())?;
            }
        }
        let faces = cleaned.as_deref().unwrap_or(&welded.faces);
        self.number_patches(faces, edges.patches);
        self.free = collected(edges.free.iter().map(|&side| self.border(faces, side)))?;
        self.crowded = collected(edges.crowded.iter().map(|&side| self.border(faces, side)))?;
        Ok(())
    }

    /// Collapses all but the first copy of each face. Every side of a copy is `crowded`.
    fn collapse_repeats(&mut self, faces: &mut [[u32; 3]], crowded: &[HalfEdge]) -> Result<()> {
        let mut copies = Vec::new();
        for side in crowded {
            let [a, b, c] = side.vertices(faces);
            // Just one side of a face lies opposite its greatest vertex.
            if c > a.max(b) {
                push(
                    &mut copies,
                    ([a.min(b), a.max(b), c], side.face(), if a < b { 1 } else { -1 }),
                )?;
            }
        }
        copies.sort_unstable();
        for same in copies.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
            let (vertices, face, winding) = same[0];
            let others = same[1..].iter().map(|copy| copy.2 * winding).sum();
            for copy in &same[1..] {
                faces[copy.1 as usize] = [vertices[0]; 3];
                push(&mut self.copies, [copy.1, face])?;
            }
            push(&mut self.repeats, Repeat { face, others })?;
        }
        Ok(())
    }

    fn number_patches(&mut self, faces: &[[u32; 3]], sheets: Sets) {
        let is_whole = |face: usize| !is_collapsed(&faces[face]);
        (self.links, self.patch_count) = sheets.numbered(self.patch_count, is_whole);
    }

    fn border(&self, faces: &[[u32; 3]], side: HalfEdge) -> Border {
        let (link, [from, to, opposite]) = (self.links[side.face() as usize], side.vertices(faces));
        let is_flipped = link & 1 == 1;
        let (from, to) = if is_flipped { (to, from) } else { (from, to) };
        Border { from, to, opposite, patch: link >> 1, is_flipped }
    }
}

fn pieces(welded: &Welded, patches: Sets) -> Result<Pieces> {
    let (links, count) = patches.numbered(0, |_| true);
    Pieces::new(welded, &links, count)
}

fn rim(welded: &Welded, edges: &Edges) -> Result<Vec<u32>> {
    if edges.free.is_empty() && edges.crowded.is_empty() {
        return Ok(Vec::new());
    }
    let mut is_on_rim = filled(false, welded.positions.len())?;
    let mut rim = reserved(is_on_rim.len().min(2 * (edges.free.len() + edges.crowded.len())))?;
    for side in edges.free.iter().chain(&edges.crowded) {
        let [from, to, _] = side.vertices(&welded.faces);
        (is_on_rim[from as usize], is_on_rim[to as usize]) = (true, true);
    }
    rim.extend((0..).zip(is_on_rim).filter_map(|(vertex, is_on)| is_on.then_some(vertex)));
    Ok(rim)
}
