//! One case: a world, and rounds of questions with changes between them.

use super::curve::Curve;
use super::draw::Draw;
use super::frame::Frame;
use super::generate::{self, Build};
use super::judge::Judge;
use super::question::{Guest, Instant, Question};
use super::shape::any_tree;
use super::world::World;
use crate::library::*;
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

const ROUNDS: usize = 12;

/// How many questions of each kind were judged.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    pub fn count(&mut self, kind: &'static str) {
        *self.0.entry(kind).or_default() += 1;
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(kind, count)| *self.0.entry(kind).or_default() += count);
    }

    /// Questions that are all easy, or all undecided, would pass any library.
    pub fn assert_has_teeth(&self) {
        let count = |kind| self.0.get(kind).copied().unwrap_or(0);
        for kind in ["states just in", "states just out", "brief touches", "near misses"] {
            assert!(count(kind) >= 20, "too few {kind}: {self:?}");
        }
        for kind in [
            "brief self touches",
            "brief touches of curves",
            "brinks of own margins",
            "brinks of overlaps",
        ] {
            assert!(count(kind) > 0, "no {kind}: {self:?}");
        }
        assert!(count("sweeps out of work") * 100 <= count("sweeps"), "{self:?}");
    }
}

pub struct Case<'a> {
    pub(super) draw: Draw<'a>,
    pub(super) world: World,
    pub(super) tally: Tally,
    pub(super) build: Build,
    /// The chance of each thing that a plain planner would not do.
    variety: f64,
}

impl<'a> Case<'a> {
    fn new(world: World, build: Build, mut draw: Draw<'a>) -> Self {
        let variety = draw.pick(&[0.0, 0.1, 0.3]);
        Self { draw, world, tally: Tally::default(), build, variety }
    }

    pub fn generated(build: Build, draw: Draw<'a>) -> Self {
        let mut case = Self::new(World::empty(), build, draw);
        let step = 0.3 * if case.draw.chance(0.3) { case.draw.log_uniform(1e-4, 1e4) } else { 1.0 };
        case.choose_centre(step);
        let count =
            if build == Build::Crowd || case.is_varied() { 2 + case.draw.below(2) } else { 1 };
        for _ in 0..count {
            let files = generate::robot(build, step, &mut case.draw);
            let base = case.somewhere();
            let root = case.world.add_robot([&files.urdf, &files.srdf], files.folder.path(), base);
            if root > 0 && case.draw.chance(0.4) {
                case.world.attach(root, Some(case.draw.below(root as usize) as u32));
            }
        }
        case
    }

    /// `world` holds one robot.
    pub fn around(world: World, draw: Draw<'a>) -> Self {
        let mut case = Self::new(world, Build::Mixed, draw);
        if case.draw.chance(0.5) {
            case.choose_centre(case.world.reach);
            let base = case.somewhere();
            case.world.put(0, base);
        }
        case
    }

    fn choose_centre(&mut self, size: f64) {
        if self.draw.chance(0.25) {
            self.world.centre = self.draw.direction() * size * self.draw.log_uniform(10.0, 1e7);
        }
    }

    pub fn run(mut self) -> Tally {
        let most = match self.build {
            Build::Folding => 3.0,
            Build::Beads | Build::Mixed => 30.0,
            Build::Crowd => 600.0,
        };
        let least = if self.build == Build::Crowd { 60.0 } else { 0.5 };
        let count = self.draw.log_uniform(least, most);
        for _ in 0..count as usize {
            self.add_obstacle(0.6 / count.cbrt());
        }
        for _ in 0..ROUNDS {
            let question = self.question();
            Judge::new(&self.world, &question).details();
            self.judge_state(&question);
            self.judge_motion(&question, &[]);
            self.seek_contacts();
            while self.draw.chance(2.0 * self.variety) {
                self.change(&question);
            }
        }
        self.tally
    }

    pub(super) fn judge_state(&mut self, question: &Question) -> bool {
        self.tally.count("states");
        Judge::new(&self.world, question).state()
    }

    /// Looks for contacts at `times`, and at a few others.
    pub(super) fn judge_motion(&mut self, question: &Question, times: &[f64]) -> i32 {
        let others = [(); 3].map(|()| self.draw.uniform(0.0, 1.0));
        let status = Judge::new(&self.world, question).motion(&[times, &others].concat());
        self.tally.count("sweeps");
        if status == BPA_ERROR_LIMIT {
            self.tally.count("sweeps out of work");
        }
        status
    }

    fn is_varied(&mut self) -> bool {
        self.draw.chance(self.variety)
    }

    fn somewhere(&mut self) -> Frame {
        self.draw.frame(0.7 * self.world.reach).shifted(self.world.centre)
    }

    pub(super) fn any_body(&mut self) -> u32 {
        self.draw.any(self.world.bodies.keys().copied()).unwrap()
    }

    /// A half-space that moves is an error against any other.
    fn is_movable(&self, id: u32) -> bool {
        self.world.bodies[&id].shape.is_none_or(|shape| shape.is_finite())
    }

    fn any_margin(&mut self) -> f64 {
        self.world.reach * self.draw.log_uniform(1e-6, 0.03)
    }

    pub(super) fn any_own_margin(&mut self) -> f64 {
        self.any_margin() * self.draw.pick(&[-1.0, -1.0, 0.0, 1.0, 10.0])
    }

    fn any_tree(&mut self, largest: f64) -> Tree {
        let size = self.world.reach * largest * self.draw.log_uniform(0.05, 1.0);
        any_tree(&mut self.draw, size)
    }

    /// `largest` is a share of the reach.
    fn add_obstacle(&mut self, largest: f64) {
        let (frame, reach) = (self.somewhere(), self.world.reach);
        let below = frame.shifted(frame.rotation * DVec3::NEG_Z * 1.5 * reach);
        let (tree, frame) = match (self.draw.chance(0.3 * largest), self.draw.below(3)) {
            // A room, or a solid that swallows whole links.
            (true, 0) => (Some(any_tree(&mut self.draw, 4.0 * reach)), frame),
            (true, 1) => (Some(Tree::halfspace()), below),
            (true, _) => (None, frame),
            (false, _) => (Some(self.any_tree(largest)), frame),
        };
        self.world.add(tree.as_ref(), frame);
    }

    fn change(&mut self, question: &Question) {
        let [id, other] = [self.any_body(), self.any_body()];
        let is_free = self.world.bodies[&id].mount.is_none() && self.is_movable(id);
        let mut listed =
            question.bodies.iter().map(|it| it.0).chain(question.joints.iter().map(|it| it.0));
        match self.draw.below(14) {
            0..3 if listed.all(|id| self.world.bodies.contains_key(&id)) => {
                self.world.store(question)
            }
            3 => self.add_obstacle(0.3),
            4 if id > 1 && !self.world.lineage(1).any(|above| above == id) => self.world.remove(id),
            5 | 6 if is_free && !self.world.lineage(other).any(|above| above == id) => {
                self.world.attach(id, Some(other).filter(|_| self.draw.chance(0.8)));
            }
            7 => {
                let frame =
                    self.world.stored_frame(other) * self.draw.frame(0.1 * self.world.reach);
                let tree = self.any_tree(0.2);
                let held = self.world.add(Some(&tree), frame);
                self.world.attach(held, Some(other));
                self.world.allow([held, other], self.draw.chance(0.9));
            }
            8 | 9 => {
                let padding = if self.draw.chance(0.2) { 0.0 } else { self.any_margin() };
                self.world.pad(id, padding);
            }
            10 if id != other => self.world.allow([id, other], self.draw.chance(0.5)),
            11 | 12 if id != other => {
                let margin = self.any_own_margin();
                self.world.set_margin([id, other], Some(margin).filter(|_| self.draw.chance(0.8)));
            }
            // The clone must outlive its original, and not see what happens to it.
            _ => {
                let clone = self.world.clone();
                std::mem::replace(&mut self.world, clone).remove(id);
            }
        }
    }

    /// A value within the joint's limits, or at times far beyond them.
    pub(super) fn any_value(&mut self, id: u32) -> f64 {
        let joint = *self.world.bodies[&id].joint().unwrap();
        let [lower, upper] = joint.limits;
        let farthest = if joint.slides { 3.0 } else { 300.0 };
        let is_beyond = self.draw.chance(0.3 * self.variety);
        let stretch = if is_beyond { self.draw.log_uniform(1.0, farthest) } else { 1.0 };
        self.draw.uniform(lower, upper) * stretch
    }

    /// A change for each joint, of about this many radians in all.
    pub(super) fn any_changes(&mut self, joints: &[(u32, [f64; 2])], length: f64) -> Vec<f64> {
        let moving = self.draw.pick(&[1.0, 1.0, 2.0 / joints.len() as f64]);
        let share = length * (3.0 / (moving * joints.len() as f64)).sqrt();
        let change = |(id, _): &(u32, _)| {
            let joint = self.world.bodies[id].joint().unwrap();
            let unit = if joint.slides { (joint.limits[1] - joint.limits[0]) / 4.0 } else { 1.0 };
            if self.draw.chance(moving) { self.draw.uniform(-1.0, 1.0) * share * unit } else { 0.0 }
        };
        joints.iter().map(change).collect()
    }

    pub(super) fn question(&mut self) -> Question {
        let mut question = Question::default();
        let robot = self.draw.any(self.world.robots()).unwrap();
        let length = self.draw.pick(&[0.03, 0.3, 1.0, 1.0, 2.0, 6.0]) * self.draw.uniform(0.7, 1.4);
        self.list_bodies(&mut question, robot);
        self.list_joints(&mut question, robot, length);
        self.move_bodies(&mut question, length);
        if question.bodies.is_empty() && self.draw.chance(0.35) {
            self.bend(&mut question, length);
        }
        self.choose_options(&mut question);
        question
    }

    /// Some curves come back to where they started. The short ones turn round mostly by their
    /// acceleration, which no straight motion has.
    fn bend(&mut self, question: &mut Question, length: f64) {
        if self.draw.chance(0.4) {
            question.joints.iter_mut().for_each(|(_, values)| values[1] = values[0]);
        }
        let length = length * self.draw.log_uniform(0.03, 0.5);
        let strays = self.any_changes(&question.joints, length);
        let joints = question.joints.iter().zip(strays);
        let joints = joints.map(|(&(id, [from, to]), stray)| (id, to - from, stray));
        question.curve = Some(Curve::new(&mut self.draw, joints));
    }

    fn list_bodies(&mut self, question: &mut Question, robot: u32) {
        let mut ids = Vec::from_iter(self.is_varied().then_some(robot));
        let crowd = if self.build == Build::Crowd { 1000 } else { 1 };
        if self.draw.chance(0.5 * self.variety) {
            ids.extend((0..self.draw.pick(&[1, 1, 3, crowd])).map(|_| self.any_body()));
        }
        for id in ids {
            if self.is_movable(id) && question.bodies.iter().all(|body| body.0 != id) {
                question.bodies.push((id, [Frame::default(); 2]));
            }
        }
    }

    /// Most start near where the joints would have them, so that a link stays among its neighbours.
    fn move_bodies(&mut self, question: &mut Question, length: f64) {
        let (mut bodies, reach) = (std::mem::take(&mut question.bodies), self.world.reach);
        for (id, frames) in &mut bodies {
            let usual = Instant::new(&self.world, question, 0.0).frame(*id);
            let is_near = self.draw.chance(0.7);
            let from =
                if is_near { usual * self.draw.frame(0.2 * reach) } else { self.somewhere() };
            let [slide, turn] = [(); 2].map(|()| self.draw.pick(&[0.0, 0.5, 0.5]) * length);
            let position = self.draw.vector() * slide * 0.3 * reach;
            let rotation = DQuat::from_scaled_axis(self.draw.direction() * turn.min(3.0));
            *frames = [from, from * Frame { position, rotation }];
        }
        question.bodies = bodies;
    }

    fn list_joints(&mut self, question: &mut Question, robot: u32, length: f64) {
        let (is_every_robot, world) = (self.draw.chance(0.5), &self.world);
        let source = |id: &u32| world.bodies[id].joint().map(|joint| joint.source);
        // A link takes a pose or a value, but not both.
        let is_posed = |id: u32| question.bodies.iter().any(|body| source(&body.0) == Some(id));
        let is_listed = |&id: &u32| {
            source(&id) == Some(id)
                && !is_posed(id)
                && (is_every_robot || world.top(id, |_| true) == robot)
        };
        let mut ids: Vec<_> = world.bodies.keys().copied().filter(is_listed).collect();
        if self.is_varied() {
            self.draw.shuffle(&mut ids);
        }
        if self.is_varied() {
            ids.truncate(self.draw.below(ids.len() + 1));
        }
        question.joints = ids.into_iter().map(|id| (id, [self.any_value(id); 2])).collect();
        let changes = self.any_changes(&question.joints, length);
        question.joints.iter_mut().zip(changes).for_each(|(joint, change)| joint.1[1] += change);
    }

    fn choose_options(&mut self, question: &mut Question) {
        if self.is_varied() {
            question.margin = self.any_margin();
        }
        if self.is_varied() {
            question.self_margin = self.any_margin();
        }
        if self.is_varied() {
            question.flags = self.draw.pick(&[BPA_NO_SELF, BPA_NO_SELF, BPA_NO_WORLD]);
        }
        while self.is_varied() {
            let parent = self.draw.chance(0.7).then(|| self.any_body());
            let near = self.draw.frame(0.1 * self.world.reach);
            let offset = if parent.is_some() { near } else { self.somewhere() };
            question.guests.push(Guest::new(self.any_tree(0.2), parent, offset));
        }
        if self.is_varied() {
            let pairs = question.pairs(&self.world);
            question
                .skipped
                .extend((0..5).filter_map(|_| self.draw.any(pairs.iter().map(|it| it.ids))));
        }
        for guest in (BPA_GUEST..).take(question.guests.len()) {
            let pairs = question.pairs(&self.world);
            let others = pairs.iter().filter(|it| it.ids[1] == guest).map(|it| [guest, it.ids[0]]);
            question.touches.extend(others.filter(|_| self.draw.chance(0.2)));
        }
        if self.draw.chance(0.7) {
            question.tolerance = self.world.reach * self.draw.log_uniform(1e-9, 1e-4);
        }
    }
}
