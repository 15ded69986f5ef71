//! Arms whose hits are known, in cases that the oracle would seldom draw.

use std::f64::consts::TAU;
use std::ffi::CString;
use std::ptr::null_mut;

use glam::dvec3;

use crate::library::*;
use crate::meshes::*;

const JOINTS: [u32; 2] = [1, 2];

fn ball(radius: f64, centre: &str) -> String {
    format!(
        "<collision><origin xyz='{centre}'/><geometry><sphere radius='{radius}'/></geometry></collision>"
    )
}

/// Two links with two joints about z between them, the second `elbow` along x from the first.
fn arm(first: &str, elbow: f64, last: &str) -> Scene {
    let joint = |parent, child, x| {
        format!(
            "<joint name='{child}' type='continuous'><parent link='{parent}'/><child link='{child}'/>\
             <origin xyz='{x} 0 0'/><axis xyz='0 0 1'/></joint>"
        )
    };
    let (shoulder, elbow) = (joint(0, 1, 0.0), joint(1, 2, elbow));
    let links =
        format!("<link name='0'>{first}</link><link name='1'/><link name='2'>{last}</link>");
    let urdf = CString::new(format!("<robot name='arm'>{links}{shoulder}{elbow}</robot>")).unwrap();
    let (size, srdf) = (size_of::<bpa_robot_source>() as u32, c"<robot name='arm'/>".as_ptr());
    let (scene, _) = Scene::of(&[]);
    let source = bpa_robot_source { size, urdf: urdf.as_ptr(), srdf, ..zeroed() };
    checked(unsafe { bpa_robot_add(scene.0, &source, &ORIGIN, null_mut()) });
    scene
}

/// Its balls touch within about 1.3 rad of an elbow angle of pi.
fn folding_arm() -> Scene {
    arm(&ball(0.6, "0 0 0"), 1.0, &ball(0.6, "1 0 0"))
}

fn turned(values: &[f64]) -> bpa_state {
    let joints = JOINTS[JOINTS.len() - values.len()..].as_ptr();
    bpa_state { joints, values: values.as_ptr(), joint_count: values.len(), ..zeroed() }
}

#[test]
fn a_sweep_between_two_clear_angles_finds_the_hit_between() {
    let scene = folding_arm();
    for (last, is_hit) in [(1.0, false), (-1.0, false), (TAU, true), (-100.0 * TAU, true)] {
        assert_eq!(scene.sweep(&turned(&[0.0; 2]), &turned(&[1.0, last]), 0.0).is_some(), is_hit);
    }
}

#[test]
fn a_link_may_be_put_where_its_joint_cannot_take_it() {
    let (scene, poses) = (folding_arm(), [at(-2.0, 0.0, 0.0)]);
    let (freed, elbow) = (state(&[1], &poses), turned(&[0.0]));
    assert!(!scene.hits(&elbow, &options()));
    let both = bpa_state { joints: elbow.joints, values: elbow.values, joint_count: 1, ..freed };
    assert!(scene.hits(&both, &options()));
    checked(unsafe { bpa_scene_move(scene.0, &freed) });
    assert!(scene.hits(&elbow, &options()));
}

/// The link's outline passes through the hole, and touches no triangle.
#[test]
fn a_piece_of_a_link_may_lie_beneath_a_hole_in_another() {
    let is_over_hole =
        |corners: &Triangle| corners.iter().all(|at| at.z > 0.49 && at.truncate().length() < 0.1);
    let mut triangles = divided_cube(1.0, 9);
    triangles.retain(|corners| !is_over_hole(corners));
    let lines = moved(&triangles, dvec3(0.0, 0.0, -0.5)).into_iter().map(|corners| {
        corners.map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)).concat() + "f -3 -2 -1\n"
    });
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("box.obj");
    std::fs::write(&file, lines.collect::<String>()).unwrap();
    let holed = format!(
        "<collision><geometry><mesh filename='{}'/></geometry></collision>",
        file.display()
    );
    let mast = "<collision><origin xyz='0 0 4.02'/><geometry><cylinder radius='0.01' length='8'/></geometry></collision>";
    let scene = arm(&holed, 0.0, &(ball(0.01, "0 0 -0.05") + mast));
    assert!(scene.hits(&turned(&[0.0; 2]), &options()));
    assert_eq!(scene.sweep(&turned(&[0.0; 2]), &turned(&[1.0; 2]), 0.0), Some(0.0));
}
