//! Two bodies that hit, and what can be asked of them as the second is moved without turning.
//!
//! Each answer is a yes or no, or the best of all pairs of parts with ties broken by their places. So
//! none depends on the order of a descent, or on the instruction set.

use super::members::for_each_sliding_pair;
use super::slide::{Impact, meeting, shifted, skin};
use super::walls::{MoveWall, MoveWalls, RUN_ON};
use crate::convex::{Core, Part};
use crate::math::{Pose, Tolerance};
use crate::query::Contact;
use crate::query::nearest::gap_along;
use crate::shape::Tree;
use crate::walk::{Body, Pair, Slots, for_each_pair};
use glam::DVec3;
use std::ops::ControlFlow;

/// A face leads a move if its normal has at least this cosine with it. One that leads by less may
/// scrape along a wall that the move is not leaving.
const LEADING: f64 = 0.3;

/// The second body in the first's frame.
pub struct Overlap<'a> {
    pub a: &'a Tree,
    pub b: &'a Tree,
    pub placement: Pose,
    pub tolerance: Tolerance,
}

/// A move that parts the bodies, if it is a little longer.
#[derive(Clone, Copy)]
pub struct Exit {
    pub direction: DVec3,
    pub length: f64,
    /// Moves are clear from there up to this length.
    pub clear_to: f64,
    /// Unless no parts meet at its end, as where it leaves a solid through a hole.
    pub stop: Option<Stop>,
}

/// Two parts that stop a move.
#[derive(Clone, Copy)]
pub struct Stop {
    pub wall: MoveWall,
    /// Of the first body and of the second, before any move.
    pub parts: [Part; 2],
    pub shapes: [u32; 2],
    pub indices: [u32; 2],
}

#[expect(clippy::large_enum_variant, reason = "a query allocates nothing")]
pub enum SlideEnd {
    Blocked,
    /// After this share of the way.
    Stopped(f64, Stop),
    Clear,
}

/// The triangles that a slide heeds.
#[derive(Clone, Copy, PartialEq)]
pub enum Faces {
    All,
    /// Only those that lead, so that it may start in a wall behind it.
    Leading,
}

/// Names a pair of parts, to break ties.
pub type Places = [u32; 4];

impl Pair<'_> {
    #[inline(always)]
    pub(super) fn places(&self, slots: Slots) -> Places {
        [self.host.shape, self.visitor.shape, slots[0], slots[1]]
    }

    /// Takes a direction for the visitor in the host's frame to one for the second body in the first's.
    #[inline(always)]
    pub(super) fn outer(&self, direction: DVec3) -> DVec3 {
        self.host.pose.rotation * if self.is_swapped { -direction } else { direction }
    }

    /// The inverse of `outer`.
    #[inline(always)]
    fn inner(&self, direction: DVec3) -> DVec3 {
        self.host.pose.unrotate(if self.is_swapped { -direction } else { direction })
    }

    /// The first body's part and the second's, with the second's move by `shift` undone.
    pub(super) fn unmoved_parts(&self, slots: Slots, shift: DVec3) -> [Part; 2] {
        let [host, visitor] = self.parts(slots);
        let [a, b] = self.ordered([host.moved(self.host.pose), visitor.moved(self.host.pose)]);
        [a, shifted(&b, -shift)]
    }

    pub(super) fn stop(&self, slots: Slots, shift: DVec3, wall: MoveWall) -> Stop {
        let Contact { shapes, parts: indices, .. } =
            self.report(slots, 0.0, DVec3::ZERO, DVec3::ZERO);
        Stop { wall, parts: self.unmoved_parts(slots, shift), shapes, indices }
    }

    /// Whether each triangle of the two leads as the visitor goes along `way`.
    #[inline(always)]
    pub(super) fn leads(&self, slots: Slots, parts: &[Part; 2], way: DVec3) -> bool {
        let least = LEADING * LEADING * way.length_squared();
        let leads = |out: DVec3| out.dot(way) * out.dot(way).abs() > least * out.length_squared();
        self.ways_out(slots, parts).into_iter().flatten().all(leads)
    }

    /// The ways out of the host's triangle and of the visitor's, for the visitor and of any length. An
    /// open shell is taken to be wound outwards.
    #[inline(always)]
    pub(super) fn ways_out(&self, slots: Slots, [host, visitor]: &[Part; 2]) -> [Option<DVec3>; 2] {
        let outward = |tree: &Tree, slot, part: &Part| match part.core {
            Core::Triangle([a, b, c]) => {
                Some((b - a).cross(c - a) * f64::from(tree.weight(slot) | 1))
            }
            _ => None,
        };
        [
            outward(self.host.tree, slots[0], host),
            outward(self.visitor.tree, slots[1], visitor).map(|normal| -normal),
        ]
    }
}

impl Overlap<'_> {
    /// The smaller diagonal.
    pub fn size(&self) -> f64 {
        self.a.diagonal.min(self.b.diagonal)
    }

    /// A move this far past a wall is clear of the parts that made it.
    pub fn lift(&self) -> f64 {
        4.0 * (self.tolerance.accuracy + skin(self.tolerance))
    }

    pub fn run_on(&self) -> f64 {
        RUN_ON * self.size() + self.lift()
    }

    pub fn walls(&self) -> MoveWalls {
        MoveWalls::new(self.lift(), self.run_on())
    }

    #[inline(always)]
    pub fn with_bodies<T>(&self, shift: DVec3, ask: impl FnOnce(Body, Body) -> T) -> T {
        ask(Body::new(self.a, &Pose::IDENTITY), Body::new(self.b, &self.placement.shifted(shift)))
    }

    /// Whether a piece of one body is inside the other, whatever their surfaces do.
    fn is_enclosed_after(&self, shift: DVec3) -> bool {
        let enclosed =
            |pair: &Pair| pair.enclosed(|_| ControlFlow::Break(())).map_continue(|()| 0.0);
        self.with_bodies(shift, |a, b| {
            for_each_pair(a, b, self.tolerance, 0.0, enclosed).is_break()
        })
    }

    /// Whether any parts hit that `matter`, which is told `direction` as it is for the visitor.
    #[inline(always)]
    pub fn parts_hit_after(
        &self,
        shift: DVec3,
        direction: DVec3,
        matter: impl Fn(&Pair, Slots, &[Part; 2], DVec3) -> bool,
    ) -> bool {
        let touch = self.tolerance.touch;
        let hit = |pair: &Pair| {
            let direction = pair.inner(direction);
            let walked = pair.walk(0.0, |slots| {
                let parts = pair.parts(slots);
                if matter(pair, slots, &parts, direction)
                    && parts[0].is_within(&parts[1], touch, touch)
                {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(0.0.into())
                }
            });
            walked.flow().map_continue(|()| 0.0)
        };
        self.with_bodies(shift, |a, b| for_each_pair(a, b, self.tolerance, 0.0, hit).is_break())
    }

    /// The second body slides from one move to another.
    pub fn slide(&self, from: DVec3, to: DVec3, faces: Faces) -> SlideEnd {
        let (way, mut first) = (to - from, None::<((f64, Places), Stop)>);
        let flow = self.with_bodies(from, |a, b| {
            for_each_sliding_pair([a, b], self.tolerance, way, self.lift(), |pair| {
                let own_way = pair.inner(way);
                let mut best = first.map_or((1.0, [u32::MAX; 4]), |(key, _)| key);
                let mut found = None;
                pair.walk_sliding(own_way, self.lift(), best.0, &mut |slots| {
                    let parts = pair.parts(slots);
                    if faces == Faces::All || pair.leads(slots, &parts, -own_way) {
                        match meeting(&parts[0], &parts[1], own_way, best.0, self.tolerance) {
                            Some(Impact::AtOnce) => return ControlFlow::Break(()),
                            Some(Impact::After(time, normal))
                                if (time, pair.places(slots)) < best =>
                            {
                                (best, found) = ((time, pair.places(slots)), Some((slots, normal)));
                            }
                            _ => {}
                        }
                    }
                    ControlFlow::Continue(best.0.into())
                })?;
                if let Some((slots, normal)) = found {
                    let normal = pair.outer(normal);
                    let wall = MoveWall { normal, offset: normal.dot(from + way * best.0) };
                    first = Some((best, pair.stop(slots, from, wall)));
                }
                ControlFlow::Continue(best.0)
            })
        });
        match (flow, first) {
            (ControlFlow::Break(()), _) => SlideEnd::Blocked,
            (_, Some(((time, _), stop))) => SlideEnd::Stopped(time, stop),
            (_, None) => SlideEnd::Clear,
        }
    }

    /// Slides straight back from just past a move, if the bodies are apart there.
    pub fn exit_from(&self, direction: DVec3, length: f64) -> Option<Exit> {
        let (run_on, clear_to) = (self.run_on(), length + self.run_on());
        let (length, stop) = match self.slide(direction * clear_to, DVec3::ZERO, Faces::All) {
            SlideEnd::Blocked => return None,
            SlideEnd::Stopped(time, stop) => ((1.0 - time) * clear_to, Some(stop)),
            SlideEnd::Clear => (0.0, None),
        };
        let is_inside = |length: f64| self.is_enclosed_after(direction * length);
        if length + 0.5 * run_on > clear_to {
            return None;
        } else if !is_inside(length + 0.5 * run_on) {
            return Some(Exit { direction, length, clear_to, stop });
        } else if is_inside(clear_to - 0.5 * run_on) {
            return None;
        }
        // It went in through a hole, where only the inside test sees the end of the solid.
        let [mut inside, mut outside] = [length, clear_to - 0.5 * run_on];
        // The share ends the halving where the lift is below the rounding.
        while outside - inside > self.lift() + 1e-12 * outside {
            let middle = 0.5 * (inside + outside);
            *(if is_inside(middle) { &mut inside } else { &mut outside }) = middle;
        }
        Some(Exit { direction, length: outside, clear_to, stop: None })
    }

    /// Likewise for a target on the wall of `stop`. If its parts still meet there, no slide is needed.
    pub fn exit_at(&self, target: DVec3, stop: &Stop) -> Option<Exit> {
        let ((direction, clear_to), [a, b]) = (target.normalize_and_length(), &stop.parts);
        let reach = 4.0 * self.lift();
        let Some(Impact::After(time, normal)) =
            meeting(a, &shifted(b, target), direction * -reach, 1.0, self.tolerance)
        else {
            return self.exit_from(direction, clear_to);
        };
        // Any other walls that it is on are as far behind.
        let length = (clear_to - (time * reach).min(self.lift() - skin(self.tolerance))).max(0.0);
        let stop = Some(Stop {
            wall: MoveWall { normal, offset: normal.dot(direction) * (clear_to - time * reach) },
            ..*stop
        });
        // The wall's own plane parts most that are near, and far sooner than a full test.
        let may_hit = |pair: &Pair, _, [host, visitor]: &[Part; 2], normal| {
            pair.visitor.tree.is_unbounded()
                || gap_along(host, visitor, normal) <= self.tolerance.touch
        };
        let is_hit =
            self.parts_hit_after(target, normal, may_hit) || self.is_enclosed_after(target);
        (!is_hit).then_some(Exit { direction, length, clear_to, stop })
    }
}
