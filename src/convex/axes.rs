//! Short cuts to a yes or no for a triangle or two boxes. What they leave in doubt goes to GJK.

use super::simplex::face_normal;
use super::{Core, Form, NOTHING, UNDERFLOW};
use crate::math::{Pose, greater, lesser};
use crate::three;
use glam::{DVec3, Vec3Swizzles};

/// Whether the cores are within `threshold`, if that is quick to prove.
#[inline(always)]
pub fn quickly_within(a: &Core, b: &Core, threshold: f64) -> Option<bool> {
    let (corners, other) = match (a, b) {
        (Core::Triangle(corners), other) | (other, Core::Triangle(corners)) => (corners, other),
        (
            Core::Posed { form: Form::Box, half, pose },
            Core::Posed { form: Form::Box, half: size, pose: place },
        ) => {
            return near_boxes([*half, *size], &pose.relative(place), threshold);
        }
        _ => return None,
    };
    match other {
        Core::Triangle(others) => surely_cross(corners, others).then_some(true),
        Core::Posed { form: Form::Box, half, pose } => {
            near_box(three!(i => pose.unapply(corners[i])), *half, threshold)
        }
        Core::Posed { form: Form::Cylinder, half, pose } => {
            near_cylinder(three!(i => pose.unapply(corners[i])), *half, threshold)
        }
        Core::Posed { .. } => None,
    }
}

/// The thirteen separating axes (Akenine-Möller, 2001). They leave in doubt only a gap that is about
/// `threshold` or less.
#[inline(always)]
fn near_box(corners: [DVec3; 3], half: DVec3, threshold: f64) -> Option<bool> {
    let [p, q, r] = corners;
    let (mut is_apart, mut is_clear) = (false, false);
    // `length` is no less than that of the axes.
    let mut note = |gap: f64, length: f64| {
        is_apart |= gap > 0.0;
        is_clear |= gap > threshold * length + UNDERFLOW;
    };
    note((p.min(q).min(r).max(-p.max(q).max(r)) - half).max_element(), 1.0);
    for [start, end, opposite] in [[p, q, r], [q, r, p], [r, p, q]] {
        // The three components are along the edge crossed with each axis of the box.
        let (edge, size) = (end - start, (end - start).abs());
        let (one, other) = (start.cross(edge), opposite.cross(edge));
        let reach = half.yzx() * size.zxy() + half.zxy() * size.yzx();
        note((one.min(other).max(-one.max(other)) - reach).max_element(), size.element_sum());
    }
    let normal = face_normal(q - p, r - p);
    let heights = DVec3::from(three!(i => corners[i].dot(normal)));
    let gap = greater(heights.min_element(), -heights.max_element()) - normal.abs().dot(half);
    note(gap, normal.abs().element_sum());
    (is_clear | !is_apart).then_some(!is_clear)
}

/// Likewise the fifteen axes of two boxes, the second at `placement` (Gottschalk, Lin and Manocha, 1996).
#[inline(always)]
fn near_boxes([half, size]: [DVec3; 2], placement: &Pose, threshold: f64) -> Option<bool> {
    let (Pose { rotation, position }, spans) = (placement, placement.rotation.abs());
    let by_own = position.abs() - half - spans * size;
    let by_other = placement.unrotate(*position).abs() - size - spans.transpose_mul_vec3(half);
    let crossed = three!(i => {
        let (span, next, last) = (spans.col(i), (i + 1) % 3, (i + 2) % 3);
        let reach = half.yzx() * span.zxy() + half.zxy() * span.yzx() + spans.col(last) * size[next] + spans.col(next) * size[last];
        position.cross(rotation.col(i)).abs() - reach
    });
    let gap = by_own.max(by_other).max(crossed[0]).max(crossed[1]).max(crossed[2]).max_element();
    ((gap > threshold) | (gap <= 0.0)).then_some(gap <= 0.0)
}

/// Between the planes of the caps, an edge's point nearest to the axis is either in the cylinder or
/// shows a plane that is likely to separate.
#[inline(always)]
fn near_cylinder(corners: [DVec3; 3], half: DVec3, threshold: f64) -> Option<bool> {
    let (mut is_hit, mut is_clear) = (false, false);
    for i in 0..3 {
        let (start, edge) = (corners[i], corners[(i + 1) % 3] - corners[i]);
        let nearest = -start.xy().dot(edge.xy()) / (edge.xy().length_squared() + UNDERFLOW);
        let per_height = 1.0 / (edge.z + NOTHING.copysign(edge.z));
        let (middle, span) = (-start.z * per_height, half.z * per_height.abs());
        let clipped = lesser(greater(nearest, middle - span), middle + span);
        let share = lesser(greater(clipped, 0.0), 1.0);
        let point = start + edge * share;
        is_hit |= (point.xy().length_squared() <= half.x * half.x)
            & (point.z.abs() <= half.z + threshold);
        // At a cap, the plane leans to hold the edge.
        let lean = -point.xy().dot(edge.xy()) * per_height;
        let normal =
            point.xy().extend(lean * f64::from(u8::from((share == clipped) & (share != nearest))));
        let least = DVec3::from(three!(j => corners[j].dot(normal))).min_element();
        let gap = least - half.x * normal.xy().length() - half.z * normal.z.abs();
        is_clear |= (gap > threshold * normal.abs().element_sum())
            & (normal.xy().length_squared() > UNDERFLOW);
    }
    (is_hit | is_clear).then_some(is_hit)
}

/// Guigue and Devillers, 2003. False means nothing: triangles that only touch, or nearly share a plane, are left in doubt.
#[inline(always)]
fn surely_cross(a: &[DVec3; 3], b: &[DVec3; 3]) -> bool {
    let spread = |[p, q, r]: &[DVec3; 3]| (q - p).abs() + (r - p).abs();
    let size = (spread(a) + spread(b) + (b[0] - a[0]).abs()).element_sum();
    // More than the rounding of any volume below.
    let doubt = 4e-15 * size * size * size + UNDERFLOW;
    let (Some(lone_a), Some(lone_b)) = (lone_corner(a, b, doubt), lone_corner(b, a, doubt)) else {
        return false;
    };
    // Each triangle meets the planes' common line between the two edges from its lone corner. The
    // volume of an edge of each tells which of them meets the line first.
    let (tip_a, tip_b) = (a[lone_a], b[lone_b]);
    let moments = [1, 2].map(|i| (a[(lone_a + i) % 3] - tip_a).cross(tip_b - tip_a));
    let edges = [1, 2].map(|i| b[(lone_b + i) % 3] - tip_b);
    let (mut is_before, mut is_after) = (false, false);
    for moment in moments {
        for edge in edges {
            is_before |= moment.dot(edge) > doubt;
            is_after |= moment.dot(edge) < -doubt;
        }
    }
    is_before & is_after
}

/// The corner that is alone on its side of the plane of a triangle, if every side is sure.
#[inline(always)]
fn lone_corner(corners: &[DVec3; 3], [p, q, r]: &[DVec3; 3], doubt: f64) -> Option<usize> {
    let normal = (q - p).cross(r - p);
    let heights = three!(i => normal.dot(corners[i] - p));
    let [a, b, c] = three!(i => heights[i] > 0.0);
    let is_sure = DVec3::from(heights).abs().min_element() > doubt;
    (is_sure & ((a != b) | (a != c))).then_some(usize::from(a == c) + 2 * usize::from(a == b))
}
