//! Balls with two radii about one centre: the outer ones prove, and the inner ones hit.

use crate::error::Result;
use crate::math::rounding::{FEW, VAST};
use crate::math::{Vectors, WIDE, Wide};
use crate::memory::collected;
use crate::three;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3A};

/// An inner radius that never hits.
pub const HOLLOW: f32 = -10.0 * VAST;

#[derive(Clone, Copy, Debug)]
pub struct Ball {
    pub centre: Vec3A,
    /// The ball holds its share of the solid.
    pub outer: f32,
    /// At most the centre's depth in the solid, or outside it, minus its distance.
    pub inner: f32,
}

impl Ball {
    pub fn hollow(centre: Vec3A, outer: f32) -> Self {
        Self { centre, outer, inner: HOLLOW }
    }

    /// Nearly the least around some balls (Badoiu and Clarkson, 2003). There must be one.
    pub fn around(balls: impl Iterator<Item = Self> + Clone) -> Self {
        /// Brings the radius within about 2% of the least.
        const STEPS: usize = 48;
        let mut centre = balls.clone().next().map_or(Vec3A::ZERO, |ball| ball.centre);
        let mut best = Self::hollow(centre, f32::INFINITY);
        for step in 0..STEPS {
            let (mut radius, mut last) = (0.0, Self::hollow(centre, 0.0));
            for ball in balls.clone() {
                let reach = ball.centre.distance(centre) + ball.outer;
                if reach >= radius {
                    (radius, last) = (reach, ball);
                }
            }
            let farthest = last.centre + (last.centre - centre).normalize_or(Vec3A::X) * last.outer;
            if radius < best.outer {
                best = Self::hollow(centre, radius);
            }
            centre += (farthest - centre) / (step + 2) as f32;
        }
        Self { outer: best.outer * (1.0 + FEW), ..best }
    }

    /// Its centre lands within `error` of its place.
    pub fn moved(&self, pose: &Affine3A, error: f32) -> Self {
        Self {
            centre: pose.transform_point3a(self.centre),
            outer: self.outer + error,
            inner: self.inner - error,
        }
    }

    /// The farthest that any of it is from the origin.
    #[inline(always)]
    pub fn reach(&self) -> f32 {
        self.centre.length() + self.outer
    }
}

/// One to sixteen balls, by coordinate. Spare lanes repeat the first.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Balls {
    centres: [[f32; WIDE]; 3],
    pub outer: [f32; WIDE],
    pub inner: [f32; WIDE],
    pub count: usize,
}

impl Balls {
    #[inline(always)]
    pub fn new(balls: &[Ball]) -> Self {
        let first = &balls[0];
        let mut all = Self {
            centres: three!(i => [first.centre[i]; WIDE]),
            outer: [first.outer; WIDE],
            inner: [first.inner; WIDE],
            count: balls.len(),
        };
        for (lane, ball) in balls.iter().enumerate().skip(1) {
            three!(i => all.centres[i][lane] = ball.centre[i]);
            (all.outer[lane], all.inner[lane]) = (ball.outer, ball.inner);
        }
        all
    }

    /// Around any number, but not none. Each goes to the nearest of sixteen that are far apart (Gonzalez, 1985).
    pub fn around(all: &[Ball]) -> Result<Self> {
        let mut seeds = ArrayVec::<Vec3A, WIDE>::new();
        let nearest = |seeds: &[Vec3A], ball: &Ball| {
            let distances = seeds.iter().map(|seed| seed.distance_squared(ball.centre)).enumerate();
            distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, ball.outer))
        };
        while !seeds.is_full() {
            let distances = all.iter().map(|ball| (ball.centre, nearest(&seeds, ball).1));
            seeds.push(distances.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0);
        }
        let mut members = collected(all.iter().map(|ball| (nearest(&seeds, ball).0, *ball)))?;
        members.sort_unstable_by_key(|member| member.0);
        let groups = members.chunk_by(|a, b| a.0 == b.0);
        let balls = groups.map(|group| Ball::around(group.iter().map(|member| member.1)));
        Ok(Self::new(&balls.collect::<ArrayVec<_, WIDE>>()))
    }

    pub fn iter(&self) -> impl Iterator<Item = Ball> {
        (0..self.count).map(|lane| Ball {
            centre: three!(i => self.centres[i][lane]).into(),
            outer: self.outer[lane],
            inner: self.inner[lane],
        })
    }

    /// A ball in each lane.
    #[inline(always)]
    pub fn centres<S: Simd>(&self, simd: S) -> Vectors<Wide<S>> {
        Vectors(three!(i => Wide::load_array_ref(simd, &self.centres[i])))
    }

    /// One ball in all lanes.
    #[inline(always)]
    pub fn centre<S: Simd>(&self, simd: S, ball: usize) -> Vectors<Wide<S>> {
        Vectors(three!(i => Wide::splat(simd, self.centres[i][ball % WIDE])))
    }
}
