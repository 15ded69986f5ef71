//! Takes what a candidate's balls left open through its pieces.

use super::movers::Listing;
use super::search::{Candidate, Other};
use super::work::{Stage, count};
use crate::math::rounding::FEW;
use crate::robot::{Geometry, Lanes16, Piece, Placement, PlaneSearch, Target};
use fearless_simd::Simd;
use std::ops::ControlFlow;

/// Balls this deep within the margin, as a share of their overshoot, are worth a try of the shape's
/// points, and of the exact engine.
pub(super) const LIKELY: f32 = -0.2;
pub(super) const VERY_LIKELY: f32 = -0.4;

/// A candidate's moving shape on the other's axes.
pub(super) struct Planes<'p, 'a, S, P> {
    simd: S,
    candidate: &'p Candidate<'a>,
    own: &'p Geometry,
    placement: P,
    /// How far it goes from their origin.
    reach: f32,
    /// How many searches for a plane cost about what the exact engine would.
    pub patience: u32,
}

impl<'p, 'a, S: Simd, P: Placement<S>> Planes<'p, 'a, S, P> {
    /// `placement` is the mover's, as the candidate's viewer sees it.
    #[inline(always)]
    pub fn new(simd: S, candidate: &'p Candidate<'a>, own: &'p Geometry, placement: &P) -> Self {
        let placement = P::still(simd, &candidate.frame).relative(placement);
        let reach = placement.widened().position.around();
        let reach = reach.max.max(-reach.min).max_element() + own.piece.ball.reach();
        Self {
            simd,
            candidate,
            own,
            placement,
            reach,
            patience: if P::ENDS == 1 { 3 } else { u32::MAX },
        }
    }

    /// Nothing for another shape, which has its own pieces.
    #[inline(always)]
    fn target(&self, slot: u32) -> Option<Target> {
        match self.candidate.other {
            Other::Geometry(_) => None,
            Other::Box(core, radii) => Some(Target {
                piece: Piece::rounded_box(core.clipped(2.0 * self.reach), radii.outer),
                inner: radii.inner,
            }),
            Other::Parts(tree, origin) => Some(Target::part(tree, slot, origin)),
        }
    }

    #[inline(always)]
    fn has_point_in(&self, piece: &Piece, target: Option<&Target>, instant: usize) -> bool {
        let (Some(target), Some(piece)) = (target, self.own.true_piece(piece)) else {
            return false;
        };
        let Candidate { pair, rounding, .. } = self.candidate;
        let reach = target.inner + pair.margin as f32
            - FEW * pair.margin.abs() as f32
            - rounding
            - self.own.point_error;
        piece.has_point_in(self.simd, &self.placement.pose(instant), &target.piece, reach)
    }

    /// Whether a point of the shape is surely within the margin of the other, or of its first part.
    #[inline(always)]
    pub fn surely_hits(&self, parts: &[(u32, Lanes16)], instant: usize) -> bool {
        let slot = match (self.candidate.other, parts.first()) {
            (Other::Parts(..), None) => return false,
            (_, part) => part.map_or(0, |part| part.0),
        };
        self.has_point_in(&self.own.piece, self.target(slot).as_ref(), instant)
    }

    /// The intervals in which no plane was found, or else an instant that surely hits. `parts` gives
    /// the intervals to try, for each part or for the whole. `stuck` is told of the first such interval.
    #[inline(always)]
    pub fn unproved(
        &self,
        parts: impl Iterator<Item = (u32, Lanes16)>,
        bend: f32,
        mut stuck: impl FnMut(usize) -> ControlFlow<usize>,
        hits: SureHits,
    ) -> ControlFlow<usize, Lanes16> {
        let gap = self.candidate.pair.margin.max(0.0) as f32 * (1.0 + FEW)
            + bend
            + self.candidate.rounding;
        let mut unproved = 0;
        for (slot, open) in parts {
            let target = self.target(slot);
            let still = match (&target, self.candidate.other) {
                (Some(target), _) => &target.piece,
                (None, Other::Geometry(other)) => &other.piece,
                (None, _) => unreachable!("every other is a target"),
            };
            let mut search = PlaneSearch::new([still, &self.own.piece], gap, open, self.patience);
            while let Some((interval, piece)) = search.next(self.simd, &self.placement, unproved) {
                if hits == SureHits::Sought {
                    for instant in interval..interval + P::ENDS {
                        if self.has_point_in(piece, target.as_ref(), instant) {
                            return ControlFlow::Break(instant);
                        }
                    }
                    if unproved == 0 {
                        stuck(interval)?;
                    }
                }
                unproved |= 1 << interval;
            }
            count(Stage::Plane, search.searches);
        }
        ControlFlow::Continue(unproved)
    }
}

/// Whether a piece that no plane parts is tried for a point within the margin.
#[derive(Clone, Copy, PartialEq)]
pub enum SureHits {
    Sought,
    Ignored,
}

impl<'a> Candidate<'a> {
    /// Lends the moving shape.
    #[inline(always)]
    pub fn with_shape<T>(&self, listing: &Listing<'a>, work: impl FnOnce(&Geometry) -> T) -> T {
        let mut room = None;
        let cover = listing.movers[self.movers[1] as usize].load.cover(&mut room);
        work(&cover.links[self.shape[0]].geometries[self.shape[1]])
    }

    /// How deep its balls are within the margin, as a share of how far they stand out. Under -1, it hits.
    #[inline(always)]
    pub fn depth(&self) -> f32 {
        (self.verdict.gap - self.pair.margin as f32) / self.overshoot
    }
}

/// Candidates that wait until every ball has been tried, since most hits are found by those.
#[derive(Default)]
pub(super) struct Waiters<'a> {
    pub candidates: arrayvec::ArrayVec<Waiter<'a>, 24>,
    parts: arrayvec::ArrayVec<(u32, Lanes16), 256>,
}

#[derive(Clone, Copy)]
pub(super) struct Waiter<'a> {
    pub candidate: Candidate<'a>,
    /// The times that its sixteen instants span.
    pub times: [f64; 2],
    /// Intervals that only the exact engine can decide.
    pub hard: Lanes16,
    parts: [usize; 2],
}

impl<'a> Waiters<'a> {
    /// True if there may be no room for another.
    #[inline(always)]
    pub fn add(
        &mut self,
        candidate: &Candidate<'a>,
        parts: &crate::robot::Parts,
        times: [f64; 2],
    ) -> bool {
        let first = self.parts.len();
        match candidate.other {
            Other::Parts(..) => self.parts.extend(parts.open.iter().copied()),
            _ => self.parts.push((0, candidate.verdict.open)),
        }
        self.candidates.push(Waiter {
            candidate: *candidate,
            times,
            hard: parts.hard,
            parts: [first, self.parts.len()],
        });
        self.candidates.is_full() || self.parts.remaining_capacity() < parts.open.capacity()
    }

    #[inline(always)]
    pub fn parts(&self, waiter: &Waiter) -> &[(u32, Lanes16)] {
        &self.parts[waiter.parts[0]..waiter.parts[1]]
    }

    /// The places of the candidates, from the least key.
    #[inline(always)]
    pub fn in_order(
        &self,
        key: impl Fn(&Waiter) -> f64,
    ) -> impl Iterator<Item = &Waiter<'a>> + Clone {
        let mut order: arrayvec::ArrayVec<(f64, &Waiter), 24> =
            self.candidates.iter().map(|it| (key(it), it)).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        order.into_iter().map(|entry| entry.1)
    }

    pub fn clear(&mut self) {
        self.candidates.clear();
        self.parts.clear();
    }
}
