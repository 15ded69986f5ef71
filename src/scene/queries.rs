//! The questions about one state.

use super::asked::Asked;
use super::planes::{Planes, SureHits, VERY_LIKELY, Waiters};
use super::posed::Posed;
use super::rules::{BodyPair, Filter};
use super::search::{Candidate, Depth};
use super::work::{Stage, count};
use super::{Scene, State};
use crate::error::Result;
use crate::query::hits;
use crate::with_simd;
use std::ops::ControlFlow;

impl<'a> Posed<'_, 'a> {
    fn hits(&self, pair: &BodyPair) -> Result<bool> {
        pair.ask(&self.poses_of(pair), |a, b| hits(a, b, pair.margin))
    }

    /// Some pair that is within its margin.
    #[inline(always)]
    pub fn any_hit(&self, filter: &Filter) -> Result<Option<BodyPair<'a>>> {
        let (mut waiting, mut asked, mut found) = (Waiters::default(), Asked::new(), Ok(None));
        self.search(filter, Depth::Parts, &mut |candidate, parts, _| {
            if candidate.verdict.hit != 0 {
                found = Ok(Some(candidate.pair));
            } else if waiting.add(candidate, parts, [self.time; 2]) {
                found = self.settle(&mut waiting, &mut asked);
            }
            if matches!(found, Ok(None)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if matches!(found, Ok(None)) && !waiting.candidates.is_empty() {
            self.settle(&mut waiting, &mut asked)
        } else {
            found
        }
    }

    #[inline(never)]
    fn settle(
        &self,
        waiting: &mut Waiters<'a>,
        asked: &mut Asked<[u32; 2]>,
    ) -> Result<Option<BodyPair<'a>>> {
        for waiter in waiting.in_order(|it| it.candidate.depth().into()) {
            let (candidate, parts) = (&waiter.candidate, waiting.parts(waiter));
            let (pair, mut is_open) =
                (&candidate.pair, waiter.hard != 0 || candidate.depth() < VERY_LIKELY);
            if asked.count(&pair.ids()) > 0 {
                continue;
            }
            let flow = if parts.is_empty() {
                ControlFlow::Continue(0)
            } else {
                candidate.with_shape(self.listing, |own| with_simd!(simd => {
                let planes = Planes::new(simd, candidate, own, &self.between(simd, candidate.movers));
                if planes.surely_hits(parts, 0) {
                    return ControlFlow::Break(0);
                }
                let parts = parts.iter().copied().filter(|_| !is_open);
                planes.unproved(parts, 0.0, |_| ControlFlow::Continue(()), SureHits::Sought)
            }))
            };
            is_open |= flow == ControlFlow::Continue(1);
            count(Stage::ExactQuery, is_open.into());
            if flow.is_break() || is_open && self.hits(pair)? {
                return Ok(Some(*pair));
            }
            if is_open {
                asked.note(pair.ids());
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
                // No limit on a distance tells whether a negative margin is kept.
                let is_near = if pair.margin < 0.0 { self.hits(pair) } else { Ok(true) };
                flow = is_near
                    .and_then(|it| if it { visit(pair) } else { Ok(ControlFlow::Continue(())) });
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
}
