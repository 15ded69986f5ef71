//! Edges where more than two faces meet, and the order of the faces about them.

use super::sets::Sets;
use super::topology::Border;
use super::{Groups, NONE};
use crate::error::Result;
use crate::memory::{collected, filled, push, reserved};
use glam::DVec3;
use rustc_hash::FxBuildHasher;
use std::f64::consts::TAU;
use std::hash::BuildHasher;

/// Faces within this angle are coincident. It covers f32's rounding of a face that is a thousandth
/// of its mesh.
const TIE: f64 = 2e-4;
/// Each pass may leave more edges with only one way to go on. Real meshes need two or three.
const PASSES: usize = 4;

/// A face at a crowded edge.
#[derive(Clone, Copy, Default)]
pub struct Fin {
    pub edge: [u32; 2],
    /// The least patch of its sheet.
    pub sheet: u32,
    /// Whether its sheet runs from the edge's first vertex to the second, and so faces greater angles.
    pub is_forward: bool,
    pub angle: f64,
}

impl Fin {
    pub fn new(border: &Border, positions: &[DVec3]) -> Self {
        let edge = border.edge();
        let [start, end] = edge.map(|vertex| positions[vertex as usize]);
        let axis = (end - start).normalize_or(DVec3::Z);
        let (u, out) = (axis.any_orthonormal_vector(), positions[border.opposite as usize] - start);
        let angle = out.dot(axis.cross(u)).atan2(out.dot(u));
        Self { edge, sheet: border.patch, is_forward: border.from < border.to, angle }
    }

    pub fn direction(&self) -> i32 {
        if self.is_forward { 1 } else { -1 }
    }

    pub fn is_tied_with(&self, other: &Self) -> bool {
        let apart = (self.angle - other.angle).abs();
        apart.min(TAU - apart) < TIE
    }

    pub fn shares_edge(&self, other: &Self) -> bool {
        self.edge == other.edge
    }
}

/// Joins `sheets` wherever there is no choice, and gives the fins that are left. Angles play no part,
/// so that solids may pass through each other, or themselves.
pub fn untangle(mut fins: Vec<Fin>, sheets: &mut Sets, patch_count: usize) -> Result<Vec<Fin>> {
    for pass in 0.. {
        fins = without_lone_fins(without_passing_sheets(fins, sheets)?)?;
        if fins.is_empty() || pass == PASSES {
            break;
        }
        let twins = twins(&fins, patch_count)?;
        let mut has_joined = false;
        for edge in fins.chunk_by(Fin::shares_edge) {
            for (place, fin) in edge.iter().enumerate() {
                let partner = if edge.len() == 2 {
                    Some(&edge[1 - place])
                } else {
                    let twin =
                        edge.binary_search_by_key(&twins[fin.sheet as usize], |fin| fin.sheet);
                    twin.ok().map(|twin| &edge[twin]).filter(|twin| !twin.is_tied_with(fin))
                };
                if let Some(partner) = partner {
                    let runs_alike = fin.is_forward == partner.is_forward;
                    has_joined |= sheets.join(fin.sheet, partner.sheet, runs_alike);
                }
            }
        }
        if !has_joined {
            break;
        }
    }
    Ok(fins)
}

fn without_lone_fins(fins: Vec<Fin>) -> Result<Vec<Fin>> {
    let mut left = reserved(fins.len())?;
    left.extend(fins.chunk_by(Fin::shares_edge).filter(|edge| edge.len() > 1).flatten());
    Ok(left)
}

/// Drops each sheet that leaves an edge as often as it comes to it. The others are sorted by sheet.
pub fn without_passing_sheets(mut fins: Vec<Fin>, sheets: &mut Sets) -> Result<Vec<Fin>> {
    for fin in &mut fins {
        let (sheet, is_flipped) = sheets.find(fin.sheet);
        (fin.sheet, fin.is_forward) = (sheet, fin.is_forward != is_flipped);
    }
    let mut left = Vec::new();
    for edge in fins.chunk_by_mut(Fin::shares_edge) {
        edge.sort_unstable_by_key(|fin| fin.sheet);
        for own in edge.chunk_by(|a, b| a.sheet == b.sheet) {
            if own.iter().map(Fin::direction).sum::<i32>() != 0 {
                own.iter().try_for_each(|&fin| push(&mut left, fin))?;
            }
        }
    }
    Ok(left)
}

/// For each sheet, the only other one that ends at just the same edges, or `NONE`. The two are a
/// solid of their own, unless an odd count at some edge shows that a wall is shared.
fn twins(fins: &[Fin], patch_count: usize) -> Result<Vec<u32>> {
    let mut rims = filled((0u64, 0u32, false), patch_count)?;
    for edge in fins.chunk_by(Fin::shares_edge) {
        let hash = FxBuildHasher.hash_one(edge[0].edge);
        for fin in edge {
            let (sum, count, is_shared) = &mut rims[fin.sheet as usize];
            *sum = sum.wrapping_add(hash.wrapping_mul(hash >> 32 | 1));
            (*count, *is_shared) = (*count + 1, *is_shared || edge.len() % 2 == 1);
        }
    }
    let mut order = collected(0..patch_count as u32)?;
    order.retain(|&sheet| matches!(rims[sheet as usize], (_, 1.., false)));
    order.sort_unstable_by_key(|&sheet| rims[sheet as usize]);
    let mut twins = filled(NONE, patch_count)?;
    for same in order.chunk_by(|&a, &b| rims[a as usize] == rims[b as usize]) {
        if let &[a, b] = same {
            (twins[a as usize], twins[b as usize]) = (b, a);
        }
    }
    Ok(twins)
}

/// Sheets that crowded edges connect. Gives each sheet's least such sheet, and the fins by that.
pub fn tangles(fins: &[Fin], patch_count: usize) -> Result<(Vec<u32>, Groups<Fin>)> {
    let mut tangles = Sets::new(patch_count)?;
    for pair in fins.windows(2).filter(|pair| pair[0].shares_edge(&pair[1])) {
        tangles.unite(pair[0].sheet, pair[1].sheet);
    }
    let mut roots = tangles.flatten();
    roots.iter_mut().for_each(|link| *link >>= 1);
    let fins =
        Groups::new(patch_count, fins.iter().map(|&fin| [(roots[fin.sheet as usize], fin)]))?;
    Ok((roots, fins))
}

/// Orders the fins of one edge by angle. Coincident ones are stacked on the front of their least
/// sheet, which is the same at each edge that they share. True if any such face opposite ways.
pub fn order_by_angle(edge: &mut [Fin]) -> bool {
    edge.sort_unstable_by(|a, b| a.angle.total_cmp(&b.angle));
    let count = edge.len();
    let first = (0..count).find(|&at| !edge[at].is_tied_with(&edge[(at + count - 1) % count]));
    edge.rotate_left(first.unwrap_or(0));
    let mut has_opposed = false;
    for tied in edge.chunk_by_mut(Fin::is_tied_with) {
        tied.sort_unstable_by_key(|fin| fin.sheet);
        has_opposed |= tied.iter().any(|fin| fin.is_forward != tied[0].is_forward);
        if !tied[0].is_forward {
            tied.reverse();
        }
    }
    has_opposed
}
