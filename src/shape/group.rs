//! Several posed trees as one. Groups within groups are flattened, so no query recurses on them.

use super::{Census, Shape, Tree};
use crate::ensure;
use crate::error::Result;
use crate::math::{Bounds, Pose, check_point};
use crate::memory::{bytes_of, reserved};
use crate::tree::{BoxTree, Hierarchy, Nodes, OrientedBox};
use glam::{DVec3, Mat3A};
use std::sync::Arc;

/// The most shapes in a group, counting those in the groups within it.
pub const MAX_MEMBERS: usize = 1_000_000;

#[derive(Debug)]
pub struct Member {
    /// Neither a group nor empty.
    pub tree: Arc<Tree>,
    pub pose: Pose,
    /// The caller's index of the tree that this is, or is part of.
    pub shape: u32,
}

#[derive(Debug)]
pub struct Group {
    pub members: Vec<Member>,
    /// Over the members, less the group's origin.
    pub boxes: BoxTree,
    pub(super) census: Census,
}

impl Tree {
    pub fn group(trees: &[(Arc<Tree>, Pose)]) -> Result<Self> {
        let count = trees.iter().map(|(tree, _)| tree.members().map_or(1, <[_]>::len)).sum();
        ensure!(
            count <= MAX_MEMBERS,
            Limit,
            "the group holds {count} shapes; the limit is {MAX_MEMBERS}"
        );
        let mut members = reserved(count)?;
        let mut census = Census::default();
        for (shape, (tree, pose)) in (0..).zip(trees) {
            match tree.members() {
                Some(inner) => members.extend(inner.iter().map(|member| Member {
                    tree: member.tree.clone(),
                    pose: pose * &member.pose,
                    shape,
                })),
                None if tree.is_empty() => {}
                None => members.push(Member { tree: tree.clone(), pose: *pose, shape }),
            }
        }
        let mut bounds = Bounds::EMPTY;
        for member in &members {
            check_point(
                format_args!("the position of shape {}", member.shape),
                member.pose.position,
            )?;
            bounds = bounds.union(member.tree.bounds.posed(&member.pose));
            census.add(member.tree.census());
        }
        let origin = if members.is_empty() { DVec3::ZERO } else { bounds.centre() };
        let mut boxes = BoxTree::default();
        boxes.reserve(members.len())?;
        for (item, member) in (0..).zip(&members) {
            boxes.place(item, member.tree.box_at(&member.pose.shifted(-origin)));
        }
        census.depth += boxes.root().map_or(1, |(_, height)| height);
        census.node_bytes += boxes.bytes();
        census.bytes += size_of::<Self>() + boxes.bytes() + bytes_of(&members);
        let inner_reach = members
            .iter()
            .map(|member| member.tree.reach + member.pose.position.abs().max_element())
            .fold(0.0, f64::max);
        let is_unbounded = members.iter().any(|member| member.tree.is_unbounded());
        // A URDF's link is mostly one shape at an offset, whose own box is far tighter than `bounds`.
        let sole_root = match &members[..] {
            [Member { tree, pose, .. }] => {
                let centre = (pose.apply(tree.centre) - origin).as_vec3a();
                let axes = Mat3A::from(pose.rotation.as_mat3()) * tree.root.axes;
                Some((OrientedBox { centre, axes, ..tree.root }, tree.radius))
            }
            _ => None,
        };
        let mut tree = Self::new(
            Shape::Group(Group { members, boxes, census }),
            Hierarchy::default(),
            origin,
            bounds,
        );
        // A member far from its own origin is rounded at that scale, wherever it ends up.
        tree.reach = tree.reach.max(inner_reach);
        if let Some((root, radius)) = sole_root {
            tree = tree.with_root(root, radius);
        }
        if is_unbounded {
            (tree.diagonal, tree.radius) = (f64::INFINITY, f64::INFINITY);
        }
        Ok(tree)
    }

    /// Its members with their poses and the caller's indices, or else itself.
    pub fn shapes(&self) -> impl Iterator<Item = (&Self, &Pose, u32)> {
        let members =
            self.members().into_iter().flatten().map(|it| (&*it.tree, &it.pose, it.shape));
        members.chain(self.members().is_none().then_some((self, &Pose::IDENTITY, 0)))
    }

    pub fn members(&self) -> Option<&[Member]> {
        self.as_group().map(|group| &group.members[..])
    }
}

impl Census {
    fn add(&mut self, member: Self) {
        self.depth = self.depth.max(member.depth);
        self.parts += member.parts;
        self.triangles += member.triangles;
        self.shapes += member.shapes;
        self.convex_shapes += member.convex_shapes;
        self.bytes += member.bytes;
        self.node_bytes += member.node_bytes;
        self.solid_shells += member.solid_shells;
        self.open_shells += member.open_shells;
    }
}
