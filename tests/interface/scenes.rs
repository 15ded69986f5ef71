//! The rules of scenes that random changes in the C++ harness do not reach.

use std::ptr::{dangling_mut, null, null_mut};

use glam::{DVec3, dvec3};

use crate::errors::{assert_refused, bad_poses};
use crate::library::*;
use crate::meshes::*;

/// Two balls, 1 apart. The scene outlives the caller's handle to their tree.
fn two_balls() -> (Scene, Vec<u32>) {
    let ball = Tree::sphere(1.0);
    Scene::of(&[ball.at(ORIGIN), ball.at(at(3.0, 0.0, 0.0))])
}

/// Every query must refuse these, and leave its distance or time at 0, and no result clear.
#[track_caller]
fn assert_queries_refused(
    scene: *const bpa_scene,
    state: &bpa_state,
    options: &bpa_options,
    words: &[&str],
) {
    let mut nearest = bpa_pair { contact: bpa_contact { distance: 7.0, ..zeroed() }, ..zeroed() };
    let (mut time, mut calls, mut results) = (7.0, 0usize, [0; 2]);
    unsafe {
        assert_refused(bpa_scene_query(scene, state, options, null_mut()), words);
        assert_refused(bpa_scene_distance(scene, state, options, UNLIMITED, &mut nearest), words);
        assert_refused(
            bpa_scene_pairs(scene, state, options, Some(count::<_, 0>), user(&mut calls)),
            words,
        );
        assert_refused(
            bpa_scene_sweep(scene, state, state, options, 0.0, &mut time, null_mut()),
            words,
        );
        assert_refused(bpa_scene_query_many(scene, state, 1, options, &mut results[0]), words);
        let status = bpa_scene_sweep_many(scene, state, state, 1, options, 0.0, &mut results[1]);
        assert_refused(status, words);
    }
    assert_eq!((nearest.contact.distance, time, calls), (0.0, 0.0, 0));
    assert_eq!(results, [BPA_ERROR_ARGUMENT as i8; 2]);
}

#[test]
fn bad_state() {
    let (scene, ids) = two_balls();
    let refused = |state: bpa_state, words: &[&str]| {
        assert_queries_refused(scene.0, &state, &options(), words);
        assert_refused(unsafe { bpa_scene_move(scene.0, &state) }, words);
        assert_eq!(scene.nearest(&zeroed(), &options()).contact.distance, 1.0);
    };
    let moved = [at(-5.0, 0.0, 0.0); 2];
    for bad in bad_poses() {
        refused(state(&ids, &[moved[0], bad]), &["poses"]);
    }
    refused(state(&[ids[0], 77], &moved), &["77"]);
    refused(bpa_state { bodies: null(), ..state(&ids, &moved) }, &["bodies"]);
    refused(bpa_state { poses: null(), ..state(&ids, &moved) }, &["poses"]);
    refused(
        bpa_state { joints: &77, values: &0.0, joint_count: 1, ..state(&ids, &moved) },
        &["77"],
    );
    assert_queries_refused(null(), &zeroed(), &options(), &["scene"]);
}

#[test]
fn bad_options() {
    let ((scene, _), ball) = (two_balls(), Tree::sphere(0.1));
    let refused =
        |options, words: &[&str]| assert_queries_refused(scene.0, &zeroed(), &options, words);
    refused(bpa_options { size: 0, ..options() }, &["size"]);
    refused(bpa_options { flags: 64, ..options() }, &["flags"]);
    for bad in [-1.5, f64::NAN] {
        refused(bpa_options { margin: bad, ..options() }, &["margin"]);
        refused(bpa_options { self_margin: bad, ..options() }, &["self_margin"]);
    }
    refused(bpa_options { guest_count: 1, ..options() }, &["guests"]);
    let good = || bpa_guest { tree: ball.0, offset: ORIGIN, parent: BPA_NONE, flags: 0 };
    for (guest, word) in [
        (bpa_guest { tree: null(), ..good() }, "tree"),
        (bpa_guest { offset: zeroed(), ..good() }, "offset"),
        (bpa_guest { parent: 77, ..good() }, "77"),
        (bpa_guest { flags: 64, ..good() }, "flags"),
    ] {
        refused(bpa_options { guests: &guest, guest_count: 1, ..options() }, &[word]);
    }
}

#[test]
fn bad_changes() {
    let (scene, ids) = two_balls();
    let (mut id, mut clone) = (0, dangling_mut());
    unsafe {
        checked(bpa_scene_add(scene.0, c"frame".as_ptr(), null(), &ORIGIN, &mut id));
        assert_refused(
            bpa_scene_add(scene.0, c"frame".as_ptr(), null(), &ORIGIN, &mut id),
            &["frame"],
        );
        assert_eq!(id, BPA_NONE);
        assert_refused(bpa_scene_add(scene.0, null(), null(), null(), &mut id), &["pose"]);
        assert_refused(bpa_scene_find(scene.0, c"absent".as_ptr(), &mut id), &["absent"]);
        assert_refused(bpa_scene_find(scene.0, null(), &mut id), &["name"]);
        assert_refused(bpa_scene_remove(scene.0, 77), &["77"]);
        assert_refused(bpa_scene_allow(scene.0, ids[0], 77, true), &["77"]);
        assert_refused(bpa_scene_attach(scene.0, ids[0], 77), &["77"]);
        assert_refused(bpa_scene_attach(scene.0, ids[0], ids[0]), &[]);
        assert_refused(bpa_scene_pad(scene.0, ids[0], f64::NAN), &["padding"]);
        assert_refused(
            bpa_scene_body(scene.0, null(), 77, null_mut(), null_mut(), null_mut()),
            &["77"],
        );
        assert_refused(bpa_scene_clone(null(), &mut clone), &["scene"]);
        assert_refused(bpa_scene_new(null_mut()), &["out"]);
    }
    assert!(clone.is_null());
    assert_eq!(scene.nearest(&zeroed(), &options()).contact.distance, 1.0);
}

#[test]
fn a_sweep_needs_the_same_bodies_at_both_ends() {
    let (scene, ids) = two_balls();
    let from = state(&ids[..1], &[ORIGIN]);
    for to in [state(&ids[1..], &[ORIGIN]), state(&ids, &[ORIGIN; 2]), zeroed()] {
        let status =
            unsafe { bpa_scene_sweep(scene.0, &from, &to, null(), 0.0, null_mut(), null_mut()) };
        assert_refused(status, &["same"]);
    }
}

#[test]
fn an_empty_scene_is_clear() {
    let (scene, _) = Scene::of(&[]);
    assert_eq!(unsafe { bpa_scene_query(scene.0, null(), null(), null_mut()) }, BPA_CLEAR);
    assert_eq!(scene.nearest(&zeroed(), &options()).contact.distance, UNLIMITED);
    assert_eq!(scene.sweep(&zeroed(), &zeroed(), 0.0), None);
}

#[test]
fn a_callback_stops_the_walk() {
    let ring = Tree::mesh(&torus(0.4, 0.15, 16));
    let (scene, _) = Scene::of(&[ring.at(ORIGIN); 20]);
    let mut calls = 0usize;
    unsafe {
        assert!(checked(bpa_contacts(
            ring.0,
            &ORIGIN,
            ring.0,
            &ORIGIN,
            0.0,
            Some(count::<_, -9>),
            user(&mut calls)
        )));
        assert_eq!(calls, 1);
        assert!(checked(bpa_scene_pairs(
            scene.0,
            null(),
            null(),
            Some(count::<_, 1>),
            user(&mut calls)
        )));
        assert_eq!(calls, 2);
        checked(bpa_scene_pairs(scene.0, null(), null(), Some(count::<_, 0>), user(&mut calls)));
        assert_eq!(calls, 2 + 20 * 19 / 2);
    }
}

#[test]
fn the_self_filter_agrees_with_a_query_for_each_point() {
    let (trees, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1));
    let bodies: Vec<_> = trees.iter().map(|tree| tree.at(random_pose(&mut random, 1.0))).collect();
    let (scene, ids) = Scene::of(&trees.iter().map(|tree| tree.at(ORIGIN)).collect::<Vec<_>>());
    let poses: Vec<_> = bodies.iter().map(|body| body.1).collect();
    let mut points: Vec<_> =
        (0..1500).map(|_| DVec3::from(random_pose(&mut random, 1.2).position)).collect();
    points[5] = dvec3(0.0, f64::NAN, 0.0);
    let sensor = random_pose(&mut random, 0.3);
    for (radius, shape, margin) in [
        (0.0, BPA_CLOUD_SPHERES, 0.0),
        (0.03, BPA_CLOUD_SPHERES, 0.05),
        (0.05, BPA_CLOUD_CUBES, 0.01),
    ] {
        let mut touched = vec![true; points.len()];
        let input = cloud(&points, radius, shape);
        assert!(checked(unsafe {
            bpa_scene_mask_cloud(
                scene.0,
                &state(&ids, &poses),
                &input,
                &sensor,
                margin,
                touched.as_mut_ptr(),
            )
        }));
        for (point, touched) in points.iter().zip(touched) {
            let alone = Tree::cloud(&cloud(&[*point], radius, shape));
            assert_eq!(
                touched,
                bodies.iter().any(|body| body.hits(alone.at(sensor), margin)),
                "{point}"
            );
        }
    }
}

#[test]
fn a_floor_and_a_wall_are_no_error_while_they_rest() {
    let (plane, ball) = (Tree::halfspace(), Tree::sphere(0.5));
    let wall = pose(DVec3::Y * 3.0, glam::DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2));
    let corner = Tree::group(&[(&plane, wall), (&plane, at(0.0, 0.0, -1.0))]);
    let (scene, ids) = Scene::of(&[
        plane.at(ORIGIN),
        plane.at(wall),
        corner.at(ORIGIN),
        ball.at(at(0.0, 0.0, 2.0)),
    ]);
    assert!(!scene.hits(&zeroed(), &options()));
    assert_near(scene.nearest(&zeroed(), &options()).contact.distance, 1.5, 1e-6);
    assert_eq!(scene.sweep(&zeroed(), &zeroed(), 0.0), None);
    checked(unsafe { bpa_scene_move(scene.0, &state(&ids[3..], &[at(0.0, 0.0, 0.4)])) });
    assert!(scene.hits(&zeroed(), &options()));
    let status = unsafe {
        bpa_scene_query(scene.0, &state(&ids[..1], &[at(0.0, 0.0, -1.0)]), null(), null_mut())
    };
    assert_refused(status, &["half"]);
}

#[test]
fn a_failed_self_filter_filters_nothing_out() {
    let ((scene, _), points) = (two_balls(), [DVec3::ZERO; 3]);
    let good = cloud(&points, 0.1, BPA_CLOUD_SPHERES);
    let radii = [0.1, 0.1, -1.0];
    for (scene, input, pose, margin) in [
        (scene.0, bpa_cloud { point_stride: 5, ..good }, ORIGIN, 0.0),
        (scene.0, bpa_cloud { points: null(), ..good }, ORIGIN, 0.0),
        (scene.0, bpa_cloud { vertex_type: 0, ..good }, ORIGIN, 0.0),
        (scene.0, bpa_cloud { shape: 0, ..good }, ORIGIN, 0.0),
        (scene.0, bpa_cloud { radii: radii.as_ptr(), ..good }, ORIGIN, 0.0),
        (scene.0, good, zeroed(), 0.0),
        (scene.0, good, ORIGIN, f64::NAN),
        (null_mut(), good, ORIGIN, 0.0),
    ] {
        let mut touched = [true; 4];
        let status = unsafe {
            bpa_scene_mask_cloud(scene, null(), &input, &pose, margin, touched.as_mut_ptr())
        };
        assert_eq!((status, touched), (BPA_ERROR_ARGUMENT, [false, false, false, true]));
    }
    let status = unsafe { bpa_scene_mask_cloud(scene.0, null(), &good, &ORIGIN, 0.0, null_mut()) };
    assert_refused(status, &["touched"]);
}

#[test]
fn a_failed_look_up_leaves_no_pose() {
    let ((scene, _), mut pose) = (two_balls(), ORIGIN);
    let status = unsafe { bpa_scene_body(scene.0, null(), 77, null_mut(), null_mut(), &mut pose) };
    assert_eq!((status, pose), (BPA_ERROR_ARGUMENT, zeroed()));
}

#[test]
fn options_may_be_older_or_newer_than_the_library() {
    let (scene, _) = two_balls();
    let ends_at =
        |size: usize| bpa_options { size: size as u32, margin: 2.0, guest_count: 9, ..options() };
    assert!(scene.hits(&zeroed(), &ends_at(std::mem::offset_of!(bpa_options, guests))));
    assert!(!scene.hits(&zeroed(), &ends_at(std::mem::offset_of!(bpa_options, margin))));
    assert_queries_refused(scene.0, &zeroed(), &ends_at(12), &["size", "12"]);

    #[repr(C)]
    struct Newer(bpa_options, u64);
    for (added, status) in [(0, BPA_HIT), (1, BPA_ERROR_ARGUMENT)] {
        let newer = Newer(bpa_options { guest_count: 0, ..ends_at(size_of::<Newer>()) }, added);
        let options = (&raw const newer).cast();
        assert_eq!(unsafe { bpa_scene_query(scene.0, null(), options, null_mut()) }, status);
    }
}

#[test]
fn a_far_pair_just_within_the_limit_is_found() {
    let (point, ball) = (Tree::sphere(0.0), Tree::sphere(0.5));
    let cube = Tree::built(|out| unsafe { bpa_build_box(1.0, 1.0, 1.0, out) });
    for (step, other) in (0..200).zip([&ball, &cube].into_iter().cycle()) {
        let x = 5.0 + 0.0731 * f64::from(step);
        let (scene, ids) = Scene::of(&[point.at(ORIGIN), other.at(at(x, 0.0, 0.0))]);
        let (moved, mut nearest) = (state(&ids[..1], &[ORIGIN]), zeroed());
        let limit = x - 0.5 + 1e-10;
        checked(unsafe { bpa_scene_distance(scene.0, &moved, &options(), limit, &mut nearest) });
        assert_near(nearest.contact.distance, x - 0.5, 1e-10);
    }
}
