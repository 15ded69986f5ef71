//! Which points of a cloud touch a scene: a robot's self-filter.

use super::movers::Load;
use super::posed::Posed;
use super::rules::Party;
use super::{Scene, State};
use crate::error::Result;
use crate::math::{Aabb, Bounds, Pose};
use crate::memory::push;
use crate::query::{DistanceOptions, distance};
use crate::shape::{CloudInput, Tree, element};
use crate::walk::Body;
use arrayvec::ArrayVec;
use glam::DVec3;
use std::ops::ControlFlow;

/// Neighbours in a sensor's buffer are neighbours in space, so this many share one search.
const RUN: usize = 32;
/// A little over the root of 3: how far a cube's corners are, in half sides.
const CUBE_REACH: f64 = 1.74;

#[derive(Clone, Copy)]
struct Padded<'a> {
    tree: &'a Tree,
    pose: Pose,
    padding: f64,
    bounds: Aabb,
}

impl<'a> Padded<'a> {
    fn new(posed: &Posed, party: Party<'a>) -> Self {
        let (pose, padding) =
            (posed.held(party.hold), party.stored.map_or(0.0, |body| body.padding));
        Self { tree: party.tree, pose, padding, bounds: party.tree.box_at(&pose).grown(padding) }
    }
}

struct Masker<'m, 'a> {
    posed: &'m Posed<'m, 'a>,
    pose: &'m Pose,
    margin: f64,
    is_cubes: bool,
    movers: Vec<Padded<'a>>,
    near: Vec<Padded<'a>>,
    /// A ball in which every point touches.
    touching: (DVec3, f64),
}

impl Scene {
    /// Sets `touched` for each point within `margin` of a padded body. True if there was any.
    pub fn mask_cloud(
        &self,
        state: &State,
        (cloud, pose): (&CloudInput, &Pose),
        margin: f64,
        touched: &mut [bool],
    ) -> Result<bool> {
        self.with_listing(state, |listing| {
            listing.posed(0.0, |posed| {
                let mut movers = Vec::new();
                for (index, mover) in (0..).zip(listing.movers) {
                    let mut add =
                        |link| push(&mut movers, Padded::new(posed, listing.party(index, link)));
                    match mover.load {
                        Load::Nothing => {}
                        Load::Covered(cover) => {
                            cover.links.iter().try_for_each(|it| add(it.link))?
                        }
                        Load::Bare(_) => add(0)?,
                    }
                }
                let (is_cubes, near, touching) = (cloud.is_cubes, Vec::new(), (DVec3::ZERO, 0.0));
                let mut masker = Masker { posed, pose, margin, is_cubes, movers, near, touching };
                let mut run = ArrayVec::<_, RUN>::new();
                cloud.for_each(|index, centre, radius| {
                    run.push((index, pose.apply(centre), radius));
                    if run.is_full() {
                        masker.mask(&run, touched)?;
                        run.clear();
                    }
                    Ok(())
                })?;
                masker.mask(&run, touched)
            })
        })?;
        Ok(touched.contains(&true))
    }
}

impl Masker<'_, '_> {
    fn reach(&self, centre: DVec3, radius: f64) -> Bounds {
        Bounds::centred(
            centre,
            DVec3::splat(self.margin + if self.is_cubes { CUBE_REACH * radius } else { radius }),
        )
    }

    fn mask(&mut self, run: &[(usize, DVec3, f64)], touched: &mut [bool]) -> Result<()> {
        let Some(around) = run
            .iter()
            .map(|&(_, centre, radius)| self.reach(centre, radius))
            .reduce(Bounds::union)
            .map(Bounds::to_aabb)
        else {
            return Ok(());
        };
        self.near.clear();
        self.movers
            .iter()
            .filter(|mover| mover.bounds.overlaps(around))
            .try_for_each(|&mover| push(&mut self.near, mover))?;
        let (listing, mut pushed) = (self.posed.listing, Ok(()));
        let trees = [&listing.scene.body_boxes, &listing.scene.link_boxes];
        for tree in &trees[..1 + usize::from(listing.has_resting_links())] {
            let _ = tree.near(around, 0.0, &mut |slot, _| {
                if listing.rests(slot) {
                    pushed =
                        push(&mut self.near, Padded::new(self.posed, listing.resting_party(slot)));
                }
                if pushed.is_ok() { ControlFlow::Continue(0.0) } else { ControlFlow::Break(()) }
            });
            pushed?;
        }
        for &(index, centre, radius) in if self.near.is_empty() { &[] } else { run } {
            touched[index] = centre.distance_squared(self.touching.0)
                < self.touching.1 * self.touching.1
                || self.touches(centre, radius)?;
        }
        Ok(())
    }

    fn touches(&mut self, centre: DVec3, radius: f64) -> Result<bool> {
        let (reach, pose) =
            (self.reach(centre, radius).to_aabb(), Pose { position: centre, ..*self.pose });
        for body in self.near.iter().filter(|near| near.bounds.overlaps(reach)) {
            let (point, margin) =
                (Tree::primitive(element(radius, self.is_cubes)), self.margin + body.padding);
            let (a, b) = (Body::new(body.tree, &body.pose), Body::new(&point, &pose));
            if let Some(nearest) = distance(a, b, DistanceOptions::unsigned(margin))? {
                self.touching = (nearest.contact.point_a, margin);
                return Ok(true);
            }
        }
        Ok(false)
    }
}
