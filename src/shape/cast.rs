//! The first thing that a ray hits.

use super::ray_hit::{Label, RayHit, Surface};
use super::shells::WELD;
use super::sight::{Ray, Sight};
use super::{Cloud, Group, Mesh, Shape, Tree};
use crate::convex::Primitive;
use crate::math::{Direction, Pose, Tolerance, greater, lesser};
use crate::tree::{Bundle, Length, RaySet, SlabRay, Slabs, WAVE};
use crate::with_simd;
use arrayvec::ArrayVec;
use glam::DVec3;

/// More solids than this seldom have one point in their bounds.
const REMEMBERED: usize = 16;
const NO_SLOT: u32 = u32::MAX;

/// A ray in the world, which ends at its first hit so far.
pub struct Shot {
    pub ray: Ray,
    pub first: Option<RayHit>,
}

impl Length for Shot {
    #[inline(always)]
    fn length(&self) -> f64 {
        self.ray.length
    }
}

/// A shot as one tree sees it.
struct Aim {
    sight: Sight,
    shot: usize,
    /// It starts this far along, near the tree, so that a far start costs the lanes no precision.
    skipped: f64,
    /// Of the first triangle so far, or `NO_SLOT`.
    slot: u32,
}

impl Aim {
    #[inline(always)]
    fn new(tree: &Tree, (ray, skipped): (Ray, f64), shot: usize) -> Self {
        Self { sight: Sight::new(ray, tree), shot, skipped, slot: NO_SLOT }
    }

    #[inline(always)]
    fn try_triangle(&mut self, tree: &Tree, mesh: &Mesh, slot: u32) {
        let Ray { length, graze, .. } = self.sight.ray;
        let [near, far] = self.sight.seen(tree, mesh, slot).touches(tree.diagonal);
        let first = if far >= -graze { greater(near, 0.0) } else { f64::NAN };
        self.sight.ray.length = lesser(first, length);
        if (first - length).abs() <= graze && self.loses_tie(tree, mesh, slot) {
            return;
        }
        self.slot = std::hint::select_unpredictable(first <= length + graze, slot, self.slot);
    }

    /// Of faces that lie on each other, one that the ray leaves a solid by is not the first.
    #[cold]
    fn loses_tie(&self, tree: &Tree, mesh: &Mesh, slot: u32) -> bool {
        self.slot != NO_SLOT && self.facing(tree, mesh, slot).1
    }

    /// A triangle's normal against the ray, and whether the ray leaves a solid by it.
    #[inline(always)]
    fn facing(&self, tree: &Tree, mesh: &Mesh, slot: u32) -> (DVec3, bool) {
        let [a, b, c] = mesh.triangle(slot, tree.origin);
        let normal = (b - a).cross(c - a);
        let along = normal.dot(self.sight.ray.direction);
        (normal * 1f64.copysign(-along), along * f64::from(mesh.tag(slot).weight()) > 0.0)
    }
}

impl SlabRay for Aim {
    #[inline(always)]
    fn slabs(&self) -> &Slabs {
        &self.sight.slabs
    }
}

impl Length for Aim {
    #[inline(always)]
    fn length(&self) -> f64 {
        self.sight.ray.length
    }
}

/// A posed tree that is no group.
#[derive(Clone, Copy)]
struct RayTarget<'a, 'p> {
    tree: &'a Tree,
    pose: &'p Pose,
    /// Of the ball around the tree, in the world.
    centre: DVec3,
    surface: Surface,
    label: Label,
    /// What counts as touching, but for the rounding of a ray's own start.
    graze: f64,
}

/// A sensor's rays share their start, so this remembers which solids hold it.
#[derive(Default)]
pub struct Caster<'a> {
    known: ArrayVec<(&'a Tree, DVec3, bool), REMEMBERED>,
}

impl<'a> Caster<'a> {
    /// Ends each of a set of shots where it meets the tree, if it does.
    #[inline(always)]
    pub fn cast(
        &mut self,
        tree: &'a Tree,
        pose: &Pose,
        label: Label,
        shots: &mut [Shot],
        set: RaySet,
    ) {
        let size = if tree.is_unbounded() { 0.0 } else { tree.diagonal };
        let graze = Tolerance::new(size, pose.position.abs().max_element() + tree.reach).touch;
        let target = RayTarget::new(tree, pose, label, graze);
        let near = target.near(shots, set);
        if near.is_empty() {
            return;
        }
        match &tree.shape {
            Shape::Primitive(primitive) => target.primitive(primitive, shots, near),
            Shape::Cloud(cloud) => target.cloud(cloud, shots, near),
            Shape::Group(group) => self.group(group, &target, shots, near),
            Shape::Mesh(mesh) => {
                if let Some(lids) = mesh.solid.as_ref().and_then(|solid| solid.caps.as_ref()) {
                    let lids = RayTarget {
                        surface: Surface::Lid,
                        ..RayTarget::new(lids, pose, label, graze)
                    };
                    self.triangles(&lids, shots, lids.near(shots, near));
                }
                for shot in self.triangles(&target, shots, near) {
                    self.find_crack(&target, &mut shots[shot]);
                }
            }
        }
    }

    /// A ray that leaves a solid first came in by a crack that was welded, and so has no lid.
    #[cold]
    fn find_crack(&mut self, target: &RayTarget<'a, '_>, shot: &mut Shot) {
        /// An edge is grazed from twice the graze, which the shear may widen by the root of 3.
        const GRAZES: f64 = 4.0;
        let wide = RayTarget { graze: target.graze + WELD * target.tree.diagonal, ..*target };
        let mut again = Shot { ray: shot.ray, first: None };
        self.alone(&wide, &mut again);
        // The wide ray also grazes the surface that it leaves by, and long before if it is shallow.
        let normal = shot.first.and_then(|hit| hit.normal.direction()).unwrap_or_default();
        let height = (again.ray.length - shot.ray.length) * normal.dot(shot.ray.direction);
        if height > GRAZES * wide.graze(&shot.ray) {
            *shot = again;
        }
    }

    /// Gives the shots that end where they leave a solid.
    #[inline(always)]
    fn triangles(&mut self, target: &RayTarget<'a, '_>, shots: &mut [Shot], set: RaySet) -> RaySet {
        /// Fewer rays than this are quicker one by one.
        const FEW_RAYS: u32 = 6;
        if set.len() >= FEW_RAYS {
            return self.together(target, shots, set);
        }
        let mut leaving = RaySet::default();
        set.for_each(|shot| leaving.offer(shot, self.alone(target, &mut shots[shot])));
        leaving
    }

    #[inline(never)]
    fn alone(&mut self, target: &RayTarget<'a, '_>, shot: &mut Shot) -> bool {
        let (tree, mesh) = (target.tree, target.tree.as_mesh());
        with_simd!(simd => {
            let (ray, skipped) = target.shortened(&shot.ray);
            if self.ends_inside(target, (&ray, skipped), shot) {
                return false;
            }
            let mut aim = Aim::new(tree, (ray, skipped), 0);
            tree.hierarchy.cast_one(
                simd,
                &mut aim,
                #[inline(always)]
                |aim, leaf| aim.sight.triangles(simd, mesh, leaf),
                #[inline(always)]
                |aim, slot| aim.try_triangle(tree, mesh, slot),
            );
            target.record_triangle(mesh, &aim, shot)
        })
    }

    #[inline(never)]
    fn together(&mut self, target: &RayTarget<'a, '_>, shots: &mut [Shot], set: RaySet) -> RaySet {
        let (tree, mesh, mut leaving) = (target.tree, target.tree.as_mesh(), RaySet::default());
        with_simd!(simd => {
            let mut aims = ArrayVec::<_, WAVE>::new();
            // Two short loops overlap more of their rays' waits than one long one.
            let mut seen = ArrayVec::<_, WAVE>::new();
            for index in set {
                let (ray, skipped) = target.shortened(&shots[index].ray);
                if !self.ends_inside(target, (&ray, skipped), &mut shots[index]) {
                    seen.push((ray, skipped, index));
                }
            }
            for &(ray, skipped, index) in &seen {
                aims.push(Aim::new(tree, (ray, skipped), index));
            }
            tree.hierarchy.cast(
                simd,
                &mut aims,
                #[inline(always)]
                |aim, leaf| aim.sight.triangles(simd, mesh, leaf),
                #[inline(always)]
                |aim, slot| aim.try_triangle(tree, mesh, slot),
            );
            for aim in &aims {
                leaving.offer(aim.shot, target.record_triangle(mesh, aim, &mut shots[aim.shot]));
            }
            leaving
        })
    }

    /// Ends a shot at its start, if that is in the solid.
    #[inline(always)]
    fn ends_inside(
        &mut self,
        target: &RayTarget<'a, '_>,
        (ray, skipped): (&Ray, f64),
        shot: &mut Shot,
    ) -> bool {
        let tree = target.tree;
        let is_inside = skipped == 0.0
            && tree.solid().is_some_and(|solid| solid.bounds.with(ray.start) == solid.bounds)
            && self.holds(tree, ray.start);
        if is_inside {
            target.record(shot, RayHit::inside(ray));
        }
        is_inside
    }

    #[inline(never)]
    fn holds(&mut self, tree: &'a Tree, point: DVec3) -> bool {
        if let Some(known) = self.known.iter().find(|it| std::ptr::eq(it.0, tree) && it.1 == point)
        {
            return known.2;
        }
        if self.known.is_full() {
            self.known.clear();
        }
        let is_inside = tree.encloses(point);
        self.known.push((tree, point, is_inside));
        is_inside
    }

    #[inline(never)]
    fn group(&mut self, group: &'a Group, target: &RayTarget, shots: &mut [Shot], set: RaySet) {
        let mut visit = |item: u32, shots: &mut [Shot], set| {
            let member = &group.members[item as usize];
            let label = Label { shape: member.shape, ..target.label };
            self.cast(&member.tree, &(target.pose * &member.pose), label, shots, set);
        };
        if group.members.len() == 1 {
            return visit(0, shots, set);
        }
        let (frame, mut bundle) = (target.pose * &Pose::at(target.tree.origin), Bundle::new(shots));
        bundle.add(set, |Shot { ray, .. }| {
            Ray { graze: target.graze(ray), ..ray.seen_from(&frame) }.slabs()
        });
        bundle.through_tree(&group.boxes, &mut visit);
    }
}

impl<'a, 'p> RayTarget<'a, 'p> {
    #[inline(always)]
    fn new(tree: &'a Tree, pose: &'p Pose, label: Label, graze: f64) -> Self {
        Self {
            tree,
            pose,
            centre: pose.apply(tree.bounds.centre()),
            surface: Surface::Part,
            label,
            graze,
        }
    }

    #[inline(always)]
    fn graze(&self, ray: &Ray) -> f64 {
        self.graze + ray.graze
    }

    #[inline(always)]
    fn radius(&self, ray: &Ray) -> f64 {
        /// A little over a half.
        const RADIUS: f64 = 0.501;
        RADIUS * self.tree.diagonal + 4.0 * self.graze(ray)
    }

    /// Those of `set` that pass the ball.
    #[inline(always)]
    fn near(&self, shots: &[Shot], set: RaySet) -> RaySet {
        let mut near = RaySet::default();
        for index in set {
            let Shot { ray, first } = &shots[index];
            let (offset, radius) = (self.centre - ray.start, self.radius(ray));
            let ahead = offset.dot(ray.direction);
            let is_beside = offset.cross(ray.direction).length_squared() <= radius * radius;
            let is_over = first.is_some() & (ray.length == 0.0);
            near.offer(
                index,
                is_beside & (ahead >= -radius) & (ahead - radius <= ray.length) & !is_over,
            );
        }
        near
    }

    /// A ray from the ball on, in the tree's frame, and how much it skips.
    #[inline(always)]
    fn shortened(&self, ray: &Ray) -> (Ray, f64) {
        let skipped = greater((self.centre - ray.start).dot(ray.direction) - self.radius(ray), 0.0);
        let seen = ray.seen_from(self.pose);
        (
            Ray {
                start: seen.at(skipped),
                length: ray.length - skipped,
                graze: self.graze(ray),
                ..seen
            },
            skipped,
        )
    }

    #[inline(always)]
    fn record(&self, shot: &mut Shot, hit: RayHit) {
        let (distance, normal) =
            (lesser(hit.distance, shot.ray.length), self.pose.rotation * hit.normal);
        (shot.ray.length, shot.first) =
            (distance, Some(RayHit { distance, normal, label: self.label, ..hit }));
    }

    #[inline(never)]
    fn primitive(&self, primitive: &Primitive, shots: &mut [Shot], set: RaySet) {
        for index in set {
            let shot = &mut shots[index];
            let (ray, skipped) = self.shortened(&shot.ray);
            if let Some(hit) = ray.at_primitive(primitive) {
                self.record(shot, RayHit { distance: hit.distance + skipped, ..hit });
            }
        }
    }

    #[inline(never)]
    fn cloud(&self, cloud: &Cloud, shots: &mut [Shot], set: RaySet) {
        let mut aims: ArrayVec<_, WAVE> = set
            .map(|index| Aim::new(self.tree, self.shortened(&shots[index].ray), index))
            .collect();
        let visit: &mut dyn FnMut(&mut Aim, u32) = &mut |aim, slot| {
            if let Some(hit) = aim.sight.ray.at_point(&self.tree.part(slot, None)) {
                aim.sight.ray.length = hit.distance;
                let (distance, part) = (hit.distance + aim.skipped, cloud.index(slot));
                self.record(&mut shots[aim.shot], RayHit { distance, part, ..hit });
            }
        };
        with_simd!(simd => {
            self.tree.hierarchy.cast(simd, &mut aims, #[inline(always)] |aim, leaf| aim.sight.points(simd, cloud, leaf), visit)
        });
    }

    /// Whether the shot ends where it leaves a solid.
    #[inline(always)]
    fn record_triangle(&self, mesh: &Mesh, aim: &Aim, shot: &mut Shot) -> bool {
        let (slot, ray, surface) = (aim.slot, &aim.sight.ray, self.surface);
        if slot == NO_SLOT {
            return false;
        }
        let ((normal, is_leaving), tag) = (aim.facing(self.tree, mesh, slot), mesh.tag(slot));
        let (distance, part) =
            (ray.length + aim.skipped, if surface == Surface::Lid { 0 } else { tag.index() });
        self.record(shot, RayHit { distance, normal, label: self.label, part, surface });
        is_leaving
    }
}
