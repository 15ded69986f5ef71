//! Whether two bodies are within a margin, and where.

use super::Contact;
use super::convex::ConvexPair;
use super::inside::Enclosed;
use super::primitives::Primitives;
use crate::error::Result;
use crate::walk::{Body, Pair, Slots, Walked, for_each_pair, tolerance};
use std::ops::ControlFlow;

/// Why two bodies hit.
pub(super) enum Witness {
    Parts(Slots),
    Inside(Enclosed),
}

/// Visits each pair of parts within `margin`, and each piece inside a solid. True if there was any.
#[inline(always)]
pub(super) fn witnesses(
    a: Body,
    b: Body,
    margin: f64,
    mut visit: impl FnMut(&Pair, Witness) -> ControlFlow<()>,
) -> Result<bool> {
    let mut is_hit = false;
    let _ = for_each_pair(a, b, tolerance(a, b)?, margin, |pair| {
        pair.witnesses(margin, |witness| {
            is_hit = true;
            visit(pair, witness)
        })?;
        ControlFlow::Continue(margin)
    });
    Ok(is_hit)
}

impl Pair<'_> {
    #[inline(always)]
    fn witnesses(
        &self,
        margin: f64,
        mut visit: impl FnMut(Witness) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let walked = self.walk(margin, |slots| {
            if self.are_within(slots, margin) {
                visit(Witness::Parts(slots))?;
            }
            ControlFlow::Continue(margin.into())
        });
        match walked {
            Walked::Stopped => ControlFlow::Break(()),
            Walked::Finished => self.enclosed(|inner| visit(Witness::Inside(inner))),
            Walked::Apart => ControlFlow::Continue(()),
        }
    }
}

#[inline(always)]
pub fn hits(a: Body, b: Body, margin: f64) -> Result<bool> {
    match Primitives::new(a, b) {
        Some(primitives) => Ok(primitives.are_within(margin, tolerance(a, b)?)),
        None => has_witness(a, b, margin),
    }
}

fn has_witness(a: Body, b: Body, margin: f64) -> Result<bool> {
    let tolerance = tolerance(a, b)?;
    let whole = ConvexPair::new(a, b, tolerance);
    if let Some(is_hit) = whole.and_then(|convex| convex.are_within(margin)) {
        return Ok(is_hit);
    }
    let flow = for_each_pair(a, b, tolerance, margin, |pair| {
        let members = ConvexPair::of(pair).filter(|_| whole.is_none());
        match members.and_then(|convex| convex.are_within(margin)) {
            Some(true) => return ControlFlow::Break(()),
            Some(false) => {}
            None => pair.witnesses(margin, |_| ControlFlow::Break(()))?,
        }
        ControlFlow::Continue(margin)
    });
    Ok(flow.is_break())
}

pub fn contacts(
    a: Body,
    b: Body,
    margin: f64,
    visit: &mut dyn FnMut(Contact) -> ControlFlow<()>,
) -> Result<bool> {
    witnesses(a, b, margin, |pair, witness| {
        let contact = match witness {
            Witness::Parts(slots) => pair.measure(slots),
            Witness::Inside(inner) => pair.enclosed_contact(&inner),
        };
        let [a, b] = pair.ordered([pair.host.tree, pair.visitor.tree]);
        a.same_parts(contact.parts[0]).try_for_each(|first| {
            b.same_parts(contact.parts[1])
                .try_for_each(|second| visit(Contact { parts: [first, second], ..contact }))
        })
    })
}

pub fn any_contact(a: Body, b: Body, margin: f64) -> Result<Option<Contact>> {
    let mut first = None;
    contacts(a, b, margin, &mut |contact| {
        first = Some(contact);
        ControlFlow::Break(())
    })?;
    Ok(first)
}
