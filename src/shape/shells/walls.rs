//! Whether a surface is closed: each of its openings is judged against the hollow behind it.

use super::holes::{Lid, RimStep, cancel, put_lids, wound};
use super::hollow::{Hollow, Mouth, spots_on};
use super::measure::{Measure, vector_area};
use super::prisms::Prism;
use super::rim::Rim;
use super::{Groups, Topology, WELD, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::Tree;
use crate::shape::ray::Budget;
use crate::shape::sight::Ray;
use arrayvec::ArrayVec;
use glam::DVec3;
use std::cell::RefCell;

/// An opening closes if it is narrower than this share of its hollow. A half must close and a whole
/// must not. Between them this leans to solid, for the covers of robots' heads and trunks.
pub const NARROW: f64 = 0.82;
/// The widest ball about a lid's spots is hardly less than this share of its widest anywhere.
const AT_SPOTS: f64 = 0.5;
/// Lids of this share of the faces' area leave no hollow wider than they are, as on a hemisphere.
const WIDE_AREA: f64 = 0.5;
/// Lids under this share of the faces' area, with a wall behind them at under this share of their
/// width, are holes in a thin part. No pipe is that shallow.
const SMALL_AREA: f64 = 0.05;
const SHALLOW: f64 = 0.7;
/// Other triangles cover a lid if they are within this share of the hollow's least width.
const COVER: f64 = 0.1;
/// The search for covers takes at most these steps, for the mesh and for each face. After that,
/// lids are judged as bare.
const COVER_STEPS: [usize; 2] = [200_000, 16];
/// On this many of the widest lid triangles a ball is fitted, and behind this many of those the
/// hollow is sounded.
const MEASURED_LIDS: usize = 12;
pub const SOUNDED_LIDS: usize = 4;

/// A patch, and 1 or -1 as it counts in its own winding or turned over.
pub type SignedPatch = (u32, i32);

/// Patches that face outwards, with the lids that close them.
pub struct Wall {
    pub volume: f64,
    /// 1, or -1 if the members had to be turned over.
    pub sign: i32,
    pub lids: Vec<Lid>,
    /// Whether it is closed only with the help of other triangles or solids.
    pub is_covered: bool,
}

pub enum Verdict {
    Closed(Wall),
    Open,
    /// It holds no volume, as between coincident faces.
    Flat,
}

/// What the members of a wall are.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// They face away from a cell, which is the outside if they hold a negative volume.
    Cell,
    /// They may face either way.
    Sheet,
    /// Likewise, and all sheets at their crowded edges are among them. A rim along those edges is
    /// a fault of the winding, and no opening.
    Tangle,
}

/// A mesh's patches, as they are in space.
pub struct Patches<'a> {
    pub welded: &'a Welded<'a>,
    pub topology: &'a Topology,
    pub measures: Vec<Measure>,
    borders: Groups<RimStep>,
    /// How many of each patch's borders are free.
    free_counts: Vec<usize>,
    /// Only a mesh with borders needs these.
    faces: Option<Groups<u32>>,
    /// For all the rays that look for a lid's cover in the whole mesh.
    pub cover_budget: Budget,
}

/// What may close a wall besides its lids.
pub struct Surroundings<'a> {
    pub patches: &'a Patches<'a>,
    /// The whole mesh, with the solids that are known so far.
    pub tree: &'a Tree,
    /// The strips over the seams, by patch.
    pub strips: Groups<Lid>,
    /// Gets a point just beyond each open wall's widest opening, where a solid might yet close it.
    pub outlets: RefCell<Vec<DVec3>>,
}

impl<'a> Patches<'a> {
    pub fn new(welded: &'a Welded, topology: &'a Topology, measures: Vec<Measure>) -> Result<Self> {
        let borders = topology.free.iter().chain(&topology.crowded);
        let borders = borders.map(|border| [(border.patch, [border.from, border.to])]);
        let borders = Groups::new(topology.patch_count, borders)?;
        let faces = (0..welded.faces.len() as u32)
            .filter_map(|face| Some([(topology.patch_of(face)?.0 as u32, face)]));
        let faces = (!borders.items.is_empty())
            .then(|| Groups::new(topology.patch_count, faces))
            .transpose()?;
        let mut free_counts = filled(0, topology.patch_count)?;
        topology.free.iter().for_each(|border| free_counts[border.patch as usize] += 1);
        let cover_budget = Budget::new(COVER_STEPS[0] + COVER_STEPS[1] * welded.faces.len());
        Ok(Self { welded, topology, measures, borders, free_counts, faces, cover_budget })
    }

    pub fn has_border(&self, patch: u32) -> bool {
        self.borders.of(patch).len() > 0
    }

    pub fn has_faces(&self, members: &[SignedPatch], count: usize) -> bool {
        self.triangles(members, 1).nth(count - 1).is_some()
    }

    pub fn sum(&self, members: impl IntoIterator<Item = SignedPatch>) -> Measure {
        Measure::sum(&self.measures, members)
    }

    fn rim(&self, members: &[SignedPatch]) -> Result<Vec<RimStep>> {
        let mut rim = Vec::new();
        for &(patch, sign) in members {
            let steps = self.borders.of(patch);
            rim.try_reserve(steps.len())?;
            rim.extend(steps.map(|[from, to]| if sign > 0 { [from, to] } else { [to, from] }));
        }
        cancel(&mut rim);
        Ok(rim)
    }

    fn is_mostly_crowded(&self, rim: &[RimStep], members: &[SignedPatch]) -> bool {
        let free: usize = members.iter().map(|member| self.free_counts[member.0 as usize]).sum();
        4 * free < rim.len()
    }

    fn corners(&self, members: &[SignedPatch]) -> impl Iterator<Item = DVec3> + Clone {
        let faces = members.iter().flat_map(|it| self.faces.iter().flat_map(|all| all.of(it.0)));
        faces.flat_map(|face| self.welded.corners(&self.welded.faces[face as usize]))
    }

    /// The members' faces, wound as they count, and then turned over if `sign` is -1.
    fn triangles(
        &self,
        members: &[SignedPatch],
        sign: i32,
    ) -> impl Iterator<Item = [DVec3; 3]> + Clone {
        members.iter().flat_map(move |&(patch, own)| {
            self.faces.iter().flat_map(move |all| all.of(patch)).map(move |face| {
                let facing = self.topology.patch_of(face).map_or(1, |place| place.1);
                self.welded.corners(&wound(self.welded.faces[face as usize], sign * own * facing))
            })
        })
    }
}

/// Whether `volume` is more than rounding, for a surface of `area`.
pub fn has_inside(volume: f64, area: f64) -> bool {
    // Rounding to f32 parts coincident faces by about 1e-7 of their size.
    volume.abs() > 1e-7 * area * area.sqrt()
}

/// A ball of this width fits in any solid of this volume and area.
fn least_width(volume: f64, area: f64) -> f64 {
    2.0 * volume.abs() / area
}

/// A wall's bare lids, and what they are judged against.
struct Openings<'a> {
    hollow: &'a Hollow,
    rim: Rim,
    /// Of a ball that the hollow surely holds.
    least_width: f64,
    /// Whether they are under `SMALL_AREA`.
    is_small: bool,
}

impl Openings<'_> {
    /// Whether the mouth on one of `lids` is wide both by balls and by chords. `largest_ball` looks
    /// for one in the hollow until it has enough.
    fn any_is_wide(&self, lids: &[[DVec3; 3]], largest_ball: impl FnOnce(f64) -> f64) -> bool {
        let Self { hollow, least_width, .. } = *self;
        let (mut mouths, mut enough) = (ArrayVec::<_, MEASURED_LIDS>::new(), 0f64);
        let is_shallow = |mouth: &Mouth| self.is_in_thin_wall(mouth, mouth.ball);
        let least = AT_SPOTS * NARROW * least_width;
        for mouth in lids.iter().filter_map(|&lid| hollow.mouth(lid, least, is_shallow)) {
            // A ball of this width in the hollow would make the mouth narrow. A straight pipe or a bin
            // has no room for one, which its first mouth shows.
            let closing = mouth.ball.min(mouth.ball_at_spots / AT_SPOTS) / NARROW;
            if mouths.is_empty()
                && hollow.is_thinner_than(closing, mouth.normal)
                && self.is_wide_by_chords(&mouth)
            {
                return true;
            }
            // No chord is less than the ball.
            if closing > enough && !is_shallow(&mouth) {
                enough = closing;
            }
            mouths.push(mouth);
        }
        if enough <= least_width {
            return false;
        }
        let narrow = NARROW * largest_ball(enough).max(least_width);
        mouths.retain(|mouth| mouth.ball > narrow && mouth.ball_at_spots > AT_SPOTS * narrow);
        mouths.sort_unstable_by(|a, b| b.ball.total_cmp(&a.ball));
        mouths.iter().take(SOUNDED_LIDS).any(|mouth| self.is_wide_by_chords(mouth))
    }

    fn is_wide_by_chords(&self, mouth @ &Mouth { spot, normal, .. }: &Mouth) -> bool {
        let chord = self.rim.chord(spot, normal);
        !self.is_in_thin_wall(mouth, chord) && self.hollow.is_within(chord / NARROW, spot, normal)
    }

    fn is_in_thin_wall(&self, mouth: &Mouth, width: f64) -> bool {
        self.is_small
            && self
                .hollow
                .depth(mouth.spot, mouth.normal)
                .is_some_and(|depth| depth < SHALLOW * width)
    }
}

impl Surroundings<'_> {
    pub fn judge(&self, members: &[SignedPatch], kind: Kind) -> Result<Verdict> {
        let positions = &self.patches.welded.positions[..];
        let faces = self.patches.sum(members.iter().copied());
        let mut rim = self.patches.rim(members)?;
        if kind == Kind::Sheet
            && let Some(beyond) = self.plain_outlet(members, &faces, &mut rim)
        {
            return self.open(Some(beyond));
        }
        let mut lids = self.lids(members, &rim)?;
        let placed = || lids.iter().map(|lid| lid.placed(positions));
        let volume = faces.volume + placed().map(|lid| faces.volume_under(lid)).sum::<f64>();
        let lid_area: f64 = placed().map(|lid| vector_area(lid).length()).sum();
        let least_width = least_width(volume, faces.area + lid_area);
        if !has_inside(volume, faces.area) || (lid_area > 0.0 && least_width <= self.graze()) {
            return Ok(Verdict::Flat);
        }
        let sign = volume.signum() as i32;
        if sign < 0 && kind == Kind::Cell {
            return Ok(Verdict::Open);
        }
        lids.iter_mut().for_each(|lid| *lid = lid.signed(sign));
        lids.sort_unstable_by(|a, b| b.width.total_cmp(&a.width));

        let mut widest = ArrayVec::<_, MEASURED_LIDS>::new();
        let (mut open_area, mut is_covered, mut beyond) = (0.0, false, None);
        let reach = COVER * least_width;
        for lid in &lids {
            let corners = lid.placed(positions);
            let (normal, area) = vector_area(corners).normalize_and_length();
            // Slivers fill an opening only beside wider triangles.
            if lid.width > 0.25 * NARROW * least_width && area > 0.0 {
                let spots = spots_on(corners);
                let Some(bare) = spots.iter().find(|&&spot| !self.covers(spot, normal, reach))
                else {
                    is_covered = true;
                    continue;
                };
                beyond.get_or_insert(bare + normal * reach);
                let _ = widest.try_push(corners);
            }
            open_area += area;
            if open_area > WIDE_AREA * faces.area {
                return self.open(beyond);
            }
        }

        let is_small = open_area < SMALL_AREA * faces.area;
        if kind == Kind::Tangle && is_small && self.patches.is_mostly_crowded(&rim, members) {
            widest.clear();
        }
        let rim = Rim::new(if widest.is_empty() { &[] } else { &rim }, positions)?;
        widest.retain(|&mut lid| {
            spots_on(lid).into_iter().any(|spot| rim.ball(spot) > AT_SPOTS * NARROW * least_width)
        });
        if !widest.is_empty() {
            // Fewer faces than a tetrahedron's surround no hollow.
            if !self.patches.has_faces(members, 4) {
                return self.open(beyond);
            }
            let triangles = self.patches.triangles(members, sign);
            let hollow =
                Hollow::new(triangles.clone(), lids.iter().map(|lid| lid.placed(positions)))?;
            let openings = Openings { hollow: &hollow, rim, least_width, is_small };
            if openings.any_is_wide(&widest, |enough| hollow.ball(triangles, faces.area, enough)) {
                return self.open(beyond);
            }
        }
        Ok(Verdict::Closed(Wall { volume: volume.abs(), sign, lids, is_covered }))
    }

    /// A point just beyond a bare mouth, if the members are plainly a pipe or a bin.
    fn plain_outlet(
        &self,
        members: &[SignedPatch],
        faces: &Measure,
        rim: &mut [RimStep],
    ) -> Option<DVec3> {
        if members.iter().any(|member| self.strips.of(member.0).len() > 0) {
            return None;
        }
        let prism = Prism::new(&self.patches.welded.positions, faces, rim)?;
        let least_width = least_width(prism.volume, faces.area + prism.lid_area);
        let (reach, is_small) = (COVER * least_width, prism.lid_area < SMALL_AREA * faces.area);
        let mouth = prism.wide_mouths(self.patches.corners(members)).find(|mouth| {
            least_width > self.graze()
                && (!is_small || mouth.depth > mouth.width)
                && !mouth.spots.iter().any(|&spot| self.covers(spot, mouth.normal, reach))
        })?;
        Some(mouth.spots[0] + mouth.normal * reach)
    }

    fn open(&self, beyond: Option<DVec3>) -> Result<Verdict> {
        beyond.map_or(Ok(()), |point| push(&mut self.outlets.borrow_mut(), point))?;
        Ok(Verdict::Open)
    }

    /// The members' strips, and lids on what those leave of `rim`.
    fn lids(&self, members: &[SignedPatch], rim: &[RimStep]) -> Result<Vec<Lid>> {
        let (mut lids, mut steps) = (Vec::new(), collected(rim.iter().copied())?);
        for &(patch, sign) in members {
            for strip in self.strips.of(patch).map(|strip| strip.signed(sign)) {
                push(&mut lids, strip)?;
                strip.steps().into_iter().try_for_each(|step| push(&mut steps, step))?;
            }
        }
        cancel(&mut steps);
        put_lids(&self.patches.welded.positions, steps, &mut lids)?;
        Ok(lids)
    }

    fn graze(&self) -> f64 {
        2.0 * WELD * self.tree.diagonal
    }

    /// Whether a triangle lies within `reach` of a spot on a lid, or a solid just beyond it.
    fn covers(&self, spot: DVec3, normal: DVec3, reach: f64) -> bool {
        let (start, budget) = (spot - normal * reach, &self.patches.cover_budget);
        let ray = Ray { start, direction: normal, length: 2.0 * reach, graze: self.graze() };
        ray.first_hit(self.tree, budget).is_some()
            || self.tree.encloses_within(spot + normal * reach, budget)
    }
}
