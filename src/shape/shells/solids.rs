//! Whole solids that lie face on face, told apart by their winding. If two overlap and one is inside
//! out, their winding numbers cancel unless it is turned over.

use super::junctions::Fin;
use super::measure::Measure;
use super::sets::Sets;
use super::topology::Border;
use super::walls::{Patches, has_inside};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use arrayvec::ArrayVec;

/// A patch stands for one or two copies of its faces, numbered `2 * patch` and the next. This gives
/// 1 or -1 for each, as it is wound with the patch or against it.
fn copies(measure: &Measure) -> &'static [i32] {
    match measure.winding() {
        Some(1) => &[1],
        Some(-1) => &[-1],
        Some(0) => &[1, -1],
        _ => &[],
    }
}

/// Each patch's weight: as the caller wound it, but with every solid facing outwards in each `group`
/// of patches that comes apart into solids.
pub fn weights(patches: &Patches, group: impl Fn(u32) -> usize) -> Result<Vec<i32>> {
    let (measures, count) = (&patches.measures, patches.measures.len());
    let mut solids = Sets::new(2 * count)?;
    // By group: whether copies were paired, and whether any are left over.
    let (mut is_paired, mut is_broken) = (filled(false, count)?, filled(false, count)?);
    let mut edges = Vec::new();
    for edge in patches.topology.crowded.chunk_by(|a, b| a.edge() == b.edge()) {
        let own = group(edge[0].patch);
        let Some(fins) = fins_of_copies(patches, edge) else {
            is_broken[own] = true;
            continue;
        };
        // No solid folds flat on itself, so a face goes on into one that it does not lie on.
        let [ahead, other_ahead, back, other_back] = fins;
        let crosswise = ahead.is_tied_with(&back) || other_ahead.is_tied_with(&other_back);
        let in_order = ahead.is_tied_with(&other_back) || other_ahead.is_tied_with(&back);
        if crosswise != in_order {
            let partners = if in_order { [back, other_back] } else { [other_back, back] };
            solids.unite(ahead.sheet, partners[0].sheet);
            solids.unite(other_ahead.sheet, partners[1].sheet);
            is_paired[own] = true;
        }
        push(&mut edges, fins.map(|fin| fin.sheet))?;
    }
    let solids = solids.flatten();
    let solid = |copy: u32| solids[copy as usize] as usize >> 1;
    for edge in edges {
        let [a, b, c, d] = edge.map(solid);
        is_broken[group(edge[0] / 2)] |= [a, b] != [c, d] && [a, b] != [d, c];
    }

    let each_copy = |patch: u32| (2 * patch..).zip(copies(&measures[patch as usize]));
    let mut wholes = filled(Measure::EMPTY, 2 * count)?;
    for (copy, &sign) in (0..count as u32).flat_map(each_copy) {
        wholes[solid(copy)] = wholes[solid(copy)].plus(&measures[copy as usize / 2], sign);
    }
    for (copy, whole) in (0..).zip(&wholes).filter(|(_, whole)| whole.area > 0.0) {
        is_broken[group(copy / 2)] |= !has_inside(whole.volume, whole.area);
    }
    collected((0..count as u32).map(|patch| {
        if !is_paired[group(patch)] || is_broken[group(patch)] {
            return measures[patch as usize].winding().unwrap_or(0);
        }
        each_copy(patch).map(|(copy, sign)| sign * wholes[solid(copy)].volume.signum() as i32).sum()
    }))
}

/// The faces at an edge of two solids: the two that run forwards along it, then the two that run back.
/// Each names its copy for its sheet.
fn fins_of_copies(patches: &Patches, edge: &[Border]) -> Option<[Fin; 4]> {
    let mut fins = ArrayVec::<Fin, 4>::new();
    for border in edge {
        let (fin, signs) = (
            Fin::new(border, &patches.welded.positions),
            copies(&patches.measures[border.patch as usize]),
        );
        signs.first()?;
        for (sheet, &sign) in (2 * border.patch..).zip(signs) {
            fins.try_push(Fin { sheet, is_forward: fin.direction() == sign, ..fin }).ok()?;
        }
    }
    fins.sort_unstable_by_key(|fin| !fin.is_forward);
    fins.into_inner().ok().filter(|fins| fins[1].is_forward && !fins[2].is_forward)
}
