//! Kinematics, against poses and times worked out by hand.

use crate::library::*;
use crate::loading::*;
use glam::{DQuat, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ptr::null_mut;

const ABOUT_Z: &str = "<axis xyz='0 0 1'/>";

fn joints(ids: &[u32], values: &[f64]) -> bpa_state {
    assert_eq!(ids.len(), values.len());
    bpa_state { joints: ids.as_ptr(), values: values.as_ptr(), joint_count: ids.len(), ..zeroed() }
}

impl Scene {
    fn joint_ids(&self, root: &str) -> Vec<u32> {
        self.joints(root).iter().map(|(_, joint)| joint.id).collect()
    }

    #[track_caller]
    fn assert_at(&self, state: &bpa_state, body: &str, wanted: [f64; 3]) {
        let (id, mut pose) = (self.id(body), ORIGIN);
        checked(unsafe { bpa_scene_body(self.0, state, id, null_mut(), null_mut(), &mut pose) });
        assert!(DVec3::from(pose.position).abs_diff_eq(wanted.into(), 1e-12), "{pose:?}");
    }

    fn add_ball(&self, pose: bpa_pose) -> u32 {
        let mut id = BPA_NONE;
        checked(unsafe {
            bpa_scene_add(self.0, c"ball".as_ptr(), Tree::sphere(0.1).0, &pose, &mut id)
        });
        id
    }

    #[track_caller]
    fn assert_meets(&self, from: &bpa_state, to: &bpa_state, time: f64) {
        let found = self.sweep(from, to, 1e-6).expect("a missed hit");
        assert!((time - 1e-5..=time + 1e-9).contains(&found), "{found} for {time}");
    }
}

/// Two bare bars of length 1 that turn about z, with a ball of radius 0.1 at each end of the whole.
fn arm() -> String {
    let along = "<origin xyz='1 0 0'/>";
    let links = [
        link("upper", "base", "continuous", ABOUT_Z, ""),
        link("lower", "upper", "revolute", &format!("{along}{ABOUT_Z}<limit upper='1'/>"), ""),
        link("hand", "lower", "fixed", along, BALL),
    ];
    robot(BALL, &links)
}

fn arm_scene() -> (Scene, Vec<u32>) {
    let scene = load_robot(&arm(), "<robot/>").unwrap();
    let ids = scene.joint_ids("base");
    (scene, ids)
}

/// The angle between two balls on one circle when they touch.
fn touching_angle(radius: f64) -> f64 {
    2.0 * (0.1 / radius).asin()
}

#[test]
fn turning_joints_ignore_their_limits() {
    let (scene, ids) = arm_scene();
    for [a, b] in [[0.0, 0.0], [FRAC_PI_2, -FRAC_PI_2], [0.3, 2.5], [-40.0, 7.0f64]] {
        let wanted = [a.cos() + (a + b).cos(), a.sin() + (a + b).sin(), 0.0];
        scene.assert_at(&joints(&ids, &[a, b]), "hand", wanted);
    }
}

#[test]
fn unlisted_joints_stay_as_stored() {
    let (scene, ids) = arm_scene();
    checked(unsafe { bpa_scene_move(scene.0, &joints(&ids[1..], &[FRAC_PI_2])) });
    scene.assert_at(&joints(&ids[..1], &[PI]), "hand", [-1.0, -1.0, 0.0]);
    scene.assert_at(&zeroed(), "hand", [1.0, 1.0, 0.0]);
}

#[test]
fn a_joints_axis_is_in_its_own_frame() {
    // Roll takes y to z, and then yaw takes x to y.
    let turns = [format!("rpy='{FRAC_PI_2} 0 {FRAC_PI_2}'"), "quat_xyzw='1 1 1 1'".into()];
    for turn in turns {
        let origin = format!("<origin xyz='1 2 3' {turn}/><axis xyz='0 5 0'/>");
        let links =
            [link("a", "base", "prismatic", &origin, ""), link("b", "a", "prismatic", "", "")];
        let scene = load_robot(&robot(BALL, &links), "").unwrap();
        scene.assert_at(&joints(&scene.joint_ids("base"), &[0.5, -4.0]), "b", [1.0, -2.0, 3.5]);
    }
}

#[test]
fn axes_and_quaternions_may_have_any_length() {
    let shape = |name, text: &str| summary(&load(name, text).unwrap());
    for size in ["1e-160", "2.7e-162", "1e-300", "1e300"] {
        let origin = format!(
            "<origin xyz='1 2 3' quat_xyzw='{size} {size} {size} {size}'/><axis xyz='0 {size} 0'/>"
        );
        let scene = load_robot(&robot(BALL, &[link("a", "base", "prismatic", &origin, "")]), "");
        let scene = scene.unwrap();
        scene.assert_at(&joints(&scene.joint_ids("base"), &[0.5]), "a", [1.0, 2.0, 3.5]);

        let rotate = edited(PARTS, "0 0 1 90", &format!("0 0 {size} 90"));
        assert_eq!(shape("a.dae", &rotate), shape("a.dae", PARTS));
        let [usual, sized] = ["1", size].map(|size| {
            let lookat = format!("<lookat>0 0 0  {size} 0 0  0 0 {size}</lookat>");
            shape("a.dae", &edited(PARTS, "<scale>2 2 2</scale>", &lookat))
        });
        assert_eq!(sized, usual);
        let rotation = edited(WEDGES, "[0, 0, 1, 0]", &format!("[0, 0, {size}, 0]"));
        assert_eq!(shape("a.gltf", &rotation), shape("a.gltf", WEDGES));
    }
}

#[test]
fn mimics_follow_through_chains_and_across_branches() {
    let links = [
        link("last", "base", "prismatic", "<mimic joint='middle' multiplier='3' offset='10'/>", ""),
        link(
            "middle",
            "base",
            "prismatic",
            "<mimic joint='first' multiplier='-2' offset='1'/>",
            "",
        ),
        link("first", "base", "continuous", "", ""),
        link("bolted", "base", "fixed", "<mimic joint='first'/>", ""),
        link("orphan", "base", "prismatic", "<mimic joint='gone' offset='1'/>", ""),
    ];
    let scene = load_robot(&robot(BALL, &links), "").unwrap();
    let names: Vec<_> = scene.joints("base").into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["first", "orphan"]);
    scene.assert_at(&zeroed(), "last", [13.0, 0.0, 0.0]);
    let ids = scene.joint_ids("base");
    for (name, x) in [("middle", -3.0), ("last", 1.0), ("bolted", 0.0), ("orphan", 0.5)] {
        scene.assert_at(&joints(&ids, &[2.0, 0.5]), name, [x, 0.0, 0.0]);
    }
}

#[test]
fn fingers_on_one_mimic_meet() {
    let links = [
        link("left", "base", "prismatic", "", BALL),
        link("right", "base", "prismatic", "<mimic joint='left' multiplier='-3'/>", BALL),
    ];
    let scene = load_robot(&robot("", &links), "").unwrap();
    let ids = scene.joint_ids("base");
    assert_near(scene.nearest(&joints(&ids, &[1.0]), &options()).contact.distance, 3.8, 1e-7);
    scene.assert_meets(&joints(&ids, &[1.0]), &joints(&ids, &[-1.0]), 0.95 / 2.0);
}

#[test]
fn a_chain_of_130_links() {
    let step = format!("<origin xyz='1 0 0'/>{ABOUT_Z}");
    let name = |index: usize| if index == 0 { "base".into() } else { index.to_string() };
    let links: Vec<_> = (1..=130)
        .rev()
        .map(|at| link(&name(at), &name(at - 1), "continuous", &step, BALL))
        .collect();
    let scene = load_robot(&robot(BALL, &links), "").unwrap();
    let ids = scene.joint_ids("base");
    scene.assert_at(&zeroed(), "130", [130.0, 0.0, 0.0]);
    // It closes into a regular polygon.
    assert!(scene.hits(&joints(&ids, &[TAU / 130.0; 130]), &options()));
    assert!(!scene.hits(&joints(&ids, &[TAU / 131.0; 130]), &options()));
}

#[test]
fn an_edge_meets_the_world_and_never_wraps() {
    let (scene, ids) = arm_scene();
    scene.add_ball(at(0.0, 2.0, 0.0));
    let start = joints(&ids, &[0.0; 2]);
    let contact = FRAC_PI_2 - touching_angle(2.0);
    scene.assert_meets(&start, &joints(&ids, &[3.0 * TAU, 0.0]), contact / (3.0 * TAU));
    scene.assert_meets(&start, &joints(&ids, &[-TAU, 0.0]), (contact + PI) / TAU);
    assert_eq!(scene.sweep(&start, &joints(&ids, &[contact - 1e-4, 0.0]), 1e-6), None);
}

#[test]
fn an_edge_meets_the_robot_itself() {
    let (scene, ids) = arm_scene();
    let time = (PI - touching_angle(1.0)) / 4.0;
    scene.assert_meets(&joints(&ids, &[0.0; 2]), &joints(&ids, &[-9.0, 4.0]), time);
    let folded = joints(&ids, &[0.0, PI]);
    assert!(scene.hits(&folded, &bpa_options { flags: BPA_NO_WORLD, ..options() }));
    assert!(!scene.hits(&folded, &bpa_options { flags: BPA_NO_SELF, ..options() }));
}

#[test]
fn two_robots() {
    let (scene, first) = arm_scene();
    let source = Source { urdf: &arm(), prefix: "far/", ..Source::default() };
    let root = source.add_to(&scene, pose(DVec3::X * 4.0, DQuat::from_rotation_z(PI))).unwrap();
    assert_eq!(scene.joints("far/base")[0].0, "upper");
    let ids = [first[0], scene.joint_ids("far/base")[0]];
    let world = bpa_options { flags: BPA_NO_SELF, ..options() };
    assert!(scene.hits(&joints(&ids, &[0.0, 0.0]), &world));
    assert!(!scene.hits(&joints(&ids, &[0.0, 1.0]), &world));
    // Mirror images, 4 - 4 cos(angle) apart.
    scene.assert_meets(&joints(&ids, &[1.0, -1.0]), &joints(&ids, &[0.0; 2]), 1.0 - 0.95f64.acos());
    checked(unsafe { bpa_scene_remove(scene.0, root) });
    assert!(!scene.hits(&zeroed(), &options()));
}

#[test]
fn a_moving_base() {
    for kind in ["floating", "planar"] {
        let mount = format!(
            "<link name='odom'/><joint name='free' type='{kind}'>\
             <parent link='odom'/><child link='base'/></joint></robot>"
        );
        let scene = load_robot(&edited(&arm(), "</robot>", &mount), "").unwrap();
        let (root, ids) = ([scene.id("odom")], scene.joint_ids("odom"));
        scene.add_ball(at(1.0, 6.0, 0.0));
        let placed = |poses: &[bpa_pose], values: &[f64]| bpa_state {
            bodies: root.as_ptr(),
            poses: poses.as_ptr(),
            body_count: 1,
            ..joints(&ids, values)
        };
        let bent = [0.0, FRAC_PI_2];
        let turned = [pose(DVec3::Z, DQuat::from_rotation_z(FRAC_PI_2))];
        scene.assert_at(&placed(&turned, &bent), "hand", [-1.0, 1.0, 1.0]);
        scene.assert_meets(&placed(&[ORIGIN], &bent), &placed(&[at(0.0, 10.0, 0.0)], &bent), 0.48);
    }
}

#[test]
fn a_held_object_moves_with_the_hand() {
    let (scene, ids) = arm_scene();
    let (ball, hand) = (scene.add_ball(at(2.5, 0.0, 0.0)), scene.id("hand"));
    let source = Source { urdf: &robot(BALL, &[]), prefix: "post/", ..Source::default() };
    source.add_to(&scene, at(0.0, 2.5, 0.0)).unwrap();
    let (from, to) = (joints(&ids, &[0.0; 2]), joints(&ids, &[PI, 0.0]));
    let upright = joints(&ids, &[FRAC_PI_2, 0.0]);
    assert_eq!(scene.sweep(&from, &to, 0.0), None);

    let tree = Tree::sphere(0.1);
    let guest = bpa_guest { tree: tree.0, offset: at(0.5, 0.0, 0.0), parent: hand, flags: 0 };
    let holding = bpa_options { guests: &guest, guest_count: 1, ..options() };
    assert!(scene.hits(&upright, &holding) && !scene.hits(&to, &holding));

    checked(unsafe { bpa_scene_attach(scene.0, ball, hand) });
    scene.assert_at(&to, "ball", [-2.5, 0.0, 0.0]);
    scene.assert_meets(&from, &to, (FRAC_PI_2 - touching_angle(2.5)) / PI);

    checked(unsafe { bpa_scene_move(scene.0, &to) });
    checked(unsafe { bpa_scene_attach(scene.0, ball, BPA_NONE) });
    scene.assert_at(&from, "ball", [-2.5, 0.0, 0.0]);
}

#[test]
fn bad_joint_states_are_errors() {
    let (scene, ids) = arm_scene();
    let cases =
        [([ids[0]], f64::NAN), ([ids[1]], UNLIMITED), ([scene.id("hand")], 0.0), ([1000], 0.0)];
    for (id, value) in cases {
        let status =
            unsafe { bpa_scene_query(scene.0, &joints(&id, &[value]), &options(), null_mut()) };
        assert_eq!(status, BPA_ERROR_ARGUMENT, "{id:?} at {value}");
    }
}
