//! Finding the meshes that a URDF names. Copies of a mesh differ in their number of triangles.

use crate::library::*;
use crate::loading::*;
use std::path::Path;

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
        ("package://R&D/meshes/a.obj", top),
        ("package://R%26D/meshes/%61.obj", top),
        ("model://R&amp;D/meshes/a.obj", top),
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

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

fn write_mesh(folder: &Path, name: &str, triangles: usize) {
    write(folder, name, &format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{}", "f 1 2 3\n".repeat(triangles)));
}

/// The package holds a.obj.
fn write_package(top: &Path, folder: &str, name: &str, triangles: usize) {
    let manifest =
        format!("<package format='3'><!-- <name>b</name> --><name>\n{name} </name></package>");
    write(&top.join(folder), "package.xml", &manifest);
    write_mesh(&top.join(folder), "a.obj", triangles);
}

#[test]
fn escapes_in_a_file_uri() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path();
    let absolute = format!("/{}", top.to_str().unwrap().trim_start_matches('/'));
    write_mesh(top, "my parts/é.obj", 1);
    write_mesh(top, "100%.obj", 2);
    write_mesh(top, "a%20b.obj", 3);
    write_mesh(top, "a b.obj", 4);
    for (name, wanted) in
        [("my%20parts/%C3%A9.obj", 1), ("my parts/é.obj", 1), ("100%.obj", 2), ("a%20b.obj", 3)]
    {
        for host in ["", "localhost"] {
            assert_eq!(mesh_parts(&format!("file://{host}{absolute}/{name}"), &[]), Ok(wanted));
        }
    }
}

#[test]
fn a_package_is_found_by_its_manifest_ahead_of_an_installed_copy() {
    let folder = tempfile::tempdir().unwrap();
    let (top, source, share) =
        (folder.path(), folder.path().join("src"), folder.path().join("share"));
    write_package(&source, "vendor/arm-main", "arm", 1);
    write_package(&source, "vendor/deeper/still/arm", "arm", 2);
    write_package(&source, "arm", "other", 3);
    write_package(&share, "arm", "arm", 4);
    let file = "package://arm/a.obj";
    assert_eq!(mesh_parts(file, &[&source, &share]), Ok(1));
    assert_eq!(mesh_parts(file, &[&source.join("vendor/arm-main"), &share]), Ok(1));
    assert_eq!(mesh_parts(file, &[&share, &source]), Ok(4));
    assert_eq!(mesh_parts(file, &[&source.join("arm")]), Ok(3));
    // A whole workspace.
    for marker in ["COLCON_IGNORE", "AMENT_IGNORE", ".catkin"] {
        assert_eq!(mesh_parts(file, &[top]), Ok(4));
        write(&share, marker, "");
        assert_eq!(mesh_parts(file, &[top]), Ok(1), "{marker}");
        std::fs::remove_file(share.join(marker)).unwrap();
    }
    // The source no longer has this mesh.
    write_mesh(&share, "arm/old.obj", 5);
    let stale = mesh_parts("package://arm/old.obj", &[&source, &share]);
    assert_refused(stale, BPA_ERROR_FILE, &["not found", "arm-main"]);
}

#[test]
fn what_rospkg_does_not_enter() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path();
    for (place, marker) in [
        (".hidden", "README"),
        ("ignored", "CATKIN_IGNORE"),
        ("leaf", "rospack_nosubdirs"),
        ("rosbuild", "manifest.xml"),
        ("broken", "package.xml"),
    ] {
        write(&top.join(place), marker, "");
        write_package(top, &format!("{place}/inner"), "arm", 1);
    }
    write_package(top, "arm", "arm", 2);
    write(top, "arm/CATKIN_IGNORE", "");
    write_package(top, "z/z/z", "arm", 3);
    assert_eq!(mesh_parts("package://arm/a.obj", &[top]), Ok(3));
    assert_eq!(mesh_parts("package://broken/inner/a.obj", &[top]), Ok(1));
}

#[cfg(unix)]
#[test]
fn symbolic_links_are_followed_and_their_loops_end() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("src");
    write_package(folder.path(), "elsewhere/part", "arm", 1);
    write(&source, "group/README", "");
    for (name, target) in
        [("a", "."), ("b", ".."), ("c", "c"), ("d", "gone"), ("e", "../../elsewhere")]
    {
        std::os::unix::fs::symlink(target, source.join("group").join(name)).unwrap();
    }
    assert_eq!(mesh_parts("package://arm/a.obj", &[&source]), Ok(1));
    assert_refused(mesh_parts("package://leg/a.obj", &[&source]), BPA_ERROR_FILE, &["not found"]);
}

/// The only test that sets variables, and Rust's own access to them is locked.
#[test]
fn search_paths_come_before_the_variables() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path();
    let places = ["given", "ros/deep", "listed/share", "unlisted/share", "models"];
    for (triangles, place) in (1..).zip(places) {
        write_package(&top.join(place), "by_variable", "by_variable", triangles);
    }
    write(top, "listed/share/ament_index/resource_index/packages/by_variable", "");
    let file = "package://by_variable/a.obj";
    let set = |name, folders: &[&str]| unsafe {
        std::env::set_var(
            name,
            std::env::join_paths(folders.iter().map(|it| top.join(it))).unwrap(),
        );
    };
    set("GAZEBO_MODEL_PATH", &["nowhere", "models"]);
    assert_eq!(mesh_parts("model://by_variable/a.obj", &[]), Ok(5));
    assert!(mesh_parts(file, &[]).is_err());
    set("AMENT_PREFIX_PATH", &["nowhere", "unlisted"]);
    assert_eq!(mesh_parts(file, &[]), Ok(4));
    set("AMENT_PREFIX_PATH", &["unlisted", "listed"]);
    assert_eq!(mesh_parts(file, &[]), Ok(3));
    set("ROS_PACKAGE_PATH", &["nowhere", "ros"]);
    assert_eq!(mesh_parts(file, &[]), Ok(2));
    assert_eq!(mesh_parts(file, &[&top.join("given")]), Ok(1));
}
