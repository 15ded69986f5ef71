//! The width of a section through a hollow or an opening, by its chords.

use glam::DVec3;
use std::f64::consts::PI;

/// With this many directions, the least chord of a round section is found to 2%.
pub const CHORDS: usize = 8;
/// Steps towards the middle of a section: one for each axis.
const CENTRING_STEPS: usize = 2;

/// Their directions, in a section that is square to `normal`.
pub fn chords(normal: DVec3) -> [DVec3; CHORDS] {
    let (u, v) = normal.any_orthonormal_pair();
    std::array::from_fn(|chord| {
        // Turned a little, so that no chord runs along a seam or an axis.
        let (sine, cosine) = (0.1 + PI * chord as f64 / CHORDS as f64).sin_cos();
        u * cosine + v * sine
    })
}

/// The least chord through the middle of the section around `start`. `reach` gives the distance to
/// its edge from a point along a direction.
pub fn section_width(
    mut start: DVec3,
    chords: &[DVec3; CHORDS],
    reach: impl Fn(DVec3, DVec3) -> Option<f64>,
) -> Option<f64> {
    let mut width = None;
    for _ in 0..=CENTRING_STEPS {
        let (mut least, mut to_middle) = (f64::INFINITY, DVec3::ZERO);
        for &way in chords {
            let Some((ahead, behind)) = reach(start, way).zip(reach(start, -way)) else { continue };
            least = least.min(ahead + behind);
            if 0.5 * (ahead - behind).abs() > to_middle.length() {
                to_middle = way * (0.5 * (ahead - behind));
            }
        }
        if least.is_finite() {
            width = Some(least.max(width.unwrap_or(0.0)));
        }
        // So near the middle, a round section's chord is within 2% of its diameter.
        if to_middle.length() < 0.1 * least {
            break;
        }
        start += to_middle;
    }
    width
}
