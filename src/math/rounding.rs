//! What the robot engine allows for rounding. `docs/architecture.md` derives each figure.

/// The most that one f32 operation is off, as a share of its result.
pub const UNIT: f32 = f32::EPSILON / 2.0;

/// Of a few operations on coordinates of one size, such as a dot product and a difference.
pub const FEW: f32 = 16.0 * UNIT;

/// Of one step of kinematics in the lanes, as a share of how far the chain reaches: 12 units for the
/// angle, 16 for its sine and versine, 12 for the joint's matrix, 9 for the product and 7 for the position.
pub const STEP: f32 = 56.0 * UNIT;

/// Steps that follow the kinematics: into the other body's frame, onto a ball or a piece, and the test.
pub const LAST_STEPS: f32 = 3.0;

/// Of the f64 that the lanes start from and that the exact engine works in, as a share of the largest
/// coordinate or angle. It is twice the tolerance's share.
pub const DOUBLE: f64 = 2e-14;

/// No slack is less, so that its square is a normal f32.
pub const FLOOR: f32 = 1e-15;

/// Stands for the size of a half-space: past every coordinate, with a square that fits an f32.
pub const VAST: f32 = 1e17;

/// No body may go farther, so that none gets past the end of what stands for a half-space.
pub const MAX_REACH: f32 = 1e16;

/// The rounding of the f64 that placed things about `origin`.
#[inline(always)]
pub fn far_rounding(origin: glam::DVec3) -> f32 {
    (DOUBLE * origin.abs().max_element()) as f32 + FLOOR
}
