//! Gathers patches into closed shells: first with wide seams sewn, then with fewer.

use super::cells::Enclosure;
use super::families::WIDEST;
use super::holes::needs_lid;
use super::junctions::{Fin, tangles, untangle};
use super::seams::{Seam, WIDE, sew};
use super::sets::Sets;
use super::walls::{Kind, Patches, SignedPatch, Surroundings, has_inside};
use super::watertight::prefer_winding;
use super::{Groups, Inspection, NONE, Topology, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{collected, filled, push};
use crate::shape::Tree;
use glam::DVec3;

/// The widest seams of each try, as a share of their rim: between faces that are wound alike, and
/// between others. A wide seam may turn a part over, or tie a closed shell to an open sheet.
const SEAMS: [[f64; 2]; 4] = [[WIDEST, WIDE], [WIDEST; 2], [WIDE; 2], [1e-4; 2]];

pub struct Shell {
    pub bounds: Bounds,
    pub volume: f64,
    /// 1 or -1 as the caller wound it outwards or inwards; 0 if its faces are too mixed to tell.
    pub winding: i32,
    /// Facing outwards.
    pub lids: Vec<[DVec3; 3]>,
    /// Whether it is closed only with the help of other triangles or solids.
    pub is_covered: bool,
}

pub struct Shells<'a> {
    patches: Patches<'a>,
    seams: Vec<Seam>,
    pub closed: Vec<Shell>,
    /// For each patch, its shell or `NONE`, and 1 or -1 as it faces out of or into that.
    places: Vec<(u32, i32)>,
    /// For each patch, its sheet in the first try.
    sheet_of: Vec<u32>,
    is_untried: bool,
    /// At the least patch of each sheet that was found open, its counts of patches and of strips.
    found_open: Vec<[u32; 2]>,
    /// A point just beyond each open shell's widest opening.
    outlets: Vec<DVec3>,
}

impl<'a> Shells<'a> {
    /// Closes only the patches that have no border.
    pub fn new(welded: &'a Welded, topology: &'a Topology, inspection: Inspection) -> Result<Self> {
        let count = topology.patch_count;
        let mut shells = Self {
            patches: Patches::new(welded, topology, inspection.measures)?,
            seams: inspection.seams,
            closed: Vec::new(),
            places: filled((NONE, 0), count)?,
            sheet_of: collected(0..count as u32)?,
            is_untried: true,
            found_open: Vec::new(),
            outlets: Vec::new(),
        };
        let mut strips = &topology.strips[..];
        for patch in 0..count as u32 {
            let own;
            (own, strips) = strips.split_at(strips.partition_point(|strip| strip.0 <= patch));
            let measure = shells.patches.measures[patch as usize];
            let under = own.iter().map(|it| measure.volume_under(it.1.placed(&welded.positions)));
            let volume = measure.volume + under.sum::<f64>();
            if !shells.patches.has_border(patch) && has_inside(volume, measure.area) {
                let sign = volume.signum() as i32;
                let lids = collected(own.iter().map(|strip| strip.1.signed(sign)))?;
                shells.add(
                    &[(patch, sign)],
                    &Enclosure { volume: volume.abs(), lids, ..Default::default() },
                )?;
            }
        }
        Ok(shells)
    }

    /// The patch's closed shell, and 1 or -1 as it faces out of or into it; 0 for an inner wall.
    #[inline(always)]
    pub fn place_of(&self, patch: usize) -> Option<(usize, i32)> {
        let (shell, sign) = self.places[patch];
        (shell != NONE).then_some((shell as usize, sign))
    }

    /// Whether the face's patch was no shell by itself.
    pub fn had_border(&self, face: u32) -> bool {
        let patch = self.patches.topology.patch_of(face);
        patch.is_some_and(|(patch, _)| self.patches.has_border(patch as u32))
    }

    /// How many sheets are in no closed shell.
    pub fn open_count(&self) -> Result<usize> {
        let mut sheets = collected(self.sheet_of.iter().zip(&self.places))?;
        sheets.retain(|(_, place)| place.0 == NONE);
        sheets.sort_unstable();
        Ok(sheets.chunk_by(|a, b| a.0 == b.0).count())
    }

    fn is_open(&self, patch: u32) -> bool {
        self.places[patch as usize].0 == NONE && self.patches.has_border(patch)
    }

    pub fn has_open(&self) -> bool {
        (0..self.places.len() as u32).any(|patch| self.is_open(patch))
    }

    /// Closes what it can of the rest, beside the solids that `tree` has so far. False if nothing.
    pub fn close_more(&mut self, tree: &Tree) -> Result<bool> {
        let (before, topology) = (self.closed.len(), self.patches.topology);
        (self.found_open, self.outlets) = (filled([0; 2], self.places.len())?, Vec::new());
        let mut tried = None;
        // Two solids that are sewn together cancel where they overlap, if one is inside out.
        if self.seams.iter().any(|seam| seam.is_doubtful) {
            let mut seams = self.open_seams(SEAMS[0])?;
            seams.retain(|seam| !seam.is_doubtful);
            self.try_with(&seams, self.open_fins()?, tree)?;
        }
        for widest in SEAMS {
            let seams = self.open_seams(widest)?;
            if self.has_open() && tried.replace(seams.len()) != Some(seams.len()) {
                self.try_with(&seams, self.open_fins()?, tree)?;
            }
        }
        if self.has_open() && (tried != Some(0) || !topology.crowded.is_empty()) {
            self.try_with(&[], Vec::new(), tree)?;
        }
        Ok(self.closed.len() > before)
    }

    /// Whether a solid of `tree` now lies where a shell was found to be open.
    pub fn has_blocked_outlet(&self, tree: &Tree) -> bool {
        self.outlets.iter().any(|&point| tree.encloses_within(point, &self.patches.cover_budget))
    }

    fn open_seams(&self, widest: [f64; 2]) -> Result<Vec<Seam>> {
        let mut seams = collected(self.seams.iter().copied())?;
        let free = &self.patches.topology.free;
        seams.retain(|seam| {
            seam.share <= widest[usize::from(!seam.agrees)]
                && seam.patches(free).iter().all(|&patch| self.is_open(patch))
        });
        Ok(seams)
    }

    fn open_fins(&self) -> Result<Vec<Fin>> {
        let mut fins = Vec::new();
        for border in
            self.patches.topology.crowded.iter().filter(|border| self.is_open(border.patch))
        {
            push(&mut fins, Fin::new(border, &self.patches.welded.positions))?;
        }
        Ok(fins)
    }

    /// Adds the shells that close when patches are joined by `seams` and at `fins`.
    fn try_with(&mut self, seams: &[Seam], fins: Vec<Fin>, tree: &Tree) -> Result<()> {
        let (patches, count) = (&self.patches, self.places.len());
        let mut sheets = Sets::new(count)?;
        let strips = sew(&patches.welded.positions, &patches.topology.free, seams, &mut sheets)?;
        let strips = Groups::new(count, strips.iter().map(|&strip| [strip]))?;
        let surroundings = Surroundings {
            patches,
            tree,
            strips,
            outlets: std::mem::take(&mut self.outlets).into(),
        };
        let fins = untangle(fins, &mut sheets, count)?;
        let (tangle_of, fins) = tangles(&fins, count)?;
        let links = sheets.flatten();

        let mut order = collected(0..count as u32)?;
        order.retain(|&patch| self.is_open(patch));
        let sheet_of = |patch: u32| links[patch as usize] >> 1;
        let tangle_of = |patch: u32| tangle_of[sheet_of(patch) as usize];
        order.sort_unstable_by_key(|&patch| (tangle_of(patch), sheet_of(patch), patch));
        let mut members = collected(
            order.iter().map(|&patch| (patch, [1, -1][links[patch as usize] as usize & 1])),
        )?;
        for sheet in members.chunk_by_mut(|a, b| sheet_of(a.0) == sheet_of(b.0)) {
            if patches.sum(sheet.iter().copied()).agreement < 0.0 {
                sheet.iter_mut().for_each(|member| member.1 = -member.1);
            }
        }

        let mut found = Vec::new();
        for tangle in members.chunk_by(|a, b| tangle_of(a.0) == tangle_of(b.0)) {
            let fins = fins.of(tangle_of(tangle[0].0));
            let enclosure = if fins.len() > 0 {
                let sheets = tangle.chunk_by(|a, b| sheet_of(a.0) == sheet_of(b.0));
                Enclosure::of_tangle(sheets, fins, &surroundings)?
            } else {
                let strips = tangle.iter().map(|member| surroundings.strips.of(member.0).len());
                let counts = [tangle.len() as u32, strips.sum::<usize>() as u32];
                let last = std::mem::replace(&mut self.found_open[tangle[0].0 as usize], counts);
                if last == counts || !patches.has_faces(tangle, 2) {
                    continue;
                }
                Enclosure::of(collected(tangle.iter().copied())?, Kind::Sheet, &surroundings)?
            };
            enclosure.map_or(Ok(()), |enclosure| push(&mut found, enclosure))?;
        }
        self.outlets = surroundings.outlets.into_inner();
        if std::mem::take(&mut self.is_untried) {
            prefer_winding(patches, &mut found)?;
            self.sheet_of = collected(links.iter().map(|link| link >> 1))?;
        }
        found.iter().try_for_each(|enclosure| self.add(&enclosure.members, enclosure))
    }

    fn add(&mut self, members: &[SignedPatch], enclosure: &Enclosure) -> Result<()> {
        for &(patch, sign) in members {
            self.places[patch as usize] = (self.closed.len() as u32, sign);
        }
        let welded = self.patches.welded;
        let mut lids = collected(enclosure.lids.iter().map(|lid| lid.placed(&welded.positions)))?;
        lids.retain(|&lid| needs_lid(lid, welded));
        let outer = self.patches.sum(
            members
                .iter()
                .filter(|member| member.1 != 0)
                .map(|&(patch, sign)| (patch, sign.signum())),
        );
        let is_wound = outer.agreement.abs() > 0.5 * outer.area;
        let shell = Shell {
            bounds: self.patches.sum(members.iter().copied()).bounds,
            volume: enclosure.volume,
            winding: if is_wound { outer.agreement.signum() as i32 } else { 0 },
            lids,
            is_covered: enclosure.is_covered,
        };
        push(&mut self.closed, shell)
    }
}
