//! Inner balls and true points that stand for a whole cover, to find a hit in one step.

use super::ball::{Ball, Balls};
use super::geometry::LinkCover;
use crate::error::Result;
use crate::math::WIDE;
use crate::memory::push;
use arrayvec::ArrayVec;

/// One of inner balls, and one of points.
const BLOCKS: usize = 2;
const PROBES: usize = BLOCKS * WIDE;

#[derive(Clone, Debug)]
pub struct Probes {
    /// A point is a ball whose inner radius is minus its error.
    pub(super) balls: [Balls; BLOCKS],
    /// For each, its link's index in its robot.
    pub(super) links: [u32; PROBES],
}

impl Probes {
    /// Up to a block of balls and then points. First the fattest, and then each time the one that
    /// stands out most from those so far.
    pub fn choose(links: &[LinkCover]) -> Result<Option<Box<Self>>> {
        let mut all = Vec::new();
        for (link, geometry) in
            links.iter().flat_map(|link| link.geometries.iter().map(|it| (link.link, it)))
        {
            let point = |centre| Ball { centre, outer: 0.0, inner: -geometry.point_error };
            let points =
                geometry.true_piece(&geometry.piece).into_iter().flat_map(|it| it.points());
            for ball in geometry.balls.iter().filter(|it| it.inner > 0.0).chain(points.map(point)) {
                push(&mut all, (ball, link, f32::INFINITY))?;
            }
        }
        let mut chosen = ArrayVec::<(Ball, u32), PROBES>::new();
        while !chosen.is_full() && !all.is_empty() {
            let key = |&place: &usize| {
                let (ball, _, height) = all[place];
                let goes_first = ball.inner > 0.0 && chosen.len() < WIDE;
                (goes_first, if chosen.is_empty() { ball.inner } else { height })
            };
            let best = (0..all.len()).max_by(|a, b| {
                let (a, b) = (key(a), key(b));
                a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
            });
            let (best, link, _) = all.swap_remove(best.unwrap_or(0));
            for (ball, _, height) in &mut all {
                *height = height.min(ball.centre.distance(best.centre) + ball.inner - best.inner);
            }
            chosen.push((best, link));
        }
        let Some(&first) = chosen.first() else { return Ok(None) };
        let chosen: [_; PROBES] = std::array::from_fn(|it| *chosen.get(it).unwrap_or(&first));
        let balls = chosen.map(|it| it.0);
        Ok(Some(Box::new(Self {
            balls: std::array::from_fn(|block| Balls::new(&balls[block * WIDE..][..WIDE])),
            links: chosen.map(|it| it.1),
        })))
    }
}
