//! Sixteen inner balls that stand for a whole cover, to find a deep hit in one step.

use super::ball::{Ball, Balls};
use super::cover::LinkCover;
use super::rounded_box::RoundedBox;
use crate::error::Result;
use crate::math::{Vectors, WIDE, Wide};
use crate::memory::push;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

#[derive(Clone, Debug)]
pub struct Probes {
    balls: Balls,
    /// For each ball, its link's index in its robot.
    links: [u32; WIDE],
}

impl Probes {
    /// The fattest ball, and then each time the one that stands out most from those so far.
    pub fn choose(links: &[LinkCover]) -> Result<Option<Box<Self>>> {
        let mut all = Vec::new();
        for link in links {
            let balls = link.geometries.iter().flat_map(|geometry| geometry.balls.iter());
            for ball in balls.filter(|ball| ball.inner > 0.0) {
                push(&mut all, (ball, link.link, f32::INFINITY))?;
            }
        }
        let (mut balls, mut owners) = (ArrayVec::<Ball, WIDE>::new(), [0; WIDE]);
        while !balls.is_full() && !all.is_empty() {
            let key =
                |place: &usize| if balls.is_empty() { all[*place].0.inner } else { all[*place].2 };
            let best = (0..all.len()).max_by(|a, b| key(a).total_cmp(&key(b)));
            let (chosen, link, _) = all.swap_remove(best.unwrap_or(0));
            for (ball, _, height) in &mut all {
                *height =
                    height.min(ball.centre.distance(chosen.centre) + ball.inner - chosen.inner);
            }
            owners[balls.len()] = link;
            balls.push(chosen);
        }
        let first = owners[0];
        owners[balls.len()..].fill(first);
        Ok((!balls.is_empty()).then(|| Box::new(Self { balls: Balls::new(&balls), links: owners })))
    }

    /// A link that is surely within `reach` of `core`, once `place` has taken points to its axes.
    #[inline(always)]
    pub fn hit<S: Simd>(
        &self,
        simd: S,
        place: impl FnOnce(Vectors<Wide<S>>) -> Vectors<Wide<S>>,
        core: &RoundedBox,
        reach: f32,
    ) -> Option<u32> {
        let radii = (Wide::load_array_ref(simd, &self.balls.inner) + reach).max(0.0);
        let squared = core.distances_squared(place(self.balls.centres(simd)));
        self.links
            .get(squared.simd_lt(radii * radii).to_bitmask().trailing_zeros() as usize)
            .copied()
    }
}
