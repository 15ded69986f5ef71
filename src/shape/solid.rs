//! A mesh's inside. Each triangle of a closed shell has a weight, such that the weighted crossings
//! of a ray add up to zero just when it starts outside.

use super::ray::{Crossing, Ray};
use super::shells::{Groups, Seal, Shell, Topology, WELD, Welded, measure};
use super::{Mesh, Shape, Tag, Tree};
use crate::error::Result;
use crate::math::{Aabb, Bounds};
use crate::memory::{collected, filled};
use crate::tree::{Aabbs, BoxList};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

#[derive(Debug)]
pub struct Solid {
    pub bounds: Bounds,
    pub diagonal: f64,
    /// Lids on the holes of nearly closed shells, facing outwards.
    pub caps: Option<Box<Tree>>,
    /// Around each shell, if there are several: most of a room is in none of them.
    pub(super) shells: Option<BoxList>,
}

/// Sideways parts of the rays that are tried in turn. No mesh is likely to line up with them.
const TILTS: [[f64; 2]; 5] =
    [[0.0317, 0.0739], [-0.3571, 0.1913], [0.2293, -0.6121], [-0.8117, -0.4363], [0.9029, 0.6709]];

/// A shell stays solid if a ray from it crosses more faces than this of the shells that may hold it.
/// It keeps the work linear however deeply shells nest.
const MAX_HOST_CROSSINGS: usize = 256;

/// Rays from `start` that leave `bounds` soon.
fn rays(start: DVec3, bounds: &Bounds, mesh_diagonal: f64) -> impl Iterator<Item = Ray> {
    let offset = start - bounds.centre();
    let axis = (bounds.half() - offset.abs()).min_position();
    TILTS.into_iter().map(move |tilt| {
        let mut direction = DVec3::ZERO;
        [direction[axis], direction[(axis + 1) % 3], direction[(axis + 2) % 3]] =
            [1f64.copysign(offset[axis]), tilt[0], tilt[1]];
        Ray {
            start,
            direction: direction.normalize(),
            length: 2.0 * mesh_diagonal,
            graze: 2.0 * WELD * mesh_diagonal,
        }
    })
}

impl Tree {
    pub(super) fn as_mesh(&self) -> &Mesh {
        match &self.shape {
            Shape::Mesh(mesh) => mesh,
            _ => unreachable!("only meshes have shells"),
        }
    }

    /// Whether `point`, in the tree's frame, is inside a solid shell.
    pub fn encloses(&self, point: DVec3) -> bool {
        let Some(solid) = self.solid().filter(|solid| solid.bounds.with(point) == solid.bounds)
        else {
            return false;
        };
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
            ray.cast(self, &is_solid, &mut |tag, crossing| count(tag.weight(), crossing));
            if let Some(caps) = &solid.caps {
                ray.cast(caps, &|_| true, &mut |_, crossing| count(1, crossing));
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
        boxes.visit(simd, #[inline(always)] |boxes| boxes.distances(&point, false), |_| ControlFlow::Break(())).is_break()
    })
}

/// Sets a new mesh's weights, seeds and solid. If it `is_tagged`, its tags suit its old weights.
pub(super) fn classify(
    tree: &mut Tree,
    welded: &Welded,
    topology: &Topology,
    is_tagged: bool,
) -> Result<()> {
    let mut shells = measure(welded, topology)?;
    check_seals(tree, topology, &mut shells)?;
    let mut weights = collected(shells.iter().map(Shell::outward))?;
    find_cavities(tree, welded, topology, &shells, &mut weights)?;

    let mut caps = Vec::new();
    let mut bounds = Bounds::EMPTY;
    for (shell, &weight) in shells.iter().zip(&weights).filter(|(_, weight)| **weight != 0) {
        bounds = bounds.union(shell.bounds);
        for &[a, b, c] in &shell.caps {
            caps.try_reserve(3)?;
            caps.extend(if weight > 0 { [a, b, c] } else { [a, c, b] });
        }
    }
    let caps = (!caps.is_empty()).then(|| lids(caps).map(Box::new)).transpose()?;

    (tree.smallest_piece, tree.is_one_piece) =
        (topology.pieces.smallest(welded)?, topology.pieces.count() == 1);
    let Shape::Mesh(mesh) = &mut tree.shape else { unreachable!("only meshes have shells") };
    let solids = shells.iter().zip(&weights).filter(|(_, weight)| **weight != 0);
    mesh.solid_shells = solids.clone().count();
    let boxes = solids.map(|(shell, _)| (0, shell.bounds.shifted(-tree.origin).to_aabb()));
    let shells = if mesh.solid_shells > 1 { BoxList::new(boxes)? } else { None };
    mesh.solid =
        (!bounds.is_empty()).then(|| Solid { bounds, diagonal: bounds.diagonal(), caps, shells });
    mesh.open_shells = topology.shell_count + topology.lone_faces - mesh.solid_shells;
    let narrow = collected(weights.iter().map(|&weight| weight as i8))?;
    if std::mem::replace(&mut mesh.weights, narrow) != mesh.weights || !is_tagged {
        for tag in mesh.leaves.iter_mut().flat_map(|leaf| &mut leaf.tags) {
            let face = tag.index();
            let weight =
                topology.shell_of(face).map_or(0, |(shell, facing)| weights[shell] * facing);
            *tag = Tag::new(face, weight, topology.pieces.is_seed[face as usize]);
        }
        tree.hierarchy.mark_seeds(|leaf| {
            mesh.leaves[leaf].tags.iter().fold(false, |any, tag| any | tag.is_seed())
        });
    }
    if !tree.is_one_piece {
        let seeds = (0..mesh.count as u32).filter(|&slot| mesh.tag(slot).is_seed());
        let corner = |slot| (mesh.triangle(slot, tree.origin)[0] - tree.origin).as_vec3a();
        mesh.seeds = BoxList::new(seeds.map(|slot| (slot, Aabb::point(corner(slot)))))?;
    }
    Ok(())
}

/// A tree that only rays will meet, so that it needs neither welds nor shells.
fn lids(corners: Vec<DVec3>) -> Result<Tree> {
    let faces =
        collected((0..corners.len() as u32 / 3).map(|face| three!(i => 3 * face + i as u32)))?;
    let bounds = corners.iter().fold(Bounds::EMPTY, |bounds, &corner| bounds.with(corner));
    Tree::bare_mesh(&Welded { faces: faces.into(), positions: corners, bounds })
}

/// Discounts each seal that a solid base covers. The mouth of a bin with a solid frame is not covered.
fn check_seals(tree: &Tree, topology: &Topology, shells: &mut [Shell]) -> Result<()> {
    if !shells.iter().any(Shell::awaits_seals) {
        return Ok(());
    }
    let is_covered = |seal: &Seal, outward: f64| {
        let [a, b, c] = seal.lid;
        let Some(direction) = ((b - a).cross(c - a) * outward).try_normalize() else {
            return false;
        };
        let graze = 2.0 * WELD * tree.diagonal;
        let start = (a + b + c) / 3.0 - direction * (4.0 * graze);
        let is_base =
            |tag: Tag| topology.shell_of(tag.index()).is_some_and(|found| found.0 == seal.base);
        !Ray { start, direction, length: tree.diagonal, graze }
            .cast(tree, &is_base, &mut |_, _| false)
    };
    let seals = (0..).zip(&*shells).flat_map(|(number, shell): (usize, _)| {
        shell.seals.iter().map(move |&seal| [(seal.base as u32, (number, seal))])
    });
    let by_base = Groups::new(shells.len(), seals)?;
    let mut solids = collected(0..shells.len())?;
    solids.retain(|&shell| shells[shell].outward() != 0);
    // A shell that is closed in this way may be the base of others.
    while let Some(base) = solids.pop() {
        for (_, (number, seal)) in &by_base.items[by_base.range(base as u32)] {
            let shell = &mut shells[*number];
            if shell.awaits_seals() && is_covered(seal, shell.volume.signum()) {
                shell.cover(seal);
                solids.extend((shell.outward() != 0).then_some(*number));
            }
        }
    }
    Ok(())
}

/// Negates the weight of each shell that lies wholly in a solid and is wound against it.
/// Whatever is in doubt stays solid.
fn find_cavities(
    tree: &Tree,
    welded: &Welded,
    topology: &Topology,
    shells: &[Shell],
    weights: &mut [i32],
) -> Result<()> {
    let mut order = collected(0..shells.len())?;
    order.retain(|&shell| weights[shell] != 0);
    if ![1, -1].iter().all(|&winding| order.iter().any(|&shell| shells[shell].winding() == winding))
    {
        return Ok(());
    }
    order.sort_unstable_by(|&a, &b| shells[b].volume.abs().total_cmp(&shells[a].volume.abs()));
    let shell_of = |face: u32| topology.shell_of(face).map(|(shell, _)| shell);
    let faces =
        (0..welded.faces.len() as u32).filter_map(|face| Some([(shell_of(face)? as u32, face)]));
    let faces = Groups::new(shells.len(), faces)?;
    let mut windings = filled(0, shells.len())?;
    let mut hosts = ArrayVec::<usize, MAX_HOST_CROSSINGS>::new();

    for &inner in order[1..].iter().filter(|&&shell| shells[shell].seals.is_empty()) {
        let own = &faces.items[faces.range(inner as u32)];
        let corners = |face: u32| welded.corners(&welded.faces[face as usize]);
        let may_host = |tag: Tag| {
            shell_of(tag.index()).is_some_and(|shell| {
                weights[shell] != 0
                    && shells[shell].volume.abs() > shells[inner].volume.abs()
                    && shells[shell].bounds.contains(&shells[inner].bounds)
            })
        };
        let mut is_sure = false;
        for ray in rays(corners(own[0].1)[0], &tree.bounds, tree.diagonal) {
            hosts.drain(..).for_each(|shell| windings[shell] = 0);
            is_sure = ray.cast(tree, &may_host, &mut |tag, crossing| {
                let Some((shell, facing)) = topology.shell_of(tag.index()) else { return true };
                let has_room = hosts.try_push(shell).is_ok();
                windings[shell] += facing * crossing.sign * i32::from(has_room);
                has_room && !crossing.is_doubtful
            });
            if is_sure || hosts.is_full() {
                break;
            }
        }
        hosts.sort_unstable();
        let crossed = || hosts.chunk_by(usize::eq).map(|same| same[0]);
        let around = || crossed().filter(|&shell| windings[shell] != 0);
        let is_in_solid =
            around().map(|shell| weights[shell] * shells[shell].outward()).sum::<i32>() > 0;
        let is_against = around().map(|shell| shells[shell].winding()).sum::<i32>()
            * shells[inner].winding()
            < 0;
        let is_host = |tag: Tag| shell_of(tag.index()).is_some_and(|shell| windings[shell] != 0);
        let pierces = |&(_, face): &(u32, u32)| {
            let (corners, facing) =
                (corners(face), topology.shell_of(face).map_or(0, |found| found.1));
            (0..3).any(|side| {
                let (start, end) = (corners[side], corners[(side + 1) % 3]);
                // Without holes, each edge is run along once in each direction.
                let is_repeat = shells[inner].is_watertight
                    && (start.to_array() < end.to_array()) == (facing > 0);
                !is_repeat && {
                    let (direction, length) = (end - start).normalize_and_length();
                    let edge = Ray { start, direction, length, graze: 1e-12 * tree.diagonal };
                    !edge.cast(tree, &is_host, &mut |_, _| false)
                }
            })
        };
        if is_sure && is_in_solid && is_against && !own.iter().any(pierces) {
            weights[inner] = -weights[inner];
        }
    }
    Ok(())
}
