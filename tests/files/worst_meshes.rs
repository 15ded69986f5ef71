//! Meshes that defeat splitting, welding or single precision. At this size, work that grew with the
//! square of the count would not finish.

use crate::library::*;
use crate::loading::gap;
use crate::memory::capped;
use crate::meshes::*;
use glam::{DVec3, dvec3};

const COUNT: usize = 200_000;

fn build(triangles: &[Triangle]) -> Tree {
    let tree = capped(1800 * COUNT, || Tree::mesh(triangles)).0;
    let info = tree.info();
    assert!(
        info.parts == triangles.len() && info.depth <= 8 && info.bytes <= 400 * COUNT,
        "{info:?}"
    );
    tree
}

fn directions() -> impl Iterator<Item = DVec3> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..COUNT).map(move |_| DVec3::from(random_pose(&mut random, 1.0).position).normalize())
}

#[test]
fn all_triangles_equal() {
    for triangle in [[DVec3::ZERO, DVec3::X, DVec3::Y], [DVec3::ZERO; 3]] {
        let tree = build(&vec![triangle; COUNT]);
        assert_near(gap(&tree, [0.0, 0.0, 0.5]), 0.5, 1e-6);
        assert!(tree.at(ORIGIN).hits(tree.at(ORIGIN), 0.0));
        assert!(!tree.at(ORIGIN).hits(tree.at(at(0.0, 0.0, 0.01)), 0.0));
    }
}

#[test]
fn all_shells_equal() {
    let tree = build(&cube(1.0).repeat(COUNT / 12));
    assert_eq!(gap(&tree, [0.1, 0.2, 0.3]), 0.0);
    assert_near(gap(&tree, [0.1, 0.2, 1.0]), 0.5, 1e-6);
}

#[test]
fn all_through_one_point() {
    let upper = |way: DVec3| way.with_z(way.z.abs());
    let sharing_a_corner = |way| [DVec3::ZERO, upper(way), upper(way.any_orthonormal_vector())];
    let tree = build(&directions().map(sharing_a_corner).collect::<Vec<_>>());
    assert_near(gap(&tree, [0.0, 0.0, -0.5]), 0.5, 1e-6);

    let crossing = |way: DVec3| [-way, way, way.any_orthonormal_vector()];
    let tree = build(&directions().map(crossing).collect::<Vec<_>>());
    let contacts = tree.at(ORIGIN).contacts(Tree::sphere(1e-9).at(ORIGIN), 0.0);
    assert_eq!(contacts.len(), COUNT);
}

#[test]
fn all_on_one_edge() {
    let page = |way: DVec3| [DVec3::ZERO, DVec3::Z, dvec3(way.x.abs(), way.y, 0.5)];
    let tree = build(&directions().map(page).collect::<Vec<_>>());
    assert_near(gap(&tree, [-0.5, 0.0, 0.5]), 0.5, 1e-6);
}

#[test]
fn sizes_over_twelve_orders_of_magnitude() {
    let size = |index: usize| 1e-6 * 1e12f64.powf(index as f64 / COUNT as f64);
    let plate = |index| [DVec3::X, DVec3::X + DVec3::Y, DVec3::ONE].map(|at| at * size(index));
    let tree = build(&(0..COUNT).map(plate).collect::<Vec<_>>());
    let point = Tree::sphere(0.0);
    for index in (0..COUNT).step_by(997) {
        let on_plate = point.at(at(size(index), 0.7 * size(index), 0.2 * size(index)));
        let contacts = tree.at(ORIGIN).contacts(on_plate, 0.0);
        assert!(contacts.iter().any(|contact| contact.part_a as usize == index), "{index}");
    }
    assert_near(gap(&tree, [0.0; 3]), 1e-6, 1e-8);
}

#[test]
fn shells_nested_like_an_onion() {
    let layers = COUNT / 12;
    let tree = build(&(1..=layers).flat_map(|layer| cube(layer as f64)).collect::<Vec<_>>());
    assert_eq!(gap(&tree, [0.1, 0.2, 0.3]), 0.0);
    assert_near(gap(&tree, [0.0, 0.0, layers as f64 / 2.0 + 1.0]), 1.0, 1e-6);
}

/// Copies of `part` at many sizes and places, which all hold the origin. Every other is inside out.
fn overlapping(part: &[Triangle]) -> Vec<Triangle> {
    let copies = directions().take(COUNT / part.len()).enumerate().map(|(index, way)| {
        let size = (1.0 + 0.3 * way.x * way.y) * [1.0, -1.0][index % 2];
        mapped(part, |at| at * size + way * 0.3)
    });
    copies.flatten().collect()
}

#[test]
fn cubes_of_both_windings_that_all_overlap() {
    let tree = build(&overlapping(&cube(2.0)));
    assert_eq!(gap(&tree, [0.1, 0.2, 0.3]), 0.0);
}

#[test]
fn bins_that_all_overlap() {
    let tree = build(&overlapping(&divided_cube(2.0, 2)[..40]));
    assert!(gap(&tree, [0.0, 0.0, 2.0]) > 0.5);
}

#[test]
fn cubes_that_all_touch() {
    let place = |i: usize| dvec3((i % 25) as f64, (i / 25 % 25) as f64, (i / 625) as f64);
    let tree = build(&(0..25 * 625).flat_map(|i| moved(&cube(1.0), place(i))).collect::<Vec<_>>());
    assert!((0..25 * 625).step_by(97).all(|i| gap(&tree, (place(i) + 0.1).into()) == 0.0));
}

#[test]
fn a_ball_with_a_crack_round_every_triangle() {
    let shrunk =
        |corners: Triangle| corners.map(|at| at.lerp(corners.iter().sum::<DVec3>() / 3.0, 0.02));
    let triangles: Vec<_> = ball(1.0, 80).into_iter().map(shrunk).collect();
    assert_eq!(gap(&build(&triangles), [0.1, 0.2, 0.3]), 0.0);
}

#[test]
fn cubes_that_all_touch_and_have_holes() {
    let place = |i: usize| dvec3((i % 20) as f64, (i / 20 % 20) as f64, (i / 400) as f64);
    let lacking = |i: usize| {
        let mut solid = moved(&cube(1.0), place(i));
        if i.is_multiple_of(7) {
            solid.remove(i % 12);
        }
        solid
    };
    let tree = build(&(0..20 * 400).flat_map(lacking).collect::<Vec<_>>());
    assert!((0..20 * 400).step_by(13).all(|i| gap(&tree, (place(i) + 0.1).into()) == 0.0));
}
