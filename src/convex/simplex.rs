//! The point of a simplex that is nearest to the origin.
//!
//! The nearest point is rebuilt from the normal of the feature that it lies on, not summed from
//! the corners: its direction then stays precise when it is far shorter than they are.

use glam::DVec3;

/// A weight this far below zero still counts as inside, so that a point straight above the rim of
/// a face gets the face's normal.
const RIM: f64 = -4e-16;

/// Up to four points of `b - a`, each with the point of `a` that gave it. The newest is first.
pub struct Simplex {
    points: [DVec3; 4],
    sources: [DVec3; 4],
    weights: [f64; 4],
    count: usize,
}

#[derive(Clone, Copy)]
struct Nearest {
    point: DVec3,
    weights: [f64; 4],
    /// A bit for each corner of the feature.
    corners: u32,
}

impl Nearest {
    #[inline(always)]
    fn closer(self, other: Self) -> Self {
        if other.point.length_squared() < self.point.length_squared() { other } else { self }
    }
}

impl Simplex {
    #[inline(always)]
    pub fn new(point: DVec3, source: DVec3) -> Self {
        Self { points: [point; 4], sources: [source; 4], weights: [1.0, 0.0, 0.0, 0.0], count: 1 }
    }

    #[inline(always)]
    pub fn holds(&self, point: DVec3) -> bool {
        self.points[..self.count].contains(&point)
    }

    /// Whether the origin is inside.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count == 4
    }

    /// The point of `a` behind the nearest point.
    #[inline(always)]
    pub fn source(&self) -> DVec3 {
        let first = self.sources[0];
        first + (1..self.count).map(|i| (self.sources[i] - first) * self.weights[i]).sum::<DVec3>()
    }

    /// Adds a point, keeps the feature nearest to the origin and returns the nearest point.
    #[inline(always)]
    pub fn add(&mut self, point: DVec3, source: DVec3) -> DVec3 {
        let points = [point, self.points[0], self.points[1], self.points[2]];
        let sources = [source, self.sources[0], self.sources[1], self.sources[2]];
        let nearest = match self.count {
            1 => on_edge(&points, 1),
            2 => on_face(&points, 1, 2),
            _ => in_tetrahedron(&points),
        };
        self.count = 0;
        for corner in 0..4 {
            let place = self.count % 4;
            self.points[place] = points[corner];
            self.sources[place] = sources[corner];
            self.weights[place] = nearest.weights[corner];
            self.count += (nearest.corners >> corner) as usize & 1;
        }
        nearest.point
    }
}

/// On the edge from the newest point to point `j`.
#[inline(always)]
fn on_edge(points: &[DVec3; 4], j: usize) -> Nearest {
    let (start, edge) = (points[0], points[j] - points[0]);
    let inverse = 1.0 / (edge.length_squared() + f64::MIN_POSITIVE);
    let share = -start.dot(edge) * inverse;
    let mut weights = [0.0; 4];
    if !(RIM..=1.0 - RIM).contains(&share) {
        let end = if share > 0.5 { j } else { 0 };
        weights[end] = 1.0;
        return Nearest { point: points[end], weights, corners: 1 << end };
    }
    (weights[0], weights[j]) = (1.0 - share, share);
    let rough = start + edge * share;
    Nearest { point: rough - edge * (rough.dot(edge) * inverse), weights, corners: 1 | 1 << j }
}

/// On the face of the newest point and points `j` and `k`.
#[inline]
fn on_face(points: &[DVec3; 4], j: usize, k: usize) -> Nearest {
    let start = points[0];
    let (first, second) = (points[j] - start, points[k] - start);
    // Squaring the second edge to the first keeps the normal of a thin face precise.
    let first_inverse = 1.0 / (first.length_squared() + f64::MIN_POSITIVE);
    let lean = second.dot(first) * first_inverse;
    let upright = second - first * lean;
    let height_squared = upright.length_squared();
    if height_squared > 1e-28 * second.length_squared() {
        let foot = -start.dot(first) * first_inverse;
        let share_k = -(start + first * foot).dot(upright) / height_squared;
        let share_j = foot - lean * share_k;
        let share = 1.0 - share_j - share_k;
        if share.min(share_j).min(share_k) >= RIM {
            let normal = first.cross(upright);
            let mut weights = [share, 0.0, 0.0, 0.0];
            (weights[j], weights[k]) = (share_j, share_k);
            let point =
                normal * (normal.dot(start) / (normal.length_squared() + f64::MIN_POSITIVE));
            return Nearest { point, weights, corners: 1 | 1 << j | 1 << k };
        }
    }
    on_edge(points, j).closer(on_edge(points, k))
}

#[inline]
fn in_tetrahedron(points: &[DVec3; 4]) -> Nearest {
    let start = points[0];
    let edges = [1, 2, 3].map(|corner| points[corner] - start);
    let normals = [0, 1, 2].map(|i| edges[(i + 1) % 3].cross(edges[(i + 2) % 3]));
    let volume = normals[0].dot(edges[0]);
    let shares = normals.map(|normal| -normal.dot(start) / volume);
    let rest = 1.0 - shares.iter().sum::<f64>();
    let residue = start + edges[0] * shares[0] + edges[1] * shares[1] + edges[2] * shares[2];
    // A flat tetrahedron gives shares that mean nothing, which the residue shows.
    let is_sound = residue.length_squared() <= 1e-26 * start.length_squared();
    if is_sound && rest >= 0.0 && shares.iter().all(|&share| share >= 0.0) {
        return Nearest {
            point: DVec3::ZERO,
            weights: [rest, shares[0], shares[1], shares[2]],
            corners: 15,
        };
    }
    let mut nearest = Nearest { point: DVec3::INFINITY, weights: [0.0; 4], corners: 0 };
    let faces_all = !is_sound || shares.iter().all(|&share| share >= 0.0);
    for (opposite, share) in shares.into_iter().enumerate() {
        if faces_all || share < 1e-6 {
            nearest =
                nearest.closer(on_face(points, (opposite + 1) % 3 + 1, (opposite + 2) % 3 + 1));
        }
    }
    nearest
}
