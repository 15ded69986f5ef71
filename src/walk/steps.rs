//! One step down two meshes at rest. It keeps a box or a triangle of one, and tests it against what a
//! node or a leaf of the other holds, in that other's frame. A step is two numbers and needs nothing
//! from the one before, so steps may be taken in any order.

use super::bounds::{Triangles, centroid};
use super::content::Content;
use super::frame::{Frame, PART_SLACK, slack_of};
use super::gauge::Gauge;
use super::triangles::{face_gaps, gap_along, may_touch};
use super::{Mode, Role, Slots, TOUCHING};
use crate::math::lanes::{LANES, LaneSet};
use crate::math::{Both, Floats, Vectors};
use crate::shape::{Leaf, MAX_PARTS, Mesh};
use crate::three;
use crate::tree::{Boxes, MAX_HEIGHT, Node, OrientedBox, OrientedNode, Placing};
use fearless_simd::prelude::*;
use glam::Vec3A;
use std::hint::{black_box, select_unpredictable};

/// The most steps from the roots to a pair of triangles.
pub const MAX_DEPTH: usize = 2 * (MAX_HEIGHT + 1);

/// A triangle or a box of either mesh. From the top, the bits hold its level, whether it is the
/// visitor's, and its slot: eight times its leaf or its parent, plus its lane. Triangles are at level 0
/// and leaves at 1. The parent of a root is the node after the last.
#[derive(Clone, Copy, Default)]
pub struct Place(pub u32);

impl Place {
    /// Above the slots of `MAX_PARTS`.
    const VISITOR: u32 = 1 << 27;
    /// One level.
    const LEVEL: u32 = 1 << 28;

    #[inline(always)]
    fn slot(self) -> usize {
        (self.0 % Self::VISITOR) as usize
    }

    #[inline(always)]
    fn side(self) -> usize {
        usize::from(self.0 & Self::VISITOR != 0)
    }

    #[inline(always)]
    fn level(self) -> u32 {
        self.0 / Self::LEVEL
    }

    /// `index` is its own among the nodes or the leaves.
    #[inline(always)]
    fn first_child(self, index: usize) -> Self {
        Self(self.0 - self.0 % Self::VISITOR - Self::LEVEL + (index * LANES) as u32)
    }
}

// So many parts make at most 10 levels.
const _: () = assert!(MAX_PARTS <= Place::VISITOR as usize);

/// What a step keeps, and what it opens.
pub type StepKind = usize;
pub const BOX_NODE: StepKind = 0;
pub const BOX_LEAF: StepKind = 1;
pub const TRIANGLE_NODE: StepKind = 2;
pub const TRIANGLE_LEAF: StepKind = 3;
/// The end of the way down.
pub const TWO_TRIANGLES: StepKind = 4;

#[derive(Clone, Copy, Default)]
pub struct Step {
    pub kept: Place,
    pub opened: Place,
}

impl Step {
    #[inline(always)]
    pub fn kind(self) -> StepKind {
        (2 * u32::from(self.kept.level() == 0) + 2 - self.opened.level().min(2)) as StepKind
    }

    #[inline(always)]
    pub fn swapped_if(self, condition: bool) -> Self {
        Self {
            kept: select_unpredictable(condition, self.opened, self.kept),
            opened: select_unpredictable(condition, self.kept, self.opened),
        }
    }

    /// Of two triangles.
    #[inline(always)]
    pub fn slots(self) -> Slots {
        let Self { kept, opened } = self.swapped_if(self.kept.side() == 1);
        [kept.slot() as u32, opened.slot() as u32]
    }
}

/// A box's centre, axes and half sides; or a triangle's corners, its slack, and `Gauge::normal`.
pub type PlacedVectors = [Vec3A; 5];

/// A step with what it opens looked up.
#[derive(Clone, Copy)]
pub struct Fetched<'a> {
    /// The kept one, and the first that the opened one holds.
    pub first: Step,
    pub lanes: LaneSet,
    holder: Holder<'a>,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Node(&'a OrientedNode),
    Leaf(&'a Leaf),
}

/// What a step finds of each thing that it opened up.
pub struct Tested<L: Floats, T> {
    pub gaps: L,
    /// What the caller made of their centres' distances.
    pub order: T,
    /// Where it is to be kept next, and the kept one opened.
    pub swaps: L::Mask,
}

struct PlacedMesh<'a> {
    nodes: &'a [Node],
    oriented: &'a [OrientedNode],
    mesh: &'a Mesh,
    leaves: &'a [Leaf],
    /// Into the other's frame.
    placing: Placing,
}

pub struct Meshes<'a, 'f, L: Floats, const MODE: Mode> {
    pub gauge: &'a mut Gauge<'f, L, MODE>,
    sides: [PlacedMesh<'a>; 2],
    second_way: L::Mask,
}

/// Of two boxes the stouter is opened, which leaves 8% fewer steps than opening the longer: a long
/// thin box fits its slivers well. The first half side is the longest.
#[inline(always)]
fn stoutness<T: std::ops::Add<Output = T>>([_, second, third]: [T; 3]) -> T {
    second + third
}

impl<'a, 'f, L: Floats, const MODE: Mode> Meshes<'a, 'f, L, MODE> {
    #[inline(always)]
    pub fn new(gauge: &'a mut Gauge<'f, L, MODE>) -> Self {
        let Frame { trees, placing, .. } = gauge.frame;
        let side = |side: usize, placing| {
            let (mesh, leaves) = trees[side].stored_triangles().expect("both are meshes");
            let hierarchy = &trees[side].hierarchy;
            PlacedMesh {
                nodes: &hierarchy.nodes,
                oriented: &hierarchy.oriented,
                mesh,
                leaves,
                placing,
            }
        };
        // Hidden from the compiler, which would turn each masked load into three shuffles.
        let second_way = if L::WAYS > 1 { black_box(0xff << LANES) } else { 0 };
        Self {
            sides: [side(0, placing.reversed()), side(1, placing)],
            second_way: L::Mask::from_bitmask(gauge.simd, second_way),
            gauge,
        }
    }

    #[inline(always)]
    pub fn roots(&self) -> Step {
        let frame = &self.gauge.frame;
        let [kept, opened] = [0, 1].map(|side| {
            let (slot, height) =
                (self.sides[side].nodes.len() * LANES, frame.trees[side].hierarchy.height);
            Place((height + 1) * Place::LEVEL + side as u32 * Place::VISITOR + slot as u32)
        });
        let [host, visitor] =
            [frame.host_root, frame.visitor_root].map(|it| stoutness(it.half.into()));
        Step { kept, opened }.swapped_if(host > visitor)
    }

    /// A triangle's corners in its own tree's lane coordinates.
    #[inline(always)]
    pub fn corners(&self, side: usize, slot: usize) -> [[f32; 3]; 3] {
        let leaf = &self.sides[side].leaves[slot / LANES];
        three!(i => three!(j => leaf.corners[i][j][slot % LANES]))
    }

    #[inline(always)]
    pub fn fetch<const KIND: StepKind>(&self, Step { kept, opened }: Step) -> Fetched<'a> {
        let PlacedMesh { nodes, oriented, mesh, leaves, .. } = self.sides[opened.side()];
        let parent = nodes.get(opened.slot() / LANES);
        let index = parent.map_or(0, |node| node.first as usize + opened.slot() % LANES);
        let (lanes, holder) = if KIND == BOX_NODE || KIND == TRIANGLE_NODE {
            (nodes[index].children, Holder::Node(&oriented[index]))
        } else {
            (mesh.lanes(index as u32), Holder::Leaf(&leaves[index]))
        };
        Fetched { first: Step { kept, opened: opened.first_child(index) }, lanes, holder }
    }

    /// In the other mesh's frame.
    #[inline(always)]
    pub fn place<const KIND: StepKind>(&self, kept: Place) -> PlacedVectors {
        let (PlacedMesh { oriented, placing, .. }, frame) =
            (&self.sides[kept.side()], &self.gauge.frame);
        if KIND >= TRIANGLE_NODE {
            let corners = self.corners(kept.side(), kept.slot());
            let [a, b, c] = three!(i => placing.rotated(self.gauge.simd, corners[i]));
            let slack = a.abs().max(b.abs()).max(c.abs()).max_element() * PART_SLACK;
            let mut normal = Vec3A::ZERO;
            if MODE != TOUCHING && KIND == TRIANGLE_LEAF {
                let of_visitor = self.sides[0].placing.rotation * self.gauge.normal;
                normal = select_unpredictable(kept.side() == 0, of_visitor, self.gauge.normal);
            }
            [a + placing.shift, b + placing.shift, c + placing.shift, Vec3A::splat(slack), normal]
        } else {
            match oriented.get(kept.slot() / LANES) {
                Some(parent) => parent.child(self.gauge.simd, kept.slot() % LANES, placing),
                None => {
                    let OrientedBox { centre, axes, half } = if kept.side() == 1 {
                        frame.visitor_root
                    } else {
                        placing.moved(&frame.host_root)
                    };
                    [centre, axes.x_axis, axes.y_axis, axes.z_axis, half]
                }
            }
        }
    }

    /// Each way filled with its value.
    #[inline(always)]
    pub fn each(&self, [first, second]: Both<f32>) -> L {
        let simd = self.gauge.simd;
        let first = L::splat(simd, first);
        if L::WAYS > 1 { self.second_way.select(L::splat(simd, second), first) } else { first }
    }

    /// Takes a step in each way. `order` gets the squared distances between the centres, and comes
    /// before the gaps so that its own wait is hidden behind them.
    #[inline(always)]
    pub fn test<const KIND: StepKind, T>(
        &self,
        kept: Both<&PlacedVectors>,
        fetched: Both<&Fetched>,
        order: impl FnOnce(L) -> T,
    ) -> Tested<L, T> {
        #[cfg(test)]
        super::frame::WORK.set(super::frame::WORK.get() + 1);
        let (gauge, simd, scale) = (&self.gauge, self.gauge.simd, self.gauge.frame.placing.scale);
        let vector = |place: usize| -> [&[f32; 3]; 2] { kept.map(|it| it[place].as_ref()) };
        macro_rules! kept {
            ($place:expr) => {
                Vectors(three!(axis => self.each([vector($place)[0][axis], vector($place)[1][axis]])))
            };
        }
        let zero = L::splat(simd, 0.0);
        let one = Boxes {
            centre: kept!(0),
            axes: three!(i => kept!(1 + i)),
            half: kept!(4),
            radius: zero,
        };
        let (triangle, own_slack): (Triangles<L>, L) = (three!(i => kept!(i)), kept!(3).0[0]);
        let centre = if KIND >= TRIANGLE_NODE { centroid(&triangle) } else { one.centre };
        let (all, none) = (L::Mask::from_bitmask(simd, u64::MAX), L::Mask::from_bitmask(simd, 0));

        if KIND == BOX_NODE || KIND == TRIANGLE_NODE {
            let [Holder::Node(first), Holder::Node(second)] = fetched.map(|it| it.holder) else {
                unreachable!("its kind opens nodes")
            };
            let boxes = OrientedNode::boxes::<L>(simd, [first, second], scale);
            let offsets = boxes.centre - centre;
            let order = order(offsets.dot(offsets));
            if KIND == TRIANGLE_NODE {
                let gaps =
                    gauge.open_gaps(&boxes, Role::Host, &Content::Triangles(triangle, own_slack));
                return Tested { gaps, order, swaps: none };
            }
            let swaps = stoutness(one.half.0).simd_gt(stoutness(boxes.half.0));
            return Tested { gaps: gauge.box_gaps(&one, Role::Host, &boxes), order, swaps };
        }

        let [Holder::Leaf(first), Holder::Leaf(second)] = fetched.map(|it| it.holder) else {
            unreachable!("its kind opens leaves")
        };
        let (first, second) = (first.triangles(simd), second.triangles(simd));
        let others = three!(i => Vectors::<L>::joined([first[i], second[i]]) * scale);
        let offsets = centroid(&others) - centre;
        let (order, slack) = (order(offsets.dot(offsets)), slack_of(&others));
        if KIND == BOX_LEAF {
            let gaps = gauge.open_gaps(&one, Role::Host, &Content::Triangles(others, slack));
            return Tested { gaps, order, swaps: all };
        }
        let gaps = if MODE == TOUCHING {
            may_touch(&triangle, &others, zero, slack + own_slack + gauge.cutoff)
        } else {
            // The edges cost three times as much, and wait until the lanes are full of survivors.
            let along = gap_along(kept!(4), &triangle, &others).scaled;
            along.max(face_gaps(&triangle, &others)) - (slack + own_slack)
        };
        Tested { gaps, order, swaps: all }
    }
}
