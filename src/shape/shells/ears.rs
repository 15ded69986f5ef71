//! Cuts a polygon into triangles, smallest ear first, which gives a crack no area.

use crate::error::Result;
use glam::DVec3;

/// Room to cut up one polygon after another.
#[derive(Default)]
pub struct Ears {
    /// The corners before and after each corner.
    neighbours: Vec<[usize; 2]>,
    /// A tournament whose winner, entry 1, is the least key. A key is an ear's rough area, then its corner.
    keys: Vec<u64>,
}

impl Ears {
    /// Visits triangles, wound against the polygon, for as long as `visit` wants more.
    pub fn cut(
        &mut self,
        count: usize,
        corner: impl Fn(usize) -> DVec3,
        mut visit: impl FnMut([DVec3; 3]) -> Result<bool>,
    ) -> Result<()> {
        let Self { neighbours, keys } = self;
        let key = |at: usize, [before, after]: [usize; 2]| {
            let normal = (corner(before) - corner(at)).cross(corner(after) - corner(at));
            normal.length_squared().to_bits() >> 32 << 32 | at as u64
        };
        neighbours.clear();
        neighbours.try_reserve(count)?;
        neighbours.extend((0..count).map(|at| [at.wrapping_sub(1), at + 1]));
        (neighbours[0][0], neighbours[count - 1][1]) = (count - 1, 0);
        keys.clear();
        keys.try_reserve(2 * count)?;
        keys.resize(count, 0);
        keys.extend(neighbours.iter().enumerate().map(|(at, &around)| key(at, around)));
        (1..count).rev().for_each(|entry| keys[entry] = keys[2 * entry].min(keys[2 * entry + 1]));
        for left in (3..=count).rev() {
            let at = keys[1] as u32 as usize;
            let [before, after] = neighbours[at];
            if !visit([corner(after), corner(at), corner(before)])? || left == 3 {
                break;
            }
            (neighbours[before][1], neighbours[after][0]) = (after, before);
            let changes = [before, after].map(|end| (end, key(end, neighbours[end])));
            for (at, mut least) in [(at, u64::MAX), changes[0], changes[1]] {
                let mut entry = count + at;
                while entry > 0 {
                    keys[entry] = least;
                    (least, entry) = (least.min(keys[entry ^ 1]), entry / 2);
                }
            }
        }
        Ok(())
    }
}
