//! The questions about one state.

use super::planes::{Planes, VERY_LIKELY, Waiting};
use super::posed::Posed;
use super::rules::{BodyPair, Filter};
use super::search::{Candidate, Depth};
use super::work::{Stage, count};
use super::{Scene, State};
use crate::error::Result;
use crate::query::{Contact, Nearest, any_contact, distance, hits};
use crate::walk::tolerance;
use crate::with_simd;
use std::ops::ControlFlow;

/// A contact between padded bodies.
#[derive(Clone, Copy, Debug)]
pub struct BodyContact {
    pub ids: [u32; 2],
    pub contact: Contact,
    /// Whether the padded bodies touch.
    pub is_hit: bool,
}

impl BodyPair<'_> {
    /// Moves a contact out to the padded surfaces. Unless signed, an overlap of paddings is distance 0.
    pub(super) fn padded(
        &self,
        mut contact: Contact,
        is_hit: bool,
        is_signed: bool,
    ) -> BodyContact {
        let total = self.paddings[0] + self.paddings[1];
        let share =
            if is_signed || contact.distance >= total { 1.0 } else { contact.distance / total };
        contact.point_a += contact.normal * (self.paddings[0] * share);
        contact.distance = if share < 1.0 { 0.0 } else { contact.distance - total };
        let is_apart = contact.distance > 0.0;
        BodyContact { ids: self.ids(), contact, is_hit: is_hit || !is_apart }
    }
}

impl<'a> Posed<'_, 'a> {
    /// The nearest or deepest contact, unless the unpadded bodies are more than `limit` apart.
    pub fn nearest_of(
        &self,
        pair: &BodyPair,
        limit: f64,
        is_signed: bool,
    ) -> Result<Option<BodyContact>> {
        let poses = &self.poses_of(pair);
        let nearest = pair.ask(poses, |a, b| distance(a, b, limit, is_signed, false))?;
        let Some(Nearest { mut contact, is_hit }) = nearest else { return Ok(None) };
        // A distance may be a little too long, so only a proof shows that the paddings do not touch.
        let (total, tolerance) = (pair.paddings[0] + pair.paddings[1], pair.ask(poses, tolerance)?);
        let is_in_doubt = total > 0.0
            && (total..=total + 4.0 * tolerance.sole_accuracy() + tolerance.touch)
                .contains(&contact.distance);
        if is_in_doubt && pair.ask(poses, |a, b| hits(a, b, total))? {
            contact.distance = total;
        }
        Ok(Some(pair.padded(contact, is_hit, is_signed)))
    }

    /// Some pair that is within its margin.
    #[inline(always)]
    pub fn any_hit(&self, filter: &Filter) -> Result<Option<BodyPair<'a>>> {
        let (mut waiting, mut found) = (Waiting::default(), Ok(None));
        self.search(filter, Depth::Parts, &mut |candidate, parts, _| {
            if candidate.verdict.hit != 0 {
                found = Ok(Some(candidate.pair));
            } else if waiting.add(candidate, parts, [self.time; 2]) {
                found = self.settle(&mut waiting);
            }
            if matches!(found, Ok(None)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if matches!(found, Ok(None)) && !waiting.candidates.is_empty() {
            self.settle(&mut waiting)
        } else {
            found
        }
    }

    #[inline(never)]
    fn settle(&self, waiting: &mut Waiting<'a>) -> Result<Option<BodyPair<'a>>> {
        for waiter in waiting.in_order(|it| it.candidate.depth().into()) {
            let (candidate, parts) = (&waiter.candidate, waiting.parts(waiter));
            let (pair, mut is_open) =
                (&candidate.pair, waiter.hard != 0 || candidate.depth() < VERY_LIKELY);
            let flow = if parts.is_empty() {
                ControlFlow::Continue(0)
            } else {
                candidate.with_shape(self.listing, |own| with_simd!(simd => {
                let planes = Planes::new(simd, candidate, own, &self.between(simd, candidate.movers));
                if planes.surely_hits(parts, 0) {
                    return ControlFlow::Break(0);
                }
                let parts = parts.iter().copied().filter(|_| !is_open);
                planes.unproved(parts, 0.0, |_| ControlFlow::Continue(()), true)
            }))
            };
            is_open |= flow == ControlFlow::Continue(1);
            count(Stage::ExactQuery, is_open.into());
            if flow.is_break()
                || is_open && pair.ask(&self.poses_of(pair), |a, b| hits(a, b, pair.margin))?
            {
                return Ok(Some(*pair));
            }
        }
        waiting.clear();
        Ok(None)
    }

    /// Visits each pair that may be within its margin once.
    pub fn near_pairs(
        &self,
        filter: &Filter,
        visit: &mut dyn FnMut(&BodyPair<'a>) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let (mut last, mut flow) = (None, Ok(ControlFlow::Continue(())));
        self.search(filter, Depth::Bodies, &mut |Candidate { pair, .. }, _, _| {
            if last.replace(pair.ids()) != Some(pair.ids()) {
                flow = visit(pair);
            }
            *flow.as_ref().unwrap_or(&ControlFlow::Break(()))
        })?;
        flow
    }
}

impl Scene {
    /// Lends each placed listing of a state, until `work` breaks.
    #[inline(always)]
    pub(super) fn for_each_posed(
        &self,
        state: &State,
        mut work: impl FnMut(&Posed) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.for_each_listing(state, &mut |listing| listing.posed(0.0, &mut work))
    }

    pub fn hits(&self, state: &State, filter: &Filter) -> Result<bool> {
        let mut is_hit = false;
        self.for_each_posed(state, |posed| {
            is_hit = posed.any_hit(filter)?.is_some();
            Ok(if is_hit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(is_hit)
    }

    pub fn any_contact(
        &self,
        state: &State,
        filter: &Filter,
        is_signed: bool,
    ) -> Result<Option<BodyContact>> {
        let mut any = None;
        self.for_each_posed(state, |posed| {
            let Some(pair) = posed.any_hit(filter)? else { return Ok(ControlFlow::Continue(())) };
            if !is_signed {
                let contact =
                    pair.ask(&posed.poses_of(&pair), |a, b| any_contact(a, b, pair.margin))?;
                any = contact.map(|contact| pair.padded(contact, false, false));
            }
            if any.is_none() {
                any = posed.nearest_of(&pair, f64::INFINITY, is_signed)?;
            }
            crate::ensure!(any.is_some(), Internal, "bodies that hit have no nearest points");
            Ok(ControlFlow::Break(()))
        })?;
        Ok(any)
    }

    /// Visits one contact for each pair within its margin. True if there was any.
    pub fn contacts(
        &self,
        state: &State,
        filter: &Filter,
        is_signed: bool,
        visit: &mut dyn FnMut(BodyContact) -> ControlFlow<()>,
    ) -> Result<bool> {
        let mut is_hit = false;
        self.for_each_posed(state, |posed| {
            posed.near_pairs(filter, &mut |pair| {
                let contact = posed.nearest_of(pair, pair.margin, is_signed)?;
                is_hit |= contact.is_some();
                Ok(contact.map_or(ControlFlow::Continue(()), &mut *visit))
            })
        })?;
        Ok(is_hit)
    }
}
