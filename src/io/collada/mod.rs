//! COLLADA: every instance in the visual scene, in metres. The up axis is ignored, as in ROS.

mod geometry;

use super::mesh::{Mesh, check_size};
use super::text::{number, numbers, vector};
use super::xml::{self, Document, Element, Ids, MAX_DEPTH};
use crate::error::Result;
use crate::memory::push;
use crate::{ensure, fail};
use glam::{DAffine3, DMat4, DVec3, DVec4};
use std::collections::HashMap;

/// Nodes and geometries, each counted as often as it is instanced.
pub const MAX_INSTANCES: usize = 1_000_000;

pub fn parse(bytes: &[u8]) -> Result<Mesh> {
    let text = xml::decode(bytes)?;
    let document = Document::parse(&text)?;
    let root = document.root("COLLADA")?;
    let is_target =
        |element: &Element| matches!(element.name(), "visual_scene" | "node" | "geometry");
    let ids = Ids::new(root.descendants().filter(is_target))?;
    let scene = root.child("scene")?.child("instance_visual_scene")?;
    let scene = ids.follow(scene, "url", "visual_scene")?;

    let mut graph = Graph { ids, nodes: Vec::new(), known: HashMap::new() };
    let top = graph.read(scene, 0)?;
    let size = graph.nodes[top].size;
    let mut mesh = Mesh::with_capacity(size.vertices, size.triangles)?;
    graph.place(top, DAffine3::from_scale(DVec3::splat(metres_per_unit(root)?)), &mut mesh);
    ensure!(
        mesh.vertices.as_flattened().iter().all(|value| value.is_finite()),
        File,
        "the transforms take a vertex to infinity"
    );
    Ok(mesh)
}

fn metres_per_unit(root: Element) -> Result<f64> {
    let Some(unit) = root.find("asset").and_then(|asset| asset.find("unit")) else {
        return Ok(1.0);
    };
    unit.parsed("meter", Some(1.0), |word| {
        let metres = number(word)?;
        ensure!(metres > 0.0, File, "{metres} is not a length");
        Ok(metres)
    })
}

/// Each element is read once and sized before any instance is made, so that a small file which
/// multiplies into a huge mesh is refused at once.
struct Graph<'a> {
    ids: Ids<'a>,
    nodes: Vec<Node>,
    /// From an element's index to its node.
    known: HashMap<usize, usize>,
}

#[derive(Default)]
struct Node {
    transform: DAffine3,
    mesh: Mesh,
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

impl Size {
    fn add(&mut self, child: Self) -> Result<()> {
        self.vertices += child.vertices;
        self.triangles += child.triangles;
        self.instances += child.instances + 1;
        self.height = self.height.max(child.height + 1);
        ensure!(
            self.instances <= MAX_INSTANCES,
            Limit,
            "more than the limit of {MAX_INSTANCES} instances"
        );
        check_depth(self.height)?;
        check_size(self.vertices, self.triangles)
    }
}

fn check_depth(depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_DEPTH,
        Limit,
        "a node instances itself, or nodes nest past the limit of {MAX_DEPTH}"
    );
    Ok(())
}

impl<'a> Graph<'a> {
    fn read(&mut self, element: Element<'a>, depth: usize) -> Result<usize> {
        if let Some(&node) = self.known.get(&element.index) {
            return Ok(node);
        }
        element.check(|| check_depth(depth))?;
        let mut node = Node::default();
        if element.name() == "geometry" {
            node.mesh = geometry::read(element)?;
            node.size.vertices = node.mesh.vertices.len();
            node.size.triangles = node.mesh.triangles.len();
        }
        for child in element.children() {
            let target = match child.name() {
                "node" => child,
                "instance_node" => self.ids.follow(child, "url", "node")?,
                "instance_geometry" => self.ids.follow(child, "url", "geometry")?,
                "instance_controller" => {
                    let advice = "export the mesh without skinning or morphing";
                    return Err(child.blame(fail!(File, "controllers cannot be read; {advice}")));
                }
                _ => continue,
            };
            let target = self.read(target, depth + 1)?;
            if self.nodes[target].size.triangles > 0 {
                child.check(|| node.size.add(self.nodes[target].size))?;
                push(&mut node.children, target)?;
            }
        }
        // How a camera or a lamp is placed does not matter.
        if !node.children.is_empty() {
            for child in element.children() {
                node.transform *= child.check(|| transform(child))?;
            }
        }
        self.known.try_reserve(1)?;
        self.known.insert(element.index, self.nodes.len());
        push(&mut self.nodes, node)?;
        Ok(self.nodes.len() - 1)
    }

    fn place(&self, node: usize, parent: DAffine3, whole: &mut Mesh) {
        let Node { transform, mesh, children, .. } = &self.nodes[node];
        let transform = parent * *transform;
        let first = whole.vertices.len() as u32;
        // A mirrored instance keeps its outside, or it would be a cavity in a shell around it.
        let order = if transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        whole.vertices.extend(
            mesh.vertices.iter().map(|&at| transform.transform_point3(at.into()).to_array()),
        );
        whole
            .triangles
            .extend(mesh.triangles.iter().map(|corners| order.map(|i| first + corners[i])));
        for &child in children {
            self.place(child, transform, whole);
        }
    }
}

fn transform(element: Element) -> Result<DAffine3> {
    Ok(match element.name() {
        "matrix" => {
            let matrix = DMat4::from_cols_array(&numbers(element.words())?).transpose();
            let last = matrix.row(3);
            ensure!(last.abs_diff_eq(DVec4::W, 1e-5), File, "the last row is {last}, not 0 0 0 1");
            DAffine3::from_mat4(matrix)
        }
        "translate" => DAffine3::from_translation(vector(element.words())?),
        "scale" => DAffine3::from_scale(vector(element.words())?),
        "rotate" => {
            let [x, y, z, degrees] = numbers(element.words())?;
            let axis = DVec3::new(x, y, z).try_normalize();
            ensure!(axis.is_some() || degrees == 0.0, File, "the axis is zero");
            DAffine3::from_axis_angle(axis.unwrap_or(DVec3::Z), degrees.to_radians())
        }
        "lookat" | "skew" => return Err(fail!(File, "cannot be read; export matrices instead")),
        _ => DAffine3::IDENTITY,
    })
}
