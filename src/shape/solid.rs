//! A mesh's inside. Each triangle of a closed shell has a weight, such that the weighted crossings
//! of a ray add up to zero just when it starts outside.

use super::ray::{Budget, Crossing, TILTS, rays};
use super::shells::Interior;
use super::{Mesh, Shape, Tag, Tree};
use crate::error::Result;
use crate::math::{Aabb, Bounds};
use crate::memory::{bytes_of, collected};
use crate::tree::{Aabbs, BoxList};
use crate::with_simd;
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

#[derive(Debug)]
pub struct Solid {
    pub bounds: Bounds,
    pub diagonal: f64,
    /// Lids on the closed holes and cracks, facing outwards.
    pub caps: Option<Box<Tree>>,
    /// Around each shell, if there are several: most of a room is in none of them.
    shells: Option<BoxList>,
    marks: Option<Box<Marks>>,
}

/// By the triangles' indices. A point is inside also if those along a ray do not cancel, as
/// `shells/cycles.rs` tells.
#[derive(Debug)]
struct Marks {
    faces: Vec<u32>,
    caps: Vec<u32>,
}

impl Solid {
    /// With no lids.
    pub(super) fn within(bounds: Bounds) -> Self {
        Self { bounds, diagonal: bounds.diagonal(), caps: None, shells: None, marks: None }
    }

    /// For a tree with this `origin`.
    pub(super) fn new(interior: &Interior, origin: DVec3) -> Result<Option<Self>> {
        let Interior { shells, caps, marks, .. } = interior;
        let Some(bounds) = shells.iter().copied().reduce(Bounds::union) else { return Ok(None) };
        let mut solid = Self::within(bounds);
        if !caps.is_empty() {
            solid.caps = Some(Tree::of_triangles(caps.iter().map(|cap| cap.corners))?.into());
        }
        if shells.len() > 1 {
            solid.shells =
                BoxList::new(shells.iter().map(|it| (0, it.shifted(-origin).to_aabb())))?;
        }
        if !marks.is_empty() {
            let caps = collected(caps.iter().map(|cap| cap.mark))?;
            solid.marks = Some(Marks { faces: collected(marks.iter().copied())?, caps }.into());
        }
        Ok(Some(solid))
    }

    pub(super) fn bytes(&self) -> usize {
        self.caps.as_ref().map_or(0, |caps| caps.census().bytes)
            + self.shells.as_ref().map_or(0, BoxList::bytes)
            + self.marks.as_ref().map_or(0, |marks| bytes_of(&marks.faces) + bytes_of(&marks.caps))
    }
}

impl Tree {
    pub(super) fn as_mesh(&self) -> &Mesh {
        match &self.shape {
            Shape::Mesh(mesh) => mesh,
            _ => unreachable!("only meshes have shells"),
        }
    }

    pub(super) fn as_mesh_mut(&mut self) -> &mut Mesh {
        match &mut self.shape {
            Shape::Mesh(mesh) => mesh,
            _ => unreachable!("only meshes have shells"),
        }
    }

    /// Whether `point`, in the tree's frame, is inside a solid shell.
    pub fn encloses(&self, point: DVec3) -> bool {
        self.encloses_within(point, &Budget::new(usize::MAX))
    }

    /// False also if `budget` runs out.
    pub(super) fn encloses_within(&self, point: DVec3, budget: &Budget) -> bool {
        let Some(solid) = self.solid().filter(|solid| solid.bounds.with(point) == solid.bounds)
        else {
            return false;
        };
        if let Some(field) = &self.as_mesh().field {
            return field.covers(point);
        }
        if solid
            .shells
            .as_ref()
            .is_some_and(|shells| !any_holds(shells, (point - self.origin).as_vec3a()))
        {
            return false;
        }
        let face_mark =
            |tag: Tag| solid.marks.as_ref().map_or(0, |it| it.faces[tag.index() as usize]);
        let cap_mark =
            |tag: Tag| solid.marks.as_ref().map_or(0, |it| it.caps[tag.index() as usize]);
        let mut votes = 0;
        for ray in rays(point, &solid.bounds, self.diagonal) {
            let (mut winding, mut marks, mut is_doubtful) = (0, 0, false);
            let mut count = |weight: i32, mark: u32, crossing: Crossing| {
                winding += weight * crossing.sign;
                marks ^= mark * crossing.sign.unsigned_abs();
                is_doubtful |= crossing.is_doubtful;
                true
            };
            let is_solid = |tag: Tag| tag.weight() != 0 || face_mark(tag) != 0;
            ray.cast(self, budget, &is_solid, &mut |tag, it| {
                count(tag.weight(), face_mark(tag), it)
            });
            if let Some(caps) = &solid.caps {
                ray.cast(caps, budget, &|_| true, &mut |tag, crossing| {
                    count((cap_mark(tag) == 0).into(), cap_mark(tag), crossing)
                });
            }
            let is_inside = winding != 0 || marks != 0;
            if budget.is_spent() {
                return false;
            }
            if !is_doubtful {
                return is_inside;
            }
            votes += usize::from(is_inside);
        }
        2 * votes > TILTS.len()
    }
}

fn any_holds(boxes: &BoxList, point: Vec3A) -> bool {
    with_simd!(simd => {
        let point = Aabbs::splat(simd, Aabb::point(point));
        boxes.visit(simd, #[inline(always)] |boxes| boxes.axis_gaps(&point), |_| ControlFlow::Break(())).is_break()
    })
}
