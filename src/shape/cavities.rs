//! Cavities: closed shells that lie wholly in a solid and are wound against it.

use super::ray::{Budget, Crossing, rays};
use super::shells::{Groups, Shells, Topology, Welded};
use super::sight::Ray;
use super::{Tag, Tree};
use crate::convex::{Form, Part, Primitive};
use crate::error::Result;
use crate::math::lanes::{LANES, Lanes, TINY, greatest, least, splat};
use crate::math::{Bounds, Pose, Tolerance, Vectors};
use crate::memory::{collected, filled, push};
use crate::tree::{OrientedNode, SLACK, search};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

/// A shell stays solid if a ray from it crosses more faces than this of the shells that may hold it.
const MAX_HOST_CROSSINGS: usize = 256;
/// Or if that ray opens more nodes and leaves than this, and its shell's share of `SHARED_STEPS`.
const RAY_STEPS: usize = 400;
const SHARED_STEPS: usize = 100_000;
/// Or once the searches for the walls near shells, or those from these walls, have opened
/// `SHARED_STEPS` and this many for each face of the mesh. These keep the work linear however shells
/// nest and overlap.
const FACE_STEPS: [usize; 2] = [6, 30];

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

    /// Whether any of `triangles`, which are within `bounds`, may meet a shell that `picks` picks.
    fn may_meet(
        &self,
        (triangles, bounds): (impl Iterator<Item = [DVec3; 3]>, &Bounds),
        [gathering, budget]: &[Budget; 2],
        picks: &dyn Fn(usize) -> bool,
    ) -> Result<bool> {
        let touch = Tolerance::new(bounds.diagonal(), self.tree.reach).touch;
        let room = Primitive { form: Form::Box, half: bounds.half(), radius: 0.0 }
            .at(Pose::at(bounds.centre()));
        let corners: [_; 8] = std::array::from_fn(|corner| {
            DVec3::select(three!(i => corner >> i & 1 == 0).into(), bounds.min, bounds.max)
        });
        let mut near = Vec::new();
        let mut gather = |tree: &Tree, shell_of: &dyn Fn(u32) -> Option<usize>| {
            let mut pushed = Ok(());
            any_near(tree, (&corners, DVec3::AXES), touch, gathering, &mut |slot| {
                if shell_of(tree.part_index(slot)).is_some_and(picks)
                    && tree.part(slot, None).is_within(&room, touch, touch)
                {
                    pushed = push(&mut near, tree.as_mesh().triangle(slot, tree.origin));
                }
                pushed.is_err()
            });
            pushed
        };
        gather(self.tree, &|face| Some(self.place_of(face)?.0))?;
        if let Some(lids) = &self.lids {
            gather(lids, &|lid| Some(self.lid_shells[lid as usize]))?;
        }
        if near.is_empty() || gathering.is_spent() {
            return Ok(gathering.is_spent());
        }
        // In the mesh's tree, a search from a wall would open all the slivers that share its corners.
        let inner = Tree::of_triangles(triangles)?;
        Ok(near.iter().any(|wall @ &[a, b, c]| {
            let normal = (b - a).cross(c - a).normalize_or_zero();
            any_near(&inner, (wall, [normal]), touch, budget, &mut |slot| {
                inner.part(slot, None).is_within(&Part::triangle(*wall), touch, touch)
            }) || budget.is_spent()
        }))
    }
}

/// Whether `is_sought` takes any triangle that `budget` reaches. It passes over those that one of the
/// unit `normals`, or a face of an oriented box, parts from the hull of `points` by more than `touch`.
fn any_near<const POINTS: usize, const NORMALS: usize>(
    tree: &Tree,
    (points, normals): (&[DVec3; POINTS], [DVec3; NORMALS]),
    touch: f64,
    budget: &Budget,
    is_sought: &mut dyn FnMut(u32) -> bool,
) -> bool {
    let points = points.map(|point| point - tree.origin);
    let reach = points.iter().fold(0.0, |reach, point| point.abs().element_sum().max(reach));
    let slack = (SLACK * (reach + tree.span) + touch) as f32 + TINY;
    let (points, normals) = (points.map(|it| it.as_vec3a()), normals.map(|it| it.as_vec3a()));
    let flow = with_simd!(simd => search(
        simd,
        &tree.hierarchy,
        0.0,
        #[inline(always)]
        |node, _| {
            let boxes = OrientedNode::boxes(simd, [&tree.hierarchy.oriented[node as usize]; 2], 1.0);
            let mut gaps = splat(simd, if budget.spend() { 0.0 } else { f32::INFINITY });
            for (axis, half) in boxes.axes.into_iter().zip(boxes.half.0) {
                let middle = boxes.centre.dot(axis);
                gaps = gaps.max(gap(&points, axis, [middle - half, middle + half]));
            }
            for normal in normals {
                let normal = Vectors::splat(simd, normal);
                let (middle, half) = (boxes.centre.dot(normal), boxes.reach(normal));
                gaps = gaps.max(gap(&points, normal, [middle - half, middle + half]));
            }
            gaps - slack
        },
        #[inline(always)]
        |leaf, _| {
            budget.spend();
            let (corners, mut lanes) = (tree.as_mesh().corners(simd, leaf), tree.leaf_lanes(leaf));
            for normal in normals {
                let normal = Vectors::splat(simd, normal);
                let heights = normal.along(&corners).0;
                lanes = lanes.within(gap(&points, normal, [least(heights), greatest(heights)]), slack);
            }
            if lanes.any(|lane| is_sought(leaf * LANES as u32 + lane as u32)) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(0.0)
            }
        },
    ));
    flow.is_break()
}

/// Between the shadow of `points` on an axis and another shadow.
#[inline(always)]
fn gap<S: Simd>(points: &[Vec3A], axis: Vectors<Lanes<S>>, [low, high]: [Lanes<S>; 2]) -> Lanes<S> {
    let [mut above, mut below] = [splat(axis.simd(), f32::INFINITY); 2];
    for &point in points {
        let height = Vectors::splat(axis.simd(), point).dot(axis);
        (above, below) = (above.min(height - high), below.min(low - height));
    }
    above.max(below)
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
        walls.lids = Some(Tree::of_triangles(lids)?);
    }
    let mut order = collected(0..closed.len())?;
    order.sort_unstable_by(|&a, &b| closed[b].volume.total_cmp(&closed[a].volume));
    let faces = (0..welded.faces.len() as u32)
        .filter_map(|face| Some([(walls.place_of(face)?.0 as u32, face)]));
    let faces = Groups::new(closed.len(), faces)?;
    let corners = |face: u32| welded.corners(&welded.faces[face as usize]);
    let mut windings = filled(0, closed.len())?;
    let mut hosts = ArrayVec::<usize, MAX_HOST_CROSSINGS>::new();
    let budgets = FACE_STEPS.map(|steps| Budget::new(SHARED_STEPS + steps * welded.faces.len()));

    for &number in &order[1..] {
        let (inner, own) = (&closed[number], faces.of(number as u32));
        let Some(first) = own.clone().next().filter(|_| inner.winding != 0 && !inner.is_covered)
        else {
            continue;
        };
        let budget = Budget::new(RAY_STEPS + SHARED_STEPS / closed.len());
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
        let triangles = own.map(corners).chain(inner.lids.iter().copied());
        if is_sure
            && is_in_solid
            && is_against
            && !walls
                .may_meet((triangles, &inner.bounds), &budgets, &|shell| windings[shell] != 0)?
        {
            signs[number] = -1;
        }
    }
    Ok(signs)
}
