//! A proved motion of a scene. It supplies pairs and their motions to the one advancement routine.

use super::pairs::{Actor, Candidate};
use super::{BodyContact, Filter, INLINE, NONE, Trial};
use crate::error::Result;
use crate::memory::Room;
use crate::query::{Course, Instant, Motion, Sweep, Test, hits};
use crate::walk::{Drift, Screw, Twist};
use crate::with_simd;
use fearless_simd::Simd;
use glam::DVec3;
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
        let mut twists = Room::<Twist, INLINE>::default();
        let twists = twists.filled(Twist::default(), self.trial.movers.len())?;
        let stages = self.trial.stages(twists);
        // A state costs far less than a stage, so a long motion is sampled beyond its end and middle.
        let samples = if sweep.wants_first { 0 } else { (2 * stages / 5).next_power_of_two() };
        for time in (2..samples).map(|turn| f64::from(turn.reverse_bits()) / 2f64.powi(32)) {
            if self.any_at(time, hits)? {
                return Ok(Some(time));
            }
        }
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
            trial.find_twists(half, twists);
            let advanced = trial.for_each_candidate(
                self.filter,
                cutoff,
                Some((half, twists)),
                &mut |candidate| {
                    let actors = &candidate.actors;
                    let driver = |actor: &Actor| {
                        twists.get(actor.mover as usize).map_or(0, |twist| twist.driver)
                    };
                    let is_rigid = driver(&actors[0]) == driver(&actors[1]);
                    if !(is_rigid
                        || candidate.margin == 0.0 && trial.has_leeway(candidate, [start, end]))
                    {
                        let (trees, motion) =
                            (actors.map(|actor| actor.tree), PairMotion { trial, actors });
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
                },
            );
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
    fn stages(&self, twists: &mut [Twist]) -> u32 {
        self.find_twists(0.5, twists);
        let (mut size, mut travel, mut bend) = (f64::MIN_POSITIVE, 0.0, 0.0);
        for Actor { tree, pose, mover, .. } in self.moving_actors() {
            if twists[mover as usize].driver != 0 && !tree.is_unbounded() {
                let (twist, offset) = (&twists[mover as usize], pose.pose().rotation * tree.centre);
                size += tree.diagonal;
                travel += twist.velocity_at(offset).length();
                bend += twist.bend(offset.length() + 0.5 * tree.diagonal, 0.5);
            }
        }
        let stages = (0.5 * travel / size).max((20.0 * bend / size).sqrt());
        // `min` passes over a NaN, which would otherwise leave no stage to prove.
        (stages.min(MAX_STAGES).ceil() as u32).max(1)
    }

    /// How each mover moves within `half` of now.
    fn find_twists(&self, half: f64, twists: &mut [Twist]) {
        let (kinematics, poses) = (self.kinematics(), &*self.poses);
        with_simd!(simd => for (index, (mover, pose)) in self.movers.iter().zip(poses).enumerate() {
            let parent = mover.parent as usize;
            let offset = poses.get(parent).map_or(DVec3::ZERO, |above| pose.position() - above.position());
            let mut twist = twists.get(parent).map_or(Twist::default(), |above| above.shifted(offset));
            if let Some(screw) = kinematics.screw(simd, mover, pose) {
                twist.drive(&screw, half, index as u32 + 1);
            }
            twists[index] = twist;
        });
    }
}

/// Two actors, and only the joints between them.
struct PairMotion<'t, 'a> {
    trial: &'t Trial<'a>,
    actors: &'t [Actor<'t>; 2],
}

impl Motion for PairMotion<'_, '_> {
    fn at(&self, time: f64, half: f64, mover: usize) -> Instant {
        with_simd!(simd => self.trace(simd, time, half, mover))
    }
}

impl PairMotion<'_, '_> {
    #[inline(always)]
    fn trace<S: Simd>(&self, simd: S, time: f64, half: f64, mover: usize) -> Instant {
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
        let mut poses = self.actors.each_ref().map(|actor| *actor.pose);
        let mut own_screws = 0;
        for side in [mover, 1 - mover] {
            own_screws = screws.len();
            let Some(&top) = paths[side].last() else { continue };
            let mut pose = *common.unwrap_or(kinematics.anchor(&trial.movers[top as usize]));
            for &index in paths[side].iter().rev() {
                let link = &trial.movers[index as usize];
                pose = if time == trial.time {
                    trial.poses[index as usize]
                } else {
                    kinematics.pose(simd, link, &pose, time, [&[]; 2])
                };
                if let Some(screw) = kinematics.screw(simd, link, &pose) {
                    screws.push(screw);
                }
            }
            poses[side] = pose;
        }
        let poses = [poses[0].pose(), poses[1].pose()];
        let mut drift = Drift::still(self.actors[mover].tree, &poses[mover], half);
        screws[..own_screws].iter().rev().for_each(|screw| drift.carried_by(screw));
        screws[own_screws..].iter().for_each(|screw| drift.seen_from(screw));
        Instant { poses, drift }
    }
}
