//! Input at a stated limit works, and input past it is refused before it is expanded.

use crate::library::*;
use crate::loading::*;
use crate::memory::capped;
use crate::meshes::*;

const MEGABYTE: usize = 1 << 20;

/// `levels` nodes that each hold `copies` of the one below, over the 12-triangle block.
fn instanced(levels: usize, copies: usize) -> String {
    let node = |level: usize| {
        let below = format!("<instance_node url='#n{}'/>", level - 1).repeat(copies);
        format!("<node id='n{level}'>{below}</node>")
    };
    let nodes: String = (1..=levels).map(node).collect();
    let text = edited(PARTS, "#doubled", &format!("#n{levels}"));
    edited(&text, "<node id=\"doubled\">", &format!("{nodes}<node id='n0'>"))
}

#[test]
fn instancing() {
    assert_eq!(load("a.dae", instanced(3, 10)).unwrap().info().parts, 12 * 1002);
    assert_eq!(load("a.dae", instanced(250, 1)).unwrap().info().parts, 36);
    let many_faces = edited(&instanced(5, 10), "0 1 5 0 5 4", &"0 1 5 ".repeat(500));
    for (text, cause) in [
        (instanced(30, 10), "1000000 instances"),
        (many_faces, "50000000 triangles"),
        (instanced(300, 1), "nest past the limit of 256"),
        (edited(PARTS, "</scale>", "</scale><instance_node url='#doubled'/>"), "instances itself"),
    ] {
        assert_refused(capped(MEGABYTE, || load("a.dae", text)).0, BPA_ERROR_LIMIT, &[cause]);
    }
}

#[test]
fn gltf_instancing() {
    // Nodes from 4 on each hold `copies` of the next, and the last holds the 4-triangle wedge.
    let instanced = |levels: usize, copies: usize| {
        let node = |index: usize| format!(r#"{{"children": {:?}}}, "#, vec![index + 1; copies]);
        let nodes: String = (4..4 + levels).map(node).collect();
        edited(WEDGES, r#"{"camera": 0, "rotation": [0, 0, 0, 0]}"#, &(nodes + r#"{"mesh": 0}"#))
    };
    assert_eq!(load("a.gltf", instanced(2, 10)).unwrap().info().parts, 410);
    assert_eq!(load("a.gltf", instanced(250, 1)).unwrap().info().parts, 14);
    let zeros = edited(
        WEDGES,
        r#""bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "#,
        r#""componentType": 5126, "count": 50000003, "type": "VEC3", "#,
    );
    for (text, cause) in [
        (instanced(30, 10), "1000000 instances"),
        (instanced(300, 1), "nest past the limit of 256"),
        (edited(WEDGES, "\"children\": [2]", "\"children\": [1]"), "instances itself"),
        (zeros, "50000000 triangles"),
    ] {
        assert_refused(capped(MEGABYTE, || load("a.gltf", text)).0, BPA_ERROR_LIMIT, &[cause]);
    }
}

#[test]
fn xml() {
    let nested = |depth| robot(BALL, &["<a>".repeat(depth), "</a>".repeat(depth)]);
    load_robot(&nested(255), "").unwrap();
    for (text, cause) in [
        (nested(256), "limit of 256"),
        (nested(1_000_000), "limit of 256"),
        (robot(BALL, &[format!("<a b='{}'/>", "c".repeat(MEGABYTE))]), "65536 bytes"),
        (robot(BALL, &[" ".repeat(64 * MEGABYTE)]), "the limit is 67108864"),
    ] {
        assert_refused(load_robot(&text, ""), BPA_ERROR_LIMIT, &[cause]);
        assert_refused(load_robot(GRIPPER, &text), BPA_ERROR_LIMIT, &["SRDF", cause]);
    }
}

#[test]
fn entities_are_never_expanded() {
    let urdf = edited(&robot(BALL, &[]), "0.1", "&size;");
    let urdf = format!("<!DOCTYPE robot [<!ENTITY size '0.1'>]>{urdf}");
    assert_refused(load_robot(&urdf, ""), BPA_ERROR_FILE, &["size"]);
}

#[test]
fn links() {
    let chain = |count: usize| {
        let name = |index: usize| if index == 0 { "base".into() } else { index.to_string() };
        let step = "<origin xyz='1 0 0'/>";
        let link = |index| link(&name(index), &name(index - 1), "continuous", step, BALL);
        robot(BALL, &(1..count).map(link).collect::<Vec<_>>())
    };
    let scene = load_robot(&chain(2048), "").unwrap();
    assert_near(scene.nearest(&zeroed(), &options()).contact.distance, 1.8, 1e-6);
    assert_refused(load_robot(&chain(2049), ""), BPA_ERROR_LIMIT, &["2049 links"]);
}

#[test]
fn corners_of_a_concave_face() {
    let saw = |corners: usize| {
        let vertex = |index| format!("v {index} {} 0\n", 1 + index % 2);
        let face: String = (1..=corners).map(|corner| format!(" {corner}")).collect();
        format!("v 0 0 0\n{}v {corners} 0 0\nf{face}", (2..corners).map(vertex).collect::<String>())
    };
    assert_near(gap(&load("a.obj", saw(10_000)).unwrap(), [500.0, 2.0, 0.0]), 0.5f64.sqrt(), 1e-6);
    assert_refused(load("a.obj", saw(10_001)), BPA_ERROR_LIMIT, &["10001 corners"]);
}

/// The file is sparse.
#[cfg(unix)]
#[test]
fn file_size() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.stl");
    std::fs::File::create(&path).unwrap().set_len((4 << 30) + 1).unwrap();
    assert_refused(load_path(&path, None, 0), BPA_ERROR_LIMIT, &["4294967297 bytes"]);
}

#[test]
fn a_count_that_the_file_only_claims_takes_no_memory() {
    let mut stl = binary_stl("", &tetrahedron());
    stl[80..84].fill(0xff);
    let collada = edited(PARTS, "count=\"8\"", "count=\"4000000000\"");
    let gltf = edited(WEDGES, "\"count\": 4", "\"count\": 4000000000");
    let ply = edited(BRACKET_PLY, "vertex 12", "vertex 4000000000");
    for (name, bytes) in
        [("a.stl", stl), ("a.dae", collada.into()), ("a.gltf", gltf.into()), ("a.ply", ply.into())]
    {
        assert_refused(capped(MEGABYTE, || load(name, bytes)).0, BPA_ERROR_FILE, &["promise"]);
    }
}

/// The arrays are never read, so they need not be as long as their counts.
#[test]
fn triangles_and_points() {
    let triangles = tetrahedron();
    for count in [100_000_001, usize::MAX] {
        let mesh = bpa_mesh { triangle_count: count, ..soup(&triangles) };
        assert_eq!(unsafe { bpa_build(&mesh, &mut zeroed()) }, BPA_ERROR_LIMIT);
        let cloud = bpa_cloud { point_count: count, ..cloud(&triangles[0], 0.0, BPA_CLOUD_CUBES) };
        assert_eq!(unsafe { bpa_build_cloud(&cloud, &mut zeroed()) }, BPA_ERROR_LIMIT);
    }
}

#[test]
fn groups() {
    let mut deep = Tree::sphere(0.5);
    for _ in 0..100_000 {
        deep = Tree::group(&[(&deep, at(1.0, 0.0, 0.0))]);
    }
    assert_near(gap(&deep, [100_002.0, 0.0, 0.0]), 1.5, 1e-6);
    let wide = Tree::group(&[(&deep, ORIGIN); 1000]);
    let (trees, poses) = ([wide.0.cast_const(); 1001], [ORIGIN; 1001]);
    let build = || unsafe { bpa_build_group(trees.as_ptr(), poses.as_ptr(), 1001, &mut zeroed()) };
    assert_eq!(capped(MEGABYTE, build).0, BPA_ERROR_LIMIT);
}
