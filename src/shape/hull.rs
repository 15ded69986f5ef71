//! The convex hull of a tree, as a mesh.

use super::{MAX_PARTS, MeshInput, Points, Shape, Tree};
use crate::convex::hull_faces;
use crate::error::Result;
use crate::math::Pose;
use crate::memory::{collected, reserved};
use crate::{ensure, fail};
use glam::DVec3;

impl Tree {
    pub fn hull(&self) -> Result<Self> {
        let parts = self.census().parts;
        ensure!(parts > 0, Argument, "tree is empty; a hull needs a point");
        ensure!(parts <= MAX_PARTS, Limit, "tree has {parts} parts; the limit is {MAX_PARTS}");
        let mut points = reserved(parts)?;
        for (tree, pose, shape) in self.shapes() {
            tree.add_points(pose, self.as_group().and(Some(shape)), &mut points)?;
        }
        let faces = hull_faces(points)?;
        let corners = collected(faces.as_flattened().iter().map(DVec3::to_array))?;
        Self::mesh(&MeshInput {
            vertices: Points::packed(&corners),
            indices: None,
            triangle_count: faces.len(),
            is_surface: false,
        })
    }

    /// `shape` is its index in a group.
    fn add_points(&self, pose: &Pose, shape: Option<u32>, points: &mut Vec<DVec3>) -> Result<()> {
        match &self.shape {
            Shape::Mesh(mesh) => {
                points.try_reserve(3 * mesh.count)?;
                let corners =
                    (0..mesh.count as u32).flat_map(|slot| mesh.triangle(slot, self.origin));
                points.extend(corners.map(|corner| pose.apply(corner)));
            }
            Shape::Cloud(cloud) => {
                points.try_reserve(cloud.count)?;
                points.extend(
                    self.slots().map(|slot| pose.apply(cloud.element(slot, self.origin).1)),
                );
            }
            _ => {
                let name = shape.map_or("tree".into(), |shape| format!("shape {shape} of tree"));
                return Err(fail!(
                    Argument,
                    "{name} is a primitive; a hull takes meshes and clouds"
                ));
            }
        }
        Ok(())
    }
}
