//! The nearest pair of bodies in a state.

use super::pairs::Candidate;
use super::{BodyContact, Filter, Trial};
use crate::error::Result;
use arrayvec::ArrayVec;

const MAX_WAITING: usize = 32;

impl Trial<'_> {
    /// The pair with the least distance less paddings, if that is within `limit`.
    pub fn nearest(
        &self,
        filter: &Filter,
        limit: f64,
        is_signed: bool,
    ) -> Result<Option<BodyContact>> {
        let (waiting, measured) = (ArrayVec::new(), ArrayVec::new());
        let mut least = Least { trial: self, best: None, limit, is_signed, waiting, measured };
        // The nearest pair is mostly among the few that are near at all, so those are listed first.
        let size = self.usual_size();
        for reach in [0.2 * size, size, f64::INFINITY] {
            let Some(cutoff) = least.cutoff() else { break };
            let reach = if least.best.is_some() { cutoff } else { cutoff.min(reach) };
            self.for_each_candidate(filter, reach, None, &mut |candidate| {
                least.offer(candidate)?;
                Ok(least.cutoff().map(|cutoff| cutoff.min(reach)))
            })?;
            least.settle()?;
            if least.cutoff().is_none_or(|cutoff| cutoff <= reach) {
                break;
            }
        }
        Ok(least.best)
    }

    /// The mean diagonal of the movers; infinite if that says nothing of the pairs to test.
    fn usual_size(&self) -> f64 {
        let diagonals = self.moving_actors().map(|actor| actor.tree.diagonal);
        let (sum, count) = diagonals.fold((0.0, 0.0), |(sum, count), one| (sum + one, count + 1.0));
        if sum > 0.0 && !self.tests_all() { sum / count } else { f64::INFINITY }
    }
}

/// Pairs wait here, so that the likeliest is measured first and its distance cuts off the rest.
struct Least<'a, 't> {
    trial: &'a Trial<'t>,
    best: Option<BodyContact>,
    limit: f64,
    is_signed: bool,
    waiting: ArrayVec<Candidate<'a>, MAX_WAITING>,
    /// The ids of the first pairs to be measured, which a wider search need not repeat.
    measured: ArrayVec<[u32; 2], MAX_WAITING>,
}

impl<'a> Least<'a, '_> {
    /// Nothing once no pair can do better.
    fn cutoff(&self) -> Option<f64> {
        match self.best {
            Some(best) if best.is_hit && !self.is_signed => None,
            best => Some(best.map_or(self.limit, |best| best.contact.distance.max(0.0))),
        }
    }

    fn offer(&mut self, candidate: &Candidate<'a>) -> Result<()> {
        if self.measured.contains(&candidate.ids()) {
            return Ok(());
        }
        // A hit settles it, and is far quicker to find than a distance.
        let paddings = candidate.paddings[0] + candidate.paddings[1];
        if candidate.gap <= 0.0
            && !self.is_signed
            && !self.trial.has_leeway(candidate, [self.trial.time; 2])
        {
            self.measure(candidate, paddings)?;
        }
        self.waiting.push(*candidate);
        if self.waiting.is_full() { self.settle() } else { Ok(()) }
    }

    fn settle(&mut self) -> Result<()> {
        let mut order: ArrayVec<(f32, u8), MAX_WAITING> =
            self.waiting.iter().zip(0..).map(|(candidate, place)| (candidate.gap, place)).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (gap, place) in order {
            let Some(cutoff) = self.cutoff() else { break };
            // A NaN may be sorted last, and is measured all the same.
            if f64::from(gap) > cutoff {
                continue;
            }
            let candidate = self.waiting[usize::from(place)];
            self.measure(&candidate, cutoff + candidate.paddings[0] + candidate.paddings[1])?;
            self.measured.try_push(candidate.ids()).ok();
        }
        self.waiting.clear();
        Ok(())
    }

    fn measure(&mut self, candidate: &Candidate, limit: f64) -> Result<()> {
        let is_better = |found: &BodyContact| {
            self.best.is_none_or(|best| found.contact.distance < best.contact.distance)
        };
        self.best = candidate.nearest(limit, self.is_signed)?.filter(is_better).or(self.best);
        Ok(())
    }
}
