//! Balls and pieces around a set of links that move as one.

use super::ball::{Ball, Balls};
use super::geometry::LinkCover;
use super::probes::Probes;
use crate::error::Result;
use crate::math::{Pose, WIDE};
use crate::memory::{collected, push};
use arrayvec::ArrayVec;
use smallvec::SmallVec;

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

    /// Covers of single links as one, each with its index and its offset. Nothing if there is none.
    pub fn joined<'a>(
        members: impl Iterator<Item = (u32, &'a Self, Pose)>,
    ) -> Result<Option<Self>> {
        let mut links = SmallVec::<[LinkCover; 1]>::new();
        for (link, cover, offset) in members {
            let mut geometries = cover.links[0].geometries.clone();
            if offset != Pose::IDENTITY {
                geometries.iter_mut().for_each(|geometry| *geometry = geometry.moved(&offset));
            }
            crate::memory::make_room(&mut links, 1)?;
            links.push(LinkCover { link, ..LinkCover::new(geometries) });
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
