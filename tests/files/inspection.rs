//! Exported scenes, read back; and proofs that links never touch, against sampled states.

use crate::library::*;
use crate::loading::*;
use crate::meshes::*;
use glam::DVec3;
use std::ffi::CString;
use std::path::Path;
use std::ptr::null;

fn export(scene: &Scene, state: &bpa_state, options: &bpa_options, path: &Path) -> i32 {
    let path = CString::new(path.to_str().unwrap()).unwrap();
    unsafe { bpa_scene_export_glb(scene.0, state, options, path.as_ptr()) }
}

#[test]
fn every_shape_is_exported_where_it_is() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let path = folder.path().join("scene.glb");
    for tree in Tree::of_every_kind() {
        let (body, offset) = (tree.at(random_pose(&mut random, 5.0)), at(0.0, 0.0, 0.0));
        let (scene, ids) = Scene::of(&[tree.at(ORIGIN)]);
        let guest = bpa_guest { tree: tree.0, offset, parent: ids[0], flags: 0 };
        let options = bpa_options { guests: &guest, guest_count: 1, ..options() };
        assert!(!checked(export(&scene, &state(&ids, &[body.1]), &options, &path)));
        let drawn = load_path(&path, None, BPA_MESH_SURFACE).unwrap();
        for _ in 0..30 {
            let (point, way) =
                (Tree::sphere(0.0), DVec3::from(random_pose(&mut random, 1.0).position));
            let far = (DVec3::from(body.1.position) + way.normalize() * 2.0).into();
            let point = point.at(bpa_pose { position: far, ..ORIGIN });
            let error =
                drawn.at(ORIGIN).nearest(point, 0).distance - body.nearest(point, 0).distance;
            assert!((-1e-6..0.015).contains(&error), "{error}");
        }
    }
}

#[test]
fn an_export_says_what_hits_and_names_a_bad_path() {
    let folder = tempfile::tempdir().unwrap();
    let (path, ball) = (folder.path().join("scene.glb"), Tree::sphere(1.0));
    let (scene, _) = Scene::of(&[
        ball.at(at(0.0, 0.0, 0.5)),
        Tree::halfspace().at(ORIGIN),
        ball.at(at(9.0, 0.0, 2.0)),
    ]);
    assert!(checked(export(&scene, &zeroed(), &options(), &path)));
    let bytes = std::fs::read(&path).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("contact on body 0 with body 1") && !text.contains("with body 2"));
    assert!(!checked(export(&Scene::of(&[]).0, &zeroed(), &options(), &path)));
    assert_eq!(
        export(&scene, &zeroed(), &options(), &folder.path().join("gone/a.glb")),
        BPA_ERROR_FILE
    );
    assert!(last_error().contains("a.glb"));
    assert_eq!(
        unsafe { bpa_scene_export_glb(scene.0, null(), null(), null()) },
        BPA_ERROR_ARGUMENT
    );
}

fn may_touch(scene: &Scene, [a, b]: [&str; 2], margin: f64) -> i32 {
    unsafe { bpa_robot_may_touch(scene.0, scene.id(a), scene.id(b), margin, 20_000) }
}

fn ball_at(x: f64, y: f64, radius: f64) -> String {
    format!(
        "<collision><origin xyz='{x} {y} 0'/><geometry><sphere radius='{radius}'/></geometry></collision>"
    )
}

#[test]
fn a_touch_that_sampling_would_miss_is_found() {
    // Stretched out, two joints bring a speck to within `gap` of another.
    let scene = |gap: f64, upper: f64| {
        let turn = |x| {
            format!("<origin xyz='{x} 0 0'/><axis xyz='0 0 1'/><limit lower='-2' upper='{upper}'/>")
        };
        let links = [
            link("upper", "base", "revolute", &turn(0.0), ""),
            link("fore", "upper", "revolute", &turn(1.0), &ball_at(1.0, 0.0, 1e-3)),
        ];
        load_robot(&robot(&ball_at(2.002 + gap, 0.0, 1e-3), &links), "").unwrap()
    };
    let pair = ["base", "fore"];
    assert_eq!(may_touch(&scene(-1e-6, 1.3), pair, 0.0), BPA_HIT);
    assert_eq!(may_touch(&scene(1e-5, 1.3), pair, 0.0), BPA_CLEAR);
    assert_eq!(may_touch(&scene(1e-5, 1.3), pair, 2e-5), BPA_HIT);
    assert_eq!(may_touch(&scene(-1e-4, -0.01), pair, 0.0), BPA_CLEAR);
    let close = scene(1e-5, 1.3);
    assert_eq!(
        unsafe { bpa_robot_may_touch(close.0, close.id("base"), close.id("fore"), 0.0, 3) },
        BPA_ERROR_LIMIT
    );
    assert_eq!(may_touch(&close, ["base", "upper"], 9.0), BPA_CLEAR);
    assert_eq!(may_touch(&close, ["base", "base"], 0.0), BPA_ERROR_ARGUMENT);
}

#[test]
fn a_fixed_link_that_was_stored_elsewhere_is_not_proved_apart() {
    let links = [
        link("mount", "base", "fixed", "<origin xyz='5 0 0'/>", ""),
        link("arm", "mount", "continuous", "<axis xyz='0 0 1'/>", &ball_at(1.0, 0.0, 0.1)),
    ];
    let scene = load_robot(&robot(&ball_at(0.0, 0.0, 0.1), &links), "").unwrap();
    assert_eq!(may_touch(&scene, ["base", "arm"], 0.0), BPA_CLEAR);
    let (mount, pose) = (scene.id("mount"), at(1.0, 0.0, 0.0));
    let state = bpa_state { bodies: &mount, poses: &pose, body_count: 1, ..Default::default() };
    checked(unsafe { bpa_scene_move(scene.0, &state) });
    assert_eq!(may_touch(&scene, ["base", "arm"], 0.0), BPA_HIT);
}

#[test]
fn mimics_move_together_and_a_floating_link_goes_anywhere() {
    let slide = "<axis xyz='1 0 0'/><limit lower='0' upper='1'/>";
    let follow =
        |multiplier| format!("{slide}<mimic joint='left' multiplier='{multiplier}' offset='0.3'/>");
    for (multiplier, wanted) in [(1.0, BPA_CLEAR), (0.95, BPA_CLEAR), (0.85, BPA_HIT)] {
        let links = [
            link("left", "base", "prismatic", slide, BALL),
            link("right", "base", "prismatic", &follow(multiplier), BALL),
            link("free", "base", "floating", "<origin xyz='0 9 0'/>", BALL),
        ];
        let scene = load_robot(&robot("", &links), "").unwrap();
        assert_eq!(may_touch(&scene, ["left", "right"], 0.0), wanted);
        assert_eq!(may_touch(&scene, ["left", "free"], 0.0), BPA_HIT);
    }
}

#[test]
fn a_speck_can_enter_a_solid_by_its_hole() {
    let mut holed = divided_cube(1.0, 5);
    holed.retain(|corners| corners.iter().any(|at| at.distance(DVec3::Z * 0.5) > 0.15));
    let slide = "<axis xyz='0 0 1'/><limit lower='0.49' upper='0.6'/>";
    let scene = load_robot(
        &robot(BALL, &[link("speck", "base", "prismatic", slide, &ball_at(0.0, 0.0, 1e-3))]),
        "",
    )
    .unwrap();
    checked(unsafe { bpa_scene_set_tree(scene.0, scene.id("base"), Tree::mesh(&holed).0) });
    assert_eq!(may_touch(&scene, ["base", "speck"], 0.0), BPA_HIT);
}

#[test]
fn no_margin_that_a_state_reaches_is_proved() {
    let (mut random, mut proved) = (fastrand::Rng::with_seed(2), 0);
    for round in 0..40 {
        let mut triple = |reach: f64| {
            [(); 3].map(|()| (reach * (2.0 * random.f64() - 1.0)).to_string()).join(" ")
        };
        let shape = format!(
            "<collision><origin xyz='{}'/><geometry><box size='0.3 0.1 0.05'/></geometry></collision>",
            triple(0.2)
        );
        let parents = [["base", "a", "b"], ["base", "a", "base"]][round % 2];
        let links: Vec<_> = (0..3)
            .map(|index| {
                let joint = format!(
                    "<origin xyz='{}' rpy='{}'/><axis xyz='{}'/><limit lower='-0.7' upper='0.4'/>",
                    triple(0.7),
                    triple(3.0),
                    triple(1.0)
                );
                let kind = ["revolute", "revolute", "continuous", "prismatic", "revolute"]
                    [(round + index) % 5];
                link(["a", "b", "c"][index], parents[index], kind, &joint, &shape)
            })
            .collect();
        let (scene, pair) =
            (load_robot(&robot(&shape, &links), "").unwrap(), [["base", "b"][round % 2], "c"]);
        let joints: Vec<_> = scene.joints("base").into_iter().map(|it| it.1).collect();
        let ids: Vec<_> = joints.iter().map(|joint| joint.id).collect();
        let mut least = UNLIMITED;
        for _ in 0..1000 {
            // Many are at a limit, where the nearest states mostly are.
            let drawn = |joint: &bpa_joint| {
                (8.0 * random.f64().powi(3) * if random.bool() { 1.0 } else { -1.0 })
                    .clamp(joint.lower, joint.upper)
            };
            let values: Vec<_> = joints.iter().map(drawn).collect();
            let state = bpa_state {
                joints: ids.as_ptr(),
                values: values.as_ptr(),
                joint_count: 3,
                ..zeroed()
            };
            let trees = pair.map(|name| scene.tree(name));
            let [a, b] = [0, 1].map(|side| {
                let mut pose = ORIGIN;
                checked(unsafe {
                    bpa_scene_body(
                        scene.0,
                        &state,
                        scene.id(pair[side]),
                        &mut null(),
                        &mut null(),
                        &mut pose,
                    )
                });
                trees[side].at(pose)
            });
            least = least.min(a.nearest(b, 0).distance);
        }
        assert_ne!(may_touch(&scene, pair, least), BPA_CLEAR, "round {round}");
        proved += usize::from(may_touch(&scene, pair, 0.8 * least) == BPA_CLEAR);
    }
    assert!(proved > 20, "{proved}");
}

#[test]
fn limits_that_leave_no_room_prove_nothing() {
    for (limits, wanted) in [("upper='0.1'", BPA_CLEAR), ("", BPA_HIT), ("lower='0.1'", BPA_HIT)] {
        for kind in ["revolute", "prismatic"] {
            let joint = format!("<axis xyz='1 0 0'/><limit {limits}/>");
            let (x, y) = if kind == "revolute" { (0.0, -1.0) } else { (2.0, 1.0) };
            let arm = link("arm", "base", kind, &joint, &ball_at(0.0, 1.0, 0.1));
            let scene = load_robot(&robot(&ball_at(x, y, 0.1), &[arm]), "").unwrap();
            assert_eq!(may_touch(&scene, ["base", "arm"], 0.0), wanted, "{kind} {limits}");
        }
    }
}

#[test]
fn a_half_space_alone_is_exported_with_an_area() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.glb");
    let (scene, _) = Scene::of(&[Tree::halfspace().at(at(5.0, 0.0, 2.0))]);
    assert!(!checked(export(&scene, &zeroed(), &options(), &path)));
    let drawn = load_path(&path, None, BPA_MESH_SURFACE).unwrap();
    for point in [[4.0, -1.0, 2.5], [6.0, 1.0, 2.5]] {
        assert_near(gap(&drawn, point), 0.5, 1e-5);
    }
}
