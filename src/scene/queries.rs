//! The questions about one state.

use super::pairs::Candidate;
use super::{Filter, Trial};
use crate::error::Result;
use crate::query::{Contact, Nearest, Test, any_contact, distance, hits};
use crate::walk::tolerance;
use arrayvec::ArrayVec;
use std::ops::ControlFlow;

/// A contact between padded bodies.
#[derive(Clone, Copy, Debug)]
pub struct BodyContact {
    pub ids: [u32; 2],
    pub contact: Contact,
    /// Whether the padded bodies touch.
    pub is_hit: bool,
}

impl Candidate<'_> {
    /// Moves a contact out to the padded surfaces. Unless signed, an overlap of paddings is distance 0.
    fn padded(&self, mut contact: Contact, is_hit: bool, is_signed: bool) -> BodyContact {
        let total = self.paddings[0] + self.paddings[1];
        let share =
            if is_signed || contact.distance >= total { 1.0 } else { contact.distance / total };
        contact.point_a += contact.normal * (self.paddings[0] * share);
        contact.distance = if share < 1.0 { 0.0 } else { contact.distance - total };
        BodyContact { ids: self.ids(), contact, is_hit: is_hit || contact.distance <= 0.0 }
    }

    /// The nearest or deepest contact, unless the unpadded bodies are more than `limit` apart.
    pub(super) fn nearest(&self, limit: f64, is_signed: bool) -> Result<Option<BodyContact>> {
        let nearest = distance(self.actors[0].body, self.actors[1].body, limit, is_signed)
            .map_err(|error| self.blame(error))?;
        let Some(Nearest { mut contact, is_hit }) = nearest else { return Ok(None) };
        // A distance may be a little too long, so only a proof shows that the paddings do not touch.
        let (total, [a, b]) =
            (self.paddings[0] + self.paddings[1], self.actors.map(|actor| actor.body));
        let tolerance = tolerance(a, b)?;
        let is_in_doubt = total > 0.0
            && (total..=total + 4.0 * tolerance.sole_accuracy() + tolerance.touch)
                .contains(&contact.distance);
        if is_in_doubt && self.test(hits, total)? {
            contact.distance = total;
        }
        Ok(Some(self.padded(contact, is_hit, is_signed)))
    }

    #[inline(always)]
    fn test(&self, test: Test, margin: f64) -> Result<bool> {
        test(self.actors[0].body, self.actors[1].body, margin).map_err(|error| self.blame(error))
    }
}

impl Trial<'_> {
    /// Visits the pairs that may be within their margins, until `visit` says to stop.
    #[inline(always)]
    fn within_margins<'a>(
        &'a self,
        filter: &Filter,
        mut visit: impl FnMut(Candidate<'a>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let cutoff = filter.margin.max(filter.self_margin);
        self.for_each_candidate(filter, cutoff, None, &mut |candidate| {
            Ok(visit(candidate)?.is_continue().then_some(cutoff))
        })
    }

    pub fn hits(&self, filter: &Filter) -> Result<bool> {
        Ok(self.any_pair(filter, hits)?.is_some())
    }

    /// The ids of a pair that `test` holds for.
    pub(super) fn any_pair(&self, filter: &Filter, test: Test) -> Result<Option<[u32; 2]>> {
        let mut ids = None;
        self.within_margins(filter, |candidate| {
            ids = candidate.test(test, candidate.margin)?.then(|| candidate.ids());
            Ok(if ids.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(ids)
    }

    pub fn any_contact(&self, filter: &Filter, is_signed: bool) -> Result<Option<BodyContact>> {
        let mut any = None;
        self.within_margins(filter, |candidate| {
            let [a, b] = candidate.actors.map(|actor| actor.body);
            let Some(contact) =
                any_contact(a, b, candidate.margin).map_err(|error| candidate.blame(error))?
            else {
                return Ok(ControlFlow::Continue(()));
            };
            let deepest = if is_signed { candidate.nearest(f64::INFINITY, true)? } else { None };
            any = deepest.or(Some(candidate.padded(contact, false, false)));
            Ok(ControlFlow::Break(()))
        })?;
        Ok(any)
    }

    /// Visits one contact for each pair within its margin. True if there was any.
    pub fn contacts(
        &self,
        filter: &Filter,
        is_signed: bool,
        visit: &mut dyn FnMut(BodyContact) -> ControlFlow<()>,
    ) -> Result<bool> {
        let mut is_hit = false;
        self.within_margins(filter, |candidate| {
            let contact = candidate.nearest(candidate.margin, is_signed)?;
            is_hit |= contact.is_some();
            Ok(contact.map_or(ControlFlow::Continue(()), &mut *visit))
        })?;
        Ok(is_hit)
    }

    /// The pair with the least distance less paddings, if that is within `limit`.
    pub fn nearest(
        &self,
        filter: &Filter,
        limit: f64,
        is_signed: bool,
    ) -> Result<Option<BodyContact>> {
        let mut least = Least { best: None, limit, is_signed, waiting: ArrayVec::new() };
        self.for_each_candidate(filter, limit, None, &mut |candidate| {
            least.waiting.push(candidate);
            if least.waiting.is_full() {
                least.settle()?;
            }
            Ok(least.cutoff())
        })?;
        least.settle()?;
        Ok(least.best)
    }
}

const MAX_WAITING: usize = 96;

/// Pairs wait here, so that the likeliest is measured first and its distance cuts off the rest.
struct Least<'a> {
    best: Option<BodyContact>,
    limit: f64,
    is_signed: bool,
    waiting: ArrayVec<Candidate<'a>, MAX_WAITING>,
}

impl Least<'_> {
    /// Nothing once no pair can do better.
    fn cutoff(&self) -> Option<f64> {
        match self.best {
            Some(best) if best.is_hit && !self.is_signed => None,
            best => Some(best.map_or(self.limit, |best| best.contact.distance.max(0.0))),
        }
    }

    fn settle(&mut self) -> Result<()> {
        let mut order: ArrayVec<(f32, u8), MAX_WAITING> =
            self.waiting.iter().zip(0..).map(|(candidate, place)| (candidate.gap, place)).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (gap, place) in order {
            let Some(cutoff) = self.cutoff().filter(|&cutoff| f64::from(gap) <= cutoff) else {
                break;
            };
            let candidate = &self.waiting[usize::from(place)];
            let found = candidate
                .nearest(cutoff + candidate.paddings[0] + candidate.paddings[1], self.is_signed)?;
            if found.is_some_and(|found| {
                self.best.is_none_or(|best| found.contact.distance < best.contact.distance)
            }) {
                self.best = found;
            }
        }
        self.waiting.clear();
        Ok(())
    }
}
