//! GJK in f32. Unlike `convex`'s it need not converge: a plane is checked by its supports, and a
//! point is a sum of corners, so a poor step only costs a proof.

use glam::Vec3A;
use std::hint::select_unpredictable;

/// The corners that the nearest point rests on.
struct SimplexF32 {
    corners: [Vec3A; 3],
    count: usize,
    nearest: Vec3A,
    /// Towards the nearest point. A face's normal stays precise when that point is very near.
    direction: Vec3A,
}

impl SimplexF32 {
    #[inline(always)]
    fn point(point: Vec3A) -> Self {
        Self { corners: [point; 3], count: 1, nearest: point, direction: point }
    }

    #[inline(always)]
    fn edge(new: Vec3A, old: Vec3A) -> Self {
        let edge = old - new;
        let share = -new.dot(edge) / edge.length_squared();
        if share > 0.0 {
            let nearest = new + edge * share.min(1.0);
            return Self { corners: [new, old, old], count: 2, nearest, direction: nearest };
        }
        Self::point(new)
    }

    #[inline(always)]
    fn face(new: Vec3A, b: Vec3A, c: Vec3A) -> Self {
        let (first, second) = (b - new, c - new);
        let normal = first.cross(second);
        let (of_b, of_c) = (second.cross(new).dot(normal), new.cross(first).dot(normal));
        let whole = normal.length_squared();
        if of_b > 0.0 && of_c > 0.0 {
            let nearest = new + (first * of_b + second * of_c) / whole.max(of_b + of_c);
            let direction = normal * (normal.dot(new) / whole);
            return Self { corners: [new, b, c], count: 3, nearest, direction };
        }
        let is_by_b = of_c <= 0.0 && (of_b > 0.0 || new.dot(first) < 0.0);
        Self::edge(new, if is_by_b { b } else { c })
    }

    #[inline(always)]
    fn solid(new: Vec3A, old: [Vec3A; 3]) -> Self {
        let edges = old.map(|corner| corner - new);
        let normals = crate::three!(i => edges[(i + 1) % 3].cross(edges[(i + 2) % 3]));
        let volume = normals[0].dot(edges[0]);
        let weights = Vec3A::from(normals.map(|normal| -normal.dot(new) / volume));
        if weights.min_element() >= 0.0 {
            let weights = weights / weights.element_sum().max(1.0);
            return Self::point(
                new + edges[0] * weights.x + edges[1] * weights.y + edges[2] * weights.z,
            );
        }
        let mut best = Self::point(new);
        for i in 0..3 {
            let is_hidden = weights[i] >= 0.0;
            if !is_hidden {
                let face = Self::face(new, old[(i + 1) % 3], old[(i + 2) % 3]);
                if face.nearest.length_squared() < best.nearest.length_squared() {
                    best = face;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn with(&self, new: Vec3A) -> Self {
        match self.count {
            0 => Self::point(new),
            1 => Self::edge(new, self.corners[0]),
            2 => Self::face(new, self.corners[0], self.corners[1]),
            _ => Self::solid(new, self.corners),
        }
    }
}

/// A direction along which all of a set is more than `gap` from the origin, if one is found in
/// `steps` from `guess`, or else the best that was tried. `lowest` gives the set's point that is least
/// far along a direction.
#[inline(always)]
pub fn separating_direction(
    mut lowest: impl FnMut(Vec3A) -> Vec3A,
    gap: f32,
    guess: Vec3A,
    steps: u32,
) -> Result<Vec3A, Vec3A> {
    let mut best = (f32::NEG_INFINITY, guess);
    let (mut simplex, mut last) =
        (SimplexF32 { count: 0, ..SimplexF32::point(guess) }, f32::INFINITY);
    for _ in 0..steps {
        // At unit length, no scale of the set overflows or underflows the proof.
        let direction = simplex.direction.try_normalize().unwrap_or(Vec3A::X);
        let corner = lowest(direction);
        let height = corner.dot(direction);
        if height > gap {
            return Ok(direction);
        }
        best = (best.0.max(height), select_unpredictable(height > best.0, direction, best.1));
        simplex = simplex.with(corner);
        let squared = simplex.nearest.length_squared();
        let may_go_on = squared > gap * gap && squared < last;
        if !may_go_on {
            break;
        }
        last = squared;
    }
    Err(best.1)
}

/// The first `count` corners are points of a set, and their hull holds `nearest`.
pub struct Witness {
    pub corners: [Vec3A; 4],
    pub count: usize,
    pub nearest: Vec3A,
}

/// About the nearest point to the origin of a convex set that holds `start`, or one within `enough`.
#[inline(always)]
pub fn nearest_witness(
    mut lowest: impl FnMut(Vec3A) -> Vec3A,
    start: Vec3A,
    enough: f32,
) -> Witness {
    /// Within 2% is near enough.
    const CONVERGED: f32 = 0.98;
    const MAX_STEPS: u32 = 30;
    let (mut simplex, mut squared) = (SimplexF32::point(start), start.length_squared());
    for _ in 0..MAX_STEPS {
        if squared <= enough * enough {
            break;
        }
        let corner = lowest(simplex.direction);
        if corner.dot(simplex.direction) > CONVERGED * squared {
            break;
        }
        let next = simplex.with(corner);
        let is_nearer = next.nearest.length_squared() < squared;
        if !is_nearer {
            break;
        }
        squared = next.nearest.length_squared();
        // A tetrahedron that holds the origin leaves only a point.
        if let (3, 1, [a, b, c]) = (simplex.count, next.count, simplex.corners)
            && squared <= enough * enough
        {
            return Witness { corners: [a, b, c, corner], count: 4, nearest: next.nearest };
        }
        simplex = next;
    }
    let [a, b, c] = simplex.corners;
    Witness { corners: [a, b, c, c], count: simplex.count, nearest: simplex.nearest }
}
