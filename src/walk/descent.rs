//! The descent. Each step opens one child, and tests what it holds against the other side's box and
//! the other side's survivors against its box. Survivors are carried down, so nothing is opened twice.

use super::bounds::{SURE, SeenBoxes, SeenTriangles, Solid, Triangles};
use super::frame::{Content, Frame};
use super::swept::Passage;
use super::triangles::{edge_gap, face_gaps, gap_along, may_touch};
use super::{APART, Drift, Mode, Pair, SWEPT, TOUCHING};
use crate::convex::Form;
use crate::math::lanes::{LANES, LaneSet, Lanes, Vectors, splat, with_lane};
use crate::shape::{Shape, Tree};
use crate::tree::Boxes;
use crate::{three, vectorized, with_simd};
use fearless_simd::prelude::*;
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
            Descent::<_, MODE> { simd, cutoff: frame.cutoff(cutoff), normal: Vec3A::ZERO, frame, is_round: self.is_round(cutoff), visit }.run(self, is_glance)
        })
    }
}

#[inline(always)]
fn outcome(flow: ControlFlow<()>) -> Walked {
    if flow.is_break() { Walked::Stopped } else { Walked::Finished }
}

/// One tree's place in the descent.
#[derive(Clone, Copy)]
struct Side<'a, S: Simd> {
    /// Its own box is this lane of these.
    around: &'a Boxes<S>,
    lane: usize,
    size: f32,
    content: &'a Content<S>,
    /// The lanes of `content` that may be within the cut-off of the other side, and how near.
    live: LaneSet,
    gaps: Lanes<S>,
    /// The first child, or a leaf's first slot.
    first: u32,
    height: u32,
    is_guest: bool,
}

struct Descent<'a, 'v, S: Simd, const MODE: Mode> {
    simd: S,
    frame: Frame<'a>,
    cutoff: f32,
    normal: Vec3A,
    is_round: bool,
    visit: &'a mut Visit<'v>,
}

impl<S: Simd, const MODE: Mode> Descent<'_, '_, S, MODE> {
    #[inline(always)]
    fn run(&mut self, pair: &Pair, is_glance: bool) -> Walked {
        let (simd, frame) = (self.simd, &self.frame);
        let (host_root, guest_root) = (
            Boxes::splat(simd, &frame.host_root, 0.0),
            Boxes::splat(simd, &frame.guest_root, frame.guest_radius),
        );
        if self.box_gaps(&guest_root, true, &host_root).as_array()[0] > self.cutoff {
            return Walked::Apart;
        }
        if is_glance {
            return Walked::Stopped;
        }
        let height = pair.guest.tree.hierarchy.height;
        let (content, live, first) = if height == 0 {
            (Content::Boxes(guest_root), LaneSet::first(1), 0)
        } else {
            frame.open(simd, true, 0, height)
        };
        let gaps = splat(simd, f32::NEG_INFINITY);
        let other = Side {
            around: &guest_root,
            lane: 0,
            size: frame.guest_root.half.length_squared(),
            content: &content,
            live,
            gaps,
            first,
            height,
            is_guest: true,
        };
        outcome(self.enter(&host_root, 0, 0, pair.host.tree.hierarchy.height, &other))
    }

    /// Opens the node or leaf `index`, whose box is a lane of `around`, against `other`.
    fn enter(
        &mut self,
        around: &Boxes<S>,
        lane: usize,
        index: u32,
        height: u32,
        other: &Side<S>,
    ) -> ControlFlow<()> {
        vectorized!(self.simd, {
            let is_guest = !other.is_guest;
            let is_primitive = other.is_guest && self.frame.guest_form.is_some();
            let size = around.half.lane(lane).length_squared();
            let (content, live, first) = self.frame.open(self.simd, is_guest, index, height);
            let gaps = self.gaps(&other.around.spread(other.lane), other.is_guest, &content);
            let live = live.within(gaps, self.cutoff);
            if live.is_empty() {
                return ControlFlow::Continue(());
            }
            let own =
                Side { around, lane, size, content: &content, live, gaps, first, height, is_guest };
            match (height, other.height) {
                (0, _) if is_primitive => self.visit_lanes(live, gaps, &own, 0),
                (0, 0) => self.leaves(&own, other),
                _ => {
                    let (opened, kept) =
                        if own.goes_before(other) { (&own, other) } else { (other, &own) };
                    self.children(opened, kept, is_primitive)
                }
            }
        })
    }

    /// Enters the children of `opened`, nearest first. All are first tested against the content of
    /// `kept`: with no branch between them the tests overlap, and they give a better order.
    #[inline(always)]
    fn children(
        &mut self,
        opened: &Side<S>,
        kept: &Side<S>,
        is_primitive: bool,
    ) -> ControlFlow<()> {
        let Content::Boxes(children) = opened.content else { unreachable!("a node holds boxes") };
        let (mut live, mut nearest) = (opened.live, opened.gaps);
        let mut rows = [kept.gaps; LANES];
        let mut survivors = [kept.live; LANES];
        let likeliest = if MODE == APART { 0 } else { live.clone().take_least(nearest) };
        if !is_primitive {
            let floor = kept.live.only(kept.gaps);
            for lane in live {
                let row = self.gaps(&children.spread(lane), opened.is_guest, kept.content);
                if MODE == APART {
                    rows[lane] = row.max(floor);
                    nearest = with_lane(nearest, lane, rows[lane].reduce_min());
                } else {
                    survivors[lane] = kept.live.within(row, self.cutoff);
                    live.0 ^= u8::from(survivors[lane].is_empty()) << lane;
                }
            }
        }
        let mut narrowed = *kept;
        if MODE != APART {
            // With a fixed cut-off, order pays only for the first, which was picked during the tests.
            let turned = LaneSet(live.0.rotate_right(likeliest as u32));
            for lane in turned.map(|place| (place + likeliest) % LANES) {
                narrowed.live = survivors[lane];
                self.enter(
                    children,
                    lane,
                    opened.first + lane as u32,
                    opened.height - 1,
                    &narrowed,
                )?;
            }
            return ControlFlow::Continue(());
        }
        nearest = nearest.max(opened.gaps);
        // Of boxes that seem equally near, the one straight ahead most likely is.
        let order =
            nearest + (children.centre - kept.around.centre.spread(kept.lane)).length() * 0.1;
        loop {
            live = live.within(nearest, self.cutoff);
            if live.is_empty() {
                return ControlFlow::Continue(());
            }
            let lane = live.take_least(order);
            (narrowed.live, narrowed.gaps) =
                (kept.live.within(rows[lane], self.cutoff), rows[lane]);
            self.enter(children, lane, opened.first + lane as u32, opened.height - 1, &narrowed)?;
        }
    }

    /// Each survivor of one leaf against the other leaf's.
    #[inline(always)]
    fn leaves(&mut self, own: &Side<S>, other: &Side<S>) -> ControlFlow<()> {
        let own_is_single = match (own.content, other.content) {
            (Content::Boxes(_), Content::Triangles(_)) => true,
            (Content::Triangles(_), Content::Boxes(_)) => false,
            _ => own.live.len() <= other.live.len(),
        };
        let (singles, eight) = if own_is_single { (own, other) } else { (other, own) };
        let mut remaining = singles.live;
        while !remaining.is_empty() {
            let lane = if MODE == APART {
                remaining.take_least(singles.gaps)
            } else {
                remaining.next().unwrap_or(0)
            };
            let live =
                if MODE == APART { eight.live.within(eight.gaps, self.cutoff) } else { eight.live };
            let (live, gaps) = match (singles.content, eight.content) {
                (Content::Triangles(one), Content::Triangles(others)) => self.triangle_gaps(
                    &three!(i => one[i].spread(lane)),
                    singles.is_guest,
                    others,
                    live,
                ),
                (Content::Boxes(boxes), content) => {
                    (live, self.gaps(&boxes.spread(lane), singles.is_guest, content))
                }
                (Content::Triangles(_), Content::Boxes(_)) => {
                    unreachable!("boxes are taken singly")
                }
            };
            self.visit_lanes(live, gaps, eight, singles.first + lane as u32)?;
            if MODE == APART {
                remaining = remaining.within(singles.gaps, self.cutoff);
            }
        }
        ControlFlow::Continue(())
    }

    /// Hands the query the parts of `leaf` that are within the cut-off of the other side's part `slot`.
    #[inline(always)]
    fn visit_lanes(
        &mut self,
        mut live: LaneSet,
        gaps: Lanes<S>,
        leaf: &Side<S>,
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
    fn solid(&self, one: &Boxes<S>, is_guest: bool) -> Solid<S> {
        let form = self.frame.guest_form.filter(|_| is_guest && MODE != TOUCHING);
        Solid { form: form.unwrap_or(Form::Box), half: one.half }
    }

    #[inline(always)]
    fn passage(&self, one_is_guest: bool) -> Passage<S> {
        Passage {
            travel: Vectors::splat(self.simd, self.frame.travel),
            turn: Vectors::splat(self.simd, self.frame.turn),
            one_moves: one_is_guest == self.frame.guest_moves,
            cutoff: self.cutoff,
            is_round: self.is_round,
        }
    }

    /// Lower bounds from a box of one side to the content of the other.
    #[inline(always)]
    fn gaps(&self, one: &Boxes<S>, is_guest: bool, content: &Content<S>) -> Lanes<S> {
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
    fn box_gaps(&self, one: &Boxes<S>, is_guest: bool, boxes: &Boxes<S>) -> Lanes<S> {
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
        one: &Triangles<S>,
        is_guest: bool,
        others: &Triangles<S>,
        live: LaneSet,
    ) -> (LaneSet, Lanes<S>) {
        match MODE {
            TOUCHING => (may_touch(one, others, live, self.cutoff), splat(self.simd, 0.0)),
            APART => {
                let normal =
                    Vectors::splat(self.simd, if is_guest { -self.normal } else { self.normal });
                let along = gap_along(normal, one, others).scaled;
                let live = live.within(along, self.cutoff);
                if live.is_empty() {
                    return (live, along);
                }
                let gaps = face_gaps(one, others);
                (
                    live,
                    if live.within(gaps, self.cutoff).is_empty() {
                        gaps
                    } else {
                        edge_gap(one, others).or(gaps)
                    },
                )
            }
            _ => (live, self.passage(is_guest).triangles(one, others, live)),
        }
    }
}

impl<S: Simd> Side<'_, S> {
    /// Which of two sides to open: never a leaf, a lone survivor at once, else the larger for its
    /// number of survivors.
    #[inline(always)]
    fn goes_before(&self, other: &Self) -> bool {
        let others = |side: &Self| if side.live.len() > 1 { side.live.len() as f32 } else { 0.0 };
        (self.height > 0)
            & ((other.height == 0) | (self.size * others(other) > other.size * others(self)))
    }
}
