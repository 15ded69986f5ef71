//! How long an interval a sweep tries next, and how hard. It affects only the work, never the proof.

use crate::motion::Drift;
use crate::shape::Tree;

/// When the mover strays from a plain slide by more than this share of its radius, swept boxes are
/// so loose that only the outermost are worth testing. Against a primitive, it may be more.
const MAX_CURL: f64 = 0.09;
/// An interval that takes more tests of parts is halved, and the next may take twice as many.
const FIRST_PATIENCE: u32 = 6;

/// After this many intervals are blocked with no contact, the bodies change roles.
const BLOCKS_PER_ROLE: u32 = 5;

pub struct Pace {
    /// The body that is swept, as the other sees it. The bounds grow with its size, so the smaller
    /// goes first; but a face that pivots over a corner is far quicker to prove the other way round.
    pub mover: usize,
    may_swap: bool,
    blocks: u32,
    curl: f64,
    patience: u32,
    width: f64,
    growth: f64,
    /// The width that keeps within the curl, and the tests allowed, as of the last interval.
    steady: f64,
    allowance: u32,
}

impl Pace {
    pub fn new(trees: [&Tree; 2], width: f64) -> Self {
        let has_primitive = trees.iter().any(|tree| tree.hierarchy.height == 0);
        let curl = if has_primitive { 2.0 * MAX_CURL } else { MAX_CURL };
        let mover = usize::from(trees[1].diagonal <= trees[0].diagonal);
        let may_swap = !trees[1 - mover].is_unbounded();
        Self {
            mover,
            may_swap,
            blocks: 0,
            curl,
            patience: FIRST_PATIENCE,
            width,
            growth: 1.0,
            steady: width,
            allowance: 0,
        }
    }

    /// Where the next interval ends. What remains is divided evenly, so that the last is no sliver.
    pub fn until(&mut self, start: f64, end: f64) -> f64 {
        let intervals = ((end - start) / self.width.max(2.0 * f64::EPSILON * start) - 0.1).ceil();
        let until = if intervals > 1.0 { start + (end - start) / intervals } else { end };
        self.width = until - start;
        until
    }

    /// How many tests of parts the interval deserves.
    pub fn allowance(&mut self, drift: &Drift) -> u32 {
        self.steady = 2.0 * drift.half_within(self.curl);
        self.allowance = match self.steady {
            steady if self.width > 1.3 * steady => 0,
            f64::INFINITY => u32::MAX,
            _ => self.patience,
        };
        self.allowance
    }

    pub fn proved(&mut self, tests: u32) {
        let bolder = self.width * if tests > self.patience / 4 { 1.0 } else { self.growth };
        self.width =
            if self.allowance == 0 { bolder } else { bolder.min(self.steady.max(self.width)) };
        self.growth = 2.0;
    }

    pub fn abandoned(&mut self) {
        self.patience = self.patience.saturating_add(self.allowance);
        self.shorten(if self.allowance == 0 {
            self.steady.max(0.05 * self.width)
        } else {
            0.5 * self.width
        });
    }

    pub fn blocked(&mut self) {
        self.blocks += 1;
        self.mover ^= usize::from(self.may_swap && self.blocks.is_multiple_of(BLOCKS_PER_ROLE));
        self.shorten(0.5 * self.width);
    }

    pub fn shorten(&mut self, width: f64) {
        (self.width, self.growth) = (self.width.min(width), 1.0);
    }
}
