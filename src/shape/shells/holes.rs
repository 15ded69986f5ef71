//! The rims of a surface's holes, and the lids on them.

use super::ears::Ears;
use super::measure::vector_area;
use super::{WELD, Welded};
use crate::error::Result;
use crate::memory::{filled, push};
use glam::DVec3;

/// How many steps from one vertex are weighed as the next. It keeps the worst mesh linear.
const CANDIDATES: usize = 16;

/// A side, from one vertex to another.
pub type RimStep = [u32; 2];

/// A triangle that closes part of a hole or a crack.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lid {
    pub corners: [u32; 3],
    /// Of the opening there, roughly.
    pub width: f64,
}

impl Lid {
    #[inline(always)]
    pub fn placed(&self, positions: &[DVec3]) -> [DVec3; 3] {
        crate::three!(i => positions[self.corners[i] as usize])
    }

    /// Turned over if `sign` is -1.
    pub fn signed(self, sign: i32) -> Self {
        Self { corners: wound(self.corners, sign), ..self }
    }

    pub fn steps(&self) -> [RimStep; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }
}

/// A triangle, turned over if `sign` is -1.
pub fn wound<T>([a, b, c]: [T; 3], sign: i32) -> [T; 3] {
    if sign > 0 { [a, b, c] } else { [a, c, b] }
}

/// Removes each step together with one that undoes it.
pub fn cancel(steps: &mut Vec<RimStep>) {
    steps.sort_unstable_by_key(|&[from, to]| {
        u64::from(from.min(to)) << 32 | u64::from(from.max(to))
    });
    let mut kept = 0;
    for place in 0..steps.len() {
        let [from, to] = steps[place];
        if kept > 0 && steps[kept - 1] == [to, from] {
            kept -= 1;
        } else if from != to {
            steps[kept] = [from, to];
            kept += 1;
        }
    }
    steps.truncate(kept);
}

/// Adds lids whose sides undo `steps`, which are the boundary of a surface.
pub fn put_lids(positions: &[DVec3], mut steps: Vec<RimStep>, lids: &mut Vec<Lid>) -> Result<()> {
    steps.sort_unstable_by_key(|&[from, to]| u64::from(from) << 32 | u64::from(to));
    let position = |vertex: u32| positions[vertex as usize];
    // At the first step from each vertex, how many of them are taken. Taken ones come first.
    let mut taken = filled(0u32, steps.len() + 1)?;
    let (mut rim, mut ears, mut first) = (Vec::new(), Ears::default(), 0);
    while let Some(&[start, _]) = steps.get(first) {
        rim.clear();
        let (mut previous, mut at) = (start, start);
        while rim.is_empty() || at != start {
            let run = steps.partition_point(|step| step[0] < at);
            let next = run + taken[run] as usize;
            // The step that turns back most sharply is the other lip of the same crack.
            let heading = |to: u32| (position(to) - position(at)).normalize_or_zero();
            let sharpness = |step: &usize| heading(steps[*step][1]).dot(heading(previous));
            let open =
                (next..steps.len()).take(CANDIDATES).take_while(|&step| steps[step][0] == at);
            let Some(chosen) = open.max_by(|a, b| sharpness(a).total_cmp(&sharpness(b))) else {
                break;
            };
            steps.swap(next, chosen);
            taken[run] += 1;
            push(&mut rim, at)?;
            (previous, at) = (at, steps[next][1]);
        }
        if rim.is_empty() {
            first += taken[first] as usize;
            continue;
        }
        ears.cut(
            rim.len(),
            |at| position(rim[at]),
            |ear| {
                let corners = ear.map(|at| rim[at]);
                push(lids, Lid { corners, width: least_height(corners.map(position)) })
            },
        )?;
    }
    Ok(())
}

/// Whether a gap of this shape does. A ray through a thinner one grazes its lips, and is cast again.
pub fn needs_lid(corners: [DVec3; 3], welded: &Welded) -> bool {
    least_height(corners) > WELD * welded.bounds.diagonal()
}

pub fn least_height(corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    2.0 * (vector_area(corners).length_squared() / (longest + f64::MIN_POSITIVE)).sqrt()
}
