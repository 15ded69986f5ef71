//! The point of a simplex that is nearest to the origin.
//!
//! The way to it is the normal of the feature that it lies on, not a sum of the corners: it then
//! stays precise when the point is far nearer than they are.

use super::{Convex, UNDERFLOW, Vertex};
use crate::three;
use glam::DVec3;

/// Of a length, relative to it.
const ROUNDING: f64 = 4e-16;

/// A point of `b - a`, and the point of `a` that gave it.
#[derive(Clone, Copy)]
pub struct Corner {
    pub point: DVec3,
    pub source: DVec3,
    /// Of the vertices of `a` and `b`.
    pub indices: [u32; 2],
}

/// The vertices of `a` and of `b` whose sums are their nearest or deepest points. Some may repeat.
pub type Features = [[u32; 3]; 2];

#[inline(always)]
pub fn features(corners: [&Corner; 3]) -> Features {
    [three!(i => corners[i].indices[0]), three!(i => corners[i].indices[1])]
}

impl Corner {
    /// The one that is least far along `direction`.
    #[inline(always)]
    pub fn lowest(a: &impl Convex, b: &impl Convex, direction: DVec3) -> Self {
        Self::new(a.vertex(direction), b.vertex(-direction))
    }

    #[inline(always)]
    pub fn new(a: Vertex, b: Vertex) -> Self {
        Self { point: b.point - a.point, source: a.point, indices: [a.index, b.index] }
    }
}

/// The corner, edge, face or whole tetrahedron that holds the nearest point.
#[derive(Clone, Copy)]
pub struct Feature {
    /// Places in the simplex. The last is repeated to fill the array.
    places: [usize; 3],
    count: usize,
    /// Towards the nearest point, of any length.
    pub direction: DVec3,
    pub distance: f64,
}

const INSIDE: Feature =
    Feature { places: [0, 1, 2], count: 4, direction: DVec3::ZERO, distance: 0.0 };

impl Feature {
    #[inline(always)]
    pub fn corner(place: usize, point: DVec3) -> Self {
        Self { places: [place; 3], count: 1, direction: point, distance: point.length() }
    }

    #[inline(always)]
    pub fn is_tetrahedron(&self) -> bool {
        self.count == 4
    }
}

/// Corners keep their places, and a new one takes a place that the nearest feature does not use.
pub struct Simplex(pub [Corner; 4]);

impl Simplex {
    #[inline(always)]
    fn point(&self, place: usize) -> DVec3 {
        self.0[place % 4].point
    }

    #[inline(always)]
    pub fn features(&self, feature: &Feature) -> Features {
        features(three!(i => &self.0[feature.places[i] % 4]))
    }

    /// The point of `a` behind the nearest point.
    #[inline(always)]
    pub fn source(&self, feature: &Feature) -> DVec3 {
        let [a, b, c] = feature.places;
        let [a, b, c] = [&self.0[a % 4], &self.0[b % 4], &self.0[c % 4]];
        match feature.count {
            1 => a.source,
            2 => foot(a, [b]).0,
            3 => match foot(a, [b, c]) {
                (source, least_weight) if least_weight >= 0.0 => source,
                _ => self.source_on_rim(feature.places),
            },
            _ => foot(a, [b, c, &self.0[3]]).0,
        }
    }

    #[cold]
    fn source_on_rim(&self, [a, b, c]: [usize; 3]) -> DVec3 {
        let edges = [[a, b], [b, c], [c, a]].map(|edge| self.on_edge(self.point(edge[0]), edge));
        let nearest = edges.iter().min_by(|one, other| one.distance.total_cmp(&other.distance));
        self.source(nearest.unwrap_or(&edges[0]))
    }

    /// A feature of the first three corners: the nearest, if that has the first.
    #[inline(always)]
    pub fn of_triangle(&self) -> Feature {
        self.on_face::<false>(self.point(0), [0, 1, 2])
    }

    /// The whole, if it surely holds the origin. Else a feature with the last corner.
    #[inline(always)]
    pub fn of_tetrahedron(&self) -> Feature {
        let apex = self.point(3);
        let Some([b, c]) = self.facing(apex, [0, 1, 2]) else { return INSIDE };
        self.on_face::<false>(apex, [3, b, c])
    }

    /// Adds a corner that lies nearer along the direction of `last`, and gives the nearest feature.
    #[inline(always)]
    pub fn add(&mut self, last: Feature, corner: Corner) -> Feature {
        let [b, c, d] = last.places;
        let a = (1u32 << b | 1 << c | 1 << d).trailing_ones() as usize % 4;
        self.0[a] = corner;
        let next = if last.count == 1 {
            self.on_edge(corner.point, [a, b])
        } else {
            let face =
                if last.count == 2 { Some([b, c]) } else { self.facing(corner.point, [b, c, d]) };
            let Some([b, c]) = face else { return INSIDE };
            self.on_face::<false>(corner.point, [a, b, c])
        };
        if next.distance < last.distance {
            return next;
        }
        self.search([a, b, c, d], last.distance).unwrap_or(last)
    }

    /// `apex` is the newest point, at place `a`.
    #[inline(always)]
    fn on_edge(&self, apex: DVec3, [a, b]: [usize; 2]) -> Feature {
        let edge = self.point(b) - apex;
        let (along, squared) = (-apex.dot(edge), edge.length_squared());
        if along <= -ROUNDING * squared || squared < UNDERFLOW {
            return Feature::corner(a, apex);
        }
        if along > (1.0 + ROUNDING) * squared {
            return Feature::corner(b, self.point(b));
        }
        let direction = edge.cross(apex).cross(edge) * (1.0 / squared);
        Feature { places: [a, b, b], count: 2, direction, distance: direction.length() }
    }

    /// With `IS_LENIENT`, a point straight above the rim gets the face's normal despite rounding.
    #[inline(always)]
    fn on_face<const IS_LENIENT: bool>(&self, apex: DVec3, [a, b, c]: [usize; 3]) -> Feature {
        let (first, second) = (self.point(b) - apex, self.point(c) - apex);
        let rough = if IS_LENIENT { face_normal(first, second) } else { first.cross(second) };
        let is_within = |start: DVec3, edge: DVec3| {
            let slack = ROUNDING * rough.length() * start.length() * edge.length();
            rough.dot(start.cross(edge)) >= if IS_LENIENT { -slack } else { 0.0 }
        };
        let (within_first, within_second) = (is_within(apex, first), is_within(apex, -second));
        // A sine of about 14 units of rounding, squared.
        let flat = 1e-29 * first.length_squared() * second.length_squared() + 1e-260;
        if within_first
            & within_second
            & is_within(self.point(b), self.point(c) - self.point(b))
            & (rough.length_squared() > flat)
        {
            let normal = face_normal(first, second);
            let height = normal.dot(apex);
            let (direction, distance) =
                (normal * 1f64.copysign(height), height.abs() / normal.length());
            return Feature { places: [a, b, c], count: 3, direction, distance };
        }
        let is_by_first = !within_first & (within_second | (apex.dot(first) < 0.0));
        self.on_edge(apex, [a, if is_by_first { b } else { c }])
    }

    /// The face from `apex` that is likely nearest, or none if the origin is surely inside.
    #[inline(always)]
    fn facing(&self, apex: DVec3, [b, c, d]: [usize; 3]) -> Option<[usize; 2]> {
        let edges = [self.point(b) - apex, self.point(c) - apex, self.point(d) - apex];
        let normals = three!(i => edges[i].cross(edges[(i + 1) % 3]));
        let volume = normals[0].dot(edges[2]);
        // Each is the weight of the corner opposite a face, times the volume.
        let weights = three!(i => normals[i].dot(apex) * -1f64.copysign(volume));
        let sees = three!(i => weights[i] < 0.0);
        if !(sees[0] | sees[1] | sees[2]) {
            let size =
                (edges[0].abs() + edges[1].abs() + edges[2].abs() + apex.abs()).element_sum();
            let weights = DVec3::from(weights);
            let least = weights.min_element().min(volume.abs() - weights.element_sum());
            // A few units of rounding in a volume.
            return (least <= 1e-15 * size * size * size + UNDERFLOW).then_some([b, c]);
        }
        // Of two faces that the origin sees, the one on its side of their common edge.
        let keeps = three!(i => {
            let is_within = normals[i].dot(edges[(i + 1) % 3].cross(apex)) > 0.0;
            sees[i] & (is_within | !sees[(i + 1) % 3])
        });
        let (second, third) = (keeps[1] & !keeps[0], keeps[2] & !keeps[1]);
        let pick = std::hint::select_unpredictable;
        Some([pick(third, d, pick(second, c, b)), pick(third, b, pick(second, d, c))])
    }

    /// Where rounding has misled the tests above, tries every feature with the newest point. Of those
    /// that tie, the largest gives the best direction.
    #[cold]
    fn search(&self, [a, b, c, d]: [usize; 4], to_beat: f64) -> Option<Feature> {
        let [p, q, r, s] = &self.0;
        if c != d && foot(p, [q, r, s]).1 >= -ROUNDING {
            return Some(INSIDE);
        }
        let apex = self.point(a);
        let faces = [[a, b, c], [a, c, d], [a, d, b]].map(|face| self.on_face::<true>(apex, face));
        let edges = [[a, b], [a, c], [a, d]].map(|edge| self.on_edge(apex, edge));
        let rounding = ROUNDING * (apex.length() + self.point(b).length() + self.point(d).length());
        let cost = |feature: &Feature| feature.distance - rounding * feature.count as f64;
        let best =
            faces.into_iter().chain(edges).min_by(|one, other| cost(one).total_cmp(&cost(other)));
        best.filter(|best| best.distance <= to_beat + 4.0 * rounding)
    }
}

/// `first x second`, squared to `first` again, which keeps the normal of a thin face precise.
#[inline(always)]
pub fn face_normal(first: DVec3, second: DVec3) -> DVec3 {
    let rough = first.cross(second);
    rough - first * (rough.dot(first) * (1.0 / (first.length_squared() + f64::MIN_POSITIVE)))
}

/// The source behind the origin's foot on the line, plane or space of some corners, and the least
/// of their weights. Modified Gram-Schmidt puts it in the right place however thin they are.
#[inline(always)]
pub fn foot<const N: usize>(apex: &Corner, others: [&Corner; N]) -> (DVec3, f64) {
    let (mut edges, mut rest) = ([DVec3::ZERO; N], -apex.point);
    let (mut weights, mut leans) = ([0.0; N], [[0.0; N]; N]);
    for i in 0..N {
        edges[i] = others[i].point - apex.point;
    }
    for i in 0..N {
        let dual = edges[i] * (1.0 / (edges[i].length_squared() + UNDERFLOW));
        weights[i] = rest.dot(dual);
        rest -= edges[i] * weights[i];
        for j in i + 1..N {
            leans[i][j] = edges[j].dot(dual);
            edges[j] -= edges[i] * leans[i][j];
        }
    }
    let (mut source, mut of_apex) = (apex.source, 1.0);
    for i in (0..N).rev() {
        for j in i + 1..N {
            weights[i] -= leans[i][j] * weights[j];
        }
        source += (others[i].source - apex.source) * weights[i];
        of_apex -= weights[i];
    }
    // Flat corners span no space, and what is left over shows it.
    let size = others.iter().fold(apex.point.length(), |size, other| size + other.point.length());
    let is_flat = N == 3 && rest.length() > ROUNDING * size;
    (source, weights.into_iter().fold(if is_flat { -1.0 } else { of_apex }, f64::min))
}
