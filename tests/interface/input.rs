//! The same geometry gives the same answers, however its buffers are laid out.

use glam::{DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;

/// Points as a buffer holds them, one odd byte in and with NaN bits between them.
fn packed(points: &[DVec3], vertex_type: u32, padding: usize) -> (Vec<u8>, usize) {
    let mut bytes = vec![0xff];
    let mut stride = 0;
    for point in points {
        let mut record = match vertex_type {
            BPA_VERTEX_F32 => point.as_vec3().to_array().map(f32::to_ne_bytes).concat(),
            _ => point.to_array().map(f64::to_ne_bytes).concat(),
        };
        record.resize(record.len() + padding, 0xff);
        stride = record.len();
        bytes.extend(record);
    }
    (bytes, if padding == 0 { 0 } else { stride })
}

fn layouts() -> impl Iterator<Item = (u32, usize)> {
    [BPA_VERTEX_F32, BPA_VERTEX_F64]
        .into_iter()
        .flat_map(|kind| [0, 1, 4, 20].map(|pad| (kind, pad)))
}

fn ring_in_f32() -> Vec<Triangle> {
    mapped(&torus(0.4, 0.15, 12), |vertex| vertex.as_vec3().as_dvec3())
}

#[track_caller]
fn assert_alike(first: &Tree, second: &Tree) {
    let mut random = fastrand::Rng::with_seed(1);
    let probe = Tree::mesh(&mapped(&tetrahedron(), |vertex| vertex * 0.05));
    for _ in 0..200 {
        let probe = probe.at(random_pose(&mut random, 0.5));
        let [a, b] = [first, second].map(|tree| tree.at(ORIGIN).nearest(probe, 0).distance);
        assert_near(a, b, 1e-7);
    }
}

#[test]
fn meshes_of_any_stride_type_and_alignment() {
    let ring = ring_in_f32();
    let (plain, corners) = (Tree::mesh(&ring), ring.concat());
    let reversed: Vec<_> = corners.iter().rev().copied().collect();
    let indices: Vec<_> = (0..corners.len() as u32).rev().collect();
    for (vertex_type, padding) in layouts() {
        for (points, indices) in [(&corners, std::ptr::null()), (&reversed, indices.as_ptr())] {
            let (mut bytes, vertex_stride) = packed(points, vertex_type, padding);
            let vertices = bytes[1..].as_ptr().cast();
            let tree = Tree::new(&bpa_mesh {
                vertices,
                vertex_stride,
                vertex_type,
                indices,
                ..soup(&ring)
            });
            // The tree has its own copy.
            bytes.fill(0);
            assert_alike(&plain, &tree);
        }
    }
}

#[test]
fn clouds_of_any_stride_type_and_alignment() {
    let mut points = ring_in_f32().concat();
    let plain = Tree::cloud(&cloud(&points, 0.01, BPA_CLOUD_CUBES));
    points.insert(0, dvec3(0.0, f64::NAN, 0.0));
    points.insert(9, dvec3(0.0, 0.0, f64::NEG_INFINITY));
    for (vertex_type, padding) in layouts() {
        let (bytes, point_stride) = packed(&points, vertex_type, padding);
        let whole = cloud(&points, 0.01, BPA_CLOUD_CUBES);
        let tree = Tree::cloud(&bpa_cloud {
            points: bytes[1..].as_ptr().cast(),
            point_stride,
            vertex_type,
            ..whole
        });
        assert_alike(&plain, &tree);
    }
}

#[test]
fn f64_vertices_decide() {
    // In f32 these sheets, a ten-thousandth apart, would be one.
    let sheet = |height| Tree::mesh(&moved(&square(1.0, DVec3::Z, 3), DVec3::Z * height));
    let gap = sheet(1e4).at(ORIGIN).nearest(sheet(1e4 + 1e-4).at(ORIGIN), 0).distance;
    assert_near(gap, 1e-4, 1e-9);
}

#[test]
fn units_far_from_one() {
    for unit in [1e-12, 1e-6, 1e6, 1e12] {
        let block = Tree::mesh(&divided_cube(unit, 3));
        let beside = |x: f64| block.at(at(x * unit, 0.3 * unit, 0.0));
        assert!(
            block.at(ORIGIN).hits(beside(0.9999), 0.0)
                && !block.at(ORIGIN).hits(beside(1.0001), 0.0)
        );
        assert_near(block.at(ORIGIN).nearest(beside(3.0), 0).distance / unit, 2.0, 1e-6);
    }
}

#[test]
fn every_part_is_found_under_its_own_index_at_every_size() {
    let point = Tree::sphere(0.0);
    for size in (1..=100).chain([511, 512, 513, 4097]) {
        // Out of order, and crowded at one end.
        let places: Vec<_> =
            (0..size).map(|i| DVec3::X * f64::from(i * 7919 % size).powf(1.5)).collect();
        let triangles: Vec<_> =
            places.iter().map(|&place| [place, place + DVec3::Y, place + DVec3::Z]).collect();
        let members: Vec<_> = places.iter().map(|place| (&point, at(place.x, 0.0, 0.0))).collect();
        let trees = [
            Tree::mesh(&triangles),
            Tree::cloud(&cloud(&places, 0.1, BPA_CLOUD_CUBES)),
            Tree::group(&members),
        ];
        for (kind, tree) in trees.iter().enumerate() {
            assert_eq!(tree.info().parts, places.len());
            for (index, place) in (0..).zip(&places) {
                let found = tree.at(ORIGIN).contacts(point.at(at(place.x, 0.0, 0.0)), 0.01);
                let names: Vec<_> =
                    found.iter().map(|contact| (contact.shape_a, contact.part_a)).collect();
                assert_eq!(names, [if kind == 2 { (index, 0) } else { (0, index) }], "size {size}");
            }
        }
    }
}

#[test]
fn a_quaternion_is_normalised() {
    let (ring, mut random) = (Tree::mesh(&ring_in_f32()), fastrand::Rng::with_seed(1));
    for factor in [-1.0, 1e-3, 1.0001, 7.0, 1e-200, 1e200] {
        let unit = bpa_pose { position: [1.5, 0.0, 0.0], ..random_pose(&mut random, 0.0) };
        let scaled = bpa_pose { orientation: unit.orientation.map(|part| part * factor), ..unit };
        let [a, b] = [unit, scaled].map(|pose| ring.at(ORIGIN).nearest(ring.at(pose), 0).distance);
        assert_near(a, b, 1e-9);
    }
}

#[test]
fn info_describes_the_tree() {
    let info = Tree::mesh(&moved(&cube(2.0), dvec3(1.0, 2.0, 3.0))).info();
    assert_eq!((info.parts, info.solid_shells, info.open_shells), (12, 1, 0));
    assert!(DVec3::from(info.min).abs_diff_eq(dvec3(0.0, 1.0, 2.0), 1e-6));
    assert!(DVec3::from(info.max).abs_diff_eq(dvec3(2.0, 3.0, 4.0), 1e-6));
    assert!(info.node_bytes < info.bytes);
}

#[test]
fn a_deformed_tree_answers_as_a_rebuilt_one() {
    let ring = torus(0.4, 0.15, 24);
    let bent = mapped(&ring, |v| dvec3(v.y * 1.2, v.x * 0.7, v.z + v.x * v.x));
    let original = Tree::mesh(&ring);
    let deformed = Tree::built(|out| unsafe { bpa_deform(original.0, &soup(&bent), out) });
    assert_alike(&original, &Tree::mesh(&ring));
    drop(original);
    assert_alike(&deformed, &Tree::mesh(&bent));
}
