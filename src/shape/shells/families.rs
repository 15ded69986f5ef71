//! The free borders of one rim and one patch are a family. A lid closes a crack between those, so only
//! families that are near each other are searched for seams.

use super::sets::Sets;
use super::topology::Border;
use super::{Groups, NONE};
use crate::error::Result;
use crate::math::{Bounds, greater};
use crate::memory::{collected, filled, push};
use glam::DVec3;

/// A crack is at most this share of the smaller rim's size: any wider is as wide as a hollow behind it.
pub const WIDEST: f64 = 0.4;
/// The pairs of families that are compared, for each border. Past that, all count as near.
const COMPARISONS: usize = 4;

/// A free border that may be at a crack.
#[derive(Clone, Copy)]
pub struct NearBorder {
    /// Among the free borders.
    pub place: u32,
    pub family: u32,
    /// Of the connected free borders that it is one of.
    pub rim_size: f64,
}

#[derive(Clone, Copy)]
struct Family {
    bounds: Bounds,
    rim: u32,
}

/// The borders of each family that another is near, in order.
pub fn near_others(
    positions: &[DVec3],
    free: &[Border],
    patch_count: usize,
) -> Result<Vec<NearBorder>> {
    let mut rims = Sets::new(positions.len())?;
    free.iter().for_each(|border| rims.unite(border.from, border.to));
    let rims = rims.flatten();
    let (mut sizes, mut latest) = (filled(0f64, rims.len())?, filled((NONE, 0), rims.len())?);
    let (mut families, mut family_of) = (Vec::<Family>::new(), filled(0, free.len())?);
    let places = (0..).zip(free).map(|(place, border)| [(border.patch, place)]);
    for (patch, place) in Groups::<u32>::new(patch_count, places)?.items {
        let Border { from, to, .. } = free[place as usize];
        let rim = rims[from as usize] >> 1;
        let (size, latest) = (&mut sizes[rim as usize], &mut latest[rim as usize]);
        if latest.0 != patch {
            *latest = (patch, families.len() as u32);
            push(&mut families, Family { bounds: Bounds::EMPTY, rim })?;
        }
        family_of[place as usize] = latest.1;
        let bounds = &mut families[latest.1 as usize].bounds;
        for end in [from, to].map(|vertex| positions[vertex as usize]) {
            *size = greater(positions[rim as usize].distance_squared(end), *size);
            *bounds = bounds.with(end);
        }
    }
    let sizes = collected(families.iter().map(|family| sizes[family.rim as usize].sqrt()))?;
    let is_near = are_near(&families, &sizes, COMPARISONS * free.len())?;
    let mut members = Vec::new();
    for (place, family) in (0..).zip(family_of).filter(|it| is_near[it.1 as usize]) {
        push(&mut members, NearBorder { place, family, rim_size: sizes[family as usize] })?;
    }
    Ok(members)
}

/// For each family, whether a crack may lie between it and another. It sweeps along x.
fn are_near(families: &[Family], sizes: &[f64], mut steps: usize) -> Result<Vec<bool>> {
    let mut order = collected(families.iter().map(|family| &family.bounds).zip(0..families.len()))?;
    order.sort_unstable_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
    let mut is_near = filled(false, families.len())?;
    for (rank, &(bounds, own)) in order.iter().enumerate() {
        let end = bounds.max.x + WIDEST * sizes[own];
        for &(others, other) in order[rank + 1..].iter().take_while(|it| it.0.min.x <= end) {
            let Some(left) = steps.checked_sub(1) else { return filled(true, families.len()) };
            steps = left;
            let gap = (bounds.min - others.max).max(others.min - bounds.max).max_element();
            if gap <= WIDEST * sizes[own].min(sizes[other]) {
                (is_near[own], is_near[other]) = (true, true);
            }
        }
    }
    Ok(is_near)
}
