//! No failure looks like "clear", and each message names its cause.

use std::ptr::{dangling_mut, null, null_mut};

use glam::DVec3;

use crate::library::*;
use crate::meshes::*;

const BAD_SIZES: [f64; 3] = [-1.5, f64::NAN, f64::INFINITY];

/// The message must hold each of the words, in any case.
#[track_caller]
pub fn assert_refused(status: i32, words: &[&str]) {
    assert_eq!(status, BPA_ERROR_ARGUMENT);
    let message = last_error().to_lowercase();
    assert!(
        words.iter().all(|word| message.contains(&word.to_lowercase())),
        "{message}: {words:?}"
    );
}

#[track_caller]
pub fn assert_not_built(build: impl FnOnce(*mut *mut bpa_tree) -> i32, words: &[&str]) {
    let mut tree = dangling_mut();
    assert_refused(build(&mut tree), words);
    assert!(tree.is_null());
}

pub fn bad_poses() -> [bpa_pose; 5] {
    let turned = |orientation| bpa_pose { orientation, ..at(9.0, 0.0, 0.0) };
    [
        at(f64::NAN, 0.0, 0.0),
        at(0.0, 0.0, f64::NEG_INFINITY),
        turned([0.0; 4]),
        turned([0.0, f64::NAN, 0.0, 1.0]),
        turned([0.0, 0.0, 0.0, f64::INFINITY]),
    ]
}

/// Every call on two bodies must refuse these, and leave its distance or time at 0.
#[track_caller]
fn assert_pair_refused(
    (a, pose_a): (*const bpa_tree, *const bpa_pose),
    (b, pose_b): (*const bpa_tree, *const bpa_pose),
    words: &[&str],
) {
    let (mut nearest, mut calls) = (bpa_contact { distance: 7.0, ..zeroed() }, 0usize);
    unsafe {
        assert_refused(bpa_query(a, pose_a, b, pose_b, 0.0), words);
        assert_refused(bpa_distance(a, pose_a, b, pose_b, UNLIMITED, 0, &mut nearest), words);
        assert_refused(
            bpa_contacts(a, pose_a, b, pose_b, 0.0, Some(count::<_, 0>), user(&mut calls)),
            words,
        );
        let (good_a, good_b): (*const _, *const _) = (&ORIGIN, &at(9.0, 0.0, 0.0));
        for [from_a, to_a, from_b, to_b] in
            [[pose_a, good_a, pose_b, good_b], [good_a, pose_a, good_b, pose_b]]
        {
            let mut time = 7.0;
            assert_refused(bpa_sweep(a, from_a, to_a, b, from_b, to_b, 0.0, 0.0, &mut time), words);
            assert_eq!(time, 0.0);
        }
    }
    assert_eq!((nearest.distance, calls), (0.0, 0));
}

#[test]
fn bad_pose() {
    // An empty cloud is clear of everything, and still does not excuse a bad pose.
    let (block, empty) = (Tree::mesh(&cube(1.0)), Tree::cloud(&cloud(&[], 0.1, BPA_CLOUD_CUBES)));
    for tree in [&block, &empty] {
        for bad in bad_poses().iter().map(std::ptr::from_ref).chain([null()]) {
            assert_pair_refused((tree.0, bad), (block.0, &ORIGIN), &["_a"]);
            assert_pair_refused((block.0, &ORIGIN), (tree.0, bad), &["_b"]);
        }
    }
}

#[test]
fn missing_tree() {
    let ball = Tree::sphere(1.0);
    assert_pair_refused((null(), &ORIGIN), (ball.0, &ORIGIN), &["null"]);
    assert_pair_refused((ball.0, &ORIGIN), (null(), &ORIGIN), &["null"]);
}

#[test]
fn two_half_spaces() {
    let floor = Tree::halfspace();
    assert_pair_refused((floor.0, &ORIGIN), (floor.0, &ORIGIN), &["half"]);
}

#[test]
fn bad_margin_limit_tolerance_or_flags() {
    let ball = Tree::sphere(1.0);
    let (tree, here, there) = (ball.0, &ORIGIN, &at(9.0, 0.0, 0.0));
    let (mut nearest, mut calls) = (zeroed(), 0usize);
    unsafe {
        for bad in BAD_SIZES {
            let value = &bad.to_string();
            assert_refused(bpa_query(tree, here, tree, there, bad), &["margin", value]);
            let status =
                bpa_contacts(tree, here, tree, there, bad, Some(count::<_, 0>), user(&mut calls));
            assert_refused(status, &["margin", value]);
            let sweep = |margin, tolerance| {
                bpa_sweep(tree, here, here, tree, there, there, margin, tolerance, null_mut())
            };
            assert_refused(sweep(bad, 0.0), &["margin", value]);
            assert_refused(sweep(0.0, bad), &["tolerance", value]);
        }
        for bad in [-1.5, f64::NAN] {
            assert_refused(
                bpa_distance(tree, here, tree, there, bad, 0, &mut nearest),
                &["limit", &bad.to_string()],
            );
        }
        assert_refused(
            bpa_distance(tree, here, tree, there, 1.0, 8, &mut nearest),
            &["flags", "8"],
        );
        assert_refused(bpa_distance(tree, here, tree, there, 1.0, 0, null_mut()), &["out"]);
        assert_refused(bpa_contacts(tree, here, tree, there, 0.0, None, null_mut()), &["visit"]);
    }
}

#[test]
fn bad_vertex() {
    let good = [cube(1.0), vec![DVec3::AXES]].concat();
    let original = Tree::mesh(&good);
    for bad in [f64::NAN, f64::INFINITY] {
        let mut mesh = good.clone();
        mesh[12][1].y = bad;
        let words = ["vert", "37", &bad.to_string()];
        assert_not_built(|out| unsafe { bpa_build(&soup(&mesh), out) }, &words);
        assert_not_built(|out| unsafe { bpa_deform(original.0, &soup(&mesh), out) }, &words);
    }
}

#[test]
fn bad_mesh() {
    let (triangles, indices) = (cube(1.0), [0, 1, 2, 3, 36, 5]);
    let good = || soup(&triangles);
    for (mesh, words) in [
        (bpa_mesh { vertices: null(), ..good() }, &["vertices"][..]),
        (bpa_mesh { triangle_count: 0, ..good() }, &["triangle"]),
        (bpa_mesh { vertex_count: 35, ..good() }, &["35"]),
        (bpa_mesh { vertex_type: 0, ..good() }, &["vertex_type", "0"]),
        (bpa_mesh { vertex_type: 3, ..good() }, &["vertex_type", "3"]),
        (bpa_mesh { vertex_stride: 12, ..good() }, &["stride", "12"]),
        (bpa_mesh { flags: 8, ..good() }, &["flags", "8"]),
        (bpa_mesh { indices: indices.as_ptr(), triangle_count: 2, ..good() }, &["36"]),
    ] {
        assert_not_built(|out| unsafe { bpa_build(&mesh, out) }, words);
    }
    assert_not_built(|out| unsafe { bpa_build(null(), out) }, &["mesh"]);
    assert_refused(unsafe { bpa_build(&good(), null_mut()) }, &["out"]);
}

#[test]
fn bad_primitive() {
    for bad in BAD_SIZES {
        let value = &bad.to_string();
        assert_not_built(|out| unsafe { bpa_build_sphere(bad, out) }, &["radius", value]);
        for [x, y, z] in [[bad, 1.0, 1.0], [1.0, bad, 1.0], [1.0, 1.0, bad]] {
            assert_not_built(|out| unsafe { bpa_build_box(x, y, z, out) }, &[value]);
        }
        for build in [bpa_build_capsule, bpa_build_cylinder, bpa_build_cone] {
            assert_not_built(|out| unsafe { build(bad, 1.0, out) }, &["radius", value]);
            assert_not_built(|out| unsafe { build(1.0, bad, out) }, &["length", value]);
        }
    }
    assert_refused(unsafe { bpa_build_halfspace(null_mut()) }, &["out"]);
}

#[test]
fn bad_cloud() {
    let points = DVec3::AXES;
    let good = || cloud(&points, 0.1, BPA_CLOUD_SPHERES);
    let refused = |cloud, words: &[&str]| {
        assert_not_built(|out| unsafe { bpa_build_cloud(&cloud, out) }, words)
    };
    refused(bpa_cloud { points: null(), ..good() }, &["points"]);
    refused(bpa_cloud { shape: 3, ..good() }, &["shape", "3"]);
    refused(bpa_cloud { vertex_type: 0, ..good() }, &["vertex_type"]);
    refused(bpa_cloud { point_stride: 16, ..good() }, &["stride", "16"]);
    for bad in BAD_SIZES {
        refused(bpa_cloud { radius: bad, ..good() }, &["radi", &bad.to_string()]);
        refused(
            bpa_cloud { radii: [0.1, 0.1, bad].as_ptr(), ..good() },
            &["radi", &bad.to_string()],
        );
    }
    assert_not_built(|out| unsafe { bpa_build_cloud(null(), out) }, &["cloud"]);
}

#[test]
fn bad_group() {
    let ball = Tree::sphere(1.0);
    let (trees, poses) = ([ball.0.cast_const(); 2], [ORIGIN; 2]);
    let refused = |trees, poses, words: &[&str]| {
        assert_not_built(|out| unsafe { bpa_build_group(trees, poses, 2, out) }, words)
    };
    refused(null(), poses.as_ptr(), &["trees"]);
    refused(trees.as_ptr(), null(), &["poses"]);
    let gap = [trees[0], null()];
    refused(gap.as_ptr(), poses.as_ptr(), &["trees", "1"]);
    for poses in &bad_poses().map(|bad| [ORIGIN, bad]) {
        assert_not_built(
            |out| unsafe { bpa_build_group(trees.as_ptr(), poses.as_ptr(), 2, out) },
            &["poses", "1"],
        );
    }
}

#[test]
fn bad_deformation() {
    let (triangles, ball) = (cube(1.0), Tree::sphere(1.0));
    let block = Tree::mesh(&triangles);
    assert_not_built(|out| unsafe { bpa_deform(block.0, &soup(&triangles[1..]), out) }, &["11"]);
    assert_not_built(|out| unsafe { bpa_deform(ball.0, &soup(&triangles), out) }, &["mesh"]);
    assert_not_built(|out| unsafe { bpa_deform(null(), &soup(&triangles), out) }, &["tree"]);
    assert_not_built(|out| unsafe { bpa_deform(block.0, null(), out) }, &["moved"]);
}

#[test]
fn bad_info() {
    let ball = Tree::sphere(1.0);
    assert_refused(unsafe { bpa_tree_info(ball.0, &mut zeroed()) }, &["size", "0"]);
    assert_refused(unsafe { bpa_tree_info(ball.0, null_mut()) }, &["out"]);
    assert_refused(unsafe { bpa_tree_info(null(), &mut ball.info()) }, &["tree"]);
}

#[test]
fn each_thread_has_its_own_message() {
    assert_not_built(|out| unsafe { bpa_build_sphere(-11.0, out) }, &["-11"]);
    let other = std::thread::spawn(|| {
        assert_eq!(last_error(), "");
        assert_not_built(|out| unsafe { bpa_build_sphere(-22.0, out) }, &["-22"]);
    });
    other.join().unwrap();
    assert!(last_error().contains("-11"));
}

#[test]
fn freeing_null_is_harmless() {
    assert_not_built(|out| unsafe { bpa_build_sphere(-11.0, out) }, &["-11"]);
    drop((Tree(null_mut()), Scene(null_mut())));
    assert!(last_error().contains("-11"));
}

#[test]
fn huge_numbers_never_look_clear() {
    for tree in Tree::of_every_kind() {
        for size in [1e20, 1e39, 1e160, f64::MAX] {
            let (far, near) = (at(size, -size, size), at(-size, size, -size));
            let tree = tree.0;
            unsafe {
                assert_ne!(bpa_query(tree, &far, tree, &far, 0.0), BPA_CLEAR);
                assert_ne!(
                    bpa_query(tree, &ORIGIN, tree, &at(size / 2.0, 0.0, 0.0), size),
                    BPA_CLEAR
                );
                assert_ne!(
                    bpa_sweep(tree, &far, &near, tree, &ORIGIN, &ORIGIN, 0.0, 0.0, null_mut()),
                    BPA_CLEAR
                );
                let mut nearest: bpa_contact = zeroed();
                bpa_distance(tree, &far, tree, &near, UNLIMITED, 0, &mut nearest);
                assert!(
                    ![[nearest.distance; 3], nearest.point_a, nearest.point_b, nearest.normal]
                        .concat()
                        .iter()
                        .any(|x| x.is_nan())
                );
            }
        }
    }
}

#[test]
fn info_fills_exactly_the_callers_size() {
    #[repr(C)]
    struct Newer(bpa_info, [u64; 2]);
    let ball = Tree::sphere(1.0);
    let filled = |tree, size: usize| {
        let used = bpa_info { size: size as u32, parts: 7, max: [7.0; 3], ..zeroed() };
        let mut out = Newer(used, [7; 2]);
        unsafe { bpa_tree_info(tree, (&raw mut out).cast()) };
        assert_eq!(out.0.size, used.size);
        (out.0.parts, out.0.max[0], out.1)
    };
    let (older, newer) = (std::mem::offset_of!(bpa_info, min), size_of::<bpa_info>() + 8);
    assert_eq!(filled(ball.0, older), (1, 7.0, [7, 7]));
    assert_eq!(filled(ball.0, newer), (1, 1.0, [0, 7]));
    assert_eq!(filled(null_mut(), newer), (0, 0.0, [0, 7]));
}
