//! Seams: free borders that run beside each other, and the strips that close the cracks between them.

use super::families::near_others;
use super::holes::Lid;
use super::lips::{Beside, Lip, LipTree};
use super::measure::Measure;
use super::sets::Sets;
use super::topology::Border;
use super::{Topology, WELD, Welded};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{collected, filled, push};
use crate::with_simd;
use arrayvec::ArrayVec;
use glam::DVec3;

/// Faces that end within 25 degrees of one direction lie against each other.
const FOLD_COSINE: f64 = 0.9;
/// A lip that is wound against another seems this much farther from it.
const DISAGREEMENT: f64 = 3.0;
/// The lips along a border may be this much longer than it, as their ends overhang.
const OVERHANG: f64 = 1.25;

/// Lips that are within this many times the least gap are at one crack, if that is within this share of their length.
const SAME_CRACK: f64 = 30.0;
/// A seam is wide if its gap is over this share of its rim.
pub const WIDE: f64 = 0.02;
pub const HAIRLINE: f64 = 0.01;

/// A border that runs along one which is no shorter. Both are places among the free borders.
#[derive(Clone, Copy)]
pub struct Seam {
    pub short: u32,
    pub long: u32,
    pub gap: f64,
    /// The gap, as a share of the smaller rim's size.
    pub share: f64,
    /// Whether the caller wound the two faces alike.
    pub agrees: bool,
    /// Whether it may join two solids: more than two faces end at its crack, or it `joins_solids`.
    pub is_doubtful: bool,
    cost: f64,
    /// Where the middle of `short` is, from 0 to 1 along `long`.
    along: f64,
    runs_alike: bool,
}

impl Seam {
    pub fn patches(&self, free: &[Border]) -> [u32; 2] {
        [self.short, self.long].map(|place| free[place as usize].patch)
    }

    /// For patches that are all but closed: whether it is wide, or makes one of them face inwards. So
    /// does the seam between a bottle's two walls, but those are wound as one and lie one in the other.
    fn joins_solids(&self, positions: &[DVec3], free: &[Border], measures: &[Measure]) -> bool {
        let [(a, is_a_outward), (b, is_b_outward)] = [self.short, self.long].map(|place| {
            let Border { patch, from, .. } = free[place as usize];
            let measure = &measures[patch as usize];
            (&measure.bounds, measure.volume_from(positions[from as usize]) > 0.0)
        });
        let holds = |outer: &Bounds, inner| {
            outer.grown(DVec3::splat(HAIRLINE * outer.diagonal())).contains(inner)
        };
        if (is_a_outward == is_b_outward) != self.runs_alike {
            return self.share > WIDE;
        }
        !(self.agrees && (holds(a, b) || holds(b, a)))
    }
}

/// Tells whether two patches differ, and all that `seams` connect with them are all but closed.
fn among_solids(
    seams: &[Seam],
    free: &[Border],
    measures: &[Measure],
) -> Result<impl Fn([u32; 2]) -> bool + use<>> {
    let mut sheets = Sets::new(measures.len())?;
    seams.iter().map(|seam| seam.patches(free)).for_each(|[a, b]| sheets.unite(a, b));
    let (links, mut has_piece) = (sheets.flatten(), filled(false, measures.len())?);
    for (link, measure) in links.iter().zip(measures) {
        has_piece[*link as usize >> 1] |= !measure.is_all_but_closed();
    }
    Ok(move |[a, b]: [u32; 2]| a != b && !has_piece[links[a as usize] as usize >> 1])
}

/// Each free border's best seam, the best of all first.
pub fn find_seams(welded: &Welded, topology: &Topology, measures: &[Measure]) -> Result<Vec<Seam>> {
    let (positions, mut seams) = (&welded.positions[..], Vec::new());
    if topology.free.is_empty() {
        return Ok(seams);
    }
    let members = near_others(positions, &topology.free, topology.patch_count)?;
    if members.is_empty() {
        return Ok(seams);
    }
    // Until the end, places are among these.
    let free = &collected(members.iter().map(|member| topology.free[member.place as usize]))?;
    let lips = collected(free.iter().zip(&members).map(|it| Lip::new(positions, it.0, it.1)))?;
    let (tree, weld) = (LipTree::new(welded, free, &lips)?, WELD * welded.bounds.diagonal());
    seams.try_reserve(lips.len())?;
    let mut is_crowded = filled(false, lips.len())?;
    with_simd!(simd => {
        for short in tree.places() {
            let (own, border, mut best) = (&lips[short as usize], &free[short as usize], None::<Seam>);
            let mut near = ArrayVec::<(u32, f64), 8>::new();
            let crack = |best: Seam| (SAME_CRACK * (best.gap + weld)).min(HAIRLINE * own.length);
            tree.search(simd, short, #[inline(always)] |Beside { long, across, gap, share, along, runs_alike }| {
                let agrees = runs_alike == (border.is_flipped != free[long as usize].is_flipped);
                let suits = if border.patch == free[long as usize].patch {
                    // What lies behind a border is its own patch.
                    !runs_alike && across.dot(own.outward) > 0.5 * gap
                } else {
                    // Sheets that lie against each other are a thin wall only if they are wound as one.
                    agrees || own.outward.dot(lips[long as usize].outward) < FOLD_COSINE
                };
                let cost = (gap + weld) * if agrees { 1.0 } else { DISAGREEMENT };
                if suits && best.is_none_or(|best| (cost, long) < (best.cost, best.long)) {
                    best = Some(Seam { short, long, gap, share, agrees, is_doubtful: false, cost, along, runs_alike });
                }
                if gap <= HAIRLINE * own.length {
                    near.try_push((long, gap)).ok();
                }
                best.map_or(f64::INFINITY, |best| best.cost.max(crack(best)))
            });
            near.retain(|it| best.is_some_and(|best| it.1 <= crack(best)));
            if near.len() > 1 {
                near.iter().map(|it| it.0).chain([short]).for_each(|it| is_crowded[it as usize] = true);
            }
            seams.extend(best);
        }
    });
    let is_among_solids = among_solids(&seams, free, measures)?;
    for seam in &mut seams {
        seam.is_doubtful = is_crowded[seam.short as usize]
            || is_crowded[seam.long as usize]
            || (is_among_solids(seam.patches(free))
                && seam.joins_solids(positions, free, measures));
        [seam.short, seam.long] = [seam.short, seam.long].map(|it| members[it as usize].place);
    }
    seams.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost).then(a.short.cmp(&b.short)));
    Ok(seams)
}

/// Joins `sheets` along each of `seams` that still has room. Gives the strips, each with the patch
/// that it is wound like.
pub fn sew(
    positions: &[DVec3],
    free: &[Border],
    seams: &[Seam],
    sheets: &mut Sets,
) -> Result<Vec<(u32, Lid)>> {
    let length = |place: usize| free[place].length(positions);
    // The length that is sewn to each border. It is infinite for one that is sewn to a longer.
    let mut taken = filled(0.0, free.len())?;
    let mut sewn = Vec::new();
    for &seam in seams {
        let (short, long) = (seam.short as usize, seam.long as usize);
        if taken[short] == 0.0
            && taken[long] + length(short) <= OVERHANG * length(long)
            && sheets.join(free[short].patch, free[long].patch, seam.runs_alike)
        {
            (taken[short], taken[long]) = (f64::INFINITY, taken[long] + length(short));
            push(&mut sewn, seam)?;
        }
    }
    sewn.sort_unstable_by(|a, b| a.long.cmp(&b.long).then(a.along.total_cmp(&b.along)));
    let mut strips = Vec::new();
    for seams in sewn.chunk_by(|a, b| a.long == b.long) {
        let Border { mut from, to, patch, .. } = free[seams[0].long as usize];
        for seam in seams {
            let short = free[seam.short as usize];
            let (near, far) =
                if seam.runs_alike { (short.from, short.to) } else { (short.to, short.from) };
            for corners in [[to, from, near], [near, far, to]] {
                push(&mut strips, (patch, Lid { corners, width: seam.gap }))?;
            }
            from = far;
        }
    }
    Ok(strips)
}
