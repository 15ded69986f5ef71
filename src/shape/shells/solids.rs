//! Whole solids: faces that are watertight but for hairline cracks and narrow holes, however they touch and overlap.
//!
//! Nothing here guesses which face goes on into which. Faces are joined only where no other ends
//! beside them, so a sheet is of one solid. A sheet that closes is that solid. The others count as
//! the caller wound them, which gives the union whatever the pairing, once `turning` has seen that
//! none is inside out.

use super::creases::creases;
use super::edges::HalfEdge;
use super::holes::{Lid, cancel};
use super::inspection::{Inspection, doubtful_patches, faults};
use super::junctions::{Fin, tangles, without_passing_sheets};
use super::leaks::{flow, plugged, plugs};
use super::measure::{Measure, measure_patches};
use super::sets::Sets;
use super::snap::Snap;
use super::topology::Border;
use super::turning::Turning;
use super::{Groups, NONE, Topology, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::Tree;

/// Each pass may leave more edges with only two faces. A few are enough even for a heap of boxes.
const PASSES: usize = 8;

/// `topology` with each whole solid as a patch of its own, if that is another.
pub fn with_whole_solids(
    tree: &Tree,
    welded: &Welded,
    topology: &Topology,
    inspection: &Inspection,
) -> Result<Option<Topology>> {
    let hairlines = inspection.hairlines(welded, topology)?;
    let is_doubtful = doubtful_patches(welded, topology, &inspection.measures, &hairlines)?;
    if !is_doubtful.contains(&true) {
        return Ok(None);
    }
    let (faces, crack) = (topology.faces_of(welded, &is_doubtful)?, hairlines.width);
    let faults = faults(welded, topology, &faces, &inspection.measures, &hairlines)?;
    let Some(snap) = Snap::new(tree, welded, &faces, faults, crack)? else { return Ok(None) };
    let (mut sheets, sides) = creases(welded, &faces, &snap)?;
    let Some(borders) = snapped_borders(&faces, &sides, &snap)? else { return Ok(None) };
    let (mut fins, loose) = join_lone_pairs(welded, &borders, &mut sheets)?;
    // From here on a sheet is a patch, and is wound as the caller wound most of it if its sign is 1.
    let mut sheets = Topology::of_sheets(&faces, sheets);
    let mut measures = measure_patches(welded, &sheets)?;
    let mut signs = collected(measures.iter().map(|sheet| sheet.agreement.signum() as i32))?;
    fins.iter_mut().for_each(|fin| fin.sheet = sheets.links[fin.sheet as usize] >> 1);

    let (mut tangle_of, _) = tangles(&fins, measures.len())?;
    let (plugs, first_plug) =
        (plugs(&welded.positions, &fins, &tangle_of, &measures, &signs)?, measures.len());
    let (mended, mended_tree);
    let (tree, mended) = if plugs.is_empty() {
        (tree, welded)
    } else {
        mended = plugged(welded, &plugs, &mut sheets, &mut fins)?;
        mended_tree = Tree::for_searches(mended.faces.iter().map(|face| mended.corners(face)))?;
        measures = measure_patches(&mended, &sheets)?;
        plugs.iter().try_for_each(|_| push(&mut signs, 1))?;
        tangle_of = tangles(&fins, measures.len())?.0;
        (&mended_tree, &mended)
    };
    let mut leaks = filled(false, measures.len())?;
    loose.iter().for_each(|&face| leaks[sheets.links[face as usize] as usize >> 1] = true);
    for edge in fins.chunk_by(Fin::shares_edge) {
        leaks[tangle_of[edge[0].sheet as usize] as usize] |= flow(edge, &signs) != 0;
    }
    let members = (0..).zip(&tangle_of).map(|(sheet, &tangle)| [(tangle, sheet)]);
    let members = Groups::<u32>::new(measures.len(), members)?;
    let (mut solid_of, mut count) = (filled(NONE, measures.len())?, 0);
    let mut turning = None;
    for tangle in (0..measures.len() as u32).filter(|&tangle| !leaks[tangle as usize]) {
        let whole = |signs: &[i32]| {
            Measure::sum(&measures, members.of(tangle).map(|sheet| (sheet, signs[sheet as usize])))
        };
        if whole(&signs).volume < 0.0 {
            members.of(tangle).for_each(|sheet| signs[sheet as usize] *= -1);
        }
        if members.of(tangle).len() > 1 {
            let turning = match &mut turning {
                Some(turning) => turning,
                None => turning.insert(Turning::new(
                    tree, mended, &sheets, &measures, &tangle_of, &fins, crack,
                )?),
            };
            if !turning.turn_outwards(members.of(tangle), &mut signs)? {
                continue;
            }
            // A solid whose opening may be wide is left to be judged alone.
            let (mut wide, mut may_share_wall) = (Vec::new(), false);
            for sheet in members.of(tangle).filter(|&sheet| sheet as usize >= first_plug) {
                let plug = &plugs[sheet as usize - first_plug];
                if !plug.is_narrow(&welded.positions, turning, sheet, &signs)? {
                    push(&mut wide, sheet)?;
                    may_share_wall |= !plug.has_free_edge;
                }
            }
            if may_share_wall
                || (!wide.is_empty() && !turning.peel(members.of(tangle), &wide, &mut signs)?)
            {
                continue;
            }
        }
        // Any thinner may be a sheet with two sides.
        if !whole(&signs).is_thinner_than(crack) {
            let kept = members.of(tangle).filter(|&sheet| signs[sheet as usize] != 0);
            kept.for_each(|sheet| solid_of[sheet as usize] = count);
            count += 1;
        }
    }
    if count == 0 {
        return Ok(None);
    }
    let links = collected((0..faces.len() as u32).map(|face| match sheets.patch_of(face) {
        Some((sheet, facing)) if solid_of[sheet] != NONE => {
            solid_of[sheet] << 1 | u32::from(facing != signs[sheet])
        }
        _ => NONE,
    }))?;
    let mut whole = topology.with_patches(welded, &links, count)?;
    whole.strips = strips(&faces, &sides, &snap, &links, count)?;
    for (sheet, plug) in (first_plug..).zip(&plugs).filter(|it| solid_of[it.0] != NONE) {
        let mut lids = plug.lids.iter().map(|lid| (solid_of[sheet], lid.signed(signs[sheet])));
        lids.try_for_each(|lid| push(&mut whole.strips, lid))?;
    }
    whole.strips.sort_unstable_by_key(|strip| strip.0);
    Ok(Some(whole))
}

/// The lids on the cracks of `count` solids, each with its solid. `links` gives their faces.
fn strips(
    faces: &[[u32; 3]],
    sides: &[HalfEdge],
    snap: &Snap,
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

/// A border for each step of `sides`, one edge after another. Each face is a patch. `None` if they are too many.
fn snapped_borders(
    faces: &[[u32; 3]],
    sides: &[HalfEdge],
    snap: &Snap,
) -> Result<Option<Vec<Border>>> {
    let (mut borders, budget) = (Vec::new(), Snap::budget(faces.len()));
    for side in sides {
        let [from, to, opposite] = side.vertices(faces);
        for [from, to] in snap.steps([from, to]) {
            if !budget.spend() {
                return Ok(None);
            }
            push(
                &mut borders,
                Border { from, to, opposite, patch: side.face(), is_flipped: false },
            )?;
        }
    }
    let mut sorted =
        Groups::new(snap.vertex_count(), borders.iter().map(|&it| [(it.edge()[0], it)]))?;
    sorted.sort_each_by(|a, b| (a.edge()[1], a.patch).cmp(&(b.edge()[1], b.patch)));
    borders.iter_mut().zip(sorted.items).for_each(|(border, item)| *border = item.1);
    Ok(Some(borders))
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
