//! The moves after which a triangle meets a triangle or a box, by the axes that may part them.

use crate::convex::{Core, Form, Part};
use crate::math::{greater, lesser};
use crate::three;
use glam::DVec3;

/// Nine pairs of edges and up to four faces. One more, which is zero, fills the registers.
pub const AXES: usize = 14;

/// Below this squared sine between two triangles' planes, or within one's corner, the axes are too few.
const LEAST_SQUARED_SINE: f64 = 1e-8;

type PerAxis = [f64; AXES];

/// The parts meet after a move of the second that is between `low` and `high` along every axis.
pub struct Shadows {
    /// By coordinate. They have any length.
    axes: [PerAxis; 3],
    pub low: PerAxis,
    pub high: PerAxis,
}

impl Shadows {
    #[inline(always)]
    pub fn new(a: &Part, b: &Part) -> Option<Self> {
        match (&a.core, &b.core) {
            (Core::Triangle(a), Core::Triangle(b)) => {
                let (e, f) = (edges(a), edges(b));
                let normals = [askew(e[0], e[1])?, askew(f[0], f[1])?];
                askew(normals[0], normals[1])?;
                let axes = Self::with_axes(&e, &f, &normals);
                let spans = [axes.span(a, a[0]), axes.span(b, a[0])];
                Some(axes.between(spans))
            }
            (Core::Triangle(corners), Core::Posed { form: Form::Box, half, pose })
            | (Core::Posed { form: Form::Box, half, pose }, Core::Triangle(corners)) => {
                let (e, f) = (edges(corners), three!(i => pose.rotation.col(i)));
                let axes = Self::with_axes(&e, &f, &[e[0].cross(e[1]), f[0], f[1], f[2]]);
                let [x, y, z] = three!(i => axes.along(f[i] * half[i]));
                let reach: PerAxis = row(|axis| x[axis].abs() + y[axis].abs() + z[axis].abs());
                let mut spans =
                    [axes.span(corners, pose.position), [row(|axis| -reach[axis]), reach]];
                if matches!(b.core, Core::Triangle(_)) {
                    spans.reverse();
                }
                Some(axes.between(spans))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn with_axes(e: &[DVec3; 3], f: &[DVec3; 3], faces: &[DVec3]) -> Self {
        let (mut axes, crossed) = ([[0.0; AXES]; 3], three!(i => three!(j => e[i].cross(f[j]))));
        for (place, axis) in faces.iter().chain(crossed.as_flattened()).enumerate() {
            three!(i => axes[i][place] = axis[i]);
        }
        Self { axes, low: [0.0; AXES], high: [0.0; AXES] }
    }

    #[inline(always)]
    fn span(&self, corners: &[DVec3; 3], origin: DVec3) -> [PerAxis; 2] {
        let [p, q, r] = three!(i => self.along(corners[i] - origin));
        [row(|i| lesser(lesser(p[i], q[i]), r[i])), row(|i| greater(greater(p[i], q[i]), r[i]))]
    }

    #[inline(always)]
    fn between(self, [a, b]: [[PerAxis; 2]; 2]) -> Self {
        Self { low: row(|i| a[0][i] - b[1][i]), high: row(|i| a[1][i] - b[0][i]), ..self }
    }

    #[inline(always)]
    pub fn along(&self, vector: DVec3) -> PerAxis {
        let [x, y, z] = &self.axes;
        row(|i| x[i] * vector.x + y[i] * vector.y + z[i] * vector.z)
    }

    #[inline(always)]
    pub fn axis(&self, place: usize) -> DVec3 {
        DVec3::from_array(three!(i => self.axes[i][place]))
    }

    #[inline(always)]
    pub fn lengths(&self) -> PerAxis {
        row(|place| self.axis(place).length())
    }

    #[inline(always)]
    pub fn meet_after(&self, shift: DVec3) -> bool {
        (0..AXES).all(|i| (self.low[i]..=self.high[i]).contains(&self.axis(i).dot(shift)))
    }
}

#[inline(always)]
fn edges(corners: &[DVec3; 3]) -> [DVec3; 3] {
    three!(i => corners[(i + 1) % 3] - corners[i])
}

/// The cross product, unless the two are nearly parallel.
#[inline(always)]
fn askew(u: DVec3, v: DVec3) -> Option<DVec3> {
    let least = LEAST_SQUARED_SINE * u.length_squared() * v.length_squared();
    Some(u.cross(v)).filter(|cross| cross.length_squared() > least)
}

#[inline(always)]
fn row(value: impl Fn(usize) -> f64) -> PerAxis {
    let mut row = [0.0; AXES];
    for (axis, place) in row.iter_mut().enumerate() {
        *place = value(axis);
    }
    row
}
