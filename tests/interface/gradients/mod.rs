//! `bpa_scene_gradients`.

mod contacts;
mod rows;

use std::ptr::{null, null_mut};

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;

#[derive(Clone, Default)]
struct Values {
    joints: Vec<u32>,
    values: Vec<f64>,
    bodies: Vec<u32>,
    poses: Vec<bpa_pose>,
}

impl Values {
    fn of(body: u32, pose: bpa_pose) -> Self {
        Self { bodies: vec![body], poses: vec![pose], ..Self::default() }
    }

    fn state(&self) -> bpa_state {
        bpa_state {
            joints: self.joints.as_ptr(),
            values: self.values.as_ptr(),
            joint_count: self.joints.len(),
            ..state(&self.bodies, &self.poses)
        }
    }

    fn nudged(&self, column: usize, by: f64) -> Self {
        let mut nudged = self.clone();
        match column.checked_sub(self.joints.len()) {
            None => nudged.values[column] += by,
            Some(place) if place % 6 < 3 => nudged.poses[place / 6].position[place % 3] += by,
            Some(place) => {
                let orientation = &mut nudged.poses[place / 6].orientation;
                let turn = DQuat::from_axis_angle(DVec3::AXES[place % 3], by);
                *orientation = (turn * DQuat::from_array(*orientation)).into();
            }
        }
        nudged
    }
}

fn within(margin: f64) -> bpa_options {
    bpa_options { flags: BPA_SIGNED, margin, self_margin: margin, ..options() }
}

impl Scene {
    fn gradients(
        &self,
        at: &Values,
        options: &bpa_options,
        most: u32,
    ) -> Vec<(bpa_pair, Vec<f64>)> {
        let (room, length, mut count) = (200, at.joints.len() + 6 * at.bodies.len(), 0);
        let (mut pairs, mut rows) = (vec![zeroed(); room], vec![f64::NAN; room * length]);
        let (pairs_at, rows_at) = (pairs.as_mut_ptr(), rows.as_mut_ptr());
        let is_hit = checked(unsafe {
            bpa_scene_gradients(
                self.0,
                &at.state(),
                options,
                most,
                pairs_at,
                rows_at,
                room,
                &mut count,
            )
        });
        assert_eq!(is_hit, count > 0);
        (0..count).map(|k| (pairs[k], rows[k * length..][..length].to_vec())).collect()
    }

    fn distances(&self, at: &Values, options: &bpa_options) -> Vec<bpa_pair> {
        let mut list = Vec::new();
        checked(unsafe {
            bpa_scene_pairs(self.0, &at.state(), options, Some(collect), user(&mut list))
        });
        list
    }
}

fn cuboid(sides: DVec3) -> Tree {
    Tree::built(|out| unsafe { bpa_build_box(sides.x, sides.y, sides.z, out) })
}

#[test]
fn too_little_room_and_bad_arguments_are_errors() {
    let ball = Tree::sphere(1.0);
    let (scene, ids) =
        Scene::of(&[ball.at(ORIGIN), ball.at(at(1.0, 0.0, 0.0)), ball.at(at(0.0, 1.0, 0.0))]);
    let (moved, unknown) = (state(&ids[..1], &[ORIGIN]), state(&[9], &[ORIGIN]));
    let (mut pairs, mut rows) = ([bpa_pair::default(); 2], [7.0; 12]);
    let (pairs_at, rows_at) = (pairs.as_mut_ptr(), rows.as_mut_ptr());
    let run = |state: *const bpa_state, most, pairs, rows, capacity| {
        let mut count = 99;
        let status = unsafe {
            bpa_scene_gradients(scene.0, state, null(), most, pairs, rows, capacity, &mut count)
        };
        (status, count)
    };
    assert_eq!(run(&moved, 1, null_mut(), null_mut(), 0), (BPA_ERROR_LIMIT, 2));
    assert_eq!(run(null(), 1, null_mut(), null_mut(), 0), (BPA_ERROR_LIMIT, 3));
    assert_eq!(run(&moved, 0, pairs_at, rows_at, 1), (BPA_ERROR_ARGUMENT, 0));
    assert_eq!(run(&moved, 1, null_mut(), rows_at, 1), (BPA_ERROR_ARGUMENT, 0));
    assert_eq!(run(&moved, 1, pairs_at, null_mut(), 1), (BPA_ERROR_ARGUMENT, 0));
    assert_eq!(run(&unknown, 1, pairs_at, rows_at, 1), (BPA_ERROR_ARGUMENT, 0));
    assert_eq!(run(&moved, 1, pairs_at, rows_at, 1), (BPA_ERROR_LIMIT, 2));
    assert_eq!((pairs[0].body_a, pairs[0].contact.distance), (BPA_NONE, 0.0));
    assert_eq!(
        (pairs[1], &rows[..6], &rows[6..]),
        (bpa_pair::default(), &[0.0; 6][..], &[7.0; 6][..])
    );
    assert_eq!(run(&moved, u32::MAX, pairs.as_mut_ptr(), rows.as_mut_ptr(), 2), (BPA_HIT, 2));
    let status = unsafe {
        bpa_scene_gradients(scene.0, &moved, null(), 1, null_mut(), null_mut(), 0, null_mut())
    };
    assert_eq!((status, last_error().as_str()), (BPA_ERROR_ARGUMENT, "count is NULL"));
}
