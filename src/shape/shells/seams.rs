//! Seams: free borders that run beside each other, and the strips that close the cracks between them.

use super::holes::Lid;
use super::sets::Sets;
use super::topology::Border;
use super::{WELD, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::Tree;
use crate::shape::ray::Budget;
use glam::DVec3;

/// A crack is at most this share of the smaller rim's size: any wider is as wide as a hollow behind it.
pub const WIDEST: f64 = 0.4;
/// The lips of a crack run within 45 degrees of each other.
const LIP_COSINE: f64 = 0.7;
/// Faces that end within 25 degrees of one direction lie against each other.
const FOLD_COSINE: f64 = 0.9;
/// A lip that is wound against another seems this much farther from it.
const DISAGREEMENT: f64 = 3.0;
/// The lips along a border may be this much longer than it, as their ends overhang.
const OVERHANG: f64 = 1.25;
/// Several times what the search for the nearest lip takes in a real mesh.
const SEARCH_STEPS: usize = 48;

/// A border that runs along one which is no shorter. Both are places among the free borders.
#[derive(Clone, Copy)]
pub struct Seam {
    short: u32,
    long: u32,
    gap: f64,
    /// The gap, as a share of the smaller rim's size.
    pub share: f64,
    /// Whether the caller wound the two faces alike.
    pub agrees: bool,
    cost: f64,
    /// Where the middle of `short` is, from 0 to 1 along `long`.
    along: f64,
    runs_alike: bool,
}

impl Seam {
    pub fn patches(&self, free: &[Border]) -> [u32; 2] {
        [self.short, self.long].map(|place| free[place as usize].patch)
    }
}

/// A free border in space.
struct Lip {
    start: DVec3,
    direction: DVec3,
    length: f64,
    /// Away from its face, in that face's plane.
    outward: DVec3,
    /// The connected free borders that it is one of, and their size.
    rim: u32,
    rim_size: f64,
}

fn lips(positions: &[DVec3], free: &[Border]) -> Result<Vec<Lip>> {
    let mut rims = Sets::new(positions.len())?;
    free.iter().for_each(|border| _ = rims.join(border.from, border.to, false));
    let mut sizes = filled(0f64, positions.len())?;
    for vertex in free.iter().flat_map(|border| [border.from, border.to]) {
        let rim = rims.find(vertex).0 as usize;
        sizes[rim] = sizes[rim].max(positions[rim].distance(positions[vertex as usize]));
    }
    collected(free.iter().map(|border| {
        let [start, end, opposite] =
            [border.from, border.to, border.opposite].map(|vertex| positions[vertex as usize]);
        let (direction, length) = (end - start).normalize_and_length();
        let outward = (start - opposite).reject_from_normalized(direction).normalize_or_zero();
        let rim = rims.find(border.from).0;
        Lip { start, direction, length, outward, rim, rim_size: sizes[rim as usize] }
    }))
}

impl Lip {
    fn at(&self, share: f64) -> DVec3 {
        self.start + self.direction * (share * self.length)
    }
}

/// Each free border's best seam, the best of all first.
pub fn find_seams(welded: &Welded, free: &[Border]) -> Result<Vec<Seam>> {
    let lips = lips(&welded.positions, free)?;
    let is_alone =
        |(lip, border): (&Lip, &Border)| (lip.rim, border.patch) == (lips[0].rim, free[0].patch);
    if lips.iter().zip(free).all(is_alone) {
        return Ok(Vec::new());
    }
    let weld = WELD * welded.bounds.diagonal();
    let seam = |short: usize, long: usize| {
        let (own, other) = (&lips[short], &lips[long]);
        let cosine = own.direction.dot(other.direction);
        if cosine.abs() < LIP_COSINE || (other.length, long) <= (own.length, short) {
            return None;
        }
        let along = (own.at(0.5) - other.start).dot(other.direction) / other.length;
        let across = other.at(along) - own.at(0.5);
        let (gap, runs_alike) = (across.length(), cosine > 0.0);
        let share = gap / own.rim_size.min(other.rim_size);
        let agrees = runs_alike == (free[short].is_flipped != free[long].is_flipped);
        let suits = if free[short].patch == free[long].patch {
            // A lid closes a crack within one rim, and what lies behind a border is its own patch.
            own.rim != other.rim && !runs_alike && across.dot(own.outward) > 0.5 * gap
        } else {
            // Sheets that lie against each other are a thin wall only if they are wound as one.
            agrees || own.outward.dot(other.outward) < FOLD_COSINE
        };
        let cost = (gap + weld) * if agrees { 1.0 } else { DISAGREEMENT };
        let (short, long) = (short as u32, long as u32);
        (suits && (0.0..=1.0).contains(&along) && share <= WIDEST).then_some(Seam {
            short,
            long,
            gap,
            share,
            agrees,
            cost,
            along,
            runs_alike,
        })
    };
    let ends = collected(free.iter().map(|border| [border.from, border.to, border.to]))?;
    let positions = collected(welded.positions.iter().copied())?;
    let tree = Tree::bare_mesh(&Welded { faces: ends.into(), positions, bounds: welded.bounds })?;
    let mut seams = Vec::new();
    // In the tree's order, each search finds the nodes of the last one in the cache.
    for short in (0..lips.len() as u32).map(|slot| tree.part_index(slot) as usize) {
        let (lip, budget) = (&lips[short], Budget::new(SEARCH_STEPS));
        let best = tree.cheapest(
            lip.at(0.5),
            0.0..DISAGREEMENT * WIDEST * lip.rim_size,
            &budget,
            |slot| seam(short, tree.part_index(slot) as usize).map(|seam| (seam.cost, seam)),
        );
        best.map_or(Ok(()), |best| push(&mut seams, best.1))?;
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
    let length = |place: usize| {
        positions[free[place].from as usize].distance(positions[free[place].to as usize])
    };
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
