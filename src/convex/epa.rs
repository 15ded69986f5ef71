//! The least move that parts two convex sets: the expanding polytope (van den Bergen, 2001).
//!
//! The answer is always a direction whose overlap was measured with the support functions, so the
//! move parts the sets even when the polytope runs out of room.

use super::gjk::Approach;
use super::simplex::{Corner, Features, face_normal, features, foot};
use super::{Convex, Goal, Separation, Start, Vertex, nearest_features};
use crate::math::{Direction, greater, lesser};
use crate::three;
use arrayvec::ArrayVec;
use glam::{DMat3, DVec2, DVec3};

/// Corners and faces are numbered by bytes.
const MAX_CORNERS: usize = 128;
const MAX_FACES: usize = 2 * MAX_CORNERS;
/// Deep in an ellipsoid that is nearly a ball, each gains only a few percent.
const MAX_SLIDES: usize = 512;
/// A few milliseconds. Only balls or pegs of thousands of faces, about one centre, need more.
const MAX_CONES: usize = 50_000;

/// The unit normals of a cone or cylinder about the z of `axes`. The polytope converges slowly where
/// they all give nearly the same depth.
#[derive(Clone, Copy)]
pub struct LateralNormals {
    pub axes: DMat3,
    /// The normals' parts across the axis and along it.
    pub slope: DVec2,
}

/// Like `separate`, but sets that overlap are minus their depth apart: moving `b` that far along the
/// normal parts them. `sides` gives directions that may tie for it.
// Its polytope is large, and should not stay on the stack of a caller that goes on to a descent.
#[inline(never)]
pub fn signed_separate(
    a: &impl Convex,
    b: &impl Convex,
    guess: DVec3,
    goal: Goal,
    sides: impl FnOnce() -> [LateralNormals; 2],
) -> Separation {
    signed_features(a, b, Start::Guess(guess), goal, sides).0
}

/// `signed_separate`, with the vertices that its points lie between if those are known.
#[inline(always)]
pub fn signed_features(
    a: &impl Convex,
    b: &impl Convex,
    start: Start,
    goal: Goal,
    sides: impl FnOnce() -> [LateralNormals; 2],
) -> (Separation, Option<Features>) {
    let approach = Approach::new(a, b, start, goal);
    if approach.lower > goal.far {
        return (approach.separation(), None);
    }
    let mut difference = Difference { a, b, normal: DVec3::X, gap: f64::NEG_INFINITY };
    let (point_a, features) = if approach.has_converged {
        let Separation { normal, point_a, .. } = approach.separation();
        difference.probe(normal);
        (point_a, Some(approach.simplex.features(&approach.nearest)))
    } else {
        let start = if approach.nearest.is_tetrahedron() {
            Some(approach.simplex.0)
        } else {
            let guess = if let Start::Guess(guess) = start { guess } else { DVec3::X };
            difference.tetrahedron(guess.direction().unwrap_or(DVec3::X), goal.accuracy)
        };
        match start.and_then(|start| difference.expand(start, goal.accuracy)) {
            Some(((point_a, least_weight), features)) if least_weight >= 0.0 => {
                (point_a, Some(features))
            }
            Some(_) => difference.slide(goal.accuracy),
            None => {
                difference.probe(approach.nearest.direction.direction().unwrap_or(DVec3::X));
                if a.is_polytope() && b.is_polytope() {
                    difference.search_all(goal.accuracy);
                } else {
                    sides().into_iter().for_each(|side| difference.circle(side));
                }
                difference.slide(goal.accuracy)
            }
        }
    };
    let Difference { normal, gap, .. } = difference;
    (Separation { lower: gap, distance: gap, point_a, normal }, features)
}

/// The points `b - a`, and the direction along which the widest gap was seen.
struct Difference<'a, A, B> {
    a: &'a A,
    b: &'a B,
    normal: DVec3,
    gap: f64,
}

struct Translated<'a, B>(&'a B, DVec3);

impl<B: Convex> Convex for Translated<'_, B> {
    #[inline(always)]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.0.support(direction) + self.1
    }

    #[inline(always)]
    fn vertex(&self, direction: DVec3) -> Vertex {
        let vertex = self.0.vertex(direction);
        Vertex { point: vertex.point + self.1, ..vertex }
    }
}

impl<A: Convex, B: Convex> Difference<'_, A, B> {
    #[inline]
    fn probe(&mut self, normal: DVec3) -> Corner {
        let corner = Corner::lowest(self.a, self.b, normal);
        if corner.point.dot(normal) > self.gap {
            (self.normal, self.gap) = (normal, corner.point.dot(normal));
        }
        corner
    }

    /// Of the two extremes along `normal`, the one farther from `origin`.
    fn farther(&mut self, normal: DVec3, origin: DVec3) -> Corner {
        let (low, high) = (self.probe(normal), self.probe(-normal));
        if (high.point - origin).dot(normal) >= (origin - low.point).dot(normal) {
            high
        } else {
            low
        }
    }

    /// Four corners that span a volume. If there are none, the probes have found the flat direction.
    fn tetrahedron(&mut self, guess: DVec3, accuracy: f64) -> Option<[Corner; 4]> {
        let (first, second) = (self.probe(guess), self.probe(-guess));
        let along = (second.point - first.point).direction()?;
        let across = along.any_orthonormal_pair();
        let off_line = |corner: Corner| along.cross(corner.point - first.point);
        let [one, other] = [across.0, across.1].map(|side| self.farther(side, first.point));
        let third = if off_line(one).length() > off_line(other).length() { one } else { other };
        let normal = off_line(third).direction()?;
        let fourth = self.farther(normal, first.point);
        let height = (fourth.point - first.point).dot(normal);
        (height.abs() > accuracy).then_some([first, second, third, fourth])
    }

    /// Grows a polytope until its nearest face is on the boundary, and gives the origin's `foot` on
    /// that face, and the face's vertices.
    #[inline(always)]
    fn expand(
        &mut self,
        mut start: [Corner; 4],
        accuracy: f64,
    ) -> Option<((DVec3, f64), Features)> {
        let [first, second, third] = [1, 2, 3].map(|i| start[i].point - start[0].point);
        if face_normal(first, second).dot(third) < 0.0 {
            start.swap(0, 1);
        }
        let mut polytope = ExpandingPolytope::default();
        polytope.corners.extend(start);
        for (place, (corners, neighbours)) in TETRAHEDRON.into_iter().enumerate() {
            polytope.set_face(place, corners, neighbours)?;
        }
        loop {
            let (nearest, offset) = polytope.nearest();
            let EpaFace { normal, corners, .. } = polytope.faces[nearest];
            let corner = self.probe(normal);
            if offset - corner.point.dot(normal) <= accuracy {
                let [p, q, r] = corners.map(|corner| &polytope.corners[usize::from(corner)]);
                (self.normal, self.gap) = (normal, corner.point.dot(normal));
                return Some((foot(p, [q, r]), features([p, q, r])));
            }
            // Faces count as level with the corner well within the accuracy, so that errors do not pile up.
            polytope.add(corner, nearest, 1e-3 * accuracy)?;
        }
    }

    /// Branch and bound over all directions, which needs no room however many faces nearly tie.
    fn search_all(&mut self, accuracy: f64) {
        self.slide(accuracy);
        let mut budget = MAX_CONES;
        for octant in 0..8 {
            let edges = three!(i => DVec3::AXES[i] * if octant >> i & 1 == 0 { 1.0 } else { -1.0 });
            let lowest = edges.map(|edge| self.probe(edge).point);
            self.search(edges, lowest, accuracy, &mut budget);
        }
    }

    /// Searches the cone between three unit `edges`, given the `lowest` point along each. Within it,
    /// a point that is behind the origin is no higher than along one of them.
    fn search(&mut self, edges: [DVec3; 3], lowest: [DVec3; 3], accuracy: f64, budget: &mut usize) {
        let heights = |point: DVec3| DVec3::from(three!(i => edges[i].dot(point))).max_element();
        let bound = lowest.map(heights).into_iter().fold(0.0, lesser);
        // Directions within 1e-12 rad are not worth parting.
        let is_spent = *budget == 0 || edges[0].distance_squared(edges[1]) < 1e-24;
        if bound <= self.gap + accuracy || is_spent {
            return;
        }
        *budget -= 1;
        let middles = three!(i => (edges[(i + 1) % 3] + edges[(i + 2) % 3]).normalize());
        let points = middles.map(|middle| self.probe(middle).point);
        self.search(middles, points, accuracy, budget);
        for corner in 0..3 {
            let part = |outer: [DVec3; 3], inner: [DVec3; 3]| {
                [outer[corner], inner[(corner + 1) % 3], inner[(corner + 2) % 3]]
            };
            self.search(part(edges, middles), part(lowest, points), accuracy, budget);
        }
    }

    /// Probes along the axis, then around it in even steps and ever finer ones about the best.
    fn circle(&mut self, LateralNormals { axes, slope }: LateralNormals) {
        self.farther(axes.z_axis, DVec3::ZERO);
        let mut best = (f64::NEG_INFINITY, DVec2::X);
        let mut offer = |angle: f64, from: DVec2| {
            let across = (from + from.perp() * angle).normalize();
            let normal = axes * (across * slope.x).extend(slope.y);
            let gap = self.probe(normal).point.dot(normal);
            if gap > best.0 {
                best = (gap, across);
            }
            (across, best.1)
        };
        // 32 steps of this slope go once round.
        let (mut angle, mut across, mut middle) = (0.2, DVec2::X, DVec2::X);
        for _ in 0..32 {
            (across, middle) = offer(angle, across);
        }
        // Near a smooth least, the gap changes by the angle's square, which is then only rounding.
        while angle > 1e-8 {
            angle *= 0.5;
            offer(angle, middle);
            middle = offer(-angle, middle).1;
        }
    }

    /// Descends to a local least move: with `b` just moved out, the way between the sets is a better
    /// direction. Gives the deepest point of `a`.
    fn slide(&mut self, accuracy: f64) -> (DVec3, Option<Features>) {
        let (goal, mut deepest) =
            (Goal::measure(f64::INFINITY, 0.1 * accuracy), (DVec3::ZERO, None));
        for _ in 0..MAX_SLIDES {
            let moved = Translated(self.b, self.normal * (2.0 * accuracy - self.gap));
            let (separation, features) =
                nearest_features(self.a, &moved, Start::Guess(self.normal), goal);
            let Separation { normal, distance, .. } = separation;
            deepest = (separation.point_a, Some(features));
            // No farther than it was moved out, but for the error in that distance.
            if distance <= 2.2 * accuracy || !separation.has_normal() {
                break;
            }
            let gap = self.probe(normal).point.dot(normal);
            if gap < self.gap - goal.accuracy {
                break;
            }
            (self.normal, self.gap) = (normal, gap);
        }
        deepest
    }
}

#[derive(Clone, Copy)]
struct EpaFace {
    /// Inwards, of unit length.
    normal: DVec3,
    corners: [u8; 3],
    /// Across the edge from each corner to the next.
    neighbours: [u8; 3],
}

/// The corners and neighbours of the first four faces.
pub(super) const TETRAHEDRON: [([u8; 3], [u8; 3]); 4] = [
    ([0, 1, 2], [1, 2, 3]),
    ([1, 0, 3], [0, 3, 2]),
    ([2, 1, 3], [0, 1, 3]),
    ([0, 2, 3], [0, 2, 1]),
];

/// Which side of a face starts at `corner`.
#[inline(always)]
pub(super) fn side_from<T: PartialEq>(corners: [T; 3], corner: T) -> usize {
    usize::from(corners[1] == corner) + 2 * usize::from(corners[2] == corner)
}

const REMOVED: f64 = f64::NEG_INFINITY;

#[derive(Default)]
struct ExpandingPolytope {
    corners: ArrayVec<Corner, MAX_CORNERS>,
    faces: ArrayVec<EpaFace, MAX_FACES>,
    /// Of each face along its normal: minus its distance from the origin.
    offsets: ArrayVec<f64, MAX_FACES>,
}

impl ExpandingPolytope {
    #[inline(always)]
    fn nearest(&self) -> (usize, f64) {
        let offset = self.offsets.iter().fold(REMOVED, |most, &offset| greater(offset, most));
        (self.offsets.iter().position(|&each| each == offset).unwrap_or(0), offset)
    }

    /// `place` is a removed face's, or the next new one.
    #[inline(always)]
    fn set_face(&mut self, place: usize, corners: [u8; 3], neighbours: [u8; 3]) -> Option<()> {
        let [a, b, c] = three!(i => self.corners[usize::from(corners[i])].point);
        let normal = face_normal(b - a, c - a).direction()?;
        let (face, offset) = (EpaFace { normal, corners, neighbours }, normal.dot(a));
        if place < self.faces.len() {
            (self.faces[place], self.offsets[place]) = (face, offset);
        } else {
            self.faces.try_push(face).ok()?;
            self.offsets.push(offset);
        }
        Some(())
    }

    /// Replaces the faces that `corner` sees, spreading from `seed`, by a fan from it. Nothing if
    /// there is no room, or rounding has left a hole that is not a disc.
    fn add(&mut self, corner: Corner, seed: usize, flat: f64) -> Option<()> {
        let apex = self.corners.len() as u8;
        self.corners.try_push(corner).ok()?;
        let mut places = ArrayVec::<u8, MAX_FACES>::new();
        let mut rim = ArrayVec::<[u8; 3], MAX_CORNERS>::new();
        places.push(seed as u8);
        self.offsets[seed] = REMOVED;
        let mut done = 0;
        while let Some(&place) = places.get(done) {
            done += 1;
            let EpaFace { corners, neighbours, .. } = self.faces[usize::from(place)];
            for (side, neighbour) in neighbours.into_iter().enumerate() {
                let offset = &mut self.offsets[usize::from(neighbour)];
                if *offset - self.faces[usize::from(neighbour)].normal.dot(corner.point) > flat {
                    *offset = REMOVED;
                    places.push(neighbour);
                } else if *offset != REMOVED {
                    rim.try_push([corners[side], corners[(side + 1) % 3], neighbour]).ok()?;
                }
            }
        }
        places.extend([0, 1].map(|new| (self.faces.len() + new) as u8));
        if places.len() != rim.len() {
            return None;
        }
        let (mut starting_at, mut ending_at) = ([0; MAX_CORNERS], [0; MAX_CORNERS]);
        for (&place, &[from, to, _]) in places.iter().zip(&rim) {
            (starting_at[usize::from(from)], ending_at[usize::from(to)]) = (place, place);
        }
        for (&place, &[from, to, outer]) in places.iter().zip(&rim) {
            if starting_at[usize::from(from)] != place {
                return None;
            }
            let neighbours = [outer, starting_at[usize::from(to)], ending_at[usize::from(from)]];
            self.set_face(usize::from(place), [from, to, apex], neighbours)?;
            let outer = &mut self.faces[usize::from(outer)];
            outer.neighbours[side_from(outer.corners, to)] = place;
        }
        Some(())
    }
}
