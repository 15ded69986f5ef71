//! The rims of the shells' holes.

use super::edges::Side;
use super::{CANDIDATES, Groups, NONE, Topology};
use crate::error::Result;
use crate::memory::{bytes_of, filled, push, reserved};
use glam::DVec3;
use std::ops::Range;

#[derive(Debug)]
pub struct Hole {
    pub shell: u32,
    /// Another shell that most of the rim stands on, as where two parts share a wall.
    pub base: Option<u32>,
    /// Its share of all the holes' corners.
    pub corners: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Holes {
    pub holes: Vec<Hole>,
    /// Vertices, in the direction of their shell's sides.
    pub corners: Vec<u32>,
}

/// A free side, less the vertex that it leaves.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    shell: u32,
    to: u32,
    base: u32,
}

impl Holes {
    /// Chains the free sides into loops. Where several leave a vertex, the one that turns back
    /// most sharply is the other lip of the same crack.
    pub fn new(
        topology: &Topology,
        faces: &[[u32; 3]],
        positions: &[DVec3],
        free: &[Side],
        standing: &[(Side, u32)],
    ) -> Result<Self> {
        if free.is_empty() {
            return Ok(Self::default());
        }
        let mut steps = reserved(free.len())?;
        steps.extend(free.iter().filter_map(|&side| {
            let (shell, facing) = topology.shell_of(side.face())?;
            let [from, to, _] = side.vertices(faces);
            let (from, to) = if facing > 0 { (from, to) } else { (to, from) };
            let base = standing.binary_search_by_key(&side, |entry| entry.0).ok();
            let base = base.and_then(|place| topology.shell_of(standing[place].1));
            let base = base.filter(|base| base.0 != shell).map_or(NONE, |base| base.0 as u32);
            Some([(from, Step { shell: shell as u32, to, base })])
        }));
        let mut steps = Groups::new(positions.len(), steps.iter().copied())?.sorted();
        // At a shell's first step from each vertex, how many of them are taken. Taken ones come first.
        let mut taken = filled(0u32, steps.items.len() + 1)?;
        let (mut holes, mut corners) = (Vec::new(), reserved(steps.items.len())?);
        let mut first = 0;
        while let Some(&(start, Step { shell, .. })) = steps.items.get(first) {
            let begin = corners.len();
            let (mut previous, mut at) = (start, start);
            let (mut base, mut standing_steps) = (NONE, 0);
            while corners.len() == begin || at != start {
                let Range { start: run, end } = steps.range(at);
                let steps = &mut steps.items[..end];
                let run = run + steps[run..].partition_point(|step| step.1.shell < shell);
                let next = run + taken[run] as usize;
                let heading =
                    |to: u32| (positions[to as usize] - positions[at as usize]).normalize_or_zero();
                let sharpness = |step: &usize| heading(steps[*step].1.to).dot(heading(previous));
                let open =
                    (next..end).take(CANDIDATES).take_while(|&step| steps[step].1.shell == shell);
                let Some(chosen) = open.max_by(|a, b| sharpness(a).total_cmp(&sharpness(b))) else {
                    break;
                };
                let step = steps[chosen].1;
                steps.swap(next, chosen);
                taken[run] += 1;
                corners.push(at);
                (previous, at) = (at, step.to);
                base = base.min(step.base);
                standing_steps += usize::from(step.base != NONE);
            }
            let corners = begin..corners.len();
            if corners.is_empty() {
                first += taken[first] as usize;
            } else {
                let base = (2 * standing_steps >= corners.len()).then_some(base);
                push(&mut holes, Hole { shell, base, corners })?;
            }
        }
        Ok(Self { holes, corners })
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.holes) + bytes_of(&self.corners)
    }
}
