//! The widths of a shell's openings and of its hollow, in two ways.
//!
//! By balls: the largest that fits in the opening, and in the hollow. By chords: the least through
//! the middle of a section that is parallel to the lid, which also suits a flat hollow with a hole
//! in its broad side. Either way the two are equal in a pipe of any shape, length and bend.

use super::WELD;
use super::holes::Step;
use super::measure::vector_area;
use crate::convex::{Goal, Part, Primitive};
use crate::error::Result;
use crate::math::Pose;
use crate::shape::Tree;
use crate::shape::ray::Budget;
use crate::shape::sight::Ray;
use arrayvec::ArrayVec;
use glam::DVec3;
use std::f64::consts::PI;

/// Far more than a ray takes in a real mesh, or a search for a triangle that is about the nearest.
const RAY_STEPS: usize = 512;
const NEAREST_STEPS: usize = 96;
/// The largest ball is sought behind this many places, spread by area, and the best few are followed up.
const BALL_STARTS: usize = 48;
const BALL_CLIMBS: usize = 4;
/// A search for the largest ball moves by these shares of its radius.
const MOVES: [f64; 6] = [0.5, 0.5, 0.25, 0.25, 0.125, 0.0625];
/// Sections are taken at these shares of a hollow's depth.
const DEPTHS: [f64; 9] = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8];
/// With this many directions, the least chord of a round section is found to 2%.
const CHORDS: usize = 8;
/// Steps towards the middle of a section: one for each axis.
const CENTRING_STEPS: usize = 2;

/// The space that faces and lids bound.
pub struct Hollow {
    /// The faces come first. All face outwards.
    walls: Tree,
    face_count: u32,
    /// The diameter of the largest ball that was found inside.
    pub ball: f64,
}

/// The place on a lid where the largest ball is clear of the faces.
pub struct Mouth {
    pub spot: DVec3,
    pub normal: DVec3,
    /// Its diameter.
    pub ball: f64,
}

impl Hollow {
    pub fn new(
        faces: impl Iterator<Item = [DVec3; 3]> + Clone,
        area: f64,
        lids: impl Iterator<Item = [DVec3; 3]>,
    ) -> Result<Self> {
        let walls = Tree::of_triangles(faces.clone().chain(lids))?;
        let mut hollow = Self { walls, face_count: faces.clone().count() as u32, ball: 0.0 };
        let (spacing, mut passed) = (area / BALL_STARTS as f64, 0.0);
        let mut starts = ArrayVec::<(f64, DVec3), BALL_STARTS>::new();
        for corners @ [a, b, c] in faces {
            let (normal, area) = vector_area(corners).normalize_and_length();
            passed += area;
            if passed > 0.5 * spacing && area > 0.0 && !starts.is_full() {
                passed -= spacing;
                let middle = hollow
                    .way_across((a + b + c) / 3.0, -normal)
                    .map(|[near, far]| near.midpoint(far));
                let floor = starts.get(BALL_CLIMBS - 1).map_or(0.0, |start| start.0);
                if let Some(middle) = middle {
                    let radius = hollow.clearance(middle, u32::MAX, floor).0;
                    starts.insert(
                        starts.partition_point(|start| start.0 >= radius),
                        (radius, middle),
                    );
                }
            }
        }
        let balls = starts.iter().take(BALL_CLIMBS).map(|start| hollow.largest_ball_from(start.1));
        hollow.ball = balls.fold(0.0, f64::max);
        Ok(hollow)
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

    /// The distance from the nearest of the first `count` walls, and the way from it. Under `floor`
    /// it is that of any wall so near.
    fn clearance(&self, point: DVec3, count: u32, floor: f64) -> (f64, DVec3) {
        let speck = Primitive::sphere(0.0).at(Pose::at(point));
        let goal = Goal { near: 0.0, far: f64::INFINITY, accuracy: WELD * self.walls.diagonal };
        let nearest = self.walls.cheapest(
            point,
            floor..self.walls.diagonal,
            &Budget::new(NEAREST_STEPS),
            |slot| {
                (self.walls.part_index(slot) < count).then(|| {
                    let separation = Part::separation(&self.walls.part(slot, None), &speck, goal);
                    (separation.distance, separation.normal)
                })
            },
        );
        nearest.unwrap_or((self.walls.diagonal, DVec3::ZERO))
    }

    fn largest_ball_from(&self, mut centre: DVec3) -> f64 {
        let mut largest = 0f64;
        for share in MOVES {
            let (radius, away) = self.clearance(centre, u32::MAX, 0.0);
            (largest, centre) = (largest.max(2.0 * radius), centre + away * (share * radius));
        }
        largest
    }

    /// Nothing if no ball over `least` fits about the lid's spots.
    pub fn mouth(&self, lid: [DVec3; 3], least: f64) -> Option<Mouth> {
        let larger = |best: (DVec3, f64), spot: DVec3| {
            let ball = 2.0 * self.clearance(spot, self.face_count, 0.5 * best.1).0;
            if ball > best.1 { (spot, ball) } else { best }
        };
        let spots = spots_on(lid);
        let mut best = spots.into_iter().fold((spots[0], least), larger);
        if best.1 <= least {
            return None;
        }
        for share in [0.25, 0.125, 0.0625] {
            let around = lid.iter().chain(&spots[2..]).map(move |&aim| best.0.lerp(aim, share));
            best = around.fold(best, larger);
        }
        Some(Mouth { spot: best.0, normal: vector_area(lid).normalize(), ball: best.1 })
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
        let mut widths = middles.filter_map(|middle| {
            section_width(middle, normal, |start, way| self.reach(start, way))
        });
        ways != [None; 2] && widths.all(|section| section <= width)
    }
}

/// Two places within a lid triangle, and the middles of its sides.
pub fn spots_on([a, b, c]: [DVec3; 3]) -> [DVec3; 5] {
    let (to_b, to_c) = (b - a, c - a);
    let (ab, ac, bc) = (to_b.length(), to_c.length(), b.distance(c));
    let incentre = a + (to_b * ac + to_c * ab) / (ab + ac + bc);
    [incentre, a + (to_b + to_c) / 3.0, a.midpoint(b), b.midpoint(c), c.midpoint(a)]
}

/// The diameter of the largest ball about `spot` that is clear of `rim`.
pub fn ball_in_rim(spot: DVec3, rim: &[Step], positions: &[DVec3]) -> f64 {
    let nearest = sides_about(spot, rim, positions).map(|[from, to]| {
        let along = from.dot(from - to) / from.distance_squared(to);
        from.lerp(to, along.clamp(0.0, 1.0)).length_squared()
    });
    2.0 * nearest.fold(f64::INFINITY, f64::min).sqrt()
}

/// The least chord of the opening about `spot` on a lid.
pub fn chord_in_rim(spot: DVec3, normal: DVec3, rim: &[Step], positions: &[DVec3]) -> f64 {
    let reach = |start: DVec3, way: DVec3| {
        let across = way.cross(normal);
        let crossings = sides_about(start, rim, positions).filter_map(|[from, to]| {
            let [before, after] = [from, to].map(|end| end.dot(across));
            ((before < 0.0) != (after < 0.0)).then(|| from.lerp(to, before / (before - after)))
        });
        // A rim that is more behind the lid than beside it is another opening's.
        let ahead = crossings.filter(|point| 2.0 * point.dot(way) > point.length());
        ahead.map(DVec3::length).reduce(f64::min)
    };
    section_width(spot, normal, reach).unwrap_or(0.0).max(ball_in_rim(spot, rim, positions))
}

fn sides_about(
    origin: DVec3,
    rim: &[Step],
    positions: &[DVec3],
) -> impl Iterator<Item = [DVec3; 2]> {
    rim.iter().map(move |step| step.map(|vertex| positions[vertex as usize] - origin))
}

/// The least chord through the middle of the section around `start`. `reach` gives the distance to
/// its edge from a point along a direction.
fn section_width(
    mut start: DVec3,
    normal: DVec3,
    reach: impl Fn(DVec3, DVec3) -> Option<f64>,
) -> Option<f64> {
    let (u, v) = normal.any_orthonormal_pair();
    let mut width = None;
    for _ in 0..=CENTRING_STEPS {
        let (mut least, mut to_middle) = (f64::INFINITY, DVec3::ZERO);
        for chord in 0..CHORDS {
            // Turned a little, so that no chord runs along a seam or an axis.
            let (sine, cosine) = (0.1 + PI * chord as f64 / CHORDS as f64).sin_cos();
            let way = u * cosine + v * sine;
            let Some((ahead, behind)) = reach(start, way).zip(reach(start, -way)) else { continue };
            least = least.min(ahead + behind);
            if 0.5 * (ahead - behind).abs() > to_middle.length() {
                to_middle = way * (0.5 * (ahead - behind));
            }
        }
        if least.is_finite() {
            width = Some(least.max(width.unwrap_or(0.0)));
        }
        // So near the middle, a round section's chord is within 2% of its diameter.
        if to_middle.length() < 0.1 * least {
            break;
        }
        start += to_middle;
    }
    width
}
