//! The nearest pair of bodies in a state.

use super::asked::Asked;
use super::contacts::{BodyContact, Sign};
use super::planes::{Planes, SureHits, Waiters};
use super::posed::Posed;
use super::rules::{BodyPair, Filter};
use super::search::{Candidate, Depth};
use super::{Scene, State};
use crate::error::Result;
use crate::math::rounding::VAST;
use crate::with_simd;
use std::ops::ControlFlow;

/// The exact engine rules a pair out for the cost of about this many searches for a plane.
const PATIENCE: u32 = 2;
/// The share of their overshoot that is added to the gap of balls, to guess which pair is nearest.
const USUAL_OVERSHOOT: f32 = 0.3;
/// The nearest pair is mostly among the few that are near at all, so those are listed first: within
/// these many radii of the usual mover.
const REACHES: [f64; 3] = [0.4, 2.0, f64::INFINITY];

impl Scene {
    /// The pair with the least distance less paddings, if that is within `limit`.
    pub fn nearest(
        &self,
        state: &State,
        filter: &Filter,
        limit: f64,
        sign: Sign,
    ) -> Result<Option<BodyContact>> {
        let mut best = None;
        self.for_each_posed(state, |posed| {
            let mut least = Least { posed, best, limit, sign, measured: Asked::new() };
            least.find(filter)?;
            best = least.best;
            Ok(least.cutoff().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())))
        })?;
        Ok(best)
    }
}

/// The likeliest pair is measured first, and its distance lets balls and pieces cut off the rest.
struct Least<'p, 'a> {
    posed: &'p Posed<'p, 'a>,
    best: Option<BodyContact>,
    limit: f64,
    sign: Sign,
    /// By their ids. A wider search need not repeat them.
    measured: Asked<[u32; 2]>,
}

impl<'a> Least<'_, 'a> {
    fn find(&mut self, filter: &Filter) -> Result<()> {
        // A hit settles it, and is far quicker to find than a distance.
        if self.sign == Sign::Unsigned
            && let Some(pair) = self.posed.any_hit(&filter.within(0.0))?
        {
            self.measure(&pair, 0.0)?;
        }
        let radii = self.posed.listing.movers.iter().filter_map(|mover| mover.ball());
        let (sum, count) = radii
            .fold((0.0, 0.0), |(sum, count), (ball, _)| (sum + f64::from(ball.outer), count + 1.0));
        for reach in REACHES.map(|radii| radii * sum / count) {
            let Some(cutoff) = self.cutoff() else { break };
            let reach = if self.best.is_some() { cutoff } else { cutoff.min(reach) };
            let (mut waiting, mut settled) = (Waiters::default(), Ok(()));
            self.posed.search(
                &filter.within(reach),
                Depth::Bodies,
                &mut |candidate, parts, limits| {
                    if self.measured.count(&candidate.pair.ids()) == 0
                        && waiting.add(candidate, parts, [0.0; 2])
                    {
                        settled = self.settle(&mut waiting);
                        let Some(cutoff) = self.cutoff().filter(|_| settled.is_ok()) else {
                            return ControlFlow::Break(());
                        };
                        limits.filter = limits.filter.within(cutoff.min(reach));
                    }
                    ControlFlow::Continue(())
                },
            )?;
            settled?;
            self.settle(&mut waiting)?;
            if self.cutoff().is_none_or(|cutoff| cutoff <= reach) {
                break;
            }
        }
        Ok(())
    }

    /// Nothing once no pair can do better.
    fn cutoff(&self) -> Option<f64> {
        match self.best {
            Some(best) if best.is_hit && self.sign == Sign::Unsigned => None,
            best => Some(best.map_or(self.limit, |best| best.contact.distance.max(0.0))),
        }
    }

    fn settle(&mut self, waiting: &mut Waiters<'a>) -> Result<()> {
        let gap =
            |it: &Candidate| f64::from(it.verdict.gap) - it.pair.paddings[0] - it.pair.paddings[1];
        for waiter in waiting
            .in_order(|it| gap(&it.candidate) + f64::from(USUAL_OVERSHOOT * it.candidate.overshoot))
        {
            let (Some(cutoff), pair) = (self.cutoff(), &waiter.candidate.pair) else { break };
            if gap(&waiter.candidate) > cutoff
                || self.measured.count(&pair.ids()) > 0
                || self.is_beyond(&waiter.candidate, cutoff)
            {
                continue;
            }
            self.measure(pair, cutoff)?;
            self.measured.note(pair.ids());
        }
        waiting.clear();
        Ok(())
    }

    /// Whether its pieces prove that.
    fn is_beyond(&self, candidate: &Candidate<'a>, cutoff: f64) -> bool {
        let (mut candidate, posed) = (*candidate, self.posed);
        candidate.pair.margin = cutoff + candidate.pair.paddings[0] + candidate.pair.paddings[1];
        cutoff < VAST.into() && candidate.with_shape(posed.listing, |own| with_simd!(simd => {
            let mut planes = Planes::new(simd, &candidate, own, &posed.between(simd, candidate.movers));
            planes.patience = PATIENCE;
            planes.unproved([(0, 1)].into_iter(), 0.0, |_| ControlFlow::Continue(()), SureHits::Ignored) == ControlFlow::Continue(0)
        }))
    }

    fn measure(&mut self, pair: &BodyPair, cutoff: f64) -> Result<()> {
        let is_better = |found: &BodyContact| {
            self.best.is_none_or(|best| found.contact.distance < best.contact.distance)
        };
        let limit = cutoff + pair.paddings[0] + pair.paddings[1];
        self.best = self.posed.nearest_of(pair, limit, self.sign)?.filter(is_better).or(self.best);
        Ok(())
    }
}
