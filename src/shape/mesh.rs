//! Triangles in leaves of eight: building them, and moving their vertices.

use super::shells::{Topology, Welded};
use super::split::TriangleSplitter;
use super::{MeshInput, Shape, Solid, Tree, fit, lane_origin, solid};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet};
use crate::memory::{bytes_of, collected, reserved};
use crate::tree::Hierarchy;
use crate::{ensure, fail};
use glam::{DVec3, Vec3};
use std::sync::{Arc, OnceLock};

/// A triangle's index in the caller's mesh, with what the inside test needs to know of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tag(u32);

impl Tag {
    const SEED: u32 = 1 << 29;

    #[inline(always)]
    pub fn new(index: u32, weight: i32, is_seed: bool) -> Self {
        Self(index | (weight << 30) as u32 | if is_seed { Self::SEED } else { 0 })
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 % Self::SEED
    }

    /// 1 if the triangle's normal points out of a solid, -1 if into one, 0 on an open shell.
    #[inline(always)]
    pub fn weight(self) -> i32 {
        self.0 as i32 >> 30
    }

    #[inline(always)]
    pub fn is_seed(self) -> bool {
        self.0 & Self::SEED != 0
    }
}

/// Spare lanes of the last leaf repeat its last triangle.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Leaf {
    /// By corner, then by coordinate.
    pub corners: [[[f32; LANES]; 3]; 3],
    pub tags: [Tag; LANES],
}

const _: () = assert!(size_of::<Leaf>() == 320);

#[derive(Debug, Default)]
pub struct Mesh {
    pub leaves: Vec<Leaf>,
    pub count: usize,
    /// The caller's own vertices by slot, kept only if the lanes round any.
    exact: Vec<[DVec3; 3]>,
    pub solid: Option<Solid>,
    pub solid_shells: usize,
    pub open_shells: usize,
    /// Worked out by the first `deform`, and shared with the trees that come of it.
    rest: OnceLock<Arc<Rest>>,
}

/// What stays the same while a mesh deforms.
#[derive(Debug)]
struct Rest {
    faces: Vec<[u32; 3]>,
    topology: Topology,
}

impl Mesh {
    #[inline(always)]
    pub fn lanes(&self, leaf: u32) -> LaneSet {
        LaneSet::first(self.count - leaf as usize * LANES)
    }

    #[inline(always)]
    pub fn tag(&self, slot: u32) -> Tag {
        self.leaves[slot as usize / LANES].tags[slot as usize % LANES]
    }

    #[inline(always)]
    pub fn triangle(&self, slot: u32, origin: DVec3) -> [DVec3; 3] {
        let slot = slot as usize;
        if let Some(exact) = self.exact.get(slot) {
            return *exact;
        }
        let (corners, lane) = (&self.leaves[slot / LANES].corners, slot % LANES);
        crate::three!(i => Vec3::new(corners[i][0][lane], corners[i][1][lane], corners[i][2][lane]).as_dvec3() + origin)
    }

    pub(super) fn bytes(&self) -> usize {
        let caps = self.solid.as_ref().and_then(|solid| solid.caps.as_ref());
        let rest = self.rest.get().map_or(0, |rest| bytes_of(&rest.faces) + rest.topology.bytes());
        bytes_of(&self.leaves)
            + bytes_of(&self.exact)
            + caps.map_or(0, |caps| caps.census().bytes)
            + rest
    }

    /// Fills the leaves with `faces` in the given order.
    fn gather(
        faces: &[[u32; 3]],
        positions: &[DVec3],
        origin: DVec3,
        order: impl Fn(usize) -> u32,
    ) -> Result<Self> {
        let count = faces.len();
        let rounded = collected(positions.iter().map(|&position| (position - origin).as_vec3()))?;
        let mut mesh = Self { leaves: reserved(count.div_ceil(LANES))?, count, ..Self::default() };
        for first in (0..count).step_by(LANES) {
            let mut leaf = Leaf::default();
            for lane in 0..LANES {
                let index = order((first + lane).min(count - 1));
                leaf.tags[lane] = Tag(index);
                for (corner, vertex) in leaf.corners.iter_mut().zip(faces[index as usize]) {
                    [corner[0][lane], corner[1][lane], corner[2][lane]] =
                        rounded[vertex as usize].to_array();
                }
            }
            mesh.leaves.push(leaf);
        }
        if positions
            .iter()
            .zip(&rounded)
            .any(|(&position, lane)| lane.as_dvec3() + origin != position)
        {
            mesh.exact =
                collected((0..count).map(|slot| {
                    faces[order(slot) as usize].map(|vertex| positions[vertex as usize])
                }))?;
        }
        Ok(mesh)
    }
}

impl Tree {
    pub fn mesh(input: &MeshInput) -> Result<Self> {
        input.check()?;
        let welded = Welded::new(input)?;
        let topology = Topology::new(&welded, input.is_surface)?;
        Self::from_welded(&welded, &topology)
    }

    pub(super) fn from_welded(welded: &Welded, topology: &Topology) -> Result<Self> {
        let origin = lane_origin(&welded.bounds);
        let mut splitter = TriangleSplitter::new(welded, origin)?;
        let (hierarchy, _) = Hierarchy::plan(welded.faces.len(), &mut splitter)?;
        let mesh =
            Mesh::gather(&welded.faces, &welded.positions, origin, |slot| splitter.triangle(slot))?;
        drop(splitter);
        Self::finish(mesh, hierarchy, None, welded, topology)
    }

    /// Fits the boxes, keeping the axes of `previous` if there is one, and finds the solids.
    fn finish(
        mesh: Mesh,
        mut hierarchy: Hierarchy,
        previous: Option<&Self>,
        welded: &Welded,
        topology: &Topology,
    ) -> Result<Self> {
        let root = fit::fit(&mut hierarchy, &mesh.leaves, previous.map(|tree| tree.root.axes))?;
        let mut tree =
            Self::new(Shape::Mesh(mesh), hierarchy, lane_origin(&welded.bounds), welded.bounds);
        tree.root = root;
        solid::classify(&mut tree, welded, topology)?;
        Ok(tree)
    }

    /// The same triangles at new vertices. Unless the surface tears or closes, this is a refit.
    pub fn deformed(&self, moved: &MeshInput) -> Result<Self> {
        let Shape::Mesh(mesh) = &self.shape else {
            return Err(fail!(Argument, "tree is not a mesh; only meshes deform"));
        };
        moved.check()?;
        ensure!(
            moved.triangle_count == mesh.count,
            Argument,
            "triangle_count is {}, but the tree has {} triangles",
            moved.triangle_count,
            mesh.count
        );
        let rest = match mesh.rest.get() {
            Some(rest) => rest.clone(),
            None => Arc::new(self.rest(mesh, moved.is_surface)?),
        };
        mesh.rest.get_or_init(|| rest.clone());
        let Some(welded) = Welded::following(&rest.faces, moved)? else { return Self::mesh(moved) };
        if !rest.topology.still_holds(&welded, moved.is_surface)? {
            return Self::mesh(moved);
        }
        let origin = lane_origin(&welded.bounds);
        let mut refitted = Mesh::gather(&welded.faces, &welded.positions, origin, |slot| {
            mesh.tag(slot as u32).index()
        })?;
        refitted.rest = rest.clone().into();
        Self::finish(refitted, self.hierarchy.try_clone()?, Some(self), &welded, &rest.topology)
    }

    fn rest(&self, mesh: &Mesh, is_surface: bool) -> Result<Rest> {
        let mut soup = crate::memory::filled([[0.0; 3]; 3], mesh.count)?;
        for slot in 0..mesh.count as u32 {
            soup[mesh.tag(slot).index() as usize] =
                mesh.triangle(slot, self.origin).map(DVec3::into);
        }
        let vertices = super::Points::packed(soup.as_flattened());
        let welded = Welded::new(&MeshInput {
            vertices,
            indices: None,
            triangle_count: mesh.count,
            is_surface,
        })?;
        Ok(Rest { topology: Topology::new(&welded, is_surface)?, faces: welded.faces.into_owned() })
    }
}
