//! Pieces of one body that lie inside a solid mesh, where no surfaces meet.

use super::Contact;
use crate::convex::{Core, Part};
use crate::error::Result;
use crate::math::lanes::{LANES, Lanes, greatest};
use crate::math::{Direction, Pose, Vectors};
use crate::shape::{Leaves, Solid, Tree};
use crate::tree::{Aabbs, Boxes, OrientedBox, SLACK, search};
use crate::walk::{Body, Pair, Role, Slots, for_each_pair, tolerance};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A};
use std::ops::ControlFlow;

/// A part of one body, and a point of it, in the host's frame, that is inside the other.
pub(super) struct Enclosed {
    role: Role,
    slot: u32,
    point: DVec3,
}

impl Pair<'_> {
    /// Visits one part of each piece whose seed is inside the other body.
    #[inline(always)]
    pub(super) fn enclosed(
        &self,
        mut visit: impl FnMut(Enclosed) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (host, visitor, placement) = (self.host.tree, self.visitor.tree, &self.placement);
        let rounding = 2.0 * self.tolerance.touch;
        if let Some(solid) = host.solid_that_fits(visitor) {
            seeds_near(
                visitor,
                (host, solid),
                &placement.relative(&Pose::IDENTITY),
                rounding,
                &mut |slot, point| {
                    let point = placement.apply(point);
                    if host.encloses(point) {
                        visit(Enclosed { role: Role::Visitor, slot, point })
                    } else {
                        ControlFlow::Continue(())
                    }
                },
            )?;
        }
        if let Some(solid) = visitor.solid_that_fits(host) {
            seeds_near(host, (visitor, solid), placement, rounding, &mut |slot, point| {
                if visitor.encloses(placement.unapply(point)) {
                    visit(Enclosed { role: Role::Host, slot, point })
                } else {
                    ControlFlow::Continue(())
                }
            })?;
        }
        ControlFlow::Continue(())
    }

    /// The solid has no one part that holds the point, so it reports its part 0.
    pub(super) fn enclosed_contact(&self, inner: &Enclosed) -> Contact {
        let slots: Slots =
            if inner.role == Role::Visitor { [0, inner.slot] } else { [inner.slot, 0] };
        let between = self.placement.apply(self.visitor.tree.bounds.centre())
            - self.host.tree.bounds.centre();
        let mut contact =
            self.report(slots, 0.0, inner.point, between.direction().unwrap_or(DVec3::Z));
        contact.parts[usize::from((inner.role == Role::Visitor) == self.is_swapped)] = 0;
        contact
    }
}

/// Whether a piece of one body is inside the other, whatever their surfaces do.
pub fn is_enclosed(a: Body, b: Body) -> Result<bool> {
    let enclosed = |pair: &Pair| pair.enclosed(|_| ControlFlow::Break(())).map_continue(|()| 0.0);
    Ok(for_each_pair(a, b, tolerance(a, b)?, 0.0, enclosed).is_break())
}

impl Part {
    /// The point that stands for a seed.
    pub(super) fn seed_point(&self) -> DVec3 {
        match self.core {
            Core::Triangle([corner, ..]) => corner,
            core => core.centre(),
        }
    }
}

impl Tree {
    /// The solid, if it is large enough to hold some piece of `other`, or has lids that one may stick out of.
    #[inline(always)]
    pub(super) fn solid_that_fits(&self, other: &Self) -> Option<&Solid> {
        self.solid().filter(|solid| {
            other.smallest_piece <= solid.diagonal
                || (solid.caps.is_some() && !other.is_unbounded())
        })
    }
}

/// Visits the seeds of `tree`, with a point of each, that may be in the bounds of `solid` at `pose`.
fn seeds_near(
    tree: &Tree,
    (holder, solid): (&Tree, &Solid),
    pose: &Pose,
    rounding: f64,
    visit: &mut dyn FnMut(u32, DVec3) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let room = solid.bounds.posed(pose).grown(DVec3::splat(rounding));
    // A piece that sticks out has crossed the surface, unless it passes through a lid. There its
    // seed alone decides, since that is what a sweep follows.
    if tree.is_one_piece && solid.caps.is_none() && !room.contains(&tree.bounds) {
        return ControlFlow::Continue(());
    }
    let mut visit_slot = |slot: u32| visit(slot, tree.part(slot, None).seed_point());
    if tree.hierarchy.height == 0 {
        return visit_slot(0);
    }
    // A seed that matters is in `room`, and the nodes above it bring their own slack.
    let slack = SLACK * (holder.span + 2.0 * room.shifted(-tree.origin).reach());
    // The holder's oriented box is mostly far tighter than `room`.
    let centre = (pose.apply(holder.centre) - tree.origin).as_vec3a();
    let axes = Mat3A::from(pose.rotation.as_mat3()) * holder.root.axes;
    with_simd!(simd => {
        let oriented = Boxes::splat(simd, &OrientedBox { centre, axes, half: holder.root.half + (slack + rounding) as f32 }, 0.0);
        if let Some(seeds) = tree.listed_seeds() {
            return seeds.visit(simd, #[inline(always)] |points| beyond(&oriented, points), &mut visit_slot);
        }
        search(
            simd,
            &tree.hierarchy,
            0.0,
            #[inline(always)]
            |node, boxes| tree.hierarchy.nodes[node as usize].seeded.only(beyond(&oriented, &boxes)),
            #[inline(always)]
            |leaf, _| {
                let seeds = match tree.leaves() {
                    Some(Leaves::Elements(cloud)) => {
                        let centres = Vectors::load(simd, &cloud.leaves[leaf as usize].centres);
                        let points = Aabbs { min: centres, max: centres };
                        tree.leaf_lanes(leaf).within(beyond(&oriented, &points), 0.0)
                    }
                    _ => tree.leaf_lanes(leaf),
                };
                let slots = seeds.map(|lane| leaf * LANES as u32 + lane as u32);
                let mut seeds = slots.filter(|&slot| tree.is_seed(slot));
                seeds.try_for_each(&mut visit_slot).map_continue(|()| 0.0)
            },
        )
    })
}

/// Positive where a box lies beyond a face of `oriented`.
#[inline(always)]
fn beyond<S: Simd>(oriented: &Boxes<Lanes<S>>, boxes: &Aabbs<S>) -> Lanes<S> {
    let (offset, half) =
        ((boxes.max + boxes.min) * 0.5 - oriented.centre, (boxes.max - boxes.min) * 0.5);
    greatest(
        (offset.along(&oriented.axes).abs()
            - half.along(&three!(i => oriented.axes[i].abs()))
            - oriented.half)
            .0,
    )
}
