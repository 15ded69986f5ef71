//! Checks what a mesh encloses, however it is ordered, wound, placed and rounded.

use fastrand::Rng;
use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;

pub type Part = Vec<Triangle>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Winding {
    AsGiven,
    InsideOut,
    ByPart,
    ByFace,
}

pub const WINDINGS: [Winding; 4] =
    [Winding::AsGiven, Winding::InsideOut, Winding::ByPart, Winding::ByFace];

#[track_caller]
pub fn assert_encloses(parts: &[Part], inside: &[DVec3], outside: &[DVec3]) {
    assert_encloses_when(&WINDINGS, parts, inside, outside);
}

#[track_caller]
pub fn assert_encloses_when(
    windings: &[Winding],
    parts: &[Part],
    inside: &[DVec3],
    outside: &[DVec3],
) {
    let (mut random, probe) = (Rng::with_seed(1), Tree::sphere(0.0));
    for (&winding, form) in
        windings.iter().flat_map(|winding| (0..4).map(move |form| (winding, form)))
    {
        let turn = DQuat::from_array(random_pose(&mut random, 0.0).orientation);
        let place = |point: DVec3| match form {
            0 => point,
            1 => turn * point * 1e-3,
            2 => turn * point * 750.0 + dvec3(1e8, -3e8, 2e7),
            _ => (turn * point).as_vec3().as_dvec3(),
        };
        let mut mesh = Vec::new();
        for part in parts {
            let is_turned =
                winding == Winding::InsideOut || (winding == Winding::ByPart && random.bool());
            for mut corners in mapped(part, place) {
                if is_turned || (winding == Winding::ByFace && random.bool()) {
                    corners.swap(1, 2);
                }
                corners.rotate_left(random.usize(..3));
                mesh.push(corners);
            }
        }
        if form > 0 {
            random.shuffle(&mut mesh);
        }
        let tree = Tree::mesh(&mesh);
        for (points, wanted) in [(inside, true), (outside, false)] {
            for &point in points {
                let hit = tree.at(ORIGIN).hits(probe.at(pose(place(point), DQuat::IDENTITY)), 0.0);
                assert_eq!(hit, wanted, "at {point}, wound {winding:?}, in form {form}");
            }
        }
    }
}

pub fn lattice([x, y, z]: [usize; 3]) -> Vec<DVec3> {
    (0..x * y * z).map(|i| dvec3((i % x) as f64, (i / x % y) as f64, (i / x / y) as f64)).collect()
}

pub fn on_axis(heights: &[f64]) -> Vec<DVec3> {
    heights.iter().map(|&z| dvec3(0.01, 0.02, z)).collect()
}

/// A profile of the unit ball between two angles from its top, in degrees.
pub fn arc(from: f64, to: f64, steps: usize) -> Vec<[f64; 2]> {
    let angle = |step| (from + (to - from) * step as f64 / steps as f64).to_radians();
    (0..=steps).map(|step| angle(step).sin_cos().into()).collect()
}

/// The six faces of `divided_cube`, each a part.
pub fn faces_of(side: f64, divisions: usize) -> Vec<Part> {
    divided_cube(side, divisions).chunks(2 * divisions * divisions).map(<[_]>::to_vec).collect()
}
