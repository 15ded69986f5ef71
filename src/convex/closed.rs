//! Pairs whose distance has a closed form: a half-space and anything, a sphere and a primitive, and
//! two capsules.

use super::{Core, Form, NOTHING, Part, Separation};
use crate::math::{Pose, greater, lesser};
use glam::{DVec2, DVec3, Vec3Swizzles};

impl Part {
    /// How the two parts lie, radii included, if no iteration is needed.
    #[inline(always)]
    pub fn closed_form(&self, other: &Self) -> Option<Separation> {
        use Core::Posed;
        let cores = match (&self.core, &other.core) {
            (Posed { form: Form::HalfSpace, pose, .. }, b) => {
                Separation::from_plane(pose.rotation.z_axis, pose.position, b)
            }
            (a, Posed { form: Form::HalfSpace, pose, .. }) => {
                Separation::from_plane(pose.rotation.z_axis, pose.position, a).swapped()
            }
            (Posed { form: Form::Point, pose: point, .. }, Posed { form, half, pose }) => {
                from_point(point.position, *form, *half, pose)
            }
            (Posed { form, half, pose }, Posed { form: Form::Point, pose: point, .. }) => {
                from_point(point.position, *form, *half, pose).swapped()
            }
            (
                Posed { form: Form::Segment, half: half_a, pose: a },
                Posed { form: Form::Segment, half: half_b, pose: b },
            ) => between_segments(a, half_a.z, b, half_b.z)?,
            _ => return None,
        };
        Some(cores.grown(self.radius, other.radius))
    }
}

/// From `point` by `step`, which has the length `distance`.
#[inline(always)]
fn stepping(point: DVec3, step: DVec3, distance: f64) -> Separation {
    let normal = step * if distance > NOTHING { 1.0 / distance } else { 0.0 };
    Separation { lower: distance, distance, point_a: point, normal }
}

#[inline(always)]
fn from_point(point: DVec3, form: Form, half: DVec3, pose: &Pose) -> Separation {
    if form == Form::Point {
        let step = pose.position - point;
        return stepping(point, step, step.length());
    }
    let local = pose.unapply(point);
    if matches!(form, Form::Segment | Form::Box) {
        let step = local.max(-half).min(half) - local;
        return stepping(point, pose.rotation * step, step.length());
    }
    // In the half-plane of (distance from the axis, height).
    let at = DVec2::new(local.xy().length(), local.z);
    let step = match form {
        Form::Cone => step_to_cone(at, half.x, half.z),
        _ => at.max(-half.xz()).min(half.xz()) - at,
    };
    let inwards = local.xy() * (step.x / greater(at.x, NOTHING));
    stepping(point, pose.rotation * inwards.extend(step.y), step.length())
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
fn between_segments(a: &Pose, half_a: f64, b: &Pose, half_b: f64) -> Option<Separation> {
    let (axis_a, axis_b, between) = (a.rotation.z_axis, b.rotation.z_axis, b.position - a.position);
    let clamp = |along: f64, half: f64| lesser(greater(along, -half), half);
    let (square, cosine) = (axis_a.cross(axis_b), axis_a.dot(axis_b));
    let of_lines = between.cross(axis_b).dot(square) / (square.length_squared() + NOTHING);
    let on_b = clamp(clamp(of_lines, half_a) * cosine - between.dot(axis_b), half_b);
    let on_a = clamp(on_b * cosine + between.dot(axis_a), half_a);
    let step = between + axis_b * on_b - axis_a * on_a;
    let distance = step.length();
    (distance > 0.01 * (half_a + half_b))
        .then(|| stepping(a.position + axis_a * on_a, step, distance))
}
