//! Far, vast and repeated parts: the descent does little more work for them, and still drops no pair.

use super::frame::WORK;
use super::{Body, Pair, Slots, Walked, tolerance};
use crate::convex::{Goal, Primitive, Separation};
use crate::math::Pose;
use crate::motion::TaylorModel;
use crate::query::{DistanceOptions, contacts, distance, hits};
use crate::shape::{CloudInput, MeshInput, Points, Tree};
use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};
use std::ops::ControlFlow;

fn vector(random: &mut Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| 2.0 * random.f64() - 1.0))
}

fn pose_near(point: DVec3, reach: f64, random: &mut Rng) -> Pose {
    Pose::new(point + vector(random) * reach, DQuat::from_scaled_axis(vector(random) * 3.0))
}

/// A point of a wavy sheet of side 1, in a grid of `side` by `side`.
fn wave(side: usize, x: usize, y: usize) -> DVec3 {
    let [x, y] = [x, y].map(|step| step as f64 / side as f64 - 0.5);
    dvec3(x, y, 0.05 * (9.0 * x).sin() * (7.0 * y).cos())
}

fn frame(side: usize) -> Vec<DVec3> {
    (0..side * side).map(|pixel| wave(side, pixel % side, pixel / side)).collect()
}

/// The corners of triangles.
fn sheet(side: usize, scale: f64) -> Vec<DVec3> {
    let cell = |cell| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
            .map(|(x, y)| wave(side, cell % side + x, cell / side + y) * scale)
    };
    (0..side * side).flat_map(cell).collect()
}

fn floor(side: f64) -> [DVec3; 6] {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, y)| dvec3(0.5 * side * x, 0.5 * side * y, -1.0))
}

fn joined(lists: [&[DVec3]; 2]) -> Vec<[f64; 3]> {
    lists.concat().into_iter().map(DVec3::into).collect()
}

fn mesh(corners: &[DVec3], more: &[DVec3]) -> Tree {
    let corners = joined([corners, more]);
    let (vertices, triangle_count) = (Points::packed(&corners), corners.len() / 3);
    Tree::mesh(&MeshInput { vertices, indices: None, triangle_count, is_surface: true }).unwrap()
}

fn cloud_of(points: &[[f64; 3]], radius: f64) -> CloudInput<'_> {
    CloudInput { points: Points::packed(points), radii: None, radius, is_cubes: false }
}

fn cloud(points: &[DVec3], more: &[DVec3], radius: f64) -> Tree {
    Tree::cloud(&cloud_of(&joined([points, more]), radius)).unwrap()
}

fn pair<'a>(a: &'a Tree, b: &'a Tree, pose: &'a Pose) -> Pair<'a> {
    let (a, b) = (Body::new(a, &Pose::IDENTITY), Body::new(b, pose));
    Pair::new(a, b, tolerance(a, b).unwrap())
}

fn measured(pair: &Pair, slots: Slots) -> Separation {
    let [host, visitor] = pair.parts(slots);
    host.separation(&visitor, Goal::measure(f64::INFINITY, pair.tolerance.accuracy))
}

/// The work of the distances from a small mesh to `tree`, and of some hits.
fn work(tree: &Tree, around: DVec3) -> usize {
    let (link, mut random) = (mesh(&sheet(8, 0.15), &[]), Rng::with_seed(1));
    WORK.set(0);
    for _ in 0..50 {
        let pose = pose_near(around, 0.2, &mut random);
        let (pair, mut least) = (pair(tree, &link, &pose), f64::INFINITY);
        pair.walk_nearest(least, &[], |slots| {
            least = least.min(measured(&pair, slots).distance - 2.0 * pair.tolerance.accuracy);
            if least > 0.0 { ControlFlow::Continue(least.into()) } else { ControlFlow::Break(()) }
        });
        hits(pair.host, pair.visitor, 0.0).unwrap();
    }
    WORK.get()
}

#[track_caller]
fn assert_under_twice(plain: usize, hard: usize, case: impl std::fmt::Debug) {
    assert!(hard < 2 * plain, "{case:?}: {hard} steps against {plain}");
}

const ABOVE: DVec3 = dvec3(0.0, 0.0, 0.35);

#[test]
fn stray_points_cost_little() {
    let (points, mut random) = (frame(128), Rng::with_seed(2));
    // The larger radius joins rows of points into runs.
    for radius in [0.002, 0.008] {
        let plain = work(&cloud(&points, &[], radius), ABOVE);
        for far in [30.0, 1e4, 1e6, 1e7] {
            for count in [1, 500] {
                let strays: Vec<_> = (0..count).map(|_| vector(&mut random) * far).collect();
                let hard = work(&cloud(&strays, &points, radius), ABOVE);
                assert_under_twice(plain, hard, (radius, far, count));
            }
        }
    }
}

#[test]
fn a_vast_floor_or_a_stray_triangle_costs_little() {
    let fine = sheet(96, 1.0);
    let plain = work(&mesh(&fine, &[]), ABOVE);
    for far in [100.0, 1e4, 1e5] {
        assert_under_twice(plain, work(&mesh(&fine, &floor(far)), ABOVE), ("floor", far));
        let stray = DVec3::AXES.map(|corner| corner + far);
        assert_under_twice(plain, work(&mesh(&stray, &fine), ABOVE), ("stray", far));
    }
}

#[test]
fn repeated_points_cost_little() {
    let spot = dvec3(0.1, 0.0, 0.6);
    let patterns: [fn(usize) -> bool; 3] = [|i| i % 3 == 0, |i| i / 700 % 3 == 0, |i| i % 128 > 9];
    for (pattern, is_lost) in patterns.into_iter().enumerate() {
        for radius in [0.002, 0.008] {
            let pixels = || frame(128).into_iter().enumerate();
            let all: Vec<_> = pixels().map(|(i, it)| if is_lost(i) { spot } else { it }).collect();
            let rest: Vec<_> = pixels().filter(|it| !is_lost(it.0)).map(|it| it.1).collect();
            let plain = work(&cloud(&rest, &[spot], radius), spot + ABOVE);
            let hard = work(&cloud(&all, &[], radius), spot + ABOVE);
            assert_under_twice(plain, hard, (pattern, radius));
        }
    }
}

#[test]
fn repeated_points_keep_their_contacts_and_their_radii() {
    let points: Vec<_> = (0..900).map(|i| [f64::from(i % 3 / 2 * i), 0.0, 0.0]).collect();
    let radii: Vec<_> = (0..900).map(|i| if i % 3 == 0 { 0.1 } else { 0.3 }).collect();
    let crowd = Tree::cloud(&CloudInput { radii: Some(&radii), ..cloud_of(&points, 0.0) }).unwrap();
    let probe = cloud(&[DVec3::ZERO; 40], &[], 0.0);
    for (height, remainders) in [(0.05, 0..2), (0.2, 1..2)] {
        let (pose, mut found) = (Pose::at(DVec3::Z * height), Vec::new());
        contacts(
            Body::new(&probe, &pose),
            Body::new(&crowd, &Pose::IDENTITY),
            0.0,
            &mut |contact| {
                found.push(contact.parts);
                ControlFlow::Continue(())
            },
        )
        .unwrap();
        found.sort_unstable();
        let near = || (0..900).filter(|i| remainders.contains(&(i % 3)));
        assert!(found.into_iter().eq((0..40).flat_map(|a| near().map(move |b| [a, b]))));
    }
}

/// The nearest parts, by trying every pair.
fn nearest(pair: &Pair) -> (Slots, Separation) {
    let visitors = pair.visitor.tree.slots().collect::<Vec<_>>();
    let all = pair.host.tree.slots().flat_map(|a| visitors.iter().map(move |&b| [a, b]));
    all.map(|slots| (slots, measured(pair, slots)))
        .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
        .unwrap()
}

/// Each mode must reach parts that are exactly at its cut-off.
fn assert_reached(a: &Tree, b: &Tree, pose: &Pose, random: &mut Rng) {
    let apart = pair(a, b, pose);
    let (wanted, least) = nearest(&apart);
    let gap = least.distance.max(0.0);
    let mut stop_at_wanted = |slots| {
        if slots == wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(gap.into()) }
    };
    assert_eq!(apart.walk(gap, &mut stop_at_wanted), Walked::Stopped, "apart");
    assert_eq!(apart.walk_nearest(gap, &[], &mut stop_at_wanted), Walked::Stopped, "nearest");

    let moved = Pair { placement: apart.placement.shifted(-least.normal * gap), ..apart };
    assert_eq!(moved.walk(0.0, &mut stop_at_wanted), Walked::Stopped, "touching");

    // The visitor's nearest point arrives just as the interval ends.
    let mut taylor = TaylorModel::still(apart.visitor.tree, &apart.placement, 1.0);
    taylor.angular = vector(random) * 0.01;
    let point = least.point_a + least.normal * gap;
    taylor.velocity = -least.normal * gap - taylor.velocity_at(point);
    assert_eq!(
        apart.walk_swept(
            0.0,
            &taylor,
            super::Role::Visitor,
            super::Bottom::Parts,
            &mut stop_at_wanted
        ),
        Walked::Stopped,
        "swept"
    );
}

#[test]
fn no_pair_is_dropped_near_or_among_far_parts() {
    let mut random = Rng::with_seed(3);
    for case in 0..240 {
        let far = 10f64.powf(7.0 * random.f64());
        let stray = vector(&mut random) * far;
        let triangle = [(); 3].map(|()| stray + vector(&mut random));
        let cubes = |points: &[DVec3], more: &[DVec3]| {
            Tree::cloud(&CloudInput { is_cubes: true, ..cloud_of(&joined([points, more]), 0.01) })
                .unwrap()
        };
        let tilt = DQuat::from_scaled_axis(vector(&mut random));
        let (a, place) = match case % 4 {
            0 => (cloud(&frame(12), &[stray], 0.01), stray),
            1 => (cubes(&frame(12), &[stray]), stray),
            2 => (mesh(&sheet(8, 1.0), &triangle), stray),
            _ => (
                mesh(&sheet(8, 1.0), &floor(far).map(|it| tilt * it)),
                tilt * (stray * 0.5).with_z(-1.0),
            ),
        };
        let b = match case / 4 % 5 {
            0 => mesh(&sheet(2, 0.1), &[]),
            1 => mesh(&sheet(2, 0.1), &triangle),
            2 => cubes(&frame(3), &[-stray]),
            3 => Tree::primitive(Primitive::cuboid(dvec3(0.1, 0.2, 0.3))),
            _ => Tree::primitive(Primitive::cylinder(0.1, 0.3)),
        };
        for around in [ABOVE, place] {
            assert_reached(&a, &b, &pose_near(around, 0.5, &mut random), &mut random);
        }
        // The visitor's own far part comes to the host.
        let turn = pose_near(DVec3::ZERO, 0.5, &mut random);
        assert_reached(&a, &b, &turn.shifted(-(turn.rotation * stray)), &mut random);
    }
}

/// Where nothing can be dropped, the steps that wait are at their most.
#[test]
fn heaps_of_triangles_give_each_pair_once() {
    let triangle = [DVec3::X, DVec3::Y, DVec3::Z];
    for counts in [[1, 1], [9, 4100], [600, 520]] {
        let [a, b] = counts.map(|count| mesh(&triangle.repeat(count), &[]));
        let pair = pair(&a, &b, &Pose::IDENTITY);
        let visitors = pair.visitor.tree.census().parts;
        for cutoff in [0.0, 0.1] {
            let mut visits = vec![0; counts[0] * counts[1]];
            let walked = pair.walk_nearest(cutoff, &[], |[host, visitor]| {
                visits[host as usize * visitors + visitor as usize] += 1;
                ControlFlow::Continue(cutoff.into())
            });
            assert_eq!(walked, Walked::Finished);
            assert!(visits.iter().all(|&visits| visits == 1), "{counts:?} within {cutoff}");
        }
    }
}

#[test]
fn patches_give_the_nearest_triangles_and_seldom_need_a_descent() {
    let mut random = Rng::with_seed(7);
    let flat: Vec<_> = sheet(6, 0.6).iter().map(|corner| corner.with_z(0.0)).collect();
    let specks = [[DVec3::Z * 0.3; 15], [DVec3::X * 0.4; 15]].concat();
    let (mut apart, mut descents) = (0, 0);
    for offset in [DVec3::ZERO, dvec3(3e3, -1e4, 20.0)] {
        let moved = |corners: &[DVec3]| corners.iter().map(|it| it + offset).collect::<Vec<_>>();
        let rough = mesh(&moved(&sheet(18, 1.0)), &[]);
        for other in [mesh(&sheet(4, 0.7), &specks), mesh(&flat, &[])] {
            [&rough, &other].iter().for_each(|tree| tree.add_patches().unwrap());
            for _ in 0..25 {
                let pose = pose_near(offset, 0.7, &mut random);
                let pair = pair(&rough, &other, &pose);
                let [hosts, visitors] =
                    [pair.host, pair.visitor].map(|it| it.tree.census().parts as u32);
                let all =
                    (0..hosts * visitors).map(|both| measured(&pair, [both % hosts, both / hosts]));
                let least = all.map(|it| it.distance).fold(f64::INFINITY, f64::min);
                let within = |limit| {
                    distance(pair.host, pair.visitor, DistanceOptions::unsigned(limit)).unwrap()
                };
                WORK.set(0);
                let found = within(least + 1e-6).unwrap();
                assert!((found.contact.distance - least).abs() < 1e-6, "{found:?} {least}");
                assert_eq!(found.is_hit, least < 1e-7);
                if !found.is_hit {
                    (apart, descents) = (apart + 1, descents + usize::from(WORK.get() > 0));
                    assert!(within(least - 1e-6).is_none());
                }
            }
        }
    }
    assert!(apart > 50 && 10 * descents < apart, "{descents} of {apart}");
}

#[test]
fn patches_do_not_hide_a_mesh_inside_a_solid() {
    // A pyramid whose base is pushed in.
    let dented = |scale: f64| {
        let rim = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y, DVec3::X];
        let faces =
            rim.windows(2).flat_map(|it| [it[0], it[1], DVec3::Z, it[1], it[0], 0.3 * DVec3::Z]);
        let corners: Vec<[f64; 3]> = faces.map(|corner| (corner * scale).into()).collect();
        let (vertices, is_surface) = (Points::packed(&corners), false);
        let tree =
            Tree::mesh(&MeshInput { vertices, indices: None, triangle_count: 8, is_surface });
        tree.inspect(|tree| tree.add_patches().unwrap()).unwrap()
    };
    let (large, small) = (dented(1.0), dented(0.05));
    for (height, is_inside) in [(0.6, true), (0.1, false)] {
        let pose = Pose::at(DVec3::Z * height);
        let (a, b) = (Body::new(&large, &Pose::IDENTITY), Body::new(&small, &pose));
        let found = distance(a, b, DistanceOptions::unsigned(0.01)).unwrap();
        assert_eq!(found.map(|it| it.is_hit), is_inside.then_some(true));
    }
}
