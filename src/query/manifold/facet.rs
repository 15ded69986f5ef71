//! The side of a convex part that faces one way, and the points at which two such sides overlap.

use super::survey::{FLAT_COSINE, FLAT_SINE};
use crate::convex::{Convex, Core, Form, Part, Placed, Separation};
use crate::math::{Direction, Pose, greater};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};
use std::f64::consts::FRAC_1_SQRT_2 as HALF_ROOT;

/// The directions in which corners are sought, 45 degrees apart.
pub const WAYS: usize = 8;
/// Even directions of a plane.
pub const COMPASS: [DVec2; WAYS] = [
    DVec2::X,
    DVec2::new(HALF_ROOT, HALF_ROOT),
    DVec2::Y,
    DVec2::new(-HALF_ROOT, HALF_ROOT),
    DVec2::NEG_X,
    DVec2::new(-HALF_ROOT, -HALF_ROOT),
    DVec2::NEG_Y,
    DVec2::new(HALF_ROOT, -HALF_ROOT),
];

/// Edges at a smaller sine to each other are parallel, and their ends are the corners.
const PARALLEL: f64 = 1e-6;

/// A point, a segment, a convex polygon or a plane, grown by a radius.
pub struct Facet {
    corners: ArrayVec<DVec3, WAYS>,
    /// Its unit normal, by the corners' order, and a point of it; if it lies flat to `way`.
    face: Option<(DVec3, DVec3)>,
    way: DVec3,
    radius: f64,
}

impl Facet {
    /// `way` has unit length. A round face is taken as eight points of its rim.
    pub fn new(part: &Part, way: DVec3) -> Self {
        let corners = match part.core {
            Core::Triangle(corners) => corners.into_iter().collect(),
            Core::Posed { form, half, pose } => {
                let mut corners = outline(form, half, pose.unrotate(way));
                corners.iter_mut().for_each(|corner| *corner = pose.apply(*corner));
                corners
            }
        };
        let mut facet = Self::of(corners, part.core.plane(), way, part.radius);
        let top = facet.corners.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        // Of a steep side, only the top corner or a flat edge can meet another.
        if let (None, Some(top)) = (facet.face, top) {
            facet.corners.retain(|it| (top - *it).dot(way) <= FLAT_SINE * top.distance(*it));
        }
        facet
    }

    /// Takes points in order round a side. Of those within `spacing` of each other, the farthest along
    /// `way` stays.
    pub fn through(points: [DVec3; WAYS], way: DVec3, spacing: f64) -> Self {
        let mut corners = ArrayVec::<DVec3, WAYS>::new();
        for point in points {
            match corners.iter_mut().find(|it| it.distance_squared(point) < spacing * spacing) {
                Some(near) if (point - *near).dot(way) > 0.0 => *near = point,
                Some(_) => {}
                None => corners.push(point),
            }
        }
        Self::of(corners, None, way, 0.0)
    }

    fn of(
        corners: ArrayVec<DVec3, WAYS>,
        plane: Option<(DVec3, DVec3)>,
        way: DVec3,
        radius: f64,
    ) -> Self {
        let face = match corners[..] {
            [a, b, c, ..] => (b - a).cross(c - a).direction().map(|normal| (normal, a)),
            _ => plane,
        };
        let face = face.filter(|(normal, _)| normal.dot(way).abs() >= FLAT_COSINE);
        Self { corners, face, way, radius }
    }

    /// Unless it has no face that lies flat.
    pub fn normal(&self) -> Option<DVec3> {
        self.face.map(|(normal, _)| normal)
    }

    /// How far it goes along a direction of any length. It must not be a plane.
    pub fn height(&self, direction: DVec3) -> f64 {
        let heights = self.corners.iter().map(|corner| corner.dot(direction));
        heights.fold(f64::NEG_INFINITY, greater) + self.radius * direction.length()
    }

    /// The corners to grow by the radius. A tilted capsule's raised end would land inside its own side,
    /// so it is moved to land where that side ends.
    fn tips(&self) -> impl Iterator<Item = DVec3> {
        self.corners.iter().map(|&tip| match self.corners[..] {
            [a, b] if (a + b - 2.0 * tip).dot(self.way) > 0.0 => {
                let sideways = self.way.reject_from(b - a).direction().unwrap_or_default();
                tip + (sideways - self.way) * self.radius
            }
            _ => tip,
        })
    }

    fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let (corners, count) = (&self.corners, self.corners.len());
        let next = move |i: usize| corners[if i + 1 == count { 0 } else { i + 1 }];
        (0..if count > 2 { count } else { count / 2 })
            .map(move |i| (corners[i], next(i) - corners[i]))
    }

    /// Visits each corner of one that is over the other, and each crossing of their edges.
    pub fn meet(&self, other: &Self, slack: f64, visit: &mut dyn FnMut(Separation)) {
        let mut visit = |cores: Separation| {
            if cores.normal.dot(self.way) >= FLAT_COSINE {
                visit(cores.grown(self.radius, other.radius));
            }
        };
        // A flat face meets what has none at that one's corners and edges, not at its own.
        if self.face.is_some() || other.face.is_none() {
            other.tips().for_each(|corner| self.under(corner, slack, &mut visit));
        }
        if other.face.is_some() || self.face.is_none() {
            for corner in self.tips() {
                other.under(corner, slack, &mut |cores| visit(cores.swapped()));
            }
        }
        for (start, edge) in self.edges() {
            for (other_start, other_edge) in other.edges() {
                let (normal, between) = (edge.cross(other_edge), other_start - start);
                let squared = normal.length_squared();
                let least =
                    PARALLEL * PARALLEL * edge.length_squared() * other_edge.length_squared();
                let shares = [other_edge, edge].map(|it| between.cross(it).dot(normal) / squared);
                if squared > least && shares.iter().all(|share| (0.0..=1.0).contains(share)) {
                    visit(self.along(normal.normalize(), start + edge * shares[0], other_start));
                }
            }
        }
    }

    /// Visits where a point is over the face, or if that is not flat, over an edge or a lone corner.
    fn under(&self, point: DVec3, slack: f64, visit: &mut dyn FnMut(Separation)) {
        let towards = |foot: DVec3| {
            let (normal, length) = (point - foot).normalize_and_length();
            self.along(if length > slack { normal } else { self.way }, foot, point)
        };
        if let Some((normal, origin)) = self.face {
            let is_within = |(start, edge): (DVec3, DVec3)| {
                edge.cross(point - start).dot(normal) >= -slack * edge.length()
            };
            if self.edges().all(is_within) {
                visit(self.along(normal, point - normal * (point - origin).dot(normal), point));
            }
        } else if let [corner] = self.corners[..] {
            visit(towards(corner));
        } else {
            for (start, edge) in self.edges() {
                let (way, length) = edge.normalize_and_length();
                let share = (point - start).dot(way);
                if (-slack..=length + slack).contains(&share) {
                    visit(towards(start + way * share));
                }
            }
        }
    }

    /// From a point of this to the level of another, with `normal` turned outwards.
    fn along(&self, normal: DVec3, point_a: DVec3, other: DVec3) -> Separation {
        let normal = normal * normal.dot(self.way).signum();
        let distance = (other - point_a).dot(normal);
        Separation { lower: distance, distance, point_a, normal }
    }
}

/// The corners of a form's side towards `way`, in its own frame.
fn outline(form: Form, half: DVec3, way: DVec3) -> ArrayVec<DVec3, WAYS> {
    let rim = |towards: DVec2, z: f64| (towards * half.x).extend(z);
    let cap = || COMPASS.into_iter().map(|it| rim(it, half.z.copysign(way.z))).collect();
    let line = |top: DVec2, bottom| [rim(top, half.z), rim(bottom, -half.z)].into_iter().collect();
    let outwards = way.truncate().direction().unwrap_or_default();
    match form {
        Form::HalfSpace => ArrayVec::new(),
        Form::Segment => line(DVec2::ZERO, DVec2::ZERO),
        Form::Box => {
            let axis = way.abs().max_position();
            let [out, a, b] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * half);
            [a + b, b - a, -a - b, a - b]
                .into_iter()
                .map(|it| it + out * way[axis].signum())
                .collect()
        }
        Form::Cylinder if way.z.abs() >= FLAT_COSINE => cap(),
        Form::Cylinder => line(outwards, outwards),
        Form::Cone if -way.z >= FLAT_COSINE => cap(),
        Form::Cone => line(DVec2::ZERO, outwards),
        _ => ArrayVec::from_iter([Placed::new(form, &half, &Pose::IDENTITY).support(way)]),
    }
}
