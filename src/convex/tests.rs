use super::{Convex, Goal, Part, Primitive};
use crate::math::{Pose, Tolerance};
use fastrand::Rng;
use glam::{DQuat, DVec3};

fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Some are flat, thin or on the axes.
fn part(rng: &mut Rng, size: f64) -> Part {
    let mut side = || size * [0.0, 1e-7, 1e-3, 0.3, 0.7, 1.0][rng.usize(..6)];
    let (width, height) = (side(), side());
    let turn = DQuat::from_scaled_axis(vector(rng) * [0.0, 3.0, 3.0][rng.usize(..3)]);
    let pose = Pose::new(DVec3::ZERO, turn);
    match rng.usize(..6) {
        0 => Primitive::cuboid(DVec3::new(width, height, size)).at(pose),
        1 => Primitive::cylinder(width, size).at(pose),
        2 => Primitive::cone(size, height).at(pose),
        3 => Primitive::capsule(0.0, size).at(pose),
        _ => {
            let [a, b, c] = [size, size, width].map(|scale| vector(rng) * scale);
            Part::triangle([a, b, a.lerp(b, rng.f64()) + c])
        }
    }
}

/// Parts whose extremes along a direction face each other are exactly that gap apart.
#[test]
fn known_gaps_are_found_at_any_ratio_of_sizes() {
    let mut rng = Rng::with_seed(1);
    for case in 0..12_000 {
        let size = [1.0, 1e-3, 1e-6][case % 3];
        let (Tolerance { touch, accuracy, .. }, promised) =
            (Tolerance::new(size, 2.0), 1e-6 * size);
        let gap = [0.0, 1.1 * promised, 100.0 * promised, 0.1 * size][case % 4];
        let (large, small, way) =
            (part(&mut rng, 1.0), part(&mut rng, size), vector(&mut rng).normalize());
        let tip = large.core.support(way) + way * gap;
        let small = small.moved(&Pose::at(tip - small.core.support(-way)));
        for (a, b) in [(&large, &small), (&small, &large)] {
            assert_eq!(a.is_within(b, touch, touch), gap == 0.0, "case {case}");
            let separation = a.separation(b, Goal::measure(f64::INFINITY, accuracy));
            assert!((separation.distance - gap).abs() <= promised, "case {case}");
            assert!(separation.lower <= gap + touch, "case {case}");
        }
    }
}

#[test]
fn a_speck_in_a_large_cylinder_holds_the_common_point() {
    let (mut rng, half) = (Rng::with_seed(2), 1e-6);
    let large = Primitive::cylinder(1.0, 1.0).at(Pose::IDENTITY);
    for case in 0..2000 {
        let centre = vector(&mut rng).with_z(0.0).normalize().with_z(rng.f64() - 0.5);
        let pose = Pose::new(centre, DQuat::from_scaled_axis(vector(&mut rng) * 3.0));
        let speck = Primitive::cuboid(DVec3::splat(2.0 * half)).at(pose);
        let separation = large.separation(&speck, Goal::measure(f64::INFINITY, 1e-13));
        let point = large.common_point(&speck, &separation);
        assert!(pose.unapply(point).abs().max_element() <= half + 1e-12, "case {case}");
        assert!(point.truncate().length() <= 1.0 + 1e-12, "case {case}");
    }
}

/// Every way out through the side is nearly as short, and the least is square to the needle.
#[test]
fn a_needle_across_a_cone_s_axis_has_the_least_depth() {
    let cone = Primitive::cone(0.25, 0.75).at(Pose::IDENTITY);
    let least = 0.375 * 0.25 / 0.25f64.hypot(0.75);
    for length in [0.0, 1e-6, 1e-3, 0.1] {
        let across = DQuat::from_rotation_z(0.3) * DQuat::from_rotation_x(90f64.to_radians());
        let needle = Primitive::capsule(0.0, length).at(Pose::new(DVec3::ZERO, across));
        for (a, b) in [(&cone, &needle), (&needle, &cone)] {
            let depth = -a.signed_separation(b, f64::INFINITY, 2e-8 * length + 1e-15).distance;
            assert!((depth - least).abs() <= 1e-6 * length + 1e-14, "{depth} at length {length}");
        }
    }
}
