//! How long an interval a sweep tries next, and how hard. It affects only the work, never the proof.

use crate::motion::TaylorModel;
use crate::shape::Tree;

/// Work is counted in tests of two parts. An interval costs this many of its own.
pub const INTERVAL_WORK: u32 = 16;

/// When the mover strays from a plain slide by more than this share of its radius, swept boxes are
/// so loose that only the outermost are worth testing. Against a primitive, it may be more.
const MAX_CURL: f64 = 0.09;
/// An interval that takes more tests of parts is halved, and the next may take twice as many.
const FIRST_PATIENCE: u32 = 6;
/// Bodies pass close once this many intervals were blocked with no contact. Until then, halving is
/// cheaper than a closeup.
const BLOCKS_TO_CLOSE: u32 = 4;
/// Once the bodies pass close, the parts about their nearest points are in every interval.
const CLOSE_PATIENCE: u32 = 64;

/// After this many intervals are blocked with no contact, the bodies change roles.
const BLOCKS_PER_ROLE: u32 = 16;

/// An envelope is tried after the first block or this much work, and again each time that the work
/// has grown by this factor.
const FIRST_ENVELOPE: u32 = 8 * INTERVAL_WORK;
const ENVELOPE_SPACING: u32 = 4;

pub struct Pace {
    /// The body that is swept, as the other sees it. The bounds grow with its size, so the smaller
    /// goes first; but a ball that spins beside a corner is far quicker to prove the other way round.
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
    /// How many intervals took too many tests to grow, and the width and the work of the last.
    crowds: u32,
    last_crowd: (f64, f64),
    spent: u32,
    /// The work after which an envelope is next tried.
    next_envelope: u32,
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
            crowds: 0,
            last_crowd: (f64::INFINITY, 0.0),
            spent: 0,
            next_envelope: FIRST_ENVELOPE,
        }
    }

    /// Whether the bodies have shown that they pass nearer than their bend.
    pub fn is_close(&self) -> bool {
        self.blocks >= BLOCKS_TO_CLOSE
    }

    pub fn spend(&mut self, tests: u32) {
        self.spent = self.spent.saturating_add(tests).saturating_add(INTERVAL_WORK);
    }

    pub fn envelope_is_due(&mut self) -> bool {
        let is_due = self.spent >= self.next_envelope;
        if is_due {
            self.next_envelope = self.spent.saturating_mul(ENVELOPE_SPACING);
        }
        is_due
    }

    /// Whether to measure all of a tree's parts, which should cost no more than the work so far.
    pub fn may_measure(&self, tree: &Tree) -> bool {
        /// A test of two parts costs about as much as measuring this many.
        const PARTS_PER_TEST: usize = 8;
        tree.census().parts / PARTS_PER_TEST <= self.spent as usize
    }

    /// Where the next interval ends. What remains is divided evenly, so that the last is no sliver.
    pub fn until(&mut self, start: f64, end: f64) -> f64 {
        // A tenth of a width that is left over is shared among the others.
        let intervals = ((end - start) / self.width.max(2.0 * f64::EPSILON * start) - 0.1).ceil();
        let until = if intervals > 1.0 { start + (end - start) / intervals } else { end };
        self.width = until - start;
        until
    }

    /// How many tests of parts the interval deserves.
    pub fn allowance(&mut self, taylor: &TaylorModel) -> u32 {
        self.steady = 2.0 * taylor.half_within(self.curl);
        self.allowance = match self.steady {
            // The steady width is rough, so an interval a little over it is still tried.
            steady if self.width > 1.3 * steady => 0,
            f64::INFINITY => u32::MAX,
            _ => self.patience,
        };
        self.allowance
    }

    pub fn proved(&mut self, tests: u32) {
        let growth = if tests > self.patience / 4 { self.crowded(tests) } else { self.growth };
        let bolder = self.width * growth;
        self.width =
            if self.allowance == 0 { bolder } else { bolder.min(self.steady.max(self.width)) };
        self.growth = 2.0;
    }

    /// How much to grow after an interval of many tests. Where faces lie close together, a longer one
    /// takes no more, so that is tried now and then, and kept up while it pays.
    fn crowded(&mut self, tests: u32) -> f64 {
        /// A longer interval pays if it takes under this share of the work for its time.
        const PAYS: f64 = 0.8;
        /// Most sweeps are over before this many.
        const FEW_CROWDS: u32 = 4;
        let work = f64::from(tests) + f64::from(INTERVAL_WORK);
        let (last_width, last_work) = std::mem::replace(&mut self.last_crowd, (self.width, work));
        let (wider, dearer) = (self.width / last_width, work / last_work);
        self.crowds += 1;
        if self.crowds < FEW_CROWDS {
            return 1.0;
        }
        let is_bold =
            if wider > 1.5 { dearer < PAYS * wider } else { self.crowds.is_power_of_two() };
        if is_bold {
            self.patience = self.patience.max(tests.saturating_mul(3));
            2.0
        } else if wider > 1.5 && dearer > wider {
            0.5
        } else {
            1.0
        }
    }

    pub fn abandoned(&mut self) {
        self.patience = self.patience.saturating_add(self.allowance);
        self.shorten(if self.allowance == 0 {
            // At most twenty times shorter, since the bound tightens as the interval does.
            self.steady.max(0.05 * self.width)
        } else {
            0.5 * self.width
        });
    }

    pub fn blocked(&mut self) {
        if self.blocks == 0 && self.next_envelope == FIRST_ENVELOPE {
            self.next_envelope = 0;
        }
        self.blocks += 1;
        if self.is_close() {
            self.patience = self.patience.max(CLOSE_PATIENCE);
        }
        self.mover ^= usize::from(self.may_swap && self.blocks.is_multiple_of(BLOCKS_PER_ROLE));
        self.shorten(0.5 * self.width);
    }

    pub fn shorten(&mut self, width: f64) {
        (self.width, self.growth) = (self.width.min(width), 1.0);
    }
}
