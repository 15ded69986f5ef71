//! Which meshes are solid, and where their inside is.

use glam::{DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;
use crate::setting::*;

/// Probes lie on axes and diagonals, where a ray would meet edges and corners.
const CORE: [[f64; 3]; 5] =
    [[0.0; 3], [0.25, 0.0, 0.0], [0.0, 0.0, 0.25], [0.25; 3], [-0.21, 0.13, -0.07]];
/// Inside `cube(2)`, outside `cube(1)`.
const RIND: [[f64; 3]; 4] = [[0.75, 0.0, 0.0], [0.0, 0.0, -0.75], [0.75; 3], [-0.61, 0.83, 0.17]];
const BEYOND: [[f64; 3]; 3] = [[1.25, 0.0, 0.0], [0.0, 0.0, -1.25], [-1.25; 3]];

/// Tries a point, a small mesh and a voxel at each place.
#[track_caller]
fn assert_solid_at(triangles: &[Triangle], inside: &[[f64; 3]], outside: &[[f64; 3]]) {
    in_every_setting(|setting| {
        let body = setting.mesh(triangles);
        let voxel = setting.cloud(&[DVec3::ZERO], 0.01, BPA_CLOUD_CUBES);
        for probe in [setting.sphere(0.0), setting.mesh(&cube(0.02)), voxel] {
            for (places, wanted) in [(inside, true), (outside, false)] {
                for &[x, y, z] in places {
                    let hit = setting.hits(body.at(ORIGIN), probe.at(at(x, y, z)), 0.0);
                    assert_eq!(hit, wanted, "at {x} {y} {z}");
                }
            }
        }
    });
}

#[track_caller]
fn assert_solid_cube(triangles: &[Triangle]) {
    assert_solid_at(triangles, &[&CORE[..], &RIND].concat(), &BEYOND);
}

#[track_caller]
fn assert_shell_counts(triangles: &[Triangle], solid: usize, open: usize) {
    let info = Tree::mesh(triangles).info();
    assert_eq!((info.solid_shells, info.open_shells), (solid, open));
}

#[test]
fn closed() {
    assert_solid_cube(&cube(2.0));
    assert_solid_at(&ball(1.0, 12), &CORE, &[[0.75; 3]]);
    assert_solid_at(&torus(0.75, 0.2, 16), &[[0.75, 0.0, 0.0], [0.0, -0.7, 0.1]], &CORE);
    assert_shell_counts(&ball(1.0, 12), 1, 0);
}

#[test]
fn inside_out_alone() {
    assert_solid_cube(&inside_out(&cube(2.0)));
}

#[test]
fn mixed_winding() {
    for every in [2, 3, 7] {
        let mut mesh = divided_cube(2.0, 3);
        mesh.iter_mut().step_by(every).for_each(|corners| corners.swap(1, 2));
        assert_solid_cube(&mesh);
    }
}

#[test]
fn each_face_twice() {
    let mesh = divided_cube(2.0, 2);
    assert_solid_cube(&[mesh.clone(), mesh.clone()].concat());
    assert_solid_cube(&[mesh.clone(), inside_out(&mesh)].concat());
    assert_solid_cube(&[&mesh[..], &mesh[..5]].concat());
}

#[test]
fn corners_that_miss_by_rounding() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut mesh = divided_cube(2.0, 3);
    for vertex in mesh.as_flattened_mut() {
        *vertex += DVec3::from(random_pose(&mut random, 2e-7).position);
    }
    assert_shell_counts(&mesh, 1, 0);
    assert_solid_cube(&mesh);
}

#[test]
fn small_holes() {
    // One in the middle of each face, where a ray along an axis would leave: 0.6% of the area.
    let mut mesh = divided_cube(2.0, 13);
    mesh.retain(|&[a, b, c]| ((a + b + c) / 3.0).length() > 1.001);
    assert_eq!(mesh.len(), 12 * 13 * 13 - 12);
    assert_shell_counts(&mesh, 1, 0);
    assert_solid_cube(&mesh);
}

#[test]
fn a_crack_along_an_edge() {
    let mut mesh = cube(2.0);
    for vertex in mesh[10..].as_flattened_mut().iter_mut().filter(|vertex| vertex.x > 0.0) {
        vertex.z += 0.002;
    }
    assert_solid_cube(&mesh);
}

#[test]
fn faces_that_meet_at_t_junctions() {
    assert_solid_cube(&[&cube(2.0)[..10], &divided_cube(2.0, 3)[90..]].concat());
}

#[test]
fn open_shells_have_no_inside() {
    let bin = &cube(2.0)[..10];
    assert_shell_counts(bin, 0, 1);
    let everywhere = [&CORE[..], &RIND, &BEYOND].concat();
    assert_solid_at(bin, &[], &everywhere);
    assert_solid_at(&[bin, &inside_out(bin)].concat(), &[], &everywhere);
    assert_solid_at(&cube(2.0)[..8], &[], &everywhere);
}

#[test]
fn a_solid_in_an_open_bin() {
    let mesh = [&cube(2.0)[..10], &cube(1.0)].concat();
    assert_shell_counts(&mesh, 1, 1);
    assert_solid_at(&mesh, &CORE, &RIND);
}

#[test]
fn a_sheet_or_a_fin_changes_nothing() {
    assert_solid_cube(&[cube(2.0), moved(&square(3.0, DVec3::Z, 1), DVec3::Z * 0.5)].concat());
    let fin = [dvec3(1.0, 1.0, 1.0), dvec3(1.0, 1.0, -1.0), dvec3(1.05, 1.05, 0.0)];
    assert_solid_cube(&[cube(2.0), vec![fin]].concat());
}

#[test]
fn nested_and_wound_alike() {
    let mesh = [cube(2.0), cube(1.0)].concat();
    assert_solid_cube(&mesh);
    assert_solid_cube(&inside_out(&mesh));
}

#[test]
fn a_cavity() {
    let mesh = [cube(2.0), inside_out(&cube(1.0))].concat();
    assert_solid_at(&mesh, &RIND, &CORE);
    assert_solid_at(&inside_out(&mesh), &RIND, &CORE);
}

#[test]
fn an_island_in_a_cavity() {
    let mesh = [cube(0.2), inside_out(&cube(1.0)), cube(2.0)].concat();
    assert_solid_at(&mesh, &[&RIND[..], &CORE[..1]].concat(), &CORE[1..]);
}

#[test]
fn very_deep_nesting_errs_towards_solid() {
    let shell =
        |i: i32| if i % 2 == 0 { cube(f64::from(i)) } else { inside_out(&cube(f64::from(i))) };
    let (body, point) =
        (Tree::mesh(&(1..=600).flat_map(shell).collect::<Vec<_>>()), Tree::sphere(0.0));
    for i in 1..=600 {
        let hit = body.at(ORIGIN).hits(point.at(at(f64::from(i) / 2.0 - 0.2, 0.1, 0.05)), 0.0);
        assert!(if i % 2 == 0 { hit } else { !hit || i < 400 }, "just inside shell {i}");
    }
}

#[test]
fn overlapping() {
    let other = moved(&cube(2.0), dvec3(0.5, 0.6, 0.45));
    let inside = [&CORE[..], &RIND, &[[1.25; 3]]].concat();
    for other in [inside_out(&other), other] {
        assert_solid_at(&[cube(2.0), other].concat(), &inside, &[[-1.25; 3], [1.25, -0.9, 0.0]]);
    }
}

#[test]
fn a_shell_within_the_bounds_of_another_is_not_nested() {
    let mesh = [torus(2.0, 1.0, 12), inside_out(&cube(1.0))].concat();
    assert_solid_at(&mesh, &CORE, &RIND[..2]);
}

#[test]
fn blocks_that_share_a_face_an_edge_or_a_corner() {
    for [x, y, z] in [[2.0, 0.0, 0.0], [2.0, 2.0, 0.0], [2.0; 3]] {
        let other = moved(&cube(2.0), dvec3(x, y, z));
        for other in [inside_out(&other), other] {
            let inside = [&CORE[..], &[[x, y, z]]].concat();
            assert_solid_at(&[cube(2.0), other].concat(), &inside, &BEYOND[1..]);
        }
    }
}

#[test]
fn rooms_that_share_one_wall() {
    // A sleeve between two closed blocks, whose facing sides are its ends.
    let block = |z| moved(&cube(2.0), DVec3::Z * z);
    let rooms = [&CORE[..], &RIND, &[[0.1, 0.2, 2.3], [0.1, 0.2, -2.3]]].concat();
    let parts = [block(-2.0), cube(2.0)[..8].to_vec(), block(2.0)];
    for order in [[0, 1, 2], [1, 0, 2], [2, 0, 1]] {
        assert_solid_at(&order.map(|part| parts[part].clone()).concat(), &rooms, &BEYOND[..1]);
    }
}

#[test]
fn deforming_opens_and_closes_a_shell() {
    let closed = cube(2.0);
    let lifted = [&closed[..10], &moved(&closed[10..], DVec3::Z * 3.0)].concat();
    let (point, mut tree) = (Tree::sphere(0.0), Tree::mesh(&closed));
    for (mesh, solid) in
        [(&lifted, false), (&closed, true), (&mapped(&closed, |vertex| -vertex), true)]
    {
        tree = Tree::built(|out| unsafe { bpa_deform(tree.0, &soup(mesh), out) });
        assert_eq!(tree.at(ORIGIN).hits(point.at(ORIGIN), 0.0), solid);
    }
}

/// `divided_cube(2, divisions)` without its faces at the given x, moved along x.
fn duct(divisions: usize, open_ends: &[f64], by: f64) -> Vec<Triangle> {
    let mut mesh = divided_cube(2.0, divisions);
    mesh.retain(|corners| !open_ends.iter().any(|&x| corners.iter().all(|corner| corner.x == x)));
    moved(&mesh, DVec3::X * by)
}

#[test]
fn parts_that_share_one_wall() {
    let inside = [-2.0, 0.1, 2.0, 4.0].map(|x| [x, 0.3, 0.2]);
    let (block, outside) = (duct(2, &[], -2.0), [[0.0, 1.5, 0.0], [5.5, 0.0, 0.0]]);
    let cups = [0.0, 2.0, 4.0].map(|by| duct(2, &[-1.0], by)).concat();
    assert_solid_at(&[&block[..], &cups].concat(), &inside, &outside);
    assert_solid_at(&[&inside_out(&cups)[..], &block].concat(), &inside, &outside);
    let (tube, other) = (duct(2, &[-1.0, 1.0], 0.0), duct(2, &[], 2.0));
    assert_solid_at(&[&tube[..], &block, &other].concat(), &inside[..3], &outside);
    assert_solid_at(&[tube, block].concat(), &inside[..1], &inside[1..]);
}

#[test]
fn a_shared_wall_with_a_t_junction() {
    let mut cup = duct(2, &[-1.0], 0.0);
    let on_rim =
        |corners: &Triangle, i: usize| corners[i].x == -1.0 && corners[(i + 1) % 3].x == -1.0;
    let place = cup.iter().position(|corners| (0..3).any(|i| on_rim(corners, i))).unwrap();
    let mut corners = cup.swap_remove(place);
    while !on_rim(&corners, 0) {
        corners.rotate_left(1);
    }
    let [a, b, c] = corners;
    cup.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
    assert_solid_cube(
        &[cup, mapped(&duct(2, &[], -1.0), |p| dvec3(p.x * 0.05 - 1.0, p.y, p.z))].concat(),
    );
}

#[test]
fn a_bin_on_a_solid_frame_stays_open() {
    let ring = |x: f64, half: f64| {
        [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
            .map(|(y, z)| dvec3(x, y * half, z * half))
    };
    let rings = [ring(-1.0, 1.0), ring(-1.0, 1.1), ring(-1.1, 1.1)];
    let mut mesh = duct(1, &[-1.0], 0.0);
    for (i, j) in (0..3).flat_map(|i| (0..4).map(move |j| (i, j))) {
        let (near, far, next) = (rings[i], rings[(i + 1) % 3], (j + 1) % 4);
        mesh.extend([[near[j], near[next], far[next]], [near[j], far[next], far[j]]]);
    }
    assert_solid_at(&mesh, &[[-1.03, 1.07, 0.0]], &CORE);
}

#[test]
fn a_doubled_lining_does_not_fill_a_hollow() {
    let lining = duct(2, &[-1.0], 0.0);
    let casing = mapped(&lining, |p| if p.x == -1.0 { p } else { p * 1.5 + DVec3::X * 0.5 });
    assert_solid_at(&[casing, lining.clone(), lining].concat(), &[[1.5, 0.0, 0.0]], &CORE);
}

#[test]
fn any_piece_may_be_the_one_inside() {
    let places: Vec<_> =
        (0..70).map(|i| dvec3(f64::from(i % 7), f64::from(i / 7), 0.0) * 3.0).collect();
    let pieces =
        |piece: &[Triangle]| -> Vec<_> { places.iter().flat_map(|&by| moved(piece, by)).collect() };
    let (block, speck) = (Tree::mesh(&cube(2.0)), Tree::mesh(&cube(0.1)));
    let members: Vec<_> = places.iter().map(|p| (&speck, at(p.x, p.y, p.z))).collect();
    let many = [
        Tree::mesh(&pieces(&cube(0.1))),
        Tree::mesh(&pieces(&cube(0.1)[..1])),
        Tree::mesh(&pieces(&[[DVec3::ZERO; 3]])),
        Tree::cloud(&cloud(&places, 0.0, BPA_CLOUD_SPHERES)),
        Tree::group(&members),
    ];
    let hosts = Tree::mesh(&pieces(&cube(2.0)));
    assert_eq!(hosts.info().solid_shells, places.len());
    for (outer, inner) in many.iter().map(|inner| (&block, inner)).chain([(&speck, &hosts)]) {
        for &DVec3 { x, y, z } in &places {
            let (one, all) = (outer.at(at(x, y, z)), inner.at(ORIGIN));
            assert!(one.hits(all, 0.0) && all.hits(one, 0.0), "at {x} {y}");
            assert_eq!(one.contacts(all, 0.0).len(), 1);
            assert!(!outer.at(at(x + 1.5, y, z)).hits(all, 0.0));
        }
    }
}

#[test]
fn a_closed_surface_can_lie_inside_a_solid() {
    in_every_setting(|setting| {
        let (solid, surface) = (setting.mesh(&cube(2.0)), setting.surface(&cube(0.5)));
        assert!(setting.hits(solid.at(ORIGIN), surface.at(ORIGIN), 0.0));
    });
}

#[test]
fn a_shell_that_a_bore_pierces_is_no_cavity() {
    let bored = lathe(&[[0.05, 1.0], [2.0, 1.0], [2.0, -1.0], [0.05, -1.0], [0.05, 1.0]], 4);
    for x in [0.0, 0.3] {
        let mesh = [bored.clone(), inside_out(&moved(&cube(1.0), DVec3::X * x))].concat();
        assert_solid_at(&mesh, &[[0.3, 0.2, 0.0], [0.3, 0.2, 0.8]], &[[0.0, 0.0, 0.8]]);
    }
}

#[test]
fn a_tank_of_slivers_is_hollow() {
    let can = |r: f64, z: f64| lathe(&[[0.0, z], [r, z], [r, -z], [0.0, -z]], 512);
    let (tank, point) = ([can(0.5, 1.0), inside_out(&can(0.49, 0.99))].concat(), Tree::sphere(0.0));
    for turn in [glam::DQuat::IDENTITY, glam::DQuat::from_scaled_axis(dvec3(0.6, 0.4, 0.2))] {
        let tank = Tree::mesh(&mapped(&tank, |corner| turn * corner));
        let is_solid = |x| tank.at(ORIGIN).hits(point.at(pose(turn * DVec3::X * x, turn)), 0.0);
        assert_eq!([0.0, 0.48, 0.495].map(is_solid), [false, false, true]);
    }
}
