//! Cavities: closed shells that lie wholly in a solid and are wound against it.

use super::ray::{Budget, Crossing, rays};
use super::shells::{Groups, Shells, Topology, Welded};
use super::sight::Ray;
use super::{Tag, Tree};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use arrayvec::ArrayVec;

/// A shell stays solid if a ray from it crosses more faces than this of the shells that may hold it.
const MAX_HOST_CROSSINGS: usize = 256;
/// Or if that ray opens more nodes and leaves than this, or its edges more than that for each face.
/// These keep the work linear however shells nest and overlap.
const RAY_STEPS: usize = 400;
const FACE_STEPS: usize = 40;

/// The faces and lids of the closed shells.
struct Walls<'a> {
    tree: &'a Tree,
    topology: &'a Topology,
    shells: &'a Shells<'a>,
    lids: Option<Tree>,
    lid_shells: Vec<usize>,
}

impl Walls<'_> {
    /// The face's shell, and 1 or -1 as it faces out of or into it.
    fn place_of(&self, face: u32) -> Option<(usize, i32)> {
        let (patch, facing) = self.topology.patch_of(face)?;
        self.shells.place_of(patch).map(|(shell, outward)| (shell, outward * facing))
    }

    /// As `Ray::cast`, for the shells that `picks` picks. A crossing's sign is 1 on the way out.
    fn cast(
        &self,
        ray: &Ray,
        budget: &Budget,
        picks: &dyn Fn(usize) -> bool,
        visit: &mut dyn FnMut(usize, Crossing) -> bool,
    ) -> bool {
        let is_picked = |tag: Tag| self.place_of(tag.index()).is_some_and(|place| picks(place.0));
        let lid_shell = |tag: Tag| self.lid_shells[tag.index() as usize];
        ray.cast(self.tree, budget, &is_picked, &mut |tag, crossing| {
            self.place_of(tag.index()).is_none_or(|(shell, outward)| {
                visit(shell, Crossing { sign: outward * crossing.sign, ..crossing })
            })
        }) && self.lids.as_ref().is_none_or(|lids| {
            ray.cast(lids, budget, &|tag| picks(lid_shell(tag)), &mut |tag, crossing| {
                visit(lid_shell(tag), crossing)
            })
        })
    }
}

/// For each closed shell, -1 if it is a cavity and else 1. Whatever is in doubt stays solid.
pub(super) fn find_cavities(
    tree: &Tree,
    welded: &Welded,
    topology: &Topology,
    shells: &Shells,
) -> Result<Vec<i32>> {
    let closed = &shells.closed;
    let mut signs = filled(1, closed.len())?;
    if ![1, -1].iter().all(|&winding| closed.iter().any(|shell| shell.winding == winding)) {
        return Ok(signs);
    }
    let mut walls = Walls { tree, topology, shells, lids: None, lid_shells: Vec::new() };
    for (number, shell) in closed.iter().enumerate() {
        shell.lids.iter().try_for_each(|_| push(&mut walls.lid_shells, number))?;
    }
    if !walls.lid_shells.is_empty() {
        let lids = closed.iter().flat_map(|shell| shell.lids.iter().copied());
        walls.lids = Some(Tree::for_searches(lids)?);
    }
    let mut order = collected(0..closed.len())?;
    order.sort_unstable_by(|&a, &b| closed[b].volume.total_cmp(&closed[a].volume));
    let faces = (0..welded.faces.len() as u32)
        .filter_map(|face| Some([(walls.place_of(face)?.0 as u32, face)]));
    let faces = Groups::new(closed.len(), faces)?;
    let corners = |face: u32| welded.corners(&welded.faces[face as usize]);
    let mut windings = filled(0, closed.len())?;
    let mut hosts = ArrayVec::<usize, MAX_HOST_CROSSINGS>::new();

    for &number in &order[1..] {
        let (inner, mut own) = (&closed[number], faces.of(number as u32));
        let Some(first) = own.clone().next().filter(|_| inner.winding != 0 && !inner.is_covered)
        else {
            continue;
        };
        let budget = Budget::new(RAY_STEPS);
        let may_host = |shell: usize| {
            closed[shell].volume > inner.volume && closed[shell].bounds.contains(&inner.bounds)
        };
        let mut is_sure = false;
        for ray in rays(corners(first)[0], &tree.bounds, tree.diagonal) {
            hosts.drain(..).for_each(|shell| windings[shell] = 0);
            is_sure = walls.cast(&ray, &budget, &may_host, &mut |shell, crossing| {
                let has_room = hosts.try_push(shell).is_ok();
                windings[shell] += crossing.sign * i32::from(has_room);
                has_room && !crossing.is_doubtful
            });
            if is_sure || hosts.is_full() {
                break;
            }
        }
        hosts.sort_unstable();
        let crossed = || hosts.chunk_by(usize::eq).map(|same| same[0]);
        let around = || crossed().filter(|&shell| windings[shell] != 0);
        let is_in_solid = around().map(|shell| signs[shell]).sum::<i32>() > 0;
        let is_against =
            around().map(|shell| closed[shell].winding).sum::<i32>() * inner.winding < 0;
        let budget = Budget::new(RAY_STEPS + FACE_STEPS * own.len());
        let pierces = |face: u32| {
            let corners = corners(face);
            let outward = walls.place_of(face).map_or(0, |place| place.1);
            (0..3).any(|side| {
                let (start, end) = (corners[side], corners[(side + 1) % 3]);
                // Without lids, each edge is run along once in each direction.
                let is_repeat =
                    inner.lids.is_empty() && (start.to_array() < end.to_array()) == (outward > 0);
                !is_repeat && {
                    let (direction, length) = (end - start).normalize_and_length();
                    let edge = Ray { start, direction, length, graze: 1e-12 * tree.diagonal };
                    !walls.cast(&edge, &budget, &|shell| windings[shell] != 0, &mut |_, _| false)
                }
            })
        };
        if is_sure && is_in_solid && is_against && !own.any(pierces) {
            signs[number] = -1;
        }
    }
    Ok(signs)
}
