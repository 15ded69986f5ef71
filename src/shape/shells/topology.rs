//! Shells: faces joined across edges and cracks, all wound one way, with the rims of their holes.

use super::edges::{Edges, Side, is_collapsed};
use super::holes::Holes;
use super::pieces::Pieces;
use super::{CANDIDATES, Groups, NONE, Welded};
use crate::error::Result;
use crate::memory::{bytes_of, collected, filled, push, reserved};
use glam::DVec3;

/// Two free sides that leave a vertex within this cosine of each other are the lips of a crack.
const CRACK_COSINE: f64 = 0.98;

#[derive(Debug, Default)]
pub struct Topology {
    is_surface: bool,
    /// For each face, twice its shell plus one if it is wound against it; `NONE` for a lone face.
    pub(super) shells: Vec<u32>,
    /// Shells of more than one face.
    pub shell_count: usize,
    pub lone_faces: usize,
    pub(super) holes: Holes,
    pub pieces: Pieces,
    /// Vertices on edges that are not plain, and which of them were welded.
    rim: Vec<u32>,
    pub(super) near_pairs: Vec<[u32; 2]>,
}

impl Topology {
    pub fn new(welded: &Welded, is_surface: bool) -> Result<Self> {
        let mut topology = Self { is_surface, ..Self::default() };
        let edges = Edges::new(&welded.faces, welded.positions.len())?;
        if is_surface {
            topology.pieces = Pieces::new(welded, edges.patches)?;
            topology.lone_faces = topology.pieces.count();
            return Ok(topology);
        }
        let patches = edges.patches.try_clone()?;
        topology.find_shells(welded, edges)?;
        topology.pieces = if topology.shell_count == 1 && !topology.shells.contains(&NONE) {
            Pieces::one(welded)?
        } else {
            Pieces::new(welded, patches)?
        };
        Ok(topology)
    }

    /// Whether moving the vertices has neither opened a weld nor made one.
    pub fn still_holds(&self, welded: &Welded, is_surface: bool) -> Result<bool> {
        Ok(is_surface == self.is_surface && welded.near_pairs(&self.rim)? == self.near_pairs)
    }

    /// The face's shell, and 1 or -1 as the face is wound with or against it.
    #[inline(always)]
    pub fn shell_of(&self, face: u32) -> Option<(usize, i32)> {
        let entry = *self.shells.get(face as usize).filter(|&&entry| entry != NONE)?;
        Some((entry as usize >> 1, 1 - 2 * (entry & 1) as i32))
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.shells)
            + self.holes.bytes()
            + self.pieces.bytes()
            + bytes_of(&self.rim)
            + bytes_of(&self.near_pairs)
    }

    fn find_shells(&mut self, welded: &Welded, mut edges: Edges) -> Result<()> {
        let mut faces = &welded.faces[..];
        self.rim = rim(welded, &edges)?;
        self.near_pairs = welded.near_pairs(&self.rim)?;
        let merged;
        if !self.near_pairs.is_empty() {
            merged = welded.merged(&self.near_pairs)?;
            faces = &merged;
            edges = Edges::new(faces, welded.positions.len())?;
        }
        pair_crowded(faces, &mut edges)?;
        join_cracks(faces, &welded.positions, &mut edges)?;
        self.number_shells(faces, edges.patches.flatten())?;
        self.holes = Holes::new(self, faces, &welded.positions, &edges.free, &edges.standing)?;
        Ok(())
    }

    fn number_shells(&mut self, faces: &[[u32; 3]], mut links: Vec<u32>) -> Result<()> {
        let mut has_company = filled(false, faces.len())?;
        for (face, &link) in links.iter().enumerate() {
            if link as usize >> 1 != face {
                has_company[link as usize >> 1] = true;
            }
        }
        for face in 0..faces.len() {
            let link = links[face];
            links[face] = if link as usize >> 1 != face {
                links[link as usize >> 1] | link & 1
            } else if has_company[face] {
                self.shell_count += 1;
                (self.shell_count as u32 - 1) << 1
            } else {
                self.lone_faces += usize::from(!is_collapsed(&faces[face]));
                NONE
            };
        }
        self.shells = links;
        Ok(())
    }
}

fn rim(welded: &Welded, edges: &Edges) -> Result<Vec<u32>> {
    let mut is_on_rim = filled(false, welded.positions.len())?;
    let mut rim = reserved(is_on_rim.len().min(2 * (edges.free.len() + edges.crowded.len())))?;
    for side in edges.free.iter().chain(&edges.crowded) {
        let [from, to, _] = side.vertices(&welded.faces);
        (is_on_rim[from as usize], is_on_rim[to as usize]) = (true, true);
    }
    rim.extend((0..).zip(is_on_rim).filter_map(|(vertex, is_on)| is_on.then_some(vertex)));
    Ok(rim)
}

/// Pairs the sides of each crowded edge so that closed shells stay closed: never a face with its
/// double, and a fin or an inner wall last.
fn pair_crowded(faces: &[[u32; 3]], edges: &mut Edges) -> Result<()> {
    let mut crowded = std::mem::take(&mut edges.crowded);
    if crowded.is_empty() {
        return Ok(());
    }
    // Whether each face's patch is open, and its size.
    let roots = collected((0..faces.len() as u32).map(|face| edges.patches.find(face).0 as usize))?;
    let mut ranks = filled((false, 0i32), faces.len())?;
    roots.iter().for_each(|&root| ranks[root].1 -= 1);
    edges.free.iter().for_each(|side| ranks[roots[side.face() as usize]].0 = true);
    let rank = |side: &Side| ranks[roots[side.face() as usize]];
    let ends = |side: &Side| {
        let [from, to, _] = side.vertices(faces);
        (from.min(to), from.max(to))
    };

    for edge in crowded.chunk_by_mut(|a, b| ends(a) == ends(b)) {
        edge.sort_unstable_by_key(|side| (rank(side), *side));
        let mut next = 0;
        while let Some(&side) = edge.get(next) {
            let ([from, _, opposite], (patch, flip)) =
                (side.vertices(faces), edges.patches.find(side.face()));
            let others = (next + 1..edge.len())
                .take(CANDIDATES)
                .filter(|&other| edge[other].vertices(faces)[2] != opposite);
            let partner = others.min_by_key(|&other| {
                let (other_patch, other_flip) = edges.patches.find(edge[other].face());
                let runs_alike = edge[other].vertices(faces)[0] == from;
                let (is_joined, clashes) = (other_patch == patch, runs_alike ^ flip ^ other_flip);
                (is_joined && clashes, !is_joined, rank(&edge[other]).0, runs_alike)
            });
            next += 1;
            if let Some(partner) = partner {
                edges.pair(faces, side, edge[partner])?;
                edge[next..=partner].rotate_right(1);
                next += 1;
            } else {
                push(&mut edges.free, side)?;
                let is_double =
                    |other: &Side| *other != side && other.vertices(faces)[2] == opposite;
                if edge.len() <= CANDIDATES && !edge.iter().any(is_double) {
                    push(&mut edges.standing, (side, edge[0].face()))?;
                }
            }
        }
    }
    edges.standing.sort_unstable();
    Ok(())
}

/// Joins patches that share vertices along a crack but no whole edge, as at T-junctions.
fn join_cracks(faces: &[[u32; 3]], positions: &[DVec3], edges: &mut Edges) -> Result<()> {
    if edges.free.is_empty() {
        return Ok(());
    }
    let lips = edges.free.iter().map(|side| {
        let [from, to, _] = side.vertices(faces);
        [(from, (to, side.face(), true)), (to, (from, side.face(), false))]
    });
    let mut lips = Groups::new(positions.len(), lips)?.items;
    let mut headings = Vec::new();
    for meeting in lips.chunk_by_mut(|a, b| a.0 == b.0).filter(|meeting| meeting.len() > 2) {
        meeting.sort_unstable();
        headings.clear();
        headings.try_reserve(meeting.len())?;
        headings.extend(meeting.iter().map(|&(from, (to, ..))| {
            (positions[to as usize] - positions[from as usize]).normalize_or_zero()
        }));
        for (place, &(_, (to, face, leaves))) in meeting.iter().enumerate() {
            for (&(_, other), heading) in
                meeting.iter().zip(&headings).skip(place + 1).take(CANDIDATES)
            {
                // Sides of the very same edge were left unpaired for a reason.
                if other.0 != to && headings[place].dot(*heading) > CRACK_COSINE {
                    edges.patches.join(face, other.1, leaves == other.2);
                }
            }
        }
    }
    Ok(())
}
