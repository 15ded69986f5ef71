//! The descent. Each step opens a child, and tests what it holds against the other side's box and
//! the other side's survivors against its box. Survivors are carried down, so nothing is opened twice.
//! With two ways of lanes, two children go through each step together.

use super::content::Content;
use super::frame::Frame;
use super::gauge::Gauge;
use super::side::{Opened, Side};
use super::visit::{Bottom, Visit, outcome};
use super::{Mode, Role, SLIDING, TOUCHING, Walked, shrinks};
use crate::math::Arrangement::{Picked, Repeated, Spread};
use crate::math::lanes::{LANES, LaneSet, Lanes, out_of_line, splat, with_lane};
use crate::math::{Both, Floats};
use crate::tree::Boxes;
use crate::{three, vectorized};
use fearless_simd::{f32x16, prelude::*};
use std::ops::ControlFlow;

#[inline(always)]
pub fn descend<S: Simd, const MODE: Mode>(
    simd: S,
    frame: Frame,
    cutoff: f64,
    bottom: Bottom,
    visit: &mut Visit,
) -> Walked {
    // Two ways pay only where many children survive, as they do in a distance between two trees.
    if frame.visitor_form.is_some() {
        Descent::<Lanes<S>, MODE, PRIMITIVE>::new(simd, frame, cutoff, visit).run(bottom)
    } else if const { S::f32s::LEN > LANES && shrinks(MODE) } {
        descend_trees::<f32x16<S>, MODE>(simd, frame, cutoff, bottom, visit)
    } else {
        descend_trees::<Lanes<S>, MODE>(simd, frame, cutoff, bottom, visit)
    }
}

#[inline(always)]
fn descend_trees<L: Floats, const MODE: Mode>(
    simd: L::Simd,
    frame: Frame,
    cutoff: f64,
    bottom: Bottom,
    visit: &mut Visit,
) -> Walked {
    let height = frame.height(Role::Host) + frame.height(Role::Visitor);
    if MODE != TOUCHING && height > most_height(MODE) {
        Descent::<L, MODE, TALL_TREES>::new(simd, frame, cutoff, visit).run(bottom)
    } else {
        Descent::<L, MODE, TREES>::new(simd, frame, cutoff, visit).run(bottom)
    }
}

/// What meets. It sets which kernels are compiled in, and how much stack a level may take.
type Pairing = u8;
/// A tree and a primitive. Only the host is opened.
const PRIMITIVE: Pairing = 0;
const TREES: Pairing = 1;
/// A level takes less stack, and about 3% longer. Levels of `TOUCHING` are small as they are.
const TALL_TREES: Pairing = 2;

/// Two trees whose heights add up to more are tall. The tallest, of 10 each, then take no more
/// stack than these: about 60 KiB.
const fn most_height(mode: Mode) -> u32 {
    if shrinks(mode) { 9 } else { 14 }
}

/// The children of one side against the content of the other.
struct Rows<S: Simd> {
    live: LaneSet,
    /// For each child, the lanes that are near it, how near, and the least of that.
    survivors: [LaneSet; LANES],
    gaps: [Lanes<S>; LANES],
    nearest: Lanes<S>,
}

struct Descent<'a, 'v, L: Floats, const MODE: Mode, const PAIRING: Pairing> {
    gauge: Gauge<'a, L, MODE>,
    visit: &'a mut Visit<'v>,
}

impl<'a, 'v, L: Floats, const MODE: Mode, const PAIRING: Pairing>
    Descent<'a, 'v, L, MODE, PAIRING>
{
    #[inline(always)]
    fn new(simd: L::Simd, frame: Frame<'a>, cutoff: f64, visit: &'a mut Visit<'v>) -> Self {
        Self { gauge: Gauge::new(simd, frame, cutoff), visit }
    }

    #[inline(always)]
    fn run(&mut self, bottom: Bottom) -> Walked {
        let (simd, frame) = (self.gauge.simd, &self.gauge.frame);
        if self.gauge.are_roots_apart() {
            return Walked::Apart;
        }
        if bottom == Bottom::Roots {
            return Walked::Stopped;
        }
        let visitor_root = Boxes::<L>::splat(simd, &frame.visitor_root, frame.visitor_radius);
        let height = frame.height(Role::Visitor);
        let (content, [(live, first), _]) = if height == 0 {
            (Content::Boxes(visitor_root), [(LaneSet::first(1), 0); 2])
        } else {
            frame.open(simd, Role::Visitor, [0; 2], height)
        };
        let (size, gaps) =
            (frame.visitor_root.half.length_squared(), splat(simd, f32::NEG_INFINITY));
        let visitor = Opened {
            around: &visitor_root,
            lane: 0,
            size,
            content: &content,
            way: 0,
            first,
            height,
            role: Role::Visitor,
        };
        // The host's root is entered as the only child of a node above it.
        let content = &Content::Boxes(Boxes::splat(simd, &frame.host_root, 0.0));
        let height = frame.height(Role::Host) + 1;
        let above = Opened { content, first: 0, height, role: Role::Host, ..visitor };
        outcome(self.enter(&above, [0; 2], &visitor, [live; 2], [&gaps; 2]))
    }

    /// Runs a kernel. The large ones go out of line, so that the registers that they spill are not on
    /// the stack at every level.
    #[inline(always)]
    fn aside<T>(simd: L::Simd, kernel: impl FnOnce() -> T) -> T {
        if MODE == TOUCHING { kernel() } else { out_of_line(simd, kernel) }
    }

    /// Between two trees, the check lets a kernel be compiled without the primitives' forms.
    #[inline(always)]
    fn gauge(&self) -> &Gauge<'_, L, MODE> {
        assert!(self.gauge.frame.visitor_form.is_some() == (PAIRING == PRIMITIVE));
        &self.gauge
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
        vectorized!(self.gauge.simd, {
            let role = if PAIRING == PRIMITIVE { Role::Host } else { parent.role };
            let (around, height) = (parent.boxes(), parent.height - 1);
            let indices = children.map(|child| parent.first + child as u32);
            let sizes = around.half.dot(around.half);
            let (content, [(lanes, first), (more_lanes, second)]) =
                self.gauge.frame.open(self.gauge.simd, role, indices, height);
            let gaps = if PAIRING == TALL_TREES {
                out_of_line(
                    self.gauge.simd,
                    #[inline(always)]
                    || self.gaps_around(kept, &content),
                )
            } else {
                self.gaps_around(kept, &content)
            };
            let more_lanes = LaneSet(if children[0] == children[1] { 0 } else { more_lanes.0 });
            let lives = LaneSet::each_within([lanes, more_lanes], gaps, self.gauge.cutoff);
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
                    role,
                };
                let mut own = Side { at: &at, live: lives[way], gaps: &gaps[way] };
                let mut other = Side { at: kept, live: survivors[way], gaps: kept_gaps[way] };
                if shrinks(MODE) && way > 0 {
                    own.live = own.live.within(*own.gaps, self.gauge.cutoff);
                    other.live = other.live.within(*other.gaps, self.gauge.cutoff);
                    if own.live.is_empty() || other.live.is_empty() {
                        break;
                    }
                }
                match (height, kept.height) {
                    (0, _) if PAIRING == PRIMITIVE => {
                        self.visit_lanes(own.live, *own.gaps, &at, 0)?
                    }
                    _ if PAIRING == PRIMITIVE => self.children(own, other)?,
                    (0, 0) => Self::aside(
                        self.gauge.simd,
                        #[inline(always)]
                        || self.leaves(own, other),
                    )?,
                    _ => {
                        let (opened, kept) = own.in_order(other);
                        self.children(opened, kept)?
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// From the box around `kept` to what was opened on the other side.
    #[inline(always)]
    fn gaps_around(&self, kept: &Opened<L>, content: &Content<L>) -> L {
        let role = if PAIRING == PRIMITIVE { Role::Visitor } else { kept.role };
        self.gauge().gaps(&kept.around.rearranged(Spread(kept.lane)), role, content)
    }

    /// Enters the children of `opened`, nearest first. All are first tested against the content of
    /// `kept`: with no branch between them the tests overlap, and they give a better order.
    #[inline(always)]
    fn children(&mut self, opened: Side<L>, kept: Side<L>) -> ControlFlow<()> {
        let mut rows = Rows {
            live: opened.live,
            survivors: [kept.live; LANES],
            gaps: [*kept.gaps; LANES],
            nearest: *opened.gaps,
        };
        let likeliest =
            if shrinks(MODE) { 0 } else { opened.live.clone().take_least(*opened.gaps) };
        if PAIRING != PRIMITIVE {
            Self::aside(
                self.gauge.simd,
                #[inline(always)]
                || self.test_rows(opened.at, kept, &mut rows),
            );
        }
        let (children, mut live, mut nearest, survivors, rows) =
            (opened.at.boxes(), rows.live, rows.nearest, &rows.survivors, &rows.gaps);
        if !shrinks(MODE) {
            // With a fixed cut-off, order pays only for the first, which was picked during the tests.
            let mut oriented = LaneSet(live.0.rotate_right(likeliest as u32));
            while let Some(places) = oriented.take_ways::<L>() {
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
        let pace = if MODE == SLIDING { self.gauge.frame.pace } else { 1.0 };
        let mut order = nearest + ahead.way(opened.at.way) * (0.3 * pace);
        if MODE != SLIDING && self.gauge.frame.parts_strays(opened.at.role, opened.at.height) {
            // The strays' box may hold the other body and yet be empty near it, so it waits unless
            // the rest is far off for its size.
            order = with_lane(order, 1, 4.0 * children.half.lane(opened.at.place(0)).length());
        }
        loop {
            live = live.within(nearest, self.gauge.cutoff);
            let Some([a, b]) = live.take_least_ways::<L>(order) else {
                return ControlFlow::Continue(());
            };
            let survivors = [
                kept.live.within(rows[a], self.gauge.cutoff),
                kept.live.within(rows[b], self.gauge.cutoff),
            ];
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
            let gaps = self.gauge().gaps(&picked, opened.role, &content);
            let near = LaneSet::each_within([kept.live; 2], gaps, self.gauge.cutoff);
            for way in 0..L::WAYS {
                let lane = lanes[way] % LANES;
                if shrinks(MODE) {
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
            (Content::Boxes(_), Content::Triangles(..)) => true,
            (Content::Triangles(..), Content::Boxes(_)) => false,
            _ => own.live.len() <= other.live.len(),
        };
        let (singles, eight) = if own_is_single { (own, other) } else { (other, own) };
        let (mut remaining, mut live) = (singles.live, eight.live);
        loop {
            let lanes = if shrinks(MODE) {
                remaining = remaining.within(*singles.gaps, self.gauge.cutoff);
                live = live.within(*eight.gaps, self.gauge.cutoff);
                remaining.take_least_ways::<L>(*singles.gaps)
            } else {
                remaining.take_ways::<L>()
            };
            let Some(lanes) = lanes else { return ControlFlow::Continue(()) };
            let (picked, repeated) =
                (Picked(lanes.map(|lane| singles.at.place(lane))), Repeated(eight.at.way));
            let gaps = match (singles.at.content, eight.at.content) {
                (Content::Triangles(one, slack), Content::Triangles(others, slacks)) => {
                    self.gauge.triangle_gaps(
                        &three!(i => one[i].rearranged(picked)),
                        singles.at.role,
                        &three!(i => others[i].rearranged(repeated)),
                        picked.of(slack) + repeated.of(slacks),
                        L::joined([live.only(splat(self.gauge.simd, 0.0)); 2]),
                    )
                }
                (Content::Boxes(boxes), content) => self.gauge().gaps(
                    &boxes.rearranged(picked),
                    singles.at.role,
                    &content.rearranged(repeated),
                ),
                (Content::Triangles(..), Content::Boxes(_)) => {
                    unreachable!("boxes are taken singly")
                }
            };
            let near = LaneSet::each_within(
                [live, if lanes[0] == lanes[1] { LaneSet(0) } else { live }],
                gaps,
                self.gauge.cutoff,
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
            live = live.within(gaps, self.gauge.cutoff);
            if live.is_empty() {
                return ControlFlow::Continue(());
            }
            let own = leaf.first + live.take_least(gaps) as u32;
            #[cfg(test)]
            super::frame::WORK.set(super::frame::WORK.get() + 1);
            let cutoff =
                (self.visit)(if leaf.role == Role::Visitor { [slot, own] } else { [own, slot] })?;
            if shrinks(MODE) {
                self.gauge.lower(cutoff);
            }
        }
    }
}
