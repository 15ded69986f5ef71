//! Proofs over all of a robot's states.

use super::{bpa_scene, guard_query, input};
use crate::math::check_length;

/// BPA_CLEAR proves that two links of one robot are more than margin apart at all joint values within
/// the limits, whatever their rule and paddings. BPA_HIT means that some values bring them within it,
/// or within five tolerances of that; or that nothing bounds them, as across a floating joint, a
/// slide with no limits, or a link whose own pose was stored. A joint that goes round more than twice
/// is taken to turn by itself, even if it is a mimic. If effort boxes of joint values settle nothing,
/// the result is BPA_ERROR_LIMIT. Each costs about a distance query. This call allocates.
/// Limits that leave no room count as none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_robot_may_touch(
    scene: *const bpa_scene,
    link_a: u32,
    link_b: u32,
    margin: f64,
    effort: usize,
) -> i32 {
    guard_query(|| {
        let scene = &unsafe { input("scene", scene)? }.scene;
        scene.may_touch([link_a, link_b], check_length("margin", margin)?, effort)
    })
}
