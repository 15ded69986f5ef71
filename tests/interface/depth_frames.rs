//! Clouds as sensors give them: in scan order, of f32 at any stride, with holes, edges and noise.

use std::ptr::{null, null_mut};

use glam::{DQuat, DVec3, Vec3, dvec3, vec3};

use crate::library::*;

const COLUMNS: usize = 101;

/// A wall with posts before it. A share of the pixels have no return, in each way of saying so.
fn frame(count: usize, lost: f32, offset: f32) -> Vec<Vec3> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    let mut pixel = |index: usize| {
        let (column, row) = (index % COLUMNS, index / COLUMNS);
        let depth = if column % 29 < 5 { 1.0 } else { 2.0 } + 0.004 * random.f32();
        let point = vec3(column as f32 / 100.0 - 0.5, row as f32 / 100.0, 1.0) * depth + offset;
        let holes = [point.with_y(f32::NAN), point.with_z(f32::INFINITY), Vec3::splat(offset)];
        if random.f32() < lost { holes[random.usize(..holes.len())] } else { point }
    };
    (0..count).map(&mut pixel).collect()
}

/// What lies between the points is no number, and nothing follows the last.
fn spaced(points: &[Vec3], words: usize) -> Vec<f32> {
    let padded = |point: &Vec3| point.to_array().into_iter().chain([f32::NAN; 5]).take(words);
    points.iter().flat_map(padded).take(words * (points.len() - 1) + 3).collect()
}

fn view(buffer: &[f32], words: usize) -> bpa_cloud {
    bpa_cloud {
        points: buffer.as_ptr().cast(),
        point_count: buffer.len().div_ceil(words),
        point_stride: words * size_of::<f32>(),
        vertex_type: BPA_VERTEX_F32,
        ..cloud(&[], 0.0, BPA_CLOUD_SPHERES)
    }
}

fn for_each_frame(check: impl Fn(&[Vec3], &bpa_cloud, DVec3)) {
    for count in [1, 8, 9, 64, 4000, 4003] {
        for (lost, offset, words) in [(0.0, 0.0, 3), (0.1, 0.0, 8), (0.1, 50.0, 3), (0.7, 0.0, 4)] {
            let points = frame(count, lost, offset);
            check(&points, &view(&spaced(&points, words), words), DVec3::splat(offset.into()));
        }
    }
}

#[test]
fn a_tree_holds_each_finite_point_once() {
    for_each_frame(|points, input, sensor| {
        let tree = Tree::cloud(input);
        assert_eq!(tree.info().parts, points.iter().filter(|point| point.is_finite()).count());
        for (centre, radius) in [(dvec3(0.1, 0.3, 1.5), 0.61), (DVec3::ZERO, 9.0)] {
            let (ball, centre) = (Tree::sphere(radius), sensor + centre);
            let contacts = tree.at(ORIGIN).contacts(ball.at(pose(centre, DQuat::IDENTITY)), 0.0);
            let mut found: Vec<_> = contacts.iter().map(|it| it.part_a as usize).collect();
            found.sort_unstable();
            let is_inside = |&index: &usize| points[index].as_dvec3().distance(centre) <= radius;
            assert_eq!(found, (0..points.len()).filter(is_inside).collect::<Vec<_>>());
        }
    });
}

#[test]
fn the_self_filter_finds_the_points_on_a_ball() {
    let turn = DQuat::from_rotation_x(0.7);
    for_each_frame(|points, input, sensor| {
        for (radius, margin) in [(0.3, 0.02), (0.0, 0.3), (0.3, 0.0)] {
            let centre = sensor + dvec3(-0.9, 0.1, 1.9);
            let (scene, _) = Scene::of(&[Tree::sphere(radius).at(pose(turn * centre, turn))]);
            let (mut touched, sensor) = (vec![true; points.len()], pose(DVec3::ZERO, turn));
            checked(unsafe {
                bpa_scene_mask_cloud(scene.0, null(), input, &sensor, margin, touched.as_mut_ptr())
            });
            let is_near = |point: &Vec3| point.as_dvec3().distance(centre) <= radius + margin;
            assert_eq!(touched, points.iter().map(is_near).collect::<Vec<_>>());
        }
    });
}

#[test]
fn a_vast_coordinate_is_named_and_not_taken_for_a_hole() {
    for (index, value) in [(3, Vec3::MAX), (99, vec3(0.0, -2e15, 0.0))] {
        let mut points = frame(100, 0.1, 0.0);
        points[index] = value;
        let status = unsafe { bpa_build_cloud(&view(&spaced(&points, 3), 3), &mut null_mut()) };
        assert_eq!(status, BPA_ERROR_LIMIT);
        assert!(last_error().contains(&format!("point {index}")), "{}", last_error());
    }
}
