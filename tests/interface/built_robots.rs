//! `bpa_robot_build`.

use std::f64::consts::FRAC_PI_2;
use std::ptr::null;

use crate::library::*;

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
