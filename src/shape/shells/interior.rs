//! What a mesh encloses, as the inside test needs it.

use super::holes::wound;
use super::{Shells, Topology, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{collected, filled, push};
use glam::DVec3;

/// A lid in space.
#[derive(Clone, Copy)]
pub struct Cap {
    pub corners: [DVec3; 3],
    /// As in `cycles`. With none, it faces out of a closed shell.
    pub mark: u32,
}

pub struct Interior {
    /// For each face, as in its `Tag`.
    pub weights: Vec<i8>,
    /// For each face, as in `cycles`; or none at all.
    pub marks: Vec<u32>,
    pub caps: Vec<Cap>,
    /// Around each closed shell.
    pub shells: Vec<Bounds>,
    pub open_count: usize,
}

impl Interior {
    /// The closed shells are solid, or cavities where their sign is -1.
    pub fn new(
        welded: &Welded,
        topology: &Topology,
        shells: &Shells,
        signs: &[i32],
    ) -> Result<Self> {
        let mut caps = Vec::new();
        for (shell, &sign) in shells.closed.iter().zip(signs) {
            let mut own = shell.lids.iter().map(|&lid| Cap { corners: wound(lid, sign), mark: 0 });
            own.try_for_each(|cap| push(&mut caps, cap))?;
        }
        // By link, and last for a face that is in no patch.
        let of_links = collected((0..2 * topology.patch_count + 1).map(|link| {
            let place = (link / 2 < topology.patch_count).then(|| shells.place_of(link / 2));
            place
                .flatten()
                .map_or(0, |(shell, outward)| (outward * signs[shell] * [1, -1][link % 2]) as i8)
        }))?;
        let mut weights = filled(0, welded.faces.len())?;
        for (weight, &link) in weights.iter_mut().zip(&topology.links) {
            *weight = of_links[(link as usize).min(of_links.len() - 1)];
        }
        Ok(Self {
            weights,
            marks: Vec::new(),
            caps,
            shells: collected(shells.closed.iter().map(|shell| shell.bounds))?,
            open_count: shells.open_count()?,
        })
    }

    /// Makes lids of all but the first `count` faces of `welded`.
    pub fn keep_faces(&mut self, welded: &Welded, count: usize) -> Result<()> {
        for (face, weight) in (count..).zip(self.weights.drain(count..)) {
            let corners = welded.corners(&welded.faces[face]);
            let cap = Cap { corners: wound(corners, weight.into()), mark: 0 };
            (0..weight.abs()).try_for_each(|_| push(&mut self.caps, cap))?;
            if let Some(&mark @ 1..) = self.marks.get(face) {
                push(&mut self.caps, Cap { corners, mark })?;
            }
        }
        self.marks.truncate(count);
        Ok(())
    }
}
