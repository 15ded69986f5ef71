//! The first body that each ray hits.

use super::movers::Load;
use super::posed::Posed;
use super::rules::{Filter, Party};
use super::{NONE, Scene, State};
use crate::error::Result;
use crate::math::Pose;
use crate::shape::{Caster, Label, Shot};

/// Casts a wave of rays.
pub type Cast<'c> = dyn FnMut(&mut [Shot]) + 'c;

impl Scene {
    /// Lends `work` the means to cast rays at every body.
    pub fn with_rays<T>(
        &self,
        state: &State,
        filter: &Filter,
        work: impl FnOnce(&mut Cast) -> Result<T>,
    ) -> Result<T> {
        self.with_listing(state, |listing| {
            listing.posed(0.0, |posed| {
                let mut caster = Caster::default();
                work(&mut |shots| cast(posed, filter, &mut caster, shots))
            })
        })
    }
}

fn cast<'a>(posed: &Posed<'_, 'a>, filter: &Filter, caster: &mut Caster<'a>, shots: &mut [Shot]) {
    let (listing, scene) = (posed.listing, posed.listing.scene);
    let mut offer = |party: Party<'a>, shots: &mut [Shot]| {
        let is_self = party.stored.is_some_and(|body| scene.body(body.kin).robot.is_some());
        if !filter.leaves_out(is_self) && !filter.skip.is_some_and(|skip| skip(party.id, NONE)) {
            caster.cast(party.tree, &posed.held(party.hold), Label::of(party.id), shots);
        }
    };
    for (index, mover) in (0..).zip(listing.movers) {
        match mover.load {
            Load::Nothing => {}
            Load::Covered(cover) => {
                cover.links.iter().for_each(|it| offer(listing.party(index, it.link), shots))
            }
            Load::Bare(_) => offer(listing.party(index, 0), shots),
        }
    }
    let trees = [&scene.body_boxes, &scene.link_boxes];
    for boxes in &trees[..1 + usize::from(listing.has_resting_links())] {
        Shot::for_each_item(shots, (boxes, &Pose::IDENTITY), 0.0, &mut |slot, shots| {
            if listing.rests(slot) {
                offer(listing.scene.resting_party(slot), shots);
            }
        });
    }
}
