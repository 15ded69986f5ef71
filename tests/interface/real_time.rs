//! What a control loop needs of queries: no allocation, and a small stack.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

use crate::library::*;
use crate::meshes::*;

/// The header's limit, less room for deeper trees. tests/cpp/limits/stack.cpp measures those.
const STACK_BYTES: usize = (256 - 52) << 10;
const MOVING_BODIES: usize = 256;
/// What the header adds for a pair that has a negative margin.
const OVERLAP_BYTES: usize = 128 << 10;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

fn assert_real_time(queries: impl FnOnce() + Send) {
    assert_real_time_within(STACK_BYTES, queries);
}

/// Runs on a new thread, so that nothing is left warm from an earlier call.
fn assert_real_time_within(stack_bytes: usize, queries: impl FnOnce() + Send) {
    let counted = || {
        let before = ALLOCATIONS.get();
        queries();
        let after = ALLOCATIONS.get();
        drop(Tree::sphere(1.0));
        assert!(ALLOCATIONS.get() > after, "the counter does not see the library");
        after - before
    };
    let thread = std::thread::Builder::new().stack_size(stack_bytes);
    let allocations =
        std::thread::scope(|scope| thread.spawn_scoped(scope, counted).unwrap().join());
    assert_eq!(allocations.unwrap(), 0);
}

fn ask_all_pair_queries(a: &Tree, b: &Tree, random: &mut fastrand::Rng) {
    let (near, far, mut calls) = (random_pose(random, 0.3), at(3.0, 0.0, 0.0), 0usize);
    for pose in [near, far] {
        a.at(ORIGIN).hits(b.at(pose), 0.01);
        a.at(ORIGIN).nearest(b.at(pose), BPA_SIGNED);
    }
    checked(unsafe {
        bpa_contacts(a.0, &ORIGIN, b.0, &near, 0.0, Some(count::<_, 0>), user(&mut calls))
    });
    a.at(ORIGIN).sweep(random_pose(random, 0.1), b.at(far), near, 0.0);
}

#[test]
fn pair_queries() {
    let (trees, floor) = (Tree::of_every_kind(), Tree::halfspace());
    let large = Tree::mesh(&torus(0.4, 0.15, 100));
    let mut random = fastrand::Rng::with_seed(1);
    assert_real_time(|| {
        ask_all_pair_queries(&large, &large, &mut random);
        for a in &trees {
            ask_all_pair_queries(&floor, a, &mut random);
            trees.iter().for_each(|b| ask_all_pair_queries(a, b, &mut random));
        }
    });
}

fn ask_all_scene_queries(scene: &Scene, from: &bpa_state, to: &bpa_state, options: &bpa_options) {
    let (mut calls, mut time) = (0usize, 0.0);
    scene.hits(from, options);
    scene.nearest(from, options);
    unsafe {
        checked(bpa_scene_pairs(scene.0, from, options, Some(count::<_, 0>), user(&mut calls)));
        checked(bpa_scene_sweep(scene.0, from, to, options, 0.0, &mut time, &mut zeroed()));
        checked(bpa_scene_sweep(scene.0, from, to, options, 0.0, null_mut(), null_mut()));
        let ray = bpa_ray { origin: [0.1; 3], direction: [1.0, 2.0, 3.0], limit: UNLIMITED };
        checked(bpa_scene_cast_rays(scene.0, from, options, &ray, 1, &mut zeroed()));
        checked(bpa_scene_query_many(scene.0, from, 1, options, &mut 0));
        checked(bpa_scene_sweep_many(scene.0, from, to, 1, options, 0.0, &mut 0));
        let lone_point = bpa_trajectory {
            size: size_of::<bpa_trajectory>() as u32,
            joints: from.joints,
            joint_count: from.joint_count,
            times: &0.0,
            positions: from.values,
            velocities: to.values,
            point_count: 1,
            ..zeroed()
        };
        checked(bpa_scene_sweep_trajectory(
            scene.0,
            &lone_point,
            options,
            0.0,
            &mut time,
            &mut zeroed(),
        ));
    }
}

#[test]
fn scene_queries() {
    let (trees, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1));
    let bodies: Vec<_> = trees
        .iter()
        .cycle()
        .take(1000)
        .map(|tree| tree.at(random_pose(&mut random, 20.0)))
        .collect();
    let (scene, ids) = Scene::of(&bodies);
    let ends =
        [(); 2].map(|()| ids.iter().map(|_| random_pose(&mut random, 20.0)).collect::<Vec<_>>());
    assert_real_time(|| {
        for (moving, guest_count) in [(0, 0), (1, 1), (10, 1), (MOVING_BODIES, 0)] {
            let [from, to] = ends.each_ref().map(|poses| state(&ids[..moving], &poses[..moving]));
            let guest = bpa_guest { tree: trees[0].0, offset: ORIGIN, parent: ids[0], flags: 0 };
            let options =
                bpa_options { flags: BPA_SIGNED, guests: &guest, guest_count, ..options() };
            ask_all_scene_queries(&scene, &from, &to, &options);
        }
    });
}

/// These search for a depth on top of the stack of a sweep.
#[test]
fn negative_margins() {
    let (mut trees, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1));
    trees.push(Tree::mesh(&torus(0.4, 0.15, 100)));
    for (a, b) in trees.iter().zip(&trees).chain(trees.iter().zip(trees.iter().rev())) {
        let (far, near) = ([at(3.0, 0.0, 0.0)], [random_pose(&mut random, 0.1)]);
        let (scene, ids) = Scene::of(&[a.at(ORIGIN), b.at(near[0])]);
        checked(unsafe { bpa_scene_pair_margin(scene.0, ids[0], ids[1], -0.02) });
        assert_real_time_within(STACK_BYTES + OVERLAP_BYTES, || {
            let [from, to] = [&far, &near].map(|poses| state(&ids[1..], poses));
            ask_all_scene_queries(&scene, &from, &to, &options());
        });
    }
}

#[test]
fn gradients() {
    let (mut trees, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1));
    trees.push(Tree::mesh(&torus(0.4, 0.15, 100)));
    let bodies: Vec<_> = trees.iter().map(|tree| tree.at(random_pose(&mut random, 0.5))).collect();
    let (scene, ids) = Scene::of(&bodies);
    let poses: Vec<_> = bodies.iter().map(|body| body.1).collect();
    let capacity = 4 * ids.len() * ids.len();
    let (mut pairs, mut rows) = (vec![zeroed(); capacity], vec![0.0; capacity * 6 * ids.len()]);
    assert_real_time(|| {
        let (state, options) = (state(&ids, &poses), bpa_options { margin: 0.1, ..options() });
        let (scene, pairs, rows) = (&scene, pairs.as_mut_ptr(), rows.as_mut_ptr());
        assert!(checked(unsafe {
            bpa_scene_gradients(scene.0, &state, &options, 8, pairs, rows, capacity, &mut 0)
        }));
    });
}

#[cfg(feature = "files")]
#[test]
fn robot_queries() {
    let shape = "<collision><geometry><box size='0.1 0.1 0.1'/></geometry></collision>";
    let link = |i| {
        format!(
            "<link name='{i}'>{shape}</link><joint name='{i}' type='continuous'>\
             <parent link='{}'/><child link='{i}'/><origin xyz='0 0 0.3' rpy='0 0 1'/></joint>",
            i - 1
        )
    };
    let links: String = (1..MOVING_BODIES).map(link).collect();
    let urdf = format!("<robot name='snake'><link name='0'>{shape}</link>{links}</robot>\0");
    let size = size_of::<bpa_robot_source>() as u32;
    let source = bpa_robot_source { size, urdf: urdf.as_ptr().cast(), ..zeroed() };
    let (scene, _) = Scene::of(&[Tree::halfspace().at(at(0.0, 0.0, -1.0))]);
    let (mut root, mut joints, mut joint_count) = (0, std::ptr::null(), 0);
    let ids: Vec<_> = unsafe {
        checked(bpa_robot_add(scene.0, &source, &ORIGIN, &mut root));
        checked(bpa_robot_joints(scene.0, root, &mut joints, &mut joint_count));
        std::slice::from_raw_parts(joints, joint_count).iter().map(|joint| joint.id).collect()
    };
    let ends = [0.01, 0.02].map(|angle| vec![angle; joint_count]);
    assert_real_time(|| {
        let [from, to] = ends.each_ref().map(|values| bpa_state {
            joints: ids.as_ptr(),
            values: values.as_ptr(),
            joint_count,
            ..zeroed()
        });
        ask_all_scene_queries(&scene, &from, &to, &options());
    });
}

#[cfg(feature = "files")]
#[test]
fn batches_and_reading() {
    let arm = crate::arm::Arm::new(c"");
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..1000 * arm.joints.len()).map(|_| 6.0 * random.f64()).collect();
    let (scene, joints) = (&arm.scene, &arm.joints);
    assert_real_time(|| unsafe {
        let [from, to] = [0, joints.len()].map(|first| crate::arm::rows(joints, &values[first..]));
        let (mut results, mut bodies) = ([0; 999], [bpa_body::default(); 20]);
        let (count, results) = (results.len(), results.as_mut_ptr());
        checked(bpa_scene_query_many(scene.0, &from, count, &options(), results));
        checked(bpa_scene_sweep_many(scene.0, &from, &to, count, &options(), 0.0, results));
        checked(bpa_scene_bodies(scene.0, &from, bodies.as_mut_ptr(), bodies.len(), &mut 0));
        checked(bpa_scene_joint(scene.0, joints[0], &mut crate::arm::blank_joint()));
        checked(bpa_scene_joint_values(scene.0, &joints[0], 1, &mut 0.0));
        checked(bpa_scene_rule(scene.0, joints[0], joints[1], &mut zeroed()));
    });
}
