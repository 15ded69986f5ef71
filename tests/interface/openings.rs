//! Which holes and cracks close, and which stay open.

use std::f64::consts::PI;

use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};

use crate::enclosures::*;
use crate::library::*;
use crate::meshes::*;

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

#[test]
fn a_rod_of_any_length_hits_once_its_centre_is_past_a_lid() {
    let bead = Tree::mesh(&lathe(&[[0.1, 1.0], [1.0, 1.0], [1.0, -1.0], [0.1, -1.0]], 8));
    for length in [3.0, 10.0, 1e3] {
        let rod = Tree::built(|out| unsafe { bpa_build_cylinder(0.02, length, out) });
        let (bead, outside) = (bead.at(ORIGIN), rod.at(at(0.0, 0.0, 2.0)));
        assert!(rod.at(ORIGIN).hits(bead, 0.0) && !outside.hits(bead, 0.0));
        assert_near(outside.sweep(at(0.0, 0.0, -2.0), bead, ORIGIN, 1e-4).unwrap(), 0.25, 1e-3);
    }
}
