//! COLLADA: every instance in the visual scene, in metres. The up axis is ignored, as in ROS.

mod geometry;

use super::instances::{Graph, InstanceNode, affine, check_depth};
use super::mesh::LoadedMesh;
use super::text::{decode, number, numbers, vector};
use super::xml::{Document, Element, Ids};
use crate::error::Result;
use crate::math::Direction;
use crate::{ensure, fail};
use glam::{DAffine3, DMat4, DVec3};

pub fn parse(bytes: &[u8]) -> Result<LoadedMesh> {
    let text = decode(bytes)?;
    let document = Document::parse(&text)?;
    let root = document.root("COLLADA")?;
    let is_target =
        |element: &Element| matches!(element.name(), "visual_scene" | "node" | "geometry");
    let ids = Ids::new(root.descendants().filter(is_target))?;
    let scene = root.child("scene")?.child("instance_visual_scene")?;
    let scene = ids.follow(scene, "url", "visual_scene")?;

    let mut graph = Graph::default();
    let top = read_node(scene, 0, &ids, &mut graph)?;
    graph.flatten(top, DAffine3::from_scale(DVec3::splat(metres_per_unit(root)?)))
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

fn read_node(
    element: Element,
    depth: usize,
    ids: &Ids,
    graph: &mut Graph<LoadedMesh>,
) -> Result<usize> {
    let key = element.index;
    if graph.has(key) {
        return Ok(key);
    }
    element.check(|| check_depth(depth))?;
    let mut node = match element.name() {
        "geometry" => InstanceNode::of(geometry::read(element)?)?,
        _ => InstanceNode::default(),
    };
    for child in element.children() {
        let target = match child.name() {
            "node" => child,
            "instance_node" => ids.follow(child, "url", "node")?,
            "instance_geometry" => ids.follow(child, "url", "geometry")?,
            "instance_controller" => {
                let advice = "export the mesh without skinning or morphing";
                return Err(child.blame(fail!(File, "controllers cannot be read; {advice}")));
            }
            _ => continue,
        };
        let target = read_node(target, depth + 1, ids, graph)?;
        child.check(|| graph.link(&mut node, target))?;
    }
    // How a camera or a lamp is placed does not matter.
    if node.has_faces() {
        for child in element.children() {
            node.transform *= child.check(|| transform(child))?;
        }
    }
    graph.insert(key, node)
}

fn transform(element: Element) -> Result<DAffine3> {
    Ok(match element.name() {
        "matrix" => affine(DMat4::from_cols_array(&numbers(element.words())?).transpose())?,
        "translate" => DAffine3::from_translation(vector(element.words())?),
        "scale" => DAffine3::from_scale(vector(element.words())?),
        "rotate" => {
            let [x, y, z, degrees] = numbers(element.words())?;
            let axis = DVec3::new(x, y, z).direction();
            ensure!(axis.is_some() || degrees == 0.0, File, "the axis is zero");
            DAffine3::from_axis_angle(axis.unwrap_or(DVec3::Z), degrees.to_radians())
        }
        "lookat" => {
            let values: [f64; 9] = numbers(element.words())?;
            let [eye, target, up] = [0, 3, 6].map(|at| DVec3::from_slice(&values[at..]));
            // As a camera is placed: it looks along -z, with y up.
            let z = (eye - target).direction().unwrap_or_default();
            let x = up.cross(z).direction();
            let x = x.ok_or_else(|| fail!(File, "the line of sight is zero, or along up"))?;
            DAffine3::from_cols(x, z.cross(x), z, eye)
        }
        "skew" => return Err(fail!(File, "cannot be read; export matrices instead")),
        _ => DAffine3::IDENTITY,
    })
}
