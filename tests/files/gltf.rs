//! glTF and GLB. A point (x, y, z) of a file is at (x, -z, y) here.

use crate::library::*;
use crate::loading::*;
use bpa::io::gltf;
use bpa::io::mesh::LoadedMesh;

const GLB: &[u8] = include_bytes!("../fuzz/seeds/wedges.glb");
/// The length of the seeds' one buffer, with which the GLB ends.
const BUFFER_BYTES: usize = 88;

fn parse(bytes: impl AsRef<[u8]>) -> bpa::error::Result<LoadedMesh> {
    gltf::parse(bytes.as_ref(), &|name| panic!("{name} was asked for"))
}

fn with_uri(uri: &str) -> String {
    edited(WEDGES, WEDGES.split('"').find(|it| it.starts_with("data:")).unwrap(), uri)
}

#[test]
fn every_instance_of_the_default_scene_with_z_up() {
    for (name, bytes) in [("a.gltf", WEDGES.as_bytes()), ("a.glb", GLB), ("a.gltf", GLB)] {
        let tree = load(name, bytes).unwrap();
        assert_eq!(tree.info().parts, 10);
        assert_gaps(
            &tree,
            &[([0.1, -0.1, 0.1], 0.0), ([0.0, -3.5, 0.0], 0.5), ([0.0, 0.0, 2.5], 0.5)],
        );
        // Moved by 1, doubled, given a half turn about the file's z, and moved by 10.
        assert_gaps(
            &tree,
            &[([7.9, -0.1, -0.1], 0.0), ([5.5, 0.0, 0.0], 0.5), ([8.0, 0.0, -4.5], 0.5)],
        );
        // A fan, whose last corner a sparse accessor moves from 3 to 4.
        assert_gaps(&tree, &[([0.0, -4.5, 10.0], 0.5), ([0.2, 0.3, 10.2], 0.3)]);
    }
}

#[test]
fn the_scale_is_along_our_axes() {
    let tree =
        load_path(format!("{SEEDS}/wedges.glb").as_ref(), Some(&[1.0, 1.0, 2.0]), 0).unwrap();
    assert_eq!((tree.info().min, tree.info().max), ([0.0, -6.0, -8.0], [8.0, 0.0, 24.0]));
}

#[test]
fn strips_and_mirrored_instances_wind_outwards() {
    for scale in ["[2, 2, 2]", "[-2, 2, 2]"] {
        let text = edited(&edited(WEDGES, "[0, 1, 3, 4]", "[1]"), "[2, 2, 2]", scale);
        let LoadedMesh { vertices, triangles } = parse(text).unwrap();
        let volume = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|at| glam::DVec3::from(vertices[at as usize]) + 1.0);
            a.dot(b.cross(c)) / 6.0
        };
        assert_near(triangles.iter().map(volume).sum(), 8.0, 1e-12);
    }
}

#[test]
fn transforms_keep_their_precision_far_from_the_origin() {
    let text = edited(&edited(WEDGES, "[0, 1, 3, 4]", "[3]"), "[0, 10, 0]", "[500000.001, 0, 0]");
    assert_eq!(parse(text).unwrap().vertices[0], [500_000.001, 0.0, 0.0]);
}

#[test]
fn a_buffer_beside_the_file() {
    let clean = summary(&load("a.glb", GLB).unwrap());
    for (name, uri) in
        [("a b/é.bin", "a%20b\\/\\u00e9.bin"), ("a b.bin", "a b.bin"), ("%41", "%41")]
    {
        let folder = folder_with(name, &GLB[GLB.len() - BUFFER_BYTES..]);
        let path = folder.path().join("a.gltf");
        std::fs::write(&path, with_uri(uri)).unwrap();
        assert_eq!(summary(&load_path(&path, None, 0).unwrap()), clean);
    }
}

#[test]
fn quantised_positions() {
    let shorts = |values: [i16; 3]| values.map(i16::to_le_bytes).concat();
    for (component_type, normalized, corner, wanted) in [
        (5120, true, vec![127, 128, 0], [1.0, 0.0, -1.0]),
        (5121, true, vec![255, 51, 0], [1.0, 0.0, 0.2]),
        (5122, true, shorts([0, -32767, 32767]), [0.0, -1.0, -1.0]),
        (5122, false, shorts([-300, 2, 3]), [-300.0, -3.0, 2.0]),
        (5123, true, shorts([-1, 0, 0]), [1.0, 0.0, 0.0]),
    ] {
        let length = 3 * corner.len();
        let text = format!(
            r#"{{"asset": {{"version": "2.0"}}, "extensionsRequired": ["KHR_mesh_quantization"],
            "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": {component_type},
                            "normalized": {normalized}, "count": 3, "type": "VEC3"}}],
            "bufferViews": [{{"buffer": 0, "byteLength": {length}}}], "buffers": [{{"uri": "a"}}]}}"#
        );
        let mesh = gltf::parse(text.as_bytes(), &|_| Ok(corner.repeat(3))).unwrap();
        assert_eq!(mesh.vertices, [wanted; 3]);
    }
}

#[test]
fn what_moves_no_triangle_is_ignored() {
    for (old, new) in [
        ("\"scene\"", r#""extensionsRequired": ["KHR_texture_basisu"], "materials": 7, "scene""#),
        ("\"scene\"", r#""extensionsUsed": ["KHR_draco_mesh_compression"], "scene""#),
        ("==\"}", r#""}, {"uri": "missing.bin"}"#),
        ("\"count\": 6", "\"count\": 6.0"),
        ("{\"mesh\": 0}", r#"{"mesh": 0, "weights": [0, 0], "extras": [{"mesh": "a"}]}"#),
        ("\"matrix\"", r#""scale": [1, 1, 1], "matrix""#),
    ] {
        assert_eq!(parse(edited(WEDGES, old, new)).unwrap(), parse(GLB).unwrap(), "{new}");
    }
}

#[test]
fn cut_short_anywhere() {
    for bytes in [GLB, WEDGES.trim_end().as_bytes()] {
        for length in 0..bytes.len() {
            assert_eq!(parse(&bytes[..length]), Err(bpa::error::Error::File));
        }
        assert_refused(load("a.glb", &bytes[..500]), BPA_ERROR_FILE, &["cut short"]);
    }
}

#[test]
fn bad_gltf() {
    let mut texts = vec![
        (with_uri("gone.bin"), "buffer 0: \"gone.bin\""),
        (with_uri("ftp://a.bin"), "not a data URI or the path of a file"),
        (with_uri("data:;base64,AAAA"), "cut short at 3 bytes"),
        (with_uri("data:;base64,A?AA"), "not base64"),
    ];
    for name in ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "VENDOR_new"] {
        let required = format!(r#""extensionsRequired": ["{name}"], "scene""#);
        texts.push((edited(WEDGES, "\"scene\"", &required), name));
    }
    let instancing = r#"{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {}}}"#;
    for (old, new, cause) in [
        ("\"2.0\"", "\"1.0\"", "only version 2"),
        ("\"scene\": 1,", "", "2 scenes"),
        ("\"scene\": 1", "\"scene\": 0", "no faces"),
        ("\"scene\": 1", "\"scene\": -1", "line 3"),
        ("[0, 1, 3, 4]", "[0, 5]", "there is no node 5"),
        ("{\"mesh\": 0}", r#"{"mesh": 0, "skin": 0}"#, "node 0: a skin"),
        ("{\"mesh\": 0}", instancing, "EXT_mesh_gpu_instancing"),
        ("{\"mesh\": 0}", r#"{"mesh": 0, "weights": [0, 1]}"#, "morph targets"),
        ("\"weights\": [0]", "\"weights\": [0.5]", "morph targets"),
        ("{\"mesh\": 0}", r#"{"mesh": 0, "mesh": 1}"#, "duplicate"),
        ("\"matrix\"", r#""scale": [1, 2, 1], "matrix""#, "both a matrix"),
        ("1, 0, 0, 1]", "1, 0, 0, 2]", "last row"),
        ("[0, 0, 1, 0]", "[0, 0, 0, 0]", "the rotation is zero"),
        ("[2, 2, 2]", "[2, 2, 1e308]", "infinity"),
        ("\"mode\": 5", "\"mode\": 7", "not a mode"),
        ("POSITION", "NORMAL", "no POSITION"),
        ("\"bufferView\": 0, ", "", "Draco"),
        ("\"count\": 6", "\"count\": 5", "5 corners"),
        ("\"count\": 4", "\"count\": 3", "a face uses vertex 3 of only 3"),
        ("\"count\": 4", "\"count\": 5", "5 items are promised and it holds 4"),
        ("\"count\": 1,", "\"count\": 2,", "2 items are promised"),
        ("\"byteOffset\": 10", "\"byteOffset\": 22", "sparse indices"),
        ("\"byteStride\": 16", "\"byteStride\": 8", "a stride of 8"),
        ("5121", "5126", "componentType 5126"),
        ("VEC3", "VEC2", "accessor 0: its type"),
        ("base64,AAAAAAAA", "base64,////////", "vertex 0 is not finite"),
    ] {
        texts.push((edited(WEDGES, old, new), cause));
    }
    for (text, cause) in texts {
        assert_refused(load("bad.gltf", text), BPA_ERROR_FILE, &["bad.gltf", cause]);
    }
}
