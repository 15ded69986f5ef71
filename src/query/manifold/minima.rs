//! Local minima of the gap between two bodies.
//!
//! Each contact fences off what lies behind its two points, which for convex bodies is all. The nearest
//! parts that are left give the next, as in IRIS (Deits and Tedrake, 2014).

use super::survey::{FLAT_COSINE, FLAT_SLOPE, Survey};
use crate::convex::{Convex, Core, Goal, Part, Separation, signed_separate};
use crate::math::Pose;
use crate::query::Contact;
use crate::query::convex::is_convex;
use crate::shape::{Leaves, Tree};
use crate::walk::{Fence, Pair, Slots, for_each_pair};
use arrayvec::ArrayVec;
use glam::DVec3;
use std::ops::ControlFlow;

pub const MAX_MINIMA: usize = 8;
/// Enough for a link among a few rough walls.
const MAX_FENCES: usize = 16;
/// At a minimum both surfaces are square to the normal: to 3 degrees, for the sake of curved ones.
const SQUARE_COSINE: f64 = 0.9986;
/// A normal within 60 degrees of a known one may be a bump on the same wall, so others go first.
const SAME_WALL_COSINE: f64 = 0.5;
/// A wall's first fence stands before it by this share of the smaller body and the gap. Each further
/// one stands several times as far, so that a few cover it however rough it is.
const FIRST_STANDOFF: f64 = 0.02;
const STANDOFF_GROWTH: f64 = 4.0;

pub type Minima = ArrayVec<Contact, MAX_MINIMA>;
type Fences = ArrayVec<Fence, MAX_FENCES>;

impl Survey<'_> {
    /// Up to `most`, from `first` on, of which no two face the same way at about the same distance.
    pub fn minima(&self, first: Contact, most: usize) -> Minima {
        let (most, mut walls, mut bumps) = (most.min(MAX_MINIMA), Minima::new(), Minima::new());
        walls.push(first);
        if self.bodies.iter().all(|body| is_convex(body.tree)) {
            return walls;
        }
        // A depth is of a move that frees all, and says nothing of the walls on its way.
        let mut fences = Fences::from_iter((first.distance > 0.0).then(|| self.fence(&first, &[])));
        while walls.len() < most && !fences.is_full() {
            let Some(nearest) = self.nearest_within(&fences) else { break };
            fences.push(self.fence(&nearest, &fences));
            if self.admits(nearest.distance)
                && self.differs(&nearest, &walls, FLAT_COSINE)
                && let Some(minimum) = self.confirm(nearest, SQUARE_COSINE)
            {
                let is_wall = self.differs(&minimum, &walls, SAME_WALL_COSINE);
                if is_wall { &mut walls } else { &mut bumps }.try_push(minimum).ok();
            }
        }
        for bump in bumps {
            if walls.len() < most && self.differs(&bump, &walls, FLAT_COSINE) {
                walls.push(bump);
            }
        }
        walls
    }

    /// Whether it faces another way than each of `known`, or is on a level that no corner of it reaches.
    fn differs(&self, contact: &Contact, known: &[Contact], cosine: f64) -> bool {
        known.iter().all(|it| {
            it.normal.dot(contact.normal) < cosine
                || (it.distance - contact.distance).abs() > FLAT_SLOPE * self.size + self.grain
        })
    }

    /// In the world, with the first body for the host.
    fn fence(&self, contact: &Contact, earlier: &[Fence]) -> Fence {
        let Contact { distance, point_a, normal, .. } = *contact;
        let alike = earlier.iter().filter(|it| it.normal.dot(normal) >= SAME_WALL_COSINE);
        let first = FIRST_STANDOFF * (self.size + distance.max(0.0)) + self.tie;
        let standoff = alike.fold(first, |standoff, _| standoff * STANDOFF_GROWTH);
        let top = point_a.dot(normal);
        Fence { normal, top: top + standoff, bottom: top + distance - standoff }
    }

    /// The nearest parts that no fence shuts out, or a depth where some meet. It names no true parts.
    fn nearest_within(&self, fences: &[Fence]) -> Option<Contact> {
        let ([a, b], mut nearest, mut cutoff) =
            (self.bodies, None, self.margin + self.tolerance.touch);
        let _ = for_each_pair(a, b, self.tolerance, cutoff, |pair| {
            if let Some(fences) = pair.own_fences(fences)
                && let (walked, Some((slots, found))) = pair.nearest_parts(&mut cutoff, &fences)
            {
                let Separation { distance, point_a, normal, .. } =
                    if walked.flow().is_break() { pair.local_depth(slots) } else { found };
                nearest = Some(pair.report(slots, distance, point_a, normal));
                walked.flow()?;
            }
            ControlFlow::Continue(cutoff)
        });
        nearest
    }
}

impl Pair<'_> {
    /// In the host's frame. Nothing if one of them shuts out the whole pair.
    fn own_fences(&self, fences: &[Fence]) -> Option<Fences> {
        let own = |fence: &Fence| {
            let fence = if self.is_swapped { fence.swapped() } else { *fence };
            let is_behind = |tree: &Tree, way: DVec3, top: f64| tree.quick_height(way) <= top;
            let of_visitor = fence.about(self.visitor.pose.position).swapped();
            let mut fence = fence.about(self.host.pose.position);
            fence.normal = self.host.pose.unrotate(fence.normal);
            // Boxes stand out past a fence that their body does not.
            if is_behind(self.host.tree, fence.normal, fence.top) {
                fence.top = f64::INFINITY;
            }
            if is_behind(
                self.visitor.tree,
                self.visitor.pose.unrotate(of_visitor.normal),
                of_visitor.top,
            ) {
                fence.bottom = f64::NEG_INFINITY;
            }
            (fence.top.is_finite() || fence.bottom.is_finite()).then_some(fence)
        };
        fences.iter().map(own).collect()
    }

    /// For parts that meet: how deep the smaller body is in the larger one's part.
    fn local_depth(&self, slots: Slots) -> Separation {
        let (host, visitor, parts) = (self.host.tree, self.visitor.tree, self.parts(slots));
        let faces = self.face_normals(slots, &parts[0], &parts[1]);
        let accuracy = self.tolerance.sole_accuracy();
        if host.hierarchy.height == 0 {
            return parts[0].signed_separation(&parts[1], f64::INFINITY, accuracy);
        } else if host.diagonal <= visitor.diagonal {
            return depth_in(&parts[1], visitor, faces[1].map(|it| -it), host, accuracy).swapped();
        }
        let wall = host.part(slots[0], Some(&self.placement.relative(&Pose::IDENTITY)));
        let outwards = faces[0].map(|it| self.placement.unrotate(it));
        let found = depth_in(&wall, host, outwards, visitor, accuracy);
        let (point_a, normal) =
            (self.placement.apply(found.point_a), self.placement.rotation * found.normal);
        Separation { point_a, normal, ..found }
    }
}

/// From `wall`, which is a part of `owner`, to the hull of `body`. A triangle or a voxel stands for
/// a wall of many, so the way out is through a face and never round an edge.
fn depth_in(
    wall: &Part,
    owner: &Tree,
    face: Option<DVec3>,
    body: &Tree,
    accuracy: f64,
) -> Separation {
    let through = |normal| Separation::from_plane(normal, wall.support(normal), body);
    match (wall.core, face, owner.leaves()) {
        (_, Some(normal), _) => through(normal),
        (Core::Posed { pose, .. }, _, Some(Leaves::Elements(cloud))) if cloud.is_cubes => {
            let faces = (0..3).flat_map(|axis| [1.0, -1.0].map(|it| pose.rotation.col(axis) * it));
            let least = faces.map(through).max_by(|a, b| a.distance.total_cmp(&b.distance));
            least.unwrap_or_else(|| unreachable!("a cube has faces"))
        }
        (core, ..) => {
            let goal = Goal::measure(f64::INFINITY, accuracy).grown(wall.radius);
            let sides = || [1.0, -1.0].map(|sign| core.side(sign));
            signed_separate(&core, body, body.centre - core.centre(), goal, sides)
                .grown(wall.radius, 0.0)
        }
    }
}
