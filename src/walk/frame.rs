//! The frame of a descent: the host's lane coordinates, scaled so that nothing overflows or
//! underflows. `tree/slack.rs` says how rounding is covered.

use super::bounds::Triangles;
use super::content::Content;
use super::fence::Fence;
use super::swept::gap_at;
use super::{Mode, Pair, Role, SLIDING};
use crate::convex::Form;
use crate::math::lanes::{LANES, LaneSet, greatest, load};
use crate::math::{Both, Floats, Vectors};
use crate::motion::TaylorModel;
use crate::shape::{Leaves, Tree};
use crate::three;
use crate::tree::{Boxes, Hierarchy, OrientedBox, OrientedNode, Placing, SLACK};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3A, Vec3A};

/// The size of the whole pair in the frame. Kernels take fourth powers of lengths, which then fit an
/// f32 down to parts of 1e-14 of the whole.
const EXTENT: f64 = 1e6;

/// The least slack, in the frame's units. It covers underflow, and the kernels' `TINY`.
const LEAST_SLACK: f64 = 3e-6;

/// A part's slack by its largest coordinate, which its reach is at most the root of 3 times.
pub const PART_SLACK: f32 = 1.75 * SLACK as f32;

#[cfg(test)]
thread_local! {
    /// How many nodes and leaves this thread has opened, and pairs of parts it has visited.
    pub static WORK: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// The slack of each triangle, from its corners in its own tree's frame.
#[inline(always)]
pub fn slack_of<L: Floats>(corners: &Triangles<L>) -> L {
    greatest(corners[0].abs().max(corners[1].abs()).max(corners[2].abs()).0) * PART_SLACK
}

/// How one body moves over half an interval, in the host's lane coordinates.
#[derive(Clone, Copy, Default)]
pub struct Movement {
    travel: DVec3,
    turn: DVec3,
    /// How far a point may stray from its line.
    bend: f64,
    /// The farthest that a point goes.
    swing: f64,
    mover: Role,
}

impl Movement {
    #[inline(always)]
    pub fn of_model(taylor: &TaylorModel, origin: DVec3, mover: Role) -> Self {
        let bend = taylor.bend();
        Self {
            travel: taylor.velocity_at(origin) * taylor.half,
            turn: taylor.angular * taylor.half,
            bend,
            swing: taylor.top_speed() * taylor.half + bend,
            mover,
        }
    }

    /// The visitor goes by `travel` either way, and meets what is within `room`.
    #[inline(always)]
    pub fn sliding(travel: DVec3, room: f64) -> Self {
        Self {
            travel,
            turn: DVec3::ZERO,
            bend: room,
            swing: travel.length() + room,
            mover: Role::Visitor,
        }
    }
}

pub struct Frame<'a> {
    pub trees: [&'a Tree; 2],
    /// The host's nodes up to this height show only every other child.
    halved: u32,
    /// Of the visitor. The host's lane coordinates take only its scale.
    pub placing: Placing,
    /// What the things in hand do not bring themselves.
    slack: f64,
    pub host_root: OrientedBox,
    pub visitor_root: OrientedBox,
    pub visitor_radius: f32,
    /// What fills the visitor's box, if it is a primitive.
    pub visitor_form: Option<Form>,
    /// Over half the interval, the mover's point `p` goes by `travel + turn x p`.
    pub travel: Vec3A,
    pub turn: Vec3A,
    /// The time in which `travel` goes one unit.
    pub pace: f32,
    pub mover: Role,
    /// In the host's frame.
    pub fences: &'a [Fence],
    /// See `Pair::is_round`. Only a motion asks.
    pub is_round: bool,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(pair: &Pair<'a>, movement: Movement, halved: u32) -> Self {
        let (host, visitor, placement) = (pair.host.tree, pair.visitor.tree, &pair.placement);
        let Movement { travel, turn, bend, swing, mover } = movement;
        let mut shift = placement.apply(visitor.origin) - host.origin;
        let (mut visitor_root, mut visitor_span) = (visitor.root, visitor.span);
        if visitor.is_unbounded() {
            // All that the host can reach of a half-space is a box beneath it.
            let (up, side) = (placement.rotation.z_axis, 1.01 * (host.span + swing));
            (shift, visitor_span) = (up * (shift.dot(up).min(side) - side), 2.0 * side);
            visitor_root.half = Vec3A::splat(side as f32);
        }
        let extent = (host.span + visitor_span + shift.length() + swing).max(1e-25);
        let scale = f64::from((EXTENT / extent) as f32);
        let scaled = |root: OrientedBox, slack: f64| OrientedBox {
            centre: root.centre * scale as f32,
            half: (root.half + slack as f32) * scale as f32,
            ..root
        };
        let primitive = visitor.as_primitive();
        // A primitive is in every test and need not be a box, so its slack goes on the cut-off.
        let (in_cutoff, in_root) =
            if primitive.is_some() { (visitor_span, 0.0) } else { (0.0, visitor_span) };
        // The velocity of a point rounds by its distance from the origin, times the turn.
        let lever = if mover == Role::Visitor { shift.length() + visitor_span } else { host.span };
        let reach = shift.length() + in_cutoff + swing + 2.0 * lever * turn.abs().element_sum();
        let slack = SLACK * reach + LEAST_SLACK / EXTENT * extent + pair.tolerance.touch + bend;
        let rotation = Mat3A::from(placement.rotation.as_mat3());
        let placing = Placing { rotation, scale: scale as f32, shift: (shift * scale).as_vec3a() };
        Self {
            trees: [host, visitor],
            halved,
            placing,
            slack,
            host_root: scaled(host.root, SLACK * host.span),
            visitor_root: placing.moved(&scaled(visitor_root, SLACK * in_root)),
            visitor_radius: primitive.map_or(0.0, |primitive| (primitive.radius * scale) as f32),
            visitor_form: primitive.map(|primitive| primitive.form),
            travel: (travel * scale).as_vec3a(),
            turn: turn.as_vec3a(),
            pace: (1.0 / (swing * scale + LEAST_SLACK)) as f32,
            mover,
            fences: &[],
            is_round: false,
        }
    }

    #[inline(always)]
    pub fn height(&self, role: Role) -> u32 {
        self.trees[role as usize].hierarchy.height
    }

    /// Whether a node of this height is a root whose second child holds strays.
    #[inline(always)]
    pub fn parts_strays(&self, role: Role, height: u32) -> bool {
        let hierarchy = &self.trees[role as usize].hierarchy;
        hierarchy.has_strays && hierarchy.height == height
    }

    /// A cut-off in the frame's units, with the slack.
    #[inline(always)]
    pub fn room(&self, cutoff: f64) -> f32 {
        (cutoff + self.slack) as f32 * self.placing.scale
    }

    /// Makes the gaps infinite where a fence shuts out a box of one side and the other's content.
    #[inline(always)]
    pub fn fenced<L: Floats>(
        &self,
        mut gaps: L,
        one: &Boxes<L>,
        role: Role,
        content: &Content<L>,
    ) -> L {
        for fence in self.fences {
            let fence = fence.about(self.trees[0].origin);
            let fence = if role == Role::Visitor { fence.swapped() } else { fence };
            gaps = fence
                .shuts_out(one, content, self.placing.scale)
                .select(gaps.filled(f32::INFINITY), gaps);
        }
        gaps
    }

    /// What gaps are compared with.
    #[inline(always)]
    pub fn cutoff<const MODE: Mode>(&self, cutoff: f64) -> f32 {
        if MODE == SLIDING { gap_at(cutoff) } else { self.room(cutoff) }
    }

    /// The content of a node or leaf in each way, with its lanes in use and its first child or slot.
    #[inline(always)]
    pub fn open<L: Floats>(
        &self,
        simd: L::Simd,
        role: Role,
        [a, b]: Both<u32>,
        height: u32,
    ) -> (Content<L>, Both<(LaneSet, u32)>) {
        #[cfg(test)]
        WORK.set(WORK.get() + 1 + usize::from(L::WAYS > 1 && a != b));
        let (scale, tree) = (self.placing.scale, self.trees[role as usize]);
        let (zero, slots) = (L::splat(simd, 0.0), [a, b].map(|leaf| leaf * LANES as u32));
        let (mut boxes, lanes) = match tree.leaves() {
            Some(Leaves::Triangles(mesh)) if height == 0 => {
                let (first, second) = (mesh.corners(simd, a), mesh.corners(simd, b));
                let corners = three!(i => Vectors::<L>::joined([first[i], second[i]]) * scale);
                let slack = slack_of(&corners);
                let corners = if role == Role::Visitor {
                    three!(i => self.place(corners[i]))
                } else {
                    corners
                };
                return (
                    Content::Triangles(corners, slack),
                    [(mesh.lanes(a), slots[0]), (mesh.lanes(b), slots[1])],
                );
            }
            Some(Leaves::Elements(cloud)) if height == 0 => {
                let (first, second) = (&cloud.leaves[a as usize], &cloud.leaves[b as usize]);
                let centres = Vectors::<L>::joined([
                    Vectors::load(simd, &first.centres),
                    Vectors::load(simd, &second.centres),
                ]) * scale;
                let size = L::joined([load(simd, &first.radii), load(simd, &second.radii)]) * scale;
                let size = (greatest(centres.abs().0) + size).mul_add(PART_SLACK, size);
                let (half, radius) = if cloud.is_cubes { (size, zero) } else { (zero, size) };
                let boxes = Boxes::aligned(centres, Vectors([half; 3]), radius);
                (boxes, [(first.lanes, slots[0]), (second.lanes, slots[1])])
            }
            _ => {
                let Hierarchy { nodes, oriented, .. } = &tree.hierarchy;
                let (first, second) = (&nodes[a as usize], &nodes[b as usize]);
                let boxes = if oriented.is_empty() {
                    let (first, second) = (first.boxes(simd), second.boxes(simd));
                    let min = Vectors::<L>::joined([first.min, second.min]);
                    let max = Vectors::<L>::joined([first.max, second.max]);
                    Boxes::aligned((max + min) * (0.5 * scale), (max - min) * (0.5 * scale), zero)
                } else {
                    OrientedNode::boxes(simd, [&oriented[a as usize], &oriented[b as usize]], scale)
                };
                let shown =
                    if height <= self.halved && role == Role::Host { 0b0101_0101 } else { u8::MAX };
                (boxes, [first, second].map(|node| (LaneSet(node.children.0 & shown), node.first)))
            }
        };
        if role == Role::Visitor {
            boxes.centre = self.place(boxes.centre);
            boxes.axes = three!(i => boxes.axes[i].combine(&self.columns(simd)));
        }
        (Content::Boxes(boxes), lanes)
    }

    #[inline(always)]
    fn columns<L: Floats>(&self, simd: L::Simd) -> [Vectors<L>; 3] {
        three!(i => Vectors::uniform(simd, self.placing.rotation.col(i)))
    }

    #[inline(always)]
    pub fn place<L: Floats>(&self, points: Vectors<L>) -> Vectors<L> {
        points.combine_onto(
            &self.columns(points.simd()),
            Vectors::uniform(points.simd(), self.placing.shift),
        )
    }
}
