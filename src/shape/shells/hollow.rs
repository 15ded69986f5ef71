//! The widths of a shell's openings and of its hollow, in two ways.
//!
//! By balls: the largest that fits in the opening, and in the hollow. By chords: the least through
//! the middle of a section that is parallel to the lid, which also suits a flat hollow with a hole
//! in its broad side. Either way the two are equal in a pipe of any shape, length and bend.

use super::WELD;
use super::measure::vector_area;
use super::section::{CHORDS, chords, section_width};
use crate::error::Result;
use crate::math::{DoubleVectors, Doubles, by_axis, greater, lesser};
use crate::shape::Tree;
use crate::shape::ray::Budget;
use crate::shape::sight::Ray;
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::hint::select_unpredictable;

/// Far more than a ray takes in a real mesh, or a search for a triangle that is about the nearest.
const RAY_STEPS: usize = 512;
const NEAREST_STEPS: usize = 96;
/// The largest ball is sought behind this many places, spread by area, and the best few are followed up.
const BALL_STARTS: usize = 48;
const BALL_CLIMBS: usize = 4;
/// A search for the largest ball moves by these shares of its radius.
const MOVES: [f64; 6] = [0.5, 0.5, 0.25, 0.25, 0.125, 0.0625];
/// Sections are taken at these shares of a hollow's depth.
pub const DEPTHS: [f64; 9] = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8];

/// The space that faces and lids bound.
pub struct Hollow {
    /// The faces come first. All face outwards.
    walls: Tree,
    face_count: u32,
}

/// The place on a lid where the largest ball is clear of the faces.
pub struct Mouth {
    pub spot: DVec3,
    pub normal: DVec3,
    /// Its diameter.
    pub ball: f64,
    /// That of the largest about the lid's own spots, from which it was found.
    pub ball_at_spots: f64,
}

impl Hollow {
    pub fn new(
        faces: impl Iterator<Item = [DVec3; 3]>,
        lids: impl ExactSizeIterator<Item = [DVec3; 3]>,
    ) -> Result<Self> {
        let lid_count = lids.len();
        let walls = Tree::for_searches(faces.chain(lids))?;
        Ok(Self { face_count: (walls.as_mesh().count - lid_count) as u32, walls })
    }

    /// The diameter of the largest ball that is found inside, or of the first that is `enough`.
    pub fn ball(&self, faces: impl Iterator<Item = [DVec3; 3]>, area: f64, enough: f64) -> f64 {
        let (spacing, mut passed) = (area / BALL_STARTS as f64, 0.0);
        let mut starts = ArrayVec::<(f64, DVec3), BALL_STARTS>::new();
        for corners @ [a, b, c] in faces {
            let (normal, area) = vector_area(corners).normalize_and_length();
            passed += area;
            if passed > 0.5 * spacing && area > 0.0 && !starts.is_full() {
                passed -= spacing;
                let middle = self
                    .way_across((a + b + c) / 3.0, -normal)
                    .map(|[near, far]| near.midpoint(far));
                let floor = starts.get(BALL_CLIMBS - 1).map_or(0.0, |start| start.0);
                if let Some(middle) = middle {
                    let radius = self.clearance(middle, u32::MAX, floor).0;
                    if 2.0 * radius >= enough {
                        return 2.0 * radius;
                    }
                    starts.insert(
                        starts.partition_point(|start| start.0 >= radius),
                        (radius, middle),
                    );
                }
            }
        }
        starts.iter().take(BALL_CLIMBS).fold(0.0, |ball, start| {
            if ball < enough { ball.max(self.largest_ball_from(start.1)) } else { ball }
        })
    }

    /// Whether all of it lies within `width` along one of the chords that are square to `normal`.
    /// Then no ball and no section is wider.
    pub fn is_thinner_than(&self, width: f64, normal: DVec3) -> bool {
        let (mesh, ways) = (self.walls.as_mesh(), by_axis::<CHORDS>(chords(normal).into_iter()));
        with_simd!(simd => {
            let ways = DoubleVectors::load(simd, &ways, 0);
            let (mut low, mut high) = (Doubles::splat(simd, f64::INFINITY), Doubles::splat(simd, f64::NEG_INFINITY));
            for slot in 0..mesh.count as u32 {
                for corner in mesh.triangle(slot, self.walls.origin) {
                    let heights = ways.dot(DoubleVectors::splat(simd, corner));
                    (low, high) = (low.min(heights), high.max(heights));
                }
                if (high - low).simd_gt(width).all_true() {
                    return false;
                }
            }
            true
        })
    }

    fn reach(&self, start: DVec3, direction: DVec3) -> Option<f64> {
        let length = self.walls.diagonal;
        Ray { start, direction, length, graze: WELD * length }
            .first_hit(&self.walls, &Budget::new(RAY_STEPS))
    }

    /// From just off a wall at `spot` to the next wall.
    fn way_across(&self, spot: DVec3, direction: DVec3) -> Option<[DVec3; 2]> {
        let start = spot + direction * (10.0 * WELD * self.walls.diagonal);
        Some([start, start + direction * self.reach(start, direction)?])
    }

    /// The distance from the nearest of the first `count` walls, and the step from it. Under `floor`
    /// it is that of any wall so near.
    fn clearance(&self, point: DVec3, count: u32, floor: f64) -> (f64, DVec3) {
        let (mesh, origin) = (self.walls.as_mesh(), self.walls.origin);
        let nearest = self.walls.cheapest(
            point,
            floor..self.walls.diagonal,
            &Budget::new(NEAREST_STEPS),
            |slot| {
                (mesh.tag(slot).index() < count).then(|| {
                    let corners = mesh.triangle(slot, origin);
                    let foot = nearest_on_triangle(three!(i => corners[i] - point));
                    (foot.length(), foot)
                })
            },
        );
        nearest.map_or((self.walls.diagonal, DVec3::ZERO), |(distance, foot)| (distance, -foot))
    }

    fn largest_ball_from(&self, mut centre: DVec3) -> f64 {
        let mut largest = 0f64;
        for share in MOVES {
            let (radius, away) = self.clearance(centre, u32::MAX, 0.0);
            (largest, centre) = (largest.max(2.0 * radius), centre + away * share);
        }
        largest
    }

    /// Nothing if no ball over `least` fits about the lid's spots. No larger one is sought if `is_settled`.
    pub fn mouth(
        &self,
        lid: [DVec3; 3],
        least: f64,
        is_settled: impl Fn(&Mouth) -> bool,
    ) -> Option<Mouth> {
        /// Shares of the way from the best spot to each corner and each side's middle.
        const CLIMBS: [f64; 3] = [0.25, 0.125, 0.0625];
        let spots = spots_on(lid);
        // Points of the faces that were nearest to other spots mostly spare the search.
        let mut feet = ArrayVec::<DVec3, { 5 + 6 * CLIMBS.len() }>::new();
        let mut larger = |best: (DVec3, f64), spot: DVec3| {
            let radius = 0.5 * best.1;
            if feet.iter().any(|foot| foot.distance_squared(spot) <= radius * radius) {
                return best;
            }
            let (distance, away) = self.clearance(spot, self.face_count, radius);
            feet.extend((away != DVec3::ZERO).then_some(spot - away));
            if distance > radius { (spot, 2.0 * distance) } else { best }
        };
        let mut best = spots.into_iter().fold((spots[0], least), &mut larger);
        let ball_at_spots = best.1;
        if ball_at_spots <= least {
            return None;
        }
        let normal = vector_area(lid).normalize();
        let mouth = |(spot, ball)| Mouth { spot, normal, ball, ball_at_spots };
        for &share in if is_settled(&mouth(best)) { &[] } else { &CLIMBS[..] } {
            let around = lid.iter().chain(&spots[2..]).map(move |&aim| best.0.lerp(aim, share));
            best = around.fold(best, &mut larger);
        }
        Some(mouth(best))
    }

    /// How far it is from `spot` on a lid to the wall behind it.
    pub fn depth(&self, spot: DVec3, normal: DVec3) -> Option<f64> {
        self.way_across(spot, -normal).map(|[near, far]| near.distance(far))
    }

    /// Whether no section behind `spot` on a lid is wider than `width`.
    pub fn is_within(&self, width: f64, spot: DVec3, normal: DVec3) -> bool {
        // A lid over a notch in a rim faces the other way. One with nothing on either side is undone
        // by another, and is no opening.
        let ways = [-normal, normal].map(|inward| self.way_across(spot, inward));
        let middles = ways
            .iter()
            .flatten()
            .flat_map(|[near, far]| DEPTHS.map(|share| near.lerp(*far, share)));
        let chords = chords(normal);
        let mut widths = middles.filter_map(|middle| {
            section_width(middle, &chords, |start, way| self.reach(start, way))
        });
        ways != [None; 2]
            && (self.is_thinner_than(width, normal) || widths.all(|section| section <= width))
    }
}

/// The point of a side that is nearest to the origin.
#[inline(always)]
fn nearest_on_side([from, to]: [DVec3; 2]) -> DVec3 {
    let along = from.dot(from - to) / from.distance_squared(to);
    from.lerp(to, lesser(greater(along, 0.0), 1.0))
}

#[inline(always)]
fn nearest_on_triangle(corners: [DVec3; 3]) -> DVec3 {
    let normal = vector_area(corners);
    let sides = three!(i => [corners[i], corners[(i + 1) % 3]]);
    let [a, b, c] = three!(i => sides[i][0].cross(sides[i][1] - sides[i][0]).dot(normal) > 0.0);
    if a & b & c {
        return normal * (normal.dot(corners[0]) / normal.length_squared());
    }
    let nearer =
        |a: DVec3, b: DVec3| select_unpredictable(b.length_squared() < a.length_squared(), b, a);
    let [a, b, c] = three!(i => nearest_on_side(sides[i]));
    nearer(nearer(a, b), c)
}

/// Two places within a lid triangle, and the middles of its sides.
pub fn spots_on([a, b, c]: [DVec3; 3]) -> [DVec3; 5] {
    let (to_b, to_c) = (b - a, c - a);
    let (ab, ac, bc) = (to_b.length(), to_c.length(), b.distance(c));
    let incentre = a + (to_b * ac + to_c * ab) / (ab + ac + bc);
    [incentre, a + (to_b + to_c) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]
}
