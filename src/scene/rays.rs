//! The first body that each ray hits.

use super::movers::Load;
use super::posed::Posed;
use super::rules::{Filter, Party};
use super::{NONE, Scene, State};
use crate::error::Result;
use crate::math::Pose;
use crate::shape::{Caster, Label, Shot};
use crate::tree::{Bundle, RaySet};
use crate::with_simd;

/// Casts a wave of rays.
type Cast<'c> = dyn FnMut(&mut [Shot]) + 'c;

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
    let (all, mut bundle) = (RaySet::first(shots.len()), Bundle::new(shots));
    with_simd!(_simd => bundle.add(all, #[inline(always)] |shot| shot.ray.slabs()));
    let mut offer = |party: &Party<'a>, pose: &Pose, shots: &mut [Shot], set| {
        let is_self = party.stored.is_some_and(|body| scene.body(body.kin).robot.is_some());
        if !filter.leaves_out(is_self) && !filter.skip.is_some_and(|skip| skip(party.id, NONE)) {
            caster.cast(party.tree, pose, Label::of(party.id), shots, set);
        }
    };
    let mut offer_moved = |party: Party<'a>| {
        let pose = posed.held(party.hold);
        bundle.through_box(party.tree.box_at(&pose), |shots, set| offer(&party, &pose, shots, set));
    };
    for (index, mover) in (0..).zip(listing.movers) {
        match mover.load {
            Load::Nothing => {}
            Load::Covered(cover) => {
                cover.links.iter().for_each(|it| offer_moved(listing.party(index, it.link)))
            }
            Load::Bare(_) => offer_moved(listing.party(index, 0)),
        }
    }
    let trees = [&scene.body_boxes, &scene.link_boxes];
    for boxes in &trees[..1 + usize::from(listing.has_resting_links())] {
        bundle.through_tree(boxes, &mut |slot, shots, set| {
            if listing.rests(slot) {
                let party = scene.resting_party(slot);
                offer(&party, &posed.held(party.hold), shots, set);
            }
        });
    }
}
