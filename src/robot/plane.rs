//! Takes the intervals that the balls left open down two trees of pieces, looking for planes.

use super::ball::Ball;
use super::piece::{Guess, Piece, PieceCore};
use super::placement::{Lanes16, Placement};
use super::rounded_box::RoundedBox;
use crate::math::{Poses, Wide};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3A};

/// Each of two trees of eight pieces leaves at most seven halves waiting.
const MAX_WAITING: usize = 16;

pub struct PlaneSearch<'p> {
    /// A piece at rest, a moving one, their intervals, and the best direction of their last search.
    waiting: ArrayVec<([&'p Piece; 2], Lanes16, Option<Vec3A>), MAX_WAITING>,
    /// The margin, the bend and the rounding.
    gap: f32,
    /// How many times it has looked for a plane.
    pub searches: u32,
    /// After this many, it splits no more pieces.
    patience: u32,
}

impl<'p> PlaneSearch<'p> {
    #[inline(always)]
    pub fn new(pieces: [&'p Piece; 2], gap: f32, open: Lanes16, patience: u32) -> Self {
        let mut waiting = ArrayVec::new();
        waiting.push((pieces, open, None));
        Self { waiting, gap, searches: 0, patience }
    }

    /// The next interval, not among `settled`, in which two pieces that are not split have no
    /// plane between them; and the moving one.
    #[inline(always)]
    pub fn next<S: Simd, P: Placement<S>>(
        &mut self,
        simd: S,
        placement: &P,
        settled: Lanes16,
    ) -> Option<(usize, &'p Piece)> {
        while let Some((pieces, open, mut direction)) = self.waiting.pop() {
            let [still, moving] = pieces;
            let (core, radius) = still.bounds();
            let mut open = placement.open(&moving.ball, &core, radius + self.gap, open & !settled);
            while open != 0 {
                let interval = open.trailing_zeros() as usize;
                let ends = [placement.pose(interval), placement.pose(interval + 1)];
                let guess = direction.unwrap_or_else(|| {
                    still.towards(ends[0].transform_point3a(moving.ball.centre))
                });
                self.searches += 1;
                let found = still.separation(
                    simd,
                    moving,
                    &ends[..P::ENDS],
                    self.gap,
                    Guess::new(pieces, guess),
                );
                let (Ok(best) | Err(best)) = found;
                direction = Some(best);
                if found.is_ok() {
                    open &= open - 1;
                    continue;
                }
                let may_split = self.searches < self.patience;
                let Some(halves) = still.split(moving).filter(|_| may_split) else {
                    self.waiting.push((pieces, open & (open - 1), direction));
                    return Some((interval, moving));
                };
                self.waiting.extend(halves.map(|pieces| (pieces, open, direction)));
                break;
            }
        }
        None
    }
}

impl Piece {
    /// A box and a radius that hold it.
    #[inline(always)]
    fn bounds(&self) -> (RoundedBox, f32) {
        match &self.core {
            PieceCore::Box(core, pose) if *pose == Affine3A::IDENTITY => (*core, self.pad),
            _ => self.ball.as_box(),
        }
    }

    /// Whether a point of this, at `pose`, is within `reach` of the core of `target`, or if that is
    /// negative, so deep in it.
    #[inline(always)]
    pub fn has_point_in<S: Simd>(
        &self,
        simd: S,
        pose: &Affine3A,
        target: &Self,
        reach: f32,
    ) -> bool {
        let (PieceCore::Points(blocks), PieceCore::Box(core, _)) = (&self.core, &target.core)
        else {
            return false;
        };
        let Some(core) = core.shrunk((-reach).max(0.0)) else { return false };
        let (pose, mut least) = (Poses::splat(simd, pose), Wide::splat(simd, f32::INFINITY));
        for block in blocks.iter() {
            least = least.min(core.distances_squared(pose.apply(block.load(simd))));
        }
        least.simd_le(reach.max(0.0) * reach).any_true()
    }
}

impl Ball {
    #[inline(always)]
    pub fn as_box(&self) -> (RoundedBox, f32) {
        (RoundedBox::centred(self.centre, 0.0), self.outer)
    }
}
