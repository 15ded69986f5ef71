//! The descent. Each step opens one child, and tests what it holds against the other side's box and
//! the other side's survivors against its box. Survivors are carried down, so nothing is opened twice.

use super::bounds::{SURE, SeenBoxes, SeenTriangles, Solid, Triangles};
use super::frame::{Content, Frame};
use super::swept::Passage;
use super::triangles::{edge_gap, face_gaps, gap_along, may_touch};
use super::{APART, Drift, Mode, Pair, SWEPT, TOUCHING};
use crate::convex::Form;
use crate::math::Arrangement::{Picked, Repeated, Spread};
use crate::math::lanes::{LANES, LaneSet, Lanes, all_past, out_of_line, splat, with_lane};
use crate::math::{Both, Floats, Vectors};
use crate::shape::{Shape, Tree};
use crate::tree::Boxes;
use crate::{three, vectorized, with_simd};
use fearless_simd::{f32x16, prelude::*};
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

/// A part of the host and a part of the guest.
pub type Slots = [u32; 2];

/// Gets each pair of parts that may be within the cut-off, and gives the new cut-off.
type Visit<'v> = dyn FnMut(Slots) -> ControlFlow<(), Cutoff> + 'v;

pub struct Cutoff {
    pub distance: f64,
    /// From the host to the guest between the nearest parts so far: a likely separating axis. Or zero.
    pub normal: DVec3,
}

impl From<f64> for Cutoff {
    #[inline(always)]
    fn from(distance: f64) -> Self {
        Self { distance, normal: DVec3::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Walked {
    /// The outermost boxes are apart, so neither body holds the other.
    Apart,
    Finished,
    Stopped,
}

impl Pair<'_> {
    /// Visits the parts that may be within `cutoff` of each other, roughly nearest first.
    #[inline(always)]
    pub fn walk(
        &self,
        cutoff: f64,
        mut visit: impl FnMut(Slots) -> ControlFlow<(), Cutoff>,
    ) -> Walked {
        if self.host.tree.hierarchy.height == 0 {
            return outcome(visit([0, 0]).map_continue(drop));
        }
        if !self.is_round(cutoff) {
            self.descend::<TOUCHING>(cutoff, None, false, &mut visit)
        } else {
            self.descend::<APART>(cutoff, None, false, &mut visit)
        }
    }

    /// Whether the space within `cutoff` of the parts is rounded, so that separating axes fit it loosely.
    #[inline(always)]
    fn is_round(&self, cutoff: f64) -> bool {
        let is_round = |tree: &Tree| match &tree.shape {
            Shape::Primitive(primitive) => !matches!(primitive.form, Form::Box | Form::HalfSpace),
            Shape::Cloud(cloud) => !cloud.is_cubes,
            _ => false,
        };
        cutoff > 1e3 * self.tolerance.accuracy
            || is_round(self.host.tree)
            || is_round(self.guest.tree)
    }

    /// Likewise over an interval in which the host or the guest drifts, in the host's frame.
    /// A glance stops rather than open a tree.
    pub fn walk_swept(
        &self,
        cutoff: f64,
        drift: &Drift,
        guest_moves: bool,
        is_glance: bool,
        visit: &mut Visit,
    ) -> Walked {
        if self.host.tree.hierarchy.height == 0 {
            return outcome(visit([0, 0]).map_continue(drop));
        }
        self.descend::<SWEPT>(cutoff, Some((drift, guest_moves)), is_glance, visit)
    }

    fn descend<const MODE: Mode>(
        &self,
        cutoff: f64,
        drift: Option<(&Drift, bool)>,
        is_glance: bool,
        visit: &mut Visit,
    ) -> Walked {
        with_simd!(simd => {
            let frame = Frame::new(self, drift.filter(|_| MODE == SWEPT));
            run::<_, MODE>(simd, self, frame, cutoff, is_glance, visit)
        })
    }
}

#[inline(always)]
fn outcome(flow: ControlFlow<()>) -> Walked {
    if flow.is_break() { Walked::Stopped } else { Walked::Finished }
}

#[inline(always)]
fn run<S: Simd, const MODE: Mode>(
    simd: S,
    pair: &Pair,
    frame: Frame,
    cutoff: f64,
    is_glance: bool,
    visit: &mut Visit,
) -> Walked {
    let (is_round, cutoff, normal) = (pair.is_round(cutoff), frame.cutoff(cutoff), Vec3A::ZERO);
    if const { S::f32s::LEN > LANES } {
        Descent::<f32x16<S>, MODE> { simd, frame, cutoff, normal, is_round, visit }
            .run(pair, is_glance)
    } else {
        Descent::<Lanes<S>, MODE> { simd, frame, cutoff, normal, is_round, visit }
            .run(pair, is_glance)
    }
}

/// An opened node or leaf.
struct Opened<'a, L> {
    /// Its own box is this lane of these.
    around: &'a Boxes<L>,
    lane: usize,
    size: f32,
    /// What it holds is in this way of `content`.
    content: &'a Content<L>,
    way: usize,
    /// The first child, or a leaf's first slot.
    first: u32,
    height: u32,
    is_guest: bool,
}

/// One tree's place in the descent.
#[derive(Clone, Copy)]
struct Side<'a, L: Floats> {
    at: &'a Opened<'a, L>,
    /// Those of its eight lanes that may be within the cut-off of the other side, and how near.
    live: LaneSet,
    gaps: &'a Lanes<L::Simd>,
}

/// The children of one side against the content of the other.
struct Rows<S: Simd> {
    live: LaneSet,
    /// For each child, the lanes that are near it, how near, and the least of that.
    survivors: [LaneSet; LANES],
    gaps: [Lanes<S>; LANES],
    nearest: Lanes<S>,
}

struct Descent<'a, 'v, L: Floats, const MODE: Mode> {
    simd: L::Simd,
    frame: Frame<'a>,
    cutoff: f32,
    normal: Vec3A,
    is_round: bool,
    visit: &'a mut Visit<'v>,
}

impl<L: Floats, const MODE: Mode> Descent<'_, '_, L, MODE> {
    #[inline(always)]
    fn run(&mut self, pair: &Pair, is_glance: bool) -> Walked {
        let (simd, frame) = (self.simd, &self.frame);
        let host_root = Boxes::splat(simd, &frame.host_root, 0.0);
        let guest_root = Boxes::<L>::splat(simd, &frame.guest_root, frame.guest_radius);
        if self.box_gaps(&guest_root, true, &host_root).lane(0) > self.cutoff {
            return Walked::Apart;
        }
        if is_glance {
            return Walked::Stopped;
        }
        let height = pair.guest.tree.hierarchy.height;
        let (content, [(live, first), _]) = if height == 0 {
            (Content::Boxes(guest_root), [(LaneSet::first(1), 0); 2])
        } else {
            frame.open(simd, true, [0; 2], height)
        };
        let (size, gaps) = (frame.guest_root.half.length_squared(), splat(simd, f32::NEG_INFINITY));
        let guest = Opened {
            around: &guest_root,
            lane: 0,
            size,
            content: &content,
            way: 0,
            first,
            height,
            is_guest: true,
        };
        // The host's root is entered as the only child of a node above it.
        let (content, height) = (&Content::Boxes(host_root), pair.host.tree.hierarchy.height + 1);
        let above = Opened { content, first: 0, height, is_guest: false, ..guest };
        outcome(self.enter(&above, [0; 2], &guest, [live; 2], [&gaps; 2]))
    }

    /// Runs a kernel. The large ones go out of line, so that the registers that they spill are not on
    /// the stack at every level.
    #[inline(always)]
    fn aside<T>(simd: L::Simd, kernel: impl FnOnce() -> T) -> T {
        if MODE == TOUCHING { kernel() } else { out_of_line(simd, kernel) }
    }

    /// Opens a child of `parent` in each way, against the survivors that `kept` has for that child.
    /// A lone child is named twice.
    fn enter(
        &mut self,
        parent: &Opened<L>,
        children: Both<usize>,
        kept: &Opened<L>,
        survivors: Both<LaneSet>,
        kept_gaps: Both<&Lanes<L::Simd>>,
    ) -> ControlFlow<()> {
        vectorized!(self.simd, {
            let (around, is_guest, height) = (parent.boxes(), parent.is_guest, parent.height - 1);
            let is_primitive = kept.is_guest && self.frame.guest_form.is_some();
            let indices = children.map(|child| parent.first + child as u32);
            let sizes = around.half.dot(around.half);
            let (content, [(lanes, first), (more_lanes, second)]) =
                self.frame.open(self.simd, is_guest, indices, height);
            let gaps =
                self.gaps(&kept.around.rearranged(Spread(kept.lane)), kept.is_guest, &content);
            let more_lanes = LaneSet(if children[0] == children[1] { 0 } else { more_lanes.0 });
            let lives = LaneSet::each_within([lanes, more_lanes], gaps, self.cutoff);
            let gaps = [gaps.way(0), gaps.way(1)];
            for way in LaneSet(u8::from(!lives[0].is_empty()) | u8::from(!lives[1].is_empty()) << 1)
            {
                let way = way % L::WAYS;
                let (lane, first) =
                    (parent.place(children[way]), if way == 0 { first } else { second });
                let at = Opened {
                    around,
                    lane,
                    size: sizes.lane(lane),
                    content: &content,
                    way,
                    first,
                    height,
                    is_guest,
                };
                let mut own = Side { at: &at, live: lives[way], gaps: &gaps[way] };
                let mut other = Side { at: kept, live: survivors[way], gaps: kept_gaps[way] };
                if MODE == APART && way > 0 {
                    own.live = own.live.within(*own.gaps, self.cutoff);
                    other.live = other.live.within(*other.gaps, self.cutoff);
                    if own.live.is_empty() || other.live.is_empty() {
                        break;
                    }
                }
                match (height, kept.height) {
                    (0, _) if is_primitive => self.visit_lanes(own.live, *own.gaps, &at, 0)?,
                    (0, 0) => Self::aside(
                        self.simd,
                        #[inline(always)]
                        || self.leaves(own, other),
                    )?,
                    _ => {
                        let (opened, kept) = own.in_order(other);
                        self.children(opened, kept, is_primitive)?
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// Enters the children of `opened`, nearest first. All are first tested against the content of
    /// `kept`: with no branch between them the tests overlap, and they give a better order.
    #[inline(always)]
    fn children(&mut self, opened: Side<L>, kept: Side<L>, is_primitive: bool) -> ControlFlow<()> {
        let mut rows = Rows {
            live: opened.live,
            survivors: [kept.live; LANES],
            gaps: [*kept.gaps; LANES],
            nearest: *opened.gaps,
        };
        let likeliest =
            if MODE == APART { 0 } else { opened.live.clone().take_least(*opened.gaps) };
        if !is_primitive {
            Self::aside(
                self.simd,
                #[inline(always)]
                || self.test_rows(opened.at, kept, &mut rows),
            );
        }
        let (children, mut live, mut nearest, survivors, rows) =
            (opened.at.boxes(), rows.live, rows.nearest, &rows.survivors, &rows.gaps);
        if MODE != APART {
            // With a fixed cut-off, order pays only for the first, which was picked during the tests.
            let mut turned = LaneSet(live.0.rotate_right(likeliest as u32));
            while let Some(places) = turned.take_ways::<L>() {
                let lanes = places.map(|place| (place + likeliest) % LANES);
                self.enter(
                    opened.at,
                    lanes,
                    kept.at,
                    lanes.map(|lane| survivors[lane]),
                    [kept.gaps; 2],
                )?;
            }
            return ControlFlow::Continue(());
        }
        nearest = nearest.max(*opened.gaps);
        // Of boxes that seem equally near, the one straight ahead most likely is.
        let ahead =
            (children.centre - kept.at.around.centre.rearranged(Spread(kept.at.lane))).length();
        let order = nearest + ahead.way(opened.at.way) * 0.1;
        loop {
            live = live.within(nearest, self.cutoff);
            let Some([a, b]) = live.take_least_ways::<L>(order) else {
                return ControlFlow::Continue(());
            };
            let survivors =
                [kept.live.within(rows[a], self.cutoff), kept.live.within(rows[b], self.cutoff)];
            self.enter(opened.at, [a, b], kept.at, survivors, [&rows[a], &rows[b]])?;
        }
    }

    #[inline(always)]
    fn test_rows(&self, opened: &Opened<L>, kept: Side<L>, rows: &mut Rows<L::Simd>) {
        let (content, floor) =
            (kept.at.content.rearranged(Repeated(kept.at.way)), kept.live.only(*kept.gaps));
        let (mut waiting, mut live, mut nearest) = (rows.live, rows.live, rows.nearest);
        while let Some(lanes) = waiting.take_ways::<L>() {
            let picked = opened.boxes().rearranged(Picked(lanes.map(|lane| opened.place(lane))));
            let gaps = self.gaps(&picked, opened.is_guest, &content);
            let near = LaneSet::each_within([kept.live; 2], gaps, self.cutoff);
            for way in 0..L::WAYS {
                let lane = lanes[way] % LANES;
                if MODE == APART {
                    rows.gaps[lane] = gaps.way(way).max(floor);
                    nearest = with_lane(nearest, lane, rows.gaps[lane].reduce_min());
                } else {
                    rows.survivors[lane] = near[way];
                    live.0 &= !(u8::from(near[way].is_empty()) << lane);
                }
            }
        }
        (rows.live, rows.nearest) = (live, nearest);
    }

    /// Each survivor of one leaf against the other leaf's.
    #[inline(always)]
    fn leaves(&mut self, own: Side<L>, other: Side<L>) -> ControlFlow<()> {
        let own_is_single = match (own.at.content, other.at.content) {
            (Content::Boxes(_), Content::Triangles(_)) => true,
            (Content::Triangles(_), Content::Boxes(_)) => false,
            _ => own.live.len() <= other.live.len(),
        };
        let (singles, eight) = if own_is_single { (own, other) } else { (other, own) };
        let (mut remaining, mut live) = (singles.live, eight.live);
        loop {
            let lanes = if MODE == APART {
                remaining = remaining.within(*singles.gaps, self.cutoff);
                live = live.within(*eight.gaps, self.cutoff);
                remaining.take_least_ways::<L>(*singles.gaps)
            } else {
                remaining.take_ways::<L>()
            };
            let Some(lanes) = lanes else { return ControlFlow::Continue(()) };
            let (picked, repeated) =
                (Picked(lanes.map(|lane| singles.at.place(lane))), Repeated(eight.at.way));
            let gaps = match (singles.at.content, eight.at.content) {
                (Content::Triangles(one), Content::Triangles(others)) => self.triangle_gaps(
                    &three!(i => one[i].rearranged(picked)),
                    singles.at.is_guest,
                    &three!(i => others[i].rearranged(repeated)),
                    L::joined([live.only(splat(self.simd, 0.0)); 2]),
                ),
                (Content::Boxes(boxes), content) => self.gaps(
                    &boxes.rearranged(picked),
                    singles.at.is_guest,
                    &content.rearranged(repeated),
                ),
                (Content::Triangles(_), Content::Boxes(_)) => {
                    unreachable!("boxes are taken singly")
                }
            };
            let near = LaneSet::each_within(
                [live, if lanes[0] == lanes[1] { LaneSet(0) } else { live }],
                gaps,
                self.cutoff,
            );
            if near != [LaneSet(0); 2] {
                for way in 0..L::WAYS {
                    self.visit_lanes(
                        near[way],
                        gaps.way(way),
                        eight.at,
                        singles.at.first + lanes[way] as u32,
                    )?;
                }
            }
        }
    }

    /// Hands the query the parts of `leaf` that are within the cut-off of the other side's part `slot`.
    #[inline(always)]
    fn visit_lanes(
        &mut self,
        mut live: LaneSet,
        gaps: Lanes<L::Simd>,
        leaf: &Opened<L>,
        slot: u32,
    ) -> ControlFlow<()> {
        loop {
            live = live.within(gaps, self.cutoff);
            if live.is_empty() {
                return ControlFlow::Continue(());
            }
            let own = leaf.first + live.take_least(gaps) as u32;
            let cutoff = (self.visit)(if leaf.is_guest { [slot, own] } else { [own, slot] })?;
            if MODE == APART {
                (self.cutoff, self.normal) =
                    (self.frame.cutoff(cutoff.distance), cutoff.normal.as_vec3a());
            }
        }
    }

    #[inline(always)]
    fn solid(&self, one: &Boxes<L>, is_guest: bool) -> Solid<L> {
        let form = self.frame.guest_form.filter(|_| is_guest && MODE != TOUCHING);
        Solid { form: form.unwrap_or(Form::Box), half: one.half }
    }

    #[inline(always)]
    fn passage(&self, one_is_guest: bool) -> Passage<L> {
        Passage {
            travel: Vectors::uniform(self.simd, self.frame.travel),
            turn: Vectors::uniform(self.simd, self.frame.turn),
            one_moves: one_is_guest == self.frame.guest_moves,
            cutoff: self.cutoff,
            is_round: self.is_round,
        }
    }

    /// Lower bounds from a box of one side to the content of the other.
    #[inline(always)]
    fn gaps(&self, one: &Boxes<L>, is_guest: bool, content: &Content<L>) -> L {
        let triangles = match content {
            Content::Boxes(boxes) => return self.box_gaps(one, is_guest, boxes),
            Content::Triangles(triangles) => triangles,
        };
        let solid = self.solid(one, is_guest);
        match MODE {
            TOUCHING => SeenTriangles::new(one, triangles).overlaps(one.half, self.cutoff),
            APART => SeenTriangles::new(one, triangles).gaps(solid) * SURE - one.radius,
            _ => self.passage(is_guest).box_and_triangles(one, solid.form, triangles),
        }
    }

    #[inline(always)]
    fn box_gaps(&self, one: &Boxes<L>, is_guest: bool, boxes: &Boxes<L>) -> L {
        let solid = self.solid(one, is_guest);
        match MODE {
            TOUCHING => SeenBoxes::new(one, boxes).overlaps(one.half),
            APART => SeenBoxes::new(one, boxes).gaps(solid) * SURE - (one.radius + boxes.radius),
            _ => self.passage(is_guest).boxes(one, solid.form, boxes),
        }
    }

    #[inline(always)]
    fn triangle_gaps(
        &self,
        one: &Triangles<L>,
        is_guest: bool,
        others: &Triangles<L>,
        spent: L,
    ) -> L {
        match MODE {
            TOUCHING => may_touch(one, others, spent, self.cutoff),
            APART => {
                let normal =
                    Vectors::uniform(self.simd, if is_guest { -self.normal } else { self.normal });
                let along = spent.max(gap_along(normal, one, others).scaled);
                if all_past(along, self.cutoff) {
                    return along;
                }
                let gaps = along.max(face_gaps(one, others));
                if all_past(gaps, self.cutoff) { gaps } else { edge_gap(one, others).or(gaps) }
            }
            _ => self.passage(is_guest).triangles(one, others, spent),
        }
    }
}

impl<'a, L: Floats> Opened<'a, L> {
    #[inline(always)]
    fn boxes(&self) -> &'a Boxes<L> {
        let Content::Boxes(boxes) = self.content else { unreachable!("a node holds boxes") };
        boxes
    }

    /// Where one of its lanes is in `content`.
    #[inline(always)]
    fn place(&self, lane: usize) -> usize {
        self.way % L::WAYS * LANES + lane
    }
}

impl<L: Floats> Side<'_, L> {
    /// The side to open, and the other: never a leaf, a lone survivor at once, else the larger for
    /// its number of survivors.
    #[inline(always)]
    fn in_order(self, other: Self) -> (Self, Self) {
        const RIVALS: [f32; LANES + 1] = [0.0, 0.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
        let rivals = |side: Self| RIVALS[side.live.len() as usize];
        let is_larger = self.at.size * rivals(other) > other.at.size * rivals(self);
        if (self.at.height > 0) & ((other.at.height == 0) | is_larger) {
            (self, other)
        } else {
            (other, self)
        }
    }
}
