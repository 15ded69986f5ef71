//! The frame of a descent: the host's lane coordinates, scaled so that the whole pair is about 1
//! across. Nothing then overflows, and one slack covers all rounding.

use super::bounds::Triangles;
use super::{Drift, Pair};
use crate::convex::Form;
use crate::math::lanes::{LANES, LaneSet, Vectors, load, splat};
use crate::shape::{Shape, Tree};
use crate::three;
use crate::tree::{Boxes, Nodes, TurnedBox};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A, Vec3A};

/// Covers all f32 rounding: 50 roundings at their worst.
pub const SLACK: f64 = 3e-6;

/// What a node or a leaf holds.
pub enum Content<S: Simd> {
    Boxes(Boxes<S>),
    Triangles(Triangles<S>),
}

pub struct Frame<'a> {
    trees: [&'a Tree; 2],
    scale: f32,
    /// The guest's lane coordinates go by `scale`, `rotation` and `shift`.
    rotation: Mat3A,
    shift: Vec3A,
    slack: f64,
    pub host_root: TurnedBox,
    pub guest_root: TurnedBox,
    pub guest_radius: f32,
    /// What fills the guest's box, if it is a primitive.
    pub guest_form: Option<Form>,
    /// Over half the interval, the mover's point `p` goes by `travel + turn x p`.
    pub travel: Vec3A,
    pub turn: Vec3A,
    pub guest_moves: bool,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(pair: &Pair<'a>, drift: Option<(&Drift, bool)>) -> Self {
        let (host, guest, placement) = (pair.host.tree, pair.guest.tree, &pair.placement);
        let (mut travel, mut turn, mut bend, mut swing) = (DVec3::ZERO, DVec3::ZERO, 0.0, 0.0);
        if let Some((drift, _)) = drift {
            (travel, turn, bend) = (
                drift.velocity_at(host.origin) * drift.half,
                drift.angular * drift.half,
                drift.bend(),
            );
            swing = drift.top_speed() * drift.half + bend;
        }
        let mut shift = placement.apply(guest.origin) - host.origin;
        let (mut guest_root, mut guest_span) = (guest.root, guest.span);
        if guest.is_unbounded() {
            // All that the host can reach of a half-space is a box beneath it.
            let (up, side) = (placement.rotation.z_axis, 1.01 * (host.span + swing));
            (shift, guest_span) = (up * (shift.dot(up).min(side) - side), 2.0 * side);
            guest_root.half = Vec3A::splat(side as f32);
        }
        let extent = (host.span + guest_span + shift.length() + swing).max(1e-25);
        let scale = 1.0 / extent;
        let scaled = |root: TurnedBox| TurnedBox {
            centre: root.centre * scale as f32,
            half: root.half * scale as f32,
            ..root
        };
        let rotation = Mat3A::from(placement.rotation.as_mat3());
        let (shift, guest_root) = ((shift * scale).as_vec3a(), scaled(guest_root));
        let primitive =
            if let Shape::Primitive(primitive) = &guest.shape { Some(primitive) } else { None };
        Self {
            trees: [host, guest],
            scale: scale as f32,
            rotation,
            shift,
            slack: SLACK * extent * (1.0 + turn.abs().element_sum()) + pair.tolerance.touch + bend,
            host_root: scaled(host.root),
            guest_root: TurnedBox {
                centre: rotation * guest_root.centre + shift,
                axes: rotation * guest_root.axes,
                ..guest_root
            },
            guest_radius: primitive.map_or(0.0, |primitive| (primitive.radius * scale) as f32),
            guest_form: primitive.map(|primitive| primitive.form),
            travel: (travel * scale).as_vec3a(),
            turn: turn.as_vec3a(),
            guest_moves: drift.is_some_and(|(_, guest_moves)| guest_moves),
        }
    }

    /// A cut-off in the frame's units, with the slack.
    #[inline(always)]
    pub fn cutoff(&self, cutoff: f64) -> f32 {
        (cutoff + self.slack) as f32 * self.scale
    }

    /// The content of a node or leaf, the lanes in use and its first child or slot.
    #[inline(always)]
    pub fn open<S: Simd>(
        &self,
        simd: S,
        is_guest: bool,
        index: u32,
        height: u32,
    ) -> (Content<S>, LaneSet, u32) {
        let (scale, tree) = (self.scale, self.trees[usize::from(is_guest)]);
        let zero = splat(simd, 0.0);
        let (mut boxes, live, first) = match &tree.shape {
            Shape::Mesh(mesh) if height == 0 => {
                let corners = three!(i => Vectors::load(simd, &mesh.leaves[index as usize].corners[i]) * scale);
                let corners = if is_guest { three!(i => self.place(corners[i])) } else { corners };
                return (Content::Triangles(corners), mesh.lanes(index), index * LANES as u32);
            }
            Shape::Cloud(cloud) if height == 0 => {
                let leaf = &cloud.leaves[index as usize];
                let size = load(simd, &leaf.radii) * scale;
                let (half, radius) = if cloud.is_cubes { (size, zero) } else { (zero, size) };
                (
                    Boxes::aligned(
                        Vectors::load(simd, &leaf.centres) * scale,
                        Vectors([half; 3]),
                        radius,
                    ),
                    leaf.lanes,
                    index * LANES as u32,
                )
            }
            _ => {
                let node = tree.hierarchy.node(index);
                let boxes = if let Some(turned) = tree.hierarchy.turned.get(index as usize) {
                    turned.boxes(simd, scale)
                } else {
                    let aligned = node.boxes(simd);
                    Boxes::aligned(
                        (aligned.max + aligned.min) * (0.5 * scale),
                        (aligned.max - aligned.min) * (0.5 * scale),
                        zero,
                    )
                };
                (boxes, node.children, node.first)
            }
        };
        if is_guest {
            let rotation = Vectors::columns(simd, &self.rotation);
            boxes.centre = self.place(boxes.centre);
            boxes.axes = three!(i => boxes.axes[i].combine(&rotation));
        }
        (Content::Boxes(boxes), live, first)
    }

    #[inline(always)]
    fn place<S: Simd>(&self, points: Vectors<S>) -> Vectors<S> {
        points.combine(&Vectors::columns(points.simd(), &self.rotation))
            + Vectors::splat(points.simd(), self.shift)
    }
}
