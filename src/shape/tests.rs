//! The validator, over meshes and clouds of every small size and of awkward scales.

use super::{CloudInput, MeshInput, Points, Shape, Tree};
use crate::convex::{Convex, Primitive};
use crate::math::lanes::{LANES, Lanes};
use crate::math::{Aabb, Pose};
use crate::tree::validate::validate;
use crate::tree::{Boxes, OrientedNode};
use crate::with_simd;
use glam::DVec3;

fn sizes() -> impl Iterator<Item = usize> {
    (1..=100).chain([511, 512, 513, 4095, 4096, 4097, 9000])
}

/// Points at one of several scales and offsets, some of them flat, repeated or in clusters.
fn scattered(count: usize, seed: usize) -> Vec<[f64; 3]> {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let (scale, offset) = [(1.0, 0.0), (1e-20, 0.0), (1e12, 0.0), (1.0, 1e9), (0.0, 3.0)][seed % 5];
    let mut point = || {
        let spread = if seed.is_multiple_of(3) { random.f64().powi(12) } else { 1.0 };
        [1.0, 0.5, (seed % 2) as f64]
            .map(|side| offset + scale * spread * side * (random.f64() - 0.3))
    };
    (0..count).map(|_| point()).collect()
}

fn slots(tree: &Tree, leaf: u32) -> impl Iterator<Item = u32> {
    tree.leaf_lanes(leaf).map(move |lane| leaf * LANES as u32 + lane as u32)
}

/// Checks the invariants, and that the leaves are in order and hold each part once.
fn check(tree: &Tree, parts: usize) {
    let extremes = |slot| {
        DVec3::AXES
            .into_iter()
            .flat_map(move |axis| [axis, -axis].map(|way| tree.part(slot, None).support(way)))
    };
    // This test's own f64 rounding.
    let inwards = (1e-15 * tree.reach) as f32;
    let leaf_box = |leaf| {
        let exact = Aabb::around(
            slots(tree, leaf)
                .flat_map(extremes)
                .map(|point| Aabb::point((point - tree.origin).as_vec3a())),
        );
        Aabb { min: exact.min + inwards, max: exact.max - inwards }
    };
    let leaves = validate(&tree.hierarchy, &leaf_box);
    assert!(leaves.iter().copied().eq(0..leaves.len() as u32));
    let mut indices: Vec<u32> = leaves
        .iter()
        .flat_map(|&leaf| slots(tree, leaf))
        .flat_map(|slot| tree.same_parts(tree.part_index(slot)))
        .collect();
    indices.sort_unstable();
    assert!(indices.into_iter().eq(0..parts as u32));
}

/// Checks that each oriented box holds the corners below it, and returns them.
fn check_oriented(tree: &Tree, index: usize, height: u32) -> Vec<DVec3> {
    let Shape::Mesh(mesh) = &tree.shape else { panic!("not a mesh") };
    if height == 0 {
        return slots(tree, index as u32)
            .flat_map(|slot| mesh.triangle(slot, tree.origin))
            .collect();
    }
    let node = &tree.hierarchy.nodes[index];
    let check_child = |lane: usize| {
        let corners = check_oriented(tree, node.first as usize + lane, height - 1);
        let (centre, axes, half) = with_simd!(simd => {
            let boxes: Boxes<Lanes<_>> = OrientedNode::boxes(simd, [&tree.hierarchy.oriented[index]; 2], 1.0);
            (boxes.centre.lane(lane), boxes.axes.map(|axis| axis.lane(lane).as_dvec3()), boxes.half.lane(lane))
        });
        for (i, axis) in axes.iter().enumerate() {
            assert!((axis.length() - 1.0).abs() < 5e-5 && axis.dot(axes[(i + 1) % 3]).abs() < 6e-5);
            let reach = corners
                .iter()
                .map(|&corner| (corner - tree.origin - centre.as_dvec3()).dot(*axis).abs())
                .fold(0.0, f64::max);
            assert!(
                reach <= f64::from(half[i]),
                "node {index}, lane {lane}: {reach} is past {half}"
            );
        }
        corners
    };
    node.children.flat_map(check_child).collect()
}

#[test]
fn built_and_deformed_meshes_are_valid() {
    for count in sizes() {
        let (first, second) = (scattered(3 * count, count), scattered(3 * count, count + 1));
        let soup = |points| MeshInput {
            vertices: Points::packed(points),
            indices: None,
            triangle_count: count,
            is_surface: false,
        };
        let built = Tree::mesh(&soup(&first)).unwrap();
        for tree in [&built.deformed(&soup(&second)).unwrap(), &built] {
            check(tree, count);
            check_oriented(tree, 0, tree.hierarchy.height);
        }
    }
}

/// What sweeps rest on, for meshes that are torn, tangled and jolted at random.
#[test]
fn the_inside_ends_only_at_triangles_and_lids() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut changes = 0;
    for case in 0..200 {
        let mut soup = Vec::new();
        for _ in 0..1 + case % 7 {
            let mut corner = || DVec3::from_array([(); 3].map(|()| f64::from(random.u8(..3))));
            let (centre, size, jolt) = (corner(), [1.0, 1.5][case % 2], [0.0, 0.0, 0.02][case % 3]);
            for octant in 0..8 {
                let tip = |i: usize| centre + DVec3::AXES[i] * size * [1.0, -1.0][octant >> i & 1];
                for _ in 0..[0, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1][random.usize(..12)] {
                    soup.extend([0, 1, 2].map(|i| (tip(i) + jolt * random.f64()).to_array()));
                }
            }
        }
        let (vertices, triangle_count) = (Points::packed(&soup), soup.len() / 3);
        let tree =
            Tree::mesh(&MeshInput { vertices, indices: None, triangle_count, is_surface: false })
                .unwrap();
        let Some(solid) = tree.solid() else { continue };
        for _ in 0..30 {
            let mut point = || DVec3::from_array([(); 3].map(|()| 4.0 * random.f64() - 1.0));
            let (mut inside, mut outside) =
                (point(), DVec3::splat(9.0) * (point() - 1.0).normalize());
            if !tree.encloses(inside) {
                continue;
            }
            for _ in 0..30 {
                let middle = inside.midpoint(outside);
                *(if tree.encloses(middle) { &mut inside } else { &mut outside }) = middle;
            }
            let speck = Primitive::sphere(0.0).at(Pose::at(inside));
            let mut walls = [&tree].into_iter().chain(solid.caps.as_deref()).flat_map(|walls| {
                (0..walls.census().parts as u32).map(|slot| walls.part(slot, None))
            });
            assert!(walls.any(|wall| wall.is_within(&speck, 1e-4, 1e-6)), "case {case}");
            changes += 1;
        }
    }
    assert!(changes > 200, "{changes}");
}

#[test]
fn rows_of_overlapping_points_are_valid() {
    for count in sizes() {
        for width in [3, 7, 50] {
            let point =
                |i: usize| [(i % width) as f64, (i / width) as f64, (i / 23 % 2 * 9) as f64];
            let points: Vec<_> = (0..count).map(point).collect();
            let input = CloudInput {
                points: Points::packed(&points),
                radii: None,
                radius: 1.0,
                is_cubes: true,
            };
            check(&Tree::cloud(&input).unwrap(), count);
        }
    }
}

#[test]
fn clouds_are_valid() {
    for count in sizes() {
        let points = scattered(count, count);
        let radius = points[0][0].abs() * 1e-3;
        check(
            &Tree::cloud(&CloudInput {
                points: Points::packed(&points),
                radii: None,
                radius,
                is_cubes: count % 2 == 0,
            })
            .unwrap(),
            count,
        );
    }
}
