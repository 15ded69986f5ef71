//! Pair queries against the C++ brute force. A sphere is a grown point, and a capsule a grown segment.

use super::brute_force::{self, Kind, Shape};
use super::draw::Draw;
use super::library::*;
use super::meshes::*;
use glam::{DQuat, DVec3};

/// The brute force's own rounding.
const NOISE: f64 = 1e-12;
const SWEEP_TOLERANCE: f64 = 1e-4;

/// A shape, the radius that it is grown by, and its place in its body.
type Piece = (Shape, f64, DVec3);

struct Body {
    tree: Tree,
    pieces: Vec<Piece>,
    ends: [(DVec3, DQuat); 2],
}

fn point(draw: &mut Draw) -> DVec3 {
    DVec3::new(draw.tame(), draw.tame(), draw.tame())
}

fn shape(draw: &mut Draw, may_be_unbounded: bool) -> (Tree, Vec<Piece>) {
    let (kind, count, size) = (draw.below(15), 1 + draw.below(24), point(draw).abs());
    let corners = draw.list(if kind < 2 { 3 * count } else { count.max(4) }, point);
    let (radius, half) = (size.x / 4.0, DVec3::Z * size.z / 2.0);
    let mesh =
        |triangles, is_solid, radius| vec![(Shape::mesh(triangles, is_solid), radius, DVec3::ZERO)];
    let primitive =
        |kind, half, centre| (Shape { kind, half, ..Shape::mesh(vec![], false) }, 0.0, centre);
    // The brute force takes no flat cylinders or cones.
    let round = DVec3::new(radius, radius, half.z) + 0.01;
    match kind {
        0 | 1 => {
            let triangles = corners.as_chunks().0;
            (
                Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(triangles) }),
                mesh(triangles.to_vec(), false, 0.0),
            )
        }
        2 | 3 => {
            let shape = if kind == 2 { tetrahedron() } else { divided_cube(1.0, 2) };
            let triangles = mapped(&shape, |corner| corners[0] + corner * (size + 0.01));
            (Tree::mesh(&triangles), mesh(triangles, true, 0.0))
        }
        4 => {
            let tree = Tree::built(|out| unsafe { bpa_build_box(size.x, size.y, size.z, out) });
            (tree, mesh(mapped(&cube(1.0), |corner| corner * size), size.min_element() > 0.0, 0.0))
        }
        5 => {
            let tree = Tree::built(|out| unsafe { bpa_build_capsule(radius, size.z, out) });
            (tree, mesh(vec![[-half, half, half]], false, radius))
        }
        6 => (Tree::sphere(radius), mesh(vec![[DVec3::ZERO; 3]], false, radius)),
        7 => {
            let tree =
                Tree::built(|out| unsafe { bpa_build_cylinder(round.x, 2.0 * round.z, out) });
            (tree, vec![primitive(Kind::Cylinder, round, DVec3::ZERO)])
        }
        8 => {
            let tree = Tree::built(|out| unsafe { bpa_build_cone(round.x, 2.0 * round.z, out) });
            (tree, vec![primitive(Kind::Cone, round, DVec3::ZERO)])
        }
        9 => {
            let cubes = corners[..4]
                .iter()
                .map(|&centre| primitive(Kind::Box, DVec3::splat(round.x), centre));
            (Tree::cloud(&cloud(&corners[..4], round.x, BPA_CLOUD_CUBES)), cubes.collect())
        }
        10 if may_be_unbounded => {
            (Tree::halfspace(), vec![primitive(Kind::HalfSpace, DVec3::ZERO, DVec3::ZERO)])
        }
        11 if !draw.0.is_empty() => {
            let [(first, mut pieces), (second, more)] =
                [(); 2].map(|()| shape(draw, may_be_unbounded));
            pieces.extend(
                more.into_iter().map(|(shape, radius, place)| (shape, radius, place + corners[0])),
            );
            (Tree::group(&[(&first, ORIGIN), (&second, pose(corners[0], DQuat::IDENTITY))]), pieces)
        }
        12 => {
            (Tree::ellipsoid(size / 2.0), vec![primitive(Kind::Ellipsoid, size / 2.0, DVec3::ZERO)])
        }
        13 => {
            let columns = 2 + count % 3;
            let heights = draw.list(columns * (2 + count % 4), |draw| draw.tame().abs());
            let steps = [size.x / 2.0 + 0.01, size.y / 2.0 + 0.01];
            let triangles = terrain(&heights, columns, steps, -0.01);
            (Tree::height_field(&heights, columns, steps, -0.01), mesh(triangles, true, 0.0))
        }
        _ => {
            let tree = Tree::cloud(&cloud(&corners, radius, BPA_CLOUD_SPHERES));
            (tree, mesh(corners.iter().map(|&centre| [centre; 3]).collect(), false, radius))
        }
    }
}

impl Body {
    fn new(draw: &mut Draw, may_be_unbounded: bool) -> Self {
        let (tree, pieces) = shape(draw, may_be_unbounded);
        let ends = [(); 2].map(|()| {
            let pose = draw.pose(Draw::tame);
            let turn = glam::DVec4::from(pose.orientation).normalize_or(glam::DVec4::W);
            (pose.position.into(), DQuat::from_vec4(turn))
        });
        Self { tree, pieces, ends }
    }

    fn turn(&self) -> DQuat {
        let turn = self.ends[0].1.inverse() * self.ends[1].1;
        if turn.w < 0.0 { -turn } else { turn }
    }

    fn pose(&self, time: f64) -> bpa_pose {
        let ([(from, start), (to, _)], turn) = (self.ends, self.turn());
        let angle = 2.0 * turn.xyz().length().atan2(turn.w);
        let turned = DQuat::from_axis_angle(turn.xyz().normalize_or(DVec3::X), angle * time);
        pose(from + (to - from) * time, start * turned)
    }

    fn diagonal(&self) -> f64 {
        if self.pieces.iter().any(|(shape, ..)| shape.kind == Kind::HalfSpace) {
            return UNLIMITED;
        }
        let info = self.tree.info();
        DVec3::from(info.max).distance(info.min.into())
    }
}

fn true_distance(bodies: &[Body; 2], time: f64) -> f64 {
    let [ones, others] = bodies.each_ref().map(|body| {
        let whole = body.pose(time);
        let turn = DQuat::from_array(whole.orientation);
        body.pieces.iter().map(move |(shape, radius, place)| {
            (shape, *radius, pose(turn * *place + DVec3::from(whole.position), turn))
        })
    });
    let pairs = ones.flat_map(|one| others.clone().map(move |other| (one, other)));
    let gaps = pairs.map(|(a, b)| brute_force::distance([(a.0, a.2), (b.0, b.2)]) - a.1 - b.1);
    gaps.fold(UNLIMITED, f64::min).max(0.0)
}

pub fn run(bytes: &[u8]) {
    let mut draw = Draw(bytes);
    let bodies = [true, false].map(|may_be_unbounded| Body::new(&mut draw, may_be_unbounded));
    let tolerance = 1e-6 * bodies[0].diagonal().min(bodies[1].diagonal()) + NOISE;
    let truth = true_distance(&bodies, 0.0);
    let [a, b] = bodies.each_ref().map(|body| body.tree.at(body.pose(0.0)));
    for (a, b) in [(a, b), (b, a)] {
        assert!(a.hits(b, truth + NOISE), "a missed hit at {truth}");
        assert!(!a.contacts(b, truth + NOISE).is_empty(), "no contact at {truth}");
        assert!(truth <= tolerance || !a.hits(b, truth - tolerance), "a false hit at {truth}");
        assert_near(a.nearest(b, 0).distance, truth, tolerance);
    }
    // Half a turn has two shorter ways.
    if bodies.iter().all(|body| body.turn().w > 1e-3) {
        check_sweep(&bodies, tolerance);
    }
}

fn check_sweep(bodies: &[Body; 2], tolerance: f64) {
    let [(a, from_a, to_a), (b, from_b, to_b)] =
        bodies.each_ref().map(|body| (body.tree.0, body.pose(0.0), body.pose(1.0)));
    // With a margin, a missed hit shows as a distance that is too small.
    let (margin, mut time) = (0.01, f64::NAN);
    let sweep = |time| unsafe {
        bpa_sweep(a, &from_a, &to_a, b, &from_b, &to_b, margin, SWEEP_TOLERANCE, time)
    };
    let (status, untimed) = (sweep(&mut time), sweep(std::ptr::null_mut()));
    if status == BPA_HIT {
        let gap = true_distance(bodies, time);
        assert!(gap <= margin + SWEEP_TOLERANCE + tolerance, "a false hit: {gap} apart at {time}");
    }
    assert!(status >= BPA_CLEAR || status == BPA_ERROR_LIMIT, "{}", last_error());
    let proved = if status == BPA_CLEAR || untimed == BPA_CLEAR { 1.0 } else { time };
    for step in (0..=8).filter(|_| proved > 0.0) {
        let time = proved * f64::from(step) / 8.0;
        let gap = true_distance(bodies, time);
        assert!(gap >= margin - NOISE, "a missed hit: {gap} apart at {time}");
    }
}
