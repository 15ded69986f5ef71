//! All that other modules may ask of a tree's shape.

use super::{Census, Cloud, Group, Leaf, Mesh, Shape, Solid, Tree};
use crate::convex::{Form, Part, Primitive};
use crate::math::Pose;
use crate::math::lanes::{LANES, LaneSet};
use crate::memory::bytes_of;
use crate::tree::BoxList;

/// The two kinds of leaf that the lanes have kernels for.
#[derive(Clone, Copy)]
pub enum Leaves<'a> {
    Triangles(&'a Mesh),
    /// Spheres, or cubes on the tree's axes.
    Elements(&'a Cloud),
}

impl Tree {
    /// Nothing for a primitive or a group.
    #[inline(always)]
    pub fn leaves(&self) -> Option<Leaves<'_>> {
        match &self.shape {
            Shape::Mesh(mesh) => Some(Leaves::Triangles(mesh)),
            Shape::Cloud(cloud) => Some(Leaves::Elements(cloud)),
            Shape::Primitive(_) | Shape::Group(_) => None,
        }
    }

    /// A mesh and its leaves, unless it is a height field, which stores none.
    #[inline(always)]
    pub fn stored_triangles(&self) -> Option<(&Mesh, &[Leaf])> {
        match &self.shape {
            Shape::Mesh(mesh) if !mesh.leaves.is_empty() => Some((mesh, &mesh.leaves)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn as_primitive(&self) -> Option<&Primitive> {
        if let Shape::Primitive(primitive) = &self.shape { Some(primitive) } else { None }
    }

    #[inline(always)]
    pub fn as_group(&self) -> Option<&Group> {
        if let Shape::Group(group) = &self.shape { Some(group) } else { None }
    }

    #[inline(always)]
    pub fn is_primitive(&self) -> bool {
        self.as_primitive().is_some()
    }

    #[inline(always)]
    pub fn is_ball(&self) -> bool {
        self.as_primitive().is_some_and(|primitive| primitive.form == Form::Point)
    }

    #[inline(always)]
    pub fn has_triangles(&self) -> bool {
        matches!(self.leaves(), Some(Leaves::Triangles(_)))
    }

    /// Whether its parts are curved, so that separating axes fit them loosely.
    #[inline(always)]
    pub fn is_round(&self) -> bool {
        match &self.shape {
            Shape::Primitive(primitive) => !matches!(primitive.form, Form::Box | Form::HalfSpace),
            Shape::Cloud(cloud) => !cloud.is_cubes,
            Shape::Mesh(_) | Shape::Group(_) => false,
        }
    }

    /// Of a tree that is no group.
    fn leaf_count(&self) -> u32 {
        (match &self.shape {
            Shape::Mesh(mesh) => mesh.count.div_ceil(LANES),
            Shape::Cloud(cloud) => cloud.leaves.len(),
            _ => 1,
        }) as u32
    }

    /// The lanes of a mesh's or a cloud's leaf that hold parts.
    #[inline(always)]
    pub fn leaf_lanes(&self, leaf: u32) -> LaneSet {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.lanes(leaf),
            Shape::Cloud(cloud) => cloud.leaves[leaf as usize].lanes,
            _ => LaneSet::first(1),
        }
    }

    /// The slot of each part of a tree that is no group.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        (0..self.leaf_count()).flat_map(|leaf| {
            self.leaf_lanes(leaf).map(move |lane| leaf * LANES as u32 + lane as u32)
        })
    }

    /// How many solids the part's normal points out of, less those that it points into. Only a
    /// triangle has a normal.
    #[inline(always)]
    pub fn weight(&self, slot: u32) -> i32 {
        if let Shape::Mesh(mesh) = &self.shape { mesh.tag(slot).weight() } else { 0 }
    }

    /// Whether the part stands for its connected piece. Each of a cloud's is a piece of its own.
    #[inline(always)]
    pub fn is_seed(&self, slot: u32) -> bool {
        !matches!(&self.shape, Shape::Mesh(mesh) if !mesh.tag(slot).is_seed())
    }

    /// The slots of the seeds, if they are few enough to be listed.
    #[inline(always)]
    pub fn listed_seeds(&self) -> Option<&BoxList> {
        if let Shape::Mesh(mesh) = &self.shape { mesh.seeds.as_ref() } else { None }
    }

    #[inline(always)]
    pub fn solid(&self) -> Option<&Solid> {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.solid.as_ref(),
            _ => None,
        }
    }

    /// The part in `slot`, which is eight times its leaf plus its lane, moved by `pose` if any.
    #[inline(always)]
    pub fn part(&self, slot: u32, pose: Option<&Pose>) -> Part {
        match &self.shape {
            Shape::Mesh(mesh) => {
                let [a, b, c] = mesh.triangle(slot, self.origin);
                Part::triangle(
                    pose.map_or([a, b, c], |pose| [pose.apply(a), pose.apply(b), pose.apply(c)]),
                )
            }
            Shape::Cloud(cloud) => {
                let (primitive, centre) = cloud.element(slot, self.origin);
                primitive.at(pose.map_or(Pose::at(centre), |pose| Pose {
                    position: pose.apply(centre),
                    ..*pose
                }))
            }
            Shape::Primitive(primitive) => primitive.at(*pose.unwrap_or(&Pose::IDENTITY)),
            Shape::Group(_) => unreachable!("a group is opened into its members first"),
        }
    }

    /// The caller's index of the part in `slot`.
    pub fn part_index(&self, slot: u32) -> u32 {
        match &self.shape {
            Shape::Mesh(mesh) => mesh.tag(slot).index(),
            Shape::Cloud(cloud) => cloud.index(slot),
            _ => 0,
        }
    }

    pub fn census(&self) -> Census {
        let node_bytes = self.hierarchy.bytes();
        let mut census = Census {
            depth: self.hierarchy.height + 1,
            parts: 1,
            shapes: 1,
            bytes: size_of::<Self>() + node_bytes,
            node_bytes,
            ..Census::default()
        };
        match &self.shape {
            Shape::Primitive(_) => census.convex_shapes = 1,
            Shape::Mesh(mesh) => {
                (census.parts, census.triangles) = (mesh.count, mesh.count);
                census.convex_shapes = mesh.convex.is_some().into();
                census.bytes += mesh.bytes();
                (census.solid_shells, census.open_shells) = (mesh.solid_shells, mesh.open_shells);
            }
            Shape::Cloud(cloud) => {
                census.parts = cloud.count;
                census.bytes +=
                    bytes_of(&cloud.leaves) + bytes_of(&cloud.exact) + cloud.repeats.bytes();
            }
            Shape::Group(group) => census = group.census,
        }
        census
    }
}
