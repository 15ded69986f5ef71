//! What faulty and tangled meshes enclose, however they are ordered, wound, placed and rounded.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;

type Part = Vec<Triangle>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Winding {
    AsGiven,
    InsideOut,
    ByPart,
    ByFace,
}

const WINDINGS: [Winding; 4] =
    [Winding::AsGiven, Winding::InsideOut, Winding::ByPart, Winding::ByFace];

#[track_caller]
fn assert_encloses(parts: &[Part], inside: &[DVec3], outside: &[DVec3]) {
    assert_encloses_when(&WINDINGS, parts, inside, outside);
}

#[track_caller]
fn assert_encloses_when(windings: &[Winding], parts: &[Part], inside: &[DVec3], outside: &[DVec3]) {
    let (mut random, probe) = (Rng::with_seed(1), Tree::sphere(0.0));
    for (&winding, form) in
        windings.iter().flat_map(|winding| (0..4).map(move |form| (winding, form)))
    {
        let turn = DQuat::from_array(random_pose(&mut random, 0.0).orientation);
        let place = |point: DVec3| match form {
            0 => point,
            1 => turn * point * 1e-3,
            2 => turn * point * 750.0 + dvec3(1e8, -3e8, 2e7),
            _ => (turn * point).as_vec3().as_dvec3(),
        };
        let mut mesh = Vec::new();
        for part in parts {
            let is_turned =
                winding == Winding::InsideOut || (winding == Winding::ByPart && random.bool());
            for mut corners in mapped(part, place) {
                if is_turned || (winding == Winding::ByFace && random.bool()) {
                    corners.swap(1, 2);
                }
                corners.rotate_left(random.usize(..3));
                mesh.push(corners);
            }
        }
        if form > 0 {
            random.shuffle(&mut mesh);
        }
        let tree = Tree::mesh(&mesh);
        for (points, wanted) in [(inside, true), (outside, false)] {
            for &point in points {
                let hit = tree.at(ORIGIN).hits(probe.at(pose(place(point), DQuat::IDENTITY)), 0.0);
                assert_eq!(hit, wanted, "at {point}, wound {winding:?}, in form {form}");
            }
        }
    }
}

fn lattice([x, y, z]: [usize; 3]) -> Vec<DVec3> {
    (0..x * y * z).map(|i| dvec3((i % x) as f64, (i / x % y) as f64, (i / x / y) as f64)).collect()
}

fn on_axis(heights: &[f64]) -> Vec<DVec3> {
    heights.iter().map(|&z| dvec3(0.01, 0.02, z)).collect()
}

/// A profile of the unit ball between two angles from its top, in degrees.
fn arc(from: f64, to: f64, steps: usize) -> Vec<[f64; 2]> {
    let angle = |step| (from + (to - from) * step as f64 / steps as f64).to_radians();
    (0..=steps).map(|step| angle(step).sin_cos().into()).collect()
}

/// The six faces of `divided_cube`, each a part.
fn faces_of(side: f64, divisions: usize) -> Vec<Part> {
    divided_cube(side, divisions).chunks(2 * divisions * divisions).map(<[_]>::to_vec).collect()
}

/// Unit cells whose shared walls are stored once.
fn honeycomb(centres: &[DVec3], divisions: usize) -> Vec<Part> {
    let mut seen = BTreeSet::new();
    let walls =
        centres.iter().flat_map(|&at| DVec3::AXES.map(|axis| [(at, axis), (at, -axis)])).flatten();
    walls
        .filter(|&(at, normal)| seen.insert((2.0 * at + normal).to_array().map(|x| x as i32)))
        .map(|(at, normal)| moved(&square(1.0, normal, divisions), at + normal / 2.0))
        .collect()
}

#[test]
fn cells_whose_walls_are_stored_once() {
    for (counts, divisions) in [
        ([3, 3, 1], 1),
        ([3, 3, 1], 2),
        ([2, 1, 1], 1),
        ([4, 1, 1], 3),
        ([3, 3, 3], 1),
        ([5, 4, 4], 1),
    ] {
        let centres = lattice(counts);
        assert_encloses(&honeycomb(&centres, divisions), &centres, &[DVec3::splat(-0.6)]);
    }
    let mut ring = lattice([3, 3, 2]);
    ring.retain(|at| at.truncate() != glam::DVec2::ONE);
    assert_encloses(&honeycomb(&ring, 1), &ring, &[dvec3(1.0, 1.0, 0.3)]);
}

#[test]
fn a_can_with_a_domed_wall() {
    for (sides, rise, hole) in [(8, 0.8, 0.0), (32, 0.8, 0.0), (32, -0.3, 0.0), (20, 0.8, 0.2)] {
        let can = lathe(&[[hole, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, -1.0], [0.0, -1.0]], sides);
        let dome = mapped(&lathe(&arc(0.0, 90.0, sides), sides), |at| at.with_z(at.z * rise));
        assert_encloses(&[can, dome], &on_axis(&[-0.9, -0.2, 0.1, 0.5, 0.9]), &on_axis(&[1.1]));
    }
}

#[test]
fn whole_cubes_that_touch() {
    let mut random = Rng::with_seed(2);
    // A quarter turn gives a shared face the other diagonal.
    let mut cubes = |centres: &[DVec3], turned: f64| -> Vec<Part> {
        let mut one = |by| {
            let is_turned = random.f64() < turned;
            mapped(&cube(1.0), |at| by + if is_turned { dvec3(-at.y, at.x, at.z) } else { at })
        };
        centres.iter().map(|&by| one(by)).collect()
    };
    for turned in [0.0, 0.5] {
        let centres = lattice([6; 3]);
        assert_encloses(&cubes(&centres, turned), &centres, &[DVec3::splat(-0.6)]);
        let mut walls = lattice([3; 3]);
        let room = walls.remove(13);
        assert_encloses(&cubes(&walls, turned), &walls, &[room]);
    }
}

#[test]
fn each_face_twice_with_other_diagonals() {
    let turned = |map: fn(DVec3) -> DVec3| mapped(&cube(2.0), map);
    for other in [
        turned(|at| dvec3(-at.y, at.x, at.z)),
        turned(|at| dvec3(-at.x, at.y, at.z)),
        turned(|at| -at),
    ] {
        assert_encloses(&[cube(2.0), other], &on_axis(&[0.0, 0.9]), &on_axis(&[1.1]));
    }
}

#[test]
fn watertight_meshes_decimated_by_clustering() {
    let mut random = Rng::with_seed(3);
    for case in 0..24 {
        let (step, shift) =
            (0.12 + 0.12 * random.f64(), DVec3::from(random_pose(&mut random, 1.0).position));
        // Thin ridges collapse into fins, and into edges where several faces meet.
        let ridged =
            |at: DVec3| at * (1.3 + 0.45 * (11.0 * at.x).sin() * (9.0 * at.y + 7.0 * at.z).sin());
        let snapped = |at: DVec3| (at / step + shift).floor();
        let fine = mapped(&divided_cube(2.0, 20), |at| ridged(at.normalize()));
        let mut mesh = mapped(&fine, |at| {
            // Each cluster's vertex is somewhere in its cell.
            let cell = snapped(at);
            (cell - shift + 0.5 + 0.4 * (cell * 7.3 + cell.element_sum() * 3.1).map(f64::sin))
                * step
        });
        mesh.retain(|[a, b, c]| a != b && b != c && c != a);
        if case % 2 == 1 {
            let mut seen = BTreeSet::new();
            mesh.retain(|corners| {
                seen.insert(BTreeSet::from(corners.map(|at| at.to_array().map(f64::to_bits))))
            });
        }
        let core: Vec<_> = lattice([2; 3]).iter().map(|at| (at - 0.5) * 0.5).collect();
        assert_encloses_when(&[WINDINGS[case / 2 % 4]], &[mesh], &core, &[DVec3::splat(1.3)]);
    }
}

#[test]
fn hulls_that_overlap_and_share_edges_and_faces() {
    let mut random = Rng::with_seed(6);
    for _ in 0..60 {
        // Tetrahedra on a few points, wound outwards.
        let mut points = [(); 7].map(|()| DVec3::from(random_pose(&mut random, 1.0).position));
        let (mut hulls, mut centres) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            random.shuffle(&mut points);
            let [a, b, c, d, ..] = points;
            let hull = vec![[a, c, b], [a, b, d], [a, d, c], [b, c, d]];
            hulls.push(if (b - a).cross(c - a).dot(d - a) > 0.0 {
                hull
            } else {
                inside_out(&hull)
            });
            centres.push((a + b + c + d) / 4.0);
        }
        assert_encloses_when(&WINDINGS[..2], &hulls, &centres, &[DVec3::splat(1.1)]);
    }
}

#[test]
fn slabs_whose_shared_edges_differ_by_rounding() {
    let (low, high) = (DVec3::splat(-0.6), DVec3::splat(1.4));
    let slabs = DVec3::AXES.map(|axis| block(low, high - 1.4 * axis, 3));
    let inside = [dvec3(-0.3, -0.31, 0.5), dvec3(-0.3, 0.7, 0.71), dvec3(0.7, -0.3, 0.5)];
    for count in [2, 3] {
        assert_encloses(&slabs[..count], &inside, &[DVec3::splat(0.5)]);
    }
}

#[test]
fn solids_that_share_an_edge_up_to_rounding_and_are_wound_against_each_other() {
    let whole = |divisions| block(DVec3::ZERO, DVec3::ONE, divisions);
    let wedge = mapped(&tetrahedron(), |corner| corner * dvec3(0.7, 0.7, 1.0));
    // The second turns about the shared edge, from within the first to beside it and clear of it.
    for degrees in [0.0, 20.0, 45.0, 89.0, 90.0, 135.0, 180.0_f64] {
        let turn = DQuat::from_rotation_z(degrees.to_radians());
        for miss in [0.0, 1e-16, 1e-12, 1e-7, -1e-7] {
            let place = |point: DVec3| turn * point + dvec3(1.0, 0.7, 0.3) * miss;
            for (first, second) in [(1, whole(1)), (1, whole(3)), (2, whole(2)), (1, wedge.clone())]
            {
                // One that lies within the other, and is wound against it, is a cavity.
                let is_nested = degrees == 0.0;
                let second = mapped(&second, place);
                let parts = [whole(first), if is_nested { second } else { inside_out(&second) }];
                let near_edge =
                    [dvec3(0.1, 0.2, 0.3), dvec3(0.2, 0.05, 0.4), dvec3(0.02, 0.3, 0.1)];
                let inside = [near_edge, near_edge.map(place), [DVec3::splat(0.9); 3]].concat();
                println!("{degrees} degrees, off by {miss}, {} triangles", parts[1].len());
                assert_encloses_when(&WINDINGS[..2], &parts, &inside, &[dvec3(0.5, -0.6, 0.5)]);
            }
        }
    }
}

#[test]
fn cracked_solids_that_share_an_edge_and_are_wound_against_each_other() {
    let mut random = Rng::with_seed(1);
    for crack in [3e-6, 1e-5, 1e-4, 5e-4] {
        for round in 0..12 {
            let turn = DQuat::from_rotation_z(0.2 + random.f64());
            let mut parts = Vec::new();
            for second in [false, true] {
                for face in faces_of(1.0, 1 + round % 3) {
                    let shift = DVec3::from(random_pose(&mut random, crack).position) + 0.5;
                    let face = moved(&face, shift);
                    parts.push(if second {
                        inside_out(&mapped(&face, |at| turn * at))
                    } else {
                        face
                    });
                }
            }
            let inside =
                [dvec3(0.05, 0.8, 0.4), dvec3(0.9, 0.05, 0.5), turn * dvec3(0.05, 0.9, 0.6)];
            println!("cracks of {crack}, round {round}");
            assert_encloses_when(&WINDINGS[..2], &parts, &inside, &[dvec3(0.5, -0.6, 0.5)]);
        }
    }
}

#[test]
fn solids_that_overlap_face_on_face_and_are_wound_against_each_other() {
    let mut random = Rng::with_seed(1);
    for round in 0..150 {
        // Prisms that share the wall y = 0. Their other walls lean by different angles.
        let [first, second] = [(); 2].map(|()| {
            let (angle, depth) = (0.5 + 2.0 * random.f64(), 0.3 + random.f64());
            let lean = dvec3(angle.cos(), angle.sin(), 0.0) * depth;
            move |point: DVec3| point.with_y(0.0) + lean * point.y
        });
        let whole = block(DVec3::ZERO, DVec3::ONE, 1 + round % 3);
        let parts = [mapped(&whole, first), inside_out(&mapped(&whole, second))];
        let spots = [dvec3(0.5, 0.05, 0.4), dvec3(0.1, 0.9, 0.3), dvec3(0.9, 0.8, 0.7)];
        let inside = [spots.map(first), spots.map(second)].concat();
        println!("round {round}");
        assert_encloses_when(&WINDINGS[..2], &parts, &inside, &[dvec3(0.5, -0.1, 0.5)]);
    }
}

#[test]
fn a_can_whose_lids_have_other_corners() {
    for (sides, lid_sides, length, radius, rise) in [
        (32, 33, 1.0, 1.0, 0.0),
        (32, 33, 20.0, 1.0, 0.0),
        (32, 33, 0.1, 1.0, 0.0),
        (7, 9, 1.0, 1.0, 0.0),
        (200, 12, 1.0, 1.0, 0.5),
        (12, 200, 1.0, 0.95, 0.5),
        (32, 4, 1.0, 3.0, 0.0),
    ] {
        let wall = lathe(&[[1.0, length], [1.0, -length]], sides);
        let top = lathe(&[[0.0, length + rise], [radius, length]], lid_sides);
        let bottom = lathe(&[[radius, -length], [0.0, -length - rise]], lid_sides);
        let end = 0.95 * length + 0.8 * rise;
        println!("{sides} sides and {lid_sides}, {length} long");
        let outside = [DVec3::Z * (length + rise + 0.05), DVec3::X * 1.05];
        assert_encloses(&[wall, top, bottom], &on_axis(&[-end, 0.0, end]), &outside);
    }
}

#[test]
fn a_block_whose_faces_miss_each_other() {
    let inside: Vec<_> = lattice([3; 3]).iter().map(|at| (at - 1.0) * 0.085).collect();
    let outside = [DVec3::X * 0.125, DVec3::splat(-0.125)];
    for (by, scale) in
        [(5e-6, 1.0), (-5e-6, 1.0), (1e-3, 1.0), (0.01, 1.0), (0.0, 0.95), (0.0, 1.05)]
    {
        for divisions in [[1; 6], [4; 6], [1, 2, 3, 7, 5, 1]] {
            let face = |i: usize| {
                let normal = DVec3::AXES[i / 2] * [-1.0, 1.0][i % 2];
                moved(&square(0.2 * scale, normal, divisions[i]), normal * (0.1 + by))
            };
            println!("{by} out, {scale} as large, in {divisions:?}");
            assert_encloses(&(0..6).map(face).collect::<Vec<_>>(), &inside, &outside);
        }
    }
}

#[test]
fn triangles_that_share_no_vertex() {
    let mut random = Rng::with_seed(4);
    for by in [1e-5, 1e-3, 1e-2] {
        let mut ring = torus(1.0, 0.4, 16);
        for vertex in ring.as_flattened_mut() {
            *vertex += DVec3::from(random_pose(&mut random, by).position);
        }
        assert_encloses(&[ring], &[DVec3::X, DVec3::Y * -1.25], &[DVec3::ZERO, DVec3::X * 0.5]);
    }
}

#[test]
fn openings_under_half_the_hollow_close() {
    for (degrees, steps) in [(15.0, 6), (15.0, 40), (3.0, 12), (29.0, 12)] {
        let ball = lathe(&arc(degrees, 180.0 - degrees, steps), 2 * steps);
        assert_encloses(&[ball], &on_axis(&[-0.8, 0.0, 0.8]), &on_axis(&[1.05]));
    }
    for degrees in [0.1, 3.0, 15.0] {
        let halves =
            [lathe(&arc(0.0, 90.0 - degrees, 8), 24), lathe(&arc(90.0 + degrees, 180.0, 8), 31)];
        assert_encloses(&halves, &on_axis(&[-0.8, 0.0, 0.8]), &[DVec3::X * 1.05]);
    }
    assert_encloses(&[cube(2.0)[1..].to_vec()], &on_axis(&[-0.9, 0.9]), &on_axis(&[1.1]));
    for half_height in [0.02, 1.0, 30.0] {
        let drum = lathe(
            &[[0.45, half_height], [1.0, half_height], [1.0, -half_height], [0.0, -half_height]],
            24,
        );
        assert_encloses(&[drum], &[DVec3::ZERO, DVec3::X * 0.9], &on_axis(&[1.1 * half_height]));
    }
}

#[test]
fn openings_as_wide_as_the_hollow_stay_open() {
    for (sides, length) in [3, 4, 7, 32, 300]
        .into_iter()
        .flat_map(|sides| [0.02, 0.1, 0.3, 6.0, 100.0].map(|length| (sides, length)))
    {
        let hollow = on_axis(&[0.1 * length, 0.5 * length, 0.9 * length]);
        let profile = [[0.1, length], [0.1, length / 2.0], [0.1, 0.0], [0.0, 0.0]];
        println!("{sides} sides, {length} long");
        for shape in [&profile[..3], &profile] {
            assert_encloses_when(&WINDINGS[2..], &[lathe(shape, sides)], &[], &hollow);
        }
    }
    let tube = |map: &dyn Fn(DVec3) -> DVec3| {
        let profile: Vec<_> = (0..=24).map(|i| [1.0, f64::from(i) / 2.0 - 6.0]).collect();
        let middle: Vec<_> = on_axis(&[-4.0, 0.0, 4.0]).into_iter().map(map).collect();
        assert_encloses(&[mapped(&lathe(&profile, 16), map)], &[], &middle);
    };
    tube(&|at| at.with_y(at.y * 0.05));
    tube(&|at| at.with_z(at.z + 1.5 * at.x));
    tube(&|at| at.with_z(at.z + at.x * at.y));
    tube(&|at| (at * (1.0 + 0.1 * at.z)).with_z(at.z));
    tube(&|at| DQuat::from_rotation_y(at.z / 3.0) * dvec3(at.x + 2.0, at.y, 0.0));
    for depth in [0.05, 0.3, 1.0, 10.0] {
        let bin = mapped(&divided_cube(1.0, 3)[..90], |at| at * dvec3(1.0, 2.0, depth));
        assert_encloses(&[bin], &[], &on_axis(&[-0.4 * depth, 0.4 * depth]));
    }
    assert_encloses(
        &faces_of(2.0, 2)[..5]
            .iter()
            .map(|face| mapped(face, |at| at + face[0][0] * 1e-3))
            .collect::<Vec<_>>(),
        &[],
        &on_axis(&[0.0]),
    );
}

#[test]
fn a_ball_flies_through_a_rolled_sheet() {
    let ball = Tree::sphere(0.05);
    for (length, turn) in [(6.0, 2.0 * PI), (6.0, 1.99 * PI), (60.0, 2.05 * PI)] {
        let pipe = Tree::mesh(&grid(3, 24, |along, round| {
            let (y, x) = (turn * round).sin_cos();
            (dvec3(x, y, 0.0) * (0.1 + 1e-4 * round)).with_z(along * length)
        }));
        let (from, to) = (at(0.0, 0.0, -1.0), at(0.0, 0.0, length + 1.0));
        assert_eq!(ball.at(from).sweep(to, pipe.at(ORIGIN), ORIGIN, 0.0), None);
    }
}

#[test]
fn a_bottle_with_real_walls_is_hollow() {
    let outer = [[0.3, 2.0], [0.3, 1.2], [1.0, 1.0], [1.0, -1.0], [0.0, -1.0]];
    let inner = [[0.0, -0.9], [0.9, -0.9], [0.9, 0.9], [0.2, 1.1], [0.2, 2.0]];
    for [outside, lip, inside] in [[24; 3], [24, 25, 31]] {
        let parts =
            [lathe(&outer, outside), lathe(&[inner[4], outer[0]], lip), lathe(&inner, inside)];
        assert_encloses(&parts, &[DVec3::X * 0.95, DVec3::Z * -0.95], &on_axis(&[0.0, 1.5]));
    }
}

#[test]
fn open_parts_near_others_stay_open() {
    let bin = cube(2.0)[..10].to_vec();
    let handle = block(dvec3(-1.0, -0.1, 0.95), dvec3(1.0, 0.1, 1.05), 1);
    let shelf = moved(&square(6.0, DVec3::Z, 1), DVec3::Z * 1.5);
    let beside = |gap: f64| moved(&bin, DVec3::X * (2.0 + gap));
    let stacked = moved(&mapped(&bin, |at| at * 0.95), DVec3::Z * 0.2);
    for other in [handle, shelf, beside(0.0), beside(1e-3), beside(0.2), stacked] {
        println!("beside {:?}", other[0]);
        assert_encloses(&[bin.clone(), other], &[], &on_axis(&[0.0, 0.7]));
    }
}

#[test]
fn an_opening_that_another_part_covers_is_closed() {
    let cup = lathe(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0]], 16);
    let base = |top: f64| block(dvec3(-3.0, -3.0, -1.0), dvec3(3.0, 3.0, top), 1);
    for under in [square(9.0, DVec3::Z, 1), base(0.0), base(-0.01), base(0.4)] {
        assert_encloses(&[cup.clone(), under], &on_axis(&[0.5, 0.9]), &[dvec3(1.2, 0.0, 0.5)]);
    }
}

#[test]
fn air_between_closed_slabs_is_air() {
    for (thickness, divisions) in [(0.1, 1), (0.1, 3), (2.0, 1)] {
        // How far each pair of slabs reaches past the room, along the next axis and the one after.
        for overhangs in [
            [[0.0; 2]; 3],
            [[1.0; 2]; 3],
            [[0.5; 2]; 3],
            [[1.5; 2]; 3],
            [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
        ] {
            let slab = |i: usize| {
                let axes = [0, 1, 2].map(|step| DVec3::AXES[(i / 2 + step) % 3]);
                let [next, last] = overhangs[i / 2].map(|share| 1.0 + share * thickness);
                let half = axes[0] * thickness / 2.0 + axes[1] * next + axes[2] * last;
                let centre = axes[0] * (1.0 + thickness / 2.0) * [-1.0, 1.0][i % 2];
                (block(centre - half, centre + half, divisions), [centre, centre + 0.97 * half])
            };
            let (slabs, inside): (Vec<_>, Vec<_>) = (0..6).map(slab).unzip();
            println!("{thickness} thick in {divisions}, overhanging by {overhangs:?}");
            assert_encloses(&slabs, inside.as_flattened(), &[DVec3::ZERO, DVec3::splat(0.95)]);
        }
    }
}

#[test]
fn deforming_answers_as_a_rebuild() {
    let holed = |degrees| lathe(&arc(degrees, 180.0, 8), 12);
    let pair = |other: &[Triangle]| [&cube(2.0), other].concat();
    let apart = pair(&moved(&cube(2.0), DVec3::X * 3.0));
    let lidded = |by| [&cube(2.0)[..10], &moved(&cube(2.0)[10..], DVec3::Z * by)].concat();
    let mut pairs = vec![(holed(10.0), holed(85.0)), (lidded(0.01), lidded(3.0))];
    for other in [
        cube(2.0),
        mapped(&cube(2.0), |at| -at),
        mapped(&cube(1.0), |at| -at),
        moved(&cube(2.0), DVec3::X * 2.0),
    ] {
        pairs.push((apart.clone(), pair(&other)));
    }
    let (probe, around) = (Tree::mesh(&cube(0.01)), Tree::mesh(&cube(20.0)));
    let answers = |tree: &Tree| {
        let hits = |at: &DVec3| {
            tree.at(ORIGIN).hits(probe.at(pose((at - 2.1) * 0.7, DQuat::IDENTITY)), 0.0)
        };
        let pieces = tree.at(ORIGIN).contacts(around.at(ORIGIN), 0.0).len();
        (
            tree.info().solid_shells,
            tree.info().open_shells,
            pieces,
            lattice([6; 3]).iter().map(hits).collect::<Vec<_>>(),
        )
    };
    for (from, to) in pairs.iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        let start = Tree::mesh(from);
        let deformed = Tree::built(|out| unsafe { bpa_deform(start.0, &soup(to), out) });
        assert_eq!(answers(&deformed), answers(&Tree::mesh(to)));
    }
}

#[test]
fn sweeps_are_proofs_across_lids() {
    let halves = [lathe(&arc(25.0, 80.0, 5), 12), lathe(&arc(100.0, 155.0, 5), 17)];
    let shell = Tree::mesh(&halves.concat());
    assert_eq!(shell.info().solid_shells, 1);
    let rod = Tree::built(|out| unsafe { bpa_build_capsule(0.01, 1.6, out) });
    let (mut random, mut counts) = (Rng::with_seed(5), [0; 2]);
    for body in [Tree::sphere(0.01), Tree::mesh(&cube(0.05)), rod] {
        for _ in 0..300 {
            let [from, to] = [(); 2].map(|()| DVec3::from(random_pose(&mut random, 1.0).position));
            // Through the polar holes, or through the crack.
            let spread = if random.bool() { dvec3(0.2, 0.2, 2.0) } else { dvec3(2.0, 2.0, 0.1) };
            let place = |time: f64| pose(from.lerp(to, time) * spread, DQuat::IDENTITY);
            let hits = |time: f64| body.at(place(time)).hits(shell.at(ORIGIN), 0.0);
            let stop = body.at(place(0.0)).sweep(place(1.0), shell.at(ORIGIN), ORIGIN, 0.0);
            let proved = stop.unwrap_or(1.0);
            assert!(proved == 0.0 || !(0..40).any(|step| hits(proved * f64::from(step) / 40.0)));
            assert!(stop.is_none_or(
                |stop| hits(stop) || (1..=20).any(|step| hits(stop + f64::from(step) * 2e-4))
            ));
            counts[usize::from(stop.is_some())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
