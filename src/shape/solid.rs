//! A mesh's inside. Each triangle of a closed shell has a weight, such that the weighted crossings
//! of a ray add up to zero just when it starts outside.

use super::cavities::find_cavities;
use super::ray::{Budget, Crossing, TILTS, rays};
use super::shells::{Inspection, Pieces, Shells, Topology, Welded, with_whole_solids, wound};
use super::{Mesh, Shape, Tag, Tree};
use crate::error::Result;
use crate::math::{Aabb, Bounds};
use crate::memory::{collected, filled};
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
    pub(super) shells: Option<BoxList>,
}

/// A shell that another solid closes may close a third. This many times are followed.
const ROUNDS: usize = 4;

impl Tree {
    pub(super) fn as_mesh(&self) -> &Mesh {
        match &self.shape {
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
        let mut votes = 0;
        for ray in rays(point, &solid.bounds, self.diagonal) {
            let (mut winding, mut is_doubtful) = (0, false);
            let mut count = |weight: i32, crossing: Crossing| {
                winding += weight * crossing.sign;
                is_doubtful |= crossing.is_doubtful;
                true
            };
            let is_solid = |tag: Tag| tag.weight() != 0;
            ray.cast(self, budget, &is_solid, &mut |tag, crossing| count(tag.weight(), crossing));
            if let Some(caps) = &solid.caps {
                ray.cast(caps, budget, &|_| true, &mut |_, crossing| count(1, crossing));
            }
            if budget.is_spent() {
                return false;
            }
            if !is_doubtful {
                return winding != 0;
            }
            votes += usize::from(winding != 0);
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

/// Sets a mesh's weights, seeds and solid.
pub(super) fn classify(tree: &mut Tree, welded: &Welded, topology: &Topology) -> Result<()> {
    let (pieces, is_surface) = (&topology.pieces, topology.is_surface);
    let mut inspection = Inspection::new(welded, topology)?;
    let whole = with_whole_solids(tree, welded, topology, &inspection)?;
    // Those patches are this shape's alone, so their weights say nothing of another's.
    let forget_weights = |tree: &mut Tree| {
        if let (Shape::Mesh(mesh), Some(_)) = (&mut tree.shape, &whole) {
            mesh.weights = None;
        }
    };
    forget_weights(tree);
    if let Some(whole) = &whole {
        inspection = Inspection::new(welded, whole)?;
    }
    let topology = whole.as_ref().unwrap_or(topology);
    let mut shells = Shells::new(welded, topology, inspection)?;
    for round in 0..ROUNDS {
        if !shells.has_open() {
            break;
        }
        if !shells.closed.is_empty() {
            fill(tree, topology, pieces, &shells, &filled(1, shells.closed.len())?)?;
        }
        if (round > 0 && !shells.has_blocked_outlet(tree)) || !shells.close_more(tree)? {
            break;
        }
    }
    let signs = find_cavities(tree, welded, topology, &shells)?;
    fill(tree, topology, pieces, &shells, &signs)?;
    forget_weights(tree);

    (tree.smallest_piece, tree.is_one_piece) = (pieces.smallest(welded)?, pieces.count() == 1);
    let Shape::Mesh(mesh) = &mut tree.shape else { unreachable!("only meshes have shells") };
    mesh.solid_shells = shells.closed.len();
    mesh.open_shells = if is_surface { pieces.count() } else { shells.open_count()? };
    if !tree.is_one_piece {
        let seeds = (0..mesh.count as u32).filter(|&slot| mesh.tag(slot).is_seed());
        let corner = |slot| (mesh.triangle(slot, tree.origin)[0] - tree.origin).as_vec3a();
        mesh.seeds = BoxList::new(seeds.map(|slot| (slot, Aabb::point(corner(slot)))))?;
    }
    Ok(())
}

/// Makes the closed shells solid, or cavities where their sign is -1.
fn fill(
    tree: &mut Tree,
    topology: &Topology,
    pieces: &Pieces,
    shells: &Shells,
    signs: &[i32],
) -> Result<()> {
    let Shape::Mesh(mesh) = &mut tree.shape else { unreachable!("only meshes have shells") };
    let closed = &shells.closed;
    let lids = closed
        .iter()
        .zip(signs)
        .flat_map(|(shell, &sign)| shell.lids.iter().map(move |&lid| wound(lid, sign)));
    let has_lids = closed.iter().any(|shell| !shell.lids.is_empty());
    let caps = has_lids.then(|| Tree::of_triangles(lids).map(Box::new)).transpose()?;
    let bounds = closed.iter().fold(Bounds::EMPTY, |bounds, shell| bounds.union(shell.bounds));
    let boxes = closed.iter().map(|shell| (0, shell.bounds.shifted(-tree.origin).to_aabb()));
    let boxes = if closed.len() > 1 { BoxList::new(boxes)? } else { None };
    mesh.solid = (!closed.is_empty()).then(|| Solid {
        bounds,
        diagonal: bounds.diagonal(),
        caps,
        shells: boxes,
    });

    let weights = collected((0..shells.patch_count()).map(|patch| {
        shells.place_of(patch).map_or(0, |(shell, outward)| (outward * signs[shell]) as i8)
    }))?;
    if mesh.weights.as_ref() != Some(&weights) {
        for tag in mesh.leaves.iter_mut().flat_map(|leaf| &mut leaf.tags) {
            let face = tag.index();
            let weight = topology
                .patch_of(face)
                .map_or(0, |(patch, facing)| i32::from(weights[patch]) * facing);
            *tag = Tag::new(face, weight, pieces.is_seed[face as usize]);
        }
        tree.hierarchy.mark_seeds(|leaf| {
            mesh.leaves[leaf].tags.iter().fold(false, |any, tag| any | tag.is_seed())
        });
        mesh.weights = Some(weights);
    }
    Ok(())
}
