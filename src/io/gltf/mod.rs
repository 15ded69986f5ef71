//! glTF 2 and GLB: every instance in the default scene, turned from Y up to Z up.
//!
//! The `gltf` crate is not used, since it rounds transforms to f32 and aborts when memory runs out.

mod buffers;
mod json;

use super::instances::{Graph, InstanceNode, Instanceable, affine, check_depth};
use super::mesh::{LoadedMesh, in_strip};
use super::text::decode;
use crate::error::Result;
use crate::math::Direction;
use crate::memory::push;
use crate::{ensure, fail};
use buffers::{AccessorData, Buffers, ReadFile};
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use json::{Root, Type, Whole};

/// glTF fixes Y as up and ROS fixes Z. RViz, Drake and Blender make this same quarter turn about X.
const Y_UP_TO_Z_UP: DAffine3 = DAffine3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y, DVec3::ZERO);

pub fn parse(bytes: &[u8], read_file: ReadFile) -> Result<LoadedMesh> {
    let (json, chunk) = buffers::split(bytes)?;
    let text = decode(json)?;
    let root = Root::parse(&text)?;
    let buffers = Buffers::new(&root, chunk, read_file)?;
    let mut reader = Reader { root: &root, buffers: &buffers, graph: Graph::default() };
    let top = reader.scene()?;
    reader.graph.flatten(top, Y_UP_TO_Z_UP)
}

/// The keys of its graph count the nodes, then the meshes, then the scene.
struct Reader<'a> {
    root: &'a Root<'a>,
    buffers: &'a Buffers<'a>,
    graph: Graph<Vec<LazyPrimitive<'a>>>,
}

impl<'a> Reader<'a> {
    fn scene(&mut self) -> Result<usize> {
        let Root { scene, scenes, nodes, meshes, .. } = self.root;
        let count = scenes.0.len();
        ensure!(count > 0, File, "the file has no scene to place its meshes");
        ensure!(
            scene.is_some() || count == 1,
            File,
            "the file has {count} scenes, and no \"scene\" to say which is meant"
        );
        let mut top = InstanceNode::default();
        for &child in &scenes.with("scene", scene.unwrap_or_default(), Ok)?.nodes.0 {
            let child = self.node(child, 1)?;
            self.graph.link(&mut top, child)?;
        }
        self.graph.insert(nodes.0.len() + meshes.0.len(), top)
    }

    fn node(&mut self, index: Whole, depth: usize) -> Result<usize> {
        let nodes = &self.root.nodes;
        let source = nodes.with("node", index, Ok)?;
        if self.graph.has(index.0) {
            return Ok(index.0);
        }
        check_depth(depth)?;
        let mut node = InstanceNode::default();
        for &child in &source.children.0 {
            let child = self.node(child, depth + 1)?;
            self.graph.link(&mut node, child)?;
        }
        nodes.with("node", index, |source| {
            if let Some(mesh) = source.mesh {
                check_rigid(source, self.root.meshes.with("mesh", mesh, Ok)?)?;
                let mesh = self.mesh(mesh)?;
                self.graph.link(&mut node, mesh)?;
            }
            // How a camera or a lamp is placed does not matter.
            if node.has_faces() {
                node.transform = transform(source)?;
            }
            Ok(())
        })?;
        self.graph.insert(index.0, node)
    }

    fn mesh(&mut self, index: Whole) -> Result<usize> {
        let key = self.root.nodes.0.len() + index.0;
        if self.graph.has(key) {
            return Ok(key);
        }
        let node = self.root.meshes.with("mesh", index, |mesh| {
            let mut primitives = Vec::new();
            for primitive in &mesh.primitives.0 {
                if let Some(primitive) = LazyPrimitive::new(primitive, index, self.buffers)? {
                    push(&mut primitives, primitive)?;
                }
            }
            InstanceNode::of(primitives)
        })?;
        self.graph.insert(key, node)
    }
}

/// Refuses what would draw a node's mesh anywhere but where its transform puts it.
fn check_rigid(node: &json::Node, mesh: &json::Mesh) -> Result<()> {
    ensure!(node.skin.is_none(), File, "a skin cannot be read; export the mesh without skinning");
    ensure!(
        !node.weights.unwrap_or(mesh.weights).morphs,
        File,
        "morph targets with a weight cannot be read; apply them to the mesh"
    );
    ensure!(
        node.extensions.as_ref().is_none_or(|extensions| extensions.instancing.is_none()),
        File,
        "EXT_mesh_gpu_instancing cannot be read; export the instances as nodes"
    );
    Ok(())
}

fn transform(node: &json::Node) -> Result<DAffine3> {
    let rotation = node.rotation.map_or(DVec4::W, DVec4::from).direction();
    let rotation = DQuat::from_vec4(rotation.ok_or_else(|| fail!(File, "the rotation is zero"))?);
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    let parts = DAffine3::from_scale_rotation_translation(scale, rotation, node.translation.into());
    let matrix = affine(node.matrix.as_ref().map_or(DMat4::IDENTITY, DMat4::from_cols_array))?;
    ensure!(
        parts == DAffine3::IDENTITY || matrix == DAffine3::IDENTITY,
        File,
        "it has both a matrix and a translation, rotation or scale"
    );
    Ok(matrix * parts)
}

/// Read only when it is placed, and only at the vertices that it uses: many may share an accessor.
struct LazyPrimitive<'a> {
    mesh: usize,
    positions: AccessorData<'a>,
    indices: Option<AccessorData<'a>>,
    triangles: usize,
    /// Where a triangle's corners are among the indices.
    places: fn(usize) -> [usize; 3],
}

impl<'a> LazyPrimitive<'a> {
    /// `None` if it draws no triangle.
    fn new(source: &json::Primitive, mesh: Whole, buffers: &'a Buffers) -> Result<Option<Self>> {
        // OpenGL's codes. Those below are points and lines.
        const TRIANGLES: usize = 4;
        const STRIP: usize = 5;
        const FAN: usize = 6;
        let mode = source.mode.map_or(TRIANGLES, |mode| mode.0);
        if mode < TRIANGLES {
            return Ok(None);
        }
        let positions = source.attributes.position;
        let positions = positions.ok_or_else(|| fail!(File, "triangles have no POSITION"))?;
        let positions = buffers.accessor(positions, Type::Vec3)?;
        let indices = source.indices.map(|it| buffers.accessor(it, Type::Scalar)).transpose()?;
        let corners = indices.as_ref().unwrap_or(&positions).count;
        let (triangles, places): (_, fn(usize) -> [usize; 3]) = match mode {
            TRIANGLES => {
                ensure!(corners % 3 == 0, File, "{corners} corners do not make whole triangles");
                (corners / 3, |triangle| [0, 1, 2].map(|corner| 3 * triangle + corner))
            }
            STRIP => (corners.saturating_sub(2), in_strip),
            FAN => (corners.saturating_sub(2), |triangle| [0, triangle + 1, triangle + 2]),
            _ => return Err(fail!(File, "{mode} is not a mode of primitive")),
        };
        Ok((triangles > 0).then_some(Self { mesh: mesh.0, positions, indices, triangles, places }))
    }

    fn corner(&self, place: usize) -> Result<DVec3> {
        let Self { mesh, positions, indices, .. } = self;
        let index = indices.as_ref().map_or(place, |indices| indices.get(place, 0) as usize);
        let count = positions.count;
        ensure!(index < count, File, "mesh {mesh}: a face uses vertex {index} of only {count}");
        let corner = DVec3::from([0, 1, 2].map(|axis| positions.get(index, axis)));
        ensure!(corner.is_finite(), File, "mesh {mesh}: vertex {index} is not finite: {corner}");
        Ok(corner)
    }
}

impl Instanceable for Vec<LazyPrimitive<'_>> {
    fn counts(&self) -> (usize, usize) {
        let triangles = self.iter().fold(0, |sum, it| it.triangles.saturating_add(sum));
        (triangles.saturating_mul(3), triangles)
    }

    fn append_to(&self, whole: &mut LoadedMesh) -> Result<()> {
        for primitive in self {
            for places in (0..primitive.triangles).map(primitive.places) {
                let mut corners = [0; 3];
                for (corner, place) in corners.iter_mut().zip(places) {
                    *corner = whole.add_vertex(primitive.corner(place)?)?;
                }
                whole.add_triangle(corners)?;
            }
        }
        Ok(())
    }
}
