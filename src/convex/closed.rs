//! Primitives whose distance has a closed form: a half-space with anything, a point with anything but
//! an ellipsoid, and two segments.

use super::{Form, NOTHING, Placed, Separation};
use crate::math::{greater, lesser};
use glam::{DVec2, DVec3};
use std::ops::{Add, Div, Mul, Neg};

impl Placed<'_> {
    #[inline(always)]
    pub fn closed_form(self, other: Self) -> Option<Separation> {
        Some(match (self.form, other.form) {
            (Form::HalfSpace, _) => Separation::from_plane(self.axes.z_axis, self.centre, &other),
            (_, Form::HalfSpace) => {
                Separation::from_plane(other.axes.z_axis, other.centre, &self).swapped()
            }
            (Form::Point, form) if has_nearest_point(form) => from_point(self.centre, other),
            (form, Form::Point) if has_nearest_point(form) => {
                from_point(other.centre, self).swapped()
            }
            (Form::Segment, Form::Segment) => between_segments(self, other)?,
            _ => return None,
        })
    }
}

/// Whether `step_to` knows the form.
#[inline(always)]
pub(super) fn has_nearest_point(form: Form) -> bool {
    matches!(form, Form::Point | Form::Segment | Form::Box | Form::Cylinder | Form::Cone)
}

/// From `point` by `step`, whose length squared is `squared`. The root and the quotient do not
/// wait for each other.
#[inline(always)]
fn stepping(point: DVec3, step: DVec3, squared: f64) -> Separation {
    let distance = squared.sqrt();
    let normal = step * if squared > NOTHING * NOTHING { distance * (1.0 / squared) } else { 0.0 };
    Separation { lower: distance, distance, point_a: point, normal }
}

#[inline(always)]
fn from_point(point: DVec3, other: Placed) -> Separation {
    let (step, squared) = step_and_square(point, other);
    stepping(point, step, squared)
}

/// From `point` to the nearest point of a core.
#[inline(always)]
pub(super) fn step_to(point: DVec3, core: Placed) -> DVec3 {
    step_and_square(point, core).0
}

/// The squared length is known before the step is turned to the world's axes.
#[inline(always)]
fn step_and_square(
    point: DVec3,
    Placed { form, half: &half, axes, centre }: Placed,
) -> (DVec3, f64) {
    if form == Form::Point {
        let step = centre - point;
        return (step, step.length_squared());
    }
    let offset = point - centre;
    if form == Form::Box {
        let local = axes.transpose_mul_vec3(offset);
        let step = local.max(-half).min(half) - local;
        return (axes * step, step.length_squared());
    }
    let (axis, height) = (axes.z_axis, offset.dot(axes.z_axis));
    // Unlike a difference, a cross product is square to the axis however short it is.
    let around = offset.cross(axis);
    let outwards = axis.cross(around);
    if form == Form::Segment {
        let step = axis * (clamp(height, half.z) - height) - outwards;
        return (step, step.length_squared());
    }
    // In the half-plane of (distance from the axis, height).
    let at = DVec2::new(outwards.length(), height);
    let step = match form {
        Form::Cone => step_to_cone(at, half.x, half.z),
        _ => DVec2::new(lesser(half.x, at.x) - at.x, clamp(height, half.z) - height),
    };
    let inwards = outwards * (step.x / greater(at.x, NOTHING));
    (inwards + axis * step.y, step.length_squared())
}

/// f32 or f64.
pub(super) trait Real:
    Copy
    + PartialOrd
    + Neg<Output = Self>
    + Add<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + From<f32>
{
}
impl Real for f32 {}
impl Real for f64 {}

#[inline(always)]
fn clamp<T: Real>(along: T, half: T) -> T {
    let above = if along > -half { along } else { -half };
    if above < half { above } else { half }
}

#[inline(always)]
fn step_to_cone(at: DVec2, radius: f64, half_length: f64) -> DVec2 {
    let from_rim = at - DVec2::new(radius, -half_length);
    // Taken from the rim, a short step to the tip would be rounded to a wrong direction.
    let from_tip = at - DVec2::new(0.0, half_length);
    let slant = DVec2::new(-radius, 2.0 * half_length);
    let (along, squared) = (from_rim.dot(slant), slant.length_squared());
    if from_rim.y <= 0.0 {
        -DVec2::new(greater(from_rim.x, 0.0), from_rim.y)
    } else if slant.perp_dot(from_rim) > 0.0 {
        DVec2::ZERO
    } else if along <= 0.0 {
        -from_rim
    } else if from_tip.dot(slant) >= 0.0 {
        -from_tip
    } else {
        slant.perp() * (-slant.perp_dot(from_rim) / squared)
    }
}

/// How far along each of two segments its nearest point is. The first's line is nearest to the other's
/// at `over / under`, and the second's middle is so far `along` each.
#[inline(always)]
pub(super) fn nearest_on_segments<T: Real>(
    [over, under]: [T; 2],
    cosine: T,
    along: [T; 2],
    halves: [T; 2],
) -> [T; 2] {
    // Only one product waits for the quotient.
    let across = clamp(over, halves[0] * under) * cosine * (T::from(1.0) / under);
    let on_b = clamp(across + -along[1], halves[1]);
    [clamp(on_b * cosine + along[0], halves[0]), on_b]
}

/// Nothing for segments so near that the way between their nearest points would be imprecise.
#[inline(always)]
fn between_segments(a: Placed, b: Placed) -> Option<Separation> {
    let (half_a, half_b) = (a.half.z, b.half.z);
    let (axis_a, axis_b, between) = (a.axes.z_axis, b.axes.z_axis, b.centre - a.centre);
    let (cosine, along) = (axis_a.dot(axis_b), [between.dot(axis_a), between.dot(axis_b)]);
    let sine_squared = 1.0 - cosine * cosine;
    let of_lines = if sine_squared > 1e-3 {
        [along[0] - cosine * along[1], sine_squared]
    } else {
        // Nearly parallel, only the cross product keeps its precision.
        let square = axis_a.cross(axis_b);
        [between.cross(axis_b).dot(square), square.length_squared() + NOTHING]
    };
    let [on_a, on_b] = nearest_on_segments(of_lines, cosine, along, [half_a, half_b]);
    let step = between + axis_b * on_b - axis_a * on_a;
    // A much shorter step is a difference of long vectors, and gives a poor normal.
    let (squared, least) = (step.length_squared(), 0.01 * (half_a + half_b));
    (squared > least * least).then_some(stepping(a.centre + axis_a * on_a, step, squared))
}
