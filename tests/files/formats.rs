//! Mesh files as people have them.

use crate::library::*;
use crate::loading::*;
use crate::meshes::*;
use glam::DVec3;
use std::path::Path;

#[test]
fn binary_stl_whatever_its_header_and_padding() {
    for header in ["", "solid", "solid part\nfacet normal 0 0 1\n", "COLOR="] {
        for padding in [&[][..], b"\r\n", &[0; 512]] {
            let tree = load("a.stl", [&binary_stl(header, &tetrahedron()), padding].concat());
            assert_eq!(summary(&tree.unwrap()), (4, 1, [0.0; 3], [1.0; 3]));
        }
    }
}

#[test]
fn binary_stl_costs_no_more_than_its_floats() {
    let triangles = mapped(&ball(0.3, 10), |vertex| vertex.as_vec3().as_dvec3());
    let floats: Vec<_> = triangles.concat().iter().map(|vertex| vertex.as_vec3()).collect();
    let vertices = floats.as_ptr().cast();
    let built = Tree::new(&bpa_mesh { vertices, vertex_type: BPA_VERTEX_F32, ..soup(&triangles) });
    let loaded = load("a.stl", binary_stl("", &triangles)).unwrap();
    assert_eq!((summary(&loaded), loaded.info().bytes), (summary(&built), built.info().bytes));
}

#[test]
fn stl_cut_short_anywhere() {
    let assert_cut =
        |bytes: &[u8]| assert_eq!(bpa::io::stl::parse(bytes), Err(bpa::error::Error::File));
    for bytes in [binary_stl("solid", &tetrahedron()), binary_stl("", &tetrahedron())] {
        (85..bytes.len()).for_each(|length| assert_cut(&bytes[..length]));
        (0..85).for_each(|length| assert!(load("a.stl", &bytes[..length]).is_err()));
    }
    // Between two facets, text is as a file with no "endsolid".
    let text = &TET.as_bytes()[..TET.rfind("endfacet").unwrap()];
    for length in TET.find("facet").unwrap() + 1..text.len() {
        if !text[..length].trim_ascii_end().ends_with(b"endfacet") {
            assert_cut(&text[..length]);
        }
    }
    let words = ["cut short", "promises 4 triangles and 3 follow"];
    assert_refused(
        load("a.stl", &binary_stl("solid", &tetrahedron())[..234]),
        BPA_ERROR_FILE,
        &words,
    );
    assert_refused(load("a.stl", text), BPA_ERROR_FILE, &["cut short"]);
}

#[test]
fn text_stl_however_its_lines_are_broken() {
    let one_line = TET.replace('\n', " ");
    for text in [
        TET[..TET.find("endsolid").unwrap()].to_owned(),
        one_line.replace(" facet", "\nfacet"),
        one_line.replace("solid tet", "solid a facet of a vertex"),
        one_line.replace("solid tet", "solid").replace("normal 0 0 -1", "").to_uppercase(),
        edited(&one_line, "endfacet", "endfacet endsolid a solid b"),
        edited(TET, "endfacet", "endfacet\nsolid b"),
        edited(TET, "0 0 -1", "-1.#IND nan"),
    ] {
        assert_eq!(summary(&load("a.stl", &text).unwrap()), (4, 1, [0.0; 3], [1.0; 3]), "{text}");
    }
}

#[test]
fn bad_stl() {
    let mut undercounted = binary_stl("", &tetrahedron());
    undercounted[80] = 3;
    for (bytes, cause) in [
        (undercounted, "counts 3 triangles"),
        (binary_stl("", &[cube(1.0)[0], [DVec3::NAN; 3]]), "triangle 1"),
        (binary_stl("", &[]), "no faces"),
        (edited(TET, "vertex 0 1 0", "vertex 0 nan 0").into(), "line 5: \"nan\""),
        (edited(TET, "vertex 0 1 0", "vertex 0 0,5 0").into(), "line 5: \"0,5\""),
        (edited(TET, "vertex 0 1 0", "").into(), "line 8: a facet has 2 vertices"),
        (edited(TET, "vertex 0 1 0", "vertex 0 1 0 1").into(), "line 5: found 4 numbers"),
        (b"solid placeholder\nendsolid placeholder".into(), "no faces"),
        (edited(TET, "endfacet", "").into(), "line 9: \"facet\""),
        (b"version https://git-lfs.github.com/spec/v1\n".into(), "git lfs pull"),
    ] {
        assert_refused(load("bad.stl", bytes), BPA_ERROR_FILE, &["bad.stl", cause]);
    }
}

#[test]
fn spelling_makes_no_difference() {
    for (extension, text) in
        [("Stl", TET), ("Obj", BRACKET), ("Dae", PARTS), ("Ply", BRACKET_PLY), ("Gltf", WEDGES)]
    {
        let clean = summary(&load(&format!("a.{}", extension.to_lowercase()), text).unwrap());
        let latin_1 = |byte| if byte == b'~' { 0xe9 } else { byte };
        let named = text.replace(" tet", " t~t").replace("steel", "st~el").replace("millim", "~");
        for bytes in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into(),
            text.replace(' ', " \t").into(),
            text.trim_end().into(),
            format!("\u{feff}{text}").into(),
            format!("\n{text}\0\0\x1a").into(),
            named.bytes().map(latin_1).collect(),
        ] {
            for extension in [extension, &extension.to_uppercase()] {
                assert_eq!(summary(&load(&format!("é b.{extension}"), &bytes).unwrap()), clean);
            }
        }
    }
}

#[test]
fn several_solids_in_one_text_stl() {
    let second = TET.replace("vertex 0 ", "vertex 5 ").replace("vertex 1.0", "vertex 1");
    let second = second.replace("vertex 1 ", "vertex 6 ").to_uppercase();
    let tree = load("a.stl", format!("{TET}\n{second}")).unwrap();
    assert_eq!(summary(&tree), (8, 2, [0.0; 3], [6.0, 1.0, 1.0]));
}

#[test]
fn obj_faces_as_drawn() {
    // Each starting corner, so that a fan would span the notch for some of them.
    for start in 0..6 {
        let mut outline = ["6", "5", "4", "3", "2", "1"];
        outline.rotate_left(start);
        let text = edited(BRACKET, "6 5 4 3 2 1", &outline.join(" \\\n"));
        let text = edited(&text, "v 2 0 0\n", "# C:\\parts\\\nv 2 0 0 0.5 0.5 0.5 # grey\nl 1 1\n");
        let tree = load("a.obj", text).unwrap();
        assert_eq!(summary(&tree), (20, 1, [0.0; 3], [2.0, 2.0, 0.5]));
        assert_gaps(
            &tree,
            &[([1.3, 1.3, 0.0], 0.3), ([1.3, 1.3, 0.5], 0.3), ([0.5, 1.5, 0.2], 0.0)],
        );
    }
}

#[test]
fn a_concave_face_keeps_its_winding() {
    let mesh = bpa::io::obj::parse(BRACKET.as_bytes()).unwrap();
    let volume = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| DVec3::from(mesh.vertices[corner as usize]) + 1.0);
        a.dot(b.cross(c)) / 6.0
    };
    assert_near(mesh.triangles.iter().map(volume).sum(), 1.5, 1e-12);
}

#[test]
fn odd_obj_faces_lose_nothing() {
    let vertices = "v 0 0 0\nv 3 2 0\nv 3 0 0\nv 0 1 0\nv 6 4 0\n";
    for (face, point) in [
        ("1 2 3 4", [0.1, 0.5, 0.0]),
        ("1 2 3 4", [2.9, 1.0, 0.0]),
        ("1 2 5 2", [4.5, 3.0, 0.0]),
        ("1 2", [1.5, 1.0, 0.0]),
    ] {
        assert_gaps(&load("a.obj", format!("{vertices}f {face}")).unwrap(), &[(point, 0.0)]);
    }
}

#[test]
fn text_keeps_its_precision_far_from_the_origin() {
    let tree = load("a.obj", "v 500000.001 0 0\nv 500000.001 1 0\nv 500000.001 0 1\nf 1 2 3");
    assert_gaps(&tree.unwrap(), &[([500_000.0, 0.2, 0.2], 0.001)]);
}

#[test]
fn a_stray_backslash_swallows_no_statement() {
    let clean = bpa::io::obj::parse(BRACKET.as_bytes()).unwrap();
    for ending in [" \\\n\n", " \\\r\n\r\n", "\\\n", "\nvn 0 0 1 \\\n", " \\\n# note\n"] {
        for (old, new) in [("\nv ", format!("{ending}v ")), ("\nf ", format!("{ending}f "))] {
            let text = BRACKET.replace(old, &new);
            assert_eq!(bpa::io::obj::parse(text.as_bytes()).unwrap(), clean, "{text}");
        }
    }
}

#[test]
fn bad_obj() {
    for (text, cause) in [
        ("<html>Not found</html>".to_owned(), "line 1: \"<html>Not\" is not an OBJ statement"),
        ("v 0 0 0\n".to_owned(), "no faces"),
        (edited(BRACKET, "f 6 5", "f 13 5"), "line 20: a face uses vertex \"13\""),
        (edited(BRACKET, "f 6 5", "f 0 5"), "vertex \"0\""),
        (edited(BRACKET, "f 6 5", "f -13 5"), "vertex \"-13\""),
        (edited(BRACKET, "f 6 5", "f 4294967297 5"), "not an index"),
        (edited(BRACKET, "v 2 1 0\n", "v 2 1\n"), "line 5: found 2 numbers"),
        (edited(BRACKET, "v 2 1 0\n", "v 2 1 1e999\n"), "not a finite number"),
        (edited(BRACKET, "v 2 1 0\n", "v 2 1 0 "), "line 5: two statements"),
        (edited(BRACKET, "s off", "surf 0 1 0 1 1 2 3 4"), "free-form"),
    ] {
        assert_refused(load("bad.obj", text), BPA_ERROR_FILE, &["bad.obj", cause]);
    }
}

#[test]
fn collada_gives_every_instance_in_metres_whatever_is_up() {
    for up in ["X_UP", "Y_UP", "Z_UP"] {
        let tree = load("a.dae", edited(PARTS, "Y_UP", up)).unwrap();
        assert_eq!((tree.info().parts, tree.info().solid_shells), (36, 3));
        assert_gaps(&tree, &[([0.05, 0.1, 0.15], 0.0), ([0.05, 0.1, 0.4], 0.1)]);
        // Moved, turned, then moved again: x from 0.8 to 1, y from 0.5 to 0.6.
        assert_gaps(&tree, &[([0.7, 0.55, 0.1], 0.1), ([0.9, 0.8, 0.1], 0.2)]);
        assert_gaps(&tree, &[([0.1, 0.3, 2.5], 0.0), ([0.1, 0.3, 3.0], 0.4)]);
    }
}

#[test]
fn a_mirrored_instance_is_not_a_cavity() {
    let inner = "<node><translate>150 100 2100</translate><scale>-1 1 1</scale>\
                 <instance_geometry url='#block'/></node></visual_scene>";
    let tree = load("a.dae", edited(PARTS, "</visual_scene>", inner)).unwrap();
    assert_gaps(&tree, &[([0.1, 0.2, 2.25], 0.0)]);
}

#[test]
fn collada_polygon_with_a_hole() {
    let text = edited(
        PARTS,
        "100 200 300  0 200 300",
        "100 200 300  0 200 300<!-- hole --> \
        100 50 50  100 150 50  100 150 250  100 50 250",
    );
    let text = edited(&text, "count=\"8\"", "count=\"12\"");
    let text = edited(&text, "<p>1 2 6 5</p>", "<ph><p>1 2 6 5</p><h>8 9 10 11</h></ph>");
    let tree = load("a.dae", text).unwrap();
    assert_gaps(&tree, &[([0.22, 0.1, 0.15], 0.13), ([0.1, 0.02, 0.15], 0.0)]);
}

#[test]
fn collada_accessors() {
    let clean = bpa::io::collada::parse(PARTS.as_bytes()).unwrap();
    let values = PARTS.lines().find(|line| line.contains("100 200 300")).unwrap();
    let parameters = PARTS.lines().find(|line| line.contains("<param")).unwrap();
    let words: Vec<_> = values.split_whitespace().collect();
    // Each point's words, the accessor's attributes, and the names of its parameters.
    for (point, attributes, names) in [
        ("x z y", "stride='3'", "X Z Y"),
        ("z x y", "stride='3'", "z x y"),
        ("x y z", "stride='3'", "S T P"),
        ("NaN 7 7 x y z", "stride='6' offset='3'", "X Y Z"),
        ("7 y NaN x z 7", "stride='6' offset='1'", "Y - X Z"),
        ("7 x y z", "stride='4'", "W X Y Z"),
    ] {
        let spell = |at: &[&str]| point.replace('x', at[0]).replace('y', at[1]).replace('z', at[2]);
        let text = edited(PARTS, values, &words.chunks(3).map(spell).collect::<Vec<_>>().join(" "));
        let parameter = |name| format!("<param name='{name}'/>").replace("name='-'", "");
        let text = edited(&text, parameters, &names.split(' ').map(parameter).collect::<String>());
        let text = edited(&text, "stride=\"3\"", attributes);
        let shared = edited(&text, "<source id=\"points\">", "<source id='normals'>");
        let shared =
            edited(&shared, "</float_array>", "</float_array></source><source id='points'>");
        for text in [text, shared] {
            assert_eq!(bpa::io::collada::parse(text.as_bytes()).unwrap(), clean, "{point}");
        }
    }
}

#[test]
fn collada_lookat_places_as_a_camera() {
    // It looks along +x, so the block's z runs along -x, its y up and its x along -y.
    for up in ["0 0 1", "3 0 2"] {
        let lookat = format!("<lookat>5000 0 0  6000 0 0  {up}</lookat>");
        let tree = load("a.dae", edited(PARTS, "<scale>2 2 2</scale>", &lookat)).unwrap();
        assert_gaps(&tree, &[([4.71, -0.09, 2.19], 0.0), ([5.1, 0.0, 2.1], 0.1)]);
        assert_gaps(&tree, &[([4.9, 0.1, 2.1], 0.1), ([4.9, -0.05, 2.3], 0.1)]);
    }
}

#[test]
fn untidy_xml() {
    let clean = summary(&load("a.dae", PARTS).unwrap());
    for (old, new) in [
        ("<up_axis>", "<author>R&D, Black & Decker; &</author><up_axis>"),
        ("<node>", "<node id='nuts & bolts'>"),
        ("</COLLADA>", "</COLLADA>\nsaved </COLLADA> <<&"),
        ("</COLLADA>", "</COLLADA><!-- <node/> --><signature>a"),
    ] {
        assert_eq!(summary(&load("a.dae", edited(PARTS, old, new)).unwrap()), clean);
    }
}

#[test]
fn bad_collada() {
    for (old, new, cause) in [
        ("</COLLADA>", "", "cut short"),
        ("</mesh>", "", "line 41: not well-formed XML: expected `</mesh>`"),
        ("0.001", "0,001", "line 3, <unit>: meter: \"0,001\""),
        ("0.001", "0", "not a length"),
        ("0 1 5 0 5 4", "0 1 5 0 5 8", "line 26, <p>: a face uses vertex 8"),
        ("0 1 5 0 5 4", "0 1 5", "3 corners do not make 2 triangles"),
        ("<p>0 1 5 0 5 4</p>", "", "0 corners do not make 2 triangles"),
        ("<vcount>4 4", "<vcount>4", "fewer corners"),
        ("<vcount>4 4", "<vcount>4 5", "more corners"),
        ("  0 200 300", "", "8 points are promised"),
        ("100 0 300", "NaN 0 300", "<float_array>"),
        ("#doubled", "other.dae#doubled", "no <node> \"other.dae#doubled\""),
        ("<node>", "<node id='doubled'>", "more than one"),
        ("instance_camera", "instance_controller", "skinning"),
        ("<scale>2 2 2</scale>", "<lookat>0 0 1 0 0 0 0 0 1</lookat>", "along up"),
        ("<scale>2 2 2</scale>", "<skew>45 0 1 0 1 0 0</skew>", "<skew>"),
        ("</COLLADA>", "</COLLADA><COLLADA/>", "<COLLADA> comes after the end"),
        ("0 0 0 1</matrix>", "5 0 0 1</matrix>", "last row"),
    ] {
        assert_refused(
            load("bad.dae", edited(PARTS, old, new)),
            BPA_ERROR_FILE,
            &["bad.dae", cause],
        );
    }
}

#[test]
fn collada_faces_that_are_promised_must_follow() {
    for (kind, lists, found) in [
        ("polylist", "<vcount/><p/>", 0),
        ("polylist", "<vcount>4</vcount><p>0 1 2 3</p>", 1),
        ("polygons", "<p/><p/>", 0),
        ("polygons", "<p>0 1 2 3</p>", 1),
        ("trifans", "", 0),
        ("tristrips", "<p>0 1 2</p>", 1),
    ] {
        let faces = format!("<{kind} count='2'><input semantic='VERTEX'/>{lists}</{kind}></mesh>");
        let cause = format!("<{kind}>: 2 faces are promised and {found} follow");
        assert_refused(load("a.dae", edited(PARTS, "</mesh>", &faces)), BPA_ERROR_FILE, &[&cause]);
    }
}

#[test]
fn scale_and_flags() {
    let path = Path::new(SEEDS).join("tet.stl");
    let mirrored = load_path(&path, Some(&[1.0, 1.0, -1.0]), 0).unwrap();
    assert_gaps(&mirrored, &[([0.1, 0.1, -0.1], 0.0), ([0.1, 0.1, 0.1], 0.1)]);
    let surface = load_path(&path, Some(&[2.0, 3.0, 4.0]), BPA_MESH_SURFACE).unwrap();
    assert_eq!(summary(&surface), (4, 0, [0.0; 3], [2.0, 3.0, 4.0]));
    for factor in [0.0, f64::NAN, f64::INFINITY] {
        assert_refused(
            load_path(&path, Some(&[1.0, factor, 1.0]), 0),
            BPA_ERROR_ARGUMENT,
            &["scale"],
        );
    }
    assert_refused(load_path(&path, None, 2), BPA_ERROR_ARGUMENT, &["flags"]);
}

#[test]
fn paths_that_are_no_mesh() {
    let folder = folder_with("folder.stl/a.ply", "ply");
    for (name, cause) in
        [("gone.stl", "os error"), ("folder.stl", "not a regular file"), ("a.step", "only .stl")]
    {
        assert_refused(
            load_path(&folder.path().join(name), None, 0),
            BPA_ERROR_FILE,
            &[name, cause],
        );
    }
    let status = unsafe { bpa_load(std::ptr::null(), std::ptr::null(), 0, &mut zeroed()) };
    assert_eq!((status, last_error().as_str()), (BPA_ERROR_ARGUMENT, "path is NULL"));
}
