//! The nearest pair of bodies in a state.

use super::posed::Posed;
use super::queries::BodyContact;
use super::rules::{BodyPair, Filter};
use super::{Scene, State};
use crate::error::Result;
use arrayvec::ArrayVec;
use std::ops::ControlFlow;

const MAX_WAITING: usize = 32;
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
        is_signed: bool,
    ) -> Result<Option<BodyContact>> {
        let mut best = None;
        self.for_each_posed(state, |posed| {
            let (waiting, measured) = (ArrayVec::new(), ArrayVec::new());
            let mut least = Least { posed, best, limit, is_signed, waiting, measured };
            least.find(filter)?;
            best = least.best;
            Ok(least.cutoff().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(())))
        })?;
        Ok(best)
    }
}

/// Pairs wait here, so that the likeliest is measured first and its distance cuts off the rest.
struct Least<'p, 'a> {
    posed: &'p Posed<'p, 'a>,
    best: Option<BodyContact>,
    limit: f64,
    is_signed: bool,
    /// Each with at most its distance less its paddings.
    waiting: ArrayVec<(f64, BodyPair<'a>), MAX_WAITING>,
    /// The ids of the first pairs to be measured, which a wider search need not repeat.
    measured: ArrayVec<[u32; 2], MAX_WAITING>,
}

impl<'a> Least<'_, 'a> {
    fn find(&mut self, filter: &Filter) -> Result<()> {
        let within = |reach: f64| Filter { margin: reach, self_margin: reach, ..*filter };
        // A hit settles it, and is far quicker to find than a distance.
        if !self.is_signed
            && let Some(pair) = self.posed.any_hit(&within(0.0))?
        {
            self.measure(&pair, 0.0)?;
        }
        let radii = self.posed.listing.movers.iter().filter_map(|mover| mover.ball());
        let (sum, count) = radii
            .fold((0.0, 0.0), |(sum, count), (ball, _)| (sum + f64::from(ball.outer), count + 1.0));
        for reach in REACHES.map(|radii| radii * sum / count) {
            let Some(cutoff) = self.cutoff() else { break };
            let reach = if self.best.is_some() { cutoff } else { cutoff.min(reach) };
            let _ = self.posed.near_pairs(&within(reach), &mut |pair, gap| {
                self.offer(pair, gap)?;
                Ok(self.cutoff().map_or(ControlFlow::Break(()), |it| {
                    ControlFlow::Continue(Some(it.min(reach)))
                }))
            })?;
            self.settle()?;
            if self.cutoff().is_none_or(|cutoff| cutoff <= reach) {
                break;
            }
        }
        Ok(())
    }

    /// Nothing once no pair can do better.
    fn cutoff(&self) -> Option<f64> {
        match self.best {
            Some(best) if best.is_hit && !self.is_signed => None,
            best => Some(best.map_or(self.limit, |best| best.contact.distance.max(0.0))),
        }
    }

    fn offer(&mut self, pair: &BodyPair<'a>, gap: f32) -> Result<()> {
        if !self.measured.contains(&pair.ids()) {
            self.waiting.push((f64::from(gap) - pair.paddings[0] - pair.paddings[1], *pair));
        }
        if self.waiting.is_full() { self.settle() } else { Ok(()) }
    }

    fn settle(&mut self) -> Result<()> {
        let mut order: ArrayVec<usize, MAX_WAITING> = (0..self.waiting.len()).collect();
        order.sort_unstable_by(|&a, &b| self.waiting[a].0.total_cmp(&self.waiting[b].0));
        for place in order {
            let (Some(cutoff), (gap, pair)) = (self.cutoff(), self.waiting[place]) else { break };
            // A NaN may be sorted last, and is measured all the same.
            if gap > cutoff {
                continue;
            }
            self.measure(&pair, cutoff)?;
            self.measured.try_push(pair.ids()).ok();
        }
        self.waiting.clear();
        Ok(())
    }

    fn measure(&mut self, pair: &BodyPair, cutoff: f64) -> Result<()> {
        let is_better = |found: &BodyContact| {
            self.best.is_none_or(|best| found.contact.distance < best.contact.distance)
        };
        let limit = cutoff + pair.paddings[0] + pair.paddings[1];
        self.best =
            self.posed.nearest_of(pair, limit, self.is_signed)?.filter(is_better).or(self.best);
        Ok(())
    }
}
