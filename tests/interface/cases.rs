//! Small inputs with known answers, each a kind of fault that users of other libraries have met.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, SQRT_2};

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;
use crate::setting::*;

#[test]
fn containment() {
    in_every_setting(|setting| {
        let small = setting.mesh(&cube(0.5));
        assert!(setting.hits(setting.mesh(&cube(2.0)).at(ORIGIN), small.at(ORIGIN), 0.0));
        setting.assert_apart(setting.surface(&cube(2.0)).at(ORIGIN), small.at(ORIGIN), 0.75);
    });
}

#[test]
fn open_mesh() {
    in_every_setting(|setting| {
        let (bin, small) = (setting.mesh(&cube(1.0)[..10]), setting.mesh(&cube(0.2)));
        setting.assert_apart(bin.at(ORIGIN), small.at(ORIGIN), 0.4);
    });
}

#[test]
fn touching() {
    in_every_setting(|setting| {
        let block = setting.mesh(&cube(2.0));
        // By a face, an edge and a corner.
        for place in [at(2.0, 0.0, 0.0), at(2.0, 2.0, 0.0), at(2.0, 2.0, 2.0)] {
            assert!(setting.hits(block.at(ORIGIN), block.at(place), 0.0));
            let depth = setting.nearest(block.at(ORIGIN), block.at(place), BPA_SIGNED).distance;
            assert_near(depth, 0.0, TOLERANCE);
        }
        setting.assert_apart(block.at(ORIGIN), block.at(at(2.00001, 0.0, 0.0)), 0.00001);
    });
}

#[test]
fn contact_points() {
    in_every_setting(|setting| {
        let block = setting.mesh(&moved(&cube(1.0), DVec3::Z * 0.5));
        let table = setting.mesh(&moved(&cube(4.0), DVec3::Z * -2.0));
        let contacts = setting.contacts(block.at(ORIGIN), table.at(ORIGIN));
        assert!(!contacts.is_empty());
        for [x, y, z] in contacts.iter().flat_map(|contact| [contact.point_a, contact.point_b]) {
            assert!(z.abs() <= TOLERANCE && x.abs().max(y.abs()) <= 0.5 + TOLERANCE, "{x} {y} {z}");
        }
    });
}

#[test]
fn degenerate_triangle() {
    let (start, end) = (DVec3::ZERO, dvec3(2.0, 1.0, 0.0));
    in_every_setting(|setting| {
        let point = setting.sphere(0.0);
        for corners in
            [[start, end, end], [end, end, start], [end, start, end], [start, end, end / 2.0]]
        {
            let segment = setting.mesh(&[corners]);
            let nearest = setting.assert_apart(
                segment.at(ORIGIN),
                point.at(at(1.5, 0.25, 0.0)),
                0.2f64.sqrt(),
            );
            assert_point(nearest.point_a, [1.3, 0.65, 0.0]);
        }
        setting.assert_apart(setting.mesh(&[[end; 3]]).at(ORIGIN), point.at(ORIGIN), 5f64.sqrt());
    });
}

#[test]
fn coplanar() {
    in_every_setting(|setting| {
        let triangle = setting.mesh(&[DVec3::AXES]);
        let shifted = setting.mesh(&moved(&[DVec3::AXES], dvec3(2.0, -2.0, 0.0)));
        setting.assert_apart(triangle.at(ORIGIN), shifted.at(ORIGIN), SQRT_2);
        setting.assert_apart(triangle.at(ORIGIN), triangle.at(at(2.0, -2.0, 0.0)), SQRT_2);
        assert!(setting.hits(triangle.at(ORIGIN), triangle.at(at(0.5, -0.5, 0.0)), 0.0));
    });
}

#[test]
fn frames() {
    in_every_setting(|setting| {
        let (ball, block) = (setting.sphere(1.0), setting.mesh(&cube(2.0)));
        let nearest =
            setting.assert_apart(ball.at(at(1.0, 2.0, 3.0)), block.at(at(1.0, 7.0, 3.0)), 3.0);
        assert_point(nearest.point_a, [1.0, 3.0, 3.0]);
        assert_point(nearest.point_b, [1.0, 6.0, 3.0]);
    });
}

#[test]
fn argument_order() {
    in_every_setting(|setting| {
        let ball = setting.sphere(0.1);
        let voxels =
            setting.cloud(&[DVec3::splat(5.0), dvec3(1.05, 0.05, 0.05)], 0.05, BPA_CLOUD_CUBES);
        let nearest = setting.assert_apart(ball.at(at(0.0, 0.05, 0.05)), voxels.at(ORIGIN), 0.9);
        assert_point(nearest.point_a, [0.1, 0.05, 0.05]);
        assert_point(nearest.point_b, [1.0, 0.05, 0.05]);
        assert_point(nearest.normal, [1.0, 0.0, 0.0]);
        assert_eq!((nearest.part_a, nearest.part_b), (0, 1));
    });
}

#[test]
fn depth_however_finely_the_faces_are_divided() {
    in_every_setting(|setting| {
        for divisions in [1, 2, 7] {
            let block = setting.mesh(&divided_cube(2.0, divisions));
            let deepest =
                setting.nearest(block.at(ORIGIN), block.at(at(1.5, 0.2, 0.1)), BPA_SIGNED);
            assert_near(deepest.distance, -0.5, TOLERANCE);
            assert_point(deepest.normal, [1.0, 0.0, 0.0]);
        }
    });
}

#[test]
fn depth_on_a_diagonal() {
    in_every_setting(|setting| {
        let large = setting.mesh(&cube(1.0));
        let small = setting.mesh(&moved(&cube(0.4), DVec3::splat(0.4)));
        let deepest = setting.nearest(large.at(ORIGIN), small.at(ORIGIN), BPA_SIGNED);
        assert_near(deepest.distance, -0.3, TOLERANCE);
        assert_near(DVec3::from(deepest.normal).max_element(), 1.0, TOLERANCE);
    });
}

#[test]
fn margin_in_a_scene() {
    in_every_setting(|setting| {
        let block = setting.mesh(&cube(1.0));
        let (a, b) = (block.at(ORIGIN), block.at(at(1.3, 0.0, 0.0)));
        assert!(setting.hits(a, b, 0.5));
        assert!(!setting.hits(a, b, 0.2));
    });
}

#[test]
fn padding_a_thin_slab() {
    in_every_setting(|setting| {
        let slab = setting.mesh(&mapped(&cube(1.0), |vertex| vertex * dvec3(2.0, 1.0, 0.04)));
        let ball = setting.sphere(0.01);
        for (padding, hit) in [(0.1, true), (0.06, false)] {
            let (scene, [padded, _]) = setting.scene(slab.at(ORIGIN), ball.at(at(0.0, 0.0, 0.1)));
            checked(unsafe { bpa_scene_pad(scene.0, padded, padding * setting.scale) });
            assert_eq!(scene.hits(&zeroed(), &options()), hit);
        }
    });
}

#[test]
fn both_bodies_move() {
    in_every_setting(|setting| {
        let (block, left, right) =
            (setting.mesh(&cube(1.0)), at(-3.0, 0.0, 0.0), at(3.0, 0.0, 0.0));
        setting.assert_meet(block.at(left), right, block.at(right), left, 5.0 / 12.0);
    });
}

#[test]
fn pure_rotation() {
    in_every_setting(|setting| {
        let blade = setting.mesh(&[[DVec3::Z * -0.1, DVec3::Z * 0.1, DVec3::X]]);
        let (ball, place) =
            (setting.sphere(0.05), at(0.9 * FRAC_1_SQRT_2, 0.9 * FRAC_1_SQRT_2, 0.0));
        let time = (FRAC_PI_4 - (0.05f64 / 0.9).asin()) / FRAC_PI_2;
        assert_near(time, 0.464614, 1e-6);
        // A quaternion and its negative are one rotation, so both take the shorter way.
        let quarter = DQuat::from_rotation_z(FRAC_PI_2);
        for end in [quarter, -quarter] {
            setting.assert_meet(
                blade.at(ORIGIN),
                pose(DVec3::ZERO, end),
                ball.at(place),
                place,
                time,
            );
        }
    });
}

#[test]
fn tunnelling() {
    in_every_setting(|setting| {
        let (bullet, wall) = (setting.mesh(&cube(0.01)), setting.mesh(&square(2.0, DVec3::X, 1)));
        let place = at(0.525, 0.0, 0.0);
        setting.assert_meet(bullet.at(ORIGIN), at(1.0, 0.0, 0.0), wall.at(place), place, 0.52);
    });
}

#[test]
fn a_room_of_half_spaces() {
    in_every_setting(|setting| {
        let (plane, ball) = (Tree::halfspace(), setting.sphere(0.5));
        let wall = pose(DVec3::X * -2.0 * setting.scale, DQuat::from_rotation_y(FRAC_PI_2));
        let room = Tree::group(&[(&plane, ORIGIN), (&plane, wall)]);
        let (room, start) = (room.at(ORIGIN), ball.at(at(-1.0, 50.0, 3.0)));
        assert_eq!(setting.assert_apart(room, start, 0.5).shape_a, 1);
        assert!(setting.hits(room, ball.at(at(900.0, 0.0, -900.0)), 0.0));
        setting.assert_meet(room, ORIGIN, start, at(9.0, 0.0, -2.0), 0.5);
    });
}

#[test]
fn cleared_map() {
    in_every_setting(|setting| {
        let block = setting.mesh(&cube(1.0));
        for points in [&[][..], &[DVec3::NAN, DVec3::INFINITY]] {
            let map = setting.cloud(points, 0.1, BPA_CLOUD_CUBES);
            for margin in [0.0, 1e6] {
                assert!(!setting.hits(block.at(ORIGIN), map.at(ORIGIN), margin));
            }
            assert_eq!(setting.nearest(block.at(ORIGIN), map.at(ORIGIN), 0).distance, UNLIMITED);
        }
    });
}

#[test]
fn far_from_the_origin() {
    in_every_setting(|setting| {
        // The distance lies in the poses, and then in the vertices.
        let (block, far) = (setting.mesh(&cube(1.0)), |x| at(x, 0.0, 0.0));
        setting.assert_apart(block.at(far(100000.0)), block.at(far(100001.001)), 0.001);
        assert!(setting.hits(block.at(far(100000.0)), block.at(far(100000.999)), 0.0));
        let [first, clear, hit] = [100000.0, 100001.001, 100000.999]
            .map(|x| setting.mesh(&moved(&cube(1.0), DVec3::X * x)));
        setting.assert_apart(first.at(ORIGIN), clear.at(ORIGIN), 0.001);
        assert!(setting.hits(first.at(ORIGIN), hit.at(ORIGIN), 0.0));
    });
}

#[cfg(feature = "files")]
#[test]
fn mirrored_scale() {
    let path = format!("{}/tetrahedron-{}.obj", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let vertices: String =
        tetrahedron().concat().iter().map(|v| format!("v {} {} {}\n", v.x, v.y, v.z)).collect();
    std::fs::write(&path, vertices + "f 1 2 3\nf 4 5 6\nf 7 8 9\nf 10 11 12\n").unwrap();
    let c_path = std::ffi::CString::new(path.as_str()).unwrap();
    in_every_setting(|setting| {
        let scale = [setting.scale, setting.scale, -setting.scale];
        let mirrored =
            Tree::built(|out| unsafe { bpa_load(c_path.as_ptr(), scale.as_ptr(), 0, out) });
        let point = setting.sphere(0.0);
        assert!(setting.hits(mirrored.at(ORIGIN), point.at(at(0.1, 0.1, -0.1)), 0.0));
        setting.assert_apart(mirrored.at(ORIGIN), point.at(at(0.1, 0.1, 0.1)), 0.1);
    });
    std::fs::remove_file(path).unwrap();
}

#[test]
fn threads_share_handles_from_the_first_call() {
    let trees = Tree::of_every_kind();
    let mut random = fastrand::Rng::with_seed(1);
    let bodies: Vec<_> = trees.iter().map(|tree| tree.at(random_pose(&mut random, 1.5))).collect();
    let (scene, ids) = Scene::of(&bodies);
    let start = std::sync::Barrier::new(8);
    let answers = || {
        let mut random = fastrand::Rng::with_seed(2);
        let answer = |round: usize| {
            let (body, moved) = (round % ids.len(), [random_pose(&mut random, 1.5)]);
            let nearest = scene.nearest(&state(&ids[body..=body], &moved), &options());
            let depth = trees[body].at(moved[0]).nearest(bodies[0], BPA_SIGNED).distance;
            (nearest.body_a, nearest.body_b, nearest.contact.distance, depth)
        };
        (0..30).map(answer).collect::<Vec<_>>()
    };
    let together = std::thread::scope(|scope| {
        let run = || {
            start.wait();
            answers()
        };
        [(); 8].map(|()| scope.spawn(run)).map(|thread| thread.join().unwrap())
    });
    let alone = answers();
    assert!(together.iter().all(|found| *found == alone));
}

/// The benchmark measures the cost. Here, the answers on either side of the gap.
#[test]
fn margin_between_large_meshes() {
    let sphere = Tree::mesh(&ball(1.0, 158));
    let (a, b) = (sphere.at(ORIGIN), sphere.at(at(2.5, 0.0, 0.0)));
    assert!(!a.hits(b, 0.01) && !a.hits(b, 0.4999) && a.hits(b, 0.5001));
}
