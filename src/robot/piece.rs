//! Convex pieces: what decides where the balls are too coarse.

use super::ball::Ball;
use super::gjk::separating_direction;
use super::rounded_box::RoundedBox;
use crate::convex::Block;
use crate::math::rounding::FEW;
use crate::math::{Vectors, WIDE, Wide, least_lane};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::{prelude::*, u32x16};
use glam::{Affine3A, Vec2, Vec3A};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// A point's index takes the low bits of its dot product, so that one minimum finds both.
pub const MAX_POINTS: usize = 128;
/// So a support may fall short by this share of the points' reach.
const INDEX_ERROR: f32 = 2.0 * MAX_POINTS as f32 * f32::EPSILON;

/// The point that is farthest along `direction`, of at most `MAX_POINTS`.
#[inline(always)]
pub fn support<S: Simd>(simd: S, blocks: &[Block], direction: Vec3A) -> Vec3A {
    Block::farthest(simd, blocks, direction, MAX_POINTS as u32 - 1)
}

/// The lanes keep their own lowest through all the poses, so that only one point is picked out.
#[inline(always)]
fn lowest_of_points<S: Simd>(
    simd: S,
    blocks: &[Block],
    poses: &[Affine3A],
    direction: Vec3A,
) -> Vec3A {
    let (mut least, mut places) = (Wide::splat(simd, f32::INFINITY), u32x16::splat(simd, 0));
    for (first, pose) in (0..).step_by(MAX_POINTS).zip(poses) {
        let local = Vectors::uniform(simd, pose.matrix3.transpose_mul_vec3a(-direction));
        let [tops, _] = Block::highest(blocks, local, MAX_POINTS as u32 - 1);
        let heights = -tops + pose.translation.dot(direction);
        places =
            heights.simd_lt(least).select(tops.to_bits() & (MAX_POINTS as u32 - 1) | first, places);
        least = least.min(heights);
    }
    let place = places.as_slice()[least_lane(least)] as usize;
    poses[place / MAX_POINTS].transform_point3a(blocks[place % MAX_POINTS / WIDE].point(place))
}

#[derive(Clone, Debug)]
pub enum PieceCore {
    Points(Arc<[Block]>),
    Box(RoundedBox, Affine3A),
    Triangle([Vec3A; 3]),
}

/// A convex core that, grown by `pad`, holds a share of a solid.
#[derive(Clone, Debug)]
pub struct Piece {
    pub core: PieceCore,
    pub pad: f32,
    /// Around the grown core.
    pub ball: Ball,
    /// Two tighter pieces that hold the same share.
    pub halves: Option<Arc<[Piece; 2]>>,
}

impl Piece {
    pub fn of_points(points: &[Vec3A], pad: f32) -> Self {
        let mut ball = Ball::around(points.iter().map(|&point| Ball::hollow(point, pad)));
        let error = INDEX_ERROR * ball.reach();
        ball.outer += error;
        Self {
            core: PieceCore::Points(Block::pack(points).collect()),
            pad: pad + error,
            ball,
            halves: None,
        }
    }

    #[inline(always)]
    pub fn rounded_box(core: RoundedBox, pad: f32) -> Self {
        let radius = 0.5 * core.low.distance(core.high) + core.disc + pad;
        let ball = Ball::hollow(core.low.midpoint(core.high), radius);
        Self { core: PieceCore::Box(core, Affine3A::IDENTITY), pad, ball, halves: None }
    }

    #[inline(always)]
    pub fn triangle([a, b, c]: [Vec3A; 3], pad: f32) -> Self {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let around = Self::rounded_box(RoundedBox { low, high, disc: 0.0 }, pad);
        Self { core: PieceCore::Triangle([a, b, c]), ..around }
    }

    /// Its points land within `error` of their places.
    pub fn moved(&self, by: &Affine3A, error: f32) -> Self {
        let mut pad = self.pad + error;
        let core = match &self.core {
            PieceCore::Points(blocks) => {
                pad += INDEX_ERROR * by.translation.length();
                let moved = blocks.iter().map(|block| {
                    let mut moved = *block;
                    (0..WIDE)
                        .for_each(|lane| moved.set(lane, by.transform_point3a(block.point(lane))));
                    moved
                });
                PieceCore::Points(moved.collect())
            }
            PieceCore::Box(core, pose) => PieceCore::Box(*core, by * pose),
            PieceCore::Triangle(corners) => {
                PieceCore::Triangle(corners.map(|it| by.transform_point3a(it)))
            }
        };
        let halves =
            self.halves.as_deref().map(|[a, b]| Arc::new([a.moved(by, error), b.moved(by, error)]));
        Self { core, pad, ball: self.ball.moved(by, error), halves }
    }

    /// One that holds this at every angle about an axis: rings on a polygon around its profile.
    pub fn revolved(&self, pivot: Vec3A, axis: Vec3A) -> Self {
        const RINGS: usize = MAX_POINTS / WIDE;
        // A polygon of `WIDE` sides holds a circle if its corners are this much farther out.
        let widening = 1.0 / (PI / WIDE as f32).cos();
        let (x, y) = axis.any_orthonormal_pair();
        let spokes: [Vec3A; WIDE] = std::array::from_fn(|spoke| {
            let Vec2 { x: cos, y: sin } = Vec2::from_angle(TAU * spoke as f32 / WIDE as f32);
            (x * cos + y * sin) * widening
        });
        let sides: [(Vec2, f32); RINGS + 1] = std::array::from_fn(|side| {
            let normal = Vec2::from_angle(PI * (side as f32 / RINGS as f32 - 0.5));
            let heights = spokes.map(|spoke| {
                let direction = spoke * normal.x + axis * normal.y;
                (with_simd!(simd => self.support(simd, direction)) - pivot).dot(direction)
            });
            (normal, heights.into_iter().fold(f32::NEG_INFINITY, f32::max))
        });
        let mut points = ArrayVec::<_, MAX_POINTS>::new();
        for (&(a, to_a), &(b, to_b)) in sides.iter().zip(&sides[1..]) {
            let corner = (a.perp() * to_b - b.perp() * to_a) / a.perp_dot(b);
            points.extend(spokes.map(|spoke| pivot + spoke * corner.x + axis * corner.y));
        }
        // Sides that meet at a shallow angle magnify the error of a support about six times.
        let error = 8.0 * (INDEX_ERROR + FEW) * (self.ball.reach() + pivot.length());
        Self::of_points(&points, self.pad + error)
    }

    /// Those of a core of points, some more than once.
    pub fn points(&self) -> impl Iterator<Item = Vec3A> {
        let blocks = if let PieceCore::Points(blocks) = &self.core { &blocks[..] } else { &[] };
        blocks.iter().flat_map(|block| (0..WIDE).map(|lane| block.point(lane)))
    }

    /// Of the core.
    #[inline(always)]
    pub fn support<S: Simd>(&self, simd: S, direction: Vec3A) -> Vec3A {
        match &self.core {
            PieceCore::Points(blocks) => support(simd, blocks, direction),
            PieceCore::Box(core, pose) => {
                pose.transform_point3a(core.support(pose.matrix3.transpose_mul_vec3a(direction)))
            }
            PieceCore::Triangle(corners) => {
                let [a, b, c] = three!(i => corners[i].dot(direction));
                corners[if c > a.max(b) { 2 } else { usize::from(b > a) }]
            }
        }
    }

    /// The point of the core that is least far along `direction`, at any of `poses`.
    #[inline(always)]
    fn lowest<S: Simd>(&self, simd: S, poses: &[Affine3A], direction: Vec3A) -> Vec3A {
        if let (PieceCore::Points(blocks), [_, _, ..]) = (&self.core, poses) {
            return lowest_of_points(simd, blocks, poses, direction);
        }
        let (mut lowest, mut least) = (Vec3A::NAN, f32::INFINITY);
        for pose in poses {
            let local = pose.matrix3.transpose_mul_vec3a(-direction);
            let point = pose.transform_point3a(self.support(simd, local));
            let height = point.dot(direction);
            lowest = std::hint::select_unpredictable(height < least, point, lowest);
            least = least.min(height);
        }
        lowest
    }

    /// A guess at the way from this to `point`.
    #[inline(always)]
    pub fn towards(&self, point: Vec3A) -> Vec3A {
        /// Keeps a direction for a point that is inside the box.
        const OUTWARDS: f32 = 1e-3;
        let from_centre = point - self.ball.centre;
        let PieceCore::Box(core, pose) = &self.core else { return from_centre };
        let local = pose.matrix3.transpose_mul_vec3a(point - pose.translation);
        pose.matrix3 * (local - local.clamp(core.low, core.high)) + from_centre * OUTWARDS
    }

    /// A direction along which the hull of `moving` at all of `poses` is more than `gap` beyond this,
    /// or else the best that was tried.
    #[inline(always)]
    pub fn separation<S: Simd>(
        &self,
        simd: S,
        moving: &Self,
        poses: &[Affine3A],
        gap: f32,
        Guess { direction, steps }: Guess,
    ) -> Result<Vec3A, Vec3A> {
        separating_direction(
            #[inline(always)]
            |direction| moving.lowest(simd, poses, direction) - self.support(simd, direction),
            gap + self.pad + moving.pad,
            direction,
            steps,
        )
    }

    /// The two pairs that stand for this one with `other`: the larger that has halves is cut.
    #[inline(always)]
    pub fn split<'a>(&'a self, other: &'a Self) -> Option<[[&'a Self; 2]; 2]> {
        match (self.halves.as_deref(), other.halves.as_deref()) {
            (Some([a, b]), None) => Some([[a, other], [b, other]]),
            (Some([a, b]), _) if self.ball.outer > other.ball.outer => {
                Some([[a, other], [b, other]])
            }
            (_, Some([a, b])) => Some([[self, a], [self, b]]),
            (None, None) => None,
        }
    }
}

/// Where a search for a plane starts, and how long it may go on.
#[derive(Clone, Copy)]
pub struct Guess {
    pub direction: Vec3A,
    pub steps: u32,
}

impl Guess {
    /// Pieces that have halves are given up on sooner.
    #[inline(always)]
    pub fn new([a, b]: [&Piece; 2], direction: Vec3A) -> Self {
        Self { direction, steps: if a.halves.is_some() || b.halves.is_some() { 8 } else { 20 } }
    }
}

#[cfg(test)]
#[test]
fn a_revolved_piece_holds_its_points_at_every_angle_and_little_more() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3A::from_array([(); 3].map(|()| random.f32() - 0.5));
    for _ in 0..50 {
        let (points, pivot, axis) = ([(); 20].map(|()| vector()), vector(), vector().normalize());
        let revolved = Piece::of_points(&points, 0.0).revolved(pivot, axis);
        for direction in [(); 50].map(|()| vector().normalize()) {
            let across = direction.cross(axis).length();
            let heights = points.map(|point| {
                let offset = point - pivot;
                offset.dot(axis) * direction.dot(axis) + offset.cross(axis).length() * across
            });
            let most = heights.into_iter().fold(f32::MIN, f32::max);
            let support = with_simd!(simd => revolved.support(simd, direction));
            let excess = (support - pivot).dot(direction) + revolved.pad - most;
            assert!((0.0..0.15).contains(&excess), "{excess}");
        }
    }
}
