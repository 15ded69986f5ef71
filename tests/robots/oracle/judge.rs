//! Holds the library's answers to what `bpa.h` promises.

use super::question::{Instant, Pair, Question};
use super::world::World;
use crate::library::*;
use glam::DVec3;
use std::ptr::{null, null_mut};

pub struct Judge<'a> {
    world: &'a World,
    question: &'a Question,
    pairs: Vec<Pair>,
}

/// What a sweep is asked for, beyond its status.
#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    Nothing,
    Pair,
    Time,
    Both,
}

/// A sweep's status and outputs.
#[derive(Clone, Copy, Debug)]
pub struct Swept {
    pub status: i32,
    time: Option<f64>,
    pub first: Option<bpa_pair>,
}

pub fn sweep(world: &World, question: &Question, wanted: Wanted) -> Swept {
    let mut time = matches!(wanted, Wanted::Time | Wanted::Both).then_some(f64::NAN);
    let mut first = matches!(wanted, Wanted::Pair | Wanted::Both).then(zeroed::<bpa_pair>);
    let status = question.ask(|from, to, options| unsafe {
        let time = time.as_mut().map_or(null_mut(), std::ptr::from_mut);
        let first = first.as_mut().map_or(null_mut(), std::ptr::from_mut);
        let (scene, tolerance) = (world.scene.0, question.tolerance);
        let Some(curve) = &question.curve else {
            return bpa_scene_sweep(scene, from, to, options, tolerance, time, first);
        };
        let times: Vec<_> =
            curve.shares.iter().map(|it| curve.start + curve.duration * it).collect();
        let rows: Vec<_> = (0..curve.order).map(|it| curve.rows(&question.joints, it)).collect();
        let [positions, velocities, accelerations] =
            [0, 1, 2].map(|it| rows.get(it).map_or(null(), |rows| rows.as_ptr()));
        let trajectory = bpa_trajectory {
            size: size_of::<bpa_trajectory>() as u32,
            flags: 0,
            joints: from.joints,
            joint_count: from.joint_count,
            times: times.as_ptr(),
            positions,
            velocities,
            accelerations,
            point_count: times.len(),
        };
        bpa_scene_sweep_trajectory(scene, &trajectory, options, tolerance, time, first)
    });
    if let Some(curve) = &question.curve {
        time = time.map(|time| (time - curve.start) / curve.duration);
    }
    // Bodies that turn at a tiny gap may use up a sweep's work.
    if status != BPA_ERROR_LIMIT {
        checked(status);
    }
    Swept { status, time, first }
}

impl<'a> Judge<'a> {
    pub fn new(world: &'a World, question: &'a Question) -> Self {
        Self { world, question, pairs: question.pairs(world) }
    }

    #[track_caller]
    fn require(&self, is_right: bool, fault: impl FnOnce() -> String) {
        assert!(is_right, "{}\nin {:?}", fault(), self.question);
    }

    fn instant(&self, time: f64) -> Instant<'a> {
        Instant::new(self.world, self.question, time)
    }

    fn describe(&self, pair: &Pair, time: f64) -> String {
        let (instant, Pair { ids, is_self, margin, .. }) = (self.instant(time), pair);
        let (distance, slack) = (instant.nearest(pair, UNLIMITED).distance, instant.slack(pair));
        format!(
            "{ids:?} at time {time}: distance {distance:e}, margin {margin:e}, slack {slack:e}, \
             self pair {is_self}"
        )
    }

    fn named(&self, report: &bpa_pair) -> &Pair {
        let pair = self.pairs.iter().find(|pair| pair.ids == [report.body_a, report.body_b]);
        self.require(pair.is_some(), || format!("a pair that is left out is reported: {report:?}"));
        pair.unwrap()
    }

    fn certain_hit(&self, time: f64) -> Option<&Pair> {
        let instant = self.instant(time);
        self.pairs.iter().find(|pair| instant.must_hit(pair))
    }

    fn require_hit(&self, call: &str, pair: &Pair, time: f64, tolerance: f64) {
        self.require(self.instant(time).may_hit(pair, tolerance), || {
            format!("{call} gives a FALSE HIT of {}", self.describe(pair, time))
        });
    }

    /// Judges `bpa_scene_query` at the start. Gives the answer.
    pub fn state(&self) -> bool {
        let (instant, certain, mut any) = (self.instant(0.0), self.certain_hit(0.0), zeroed());
        let answers = [null_mut(), &raw mut any].map(|any| {
            let scene = self.world.scene.0;
            checked(
                self.question
                    .ask(|at, _, options| unsafe { bpa_scene_query(scene, at, options, any) }),
            )
        });
        if let Some(pair) = certain {
            self.require(answers == [true; 2], || {
                format!("bpa_scene_query {answers:?} MISSES {}", self.describe(pair, 0.0))
            });
        }
        if answers[1] {
            self.require_hit("bpa_scene_query", self.named(&any), 0.0, 0.0);
        }
        self.require(
            !answers[0] || answers[1] || self.pairs.iter().any(|pair| instant.may_hit(pair, 0.0)),
            || "bpa_scene_query gives a FALSE HIT".into(),
        );
        answers[0]
    }

    /// Judges the other calls about the start: the pairs, the distance and the poses.
    pub fn details(&self) {
        let (instant, scene) = (self.instant(0.0), self.world.scene.0);
        let (mut reports, mut nearest) = (Vec::<bpa_pair>::new(), zeroed::<bpa_pair>());
        self.question.ask(|at, _, options| unsafe {
            checked(bpa_scene_pairs(scene, at, options, Some(collect), user(&mut reports)));
            checked(bpa_scene_distance(scene, at, options, UNLIMITED, &mut nearest));
            for &id in self.world.bodies.keys() {
                let mut pose = ORIGIN;
                checked(bpa_scene_body(scene, at, id, null_mut(), null_mut(), &mut pose));
                let error = instant.frame(id).position.distance(DVec3::from(pose.position));
                self.require(error <= instant.rounding(id), || format!("{id} is {error:e} off"));
            }
        });
        for report in &reports {
            self.require_hit("bpa_scene_pairs", self.named(report), 0.0, 0.0);
        }
        let found = nearest.contact.distance;
        for pair in &self.pairs {
            let is_listed = || reports.iter().any(|it| [it.body_a, it.body_b] == pair.ids);
            self.require(!instant.must_hit(pair) || is_listed(), || {
                format!("bpa_scene_pairs MISSES {}", self.describe(pair, 0.0))
            });
        }
        if found == UNLIMITED {
            return self.require(self.pairs.is_empty(), || "bpa_scene_distance finds none".into());
        }
        let named = self.named(&nearest);
        let reaching = |pair: &Pair, gap: f64| Pair { margin: pair.padding + gap, ..*pair };
        self.require_hit("bpa_scene_distance", &reaching(named, found), 0.0, 0.0);
        let less = found - instant.slack(named);
        for pair in self.pairs.iter().filter(|_| less > 0.0) {
            self.require(!instant.must_hit(&reaching(pair, less)), || {
                format!(
                    "bpa_scene_distance gives {found:e} and MISSES {}",
                    self.describe(pair, 0.0)
                )
            });
        }
    }

    fn tolerance(&self, pair: &Pair) -> f64 {
        let given = self.question.tolerance;
        if given > 0.0 { given } else { 1e-4 * pair.smaller_diagonal() }
    }

    /// Judges each form of `bpa_scene_sweep`, looking for contacts at `times`. Gives the status of
    /// the one with no outputs.
    pub fn motion(&self, times: &[f64]) -> i32 {
        let forms = [Wanted::Both, Wanted::Time, Wanted::Pair, Wanted::Nothing];
        let answers = forms.map(|wanted| sweep(self.world, self.question, wanted));
        let stops = answers.iter().filter_map(|answer| answer.time);
        let before = stops.flat_map(|stop| [stop, stop * 0.97]);
        for time in times.iter().copied().chain([0.0, 1.0]).chain(before) {
            let Some(pair) = self.certain_hit(time) else { continue };
            for answer in &answers {
                let is_past = answer.time.is_some_and(|stop| stop > 0.0 && stop >= time);
                self.require(answer.status != BPA_CLEAR && !is_past, || {
                    format!("bpa_scene_sweep MISSES {}, with {answer:?}", self.describe(pair, time))
                });
            }
        }
        for answer in answers.iter().filter(|answer| answer.status == BPA_HIT) {
            let named = answer.first.as_ref().map(|first| self.named(first));
            match (answer.time, named) {
                (Some(time), Some(pair)) => {
                    self.require_hit("bpa_scene_sweep", pair, time, self.tolerance(pair));
                }
                (Some(time), None) => {
                    let instant = self.instant(time);
                    let is_near = |pair| instant.may_hit(pair, self.tolerance(pair));
                    self.require(self.pairs.iter().any(is_near), || {
                        format!("bpa_scene_sweep gives a FALSE HIT at time {time}")
                    });
                }
                (None, _) => self.find_contact(named, &answers[0]),
            }
        }
        answers[3].status
    }

    /// A hit with no time is right if some time shows it. A sweep with wider margins, and of the
    /// named pair alone, offers one.
    fn find_contact(&self, named: Option<&Pair>, timed: &Swept) {
        let is_named =
            |first: bpa_pair| named.is_none_or(|it| it.ids == [first.body_a, first.body_b]);
        if timed.status == BPA_HIT && timed.first.is_some_and(is_named) {
            return;
        }
        let pairs = named.map_or(&self.pairs[..], std::slice::from_ref);
        let start = self.instant(0.0);
        let slacks = pairs.iter().map(|pair| self.tolerance(pair) + start.slack(pair));
        let (more, mut wider) = (slacks.fold(0.0, f64::max), self.question.clone());
        (wider.margin, wider.self_margin) = (wider.margin + more, wider.self_margin + more);
        let mut world = self.world.clone();
        for pair in self.pairs.iter().filter(|pair| pair.has_own_margin) {
            world.set_margin(pair.ids, Some(pair.margin + more));
        }
        loop {
            let answer = sweep(&world, &wider, Wanted::Both);
            self.require(answer.status != BPA_CLEAR, || {
                format!("bpa_scene_sweep with no time gives a FALSE HIT of {named:?}")
            });
            let (BPA_HIT, Some(time), Some(first)) = (answer.status, answer.time, answer.first)
            else {
                return;
            };
            if is_named(first) {
                return self.require_hit("bpa_scene_sweep", self.named(&first), time, 2.0 * more);
            }
            let ids = [first.body_a, first.body_b];
            self.require(!wider.skipped.contains(&ids), || format!("{ids:?} is not skipped"));
            wider.skipped.push(ids);
        }
    }
}
