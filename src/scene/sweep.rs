//! A proved motion of a scene. It supplies pairs and their motions to the one advancement routine.

use super::pairs::{Actor, Candidate};
use super::slot_map::INLINE;
use super::{BodyContact, Filter, NONE, Trial};
use crate::error::Result;
use crate::query::{Course, Instant, Motion, Sweep, Test};
use crate::walk::{Drift, Screw};
use crate::with_simd;
use smallvec::SmallVec;

/// The most stages that a motion is cut into for the broad phase.
const MAX_STAGES: f64 = 32.0;

/// A scene's motion, and the last pair that stopped it.
struct SceneCourse<'c, 'a> {
    trial: &'c mut Trial<'a>,
    filter: &'c Filter<'c>,
    ids: [u32; 2],
}

impl Course for SceneCourse<'_, '_> {
    fn any_at(&mut self, time: f64, test: Test) -> Result<bool> {
        self.trial.place(time);
        Ok(self.trial.any_pair(self.filter, test)?.map(|ids| self.ids = ids).is_some())
    }

    fn advance(&mut self, sweep: &mut Sweep) -> Result<Option<f64>> {
        let stages = self.trial.stages();
        let (cutoff, mut stop) = (self.filter.margin.max(self.filter.self_margin), None);
        // Any contact is found soonest by going from coarse to fine, and from the far end.
        let (slots, wants_first) = (stages.next_power_of_two(), sweep.wants_first);
        let scattered =
            |turn: u32| (turn.reverse_bits() >> 1 >> (31 - slots.trailing_zeros())) ^ (slots / 4);
        let order = (0..slots)
            .map(|turn| if wants_first { turn } else { stages.wrapping_sub(1 + scattered(turn)) });
        for stage in order.filter(|&stage| stage < stages) {
            let [start, end] = [stage, stage + 1].map(|edge| f64::from(edge) / f64::from(stages));
            let half = 0.5 * (end - start);
            self.trial.place(start + half);
            let trial = &*self.trial;
            let advanced =
                trial.for_each_candidate(self.filter, cutoff, Some(half), &mut |candidate| {
                    let actors = &candidate.actors;
                    if trial.driver(actors[0].mover) != trial.driver(actors[1].mover) {
                        let (trees, motion) =
                            (actors.map(|actor| actor.body.tree), PairMotion { trial, actors });
                        let earlier = sweep.advance(
                            trees,
                            &motion,
                            candidate.margin,
                            start,
                            stop.unwrap_or(end),
                        );
                        if let Some(time) = earlier.map_err(|error| candidate.blame(error))? {
                            (stop, self.ids) = (Some(time), candidate.ids());
                        }
                    }
                    Ok((stop.is_none() || sweep.wants_first).then_some(cutoff))
                });
            sweep.proved = start;
            advanced?;
            if stop.is_some() {
                break;
            }
        }
        Ok(stop)
    }
}

impl Trial<'_> {
    /// The time of the stop and, if wanted, the contact then.
    pub fn sweep(
        &mut self,
        filter: &Filter,
        sweep: &mut Sweep,
        wants_contact: bool,
    ) -> Result<Option<(f64, Option<BodyContact>)>> {
        let mut course = SceneCourse { trial: self, filter, ids: [NONE; 2] };
        let Some(time) = sweep.run(&mut course)? else { return Ok(None) };
        let (ids, mut contact) = (course.ids, None);
        if wants_contact {
            self.place(time);
            if let [Some(a), Some(b)] = ids.map(|id| self.actor(id)) {
                contact = Candidate::new(a, b, filter, 0.0).nearest(f64::INFINITY, false)?;
            }
        }
        Ok(Some((time, contact)))
    }

    /// Enough stages that, in each, movers neither bend nor travel far beyond their own size.
    fn stages(&self) -> u32 {
        let (mut size, mut travel, mut bend) = (f64::MIN_POSITIVE, 0.0, 0.0);
        for actor in self.moving_actors().filter(|actor| self.driver(actor.mover) != NONE) {
            if !actor.body.tree.is_unbounded() {
                let drift = self.world_drift(&actor, 0.25);
                (size, travel, bend) = (
                    size + actor.body.tree.diagonal,
                    travel + drift.velocity.length(),
                    bend + 4.0 * drift.bend(),
                );
            }
        }
        (0.5 * travel / size).max((12.0 * bend / size).sqrt()).clamp(1.0, MAX_STAGES).ceil() as u32
    }

    #[inline(always)]
    pub(super) fn world_drift(&self, actor: &Actor, half: f64) -> Drift {
        let mut drift = Drift::still(actor.body.tree, actor.body.pose, half);
        let mut driver = self.driver(actor.mover);
        while let Some(mover) = self.movers.get(driver as usize) {
            drift.carried_by(&self.kinematics().screw(mover, &self.poses[driver as usize]));
            driver = self.driver(mover.parent);
        }
        drift
    }
}

/// Two actors, and only the joints between them.
struct PairMotion<'t, 'a> {
    trial: &'t Trial<'a>,
    actors: &'t [Actor<'t>; 2],
}

impl Motion for PairMotion<'_, '_> {
    fn at(&self, time: f64, half: f64, mover: usize) -> Instant {
        with_simd!(_simd => self.trace(time, half, mover))
    }
}

impl PairMotion<'_, '_> {
    #[inline(always)]
    fn trace(&self, time: f64, half: f64, mover: usize) -> Instant {
        let (trial, kinematics) = (self.trial, self.trial.kinematics());
        // Parents come first among the movers, so the later of the two is never the common one.
        let mut paths: [SmallVec<[u32; INLINE]>; 2] = Default::default();
        let mut tips = self.actors.each_ref().map(|actor| actor.mover);
        while tips[0] != tips[1] {
            let side = usize::from(tips[1].wrapping_add(1) > tips[0].wrapping_add(1));
            paths[side].push(tips[side]);
            tips[side] = trial.movers[tips[side] as usize].parent;
        }
        // Whatever carries both does not matter, so it stays where it was placed.
        let common = trial.poses.get(tips[0] as usize);
        let mut screws = SmallVec::<[Screw; INLINE]>::new();
        let mut poses = self.actors.each_ref().map(|actor| *actor.body.pose);
        let mut own_screws = 0;
        for side in [mover, 1 - mover] {
            own_screws = screws.len();
            let Some(&top) = paths[side].last() else { continue };
            let mut pose = *common.unwrap_or(kinematics.anchor(&trial.movers[top as usize]));
            for &index in paths[side].iter().rev() {
                let link = &trial.movers[index as usize];
                if time == trial.time {
                    pose = trial.poses[index as usize];
                } else {
                    kinematics.place(link, &{ pose }, time, &mut pose);
                }
                if link.driver == index {
                    screws.push(kinematics.screw(link, &pose));
                }
            }
            poses[side] = pose;
        }
        let mut drift = Drift::still(self.actors[mover].body.tree, &poses[mover], half);
        screws[..own_screws].iter().rev().for_each(|screw| drift.carried_by(screw));
        screws[own_screws..].iter().for_each(|screw| drift.seen_from(screw));
        Instant { poses, drift }
    }
}
