//! Solids in one mesh that touch, overlap or share their walls.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec3, dvec3};

use crate::enclosures::*;
use crate::library::*;
use crate::meshes::*;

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
    for (sides, rise, hole) in
        [(8, 0.8, 0.0), (32, 0.8, 0.0), (32, -0.3, 0.0), (20, 0.8, 0.2), (20, -0.6, 0.2)]
    {
        let can = lathe(&[[hole, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, -1.0], [0.0, -1.0]], sides);
        let dome = mapped(&lathe(&arc(0.0, 90.0, sides), sides), |at| at.with_z(at.z * rise));
        assert_encloses(&[can, dome], &on_axis(&[-0.9, -0.2, 0.1, 0.5, 0.9]), &on_axis(&[1.1]));
    }
}

#[test]
fn a_domed_wall_in_a_narrow_neck() {
    for rise in [0.2, -0.2] {
        let half = |z: f64| lathe(&[[0.0, 2.0 * z], [1.0, 2.0 * z], [1.0, z], [0.3, 0.0]], 16);
        let dome = lathe(&[[0.0, rise], [0.3, 0.0]], 16);
        let inside = on_axis(&[-1.5, -0.3, -0.05, 0.05, 0.3, 1.5]);
        for dome in [inside_out(&dome), dome] {
            assert_encloses(&[half(1.0), inside_out(&half(-1.0)), dome], &inside, &on_axis(&[2.1]));
        }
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

/// From none to a thousandth of a side. A weld takes some of those near 1e-6, and f32 rounds others away.
const CRACKS: [f64; 8] = [0.0, 1e-9, 2e-7, 7e-7, 1.5e-6, 5e-6, 1e-4, 1e-3];

/// How `assert_union` cuts up and winds its solids.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    OneInsideOut,
    /// Each face has divisions of its own, so edges meet at T-junctions.
    Junctions,
    /// One is inside out, and a loose triangle stands on an edge.
    Fin,
    /// One lacks a triangle, and one may be inside out.
    Hole,
    /// Each lacks a triangle or a quadrilateral, and one may be inside out.
    Holes,
    /// The last lacks a side, so it may be open or closed, and one may be inside out.
    Bin,
}

/// Checks that a mesh of cracked unit cubes, mapped by `solids`, holds just their union.
fn assert_union(random: &mut Rng, solids: &[DAffine3], crack: f64, fault: Fault) {
    let within = |random: &mut Rng, half| DVec3::from(random_pose(random, half).position);
    let holds = |solid: &DAffine3, point: DVec3, margin: f64| {
        (solid.inverse().transform_point3(point) - 0.5).abs().max_element() < 0.5 + margin
    };
    // The first is turned over unless it lies within the others, where it would be a cavity.
    let sticks_out = lattice([2; 3]).into_iter().any(|corner| {
        let corner = solids[0].transform_point3(corner);
        !solids[1..].iter().any(|other| holds(other, corner, 0.02))
    });
    // Half of a whole face may be as wide as the hollow.
    let least_divisions = match fault {
        Fault::Hole => 2,
        Fault::Holes => 3,
        _ => 1,
    };
    let (mut parts, divisions) = (Vec::new(), random.usize(least_divisions..4));
    let is_always_turned = matches!(fault, Fault::OneInsideOut | Fault::Fin);
    for (number, solid) in solids.iter().enumerate() {
        let is_turned = number == 0 && sticks_out && (is_always_turned || random.bool());
        for side in 0..6 {
            let divisions = if fault == Fault::Junctions { random.usize(1..4) } else { divisions };
            let shift = within(random, crack);
            let face = mapped(&faces_of(1.0, divisions)[side], |at| {
                let jitter = (at * 1e3 + shift / (crack + 1e-99) * 7.0).map(f64::sin) * crack;
                solid.transform_point3(at + 0.5) + shift + jitter
            });
            parts.push(if is_turned { inside_out(&face) } else { face });
        }
    }
    if fault == Fault::Fin {
        let [from, to, _] = parts[0][0];
        parts.push(vec![[from, to, from + within(random, 0.3)]]);
    }
    if fault == Fault::Hole {
        let face = &mut parts[random.usize(..6 * solids.len())];
        face.remove(random.usize(..face.len()));
    }
    for faces in parts.chunks_mut(6).filter(|_| fault == Fault::Holes) {
        let face = &mut faces[random.usize(..6)];
        let first = 2 * random.usize(..face.len() / 2);
        face.drain(first..=first + random.usize(..2));
    }
    let mut solids = solids;
    if fault == Fault::Bin {
        parts.remove(parts.len() - 1 - random.usize(..6));
        solids = &solids[..solids.len() - 1];
    }
    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    for solid in solids.iter().cycle().take(40 * solids.len()) {
        let point = solid.transform_point3(within(random, 0.9) + 0.5);
        if !solids.iter().any(|it| holds(it, point, 0.03) && !holds(it, point, -0.03)) {
            let is_inside = solids.iter().any(|it| holds(it, point, 0.0));
            if is_inside { &mut inside } else { &mut outside }.push(point);
        }
    }
    outside.retain(|_| fault != Fault::Bin);
    println!("cracks of {crack}, {fault:?}, in {solids:?}");
    assert_encloses_when(&[WINDINGS[random.usize(..2)]], &parts, &inside, &outside);
}

fn assert_unions(rounds: usize, solids: impl Fn(&mut Rng) -> Vec<DAffine3>) {
    let mut random = Rng::with_seed(1);
    for crack in CRACKS.into_iter().cycle().take(rounds * CRACKS.len()) {
        for fault in [
            Fault::OneInsideOut,
            Fault::Junctions,
            Fault::Fin,
            Fault::Hole,
            Fault::Holes,
            Fault::Bin,
        ] {
            let solids = solids(&mut random);
            assert_union(&mut random, &solids, crack, fault);
        }
    }
}

#[test]
fn cracked_prisms_about_one_edge_are_their_union() {
    assert_unions(4, |random| {
        let side = |angle: f64, length: f64| dvec3(angle.cos(), angle.sin(), 0.0) * length;
        let prisms = (0..random.usize(2..4)).map(|_| {
            // Half the time its walls lie on another's, or beside them.
            let [start, width, first, second] =
                [(); 4].map(|()| random.bool().then(|| random.f64()));
            let start = start.map_or(FRAC_PI_2 * f64::from(random.u8(..2)), |it| 6.0 * it);
            let end = start + width.map_or(FRAC_PI_2, |it| 0.5 + 2.0 * it);
            let [first, second] = [first, second].map(|it| it.map_or(1.0, |it| 0.4 + it));
            DAffine3::from_mat3(DMat3::from_cols(side(start, first), side(end, second), DVec3::Z))
        });
        prisms.collect()
    });
}

#[test]
fn cracked_boxes_that_share_faces_edges_and_corners_are_their_union() {
    assert_unions(4, |random| {
        let boxes = (0..random.usize(2..6)).map(|_| {
            let [a, b] = [(); 2].map(|()| DVec3::from([(); 3].map(|()| f64::from(random.u8(..3)))));
            DAffine3::from_translation(a.min(b) / 2.0)
                * DAffine3::from_scale(((a - b).abs() + 1.0) / 2.0)
        });
        boxes.collect()
    });
}

#[test]
fn a_box_that_is_inside_out_and_crosses_another_along_its_edges() {
    let host = block(DVec3::ZERO, dvec3(1.5, 1.0, 1.5), 3);
    let peg = block(DVec3::splat(0.5), dvec3(1.0, 1.5, 1.0), 2);
    let beside = block(dvec3(1.0, 1.0, 0.5), DVec3::splat(1.5), 2);
    let inside = [dvec3(0.64, 0.76, 0.69), dvec3(0.7, 1.2, 0.8), dvec3(1.2, 1.3, 0.9)];
    assert_encloses_when(
        &WINDINGS[..2],
        &[host, inside_out(&peg), beside],
        &inside,
        &[dvec3(0.2, 1.2, 0.7)],
    );
}

#[test]
fn air_between_cracked_slabs_is_air() {
    assert_unions(1, |random| {
        let overhang = 0.25 * f64::from(random.u8(..2));
        let slab = |side: usize| {
            let axis = DVec3::AXES[side / 2];
            let size = (1.0 - axis) * (1.0 + 2.0 * overhang) + axis * 0.25;
            let centre = axis * [-0.625, 0.625][side % 2];
            DAffine3::from_translation(centre - size / 2.0) * DAffine3::from_scale(size)
        };
        (0..6).map(slab).collect()
    });
}

#[test]
fn holes_that_are_near_each_other_are_not_sewn_together() {
    let lacking = |low: DVec3, high: DVec3, corner: DVec3| {
        let mut solid = block(low, high, 1);
        let on_top = |corners: &[DVec3; 3]| corners.iter().all(|at| at.z == high.z);
        let place = solid.iter().position(|corners| on_top(corners) && corners.contains(&corner));
        solid.remove(place.unwrap());
        solid
    };
    let first = lacking(dvec3(0.0, 0.5, 0.0), dvec3(1.5, 1.5, 1.0), dvec3(0.0, 0.5, 1.0));
    for [x, y] in [[0.3, 0.0], [1.3, 0.0], [0.3, 1.4], [1.3, 1.4]] {
        let second = lacking(dvec3(0.3, 0.0, 0.0), dvec3(1.3, 1.4, 1.0), dvec3(x, y, 1.0));
        let inside = [dvec3(0.7, 0.8, 0.1), dvec3(0.2, 0.7, 0.2), dvec3(0.7, 0.2, 0.2)];
        for second in [inside_out(&second), second] {
            let parts = [first.clone(), second];
            assert_encloses_when(&WINDINGS[..2], &parts, &inside, &[dvec3(0.1, 0.2, 0.2)]);
        }
    }
}

#[test]
fn a_sink_of_one_sheet_in_a_counter_stays_open() {
    let mut cubes = lattice([3, 3, 1]);
    let middle = cubes.remove(4);
    let mut parts: Vec<_> = cubes.iter().map(|&at| moved(&cube(1.0), at)).collect();
    let mut sink = block(middle - dvec3(0.5, 0.5, 1.5), middle + 0.5, 1);
    sink.retain(|corners| corners.iter().any(|corner| corner.z < 0.49));
    parts.push(sink);
    assert_encloses_when(&WINDINGS[..3], &parts, &cubes, &[middle, middle - DVec3::Z]);
}

#[test]
fn a_triangular_bin_beside_a_box_stays_open() {
    let mut bin = mapped(&block(DVec3::ZERO, DVec3::ONE, 1), |at| at.with_y(at.y * (1.0 - at.x)));
    bin.retain(|[a, b, c]| a != b && b != c && c != a && a.z + b.z + c.z < 3.0);
    let parts = [bin, block(-DVec3::X, dvec3(0.0, 1.0, 1.0), 1)];
    assert_encloses_when(&WINDINGS[..3], &parts, &[dvec3(-0.5, 0.4, 0.6)], &[dvec3(0.3, 0.3, 0.5)]);
}

#[test]
fn a_triangle_that_is_stored_twice_fills_no_room() {
    let slab = |side: usize| {
        let axis = DVec3::AXES[side / 2];
        let (centre, half) = (axis * [-1.1, 1.1][side % 2], 1.0 - 0.9 * axis);
        (block(centre - half, centre + half, 1), centre)
    };
    let (slabs, inside): (Vec<_>, Vec<_>) = (0..6).map(slab).unzip();
    for &twice in slabs.iter().flatten().step_by(5) {
        let parts = [&slabs[..], &[vec![twice]]].concat();
        assert_encloses_when(&WINDINGS[..2], &parts, &inside, &[dvec3(0.1, 0.2, 0.3)]);
    }
}

#[test]
fn a_bin_that_is_half_within_a_box_stays_open_and_the_box_stays_solid() {
    for divisions in 1..4 {
        let mut bin = block(dvec3(0.0, 0.0, 0.5), dvec3(1.0, 0.5, 1.0), divisions);
        bin.retain(|corners| corners.iter().any(|corner| corner.z < 0.99));
        let solid = block(dvec3(0.5, 0.0, 0.0), dvec3(1.5, 0.5, 1.0), divisions);
        let inside = [dvec3(0.7, 0.2, 0.8), dvec3(1.2, 0.3, 0.7), dvec3(0.8, 0.2, 0.3)];
        assert_encloses_when(&WINDINGS[..2], &[bin, solid], &inside, &[dvec3(0.2, 0.3, 0.7)]);
    }
}
