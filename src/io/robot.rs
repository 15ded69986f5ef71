//! From a URDF, an SRDF and their meshes to a robot that a scene can take.

use super::allowed::Allowed;
use super::mesh::check_size;
use super::paths::Finder;
use super::urdf::{self, CollisionShape};
use super::{Fill, as_file_error, collect, load};
use crate::ensure;
use crate::error::Result;
use crate::math::Pose;
use crate::robot::{Description, Link};
use crate::shape::Tree;
use glam::DVec3;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub fn read(
    urdf: &[u8],
    srdf: &[u8],
    prefix: &str,
    search_paths: &[PathBuf],
) -> Result<Description> {
    let links = urdf::parse(urdf).map_err(|error| error.within("URDF"))?;
    ensure!(
        links.iter().any(|link| !link.collisions.is_empty()),
        File,
        "URDF: no link has <collision> geometry, so the robot would hit nothing"
    );
    let allowed = Allowed::read(srdf, &links).map_err(|error| error.within("SRDF"))?;
    let mut builder =
        RobotBuilder { finder: Finder::new(search_paths), meshes: HashMap::new(), triangles: 0 };
    let links = collect(links.into_iter().map(|link| {
        let urdf::Link { name, parent, origin, joint, collisions, is_floating } = link;
        let tree = builder
            .link(&collisions)
            .map_err(|error| error.within(format_args!("URDF: link \"{name}\"")))?;
        Ok(Link {
            name: format!("{prefix}{name}"),
            tree,
            parent,
            origin,
            joint,
            is_floating,
            is_allowed_by_default: false,
        })
    }))?;
    let mut robot = Description { links, rules: Vec::new() };
    allowed.apply(&mut robot)?;
    Ok(robot)
}

struct RobotBuilder<'a> {
    finder: Finder<'a>,
    /// By file and the bits of the scale.
    meshes: HashMap<(PathBuf, [u64; 3]), Arc<Tree>>,
    triangles: usize,
}

impl RobotBuilder<'_> {
    fn link(&mut self, collisions: &[(Pose, CollisionShape)]) -> Result<Option<Arc<Tree>>> {
        let members = collect(collisions.iter().map(|(origin, shape)| {
            let tree = match shape {
                CollisionShape::Primitive(primitive) => Arc::new(Tree::primitive(*primitive)),
                CollisionShape::Mesh { file, scale } => self.mesh(file, *scale)?,
            };
            Ok((tree, *origin))
        }))?;
        Ok(match &members[..] {
            [] => None,
            [(tree, origin)] if *origin == Pose::IDENTITY => Some(tree.clone()),
            _ => Some(Arc::new(Tree::group(&members).map_err(as_file_error)?)),
        })
    }

    fn mesh(&mut self, file: &str, scale: DVec3) -> Result<Arc<Tree>> {
        let key = (self.finder.find(file)?, scale.to_array().map(f64::to_bits));
        if let Some(tree) = self.meshes.get(&key) {
            return Ok(tree.clone());
        }
        let tree = Arc::new(load(&key.0, scale, Fill::Solid)?);
        self.triangles += tree.census().parts;
        check_size(0, self.triangles)?;
        self.meshes.try_reserve(1)?;
        self.meshes.insert(key, tree.clone());
        Ok(tree)
    }
}
