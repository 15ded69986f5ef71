//! The search for the shortest move that parts two bodies.

use super::overlap::{Exit, Faces, Overlap, SlideEnd, Stop};
use super::probe::MoveProbe;
use super::tangle::scatter;
use crate::error::Result;
use glam::{DVec2, DVec3};

/// Each wall is followed by a nearer miss, and each step by a shorter move, so these are seldom reached.
const MAX_WALLS: usize = 16;
const MAX_STEPS: usize = 24;

/// A step that promises to shorten a move by a smaller share than this is not taken: the first from
/// any exit or a ball's, and the others.
const FINE_GAIN: f64 = 1e-9;
const COARSE_GAIN: f64 = 1e-3;

/// Moves are tried this much longer than the best. A flat wall that is as near as the best's then
/// shows over 25 degrees each way, so that it is found before it is the nearer and nothing jumps.
const BEYOND: f64 = 1.1;

/// A probe that gets this share of the way to the best's own wall would only lead back to it.
const OWN_SIDE: f64 = 0.97;

/// Past this share of the smaller body an overlap is deep: it has many ways out, some of them narrow.
const DEEP: f64 = 0.05;
/// How many directions are probed for a shallow overlap, and for a deep one or a ball. With these,
/// 99.7% of poses of CAD parts, furniture and voxels come within a tenth of a dense search.
const FEW_DIRECTIONS: usize = 14;
const MANY_DIRECTIONS: usize = 48;
/// Each further shell of probes is this share of the last.
const INNER: f64 = 0.6;
const MAX_INNER_SHELLS: usize = 4;
/// How many probes a tangle gets for a move as long as the smaller body, and at most. With these,
/// 99% of poses of knots come within a tenth of a dense search.
const SCATTERED_PER_SIZE: f64 = 24_000.0;
const MAX_SCATTERED: u32 = 6_000;
/// Probing starts again once the best is under this share of what it was.
const MUCH_SHORTER: f64 = 0.8;

pub struct DepthSearch<'a> {
    overlap: &'a Overlap<'a>,
    probe: MoveProbe,
    is_fine: bool,
    pub best: Option<Exit>,
    /// No move is shorter.
    pub at_least: f64,
    /// The length of move that the first wall suggests.
    hint: f64,
}

impl<'a> DepthSearch<'a> {
    pub fn new(overlap: &'a Overlap<'a>) -> Self {
        Self {
            overlap,
            probe: MoveProbe::default(),
            is_fine: overlap.has_ball(),
            best: None,
            at_least: 0.0,
            hint: 0.0,
        }
    }

    pub fn to_beat(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |best| best.length)
    }

    /// Whether the best is proved to be that.
    pub fn is_least(&self) -> bool {
        self.to_beat() <= self.at_least + 2.0 * self.overlap.lift()
    }

    /// Works outwards by the deepest parts, unless there is an exit already.
    pub fn follow_deepest(&mut self) {
        let overlap = self.overlap;
        if let Some(first) = self.work_outwards(|shift| overlap.deepest_stop(shift)) {
            self.at_least = first;
        }
    }

    /// Likewise by the faces that cross.
    pub fn follow_leads(&mut self, longest: f64) {
        /// A sample may leave out the side of a bore, and lead along it. So an exit that is longer
        /// than this share of the smaller body is sought again, from all the faces.
        const DOUBTFUL: f64 = 0.1;
        if self.best.is_some() {
            return;
        }
        let overlap = self.overlap;
        let stop_at = |shift| overlap.stop_ahead(shift, &overlap.lead(shift)?, longest);
        if let Some(lead) = overlap.sampled_lead() {
            self.work_outwards(|shift| {
                if shift == DVec3::ZERO {
                    overlap.stop_ahead(shift, &lead, longest)
                } else {
                    stop_at(shift)
                }
            });
        }
        if self.to_beat() > DOUBTFUL * overlap.size() {
            let sampled = self.best.take();
            self.work_outwards(stop_at);
            self.best = sampled.filter(|it| it.length <= self.to_beat()).or(self.best.take());
        }
    }

    /// Goes past each wall that `stop_at` finds in the way. So it comes to a free place however
    /// narrow, as around a peg in its hole. Gives the offset of the first wall.
    fn work_outwards(&mut self, stop_at: impl Fn(DVec3) -> Option<Stop>) -> Option<f64> {
        let first = self.best.is_none().then(|| stop_at(DVec3::ZERO))??;
        self.hint = self.hint.max(first.wall.offset);
        if let Some(exit) = self.past_walls(Some(first), f64::INFINITY, stop_at) {
            self.work_inwards(exit);
        }
        Some(first.wall.offset)
    }

    /// The first exit on the walls that come up in turn, unless they are farther than `worth`.
    fn past_walls(
        &self,
        mut next: Option<Stop>,
        worth: f64,
        stop_at: impl Fn(DVec3) -> Option<Stop>,
    ) -> Option<Exit> {
        let mut walls = self.overlap.walls();
        for _ in 0..MAX_WALLS {
            let stop = next.as_ref()?;
            let target = walls
                .add(stop.wall)
                .filter(|target| 0.0 < target.length() && target.length() < worth)?;
            if let Some(exit) = self.overlap.exit_at(target, stop) {
                return Some(exit);
            }
            next = stop_at(target);
        }
        None
    }

    /// Slides along the walls from an exit to the shortest one near it.
    fn work_inwards(&mut self, mut exit: Exit) {
        let overlap = self.overlap;
        for step in 0..MAX_STEPS {
            let gain = if step == 0 || self.is_fine { FINE_GAIN } else { COARSE_GAIN };
            let worth = (exit.length * (1.0 - gain) - overlap.lift()).min(BEYOND * self.to_beat());
            let from = exit.direction * exit.clear_to.min(BEYOND * exit.length + overlap.run_on());
            let in_the_way = |target: DVec3| {
                let past = target + target.normalize() * overlap.run_on();
                if let SlideEnd::Stopped(_, stop) = overlap.slide(from, past, Faces::All) {
                    Some(stop)
                } else {
                    None
                }
            };
            match self.past_walls(exit.stop, worth, in_the_way) {
                Some(shorter) if shorter.length < exit.length => exit = shorter,
                _ => break,
            }
        }
        if exit.length < self.to_beat() {
            self.best = Some(exit);
        }
    }

    /// Follows up a move if it parts the bodies. Most hit, which a probe finds far sooner than a slide.
    pub fn attempt(&mut self, direction: DVec3, length: f64) -> Result<()> {
        if !self.probe.hits_after(self.overlap, direction * (length + self.overlap.run_on()))?
            && let Some(exit) = self.overlap.exit_from(direction, length)
        {
            self.work_inwards(exit);
        }
        Ok(())
    }

    /// Tries ever longer moves until one parts the bodies.
    pub fn find_any(&mut self, longest: f64) -> Result<()> {
        /// Where no surfaces meet, the first move is this share of the smaller body.
        const FIRST_SHARE: f64 = 0.02;
        let hint = if self.hint > 0.0 { self.hint } else { FIRST_SHARE * self.overlap.size() };
        let mut length = BEYOND * hint + self.overlap.run_on();
        while length < longest {
            for direction in spiral(FEW_DIRECTIONS, DVec3::Z) {
                if self.best.is_some() {
                    return Ok(());
                }
                self.attempt(direction, length)?;
            }
            length *= 2.0;
        }
        Ok(())
    }

    /// Looks all around for other ways out, and again from each that is much shorter.
    pub fn look_around(&mut self) -> Result<()> {
        for _ in 0..MAX_STEPS {
            let Some(Exit { direction, length, .. }) = self.best else { break };
            if self.is_least() || !self.finds_better(direction, length)? {
                break;
            }
        }
        Ok(())
    }

    /// For a deep tangle, probes all through the ball of shorter moves.
    pub fn look_throughout(&mut self) -> Result<()> {
        let size = self.overlap.size();
        let is_deep = (DEEP * size..f64::INFINITY).contains(&self.to_beat());
        if !is_deep || self.is_least() || !self.overlap.may_be_tangled()? {
            return Ok(());
        }
        for (probes, shift) in (0..MAX_SCATTERED).zip(scatter()) {
            if f64::from(probes) * size > SCATTERED_PER_SIZE * self.to_beat() {
                break;
            }
            let (direction, share) = shift.normalize_and_length();
            self.attempt(direction, share * self.to_beat())?;
        }
        Ok(())
    }

    fn finds_better(&mut self, pole: DVec3, length: f64) -> Result<bool> {
        let (deep, much_shorter) = (DEEP * self.overlap.size(), MUCH_SHORTER * length);
        let count = if length > deep || self.is_fine { MANY_DIRECTIONS } else { FEW_DIRECTIONS };
        for direction in spiral(count, pole) {
            let best = self.best.as_ref().map_or(pole, |best| best.direction);
            if direction.dot(best) * BEYOND < OWN_SIDE {
                self.attempt(direction, BEYOND * self.to_beat())?;
            }
            if self.to_beat() < much_shorter {
                return Ok(true);
            }
        }
        // A long move may have passed free places on its way.
        let (mut inner, mut pole) = (INNER * self.to_beat(), pole);
        for _ in 0..MAX_INNER_SHELLS {
            if inner < 2.0 * deep || inner < self.at_least {
                break;
            }
            for direction in spiral(MANY_DIRECTIONS / 3, pole) {
                self.attempt(direction, inner)?;
                if self.to_beat() < much_shorter {
                    return Ok(true);
                }
            }
            (inner, pole) = (INNER * inner, pole.any_orthonormal_vector());
        }
        Ok(false)
    }
}

/// Directions that spread evenly, from near `pole` to its opposite.
fn spiral(count: usize, pole: DVec3) -> impl Iterator<Item = DVec3> {
    /// The cosine and sine of the golden angle.
    const TURN: DVec2 = DVec2::new(-0.737_368_878_078_319_7, 0.675_490_294_261_523_8);
    let ((x, y), mut around) = (pole.any_orthonormal_pair(), DVec2::X);
    (0..count).map(move |step| {
        let height = 1.0 - (2 * step + 1) as f64 / count as f64;
        around = around.rotate(TURN);
        pole * height + (x * around.x + y * around.y) * (1.0 - height * height).sqrt()
    })
}
