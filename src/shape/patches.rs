//! A mesh's triangles, halved again and again, with the convex hull of each share (after Ehmann and
//! Lin, 2001). Hulls fit a curved surface far closer than boxes do, and cost far more to make.

use super::{Mesh, Shape, Tree};
use crate::convex::{Core, Goal, Polytope, separate};
use crate::error::Result;
use crate::math::lanes::{LANES, Lanes, greatest};
use crate::math::{Aabb, Vectors};
use crate::memory::{bytes_of, collected, filled, make_room, push, reserved};
use crate::tree::{Aabbs, SLACK, search};
use crate::{three, with_simd};
use fearless_simd::prelude::*;
use glam::{DMat3, DVec3, UVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::ControlFlow;

/// More halvings gain little on real links, and each takes about 30 bytes a triangle.
const LEVELS: u32 = 8;
/// A finer mesh gets no patches, which would take about 100 MB.
const MOST_FACES: usize = 1 << 18;
/// A patch of no more triangles is not halved.
const FEWEST_FACES: usize = 4;
/// A search through more triangles than this, one by one, is slower than a descent.
const MOST_LISTED: usize = 32;
/// The places at which a patch may be cut, along each axis.
const BINS: usize = 16;

#[derive(Debug)]
pub struct Patch {
    pub hull: Polytope,
    /// Its halves, or its triangles, or nothing if those are many.
    pub pieces: SmallVec<[Subpatch; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Subpatch {
    /// By its place among the mesh's.
    Patch(u32),
    /// By its slot.
    Triangle(u32),
}

/// A triangle's vertices, and its box on the axes of the mesh's own.
#[derive(Clone, Copy)]
struct BoxedTriangle {
    slot: u32,
    vertices: [u32; 3],
    bounds: Aabb,
}

struct PatchBuilder {
    positions: Vec<DVec3>,
    axes: DMat3,
    patches: Vec<Patch>,
    /// For each vertex, one more than the place of the last patch to take it.
    taken: Vec<u32>,
}

impl Tree {
    /// Makes distances between this and others like it quicker. It is worth it for a robot's links.
    pub fn add_patches(&self) -> Result<()> {
        match &self.shape {
            Shape::Mesh(mesh) if mesh.field.is_some() || mesh.count > MOST_FACES => {}
            Shape::Mesh(mesh) if mesh.patches.get().is_none() => {
                let patches = PatchBuilder::patches(self, mesh)?;
                mesh.patches.get_or_init(|| patches);
            }
            Shape::Group(group) => group.members.iter().try_for_each(|it| it.tree.add_patches())?,
            _ => {}
        }
        Ok(())
    }

    /// Halves come before their patch, so the whole mesh is last. Most trees have none.
    #[inline(always)]
    fn patches(&self) -> &[Patch] {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.patches.get().map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    #[inline(always)]
    pub fn whole_piece(&self) -> Option<Subpatch> {
        Some(Subpatch::Patch(self.patches().len().checked_sub(1)? as u32))
    }

    #[inline(always)]
    pub fn patch(&self, place: u32) -> &Patch {
        &self.patches()[place as usize]
    }

    /// The hull of a mesh that is convex or has patches.
    #[inline(always)]
    pub(super) fn polytope(&self) -> Option<&Polytope> {
        self.convex().map(|mesh| &mesh.hull).or_else(|| Some(&self.patches().last()?.hull))
    }

    /// A triangle within `accuracy` of a point. It may miss one. A primitive is taken to be there.
    pub fn slot_at(&self, point: DVec3, accuracy: f64) -> Option<u32> {
        let Shape::Mesh(mesh) = &self.shape else {
            return (self.hierarchy.height == 0).then_some(0);
        };
        let (rough, mut found) = ((point - self.origin).as_vec3a(), None);
        let (slack, scale) = (SLACK * self.span + accuracy, 1.0 / self.span as f32);
        let goal = Goal::decide(accuracy, accuracy);
        let _ = with_simd!(simd => {
            let around = Aabbs::splat(simd, Aabb::point(rough).grown(slack));
            search(
                simd,
                &self.hierarchy,
                0.0,
                #[inline(always)]
                |_, boxes| greatest((boxes.min - around.max).max(around.min - boxes.max).0),
                #[inline(always)]
                |leaf, _| {
                    let corners = mesh.corners(simd, leaf);
                    let corners = three!(i => (corners[i] - Vectors::splat(simd, rough)) * scale);
                    for lane in mesh.lanes(leaf).within(off_origin(&corners, slack as f32 * scale), 0.0) {
                        let slot = leaf * LANES as u32 + lane as u32;
                        let triangle = Core::Triangle(mesh.triangle(slot, self.origin));
                        if separate(&triangle, &point, point - triangle.centre(), goal).distance <= accuracy {
                            found = Some(slot);
                            return ControlFlow::Break(());
                        }
                    }
                    ControlFlow::Continue(0.0)
                },
            )
        });
        found
    }
}

/// Positive where the origin is more than about `slack` off a triangle's plane, or beyond an edge.
#[inline(always)]
fn off_origin<S: Simd>(corners: &[Vectors<Lanes<S>>; 3], slack: f32) -> Lanes<S> {
    let edges = three!(i => corners[(i + 1) % 3] - corners[i]);
    let normal = edges[0].cross(edges[1]).unit();
    let beyond = three!(i => edges[i].cross(corners[i]).dot(normal) - edges[i].length() * slack);
    greatest(beyond).max(normal.dot(corners[0]).abs() - slack)
}

pub(super) fn patch_bytes(patches: &Vec<Patch>) -> usize {
    bytes_of(patches) + patches.iter().map(|patch| patch.hull.bytes()).sum::<usize>()
}

impl PatchBuilder {
    /// None if some patch has no hull.
    fn patches(tree: &Tree, mesh: &Mesh) -> Result<Vec<Patch>> {
        let axes = DMat3::from_cols_array(&tree.root.axes.to_cols_array().map(f64::from));
        let (mut positions, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut faces = reserved(mesh.count)?;
        numbers.try_reserve(mesh.count)?;
        for slot in 0..mesh.count as u32 {
            let corners = mesh.triangle(slot, tree.origin);
            numbers.try_reserve(3)?;
            positions.try_reserve(3)?;
            let vertices = corners.map(|corner| {
                *numbers.entry(corner.to_array().map(f64::to_bits)).or_insert_with(|| {
                    positions.push(corner);
                    positions.len() as u32 - 1
                })
            });
            let local = |corner| axes.transpose_mul_vec3(corner - tree.centre) / tree.diagonal;
            let bounds = Aabb::around(corners.map(|it| Aabb::point(local(it).as_vec3a())));
            faces.push(BoxedTriangle { slot, vertices, bounds });
        }
        let taken = filled(0, positions.len())?;
        let mut builder = Self { positions, axes, patches: Vec::new(), taken };
        let is_whole = builder.add(&mut faces, LEVELS)?.is_some();
        if is_whole { collected(builder.patches.into_iter()) } else { Ok(Vec::new()) }
    }

    /// Adds the patch of some faces after its halves, and gives the vertices that may be on its hull.
    fn add(&mut self, faces: &mut [BoxedTriangle], levels: u32) -> Result<Option<Vec<u32>>> {
        let (mut vertices, mut pieces) = (Vec::new(), SmallVec::new());
        if let Some(cut) =
            (levels > 0 && faces.len() > FEWEST_FACES).then(|| halve(faces)).flatten()
        {
            for half in <[_; 2]>::from(faces.split_at_mut(cut)) {
                let Some(more) = self.add(half, levels - 1)? else { return Ok(None) };
                vertices.try_reserve(more.len())?;
                vertices.extend(more);
                pieces.push(Subpatch::Patch(self.patches.len() as u32 - 1));
            }
        } else {
            vertices.try_reserve(3 * faces.len())?;
            vertices.extend(faces.iter().flat_map(|face| face.vertices));
            if faces.len() <= MOST_LISTED {
                make_room(&mut pieces, faces.len())?;
                pieces.extend(faces.iter().map(|face| Subpatch::Triangle(face.slot)));
            }
        }
        let mark = self.patches.len() as u32 + 1;
        vertices
            .retain(|&vertex| std::mem::replace(&mut self.taken[vertex as usize], mark) != mark);
        let points = collected(vertices.iter().map(|&vertex| self.positions[vertex as usize]))?;
        let centre = points.iter().sum::<DVec3>() / points.len() as f64;
        let Some(hull) = Polytope::new(&points, centre, self.axes)? else { return Ok(None) };
        let mut may_be_farthest = hull.may_be_farthest()?.into_iter();
        vertices.retain(|_| may_be_farthest.next() == Some(true));
        push(&mut self.patches, Patch { hull, pieces })?;
        Ok(Some(vertices))
    }
}

/// Puts the faces on two sides by the surface area heuristic (MacDonald and Booth, 1990), and gives the
/// count of the first.
fn halve(faces: &mut [BoxedTriangle]) -> Option<usize> {
    let middles = Aabb::around(faces.iter().map(|face| Aabb::point(face.bounds.centre())));
    let scale = BINS as f32 / middles.size();
    let bins = |face: &BoxedTriangle| {
        ((face.bounds.centre() - middles.min) * scale).as_uvec3().min(UVec3::splat(BINS as u32 - 1))
    };
    let mut boxes = [[(Aabb::EMPTY, 0.0); BINS]; 3];
    for face in faces.iter() {
        for (boxes, bin) in boxes.iter_mut().zip(bins(face).to_array()) {
            boxes[bin as usize] =
                (boxes[bin as usize].0.union(face.bounds), boxes[bin as usize].1 + 1.0);
        }
    }
    let costs = (0..3).flat_map(|axis| {
        let below = running_costs(boxes[axis].iter());
        let above = running_costs(boxes[axis].iter().rev());
        let sides = (1..BINS).map(move |bin| (below[bin - 1], above[BINS - 1 - bin], bin));
        // A side with no area may be one point, which has no hull.
        sides.filter(|it| it.0 > 0.0 && it.1 > 0.0).map(move |(a, b, bin)| (a + b, axis, bin))
    });
    let (_, axis, bin) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut cut = 0;
    for place in 0..faces.len() {
        if (bins(&faces[place])[axis] as usize) < bin {
            faces.swap(cut, place);
            cut += 1;
        }
    }
    Some(cut)
}

/// For each bin, the area times the count of it and of those before it.
fn running_costs<'a>(bins: impl Iterator<Item = &'a (Aabb, f32)>) -> [f32; BINS] {
    let (mut costs, mut around, mut count) = ([0.0; BINS], Aabb::EMPTY, 0.0);
    for (cost, bin) in costs.iter_mut().zip(bins) {
        (around, count) = (around.union(bin.0), count + bin.1);
        *cost = around.size().dot(around.size().yzx()) * count;
    }
    costs
}
