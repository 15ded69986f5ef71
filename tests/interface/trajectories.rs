//! Timed trajectories, on curves whose contacts are known. tests/robots has the random ones.

use std::ptr::{null, null_mut};

use crate::arm::Arm;
use crate::library::*;

/// The fingers' gap is 0.1 more than three times the grip, so they touch here.
const CLOSED: f64 = -0.1 / 3.0;

/// Of one joint. An empty array is left out.
fn trajectory(
    joint: &u32,
    [times, positions, velocities, accelerations]: [&[f64]; 4],
) -> bpa_trajectory {
    let pointer = |values: &[f64]| if values.is_empty() { null() } else { values.as_ptr() };
    bpa_trajectory {
        size: size_of::<bpa_trajectory>() as u32,
        flags: 0,
        joints: joint,
        joint_count: 1,
        times: pointer(times),
        positions: pointer(positions),
        velocities: pointer(velocities),
        accelerations: pointer(accelerations),
        point_count: times.len(),
    }
}

/// The status and the time. Also checks the answer that has no outputs, and the pair.
#[track_caller]
fn ask(arm: &Arm, trajectory: &bpa_trajectory) -> (i32, f64) {
    let run = |time, first| unsafe {
        bpa_scene_sweep_trajectory(arm.scene.0, trajectory, null(), 1e-9, time, first)
    };
    let (mut time, mut first) = (f64::NAN, zeroed::<bpa_pair>());
    let status = run(&mut time, &mut first);
    assert_eq!(run(null_mut(), null_mut()), status);
    assert_eq!(first.body_a != BPA_NONE, status == BPA_HIT);
    assert!(status != BPA_HIT || first.contact.distance < 1e-6, "{first:?}");
    (status, time)
}

#[track_caller]
fn assert_stops((status, time): (i32, f64), wanted: f64) {
    assert_eq!(status, BPA_HIT, "a missed hit at {wanted}");
    assert!((wanted - 1e-4..=wanted).contains(&time), "{time} for {wanted}");
}

/// The first of a function's roots between two times, at which it is positive and negative.
fn root(function: impl Fn(f64) -> f64, mut times: [f64; 2]) -> f64 {
    for _ in 0..60 {
        let middle = 0.5 * (times[0] + times[1]);
        times[usize::from(function(middle) <= 0.0)] = middle;
    }
    times[1]
}

#[test]
fn positions_alone_are_straight_pieces() {
    let arm = Arm::new(c"");
    let grip = |times: &[f64], values: &[f64]| {
        ask(&arm, &trajectory(&arm.joints[2], [times, values, &[], &[]]))
    };
    assert_eq!(grip(&[-3.0, 1.0, 1.5, 7.0], &[0.0, 0.2, 0.2, -0.03]), (BPA_CLEAR, 7.0));
    assert_stops(grip(&[-3.0, 1.0, 5.0, 6.0], &[0.1, 0.0, 4.0 * CLOSED, 0.0]), 2.0);
    assert_eq!(grip(&[-3.0, 1.0], &[-0.05, 0.1]), (BPA_HIT, -3.0));
    assert_eq!(grip(&[4.0], &[0.0]), (BPA_CLEAR, 4.0));
    assert_eq!(grip(&[4.0], &[-0.05]), (BPA_HIT, 4.0));
    // Times since 1970 are coarser than the tolerance.
    for step in 1..20 {
        let share = 1.0 / (1.0 + 0.1 * f64::from(step));
        let (status, time) = grip(&[1.8e9, 1.8e9 + 1.0], &[0.0, CLOSED / share]);
        assert_stops((status, time - 1.8e9), share);
    }
}

/// Each curve starts and ends at 0, and reaches 1 at its peak.
#[test]
fn a_curve_between_equal_ends_hits_at_its_peak() {
    type Shape = (fn(f64) -> f64, f64, [f64; 2], Option<[f64; 2]>);
    let shapes: [Shape; 4] = [
        (|s| 4.0 * s * (1.0 - s), 0.5, [4.0, -4.0], None),
        (|s| 6.75 * s * (1.0 - s).powi(2), 1.0 / 3.0, [6.75, 0.0], None),
        (|s| 16.0 * (s * (1.0 - s)).powi(2), 0.5, [0.0; 2], Some([32.0; 2])),
        (
            |s| 3125.0 / 108.0 * s.powi(3) * (1.0 - s).powi(2),
            0.6,
            [0.0; 2],
            Some([0.0, 3125.0 / 54.0]),
        ),
    ];
    let arm = Arm::new(c"");
    // The shoulder's angle at which the left finger, 2 from it, touches the post.
    let post = Tree::sphere(0.45);
    checked(unsafe { bpa_scene_add(arm.scene.0, null(), post.0, &at(0.0, 2.0, 0.0), null_mut()) });
    checked(unsafe { bpa_scene_remove(arm.scene.0, arm.post) });
    checked(unsafe { bpa_scene_allow(arm.scene.0, arm.link("fore"), arm.link("right") + 1, true) });
    let touching = std::f64::consts::FRAC_PI_2 - 2.0 * (0.25f64 / 2.0).asin();
    for (joint, contact, way) in [(arm.joints[2], CLOSED, -1.0), (arm.joints[0], touching, 1.0)] {
        for ((shape, peak, velocities, accelerations), duration) in
            shapes.into_iter().zip([0.01, 1.0, 3.0, 50.0])
        {
            for (room, more) in
                [1e-3, 0.03, 1.0].into_iter().flat_map(|it| [(it, -1e-6), (it, 1e-6)])
            {
                let (start, height) = (contact - way * room, way * (room + more));
                let velocities = velocities.map(|it| it * height / duration);
                let accelerations: Vec<_> = accelerations
                    .iter()
                    .flatten()
                    .map(|it| it * height / duration.powi(2))
                    .collect();
                let times = [2.0, 2.0 + duration];
                let (status, time) = ask(
                    &arm,
                    &trajectory(&joint, [&times, &[start; 2], &velocities, &accelerations]),
                );
                if more < 0.0 {
                    assert_eq!((status, time), (BPA_CLEAR, times[1]));
                } else {
                    let share = root(|share| room - (room + more) * shape(share), [0.0, peak]);
                    assert_stops((status, (time - 2.0) / duration), share);
                }
            }
        }
    }
}

#[test]
fn a_piece_from_rest_to_rest_keeps_the_curve_s_time() {
    let (arm, rest) = (Arm::new(c""), [0.0; 2]);
    for (accelerations, share) in [(&[][..], 5.0 / 32.0), (&rest, 53.0 / 512.0)] {
        let grip = |ends: [f64; 2]| {
            ask(&arm, &trajectory(&arm.joints[2], [&[1.0, 5.0], &ends, &rest, accelerations]))
        };
        assert_stops(grip([0.0, CLOSED / share]), 2.0);
        assert_stops(grip([0.0, CLOSED / (1.0 - share)]), 4.0);
        assert_eq!([grip([-0.05, 0.0]), grip([0.0, -0.03])], [(BPA_HIT, 1.0), (BPA_CLEAR, 5.0)]);
    }
}

#[test]
fn a_hundred_thousand_points() {
    let count = if cfg!(target_arch = "aarch64") { 2_000 } else { 100_000 };
    let (arm, step) = (Arm::new(c""), 100.0 / f64::from(count));
    let times: Vec<_> = (0..count).map(|point| f64::from(point) * step).collect();
    // It closes a little more each time, and touches in the last.
    let grip = |time: f64| CLOSED + 0.05 * (1.0 + time.cos()) + 1e-5 * (95.0 - time);
    let positions: Vec<_> = times.iter().map(|&time| grip(time)).collect();
    let velocities: Vec<_> = times.iter().map(|time| -0.05 * time.sin() - 1e-5).collect();
    let accelerations: Vec<_> = times.iter().map(|time| -0.05 * time.cos()).collect();
    let whole = trajectory(&arm.joints[2], [&times, &positions, &velocities, &accelerations]);
    let contact = root(|time| grip(time) - CLOSED, [96.0, 31.0 * std::f64::consts::PI]);
    assert_stops(ask(&arm, &whole), contact + 1e-8);
}

#[test]
fn a_bad_trajectory_is_an_error_that_names_its_fault() {
    let (arm, zeros, nan) = (Arm::new(c""), [0.0; 3], f64::NAN);
    let (joint, times) = (&arm.joints[2], [1.0, 2.0, 3.0]);
    let refuse = |trajectory: bpa_trajectory, status: i32, time: f64, words: &str| {
        assert_eq!(ask(&arm, &trajectory), (status, time), "{words}");
        assert!(last_error().contains(words), "{} lacks {words}", last_error());
    };
    // Some start with a hit, which must not hide the fault.
    let faults: [([&[f64]; 4], &str); 9] = [
        ([&[], &[], &[], &[]], "point_count is 0"),
        ([&times, &[], &[], &[]], "positions is NULL"),
        ([&[1.0, 2.0, 2.0], &zeros, &[], &[]], "times[2]"),
        ([&[1.0, 0.5, 2.0], &zeros, &[], &[]], "times[1]"),
        ([&[nan], &zeros, &[], &[]], "times[0]"),
        ([&times, &zeros, &[], &zeros], "velocities is NULL"),
        ([&times, &[-0.05, 0.0, nan], &[], &[]], "positions[2]"),
        ([&times, &[-0.05; 3], &[0.0, UNLIMITED, 0.0], &[]], "velocities[1]"),
        ([&times, &zeros, &zeros, &[0.0, 0.0, nan]], "accelerations[2]"),
    ];
    for (arrays, words) in faults {
        refuse(trajectory(joint, arrays), BPA_ERROR_ARGUMENT, 0.0, words);
    }
    refuse(
        trajectory(joint, [&[-1e308, 1e308], &zeros, &[], &[]]),
        BPA_ERROR_LIMIT,
        0.0,
        "times[1]",
    );
    refuse(
        trajectory(joint, [&[0.0, 1e200], &zeros, &zeros, &[1e-300, 0.0]]),
        BPA_ERROR_LIMIT,
        0.0,
        "accelerations[0]",
    );
    let good = trajectory(joint, [&times, &zeros, &zeros, &zeros]);
    assert_eq!(ask(&arm, &good), (BPA_CLEAR, 3.0));
    refuse(bpa_trajectory { size: 0, ..good }, BPA_ERROR_ARGUMENT, 0.0, "size");
    refuse(bpa_trajectory { flags: 1, ..good }, BPA_ERROR_ARGUMENT, 0.0, "flags");
    refuse(bpa_trajectory { point_count: usize::MAX, ..good }, BPA_ERROR_LIMIT, 0.0, "times");
    refuse(bpa_trajectory { joints: &arm.post, ..good }, BPA_ERROR_ARGUMENT, 1.0, "joint");
    refuse(
        bpa_trajectory { joints: &arm.link("right"), ..good },
        BPA_ERROR_ARGUMENT,
        1.0,
        "may list",
    );
    let run = |scene, trajectory, tolerance| unsafe {
        bpa_scene_sweep_trajectory(scene, trajectory, null(), tolerance, null_mut(), null_mut())
    };
    let statuses = [
        run(null(), &raw const good, 0.0),
        run(arm.scene.0, null(), 0.0),
        run(arm.scene.0, &good, -1.0),
    ];
    assert_eq!(statuses, [BPA_ERROR_ARGUMENT; 3]);
}
