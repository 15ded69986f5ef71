//! The order of the steps that find a mesh's solid, each of which may look at what is solid so far.

use super::cavities::find_cavities;
use super::ray::Budget;
use super::shells::{
    Inspection, Interior, Pieces, Sealed, Shells, Snapped, Sounding, Topology, Welded,
    missing_triangles, with_whole_solids,
};
use super::{Shape, Solid, Tag, Tree};
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::LANES;
use crate::memory::{collected, filled};
use crate::tree::BoxList;

/// A shell that another solid closes may close a third. This many times are followed.
const ROUNDS: usize = 4;
/// The steps of the rays that look for lost solids: for the mesh, and for each face. What is left to sound
/// after that counts as lost.
const SOUNDING_STEPS: [usize; 2] = [200_000, 64];

#[derive(PartialEq)]
enum Medium {
    Solid,
    Air,
}

/// Sets a mesh's weights, seeds and solid.
pub(super) fn classify(tree: &mut Tree, welded: &Welded, topology: &Topology) -> Result<()> {
    let inspection = Inspection::new(welded, topology)?;
    let snapped = Snapped::new(tree, welded, topology, &inspection)?;
    let missing = snapped.as_ref().map_or(Ok(Vec::new()), |it| missing_triangles(welded, it))?;
    let interior = if missing.is_empty() {
        find_interior(tree, welded, topology, (inspection, snapped))?
    } else {
        let mended = welded.with_faces(missing.into_iter())?;
        let (mut tree, topology) = (Tree::bare_mesh(&mended)?, Topology::of_solid(&mended)?);
        let inspection = Inspection::new(&mended, &topology)?;
        let mut snapped = Snapped::new(&tree, &mended, &topology, &inspection)?;
        snapped.iter_mut().for_each(|it| it.may_lack_faces = true);
        let mut interior = find_interior(&mut tree, &mended, &topology, (inspection, snapped))?;
        interior.keep_faces(&mended, welded.faces.len())?;
        interior
    };
    let pieces = &topology.pieces;
    fill(tree, &interior, pieces)?;
    let mesh = tree.as_mesh_mut();
    mesh.solid_shells = interior.shells.len();
    mesh.open_shells = if topology.is_surface { pieces.count() } else { interior.open_count };
    set_seeds(tree, welded, pieces)
}

fn find_interior(
    tree: &mut Tree,
    welded: &Welded,
    topology: &Topology,
    (mut inspection, snapped): (Inspection, Option<Snapped>),
) -> Result<Interior> {
    let whole =
        snapped.as_ref().map_or(Ok(None), |it| with_whole_solids(tree, welded, topology, it))?;
    if let Some(whole) = &whole {
        inspection = Inspection::new(welded, whole)?;
    }
    let (pieces, topology) = (&topology.pieces, whole.as_ref().unwrap_or(topology));
    let mut shells = Shells::new(welded, topology, inspection)?;
    for round in 0..ROUNDS {
        if !shells.has_open() {
            break;
        }
        if !shells.closed.is_empty() {
            let signs = filled(1, shells.closed.len())?;
            fill(tree, &Interior::new(welded, topology, &shells, &signs)?, pieces)?;
        }
        if (round > 0 && !shells.has_blocked_outlet(tree)) || !shells.close_more(tree)? {
            break;
        }
    }
    let signs = find_cavities(tree, welded, topology, &shells)?;
    let interior = Interior::new(welded, topology, &shells, &signs)?;
    match snapped.filter(|snapped| snapped.may_lack_faces) {
        Some(snapped) => with_sealed(tree, (welded, &snapped), &shells, pieces, interior),
        None => Ok(interior),
    }
}

/// Adds what faces seal, if some of that is still air. A room between whole solids does not count, and a
/// mesh that has lost nothing pays nothing at a query.
fn with_sealed(
    tree: &mut Tree,
    (welded, snapped): (&Welded, &Snapped),
    shells: &Shells,
    pieces: &Pieces,
    interior: Interior,
) -> Result<Interior> {
    let Some(mut sealed) = Sealed::new(welded, snapped, |_| true)? else { return Ok(interior) };
    let mut lost = sealed.soundings(|face| shells.had_border(face))?;
    let budget = Budget::new(SOUNDING_STEPS[0] + SOUNDING_STEPS[1] * welded.faces.len());
    let mut keep = |lost: &mut Vec<Sounding>, medium: Medium, interior: &Interior| {
        if !lost.is_empty() {
            fill(tree, interior, pieces)?;
            let is_inside = |it: &Sounding| tree.encloses_within(it.point, &budget);
            lost.retain(|it| is_inside(it) == (medium == Medium::Solid) || budget.is_spent());
        }
        Result::Ok(())
    };
    keep(&mut lost, Medium::Air, &interior)?;
    keep(&mut lost, Medium::Solid, &sealed.added_to(&interior)?)?;
    if !lost.is_empty()
        && let Some(rooms) = Sealed::new(welded, snapped, |face| !shells.had_border(face))?
    {
        keep(&mut lost, Medium::Air, &rooms.added_to(&interior)?)?;
    }
    if lost.is_empty() {
        return Ok(interior);
    }
    sealed.keep_near(&lost)?;
    sealed.added_to(&interior)
}

fn fill(tree: &mut Tree, interior: &Interior, pieces: &Pieces) -> Result<()> {
    let solid = Solid::new(interior, tree.origin)?;
    let mesh = tree.as_mesh_mut();
    mesh.solid = solid;
    let tags = (0..mesh.count as u32).zip(&interior.weights).zip(&pieces.is_seed);
    let tags =
        collected(tags.map(|((face, &weight), &is_seed)| Tag::new(face, weight.into(), is_seed)))?;
    for leaf in &mut mesh.leaves {
        leaf.tags = leaf.tags.map(|tag| tags[tag.index() as usize]);
    }
    Ok(())
}

fn set_seeds(tree: &mut Tree, welded: &Welded, pieces: &Pieces) -> Result<()> {
    (tree.smallest_piece, tree.is_one_piece) = (pieces.smallest(welded)?, pieces.count() == 1);
    let Shape::Mesh(mesh) = &mut tree.shape else { unreachable!("only meshes have shells") };
    tree.hierarchy.mark_seeds(|leaf| mesh.leaves[leaf].holds_seed());
    if pieces.count() > 1 {
        let leaves = (0..).zip(&mesh.leaves).filter(|(_, leaf)| leaf.holds_seed());
        let slots = leaves.flat_map(|(leaf, _)| {
            mesh.lanes(leaf).map(move |lane| leaf * LANES as u32 + lane as u32)
        });
        let seeds = slots.filter(|&slot| mesh.tag(slot).is_seed());
        let corner = |slot| (mesh.triangle(slot, tree.origin)[0] - tree.origin).as_vec3a();
        mesh.seeds = BoxList::new(seeds.map(|slot| (slot, Aabb::point(corner(slot)))))?;
    }
    Ok(())
}
