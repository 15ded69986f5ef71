//! Motions and paddings at which a proof is hardest.

use std::ptr::null;

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;

/// A cube of side 2 with a hole of side 0.4 in the middle of its top.
fn holed_cube() -> Tree {
    let mut triangles = divided_cube(2.0, 5);
    triangles.retain(|corners| {
        corners.iter().any(|corner| corner.z < 1.0 || corner.truncate().length() > 0.3)
    });
    let tree = Tree::mesh(&triangles);
    assert_eq!((tree.info().parts, tree.info().solid_shells), (298, 1));
    tree
}

#[test]
fn a_point_that_slips_through_a_welded_crack_hits() {
    let mut triangles = cube(2.0);
    let lid = moved(&triangles.split_off(10), dvec3(0.0, 0.0, 2e-6));
    let (cracked, point) = (Tree::mesh(&[triangles, lid].concat()), Tree::sphere(0.0));
    let (outside, inside) = (at(1.5, 0.0, 1.200001), at(0.5, 0.0, 0.800001));
    assert_near(
        point.at(outside).sweep(inside, cracked.at(ORIGIN), ORIGIN, 0.0).unwrap(),
        0.5,
        1e-5,
    );
    assert_eq!(
        point.at(inside).sweep(at(2.0, 0.0, 1.400001), cracked.at(ORIGIN), ORIGIN, 0.0),
        Some(0.0)
    );
}

#[test]
fn a_small_body_stops_where_it_would_enter_by_a_hole() {
    let (holed, ball) = (holed_cube(), Tree::sphere(0.01));
    let time = ball.at(at(0.0, 0.0, 2.0)).sweep(ORIGIN, holed.at(ORIGIN), ORIGIN, 0.0);
    assert_near(time.unwrap(), 0.5, 1e-4);
}

#[test]
fn a_peg_that_is_clear_in_a_hole_can_leave_it() {
    let (holed, peg) =
        (holed_cube(), Tree::built(|out| unsafe { bpa_build_capsule(0.02, 1.0, out) }));
    let start = peg.at(at(0.0, 0.0, 1.3));
    assert!(!start.hits(holed.at(ORIGIN), 0.0));
    assert_eq!(start.sweep(at(0.0, 0.0, 3.0), holed.at(ORIGIN), ORIGIN, 0.0), None);
}

#[test]
fn a_face_that_pivots_away_from_a_tip_is_clear() {
    let cone = Tree::built(|out| unsafe { bpa_build_cone(1.0, 4.0, out) });
    let sides = dvec3(2.0, 0.1, 0.1);
    let plank = Tree::built(|out| unsafe { bpa_build_box(sides.x, sides.y, sides.z, out) });
    let below = at(0.0, 0.0, -2.0);
    for plank in [plank, Tree::mesh(&mapped(&cube(1.0), |corner| corner * sides))] {
        for gap in [1e-4, 1e-6, 1e-9] {
            let end = pose(DVec3::Z * (0.1 + gap), DQuat::from_rotation_y(0.3));
            assert_eq!(
                plank.at(at(0.0, 0.0, 0.05 + gap)).sweep(end, cone.at(below), below, 0.0),
                None,
                "{gap}"
            );
        }
    }
}

#[test]
fn many_easy_pairs_do_not_use_up_a_sweep_s_work() {
    let (floor, ball) = (Tree::halfspace(), Tree::sphere(0.1));
    let mut bodies = vec![floor.at(ORIGIN), ball.at(ORIGIN)];
    bodies.extend((0..20_000).map(|i| ball.at(at(f64::from(i), 0.0, 50.0))));
    let (scene, ids) = Scene::of(&bodies);
    let (from, to) = ([ORIGIN, at(0.0, 0.0, 9.0)], [at(0.0, 0.0, 1.0), at(30.0, 0.0, 9.0)]);
    assert_eq!(scene.sweep(&state(&ids[..2], &from), &state(&ids[..2], &to), 0.0), None);
}

#[test]
#[cfg_attr(target_arch = "aarch64", ignore = "too slow under emulation")]
fn a_sweep_that_runs_out_of_work_gives_the_time_proved() {
    let (cone, mut time) = (Tree::built(|out| unsafe { bpa_build_cone(1.0, 1.0, out) }), 0.0);
    // Nearly a half turn beside a bead, at a gap that only just is one.
    let (bead, place) = (Tree::sphere(1e-3), at(0.5, 0.0, (1e-3 + 3e-13) * 2f64.sqrt()));
    let to = pose(DVec3::ZERO, DQuat::from_rotation_z(3.1));
    let status =
        unsafe { bpa_sweep(cone.0, &ORIGIN, &to, bead.0, &place, &place, 0.0, 0.0, &mut time) };
    assert_eq!(status, BPA_ERROR_LIMIT, "{time}");
    assert!(time > 0.0 && time < 1.0, "{time}");
}

#[test]
fn paddings_that_touch_are_a_hit_for_distance_too() {
    let can = Tree::built(|out| unsafe { bpa_build_cylinder(0.5, 1.0, out) });
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let (spin, lean) =
            (DQuat::from_rotation_z(random.f64() * 6.0), DQuat::from_rotation_x(random.f64()));
        let (scene, ids) =
            Scene::of(&[can.at(ORIGIN), can.at(pose(spin * DVec3::X * 1.25, spin * lean))]);
        checked(unsafe { bpa_scene_pad(scene.0, ids[0], 0.25) });
        let mut nearest = zeroed();
        assert_eq!(
            unsafe { bpa_scene_distance(scene.0, null(), null(), UNLIMITED, &mut nearest) },
            BPA_HIT
        );
        assert_eq!(nearest.contact.distance, 0.0);
    }
}

/// A rough distance from an ellipsoid is too short, and must not be taken for the contact.
#[test]
fn a_sweep_to_an_ellipsoid_stops_within_a_fine_tolerance() {
    let ellipsoid = Tree::built(|out| unsafe { bpa_build_ellipsoid(0.93, 0.97, 0.71, out) });
    let cone = Tree::built(|out| unsafe { bpa_build_cone(0.96, 0.58, out) });
    let (start, orientation) = ([2.93, 0.44, -0.48], [1.48, 1.73, -0.83, -0.35]);
    let at_time = |time: f64| bpa_pose { position: start.map(|it| it * (1.0 - time)), orientation };
    let (from, to, mut time) = (at_time(0.0), at_time(1.0), 0.0);
    assert!(checked(unsafe {
        bpa_sweep(ellipsoid.0, &ORIGIN, &ORIGIN, cone.0, &from, &to, 0.1, 1e-7, &mut time)
    }));
    let gap = ellipsoid.at(ORIGIN).nearest(cone.at(at_time(time)), 0).distance;
    assert!((0.1..0.1 + 1e-6).contains(&gap), "{gap}");
}
