//! The turns and slides that carry one body as another sees it, kept one by one. A Taylor model bounds the
//! whole body in every direction. This bounds a part of it, along one direction.

use super::{Bound, Carried, Rate, Screw};
use crate::math::Pose;
use arrayvec::ArrayVec;
use glam::DVec3;

/// Enough for two arms on a mobile base. With more, a body has only its Taylor model.
const MAX_STEPS: usize = 24;

/// A turn about an axis through `pivot`, or with none, a slide.
#[derive(Clone, Copy, Debug)]
struct JointScrew {
    pivot: Option<DVec3>,
    /// Of unit length, or zero for a slide that is at rest and so shows no direction.
    axis: DVec3,
    /// At the instant.
    velocity: f64,
    rate: Rate,
}

/// Holds within `half` of an instant.
#[derive(Clone, Debug)]
pub struct Screws {
    /// From the body to its viewer.
    steps: ArrayVec<JointScrew, MAX_STEPS>,
    is_whole: bool,
    pub half: f64,
}

/// Bounds on how some points move.
pub struct ScrewBounds {
    pub bound: Bound,
    /// On the product of any acceleration with the direction that was asked about.
    pub along: f64,
}

impl Carried for Screws {
    fn carried_by(&mut self, screw: &Screw) {
        self.turn(screw, 1.0);
        self.slide(screw, 1.0);
    }

    fn seen_from(&mut self, screw: &Screw) {
        self.slide(screw, -1.0);
        self.turn(screw, -1.0);
    }

    fn move_by(&mut self, pose: &Pose) {
        for step in &mut self.steps {
            step.pivot = step.pivot.map(|pivot| pose.apply(pivot));
            step.axis = pose.rotation * step.axis;
        }
    }
}

impl Screws {
    pub fn still(half: f64) -> Self {
        Self { steps: ArrayVec::new(), is_whole: true, half }
    }

    /// Whether it had room for every step. If not, it bounds nothing.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    fn turn(&mut self, screw: &Screw, sign: f64) {
        let (pivot, velocity) = (Some(screw.pivot), screw.angular * sign);
        self.push(JointScrew { pivot, axis: screw.axis, velocity, rate: screw.turn });
    }

    fn slide(&mut self, screw: &Screw, sign: f64) {
        let (axis, speed) = (screw.linear.normalize_or_zero(), screw.linear.length());
        self.push(JointScrew { pivot: None, axis, velocity: speed * sign, rate: screw.slide });
    }

    fn push(&mut self, step: JointScrew) {
        if !step.rate.is_still() {
            let rate = near(step.rate, step.velocity, self.half);
            self.is_whole &= self.steps.try_push(JointScrew { rate, ..step }).is_ok();
        }
    }

    /// Of the fastest turn: a point of its axis, the direction, and how far it turns either way.
    pub fn main_turn(&self) -> Option<(DVec3, DVec3, f64)> {
        let turns = self.steps.iter().filter(|step| step.pivot.is_some());
        let fastest = turns.max_by(|a, b| a.rate.speed.total_cmp(&b.rate.speed))?;
        Some((fastest.pivot?, fastest.axis, fastest.rate.speed * self.half))
    }

    pub fn velocity_at(&self, point: DVec3) -> DVec3 {
        let of = |step: &JointScrew| {
            step.pivot.map_or(step.axis, |pivot| step.axis.cross(point - pivot))
        };
        self.steps.iter().map(|step| of(step) * step.velocity).sum()
    }

    /// How far any of the turns, or all, can take the tip of `vector`.
    pub fn tilt(&self, vector: DVec3) -> f64 {
        let turns = self.steps.iter().filter(|step| step.pivot.is_some());
        turns.map(|step| step.rate.speed * step.axis.cross(vector).length()).sum::<f64>()
            * self.half
    }

    /// For the points within `radius` of the hull of `corners`. `direction` is fixed to the viewer.
    ///
    /// All that a turn adds to an acceleration is square to its axis, and all that a slide adds is
    /// along its own. So each counts by a sine or a cosine, which the turns change by at most the tilt.
    pub fn bounds(&self, corners: &[DVec3], radius: f64, direction: DVec3) -> ScrewBounds {
        let (mut bound, mut along) = (Bound::default(), 0.0);
        let (tilt, length) = (self.tilt(direction), direction.length());
        for &JointScrew { pivot, axis, rate, .. } in &self.steps {
            let mut gain = Bound { acceleration: 0.0, ..bound };
            let share = if let Some(pivot) = pivot {
                let squares = corners.iter().map(|&it| axis.cross(it - pivot).length_squared());
                let reach = squares.fold(0.0, f64::max).sqrt() + radius;
                gain.turn(rate, reach + bound.speed * self.half);
                axis.cross(direction).length()
            } else {
                gain.slide(rate);
                if axis == DVec3::ZERO { length } else { axis.dot(direction).abs() }
            };
            along += gain.acceleration * length.min(share + tilt);
            bound = Bound { acceleration: bound.acceleration + gain.acceleration, ..gain };
        }
        ScrewBounds { bound, along }
    }
}

/// A whole path's rate, within `half` of an instant at which it has `velocity`.
fn near(rate: Rate, velocity: f64, half: f64) -> Rate {
    Rate { speed: rate.speed.min(velocity.abs() + rate.acceleration * half), ..rate }
}
