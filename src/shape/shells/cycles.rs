//! Cycles: sets of faces that have an even count at each edge. Each seals some space, whichever way its
//! faces are wound and whatever else ends at them, and each whole solid is one.
//!
//! A face's mark has a bit for each of 32 cycles, drawn at random from all that there are. So if any
//! cycle surrounds a point, the marks along a ray from it cancel only once in 2^32.

use super::snapped::Snapped;
use crate::error::Result;
use crate::memory::{collected, filled, push};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The terms that an elimination may add up: for the mesh, and for each border.
const STEPS: [usize; 2] = [1_000_000, 32];

/// A mark for each face, from the cycles of those that `picks` picks. `None` if that is too much work.
pub fn marks(snapped: &Snapped, picks: impl Fn(usize) -> bool) -> Result<Option<Vec<u32>>> {
    let (mut sheets, count) = (snapped.sheets.try_clone()?, snapped.faces.len());
    for edge in snapped.edges() {
        if let [a, b] = edge {
            sheets.unite(a.patch, b.patch);
        }
    }
    let links = sheets.flatten();
    // Each sheet's mark is the sum of those of these lesser sheets, unless it is free.
    let mut sums = filled(None::<Vec<u32>>, count)?;
    for face in (0..count).filter(|&face| !picks(face)) {
        sums[links[face] as usize >> 1] = Some(Vec::new());
    }
    let mut steps = STEPS[0] + STEPS[1] * snapped.borders.len();
    for edge in snapped.edges().filter(|edge| edge.len() != 2) {
        let mut terms = collected(edge.iter().map(|border| links[border.patch as usize] >> 1))?;
        loop {
            terms = odd_ones(terms)?;
            let Some(greatest) = terms.pop() else { break };
            let Some(sum) = &sums[greatest as usize] else {
                sums[greatest as usize] = Some(terms);
                break;
            };
            terms.try_reserve(sum.len())?;
            terms.extend(sum);
            let Some(left) = steps.checked_sub(1 + terms.len()) else { return Ok(None) };
            steps = left;
        }
    }
    let mut marks = filled(0, count)?;
    for (face, sum) in sums.iter().enumerate() {
        let sheet = links[face] as usize >> 1;
        marks[face] = match sum {
            _ if sheet != face => marks[sheet],
            Some(sum) => sum.iter().fold(0, |mark, &term| mark ^ marks[term as usize]),
            None => BuildHasherDefault::<DefaultHasher>::new().hash_one(face) as u32,
        };
    }
    Ok(Some(marks))
}

/// Those that come an odd count of times, in order.
fn odd_ones(mut terms: Vec<u32>) -> Result<Vec<u32>> {
    terms.sort_unstable();
    let mut odd = Vec::new();
    for same in terms.chunk_by(u32::eq).filter(|same| same.len() % 2 == 1) {
        push(&mut odd, same[0])?;
    }
    Ok(odd)
}
