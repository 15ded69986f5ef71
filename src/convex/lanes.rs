//! GJK for two polytopes in f32, with no branch but its end. It proves only that they are far
//! apart. Otherwise it gives the vertices at which f64 takes over, and mostly has only to confirm.
//!
//! The simplex always keeps three corners, of which some may repeat. With a new one they make three
//! faces, three edges and a corner, which are all tried at once, each in a lane.

use super::closed::nearest_on_segments;
use super::simplex::Corner;
use super::{Goal, PlacedPolytope, Start};
use crate::math::lanes::{LANES, Lanes, TINY};
use crate::math::{Floats, Vectors, greater};
use crate::three;
use fearless_simd::{mask32x8, prelude::*};
use glam::{DMat3, DVec3, Mat3A, Vec3A, Vec3Swizzles};

/// Nearly all pairs need under half as many.
const MAX_STEPS: usize = 24;
/// The rounding of a corner and of its height, as a share of the radii and the offset.
const ROUNDING: f32 = 24.0 * f32::EPSILON;
/// The first three directions do not wait for each other. They stand around the guess at this slope,
/// which took the fewest steps on robots' links.
const LEAN: f32 = 0.4;
/// The same around a guess that the caller brings.
const GUIDED_LEAN: f32 = 0.15;

/// Lane `i` has the face from the new corner to old corners `i` and `i + 1`, lane `EDGES + i` the
/// edge to old corner `i`, and the last lane the new corner alone.
const FACES: u32 = 0b111;
const EDGES: usize = 4;
const ALONE: usize = LANES - 1;
/// An old corner that each lane's feature does not use.
const UNUSED: [usize; LANES] = [2, 0, 1, 0, 2, 0, 1, 0];

/// A point of `b - a` in every lane, and the places of its vertices.
#[derive(Clone, Copy)]
struct LaneCorner<S: Simd> {
    point: Vectors<Lanes<S>>,
    places: [u32; 2],
}

/// The points `b - a`, in the frame of `a` and over the sum of their radii.
struct LaneDifference<'a, S: Simd> {
    a: &'a PlacedPolytope<'a, S>,
    b: &'a PlacedPolytope<'a, S>,
    radii: [f32; 2],
    /// The pose of `b`.
    axes: Mat3A,
    offset: Vec3A,
    /// A gap past this proves the goal's.
    far: f32,
}

impl<S: Simd> LaneDifference<'_, S> {
    /// The lowest point along `way`, which is `against` in the frame of `b` turned about, and its
    /// height. Nothing if that proves the gap.
    #[inline(always)]
    fn lowest(&self, way: [f32; 3], against: [f32; 3]) -> Option<(LaneCorner<S>, f32)> {
        let simd = self.a.simd;
        let (of_b, place_b) = self.b.polytope.rough_support(simd, against);
        let (of_a, place_a) = self.a.polytope.rough_support(simd, way);
        let sides = Vectors::columns(simd, &(self.axes * self.radii[1]));
        let placed = of_b.combine_onto(&sides, Vectors::splat(simd, self.offset));
        let point = of_a.scaled_onto(of_a.filled(-self.radii[0]), placed);
        let way = Vectors(three!(i => Lanes::splat(simd, way[i])));
        let (height, length) = (point.dot(way).lane(0), way.dot(way).lane(0).sqrt());
        // The last term is past any length whose square underflows.
        if height > self.far * length + 1e-15 {
            return None;
        }
        Some((LaneCorner { point, places: [place_a, place_b] }, height + f32::EPSILON * length))
    }

    #[inline(always)]
    fn lowest_along(&self, way: Vec3A) -> Option<LaneCorner<S>> {
        Some(self.lowest(way.into(), self.axes.transpose_mul_vec3a(-way).into())?.0)
    }

    /// The way between the spines.
    #[inline(always)]
    fn guess(&self) -> Vec3A {
        let (a, b) = (self.a.polytope.spine, self.b.polytope.spine);
        let axes = [a.axis, self.axes * b.axis];
        let halves = [a.half * self.radii[0], b.half * self.radii[1]];
        let (cosine, along) = (axes[0].dot(axes[1]), axes.map(|axis| axis.dot(self.offset)));
        // The thousandth keeps parallel axes from dividing by zero.
        let of_lines = [along[0] - cosine * along[1], 1.001 - cosine * cosine];
        let [on_a, on_b] = nearest_on_segments(of_lines, cosine, along, halves);
        self.offset + axes[1] * on_b - axes[0] * on_a
    }

    #[inline(always)]
    fn corner(&self, [of_a, of_b]: [u32; 2]) -> Corner {
        let (a, b) = (self.a, self.b);
        Corner::new(a.vertex_at(a.polytope.index_at(of_a)), b.vertex_at(b.polytope.index_at(of_b)))
    }
}

struct LaneSimplex<S: Simd> {
    /// Each lane's first old corner, and its second.
    first: Vectors<Lanes<S>>,
    second: Vectors<Lanes<S>>,
    places: [[u32; 2]; 3],
    newest: usize,
}

impl<S: Simd> LaneSimplex<S> {
    #[inline(always)]
    fn set(&mut self, corner: usize, LaneCorner { point, places }: LaneCorner<S>) {
        let simd = point.simd();
        self.first = Vectors::select(lanes(simd, 0x11 << corner), point, self.first);
        self.second =
            Vectors::select(lanes(simd, (0x22_1144 >> (8 * corner)) & 0xff), point, self.second);
        (self.places[corner], self.newest) = (places, corner);
    }

    /// The way to each feature with `new`, and the lane of the nearest. Nothing if the origin is inside.
    #[inline(always)]
    fn nearest(&self, new: Vectors<Lanes<S>>) -> Option<(Vectors<Lanes<S>>, usize)> {
        let (simd, edge, next) = (new.simd(), self.first - new, self.second - new);
        let (normal, moment) = (cross(edge, next), cross(new, edge));
        let heights = normal.dot(new);
        let volume = normal.dot(Vectors(three!(i => new.filled(edge.0[i].lane(2))))).lane(0);
        let faces_origin = bits((heights * volume).simd_ge(0.0));
        if faces_origin == 0 {
            return None;
        }
        let within_edge = bits(moment.dot(normal).simd_gt(0.0));
        let within_next = bits(cross(new, next).dot(normal).simd_lt(0.0));
        let faces = faces_origin & within_edge & within_next;
        let edges =
            bits(edge.dot(new).simd_lt(0.0)) & !(within_edge | within_next << 1 | within_next >> 2);
        let of_faces = Vectors::select(heights.simd_lt(0.0), -normal, normal);
        let of_others = Vectors::select(lanes(simd, 1 << ALONE), new, cross(edge, moment));
        let lane = (faces | edges << EDGES | 1 << ALONE).trailing_zeros() as usize;
        Some((Vectors::select(lanes(simd, FACES), of_faces, of_others), lane))
    }
}

/// Nothing if the polytopes are proved to be past the goal. `guess` is a likely normal.
#[inline(always)]
pub fn rough_start<S: Simd>(
    a: &PlacedPolytope<S>,
    b: &PlacedPolytope<S>,
    goal: Goal,
    guess: Option<DVec3>,
) -> Option<Start> {
    let unit = 1.0 / (a.polytope.radius + b.polytope.radius);
    let radii =
        [(a.polytope.radius * a.scale * unit) as f32, (b.polytope.radius * b.scale * unit) as f32];
    let to_a = narrowed(a.rotation).transpose();
    let (axes, offset) =
        (to_a * narrowed(b.rotation), to_a * ((b.centre - a.centre) * unit).as_vec3a());
    let error = a.polytope.rough_error() * radii[0]
        + b.polytope.rough_error() * radii[1]
        + ROUNDING * (1.0 + offset.abs().element_sum());
    let (near, far) = ((greater(goal.near, 0.0) * unit) as f32, (goal.far * unit) as f32 + error);
    let difference = LaneDifference { a, b, radii, axes, offset, far };

    let (guess, lean) = match guess {
        Some(guess) => (to_a * guess.as_vec3a(), GUIDED_LEAN),
        None => (difference.guess(), LEAN),
    };
    // Two sides about as long as the guess. The first direction does not wait for the second's root.
    let (size, [x, y, z]) = (guess.abs(), guess.to_array());
    let across =
        Vec3A::select(size.xxx().cmpgt(size.zzz()), Vec3A::new(-y, x, 0.0), Vec3A::new(0.0, -z, y))
            * lean;
    // 0.87 is the sine of 120 degrees, so the three ways stand evenly around the guess.
    let other = guess.cross(across) * (0.87 / (guess.length_squared() + TINY).sqrt());
    let ways = [guess + across, guess - across * 0.5 + other, guess - across * 0.5 - other];
    let LaneCorner { point, places } = difference.lowest_along(ways[0])?;
    let mut simplex = LaneSimplex { first: point, second: point, places: [places; 3], newest: 0 };
    simplex.set(0, difference.lowest_along(ways[1])?);
    let mut new = difference.lowest_along(ways[2])?;
    for _ in 0..MAX_STEPS {
        let Some((ways, lane)) = simplex.nearest(new.point) else {
            let [p, q, r] = three!(i => difference.corner(simplex.places[i]));
            return Some(Start::Tetrahedron([p, q, r, difference.corner(new.places)]));
        };
        let against = ways.along(&Vectors::columns(a.simd, &-axes));
        let heights = ways.dot(new.point);
        simplex.set(UNUSED[lane], new);
        if near > ROUNDING && heights.lane(lane) <= near * ways.length().lane(lane) {
            break;
        }
        let (next, height) = difference
            .lowest(three!(i => ways.0[i].lane(lane)), three!(i => against.0[i].lane(lane)))?;
        if height >= heights.lane(lane) {
            break;
        }
        new = next;
    }
    Some(Start::Triangle(three!(i => difference.corner(simplex.places[(simplex.newest + i) % 3]))))
}

#[inline(always)]
fn narrowed(matrix: &DMat3) -> Mat3A {
    let [x, y, z] = three!(i => matrix.col(i).as_vec3a());
    Mat3A::from_cols(x, y, z)
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, bits: u32) -> mask32x8<S> {
    mask32x8::from_bitmask(simd, bits.into())
}

/// Those of the faces' lanes.
#[inline(always)]
fn bits<S: Simd>(mask: mask32x8<S>) -> u32 {
    mask.to_bitmask() as u32 & FACES
}

/// Not fused, so that corners that repeat span exactly nothing.
#[inline(always)]
fn cross<L: Floats>(Vectors(a): Vectors<L>, Vectors(b): Vectors<L>) -> Vectors<L> {
    Vectors(three!(i => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]))
}
