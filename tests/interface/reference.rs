//! Seeded properties against the C++ harness's brute force.

use glam::DVec3;

use crate::brute_force::{Shape, distance};
use crate::library::*;
use crate::meshes::*;

struct Body {
    shape: Shape,
    tree: Tree,
    diagonal: f64,
}

impl Body {
    fn new(triangles: Vec<Triangle>, solid: bool) -> Self {
        let flags = if solid { 0 } else { BPA_MESH_SURFACE };
        let tree = Tree::new(&bpa_mesh { flags, ..soup(&triangles) });
        let bound = |pick| triangles.concat().into_iter().reduce(pick).unwrap();
        let diagonal = bound(DVec3::max as fn(_, _) -> _).distance(bound(DVec3::min));
        Self { shape: Shape::mesh(triangles, solid), tree, diagonal }
    }
}

/// Returns whether the bodies hit.
fn check(a: &Body, b: &Body, random: &mut fastrand::Rng, reach: f64) -> bool {
    println!("seed {}", random.get_seed());
    let [pose_a, pose_b] = [(); 2].map(|()| random_pose(random, reach));
    let truth = distance([(&a.shape, pose_a), (&b.shape, pose_b)]);
    let (tolerance, noise) = (1e-6 * a.diagonal.min(b.diagonal), 1e-12);
    let (a, b) = (a.tree.at(pose_a), b.tree.at(pose_b));
    for (a, b) in [(a, b), (b, a)] {
        assert_near(a.nearest(b, 0).distance, truth, tolerance);
        assert!(a.hits(b, truth + noise));
        assert!(truth <= tolerance + noise || !a.hits(b, truth - tolerance - noise));
    }
    truth < noise
}

#[test]
fn soups_of_every_size() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut loose = |count| {
        let mut point = |reach| DVec3::from(random_pose(&mut random, reach).position);
        let triangle = |_| moved(&[[point(0.2), point(0.2), point(0.2)]], point(0.5))[0];
        Body::new((0..count).map(triangle).collect(), false)
    };
    let pairs: Vec<_> = (1..=100).map(|count| (loose(count), loose(101 - count))).collect();
    let hits =
        pairs.iter().cycle().take(1000).filter(|(a, b)| check(a, b, &mut random, 0.7)).count();
    assert!((100..900).contains(&hits), "{hits} hits");
}

#[test]
fn solids() {
    let mut random = fastrand::Rng::with_seed(2);
    let hollow = [cube(1.5), inside_out(&cube(0.8))].concat();
    let bodies =
        [torus(0.6, 0.3, 12), ball(0.8, 5), hollow, cube(0.1)].map(|mesh| Body::new(mesh, true));
    let hits =
        (0..1000).filter(|i| check(&bodies[i % 4], &bodies[i / 4 % 4], &mut random, 0.9)).count();
    assert!((100..900).contains(&hits), "{hits} hits");
}
