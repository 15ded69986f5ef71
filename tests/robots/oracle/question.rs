//! What a scene is asked, where that puts each body, and which pairs it covers.

use super::curve::Curve;
use super::frame::Frame;
use super::shape::Shape;
use super::world::World;
use crate::library::*;
use glam::DVec3;
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Guest {
    pub shape: Shape,
    pub parent: Option<u32>,
    pub offset: Frame,
    _owner: Rc<dyn std::any::Any>,
}

impl Guest {
    pub fn new(tree: Tree, parent: Option<u32>, offset: Frame) -> Self {
        Self { shape: Shape::of(tree.0), parent, offset, _owner: Rc::new(tree) }
    }
}

/// A motion with its options. A question about one state takes the start.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub bodies: Vec<(u32, [Frame; 2])>,
    pub joints: Vec<(u32, [f64; 2])>,
    /// With one, the motion is a trajectory, and lists no bodies.
    pub curve: Option<Curve>,
    pub guests: Vec<Guest>,
    /// A guest first, and then what it may touch.
    pub touches: Vec<[u32; 2]>,
    pub flags: u32,
    pub margin: f64,
    pub self_margin: f64,
    pub skipped: Vec<[u32; 2]>,
    pub tolerance: f64,
}

/// Two bodies or guests that a question covers, the lesser id first.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub ids: [u32; 2],
    pub shapes: [Shape; 2],
    pub is_self: bool,
    pub padding: f64,
    /// With the padding.
    pub margin: f64,
    pub has_own_margin: bool,
}

/// A body or a guest that has geometry.
#[derive(Clone, Copy)]
pub struct Member {
    pub id: u32,
    pub shape: Shape,
    pub moves: bool,
    family: u32,
    padding: f64,
    /// A guest's parent.
    host: Option<u32>,
}

unsafe extern "C" fn skip(question: *mut c_void, a: u32, b: u32) -> bool {
    unsafe { &*question.cast::<Question>() }.skipped.contains(&[a, b])
}

impl Question {
    /// The value of a joint that it lists.
    fn value(&self, (id, [from, to]): (u32, [f64; 2]), time: f64) -> f64 {
        from + (to - from) * time + self.curve.as_ref().map_or(0.0, |curve| curve.offset(id, time))
    }

    /// The straight motion from one of its times to another.
    pub fn part(&self, times: [f64; 2]) -> Self {
        let mut part = Self { curve: None, ..self.clone() };
        for (_, frames) in &mut part.bodies {
            *frames = times.map(|time| frames[0].towards(frames[1], time));
        }
        for joint in &mut part.joints {
            joint.1 = times.map(|time| self.value(*joint, time));
        }
        part
    }

    pub fn at(&self, time: f64) -> Self {
        self.part([time; 2])
    }

    pub fn is_still(&self) -> bool {
        self.curve.is_none()
            && self.joints.iter().all(|(_, [from, to])| from == to)
            && self.bodies.iter().all(|(_, [from, to])| from.pose() == to.pose())
    }

    /// Lends the two states and the options, which are NULL if they are the defaults.
    pub fn ask<T>(&self, call: impl FnOnce(&bpa_state, &bpa_state, *const bpa_options) -> T) -> T {
        let bodies: Vec<_> = self.bodies.iter().map(|body| body.0).collect();
        let joints: Vec<_> = self.joints.iter().map(|joint| joint.0).collect();
        let ends = [0, 1].map(|end| {
            let poses: Vec<_> = self.bodies.iter().map(|body| body.1[end].pose()).collect();
            (poses, self.joints.iter().map(|joint| joint.1[end]).collect::<Vec<_>>())
        });
        let [from, to] = ends.each_ref().map(|(poses, values)| bpa_state {
            joints: joints.as_ptr(),
            values: values.as_ptr(),
            joint_count: joints.len(),
            ..state(&bodies, poses)
        });
        let to_c = |guest: &Guest| bpa_guest {
            tree: guest.shape.tree,
            offset: guest.offset.pose(),
            parent: guest.parent.unwrap_or(BPA_NONE),
            flags: 0,
        };
        let guests: Vec<_> = self.guests.iter().map(to_c).collect();
        let touches: Vec<_> =
            self.touches.iter().map(|&[guest, other]| bpa_touch { guest, other }).collect();
        let options = bpa_options {
            touches: touches.as_ptr(),
            touch_count: touches.len(),
            flags: self.flags,
            margin: self.margin,
            self_margin: self.self_margin,
            guests: guests.as_ptr(),
            guest_count: guests.len(),
            skip: (!self.skipped.is_empty()).then_some(skip),
            user: std::ptr::from_ref(self).cast_mut().cast(),
            ..options()
        };
        let is_default = (self.flags, self.margin, self.self_margin) == (0, 0.0, 0.0)
            && guests.len() + self.skipped.len() == 0;
        call(&from, &to, if is_default { null() } else { &options })
    }

    fn frames_of(&self, id: u32) -> Option<[Frame; 2]> {
        self.bodies.iter().find(|body| body.0 == id).map(|body| body.1)
    }

    /// The listed joint that drives a link.
    fn source_of(&self, world: &World, id: u32) -> Option<(u32, [f64; 2])> {
        let source = world.bodies[&id].joint()?.source;
        self.joints.iter().find(|joint| joint.0 == source).copied()
    }

    /// In order of their ids.
    pub fn members(&self, world: &World) -> Vec<Member> {
        let is_listed = |id| self.frames_of(id).is_some() || self.source_of(world, id).is_some();
        let bodies = world.bodies.iter().filter_map(|(&id, body)| {
            Some(Member {
                id,
                shape: body.shape?,
                moves: world.lineage(id).any(is_listed),
                family: world.family(id),
                padding: world.padding(id),
                host: None,
            })
        });
        let guests = (BPA_GUEST..).zip(&self.guests).map(|(id, guest)| Member {
            id,
            shape: guest.shape,
            moves: true,
            family: guest.parent.map_or(id, |parent| world.family(parent)),
            padding: guest.parent.map_or(0.0, |parent| world.padding(parent)),
            host: guest.parent,
        });
        bodies.chain(guests).collect()
    }

    pub fn pairs(&self, world: &World) -> Vec<Pair> {
        let (members, mut pairs) = (self.members(world), Vec::new());
        let is_empty = self.bodies.is_empty() && self.joints.is_empty();
        for (place, b) in members.iter().enumerate() {
            for a in members[..place].iter().filter(|a| is_empty || a.moves || b.moves) {
                let (ids, is_self) = ([a.id, b.id], a.family == b.family);
                let is_left_out = self.flags & if is_self { BPA_NO_SELF } else { BPA_NO_WORLD }
                    != 0
                    || !(a.shape.is_finite() || b.shape.is_finite())
                    || b.host == Some(a.id)
                    || self.skipped.contains(&ids)
                    || self.touches.iter().any(|&it| it == ids || it == [b.id, a.id])
                    || world.is_allowed(ids);
                if !is_left_out {
                    let own = world.margin(ids);
                    let padding =
                        if is_self || own.is_some() { 0.0 } else { a.padding + b.padding };
                    let margin = padding
                        + own.unwrap_or(if is_self { self.self_margin } else { self.margin });
                    let (shapes, has_own_margin) = ([a.shape, b.shape], own.is_some());
                    pairs.push(Pair { ids, shapes, is_self, padding, margin, has_own_margin });
                }
            }
        }
        pairs
    }
}

/// One time of a question.
pub struct Instant<'a> {
    world: &'a World,
    question: &'a Question,
    time: f64,
    frames: Vec<Cell<Option<Frame>>>,
}

impl<'a> Instant<'a> {
    pub fn new(world: &'a World, question: &'a Question, time: f64) -> Self {
        let count = world.bodies.keys().next_back().map_or(0, |&last| last as usize + 1);
        Self { world, question, time, frames: vec![Cell::new(None); count] }
    }

    /// Of a body, or of the world.
    pub fn frame_of(&self, parent: Option<u32>) -> Frame {
        parent.map_or(Frame::default(), |parent| self.frame(parent))
    }

    /// A body's or a guest's pose in the world.
    pub fn frame(&self, id: u32) -> Frame {
        if id >= BPA_GUEST {
            let guest = &self.question.guests[(id - BPA_GUEST) as usize];
            return self.frame_of(guest.parent) * guest.offset;
        }
        let known = &self.frames[id as usize];
        let frame = known.get().unwrap_or_else(|| match self.question.frames_of(id) {
            Some([from, to]) => from.towards(to, self.time),
            None => self.frame_of(self.world.bodies[&id].parent) * self.local(id),
        });
        known.set(Some(frame));
        frame
    }

    /// A body's pose in its parent's frame.
    pub fn local(&self, id: u32) -> Frame {
        let body = &self.world.bodies[&id];
        if self.question.frames_of(id).is_some() {
            return self.frame_of(body.parent).inverse() * self.frame(id);
        }
        let driven = body.joint().zip(self.question.source_of(self.world, id));
        driven
            .map_or(body.local, |(joint, source)| joint.at(self.question.value(source, self.time)))
    }

    /// How far the library's kinematics and these may differ by rounding, with angles of up to 1e4.
    pub fn rounding(&self, id: u32) -> f64 {
        let position = self.frame(id).position;
        1e-10 * (self.world.reach + position.distance(self.world.centre))
            + 5e-14 * position.length()
    }

    /// Gaps this near the margin may go either way: the header's tolerance, and the rounding.
    pub fn slack(&self, pair: &Pair) -> f64 {
        1e-6 * pair.smaller_diagonal() + self.rounding(pair.ids[0]) + self.rounding(pair.ids[1])
    }

    /// At most the distance.
    fn gap_of_balls(&self, pair: &Pair) -> f64 {
        let [a, b] = [0, 1].map(|i| self.frame(pair.ids[i]).apply(pair.shapes[i].centre));
        a.distance(b) - 1.001 * (pair.shapes[0].radius + pair.shapes[1].radius)
    }

    fn query(&self, pair: &Pair, margin: f64, shift: DVec3) -> bool {
        let [a, b] = pair.ids.map(|id| self.frame(id));
        let [first, second] = pair.shapes.map(|shape| shape.tree);
        checked(unsafe { bpa_query(first, &a.pose(), second, &b.shifted(shift).pose(), margin) })
    }

    /// The answers with one body moved each way along each axis, which crosses any plane within
    /// `distance` of it.
    fn jostled(&self, pair: &Pair, distance: f64) -> impl Iterator<Item = bool> {
        let shifts = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        shifts.map(move |axis| self.query(pair, pair.margin.max(0.0), axis * 2.0 * distance))
    }

    pub fn hits(&self, pair: &Pair) -> bool {
        if pair.margin < 0.0 {
            return self.nearest(pair, 0.0).distance <= pair.margin;
        }
        self.gap_of_balls(pair) <= pair.margin && self.query(pair, pair.margin, DVec3::ZERO)
    }

    /// Whether "clear" is a wrong answer. A depth is the least only for convex shapes. Others must
    /// be far deeper than their margin, and hit after many moves.
    pub fn must_hit(&self, pair: &Pair) -> bool {
        if pair.margin >= 0.0 {
            return self.hits(pair) && self.jostled(pair, self.slack(pair)).all(|is_hit| is_hit);
        }
        let depth = 2.0 * self.slack(pair) - pair.margin * if pair.is_convex() { 1.0 } else { 3.0 };
        let step = |index: i32| DVec3::from([1, 5, 25].map(|it| f64::from(index / it % 5 - 2)));
        let mut moves =
            (0..125).map(|index| (step(index) * 0.5).clamp_length_max(1.0) * pair.margin);
        self.hits(&Pair { margin: -depth, ..*pair })
            && (pair.is_convex() || moves.all(|shift| self.query(pair, 0.0, shift)))
    }

    /// Whether "hit" is a right answer, given this much more tolerance. Beneath a hole's lid, a
    /// small move makes a hit though no triangle is near.
    pub fn may_hit(&self, pair: &Pair, tolerance: f64) -> bool {
        let slack = self.slack(pair) + tolerance;
        let margin = pair.margin * if pair.margin < 0.0 && !pair.is_convex() { 0.5 } else { 1.0 };
        if margin + slack < 0.0 {
            return self.hits(&Pair { margin: margin + slack, ..*pair });
        }
        self.gap_of_balls(pair) <= margin + 2.0 * slack
            && (self.query(pair, margin + slack, DVec3::ZERO)
                || self.jostled(pair, slack).any(|is_hit| is_hit))
    }

    /// Its distance is infinite past `limit`, and under a negative margin it is signed.
    pub fn nearest(&self, pair: &Pair, limit: f64) -> bpa_contact {
        let mut contact = bpa_contact { distance: UNLIMITED, ..zeroed() };
        if self.gap_of_balls(pair) <= limit {
            let [a, b] = pair.ids.map(|id| self.frame(id).pose());
            let [first, second] = pair.shapes.map(|shape| shape.tree);
            let flags = if pair.margin < 0.0 { BPA_SIGNED } else { 0 };
            checked(unsafe {
                bpa_distance(first, &a, second, &b, limit.max(0.0), flags, &mut contact)
            });
        }
        contact
    }
}

impl Pair {
    pub fn is_convex(&self) -> bool {
        self.shapes.iter().all(|shape| shape.is_one_part)
    }

    pub fn smaller_diagonal(&self) -> f64 {
        2.0 * self.shapes[0].radius.min(self.shapes[1].radius)
    }
}
