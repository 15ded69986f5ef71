//! Chooses the few points of a piece, the farthest from their hull first.

use super::grid::places;
use crate::convex::Block;
use crate::error::Result;
use crate::math::rounding::FEW;
use crate::math::{Floats, Vectors, WIDE, Wide};
use crate::memory::{collected, push};
use crate::robot::gjk::{Witness, nearest_witness};
use crate::robot::piece::{MAX_POINTS, support};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{Mat3A, UVec3, Vec3A};
use std::collections::BinaryHeap;

/// Points that follow each other are near each other. So many blocks to either side of one are tried
/// against the corners that its foot rests on. More gain nothing.
const NEIGHBOURS: usize = 3;
/// A point at this share of the greatest distance will do, which saves measuring the rest again.
const NEARLY: f32 = 0.8;
/// A search and a blend may each take a foot out of the hull by their rounding. After so many, a
/// search starts from a chosen point.
const MAX_AGE: f32 = 8.0;

/// The points that are chosen so far.
#[derive(Default)]
struct Chosen {
    points: ArrayVec<Vec3A, MAX_POINTS>,
    blocks: ArrayVec<Block, { MAX_POINTS / WIDE }>,
}

impl Chosen {
    fn add(&mut self, point: Vec3A) {
        match self.blocks.get_mut(self.points.len() / WIDE) {
            Some(block) => block.set(self.points.len(), point),
            None => self.blocks.push(Block::splat(point)),
        }
        self.points.push(point);
    }
}

/// Points, each with its foot: the nearest point of the chosen ones' hull that is known.
struct Footed {
    points: Block,
    feet: Block,
    /// How many searches, each from the last one's foot, lie between a foot and the chosen points.
    ages: [f32; WIDE],
}

impl Footed {
    /// From a point to its foot.
    fn step(&self, lane: usize) -> Vec3A {
        self.feet.point(lane) - self.points.point(lane)
    }
}

/// Brings a point's foot about as near as it goes, or within `enough`, and gives its distance.
fn measure(blocks: &mut [Footed], index: usize, hull: &Chosen, enough: f32) -> f32 {
    let (place, lane) = (index / WIDE, index % WIDE);
    let near = place.saturating_sub(NEIGHBOURS)..blocks.len().min(place + NEIGHBOURS + 1);
    with_simd!(simd => {
        let own = &mut blocks[place];
        let (point, mut start) = (own.points.point(lane), own.step(lane));
        if own.ages[lane] >= MAX_AGE {
            (start, own.ages[lane]) = (support(simd, &hull.blocks, -start) - point, 0.0);
        }
        let witness = nearest_witness(
            #[inline(always)]
            |direction| support(simd, &hull.blocks, -direction) - point,
            start,
            enough,
        );
        own.feet.set(lane, point + witness.nearest);
        own.ages[lane] += 1.0;
        let age = own.ages[lane];
        improve(simd, &mut blocks[near], &witness, point, age);
        witness.nearest.length()
    })
}

/// Moves feet to a blend of the corners of a witness about `origin`, where that is nearer. A poor
/// blend is in the hull all the same.
#[inline(always)]
fn improve<S: Simd>(simd: S, blocks: &mut [Footed], witness: &Witness, origin: Vec3A, age: f32) {
    let &Witness { corners: [first, others @ ..], count, .. } = witness;
    let if_used = |place: usize, vector| if place + 1 < count { vector } else { Vec3A::ZERO };
    let edges = three!(i => if_used(i, others[i] - first));
    let second = if count > 2 { edges[1] } else { edges[0].any_orthogonal_vector() };
    let third = if count > 3 { edges[2] } else { edges[0].cross(second) };
    let inverse = Mat3A::from_cols(edges[0], second, third).inverse_or_zero();
    let duals = three!(i => Vectors::<Wide<S>>::uniform(simd, if_used(i, inverse.row(i))));
    let edges = three!(i => Vectors::uniform(simd, edges[i]));
    let first = Vectors::uniform(simd, origin + first);
    for block in blocks {
        let (points, feet) = (block.points.load(simd), block.feet.load(simd));
        let shares = (points - first).along(&duals).positive();
        let total = (shares.0[0] + shares.0[1] + shares.0[2]).max(1.0);
        let blends = (shares * (total.filled(1.0) / total)).combine_onto(&edges, first);
        let (new, old) = (blends - points, feet - points);
        let is_nearer = new.dot(new).simd_lt(old.dot(old));
        block.feet = Block(three!(i => is_nearer.select(blends.0[i], feet.0[i]).to_array()));
        let ages = Wide::load_array_ref(simd, &block.ages);
        block.ages = is_nearer.select(ages.filled(age), ages).to_array();
    }
}

/// Some of the points, and a pad by which their hull holds all. No two are more than `size` apart,
/// and none is so far from the origin.
pub fn hull(points: &[Vec3A], goal: f32, size: f32) -> Result<(ArrayVec<Vec3A, MAX_POINTS>, f32)> {
    let (mut hull, blocks) = (Chosen::default(), collected(Block::pack(points))?);
    let mask = Block::place_mask(blocks.len());
    for direction in places(UVec3::splat(2)).map(|side| side.as_vec3a() - 0.5) {
        let extreme = with_simd!(simd => Block::farthest(simd, &blocks, direction, mask));
        if !hull.points.contains(&extreme) {
            hull.add(extreme);
        }
    }
    let (feet, mut pad) = (Block::splat(hull.points[0]), 0.5 * goal);
    let blocks = blocks.into_iter().map(|points| Footed { points, feet, ages: [0.0; WIDE] });
    let blocks = &mut collected(blocks)?;
    // A sparse sample first gives most of the hull, so that most points are measured only once.
    let sparse = (points.len() / (2 * MAX_POINTS)).max(1);
    for (stride, most) in
        [(sparse, MAX_POINTS / 2), (1, MAX_POINTS)].into_iter().skip(usize::from(sparse == 1))
    {
        // The bits of distances are in their order. They only shrink as the hull grows.
        let mut waiting = Vec::new();
        for index in (0..points.len()).step_by(stride) {
            if blocks[index / WIDE].step(index).length_squared() > pad * pad {
                let distance = measure(blocks, index, &hull, pad);
                if distance > pad {
                    push(&mut waiting, (distance.to_bits(), index))?;
                }
            }
        }
        let mut waiting = BinaryHeap::from(waiting);
        while let Some((bits, index)) =
            waiting.pop().filter(|&(bits, _)| f32::from_bits(bits) > pad)
        {
            let (before, known) = (f32::from_bits(bits), blocks[index / WIDE].step(index).length());
            let has_fallen = known < NEARLY * before || known <= pad;
            let distance = if has_fallen { known } else { measure(blocks, index, &hull, pad) };
            let next = waiting.peek().map_or(0.0, |next| f32::from_bits(next.0));
            // A block costs the same however full it is.
            let is_done = hull.points.len() >= most
                || before <= goal && hull.points.len().is_multiple_of(WIDE);
            if distance <= pad {
                continue;
            } else if is_done && stride > 1 {
                break;
            } else if has_fallen || !is_done && distance < NEARLY * next {
                waiting.push((distance.to_bits(), index));
            } else if is_done {
                pad = distance;
            } else {
                hull.add(points[index]);
            }
        }
    }
    Ok((hull.points, pad + MAX_AGE * 2.0 * FEW * size))
}

#[cfg(test)]
#[test]
fn the_padded_hull_holds_every_point_and_little_more() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3A::from_array([(); 3].map(|()| random.f32() - 0.5));
    // A ball, a disc and a needle; as a shell and filled.
    for scale in [Vec3A::ONE, Vec3A::new(1.0, 1.0, 0.0), Vec3A::new(1.0, 1e-3, 1e-3)] {
        for (count, is_shell) in [(1, true), (40, true), (3000, true), (3000, false)] {
            let place = |it: Vec3A| scale * if is_shell { 0.5 * it.normalize() } else { it };
            let mut points: Vec<_> = (0..count).map(|_| place(vector())).collect();
            // Neighbours follow each other, as in a grid's cells.
            points.sort_by_key(|point| (point * 4.0).floor().as_ivec3().to_array());
            let (chosen, pad) = hull(&points, 1e-3, 2.0).unwrap();
            assert!(pad < 0.03 && chosen.iter().all(|it| points.contains(it)), "{pad}");
            for point in &points {
                let directions = [*point, point / (scale * scale + 1e-9), vector()];
                for direction in directions.map(Vec3A::normalize_or_zero) {
                    let heights = chosen.iter().map(|it| (it - point).dot(direction));
                    assert!(heights.fold(f32::MIN, f32::max) >= -pad);
                }
            }
        }
    }
}
