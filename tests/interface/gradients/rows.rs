//! Rows against central differences.

use super::*;

const STEP: f64 = 1e-5;

fn ids(pair: &bpa_pair) -> [u32; 2] {
    [pair.body_a, pair.body_b]
}

impl Scene {
    /// Checks each pair's row against `bpa_scene_pairs`. Gives how many numbers were at a kink, and how
    /// many others were not zero.
    fn check_rows(&self, at: &Values, options: &bpa_options, tolerance: f64) -> [usize; 2] {
        let (found, mut counts) = (self.gradients(at, options, 1), [0; 2]);
        assert_eq!(found.iter().map(|it| it.0).collect::<Vec<_>>(), self.distances(at, options));
        for column in 0..at.joints.len() + 6 * at.bodies.len() {
            let ends = [-STEP, STEP].map(|by| self.distances(&at.nudged(column, by), options));
            for (pair, row) in &found {
                let [before, after] = ends.each_ref().map(|end| {
                    let same = end.iter().find(|it| ids(it) == ids(pair));
                    same.map_or(f64::INFINITY, |it| {
                        (it.contact.distance - pair.contact.distance) / STEP
                    })
                });
                if (before + after).abs() > tolerance {
                    counts[0] += 1;
                    continue;
                }
                let slope = (after - before) / 2.0;
                assert!(
                    (row[column] - slope).abs() <= tolerance,
                    "{column}: {slope} {row:?} {pair:?}"
                );
                counts[1] += usize::from(slope.abs() > 10.0 * tolerance);
            }
        }
        counts
    }
}

#[test]
fn rows_of_two_free_bodies_of_every_kind() {
    let (trees, mut random) = (Tree::of_every_kind(), fastrand::Rng::with_seed(1));
    let mut counts = [0; 2];
    for (a, b) in trees.iter().flat_map(|a| trees.iter().map(move |b| (a, b))) {
        let (scene, bodies) = Scene::of(&[a.at(ORIGIN), b.at(ORIGIN)]);
        let mut poses = [(); 2].map(|()| random_pose(&mut random, 0.2)).to_vec();
        poses[1].position[0] += 1.8;
        let [kinks, slopes] =
            scene.check_rows(&Values { bodies, poses, ..Values::default() }, &within(3.0), 0.02);
        counts = [counts[0] + kinks, counts[1] + slopes];
    }
    assert!(counts[0] < 30 && counts[1] > 300, "{counts:?}");
}

#[test]
fn rows_of_convex_bodies_that_overlap() {
    let capsule = Tree::built(|out| unsafe { bpa_build_capsule(0.2, 0.6, out) });
    let trees = [cuboid(dvec3(0.3, 0.6, 0.9)), Tree::sphere(0.4), capsule];
    let (floor, mut random) = (Tree::halfspace(), fastrand::Rng::with_seed(2));
    for (a, b) in trees.iter().flat_map(|a| trees.iter().chain([&floor]).map(move |b| (a, b))) {
        let (scene, bodies) = Scene::of(&[a.at(ORIGIN), b.at(ORIGIN)]);
        let poses = [(); 2].map(|()| random_pose(&mut random, 0.04)).to_vec();
        let at = Values { bodies, poses, ..Values::default() };
        let [kinks, slopes] = scene.check_rows(&at, &within(0.0), 0.01);
        assert!(kinks == 0 && slopes > 0);
        assert_eq!(scene.gradients(&at, &options(), 1), scene.gradients(&at, &within(0.0), 1));
    }
}

#[cfg(feature = "files")]
#[test]
fn rows_of_robots_with_mimics_loads_and_moving_bases() {
    let joint = |name: &str, parent: &str, kind: &str, more: &str| {
        format!(
            "<link name='{name}'><collision><origin xyz='0.02 0 0.1' rpy='0.3 0.2 0.1'/>\
             <geometry><box size='0.05 0.07 0.2'/></geometry></collision></link>\
             <joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{name}'/>\
             <origin xyz='0.05 0.1 0.25' rpy='0.4 0.5 1'/><axis xyz='1 2 2'/>\
             <limit lower='-3' upper='3'/>{more}</joint>"
        )
    };
    let links = [
        joint("a", "base", "revolute", ""),
        joint("bracket", "a", "fixed", ""),
        joint("b", "bracket", "prismatic", ""),
        joint("c", "b", "revolute", "<mimic joint='a' multiplier='-1.5' offset='0.2'/>"),
        joint("d", "c", "continuous", ""),
        joint("tool", "d", "fixed", ""),
        joint("e", "a", "prismatic", "<mimic joint='c' multiplier='0.2'/>"),
        joint("f", "e", "revolute", ""),
    ];
    let urdf = format!("<robot name='r'><link name='base'/>{}</robot>\0", links.concat());
    let (load, ball) = (Tree::mesh(&crate::meshes::cube(0.1)), Tree::sphere(0.1));
    let (scene, free) = Scene::of(&[
        load.at(at(0.3, 0.2, 0.9)),
        ball.at(at(0.5, 0.0, 0.0)),
        ball.at(at(0.0, 0.6, 0.4)),
    ]);
    let find = |name: &str| {
        let mut id = 0;
        checked(unsafe { bpa_scene_find(scene.0, format!("{name}\0").as_ptr().cast(), &mut id) });
        id
    };
    for (prefix, base) in [(c"1", ORIGIN), (c"2", at(0.6, 0.3, 0.2))] {
        let (size, urdf) = (size_of::<bpa_robot_source>() as u32, urdf.as_ptr().cast());
        let source = bpa_robot_source { size, urdf, prefix: prefix.as_ptr(), ..zeroed() };
        checked(unsafe { bpa_robot_add(scene.0, &source, &base, &mut 0) });
    }
    unsafe {
        checked(bpa_scene_attach(scene.0, free[0], find("1tool")));
        checked(bpa_scene_pad(scene.0, free[2], 0.03));
    }
    let guest =
        bpa_guest { tree: ball.0, offset: at(0.2, 0.1, 0.3), parent: find("2tool"), flags: 0 };
    let options = bpa_options { guests: &guest, guest_count: 1, ..within(0.7) };
    let (mut random, mut counts) = (fastrand::Rng::with_seed(3), [0; 2]);
    let lists: [(&[&str], &[&str]); 5] = [
        (&["1a", "1b", "1d", "1f"], &[]),
        (&["2d", "1f", "2a", "1a", "2b"], &["2base", "1base"]),
        (&[], &["1base"]),
        (&["1d", "1a", "2f"], &["1bracket"]),
        (&["1b", "1f"], &["1a", "2c"]),
    ];
    // The second robot stands alone, then on a free body, then on the first robot.
    for parent in [BPA_NONE, free[1], find("1f")] {
        checked(unsafe { bpa_scene_attach(scene.0, find("2base"), parent) });
        for (joints, links) in lists {
            let bodies: Vec<_> = links.iter().map(|it| find(it)).chain([free[1]]).collect();
            let at = Values {
                joints: joints.iter().map(|it| find(it)).collect(),
                values: joints.iter().map(|_| random.f64() - 0.5).collect(),
                poses: bodies.iter().map(|_| random_pose(&mut random, 0.4)).collect(),
                bodies,
            };
            let [kinks, slopes] = scene.check_rows(&at, &options, 2e-3);
            counts = [counts[0] + kinks, counts[1] + slopes];
        }
    }
    assert!(counts[0] < 30 && counts[1] > 3000, "{counts:?}");
}
