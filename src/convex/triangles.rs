//! A quick proof that two triangles cross (Guigue and Devillers, 2003). The descent leaves few
//! pairs that do not.

use crate::three;
use glam::DVec3;

/// False means nothing: triangles that only touch, or nearly share a plane, are left in doubt.
#[inline(always)]
pub fn surely_cross(a: &[DVec3; 3], b: &[DVec3; 3]) -> bool {
    let spread = |[p, q, r]: &[DVec3; 3]| (q - p).abs() + (r - p).abs();
    let size = (spread(a) + spread(b) + (b[0] - a[0]).abs()).element_sum();
    // More than the rounding of any volume below.
    let doubt = 4e-15 * size * size * size + 1e-280;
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
