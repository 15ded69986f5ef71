//! Shells: faces joined across edges and cracks, all wound one way, with the rims of their holes.

use super::edges::{Edges, Side, is_collapsed};
use super::pieces::Pieces;
use super::{NONE, Welded};
use crate::error::Result;
use crate::memory::{bytes_of, collected, filled, push, reserved};
use glam::DVec3;

/// How many sides at one edge or vertex are weighed as a partner. It keeps the worst mesh linear.
const CANDIDATES: usize = 16;
/// Two free sides that leave a vertex within this cosine of each other are the lips of a crack.
const CRACK_COSINE: f64 = 0.98;

#[derive(Debug, Default)]
pub struct Topology {
    is_surface: bool,
    /// For each face, twice its shell plus one if it is wound against it; `NONE` for a lone face.
    shells: Vec<u32>,
    /// Shells of more than one face.
    pub shell_count: usize,
    pub lone_faces: usize,
    /// The shell and the vertices of each hole, in the direction of the shell's sides.
    pub holes: Vec<(u32, Vec<u32>)>,
    pub pieces: Pieces,
    /// Vertices on edges that are not plain, and which of them were welded.
    rim: Vec<u32>,
    near_pairs: Vec<[u32; 2]>,
}

impl Topology {
    pub fn new(welded: &Welded, is_surface: bool) -> Result<Self> {
        let mut topology = Self { is_surface, ..Self::default() };
        if !is_surface {
            topology.find_shells(welded)?;
        }
        let is_one_piece = topology.shell_count == 1 && !topology.shells.contains(&NONE);
        topology.pieces = Pieces::new(welded, is_one_piece)?;
        if is_surface {
            topology.lone_faces = topology.pieces.count;
        }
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
        let holes =
            bytes_of(&self.holes) + self.holes.iter().map(|hole| bytes_of(&hole.1)).sum::<usize>();
        bytes_of(&self.shells)
            + holes
            + self.pieces.bytes()
            + bytes_of(&self.rim)
            + bytes_of(&self.near_pairs)
    }

    fn find_shells(&mut self, welded: &Welded) -> Result<()> {
        let mut faces = &welded.faces[..];
        let mut edges = Edges::new(faces, welded.positions.len())?;
        self.rim = rim(faces, &edges)?;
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
        self.trace_holes(faces, &welded.positions, &edges.free)
    }

    fn number_shells(&mut self, faces: &[[u32; 3]], mut links: Vec<u32>) -> Result<()> {
        let mut has_company = filled(false, faces.len())?;
        for (face, &link) in links.iter().enumerate() {
            has_company[link as usize >> 1] |= link as usize >> 1 != face;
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

    /// Chains the free sides into loops. Where several leave a vertex, the one that turns back
    /// most sharply is the other lip of the same crack.
    fn trace_holes(
        &mut self,
        faces: &[[u32; 3]],
        positions: &[DVec3],
        free: &[Side],
    ) -> Result<()> {
        let mut steps = reserved(free.len())?;
        steps.extend(free.iter().filter_map(|side| {
            let (shell, facing) = self.shell_of(side.face())?;
            let [from, to, _] = side.vertices(faces);
            Some(if facing > 0 { (shell as u32, from, to) } else { (shell as u32, to, from) })
        }));
        steps.sort_unstable();
        // At the first step from each vertex, how many of them are taken. Taken ones come first.
        let mut taken = filled(0, steps.len())?;
        let mut first = 0;
        while first < steps.len() {
            let (shell, start, _) = steps[first];
            let mut hole = Vec::new();
            let (mut previous, mut at) = (start, start);
            while hole.is_empty() || at != start {
                let run = steps.partition_point(|step| (step.0, step.1) < (shell, at));
                let next = run + taken[run];
                let heading =
                    |to: u32| (positions[to as usize] - positions[at as usize]).normalize_or_zero();
                let open = (next..steps.len())
                    .take(CANDIDATES)
                    .take_while(|&step| (steps[step].0, steps[step].1) == (shell, at));
                let sharpness = |step: &usize| heading(steps[*step].2).dot(heading(previous));
                let Some(chosen) = open.max_by(|a, b| sharpness(a).total_cmp(&sharpness(b))) else {
                    break;
                };
                steps.swap(next, chosen);
                taken[run] += 1;
                push(&mut hole, at)?;
                (previous, at) = (at, steps[next].2);
            }
            if hole.is_empty() {
                first += taken[first];
            } else {
                push(&mut self.holes, (shell, hole))?;
            }
        }
        Ok(())
    }
}

fn rim(faces: &[[u32; 3]], edges: &Edges) -> Result<Vec<u32>> {
    let mut rim = reserved(2 * (edges.free.len() + edges.crowded.len()))?;
    for side in edges.free.iter().chain(&edges.crowded) {
        rim.extend(&side.vertices(faces)[..2]);
    }
    rim.sort_unstable();
    rim.dedup();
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
            }
        }
    }
    Ok(())
}

/// Joins patches that share vertices along a crack but no whole edge, as at T-junctions.
fn join_cracks(faces: &[[u32; 3]], positions: &[DVec3], edges: &mut Edges) -> Result<()> {
    let mut lips = reserved(2 * edges.free.len())?;
    for side in &edges.free {
        let [from, to, _] = side.vertices(faces);
        lips.extend([(from, to, side.face(), true), (to, from, side.face(), false)]);
    }
    lips.sort_unstable();
    for meeting in lips.chunk_by(|a, b| a.0 == b.0).filter(|meeting| meeting.len() > 2) {
        let heading = |to: u32| {
            (positions[to as usize] - positions[meeting[0].0 as usize]).normalize_or_zero()
        };
        for (place, &(_, to, face, leaves)) in meeting.iter().enumerate() {
            // Sides of the very same edge were left unpaired for a reason.
            for other in meeting[place + 1..].iter().take(CANDIDATES).filter(|other| other.1 != to)
            {
                if heading(to).dot(heading(other.1)) > CRACK_COSINE {
                    edges.patches.join(face, other.2, leaves == other.3);
                }
            }
        }
    }
    Ok(())
}
