//! Convex and nearly convex meshes, and hulls. The oracle is the brute force over their triangles.

use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};

use crate::brute_force::{Kind, Shape, distance};
use crate::library::*;
use crate::meshes::*;

struct Body {
    shape: Shape,
    tree: Tree,
    diagonal: f64,
}

impl Body {
    fn mesh(triangles: Vec<Triangle>) -> Self {
        let tree = Tree::mesh(&triangles);
        let info = tree.info();
        let diagonal = DVec3::from(info.min).distance(info.max.into());
        Self { shape: Shape::mesh(triangles, true), tree, diagonal }
    }

    fn primitive(kind: Kind, half: DVec3) -> Self {
        let DVec3 { x, y, z } = 2.0 * half;
        let tree = Tree::built(|out| unsafe {
            match kind {
                Kind::Cylinder => bpa_build_cylinder(half.x, z, out),
                Kind::Cone => bpa_build_cone(half.x, z, out),
                Kind::HalfSpace => bpa_build_halfspace(out),
                _ => bpa_build_box(x, y, z, out),
            }
        });
        let shape = Shape { kind, half, triangles: Vec::new(), is_solid: true };
        Self { shape, tree, diagonal: 2.0 * half.length() }
    }

    /// How far `point` is from the triangle `part`. A primitive has one part.
    fn miss(&self, pose: bpa_pose, part: u32, point: [f64; 3]) -> f64 {
        let speck = Shape::mesh(vec![[point.into(); 3]], false);
        let part = match self.shape.kind {
            Kind::Mesh => Shape::mesh(vec![self.shape.triangles[part as usize]], false),
            _ => self.shape.clone(),
        };
        distance([(&part, pose), (&speck, ORIGIN)])
    }
}

fn direction(random: &mut Rng) -> DVec3 {
    DVec3::from(random_pose(random, 1.0).position).normalize()
}

fn shifted(pose: bpa_pose, by: DVec3) -> bpa_pose {
    bpa_pose { position: (DVec3::from(pose.position) + by).into(), ..pose }
}

fn placed(pose: bpa_pose, point: DVec3) -> DVec3 {
    DQuat::from_array(pose.orientation) * point + DVec3::from(pose.position)
}

/// A ball whose seam and poles are closed exactly.
fn globe(rings: usize) -> Vec<Triangle> {
    mapped(&ball(0.5, rings), |vertex| (vertex * 2f64.powi(40)).round() / 2f64.powi(40) + 0.0)
}

/// A unit cube whose top is drawn down to a point at its middle.
fn dented_cube(dent: f64) -> Vec<Triangle> {
    let middle = dvec3(0.0, 0.0, 0.5);
    mapped(&divided_cube(1.0, 2), |at| if at == middle { at - DVec3::Z * dent } else { at })
}

/// Each vertex is moved by up to `share` of its distance from the origin.
fn roughened(triangles: &[Triangle], share: f64) -> Vec<Triangle> {
    mapped(triangles, |at| at * (1.0 + share * (at.dot(dvec3(917.0, 533.0, 1291.0))).sin()))
}

fn convex_meshes() -> Vec<Vec<Triangle>> {
    let turn = DQuat::from_scaled_axis(dvec3(0.3, 0.7, 1.1));
    vec![
        tetrahedron(),
        cube(0.7),
        inside_out(&mapped(&globe(4), |at| turn * (at * dvec3(0.02, 0.3, 2.0)))),
        mapped(&divided_cube(0.6, 2), |at| (turn * at).as_vec3().as_dvec3()),
        mapped(&globe(4), |at| at * 1e-3 + 0.2),
    ]
}

fn bodies() -> Vec<Body> {
    let rough = [1e-6, 1e-3].map(|share| roughened(&divided_cube(0.6, 3), share));
    let meshes = convex_meshes().into_iter().chain(rough).chain([dented_cube(5e-3), ball(0.5, 4)]);
    let primitives = [Kind::Box, Kind::Cylinder, Kind::Cone, Kind::HalfSpace]
        .map(|kind| Body::primitive(kind, dvec3(0.2, 0.2, 0.4)));
    meshes.map(Body::mesh).chain(primitives).collect()
}

/// The bytes that a mesh has beyond those of the same triangles as a surface.
fn extra_bytes(triangles: &[Triangle]) -> usize {
    let surface = Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(triangles) });
    Tree::mesh(triangles).info().bytes - surface.info().bytes
}

#[test]
fn only_convex_meshes_pay_for_a_hull() {
    /// Between what a tetrahedron's hull takes, about 700 bytes, and a cavity's records, about 200.
    const HULL_BYTES: usize = 500;
    for (case, body) in bodies().iter().filter(|body| body.shape.kind == Kind::Mesh).enumerate() {
        assert!(extra_bytes(&body.shape.triangles) > HULL_BYTES, "case {case}");
    }
    let hollow = [cube(1.0), inside_out(&cube(0.1))].concat();
    for concave in [torus(0.6, 0.3, 12), dented_cube(0.1), hollow] {
        assert!(extra_bytes(&concave) < HULL_BYTES);
    }
}

#[test]
fn answers_are_those_of_the_triangles_at_any_gap() {
    let (bodies, mut random) = (bodies(), Rng::with_seed(1));
    let meshes = bodies.iter().filter(|body| body.shape.kind == Kind::Mesh);
    let pairs = meshes.flat_map(|a| bodies.iter().map(move |b| (a, b)));
    for (case, (a, b)) in pairs.cycle().take(350).enumerate() {
        let smaller = if b.shape.kind == Kind::HalfSpace { a.diagonal } else { b.diagonal };
        let size = a.diagonal.min(smaller);
        let (tolerance, noise) = (1e-6 * size, 1e-8 * size);
        let pose_a = random_pose(&mut random, 1.0);
        let far = shifted(random_pose(&mut random, 1.0), direction(&mut random) * 6.0);
        let apart = a.tree.at(pose_a).nearest(b.tree.at(far), BPA_SIGNED);
        let gap = size * [0.3, 1e-3, 3e-6, -3e-6, -1e-3, -0.1][random.usize(..6)];
        let pose_b = shifted(far, DVec3::from(apart.normal) * (gap - apart.distance));
        let truth = |pose_b| distance([(&a.shape, pose_a), (&b.shape, pose_b)]);
        let wanted = truth(pose_b);
        assert!((wanted - gap.max(0.0)).abs() <= 2.0 * tolerance || gap < 0.0, "case {case}");
        let (first, second) = (a.tree.at(pose_a), b.tree.at(pose_b));
        for (first, second) in [(first, second), (second, first)] {
            assert_near(first.nearest(second, 0).distance, wanted, tolerance);
            assert!(first.hits(second, wanted + noise), "case {case}");
            let is_clear = |margin| margin < 0.0 || !first.hits(second, margin);
            assert!(is_clear(wanted - tolerance - noise), "case {case}");
        }
        let signed = first.nearest(second, BPA_SIGNED);
        assert!(a.miss(pose_a, signed.part_a, signed.point_a) <= tolerance, "case {case}");
        // A depth that is less than a dent is that of any concave pair, which promises one point.
        let is_shallow = gap < 0.0 && gap > -0.01 * size;
        let is_on_b = b.miss(pose_b, signed.part_b, signed.point_b) <= tolerance;
        assert!(is_on_b || is_shallow, "case {case}");
        if wanted < noise {
            let way_out = DVec3::from(signed.normal) * (2.0 * tolerance - signed.distance);
            assert!(truth(shifted(pose_b, way_out)) > noise, "case {case}");
            assert!(signed.distance >= 1.1 * gap - tolerance, "case {case}");
        } else {
            assert_near(signed.distance, wanted, tolerance);
        }
    }
}

#[test]
fn no_dent_is_filled() {
    let spike = mapped(&tetrahedron(), |at| {
        DQuat::from_rotation_arc(DVec3::ONE.normalize(), DVec3::Z) * at * 0.2
    });
    let probes = [Tree::mesh(&spike), Tree::sphere(0.0)];
    for dent in [1e-8, 1e-7, 1e-6, 3e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1] {
        let block = Tree::mesh(&dented_cube(dent));
        for (probe, tolerance) in probes.iter().zip([4e-7, 1e-13]) {
            let above = |height: f64| probe.at(at(0.0, 0.0, 0.5 - dent + height));
            let (block, height) = (block.at(ORIGIN), 0.5 * dent);
            // The steepest faces of the dent rise by `dent` in 0.5 along both axes.
            let gap = height / (1.0 + 8.0 * dent * dent).sqrt();
            assert!(gap <= tolerance || !block.hits(above(height), 0.0), "dent {dent}");
            assert_near(block.nearest(above(height), 0).distance, gap, tolerance);
            assert_near(block.nearest(above(height), BPA_SIGNED).distance, gap, tolerance);
            assert!(block.hits(above(-1e-12), 0.0), "dent {dent}");
        }
    }
}

#[test]
fn a_surface_is_hollow_and_a_deformed_mesh_is_judged_anew() {
    let speck = Tree::mesh(&cube(0.01));
    let holds = |tree: &Tree| tree.at(ORIGIN).hits(speck.at(at(0.0, 0.0, 0.45)), 0.0);
    let deformed = |tree: &Tree, dent| {
        Tree::built(|out| unsafe { bpa_deform(tree.0, &soup(&dented_cube(dent)), out) })
    };
    assert!(!holds(&Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(&cube(1.0)) })));
    let whole = Tree::mesh(&dented_cube(0.0));
    let dented = deformed(&whole, 0.2);
    assert!(holds(&whole) && !holds(&dented) && holds(&deformed(&dented, -0.1)));
}

/// The least overlap along the normals of both bodies' faces and of each pair of their edges.
fn least_overlap(a: &[Triangle], b: &[Triangle]) -> f64 {
    let edges = |mesh: &[Triangle]| -> Vec<DVec3> {
        mesh.iter()
            .flat_map(|&[p, q, r]| [q - p, r - q, p - r])
            .filter(|edge| edge.to_array() > [0.0; 3])
            .collect()
    };
    let corners = |mesh: &[Triangle]| {
        let mut corners = mesh.concat();
        corners.sort_by(|p, q| p.to_array().partial_cmp(&q.to_array()).unwrap());
        corners.dedup();
        corners
    };
    let (edges_a, edges_b, corners_a, corners_b) = (edges(a), edges(b), corners(a), corners(b));
    let of_faces = a.iter().chain(b).map(|&[p, q, r]| (q - p).cross(r - p));
    let of_edges = edges_a.iter().flat_map(|one| edges_b.iter().map(|&other| one.cross(other)));
    let top =
        |corners: &[DVec3], axis| corners.iter().map(|at| at.dot(axis)).fold(f64::MIN, f64::max);
    let axes =
        of_faces.chain(of_edges).filter_map(DVec3::try_normalize).flat_map(|axis| [axis, -axis]);
    axes.map(|axis| top(&corners_a, axis) + top(&corners_b, -axis)).fold(f64::MAX, f64::min)
}

#[test]
fn depth_is_the_least_of_all_separating_axes() {
    let mut random = Rng::with_seed(2);
    let bodies: Vec<_> = convex_meshes().into_iter().chain([globe(7)]).map(Body::mesh).collect();
    let mut hits = 0;
    for case in 0..216 {
        let (a, b) = (&bodies[case % 6], &bodies[case / 6 % 6]);
        let reach = [0.3, 0.1, 1e-3][case / 36 % 3];
        let [pose_a, pose_b] = [(); 2].map(|()| random_pose(&mut random, reach));
        let [at_a, at_b] = [(a, pose_a), (b, pose_b)]
            .map(|(body, pose)| mapped(&body.shape.triangles, |at| placed(pose, at)));
        let wanted = least_overlap(&at_a, &at_b);
        if wanted > 0.0 {
            // As a link's shape, the first is in a group of one.
            let link = Tree::group(&[(&a.tree, pose_a)]);
            let found = link.at(ORIGIN).nearest(b.tree.at(pose_b), BPA_SIGNED);
            // The oracle fills the dents that f32 left in one of them.
            let dents = if case % 6 == 3 || case / 6 % 6 == 3 { 1e-7 } else { 0.0 };
            assert_near(-found.distance, wanted, 1e-6 * a.diagonal.min(b.diagonal) + dents);
            hits += 1;
        }
    }
    assert!(hits > 100, "{hits} hits");
}

/// Too many faces nearly tie for EPA to hold them all.
#[test]
fn a_point_near_the_middle_of_a_fine_ball_leaves_by_the_nearest_face() {
    let (mut random, speck) = (Rng::with_seed(4), Tree::sphere(0.1));
    let triangles = mapped(&globe(16), |at| at * dvec3(1.0, 1.001, 1.002));
    let fine = Tree::mesh(&triangles);
    for _ in 0..10 {
        let centre = direction(&mut random) * 1e-3;
        let depth =
            |&[p, q, r]: &Triangle| Some((q - p).cross(r - p).try_normalize()?.dot(p - centre));
        let wanted = triangles.iter().filter_map(depth).fold(f64::MAX, f64::min) + 0.1;
        let found = fine.at(ORIGIN).nearest(speck.at(pose(centre, DQuat::IDENTITY)), BPA_SIGNED);
        assert_near(-found.distance, wanted, 3e-7);
    }
}

fn hull(tree: &Tree) -> Tree {
    Tree::built(|out| unsafe { bpa_build_hull(tree.0, out) })
}

#[test]
fn a_hull_holds_its_points_and_reaches_no_farther() {
    let (mut random, speck, floor) = (Rng::with_seed(3), Tree::sphere(0.0), Tree::halfspace());
    let turn = DQuat::from_scaled_axis(dvec3(0.3, 0.7, 1.1));
    let mut some = |count| -> Vec<_> { (0..count).map(|_| direction(&mut random)).collect() };
    let lattice: Vec<_> =
        (0..216).map(|i| DVec3::from([i % 6, i / 6 % 6, i / 36].map(f64::from))).collect();
    let changed = |points: &[DVec3], map: &dyn Fn(DVec3) -> DVec3| -> Vec<_> {
        points.iter().map(|&point| map(point)).collect()
    };
    let sets = [
        some(1),
        some(2),
        some(3),
        some(1500),
        changed(&some(300), &|at| at * at.x * 1e-9),
        changed(&some(300), &|at| at + 1e6),
        changed(&some(400), &|at| at.with_z(0.0).normalize().with_z(at.z.signum() * 30.0)),
        changed(&lattice, &|at| turn * at),
        changed(&lattice, &|at| at.with_y(2.0)),
        changed(&lattice, &|at| turn * at.with_y(2.0)),
        changed(&lattice, &|at| DVec3::splat(at.x)),
        lattice,
    ];
    for (case, points) in sets.iter().enumerate() {
        let hull = hull(&Tree::cloud(&cloud(points, 0.0, BPA_CLOUD_SPHERES)));
        let reach = points.iter().map(|at| at.abs().max_element()).fold(0.0, f64::max);
        for &point in points.iter().take(300) {
            let between = point.midpoint(points[random.usize(..points.len())]);
            for at in [point, between] {
                assert!(hull.at(ORIGIN).hits(speck.at(pose(at, turn)), 0.0), "case {case}");
            }
            let up = direction(&mut random);
            let below = pose(up * -4.0 * reach, DQuat::from_rotation_arc(DVec3::Z, up));
            let up = DQuat::from_array(below.orientation) * DVec3::Z;
            let heights = points.iter().map(|&at| (at - DVec3::from(below.position)).dot(up));
            let found = hull.at(ORIGIN).nearest(floor.at(below), 0).distance;
            assert_near(
                found,
                heights.fold(f64::MAX, f64::min),
                1e-12 * reach
                    + 1e-7 * DVec3::from(hull.info().min).distance(hull.info().max.into()),
            );
        }
    }
}

#[test]
fn a_hull_fills_a_ring_and_spans_a_group() {
    let (ring, speck) = (Tree::mesh(&torus(0.6, 0.3, 12)), Tree::sphere(0.01));
    assert!(!ring.at(ORIGIN).hits(speck.at(ORIGIN), 0.0));
    assert_near(
        hull(&ring).at(ORIGIN).nearest(speck.at(ORIGIN), BPA_SIGNED).distance,
        -0.01 - 0.3 * 60f64.to_radians().sin(),
        1e-8,
    );
    let (block, tip) =
        (Tree::mesh(&cube(1.0)), Tree::cloud(&cloud(&[DVec3::X], 0.5, BPA_CLOUD_CUBES)));
    let house = hull(&Tree::group(&[(&block, at(0.0, 0.0, 2.0)), (&tip, at(-1.0, 0.0, 5.0))]));
    let info = house.info();
    assert_eq!(
        (info.parts, info.solid_shells, info.min, info.max),
        (14, 1, [-0.5, -0.5, 1.5], [0.5, 0.5, 5.0])
    );
}

#[test]
fn a_hull_of_a_primitive_or_of_nothing_is_an_error() {
    let group = Tree::group(&[(&Tree::mesh(&cube(1.0)), ORIGIN), (&Tree::halfspace(), ORIGIN)]);
    let (ball, empty) = (Tree::sphere(1.0), Tree::cloud(&cloud(&[], 0.0, BPA_CLOUD_SPHERES)));
    let null = std::ptr::null_mut();
    for (tree, cause) in
        [(group.0, "shape 1"), (ball.0, "primitive"), (empty.0, "empty"), (null, "NULL")]
    {
        let mut out = ball.0;
        assert_eq!(unsafe { bpa_build_hull(tree, &mut out) }, BPA_ERROR_ARGUMENT);
        assert!(out.is_null() && last_error().contains(cause), "{}", last_error());
    }
}
