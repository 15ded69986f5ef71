//! Each bound against the places that a motion really gives.

use super::{FreeMotion, Motion, PosePath, Screws, Shifted, Snapshot};
use crate::convex::Primitive;
use crate::math::Pose;
use crate::shape::Tree;
use fastrand::Rng;
use glam::{DQuat, DVec3};

pub fn vector(random: &mut Rng) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| 2.0 * random.f64() - 1.0))
}

pub fn times() -> impl Iterator<Item = f64> {
    (0..=10).map(|step| f64::from(step) / 10.0)
}

/// The first body turns about z. It slides, and the second moves, by up to `wobble`.
pub fn wobbly<'a>(trees: [&'a Tree; 2], wobble: f64, random: &mut Rng) -> FreeMotion<'a> {
    let turns =
        [DVec3::Z * 3.0 * random.f64(), vector(random) * wobble * f64::from(random.u8(1..4))];
    let pose_paths = turns.map(|turn| {
        let (from, slide) = (vector(random), vector(random) * wobble * random.f64());
        PosePath::new((from, DQuat::IDENTITY), (from + slide, DQuat::from_scaled_axis(turn)))
    });
    FreeMotion { trees, pose_paths }
}

/// The first body's screws for the whole motion, and the poses at its middle.
pub fn followed(motion: &dyn Motion) -> (Screws, [Pose; 2]) {
    let mut screws = Screws::still(0.5);
    motion.follow(0.5, 0, &mut screws);
    (screws, motion.poses(0.5))
}

/// Where a point of the first body is, if the second stays as it is at the middle.
pub fn seen(motion: &dyn Motion, point: DVec3, time: f64) -> DVec3 {
    let [mover, viewer] = motion.poses(time);
    motion.poses(0.5)[1].apply(viewer.unapply(mover.apply(point)))
}

#[test]
fn a_chain_bounds_the_acceleration_along_a_direction() {
    let (mut random, tree) = (Rng::with_seed(1), Tree::primitive(Primitive::sphere(1.0)));
    for round in 0..2000 {
        let motion = wobbly([&tree; 2], 0.5 * random.f64(), &mut random);
        let ((screws, poses), point) = (followed(&motion), 3.0 * vector(&mut random));
        let direction = DVec3::Z + vector(&mut random) * random.f64().powi(4);
        let bounds = screws.bounds(&[poses[0].apply(point)], 0.0, direction);
        for time in times().map(|time| time.clamp(1e-3, 1.0 - 1e-3)) {
            let [before, now, after] =
                [-1e-4, 0.0, 1e-4].map(|step| seen(&motion, point, time + step));
            let acceleration = (before + after - 2.0 * now) / 1e-8;
            assert!(acceleration.length() <= bounds.bound.acceleration + 1e-5, "{round}");
            assert!(acceleration.dot(direction).abs() <= bounds.along + 1e-5, "{round}");
        }
    }
}

#[test]
fn a_shifted_body_keeps_to_its_taylor_model() {
    let (mut random, tree) = (Rng::with_seed(1), Tree::primitive(Primitive::sphere(0.0)));
    for round in 0..2000 {
        let motion = &wobbly([&tree; 2], random.f64().powi(4), &mut random);
        let shifted = Shifted { motion, body: round % 2, shift: vector(&mut random) };
        let Snapshot { poses, taylor } = shifted.at(0.5, 0.5, 0);
        for time in times() {
            let line = poses[0].position + taylor.velocity_at(poses[0].position) * (time - 0.5);
            assert!(
                seen(&shifted, DVec3::ZERO, time).distance(line) <= taylor.bend() + 1e-12,
                "{round}"
            );
        }
    }
}
