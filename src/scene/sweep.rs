//! A proved motion of a scene: balls over every pass, then pieces, then the exact engine on what is left.

use super::asked::Asked;
use super::contacts::{BodyContact, Sign};
use super::kept::{FEW_KEPT, KEPT, Room};
use super::movers::Listing;
use super::planes::{LIKELY, Planes, SureHits, VERY_LIKELY, Waiter, Waiters};
use super::rules::{BodyPair, Filter};
use super::sampled::{Sampled, Sways};
use super::search::{Limits, VisitCandidate};
use super::work::{Stage, count};
use super::{FEW_POSES, Scene, State};
use crate::error::Result;
use crate::motion::Motion;
use crate::query::{Sweep, hits};
use crate::robot::{INTERVALS, Lanes16};
use crate::with_simd;
use std::cmp::Ordering;
use std::ops::{ControlFlow, Range};

/// Up to this many intervals that the pieces leave are tried again, each in this many parts.
const RUN: u32 = 3;
const PARTS: u32 = 4;
/// Once so many of a pair's shapes have needed the exact engine in one pass, it gets the whole pass.
const MOST_ASKED: u32 = 4;

/// `Sampled::search`, with its instruction set and its room.
type SearchPass<'s> = dyn for<'a> FnMut(
        &Sampled<'_, 'a>,
        u32,
        Limits,
        &mut VisitCandidate<'_, 'a>,
    ) -> Result<ControlFlow<()>>
    + 's;

impl Scene {
    /// The time of the stop and, if wanted, the contact then.
    #[inline(always)]
    pub fn sweep(
        &self,
        state: &State,
        filter: &Filter,
        sweep: &mut Sweep,
    ) -> Result<Option<(f64, Option<BodyContact>)>> {
        let has_few_poses = state.pose_paths.len() <= FEW_POSES;
        if has_few_poses && !sweep.wants_first && !sweep.wants_contact {
            return self.sweep_for_any(state, filter, sweep);
        }
        // Each pass has a room of its own, which is off the stack when the contact is measured.
        self.prove(state, filter, sweep, &mut |sampled, pass, limits, visit| {
            if has_few_poses {
                sampled.search_afresh::<KEPT>(pass, limits, visit)
            } else {
                sampled.search_afresh::<FEW_KEPT>(pass, limits, visit)
            }
        })
    }

    #[inline(never)]
    fn sweep_for_any(
        &self,
        state: &State,
        filter: &Filter,
        sweep: &mut Sweep,
    ) -> Result<Option<(f64, Option<BodyContact>)>> {
        with_simd!(simd => {
            let mut room = Room::new();
            match self.glance(simd, (state, filter), &mut room) {
                Some(instant) => Ok(Some((time_of([0.0, 1.0], instant as u32), None))),
                None => self.prove(state, filter, sweep, &mut |sampled, pass, limits, visit| {
                    sampled.search((simd, &mut room), pass, limits, visit)
                }),
            }
        })
    }

    #[inline(never)]
    fn prove(
        &self,
        state: &State,
        filter: &Filter,
        sweep: &mut Sweep,
        search: &mut SearchPass,
    ) -> Result<Option<(f64, Option<BodyContact>)>> {
        let mut found = None;
        self.for_each_listing(state, &mut |listing| {
            let mut sways = Sways::new();
            let sampled = Sampled::new(listing, &mut sways)?;
            let mut prover = SweepProver {
                sampled: &sampled,
                sweep,
                stop: None,
                asked: Asked::new(),
                has_asked: false,
            };
            prover.run(filter, search)?;
            let Some((time, pair)) = &prover.stop else { return Ok(ControlFlow::Continue(())) };

            found = Some((*time, None));
            if prover.sweep.wants_contact {
                found = Some((*time, listing.contact_at(pair, *time)?));
            }
            Ok(ControlFlow::Break(()))
        })?;
        Ok(found)
    }
}

impl Listing<'_> {
    #[inline(never)]
    fn contact_at(&self, pair: &BodyPair, time: f64) -> Result<Option<BodyContact>> {
        self.posed(time, |posed| posed.nearest_of(pair, f64::INFINITY, Sign::Unsigned))
    }
}

struct SweepProver<'p, 'a> {
    sampled: &'p Sampled<'p, 'a>,
    sweep: &'p mut Sweep,
    /// The earliest so far.
    stop: Option<(f64, BodyPair<'a>)>,
    /// By a pair's ids and the start of a pass.
    asked: Asked<([u32; 2], f64)>,
    /// Whether the waiter in hand has needed the exact engine.
    has_asked: bool,
}

fn time_of([start, end]: [f64; 2], instant: u32) -> f64 {
    if instant == INTERVALS as u32 {
        end
    } else {
        start + (end - start) * (f64::from(instant) / INTERVALS as f64)
    }
}

/// The runs of set bits, cut to at most `longest`.
fn runs(mut set: Lanes16, longest: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros())?;
        let end = first + (set >> first).trailing_ones().min(longest);
        set &= !((1u32 << end) - 1) as Lanes16;
        Some(first..end)
    })
}

impl<'a> SweepProver<'_, 'a> {
    fn is_done(&self) -> bool {
        self.stop.is_some() && !self.sweep.wants_first
    }

    fn stop_at(&mut self, time: f64, pair: &BodyPair<'a>) {
        if self.stop.as_ref().is_none_or(|stop| time < stop.0) {
            self.stop = Some((time, *pair));
        }
    }

    /// Any contact is found soonest from the far end. For the first, each pass is settled in turn.
    fn run(&mut self, filter: &Filter, search: &mut SearchPass) -> Result<()> {
        let (sampled, wants_first) = (self.sampled, self.sweep.wants_first);
        let mut waiting = Waiters::default();
        for turn in 0..sampled.passes {
            let pass = if wants_first { turn } else { sampled.passes - 1 - turn };
            let (times, mut settled) = (sampled.times(pass), Ok(()));
            let limits = Limits { filter: *filter, live: Lanes16::MAX };
            let _ = search(sampled, pass, limits, &mut |candidate, parts, limits| {
                let hit = candidate.verdict.hit;
                if hit != 0 {
                    self.stop_at(time_of(times, hit.trailing_zeros()), &candidate.pair);
                    limits.live &= (1 << hit.trailing_zeros()) - 1;
                } else if waiting.add(candidate, parts, times) {
                    settled = self.settle(&mut waiting);
                    // Other pairs of this pass are still to come.
                    self.sweep.proved = times[0];
                }
                let goes_on = settled.is_ok() && !self.is_done() && limits.live != 0;
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            settled?;
            if wants_first {
                self.settle(&mut waiting)?;
            }
            if self.stop.is_some() {
                return Ok(());
            }
        }
        if waiting.candidates.is_empty() { Ok(()) } else { self.settle(&mut waiting) }
    }

    #[inline(never)]
    fn settle(&mut self, waiting: &mut Waiters<'a>) -> Result<()> {
        let wants_first = self.sweep.wants_first;
        let start = |it: &Waiter| time_of(it.times, it.candidate.verdict.open.trailing_zeros());
        let mut order = waiting
            .in_order(|it| if wants_first { start(it) } else { it.candidate.depth().into() });
        if let Some(deepest) =
            order.clone().next().filter(|it| !wants_first && it.candidate.depth() < LIKELY)
        {
            self.unless_swept(deepest, |prover| {
                prover.try_deepest(deepest, waiting.parts(deepest))
            })?;
        }
        while let Some(waiter) = order.next().filter(|_| !self.is_done()) {
            if self.stop.is_some_and(|stop| stop.0 <= start(waiter)) {
                break;
            }
            if let Err(error) =
                self.unless_swept(waiter, |prover| prover.decide(waiter, waiting.parts(waiter)))
            {
                self.sweep.proved = order.next().map_or(1.0, start).min(self.sweep.proved);
                return Err(error);
            }
        }
        drop(order);
        waiting.clear();
        Ok(())
    }

    /// Does the work on one waiter, unless its pair's whole pass is swept in place of it.
    #[inline(always)]
    fn unless_swept(
        &mut self,
        Waiter { candidate, times, .. }: &Waiter<'a>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let question = (candidate.pair.ids(), times[0]);
        match self.asked.count(&question).cmp(&MOST_ASKED) {
            Ordering::Less => work(self)?,
            Ordering::Equal => self.sweep_run(&candidate.pair, *times)?,
            Ordering::Greater => {}
        }
        if std::mem::take(&mut self.has_asked) {
            self.asked.note(question);
        }
        Ok(())
    }

    /// The deepest instant of the deepest pair is the likeliest hit.
    fn try_deepest(&mut self, waiter: &Waiter<'a>, parts: &[(u32, Lanes16)]) -> Result<()> {
        let (Waiter { candidate, times, .. }, sampled) = (waiter, self.sampled);
        let instant = candidate.verdict.deepest;
        let is_sure = !matches!(candidate.other, super::search::Other::Geometry(_))
            && candidate.with_shape(sampled.listing, |own| {
                with_simd!(simd => {
                    let placement = sampled.between(simd, candidate.movers, *times);
                    Planes::new(simd, candidate, own, &placement).surely_hits(parts, instant.into())
                })
            });
        let time = time_of(*times, instant.into());
        if is_sure || candidate.depth() < VERY_LIKELY && self.hits_at(&candidate.pair, time)? {
            self.stop_at(time, &candidate.pair);
        }
        Ok(())
    }

    fn hits_at(&mut self, pair: &BodyPair<'a>, time: f64) -> Result<bool> {
        count(Stage::ExactQuery, 1);
        self.has_asked = true;
        pair.ask(&self.sampled.listing.motion(pair).poses(time), |a, b| hits(a, b, pair.margin))
    }

    /// The intervals of `times` that the pieces leave, unless they stop the motion.
    fn unproved(
        &mut self,
        waiter: &Waiter<'a>,
        times: [f64; 2],
        parts: &mut dyn Iterator<Item = (u32, Lanes16)>,
    ) -> Result<Lanes16> {
        let (candidate, sampled, mut failure) = (&waiter.candidate, self.sampled, Ok(false));
        let sure_hits = if self.sweep.wants_first { SureHits::Ignored } else { SureHits::Sought };
        let flow = candidate.with_shape(sampled.listing, |own| {
            let bend = sampled.bend(candidate.movers, &own.piece.ball, times);
            let mut stuck = |interval: usize| {
                let instant = interval + usize::from(times != waiter.times || usize::from(candidate.verdict.deepest) > interval);
                failure = self.hits_at(&candidate.pair, time_of(times, instant as u32));
                if failure == Ok(false) { ControlFlow::Continue(()) } else { ControlFlow::Break(instant) }
            };
            with_simd!(simd => {
                let placement = sampled.between(simd, candidate.movers, times);
                Planes::new(simd, candidate, own, &placement).unproved(&mut *parts, bend, &mut stuck, sure_hits)
            })
        });
        failure?;
        Ok(match flow {
            ControlFlow::Continue(unproved) => unproved,
            ControlFlow::Break(instant) => {
                self.stop_at(time_of(times, instant as u32), &candidate.pair);
                0
            }
        })
    }

    fn decide(&mut self, waiter: &Waiter<'a>, parts: &[(u32, Lanes16)]) -> Result<()> {
        let Waiter { candidate, times, hard, .. } = waiter;
        let pair = &candidate.pair;
        let mut soft = parts
            .iter()
            .map(|&(slot, open)| (slot, open & !hard))
            .filter(|part| part.1 != 0)
            .peekable();
        let unproved =
            if soft.peek().is_some() { self.unproved(waiter, *times, &mut soft)? } else { 0 };
        if self.sampled.is_rigid(pair.parties.map(|party| party.hold.0)) {
            // Without a wish for the first contact, the pieces have asked already.
            let is_open = *hard != 0 || unproved != 0 && self.sweep.wants_first;
            if is_open && self.hits_at(pair, 0.0)? {
                self.stop_at(0.0, pair);
            }
            return Ok(());
        }
        // Where a pair may overlap, finer intervals would find no plane either.
        let (soft, hard) = if pair.margin < 0.0 { (0, unproved | hard) } else { (unproved, *hard) };
        let (mut soft, mut hard) = (runs(soft, RUN).peekable(), runs(hard, u32::MAX).peekable());
        while !self.is_done() {
            if let Some(run) = hard.next_if(|run| soft.peek().is_none_or(|it| run.start < it.start))
            {
                self.sweep_run(pair, [run.start, run.end].map(|it| time_of(*times, it)))?;
                continue;
            }
            let Some(run) = soft.next() else { break };
            let [start, end] = [run.start, run.end].map(|it| time_of(*times, it));
            if self.stop.is_some_and(|stop| stop.0 <= start) {
                break;
            }
            let (count, own) =
                (PARTS * run.len() as u32, ((1 << run.end) - (1 << run.start)) as Lanes16);
            let finer = [start, start + (end - start) * (INTERVALS as f64 / f64::from(count))];
            let mut parts = parts
                .iter()
                .filter(|part| part.1 & own != 0)
                .map(|part| (part.0, (1 << count) - 1));
            for run in runs(self.unproved(waiter, finer, &mut parts)?, u32::MAX) {
                let last = if run.end == count { end } else { time_of(finer, run.end) };
                self.sweep_run(pair, [time_of(finer, run.start), last])?;
            }
        }
        Ok(())
    }

    fn sweep_run(&mut self, pair: &BodyPair<'a>, [start, end]: [f64; 2]) -> Result<()> {
        let end = self.stop.map_or(end, |stop| stop.0.min(end));
        if start < end && !self.is_done() {
            count(Stage::ExactSweep, 1);
            self.has_asked = true;
            let motion = self.sampled.listing.motion(pair);
            let stop = self.sweep.run(motion.trees, &motion, pair.margin, [start, end]);
            stop.map_err(|error| pair.blame(error))?
                .into_iter()
                .for_each(|time| self.stop_at(time, pair));
        }
        Ok(())
    }
}
