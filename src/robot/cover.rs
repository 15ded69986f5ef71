//! Balls and pieces around a set of links that move as one.

use super::ball::{Ball, Balls};
use super::piece::Piece;
use super::placement::{Lanes16, Placement, bits};
use super::probes::Probes;
use super::rounded_box::RoundedBox;
use crate::error::Result;
use crate::math::{Pose, WIDE};
use crate::memory::{collected, push};
use arrayvec::ArrayVec;
use fearless_simd::Simd;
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

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Cover {
    pub ball: Ball,
    /// Of that ball.
    pub reach: f32,
    /// None for a mere outline, and where no ball or point is sure.
    pub probes: Option<Box<Probes>>,
    pub links: SmallVec<[LinkCover; 1]>,
    /// The links' balls, if there are several.
    pub bounds: Vec<Balls>,
    /// Around all its shapes' balls, if it has several shapes.
    outer_balls: Option<Box<Balls>>,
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

impl Cover {
    #[inline(always)]
    pub fn of_one(link: LinkCover) -> Self {
        Self {
            ball: link.ball,
            reach: link.ball.reach(),
            links: SmallVec::from_buf([link]),
            bounds: Vec::new(),
            probes: None,
            outer_balls: None,
        }
    }

    /// With its probes and its outer balls.
    pub fn finished(self) -> Result<Self> {
        let geometries = self.links.iter().flat_map(|link| &link.geometries);
        let mut all = Vec::new();
        geometries.clone().flat_map(|it| it.balls.iter()).try_for_each(|it| push(&mut all, it))?;
        let outer_balls =
            (geometries.count() > 1).then(|| Balls::around(&all).map(Box::new)).transpose()?;
        Ok(Self { probes: Probes::choose(&self.links)?, outer_balls, ..self })
    }

    /// They hold all of a finished cover.
    #[inline(always)]
    pub fn outer_balls(&self) -> &Balls {
        self.outer_balls.as_deref().unwrap_or_else(
            #[inline(always)]
            || &self.links[0].geometries[0].balls,
        )
    }

    /// How many times `near` must be asked.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.bounds.len().max(1)
    }

    /// The places of those links of a block that may come within `reach` of `core`.
    #[inline(always)]
    pub fn near<S: Simd>(
        &self,
        block: usize,
        placement: &impl Placement<S>,
        (core, reach): (&RoundedBox, f32),
        live: Lanes16,
    ) -> impl Iterator<Item = usize> {
        let near = match self.bounds.get(block) {
            Some(balls) => placement.near(balls, core, reach, live),
            None => 1,
        };
        bits(near).map(move |bit| block * WIDE + bit)
    }

    /// Covers of single links as one, each with its index and its offset. Nothing if there is none.
    pub fn joined<'a>(
        members: impl Iterator<Item = (u32, &'a Self, Pose)>,
    ) -> Result<Option<Self>> {
        let mut links = SmallVec::<[LinkCover; 1]>::new();
        for (link, cover, offset) in members {
            let mut own = LinkCover { link, ..cover.links[0].clone() };
            if offset != Pose::IDENTITY {
                let offset = offset.narrowed();
                own.ball = own.ball.moved(&offset);
                own.geometries.iter_mut().for_each(|geometry| *geometry = geometry.moved(&offset));
            }
            crate::memory::make_room(&mut links, 1)?;
            links.push(own);
        }
        if links.len() <= 1 {
            return links.pop().map(|link| Self::of_one(link).finished()).transpose();
        }
        let clusters = links.iter().flat_map(|link| &link.geometries).flat_map(|it| &it.clusters);
        let ball = Ball::around(clusters.map(|cluster| cluster.ball));
        let bounds = collected(links.chunks(WIDE).map(|links| {
            Balls::new(&links.iter().map(|link| link.ball).collect::<ArrayVec<_, WIDE>>())
        }))?;
        Self { ball, reach: ball.reach(), links, bounds, probes: None, outer_balls: None }
            .finished()
            .map(Some)
    }
}
