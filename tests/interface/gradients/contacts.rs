//! A pair's further contacts against known geometry.

use super::*;
use crate::meshes::*;

/// Far past the tolerance within which corners tie.
const WIDE_STEP: f64 = 1e-4;

impl Scene {
    fn contacts(&self, at: &Values, margin: f64, most: u32) -> Vec<bpa_contact> {
        self.gradients(at, &within(margin), most).iter().map(|it| it.0.contact).collect()
    }

    /// Checks the rows of all contacts, by following each as the state is nudged.
    fn check_every_row(&self, at: &Values, margin: f64) {
        let found = self.gradients(at, &within(margin), 16);
        for column in 0..6 * at.bodies.len() {
            let ends =
                [-WIDE_STEP, WIDE_STEP].map(|by| self.contacts(&at.nudged(column, by), margin, 16));
            for (bpa_pair { contact, .. }, row) in &found {
                let is_same = |it: &&bpa_contact| {
                    DVec3::from(it.point_a).distance(contact.point_a.into()) < 1e-3
                };
                let [before, after] =
                    ends.each_ref().map(|it| it.iter().find(is_same).unwrap().distance);
                assert_near(row[column], (after - before) / (2.0 * WIDE_STEP), 2e-3);
            }
        }
    }
}

/// A box about the origin, as a primitive, a plain mesh and a fine one.
fn boxes(sides: DVec3) -> [Tree; 3] {
    let mesh = |divisions| Tree::mesh(&block(-sides / 2.0, sides / 2.0, divisions));
    [cuboid(sides), mesh(1), mesh(12)]
}

#[track_caller]
fn assert_points(found: impl Iterator<Item = [f64; 3]>, wanted: &[DVec3]) {
    let found: Vec<_> = found.map(DVec3::from).collect();
    let is_found = |point: &DVec3| found.iter().any(|it| it.distance(*point) < 1e-6);
    assert!(
        found.len() == wanted.len() && wanted.iter().all(is_found),
        "{found:?} are not {wanted:?}"
    );
}

#[test]
fn a_box_on_a_table_gets_its_corners() {
    let [plain, mesh, fine] = boxes(dvec3(2.0, 1.5, 0.2));
    let (floor, top) = (Tree::halfspace(), at(0.0, 0.0, -0.1));
    let tables = [plain.at(top), mesh.at(top), fine.at(top), floor.at(ORIGIN)];
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    for (table, body) in
        tables.iter().flat_map(|it| boxes(dvec3(0.3, 0.2, 0.1)).map(|body| (*it, body)))
    {
        let (scene, ids) = Scene::of(&[table, body.at(ORIGIN)]);
        for (gap, tilt) in [(0.01, 0.0), (0.0, 0.0), (-0.004, 0.0), (0.02, 0.05), (-0.002, 0.03)] {
            let turn = DQuat::from_rotation_x(tilt) * DQuat::from_rotation_z(0.4);
            let centre = dvec3(0.11, 0.07, 0.05 + gap);
            let wanted = corners.map(|(x, y)| centre + turn * dvec3(0.15 * x, 0.1 * y, -0.05));
            let at = Values::of(ids[1], pose(centre, turn));
            for most in [4, 100] {
                let found = scene.contacts(&at, 0.05, most);
                assert_points(found.iter().map(|it| it.point_b), &wanted);
                for contact in &found {
                    assert_near(contact.distance, contact.point_b[2], 1e-6);
                    assert!(contact.distance >= found[0].distance);
                }
            }
            assert_eq!(scene.contacts(&at, 0.05, 2).len(), 2);
            scene.check_every_row(&at, 0.05);
        }
    }
}

#[test]
fn corners_end_where_the_table_does_and_at_the_margin() {
    for (table, body) in boxes(dvec3(2.0, 2.0, 0.2)).iter().zip(&boxes(dvec3(0.4, 0.2, 0.1))) {
        let (scene, ids) = Scene::of(&[body.at(ORIGIN), table.at(at(0.0, 0.0, -0.1))]);
        let found = scene.contacts(&Values::of(ids[0], at(0.9, 0.95, 0.06)), 0.05, 8);
        let wanted =
            [(0.7, 0.85), (1.0, 0.85), (0.7, 1.0), (1.0, 1.0)].map(|(x, y)| dvec3(x, y, 0.0));
        assert_points(found.iter().map(|it| it.point_b), &wanted);

        let on_edge = Values::of(ids[0], pose(dvec3(0.0, 0.3, 0.12), DQuat::from_rotation_x(0.7)));
        let found = scene.contacts(&on_edge, 0.05, 8);
        assert_points(
            found.iter().map(|it| [it.point_a[0], 0.0, 0.0]),
            &[DVec3::X * 0.2, DVec3::X * -0.2],
        );
    }
}

#[test]
fn round_bodies_get_their_ends_and_rims() {
    let capsule = Tree::built(|out| unsafe { bpa_build_capsule(0.1, 0.4, out) });
    let cylinder = Tree::built(|out| unsafe { bpa_build_cylinder(0.1, 0.4, out) });
    let cone = Tree::built(|out| unsafe { bpa_build_cone(0.1, 0.4, out) });
    let lying = pose(DVec3::Z * 0.12, DQuat::from_rotation_y(1.55));
    let (ball, upright) = (Tree::sphere(0.1), at(0.0, 0.0, 0.21));
    let cases = [
        (&ball, lying, 1),
        (&capsule, lying, 2),
        (&cylinder, lying, 2),
        (&cylinder, upright, 8),
        (&cone, upright, 8),
    ];
    for table in &boxes(dvec3(2.0, 2.0, 0.2)) {
        for (body, pose, count) in cases {
            let (scene, ids) = Scene::of(&[table.at(at(0.03, 0.01, -0.1)), body.at(ORIGIN)]);
            let found = scene.contacts(&Values::of(ids[1], pose), 0.05, 16);
            assert_eq!(found.len(), count, "{found:?}");
            found.iter().for_each(|it| assert_near(it.distance, it.point_b[2], 1e-6));
            if count == 2 {
                scene.check_every_row(&Values::of(ids[1], pose), 0.05);
            }
        }
    }
}

/// Walls of one body, whose inner faces are at x = -0.1 and 0.1.
fn slots() -> Vec<Tree> {
    let centres = [-0.125, 0.125].map(|x| DVec3::X * x);
    let half = dvec3(0.025, 0.5, 0.5);
    let mesh = |cuts| Tree::mesh(&centres.map(|it| block(it - half, it + half, cuts)).concat());
    let wall = cuboid(2.0 * half);
    let cell = |i: i32| dvec3(0.0, f64::from(i / 20) - 9.5, f64::from(i % 20) - 9.5) * 0.05;
    let voxels: Vec<_> = (0..400).flat_map(|i| centres.map(|it| it + cell(i))).collect();
    vec![
        mesh(1),
        mesh(40),
        Tree::group(&centres.map(|it| (&wall, pose(it, DQuat::IDENTITY)))),
        Tree::cloud(&cloud(&voxels, 0.025, BPA_CLOUD_CUBES)),
    ]
}

#[test]
fn a_link_between_two_walls_gets_a_contact_from_each() {
    let turn = DQuat::from_scaled_axis(dvec3(0.3, 0.5, 0.6));
    for radius in [0.08, 0.098, 0.104] {
        let [round, coarse] = [40, 4].map(|rings| Tree::mesh(&ball(radius, rings)));
        for (walls, link) in slots().iter().flat_map(|it| {
            [&round, &coarse, &Tree::sphere(radius)]
                .map(|link| (it, Tree::group(&[(link, ORIGIN)])))
        }) {
            let (scene, ids) = Scene::of(&[link.at(ORIGIN), walls.at(ORIGIN)]);
            let place = pose(dvec3(0.003, 0.012, 0.017), turn);
            let found = scene.contacts(&Values::of(ids[0], place), 0.06, 3);
            for side in [-1.0, 1.0] {
                let face = pose(
                    DVec3::X * 0.1 * side,
                    DQuat::from_rotation_arc(DVec3::Z, DVec3::X * -side),
                );
                let wanted =
                    link.at(place).nearest(Tree::halfspace().at(face), BPA_SIGNED).distance;
                // The depth of whole concave bodies is only near the least.
                let slack = |place| if place == 0 && wanted < 0.0 { -0.1 * wanted } else { 1e-5 };
                let is_wanted = |(place, it): (usize, &bpa_contact)| {
                    it.normal[0] * side > 0.98 && (it.distance - wanted).abs() < slack(place)
                };
                assert!(
                    found.iter().enumerate().any(is_wanted),
                    "{radius} {side} {wanted} {:?} {found:?}",
                    [&link, walls].map(|it| it.info().parts)
                );
            }
        }
    }
}

#[test]
fn a_ball_on_a_floor_gets_the_walls_beside_it() {
    let slabs = |cuts| {
        let slab = |axis: DVec3| block(DVec3::splat(-0.2), 1.0 - axis, cuts);
        Tree::mesh(&DVec3::AXES.map(slab).concat())
    };
    for (room, link) in
        [1, 20].map(slabs).iter().zip([Tree::sphere(0.1), Tree::mesh(&ball(0.1, 60))])
    {
        let (scene, ids) = Scene::of(&[room.at(ORIGIN), link.at(ORIGIN)]);
        for gaps in
            [dvec3(0.04, 0.02, 1e-5), dvec3(0.03, -0.002, -0.06), dvec3(-0.01, -0.02, -0.03)]
        {
            let place = pose(gaps + 0.1, DQuat::IDENTITY);
            let found = scene.contacts(&Values::of(ids[1], place), 0.05, 4);
            for axis in 0..3 {
                let is_wanted = |it: &bpa_contact| {
                    it.normal[axis] > 0.99 && (it.distance - gaps[axis]).abs() < 3e-4
                };
                assert!(found.iter().any(is_wanted), "{gaps} {axis} {found:?}");
            }
        }
    }
}

#[test]
fn a_clip_gets_a_contact_at_each_jaw_and_corners_in_its_hollow() {
    let jaw = |y: f64| block(dvec3(-0.1, y - 0.01, -0.05), dvec3(0.1, y + 0.01, 0.05), 5);
    let (clip, rail) =
        (Tree::mesh(&[jaw(-0.04), jaw(0.04)].concat()), cuboid(dvec3(2.0, 0.04, 0.5)));
    let (scene, ids) = Scene::of(&[clip.at(ORIGIN), rail.at(ORIGIN)]);
    let found = scene.contacts(&Values::of(ids[0], at(0.0, 0.004, 0.0)), 0.02, 8);
    let corners = |y| {
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .map(|(x, z)| dvec3(0.1 * x, y, 0.05 * z))
    };
    assert_points(found.iter().map(|it| it.point_a), &[-0.026, 0.034].map(corners).concat());
}

#[test]
fn a_dumbbell_on_a_table_gets_both_ends() {
    let end = |x: f64| mapped(&ball(0.05, 4), |corner| corner + DVec3::X * x);
    let dumbbell = Tree::mesh(&[end(-0.2), end(0.2)].concat());
    for table in &boxes(dvec3(2.0, 2.0, 0.2)) {
        let (scene, ids) = Scene::of(&[table.at(at(0.0, 0.0, -0.1)), dumbbell.at(ORIGIN)]);
        let turn = DQuat::from_rotation_y(0.03);
        let found = scene.contacts(&Values::of(ids[1], pose(DVec3::Z * 0.06, turn)), 0.05, 4);
        let wanted = [-0.2, 0.2].map(|x| turn * dvec3(x, 0.0, -0.05) + DVec3::Z * 0.06);
        assert_points(found.iter().map(|it| it.point_b), &wanted);
    }
}

#[test]
fn further_contacts_are_padded_and_have_true_rows() {
    for walls in &slots() {
        let (scene, bodies) = Scene::of(&[Tree::sphere(0.06).at(ORIGIN), walls.at(ORIGIN)]);
        checked(unsafe { bpa_scene_pad(scene.0, bodies[0], 0.01) });
        checked(unsafe { bpa_scene_pad(scene.0, bodies[1], 0.025) });
        let poses = vec![at(0.01, 0.012, 0.017), ORIGIN];
        let at = Values { bodies, poses, ..Values::default() };
        let found = scene.contacts(&at, 0.02, 8);
        assert_points(
            found.iter().map(|it| it.point_a),
            &[0.08, -0.06].map(|x| dvec3(x, 0.012, 0.017)),
        );
        assert_near(found[0].distance, -0.005, 1e-6);
        assert_near(found[1].distance, 0.015, 1e-6);
        assert_eq!(scene.contacts(&at, 0.01, 8).len(), 1);
        scene.check_every_row(&at, 0.02);
    }
}

#[test]
fn every_contact_joins_two_surfaces_within_the_margin() {
    let (trees, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(4));
    let (point, mut further) = (Tree::sphere(1e-3), 0);
    let pairs = trees.iter().flat_map(|a| trees.iter().map(move |b| (a, b)));
    for (a, b) in pairs.cycle().take(1000) {
        let sides = [a, b].map(|tree| tree.at(random_pose(&mut random, 0.5)));
        let (scene, _) = Scene::of(&sides);
        let found = scene.contacts(&Values::default(), 0.3, 6);
        let nearest = scene.distances(&Values::default(), &within(0.3));
        assert_eq!(
            found.first().map(|it| it.distance),
            nearest.first().map(|it| it.contact.distance)
        );
        assert!(found.len() <= 6);
        for contact in found.iter().skip(1) {
            further += 1;
            assert!((found[0].distance..=0.3).contains(&contact.distance));
            for (body, end) in sides.iter().zip([contact.point_a, contact.point_b]) {
                let ball = point.at(pose(end.into(), DQuat::IDENTITY));
                assert_near(body.nearest(ball, BPA_SIGNED).distance, -1e-3, 1e-4);
            }
        }
    }
    assert!(further > 50, "{further}");
}
