//! Queries of a scene.

use super::{BPA_NONE, bpa_cloud, bpa_contact, bpa_options, bpa_pose, bpa_scene, bpa_state};
use super::{
    check_limit, flow, guard_query, output, read_cloud, read_pose, required, timed_sweep,
    with_request,
};
use crate::ensure;
use crate::math::check_length;
use crate::scene::BodyContact;
use crate::shape::MAX_PARTS;
use libc::c_void;

/// Two bodies, the lesser id first. The contact is between their padded surfaces. With no pair to
/// report, both ids are BPA_NONE and the distance is INFINITY.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct bpa_pair {
    pub body_a: u32,
    pub body_b: u32,
    pub contact: bpa_contact,
}

impl bpa_pair {
    pub(super) fn failed() -> Self {
        Self { body_a: BPA_NONE, body_b: BPA_NONE, contact: bpa_contact::default() }
    }

    pub(super) fn of(found: Option<BodyContact>) -> Self {
        match found {
            Some(BodyContact { ids: [body_a, body_b], contact, .. }) => {
                Self { body_a, body_b, contact: contact.into() }
            }
            None => Self { contact: bpa_contact::out_of_reach(), ..Self::failed() },
        }
    }
}

/// BPA_HIT if any pair is within its margin. any may be NULL, which is faster.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_query(
    scene: *const bpa_scene,
    state: *const bpa_state,
    options: *const bpa_options,
    any: *mut bpa_pair,
) -> i32 {
    guard_query(|| unsafe {
        let any = output(any, bpa_pair::failed());
        with_request(scene, [state; 2], options, |scene, state, filter, sign| {
            let Some(any) = any else { return scene.hits(state, filter) };
            let found = scene.any_contact(state, filter, sign)?;
            *any = bpa_pair::of(found);
            Ok(found.is_some())
        })
    })
}

/// The pair with the least distance less paddings, which is what it reports, if that is within
/// limit. Margins play no part. BPA_HIT if it is 0 or less; without BPA_SIGNED it is then given as 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_distance(
    scene: *const bpa_scene,
    state: *const bpa_state,
    options: *const bpa_options,
    limit: f64,
    nearest: *mut bpa_pair,
) -> i32 {
    guard_query(|| unsafe {
        let nearest = required("nearest", output(nearest, bpa_pair::failed()))?;
        with_request(scene, [state; 2], options, |scene, state, filter, sign| {
            let found = scene.nearest(state, filter, check_limit(limit)?, sign)?;
            *nearest = bpa_pair::of(found);
            Ok(found.is_some_and(|found| found.is_hit))
        })
    })
}

/// Visits one contact, the nearest or with BPA_SIGNED the deepest, for each pair of bodies within
/// its margin. BPA_HIT if there was any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_pairs(
    scene: *const bpa_scene,
    state: *const bpa_state,
    options: *const bpa_options,
    visit: Option<unsafe extern "C" fn(user: *mut c_void, pair: *const bpa_pair) -> i32>,
    user: *mut c_void,
) -> i32 {
    guard_query(|| unsafe {
        let visit = required("visit", visit)?;
        with_request(scene, [state; 2], options, |scene, state, filter, sign| {
            scene.contacts(state, filter, sign, &mut |found| {
                flow(visit(user, &bpa_pair::of(Some(found))))
            })
        })
    })
}

/// bpa_sweep's proof for a scene, with joints moving in a straight line. Both states list the same
/// bodies and joints, in the same order. time and first may be NULL, which is faster. first gets
/// the nearest points at *time; with no time, it is some pair that hits, not always the earliest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_sweep(
    scene: *const bpa_scene,
    from: *const bpa_state,
    to: *const bpa_state,
    options: *const bpa_options,
    tolerance: f64,
    time: *mut f64,
    first: *mut bpa_pair,
) -> i32 {
    guard_query(|| unsafe {
        let (time, first) = (output(time, 0.0), output(first, bpa_pair::failed()));
        with_request(scene, [from, to], options, |scene, state, filter, _| {
            timed_sweep(tolerance, time, |work| {
                work.wants_contact = first.is_some();
                let stop = scene.sweep(state, filter, work)?;
                first
                    .into_iter()
                    .for_each(|first| *first = bpa_pair::of(stop.and_then(|stop| stop.1)));
                Ok(stop.map(|stop| stop.0))
            })
        })
    })
}

/// A self-filter. touched[i] says whether point i of the cloud at pose, with its radius, is within
/// margin of a padded body or inside one. Non-finite points, and all after a failure, get false, so
/// that no obstacle is filtered out by mistake. BPA_HIT if any touched. This call may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_mask_cloud(
    scene: *const bpa_scene,
    state: *const bpa_state,
    cloud: *const bpa_cloud,
    pose: *const bpa_pose,
    margin: f64,
    touched: *mut bool,
) -> i32 {
    // A count past the limit says nothing of the buffer's length.
    let count = unsafe { cloud.as_ref() }.map_or(0, |cloud| cloud.point_count);
    let touched = if touched.is_null() || count > MAX_PARTS {
        &mut []
    } else {
        unsafe {
            touched.write_bytes(0, count);
            std::slice::from_raw_parts_mut(touched, count)
        }
    };
    let status = guard_query(|| unsafe {
        let cloud = read_cloud(cloud)?;
        ensure!(touched.len() == count, Argument, "touched is NULL");
        let (pose, margin) = (read_pose("pose", pose)?, check_length("margin", margin)?);
        with_request(scene, [state; 2], std::ptr::null(), |scene, state, _, _| {
            scene.mask_cloud(state, (&cloud, &pose), margin, touched)
        })
    });
    if status < 0 {
        touched.fill(false);
    }
    status
}
