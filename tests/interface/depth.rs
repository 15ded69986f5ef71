//! The depth of bodies that are not convex: tight fits, balls, and a dense search of directions.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;
use crate::setting::{Setting, in_every_setting};

const PLAY: f64 = 1e-4;

/// Turns an outline of radii and heights about z. Each of its lines is cut into `divisions`.
fn turned(outline: &[[f64; 2]], sides: usize, divisions: usize) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for ends in outline.windows(2) {
        let corner = |side: usize, step: usize| {
            let (y, x) = (TAU * (side % sides) as f64 / sides as f64).sin_cos();
            let [from, to] = [ends[0], ends[1]].map(|[radius, z]| dvec3(radius * x, radius * y, z));
            from.lerp(to, step as f64 / divisions as f64)
        };
        for (side, step) in (0..sides * divisions).map(|cell| (cell % sides, cell / sides)) {
            let (first, opposite) = (corner(side, step), corner(side + 1, step + 1));
            triangles.push([first, corner(side + 1, step), opposite]);
            triangles.push([first, opposite, corner(side, step + 1)]);
        }
    }
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    triangles
}

/// About z, and 0.04 high. Its hole's sides are `inner` from the axis.
fn ring(inner: f64, outer: f64, sides: usize, divisions: usize) -> Vec<Triangle> {
    let inner = inner / (PI / sides as f64).cos();
    turned(
        &[[inner, -0.02], [outer, -0.02], [outer, 0.02], [inner, 0.02], [inner, -0.02]],
        sides,
        divisions,
    )
}

fn peg(radius: f64, sides: usize, divisions: usize) -> Vec<Triangle> {
    turned(&[[0.0, -0.03], [radius, -0.03], [radius, 0.03], [0.0, 0.03]], sides, divisions)
}

fn slab(sides: DVec3, centre: DVec3, divisions: usize) -> Vec<Triangle> {
    mapped(&divided_cube(1.0, divisions), |corner| corner * sides + centre)
}

fn cuboid(setting: &Setting, sides: DVec3) -> Tree {
    let [x, y, z] = (sides * setting.scale).to_array();
    Tree::built(|out| unsafe { bpa_build_box(x, y, z, out) })
}

fn shifted(place: bpa_pose, by: DVec3) -> bpa_pose {
    bpa_pose { position: (DVec3::from(place.position) + by).into(), ..place }
}

/// The move of the second body, which is checked to part them.
#[track_caller]
fn way_out(setting: &Setting, a: &Tree, b: &Tree, place: bpa_pose) -> DVec3 {
    let deepest = setting.nearest(a.at(ORIGIN), b.at(place), BPA_SIGNED);
    let normal = DVec3::from(deepest.normal);
    let parted = shifted(place, normal * (3e-8 - deepest.distance));
    assert!(setting.nearest(a.at(ORIGIN), b.at(parted), 0).distance > 0.0, "still a hit");
    normal * -deepest.distance
}

#[track_caller]
fn assert_move(found: DVec3, wanted: DVec3, tolerance: f64) {
    assert!(found.distance(wanted) <= tolerance, "{found} is not {wanted}");
}

#[test]
fn a_peg_goes_back_to_the_axis_of_its_hole() {
    in_every_setting(|setting| {
        let [radius, length] = [0.01, 0.06].map(|size| size * setting.scale);
        let round = Tree::built(|out| unsafe { bpa_build_cylinder(radius, length, out) });
        for (sides, divisions) in [(24, 1), (64, 5)] {
            let (hole, faceted) =
                (ring(0.01 + PLAY, 0.03, sides, divisions), peg(0.01, sides + 8, divisions));
            let (hole, faceted) = (setting.mesh(&hole), setting.mesh(&faceted));
            for (angle, deep, height, tilt) in
                [(0.0, 1e-3, 0.0, 0.0), (1.0, 1e-3, 0.025, 0.002), (4.0, 3e-3, -0.02, 0.0)]
            {
                let aside = DQuat::from_rotation_z(angle) * DVec3::X * (deep + PLAY);
                let place = pose(aside + DVec3::Z * height, DQuat::from_rotation_x(tilt));
                for peg in [&round, &faceted] {
                    let found = way_out(setting, &hole, peg, place);
                    assert_near(found.length(), deep, 1.5 * PLAY);
                    assert_move(found, -aside, 3.0 * PLAY);
                }
            }
        }
    });
}

/// The mesh is fine enough to be sampled, but few of its triangles are at the hole.
#[test]
fn a_peg_goes_back_to_a_coarse_hole_in_a_fine_mesh() {
    let beside = slab(DVec3::splat(0.06), DVec3::X * 0.1, 25);
    let hole = Tree::mesh(&[ring(0.01 + PLAY, 0.03, 24, 1), beside].concat());
    let faceted = Tree::mesh(&peg(0.01, 32, 1));
    for step in 0..40 {
        let (angle, height) = (f64::from(step), 1e-3 * f64::from(step - 20));
        let aside = DQuat::from_rotation_z(angle) * DVec3::X * (2e-3 + PLAY);
        let place = pose(aside + DVec3::Z * height, DQuat::from_rotation_x(1e-3));
        let deepest = hole.at(ORIGIN).nearest(faceted.at(place), BPA_SIGNED);
        assert_near(deepest.distance, -2e-3, 2.0 * PLAY);
    }
}

#[test]
fn a_block_goes_back_between_its_jaws() {
    let (jaw, block) = (dvec3(0.02, 0.1, 0.1), DVec3::splat(0.05));
    let centres = [-1.0, 1.0].map(|side| DVec3::X * side * (0.035 + PLAY));
    in_every_setting(|setting| {
        let solid = cuboid(setting, jaw);
        let members = centres.map(|centre| (&solid, pose(centre * setting.scale, DQuat::IDENTITY)));
        let meshed =
            |divisions| setting.mesh(&centres.map(|centre| slab(jaw, centre, divisions)).concat());
        let blocks = [1, 9].map(|divisions| setting.mesh(&slab(block, DVec3::ZERO, divisions)));
        for jaws in [meshed(1), meshed(13), Tree::group(&members)] {
            for block in blocks.iter().chain([&cuboid(setting, block)]) {
                for place in [at(0.01 + PLAY, 0.0, 0.0), at(0.01 + PLAY, 0.011, 0.04)] {
                    assert_move(way_out(setting, &jaws, block, place), DVec3::X * -0.01, 1e-7);
                }
            }
        }
    });
}

#[test]
fn a_square_peg_goes_back_from_two_walls() {
    in_every_setting(|setting| {
        for divisions in [1, 6] {
            let turn = DQuat::from_rotation_z(PI / 4.0);
            let hole =
                setting.mesh(&mapped(&ring(0.01 + PLAY, 0.05, 4, divisions), |at| turn * at));
            let peg = setting.mesh(&slab(dvec3(0.02, 0.02, 0.06), DVec3::ZERO, divisions));
            let found = way_out(setting, &hole, &peg, at(0.002 + PLAY, -0.0005 - PLAY, 0.003));
            assert_move(found, dvec3(-0.002, 0.0005, 0.0), 1e-7);
        }
    });
}

#[test]
fn a_ball_or_a_point_leaves_a_wall_by_its_nearest_side() {
    in_every_setting(|setting| {
        for (sides, divisions) in [(16, 1), (256, 3)] {
            let wall = setting.mesh(&ring(0.05, 0.1, sides, divisions));
            let outwards = DQuat::from_rotation_z(5.0 * PI / sides as f64) * DVec3::X;
            for (radius, deep) in [(0.001, 0.01), (0.0, 0.01), (0.02, 0.0), (0.02, -0.015)] {
                let place = pose(outwards * (0.05 + deep) + DVec3::Z * 0.001, DQuat::IDENTITY);
                let found = way_out(setting, &wall, &setting.sphere(radius), place);
                assert_move(found, outwards * -(deep + radius), 1e-7);
            }
        }
    });
}

#[test]
fn a_ball_or_a_point_leaves_a_corner_of_slabs_that_overlap() {
    // Each fills the half metre behind one plane of the axes.
    let wall = |axis: usize| {
        let normal = DVec3::AXES[axis];
        slab((2.0 + 0.1 * axis as f64) * (1.0 - normal) + 0.5 * normal, -0.25 * normal, 3)
    };
    let slabs = [0, 1, 2].map(wall).concat();
    in_every_setting(|setting| {
        let corner = setting.mesh(&slabs);
        for radius in [0.0, 0.05] {
            for centre in
                [dvec3(-0.01, -0.03, 0.5), dvec3(-0.02, 0.01, -0.04), dvec3(-0.05, -0.01, -0.02)]
            {
                let found = way_out(
                    setting,
                    &corner,
                    &setting.sphere(radius),
                    pose(centre, DQuat::IDENTITY),
                );
                assert_move(found, (radius - centre).max(DVec3::ZERO), 1e-7);
            }
        }
    });
}

/// A tube of this radius along a trefoil, which is 0.6 across.
fn knot(radius: f64) -> Tree {
    let centre = |along: f64| {
        let (rise, swell) = (3.0 * TAU * along).sin_cos();
        0.1 * (DQuat::from_rotation_z(2.0 * TAU * along) * dvec3(2.0 + swell, 0.0, rise))
    };
    Tree::mesh(&grid(64, 6, |along, round| {
        let way = (centre(along + 1e-3) - centre(along - 1e-3)).normalize();
        let outwards = DQuat::from_axis_angle(-way, TAU * round) * way.cross(DVec3::Z).normalize();
        centre(along) + outwards * radius
    }))
}

/// In how many poses that hit, some of many random moves parts the two with a `share` of the depth.
fn poses_beaten(a: &Tree, b: &Tree, poses: usize, share: f64) -> usize {
    let (mut random, a) = (fastrand::Rng::with_seed(7), a.at(ORIGIN));
    let is_beaten = |_: &usize| {
        let mut places = std::iter::repeat_with(|| random_pose(&mut random, 0.25));
        let place = places.find(|&place| a.hits(b.at(place), 0.0)).unwrap();
        let length = share * depth(a, b.at(place));
        (0..1500).any(|trial| {
            let direction = DVec3::from(random_pose(&mut random, 1.0).position).normalize();
            let length = length * if trial % 2 == 0 { random.f64().cbrt() } else { 1.0 };
            !a.hits(b.at(shifted(place, direction * length)), 0.0)
        })
    };
    (0..poses).filter(is_beaten).count()
}

#[test]
fn knots_find_the_pockets_between_their_strands() {
    for radius in [0.02, 0.04] {
        let beaten = poses_beaten(&knot(radius), &knot(radius), 20, 1.0 / 1.1);
        assert!(beaten <= 1, "beaten in {beaten} poses");
    }
}

#[test]
fn no_move_of_a_ball_out_of_a_knot_is_shorter() {
    for radius in [0.03, 0.06, 0.12] {
        assert_eq!(poses_beaten(&knot(0.08), &Tree::sphere(radius), 40, 0.998), 0);
    }
}

#[test]
fn a_ball_finds_the_only_place_that_it_fits() {
    // Plates just too close for it, but for a pit in one that is wide enough to take it.
    let plate = |corners: &[[f64; 2]]| turned(corners, 12, 1);
    let pitted = [[0.0, -0.1], [0.5, -0.1], [0.5, 0.0], [0.007, 0.0], [0.0, -0.02]];
    let lid = [[0.0, 0.018], [0.5, 0.018], [0.5, 0.1], [0.0, 0.1]];
    let plates = Tree::mesh(&[plate(&pitted), plate(&lid)].concat());
    for place in [at(0.012, 0.003, 0.01), at(-0.01, 0.02, 0.002)] {
        let found = depth(plates.at(ORIGIN), Tree::sphere(0.01).at(place));
        assert_near(found, DVec3::from(place.position).distance(DVec3::Z * 0.008), 1.5e-3);
    }
}

/// Rings, a cup, a cloud and a group, in poses that hit.
fn for_each_overlap(count: usize, mut visit: impl FnMut(Posed, Posed)) {
    let points: Vec<_> = torus(0.4, 0.1, 20).iter().step_by(2).map(|corners| corners[0]).collect();
    let cup = [[0.0, -0.3], [0.4, -0.3], [0.4, 0.3], [0.35, 0.3], [0.35, -0.25], [0.0, -0.25]];
    let (large, cup) = (Tree::mesh(&torus(0.4, 0.15, 20)), Tree::mesh(&turned(&cup, 16, 2)));
    let (small, rod) = (
        Tree::mesh(&torus(0.25, 0.1, 12)),
        Tree::built(|out| unsafe { bpa_build_capsule(0.08, 0.5, out) }),
    );
    let fork = Tree::group(&[(&rod, at(0.2, 0.0, 0.0)), (&small, ORIGIN)]);
    let voxels = Tree::cloud(&cloud(&points, 0.04, BPA_CLOUD_CUBES));
    let pairs =
        [(&large, &small), (&small, &cup), (&voxels, &small), (&cup, &rod), (&large, &fork)];
    let mut random = fastrand::Rng::with_seed(5);
    for (a, b) in pairs.into_iter().cycle().take(count) {
        let poses = std::iter::repeat_with(|| b.at(random_pose(&mut random, 0.6)));
        visit(a.at(ORIGIN), poses.into_iter().find(|&b| a.at(ORIGIN).hits(b, 0.0)).unwrap());
    }
}

fn depth(a: Posed, b: Posed) -> f64 {
    -a.nearest(b, BPA_SIGNED).distance
}

#[test]
fn a_dense_search_of_directions_is_seldom_a_tenth_better() {
    let (mut random, mut beaten) = (fastrand::Rng::with_seed(6), 0);
    for_each_overlap(200, |a, b| {
        let deepest = a.nearest(b, BPA_SIGNED);
        let hits_after = |by| a.hits(b.0.at(shifted(b.1, by)), 0.0);
        let (normal, depth) = (DVec3::from(deepest.normal), -deepest.distance);
        assert!(
            !hits_after(normal * (depth + 1e-6)) && hits_after(normal * (depth - 1e-6).max(0.0))
        );
        beaten += usize::from((0..600).any(|trial| {
            let direction = DVec3::from(random_pose(&mut random, 1.0).position).normalize();
            !hits_after(direction * (depth / 1.1) * if trial % 3 == 0 { random.f64() } else { 1.0 })
        }));
    });
    assert!(beaten <= 2, "beaten in {beaten} poses");
}

#[test]
fn a_small_step_changes_the_depth_little() {
    const STEP: f64 = 2e-4;
    let mut jumps = 0;
    for_each_overlap(50, |a, b| {
        let depths: Vec<_> = (0..20)
            .map(|step| depth(a, b.0.at(shifted(b.1, DVec3::X * STEP * f64::from(step)))))
            .collect();
        jumps += depths
            .windows(2)
            .filter(|two| (two[0] - two[1]).abs() > 1.01 * STEP + 0.02 * two[0].abs())
            .count();
    });
    assert!(jumps <= 5, "{jumps} jumps in 950 steps");
}

/// The instruction set is chosen once, so this test runs itself again for each.
#[cfg(target_arch = "x86_64")]
#[test]
fn every_instruction_set_gives_the_same_bits() {
    use std::hash::{DefaultHasher, Hash, Hasher};
    let mut hasher = DefaultHasher::new();
    for_each_overlap(300, |a, b| {
        let bpa_contact { distance, normal, point_a, part_a, part_b, .. } =
            a.nearest(b, BPA_SIGNED);
        (distance.to_bits(), [normal, point_a].map(|it| it.map(f64::to_bits)), part_a, part_b)
            .hash(&mut hasher);
    });
    let digest = hasher.finish().to_string();
    if let Ok(wanted) = std::env::var("BPA_TEST_DEPTHS") {
        return assert_eq!(digest, wanted);
    }
    for level in ["sse2", "avx2", "avx512"] {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again
            .arg("every_instruction_set_gives_the_same_bits")
            .env("BPA_SIMD", level)
            .env("BPA_TEST_DEPTHS", &digest);
        let output = again.output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"),
            "{level}"
        );
    }
}

#[test]
fn a_ball_leaves_a_nearly_convex_mesh_by_its_dent() {
    let dented = Tree::mesh(&turned(&[[0.0, -0.5], [0.7, -0.5], [0.7, 0.5], [0.0, 0.495]], 4, 1));
    assert_eq!(dented.info().convex_shapes, 1);
    for (radius, z) in [(0.0, 0.4), (0.005, 0.4), (0.0, 0.49), (0.005, 0.49)] {
        let found = dented.at(ORIGIN).nearest(Tree::sphere(radius).at(at(0.0, 0.0, z)), BPA_SIGNED);
        assert_near(-found.distance / (0.495 - z + radius), 1.0, 1e-3);
    }
    // Here the nearest side of the hull is a true one, and the dent is nearer still.
    let squat = Tree::mesh(&turned(&[[0.0, -0.2], [0.7, -0.2], [0.7, 0.2], [0.0, 0.197]], 4, 1));
    assert_eq!(squat.info().convex_shapes, 1);
    let found = squat.at(ORIGIN).nearest(Tree::sphere(0.0).at(at(0.0, 0.0, -0.0005)), BPA_SIGNED);
    assert_near(found.distance, -0.1975, 2e-4);
}

#[test]
fn a_point_beside_a_groove_stays_clear_past_its_depth() {
    let outline =
        [[0.0, -1.0], [2.0, -1.0], [2.0, 1.0], [1.2, 1.0], [1.0, 0.0], [0.8, 1.0], [0.0, 1.0]];
    let (grooved, point) = (Tree::mesh(&turned(&outline, 4, 1)), Tree::sphere(0.0));
    let place = at(0.57, 0.57, -0.1);
    let found = grooved.at(ORIGIN).nearest(point.at(place), BPA_SIGNED);
    assert_near(found.distance, -(0.07 * 2f64.sqrt()).hypot(0.1), 1e-4);
    for further in [1e-12, 1e-9, 1e-6] {
        let parted = shifted(place, DVec3::from(found.normal) * (further - found.distance));
        assert!(!grooved.at(ORIGIN).hits(point.at(parted), 0.0), "{further} further");
    }
}

#[test]
fn large_groups_part_as_the_blocks_that_they_fill() {
    let cell = Tree::built(|out| unsafe { bpa_build_box(1.0, 1.0, 1.0, out) });
    let cells =
        crate::enclosures::lattice([8; 3]).into_iter().map(|it| (&cell, at(it.x, it.y, it.z)));
    let block = Tree::group(&cells.collect::<Vec<_>>());
    let found = block.at(ORIGIN).nearest(block.at(at(4.5, 2.4, 1.6)), BPA_SIGNED);
    assert_move(DVec3::from(found.normal) * -found.distance, DVec3::X * 3.5, 1e-4);
}
