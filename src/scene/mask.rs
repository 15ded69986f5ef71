//! Which points of a cloud touch a scene: a robot's self-filter.

use super::Trial;
use super::pairs::Actor;
use crate::error::Result;
use crate::math::{Aabb, Bounds, Pose};
use crate::memory::{push, reserved};
use crate::query::distance;
use crate::shape::{CloudInput, Tree, element};
use crate::walk::{Body, Hull};
use arrayvec::ArrayVec;
use glam::DVec3;
use std::ops::ControlFlow;

/// Neighbours in a sensor's buffer are neighbours in space, so this many share one search.
const RUN: usize = 32;

struct Masker<'a, 't> {
    trial: &'a Trial<'t>,
    pose: &'a Pose,
    margin: f64,
    is_cubes: bool,
    movers: Vec<(Actor<'a>, Aabb)>,
    near: Vec<(Actor<'a>, Aabb)>,
    /// A ball in which every point touches.
    touching: (DVec3, f64),
}

impl Trial<'_> {
    /// Sets `touched` for each point within `margin` of a padded body. True if there was any.
    pub fn mask_cloud(
        &self,
        cloud: &CloudInput,
        pose: &Pose,
        margin: f64,
        touched: &mut [bool],
    ) -> Result<bool> {
        let mut movers = reserved(self.movers.len())?;
        movers.extend(
            self.moving_actors()
                .map(|actor| (actor, Hull::new(actor.tree, actor.pose, actor.padding()).bounds)),
        );
        let mut masker = Masker {
            trial: self,
            pose,
            margin,
            is_cubes: cloud.is_cubes,
            movers,
            near: Vec::new(),
            touching: (DVec3::ZERO, 0.0),
        };
        let mut run = ArrayVec::<_, RUN>::new();
        cloud.for_each(|index, centre, radius| {
            run.push((index, pose.apply(centre), radius));
            if run.is_full() {
                masker.mask(&run, touched)?;
                run.clear();
            }
            Ok(())
        })?;
        masker.mask(&run, touched)?;
        Ok(touched.contains(&true))
    }
}

impl Masker<'_, '_> {
    fn reach(&self, centre: DVec3, radius: f64) -> Bounds {
        Bounds::centred(
            centre,
            DVec3::splat(self.margin + if self.is_cubes { 1.74 * radius } else { radius }),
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
            .filter(|mover| mover.1.overlaps(around))
            .try_for_each(|&mover| push(&mut self.near, mover))?;
        let (scene, mut pushed) = (self.trial.scene, Ok(()));
        let _ = scene.boxes.near(around, 0.0, &mut |slot, _| {
            if let Some(outline) = self.trial.resting(slot)
                && let Some(actor) = self.trial.outlined(outline)
            {
                pushed = push(&mut self.near, (actor, outline.hull.bounds));
            }
            if pushed.is_ok() { ControlFlow::Continue(0.0) } else { ControlFlow::Break(()) }
        });
        pushed?;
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
        for (actor, _) in self.near.iter().filter(|near| near.1.overlaps(reach)) {
            let (point, margin) =
                (Tree::primitive(element(radius, self.is_cubes)), self.margin + actor.padding());
            if let Some(nearest) = distance(
                Body::new(actor.tree, &actor.pose.pose()),
                Body::new(&point, &pose),
                margin,
                false,
                false,
            )? {
                self.touching = (nearest.contact.point_a, margin);
                return Ok(true);
            }
        }
        Ok(false)
    }
}
