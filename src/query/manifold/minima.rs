//! Local minima of the gap between two bodies.
//!
//! A contact's normal parts most pairs of parts by at least its distance, and for convex bodies all.
//! The nearest of the other pairs gives the next such plane, until the planes part all within the
//! margin, as in IRIS (Deits and Tedrake, 2014). So a minimum behind a nearer plane is not found.

use super::survey::{Cost, FLAT_COSINE, FLAT_SLOPE, Survey};
use super::window::{Gaps, MAX_GAPS};
use crate::convex::{Convex, Core, Goal, Part, Separation, separate, signed_separate};
use crate::query::Contact;
use crate::walk::Pair;
use arrayvec::ArrayVec;
use glam::DVec3;
use std::ops::ControlFlow;

pub const MAX_MINIMA: usize = 8;
/// At a minimum both surfaces are square to the normal: to 3 degrees, for the sake of curved ones.
const SQUARE_COSINE: f64 = 0.9986;
/// A normal within 60 degrees of a known one may be a bump on the same wall, so others go first.
const SAME_WALL_COSINE: f64 = 0.5;

pub type Minima = ArrayVec<Contact, MAX_MINIMA>;

/// One search for the nearest parts that no plane keeps apart.
struct Round<'r> {
    survey: &'r Survey<'r>,
    /// Normals in the world, each with the least gap that counts as parted.
    planes: &'r Gaps,
    best: Option<Contact>,
}

impl Survey<'_> {
    /// Whether it faces another way than each of `known`, or is on a level that no corner of it reaches.
    fn differs(&self, contact: &Contact, known: &[Contact], cosine: f64) -> bool {
        known.iter().all(|it| {
            it.normal.dot(contact.normal) < cosine
                || (it.distance - contact.distance).abs() > FLAT_SLOPE * self.size + self.grain
        })
    }

    /// Up to `most`, from `first` on, of which no two face the same way at about the same distance.
    pub fn minima(&self, first: Contact, most: usize) -> Minima {
        let (most, mut walls, mut bumps) = (most.min(MAX_MINIMA), Minima::new(), Minima::new());
        walls.push(first);
        // The first depth is of a move that frees all, and says nothing of the walls on its way.
        let mut planes = Gaps::from_iter([(first.normal, first.distance.max(0.0) - self.grain)]);
        self.renew_work();
        // The last place is for a hull's plane.
        while walls.len() < most && planes.len() < MAX_GAPS - 1 {
            let mut round = Round { survey: self, planes: &planes, best: None };
            self.search(self.margin, |pair| round.of_members(pair));
            let Some(best) = round.best else { break };
            planes.push((best.normal, best.distance - self.grain));
            let Some(minimum) = self.confirm(best, SQUARE_COSINE) else { continue };
            if self.differs(&minimum, &walls, SAME_WALL_COSINE) {
                walls.push(minimum);
            } else {
                bumps.try_push(minimum).ok();
            }
        }
        for bump in bumps {
            if walls.len() < most && self.differs(&bump, &walls, FLAT_COSINE) {
                walls.push(bump);
            }
        }
        walls
    }
}

impl Round<'_> {
    fn to_beat(&self) -> f64 {
        self.best.map_or(self.survey.margin, |best| best.distance - self.survey.tie)
    }

    fn reach(&self) -> f64 {
        self.to_beat().max(0.0)
    }

    fn of_members(&mut self, pair: &Pair) -> ControlFlow<()> {
        let (host, guest) = (pair.host.tree, pair.guest.tree);
        // Two convex members have one minimum, which is quicker found than ruled out.
        if guest.is_unbounded() || host.hierarchy.height + guest.hierarchy.height == 0 {
            let [first, second] = pair.parts([0; 2]);
            self.survey.spend(Cost::Measure)?;
            let least = match second.core.plane() {
                Some((normal, origin)) => Separation::from_plane(normal, origin, host).swapped(),
                None => first.signed_separation(&second, self.reach(), pair.tolerance.accuracy),
            };
            let is_new = |&(normal, gap): &(DVec3, f64)| {
                pair.local_normal(normal).dot(least.normal) < FLAT_COSINE || least.distance < gap
            };
            if self.planes.iter().all(is_new) {
                self.offer_confirmed(pair, least);
            }
            return ControlFlow::Continue(());
        }
        let gaps: Gaps = self.planes.iter().map(|it| (pair.local_normal(it.0), it.1)).collect();
        // The best contact's normal and the host's height along it rule out most parts at a glance.
        let mut ceiling = None::<(DVec3, f64)>;
        pair.guest_parts(self.reach(), &gaps, &mut |guest| {
            self.survey.spend(Cost::Glance)?;
            let to_beat = self.to_beat();
            if guest.may_be_within(&host.bounds, self.reach())
                && ceiling.is_none_or(|(up, top)| -guest.height(-up) - top <= to_beat)
            {
                self.of_part(pair, guest, &gaps)?;
            }
            if let Some(best) = self.best.filter(|_| self.to_beat() < to_beat) {
                let up = pair.local_normal(best.normal);
                ceiling = Some((up, host.support(up).dot(up)));
            }
            ControlFlow::Continue(())
        })
    }

    fn of_part(&mut self, pair: &Pair, guest: &Part, gaps: &Gaps) -> ControlFlow<()> {
        let (survey, hull) = (self.survey, pair.host.tree);
        if hull.hierarchy.height == 0 {
            self.of_parts(pair, guest, gaps)?;
            return self.of_face(pair, guest);
        }
        survey.spend(Cost::Hull)?;
        let goal = Goal::measure(self.reach(), survey.grain).grown(guest.radius);
        let least = separate(hull, &guest.core, guest.core.centre() - hull.centre, goal);
        let least = least.grown(0.0, guest.radius);
        if least.lower > self.reach() {
            return ControlFlow::Continue(());
        }
        if least.distance <= survey.grain {
            self.of_face(pair, guest)?;
            return self.of_parts(pair, guest, gaps);
        }
        // The parts on the hull come first. They are few, and mostly the nearest.
        for gap in [least.distance + survey.grain, f64::INFINITY] {
            let top = (least.normal, gap.min(self.reach()));
            self.of_parts(pair, guest, &gaps.iter().copied().chain([top]).collect())?;
            if self.reach() <= gap {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    fn of_parts(&mut self, pair: &Pair, guest: &Part, gaps: &Gaps) -> ControlFlow<()> {
        let (survey, hull, accuracy) = (self.survey, pair.host.tree, pair.tolerance.accuracy);
        let mut is_crossed = false;
        pair.host_parts(guest, self.reach(), gaps, &mut |host| {
            survey.spend(Cost::Measure)?;
            if !matches!((host.core, guest.core), (Core::Triangle(_), Core::Triangle(_))) {
                self.offer(pair, host.signed_separation(guest, self.reach(), accuracy));
                return ControlFlow::Continue(());
            }
            let separation = host.separation(guest, Goal::measure(self.reach(), accuracy));
            if separation.lower > pair.tolerance.touch {
                self.offer(pair, separation);
            } else {
                is_crossed = true;
            }
            ControlFlow::Continue(())
        })?;
        // Two triangles have no depth, so the host's hull stands in.
        if is_crossed {
            survey.spend(Cost::Hull)?;
            let (guess, goal) =
                (guest.core.centre() - hull.centre, Goal::measure(survey.grain, accuracy));
            let sides = || [1.0, -1.0].map(|sign| guest.core.side(sign));
            self.offer_confirmed(pair, signed_separate(hull, &guest.core, guess, goal, sides));
        }
        ControlFlow::Continue(())
    }

    /// The host's depth behind a triangle. A small one has a shorter way out than its wall has.
    fn of_face(&mut self, pair: &Pair, guest: &Part) -> ControlFlow<()> {
        let (survey, hull) = (self.survey, pair.host.tree);
        if survey.least <= 0.0
            && let Core::Triangle([a, b, c]) = guest.core
            && let Some(normal) = (b - a).cross(c - a).try_normalize()
        {
            survey.spend(Cost::Measure)?;
            // The other way is through the wall, and its plane would hide all else.
            let [front, back] = [normal, -normal].map(|it| Separation::from_plane(it, a, hull));
            let depth = if front.distance > back.distance { front } else { back };
            let is_within = |(from, to): (DVec3, DVec3)| {
                (depth.point_a - from).dot(normal.cross(to - from).normalize()) >= -survey.tie
            };
            if depth.distance <= 0.0 && [(a, b), (b, c), (c, a)].into_iter().all(is_within) {
                self.offer_confirmed(pair, depth.swapped());
            }
        }
        ControlFlow::Continue(())
    }

    /// Parts that are apart always give a sound plane. A depth of two parts may be no depth of the bodies.
    fn offer(&mut self, pair: &Pair, separation: Separation) {
        if separation.lower > pair.tolerance.touch {
            self.best = self.better(pair, separation).or(self.best);
        } else {
            self.offer_confirmed(pair, separation);
        }
    }

    fn offer_confirmed(&mut self, pair: &Pair, separation: Separation) {
        let is_parted = |contact: &Contact| {
            let is_same = |it: &(DVec3, f64)| it.0.dot(contact.normal) >= SQUARE_COSINE;
            self.planes.iter().any(|it| is_same(it) && it.1 <= contact.distance)
        };
        let better = self.better(pair, separation).filter(|it| !is_parted(it));
        self.best = better.and_then(|it| self.survey.confirm(it, SQUARE_COSINE)).or(self.best);
    }

    fn better(&self, pair: &Pair, separation: Separation) -> Option<Contact> {
        let Separation { distance, point_a, normal, .. } = separation;
        (separation.has_normal() && self.survey.admits(distance) && distance <= self.to_beat())
            .then(|| pair.report([0; 2], distance, point_a, normal))
    }
}
