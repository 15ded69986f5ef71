//! Pairs that have a margin of their own, positive or negative, and what guests may touch.

use std::ptr::{null, null_mut};

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;
use crate::setting::in_every_setting;

/// The overlap that most cases tolerate.
const DEPTH: f64 = 0.002;

impl Scene {
    #[track_caller]
    fn set_margin(&self, [a, b]: [u32; 2], margin: f64) {
        checked(unsafe { bpa_scene_pair_margin(self.0, a, b, margin) });
    }

    /// The answer of every call that gives a yes or a no about one state. They must agree.
    #[track_caller]
    fn always_hits(&self, state: &bpa_state, options: &bpa_options) -> bool {
        let (hit, mut result, mut count) = (self.hits(state, options), -1, 0);
        let mut pairs = [zeroed::<bpa_pair>(); 64];
        let mut rows = vec![0.0; pairs.len() * (state.joint_count + 6 * state.body_count) + 1];
        for flags in [options.flags, options.flags | BPA_SIGNED] {
            let (options, mut listed) =
                (&bpa_options { flags, ..*options }, Vec::<bpa_pair>::new());
            let (pairs, rows) = (pairs.as_mut_ptr(), rows.as_mut_ptr());
            let answers = unsafe {
                [
                    bpa_scene_query(self.0, state, options, &mut zeroed()),
                    bpa_scene_pairs(self.0, state, options, Some(collect), user(&mut listed)),
                    bpa_scene_query_many(self.0, state, 1, options, &mut result),
                    bpa_scene_sweep(self.0, state, state, options, 0.0, &mut 0.0, null_mut()),
                    bpa_scene_sweep_many(self.0, state, state, 1, options, 0.0, &mut result),
                    bpa_scene_gradients(self.0, state, options, 1, pairs, rows, 64, &mut count),
                ]
            };
            assert_eq!(answers.map(checked), [hit; 6]);
            assert_eq!((!listed.is_empty(), count), (hit, listed.len()));
        }
        hit
    }

    #[track_caller]
    fn hits_with(&self, body: u32, pose: bpa_pose) -> bool {
        self.always_hits(&state(&[body], &[pose]), &options())
    }

    /// The time of the first hit as one body moves. Also checks the answer that has no time.
    #[track_caller]
    fn carry(&self, body: u32, from: bpa_pose, to: bpa_pose) -> Option<f64> {
        let (ids, from, to) = ([body], [from], [to]);
        let (from, to) = (state(&ids, &from), state(&ids, &to));
        let time = self.sweep(&from, &to, 0.0);
        let status =
            unsafe { bpa_scene_sweep(self.0, &from, &to, null(), 0.0, null_mut(), &mut zeroed()) };
        assert_eq!(checked(status), time.is_some());
        time
    }
}

/// A scene in which the second body may be `DEPTH` inside the first, and that body's id.
fn resting(support: &Tree, body: &Tree) -> (Scene, u32) {
    let (scene, ids) = Scene::of(&[support.at(ORIGIN), body.at(ORIGIN)]);
    scene.set_margin([ids[0], ids[1]], -DEPTH);
    (scene, ids[1])
}

#[track_caller]
fn assert_stops(time: Option<f64>, wanted: f64) {
    let time = time.expect("a missed hit");
    assert!((wanted - 1e-4..=wanted + 1e-9).contains(&time), "{time} for {wanted}");
}

/// One of each kind, with a level top at z = 0 that is at least 0.6 across.
fn tables() -> Vec<Tree> {
    let board = block(dvec3(-0.5, -0.5, -0.1), dvec3(0.5, 0.5, 0.0), 3);
    let lowered = |tree: Tree| Tree::group(&[(&tree, at(0.0, 0.0, -0.05))]);
    let cell = |index: i32| dvec3(f64::from(index % 11 - 5), f64::from(index / 11 - 5), -0.5) * 0.1;
    let back = block(dvec3(-0.5, 0.5, -0.1), dvec3(0.5, 0.6, 0.5), 1);
    vec![
        Tree::halfspace(),
        lowered(Tree::built(|out| unsafe { bpa_build_box(1.0, 1.0, 0.1, out) })),
        lowered(Tree::built(|out| unsafe { bpa_build_cylinder(0.5, 0.1, out) })),
        Tree::mesh(&board),
        Tree::mesh(&[board, back].concat()),
        Tree::mesh(&square(1.0, DVec3::Z, 4)),
        Tree::cloud(&cloud(&(0..121).map(cell).collect::<Vec<_>>(), 0.05, BPA_CLOUD_CUBES)),
    ]
}

/// One of each kind, with its lowest point at z = -0.05.
fn goods() -> Vec<Tree> {
    let (feet, ball) = ([dvec3(0.04, 0.0, -0.04), dvec3(-0.04, 0.0, -0.04)], Tree::sphere(0.02));
    vec![
        Tree::sphere(0.05),
        Tree::built(|out| unsafe { bpa_build_box(0.06, 0.08, 0.1, out) }),
        Tree::built(|out| unsafe { bpa_build_capsule(0.02, 0.06, out) }),
        Tree::built(|out| unsafe { bpa_build_cylinder(0.03, 0.1, out) }),
        Tree::built(|out| unsafe { bpa_build_cone(0.03, 0.1, out) }),
        Tree::mesh(&lathe(&[[0.0, 0.05], [0.03, 0.05], [0.03, -0.05], [0.0, -0.05]], 24)),
        Tree::mesh(&moved(&torus(0.05, 0.02, 16), DVec3::Z * -0.03)),
        Tree::cloud(&cloud(&feet, 0.01, BPA_CLOUD_SPHERES)),
        Tree::group(&[(&ball, at(0.03, 0.0, -0.03)), (&ball, at(-0.03, 0.0, -0.0295))]),
    ]
}

#[test]
fn every_kind_rests_on_every_kind() {
    let sunk = |x: f64, depth: f64, angle: f64| {
        pose(dvec3(x, 0.01, 0.05 - depth), DQuat::from_rotation_z(angle))
    };
    for (first, table) in tables().iter().enumerate() {
        for (second, good) in goods().iter().enumerate() {
            println!("table {first}, good {second}");
            let (scene, id) = resting(table, good);
            for depth in [-0.01, 0.0, 0.001, DEPTH - 1e-6, DEPTH + 1e-6, 0.005] {
                assert_eq!(scene.hits_with(id, sunk(0.02, depth, 0.3)), depth > DEPTH, "{depth}");
            }
            for depth in [0.0, 0.001, 0.00199] {
                let (rest, aloft) = (sunk(-0.2, depth, 0.0), sunk(0.0, -0.2, 1.0));
                assert_eq!(scene.carry(id, rest, aloft), None, "lifted from {depth}");
                assert_eq!(scene.carry(id, aloft, rest), None, "set down to {depth}");
                assert_eq!(scene.carry(id, rest, sunk(0.2, depth, 2.0)), None, "slid at {depth}");
                assert_stops(
                    scene.carry(id, rest, sunk(-0.1, depth + 0.05, 0.5)),
                    (DEPTH - depth) / 0.05,
                );
            }
            assert_stops(scene.carry(id, sunk(0.0, -0.1, 0.0), sunk(0.0, 0.4, 0.0)), 0.102 / 0.5);
            assert_eq!(scene.carry(id, sunk(0.0, 0.003, 0.0), sunk(0.0, -0.1, 0.0)), Some(0.0));
        }
    }
}

#[test]
fn a_body_slides_into_a_corner() {
    let floor = block(dvec3(-2.0, -2.0, -1.0), dvec3(2.0, 2.0, 0.0), 2);
    let wall = block(dvec3(1.0, -2.0, -1.0), dvec3(1.1, 2.0, 2.0), 2);
    in_every_setting(|setting| {
        let (shelf, body) =
            (setting.mesh(&[floor.clone(), wall.clone()].concat()), setting.mesh(&cube(1.0)));
        let (scene, ids) = setting.scene(shelf.at(ORIGIN), body.at(ORIGIN));
        scene.set_margin(ids, -0.05 * setting.scale);
        let carry = |from, to| scene.carry(ids[1], setting.pose(from), setting.pose(to));
        // A move of 0.05 takes it 0.03 out of the floor and 0.04 out of the wall.
        assert_stops(carry(at(0.0, 0.0, 0.47), at(1.0, 0.0, 0.47)), 0.54);
        assert_eq!(carry(at(0.0, 0.0, 0.47), at(0.539, 0.5, 0.47)), None);
        assert_eq!(carry(at(0.539, -1.0, 0.47), at(0.539, 1.0, 0.47)), None);
        assert_eq!(carry(at(0.5, 0.0, 0.451), at(0.549, 0.0, 0.5)), None);
        assert_stops(carry(at(0.0, 0.0, 1.0), at(2.0, 0.0, 1.0)), 0.275);
    });
}

#[test]
fn the_move_turns_with_the_surface() {
    let (ball, bead) = (Tree::sphere(0.1), Tree::sphere(0.01));
    let held = Tree::group(&[(&bead, at(0.11 - 0.9 * DEPTH, 0.0, 0.0))]);
    let (scene, id) = resting(&ball, &held);
    let around = |x: f64| pose(DVec3::X * x, DQuat::from_rotation_z(3.0));
    assert_eq!(scene.carry(id, ORIGIN, around(0.0)), None);
    let time = scene.carry(id, ORIGIN, around(DEPTH)).unwrap();
    let centre = DQuat::from_rotation_z(3.0 * time) * DVec3::X * (0.11 - 0.9 * DEPTH)
        + DVec3::X * DEPTH * time;
    assert_near(0.11 - centre.length(), DEPTH, 1e-7);
}

#[test]
fn a_peg_may_lean_on_its_hole_but_not_be_squeezed() {
    let ring = [[0.0101, 0.0], [0.05, 0.0], [0.05, -0.05], [0.0101, -0.05], [0.0101, 0.0]];
    let bore = Tree::mesh(&lathe(&ring, 64));
    let peg = |radius: f64| Tree::built(|out| unsafe { bpa_build_cylinder(radius, 0.1, out) });
    let (scene, id) = resting(&bore, &peg(0.01));
    assert!(!scene.hits_with(id, at(0.001, 0.0, 0.0)) && scene.hits_with(id, at(0.003, 0.0, 0.0)));
    assert_eq!(scene.carry(id, at(0.001, 0.0, 0.0), at(-0.001, 0.0005, -0.02)), None);
    assert_eq!(scene.carry(id, at(0.001, 0.0, -0.02), at(0.001, 0.0, 0.1)), None);
    assert_near(scene.carry(id, ORIGIN, at(0.01, 0.0, 0.0)).unwrap(), 0.209, 0.002);
    let (scene, id) = resting(&bore, &peg(0.0102));
    assert!(scene.hits_with(id, ORIGIN));
    assert_stops(scene.carry(id, at(0.0, 0.0, 0.1), ORIGIN), 0.52);
}

#[test]
fn a_floor_and_a_ceiling_leave_no_way_out() {
    let (floor, flipped) = (Tree::halfspace(), DQuat::from_rotation_x(std::f64::consts::PI));
    let room = Tree::group(&[(&floor, ORIGIN), (&floor, pose(DVec3::Z * 0.099, flipped))]);
    let (scene, id) = resting(&room, &Tree::sphere(0.05));
    let (ids, poses) = ([id], [at(0.0, 0.0, 0.0495)]);
    assert!(scene.hits(&state(&ids, &poses), &options()));
}

#[test]
fn a_wall_is_passed_only_if_the_two_are_thinner_than_two_moves() {
    let sheet = Tree::mesh(&square(1.0, DVec3::Z, 2));
    for (radius, stop) in [(0.9 * DEPTH, None), (1.1 * DEPTH, Some(0.5 - 0.5 * DEPTH))] {
        let (scene, id) = resting(&sheet, &Tree::sphere(radius));
        let time = scene.carry(id, at(0.1, 0.2, 0.1), at(0.1, 0.2, -0.1));
        stop.map_or_else(|| assert_eq!(time, None), |stop| assert_stops(time, stop));
    }
}

#[test]
fn a_small_body_hits_once_it_is_deep_in_a_solid() {
    let (scene, id) = resting(&Tree::mesh(&cube(1.0)), &Tree::mesh(&cube(1e-3)));
    assert!(!scene.hits_with(id, at(0.1, 0.2, 0.499)) && scene.hits_with(id, at(0.1, 0.2, 0.498)));
    assert!(scene.hits_with(id, ORIGIN));
    assert_eq!(scene.carry(id, at(0.1, 0.2, 0.499), at(-0.3, 0.1, 0.499)), None);
    assert_stops(scene.carry(id, at(0.1, 0.2, 1.0), at(0.1, 0.2, 0.0)), 0.5015);
}

#[test]
fn a_pair_s_margin_replaces_the_options_and_the_paddings() {
    let ball = Tree::sphere(0.5);
    let (scene, ids) =
        Scene::of(&[ball.at(ORIGIN), ball.at(at(1.2, 0.0, 0.0)), ball.at(at(-3.0, 0.0, 0.0))]);
    let (pair, wide) = ([ids[1], ids[0]], bpa_options { margin: 0.3, ..options() });
    checked(unsafe { bpa_scene_pad(scene.0, ids[0], 0.25) });
    assert!(scene.always_hits(&zeroed(), &options()));
    scene.set_margin(pair, 0.1);
    assert!(!scene.always_hits(&zeroed(), &wide));
    assert_near(scene.nearest(&zeroed(), &wide).contact.distance, 0.2, 1e-9);
    assert!(scene.hits_with(ids[2], at(-1.2, 0.0, 0.0)), "other pairs keep the padding");
    scene.set_margin(pair, 5.0);
    assert!(
        scene.hits_with(ids[1], at(5.9, 0.0, 0.0)) && !scene.hits_with(ids[1], at(6.1, 0.0, 0.0))
    );
    assert!(
        scene.hits_with(ids[0], at(7.1, 0.0, 0.0)) && !scene.hits_with(ids[0], at(7.3, 0.0, 0.0))
    );
    assert_stops(scene.carry(ids[1], at(10.0, 0.0, 0.0), ORIGIN), 0.4);
    checked(unsafe { bpa_scene_allow(scene.0, ids[0], ids[1], true) });
    assert!(!scene.always_hits(&zeroed(), &options()), "an allowed pair is not tested");
    checked(unsafe { bpa_scene_allow(scene.0, ids[0], ids[1], false) });
    checked(unsafe { bpa_scene_reset_pair_margin(scene.0, ids[0], ids[1]) });
    assert!(
        scene.hits_with(ids[1], at(1.2, 0.0, 0.0)) && !scene.hits_with(ids[1], at(1.3, 0.0, 0.0))
    );
}

#[test]
fn a_margin_is_cloned_and_goes_with_its_body() {
    let (ball, sunk) = (Tree::sphere(0.05), at(0.0, 0.0, 0.049));
    let (scene, id) = resting(&Tree::halfspace(), &ball);
    let (mut clone, mut next) = (Scene(null_mut()), BPA_NONE);
    checked(unsafe { bpa_scene_clone(scene.0, &mut clone.0) });
    checked(unsafe { bpa_scene_remove(scene.0, id) });
    checked(unsafe { bpa_scene_add(scene.0, null(), ball.0, &ORIGIN, &mut next) });
    assert!(scene.hits_with(next, sunk) && !clone.hits_with(id, sunk));
    checked(unsafe { bpa_scene_set_tree(clone.0, id, Tree::mesh(&cube(0.1)).0) });
    assert!(!clone.hits_with(id, sunk));
    for (other, margin) in [(id, 0.1), (0, f64::NAN), (0, -UNLIMITED), (99, 0.1)] {
        assert_eq!(
            unsafe { bpa_scene_pair_margin(clone.0, id, other, margin) },
            BPA_ERROR_ARGUMENT
        );
    }
    assert_eq!(unsafe { bpa_scene_pair_margin(clone.0, id, 0, -1e16) }, BPA_ERROR_LIMIT);
    assert_eq!(unsafe { bpa_scene_reset_pair_margin(scene.0, id, 0) }, BPA_ERROR_ARGUMENT);
    assert!(!clone.hits_with(id, sunk), "a failure changes nothing");
    clone.set_margin([id, 0], -1e15);
    assert_eq!(clone.carry(id, at(0.0, 0.0, 1.0), at(0.0, 0.0, -1e6)), None);
}

#[cfg(feature = "files")]
mod robots {
    use super::*;
    use crate::arm::{Arm, rows};

    fn hits(arm: &Arm, values: [f64; 3], options: &bpa_options) -> bool {
        arm.scene.always_hits(&rows(&arm.joints, &values), options)
    }

    fn sweep(arm: &Arm, from: [f64; 3], to: [f64; 3]) -> Option<f64> {
        arm.scene.sweep(&rows(&arm.joints, &from), &rows(&arm.joints, &to), 0.0)
    }

    /// The fingers are balls whose gap is 0.1 more than three times the grip.
    #[test]
    fn a_self_pair_has_its_own_margin() {
        let (arm, wary) = (Arm::new(c""), bpa_options { self_margin: 0.12, ..options() });
        let fingers = [arm.link("left"), arm.link("right")];
        assert!(hits(&arm, [0.0; 3], &wary));
        arm.scene.set_margin(fingers, 0.05);
        assert!(!hits(&arm, [0.0; 3], &wary) && hits(&arm, [0.0, 0.0, -0.02], &options()));
        arm.scene.set_margin(fingers, 0.7);
        assert!(
            hits(&arm, [0.0, 0.0, 0.19], &options()) && !hits(&arm, [0.0, 0.0, 0.21], &options())
        );
        assert_stops(sweep(&arm, [0.0, 0.0, 0.3], [0.5, -0.5, 0.1]), 0.5);
        arm.scene.set_margin(fingers, -0.02);
        assert!(!hits(&arm, [0.0, 0.0, -0.039], &wary) && hits(&arm, [0.0, 0.0, -0.041], &wary));
        assert_eq!(sweep(&arm, [0.0; 3], [0.5, -0.5, -0.039]), None);
        assert_stops(sweep(&arm, [0.0; 3], [0.5, -0.5, -0.05]), 0.8);
    }

    #[test]
    fn an_arm_slides_a_held_body_over_a_table() {
        for good in goods() {
            let (arm, mut ids) = (Arm::new(c""), [BPA_NONE; 2]);
            let lean = DQuat::from_rotation_x(-0.001);
            checked(unsafe {
                bpa_scene_add(
                    arm.scene.0,
                    null(),
                    Tree::halfspace().0,
                    &at(0.0, 0.0, -0.349),
                    &mut ids[0],
                )
            });
            checked(unsafe {
                bpa_scene_add(arm.scene.0, null(), good.0, &at(2.0, 0.0, -0.3), &mut ids[1])
            });
            checked(unsafe { bpa_scene_attach(arm.scene.0, ids[1], arm.link("tool")) });
            assert_eq!(sweep(&arm, [0.0; 3], [-2.0, -1.0, 0.0]), Some(0.0));
            arm.scene.set_margin(ids, -DEPTH);
            assert_eq!(sweep(&arm, [0.0; 3], [-2.0, -1.0, 0.0]), None);
            // The table now rises by 1 mm a metre towards -y.
            let leaning = [pose(DVec3::Z * -0.349, lean)];
            checked(unsafe { bpa_scene_move(arm.scene.0, &state(&ids[..1], &leaning)) });
            assert_near(sweep(&arm, [0.0; 3], [-1.0, 0.0, 0.0]).unwrap(), 0.5, 0.04);
        }
    }

    #[test]
    fn a_guest_touches_only_what_it_names() {
        let (arm, ball) = (Arm::new(c""), Tree::sphere(0.1));
        let guest = bpa_guest {
            tree: ball.0,
            offset: at(0.0, -0.1, 0.0),
            parent: arm.link("tool"),
            flags: 0,
        };
        let guests = [guest, bpa_guest { offset: at(0.19, -0.1, 0.0), ..guest }];
        let hits_but_for = |guest_count: usize, pairs: &[[u32; 2]]| {
            let touches: Vec<_> =
                pairs.iter().map(|&[guest, other]| bpa_touch { guest, other }).collect();
            let (touches, touch_count) = (touches.as_ptr(), touches.len());
            hits(
                &arm,
                [0.0; 3],
                &bpa_options {
                    guests: guests.as_ptr(),
                    guest_count,
                    touches,
                    touch_count,
                    ..options()
                },
            )
        };
        let [left, right] = ["left", "right"].map(|link| [BPA_GUEST, arm.link(link)]);
        assert!(hits_but_for(1, &[]) && hits_but_for(1, &[left]) && hits_but_for(1, &[right]));
        assert!(!hits_but_for(1, &[left, right]) && hits_but_for(2, &[left, right]));
        assert!(!hits_but_for(2, &[left, right, [BPA_GUEST, BPA_GUEST | 1]]));
        assert!(!hits_but_for(2, &[[BPA_GUEST | 1, BPA_GUEST], right, left]));
        assert!(hits_but_for(2, &[[BPA_GUEST | 1, BPA_GUEST], [BPA_GUEST | 1, left[1]], right]));
        for [guest, other] in [[BPA_GUEST | 1, left[1]], [left[1], right[1]], [BPA_GUEST, 99]] {
            let touches = &bpa_touch { guest, other };
            let options = bpa_options {
                guests: guests.as_ptr(),
                guest_count: 1,
                touches,
                touch_count: 1,
                ..options()
            };
            assert_eq!(
                unsafe { bpa_scene_query(arm.scene.0, null(), &options, null_mut()) },
                BPA_ERROR_ARGUMENT
            );
        }
    }
}

#[test]
fn a_speck_cannot_sink_into_a_solid_by_way_of_its_margin() {
    let board = block(dvec3(-0.5, -0.5, -0.02), dvec3(0.5, 0.5, 0.0), 2);
    let ground = Tree::height_field(&[0.0; 4], 2, [1.0; 2], -0.02);
    let ground = Tree::group(&[(&ground, at(-0.5, -0.5, 0.0))]);
    let (radius, speck) = (0.1 * DEPTH, Tree::sphere(0.1 * DEPTH));
    for solid in [Tree::mesh(&board), ground] {
        let (scene, id) = resting(&solid, &speck);
        // The turn takes two passes, of which the second may start under the surface.
        for turn in [0.0, 3.1] {
            for [from, to] in [[0.001, -0.004], [0.0005, -0.003], [-0.001, -0.01], [0.005, -0.03]] {
                let end = pose(dvec3(0.1, 0.2, to), DQuat::from_rotation_z(turn));
                let wanted = (from + DEPTH - radius) / (from - to);
                assert_stops(scene.carry(id, at(0.1, 0.2, from), end), wanted);
            }
        }
    }
}
