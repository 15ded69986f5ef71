//! Height fields, against the closed mesh of the same solid; and round primitives, against formulas.

use glam::{DQuat, DVec3, dvec3};

use crate::errors::assert_not_built;
use crate::library::*;
use crate::meshes::*;
use crate::rays::{cast, ray};

const STEPS: [f64; 2] = [0.11, 0.07];

#[test]
fn a_field_answers_as_its_mesh_does() {
    let (mut others, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1));
    others.extend([
        Tree::halfspace(),
        Tree::sphere(0.01),
        Tree::mesh(&cube(0.05)),
        Tree::mesh(&cube(9.0)),
    ]);
    for (columns, rows, floor) in
        [(2, 2, -0.5), (2, 9, -0.5), (3, 3, 0.0), (12, 2, -1.0), (14, 21, -0.5), (23, 30, 3e3)]
    {
        let heights: Vec<_> =
            (0..columns * rows).map(|_| floor + 0.5 + 0.2 * random.f64()).collect();
        let (field, mesh) = (
            Tree::height_field(&heights, columns, STEPS, floor),
            Tree::mesh(&terrain(&heights, columns, STEPS, floor)),
        );
        let (info, cells) = (field.info(), (columns - 1) * (rows - 1));
        assert_eq!((info.min, info.max, info.solid_shells), (mesh.info().min, mesh.info().max, 1));
        let place = random_pose(&mut random, 1.0);
        let somewhere = |random: &mut fastrand::Rng| {
            let drawn = random_pose(random, 0.8);
            let sides = DVec3::from(info.max) - DVec3::from(info.min);
            let local =
                DVec3::from(info.min) + 0.5 * sides + (sides + 0.5) * DVec3::from(drawn.position);
            let position =
                DQuat::from_array(place.orientation) * local + DVec3::from(place.position);
            bpa_pose { position: position.into(), ..drawn }
        };
        let (field, mesh) = (field.at(place), mesh.at(place));
        for other in others.iter().cycle().take(10 * others.len()) {
            let (other, to) = (other.at(somewhere(&mut random)), somewhere(&mut random));
            let distance = mesh.nearest(other, 0).distance;
            assert_near(other.nearest(field, 0).distance, distance, 3e-6);
            assert!(field.hits(other, distance + 1e-9));
            assert!(distance < 1e-5 || !field.hits(other, distance - 1e-5));
            let on_top = |body: Posed| {
                let mut parts: Vec<_> = body
                    .contacts(other, 0.01)
                    .iter()
                    .map(|it| (it.part_a, it.shape_b, it.part_b))
                    .collect();
                parts.retain(|it| (1..2 * cells as u32).contains(&it.0));
                parts.sort_unstable();
                parts
            };
            // Any one triangle may stand for a body that is wholly within another.
            assert!(on_top(field) == on_top(mesh) || mesh.contacts(other, 0.01).len() == 1);
            let [ours, theirs] =
                [field, mesh].map(|body| other.sweep(to, body, place, 1e-6).unwrap_or(2.0));
            assert_near(ours, theirs, 1e-3);

            let ray =
                ray(to.position.into(), DVec3::from(other.1.position) - DVec3::from(to.position));
            let [ours, theirs] = [field, mesh].map(|body| cast(body, ray));
            assert_near(ours.distance.min(99.0), theirs.distance.min(99.0), 1e-9);
            assert!(ours.part == theirs.part || ours.part.min(theirs.part) >= 2 * cells as u32);
        }
    }
}

#[test]
fn a_foot_in_the_ground_is_lifted_out() {
    let heights: Vec<_> = (0..40 * 40).map(|index| 0.02 * (index % 40) as f64).collect();
    let ground = Tree::height_field(&heights, 40, [0.1, 0.1], -5.0);
    let up = dvec3(-0.2, 0.0, 1.0).normalize();
    for depth in [0.01, 0.3] {
        let centre = dvec3(2.03, 1.96, 0.406) + up * (0.05 - depth);
        let contact = ground
            .at(ORIGIN)
            .nearest(Tree::sphere(0.05).at(pose(centre, DQuat::IDENTITY)), BPA_SIGNED);
        assert_near(contact.distance, -depth, 1e-5);
        assert!(up.distance(contact.normal.into()) < 1e-3);
    }
    let hull = Tree::built(|out| unsafe { bpa_build_hull(ground.0, out) });
    assert_eq!(hull.info().max, ground.info().max);
}

#[test]
fn a_large_field_takes_little_more_memory_than_its_heights() {
    let heights = vec![1.0; 300 * 300];
    assert!(
        Tree::height_field(&heights, 300, STEPS, 0.0).info().bytes < 2 * size_of_val(&heights[..])
    );
}

#[test]
fn a_bad_field_or_ellipsoid_is_refused() {
    let field = |heights: [f64; 4], columns, step, floor, words: &[&str]| {
        assert_not_built(
            |out| unsafe {
                bpa_build_height_field(heights.as_ptr(), columns, 2, 1.0, step, floor, out)
            },
            words,
        );
    };
    field([0.0, 0.0, f64::NAN, 0.0], 2, 1.0, 0.0, &["heights[2]", "row 1, column 0"]);
    field([0.0, -1.0, 0.0, 0.0], 2, 1.0, 0.0, &["heights[1]", "below floor"]);
    field([0.0; 4], 1, 1.0, 0.0, &["columns", "at least 2"]);
    field([0.0; 4], 2, 0.0, 0.0, &["step_y"]);
    field([0.0; 4], 2, -1.0, 0.0, &["step_y"]);
    field([0.0; 4], 2, 1.0, f64::NEG_INFINITY, &["floor"]);
    let vast = unsafe {
        bpa_build_height_field(&0.0, usize::MAX, 2, 1.0, 1.0, 0.0, &mut std::ptr::null_mut())
    };
    assert_eq!(vast, BPA_ERROR_LIMIT);
    assert_not_built(
        |out| unsafe { bpa_build_height_field(std::ptr::null(), 2, 2, 1.0, 1.0, 0.0, out) },
        &["heights"],
    );
    let ground = Tree::height_field(&[0.0; 4], 2, STEPS, 0.0);
    assert_not_built(
        |out| unsafe { bpa_deform(ground.0, &soup(&cube(1.0)), out) },
        &["not a mesh"],
    );
    assert_not_built(|out| unsafe { bpa_build_ellipsoid(1.0, -1.0, 1.0, out) }, &["y is -1"]);
}

/// The point of an ellipsoid whose normal is `normal`, in the world's axes.
fn tip(radii: DVec3, pose: &bpa_pose, normal: DVec3) -> DVec3 {
    let turn = DQuat::from_array(pose.orientation);
    turn * (radii * (radii * (turn.inverse() * normal)).normalize_or_zero())
}

#[test]
fn an_ellipsoid_set_beside_any_primitive_is_that_far_from_it() {
    /// A point of a shape, and a normal there, from a direction. Zeros in that give sides and edges.
    type Touch = fn(DVec3) -> (DVec3, DVec3);
    let shapes: [(Tree, Touch); 5] = [
        (Tree::halfspace(), |way| (way.with_z(0.0), DVec3::Z)),
        (Tree::built(|out| unsafe { bpa_build_box(0.4, 0.6, 0.8, out) }), |way| {
            (
                DVec3::select(
                    way.cmpeq(DVec3::ZERO),
                    DVec3::splat(0.1),
                    dvec3(0.2, 0.3, 0.4).copysign(way),
                ),
                way,
            )
        }),
        (Tree::built(|out| unsafe { bpa_build_capsule(0.2, 0.6, out) }), |way| {
            (way * 0.2 + DVec3::Z * if way.z == 0.0 { 0.1 } else { 0.3f64.copysign(way.z) }, way)
        }),
        (Tree::built(|out| unsafe { bpa_build_cylinder(0.3, 0.8, out) }), |way| {
            let height = if way.z == 0.0 { 0.1 } else { 0.4f64.copysign(way.z) };
            ((way.truncate().normalize_or_zero() * 0.3).extend(height), way)
        }),
        (Tree::built(|out| unsafe { bpa_build_cone(0.4, 0.8, out) }), |way| {
            let rim = (way.truncate().normalize_or_zero() * 0.4).extend(-0.4);
            (if rim.dot(way) > 0.4 * way.z { rim } else { DVec3::Z * 0.4 }, way)
        }),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for (tree, touch) in &shapes {
        for round in 0..360 {
            let radii = dvec3([0.3, 0.01, 0.0][round % 3], 0.3 + random.f64(), 0.3 + random.f64());
            let (pose, turned) = (random_pose(&mut random, 3.0), random_pose(&mut random, 1.0));
            let kept = [DVec3::ONE, dvec3(1.0, 1.0, 0.0), DVec3::X, DVec3::Z][round % 4];
            let (point, normal) = touch((DVec3::from(turned.position) * kept).normalize());
            let turn = DQuat::from_array(pose.orientation);
            let (point, normal) = (turn * point + DVec3::from(pose.position), turn * normal);
            let ellipsoid = Tree::ellipsoid(radii);
            for gap in [1.0, 1e-4, if radii.x > 0.1 { -0.05 } else { 0.1 }] {
                let position = (point + normal * gap + tip(radii, &turned, normal)).into();
                let (one, other) = (tree.at(pose), ellipsoid.at(bpa_pose { position, ..turned }));
                for (one, other, normal) in [(one, other, normal), (other, one, -normal)] {
                    let contact = one.nearest(other, BPA_SIGNED);
                    assert_near(contact.distance, gap, 1e-6);
                    assert!(radii.x < 0.1 || normal.distance(contact.normal.into()) < 1e-2);
                    assert_near(one.nearest(other, 0).distance, gap.max(0.0), 1e-6);
                    assert!(one.hits(other, gap.max(0.0) + 1e-12));
                    assert!(gap < 0.0 || !one.hits(other, gap - 1e-5));
                }
            }
        }
    }
}

#[test]
fn ellipsoids_set_face_to_face_are_that_far_apart() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..600 {
        let least = [0.3, 0.01, 0.0][round % 3];
        let [a, b] = [(); 2]
            .map(|()| dvec3(least, 0.3 + random.f64(), least + random.f64() * (round % 2) as f64));
        let (pose_a, turn_b) = (random_pose(&mut random, 3.0), random_pose(&mut random, 1.0));
        let normal = DVec3::from(turn_b.position).normalize();
        let gaps = [1.0, 1e-4, if least > 0.1 { -0.05 } else { 0.1 }];
        for gap in gaps {
            let point = DVec3::from(pose_a.position) + tip(a, &pose_a, normal);
            let position = (point + normal * gap + tip(b, &turn_b, normal)).into();
            let (one, other) = (Tree::ellipsoid(a), Tree::ellipsoid(b));
            let (one, other) = (one.at(pose_a), other.at(bpa_pose { position, ..turn_b }));
            let contact = one.nearest(other, BPA_SIGNED);
            assert_near(contact.distance, gap, 1e-6);
            assert!(least < 0.1 || point.distance(contact.point_a.into()) < 1e-3);
            assert_near(other.nearest(one, 0).distance, gap.max(0.0), 1e-6);
            assert!(one.hits(other, gap.max(0.0) + 1e-12));
            assert!(gap < 0.0 || !one.hits(other, gap - 1e-5));
        }
    }
}

#[test]
fn a_ball_about_a_cone_s_tip_is_parted_by_its_depth() {
    let cone = Tree::built(|out| unsafe { bpa_build_cone(0.05, 0.8, out) });
    let (ball, mut random) = (Tree::sphere(0.3), fastrand::Rng::with_seed(3));
    for _ in 0..2000 {
        let place = random_pose(&mut random, 0.0);
        let tip = DQuat::from_array(place.orientation) * DVec3::Z * 0.4;
        let contact = cone.at(place).nearest(ball.at(pose(tip, DQuat::IDENTITY)), BPA_SIGNED);
        let moved = tip + DVec3::from(contact.normal) * (1e-5 - contact.distance);
        assert!(!cone.at(place).hits(ball.at(pose(moved, DQuat::IDENTITY)), 0.0));
    }
}

#[test]
fn a_turned_field_fits_in_a_box_of_a_shorter_diagonal() {
    // An equilateral triangle with sides of 1, which lies across three corners of a cube.
    let field = Tree::height_field(&[0.0, 0.866, 0.0, 0.0, 0.866, 0.0], 3, [0.5, 0.001], 0.0);
    let (x, z) = (dvec3(-1.0, 1.0, 0.0).normalize(), dvec3(-1.0, -1.0, 2.0).normalize());
    let turn = DQuat::from_mat3(&glam::DMat3::from_cols(x, z.cross(x), z));
    let place = pose(dvec3(1.0, -1.0, -1.0) * 0.125f64.sqrt(), turn);
    assert!(field.at(place).hits(Tree::mesh(&cube(0.72)).at(ORIGIN), 0.0));
}

#[test]
fn a_tiny_group_is_hit_within_a_margin() {
    let (point, mut random) = (Tree::sphere(0.0), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let places = [(); 2].map(|()| random_pose(&mut random, 4e-23));
        let group = Tree::group(&places.map(|place| (&point, place)));
        let margin = 1.01 * DVec3::from(places[0].position).length();
        assert!(group.at(ORIGIN).hits(point.at(ORIGIN), margin));
    }
}

#[test]
fn a_tiny_ellipsoid_is_as_far_from_a_mesh_as_a_large_one() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let radii = DVec3::from([(); 3].map(|()| 0.1 + 0.3 * random.f64()));
        let turns = [(); 2].map(|()| random_pose(&mut random, 0.0));
        let distance = |scale: f64| {
            let (ellipsoid, block) = (Tree::ellipsoid(radii * scale), Tree::mesh(&cube(scale)));
            let there = bpa_pose { position: [1.5 * scale, 0.0, 0.0], ..turns[1] };
            ellipsoid.at(turns[0]).nearest(block.at(there), 0).distance / scale
        };
        assert_near(distance(10f64.powf(-40.0 - 20.0 * random.f64())), distance(1.0), 2e-6);
    }
}
