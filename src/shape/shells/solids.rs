//! Whole solids: faces that are watertight but for hairline cracks and narrow holes, however they touch and overlap.
//!
//! Nothing here guesses which face goes on into which. Faces are joined only where no other ends
//! beside them, so a sheet is of one solid. A sheet that closes is that solid. The others count as
//! the caller wound them, which gives the union whatever the pairing, once `turning` has seen that
//! none is inside out.

use super::holes::{Lid, cancel};
use super::junctions::{Fin, tangles, without_passing_sheets};
use super::leaks::{Plug, flow, plugged, plugs};
use super::measure::{Measure, measure_patches};
use super::sets::Sets;
use super::snapped::Snapped;
use super::topology::Border;
use super::turning::Turning;
use super::{Groups, NONE, Topology, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::Tree;
use glam::DVec3;

/// Each pass may leave more edges with only two faces. A few are enough even for a heap of boxes.
const PASSES: usize = 8;

/// The faces that are surely of one solid each, as the patches of `topology`.
struct Sheets {
    topology: Topology,
    measures: Vec<Measure>,
    /// 1 for a sheet that is wound as the caller wound most of it.
    signs: Vec<i32>,
    fins: Vec<Fin>,
    tangle_of: Vec<u32>,
    /// A face of each sheet that is no part of a solid.
    loose: Vec<u32>,
    /// Those on the holes, which are the last sheets.
    plugs: Vec<Plug>,
}

impl Sheets {
    fn new(welded: &Welded, snapped: &Snapped) -> Result<Self> {
        let mut joined = snapped.sheets.try_clone()?;
        let (mut fins, loose) = join_lone_pairs(welded, &snapped.borders, &mut joined)?;
        let topology = Topology::of_sheets(&snapped.faces, joined);
        let measures = measure_patches(welded, &topology)?;
        let signs = collected(measures.iter().map(|sheet| sheet.agreement.signum() as i32))?;
        fins.iter_mut().for_each(|fin| fin.sheet = topology.links[fin.sheet as usize] >> 1);
        let (tangle_of, _) = tangles(&fins, measures.len())?;
        let plugs = plugs(&welded.positions, &fins, &tangle_of, &measures, &signs)?;
        Ok(Self { topology, measures, signs, fins, tangle_of, loose, plugs })
    }

    /// Makes sheets of the plugs, and gives the mesh that has them.
    fn plug(&mut self, welded: &Welded) -> Result<Welded<'static>> {
        let mended = plugged(welded, &self.plugs, &mut self.topology, &mut self.fins)?;
        self.measures = measure_patches(&mended, &self.topology)?;
        self.plugs.iter().try_for_each(|_| push(&mut self.signs, 1))?;
        self.tangle_of = tangles(&self.fins, self.measures.len())?.0;
        Ok(mended)
    }

    fn plug_of(&self, sheet: u32) -> Option<&Plug> {
        self.plugs.get((sheet as usize + self.plugs.len()).checked_sub(self.measures.len())?)
    }

    /// For each tangle, whether it is not watertight as wound.
    fn leaks(&self) -> Result<Vec<bool>> {
        let mut leaks = filled(false, self.measures.len())?;
        for &face in &self.loose {
            leaks[self.topology.links[face as usize] as usize >> 1] = true;
        }
        for edge in self.fins.chunk_by(Fin::shares_edge) {
            leaks[self.tangle_of[edge[0].sheet as usize] as usize] |= flow(edge, &self.signs) != 0;
        }
        Ok(leaks)
    }

    /// Turns a tangle outwards, and leaves out each solid whose opening may be wide, to be judged
    /// alone. False if that fails.
    fn settle(
        &self,
        (turning, positions): (&Turning, &[DVec3]),
        tangle: impl ExactSizeIterator<Item = u32> + Clone,
        signs: &mut [i32],
    ) -> Result<bool> {
        if !turning.turn_outwards(tangle.clone(), signs)? {
            return Ok(false);
        }
        let mut wide = Vec::new();
        for (sheet, plug) in tangle.clone().filter_map(|sheet| Some((sheet, self.plug_of(sheet)?)))
        {
            if !plug.is_narrow(positions, turning, sheet, signs)? {
                if !plug.has_free_edge {
                    return Ok(false);
                }
                push(&mut wide, sheet)?;
            }
        }
        Ok(wide.is_empty() || turning.peel(tangle, &wide, signs)?)
    }

    /// For each sheet, its solid or `NONE`, and 1 or -1 as it faces out of or into that.
    fn solids(&self, tree: &Tree, welded: &Welded, crack: f64) -> Result<Vec<(u32, i32)>> {
        let Self { topology, measures, tangle_of, fins, .. } = self;
        let members = (0..).zip(tangle_of).map(|(sheet, &tangle)| [(tangle, sheet)]);
        let members = Groups::<u32>::new(measures.len(), members)?;
        let (mut signs, leaks) = (collected(self.signs.iter().copied())?, self.leaks()?);
        let (mut places, mut count, mut turning) = (filled((NONE, 0), signs.len())?, 0, None);
        for tangle in (0..).zip(leaks).filter(|it| !it.1).map(|it| members.of(it.0)) {
            let whole = |signs: &[i32]| {
                Measure::sum(measures, tangle.clone().map(|sheet| (sheet, signs[sheet as usize])))
            };
            if whole(&signs).volume < 0.0 {
                tangle.clone().for_each(|sheet| signs[sheet as usize] *= -1);
            }
            if tangle.len() > 1 {
                let turning = match &mut turning {
                    Some(turning) => turning,
                    None => turning.insert(Turning::new(
                        tree, welded, topology, measures, tangle_of, fins, crack,
                    )?),
                };
                if !self.settle((turning, &welded.positions), tangle.clone(), &mut signs)? {
                    continue;
                }
            }
            // Any thinner may be a sheet with two sides.
            if !whole(&signs).is_thinner_than(crack) {
                let kept = tangle.map(|sheet| sheet as usize).filter(|&sheet| signs[sheet] != 0);
                kept.for_each(|sheet| places[sheet] = (count, signs[sheet]));
                count += 1;
            }
        }
        Ok(places)
    }
}

/// `topology` with each whole solid as a patch of its own, if that is another.
pub fn with_whole_solids(
    tree: &Tree,
    welded: &Welded,
    topology: &Topology,
    snapped: &Snapped,
) -> Result<Option<Topology>> {
    let mut sheets = Sheets::new(welded, snapped)?;
    let places = if sheets.plugs.is_empty() {
        sheets.solids(tree, welded, snapped.snap.crack)?
    } else {
        let mended = sheets.plug(welded)?;
        let tree = Tree::for_searches(mended.faces.iter().map(|face| mended.corners(face)))?;
        sheets.solids(&tree, &mended, snapped.snap.crack)?
    };
    let solids = (0..).zip(&places).filter(|(_, place)| place.0 != NONE);
    let Some(count) = solids.clone().map(|(_, place)| place.0 + 1).max() else { return Ok(None) };
    let links = collected((0..welded.faces.len() as u32).map(|face| {
        match sheets.topology.patch_of(face).map(|(sheet, facing)| (places[sheet], facing)) {
            Some(((solid, sign), facing)) if solid != NONE => {
                solid << 1 | u32::from(facing != sign)
            }
            _ => NONE,
        }
    }))?;
    let mut whole = topology.with_patches(welded, &links, count)?;
    whole.strips = strips(snapped, &links, count)?;
    for (sheet, &(solid, sign)) in solids {
        let mut lids = sheets.plug_of(sheet).into_iter().flat_map(|plug| &plug.lids);
        lids.try_for_each(|lid| push(&mut whole.strips, (solid, lid.signed(sign))))?;
    }
    whole.strips.sort_unstable_by_key(|strip| strip.0);
    Ok(Some(whole))
}

/// The lids on the cracks of `count` solids, each with its solid. `links` gives their faces.
fn strips(
    Snapped { faces, sides, snap, .. }: &Snapped,
    links: &[u32],
    count: u32,
) -> Result<Vec<(u32, Lid)>> {
    let mut strips = Vec::new();
    let mut rims = filled(Vec::new(), count as usize)?;
    for side in sides {
        let (link, [from, to, _]) = (links[side.face() as usize], side.vertices(faces));
        if link != NONE && snap.moves([from, to]) {
            push(
                &mut rims[link as usize >> 1],
                if link & 1 == 0 { [from, to] } else { [to, from] },
            )?;
        }
    }
    for (patch, mut rim) in (0..).zip(rims) {
        cancel(&mut rim);
        let mut lids = rim.into_iter().flat_map(|step| snap.strip(step));
        lids.try_for_each(|lid| push(&mut strips, (patch, lid)))?;
    }
    Ok(strips)
}

/// Joins `sheets` wherever just two end, and gives the fins of those that still end somewhere, and a
/// face of each that is left out.
fn join_lone_pairs(
    welded: &Welded,
    borders: &[Border],
    sheets: &mut Sets,
) -> Result<(Vec<Fin>, Vec<u32>)> {
    let mut fins = Vec::new();
    for edge in borders.chunk_by(|a, b| a.edge() == b.edge()) {
        if !matches!(edge, [a, b] if sheets.join(a.patch, b.patch, a.from == b.from)) {
            edge.iter()
                .try_for_each(|border| push(&mut fins, Fin::new(border, &welded.positions)))?;
        }
    }
    let (mut lone_lengths, mut loose) = (filled(0.0, welded.faces.len())?, Vec::new());
    for _ in 0..PASSES {
        fins = without_passing_sheets(fins, sheets)?;
        // A sheet that mostly ends alone is a fin or a bin. It shares no wall, and keeps no solid from closing.
        fins.iter().for_each(|fin| lone_lengths[fin.sheet as usize] = 0.0);
        for edge in fins.chunk_by(Fin::shares_edge) {
            let [from, to] = edge[0].edge.map(|vertex| welded.positions[vertex as usize]);
            let length = from.distance(to) * if edge.len() == 1 { 1.0 } else { -1.0 };
            edge.iter().for_each(|fin| lone_lengths[fin.sheet as usize] += length);
        }
        let known = loose.len();
        loose.try_reserve(fins.len())?;
        loose.extend(
            fins.extract_if(.., |fin| lone_lengths[fin.sheet as usize] > 0.0).map(|fin| fin.sheet),
        );
        let mut has_changed = loose.len() > known;
        for edge in fins.chunk_by(Fin::shares_edge) {
            if let [a, b] = edge {
                has_changed |= sheets.join(a.sheet, b.sheet, a.is_forward == b.is_forward);
            }
        }
        if !has_changed {
            break;
        }
    }
    Ok((without_passing_sheets(fins, sheets)?, loose))
}
