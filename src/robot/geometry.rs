//! Balls and pieces around one shape, and around the shapes of one link.

use super::ball::{Ball, Balls};
use super::piece::Piece;
use crate::math::Pose;
use crate::math::rounding::FEW;
use arrayvec::ArrayVec;
use glam::Vec3A;
use smallvec::SmallVec;
use std::ops::Range;

/// More balls are within 10% on real arms, and fewer are up to 20% slower.
pub const MAX_BALLS: usize = 12;
/// One cluster of all a shape's balls is up to 1.5 times slower.
pub const CLUSTER: usize = 6;
/// A mesh with more connected pieces is left to the exact engine where it may be inside another.
pub const MAX_SEEDS: usize = 4;

#[derive(Clone, Debug)]
pub struct Cluster {
    pub ball: Ball,
    pub balls: Range<usize>,
}

/// Which pieces have only points of the solid. A point of a lid is none.
#[derive(Clone, Copy, Debug)]
pub enum TruePoints {
    None,
    Whole,
    All,
}

/// One mesh or primitive. Its balls hold all of its solid, and so do its pieces.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub balls: Balls,
    pub ball: Ball,
    pub clusters: ArrayVec<Cluster, { MAX_BALLS / CLUSTER }>,
    pub piece: Piece,
    pub true_points: TruePoints,
    /// They are true to within this.
    pub point_error: f32,
    /// A point of each connected piece, or none if there are many.
    pub seeds: ArrayVec<Vec3A, MAX_SEEDS>,
    /// The balls' mean radius, and how far they stand out from the solid.
    pub radius: f32,
    pub overshoot: f32,
}

#[derive(Clone, Debug)]
pub struct LinkCover {
    /// Its index in its robot, or 0 for a body that is no link.
    pub link: u32,
    pub ball: Ball,
    pub geometries: SmallVec<[Geometry; 1]>,
}

impl Geometry {
    /// One of its pieces if that has true points, or else the whole if that has.
    #[inline(always)]
    pub fn true_piece<'p>(&'p self, piece: &'p Piece) -> Option<&'p Piece> {
        match self.true_points {
            TruePoints::None => None,
            TruePoints::Whole => Some(&self.piece),
            TruePoints::All => Some(piece),
        }
    }

    /// It grows by the rounding of the move. A query allows only for the reach that is left, and
    /// `by` may bring it back from far off.
    pub fn moved(&self, by: &Pose) -> Self {
        let pose = &by.narrowed();
        let error = FEW * (self.ball.reach() + pose.translation.length());
        let cluster =
            |it: &Cluster| Cluster { ball: it.ball.moved(pose, error), balls: it.balls.clone() };
        let balls: ArrayVec<_, MAX_BALLS> =
            self.balls.iter().map(|it| it.moved(pose, error)).collect();
        Self {
            balls: Balls::new(&balls),
            ball: self.ball.moved(pose, error),
            clusters: self.clusters.iter().map(cluster).collect(),
            piece: self.piece.moved(pose, error),
            point_error: self.point_error + error,
            seeds: self.seeds.iter().map(|&seed| pose.transform_point3a(seed)).collect(),
            overshoot: self.overshoot + 2.0 * error,
            ..*self
        }
    }
}

impl LinkCover {
    /// There must be a geometry.
    #[inline(always)]
    pub fn new(geometries: SmallVec<[Geometry; 1]>) -> Self {
        let ball = match &geometries[..] {
            [only] => only.ball,
            all => Ball::around(all.iter().map(|geometry| geometry.ball)),
        };
        Self { link: 0, ball, geometries }
    }
}
