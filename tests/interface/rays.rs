//! Rays, against formulas and a search of every triangle that share nothing with the library.

use std::ptr::null;

use glam::{DQuat, DVec3, dvec3};

use crate::errors::assert_refused;
use crate::library::*;
use crate::meshes::*;

pub fn ray(origin: DVec3, direction: DVec3) -> bpa_ray {
    bpa_ray { origin: origin.into(), direction: direction.into(), limit: UNLIMITED }
}

#[track_caller]
pub fn cast(Posed(tree, pose): Posed, ray: bpa_ray) -> bpa_ray_hit {
    let mut hit: bpa_ray_hit = zeroed();
    let is_hit = checked(unsafe { bpa_cast_rays(tree.0, &pose, &ray, 1, &mut hit) });
    assert_eq!(is_hit, hit.distance.is_finite());
    assert_near(DVec3::from(hit.normal).length(), f64::from(u8::from(is_hit)), 1e-9);
    hit
}

fn placed(pose: &bpa_pose, point: DVec3) -> DVec3 {
    DQuat::from_array(pose.orientation) * point + DVec3::from(pose.position)
}

fn point(random: &mut fastrand::Rng, reach: f64) -> DVec3 {
    random_pose(random, reach).position.into()
}

/// Möller and Trumbore's test of each triangle: the least distance, and whose it is.
fn first_triangle(triangles: &[Triangle], origin: DVec3, way: DVec3) -> Option<(f64, usize)> {
    let crossings = triangles.iter().enumerate().filter_map(|(index, &[a, b, c])| {
        let (p, q) = (way.cross(c - a), (origin - a).cross(b - a));
        let [u, v, t] =
            [(origin - a).dot(p), way.dot(q), (c - a).dot(q)].map(|it| it / (b - a).dot(p));
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t >= 0.0).then_some((t, index))
    });
    crossings.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn a_mesh_gives_its_first_triangle() {
    let mut random = fastrand::Rng::with_seed(1);
    for (scale, offset, away) in
        [(1.0, 0.0, 1.0), (1e-4, 0.0, 1.0), (1e5, 0.0, 1.0), (1.0, 4e5, 1.0), (1.0, 0.0, 1e4)]
    {
        let mut triangles = torus(0.4, 0.15, 24);
        triangles.extend((0..100).map(|_| [(); 3].map(|()| point(&mut random, 0.4) * 0.3)));
        let triangles = mapped(&triangles, |vertex| vertex * scale + offset);
        let tree = Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(&triangles) });
        let pose = random_pose(&mut random, scale);
        let (turn, mut hits) = (DQuat::from_array(pose.orientation), 0);
        for _ in 0..400 {
            let origin = point(&mut random, scale * away) + offset;
            let way = (point(&mut random, 0.4 * scale) + offset - origin).normalize();
            let hit = cast(tree.at(pose), ray(placed(&pose, origin), turn * way * 3.0));
            let Some((distance, index)) = first_triangle(&triangles, origin, way) else {
                assert_eq!(hit, bpa_ray_hit { distance: UNLIMITED, body: BPA_NONE, ..zeroed() });
                continue;
            };
            assert_near(hit.distance, distance, 1e-6 * scale);
            assert_eq!((hit.part, hit.shape, hit.flags), (index as u32, 0, 0));
            let ([a, b, c], normal) = (triangles[index], turn.inverse() * DVec3::from(hit.normal));
            assert!(
                normal.dot(way) < 0.0
                    && normal.cross((b - a).cross(c - a).normalize()).length() < 1e-6
            );
            hits += 1;
        }
        assert!((100..390).contains(&hits), "{hits}");
    }
}

#[test]
fn no_ray_slips_through_an_edge_or_a_vertex() {
    let mut random = fastrand::Rng::with_seed(2);
    for triangles in [ball(1.0, 8), divided_cube(1.0, 5)] {
        let tree = Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(&triangles) });
        for pose in [ORIGIN, random_pose(&mut random, 1.0), random_pose(&mut random, 1e6)] {
            for [a, b, _] in &triangles {
                for target in [*a, a.midpoint(*b), a.lerp(*b, random.f64())] {
                    let origin = placed(&pose, point(&mut random, 0.2));
                    let way = placed(&pose, target) - origin;
                    assert_near(cast(tree.at(pose), ray(origin, way)).distance, way.length(), 1e-7);
                }
            }
        }
    }
}

#[test]
fn many_rays_in_a_call_end_where_each_does_alone() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut trees = Tree::of_every_kind();
    trees.push(Tree::mesh(&torus(0.4, 0.15, 40)));
    for tree in &trees {
        for count in [5, 64, 150] {
            let pose = random_pose(&mut random, 0.2);
            let rays: Vec<_> = (0..count)
                .map(|index| {
                    let origin = point(&mut random, 1.0);
                    // Some run along an axis, and some stop short.
                    let way = if index % 4 == 0 {
                        DVec3::AXES[index % 3]
                    } else {
                        point(&mut random, 0.4) - origin
                    };
                    bpa_ray { limit: [UNLIMITED, 0.7][index % 2], ..ray(origin, way) }
                })
                .collect();
            let mut hits = vec![zeroed(); count];
            checked(unsafe {
                bpa_cast_rays(tree.0, &pose, rays.as_ptr(), count, hits.as_mut_ptr())
            });
            for (&ray, hit) in rays.iter().zip(hits) {
                let alone = cast(tree.at(pose), ray);
                assert_near(hit.distance.min(1e9), alone.distance.min(1e9), 1e-9);
                assert_eq!(hit.flags, alone.flags);
            }
        }
    }
}

#[test]
fn touching_is_a_hit() {
    let (block, sheet) =
        (Tree::built(|out| unsafe { bpa_build_box(2.0, 2.0, 2.0, out) }), square(2.0, DVec3::Z, 2));
    let sheet = Tree::mesh(&moved(&sheet, DVec3::Z));
    for tree in [&block, &Tree::mesh(&cube(2.0)), &sheet] {
        let distance = |origin, way| cast(tree.at(ORIGIN), ray(origin, way)).distance;
        // In a face's plane, along an edge, past a corner, and from the face itself.
        assert_near(distance(dvec3(-3.0, 0.3, 1.0), DVec3::X), 2.0, 1e-9);
        assert_near(distance(dvec3(-3.0, 1.0, 1.0), DVec3::X), 2.0, 1e-9);
        assert_near(distance(dvec3(0.0, 2.0, 1.0), dvec3(1.0, -1.0, 0.0)), 2f64.sqrt(), 1e-9);
        for way in [DVec3::X, DVec3::Z, DVec3::NEG_Z] {
            assert_eq!(distance(dvec3(0.2, 0.3, 1.0), way), 0.0);
        }
        assert_eq!(distance(dvec3(-3.0, 0.3, 1.00001), DVec3::X), UNLIMITED);
        for (limit, wanted) in [(2.0, 2.0), (1.99999, 9.0), (0.0, 9.0)] {
            let down = bpa_ray { limit, ..ray(dvec3(0.2, 0.3, 3.0), DVec3::NEG_Z) };
            assert_near(cast(tree.at(ORIGIN), down).distance.min(9.0), wanted, 1e-12);
        }
    }
    let needle = Tree::mesh(&[[DVec3::X, DVec3::NEG_X, DVec3::NEG_X]]);
    assert_eq!(cast(needle.at(ORIGIN), ray(DVec3::Y, DVec3::NEG_Y)).distance, 1.0);
    assert_eq!(
        cast(needle.at(ORIGIN), ray(dvec3(2.0, 1.0, 0.0), DVec3::NEG_Y)).distance,
        UNLIMITED
    );
}

/// Negative just inside a shape.
type Height = fn(DVec3) -> f64;

fn primitives() -> Vec<(Tree, Height)> {
    vec![
        (Tree::sphere(0.4), |at| at.length() - 0.4),
        (Tree::halfspace(), |at| at.z),
        (Tree::ellipsoid(dvec3(0.2, 0.5, 0.4)), |at| (at / dvec3(0.2, 0.5, 0.4)).length() - 1.0),
        (Tree::built(|out| unsafe { bpa_build_box(0.4, 0.6, 0.8, out) }), |at| {
            (at.abs() - dvec3(0.2, 0.3, 0.4)).max_element()
        }),
        (Tree::built(|out| unsafe { bpa_build_capsule(0.2, 0.6, out) }), |at| {
            at.with_z((at.z.abs() - 0.3).max(0.0)).length() - 0.2
        }),
        (Tree::built(|out| unsafe { bpa_build_cylinder(0.3, 0.8, out) }), |at| {
            (at.x.hypot(at.y) - 0.3).max(at.z.abs() - 0.4)
        }),
        (Tree::built(|out| unsafe { bpa_build_cone(0.4, 0.8, out) }), |at| {
            (at.x.hypot(at.y) - 0.5 * (0.4 - at.z)).max(-0.4 - at.z)
        }),
    ]
}

/// The first zero within `limit` of a convex function that starts above it.
fn first_zero(height: impl Fn(f64) -> f64, limit: f64) -> Option<f64> {
    let (mut low, mut high) = (0.0, limit);
    for _ in 0..90 {
        let (a, b) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        if height(a) > 0.0 && height(a) > height(b) { low = a } else { high = b }
    }
    (height(high) < 1e-9).then_some(high)
}

#[test]
fn primitives_give_their_true_surfaces() {
    let mut random = fastrand::Rng::with_seed(3);
    for (tree, height) in primitives() {
        let mut counts = [0; 3];
        for _ in 0..600 {
            let (pose, origin) = (random_pose(&mut random, 5.0), point(&mut random, 0.7));
            let (turn, way) = (
                DQuat::from_array(pose.orientation),
                (point(&mut random, 0.5) - origin).normalize(),
            );
            let hit = cast(
                tree.at(pose),
                bpa_ray { limit: 3.0, ..ray(placed(&pose, origin), turn * way) },
            );
            if height(origin) < 0.0 {
                assert_eq!((hit.distance, hit.flags), (0.0, BPA_RAY_INSIDE));
                counts[0] += 1;
            } else if let Some(distance) = first_zero(|time| height(origin + way * time), 3.0) {
                assert_near(hit.distance, distance, 1e-8);
                let at = origin + way * distance;
                let slope =
                    DVec3::AXES.map(|axis| height(at + axis * 1e-6) - height(at - axis * 1e-6));
                assert!((turn * DVec3::from(slope).normalize()).distance(hit.normal.into()) < 1e-5);
                counts[1] += 1;
            } else {
                assert_eq!(hit.distance, UNLIMITED);
                counts[2] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 5), "{counts:?}");
    }
}

#[test]
fn a_cloud_gives_its_first_point() {
    let mut random = fastrand::Rng::with_seed(4);
    let points: Vec<_> = (0..200).map(|_| point(&mut random, 1.0)).collect();
    let sizes: [(u32, Height); 2] =
        [(BPA_CLOUD_SPHERES, DVec3::length), (BPA_CLOUD_CUBES, |at| at.abs().max_element())];
    for (shape, size) in sizes {
        let tree = Tree::cloud(&cloud(&points, 0.07, shape));
        for _ in 0..100 {
            let origin = point(&mut random, 1.0).normalize() * 2.0;
            let way = (point(&mut random, 1.0) - origin).normalize();
            let zeros = (0..).zip(&points).filter_map(|(index, centre)| {
                Some((first_zero(|time| size(origin + way * time - centre) - 0.07, 5.0)?, index))
            });
            let (distance, part) = zeros.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((9.0, 0));
            let hit = cast(tree.at(ORIGIN), ray(origin, way));
            assert_near(hit.distance.min(9.0), distance, 1e-8);
            assert_eq!(hit.part, part);
        }
        let hit = cast(tree.at(ORIGIN), ray(points[7], DVec3::X));
        assert_eq!((hit.distance, hit.flags), (0.0, BPA_RAY_INSIDE));
    }
    let empty = Tree::cloud(&cloud(&[], 0.1, BPA_CLOUD_SPHERES));
    assert_eq!(cast(empty.at(ORIGIN), ray(DVec3::ZERO, DVec3::X)).distance, UNLIMITED);
}

#[test]
fn a_solid_mesh_stops_rays_within_it_and_at_its_holes() {
    let mut holed = divided_cube(1.0, 9);
    holed.retain(|corners| corners.iter().any(|at| at.distance(DVec3::Z * 0.5) > 0.08));
    let tree = Tree::mesh(&holed);
    let origins = [0.0, 0.0, 2.0, 2.0, 0.0].map(|z| dvec3(0.01, 0.02, z));
    let (rays, mut hits) = (origins.map(|origin| ray(origin, DVec3::NEG_Z)), [zeroed(); 5]);
    checked(unsafe { bpa_cast_rays(tree.0, &ORIGIN, rays.as_ptr(), 5, hits.as_mut_ptr()) });
    let (inside, hole) = ((0.0, BPA_RAY_INSIDE), (1.5, BPA_RAY_HOLE));
    assert_eq!(hits.map(|hit| (hit.distance, hit.flags)), [inside, inside, hole, hole, inside]);

    // The top is in two pieces, with a crack that is narrow enough to be welded.
    let mut cracked = cube(1.0);
    cracked[11] = cracked[11].map(|corner| corner + dvec3(-2e-7, 2e-7, 0.0));
    let hit = cast(
        Tree::mesh(&cracked).at(ORIGIN),
        ray(dvec3(0.1 - 1e-7, 0.1 + 1e-7, 2.0), dvec3(0.0, 0.0, -1.0)),
    );
    assert_near(hit.distance, 1.5, 1e-6);
}

#[track_caller]
fn cast_all(
    scene: &Scene,
    state: &bpa_state,
    options: &bpa_options,
    rays: &[bpa_ray],
) -> Vec<bpa_ray_hit> {
    let mut hits = vec![zeroed(); rays.len()];
    checked(unsafe {
        bpa_scene_cast_rays(scene.0, state, options, rays.as_ptr(), rays.len(), hits.as_mut_ptr())
    });
    hits
}

#[test]
fn groups_and_scenes_give_the_first_of_their_bodies() {
    let (trees, floor, mut random) =
        (Tree::of_every_kind(), Tree::halfspace(), fastrand::Rng::with_seed(5));
    let mut bodies: Vec<_> =
        trees.iter().cycle().take(40).map(|tree| tree.at(random_pose(&mut random, 3.0))).collect();
    bodies.push(floor.at(at(0.0, 0.0, -4.0)));
    let (scene, mut ids) = Scene::of(&bodies);
    let poses: Vec<_> = (0..15).map(|_| random_pose(&mut random, 3.0)).collect();
    bodies.iter_mut().zip(&poses).for_each(|(body, pose)| body.1 = *pose);
    let guest =
        bpa_guest { tree: trees[0].0, offset: at(1.0, 0.0, 0.0), parent: BPA_NONE, flags: 0 };
    bodies.push(trees[0].at(guest.offset));
    ids.push(BPA_GUEST);
    let group = Tree::group(&bodies.iter().map(|body| (body.0, body.1)).collect::<Vec<_>>());
    let rays: Vec<_> =
        (0..500).map(|_| ray(point(&mut random, 3.0), point(&mut random, 1.0))).collect();
    let options = bpa_options { guests: &guest, guest_count: 1, margin: 0.5, ..options() };
    for (&ray, found) in
        rays.iter().zip(cast_all(&scene, &state(&ids[..15], &poses), &options, &rays))
    {
        let each: Vec<_> = bodies.iter().map(|&body| cast(body, ray)).collect();
        let least = each.iter().map(|hit| hit.distance).fold(1e9, f64::min);
        let grouped = cast(group.at(ORIGIN), ray);
        assert_near(found.distance.min(1e9), least, 1e-8);
        assert_near(grouped.distance.min(1e9), least, 1e-8);
        if least < 1e9 {
            assert_near(each[grouped.shape as usize].distance, least, 1e-8);
            let own = each[ids.iter().position(|&id| id == found.body).unwrap()];
            assert_near(own.distance, least, 1e-8);
            assert!(least == 0.0 || DVec3::from(own.normal).distance(found.normal.into()) < 1e-6);
        }
    }
}

#[cfg(feature = "files")]
#[test]
fn a_robot_is_seen_in_its_state_unless_it_is_left_out() {
    unsafe extern "C" fn skip(id: *mut std::ffi::c_void, body: u32, other: u32) -> bool {
        other == BPA_NONE && body == unsafe { *id.cast::<u32>() }
    }
    let arm = crate::arm::Arm::new(c"");
    let (mut upper, along) = (arm.link("upper"), [ray(dvec3(0.0, 0.3, 0.0), DVec3::Y)]);
    let across = [ray(dvec3(0.5, 1.0, 0.0), DVec3::NEG_Y)];
    let turned = crate::arm::rows(&arm.joints[..1], &[std::f64::consts::FRAC_PI_2]);
    let seen = |state: &bpa_state, options: bpa_options, rays: &[bpa_ray]| {
        let hit = cast_all(&arm.scene, state, &options, rays)[0];
        (hit.body, (hit.distance * 1e6).round() / 1e6)
    };
    let only = |flags| bpa_options { flags, ..options() };
    assert_eq!(seen(&zeroed(), options(), &across), (upper, 0.95));
    assert_eq!(seen(&zeroed(), only(BPA_NO_SELF), &across), (BPA_NONE, UNLIMITED));
    assert_eq!(seen(&zeroed(), options(), &along), (arm.post, 0.95));
    assert_eq!(seen(&zeroed(), only(BPA_NO_WORLD), &along), (BPA_NONE, UNLIMITED));
    assert_eq!(seen(&turned, options(), &across), (BPA_NONE, UNLIMITED));
    assert_eq!(seen(&turned, options(), &along), (upper, 0.0));
    assert_eq!(seen(&turned, only(BPA_NO_SELF), &along), (arm.post, 0.95));
    let skipping = bpa_options { skip: Some(skip), user: user(&mut upper), ..options() };
    assert_eq!(seen(&turned, skipping, &along), (arm.link("fore"), 0.7));
}

#[test]
fn a_bad_ray_is_named_and_no_ray_reads_as_a_miss() {
    let (tree, good) = (Tree::sphere(1.0), ray(DVec3::X * 5.0, DVec3::X));
    let (scene, _) = Scene::of(&[tree.at(ORIGIN)]);
    let bad = [
        (bpa_ray { origin: [f64::NAN; 3], ..good }, "origin"),
        (bpa_ray { direction: [0.0; 3], ..good }, "direction"),
        (bpa_ray { direction: [UNLIMITED, 0.0, 0.0], ..good }, "direction"),
        (bpa_ray { limit: -1.0, ..good }, "limit"),
        (bpa_ray { limit: f64::NAN, ..good }, "limit"),
    ];
    for (ray, word) in bad {
        let rays = [good, ray, good];
        let calls: [&dyn Fn(*mut bpa_ray_hit) -> i32; 2] = [
            &|hits| unsafe { bpa_cast_rays(tree.0, &ORIGIN, rays.as_ptr(), 3, hits) },
            &|hits| unsafe { bpa_scene_cast_rays(scene.0, null(), null(), rays.as_ptr(), 3, hits) },
        ];
        for call in calls {
            let mut hits = [bpa_ray_hit { distance: 7.0, ..zeroed() }; 3];
            assert_refused(call(hits.as_mut_ptr()), &["rays[1]", word]);
            assert_eq!(hits, [bpa_ray_hit { body: BPA_NONE, ..zeroed() }; 3]);
            assert_refused(call(std::ptr::null_mut()), &["hits"]);
        }
    }
    for scale in [1e-300, 1e300] {
        assert_near(
            cast(tree.at(ORIGIN), ray(DVec3::X * 5.0, DVec3::NEG_X * scale)).distance,
            4.0,
            1e-12,
        );
    }
    assert!(!checked(unsafe { bpa_cast_rays(tree.0, &ORIGIN, null(), 0, std::ptr::null_mut()) }));
}

#[test]
fn ground_of_no_thickness_is_met_on_its_top() {
    let (mut heights, mut random) = (vec![0.0; 21 * 21], fastrand::Rng::with_seed(1));
    heights[22] = 5.0;
    let field = Tree::height_field(&heights, 21, [50.0; 2], 0.0);
    let mesh = Tree::mesh(&terrain(&heights, 21, [50.0; 2], 0.0));
    for _ in 0..300 {
        let way = point(&mut random, 50.0).with_z(-0.3);
        let [on_field, on_mesh] =
            [&field, &mesh].map(|it| cast(it.at(ORIGIN), ray(dvec3(503.0, 501.0, 0.3), way)));
        assert_near(on_field.distance, way.length(), 1e-6);
        assert_near(on_mesh.distance, way.length(), 1e-6);
        assert!(on_field.part < 2 * 20 * 20);
    }
}

#[test]
fn the_normal_faces_a_ray_that_leaves_a_round_surface() {
    let mut random = fastrand::Rng::with_seed(1);
    for tree in [Tree::sphere(1.0), Tree::built(|out| unsafe { bpa_build_cylinder(1.0, 2.0, out) })]
    {
        for _ in 0..100 {
            let pose = random_pose(&mut random, 1.0);
            let way = DQuat::from_array(pose.orientation) * DVec3::X;
            let hit = cast(tree.at(pose), ray(placed(&pose, DVec3::X), way));
            assert_near(DVec3::from(hit.normal).dot(way), -1.0, 1e-6);
        }
    }
}

#[test]
fn a_ray_that_is_all_but_level_passes_over_a_top() {
    for slope in [1e-20, 1e-100, 1e-160, 1e-300] {
        let over = |height| ray(DVec3::Z * height, dvec3(1.0, 0.0, -slope));
        for tree in Tree::of_every_kind() {
            for limit in [1e305, UNLIMITED] {
                let ray = bpa_ray { limit, ..over(tree.info().max[2] + 0.01) };
                assert_eq!(cast(tree.at(ORIGIN), ray).distance, UNLIMITED);
            }
        }
        assert_near(cast(Tree::halfspace().at(ORIGIN), over(1.0)).distance * slope, 1.0, 1e-6);
    }
}
