//! Creases: the edges at which a face may have been paired with another solid's, or with none.

use super::Welded;
use super::holes::least_height;
use super::rings::{HalfEdge, Rings, is_collapsed};
use super::sets::Sets;
use super::snap::Snap;
use crate::error::Result;
use crate::memory::push;

/// `faces` joined across all other edges, and their sides at the creases.
pub fn creases(welded: &Welded, faces: &[[u32; 3]], snap: &Snap) -> Result<(Sets, Vec<HalfEdge>)> {
    let rings = Rings::new(faces, welded.positions.len())?;
    let corners = faces.as_flattened();
    // Snapping would leave nothing of it to join.
    let is_sliver =
        |side: HalfEdge| least_height(welded.corners(&faces[side.face() as usize])) < snap.crack;
    let (mut sheets, mut sides) = (Sets::new(faces.len())?, Vec::new());
    for (face, _) in faces.iter().enumerate().filter(|(_, face)| !is_collapsed(face)) {
        for last in crate::three!(corner => HalfEdge::new(face, corner)) {
            let first = rings.after(last);
            if first > last {
                continue;
            }
            let [from, to, _] = last.vertices(faces);
            let is_joined = first != last
                && rings.after(first) == last
                && (!(snap.touches(from) || snap.touches(to))
                    || is_sliver(first)
                    || is_sliver(last))
                && sheets.join(first.face(), last.face(), corners[first.corner()] == from);
            if !is_joined {
                rings.ring(last).try_for_each(|side| push(&mut sides, side))?;
            }
        }
    }
    Ok((sheets, sides))
}
