//! The least move that parts two convex sets: the expanding polytope (van den Bergen, 2001).
//!
//! The answer is always a direction whose overlap was measured with the support functions, so the
//! move parts the sets even when the polytope runs out of room.

use super::Convex;
use arrayvec::ArrayVec;
use glam::DVec3;

const MAX_CORNERS: usize = 160;
const MAX_FACES: usize = 2 * MAX_CORNERS;

struct Face {
    corners: [u8; 3],
    normal: DVec3,
    offset: f64,
}

/// The points `a - b`, and the direction in which they were seen to reach least far.
struct Difference<'a, A, B> {
    a: &'a A,
    b: &'a B,
    normal: DVec3,
    depth: f64,
}

impl<A: Convex, B: Convex> Difference<'_, A, B> {
    fn probe(&mut self, normal: DVec3) -> DVec3 {
        let point = self.a.support(normal) - self.b.support(-normal);
        if point.dot(normal) < self.depth {
            (self.normal, self.depth) = (normal, point.dot(normal));
        }
        point
    }

    /// Of the two extremes along `normal`, the one farther from `origin`.
    fn farther(&mut self, normal: DVec3, origin: DVec3) -> DVec3 {
        let (high, low) = (self.probe(normal), self.probe(-normal));
        if (high - origin).dot(normal) >= (origin - low).dot(normal) { high } else { low }
    }

    /// Four points that span a volume. If there are none, the probes have found the flat direction.
    fn tetrahedron(&mut self, guess: DVec3, accuracy: f64) -> Option<[DVec3; 4]> {
        let first = self.probe(guess);
        let second = self.probe(-guess);
        let along = (second - first).try_normalize()?;
        let across = along.any_orthonormal_pair();
        let off_line = |point: DVec3| (point - first).cross(along).length_squared();
        let (one, other) = (self.farther(across.0, first), self.farther(across.1, first));
        let third = if off_line(one) > off_line(other) { one } else { other };
        let normal = along.cross(third - first).try_normalize()?;
        let fourth = self.farther(normal, first);
        let height = (fourth - first).dot(normal);
        let corners = if height < 0.0 {
            [first, second, third, fourth]
        } else {
            [second, first, third, fourth]
        };
        (height.abs() > accuracy).then_some(corners)
    }
}

fn face(points: &[DVec3], corners: [u8; 3]) -> Option<Face> {
    let [a, b, c] = corners.map(|corner| points[usize::from(corner)]);
    let normal = (b - a).cross(c - a).try_normalize()?;
    Some(Face { corners, normal, offset: normal.dot(a) })
}

/// The unit direction in which `b` leaves `a` soonest, and how far it must go. Each of `hints` is
/// tried too: the axes of round shapes are where the polytope converges slowest.
pub fn least_overlap(
    a: &impl Convex,
    b: &impl Convex,
    hints: &[DVec3],
    accuracy: f64,
) -> (DVec3, f64) {
    let mut difference = Difference { a, b, normal: DVec3::X, depth: f64::INFINITY };
    for hint in hints.iter().filter_map(|hint| hint.try_normalize()) {
        difference.farther(hint, DVec3::ZERO);
    }
    expand(&mut difference, accuracy);
    (difference.normal, difference.depth)
}

fn expand(difference: &mut Difference<impl Convex, impl Convex>, accuracy: f64) -> Option<()> {
    let mut points: ArrayVec<DVec3, MAX_CORNERS> =
        difference.tetrahedron(difference.normal, accuracy)?.into_iter().collect();
    let mut faces = ArrayVec::<Face, MAX_FACES>::new();
    for corners in [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]] {
        faces.push(face(&points, corners)?);
    }
    loop {
        let nearest =
            (0..faces.len()).min_by(|&i, &j| faces[i].offset.total_cmp(&faces[j].offset))?;
        let point = difference.probe(faces[nearest].normal);
        if difference.depth - faces[nearest].offset <= accuracy {
            return Some(());
        }
        let apex = points.len() as u8;
        points.try_push(point).ok()?;
        for [from, to] in horizon(&mut faces, nearest, point, accuracy * 1e-3)? {
            faces.try_push(face(&points, [from, to, apex])?).ok()?;
        }
    }
}

/// Removes the faces that `point` sees, spreading from `seed` so that the hole is in one piece,
/// and returns the hole's edges.
fn horizon(
    faces: &mut ArrayVec<Face, MAX_FACES>,
    seed: usize,
    point: DVec3,
    flat: f64,
) -> Option<ArrayVec<[u8; 2], MAX_FACES>> {
    let edges = |face: &Face| [0, 1, 2].map(|i| [face.corners[i], face.corners[(i + 1) % 3]]);
    let mut rim: ArrayVec<_, MAX_FACES> = edges(&faces.swap_remove(seed)).into_iter().collect();
    while let Some(seen) = faces.iter().position(|face| {
        face.normal.dot(point) - face.offset > flat
            && edges(face).iter().any(|&[from, to]| rim.contains(&[to, from]))
    }) {
        for [from, to] in edges(&faces.swap_remove(seen)) {
            match rim.iter().position(|&edge| edge == [to, from]) {
                Some(shared) => drop(rim.swap_remove(shared)),
                None => rim.try_push([from, to]).ok()?,
            }
        }
    }
    Some(rim)
}
