//! Branch and bound over all the moves of a ball.
//!
//! Each point of the other body blocks a ball of moves. Cubes of moves are cut up until each is blocked,
//! or is no shorter than the best.

use super::overlap::Overlap;
use super::search::DepthSearch;
use crate::error::Result;
use glam::DVec3;

/// A way out that is shorter by less than this share may be missed.
pub const GAIN: f64 = 1e-3;
/// A few milliseconds. More are needed where many ways nearly tie, as in a slot that is just too narrow.
const MAX_LOOKS: usize = 4_000;
/// Of the best move, the least that the first search takes in.
const FIRST_SHARE: f64 = 0.03;
/// How many balls of blocked moves are kept, to rule out cubes with no descent.
const REMEMBERED: usize = 16;

#[derive(Clone, Copy, Default)]
struct BlockedBall {
    centre: DVec3,
    radius: f64,
}

impl BlockedBall {
    /// Whether it holds all of a cube that is within `reach` of the origin. A multiple of that bound
    /// is taken off its own, which leaves an error of the second order where the two spheres touch.
    fn holds(&self, middle: DVec3, half: f64, reach: f64) -> bool {
        let (offset, squared) = (middle - self.centre, middle.length_squared());
        let excess = |weight: f64| {
            offset.length_squared() - self.radius * self.radius - weight * (squared - reach * reach)
                + 2.0 * half * (offset - middle * weight).abs().element_sum()
                + 3.0 * half * half * (1.0 - weight).max(0.0)
        };
        excess(0.0) < 0.0 || excess((offset.dot(middle) / squared).max(0.0)) < 0.0
    }
}

pub struct Cubes<'s, 'a> {
    search: &'s mut DepthSearch<'a>,
    overlap: &'a Overlap<'a>,
    radius: f64,
    /// Of the moves that are searched now.
    longest: f64,
    /// The first is of the ball where it is. The others are the latest.
    blocked: [BlockedBall; REMEMBERED],
    looks: usize,
}

impl<'s, 'a> Cubes<'s, 'a> {
    /// Shortens the best exit of a ball of this radius.
    pub fn search(
        search: &'s mut DepthSearch<'a>,
        overlap: &'a Overlap<'a>,
        radius: f64,
    ) -> Result<()> {
        // The work is limited, so the short moves go first.
        let first = (2.0 * search.at_least).max(FIRST_SHARE * search.to_beat());
        let blocked = Default::default();
        let mut cubes = Self { search, overlap, radius, longest: first, blocked, looks: 0 };
        while cubes.longest.is_finite() {
            cubes.visit(DVec3::ZERO, cubes.longest.min(cubes.search.to_beat()))?;
            if cubes.longest >= cubes.search.to_beat() {
                break;
            }
            cubes.longest *= 2.0;
        }
        Ok(())
    }

    fn visit(&mut self, middle: DVec3, half: f64) -> Result<()> {
        let reach = (1.0 - GAIN) * self.search.to_beat().min(self.longest) - self.overlap.run_on();
        let is_done = (middle.abs() - half).max(DVec3::ZERO).length() >= reach
            || half < 0.25 * GAIN * reach
            || self.looks == MAX_LOOKS;
        if is_done || self.blocked.iter().any(|it| it.holds(middle, half, reach)) {
            return Ok(());
        }
        if self
            .look(middle.clamp_length_max(reach))?
            .is_some_and(|it| it.holds(middle, half, reach))
        {
            return Ok(());
        }
        (0..8).try_for_each(|corner| {
            let signs =
                DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
            self.visit(middle + signs * half, 0.5 * half)
        })
    }

    /// What blocks a move. If nothing does, it is followed up.
    fn look(&mut self, shift: DVec3) -> Result<Option<BlockedBall>> {
        let place = if self.looks == 0 { 0 } else { 1 + self.looks % (REMEMBERED - 1) };
        self.looks += 1;
        let Some(stop) = self.overlap.deepest_stop(shift) else {
            let (direction, length) = shift.normalize_and_length();
            return self.search.attempt(direction, length).map(|()| None);
        };
        let depth = stop.wall.offset - stop.wall.normal.dot(shift);
        let centre = shift - stop.wall.normal * (self.radius - depth).max(0.0);
        self.blocked[place] = BlockedBall { centre, radius: self.radius.max(depth) };
        Ok(Some(self.blocked[place]))
    }
}
