//! PLY, as text and in both byte orders.

use crate::library::*;
use crate::loading::*;
use bpa::io::ply::parse;

const BINARY: [&[u8]; 2] = [
    include_bytes!("../fuzz/seeds/bracket_little.ply"),
    include_bytes!("../fuzz/seeds/bracket_big.ply"),
];

/// The header, and the body.
fn split(bytes: &[u8]) -> (&str, &[u8]) {
    const END: &[u8] = b"end_header\n";
    let (header, body) =
        bytes.split_at(bytes.windows(END.len()).position(|it| it == END).unwrap() + END.len());
    (str::from_utf8(header).unwrap(), body)
}

#[test]
fn concave_faces_and_strips_in_every_format() {
    for bytes in [BRACKET_PLY.as_bytes(), BINARY[0], BINARY[1]] {
        let (header, body) = split(bytes);
        for header in [
            header.to_owned(),
            header.replace('\n', "\r\n"),
            header.replace('\n', " \n").replace("comment", "Created by"),
            header.replace("vertex_indices", "vertex_index").replace("uchar", "uint8"),
            edited(header, "comment a", "comment end_header\nelement nothing 4000000000\nobj_info"),
        ] {
            let tree = load("a.ply", [header.as_bytes(), body, b"\n"].concat()).unwrap();
            assert_eq!(summary(&tree), (20, 1, [0.0; 3], [2.0, 2.0, 0.5]));
            assert_gaps(&tree, &[([1.3, 1.3, 0.0], 0.3), ([0.5, 1.5, 0.2], 0.0)]);
        }
    }
}

#[test]
fn every_type_in_both_orders() {
    let types: [(&str, &[u8], f64); 8] = [
        ("char", &(-10i8).to_be_bytes(), -10.0),
        ("uchar", b"\n", 10.0),
        ("short", &(-300i16).to_be_bytes(), -300.0),
        ("ushort", &40_000u16.to_be_bytes(), 40_000.0),
        ("int", &(-70_000i32).to_be_bytes(), -70_000.0),
        ("uint", &3_000_000_000u32.to_be_bytes(), 3e9),
        ("float", &0.1f32.to_be_bytes(), 0.1f32.into()),
        ("double", &0.1f64.to_be_bytes(), 0.1),
    ];
    for (name, big, value) in types {
        let little: Vec<_> = big.iter().copied().rev().collect();
        for (order, bytes) in [("big", big), ("little", &little)] {
            let header = format!(
                "ply\nformat binary_{order}_endian 1.0\nelement vertex 1\nproperty {name} z\n\
                 property uchar y\nproperty uchar x\nelement face 1\n\
                 property list uchar uchar vertex_indices\nend_header\n"
            );
            for ending in ["\n", "\r", "\r\n"] {
                let file =
                    [header.replace('\n', ending).as_bytes(), bytes, &[2, 1, 3, 0, 0, 0]].concat();
                assert_eq!(parse(&file).unwrap().vertices, [[1.0, 2.0, value]]);
            }
        }
    }
}

#[test]
fn faces_may_come_before_vertices() {
    let text = "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_indices\n\
                element vertex 3\nproperty float x\nproperty float y\nproperty float z\nend_header\n\
                3 2 0 1\n0 0 0\n1 0 0\n0 500000.001 0";
    let mesh = parse(text.as_bytes()).unwrap();
    assert_eq!(
        (&mesh.triangles[..], mesh.vertices[2]),
        (&[[2, 0, 1]][..], [0.0, 500_000.001, 0.0])
    );
}

#[test]
fn values_that_the_header_leaves_out() {
    let text = edited(BRACKET_PLY, "property list uchar float texcoord", "property uchar red");
    let text = text.replace("255 0.5\n", "255 0.5 0 0 1\n");
    assert_eq!(parse(text.as_bytes()).unwrap(), parse(BRACKET_PLY.as_bytes()).unwrap());
    let text = edited(BRACKET_PLY, "property list uchar float texcoord\n", "");
    assert_refused(load("a.ply", text), BPA_ERROR_FILE, &["\"face\" 1"]);
}

#[test]
fn cut_short_anywhere() {
    for bytes in [BRACKET_PLY.trim_end().as_bytes(), BINARY[0], BINARY[1]] {
        for length in 0..bytes.len() {
            assert_eq!(parse(&bytes[..length]), Err(bpa::error::Error::File));
        }
    }
}

#[test]
fn bad_ply() {
    for (old, new, cause) in [
        ("ply", "<html>", "not PLY"),
        ("ascii", "binary", "line 2: \"binary\" is not a PLY format"),
        ("float y", "half y", "line 6: \"half\" is not a PLY type"),
        ("property float y", "propery float y", "not a PLY keyword"),
        ("float y", "float v", "no property y"),
        ("int vertex_indices", "int corners", "no list called vertex_indices"),
        ("element edge", "element vertex", "2 vertex elements"),
        ("2 0 255 0\n", "2 0,5 255 0\n", "line 19: \"vertex\" 1 of the 12 promised: \"0,5\""),
        ("2 0 255 0\n", "2 nan 255 0\n", "not a finite number"),
        ("6 2 1 0", "6 2 12 0", "a face uses vertex 12 of only 12"),
        ("6 2 1 0", "6 2 -1 0", "vertex -1"),
        ("6 2 1 0", "6 2 1.5 0", "vertex 1.5"),
        ("6 2 1 0", "-6 2 1 0", "not the length of a list"),
        ("edge 1", "edge 0", "line 33: more follows than the header counts"),
    ] {
        let text = edited(BRACKET_PLY, old, new);
        assert_refused(load("bad.ply", text), BPA_ERROR_FILE, &["bad.ply", cause]);
    }
    let cloud = edited(&edited(BRACKET_PLY, "face 2", "face 0"), "tristrips", "other");
    assert_refused(load("a.ply", cloud), BPA_ERROR_FILE, &["no faces", "bpa_build_cloud"]);
    let (header, body) = split(BINARY[0]);
    let undercounted = [edited(header, "edge 1", "edge 0").as_bytes(), body].concat();
    assert_refused(load("a.ply", undercounted), BPA_ERROR_FILE, &["more follows"]);
}
