//! What compiled programs rely on: layouts, values and symbols.

use std::mem::offset_of;
use std::process::Command;

use crate::library::*;

#[cfg(target_pointer_width = "64")]
#[test]
fn struct_layouts() {
    macro_rules! pin {
        ($name:ty, $size:literal: $($field:ident $offset:literal),*) => {
            assert_eq!(size_of::<$name>(), $size, stringify!($name));
            $(assert_eq!(offset_of!($name, $field), $offset, stringify!($name.$field));)*
        };
    }
    pin!(bpa_pose, 56: position 0, orientation 24);
    pin!(bpa_mesh, 48: vertices 0, vertex_count 8, vertex_stride 16, indices 24, triangle_count 32,
        vertex_type 40, flags 44);
    pin!(bpa_contact, 96: distance 0, point_a 8, point_b 32, normal 56, shape_a 80, shape_b 84,
        part_a 88, part_b 92);
    pin!(bpa_cloud, 48: points 0, point_count 8, point_stride 16, radii 24, radius 32,
        vertex_type 40, shape 44);
    pin!(bpa_info, 120: size 0, depth 4, parts 8, bytes 16, node_bytes 24, solid_shells 32,
        open_shells 40, min 48, max 72, triangles 96, shapes 104, convex_shapes 112);
    pin!(bpa_state, 48: bodies 0, poses 8, body_count 16, joints 24, values 32, joint_count 40);
    pin!(bpa_guest, 72: tree 0, offset 8, parent 64, flags 68);
    pin!(bpa_options, 72: size 0, flags 4, margin 8, self_margin 16, guests 24, guest_count 32,
        skip 40, user 48, touches 56, touch_count 64);
    pin!(bpa_touch, 8: guest 0, other 4);
    pin!(bpa_trajectory, 64: size 0, flags 4, joints 8, joint_count 16, times 24, positions 32,
        velocities 40, accelerations 48, point_count 56);
    pin!(bpa_pair, 104: body_a 0, body_b 4, contact 8);
    pin!(bpa_body, 88: name 0, tree 8, pose 16, padding 72, id 80, parent 84);
    pin!(bpa_joint_info, 80: size 0, link 8, parent 12, axis 16, lower 40, upper 48, multiplier 56,
        offset 64, leader 72, flags 76);
    pin!(bpa_link, 152: name 0, joint_name 8, tree 16, origin 24, axis 80, lower 104, upper 112,
        multiplier 120, offset 128, parent 136, leader 144, flags 148);
    pin!(bpa_ray, 56: origin 0, direction 24, limit 48);
    pin!(bpa_ray_hit, 48: distance 0, normal 8, body 32, shape 36, part 40, flags 44);
    pin!(bpa_rule, 8: reason 0, allowed 4, is_self 5);
    pin!(bpa_joint, 32: name 0, lower 8, upper 16, id 24);
    #[cfg(feature = "files")]
    pin!(bpa_robot_source, 48: size 0, flags 4, urdf 8, srdf 16, prefix 24, search_paths 32,
        search_path_count 40);
}

#[test]
fn constants() {
    assert_eq!([BPA_OK, BPA_CLEAR, BPA_HIT], [0, 0, 1]);
    let errors =
        [BPA_ERROR_ARGUMENT, BPA_ERROR_MEMORY, BPA_ERROR_FILE, BPA_ERROR_LIMIT, BPA_ERROR_INTERNAL];
    assert_eq!(errors, [-1, -2, -3, -4, -5]);
    assert_eq!([BPA_VERTEX_F32, BPA_VERTEX_F64, BPA_MESH_SURFACE], [1, 2, 1]);
    assert_eq!([BPA_CLOUD_SPHERES, BPA_CLOUD_CUBES], [1, 2]);
    assert_eq!([BPA_SIGNED, BPA_NO_SELF, BPA_NO_WORLD], [1, 2, 4]);
    assert_eq!([BPA_NONE, BPA_GUEST], [0xffff_ffff, 0x8000_0000]);
    assert_eq!([BPA_REVOLUTE, BPA_CONTINUOUS, BPA_PRISMATIC], [1, 2, 3]);
    assert_eq!([BPA_FIXED, BPA_FLOATING], [0, 4]);
    assert_eq!([BPA_REASON_NONE, BPA_REASON_SRDF, BPA_REASON_ADJACENT], [0, 1, 2]);
    assert_eq!([BPA_REASON_RIGID, BPA_REASON_ALWAYS_TOUCHING, BPA_REASON_CALLER], [3, 4, 5]);
    assert_eq!(bpa_version(), BPA_VERSION);
}

#[track_caller]
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[cfg(all(target_os = "linux", feature = "files"))]
#[test]
fn exported_symbols() {
    const NAMES: &str = "build build_box build_capsule build_cloud build_cone build_cylinder \
        build_ellipsoid build_group build_halfspace build_height_field build_hull build_sphere \
        cast_rays contacts deform distance free last_error load query robot_add robot_build \
        robot_joints robot_may_touch scene_add scene_allow scene_attach scene_bodies scene_body \
        scene_cast_rays scene_clone scene_distance scene_export_glb scene_find scene_free \
        scene_gradients scene_joint scene_joint_values scene_mask_cloud scene_move scene_new \
        scene_pad scene_pair_margin scene_pairs scene_query scene_query_many scene_remove \
        scene_reset_pair_margin scene_rule scene_set_tree scene_sweep scene_sweep_many \
        scene_sweep_trajectory sweep tree_info version";
    let library = std::env::current_exe().unwrap().with_file_name("libbpa.so");
    let listing = output(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library));
    let mut exported: Vec<_> =
        listing.lines().filter_map(|line| line.split(' ').next_back()).collect();
    exported.sort_unstable();
    assert_eq!(exported, NAMES.split(' ').map(|name| format!("bpa_{name}")).collect::<Vec<_>>());
}

#[cfg(target_os = "linux")]
#[test]
fn the_header_compiles_as_c99_and_cpp11() {
    for (compiler, language, standard) in [("cc", "c", "-std=c99"), ("c++", "c++", "-std=c++11")] {
        output(
            Command::new(compiler)
                .current_dir(env!("CARGO_MANIFEST_DIR"))
                .args([standard, "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"])
                .args(["-Iinclude", "-x", language, "tests/interface/header.c"]),
        );
    }
}
