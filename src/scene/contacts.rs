//! The contacts of bodies in one state.

use super::posed::Posed;
use super::rules::{BodyPair, Filter};
use super::{Scene, State};
use crate::error::Result;
use crate::query::{Contact, DistanceOptions, Nearest, any_contact, distance, hits};
use crate::walk::tolerance;
use std::ops::ControlFlow;

/// What bodies that overlap report: 0, or minus their depth.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Unsigned,
    Signed,
}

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
        Nearest { mut contact, is_hit }: Nearest,
        sign: Sign,
    ) -> BodyContact {
        let total = self.paddings[0] + self.paddings[1];
        let share = if sign == Sign::Signed || contact.distance >= total {
            1.0
        } else {
            contact.distance / total
        };
        contact.point_a += contact.normal * (self.paddings[0] * share);
        contact.distance = if share < 1.0 { 0.0 } else { contact.distance - total };
        let is_apart = contact.distance > 0.0;
        BodyContact { ids: self.ids(), contact, is_hit: is_hit || !is_apart }
    }
}

impl Posed<'_, '_> {
    /// The nearest or deepest contact, unless the unpadded bodies are more than `limit` apart.
    pub fn nearest_of(
        &self,
        pair: &BodyPair,
        limit: f64,
        sign: Sign,
    ) -> Result<Option<BodyContact>> {
        let poses = &self.poses_of(pair);
        let options = match sign {
            Sign::Signed => DistanceOptions::signed(limit),
            Sign::Unsigned => DistanceOptions::unsigned(limit),
        };
        let nearest = pair.ask(poses, |a, b| distance(a, b, options))?;
        let Some(Nearest { mut contact, is_hit }) = nearest else { return Ok(None) };
        // A distance may be a little too long, so only a proof shows that the paddings do not touch.
        let (total, tolerance) = (pair.paddings[0] + pair.paddings[1], pair.ask(poses, tolerance)?);
        let is_in_doubt = total > 0.0
            && (total..=total + 4.0 * tolerance.sole_accuracy() + tolerance.touch)
                .contains(&contact.distance);
        if is_in_doubt && pair.ask(poses, |a, b| hits(a, b, total))? {
            contact.distance = total;
        }
        Ok(Some(pair.padded(Nearest { contact, is_hit }, sign)))
    }
}

impl Scene {
    pub fn any_contact(
        &self,
        state: &State,
        filter: &Filter,
        sign: Sign,
    ) -> Result<Option<BodyContact>> {
        let mut any = None;
        self.for_each_posed(state, |posed| {
            let Some(pair) = posed.any_hit(filter)? else { return Ok(ControlFlow::Continue(())) };
            if sign == Sign::Unsigned {
                let contact = pair
                    .ask(&posed.poses_of(&pair), |a, b| any_contact(a, b, pair.margin.max(0.0)))?;
                any = contact.map(|contact| pair.padded(Nearest { contact, is_hit: false }, sign));
            }
            if any.is_none() {
                any = posed.nearest_of(&pair, f64::INFINITY, sign)?;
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
        sign: Sign,
        visit: &mut dyn FnMut(BodyContact) -> ControlFlow<()>,
    ) -> Result<bool> {
        let mut is_hit = false;
        self.for_each_posed(state, |posed| {
            posed.near_pairs(filter, &mut |pair| {
                let contact = posed.nearest_of(pair, pair.margin.max(0.0), sign)?;
                is_hit |= contact.is_some();
                Ok(contact.map_or(ControlFlow::Continue(()), &mut *visit))
            })
        })?;
        Ok(is_hit)
    }
}
