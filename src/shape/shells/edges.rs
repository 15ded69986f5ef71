//! The kinds of a mesh's edges, and the patches that the plain ones join.

use super::NONE;
use super::rings::{HalfEdge, Rings};
use super::sets::Sets;
use crate::error::Result;
use crate::memory::{filled, push};

pub struct Edges {
    /// Faces joined across plain edges, flipped so that they are wound alike.
    pub patches: Sets,
    /// Sides with no partner.
    pub free: Vec<HalfEdge>,
    /// The sides of each edge where more than two faces meet, or a face and its double, one
    /// edge after another.
    pub crowded: Vec<HalfEdge>,
}

impl Edges {
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Result<Self> {
        let mut rings = Rings::of_plain_edges(faces, vertex_count)?;
        let (sides, mut doubles) = (rings.lone_sides(faces)?, Vec::new());
        let patches = flood(&rings, faces, &mut doubles)?;
        let mut edges = Self { patches, free: Vec::new(), crowded: doubles };
        rings.link(&sides, faces, vertex_count)?;
        sides.into_iter().try_for_each(|side| edges.add(faces, &rings, side))?;
        Ok(edges)
    }

    /// Files the edge of `side`, if that is its last.
    fn add(&mut self, faces: &[[u32; 3]], rings: &Rings, side: HalfEdge) -> Result<()> {
        let first = rings.after(side);
        if first > side {
            Ok(())
        } else if first == side {
            push(&mut self.free, side)
        } else if rings.after(first) == side && first.vertices(faces)[2] != side.vertices(faces)[2]
        {
            self.pair(faces, first, side)
        } else {
            rings.ring(side).try_for_each(|side| push(&mut self.crowded, side))
        }
    }

    /// Joins two sides of one edge. Where no winding suits both, as on a Moebius strip, both are free.
    fn pair(&mut self, faces: &[[u32; 3]], a: HalfEdge, b: HalfEdge) -> Result<()> {
        let corners = faces.as_flattened();
        if !self.patches.join(a.face(), b.face(), corners[a.corner()] == corners[b.corner()]) {
            push(&mut self.free, a)?;
            push(&mut self.free, b)?;
        }
        Ok(())
    }
}

/// The faces that the pairs of `rings` join. A face and its double are left apart, and their sides are
/// added to `doubles`.
fn flood(rings: &Rings, faces: &[[u32; 3]], doubles: &mut Vec<HalfEdge>) -> Result<Sets> {
    let partners = rings.next.as_chunks::<3>().0;
    let mut links = filled(NONE, partners.len())?;
    // Each neighbour is written down, and kept if it is new: a branch on that would be hard to predict.
    let (mut queue, mut head, mut tail) = (filled(0, partners.len() + 1)?, 0, 0);
    for seed in 0..partners.len() {
        if tail == partners.len() {
            break;
        } else if links[seed] != NONE {
            continue;
        }
        let (link, first) = ((seed as u32) << 1, head);
        (links[seed], queue[tail], tail) = (link, seed as u32, tail + 1);
        while head < tail {
            for side in partners[queue[head] as usize] {
                queue[tail] = side.face();
                tail +=
                    usize::from(std::mem::replace(&mut links[side.face() as usize], link) == NONE);
            }
            head += 1;
        }
        if let [_, other] = queue[first..tail]
            && faces[seed].iter().all(|vertex| faces[other as usize].contains(vertex))
        {
            links[other as usize] = other << 1;
            for side in partners[seed].into_iter().filter(|side| side.face() == other) {
                [rings.after(side), side].into_iter().try_for_each(|it| push(doubles, it))?;
            }
        }
    }
    Ok(Sets::of_links(links))
}
