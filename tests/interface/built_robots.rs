//! `bpa_robot_build`.

use std::f64::consts::FRAC_PI_2;
use std::ptr::null;

use crate::library::*;
use crate::meshes::cube;

const BASE: u32 = 0;
const ARM: u32 = 1;
const HAND: u32 = 2;
const LEFT: u32 = 3;
const RIGHT: u32 = 4;

/// An arm of length 1 that turns about z at x = 5, with two fingers that part along y. Each link but
/// the arm is `ball`.
fn gripper(ball: &Tree) -> Vec<bpa_link> {
    let fixed = bpa_link { tree: ball.0, origin: ORIGIN, ..zeroed() };
    let (axis, origin) = ([0.0, 3.0, 0.0], at(0.5, 0.0, 0.0));
    let finger =
        bpa_link { parent: HAND, r#type: BPA_PRISMATIC, axis, origin, upper: 0.5, ..fixed };
    vec![
        bpa_link { name: c"base".as_ptr(), origin: at(5.0, 0.0, 0.0), ..fixed },
        bpa_link { tree: null(), r#type: BPA_CONTINUOUS, axis: [0.0, 0.0, 1.0], ..fixed },
        bpa_link { parent: ARM, origin: at(1.0, 0.0, 0.0), ..fixed },
        bpa_link { joint_name: c"grip".as_ptr(), ..finger },
        bpa_link { leader: LEFT, multiplier: -2.0, offset: 0.1, ..finger },
    ]
}

fn build(scene: &Scene, links: &[bpa_link], allowed: &[[u32; 2]]) -> (i32, u32) {
    let (pairs, mut root) = (allowed.as_ptr().cast(), 0);
    let status = unsafe {
        bpa_robot_build(scene.0, links.as_ptr(), links.len(), pairs, allowed.len(), &mut root)
    };
    (status, root)
}

fn joints(ids: &[u32; 2], values: &[f64; 2]) -> bpa_state {
    bpa_state { joints: ids.as_ptr(), values: values.as_ptr(), joint_count: 2, ..zeroed() }
}

#[test]
fn joints_and_followers_place_the_links() {
    let ball = Tree::sphere(0.1);
    let (scene, post) = Scene::of(&[ball.at(at(6.0, 1.5, 0.0))]);
    let (status, root) = build(&scene, &gripper(&ball), &[]);
    checked(status);
    let ids = [root + ARM, root + LEFT];
    let world = bpa_options { flags: BPA_NO_SELF, ..options() };
    // Turned to +y, the right finger is at x = 5 + 2 * 0.3 - 0.1.
    let nearest = scene.nearest(&joints(&ids, &[FRAC_PI_2, 0.3]), &world);
    assert_eq!([nearest.body_a, nearest.body_b], [post[0], root + RIGHT]);
    assert_near(nearest.contact.distance, 0.3, 1e-9);
    let time = scene.sweep(&joints(&ids, &[FRAC_PI_2, 0.3]), &joints(&ids, &[FRAC_PI_2, 0.6]), 0.0);
    assert_near(time.unwrap(), 0.5, 1e-3);

    let (mut found, mut listed, mut count) = (BPA_NONE, null(), 0);
    checked(unsafe { bpa_scene_find(scene.0, c"base".as_ptr(), &mut found) });
    checked(unsafe { bpa_robot_joints(scene.0, root, &mut listed, &mut count) });
    assert_eq!((found, count), (root + BASE, 2));
    assert_eq!(unsafe { std::ffi::CStr::from_ptr((*listed.add(1)).name) }, c"grip");
}

#[test]
fn an_axis_may_have_any_length() {
    let ball = Tree::sphere(0.1);
    for length in [1e-160, 2.7e-162, 1e-300] {
        let (scene, _) = Scene::of(&[ball.at(at(6.0, 1.5, 0.0))]);
        let mut links = gripper(&ball);
        links.iter_mut().for_each(|link| link.axis = link.axis.map(|it| it.min(1.0) * length));
        let (status, root) = build(&scene, &links, &[]);
        checked(status);
        let world = bpa_options { flags: BPA_NO_SELF, ..options() };
        let nearest = scene.nearest(&joints(&[root + ARM, root + LEFT], &[FRAC_PI_2, 0.3]), &world);
        assert_near(nearest.contact.distance, 0.3, 1e-9);
    }
}

#[test]
fn only_the_listed_pairs_are_allowed() {
    let ball = Tree::sphere(0.1);
    let mut links = gripper(&ball);
    links.push(bpa_link { origin: at(1.1, 0.0, 0.0), ..links[HAND as usize] });
    let (fingers, rigid) = ([RIGHT, LEFT], [HAND, 5]);
    for (allowed, is_hit) in
        [(&[fingers][..], true), (&[rigid], true), (&[fingers, rigid, fingers], false)]
    {
        let (scene, _) = Scene::of(&[]);
        checked(build(&scene, &links, allowed).0);
        assert_eq!(scene.hits(&joints(&[ARM, LEFT], &[1.0, 0.0]), &options()), is_hit);
    }
}

#[test]
fn unnamed_links_do_not_clash() {
    let ball = Tree::sphere(0.1);
    let (scene, _) = Scene::of(&[]);
    let mut links = gripper(&ball);
    links[0].name = c"".as_ptr();
    assert_eq!([(); 2].map(|()| build(&scene, &links, &[])), [(BPA_OK, 0), (BPA_OK, 5)]);
}

#[test]
fn a_bad_robot_is_named_and_adds_nothing() {
    type Spoil = fn(&mut Vec<bpa_link>);
    let cases: [(Spoil, &str); 13] = [
        (|links| links.clear(), "needs a root"),
        (|links| links.resize(2049, links[2]), "the limit is 2048"),
        (|links| links[0].r#type = BPA_REVOLUTE, "links[0]: the root's type"),
        (|links| links[2].parent = 2, "links[2]: its parent 2"),
        (|links| links[2].r#type = 9, "9 is not a type"),
        (|links| links[2].flags = 1, "its flags"),
        (|links| links[2].origin = zeroed(), "its origin"),
        (|links| links[2].name = c"base".as_ptr(), "two links are named"),
        (|links| links[1].axis = [0.0; 3], "its axis is zero"),
        (|links| links[3].lower = f64::NAN, "its limits"),
        (|links| links[4].leader = HAND, "its leader 2"),
        (|links| links[4].leader = RIGHT, "its leader 4"),
        (|links| links[4].offset = f64::NAN, "its offset"),
    ];
    let ball = Tree::sphere(0.1);
    let (scene, _) = Scene::of(&[]);
    let refuses = |links: &[bpa_link], allowed: &[[u32; 2]], message: &str| {
        let (status, root) = build(&scene, links, allowed);
        assert!(status < 0 && root == BPA_NONE, "{message}");
        assert!(last_error().contains(message), "{message}: {}", last_error());
    };
    for (spoil, message) in cases {
        let mut links = gripper(&ball);
        spoil(&mut links);
        refuses(&links, &[], message);
    }
    refuses(&gripper(&ball), &[[0, 5]], "allowed pair 0");
    refuses(&gripper(&ball), &[[0, 1], [3, 3]], "allowed pair 1");
    assert_eq!(build(&scene, &gripper(&ball), &[]), (BPA_OK, 0));
}

/// A robot of one joint about z, on which `tool` is fixed at `origin`.
fn turntable(scene: &Scene, tool: &Tree, origin: bpa_pose) -> u32 {
    let bare = bpa_link { origin: ORIGIN, ..zeroed() };
    let links = [
        bare,
        bpa_link { r#type: BPA_CONTINUOUS, axis: [0.0, 0.0, 1.0], ..bare },
        bpa_link { parent: ARM, tree: tool.0, origin, ..bare },
    ];
    let (status, root) = build(scene, &links, &[]);
    checked(status);
    root + ARM
}

fn joint(id: &u32, value: &f64) -> bpa_state {
    bpa_state { joints: id, values: value, joint_count: 1, ..zeroed() }
}

#[test]
fn a_fixed_joint_may_bring_its_shape_back_from_far_off() {
    let mut random = fastrand::Rng::with_seed(1);
    let (ball, wall) = (Tree::sphere(0.05), Tree::halfspace());
    let block = Tree::mesh(&cube(0.1));
    for far in [1e2, 1e3, 1e5, 5e6] {
        for shape in [&ball, &block].repeat(4) {
            let [x, y, z] = [(); 3].map(|()| far * (0.5 + random.f64()));
            let tool = Tree::group(&[(shape, at(x, y, z))]);
            for depth in [-1e-3, -1e-6, 1e-6, 1e-3] {
                let (scene, _) = Scene::of(&[wall.at(at(0.0, 0.0, depth - 0.05))]);
                let id = turntable(&scene, &tool, at(0.3 - x, -y, -z));
                let [from, to] = [&0.0, &1e-3].map(|value| joint(&id, value));
                assert_eq!(scene.hits(&from, &options()), depth > 0.0, "{far} {depth}");
                assert!(depth < 0.0 || scene.sweep(&from, &to, 0.0).is_some(), "{far} {depth}");
            }
        }
    }
}

#[test]
fn no_state_takes_a_link_past_the_end_of_a_half_space() {
    let (ball, floor) = (Tree::sphere(0.1), Tree::halfspace());
    let (scene, _) = Scene::of(&[floor.at(at(0.0, 0.0, -5.0))]);
    let mut links = gripper(&ball);
    links[RIGHT as usize] =
        bpa_link { axis: [0.0, 0.0, 1.0], multiplier: 1e4, ..links[RIGHT as usize] };
    let id = build(&scene, &links, &[]).1 + LEFT;
    assert!(scene.hits(&joint(&id, &-1e11), &bpa_options { flags: BPA_NO_SELF, ..options() }));
    let far = joint(&id, &-1e15);
    let status = unsafe { bpa_scene_query(scene.0, &far, null(), std::ptr::null_mut()) };
    assert_eq!([status, unsafe { bpa_scene_move(scene.0, &far) }], [BPA_ERROR_LIMIT; 2]);
    assert!(last_error().contains("the limit is 1e16"));
}
