//! The tests along a motion, with sixteen instants in the lanes.

use super::ball::{Ball, Balls};
use super::geometry::{CLUSTER, Cluster, Geometry};
use super::placement::{BallVerdict, Lanes16, Placement, Slack, bits};
use super::rounded_box::RoundedBox;
use crate::math::rounding::FEW;
use crate::math::{Poses, Vectors, WIDE, Wide, least_lane};
use crate::three;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{Affine3A, Mat3A};

pub const INTERVALS: usize = WIDE - 1;

/// The last lane starts no interval.
pub const STARTS: Lanes16 = (1 << INTERVALS) - 1;

/// A point at each instant, and the squared length of its chord to the next.
#[derive(Clone, Copy)]
pub struct Track<S: Simd> {
    pub points: Vectors<Wide<S>>,
    chords: Wide<S>,
}

#[inline(always)]
fn next<S: Simd>(values: Wide<S>) -> Wide<S> {
    values.slide::<1>(values)
}

impl<S: Simd> Track<S> {
    #[inline(always)]
    pub fn new(points: Vectors<Wide<S>>) -> Self {
        let chords = Vectors(three!(i => next(points.0[i]))) - points;
        Self { points, chords: chords.dot(chords) }
    }

    /// The chord lemma of `docs/architecture.md`. `excess` is the squared distance to any set less a
    /// squared radius. Where the result is positive, the whole chord is more than that radius away.
    #[inline(always)]
    fn clearance(&self, excess: Wide<S>) -> Wide<S> {
        let least = excess.min(next(excess));
        // For a small ball, the rounding of these squares is more than its slack adds to them.
        least.min(least.mul_add(2.0, self.chords.mul_add(-1.0 - FEW, excess + next(excess))))
    }

    /// The intervals in which it may come within `radius` of a set at these squared distances.
    #[inline(always)]
    pub fn open(&self, squared: Wide<S>, radius: f32) -> Lanes16 {
        not_positive(self.clearance(squared - radius * radius))
    }

    #[inline(always)]
    fn squared_to(&self, point: Vectors<Wide<S>>) -> Wide<S> {
        let offsets = self.points - point;
        offsets.dot(offsets)
    }
}

#[inline(always)]
fn not_positive<S: Simd>(clearance: Wide<S>) -> Lanes16 {
    !clearance.simd_gt(0.0).to_bitmask() as Lanes16 & STARTS
}

/// The square of a radius, with its sign: a negative one reaches nothing.
#[inline(always)]
pub fn signed_square(radius: f32) -> f32 {
    radius * radius.abs()
}

/// The worst over some balls, in each lane. Branching once on this is quicker than on each ball.
pub struct Tally<S: Simd> {
    clearance: Wide<S>,
    /// Squared distances less squared outer radii, and less squared inner ones.
    excess: Wide<S>,
    depth: Wide<S>,
}

impl<S: Simd> Tally<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let far = Wide::splat(simd, f32::INFINITY);
        Self { clearance: far, excess: far, depth: far }
    }

    /// Adds a ball on `track`, with bounds from below and above on its squared distance.
    #[inline(always)]
    pub fn add(&mut self, track: &Track<S>, [lower, upper]: [Wide<S>; 2], radii: Slack) {
        self.add_excess(track, lower - radii.outer * radii.outer);
        self.depth = self.depth.min(upper - signed_square(radii.inner));
    }

    #[inline(always)]
    fn add_excess(&mut self, track: &Track<S>, excess: Wide<S>) {
        self.clearance = self.clearance.min(track.clearance(excess));
        self.excess = self.excess.min(excess);
    }

    #[inline(always)]
    pub fn hit(&self) -> Lanes16 {
        self.depth.simd_lt(0.0).to_bitmask() as Lanes16
    }

    #[inline(always)]
    pub fn open(&self) -> Lanes16 {
        not_positive(self.clearance)
    }

    /// `radius` is about the usual outer radius.
    #[inline(always)]
    pub fn verdict(&self, radius: f32, slack: Slack, live: Lanes16) -> BallVerdict {
        let (hit, open) = (self.hit() & live, self.open() & live);
        if hit != 0 {
            return BallVerdict::hit(hit);
        }
        if open == 0 {
            return BallVerdict::CLEAR;
        }
        let least = self.excess.reduce_min();
        let deepest = least_lane(self.excess);
        let gap = ((radius + slack.outer).powi(2) + least).max(0.0).sqrt() - radius;
        BallVerdict { hit, open, gap, deepest: deepest as u8 }
    }
}

impl<S: Simd> Poses<S> {
    #[inline(always)]
    pub fn track(&self, balls: &Balls, ball: usize) -> Track<S> {
        Track::new(self.apply(balls.centre(self.position.simd(), ball)))
    }

    /// The balls of one cluster against those of another.
    #[inline(always)]
    fn against_cluster(
        tracks: &[Track<S>],
        [(own, ours), (other, theirs)]: [(&Balls, &Cluster); 2],
        slack: Slack,
        live: Lanes16,
        tally: &mut Tally<S>,
    ) {
        let simd = tally.depth.simd;
        let (mut near, centre) = (0, Vectors::broadcast(simd, &theirs.ball.centre));
        for (place, track) in tracks.iter().enumerate() {
            let radius =
                own.outer[(ours.balls.start + place) % WIDE] + theirs.ball.outer + slack.outer;
            near |= u32::from(track.open(track.squared_to(centre), radius) & live != 0) << place;
        }
        for place in bits(near) {
            let (track, ball) = (&tracks[place], (ours.balls.start + place) % WIDE);
            let (radii, mut excess) =
                (slack.grown(own.outer[ball], own.inner[ball]), Wide::splat(simd, f32::INFINITY));
            for ball in theirs.balls.clone().map(|ball| ball % WIDE) {
                let squared = track.squared_to(other.centre(simd, ball));
                let radii = radii.grown(other.outer[ball], other.inner[ball]);
                excess = excess.min(squared - radii.outer * radii.outer);
                tally.depth = tally.depth.min(squared - signed_square(radii.inner));
            }
            // The lemma holds for each of the other balls if it does for the least of them.
            tally.add_excess(track, excess);
        }
    }
}

impl<S: Simd> Placement<S> for Poses<S> {
    const ENDS: usize = 2;

    #[inline(always)]
    fn still(simd: S, pose: &Affine3A) -> Self {
        Self::splat(simd, pose)
    }

    #[inline(always)]
    fn rotated(&self, rotation: &Mat3A) -> Self {
        Self::rotated(self, rotation)
    }

    #[inline(always)]
    fn relative(&self, other: &Self) -> Self {
        Self::relative(self, other)
    }

    #[inline(always)]
    fn pose(&self, instant: usize) -> Affine3A {
        self.lane(instant)
    }

    #[inline(always)]
    fn widened(&self) -> Self {
        *self
    }

    #[inline(always)]
    fn open(&self, ball: &Ball, core: &RoundedBox, reach: f32, live: Lanes16) -> Lanes16 {
        let track = Track::new(self.place(&ball.centre));
        track.open(core.distances_squared(track.points), ball.outer + reach) & live
    }

    #[inline(always)]
    fn near(&self, balls: &Balls, core: &RoundedBox, reach: f32, live: Lanes16) -> u16 {
        let mut near = 0;
        for ball in 0..balls.count.min(WIDE) {
            let track = self.track(balls, ball);
            let open = track.open(core.distances_squared(track.points), balls.outer[ball] + reach);
            near |= u16::from(open & live != 0) << ball;
        }
        near
    }

    #[inline(always)]
    fn against_box(
        &self,
        own: &Geometry,
        core: &RoundedBox,
        slack: Slack,
        live: Lanes16,
    ) -> BallVerdict {
        let (mut tally, mut near) = (Tally::new(self.position.simd()), 0);
        for (place, Cluster { ball, .. }) in own.clusters.iter().enumerate() {
            let track = Track::new(self.place(&ball.centre));
            let squared = core.distances_squared(track.points);
            tally.depth = tally.depth.min(squared - signed_square(ball.inner + slack.inner));
            near |= u32::from(track.open(squared, ball.outer + slack.outer) & live != 0) << place;
        }
        for place in bits(near) {
            if tally.hit() & live != 0 {
                break;
            }
            for ball in own.clusters[place].balls.clone().map(|ball| ball % WIDE) {
                let track = self.track(&own.balls, ball);
                let radii = slack.grown(own.balls.outer[ball], own.balls.inner[ball]);
                tally.add(&track, [core.distances_squared(track.points); 2], radii);
            }
        }
        tally.verdict(own.radius, slack, live)
    }

    #[inline(always)]
    fn against_geometry(
        &self,
        own: &Geometry,
        other: &Geometry,
        slack: Slack,
        live: Lanes16,
    ) -> BallVerdict {
        let simd = self.position.simd();
        let mut tally = Tally::new(simd);
        for ours in &own.clusters {
            let (track, mut near) = (Track::new(self.place(&ours.ball.centre)), 0);
            for (place, Cluster { ball, .. }) in other.clusters.iter().enumerate() {
                let squared = track.squared_to(Vectors::broadcast(simd, &ball.centre));
                let radii = slack.grown(ours.ball.outer + ball.outer, ours.ball.inner + ball.inner);
                tally.depth = tally.depth.min(squared - signed_square(radii.inner));
                near |= u32::from(track.open(squared, radii.outer) & live != 0) << place;
            }
            if near == 0 || tally.hit() & live != 0 {
                continue;
            }
            let mut tracks = ArrayVec::<_, CLUSTER>::new();
            for ball in ours.balls.clone() {
                tracks.push(self.track(&own.balls, ball));
            }
            for place in bits(near) {
                let sides = [(&own.balls, ours), (&other.balls, &other.clusters[place])];
                Self::against_cluster(&tracks, sides, slack, live, &mut tally);
            }
        }
        tally.verdict(own.radius + other.radius, slack, live)
    }
}

#[cfg(test)]
#[test]
fn a_wall_halfway_along_a_chord_is_never_cleared() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        let way = glam::Vec3A::from([(); 3].map(|()| random.f32()));
        let open = crate::with_simd!(simd => {
            let signs = Wide::load_array(simd, std::array::from_fn(|lane| [-1.0, 1.0][lane % 2]));
            let track = Track::new(Vectors::uniform(simd, way) * signs);
            let distance = way.as_dvec3().length() as f32;
            track.open(Wide::splat(simd, distance * distance), 1e-6)
        });
        assert_eq!(open, STARTS, "{way}");
    }
}
