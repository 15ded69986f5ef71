//! Most of a planner's motions take a link deep into a primitive. A glance looks for that alone,
//! before the movers are listed or their motion is bounded. It proves nothing.

use super::bodies::{Robot, Stored};
use super::broad_phase::{FLOCK, Packet};
use super::kept::{KEPT, Kept, Room};
use super::rules::{BodyPair, Filter};
use super::search::{STEPS_PER_RADIAN, Stray};
use super::work::{Stage, count};
use super::{NONE, Scene, State};
use crate::math::Poses;
use crate::math::lanes::{LANES, LaneSet};
use crate::math::rounding::far_rounding;
use crate::motion::{Path, PosePath, Screw};
use crate::robot::{Prober, RigidFrame, Rodrigues, bits};
use crate::vectorized;
use arrayvec::ArrayVec;
use fearless_simd::Simd;
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

/// With joint values that sum to more, the rounding would leave the probes little.
const MAX_VALUES: f64 = 1e4;

struct Glance<'a> {
    scene: &'a Scene,
    state: &'a State<'a>,
    filter: &'a Filter<'a>,
    root: &'a Stored,
    robot: &'a Robot,
    frames: &'a [RigidFrame],
    /// The root's, if the state poses it.
    base: Option<&'a PosePath>,
    origin: DVec3,
    /// For each frame, its joint's place in the state, or a number past them all.
    places: &'a [u8; KEPT],
}

impl Scene {
    /// An instant of the sixteen that surely hits. Failing that, `room` may hold the first movers
    /// over the whole motion, all of them probed.
    #[inline(always)]
    pub(super) fn glance<S: Simd>(
        &self,
        simd: S,
        (state, filter): (&State, &Filter),
        room: &mut Room<S>,
    ) -> Option<usize> {
        let mut places = [u8::MAX; KEPT];
        let glance = &Glance::new(self, (state, filter), &mut places)?;
        let rounding = vectorized!(simd, glance.place(simd, room))?;
        vectorized!(simd, glance.probe(simd, room, rounding))
    }
}

impl<'a> Glance<'a> {
    /// For a state of one robot's joints, and maybe its root's pose. Any fault in it is left for the listing to name.
    #[inline(always)]
    fn new(
        scene: &'a Scene,
        (state, filter): (&'a State<'a>, &'a Filter<'a>),
        places: &'a mut [u8; KEPT],
    ) -> Option<Self> {
        let first = scene.body(scene.find_slot(*state.joints.first()?)?);
        let root = scene.bodies.get(first.owner as usize)?;
        let robot = root.robot.as_deref()?;
        let chain = robot.chain();
        let is_held = |parent| parent == NONE || scene.holds(parent);
        let base = match state.bodies {
            [] => None,
            &[id] if id == root.id => state.pose_paths.first(),
            _ => return None,
        };
        if (chain.frames.len() > KEPT) | filter.no_world
            || !state.guests.iter().all(|guest| is_held(guest.parent))
        {
            return None;
        }
        for (place, id) in state.joints.iter().enumerate() {
            let link = id.wrapping_sub(root.id) as usize;
            let own = places.get_mut(*chain.frames_of_joints.get(link)? as usize)?;
            if std::mem::replace(own, place as u8) != u8::MAX || robot.links.get(link)?.slot == NONE
            {
                return None;
            }
        }
        let origin = base.map_or(root.pose.position(), |base| base.screw(0.0).pivot);
        Some(Self {
            scene,
            state,
            filter,
            root,
            robot,
            frames: &chain.frames,
            base,
            origin,
            places,
        })
    }

    /// Gives the rounding, as if all the frames were in one chain, unless a frame is moved off its joint.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, room: &mut Room<S>) -> Option<f32> {
        let (state, origin) = (self.state, self.origin);
        let (mut sines, mut moved) = (ArrayVec::<_, KEPT>::new(), u64::from(self.base.is_some()));
        let base = self.base.map_or(Screw::default(), |base| base.screw(0.0));
        let (mut length, mut values) = (base.slide.speed, base.slide.speed + base.turn.speed);
        for (index, frame) in self.frames.iter().enumerate().skip(1) {
            let place = usize::from(*self.places.get(frame.leader as usize)?);
            let path = if place < state.joints.len() {
                let path = state.path(place);
                values += path.reach();
                path.geared(frame.multiplier, frame.offset)
            } else if moved >> frame.parent & 1 != 0 {
                let stored = &self.robot.links[frame.link as usize];
                Path::still((!stored.is_loose).then_some(stored.value)?)
            } else {
                continue;
            };
            let axis = frame.axis.as_ref()?;
            moved |= 1 << index;
            values += path.reach();
            length += axis.length + if axis.slides { path.reach() } else { 0.0 };
            sines.push((axis, axis.sines(simd, &path, [0.0, 1.0])));
        }
        let mut sines = (values <= MAX_VALUES).then_some(sines.iter())?;
        let (mut radii, mut reach) = ([0.0; KEPT], 0.0);
        let mut poses = match self.base {
            Some(base) => Rodrigues::pose_path(simd, base, [0.0, 1.0], origin),
            None => Poses::splat(simd, &self.root.pose.narrowed(simd, origin)),
        };
        for (index, (frame, radius)) in self.frames.iter().zip(&mut radii).enumerate() {
            let cover = frame.cover.as_deref();
            let centre = cover.map_or(&Vec3A::ZERO, |it| &it.ball.centre);
            if (moved & !1) >> index & 1 != 0
                && let Some((axis, sines)) = sines.next()
            {
                if frame.parent as usize + 1 != index {
                    poses = room.kept()[frame.parent as usize].poses;
                }
                poses = poses.times(&axis.poses(sines));
            } else if index > 0 {
                let body =
                    self.scene.bodies.get(self.robot.links[frame.link as usize].slot as usize);
                let pose = body.unwrap_or(self.root).pose.narrowed(simd, origin);
                reach += pose.translation.abs().element_sum();
                poses = Poses::splat(simd, &pose);
            }
            (*radius, reach) = cover.map_or((0.0, reach), |it| (it.ball.outer, reach + it.reach));
            moved &= !(u64::from(cover.is_none()) << index);
            room.push(Kept::new(poses, centre));
        }
        for (first, &radii) in (0..self.frames.len()).step_by(LANES).zip(radii.as_chunks().0) {
            let mut packet =
                Packet { radii, moved: LaneSet((moved >> first) as u8), ..Packet::default() };
            room.bound(first, &mut packet);
            room.packets.push(packet);
        }
        let steps = self.frames.len() as f32 + STEPS_PER_RADIAN * values as f32;
        let stray = Stray { bend: 0.0, reach: length as f32, steps };
        Some(stray.rounding(&Stray::default(), reach, far_rounding(origin)))
    }

    #[inline(always)]
    fn probe<S: Simd>(&self, simd: S, room: &Room<S>, rounding: f32) -> Option<usize> {
        let (origin, margin) = (self.origin, self.filter.margin as f32);
        for (index, packet) in room.packets.iter().enumerate().rev() {
            let mut hit = None;
            let _ = self.scene.body_boxes.overlaps(
                &packet.boxes(simd, origin, margin),
                packet.moved,
                #[inline(always)]
                |slot, lanes| {
                    hit = self.meet(simd, slot, (room, index, lanes), rounding);
                    if hit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            if hit.is_some() {
                return hit;
            }
        }
        None
    }

    /// A body, and the frames of one packet that are near it.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        slot: u32,
        (room, packet, mut lanes): (&Room<S>, usize, LaneSet),
        rounding: f32,
    ) -> Option<usize> {
        let (body, margin) = (self.scene.body(slot), self.filter.margin as f32);
        let obstacle =
            body.obstacle.as_ref().filter(|it| it.is_filled() && body.kin != self.root.kin)?;
        let view = obstacle.view(self.origin);
        if lanes.len() >= FLOCK {
            let reach = margin + obstacle.radii.outer;
            lanes =
                room.packets[packet].near_box(simd, &obstacle.rotation, &view.core, reach, lanes);
        }
        let prober = Prober::new(obstacle, &view.core, margin, rounding);
        for frame in bits(lanes.0).map(|lane| packet * LANES + lane) {
            let (own, cover) = (&room.kept()[frame], self.frames[frame].cover.as_deref()?);
            let Some(instant) = prober.nearest(own.centres, cover) else { continue };
            count(Stage::Probe, 1);
            if prober.hit(&own.poses, instant, cover).is_some_and(|link| self.counts(slot, link)) {
                return Some(instant);
            }
        }
        None
    }

    /// Whether a body and a link are tested, with no less than the usual margin.
    #[inline(never)]
    fn counts(&self, slot: u32, link: u32) -> bool {
        let (scene, own) = (self.scene, self.robot.links[link as usize].slot);
        BodyPair::new(
            [scene.resting_party(slot), scene.resting_party(own)],
            self.state,
            self.filter,
        )
        .is_some_and(|pair| pair.margin >= self.filter.margin)
    }
}
