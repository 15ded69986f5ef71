//! Negative margins at one instant. A margin of `-d` lets two bodies overlap where a move of at most
//! `d` parts them. Depths and nearest points only suggest a move: a query for a hit confirms it.

use super::Contact;
use super::distance::{DistanceOptions, distance};
use super::hit;
use super::nearest::nearest;
use super::primitives::Primitives;
use crate::error::Result;
use crate::walk::{Body, tolerance};
use arrayvec::ArrayVec;
use glam::DVec3;

/// The search for room asks for the nearest points this often at most. A face needs two, and a corner four.
const MAX_PROBES: usize = 12;
/// It remembers this many walls, and stops once they promise less than this many times the room that it has.
const MAX_WALLS: usize = 6;
const WORTHWHILE: f64 = 1.5;
/// Bodies that are this many of the longest moves apart have room enough.
const AMPLE: f64 = 4.0;

/// Whether the bodies are within `margin`, which may be negative.
#[inline(always)]
pub fn hits(a: Body, b: Body, margin: f64) -> Result<bool> {
    if margin < 0.0 {
        return Ok(Parting { a, b, longest: -margin }.any()?.is_none());
    }
    hit::hits(a, b, margin)
}

/// The moves of `b`, with no turn, that are no longer than `longest`.
pub(super) struct Parting<'a> {
    pub a: Body<'a>,
    pub b: Body<'a>,
    pub longest: f64,
}

impl Parting<'_> {
    fn after<T>(&self, shift: DVec3, ask: impl FnOnce(Body, Body) -> T) -> T {
        ask(self.a, Body { pose: &self.b.pose.shifted(shift), ..self.b })
    }

    pub fn is_clear_after(&self, shift: DVec3) -> Result<bool> {
        Ok(!self.after(shift, |a, b| hit::hits(a, b, 0.0))?)
    }

    /// A move after which the bodies are clear, if one is found.
    #[inline(never)]
    pub fn any(&self) -> Result<Option<DVec3>> {
        if self.is_clear_after(DVec3::ZERO)? {
            return Ok(Some(DVec3::ZERO));
        }
        // Most bodies rest on a face that is square to the larger one's axes. Trying those takes far
        // less than the depth of a mesh.
        let larger = if self.a.tree.diagonal > self.b.tree.diagonal { self.a } else { self.b };
        for axis in [2, 1, 0].into_iter().filter(|_| Primitives::new(self.a, self.b).is_none()) {
            for length in [self.longest, -self.longest] {
                let shift = larger.pose.rotation.col(axis) * length;
                if self.is_clear_after(shift)? {
                    return Ok(Some(shift));
                }
            }
        }
        let signed = DistanceOptions::signed(0.0);
        // The search fails where there is no way out, as between a floor and a ceiling.
        let Ok(Some(deepest)) = distance(self.a, self.b, signed) else { return Ok(None) };
        let (depth, touch) = (-deepest.contact.distance, tolerance(self.a, self.b)?.touch);
        // The longest move may end in a wall behind, as a peg's does in its hole.
        let mut spare = self.longest - depth;
        while spare > touch {
            let shift = deepest.contact.normal * (depth + spare);
            if self.is_clear_after(shift)? {
                return Ok(Some(shift));
            }
            spare /= 8.0;
        }
        Ok(None)
    }

    /// From a move that parts the bodies to one near it that leaves them about as far apart as any.
    /// Each nearest pair of points gives a wall, and the next move is the farthest from all the
    /// walls so far (Kelley, 1960).
    #[inline(never)]
    pub fn roomiest(&self, start: DVec3) -> Result<DVec3> {
        let (mut best, mut room, mut shift) = (start, 0.0, start);
        let mut walls = ArrayVec::<GapPlane, MAX_WALLS>::new();
        for _ in 0..MAX_PROBES {
            let Some(found) = self.after(shift, |a, b| nearest(a, b, AMPLE * self.longest))? else {
                return Ok(shift);
            };
            let Contact { distance, normal, .. } = found.contact;
            if found.is_hit {
                shift = best.lerp(shift, 0.25);
                continue;
            }
            if distance > room {
                (best, room) = (shift, distance);
            }
            if walls.is_full() {
                walls.remove(0);
            }
            walls.push(GapPlane { normal, offset: normal.dot(shift) - distance });
            shift = farthest_from(&walls, self.longest);
            if least_gap(&walls, shift) < WORTHWHILE * room {
                break;
            }
        }
        Ok(best)
    }
}

/// Near a contact, the gap after a move is `normal . move - offset`.
#[derive(Clone, Copy)]
struct GapPlane {
    normal: DVec3,
    offset: f64,
}

fn least_gap(walls: &[GapPlane], shift: DVec3) -> f64 {
    walls.iter().map(|wall| wall.normal.dot(shift) - wall.offset).fold(f64::INFINITY, f64::min)
}

/// The move of at most `longest` whose least gap is greatest. It is equally far from up to four walls.
fn farthest_from(walls: &[GapPlane], longest: f64) -> DVec3 {
    let mut best = (f64::NEG_INFINITY, DVec3::ZERO);
    for subset in 1..1u32 << walls.len() {
        let chosen = (0..).zip(walls).filter(|(place, _)| subset >> place & 1 == 1);
        if let Some(shift) = equally_far(chosen.map(|(_, wall)| wall), longest)
            && least_gap(walls, shift) > best.0
        {
            best = (least_gap(walls, shift), shift);
        }
    }
    best.1
}

/// The best of the moves that leave the same gap to each wall, by Gram and Schmidt.
fn equally_far<'w>(mut walls: impl Iterator<Item = &'w GapPlane>, longest: f64) -> Option<DVec3> {
    /// Directions that differ by less are taken to be the same, as the nearest points' are no surer.
    const LEAST_SINE: f64 = 1e-6;
    let (first, mut point, mut axes) = (walls.next()?, DVec3::ZERO, ArrayVec::<DVec3, 3>::new());
    let free_part = |axes: &[DVec3], vector: DVec3| {
        let rest = axes.iter().fold(vector, |rest, &axis| rest.reject_from_normalized(axis));
        Some(rest.normalize_and_length()).filter(|&(_, sine)| sine > LEAST_SINE)
    };
    for wall in walls {
        let across = wall.normal - first.normal;
        let (axis, sine) = free_part(&axes, across)?;
        point += axis * ((wall.offset - first.offset - across.dot(point)) / sine);
        axes.try_push(axis).ok()?;
    }
    let left = longest * longest - point.length_squared();
    let onwards = free_part(&axes, first.normal).map_or(DVec3::ZERO, |(axis, _)| axis);
    (left >= 0.0).then(|| (point + onwards * left.sqrt()).clamp_length_max(longest))
}
