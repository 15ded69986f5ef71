//! A mesh's inside. Each triangle of a closed shell has a weight, such that the weighted crossings
//! of a ray add up to zero just when it starts outside.

use super::ray::{Crossing, Ray};
use super::shells::{Shell, Topology, WELD, Welded, measure};
use super::{Mesh, MeshInput, Shape, Tag, Tree};
use crate::error::Result;
use crate::math::Bounds;
use crate::memory::{collected, filled, push};
use glam::DVec3;

#[derive(Debug)]
pub struct Solid {
    pub bounds: Bounds,
    pub diagonal: f64,
    /// Lids on the holes of nearly closed shells, facing outwards.
    pub caps: Option<Box<Tree>>,
}

/// Sideways parts of the rays that are tried in turn. No mesh is likely to line up with them.
const TILTS: [[f64; 2]; 5] =
    [[0.0317, 0.0739], [-0.3571, 0.1913], [0.2293, -0.6121], [-0.8117, -0.4363], [0.9029, 0.6709]];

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
    fn as_mesh(&self) -> &Mesh {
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
        let mut votes = 0;
        for ray in rays(point, &solid.bounds, self.diagonal) {
            let (mut winding, mut is_doubtful) = (0, false);
            let mut count = |weight: i32, crossing: Crossing| {
                winding += weight * crossing.sign;
                is_doubtful |= weight != 0 && crossing.is_doubtful;
            };
            ray.cast(self, self.as_mesh(), &mut |tag, crossing| count(tag.weight(), crossing));
            if let Some(caps) = &solid.caps {
                ray.cast(caps, caps.as_mesh(), &mut |_, crossing| count(1, crossing));
            }
            if !is_doubtful {
                return winding != 0;
            }
            votes += usize::from(winding != 0);
        }
        2 * votes > TILTS.len()
    }
}

/// Sets a new mesh's weights, seeds and solid.
pub(super) fn classify(tree: &mut Tree, welded: &Welded, topology: &Topology) -> Result<()> {
    let shells = measure(welded, topology)?;
    let mut weights = collected(shells.iter().map(Shell::outward))?;
    find_cavities(tree, welded, topology, &shells, &mut weights)?;

    let mut caps = Vec::new();
    let mut bounds = Bounds::EMPTY;
    for (shell, &weight) in shells.iter().zip(&weights).filter(|(_, weight)| **weight != 0) {
        bounds = bounds.union(shell.bounds);
        for &[a, b, c] in &shell.caps {
            push(&mut caps, if weight > 0 { [a, b, c] } else { [a, c, b] }.map(<[f64; 3]>::from))?;
        }
    }
    let vertices = super::Points::packed(caps.as_flattened());
    let lids = MeshInput { vertices, indices: None, triangle_count: caps.len(), is_surface: true };
    let caps = (!caps.is_empty()).then(|| Tree::mesh(&lids).map(Box::new)).transpose()?;

    (tree.smallest_piece, tree.is_one_piece) =
        (topology.pieces.smallest(welded)?, topology.pieces.count == 1);
    let Shape::Mesh(mesh) = &mut tree.shape else { unreachable!("only meshes have shells") };
    mesh.solid = (!bounds.is_empty()).then(|| Solid { bounds, diagonal: bounds.diagonal(), caps });
    mesh.solid_shells = weights.iter().filter(|&&weight| weight != 0).count();
    mesh.open_shells = topology.shell_count + topology.lone_faces - mesh.solid_shells;
    for tag in mesh.leaves.iter_mut().flat_map(|leaf| &mut leaf.tags) {
        let face = tag.index();
        let weight = topology.shell_of(face).map_or(0, |(shell, facing)| weights[shell] * facing);
        *tag = Tag::new(face, weight, topology.pieces.is_seed[face as usize]);
    }
    tree.hierarchy.mark_seeds(&|leaf| mesh.leaves[leaf].tags.iter().any(|tag| tag.is_seed()));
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
    let mut faces = collected(0..welded.faces.len() as u32)?;
    faces.sort_unstable_by_key(|&face| shell_of(face));
    let mut windings = filled(0, shells.len())?;
    let mut hosts = Vec::new();
    hosts.try_reserve(shells.len())?;

    for &inner in &order[1..] {
        let own = &faces[faces.partition_point(|&face| shell_of(face) < Some(inner))..];
        let own = &own[..own.partition_point(|&face| shell_of(face) == Some(inner))];
        let may_host = |shell: usize| {
            weights[shell] != 0
                && shells[shell].volume.abs() > shells[inner].volume.abs()
                && shells[shell].bounds.contains(&shells[inner].bounds)
        };
        let start = welded.corners(&welded.faces[own[0] as usize])[0];
        let is_sure = rays(start, &tree.bounds, tree.diagonal).any(|ray| {
            hosts.drain(..).for_each(|shell| windings[shell] = 0);
            let mut is_sure = true;
            ray.cast(tree, tree.as_mesh(), &mut |tag, crossing| {
                if let Some((shell, facing)) =
                    topology.shell_of(tag.index()).filter(|found| may_host(found.0))
                {
                    is_sure &= !crossing.is_doubtful;
                    windings[shell] += facing * crossing.sign;
                    if !hosts.contains(&shell) {
                        hosts.push(shell);
                    }
                }
            });
            is_sure
        });
        let around = || hosts.iter().copied().filter(|&shell| windings[shell] != 0);
        let is_in_solid =
            around().map(|shell| weights[shell] * shells[shell].outward()).sum::<i32>() > 0;
        let is_against = around().map(|shell| shells[shell].winding()).sum::<i32>()
            * shells[inner].winding()
            < 0;
        let is_host = |face: u32| shell_of(face).is_some_and(|shell| windings[shell] != 0);
        if is_sure
            && is_in_solid
            && is_against
            && !own
                .iter()
                .any(|&face| pierces(tree, welded.corners(&welded.faces[face as usize]), &is_host))
        {
            weights[inner] = -weights[inner];
        }
    }
    Ok(())
}

/// Whether an edge of the triangle meets a face that `is_host` picks.
fn pierces(tree: &Tree, corners: [DVec3; 3], is_host: &impl Fn(u32) -> bool) -> bool {
    let mut meets = false;
    for (start, end) in
        [(corners[0], corners[1]), (corners[1], corners[2]), (corners[2], corners[0])]
    {
        let (direction, length) = (end - start).normalize_and_length();
        let edge = Ray { start, direction, length, graze: 1e-12 * tree.diagonal };
        edge.cast(tree, tree.as_mesh(), &mut |tag, _| meets |= is_host(tag.index()));
    }
    meets
}
