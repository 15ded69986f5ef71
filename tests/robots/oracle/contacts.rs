//! Questions on the brink of contact. Any other hit would hide a wrong answer, so each starts from a
//! motion that is clear.

use super::case::Case;
use super::frame::Frame;
use super::generate::Build;
use super::judge::{Wanted, sweep};
use super::question::{Guest, Instant, Pair, Question};
use super::shape::{Shape, any_tree};
use super::world::World;
use crate::library::*;
use glam::{DQuat, DVec3};

/// Not a divisor of the library's own instants.
const SAMPLES: u32 = 13;
/// A touch is brief if it is over within this share of the motion, either way.
const BRIEF: f64 = 0.005;

/// Where a pair comes nearest its margin.
#[derive(Clone, Copy)]
struct Approach {
    pair: Pair,
    time: f64,
    /// The distance less the margin.
    gap: f64,
    /// From the first to the second.
    normal: DVec3,
}

impl Approach {
    fn at(instant: &Instant, pair: &Pair, time: f64, most: f64) -> Self {
        let contact = instant.nearest(pair, most + pair.margin);
        Self {
            pair: *pair,
            time,
            gap: contact.distance - pair.margin,
            normal: contact.normal.into(),
        }
    }

    /// The least of some samples, refined by golden sections. It stops at any hit.
    fn find(world: &World, question: &Question, pairs: &[Pair]) -> Option<Self> {
        let is_still = question.is_still();
        let mut best: Option<Self> = None;
        for sample in 0..=if is_still { 0 } else { SAMPLES } {
            let time = f64::from(sample) / f64::from(SAMPLES);
            let instant = Instant::new(world, question, time);
            for pair in pairs {
                let most = best.map_or(UNLIMITED, |best| best.gap);
                best =
                    Some(Self::at(&instant, pair, time, most)).filter(|it| it.gap < most).or(best);
                if best.is_some_and(|best| best.gap <= 0.0) {
                    return best;
                }
            }
        }
        let mut best = best?;
        let step = 1.0 / f64::from(SAMPLES);
        let mut ends = [(best.time - step).max(0.0), (best.time + step).min(1.0)];
        while !is_still && best.gap > 0.0 && ends[1] - ends[0] > 1e-7 {
            let far = usize::from(ends[1] - best.time > best.time - ends[0]);
            let time = best.time + 0.382 * (ends[far] - best.time);
            let other = Self::at(&Instant::new(world, question, time), &best.pair, time, best.gap);
            if other.gap < best.gap {
                (ends[1 - far], best) = (best.time, other);
            } else {
                ends[far] = time;
            }
        }
        Some(best)
    }
}

/// A body or a guest that is put where it just touches.
#[derive(Clone, Copy)]
struct Probe {
    id: u32,
    parent: Option<u32>,
    shape: Shape,
}

impl Case<'_> {
    pub(super) fn seek_contacts(&mut self) {
        let (probes, crossings) = if self.build == Build::Folding { (1, 6) } else { (3, 1) };
        for _ in 0..probes {
            self.apart(Self::probe_motion);
            self.apart(Self::probe_state);
        }
        for _ in 0..crossings {
            self.apart(Self::cross_contact);
        }
        for _ in 0..crossings.min(2) {
            self.apart(Self::graze_by_joints);
        }
        self.apart(Self::graze_by_margin);
    }

    /// Lets `work` change a clone of the world.
    fn apart(&mut self, work: fn(&mut Self) -> Option<()>) {
        let kept = self.world.clone();
        work(self);
        self.world = kept;
    }

    /// Allows or skips the pairs that hit, but for `spared`.
    fn unmask(&mut self, question: &mut Question, spared: Option<[u32; 2]>) {
        let (mut others, skips) = (question.clone(), self.draw.chance(0.15));
        others.skipped.extend(spared);
        for _ in 0..100 {
            let answer = sweep(&self.world, &others, Wanted::Pair);
            let (BPA_HIT, Some(first)) = (answer.status, answer.first) else { return };
            let ids = [first.body_a, first.body_b];
            if !skips && ids[1] >= BPA_GUEST {
                others.touches.push([ids[1], ids[0]]);
                question.touches.push([ids[1], ids[0]]);
            } else if skips {
                others.skipped.push(ids);
                question.skipped.push(ids);
            } else {
                self.world.allow(ids, true);
            }
        }
    }

    /// A question, or what `part` takes of it, that is clear as it comes, or else is made so.
    fn clear_question(&mut self, part: fn(Question) -> Question) -> Question {
        for _ in 0..6 {
            let question = part(self.question());
            if sweep(&self.world, &question, Wanted::Nothing).status == BPA_CLEAR {
                return question;
            }
        }
        let mut question = part(self.question());
        self.unmask(&mut question, None);
        question
    }

    /// How far to go into contact, or to stay out of it: mostly a few times the tolerance.
    fn any_depth(&mut self, question: &Question, approach: &Approach) -> f64 {
        let slack = Instant::new(&self.world, question, approach.time).slack(&approach.pair);
        let most = self.draw.pick(&[10.0, 10.0, 1000.0]);
        slack * self.draw.log_uniform(2.5, most)
    }

    /// Judges the state at an approach and the motion through it, and counts them if they are hard.
    fn judge_brink(&mut self, question: &Question, approach: &Approach) {
        let is_hit = self.judge_state(&question.at(approach.time));
        let instant = Instant::new(&self.world, question, approach.time);
        let must_hit = instant.must_hit(&approach.pair);
        if must_hit && approach.pair.has_own_margin {
            let is_overlap = approach.pair.margin < 0.0;
            self.tally.count(if is_overlap {
                "brinks of overlaps"
            } else {
                "brinks of own margins"
            });
        }
        if must_hit {
            self.tally.count("states just in");
        } else if !is_hit && !instant.may_hit(&approach.pair, 0.0) {
            self.tally.count("states just out");
        }
        if question.is_still() {
            return;
        }
        let around = [-BRIEF, BRIEF].map(|step| (approach.time + step).clamp(0.0, 1.0));
        let [before, after] = around.map(|time| {
            Approach::at(
                &Instant::new(&self.world, question, time),
                &approach.pair,
                time,
                UNLIMITED,
            )
            .gap
        });
        let status = self.judge_motion(question, &[approach.time]);
        if before > 0.0 && after > 0.0 && must_hit {
            let is_self = approach.pair.is_self;
            self.tally.count(if is_self { "brief self touches" } else { "brief touches" });
            if question.curve.is_some() {
                self.tally.count("brief touches of curves");
            }
        } else if status == BPA_CLEAR {
            self.tally.count("near misses");
        }
    }

    fn add_probe(&mut self, question: &mut Question) -> Probe {
        let reach = self.world.reach;
        let parent = self.draw.chance(0.15).then(|| self.any_body());
        let is_guest = self.draw.chance(0.2);
        let is_bead = self.draw.chance(if self.build == Build::Beads { 0.6 } else { 0.3 });
        let size = reach * self.draw.log_uniform(1e-3, 1.0);
        let tree = match self.draw.below(10) {
            _ if is_bead => Tree::sphere(reach * self.draw.log_uniform(1e-6, 1e-2)),
            0 if parent.is_none() && !is_guest => Tree::halfspace(),
            _ => any_tree(&mut self.draw, size),
        };
        let (shape, frame) = (Shape::of(tree.0), Frame::default().shifted(self.world.centre));
        if is_guest {
            question.guests.push(Guest::new(tree, parent, frame));
            return Probe { id: BPA_GUEST + question.guests.len() as u32 - 1, parent, shape };
        }
        let id = self.world.add(Some(&tree), frame);
        if let Some(parent) = parent {
            self.world.attach(id, Some(parent));
            self.world.allow([id, parent], true);
        }
        Probe { id, parent, shape }
    }

    /// Puts the probe so that it is at `frame` at `time`.
    fn put_probe(&mut self, question: &mut Question, probe: &Probe, frame: Frame, time: f64) {
        let local =
            Instant::new(&self.world, question, time).frame_of(probe.parent).inverse() * frame;
        if let Some(index) = probe.id.checked_sub(BPA_GUEST) {
            question.guests[index as usize].offset = local;
        } else {
            let above = probe.parent.map_or(Frame::default(), |id| self.world.stored_frame(id));
            self.world.put(probe.id, above * local);
        }
    }

    fn probe_state(&mut self) -> Option<()> {
        let mut question = self.clear_question(|whole| whole.at(0.0));
        let probe = self.add_probe(&mut question);
        (0..4).try_for_each(|_| self.bring_probe(&mut question, &probe))
    }

    fn probe_motion(&mut self) -> Option<()> {
        let mut question = self.clear_question(|whole| whole);
        let probe = self.add_probe(&mut question);
        (0..2).try_for_each(|_| self.bring_probe(&mut question, &probe))
    }

    /// Puts the probe in another body's box, where one may swallow the other. Then takes it out,
    /// across that body's path, and brings it back to just either side of contact.
    fn bring_probe(&mut self, question: &mut Question, probe: &Probe) -> Option<()> {
        let pairs_in = |world: &World| {
            let all = question.pairs(world).into_iter();
            all.filter(|pair| pair.ids.contains(&probe.id)).collect::<Vec<_>>()
        };
        if probe.id < BPA_GUEST && self.draw.chance(0.15) {
            let margin = self.any_own_margin();
            for pair in pairs_in(&self.world).iter().filter(|pair| pair.ids[1] < BPA_GUEST) {
                self.world.set_margin(pair.ids, Some(margin.max(-0.1 * pair.smaller_diagonal())));
            }
        }
        let pairs = pairs_in(&self.world);
        let others = pairs.iter().flat_map(|pair| pair.ids.into_iter().zip(pair.shapes));
        let (id, shape) =
            self.draw.any(others.filter(|it| it.0 != probe.id && it.1.is_finite()))?;
        let (time, inner) =
            (self.draw.uniform(0.1, 0.9), shape.centre + shape.half * self.draw.vector());
        let [now, soon] = [time, time + 1e-3].map(|time| Instant::new(&self.world, question, time));
        let spot = now.frame(id).apply(inner);
        let carried = now.frame_of(probe.parent) * soon.frame_of(probe.parent).inverse();
        let path = ((carried * soon.frame(id)).apply(inner) - spot).normalize_or_zero();
        let any = self.draw.direction();
        let out = (any - path * any.dot(path)).normalize_or(any);
        let facing = DQuat::from_rotation_arc(DVec3::NEG_Z, out);
        let rotation = if probe.shape.is_finite() { self.draw.frame(0.0).rotation } else { facing };
        let start = Frame { position: spot - rotation * probe.shape.centre, rotation };

        self.put_probe(question, probe, start, time);
        self.judge_state(&question.at(time));
        if !question.is_still() {
            self.judge_motion(question, &[time]);
        }
        let mut approach = (0..10).find_map(|doubling| {
            let away = 0.2 * shape.radius * f64::from((1 << doubling) - 1);
            self.put_probe(question, probe, start.shifted(out * away), time);
            Approach::find(&self.world, question, &pairs).filter(|approach| approach.gap > 0.0)
        })?;
        // No gap shrinks by more than the probe moves, so this pair is the first to touch.
        self.close_gap(question, probe, &approach, 0.02 * approach.gap);
        approach =
            Approach::find(&self.world, question, &[approach.pair]).filter(|it| it.gap > 0.0)?;
        for side in [1.0, -1.0] {
            let gap = side * self.any_depth(question, &approach);
            self.close_gap(question, probe, &approach, gap);
            approach.gap = gap;
            self.judge_brink(question, &approach);
        }
        Some(())
    }

    fn close_gap(&mut self, question: &mut Question, probe: &Probe, approach: &Approach, gap: f64) {
        let towards =
            if approach.pair.ids[0] == probe.id { approach.normal } else { -approach.normal };
        let frame = Instant::new(&self.world, question, approach.time).frame(probe.id);
        self.put_probe(
            question,
            probe,
            frame.shifted(towards * (approach.gap - gap)),
            approach.time,
        );
    }

    /// Draws new last values for the joints until some pairs hit there that do not at the start.
    fn reach_a_hit(&mut self, question: &mut Question) -> Option<Vec<Pair>> {
        let mut pairs = question.pairs(&self.world);
        if self.draw.chance(0.7) {
            pairs.retain(|pair| pair.is_self);
        }
        let start = Instant::new(&self.world, question, 0.0);
        pairs.retain(|pair| !start.hits(pair));
        (0..20).find_map(|_| {
            for (id, values) in &mut question.joints {
                values[1] = self.any_value(*id);
            }
            let end = Instant::new(&self.world, question, 1.0);
            Some(pairs.iter().filter(|pair| end.hits(pair)).copied().collect::<Vec<_>>())
                .filter(|hit| !hit.is_empty())
        })
    }

    /// Bisects from a clear state to a hit, and judges states on the way and about the crossing.
    fn cross_contact(&mut self) -> Option<()> {
        let mut question = self.clear_question(|whole| whole.at(0.0));
        let mut pairs = self.reach_a_hit(&mut question)?;
        if self.draw.chance(0.15) {
            for pair in pairs.iter_mut().filter(|pair| pair.ids[1] < BPA_GUEST) {
                let margin = -pair.smaller_diagonal() * self.draw.log_uniform(1e-4, 0.02);
                self.world.set_margin(pair.ids, Some(margin));
                *pair = Pair { margin, padding: 0.0, has_own_margin: true, ..*pair };
            }
        }
        let (mut ends, mut pair) = ([0.0, 1.0], pairs[0]);
        for _ in 0..36 {
            let middle = (ends[0] + ends[1]) / 2.0;
            let instant = Instant::new(&self.world, &question, middle);
            let hit = pairs.iter().find(|pair| instant.hits(pair));
            (ends[usize::from(hit.is_some())], pair) = (middle, *hit.unwrap_or(&pair));
        }
        for step in [-1e-2, -1e-4, -1e-6, 1e-7, 1e-6, 1e-5, 1e-3, 1e-2, 0.1] {
            let time = ends[1] + step * self.draw.uniform(0.2, 2.0);
            let approach = Approach { pair, time, gap: 0.0, normal: DVec3::ZERO };
            self.judge_brink(&question.at(time), &approach);
        }
        // A short motion that ends or starts in the slightest contact, or just short of it.
        let step = self.draw.pick(&[-1e-5, 1e-5, 1e-5]);
        let mut times = [ends[1] - self.draw.log_uniform(1e-3, 0.3), ends[1] + step];
        self.draw.shuffle(&mut times);
        self.judge_motion(&question.part(times), &[]);
        Some(())
    }

    /// Shifts a motion whose middle hits, in joint space, until it only grazes.
    fn graze_by_joints(&mut self) -> Option<()> {
        let mut question = self.question().at(0.0);
        let pairs = self.reach_a_hit(&mut question)?;
        let pair = self.draw.pick(&pairs);
        let hit = question.at(1.0);
        let shifted = |through: &Question, changes: &[f64], shares: [f64; 2]| {
            let mut edge = through.clone();
            for ((_, values), change) in edge.joints.iter_mut().zip(changes) {
                *values = [0, 1].map(|end| values[end] + shares[end] * change);
            }
            edge
        };
        let through = (0..8).find_map(|_| {
            let (length, before) = (self.draw.uniform(0.5, 4.0), self.draw.uniform(0.2, 0.8));
            let edge =
                shifted(&hit, &self.any_changes(&hit.joints, length), [-before, 1.0 - before]);
            let hits = |time| Instant::new(&self.world, &edge, time).hits(&pair);
            (!hits(0.0) && !hits(1.0)).then_some((edge, before))
        });
        let (through, time) = through?;
        let aside = (0..8).find_map(|_| {
            let aside = self.any_changes(&hit.joints, 0.7);
            let nearest =
                Approach::find(&self.world, &shifted(&through, &aside, [1.0; 2]), &[pair])?;
            (nearest.gap > 0.0).then_some(aside)
        })?;
        let (mut ends, mut approach) =
            ([0.0, 1.0], Approach { pair, time, gap: 0.0, normal: DVec3::ZERO });
        for _ in 0..18 {
            let middle = (ends[0] + ends[1]) / 2.0;
            let edge = shifted(&through, &aside, [middle; 2]);
            // A touch that has grown too brief for the samples is still where it was.
            let is_same = Instant::new(&self.world, &edge, approach.time).hits(&pair);
            let found =
                if is_same { approach } else { Approach::find(&self.world, &edge, &[pair])? };
            ends[usize::from(found.gap > 0.0)] = middle;
            approach = if found.gap > 0.0 { approach } else { found };
        }
        let step = self.draw.log_uniform(1e-6, 1e-4);
        let mut near = shifted(&through, &aside, [ends[1] + step; 2]);
        self.unmask(&mut near, Some(pair.ids));
        self.judge_brink(&near, &approach);
        self.judge_brink(&shifted(&near, &aside, [ends[0] - ends[1] - 2.0 * step; 2]), &approach);
        Some(())
    }

    /// Widens one margin until a clear motion just reaches it.
    fn graze_by_margin(&mut self) -> Option<()> {
        let (question, is_self) = (self.clear_question(|whole| whole), self.draw.chance(0.6));
        let mut pairs = question.pairs(&self.world);
        pairs.retain(|pair| pair.is_self == is_self);
        // One pair takes a margin of its own, or all the others take a wider one.
        let is_own = self.draw.chance(0.4);
        if is_own {
            pairs = vec![self.draw.any(pairs.into_iter().filter(|pair| pair.ids[1] < BPA_GUEST))?];
        }
        let approach = Approach::find(&self.world, &question, &pairs)?;
        for side in [1.0, -1.0] {
            let more = approach.gap - side * self.any_depth(&question, &approach);
            let (mut wider, mut approach) = (question.clone(), approach);
            if more > 0.0 {
                approach.pair.margin += more;
                approach.pair.has_own_margin |= is_own;
                if approach.pair.has_own_margin {
                    self.world.set_margin(approach.pair.ids, Some(approach.pair.margin));
                } else {
                    *(if is_self { &mut wider.self_margin } else { &mut wider.margin }) += more;
                }
                self.judge_brink(&wider, &approach);
            }
        }
        Some(())
    }
}
