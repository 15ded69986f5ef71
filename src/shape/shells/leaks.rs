//! Lids on the holes of a tangle. They count as sheets, so that it is watertight and can be turned
//! outwards. Only then is there a hollow to judge them against.

use super::holes::{Lid, RimStep, put_lids};
use super::hollow::{DEPTHS, spots_on};
use super::junctions::{Fin, without_passing_sheets};
use super::measure::{Measure, vector_area};
use super::rim::Rim;
use super::section::{chords, section_width};
use super::sets::Sets;
use super::topology::Border;
use super::turning::Turning;
use super::walls::{NARROW, SOUNDED_LIDS};
use super::{Topology, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use glam::DVec3;

/// More lid than this share of a tangle's area is no hole, but mixed winding or walls that are stored once.
const MOST_AREA: f64 = 0.25;

/// The lids on a rim, wound as the caller wound the faces about it.
pub struct Plug {
    /// The widest first.
    pub lids: Vec<Lid>,
    rim: Vec<RimStep>,
    /// Whether a face ends alone on its rim. If none does, that may be the rim of a wall that two cells share.
    pub has_free_edge: bool,
}

/// An edge that a tangle's sheets run along more often than back.
#[derive(Clone, Copy)]
struct Leak {
    tangle: u32,
    step: RimStep,
    is_free: bool,
}

/// How many more of an edge's sheets run along it than back.
pub fn flow(edge: &[Fin], signs: &[i32]) -> i32 {
    edge.iter().map(|fin| fin.direction() * signs[fin.sheet as usize]).sum()
}

/// A plug for each rim of each tangle that has little missing.
pub fn plugs(
    positions: &[DVec3],
    fins: &[Fin],
    tangle_of: &[u32],
    measures: &[Measure],
    signs: &[i32],
) -> Result<Vec<Plug>> {
    let (mut leaks, mut plugs) = (Vec::new(), Vec::new());
    for edge in fins.chunk_by(Fin::shares_edge) {
        let (flow, [a, b]) = (flow(edge, signs), edge[0].edge);
        let leak = Leak {
            tangle: tangle_of[edge[0].sheet as usize],
            step: if flow > 0 { [a, b] } else { [b, a] },
            is_free: edge.len() == 1,
        };
        (0..flow.abs()).try_for_each(|_| push(&mut leaks, leak))?;
    }
    if leaks.is_empty() {
        return Ok(plugs);
    }
    let mut areas = filled(0.0, measures.len())?;
    tangle_of.iter().zip(measures).for_each(|(&tangle, it)| areas[tangle as usize] += it.area);
    let mut rims = Sets::new(positions.len())?;
    leaks.iter().for_each(|leak| rims.unite(leak.step[0], leak.step[1]));
    let rims = rims.flatten();
    let rim_of = |leak: &Leak| rims[leak.step[0] as usize];
    leaks.sort_unstable_by_key(|leak| (leak.tangle, rim_of(leak)));
    for tangle in leaks.chunk_by(|a, b| a.tangle == b.tangle) {
        let (known, mut area) = (plugs.len(), 0.0);
        for rim in tangle.chunk_by(|a, b| rim_of(a) == rim_of(b)) {
            let mut plug = Plug {
                lids: Vec::new(),
                rim: collected(rim.iter().map(|leak| leak.step))?,
                has_free_edge: rim.iter().any(|leak| leak.is_free),
            };
            put_lids(positions, collected(plug.rim.iter().copied())?, &mut plug.lids)?;
            plug.lids.sort_unstable_by(|a, b| b.width.total_cmp(&a.width));
            area +=
                plug.lids.iter().map(|it| vector_area(it.placed(positions)).length()).sum::<f64>();
            push(&mut plugs, plug)?;
            if area > MOST_AREA * areas[tangle[0].tangle as usize] {
                plugs.truncate(known);
                break;
            }
        }
    }
    plugs.retain(|plug| !plug.lids.is_empty());
    Ok(plugs)
}

/// The mesh with the lids as its last faces. Each plug is added to `sheets`, and its rim to `fins`.
pub fn plugged(
    welded: &Welded,
    plugs: &[Plug],
    sheets: &mut Topology,
    fins: &mut Vec<Fin>,
) -> Result<Welded<'static>> {
    for plug in plugs {
        let patch = sheets.patch_count as u32;
        sheets.patch_count += 1;
        for &Lid { corners: [a, b, c], .. } in &plug.lids {
            push(&mut sheets.links, patch << 1)?;
            for [from, to, opposite] in [[a, b, c], [b, c, a], [c, a, b]] {
                let border = Border { from, to, opposite, patch, is_flipped: false };
                push(fins, Fin::new(&border, &welded.positions))?;
            }
        }
    }
    fins.sort_unstable_by_key(|fin| fin.edge);
    *fins = without_passing_sheets(std::mem::take(fins), &mut Sets::new(sheets.patch_count)?)?;
    welded.with_faces(plugs.iter().flat_map(|plug| &plug.lids).map(|lid| lid.corners))
}

impl Plug {
    /// Whether it is on a hole that is surely narrower than the hollow of its own solid. It is `sheet`, and `signs` face outwards.
    pub fn is_narrow(
        &self,
        positions: &[DVec3],
        turning: &Turning,
        sheet: u32,
        signs: &[i32],
    ) -> Result<bool> {
        let rim = Rim::new(&self.rim, positions)?;
        let mut lids = self.lids.iter().take(SOUNDED_LIDS).filter(|lid| lid.width > turning.crack);
        Ok(lids.all(|lid| {
            let corners = lid.signed(signs[sheet as usize]).placed(positions);
            let (spot, normal) = (spots_on(corners)[0], vector_area(corners).normalize());
            let (width, chords) = (rim.chord(spot, normal) / NARROW, chords(normal));
            let start = spot - normal * turning.crack;
            let reach = |start, way| turning.way_out(sheet, signs, start, way);
            let Some(depth) = reach(start, -normal) else { return false };
            // Between a lid and a wall that bulges there would seem to be air.
            if !self.has_free_edge && turning.count_faces_at(sheet, signs, spot, normal) < 2 {
                return false;
            }
            DEPTHS.iter().any(|share| {
                section_width(start - normal * (share * depth), &chords, reach)
                    .is_some_and(|section| section > width)
            })
        }))
    }
}
