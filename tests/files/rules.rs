//! Which pairs of a scene with robots are tested, and by what margin.

use crate::library::*;
use crate::loading::*;
use std::ffi::CString;
use std::ptr::{null, null_mut};

const ABOUT_Z: &str = "<axis xyz='0 0 1'/>";

fn ball_at(x: f64) -> String {
    edited(BALL, "<geometry>", &format!("<origin xyz='{x} 0 0'/><geometry>"))
}

fn srdf(lines: &str) -> String {
    format!("<robot name='test'>{lines}</robot>")
}

fn guest(tree: &Tree, parent: u32, offset: bpa_pose) -> bpa_guest {
    bpa_guest { tree: tree.0, offset, parent, flags: 0 }
}

fn with_guests(guests: &[bpa_guest], options: bpa_options) -> bpa_options {
    bpa_options { guests: guests.as_ptr(), guest_count: guests.len(), ..options }
}

/// Options whose margins take in the whole scene.
fn everything(flags: u32) -> bpa_options {
    bpa_options { margin: 100.0, self_margin: 100.0, flags, ..options() }
}

impl Scene {
    fn add(&self, name: &str, tree: *const bpa_tree, pose: bpa_pose) -> u32 {
        let (name, mut id) = (CString::new(name).unwrap(), BPA_NONE);
        checked(unsafe { bpa_scene_add(self.0, name.as_ptr(), tree, &pose, &mut id) });
        id
    }

    /// Two balls of radius 0.1, "base" and "hand", the hand 1 along x and on a slide.
    fn add_slider(&self, prefix: &str, base: bpa_pose) {
        let urdf =
            &robot(BALL, &[link("hand", "base", "prismatic", "<origin xyz='1 0 0'/>", BALL)]);
        let source = Source { urdf, srdf: &srdf(""), prefix, ..Source::default() };
        source.add_to(self, base).unwrap();
    }

    /// An empty `parent` detaches.
    fn attach(&self, body: &str, parent: &str) {
        let parent = if parent.is_empty() { BPA_NONE } else { self.id(parent) };
        checked(unsafe { bpa_scene_attach(self.0, self.id(body), parent) });
    }

    fn pad(&self, body: &str, padding: f64) {
        checked(unsafe { bpa_scene_pad(self.0, self.id(body), padding) });
    }

    fn cloned(&self) -> Self {
        let mut copy = Self(null_mut());
        checked(unsafe { bpa_scene_clone(self.0, &mut copy.0) });
        copy
    }

    fn name(&self, id: u32) -> String {
        if id & BPA_GUEST != 0 {
            return format!("guest{}", id - BPA_GUEST);
        }
        let mut name = null();
        checked(unsafe { bpa_scene_body(self.0, null(), id, &mut name, null_mut(), null_mut()) });
        unsafe { std::ffi::CStr::from_ptr(name) }.to_str().unwrap().into()
    }

    fn gaps(&self, options: &bpa_options) -> Vec<(String, f64)> {
        let mut pairs = Vec::<bpa_pair>::new();
        checked(unsafe {
            bpa_scene_pairs(self.0, null(), options, Some(collect), user(&mut pairs))
        });
        pairs.sort_by_key(|pair| (pair.body_a, pair.body_b));
        let names = |pair: &bpa_pair| [pair.body_a, pair.body_b].map(|id| self.name(id)).join(" ");
        pairs.iter().map(|pair| (names(pair), pair.contact.distance)).collect()
    }

    /// The pairs within their margins, in order of their ids.
    fn pairs(&self, options: &bpa_options) -> Vec<String> {
        self.gaps(options).into_iter().map(|(names, _)| names).collect()
    }

    fn tests(&self, pair: &str, options: &bpa_options) -> bool {
        self.pairs(options).iter().any(|found| found == pair)
    }
}

#[test]
fn two_arms_on_one_frame_keep_their_margin() {
    let (scene, _) = Scene::of(&[]);
    scene.add("frame", null(), ORIGIN);
    scene.add_slider("a/", ORIGIN);
    scene.add_slider("b/", at(1.23, 0.0, 0.0));
    scene.attach("a/base", "frame");
    scene.attach("b/base", "frame");
    assert_eq!(scene.pairs(&bpa_options { margin: 0.05, ..options() }), ["a/hand b/base"]);
    assert!(!scene.hits(&zeroed(), &bpa_options { self_margin: 0.05, ..options() }));
    scene.pad("a/hand", 0.05);
    assert!(scene.hits(&zeroed(), &options()));
}

#[test]
fn a_table_joins_its_boxes_but_not_its_robots() {
    let ((scene, _), ball) = (Scene::of(&[]), Tree::sphere(0.1));
    scene.add("table", ball.0, at(0.0, 0.0, -1.0));
    scene.add("box", ball.0, at(1.1, 0.0, 0.0));
    scene.add_slider("", ORIGIN);
    scene.attach("box", "table");
    for parent in ["table", "box"] {
        scene.attach("base", parent);
        assert_eq!(scene.pairs(&bpa_options { flags: BPA_NO_SELF, ..options() }), ["box hand"]);
        let guests = ["box", "hand"].map(|parent| guest(&ball, scene.id(parent), ORIGIN));
        assert_eq!(
            scene.pairs(&with_guests(&guests, everything(BPA_NO_WORLD))),
            ["table box", "table guest0", "base hand", "base guest1"]
        );
    }
}

#[test]
fn a_robot_on_a_held_object_belongs_to_the_holder() {
    let ((scene, _), ball) = (Scene::of(&[]), Tree::sphere(0.1));
    scene.add_slider("a/", ORIGIN);
    scene.add("tool", ball.0, at(2.0, 0.0, 0.0));
    scene.add_slider("b/", at(3.0, 0.0, 0.0));
    scene.add("frame", null(), ORIGIN);
    let guests = [guest(&ball, scene.id("b/hand"), ORIGIN)];
    let own = |scene: &Scene| scene.pairs(&with_guests(&guests, everything(BPA_NO_WORLD)));
    let apart = ["a/base a/hand", "b/base b/hand", "b/base guest0"];
    scene.attach("b/base", "tool");
    assert_eq!(own(&scene), apart);
    scene.attach("tool", "a/hand");
    scene.attach("a/base", "frame");
    let joined = scene.cloned();
    scene.attach("tool", "frame");
    assert_eq!(own(&scene), apart);
    assert_eq!(own(&joined).len(), 6 * 5 / 2 - 1);
    assert!(!joined.hits(&zeroed(), &with_guests(&guests, everything(BPA_NO_SELF))));
}

#[test]
fn a_ball_in_a_padded_hand_hits_as_a_guest_does() {
    let ((scene, _), ball) = (Scene::of(&[]), Tree::sphere(0.1));
    scene.add_slider("", ORIGIN);
    scene.add("wall", Tree::halfspace().0, at(0.0, 0.0, -0.62));
    scene.pad("hand", 0.05);
    let (hand, offset) = (scene.id("hand"), at(0.0, 0.0, -0.5));
    assert!(scene.hits(&zeroed(), &with_guests(&[guest(&ball, hand, offset)], options())));
    scene.add("ball", ball.0, at(1.0, 0.0, -0.5));
    let slid = bpa_state { joints: &hand, values: &0.3, joint_count: 1, ..zeroed() };
    assert!(!scene.hits(&zeroed(), &options()));
    scene.attach("ball", "hand");
    assert!(scene.hits(&zeroed(), &options()) && scene.hits(&slid, &options()));
    assert_eq!(scene.sweep(&slid, &slid, 0.0), Some(0.0));
    scene.attach("ball", "");
    assert!(!scene.hits(&zeroed(), &options()));
}

#[test]
fn padding_goes_down_chains_and_follows_changes() {
    let ((scene, _), ball) = (Scene::of(&[]), Tree::sphere(0.1));
    scene.add("floor", Tree::halfspace().0, at(0.0, 0.0, -1.1));
    scene.add_slider("a/", ORIGIN);
    scene.add("frame", null(), ORIGIN);
    scene.add("tool", ball.0, at(2.0, 0.0, 0.0));
    scene.add_slider("b/", at(3.0, 0.0, 0.0));
    let guests = [guest(&ball, scene.id("b/hand"), at(1.0, 0.0, 0.0))];
    // In tenths: of the first robot's links, the tool, the second robot's links and the guest.
    let paddings = |scene: &Scene| -> Vec<_> {
        let gaps = scene.gaps(&with_guests(&guests, everything(0)));
        let from_floor = gaps.iter().filter(|(names, _)| names.starts_with("floor"));
        from_floor.map(|(_, gap)| (10.0 * (1.0 - gap)).round() as u8).collect()
    };
    scene.pad("a/base", 0.9);
    scene.pad("tool", 0.1);
    scene.pad("b/base", 0.2);
    scene.attach("b/base", "tool");
    scene.attach("tool", "frame");
    scene.attach("frame", "a/hand");
    assert_eq!(paddings(&scene), [9, 0, 1, 2, 1, 1]);
    scene.pad("a/hand", 0.4);
    let copy = scene.cloned();
    assert_eq!(paddings(&scene), [9, 4, 4, 4, 4, 4]);
    scene.pad("frame", 0.3);
    scene.pad("a/hand", 0.0);
    assert_eq!(paddings(&scene), [9, 0, 3, 3, 3, 3]);
    scene.attach("b/base", "");
    assert_eq!(paddings(&scene), [9, 0, 3, 2, 0, 0]);
    copy.attach("frame", "");
    assert_eq!(paddings(&copy), [9, 4, 1, 2, 1, 1]);
}

/// An oversized "shell" on the arm, as MoveIt's Panda has, over a table.
fn shelled(lines: &str) -> Scene {
    let links = [
        link("arm", "base", "prismatic", "<origin xyz='1 0 0'/>", BALL),
        link("shell", "arm", "fixed", "", &edited(BALL, "0.1", "0.6")),
    ];
    let lines = format!("<disable_default_collisions link=' shell'/>{lines}");
    let scene = load_robot(&robot(BALL, &links), &srdf(&lines)).unwrap();
    scene.add("table", Tree::halfspace().0, at(0.0, 0.0, -0.5));
    scene
}

#[test]
fn a_default_covers_bodies_guests_and_other_robots() {
    let (scene, ball) = (shelled(""), Tree::sphere(0.1));
    assert!(!scene.hits(&zeroed(), &options()));
    let arm = scene.id("arm");
    let [from, to] =
        [&0.0, &2.0].map(|values| bpa_state { joints: &arm, values, joint_count: 1, ..zeroed() });
    assert_eq!(scene.sweep(&from, &to, 0.0), None);
    assert_near(scene.nearest(&from, &options()).contact.distance, 0.4, 1e-6);

    scene.add_slider("other/", ORIGIN);
    let guests = [BPA_NONE, arm, scene.id("shell")].map(|parent| guest(&ball, parent, ORIGIN));
    let all = with_guests(&guests, everything(0));
    assert!(scene.pairs(&all).iter().all(|pair| !pair.contains("shell")));
    // What the link holds has no such default.
    assert!(scene.tests("table guest2", &all) && scene.tests("guest0 guest2", &all));
}

#[test]
fn the_caller_overrides_a_default_for_one_pair() {
    let (scene, ball) = (shelled(""), Tree::sphere(0.1));
    let (shell, near) = (scene.id("shell"), at(1.0, 0.5, 0.0));
    let cup = scene.add("cup", ball.0, near);
    for (other, pair) in [("table", "shell table"), ("arm", "arm shell"), ("cup", "shell cup")] {
        checked(unsafe { bpa_scene_allow(scene.0, scene.id(other), shell, false) });
        assert_eq!(scene.cloned().pairs(&options()), [pair]);
        checked(unsafe { bpa_scene_allow(scene.0, shell, scene.id(other), true) });
        assert!(!scene.hits(&zeroed(), &options()));
    }
    checked(unsafe { bpa_scene_allow(scene.0, cup, shell, false) });
    checked(unsafe { bpa_scene_remove(scene.0, cup) });
    scene.add("cup", ball.0, near);
    assert!(!scene.hits(&zeroed(), &options()));
}

#[test]
fn an_srdf_has_moveits_precedence_and_trims_names() {
    let enable = "<enable_collisions link1='&#9;base' link2='shell '/>";
    let disable = "<disable_collisions link1='shell' link2=' base'/>";
    for (lines, is_tested) in [
        (String::new(), false),
        (enable.into(), true),
        (format!("{enable}{disable}"), false),
        (format!("{disable}{enable}"), false),
    ] {
        assert_eq!(shelled(&lines).tests("base shell", &everything(0)), is_tested, "{lines}");
    }
    let wanted = ["base right", "base left", "base tip", "arm right", "arm left", "right left"];
    assert_eq!(load_robot(GRIPPER, GRIPPER_SRDF).unwrap().pairs(&everything(0)), wanted);
}

#[test]
fn rigid_links_are_never_tested() {
    let links = [
        link("bare", "base", "fixed", "", ""),
        link("cover", "bare", "fixed", "", BALL),
        link("mast", "base", "fixed", "", BALL),
        link("arm", "mast", "continuous", "", BALL),
        link("tip", "arm", "fixed", "", BALL),
    ];
    for lines in ["", "<enable_collisions link1='cover' link2='mast'/>"] {
        let scene = load_robot(&robot(BALL, &links), &srdf(lines)).unwrap();
        let wanted = ["base arm", "base tip", "cover arm", "cover tip", "mast arm", "mast tip"];
        assert_eq!(scene.pairs(&everything(0)), wanted);
    }
}

#[test]
fn with_no_srdf_neighbours_are_allowed() {
    let links = [
        link("cover", "base", "fixed", "", &ball_at(1.0)),
        link("mast", "cover", "fixed", "", &ball_at(2.0)),
        link("arm", "base", "continuous", "", &ball_at(3.0)),
        link("wrist", "arm", "continuous", "", ""),
        link("palm", "wrist", "continuous", "", ""),
        link("left", "palm", "prismatic", "", &ball_at(4.0)),
        link("right", "palm", "prismatic", "", &ball_at(5.0)),
    ];
    let scene = load_robot(&robot("", &links), " \n").unwrap();
    let wanted = ["cover left", "cover right", "mast arm", "mast left", "mast right", "left right"];
    assert_eq!(scene.pairs(&everything(0)), wanted);
}

#[test]
fn with_no_srdf_links_that_always_touch_are_allowed() {
    let slide = |lower, upper| format!("<limit lower='{lower}' upper='{upper}'/>");
    for (kind, in_joint, x, is_tested) in [
        ("continuous", ABOUT_Z.into(), 0.15, false),
        ("prismatic", slide(-0.19, 0.19), 0.0, false),
        // They part in 2% of the range, or anywhere past it.
        ("prismatic", slide(0.0, 0.204), 0.0, true),
        ("prismatic", String::new(), 0.0, true),
        // Limits that leave no room limit nothing.
        ("prismatic", slide(0.0, 0.0), 0.0, true),
        ("prismatic", slide(0.1, -0.1), 0.0, true),
        ("prismatic", "<limit effort='1'/>".into(), 0.0, true),
        ("revolute", slide(0.0, 0.0) + ABOUT_Z, 0.15, false),
        // They touch all through the range, but not at zero.
        ("prismatic", slide(-0.4, -0.2), 0.3, true),
        // A mimic goes where its source takes it, whatever its own limits.
        ("prismatic", slide(0.0, 0.0) + "<mimic joint='arm' multiplier='0.3'/>", 0.0, true),
        ("prismatic", "<mimic joint='arm' multiplier='0.1'/>".into(), 0.0, false),
    ] {
        let links = [
            link("arm", "base", "revolute", &(slide(-1.0, 1.0) + ABOUT_Z), &ball_at(5.0)),
            link("hand", "arm", kind, &in_joint, &ball_at(x)),
        ];
        let tests = |srdf: &str| {
            load_robot(&robot(BALL, &links), srdf).unwrap().tests("base hand", &everything(0))
        };
        assert_eq!((tests(""), tests(&srdf(""))), (is_tested, true), "{kind} {in_joint}");
    }
}

#[test]
fn a_floating_link_rests_until_it_is_posed_and_is_always_tested() {
    for (kind, text) in ["floating", "planar"].map(|kind| [(kind, ""), (kind, "<robot/>")]).concat()
    {
        let links = [
            link("cart", "base", kind, "<origin xyz='1 0 0'/>", BALL),
            link("load", "cart", "fixed", "", BALL),
            link("drone", "load", kind, "<origin xyz='0 1 0'/>", BALL),
        ];
        let scene = load_robot(&robot(BALL, &links), text).unwrap();
        assert!(scene.joints("base").is_empty() && !scene.hits(&zeroed(), &options()));
        assert_near(scene.nearest(&zeroed(), &options()).contact.distance, 0.8, 1e-6);
        let (cart, poses) = ([scene.id("cart")], [1.0, 0.1, -1.0].map(|x| [at(x, 0.0, 0.0)]));
        let [from, middle, to] = poses.each_ref().map(|poses| state(&cart, poses));
        assert!(scene.hits(&middle, &options()) && !scene.hits(&to, &options()));
        assert_near(scene.sweep(&from, &to, 1e-6).unwrap(), 0.4, 1e-5);
        // Not even if it starts in touch.
        let touching = robot(BALL, &[link("cart", "base", kind, "", BALL)]);
        assert!(load_robot(&touching, text).unwrap().hits(&zeroed(), &options()));
    }
}

/// The speeds overflow f32, and their differences are NaN.
#[test]
fn a_sweep_too_fast_to_bound_is_not_clear() {
    for size in [1e-30, 1.0, 1e15] {
        let ball = edited(&ball_at(size), "0.1", &(0.1 * size).to_string());
        let geared = format!("{ABOUT_Z}<mimic joint='motor' multiplier='1e15'/>");
        let links = [
            link("motor", "base", "continuous", ABOUT_Z, ""),
            link("arm", "base", "continuous", &format!("<origin rpy='0 0 3'/>{geared}"), &ball),
        ];
        let scene = load_robot(&robot(&ball, &links), &srdf("")).unwrap();
        let motor = scene.id("motor");
        let [from, to] = [&0.0, &1e15].map(|values| bpa_state {
            joints: &motor,
            values,
            joint_count: 1,
            ..zeroed()
        });
        for time in [null_mut(), &mut 0.0 as *mut f64] {
            let status =
                unsafe { bpa_scene_sweep(scene.0, &from, &to, null(), 0.0, time, null_mut()) };
            assert_ne!(status, BPA_CLEAR, "{size}");
        }
    }
}

fn urdfs_under(folder: &std::path::Path) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { urdfs_under(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|it| it == "urdf")).collect()
}

/// The pairs that hit in each of many states within the limits.
fn always_hitting(scene: &Scene) -> Vec<[String; 2]> {
    let joints: Vec<_> = scene.joints(&scene.name(0)).into_iter().map(|it| it.1).collect();
    let ids: Vec<_> = joints.iter().map(|joint| joint.id).collect();
    let (mut random, mut always) = (fastrand::Rng::with_seed(1), None::<Vec<[u32; 2]>>);
    for _ in 0..3000 {
        let within = |joint: &bpa_joint| {
            let ends =
                if joint.lower < joint.upper { [joint.lower, joint.upper] } else { [-7.0, 7.0] };
            let [lower, upper] = ends.map(|end| end.clamp(-7.0, 7.0));
            lower + (upper - lower) * random.f64()
        };
        let values: Vec<_> = joints.iter().map(within).collect();
        let (joints, values, joint_count) = (ids.as_ptr(), values.as_ptr(), ids.len());
        let (state, mut pairs) = (bpa_state { joints, values, joint_count, ..zeroed() }, vec![]);
        checked(unsafe {
            bpa_scene_pairs(scene.0, &state, null(), Some(collect::<bpa_pair>), user(&mut pairs))
        });
        let hit: Vec<_> = pairs.iter().map(|pair: &bpa_pair| [pair.body_a, pair.body_b]).collect();
        let always = always.get_or_insert(hit.clone());
        always.retain(|pair| hit.contains(pair));
        if always.is_empty() {
            break;
        }
    }
    always.unwrap().iter().map(|pair| pair.map(|id| scene.name(id))).collect()
}

/// It needs `BPA_ROBOT_DATA_DIR`, whose absence in CI fails the suite `robots`.
#[test]
#[cfg_attr(target_arch = "aarch64", ignore = "too slow under emulation")]
fn no_real_robot_has_a_pair_that_always_hits() {
    let Some(folder) = std::env::var_os("BPA_ROBOT_DATA_DIR").map(std::path::PathBuf::from) else {
        return;
    };
    let robots = folder.join("example-robot-data/robots");
    let load = |urdf: &std::path::Path, srdf: &str| {
        let (urdf, search_paths) = (&std::fs::read_to_string(urdf).unwrap(), &[folder.as_path()]);
        Source { urdf, srdf, prefix: "", search_paths }.scene()
    };
    let (mut count, mut faults) = (0, Vec::new());
    for urdf in urdfs_under(&robots) {
        // Some have no collision geometry, or lack their meshes.
        let Ok(scene) = load(&urdf, "") else { continue };
        count += 1;
        faults.extend(always_hitting(&scene).into_iter().map(|pair| (urdf.clone(), pair)));
    }
    assert!(count > 50 && faults.is_empty(), "of {count} robots: {faults:#?}");
    let own = std::fs::read_to_string(robots.join("ur_description/srdf/ur5.srdf")).unwrap();
    let ur5 = load(&robots.join("ur_description/urdf/ur5_robot.urdf"), &own).unwrap();
    assert_eq!(always_hitting(&ur5), [[""; 2]; 0]);
}
