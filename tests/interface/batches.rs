//! A batch answers as the single calls do, and one that fails leaves no result clear.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use crate::arm::{Arm, rows};
use crate::errors::assert_refused;
use crate::library::*;

/// No call writes this.
const UNWRITTEN: i8 = 77;

/// The status and the results of a call, which must write no more than `count`.
#[track_caller]
fn answers(count: usize, call: impl FnOnce(*mut i8) -> i32) -> (i32, Vec<i8>) {
    let mut results = vec![UNWRITTEN; count + 1];
    let status = call(results.as_mut_ptr());
    assert_eq!(results.pop(), Some(UNWRITTEN));
    (status, results)
}

fn one_by_one(count: usize, call: impl Fn(usize) -> i32) -> (i32, Vec<i8>) {
    let results: Vec<i8> = (0..count).map(|row| checked(call(row)).into()).collect();
    (results.contains(&1).into(), results)
}

unsafe extern "C" fn is_odd(_: *mut c_void, a: u32, b: u32) -> bool {
    (a ^ b) & 1 == 1
}

#[test]
fn results_are_those_of_single_calls() {
    let (arm, held, mut random) = (Arm::new(c""), Tree::sphere(0.1), fastrand::Rng::with_seed(1));
    let (scene, bodies) = (arm.scene.0, [arm.post, arm.link("base")]);
    let offset = at(0.3, 0.0, 0.0);
    let guest = bpa_guest { tree: held.0, offset, parent: arm.link("tool"), flags: 0 };
    let all_options = [
        options(),
        bpa_options { margin: 0.2, self_margin: 0.05, ..options() },
        bpa_options { flags: BPA_NO_SELF, guests: &guest, guest_count: 1, ..options() },
        bpa_options { skip: Some(is_odd), ..options() },
    ];
    let mut seen = [[0; 2]; 2];
    // The counts lie on both sides of the widths of SIMD registers.
    for count in [0, 1, 2, 7, 8, 9, 15, 16, 17, 50] {
        for (joints, posed) in [(3, 0), (2, 0), (0, 1), (3, 2), (0, 0)] {
            let from: Vec<_> = (0..count * joints).map(|_| 6.0 * random.f64() - 3.0).collect();
            let to = from.iter().map(|value| value + random.f64() - 0.5).collect();
            let values: [Vec<_>; 2] = [from, to];
            let poses: [Vec<_>; 2] = [(); 2]
                .map(|()| (0..count * posed).map(|_| random_pose(&mut random, 0.8)).collect());
            let row = |end: usize, row: usize| bpa_state {
                bodies: bodies.as_ptr(),
                poses: poses[end][row * posed..].as_ptr(),
                body_count: posed,
                ..rows(&arm.joints[..joints], &values[end][row * joints..])
            };
            let (from, to) = (&row(0, 0), &row(1, 0));
            for options in &all_options {
                let states = answers(count, |results| unsafe {
                    bpa_scene_query_many(scene, from, count, options, results)
                });
                let query =
                    |it| unsafe { bpa_scene_query(scene, &row(0, it), options, null_mut()) };
                assert_eq!(states, one_by_one(count, query));
                let tolerance = if random.bool() { 0.0 } else { 0.05 };
                let edges = answers(count, |results| unsafe {
                    bpa_scene_sweep_many(scene, from, to, count, options, tolerance, results)
                });
                let sweep = |it| unsafe {
                    let (from, to) = (&row(0, it), &row(1, it));
                    bpa_scene_sweep(scene, from, to, options, tolerance, null_mut(), null_mut())
                };
                assert_eq!(edges, one_by_one(count, sweep));
                for (seen, (_, results)) in seen.iter_mut().zip([states, edges]) {
                    results.iter().for_each(|&result| seen[result as usize] += 1);
                }
            }
        }
    }
    assert!(seen.as_flattened().iter().all(|&times| times > 100), "{seen:?}");
}

#[test]
fn known_answers() {
    let arm = Arm::new(c"");
    // The post is a quarter turn from the arm's rest.
    let ends = [[0.0, 1.57, 3.0], [3.0, 1.57, 6.0]];
    let [from, to] = ends.each_ref().map(|values| rows(&arm.joints[..1], values));
    let states = answers(3, |results| unsafe {
        bpa_scene_query_many(arm.scene.0, &from, 3, null(), results)
    });
    assert_eq!(states, (BPA_HIT, vec![0, 1, 0]));
    let edges = answers(3, |results| unsafe {
        bpa_scene_sweep_many(arm.scene.0, &from, &to, 3, null(), 0.0, results)
    });
    assert_eq!(edges, (BPA_HIT, vec![1, 1, 0]));
}

#[test]
fn a_failure_leaves_no_result_clear() {
    let arm = Arm::new(c"");
    let (scene, shoulder) = (arm.scene.0, &arm.joints[..1]);
    let query = |states: *const bpa_state, count| {
        answers(count, |out| unsafe { bpa_scene_query_many(scene, states, count, null(), out) })
    };
    let sweep = |from: *const bpa_state, to: *const bpa_state, count, tolerance| {
        answers(count, |out| unsafe {
            bpa_scene_sweep_many(scene, from, to, count, null(), tolerance, out)
        })
    };
    let refused = |(status, results): (i32, Vec<i8>), words: &[&str]| {
        assert_refused(status, words);
        assert!(results.iter().all(|&result| i32::from(result) == status), "{results:?}");
    };
    let good = rows(shoulder, &[0.0; 3]);
    assert_eq!(query(&good, 3), (BPA_CLEAR, vec![0; 3]));
    for place in 0..3 {
        let (mut values, mut poses) = ([0.0; 3], [at(9.0, 0.0, 0.0); 3]);
        (values[place], poses[place]) = (f64::NAN, zeroed());
        let (bad, row) = (rows(shoulder, &values), &format!("row {place}"));
        refused(query(&bad, 3), &[row, "NaN"]);
        refused(sweep(&bad, &good, 3, 0.0), &[row, "NaN"]);
        refused(sweep(&good, &bad, 3, 0.0), &[row, "NaN"]);
        let bad = bpa_state { bodies: &arm.post, poses: poses.as_ptr(), body_count: 1, ..good };
        refused(query(&bad, 3), &[row, "poses"]);
    }
    refused(query(null(), 3), &["states", "NULL"]);
    refused(sweep(null(), &good, 3, 0.0), &["from", "NULL"]);
    refused(sweep(&good, null(), 3, 0.0), &["to", "NULL"]);
    refused(sweep(&good, &rows(&arm.joints[1..2], &[0.0; 3]), 3, 0.0), &["same"]);
    for count in [0, 3] {
        refused(sweep(&good, &good, count, -1.0), &["tolerance"]);
        assert!(!last_error().contains("row"));
    }
    let far = rows(shoulder, &[0.0, 0.0, 1e300]);
    assert_eq!(query(&far, 3), (BPA_ERROR_LIMIT, vec![BPA_ERROR_LIMIT as i8; 3]));

    let mut result = UNWRITTEN;
    unsafe {
        assert_refused(bpa_scene_query_many(scene, &good, 3, null(), null_mut()), &["results"]);
        assert_eq!(bpa_scene_query_many(scene, &good, 0, null(), null_mut()), BPA_CLEAR);
        let status = bpa_scene_query_many(scene, &good, usize::MAX, null(), &mut result);
        assert_eq!((status, result), (BPA_ERROR_LIMIT, UNWRITTEN));
    }
}
