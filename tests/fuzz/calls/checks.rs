//! What several calls promise.

use super::Caller;
use super::arguments::{Options, State};
use bpa::ffi::*;
use std::ffi::{CStr, c_void};

/// Above the header's tolerance for all that tame numbers can make.
pub const SLACK: f64 = 1e-4;

#[track_caller]
pub fn failed(status: i32) -> bool {
    let message = unsafe { CStr::from_ptr(bpa_last_error()) };
    assert!((BPA_ERROR_LIMIT..=BPA_HIT).contains(&status), "{status}: {message:?}");
    assert!(status >= 0 || !message.is_empty());
    status < 0
}

#[track_caller]
pub fn check_distance(status: i32, contact: &bpa_contact) {
    let vectors = [contact.point_a, contact.point_b, contact.normal];
    assert!(vectors.as_flattened().iter().all(|value| value.is_finite()), "{contact:?}");
    let length = glam::DVec3::from(contact.normal).length();
    let has_normal = !failed(status) && contact.distance.is_finite();
    assert!(!has_normal || (length - 1.0).abs() < 1e-6, "{contact:?}");
    let fits = match status {
        _ if failed(status) => contact.distance == 0.0,
        BPA_HIT => contact.distance <= 0.0,
        _ => contact.distance > 0.0,
    };
    assert!(fits, "{status}: {contact:?}");
}

#[track_caller]
pub fn check_contact(contact: &bpa_contact) {
    check_distance(i32::from(contact.distance <= 0.0), contact);
}

#[track_caller]
pub fn check_sweep(status: i32, time: f64, at_start: i32) {
    assert!((0.0..=1.0).contains(&time), "{time}");
    assert!(status != BPA_CLEAR || time == 1.0);
    let stops_at_once = status == BPA_HIT && time == 0.0;
    assert!(failed(status) || at_start != BPA_HIT || stops_at_once, "{status} at {time}");
}

/// All zeros for NULL.
pub fn describe(tree: *const bpa_tree) -> bpa_info {
    let mut info = bpa_info { size: size_of::<bpa_info>() as u32, ..bpa_info::default() };
    assert_eq!(failed(unsafe { bpa_tree_info(tree, &mut info) }), tree.is_null());
    info
}

/// From a point to a tree, and negative inside it.
pub fn signed_distance(tree: *const bpa_tree, pose: &bpa_pose, point: [f64; 3]) -> f64 {
    let (mut probe, mut contact) = (std::ptr::null_mut(), bpa_contact::default());
    let at = bpa_pose { position: point, ..super::arguments::ORIGIN };
    unsafe {
        assert_eq!(bpa_build_sphere(0.0, &mut probe), BPA_OK);
        let status = bpa_distance(tree, pose, probe, &at, f64::INFINITY, BPA_SIGNED, &mut contact);
        if failed(status) {
            // Half-spaces that face each other can leave no way out, and the distance is then 0.
            let info = describe(tree);
            assert!(status == BPA_ERROR_LIMIT && info.shapes > 1 && info.max[0].is_infinite());
            assert_eq!(bpa_query(tree, pose, probe, &at, 0.0), BPA_HIT);
        }
        bpa_free(probe);
    }
    contact.distance
}

unsafe extern "C" fn keep<T: Copy>(list: *mut c_void, item: *const T) -> i32 {
    unsafe { (*list.cast::<Vec<T>>()).push(*item) };
    0
}

type Visit<T> = Option<unsafe extern "C" fn(*mut c_void, *const T) -> i32>;

/// The status of a call that visits, and all that it visited.
pub fn visited<T: Copy>(call: impl FnOnce(Visit<T>, *mut c_void) -> i32) -> (i32, Vec<T>) {
    let mut found = Vec::<T>::new();
    let status = call(Some(keep), (&raw mut found).cast());
    assert!(failed(status) || (status == BPA_HIT) != found.is_empty());
    (status, found)
}

impl Caller<'_> {
    pub fn pairs(&self, state: &State, options: &bpa_options) -> (i32, Vec<bpa_pair>) {
        visited(|visit, list| unsafe {
            bpa_scene_pairs(self.scene, &state.view(), options, visit, list)
        })
    }

    /// No pair may be well within its margin, in a state that some call has called clear.
    #[track_caller]
    pub fn check_clear(&self, state: &State, options: &Options) {
        if !self.is_tame {
            return;
        }
        let signed = bpa_options { flags: options.raw.flags | BPA_SIGNED, ..options.raw };
        for pair in self.pairs(state, &signed).1 {
            let margin = match self.pair_margins.get(&[pair.body_a, pair.body_b]) {
                // The depth that is given may be more than the least.
                Some(&own) if own < 0.0 => continue,
                Some(&own) => own,
                None => signed.margin.min(signed.self_margin),
            };
            assert!(pair.contact.distance > margin - SLACK, "clear, yet {pair:?} in {state:?}");
        }
    }
}
