//! Triangles in leaves of eight: building them, and moving their vertices.

use super::classify::classify;
use super::field::{Field, Grid};
use super::leaf::{Axis, Leaf, Tag, Vertices, picked};
use super::patches::{Patch, patch_bytes};
use super::shells::{Topology, Welded};
use super::split::TriangleSplitter;
use super::{ConvexMesh, MeshInput, Shape, Solid, Tree, fit, lane_origin};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, Lanes, by_coordinate, load};
use crate::math::{Aabb, Bounds, Vectors};
use crate::memory::{bytes_of, collected, reserved};
use crate::tree::{Aabbs, BoxList, Hierarchy};
use crate::{ensure, fail, three, with_simd};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec4};
use std::sync::{Arc, OnceLock};

#[derive(Debug, Default)]
pub struct Mesh {
    /// Empty for a height field.
    pub(super) leaves: Vec<Leaf>,
    pub(super) field: Option<Box<Field>>,
    pub count: usize,
    /// The caller's own vertices by slot, kept only if the lanes round any.
    exact: Vec<[DVec3; 3]>,
    pub solid: Option<Solid>,
    pub(super) convex: Option<Box<ConvexMesh>>,
    pub(super) patches: OnceLock<Vec<Patch>>,
    /// The slots of the seeds, if there are a few. Among many, the nodes' marks find them.
    pub seeds: Option<BoxList>,
    pub solid_shells: usize,
    pub open_shells: usize,
    /// Worked out by the first `deform`, and shared with the trees that come of it.
    rest: OnceLock<Arc<Rest>>,
}

/// What stays the same while a mesh deforms.
#[derive(Debug)]
struct Rest {
    faces: Vec<[u32; 3]>,
    first_corners: Vec<u32>,
    topology: Topology,
}

impl Mesh {
    /// What stands for the leaves that are not stored.
    #[cold]
    fn field(&self) -> &Field {
        self.field.as_deref().expect("only a height field has slots past its leaves")
    }

    #[inline(always)]
    pub fn lanes(&self, leaf: u32) -> LaneSet {
        LaneSet::first(self.count - leaf as usize * LANES)
    }

    /// A leaf's triangles.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, leaf: u32) -> [Vectors<Lanes<S>>; 3] {
        match self.leaves.get(leaf as usize) {
            Some(stored) => stored.triangles(simd),
            None => self.field().leaf(leaf).triangles(simd),
        }
    }

    #[inline(always)]
    pub fn tag(&self, slot: u32) -> Tag {
        match self.leaves.get(slot as usize / LANES) {
            Some(stored) => stored.tags[slot as usize % LANES],
            None => self.field().tag(slot),
        }
    }

    /// `corners` with their coordinates in the order of `axes`.
    #[inline(always)]
    pub(super) fn corners_by<S: Simd>(
        &self,
        simd: S,
        leaf: u32,
        axes: &[Axis; 3],
    ) -> [Vectors<Lanes<S>>; 3] {
        let made;
        let Leaf { corners, .. } = match self.leaves.get(leaf as usize) {
            Some(stored) => stored,
            None => {
                made = self.field().leaf(leaf);
                &made
            }
        };
        three!(i => Vectors(three!(j => load(simd, &corners[i][axes[j] as usize]))))
    }

    #[inline(always)]
    pub fn triangle(&self, slot: u32, origin: DVec3) -> [DVec3; 3] {
        self.triangle_by(slot, &origin, &[Axis::X, Axis::Y, Axis::Z])
    }

    /// With its coordinates in the order of `axes`.
    #[inline(always)]
    pub(super) fn triangle_by(&self, slot: u32, origin: &DVec3, axes: &[Axis; 3]) -> [DVec3; 3] {
        let slot = slot as usize;
        if let Some(exact) = self.exact.get(slot) {
            return three!(i => picked(&exact[i], axes));
        }
        let Some(Leaf { corners, .. }) = self.leaves.get(slot / LANES) else {
            let made = self.field().triangle(slot as u32);
            return three!(i => picked(&made[i], axes));
        };
        let (lane, origin) = (slot % LANES, picked(origin, axes));
        three!(i => Vec3::from(three!(j => corners[i][axes[j] as usize][lane])).as_dvec3() + origin)
    }

    pub(super) fn bytes(&self) -> usize {
        let rest = self.rest.get().map_or(0, |rest| {
            bytes_of(&rest.faces) + bytes_of(&rest.first_corners) + rest.topology.bytes()
        });
        bytes_of(&self.leaves)
            + self.field.as_ref().map_or(0, |field| field.bytes())
            + bytes_of(&self.exact)
            + self.solid.as_ref().map_or(0, Solid::bytes)
            + rest
            + self.patches.get().map_or(0, patch_bytes)
            + self.convex.as_ref().map_or(0, |convex| convex.bytes())
            + self.seeds.as_ref().map_or(0, BoxList::bytes)
    }

    /// The leaves, and nodes with no boxes yet.
    fn sorted(welded: &Welded) -> Result<(Self, Hierarchy)> {
        let vertices = Vertices::new(welded)?;
        let mut splitter = TriangleSplitter::new(&welded.faces, &vertices)?;
        let (hierarchy, _) = Hierarchy::plan(welded.faces.len(), &mut splitter)?;
        let order = splitter.into_order()?;
        let tags = order.as_chunks().0;
        Ok((Self::gather(welded, vertices, |leaf| tags[leaf].map(Tag))?, hierarchy))
    }

    /// Fills each slot with the face that its tag names. `tags` gives a leaf's.
    fn gather(
        welded: &Welded,
        vertices: Vertices,
        tags: impl Fn(usize) -> [Tag; LANES],
    ) -> Result<Self> {
        let (faces, count) = (&welded.faces[..], welded.faces.len());
        let mut leaves = reserved(count.div_ceil(LANES))?;
        with_simd!(simd => for leaf in 0..count.div_ceil(LANES) {
            let mut tags = tags(leaf);
            if let Some([last, spare @ ..]) = tags.get_mut(count - 1 - leaf * LANES..) {
                spare.fill(*last);
            }
            let mut corners = [[Vec4::ZERO; LANES]; 3];
            for lane in 0..LANES {
                let triangle = vertices.corners(&faces[tags[lane].index() as usize]);
                three!(i => corners[i][lane] = bytemuck::cast(triangle[i]));
            }
            let corners = three!(i => by_coordinate(simd, &corners[i]));
            leaves.push(Leaf { corners: three!(i => three!(j => corners[i][j].to_array())), tags });
        });
        let mut mesh = Self { leaves, count, ..Self::default() };
        if !vertices.is_exact {
            let exact = (0..count)
                .map(|slot| welded.corners(&faces[mesh.tag(slot as u32).index() as usize]));
            mesh.exact = collected(exact)?;
        }
        Ok(mesh)
    }
}

impl Tree {
    pub fn mesh(input: &MeshInput) -> Result<Self> {
        let welded = Welded::new(&input.checked()?)?;
        let topology = Topology::new(&welded, input.is_surface)?;
        let mut tree = Self::bare_mesh(&welded)?;
        classify(&mut tree, &welded, &topology)?;
        tree.with_convex(&welded)
    }

    /// `heights` are as many as `Grid::checked_count` gave.
    pub fn height_field(heights: &[f64], grid: Grid) -> Result<Self> {
        let (field, hierarchy, bounds) = Field::new(heights, grid)?;
        let mesh = Mesh {
            count: field.triangle_count(),
            field: Some(field.into()),
            solid: Some(Solid::within(bounds)),
            solid_shells: 1,
            ..Mesh::default()
        };
        let tree = Self::new(Shape::Mesh(mesh), hierarchy, lane_origin(&bounds), bounds);
        Ok(Self {
            smallest_piece: 2.0 * tree.bounds.half().max_element(),
            is_one_piece: true,
            ..tree
        })
    }

    /// A tree with neither welds nor shells.
    pub(super) fn of_triangles(triangles: impl Iterator<Item = [DVec3; 3]>) -> Result<Self> {
        Self::bare_mesh(&Welded::of_soup(triangles)?)
    }

    /// Likewise with no oriented boxes, so only for rays and for searches about a point.
    pub(super) fn for_searches(triangles: impl Iterator<Item = [DVec3; 3]>) -> Result<Self> {
        let soup = Welded::of_soup(triangles)?;
        let (mesh, mut hierarchy) = Mesh::sorted(&soup)?;
        hierarchy.fit_seeded(&mut |node| {
            with_simd!(simd => {
                let mut boxes = [Aabbs::splat(simd, Aabb::EMPTY); LANES];
                for lane in node.children {
                    let [a, b, c] = mesh.leaves[node.first as usize + lane].triangles(simd);
                    boxes[lane] = Aabbs::point(a).with(b).with(c);
                }
                node.set_lanes(Aabbs::reduce_each(&boxes))
            })
        });
        Ok(Self::new(Shape::Mesh(mesh), hierarchy, lane_origin(&soup.bounds), soup.bounds))
    }

    /// Triangles and boxes, with no solids or seeds yet.
    pub(super) fn bare_mesh(welded: &Welded) -> Result<Self> {
        let (mesh, hierarchy) = Mesh::sorted(welded)?;
        Self::fitted(mesh, hierarchy, None, welded.bounds)
    }

    /// Fits the boxes, keeping the axes of `previous` if there is one.
    fn fitted(
        mesh: Mesh,
        mut hierarchy: Hierarchy,
        previous: Option<&Self>,
        bounds: Bounds,
    ) -> Result<Self> {
        let root = fit::fit(&mut hierarchy, &mesh.leaves, previous.map(|tree| tree.root.axes))?;
        Ok(Self::new(Shape::Mesh(mesh), hierarchy, lane_origin(&bounds), bounds)
            .with_root(root, 0.0))
    }

    /// The same triangles at new vertices. Unless the surface tears or closes, this is a refit.
    pub fn deformed(&self, moved: &MeshInput) -> Result<Self> {
        let Shape::Mesh(mesh @ Mesh { field: None, .. }) = &self.shape else {
            return Err(fail!(Argument, "tree is not a mesh; only meshes deform"));
        };
        let moved = &moved.checked()?;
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
        let Some(welded) = Welded::following(&rest.faces, &rest.first_corners, moved)? else {
            return Self::mesh(moved);
        };
        if !rest.topology.still_holds(&welded, moved.is_surface)? {
            return Self::mesh(moved);
        }
        let vertices = Vertices::new(&welded)?;
        let mut refitted = Mesh::gather(&welded, vertices, |leaf| mesh.leaves[leaf].tags)?;
        refitted.rest = rest.clone().into();
        let mut tree =
            Self::fitted(refitted, self.hierarchy.try_clone()?, Some(self), welded.bounds)?;
        classify(&mut tree, &welded, &rest.topology)?;
        tree.with_convex(&welded)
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
        Ok(Rest {
            first_corners: welded.first_corners()?,
            topology: Topology::new(&welded, is_surface)?,
            faces: welded.faces.into_owned(),
        })
    }
}
