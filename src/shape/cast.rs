//! The first thing that a ray hits.

use super::shells::WELD;
use super::sight::{Ray, Sight};
use super::{Cloud, Group, Shape, Tree};
use crate::convex::{Goal, Part, Primitive};
use crate::math::{Pose, Tolerance, greater, lesser};
use crate::tree::{BoxTree, Probe, Slabs, WAVE};
use crate::with_simd;
use arrayvec::ArrayVec;
use glam::DVec3;

/// A ray that only just touches a curved side halves its way there each time.
const MAX_STEPS: usize = 100;
/// More solids than this seldom have one point in their bounds.
const REMEMBERED: usize = 16;
/// Rays that between them meet more items than this have little in common.
const SHARED_ITEMS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Part,
    /// Over a hole or a crack that counts as closed.
    Lid,
    /// There is none, since the ray starts in a solid.
    Inside,
}

/// Whose a tree is.
#[derive(Clone, Copy, Default)]
pub struct Label {
    pub body: u32,
    pub shape: u32,
}

impl Label {
    pub fn of(body: u32) -> Self {
        Self { body, shape: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct RayHit {
    pub distance: f64,
    /// Of unit length, against the ray.
    pub normal: DVec3,
    pub label: Label,
    pub part: u32,
    pub surface: Surface,
}

impl RayHit {
    #[inline(always)]
    fn inside(ray: &Ray) -> Self {
        let (normal, label) = (-ray.direction, Label::default());
        Self { distance: 0.0, normal, label, part: 0, surface: Surface::Inside }
    }
}

/// A ray in the world, which ends at its first hit so far.
pub struct Shot {
    pub ray: Ray,
    pub first: Option<RayHit>,
}

impl Shot {
    /// Visits each item of posed boxes that a shot may meet, with shots that include it. What one
    /// meets, its neighbours are likely to, so they all go to it together.
    pub fn for_each_item(
        shots: &mut [Self],
        (boxes, pose): (&BoxTree, &Pose),
        graze: f64,
        visit: &mut dyn FnMut(u32, &mut [Self]),
    ) {
        let mut shared = ArrayVec::<u32, SHARED_ITEMS>::new();
        for first in 0..shots.len() {
            let ray = shots[first].ray.seen_from(pose);
            boxes.along((ray.start, ray.direction), graze, ray.length, &mut |item| {
                if !shared.contains(&item) {
                    let end = if shared.try_push(item).is_ok() { shots.len() } else { first + 1 };
                    visit(item, &mut shots[first..end]);
                }
                shots[first].ray.length
            });
        }
    }
}

/// A shot as one tree sees it.
struct Aim {
    sight: Sight,
    shot: usize,
    /// It starts this far along, near the tree, so that a far start costs the lanes no precision.
    skipped: f64,
    slot: Option<u32>,
}

impl Probe for Aim {
    #[inline(always)]
    fn slabs(&self) -> &Slabs {
        &self.sight.slabs
    }

    #[inline(always)]
    fn length(&self) -> f64 {
        self.sight.ray.length
    }
}

/// A posed tree that is no group.
#[derive(Clone, Copy)]
struct Target<'a> {
    tree: &'a Tree,
    pose: &'a Pose,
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
    /// Ends each of up to `WAVE` shots where it meets the tree, if it does.
    pub fn cast(&mut self, tree: &'a Tree, pose: &Pose, label: Label, shots: &mut [Shot]) {
        let size = if tree.is_unbounded() { 0.0 } else { tree.diagonal };
        let graze = Tolerance::new(size, pose.position.abs().max_element() + tree.reach).touch;
        let target = Target { tree, pose, label, graze };
        match &tree.shape {
            Shape::Primitive(primitive) => target.primitive(primitive, shots),
            Shape::Cloud(cloud) => target.cloud(cloud, shots),
            Shape::Group(group) => self.group(group, target, shots),
            Shape::Mesh(mesh) => {
                if let Some(solid) = &mesh.solid {
                    for shot in &mut *shots {
                        let ray = shot.ray.seen_from(pose);
                        if solid.bounds.with(ray.start) == solid.bounds
                            && self.holds(tree, ray.start)
                        {
                            target.record(shot, RayHit::inside(&ray));
                        }
                    }
                    if let Some(lids) = &solid.caps {
                        Target { tree: lids, ..target }.triangles(Surface::Lid, shots);
                    }
                }
                // A ray that leaves a solid first came in by a crack that was welded, and so has no lid.
                let wide = Target { graze: graze + WELD * size, ..target };
                for shot in target.triangles(Surface::Part, shots) {
                    wide.triangles(Surface::Part, &mut shots[usize::from(shot)..][..1]);
                }
            }
        }
    }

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

    fn group(
        &mut self,
        group: &'a Group,
        Target { tree, pose, label, graze }: Target,
        shots: &mut [Shot],
    ) {
        let mut visit = |item: u32, shots: &mut [Shot]| {
            let member = &group.members[item as usize];
            self.cast(
                &member.tree,
                &(pose * &member.pose),
                Label { shape: member.shape, ..label },
                shots,
            );
        };
        if group.members.len() == 1 {
            return visit(0, shots);
        }
        Shot::for_each_item(
            shots,
            (&group.boxes, &(pose * &Pose::at(tree.origin))),
            graze,
            &mut visit,
        );
    }
}

impl Target<'_> {
    /// Visits the shots that pass the ball around the tree, in its frame, with how much they skip.
    #[inline(always)]
    fn for_each_near(&self, shots: &mut [Shot], mut visit: impl FnMut(usize, &mut Shot, Ray, f64)) {
        /// A little over a half.
        const RADIUS: f64 = 0.501;
        let centre = self.pose.apply(self.tree.bounds.centre());
        let graze =
            |ray: &Ray| self.graze + Tolerance::new(0.0, ray.start.abs().element_sum()).touch;
        let (mut near, mut count) = ([(0u8, 0.0); WAVE], 0);
        for (index, Shot { ray, first }) in (0..).zip(&*shots) {
            let (offset, radius) =
                (centre - ray.start, RADIUS * self.tree.diagonal + 4.0 * graze(ray));
            let ahead = offset.dot(ray.direction);
            let aside = (offset - ray.direction * ahead).length_squared();
            let skipped = greater(ahead - radius, 0.0);
            near[count % WAVE] = (index, skipped);
            let is_over = first.is_some() & (ray.length == 0.0);
            count += usize::from(
                (aside <= radius * radius)
                    & (ahead >= -radius)
                    & (skipped <= ray.length)
                    & !is_over,
            );
        }
        for &(index, skipped) in &near[..count] {
            let shot = &mut shots[usize::from(index)];
            let ray = shot.ray.seen_from(self.pose);
            let (start, length) = (ray.at(skipped), ray.length - skipped);
            visit(
                index.into(),
                shot,
                Ray { start, length, graze: graze(&shot.ray), ..ray },
                skipped,
            );
        }
    }

    #[inline(always)]
    fn aim(&self, shots: &mut [Shot], aims: &mut ArrayVec<Aim, WAVE>) {
        self.for_each_near(
            shots,
            #[inline(always)]
            |shot, _, ray, skipped| {
                aims.push(Aim { sight: Sight::new(ray, self.tree), shot, skipped, slot: None });
            },
        );
    }

    #[inline(always)]
    fn record(&self, shot: &mut Shot, hit: RayHit) {
        let (distance, normal) =
            (lesser(hit.distance, shot.ray.length), self.pose.rotation * hit.normal);
        (shot.ray.length, shot.first) =
            (distance, Some(RayHit { distance, normal, label: self.label, ..hit }));
    }

    #[inline(never)]
    fn primitive(&self, primitive: &Primitive, shots: &mut [Shot]) {
        self.for_each_near(shots, |_, shot, ray, skipped| {
            if let Some(hit) = ray.at_part(&primitive.at(Pose::IDENTITY)) {
                self.record(shot, RayHit { distance: hit.distance + skipped, ..hit });
            }
        });
    }

    #[inline(never)]
    fn cloud(&self, cloud: &Cloud, shots: &mut [Shot]) {
        let mut aims = ArrayVec::new();
        self.aim(shots, &mut aims);
        let visit: &mut dyn FnMut(&mut Aim, u32) = &mut |aim, slot| {
            if let Some(hit) = aim.sight.ray.at_part(&self.tree.part(slot, None)) {
                aim.sight.ray.length = hit.distance;
                let (distance, part) = (hit.distance + aim.skipped, cloud.index(slot));
                self.record(&mut shots[aim.shot], RayHit { distance, part, ..hit });
            }
        };
        with_simd!(simd => {
            self.tree.hierarchy.cast(simd, &mut aims, #[inline(always)] |aim, leaf| aim.sight.points(simd, cloud, leaf), visit)
        });
    }

    /// Gives the shots that end where they leave a solid.
    #[inline(never)]
    fn triangles(&self, surface: Surface, shots: &mut [Shot]) -> ArrayVec<u8, WAVE> {
        let (tree, mesh, mut leaving) = (self.tree, self.tree.as_mesh(), ArrayVec::new());
        with_simd!(simd => {
            let mut aims = ArrayVec::new();
            self.aim(shots, &mut aims);
            tree.hierarchy.cast(
                simd,
                &mut aims,
                #[inline(always)]
                |aim, leaf| aim.sight.triangles(simd, mesh, leaf),
                #[inline(always)]
                |aim, slot| {
                    let Ray { length, graze, .. } = aim.sight.ray;
                    let [near, far] = aim.sight.seen(mesh.triangle(slot, tree.origin)).touches(graze);
                    let first = (lesser(greater(near, 0.0), length), Some(slot));
                    let is_first = (far >= -graze) & (near <= length + graze);
                    (aim.sight.ray.length, aim.slot) = std::hint::select_unpredictable(is_first, first, (length, aim.slot));
                },
            );
            for Aim { sight: Sight { ray, .. }, shot, skipped, slot } in &aims {
                let Some(slot) = *slot else { continue };
                let ([a, b, c], tag) = (mesh.triangle(slot, tree.origin), mesh.tag(slot));
                let normal = (b - a).cross(c - a);
                let along = normal.dot(ray.direction);
                let normal = (normal * 1f64.copysign(-along)).normalize_or(-ray.direction);
                let (distance, part) = (ray.length + skipped, if surface == Surface::Lid { 0 } else { tag.index() });
                self.record(&mut shots[*shot], RayHit { distance, normal, label: self.label, part, surface });
                leaving.extend((along * f64::from(tag.weight()) > 0.0).then_some(*shot as u8));
            }
        });
        leaving
    }
}

impl Ray {
    /// Each step goes to the plane that parts the ray's point from the part, which is Newton's method
    /// on their distance and never overshoots (van den Bergen, 2004).
    #[inline(never)]
    fn at_part(&self, part: &Part) -> Option<RayHit> {
        /// A ray that comes in at a lesser slope stops where it first grazes.
        const LEAST_SLOPE: f64 = 1e-3;
        let (point, goal) =
            (Primitive::sphere(0.0), Goal::measure(f64::INFINITY, 0.1 * self.graze));
        let mut hit = RayHit::inside(self);
        for _ in 0..MAX_STEPS {
            let separation = part.separation(&point.at(Pose::at(self.at(hit.distance))), goal);
            let (gap, slope) = (separation.lower, -separation.normal.dot(self.direction));
            if gap > 0.0 && separation.has_normal() {
                (hit.normal, hit.surface) = (separation.normal, Surface::Part);
            }
            if gap <= self.graze {
                hit.distance += if slope > LEAST_SLOPE { greater(gap, 0.0) / slope } else { 0.0 };
                break;
            }
            // Stopping just short leaves a gap to take the normal from.
            hit.distance += (gap - 0.5 * self.graze) / slope;
            if slope <= 0.0 || hit.distance > self.length || hit.distance == f64::INFINITY {
                return None;
            }
        }
        Some(RayHit { distance: hit.distance.min(self.length), ..hit })
    }
}
