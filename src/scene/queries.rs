//! The questions about one state.

use super::pairs::Candidate;
use super::{Filter, Trial};
use crate::error::Result;
use crate::query::{Contact, Nearest, Test, any_contact, distance, hits};
use crate::walk::tolerance;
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
        let is_apart = contact.distance > 0.0;
        BodyContact { ids: self.ids(), contact, is_hit: is_hit || !is_apart }
    }

    /// The nearest or deepest contact, unless the unpadded bodies are more than `limit` apart.
    pub(super) fn nearest(&self, limit: f64, is_signed: bool) -> Result<Option<BodyContact>> {
        let nearest = self.ask(|a, b| distance(a, b, limit, is_signed, false))?;
        let Some(Nearest { mut contact, is_hit }) = nearest else { return Ok(None) };
        // A distance may be a little too long, so only a proof shows that the paddings do not touch.
        let (total, tolerance) = (self.paddings[0] + self.paddings[1], self.ask(tolerance)?);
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
        self.ask(|a, b| test(a, b, margin))
    }
}

impl Trial<'_> {
    /// Visits the pairs that may be within their margins, until `visit` says to stop.
    #[inline(always)]
    fn within_margins<'a>(
        &'a self,
        filter: &Filter,
        mut visit: impl FnMut(&Candidate<'a>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let cutoff = filter.margin.max(filter.self_margin);
        self.for_each_candidate(filter, cutoff, None, &mut |candidate| {
            let is_clear = candidate.margin == 0.0 && self.has_leeway(candidate, [self.time; 2]);
            Ok((is_clear || visit(candidate)?.is_continue()).then_some(cutoff))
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
            let Some(contact) = candidate.ask(|a, b| any_contact(a, b, candidate.margin))? else {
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
}
