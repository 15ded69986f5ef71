//! The cells into which tangled sheets cut space, and which of them are solid.

use super::Groups;
use super::holes::Lid;
use super::junctions::{Fin, order_by_angle};
use super::measure::Measure;
use super::sets::Sets;
use super::walls::{Kind, SignedPatch, Surroundings, Verdict, Wall};
use crate::error::Result;
use crate::memory::{collected, filled, push};

/// Cells have failed if this share of the area borders no solid, as where a surface crosses itself.
const STRAY_AREA: f64 = 0.1;

/// Patches that are joined across seams and edges, wound as the caller wound most of them.
struct Sheet<'a> {
    members: &'a [SignedPatch],
    measure: Measure,
}

/// What sheets enclose together.
#[derive(Default)]
pub struct Enclosure {
    /// Each patch that it uses. The sign is 0 for an inner wall.
    pub members: Vec<SignedPatch>,
    pub volume: f64,
    pub lids: Vec<Lid>,
    pub is_covered: bool,
}

impl Enclosure {
    /// What `members` enclose as one wall, whichever way they face.
    pub fn of(
        mut members: Vec<SignedPatch>,
        kind: Kind,
        surroundings: &Surroundings,
    ) -> Result<Option<Self>> {
        let Verdict::Closed(Wall { volume, sign, lids, is_covered }) =
            surroundings.judge(&members, kind)?
        else {
            return Ok(None);
        };
        members.iter_mut().for_each(|member| member.1 *= sign);
        Ok(Some(Self { members, volume, lids, is_covered }))
    }

    /// What sheets enclose that meet at `fins`. They come in the order of their least patch, which
    /// is their first.
    pub fn of_tangle<'a>(
        sheets: impl Iterator<Item = &'a [SignedPatch]>,
        fins: impl ExactSizeIterator<Item = Fin>,
        surroundings: &Surroundings,
    ) -> Result<Option<Self>> {
        let mut measured = Vec::new();
        for members in sheets {
            let measure = surroundings.patches.sum(members.iter().copied());
            push(&mut measured, Sheet { members, measure })?;
        }
        let sheets = &measured[..];
        // From here on a fin names its sheet by place, and runs as that is wound.
        let fins = &mut collected(fins.map(|fin| {
            let place = sheets.partition_point(|sheet| sheet.members[0].0 < fin.sheet);
            let is_forward = fin.is_forward == (sheets[place].members[0].1 > 0);
            Fin { sheet: place as u32, is_forward, ..fin }
        }))?;
        let mut has_coincident = sheets.iter().any(|sheet| sheet.measure.repeated_area > 0.0);
        for edge in fins.chunk_by_mut(Fin::shares_edge) {
            has_coincident |= order_by_angle(edge);
        }
        let winding = |fin: &Fin| sheets[fin.sheet as usize].measure.winding().unwrap_or(0);
        let is_balanced = fins
            .chunk_by(Fin::shares_edge)
            .all(|edge| edge.iter().map(|fin| fin.direction() * winding(fin)).sum::<i32>() == 0);
        let is_wound = !is_stray(sheets, |sheet| sheets[sheet].measure.winding().is_none());
        let as_wound = || {
            let wound = sheets.iter().filter(|sheet| sheet.measure.winding() != Some(0));
            Self::of(members_of(wound.map(|sheet| (sheet, 1)))?, Kind::Tangle, surroundings)
        };
        // Watertight solids may cross each other, which angles do not show. Where they do not
        // touch face to face, their winding says what is inside.
        if is_wound
            && is_balanced
            && !has_coincident
            && let Some(enclosure) = as_wound()?
        {
            return Ok(Some(enclosure));
        }
        let mut cells = Cells::new(sheets, fins, surroundings)?;
        cells.empty_the_air(sheets, is_balanced || !is_wound)?;
        let borders_nothing = |sheet: usize| cells.beside(sheet).iter().all(|cell| cell.is_none());
        let has_failed = is_stray(sheets, borders_nothing);
        let enclosure = cells.enclosure(sheets)?;
        let volume = enclosure.as_ref().map_or(0.0, |enclosure| enclosure.volume);
        if !has_failed {
            return Ok(enclosure);
        }
        let is_single = |fin: &&Fin| !sheets[fin.sheet as usize].measure.is_repeated();
        let parities =
            fins.chunk_by(Fin::shares_edge).map(|edge| edge.iter().filter(is_single).count() % 2);
        let is_mostly_even = 2 * parities.clone().sum::<usize>() < parities.count();
        let other = if is_wound {
            as_wound()?
        } else if is_mostly_even {
            Self::of(alternating(sheets, fins)?, Kind::Tangle, surroundings)?
        } else {
            None
        };
        Ok(other.filter(|other| other.volume > volume).or(enclosure))
    }
}

/// The sheets that are stored once, turned so that neighbours about an edge face opposite ways. Where
/// not all can, as on a surface that crosses itself, the larger do.
fn alternating(sheets: &[Sheet], fins: &[Fin]) -> Result<Vec<SignedPatch>> {
    let measure = |fin: &Fin| &sheets[fin.sheet as usize].measure;
    let mut pairs = Vec::new();
    for edge in fins.chunk_by(Fin::shares_edge) {
        let single = edge.iter().filter(|fin| !measure(fin).is_repeated());
        for (a, b) in single.clone().zip(single.cycle().skip(1)) {
            push(&mut pairs, (measure(a).area.min(measure(b).area), a, b))?;
        }
    }
    pairs.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut turns = Sets::new(sheets.len())?;
    pairs
        .iter()
        .for_each(|(_, a, b)| _ = turns.join(a.sheet, b.sheet, a.is_forward == b.is_forward));
    let signed =
        sheets.iter().zip(turns.flatten()).map(|(sheet, link)| (sheet, [1, -1][link as usize & 1]));
    members_of(signed.filter(|(sheet, _)| !sheet.measure.is_repeated()))
}

fn is_stray(sheets: &[Sheet], is_out: impl Fn(usize) -> bool) -> bool {
    let area = |sheet: usize| sheets[sheet].measure.area;
    let all = 0..sheets.len();
    all.clone().filter(|&sheet| is_out(sheet)).map(area).sum::<f64>()
        > STRAY_AREA * all.map(area).sum::<f64>()
}

fn members_of<'a>(sheets: impl Iterator<Item = (&'a Sheet<'a>, i32)>) -> Result<Vec<SignedPatch>> {
    let mut members = Vec::new();
    for (sheet, sign) in sheets {
        members.try_reserve(sheet.members.len())?;
        members.extend(sheet.members.iter().map(|&(patch, own)| (patch, own * sign)));
    }
    Ok(members)
}

/// Side `2 * sheet` is a sheet's back and the next its front. A cell has its least side's number.
struct Cells {
    cell_of: Vec<u32>,
    verdicts: Vec<Verdict>,
}

impl Cells {
    fn new(sheets: &[Sheet], fins: &[Fin], surroundings: &Surroundings) -> Result<Self> {
        let mut cells = Sets::new(2 * sheets.len())?;
        for edge in fins.chunk_by(Fin::shares_edge) {
            for (fin, next) in edge.iter().zip(edge.iter().cycle().skip(1)) {
                let ahead = 2 * fin.sheet + u32::from(fin.is_forward);
                cells.unite(ahead, 2 * next.sheet + u32::from(!next.is_forward));
            }
        }
        let mut cell_of = cells.flatten();
        cell_of.iter_mut().for_each(|link| *link >>= 1);
        // A sheet with one cell on both sides bounds nothing.
        let sides = (0..cell_of.len()).filter(|&side| cell_of[side] != cell_of[side ^ 1]);
        let sides = Groups::new(cell_of.len(), sides.map(|side| [(cell_of[side], side)]))?;
        let mut verdicts = collected(cell_of.iter().map(|_| Verdict::Open))?;
        for wall in sides.items.chunk_by(|a, b| a.0 == b.0) {
            let members =
                members_of(wall.iter().map(|&(_, side)| (&sheets[side / 2], [1, -1][side % 2])))?;
            verdicts[wall[0].0 as usize] = surroundings.judge(&members, Kind::Cell)?;
        }
        Ok(Self { cell_of, verdicts })
    }

    /// The closed cells behind a sheet and in front of it.
    fn beside(&self, sheet: usize) -> [Option<&Wall>; 2] {
        [0, 1].map(|side| match &self.verdicts[self.cell_of[2 * sheet + side] as usize] {
            Verdict::Closed(wall) => Some(wall),
            _ => None,
        })
    }

    /// Opens each cell that lies between solids and has no wall of its own. Either all of its walls
    /// face it, as a cavity's do, or the sheets `may_be_whole_solids` and it is an even count of
    /// walls from the outside by every path.
    fn empty_the_air(&mut self, sheets: &[Sheet], may_be_whole_solids: bool) -> Result<()> {
        let count = self.cell_of.len();
        let (mut has_own_wall, mut has_wall_facing_away) =
            (filled(false, count)?, filled(false, count)?);
        let (mut parities, mut has_parity) = (Sets::new(count + 1)?, may_be_whole_solids);
        let outside = count as u32;
        for side in 0..count {
            let (cell, beyond) = (self.cell_of[side], self.cell_of[side ^ 1]);
            if cell == beyond {
                continue;
            }
            let measure = &sheets[side / 2].measure;
            let is_closed = matches!(self.verdicts[beyond as usize], Verdict::Closed(_));
            has_own_wall[cell as usize] |= !is_closed || measure.is_repeated();
            has_wall_facing_away[cell as usize] |= side % 2 == 0 || measure.winding().is_none();
            has_parity &= parities.join(cell, beyond, !measure.is_repeated());
            if matches!(self.verdicts[cell as usize], Verdict::Open) {
                has_parity &= parities.join_alike(cell, outside);
            }
        }
        for cell in (0..count).filter(|&cell| !has_own_wall[cell]) {
            let is_even = has_parity && parities.find(cell as u32) == parities.find(outside);
            if is_even || !has_wall_facing_away[cell] {
                self.verdicts[cell] = Verdict::Open;
            }
        }
        Ok(())
    }

    fn enclosure(self, sheets: &[Sheet]) -> Result<Option<Enclosure>> {
        let used = (0..sheets.len()).filter_map(|sheet| {
            let [behind, ahead] = self.beside(sheet).map(|cell| i32::from(cell.is_some()));
            (behind + ahead > 0).then_some((&sheets[sheet], behind - ahead))
        });
        let mut enclosure = Enclosure { members: members_of(used)?, ..Enclosure::default() };
        for verdict in self.verdicts {
            let Verdict::Closed(wall) = verdict else { continue };
            enclosure.volume += wall.volume;
            enclosure.is_covered |= wall.is_covered;
            wall.lids.into_iter().try_for_each(|lid| push(&mut enclosure.lids, lid))?;
        }
        Ok((enclosure.volume > 0.0).then_some(enclosure))
    }
}
