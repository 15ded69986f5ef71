//! Bodies that turn close to a surface.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;

fn turned(position: DVec3, angle: f64) -> bpa_pose {
    pose(position, DQuat::from_rotation_z(angle))
}

fn prism(radius: f64, [low, high]: [f64; 2], sides: usize) -> Vec<Triangle> {
    lathe(&[[0.0, high], [radius, high], [radius, low], [0.0, low]], sides)
}

/// The sweep of a body past one that stays at the origin.
#[track_caller]
fn past(mover: &Tree, [from, to]: [bpa_pose; 2], still: &Tree) -> Option<f64> {
    let time = mover.at(from).sweep(to, still.at(ORIGIN), ORIGIN, 0.0);
    assert_eq!(time.is_some(), still.at(ORIGIN).sweep(ORIGIN, mover.at(from), to, 0.0).is_some());
    time
}

#[test]
fn a_can_turns_a_hair_above_a_table() {
    let board = block(dvec3(-1.0, -1.0, -0.1), dvec3(1.0, 1.0, 0.0), 3);
    let shelf = [board.clone(), block(dvec3(-1.0, 0.5, 0.0), dvec3(1.0, 0.6, 1.0), 1)].concat();
    let cylinder = Tree::built(|out| unsafe { bpa_build_cylinder(0.03, 0.12, out) });
    let cans = [Tree::mesh(&prism(0.03, [-0.06, 0.06], 48)), cylinder];
    for table in [Tree::halfspace(), Tree::mesh(&board), Tree::mesh(&shelf)] {
        for (can, gap) in cans.iter().flat_map(|can| [1e-3, 1e-5, 1e-9].map(|gap| (can, gap))) {
            let (from, end) = (at(-0.5, 0.0, 0.06 + gap), dvec3(0.5, 0.1, 0.06 + gap));
            assert_eq!(past(can, [from, turned(end, 3.0)], &table), None, "{gap}");
            let sunk = turned(end - DVec3::Z * 2.0 * gap, 3.0);
            assert!(past(can, [from, sunk], &table).is_some_and(|time| time <= 0.5), "{gap}");
            let leaning = DQuat::from_rotation_x(2.0 * gap / 0.03) * DQuat::from_rotation_z(1.0);
            assert!(past(can, [from, pose(end, leaning)], &table).is_some(), "{gap}");
        }
    }
}

#[test]
fn a_long_body_that_turns_on_a_shelf_stops_at_its_wall() {
    let shelf = [
        block(dvec3(-1.0, -1.0, -0.1), dvec3(1.0, 1.0, 0.0), 1),
        block(dvec3(-1.0, 0.2, 0.0), dvec3(1.0, 0.3, 1.0), 1),
    ];
    let (shelf, lift) = (Tree::mesh(&shelf.concat()), DVec3::Z * 1e-5);
    let bar = Tree::mesh(&block(dvec3(-0.4, -0.01, 0.0), dvec3(0.4, 0.0, 0.01), 4));
    assert_eq!(past(&bar, [-0.4, 0.5].map(|angle| turned(lift, angle)), &shelf), None);
    let time = past(&bar, [0.0, 3.0].map(|angle| turned(lift, angle)), &shelf);
    assert_near(time.unwrap(), PI / 6.0 / 3.0, 1e-4);
}

#[test]
fn a_peg_turns_in_a_bore() {
    const SIDES: usize = if cfg!(target_arch = "aarch64") { 32 } else { 256 };
    for radius in [0.01, 1.0] {
        let (inner, outer) = ((radius + 1e-5) / (PI / SIDES as f64).cos(), 3.0 * radius);
        let ring = [[inner, 0.0], [outer, 0.0], [outer, -radius], [inner, -radius], [inner, 0.0]];
        let (bore, peg) = (lathe(&ring, SIDES), prism(radius, [-2.0 * radius, radius], SIDES));
        let head = prism(2.0 * radius, [2e-5, radius], 6);
        let ends = [ORIGIN, turned(DVec3::Z * -1e-5, 3.0)];
        for peg in [peg.clone(), [peg.clone(), head.clone()].concat()].map(|it| Tree::mesh(&it)) {
            assert_eq!(past(&peg, ends, &Tree::mesh(&bore)), None);
            assert_eq!(past(&Tree::mesh(&bore), [ORIGIN, turned(DVec3::ZERO, 3.0)], &peg), None);
        }
        // Beside a flat of the head, which its corner reaches after a twelfth of a turn.
        let place = DQuat::from_rotation_z(PI / 6.0) * dvec3(1.99 * radius, 0.0, 0.5 * radius);
        let stud = [bore.clone(), moved(&cube(1e-3 * radius), place)].concat();
        let time = past(&Tree::mesh(&[peg.clone(), head].concat()), ends, &Tree::mesh(&stud));
        assert_near(time.unwrap(), PI / 6.0 / 3.0, 0.005);
        // A bore that is too tight for the corners of the peg, which starts with its flats to the bore's.
        let tight = mapped(&bore, |at| at * (radius * (1.0 - 1e-5) / (radius + 1e-5)));
        assert!(past(&Tree::mesh(&peg), ends, &Tree::mesh(&tight)).is_some_and(|time| time > 0.0));
    }
}

#[test]
fn an_edge_rolls_over_an_edge() {
    let bar = |axis: DVec3, z: f64| {
        let (half, turn) = (axis * 0.5 + 0.05, DQuat::from_axis_angle(axis, PI / 4.0));
        let lift = DVec3::Z * z * 0.05 * 2f64.sqrt();
        Tree::mesh(&mapped(&block(-half, half, 1), |at| turn * at + lift))
    };
    let (lower, upper) = (bar(DVec3::X, -1.0), bar(DVec3::Y, 1.0));
    let rolled =
        |z: f64, angle: f64| pose(DVec3::Z * z, DQuat::from_scaled_axis(dvec3(angle, angle, 0.0)));
    assert_eq!(past(&upper, [rolled(1e-7, -0.2), rolled(1e-7, 0.2)], &lower), None);
    assert!(
        past(&upper, [rolled(1e-5, -0.2), rolled(-1e-5, 0.2)], &lower).is_some_and(|it| it <= 0.5)
    );
}

/// A turn of the first body about a line near z, and a glide of either body that is mostly slight.
struct Turn([[(DVec3, DVec3); 2]; 2]);

impl Turn {
    fn new(random: &mut fastrand::Rng) -> Self {
        let mut vector = |scale: f64| DVec3::from(random_pose(random, scale).position);
        let (place, spin, along) =
            (vector(0.3) + vector(1.0).normalize(), vector(3.0).z, vector(1.0));
        let mut slight = || {
            let scale = 10f64.powf(-3.0 * vector(1.0).x.abs());
            vector(0.5 * scale)
        };
        let slide = if along.z > 0.0 { along.with_z(0.0) * 0.3 } else { DVec3::Z * along.z };
        Self([
            [(-slide, DVec3::ZERO), (slide + slight() * 0.1, DVec3::Z * spin + slight() * 0.1)],
            [(place, DVec3::ZERO), (place + slight(), slight())],
        ])
    }

    fn poses(&self, time: f64) -> [bpa_pose; 2] {
        self.0.map(|[from, to]| pose(from.0.lerp(to.0, time), DQuat::from_scaled_axis(to.1 * time)))
    }
}

#[test]
fn a_turn_that_just_reaches_its_margin_hits() {
    const SAMPLES: u32 = 40;
    let (trees, mut random, mut brinks) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1), 0);
    let rounds = if cfg!(target_arch = "aarch64") { 100 } else { 1500 };
    for round in 0..rounds {
        let [a, b] = [round, round / trees.len()].map(|it| &trees[it % trees.len()]);
        let turn = Turn::new(&mut random);
        let gap = |time: f64| {
            let [here, there] = turn.poses(time);
            a.at(here).nearest(b.at(there), 0).distance
        };
        let (mut when, mut step) = (0.5, 1.0 / f64::from(SAMPLES));
        for count in [SAMPLES / 2, 3, 3, 3, 3].map(|count| count as i32) {
            let times = (-count..=count).map(|it| (when + step * f64::from(it)).clamp(0.0, 1.0));
            when = times.map(|it| (gap(it), it)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
            step /= 4.0;
        }
        let ([from, to], least) = ([0.0, 1.0].map(|time| turn.poses(time)), gap(when));
        if least < 1e-3 || least + 1e-4 > gap(0.0).min(gap(1.0)) {
            continue;
        }
        brinks += 1;
        let sweep = |margin: f64, time: *mut f64| {
            checked(unsafe {
                bpa_sweep(a.0, &from[0], &to[0], b.0, &from[1], &to[1], margin, 1e-6, time)
            })
        };
        let mut time = f64::NAN;
        assert!(sweep(least + 2e-6, std::ptr::null_mut()), "round {round} misses");
        assert!(sweep(least + 2e-6, &mut time) && time <= when, "round {round} misses");
        assert!(!sweep(least - 1e-5, &mut time) || gap(time) < least - 5e-6, "round {round}");
    }
    assert!(brinks > rounds / 5, "{brinks}");
}
