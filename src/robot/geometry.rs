//! Balls and pieces around one shape, and around the shapes of one link.

use super::ball::{Ball, Balls};
use super::piece::Piece;
use arrayvec::ArrayVec;
use glam::{Affine3A, Vec3A};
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

    pub fn moved(&self, by: &Affine3A) -> Self {
        let cluster = |it: &Cluster| Cluster { ball: it.ball.moved(by), balls: it.balls.clone() };
        Self {
            balls: self.balls.moved(by),
            ball: self.ball.moved(by),
            clusters: self.clusters.iter().map(cluster).collect(),
            piece: self.piece.moved(by),
            seeds: self.seeds.iter().map(|&seed| by.transform_point3a(seed)).collect(),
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
