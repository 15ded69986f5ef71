//! The distance between two convex sets (Gilbert, Johnson and Keerthi, 1988).
//!
//! Only a separating plane that was found ever shows two sets to be apart, so an iteration that
//! stalls errs towards a hit.

use super::simplex::{Corner, Feature, Features, Simplex, features};
use super::{Convex, NOTHING};
use crate::math::{greater, lesser};
use glam::DVec3;

/// A guard against cycling. A search that runs out still has true bounds.
const MAX_ITERATIONS: usize = 200;
/// Iterations that neither shorten the distance nor widen the last gap.
const MAX_STALLS: usize = 12;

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
    pub fn has_normal(&self) -> bool {
        self.normal.length_squared() > 0.5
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

/// Where the iteration starts.
#[derive(Clone, Copy)]
pub enum Start {
    /// Any direction from `a` towards `b`.
    Guess(DVec3),
    /// Corners whose nearest point is likely the set's.
    Triangle([Corner; 3]),
    /// Corners that likely hold the origin.
    Tetrahedron([Corner; 4]),
}

impl Start {
    /// The vertices that the nearest points likely lie between.
    #[inline(always)]
    pub fn features(&self) -> Option<Features> {
        if let Self::Triangle(corners) = self { Some(features(corners.each_ref())) } else { None }
    }
}

/// Where the iteration ended.
pub(super) struct Approach {
    pub simplex: Simplex,
    pub nearest: Feature,
    pub lower: f64,
    /// Whether the gap along the last direction is the distance, to the goal's accuracy.
    pub has_converged: bool,
}

impl Approach {
    #[inline(always)]
    pub fn new(a: &impl Convex, b: &impl Convex, start: Start, goal: Goal) -> Self {
        let (mut simplex, mut nearest, mut lower);
        match start {
            Start::Guess(guess) => {
                let guess = if guess.length_squared() > NOTHING { guess } else { DVec3::X };
                let first = Corner::lowest(a, b, guess);
                (simplex, nearest) = (Simplex([first; 4]), Feature::corner(0, first.point));
                lower = first.point.dot(guess) / guess.length();
            }
            Start::Triangle([p, q, r]) => {
                (simplex, lower) = (Simplex([p, q, r, r]), f64::NEG_INFINITY);
                nearest = simplex.of_triangle();
            }
            Start::Tetrahedron(corners) => {
                (simplex, lower) = (Simplex(corners), f64::NEG_INFINITY);
                nearest = simplex.of_tetrahedron();
            }
        }
        let mut upper = f64::INFINITY;
        let (near, mut stalls, mut has_converged) = (greater(goal.near, NOTHING), 0, false);
        let mut last_gap = lower;
        for _ in 0..MAX_ITERATIONS {
            if nearest.distance <= near || lower > goal.far {
                break;
            }
            let corner = Corner::lowest(a, b, nearest.direction);
            let gap = corner.point.dot(nearest.direction) * nearest.direction.length_recip();
            stalls += usize::from((gap <= last_gap) & (nearest.distance >= upper));
            last_gap = gap;
            (lower, upper) = (greater(gap, lower), lesser(nearest.distance, upper));
            has_converged = nearest.distance - gap <= goal.accuracy;
            if has_converged || lower > goal.far || stalls == MAX_STALLS {
                break;
            }
            nearest = simplex.add(nearest, corner);
        }
        Self { simplex, nearest, lower: greater(lower, 0.0), has_converged }
    }

    #[inline(always)]
    pub fn separation(&self) -> Separation {
        let Feature { direction, distance, .. } = self.nearest;
        let normal = if distance > NOTHING { direction.normalize() } else { DVec3::ZERO };
        Separation {
            lower: self.lower,
            distance,
            point_a: self.simplex.source(&self.nearest),
            normal,
        }
    }
}

/// `guess` is any direction from `a` towards `b`.
#[inline(always)]
pub fn separate(a: &impl Convex, b: &impl Convex, guess: DVec3, goal: Goal) -> Separation {
    nearest_features(a, b, Start::Guess(guess), goal).0
}

/// `separate`, with the vertices that its points lie between.
#[inline(always)]
pub fn nearest_features(
    a: &impl Convex,
    b: &impl Convex,
    start: Start,
    goal: Goal,
) -> (Separation, Features) {
    let approach = Approach::new(a, b, start, goal);
    (approach.separation(), approach.simplex.features(&approach.nearest))
}
