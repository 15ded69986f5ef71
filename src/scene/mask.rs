//! Which points of a cloud touch a scene: a robot's self-filter.

use super::movers::Load;
use super::posed::Posed;
use super::rules::Party;
use super::{Scene, State};
use crate::error::Result;
use crate::math::{Aabb, Bounds, GOLDEN, Pose};
use crate::memory::{filled, push};
use crate::query::{DistanceOptions, distance};
use crate::shape::{CloudInput, Tree, element};
use crate::walk::Body;
use glam::DVec3;
use std::ops::{ControlFlow, Range};

/// Neighbours in a sensor's buffer are neighbours in space, so this many share one search.
const BATCH: usize = 256;
/// Of a batch that is near a body, this many share one box.
const PART: usize = 32;
/// Cells whose balls are remembered: enough for a few rows of an image.
const CELLS: usize = 256;
/// A cell is as wide as two balls, so that `WAYS` of them cover the surface in it.
const CELL_MARGINS: f64 = 4.0;
const WAYS: usize = 8;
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

/// A ball in which every point touches.
#[derive(Clone, Copy, Default)]
struct Touching {
    centre: DVec3,
    radius: f64,
}

impl Touching {
    fn holds(&self, point: DVec3) -> bool {
        point.distance_squared(self.centre) < self.radius * self.radius
    }
}

struct Masker<'m, 'a> {
    posed: &'m Posed<'m, 'a>,
    cloud: &'m CloudInput<'m>,
    pose: &'m Pose,
    margin: f64,
    movers: Vec<Padded<'a>>,
    near: Vec<Padded<'a>>,
    /// The ball of the last point that touched, and of the last few in each cell, by a hash.
    last: Touching,
    by_cell: Vec<[Touching; WAYS]>,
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
        cloud.check()?;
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
                let (near, last) = (Vec::new(), Touching::default());
                let by_cell = filled([last; WAYS], CELLS)?;
                let mut masker = Masker { posed, cloud, pose, margin, movers, near, last, by_cell };
                chunks(0..cloud.points.count, BATCH).try_for_each(|it| masker.mask(it, touched))
            })
        })?;
        Ok(touched.contains(&true))
    }
}

fn chunks(all: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(size).map(move |first| first..all.end.min(first + size))
}

impl Masker<'_, '_> {
    fn reach(&self, centre: DVec3, radius: f64) -> Bounds {
        Bounds::centred(
            centre,
            DVec3::splat(
                self.margin + if self.cloud.is_cubes { CUBE_REACH * radius } else { radius },
            ),
        )
    }

    /// A box around all that is within the margin of some points, unless none is finite.
    fn around(&self, indices: Range<usize>) -> Result<Option<Aabb>> {
        let bounds = self.cloud.extent(indices)?.bounds;
        let grown = || bounds.posed(self.pose).grown(DVec3::splat(self.margin)).to_aabb();
        Ok((!bounds.is_empty()).then(grown))
    }

    fn mask(&mut self, batch: Range<usize>, touched: &mut [bool]) -> Result<()> {
        let Some(around) = self.around(batch.clone())? else { return Ok(()) };
        self.find_near(around)?;
        if self.near.is_empty() {
            return Ok(());
        }
        for part in chunks(batch, PART) {
            let is_near = |around| self.near.iter().any(|near| near.bounds.overlaps(around));
            if self.around(part.clone())?.is_some_and(is_near) {
                self.cloud.for_each(part, |index, centre, radius| {
                    let centre = self.pose.apply(centre);
                    touched[index] = self.last.holds(centre) || self.touches(centre, radius)?;
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn find_near(&mut self, around: Aabb) -> Result<()> {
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
                    pushed = push(
                        &mut self.near,
                        Padded::new(self.posed, listing.scene.resting_party(slot)),
                    );
                }
                if pushed.is_ok() { ControlFlow::Continue(0.0) } else { ControlFlow::Break(()) }
            });
            pushed?;
        }
        Ok(())
    }

    fn cell(&self, point: DVec3) -> usize {
        let cell = (point / (CELL_MARGINS * self.margin)).floor().as_i64vec3().to_array();
        let hash = cell.iter().fold(0, |hash: u32, &it| (hash ^ it as u32).wrapping_mul(GOLDEN));
        (hash >> (u32::BITS - CELLS.ilog2())) as usize
    }

    fn touches(&mut self, centre: DVec3, radius: f64) -> Result<bool> {
        let reach = self.reach(centre, radius).to_aabb();
        if !self.near.iter().any(|near| near.bounds.overlaps(reach)) {
            return Ok(false);
        }
        let cell = self.cell(centre);
        if let Some(&ball) = self.by_cell[cell].iter().find(|ball| ball.holds(centre)) {
            self.last = ball;
            return Ok(true);
        }
        let point = Tree::primitive(element(radius, self.cloud.is_cubes));
        let pose = Pose { position: centre, ..*self.pose };
        for (place, body) in self.near.iter().enumerate() {
            if !body.bounds.overlaps(reach) {
                continue;
            }
            let margin = self.margin + body.padding;
            let (a, b) = (Body::new(body.tree, &body.pose), Body::new(&point, &pose));
            if let Some(nearest) = distance(a, b, DistanceOptions::unsigned(margin))? {
                self.last = Touching { centre: nearest.contact.point_a, radius: margin };
                self.by_cell[cell].rotate_right(1);
                self.by_cell[cell][0] = self.last;
                // The next point is likely to be on the same body.
                self.near.swap(0, place);
                return Ok(true);
            }
        }
        Ok(false)
    }
}
