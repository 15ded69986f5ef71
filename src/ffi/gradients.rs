//! Contacts with the derivatives of their distances.

use super::{
    array, bpa_options, bpa_pair, bpa_scene, bpa_state, guard_query, output, required, with_request,
};
use crate::ensure;
use crate::scene::row_length;

/// For each pair of bodies within its margin, up to per_pair contacts, next to each other: the
/// nearest or deepest, then other local minima and the corners of a flat contact. Distances are
/// signed with or without BPA_SIGNED. BPA_HIT if there was any contact.
///
/// Row k is the derivative of pairs[k]'s distance by the state: one number for each listed joint
/// (mimics included, in their leader's), then six for each listed body (world translation, then world
/// rotation about its origin). pairs has room for capacity, and rows for capacity rows of
/// joint_count + 6 * body_count. An array of no length may be NULL.
///
/// *count is the number found. If that is over capacity the result is BPA_ERROR_LIMIT; after any
/// other failure it is 0. It is a query: it takes no lock and allocates nothing.
///
/// Contacts past a pair's first cost a further search. It finds up to 8 minima, and up to 8 corners of
/// each where the surfaces are within 10 degrees of flat on each other. A minimum is left out if
/// neither body stands out there, past the planes of a nearer one, by 2% of the smaller body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_gradients(
    scene: *const bpa_scene,
    state: *const bpa_state,
    options: *const bpa_options,
    per_pair: u32,
    pairs: *mut bpa_pair,
    rows: *mut f64,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    let (mut found, mut room, mut length) = (0, 0, 0);
    let status = guard_query(|| unsafe {
        let count = output(count, 0);
        room = array("pairs", pairs, capacity)?.len();
        let count = required("count", count)?;
        ensure!(per_pair > 0, Argument, "per_pair is 0; it must be 1 or more");
        with_request(scene, [state; 2], options, |scene, state, filter, _| {
            length = row_length(state.joints.len(), state.bodies.len());
            array("rows", rows, length.saturating_mul(capacity))?;
            scene.gradients(state, filter, per_pair as usize, &mut |contact, add_row| {
                if found < capacity {
                    pairs.add(found).write(bpa_pair::of(Some(contact)));
                    add_row(zeros(rows, found * length, length));
                }
                found += 1;
            })?;
            *count = found;
            ensure!(
                found <= capacity,
                Limit,
                "there are {found} contacts, and capacity is {capacity}"
            );
            Ok(found > 0)
        })
    });
    if status < 0 {
        (0..room).for_each(|place| unsafe { pairs.add(place).write(bpa_pair::failed()) });
        unsafe { zeros(rows, 0, found.min(capacity) * length) };
    }
    status
}

/// Clears a part of the caller's array, which may not be initialised, and lends it.
unsafe fn zeros<'a>(numbers: *mut f64, start: usize, length: usize) -> &'a mut [f64] {
    if length == 0 {
        return &mut [];
    }
    unsafe {
        numbers.add(start).write_bytes(0, length);
        std::slice::from_raw_parts_mut(numbers.add(start), length)
    }
}
