//! Many states or edges in one call.

use super::{
    array, bpa_options, bpa_scene, bpa_state, guard_query, input, with_options, with_state,
};
use crate::error::Result;
use crate::math::check_length;
use crate::query::Sweep;
use crate::scene::{Filter, Scene, State};

/// Checks that a state's arrays can hold `count` rows.
unsafe fn read_rows(name: &str, rows: *const bpa_state, count: usize) -> Result<bpa_state> {
    let rows = *unsafe { input(name, rows)? };
    unsafe {
        array("poses", rows.poses, rows.body_count.saturating_mul(count))?;
        array("values", rows.values, rows.joint_count.saturating_mul(count))?;
    }
    Ok(rows)
}

fn row(rows: &bpa_state, index: usize) -> bpa_state {
    bpa_state {
        poses: rows.poses.wrapping_add(index * rows.body_count),
        values: rows.values.wrapping_add(index * rows.joint_count),
        ..*rows
    }
}

/// `ends` holds one state's rows, or a motion's first and last. `check` is of the call's other
/// arguments, which are no row's fault and must be right even with no rows.
#[inline(always)]
unsafe fn batch<const ENDS: usize>(
    scene: *const bpa_scene,
    ends: [(&str, *const bpa_state); ENDS],
    options: *const bpa_options,
    (results, count): (*mut i8, usize),
    check: impl FnOnce() -> Result<()>,
    ask: impl Fn(&Scene, &State, &Filter) -> Result<bool>,
) -> i32 {
    let mut written = 0;
    let status = guard_query(|| unsafe {
        // No memory holds a row of results that `array` refuses.
        written = array("results", results, count)?.len();
        check()?;
        let (first, last) = (ends[0], ends[ENDS - 1]);
        let ends = [read_rows(first.0, first.1, count)?, read_rows(last.0, last.1, count)?];
        with_options(scene, options, |scene, guests, filter, _| {
            let mut any = false;
            for index in 0..count {
                let rows = ends.each_ref().map(|rows| row(rows, index));
                let is_hit = with_state([&rows[0], &rows[ENDS - 1]], guests, |state| {
                    ask(scene, state, filter)
                })
                .map_err(|error| error.within(format_args!("row {index}")))?;
                results.add(index).write(is_hit.into());
                any |= is_hit;
            }
            Ok(any)
        })
    });
    if status < 0 && written > 0 {
        unsafe { results.write_bytes(status as u8, written) };
    }
    status
}

/// bpa_scene_query for count states that list the same bodies and joints. states, which may not be
/// NULL, is one bpa_state: its values hold count rows of joint_count, and its poses count rows of
/// body_count. Each of the count results is what the single call gives, and the call's own is BPA_HIT
/// if any is. After an error, every result is its code, and the message names any row at fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_query_many(
    scene: *const bpa_scene,
    states: *const bpa_state,
    count: usize,
    options: *const bpa_options,
    results: *mut i8,
) -> i32 {
    unsafe { batch(scene, [("states", states)], options, (results, count), || Ok(()), Scene::hits) }
}

/// As bpa_scene_query_many, but bpa_scene_sweep from each row of from to the same row of to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_sweep_many(
    scene: *const bpa_scene,
    from: *const bpa_state,
    to: *const bpa_state,
    count: usize,
    options: *const bpa_options,
    tolerance: f64,
    results: *mut i8,
) -> i32 {
    let sweep = |scene: &Scene, state: &State, filter: &Filter| {
        Ok(scene.sweep(state, filter, &mut Sweep::new(tolerance)?)?.is_some())
    };
    let check = || check_length("tolerance", tolerance).map(drop);
    unsafe { batch(scene, [("from", from), ("to", to)], options, (results, count), check, sweep) }
}
