//! The distance between two convex sets (Gilbert, Johnson and Keerthi, 1988).
//!
//! Only a separating plane that was found ever shows two sets to be apart, so an iteration that
//! stalls errs towards a hit.

use super::Convex;
use super::simplex::Simplex;
use glam::DVec3;

const MAX_ITERATIONS: usize = 200;
const MAX_STALLS: usize = 6;

/// When to stop refining a distance.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// Once it is known to be at most this.
    pub near: f64,
    /// Once it is known to be more than this.
    pub far: f64,
    /// Once it is known this precisely.
    pub accuracy: f64,
}

impl Goal {
    /// Only which side of `threshold` the distance is on.
    #[inline(always)]
    pub fn decide(threshold: f64, accuracy: f64) -> Self {
        Self { near: threshold, far: threshold, accuracy }
    }

    /// The distance itself, unless it is past `limit`.
    #[inline(always)]
    pub fn measure(limit: f64, accuracy: f64) -> Self {
        Self { near: f64::NEG_INFINITY, far: limit, accuracy }
    }

    #[inline(always)]
    pub fn grown(self, radius: f64) -> Self {
        Self { near: self.near + radius, far: self.far + radius, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// Proved: the sets are at least this far apart.
    pub lower: f64,
    /// `point_a + distance * normal` is a point of `b`. Negative where only the radii overlap, or
    /// within a half-space.
    pub distance: f64,
    pub point_a: DVec3,
    /// From `a` to `b`; zero when the cores meet.
    pub normal: DVec3,
}

impl Separation {
    /// From the half-space behind a plane to `body`.
    #[inline(always)]
    pub fn from_plane(normal: DVec3, origin: DVec3, body: &impl Convex) -> Self {
        let lowest = body.support(-normal);
        let distance = (lowest - origin).dot(normal);
        Self { lower: distance, distance, point_a: lowest - normal * distance, normal }
    }

    #[inline(always)]
    pub fn point_b(&self) -> DVec3 {
        self.point_a + self.normal * self.distance
    }

    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { point_a: self.point_b(), normal: -self.normal, ..self }
    }

    #[inline(always)]
    pub fn grown(self, radius_a: f64, radius_b: f64) -> Self {
        let radii = radius_a + radius_b;
        let point_a = self.point_a + self.normal * radius_a;
        Self { lower: self.lower - radii, distance: self.distance - radii, point_a, ..self }
    }
}

/// `guess` is any direction from `a` towards `b`.
#[inline]
pub fn separate(a: &impl Convex, b: &impl Convex, guess: DVec3, goal: Goal) -> Separation {
    let guess = guess.try_normalize().unwrap_or(DVec3::X);
    let source = a.support(guess);
    let mut nearest = b.support(-guess) - source;
    let mut simplex = Simplex::new(nearest, source);
    let mut lower = nearest.dot(guess).max(0.0);
    let mut distance = nearest.length();
    let mut stalls = 0;
    for _ in 0..MAX_ITERATIONS {
        if distance <= goal.near || lower > goal.far || simplex.is_full() || distance == 0.0 {
            break;
        }
        let source = a.support(nearest);
        let point = b.support(-nearest) - source;
        lower = lower.max(point.dot(nearest) / distance);
        if lower > goal.far
            || distance - lower <= goal.accuracy
            || stalls == MAX_STALLS
            || simplex.holds(point)
        {
            break;
        }
        nearest = simplex.add(point, source);
        let shorter = nearest.length();
        stalls += usize::from(shorter >= distance);
        distance = shorter;
    }
    let normal = if distance > 0.0 { nearest / distance } else { DVec3::ZERO };
    Separation { lower, distance, point_a: simplex.source(), normal }
}
