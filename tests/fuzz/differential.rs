//! Pair queries against the C++ brute force. It knows only triangles, so a sphere is a grown point,
//! a capsule a grown segment and a box a solid mesh.

use super::draw::Draw;
use super::library::*;
use super::meshes::*;
use glam::{DQuat, DVec3};

/// The brute force's own rounding.
const NOISE: f64 = 1e-12;
const SWEEP_TOLERANCE: f64 = 1e-4;

#[repr(C)]
struct ReferenceMesh(*const Triangle, usize, bpa_pose, bool);

unsafe extern "C" {
    fn reference_mesh_distance(a: &ReferenceMesh, b: &ReferenceMesh) -> f64;
}

struct Body {
    tree: Tree,
    triangles: Vec<Triangle>,
    is_solid: bool,
    radius: f64,
    ends: [(DVec3, DQuat); 2],
}

impl Body {
    fn new(draw: &mut Draw) -> Self {
        let point = |draw: &mut Draw| DVec3::new(draw.tame(), draw.tame(), draw.tame());
        let (kind, count, size) = (draw.below(8), 1 + draw.below(24), point(draw).abs());
        let corners = draw.list(if kind < 2 { 3 * count } else { count.max(4) }, point);
        let (radius, half) = (size.x / 4.0, DVec3::Z * size.z / 2.0);
        let cuboid = |size| mapped(&cube(1.0), |corner| corner * size);
        let surface =
            |triangles| Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(triangles) });
        let (tree, triangles, is_solid, radius) = match kind {
            0 | 1 => {
                let triangles = corners.as_chunks().0;
                (surface(triangles), triangles.to_vec(), false, 0.0)
            }
            2 | 3 => {
                let shape = if kind == 2 { tetrahedron() } else { divided_cube(1.0, 2) };
                let triangles = mapped(&shape, |corner| corners[0] + corner * (size + 0.01));
                (Tree::mesh(&triangles), triangles, true, 0.0)
            }
            4 => {
                let tree = Tree::built(|out| unsafe { bpa_build_box(size.x, size.y, size.z, out) });
                (tree, cuboid(size), size.min_element() > 0.0, 0.0)
            }
            5 => {
                let tree = Tree::built(|out| unsafe { bpa_build_capsule(radius, size.z, out) });
                (tree, vec![[-half, half, half]], false, radius)
            }
            6 => (Tree::sphere(radius), vec![[DVec3::ZERO; 3]], false, radius),
            _ => {
                let tree = Tree::cloud(&cloud(&corners, radius, BPA_CLOUD_SPHERES));
                (tree, corners.iter().map(|&centre| [centre; 3]).collect(), false, radius)
            }
        };
        let ends = [(); 2].map(|()| {
            let pose = draw.pose(Draw::tame);
            let turn = glam::DVec4::from(pose.orientation).normalize_or(glam::DVec4::W);
            (pose.position.into(), DQuat::from_vec4(turn))
        });
        Self { tree, triangles, is_solid, radius, ends }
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
        let info = self.tree.info();
        DVec3::from(info.max).distance(info.min.into())
    }
}

fn true_distance(bodies: &[Body; 2], time: f64) -> f64 {
    let [a, b] = bodies.each_ref().map(|body| {
        ReferenceMesh(body.triangles.as_ptr(), body.triangles.len(), body.pose(time), body.is_solid)
    });
    (unsafe { reference_mesh_distance(&a, &b) } - bodies[0].radius - bodies[1].radius).max(0.0)
}

pub fn run(bytes: &[u8]) {
    let mut draw = Draw(bytes);
    let bodies = [(); 2].map(|()| Body::new(&mut draw));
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
