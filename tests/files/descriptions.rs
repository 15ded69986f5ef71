//! URDF and SRDF as people have them.

use crate::library::*;
use crate::loading::*;
use std::path::Path;

#[test]
fn an_untidy_robot_loads() {
    let untidy = format!("\u{feff}\n<!-- a -- b -->{}", GRIPPER.replace('\n', "\r\n"));
    for text in [GRIPPER, &untidy] {
        let scene = load_robot(text, "").unwrap();
        let joints = scene.joints("world");
        let joints: Vec<_> = joints
            .iter()
            .map(|(name, it)| (name.as_str(), it.r#type, it.lower, it.upper))
            .collect();
        let wanted = [
            ("turn", BPA_CONTINUOUS, -UNLIMITED, UNLIMITED),
            ("wrist", BPA_REVOLUTE, 1.0, -1.0),
            ("open", BPA_PRISMATIC, 0.0, 0.04),
        ];
        assert_eq!(joints, wanted);
        assert!(scene.tree("palm").0.is_null());
        for (link, point, wanted) in [
            ("base", [0.3, 0.0, 0.0], 0.1),
            ("base", [0.0, 0.0, 0.5], 0.2),
            ("arm", [1.0, 0.0, 0.0], 0.05),
            ("left", [0.01, 0.01, 0.01], 0.0),
            ("right", [0.01, -0.01, 0.01], 0.0),
            ("right", [0.01, 0.01, 0.01], 0.01),
        ] {
            assert_near(gap(&scene.tree(link), point), wanted, 1e-7);
        }
    }
}

#[test]
fn bad_urdf() {
    for (old, new, cause) in [
        ("0 0 0.3", "0 NaN 0.3", "link \"arm\": line 22, <origin>: xyz: \"NaN\""),
        ("0 0 0.3", "0 0", "found 2 numbers"),
        ("0 0 0.3", "0 0 ${height}", "line 22, <origin>: unexpanded xacro"),
        ("\"tet.stl", "\"$(find a)/tet.stl", "unexpanded xacro"),
        ("<link name=\"palm\"/>", "<link name='palm'><xacro:shapes/></link>", "unexpanded xacro"),
        ("<gazebo>", "<xacro:include filename='arm'/><gazebo>", "unexpanded xacro"),
        ("\"tet.stl", "\"gone.stl", "link \"right\": \"gone.stl\" was not found; tried"),
        ("\"tet.stl", "\"model://tet.stl", "package:// or file://"),
        ("\"tet.stl", "\"gripper.srdf", "gripper.srdf: only .stl"),
        ("radius=\"0.01\"", "radius='-1'", "<sphere>: radius"),
        ("radius=\"0.01\"", "radius='1' radius='2'", "duplicate"),
        ("<sphere radius=\"0.01\"/>", "<torus/>", "<torus>: not a sphere"),
        ("<sphere radius=\"0.01\"/>", "", "no <geometry> with a shape"),
        ("0 2 0", "0 0 0", "the axis is zero"),
        ("lower=\"1\"", "lower='nan'", "<limit>: lower"),
        ("continuous", "ball", "\"ball\" is not a type"),
        ("<parent link=\"arm\"/>", "<parent link='leg'/>", "no link \"leg\""),
        ("<parent link=\"arm\"/>", "<parent link='tip'/>", "a loop of joints"),
        ("<child link=\"tip\"/>", "<child link='arm'/>", "\"arm\" has a parent already"),
        ("<gazebo>", "<link name='stray'/><gazebo>", "\"world\" and \"stray\" are both roots"),
        ("<gazebo>", "<link name='arm'/><gazebo>", "\"arm\" is empty or used twice"),
        ("<mimic joint=\"open\" m", "<mimic joint='follow' m", "mimics is a loop"),
        ("</robot>", "", "cut short"),
        (GRIPPER, "<sdf version='1.6'><model/></sdf>", "SDF cannot be read"),
        (GRIPPER, "urdf/arm.urdf", "expected XML text"),
        (GRIPPER, &robot("", &[]), "no link has <collision>"),
    ] {
        assert_refused(
            load_robot(&edited(GRIPPER, old, new), ""),
            BPA_ERROR_FILE,
            &["URDF", cause],
        );
    }
    let srdf = edited(GRIPPER_SRDF, "link2=\"base\"", "");
    assert_refused(load_robot(GRIPPER, &srdf), BPA_ERROR_FILE, &["SRDF: line 4", "link2"]);
}

#[test]
fn a_failed_add_leaves_the_scene_as_it_was() {
    let scene = load_robot(&robot(BALL, &[]), "").unwrap();
    let clash = robot(BALL, &[link("arm", "base", "fixed", "", BALL)]);
    let missing = edited(&clash, BALL, &mesh_collision("gone.stl"));
    let source = Source { urdf: &clash, ..Source::default() };
    assert_refused(source.add_to(&scene, ORIGIN), BPA_ERROR_ARGUMENT, &["base"]);
    let source = Source { prefix: "second/", ..source };
    assert_refused(source.add_to(&scene, zeroed()), BPA_ERROR_ARGUMENT, &["orientation"]);
    let broken = Source { urdf: &missing, ..source };
    assert_refused(broken.add_to(&scene, ORIGIN), BPA_ERROR_FILE, &["give a search path"]);
    assert!(!scene.hits(&zeroed(), &options()));
    source.add_to(&scene, ORIGIN).unwrap();
    assert!(scene.hits(&zeroed(), &options()));
}

#[test]
fn a_mesh_is_built_once_for_each_scale() {
    let tet = mesh_collision("tet.stl");
    let links = [
        link("same", "base", "fixed", "", &mesh_collision("package://seeds/tet.stl")),
        link("larger", "base", "fixed", "", &edited(&tet, "/>", " scale='2 2 2'/>")),
    ];
    let scene = load_robot(&robot(&tet, &links), "").unwrap();
    assert_eq!(scene.tree("base").0, scene.tree("same").0);
    assert_eq!(scene.tree("larger").info().max, [2.0; 3]);
}

fn mesh_parts(file: &str, search_paths: &[&Path]) -> Outcome<usize> {
    let urdf = &robot(&mesh_collision(file), &[]);
    Source { urdf, search_paths, ..Source::default() }
        .scene()
        .map(|it| it.tree("base").info().parts)
}

#[test]
fn where_meshes_are_found() {
    let folder = folder_with("R&D/meshes/a.obj", BRACKET);
    let (top, package) = (folder.path(), folder.path().join("R&D"));
    let absolute = package.join("meshes/a.obj").to_str().unwrap().replace('&', "&amp;");
    for (file, search_path) in [
        ("package://R&amp;D/meshes/a.obj", top),
        ("package:///R&amp;D/meshes/a.obj", top),
        ("package://R&amp;D/meshes/a.obj", &package.join("")),
        ("package://R&amp;D/meshes/a.obj", &package.join("meshes/..")),
        ("package://meshes/a.obj", &package),
        ("meshes/a.obj", &package),
        (&absolute, Path::new("")),
        (&format!("file://{absolute}"), Path::new("")),
    ] {
        assert_eq!(mesh_parts(file, &[Path::new("nowhere"), search_path]), Ok(20), "{file}");
    }
    let another_package = mesh_parts("package://other/meshes/a.obj", &[&package]);
    assert_refused(another_package, BPA_ERROR_FILE, &["not found"]);
}

/// The only test that sets variables, and Rust's own access to them is locked.
#[test]
fn search_paths_come_before_the_ros_variables() {
    let triangles = |count| format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(count));
    let [given, ros, ament] = [("", 1), ("", 2), ("share/", 3)]
        .map(|(start, count)| folder_with(&format!("{start}by_variable/a.obj"), triangles(count)));
    let file = "package://by_variable/a.obj";
    let set = |name, folder: &Path| unsafe {
        std::env::set_var(name, std::env::join_paths([Path::new("nowhere"), folder]).unwrap());
    };
    set("AMENT_PREFIX_PATH", ament.path());
    assert_eq!(mesh_parts(file, &[]), Ok(3));
    set("ROS_PACKAGE_PATH", ros.path());
    assert_eq!(mesh_parts(file, &[]), Ok(2));
    assert_eq!(mesh_parts(file, &[given.path()]), Ok(1));
}
