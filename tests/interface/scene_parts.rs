//! Reading a scene's bodies, joints and rules, and giving a body another tree.

use std::f64::consts::FRAC_PI_2;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

use glam::DVec3;

use crate::arm::{Arm, blank_joint, rows};
use crate::errors::assert_refused;
use crate::library::*;

fn bodies(scene: &Scene, state: *const bpa_state) -> Vec<bpa_body> {
    let mut count = 0;
    checked(unsafe { bpa_scene_bodies(scene.0, state, null_mut(), 0, &mut count) });
    let mut all = vec![bpa_body::default(); count];
    checked(unsafe { bpa_scene_bodies(scene.0, state, all.as_mut_ptr(), count, &mut count) });
    assert_eq!(count, all.len());
    all
}

fn joint(scene: &Scene, id: u32) -> bpa_joint_info {
    let mut info = blank_joint();
    checked(unsafe { bpa_scene_joint(scene.0, id, &mut info) });
    info
}

fn values<const N: usize>(scene: &Scene, joints: [u32; N]) -> (i32, [f64; N]) {
    let mut values = [7.0; N];
    (unsafe { bpa_scene_joint_values(scene.0, joints.as_ptr(), N, values.as_mut_ptr()) }, values)
}

fn rule(scene: &Scene, a: u32, b: u32) -> bpa_rule {
    let [one, other] = [[a, b], [b, a]].map(|[a, b]| {
        let mut rule = zeroed();
        checked(unsafe { bpa_scene_rule(scene.0, a, b, &mut rule) });
        rule
    });
    assert_eq!(one, other);
    one
}

fn set_tree(scene: &Scene, body: u32, tree: Option<&Tree>) {
    checked(unsafe { bpa_scene_set_tree(scene.0, body, tree.map_or(null(), |tree| tree.0)) });
}

#[test]
fn bodies_are_listed_by_id() {
    let arm = Arm::new(c"");
    let (scene, tool, mut cup) = (&arm.scene, arm.link("tool"), BPA_NONE);
    unsafe {
        // The cup takes the post's place in memory, but has the greatest id.
        checked(bpa_scene_remove(scene.0, arm.post));
        checked(bpa_scene_add(scene.0, null(), Tree::sphere(0.1).0, &at(2.5, 0.0, 0.0), &mut cup));
        checked(bpa_scene_attach(scene.0, cup, tool));
        checked(bpa_scene_pad(scene.0, tool, 0.03));
    }
    let bent = rows(&arm.joints, &[FRAC_PI_2, FRAC_PI_2, 0.1]);
    for (state, place) in [(null(), [2.5, 0.0, 0.0]), (&raw const bent, [-1.5, 1.0, 0.0])] {
        let all = bodies(scene, state);
        assert_eq!(all.iter().map(|body| body.id).collect::<Vec<_>>(), Vec::from_iter(1..=cup));
        for body in &all {
            let (mut name, mut tree, mut pose) = (null(), null(), zeroed());
            checked(unsafe {
                bpa_scene_body(scene.0, state, body.id, &mut name, &mut tree, &mut pose)
            });
            assert_eq!((body.name, body.tree, body.pose), (name, tree, pose));
        }
        let (base, cup) = (all[0], all[all.len() - 1]);
        assert_eq!(unsafe { CStr::from_ptr(base.name) }, c"base");
        assert_eq!((base.parent, base.padding), (BPA_NONE, 0.0));
        assert_eq!((cup.name, cup.parent, cup.padding), (null(), tool, 0.03));
        assert_near(DVec3::from(cup.pose.position).distance(place.into()), 0.0, 1e-12);
    }
    assert!(bodies(&Scene::of(&[]).0, null()).is_empty());
}

#[test]
fn a_failed_list_holds_no_body() {
    let arm = Arm::new(c"");
    let all = bodies(&arm.scene, null());
    let failed = |scene, state, capacity| {
        let (mut list, mut count) = (all.clone(), 77);
        let status =
            unsafe { bpa_scene_bodies(scene, state, list.as_mut_ptr(), capacity, &mut count) };
        assert!(list[..capacity].iter().all(|body| body.id == BPA_NONE && body.name.is_null()));
        assert!(list[capacity..].iter().all(|body| body.id != BPA_NONE));
        (status, count)
    };
    for capacity in [0, 1, all.len() - 1] {
        assert_eq!(failed(arm.scene.0, null(), capacity), (BPA_ERROR_LIMIT, all.len()));
    }
    let bad = rows(&arm.joints, &[0.0, f64::NAN, 0.0]);
    assert_eq!(failed(arm.scene.0, &bad, all.len()), (BPA_ERROR_ARGUMENT, 0));
    assert_eq!(failed(null_mut(), null(), all.len()), (BPA_ERROR_ARGUMENT, 0));
    let counted = |state, capacity, count| unsafe {
        bpa_scene_bodies(arm.scene.0, state, null_mut(), capacity, count)
    };
    assert_refused(counted(&bad, 0, &mut 0), &["NaN"]);
    assert_refused(counted(null(), 1, &mut 0), &["bodies"]);
    assert_refused(counted(null(), 0, null_mut()), &["count"]);
}

#[test]
fn joints_are_described() {
    let arm = Arm::new(c"");
    let [shoulder, elbow, follow] =
        ["upper", "fore", "right"].map(|link| joint(&arm.scene, arm.link(link)));
    assert_eq!((shoulder.r#type, shoulder.upper), (BPA_CONTINUOUS, f64::INFINITY));
    assert_eq!((elbow.r#type, elbow.lower, elbow.upper), (BPA_REVOLUTE, -3.0, 3.1));
    assert_eq!((elbow.link, elbow.parent), (arm.link("fore"), arm.link("upper")));
    assert_eq!((elbow.axis, elbow.size), ([0.0, 1.0, 0.0], blank_joint().size));
    assert_eq!((elbow.leader, elbow.multiplier, elbow.offset), (BPA_NONE, 1.0, 0.0));
    assert_eq!((follow.r#type, follow.parent), (BPA_PRISMATIC, arm.link("tool")));
    assert_eq!((follow.leader, follow.multiplier, follow.offset), (arm.link("left"), -2.0, -0.2));

    let describe = |id, info: *mut _| unsafe { bpa_scene_joint(arm.scene.0, id, info) };
    let mut short = bpa_joint_info { size: 16, ..follow };
    checked(describe(elbow.link, &mut short));
    assert_eq!((short.size, short.parent, short.lower), (16, elbow.parent, follow.lower));
    for id in [arm.post, arm.link("base"), arm.link("tool"), 77, BPA_NONE] {
        let mut info = elbow;
        assert_refused(describe(id, &mut info), &[&id.to_string()]);
        assert_eq!([info.link, info.parent, info.leader], [BPA_NONE; 3]);
    }
    assert_refused(describe(elbow.link, &mut zeroed::<bpa_joint_info>()), &["size"]);
    assert_refused(describe(elbow.link, null_mut()), &["out"]);
}

#[test]
fn stored_values_are_read() {
    let arm = Arm::new(c"");
    let (scene, [shoulder, elbow, grip]) = (&arm.scene, arm.joints);
    let store = |state: bpa_state| checked(unsafe { bpa_scene_move(scene.0, &state) });
    let all = [arm.link("right"), grip, elbow, shoulder];
    assert_eq!(values(scene, all), (BPA_OK, [-0.2, 0.0, 0.0, 0.0]));
    store(rows(&arm.joints, &[10.0, 1.0, 0.25]));
    store(rows(&[elbow], &[-1.0]));
    scene.hits(&rows(&arm.joints, &[0.0; 3]), &options());
    assert_eq!(values(scene, all), (BPA_OK, [-0.7, 0.25, -1.0, 10.0]));

    store(state(&[elbow], &[ORIGIN]));
    assert_eq!(values(scene, [shoulder, grip]), (BPA_OK, [10.0, 0.25]));
    for (bad, word) in [(elbow, "pose"), (arm.post, "joint"), (77, "77")] {
        let (status, found) = values(scene, [shoulder, bad]);
        assert_refused(status, &[word]);
        assert_eq!(found, [0.0; 2]);
    }
    store(rows(&[elbow], &[2.0]));
    assert_eq!(values(scene, [elbow]), (BPA_OK, [2.0]));
    unsafe {
        checked(bpa_scene_joint_values(scene.0, null(), 0, null_mut()));
        assert_refused(bpa_scene_joint_values(scene.0, null(), 1, &mut 0.0), &["joints"]);
        assert_refused(bpa_scene_joint_values(scene.0, &elbow, 1, null_mut()), &["values"]);
    }
}

#[test]
fn rules_have_their_reasons() {
    let tested = |reason, is_self| bpa_rule { reason, allowed: false, is_self };
    let allowed = |reason, is_self| bpa_rule { reason, allowed: true, is_self };
    let of = |arm: &Arm, a, b| rule(&arm.scene, arm.link(a), arm.link(b));
    let arm = Arm::new(c"");
    assert_eq!(of(&arm, "base", "upper"), allowed(BPA_REASON_ADJACENT, true));
    assert_eq!(of(&arm, "fore", "tool"), allowed(BPA_REASON_RIGID, true));
    assert_eq!(of(&arm, "base", "cap"), allowed(BPA_REASON_ALWAYS_TOUCHING, true));
    assert_eq!(of(&arm, "left", "right"), tested(BPA_REASON_NONE, true));
    assert_eq!(rule(&arm.scene, arm.post, arm.link("fore")), tested(BPA_REASON_NONE, false));
    unsafe {
        checked(bpa_scene_allow(arm.scene.0, arm.link("base"), arm.link("upper"), false));
        checked(bpa_scene_allow(arm.scene.0, arm.post, arm.link("fore"), true));
    }
    assert_eq!(of(&arm, "base", "upper"), tested(BPA_REASON_CALLER, true));
    assert_eq!(rule(&arm.scene, arm.post, arm.link("fore")), allowed(BPA_REASON_CALLER, false));

    let other = Arm::new(
        c"<robot><disable_collisions link1='left' link2='right'/>\
          <disable_default_collisions link='cap'/><enable_collisions link1='cap' link2='fore'/></robot>",
    );
    assert_eq!(of(&other, "left", "right"), allowed(BPA_REASON_SRDF, true));
    assert_eq!(of(&other, "cap", "fore"), tested(BPA_REASON_SRDF, true));
    assert_eq!(of(&other, "base", "upper"), tested(BPA_REASON_NONE, true));
    assert_eq!(rule(&other.scene, other.post, other.link("cap")), allowed(BPA_REASON_SRDF, false));

    // With margins that take in everything, a query reports just the pairs that are not allowed.
    for scene in [&arm.scene, &other.scene] {
        let (wide, mut found) =
            (bpa_options { margin: 9.0, self_margin: 9.0, ..options() }, Vec::<bpa_pair>::new());
        checked(unsafe {
            bpa_scene_pairs(scene.0, null(), &wide, Some(collect), user(&mut found))
        });
        let mut solid = bodies(scene, null());
        solid.retain(|body| !body.tree.is_null());
        for (place, a) in solid.iter().enumerate() {
            for b in &solid[place + 1..] {
                let is_found = found.iter().any(|pair| (pair.body_a, pair.body_b) == (a.id, b.id));
                assert_eq!(is_found, !rule(scene, a.id, b.id).allowed);
            }
        }
    }

    let mut out = allowed(BPA_REASON_CALLER, true);
    assert_refused(unsafe { bpa_scene_rule(arm.scene.0, arm.post, 77, &mut out) }, &["77"]);
    assert_eq!(out, tested(BPA_REASON_NONE, false));
    assert_refused(unsafe { bpa_scene_rule(arm.scene.0, 0, 1, null_mut()) }, &["out"]);
}

#[test]
fn a_new_tree_changes_nothing_else() {
    let arm = Arm::new(c"");
    let (scene, fore, mut clone) = (&arm.scene, arm.link("fore"), Scene(null_mut()));
    unsafe {
        checked(bpa_scene_pad(scene.0, arm.post, 0.05));
        checked(bpa_scene_allow(scene.0, arm.post, fore, true));
        checked(bpa_scene_move(scene.0, &rows(&arm.joints, &[-0.5, 0.3, 0.1])));
        checked(bpa_scene_clone(scene.0, &mut clone.0));
    }
    let summary = |scene| {
        let all = bodies(scene, null()).into_iter();
        all.map(|it| (it.id, it.name, it.parent, it.pose, it.padding, rule(scene, it.id, fore)))
            .collect::<Vec<_>>()
    };
    let before = summary(scene);
    for body in [arm.post, fore, arm.link("tool")] {
        let old = bodies(scene, null())[body as usize].tree;
        // The scene holds the last reference to the tree that it is given again.
        checked(unsafe { bpa_scene_set_tree(scene.0, body, old) });
        set_tree(scene, body, Some(&Tree::sphere(2.0)));
        assert!(scene.hits(&zeroed(), &options()) && !clone.hits(&zeroed(), &options()));
        assert_refused(unsafe { bpa_scene_set_tree(scene.0, 77, null()) }, &["77"]);
        assert_eq!(summary(scene), before);
        set_tree(scene, body, None);
        assert!(!scene.hits(&zeroed(), &options()));
        assert!(bodies(scene, null())[body as usize].tree.is_null());
    }
    assert_refused(unsafe { bpa_scene_set_tree(null_mut(), 0, null()) }, &["scene"]);
}

/// Whether any pair with a moved body hits, by pair calls alone.
fn hits_pair_by_pair(scene: &Scene, state: &bpa_state, resting: [u32; 2]) -> bool {
    let mut all = bodies(scene, state);
    all.retain(|body| !body.tree.is_null());
    let hit = |a: &bpa_body, b: &bpa_body| {
        a.id < b.id
            && [a.id, b.id] != resting
            && !rule(scene, a.id, b.id).allowed
            && checked(unsafe { bpa_query(a.tree, &a.pose, b.tree, &b.pose, 0.0) })
    };
    all.iter().any(|a| all.iter().any(|b| hit(a, b)))
}

/// Balls, tables and boxes that were made for the old tree must not outlive it.
#[test]
fn queries_see_a_new_tree() {
    let (arm, mut random, mut cup) = (Arm::new(c""), fastrand::Rng::with_seed(1), BPA_NONE);
    let (scene, resting) = (&arm.scene, [arm.post, arm.link("base")]);
    unsafe {
        checked(bpa_scene_add(scene.0, null(), null(), &at(2.6, 0.0, 0.0), &mut cup));
        checked(bpa_scene_attach(scene.0, cup, arm.link("tool")));
    }
    let mut trees = Tree::of_every_kind();
    trees.push(Tree::cloud(&cloud(&[], 0.1, BPA_CLOUD_CUBES)));
    let (mut kinds, mut seen) = (trees.iter().cycle(), [0; 2]);
    let links = ["base", "upper", "fore", "tool", "left"].map(|link| arm.link(link));
    for body in [arm.post, cup].into_iter().chain(links) {
        for tree in [kinds.next(), None, kinds.next(), Some(&Tree::sphere(0.04))] {
            set_tree(scene, body, tree);
            for _ in 0..40 {
                let mut turn = || 6.0 * random.f64() - 3.0;
                let from = [turn(), turn(), 0.15 + 0.05 * turn()];
                let to = [from[0] + 0.1 * turn(), from[1] + 0.1 * turn(), from[2]];
                let [from, to] = [&from, &to].map(|values| rows(&arm.joints, values));
                let is_hit = hits_pair_by_pair(scene, &to, resting);
                assert_eq!(scene.hits(&to, &options()), is_hit, "body {body}");
                assert!(!is_hit || scene.sweep(&from, &to, 0.0).is_some(), "body {body}");
                seen[usize::from(is_hit)] += 1;
            }
        }
    }
    assert!(seen.iter().all(|&times| times > 100), "{seen:?}");
}
