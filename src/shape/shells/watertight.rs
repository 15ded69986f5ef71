//! Patches that are watertight just as the caller wound them. Their winding number says what is
//! inside, even where they cross themselves so that no angle does.

use super::cells::Enclosure;
use super::sets::Sets;
use super::topology::Border;
use super::walls::{Patches, has_inside};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::Tag;

/// Volumes that are summed in different orders agree to far better than this.
const SAME_VOLUME: f64 = 0.999;

/// Replaces the enclosures in `found` wherever the patches that crowded edges connect hold more as wound.
pub fn prefer_winding(patches: &Patches, found: &mut Vec<Enclosure>) -> Result<()> {
    let (topology, count) = (patches.topology, patches.measures.len());
    if topology.crowded.is_empty() {
        return Ok(());
    }
    let edges = || topology.crowded.chunk_by(|a, b| a.edge() == b.edge());
    let mut groups = Sets::new(count)?;
    for edge in edges() {
        edge.iter().for_each(|border| groups.unite(edge[0].patch, border.patch));
    }
    let groups = groups.flatten();
    let group = |patch: u32| groups[patch as usize] as usize >> 1;
    let winding = |patch: u32| patches.measures[patch as usize].winding().unwrap_or(0);

    // What each group must beat. Nothing beats that for a group with a leak.
    let mut volumes = filled(0.0, count)?;
    let flow = |border: &Border| winding(border.patch) * border.direction();
    for edge in edges().chain(topology.free.chunks(1)) {
        let is_heavy = edge.iter().any(|border| flow(border).abs() > Tag::MAX_WEIGHT);
        if is_heavy || edge.iter().map(flow).sum::<i32>() != 0 {
            volumes[group(edge[0].patch)] = f64::INFINITY;
        }
    }
    for enclosure in found.iter() {
        let first = group(enclosure.members[0].0);
        volumes[first] += enclosure.volume;
        // Seams have tied it to others.
        for other in
            enclosure.members.iter().map(|member| group(member.0)).filter(|&other| other != first)
        {
            (volumes[first], volumes[other]) = (f64::INFINITY, f64::INFINITY);
        }
    }

    let mut members = collected((0..count as u32).map(|patch| (patch, winding(patch))))?;
    members.retain(|member| patches.has_border(member.0) && volumes[group(member.0)].is_finite());
    members.sort_unstable_by_key(|member| (group(member.0), member.0));
    let (mut wound, mut is_replaced) = (Vec::new(), filled(false, count)?);
    for members in members.chunk_by(|a, b| group(a.0) == group(b.0)) {
        let (sum, own) = (patches.sum(members.iter().copied()), group(members[0].0));
        if has_inside(sum.volume, sum.area) && SAME_VOLUME * sum.volume.abs() > volumes[own] {
            let outward = sum.volume.signum() as i32;
            let members = collected(members.iter().map(|&(patch, sign)| (patch, sign * outward)))?;
            push(
                &mut wound,
                Enclosure { members, volume: sum.volume.abs(), ..Enclosure::default() },
            )?;
            is_replaced[own] = true;
        }
    }
    found.retain(|enclosure| !is_replaced[group(enclosure.members[0].0)]);
    wound.into_iter().try_for_each(|enclosure| push(found, enclosure))
}
