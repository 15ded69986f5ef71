//! Under a memory cap a call fails with a message. Were it to abort, it would end this program.

use crate::library::*;
use crate::loading::*;
use crate::meshes::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{null, null_mut};

/// Smaller allocations are not counted, and always succeed.
const SMALL: usize = 16 << 10;

thread_local! {
    static ROOM: Cell<isize> = const { Cell::new(isize::MAX / 2) };
    /// By how much the first refused allocation missed.
    static SHORTFALL: Cell<Option<usize>> = const { Cell::new(None) };
}

struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= SMALL {
            let left = ROOM.get() - layout.size() as isize;
            if left < 0 {
                SHORTFALL.set(SHORTFALL.get().or(Some(left.unsigned_abs())));
                return null_mut();
            }
            ROOM.set(left);
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        if layout.size() >= SMALL {
            ROOM.set(ROOM.get() + layout.size() as isize);
        }
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Runs `work` with only so many bytes on this thread. Also says how many more it first wanted.
pub fn capped<T>(bytes: usize, work: impl FnOnce() -> T) -> (T, Option<usize>) {
    let before = ROOM.replace(bytes as isize);
    let result = work();
    ROOM.set(before);
    (result, SHORTFALL.take())
}

/// Raises the cap just enough each time, so that every allocation which sets a new peak fails once.
#[track_caller]
fn starve(mut call: impl FnMut() -> i32) {
    let mut cap = 0;
    loop {
        match capped(cap, &mut call) {
            (BPA_OK, _) => return assert!(cap > 0, "the input is too small to test anything"),
            (BPA_ERROR_MEMORY, Some(shortfall)) => cap += shortfall,
            (status, _) => panic!("{status} under {cap} bytes: {}", last_error()),
        }
        assert!(last_error().contains("memory"), "{}", last_error());
    }
}

#[track_caller]
fn starve_build(build: impl Fn(*mut *mut bpa_tree) -> i32) {
    starve(|| build(&mut Tree(null_mut()).0));
}

#[test]
fn meshes() {
    let row = |index: usize| moved(&cube(0.5), glam::DVec3::X * index as f64);
    let many_shells: Vec<_> = (0..3000).flat_map(row).collect();
    let holed: Vec<_> =
        ball(1.0, 70).into_iter().enumerate().filter(|it| it.0 % 7 > 0).map(|it| it.1).collect();
    for triangles in [ball(1.0, 70), many_shells, holed] {
        starve_build(|out| unsafe { bpa_build(&soup(&triangles), out) });
        let (tree, stretched) = (Tree::mesh(&triangles), mapped(&triangles, |vertex| vertex * 1.1));
        starve_build(|out| unsafe { bpa_deform(tree.0, &soup(&stretched), out) });
    }
}

#[test]
fn clouds_and_groups() {
    let points = ball(1.0, 70).concat();
    starve_build(|out| unsafe { bpa_build_cloud(&cloud(&points, 0.01, BPA_CLOUD_CUBES), out) });
    let sphere = Tree::sphere(0.1);
    let poses: Vec<_> =
        points.iter().step_by(5).map(|point| at(point.x, point.y, point.z)).collect();
    let trees = vec![sphere.0.cast_const(); poses.len()];
    starve_build(|out| unsafe {
        bpa_build_group(trees.as_ptr(), poses.as_ptr(), poses.len(), out)
    });
}

#[test]
fn scenes() {
    let (sphere, (scene, _)) = (Tree::sphere(0.1), Scene::of(&[]));
    for index in 0..5000 {
        let pose = at(f64::from(index), 0.0, 0.0);
        let add = || unsafe { bpa_scene_add(scene.0, null(), sphere.0, &pose, null_mut()) };
        if capped(0, add).0 != BPA_OK {
            starve(add);
        }
    }
    starve(|| unsafe { bpa_scene_clone(scene.0, &mut Scene(null_mut()).0) });
    // A failed addition that left its body behind would collide with the next try.
    assert_near(scene.nearest(&zeroed(), &options()).contact.distance, 0.8, 1e-6);
}

#[test]
fn files() {
    let nodes = "<node><instance_node url='#doubled'/></node><!-- ~ -->".repeat(1000);
    let collada = edited(PARTS, "</visual_scene>", &(nodes + "</visual_scene>"));
    let collada = edited(
        &collada,
        "</float_array>",
        &format!("{0}<!---->{0}</float_array>", "1 ".repeat(20_000)),
    );
    let node = r#"{"camera": 0"#;
    let nodes =
        format!(r#"{{"children": [{}0]}}, {}{node}"#, "0, ".repeat(1000), "{}, ".repeat(500));
    let gltf = edited(WEDGES, node, &nodes);
    let gltf = edited(&gltf, "QA==", &format!("QAAA{}", "AAA\\/".repeat(10_000)));
    let ply = edited(BRACKET_PLY, "\n17 ", &format!("\n{} {}", 17 + 6000, "0 1 2 ".repeat(2000)));
    for (name, bytes) in [
        ("a.gltf", gltf.into()),
        ("a.ply", ply.into()),
        ("a.stl", binary_stl("", &ball(1.0, 30))),
        ("a.stl", TET.repeat(1000).into()),
        ("a.obj", BRACKET.repeat(500).into()),
        ("a.dae", collada.bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect()),
    ] {
        let folder = folder_with(name, bytes);
        starve(|| load_path(&folder.path().join(name), None, 0).map_or_else(|it| it.0, |_| BPA_OK));
    }
}

#[test]
fn robots() {
    let links: Vec<_> =
        (0..300).map(|index| link(&index.to_string(), "base", "fixed", "", BALL)).collect();
    let urdf = std::ffi::CString::new(robot(&BALL.repeat(1000), &links)).unwrap();
    let size = size_of::<bpa_robot_source>() as u32;
    let source = bpa_robot_source { size, urdf: urdf.as_ptr(), ..zeroed() };
    let (scene, _) = Scene::of(&[]);
    starve(|| unsafe { bpa_robot_add(scene.0, &source, &ORIGIN, null_mut()) });
}

#[test]
fn two_frames_of_many_shapes_take_no_memory_for_each_two() {
    let ball = Tree::sphere(0.01);
    let members: Vec<_> = (0..250).map(|it| (&ball, at(0.001 * f64::from(it), 0.0, 0.0))).collect();
    let (group, (scene, _)) = (Tree::group(&members), Scene::of(&[]));
    let links = [0, 1, 2, 3].map(|index: u32| bpa_link {
        parent: index.saturating_sub(1),
        tree: if index.is_multiple_of(3) { group.0 } else { null() },
        r#type: if index > 0 { BPA_CONTINUOUS } else { 0 },
        axis: [0.0, 0.0, 1.0],
        origin: at(0.3, 0.0, 0.0),
        ..zeroed()
    });
    let build = || unsafe { bpa_robot_build(scene.0, links.as_ptr(), 4, null(), 0, &mut 0) };
    assert_eq!(capped(4 << 20, build), (BPA_OK, None));
}
