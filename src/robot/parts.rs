//! Balls against the triangles of a mesh or the points of a cloud, down its own tree.

use super::ball::{Ball, HOLLOW};
use super::cover::{CLUSTER, Geometry};
use super::instants::{STARTS, Tally, Track, signed_square};
use super::piece::Piece;
use super::placement::{Lanes16, Placement, Slack, Verdict};
use super::rounded_box::RoundedBox;
use crate::math::lanes::{LANES, LaneSet, Lanes, greatest, least, load};
use crate::math::rounding::FEW;
use crate::math::{Aabb, Floats, Poses, Vectors, WIDE, Wide};
use crate::shape::{Leaves, Tree};
use crate::three;
use crate::tree::{Aabbs, MAX_HEIGHT, Nodes};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::ControlFlow;

/// Past this many open parts, the exact engine is quicker than the pieces.
const MAX_PARTS: usize = 32;

/// Likewise past this many leaves of a fine mesh or a dense cloud: at one instant, and along a motion.
const MAX_LEAVES: [u32; 2] = [3, 16];

/// What the balls leave open against one tree.
#[derive(Default)]
pub struct Parts {
    /// Slots, each with its intervals.
    pub open: ArrayVec<(u32, Lanes16), MAX_PARTS>,
    /// Intervals with parts that are not listed.
    pub hard: Lanes16,
}

/// Something convex and at rest, for the pieces.
pub struct Target {
    pub piece: Piece,
    /// What is within this of the piece's core is surely in the obstacle.
    pub inner: f32,
}

impl Target {
    /// One part of a mesh or a cloud, about `origin`.
    #[inline(always)]
    pub fn part(tree: &Tree, slot: u32, origin: DVec3) -> Self {
        match tree.leaves() {
            Some(Leaves::Triangles(mesh)) => {
                let corners = mesh.triangle(slot, tree.origin).map(|it| (it - origin).as_vec3a());
                let reach = corners[0].abs().max(corners[1].abs()).max(corners[2].abs());
                Self { piece: Piece::triangle(corners, FEW * reach.max_element()), inner: HOLLOW }
            }
            Some(Leaves::Elements(cloud)) => {
                let (element, centre) = cloud.element(slot, tree.origin);
                let (half, radius) = (element.half.x as f32, element.radius as f32);
                let rounding = FEW * (half + radius);
                let core = RoundedBox::centred((centre - origin).as_vec3a(), half);
                Self {
                    piece: Piece::rounded_box(core, radius + rounding),
                    inner: radius - rounding,
                }
            }
            None => unreachable!("only meshes and clouds have parts"),
        }
    }
}

/// A triangle in each lane, by planes that hold it whatever their rounding.
struct Prisms<S: Simd> {
    normal: Vectors<Lanes<S>>,
    height: Lanes<S>,
    thickness: Lanes<S>,
    /// Out of each edge, and how far along that the triangle goes.
    sides: [(Vectors<Lanes<S>>, Lanes<S>); 3],
    rounding: Lanes<S>,
}

impl<S: Simd> Prisms<S> {
    #[inline(always)]
    fn new(corners: &[Vectors<Lanes<S>>; 3], rounding: Lanes<S>) -> Self {
        /// A triangle with a smaller squared sine, or squared area, has no normal worth the name.
        const SLIVER: f32 = 1e-6;
        const SPECK: f32 = 1e-28;
        let edges = three!(i => corners[(i + 1) % 3] - corners[i]);
        let across = edges[0].cross(edges[1]);
        let least_area = (edges[0].dot(edges[0]) * edges[1].dot(edges[1])).mul_add(SLIVER, SPECK);
        let area = across.dot(across);
        let is_sound = area.simd_gt(least_area) & area.simd_lt(f32::INFINITY);
        let normal = Vectors::select(is_sound, across.unit(), Vectors([rounding.filled(0.0); 3]));
        let heights = normal.along(corners).0;
        let (low, high) = (least(heights), greatest(heights));
        let sides = three!(i => {
            let outwards = edges[i].cross(normal).unit();
            (outwards, greatest(outwards.along(corners).0) + rounding)
        });
        let thickness = (high - low).mul_add(0.5, rounding);
        Self { normal, height: (high + low) * 0.5, thickness, sides, rounding }
    }

    /// A bound from below on each one's distance from a box.
    #[inline(always)]
    fn gaps(&self, around: &Aabb) -> Lanes<S> {
        let simd = self.height.simd;
        let (centre, half) =
            (Vectors::splat(simd, around.centre()), Vectors::splat(simd, around.size() * 0.5));
        let beside = three!(i => {
            let (outwards, end) = self.sides[i];
            outwards.dot(centre) - outwards.abs().dot_onto(half, end)
        });
        let above = (self.normal.dot(centre) - self.height).abs();
        greatest(beside).max(above - self.normal.abs().dot_onto(half, self.thickness))
    }

    /// Bounds from below and above on the squared distance of one.
    #[inline(always)]
    fn distances(&self, lane: usize, points: Vectors<Wide<S>>) -> [Wide<S>; 2] {
        let beside = greatest(three!(i => {
            points.dot_onto(self.sides[i].0.spread_wide(lane), points.filled(-self.sides[i].1.lane(lane)))
        }));
        let height =
            points.dot_onto(self.normal.spread_wide(lane), points.filled(-self.height.lane(lane)));
        let thickness = self.thickness.lane(lane);
        let (above, outside) = ((height.abs() - thickness).max(0.0), beside.max(0.0));
        let (most, is_over) =
            (height.abs() + thickness, beside.simd_lt(-2.0 * self.rounding.lane(lane)));
        let upper = is_over.select(most * most, points.filled(f32::INFINITY));
        [above.mul_add(above, outside * outside), upper]
    }
}

/// Eight parts. A point is its box, grown by a radius.
struct Leaf<S: Simd> {
    boxes: Aabbs<S>,
    radii: [Lanes<S>; 2],
    prisms: Option<Prisms<S>>,
}

impl<S: Simd> Leaf<S> {
    #[inline(always)]
    fn distances(&self, lane: usize, points: Vectors<Wide<S>>) -> [Wide<S>; 2] {
        let of_box = squared_distances(&self.boxes, lane, points);
        let Some(prisms) = &self.prisms else { return [of_box; 2] };
        let [lower, upper] = prisms.distances(lane, points);
        [lower.max(of_box), upper]
    }

    #[inline(always)]
    fn slack(&self, lane: usize, slack: Slack) -> Slack {
        slack.grown(self.radii[0].lane(lane), self.radii[1].lane(lane))
    }
}

#[inline(always)]
fn squared_distances<S: Simd>(boxes: &Aabbs<S>, lane: usize, points: Vectors<Wide<S>>) -> Wide<S> {
    let offsets = points - points.max(boxes.min.spread_wide(lane)).min(boxes.max.spread_wide(lane));
    offsets.dot(offsets)
}

/// A ball on its way down a tree. Each rounding is that of the node or leaf in hand.
struct Descent<'t, S: Simd> {
    tree: &'t Tree,
    track: Track<S>,
    around: Aabb,
    radius: f32,
    /// Without them it is at its instants alone, which can find hits but proves nothing.
    has_chords: bool,
    /// Indices and heights.
    stack: ArrayVec<(u32, u32), { LANES * MAX_HEIGHT }>,
}

impl<'t, S: Simd> Descent<'t, S> {
    #[inline(always)]
    fn new(tree: &'t Tree, points: Vectors<Wide<S>>, radius: f32) -> Self {
        let mut stack = ArrayVec::new();
        stack.extend(tree.hierarchy.root());
        Self {
            tree,
            track: Track::new(points),
            around: points.around(),
            radius,
            has_chords: true,
            stack,
        }
    }

    #[inline(always)]
    fn within(&self, lanes: LaneSet, boxes: &Aabbs<S>, radii: Lanes<S>) -> LaneSet {
        let own = Aabbs::splat(radii.simd, self.around);
        let gaps = (boxes.min - own.max).max(own.min - boxes.max).positive();
        lanes.within(gaps.dot(gaps) - radii * radii, 0.0)
    }

    /// The next leaf that it may reach, with the lanes of its parts that it may. It breaks at a
    /// node that it may reach whose sides are all under `smallest`.
    #[inline(always)]
    fn next(
        &mut self,
        live: Lanes16,
        smallest: f32,
    ) -> ControlFlow<(), Option<(u32, LaneSet, Leaf<S>)>> {
        let simd = self.track.points.simd();
        while let Some((index, height)) = self.stack.pop() {
            if height == 0 {
                let (lanes, leaf) = self.leaf(index);
                if !lanes.is_empty() {
                    return ControlFlow::Continue(Some((index * LANES as u32, lanes, leaf)));
                }
                continue;
            }
            let node = &self.tree.hierarchy.nodes[index as usize];
            let (boxes, radius) = (node.boxes(simd), self.radius + FEW * node.reach());
            let mut near = LaneSet(0);
            for lane in self.within(node.children, &boxes, Lanes::splat(simd, radius)) {
                let squared = squared_distances(&boxes, lane, self.track.points);
                let open = if self.has_chords {
                    self.track.open(squared, radius)
                } else {
                    squared.simd_lt(radius * radius).to_bitmask() as Lanes16
                };
                near.0 |= u8::from(open & live != 0) << lane;
            }
            if near.is_empty() {
                continue;
            }
            if smallest > 0.0
                && !near.within(greatest((boxes.max - boxes.min).0), smallest).is_empty()
            {
                return ControlFlow::Break(());
            }
            // The child that is most in the way goes first, since a hit ends the search.
            let offsets =
                boxes.min + boxes.max - Vectors::splat(simd, self.around.min + self.around.max);
            let first = near.take_least(offsets.dot(offsets));
            for lane in near.chain([first]) {
                self.stack.push((node.first + lane as u32, height - 1));
            }
        }
        ControlFlow::Continue(None)
    }

    #[inline(always)]
    fn leaf(&self, index: u32) -> (LaneSet, Leaf<S>) {
        let simd = self.track.points.simd();
        match self.tree.leaves() {
            Some(Leaves::Triangles(mesh)) => {
                let corners = mesh.corners(simd, index);
                let boxes = Aabbs::point(corners[0]).with(corners[1]).with(corners[2]);
                let rounding = greatest(boxes.max.max(-boxes.min).0) * FEW;
                let mut lanes = self.within(mesh.lanes(index), &boxes, rounding + self.radius);
                let mut leaf = Leaf { boxes, radii: [rounding, -rounding], prisms: None };
                if !lanes.is_empty() {
                    let prisms = Prisms::new(&corners, rounding);
                    lanes = lanes.within(prisms.gaps(&self.around), self.radius);
                    leaf.prisms = Some(prisms);
                }
                (lanes, leaf)
            }
            Some(Leaves::Elements(cloud)) => {
                let points = &cloud.leaves[index as usize];
                let (centres, sizes) =
                    (Vectors::load(simd, &points.centres), load(simd, &points.radii));
                let zero = sizes.filled(0.0);
                let (half, radii) = if cloud.is_cubes { (sizes, zero) } else { (zero, sizes) };
                let boxes =
                    Aabbs { min: centres - Vectors([half; 3]), max: centres + Vectors([half; 3]) };
                let radii = [sizes.mul_add(FEW, radii), sizes.mul_add(-FEW, radii)];
                (
                    self.within(points.lanes, &boxes, radii[0] + self.radius),
                    Leaf { boxes, radii, prisms: None },
                )
            }
            None => unreachable!("only meshes and clouds have leaves"),
        }
    }
}

/// A body's poses in the lane coordinates of a mesh or a cloud.
#[derive(Clone, Copy)]
pub struct AmongParts<'t, S: Simd> {
    tree: &'t Tree,
    poses: Poses<S>,
    rounding: f32,
    max_leaves: u32,
}

impl<'t, S: Simd> AmongParts<'t, S> {
    /// `placement` is on the tree's axes, about `origin`.
    #[inline(always)]
    pub fn new<P: Placement<S>>(tree: &'t Tree, placement: &P, origin: DVec3) -> Self {
        let shift = (origin - tree.origin).as_vec3a();
        Self {
            tree,
            poses: placement.widened().shifted(&shift),
            rounding: FEW * shift.abs().max_element(),
            max_leaves: MAX_LEAVES[P::ENDS - 1],
        }
    }

    /// False if the ball is proved to stay more than `reach` from every part.
    #[inline(always)]
    pub fn may_reach(&self, ball: &Ball, reach: f32, live: Lanes16) -> bool {
        let radius = ball.outer + reach + self.rounding;
        let mut descent = Descent::new(self.tree, self.poses.place(&ball.centre), radius);
        loop {
            let ControlFlow::Continue(next) = descent.next(live, ball.outer) else { return true };
            let Some((_, lanes, leaf)) = next else { return false };
            let mut open = 0;
            for lane in lanes {
                let [lower, _] = leaf.distances(lane, descent.track.points);
                open |= descent.track.open(lower, radius + leaf.radii[0].lane(lane));
            }
            if open & live != 0 {
                return true;
            }
        }
    }

    /// Some instants at which the fattest inner ball of a cluster surely hits a part.
    #[inline(always)]
    pub fn sure_hits(&self, own: &Geometry, slack: Slack, live: Lanes16) -> Lanes16 {
        for cluster in &own.clusters {
            let inner = |&ball: &usize| own.balls.inner[ball % WIDE];
            let Some(ball) =
                cluster.balls.clone().reduce(|a, b| if inner(&b) > inner(&a) { b } else { a })
            else {
                continue;
            };
            let radius = inner(&ball) + slack.inner - self.rounding;
            if radius <= 0.0 {
                continue;
            }
            let centres = self.poses.track(&own.balls, ball).points;
            let mut descent = Descent::new(self.tree, centres, radius);
            descent.has_chords = false;
            for _ in 0..self.max_leaves / 2 {
                let ControlFlow::Continue(Some((_, lanes, leaf))) = descent.next(live, 0.0) else {
                    break;
                };
                let mut hit = 0;
                for lane in lanes {
                    let reach = signed_square(radius + leaf.radii[1].lane(lane));
                    hit |= leaf.distances(lane, centres)[1].simd_lt(reach).to_bitmask() as Lanes16;
                }
                if hit & live != 0 {
                    return hit & live;
                }
            }
        }
        0
    }

    #[inline(always)]
    pub fn against(
        &self,
        own: &Geometry,
        slack: Slack,
        live: Lanes16,
        parts: &mut Parts,
    ) -> Verdict {
        let (slack, balls) = (slack.grown(self.rounding, -self.rounding), &own.balls);
        let (mut worst, mut leaves) = (Verdict::CLEAR, 0);
        for cluster in &own.clusters {
            let centres = self.poses.place(&cluster.ball.centre);
            let mut descent = Descent::new(self.tree, centres, cluster.ball.outer + slack.outer);
            let mut tracks = ArrayVec::<_, CLUSTER>::new();
            while let ControlFlow::Continue(Some((first, lanes, leaf))) =
                descent.next(live & !parts.hard, 0.0)
            {
                leaves += 1;
                if leaves > self.max_leaves {
                    parts.hard = live & STARTS;
                    return worst;
                }
                let (mut near, mut hit) = (LaneSet(0), 0);
                for lane in lanes {
                    let [lower, upper] = leaf.distances(lane, centres);
                    let radii =
                        leaf.slack(lane, slack).grown(cluster.ball.outer, cluster.ball.inner);
                    near.0 |=
                        u8::from(descent.track.open(lower, radii.outer) & live & !parts.hard != 0)
                            << lane;
                    hit |= upper.simd_lt(signed_square(radii.inner)).to_bitmask() as Lanes16;
                }
                if hit & live != 0 {
                    return Verdict::hit(hit & live);
                }
                if tracks.is_empty() && !near.is_empty() {
                    for ball in cluster.balls.clone() {
                        tracks.push(self.poses.track(balls, ball));
                    }
                }
                for lane in near {
                    let (mut tally, slack) = (Tally::new(centres.simd()), leaf.slack(lane, slack));
                    for (ball, track) in (cluster.balls.start..).zip(&tracks) {
                        let radii = slack.grown(balls.outer[ball % WIDE], balls.inner[ball % WIDE]);
                        tally.add(track, leaf.distances(lane, track.points), radii);
                    }
                    let verdict =
                        tally.verdict(own.radius, slack, live).gap_less(leaf.radii[0].lane(lane));
                    if verdict.hit != 0 {
                        return verdict;
                    }
                    if verdict.open != 0 {
                        parts.add(first + lane as u32, verdict.open, verdict.gap < worst.gap);
                        let open = worst.open | verdict.open;
                        worst = Verdict {
                            open,
                            ..if verdict.gap < worst.gap { verdict } else { worst }
                        };
                    }
                }
            }
        }
        worst
    }
}

impl Parts {
    /// The deepest part is kept first.
    #[inline(always)]
    fn add(&mut self, slot: u32, open: Lanes16, is_deepest: bool) {
        let place = self.open.iter().position(|part| part.0 == slot).unwrap_or(self.open.len());
        if place == MAX_PARTS {
            self.hard |= self.open.iter().fold(open, |all, part| all | part.1);
            self.open[MAX_PARTS - 1] = (slot, open);
        } else if place == self.open.len() {
            self.open.push((slot, open));
        } else {
            self.open[place].1 |= open;
        }
        if is_deepest {
            self.open.swap(0, place.min(MAX_PARTS - 1));
        }
    }
}
