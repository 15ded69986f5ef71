//! Primitives whose distance has a closed form: a half-space or a point with anything, and two
//! segments.

use super::{Form, NOTHING, Placed, Separation};
use crate::math::{greater, lesser};
use glam::{DVec2, DVec3, Vec3Swizzles};

impl Placed<'_> {
    #[inline(always)]
    pub fn closed_form(self, other: Self) -> Option<Separation> {
        Some(match (self.form, other.form) {
            (Form::HalfSpace, _) => Separation::from_plane(self.axes.z_axis, self.centre, &other),
            (_, Form::HalfSpace) => {
                Separation::from_plane(other.axes.z_axis, other.centre, &self).swapped()
            }
            (Form::Point, _) => from_point(self.centre, other),
            (_, Form::Point) => from_point(other.centre, self).swapped(),
            (Form::Segment, Form::Segment) => between_segments(self, other)?,
            _ => return None,
        })
    }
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
fn from_point(point: DVec3, Placed { form, half: &half, axes, centre }: Placed) -> Separation {
    if form == Form::Point {
        let step = centre - point;
        return stepping(point, step, step.length_squared());
    }
    let local = axes.transpose_mul_vec3(point - centre);
    if matches!(form, Form::Segment | Form::Box) {
        let step = local.max(-half).min(half) - local;
        return stepping(point, axes * step, step.length_squared());
    }
    // In the half-plane of (distance from the axis, height).
    let at = DVec2::new(local.xy().length(), local.z);
    let step = match form {
        Form::Cone => step_to_cone(at, half.x, half.z),
        _ => at.max(-half.xz()).min(half.xz()) - at,
    };
    let inwards = local.xy() * (step.x / greater(at.x, NOTHING));
    stepping(point, axes * inwards.extend(step.y), step.length_squared())
}

#[inline(always)]
fn step_to_cone(at: DVec2, radius: f64, half_length: f64) -> DVec2 {
    let from_rim = at - DVec2::new(radius, -half_length);
    let slant = DVec2::new(-radius, 2.0 * half_length);
    let (along, squared) = (from_rim.dot(slant), slant.length_squared());
    if from_rim.y <= 0.0 {
        -DVec2::new(greater(from_rim.x, 0.0), from_rim.y)
    } else if slant.perp_dot(from_rim) > 0.0 {
        DVec2::ZERO
    } else if along <= 0.0 {
        -from_rim
    } else if along >= squared {
        slant - from_rim
    } else {
        slant.perp() * (-slant.perp_dot(from_rim) / squared)
    }
}

/// Nothing for segments so near that the way between their nearest points would be imprecise.
#[inline(always)]
fn between_segments(a: Placed, b: Placed) -> Option<Separation> {
    let (half_a, half_b) = (a.half.z, b.half.z);
    let (axis_a, axis_b, between) = (a.axes.z_axis, b.axes.z_axis, b.centre - a.centre);
    let clamp = |along: f64, half: f64| lesser(greater(along, -half), half);
    let (square, cosine) = (axis_a.cross(axis_b), axis_a.dot(axis_b));
    let of_lines = between.cross(axis_b).dot(square) / (square.length_squared() + NOTHING);
    let on_b = clamp(clamp(of_lines, half_a) * cosine - between.dot(axis_b), half_b);
    let on_a = clamp(on_b * cosine + between.dot(axis_a), half_a);
    let step = between + axis_b * on_b - axis_a * on_a;
    let (squared, least) = (step.length_squared(), 0.01 * (half_a + half_b));
    (squared > least * least).then(|| stepping(a.centre + axis_a * on_a, step, squared))
}
