//! The scene graph of COLLADA and glTF. Each node is read once and sized before any instance is
//! made, so that a small file which multiplies into a huge mesh is refused at once.

use super::mesh::{LoadedMesh, check_size};
use crate::ensure;
use crate::error::Result;
use crate::memory::push;
use glam::{DAffine3, DMat4, DVec4};
use std::collections::HashMap;

/// Nodes and geometries, each counted as often as it is instanced.
pub const MAX_INSTANCES: usize = 1_000_000;
/// Bounds the recursion over nodes.
pub const MAX_NODE_DEPTH: usize = 256;

pub trait Instanceable {
    /// How many vertices and triangles `append_to` adds.
    fn counts(&self) -> (usize, usize);
    /// `whole` has room for them.
    fn append_to(&self, whole: &mut LoadedMesh) -> Result<()>;
}

impl Instanceable for LoadedMesh {
    fn counts(&self) -> (usize, usize) {
        (self.vertices.len(), self.triangles.len())
    }

    fn append_to(&self, whole: &mut LoadedMesh) -> Result<()> {
        let first = whole.vertices.len() as u32;
        whole.vertices.extend(&self.vertices);
        whole.triangles.extend(self.triangles.iter().map(|corners| corners.map(|it| first + it)));
        Ok(())
    }
}

/// Nodes by a key that the reader picks.
#[derive(Default)]
pub struct Graph<G>(HashMap<usize, InstanceNode<G>>);

#[derive(Default)]
pub struct InstanceNode<G> {
    pub transform: DAffine3,
    geometry: G,
    children: Vec<usize>,
    size: Size,
}

/// With everything below a node.
#[derive(Clone, Copy, Default)]
struct Size {
    vertices: usize,
    triangles: usize,
    instances: usize,
    height: usize,
}

impl<G: Instanceable> InstanceNode<G> {
    pub fn of(geometry: G) -> Result<Self> {
        let (vertices, triangles) = geometry.counts();
        check_size(vertices, triangles)?;
        let size = Size { vertices, triangles, ..Size::default() };
        Ok(Self { transform: DAffine3::IDENTITY, geometry, children: Vec::new(), size })
    }

    pub fn has_faces(&self) -> bool {
        self.size.triangles > 0
    }
}

impl<G: Instanceable> Graph<G> {
    pub fn has(&self, key: usize) -> bool {
        self.0.contains_key(&key)
    }

    /// Returns the key.
    pub fn insert(&mut self, key: usize, node: InstanceNode<G>) -> Result<usize> {
        self.0.try_reserve(1)?;
        self.0.insert(key, node);
        Ok(key)
    }

    /// Hangs an instance of `child` from `parent`, if it has any faces.
    pub fn link(&self, parent: &mut InstanceNode<G>, child: usize) -> Result<()> {
        if !self.0[&child].has_faces() {
            return Ok(());
        }
        let (size, below) = (&mut parent.size, self.0[&child].size);
        size.vertices += below.vertices;
        size.triangles += below.triangles;
        size.instances += below.instances + 1;
        size.height = size.height.max(below.height + 1);
        ensure!(
            size.instances <= MAX_INSTANCES,
            Limit,
            "more than the limit of {MAX_INSTANCES} instances"
        );
        check_depth(size.height)?;
        check_size(size.vertices, size.triangles)?;
        push(&mut parent.children, child)
    }

    /// Every instance below `top`, as one mesh.
    pub fn flatten(&self, top: usize, transform: DAffine3) -> Result<LoadedMesh> {
        let size = self.0[&top].size;
        let mut mesh = LoadedMesh::with_capacity(size.vertices, size.triangles)?;
        self.place(top, transform, &mut mesh)?;
        ensure!(
            mesh.vertices.as_flattened().iter().all(|value| value.is_finite()),
            File,
            "the transforms take a vertex to infinity"
        );
        Ok(mesh)
    }

    fn place(&self, key: usize, parent: DAffine3, whole: &mut LoadedMesh) -> Result<()> {
        let InstanceNode { transform, geometry, children, .. } = &self.0[&key];
        let transform = parent * *transform;
        let (vertices, triangles) = whole.counts();
        geometry.append_to(whole)?;
        for vertex in &mut whole.vertices[vertices..] {
            *vertex = transform.transform_point3((*vertex).into()).into();
        }
        // A mirrored instance keeps its outside, or it would be a cavity in a shell around it.
        if transform.matrix3.determinant() < 0.0 {
            whole.triangles[triangles..].iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        children.iter().try_for_each(|&child| self.place(child, transform, whole))
    }
}

pub fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_NODE_DEPTH,
        Limit,
        "a node instances itself, or nodes nest past the limit of {MAX_NODE_DEPTH}"
    );
    Ok(())
}

pub fn affine(matrix: DMat4) -> Result<DAffine3> {
    let last = matrix.row(3);
    // Exporters write what an inverse in single precision left there.
    ensure!(last.abs_diff_eq(DVec4::W, 1e-5), File, "the last row is {last}, not 0 0 0 1");
    Ok(DAffine3::from_mat4(matrix))
}
