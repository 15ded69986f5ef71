//! What is the same at every SIMD level. The level is chosen once a process, so each runs in a child.

use std::process::Command;
use std::ptr::{null, null_mut};

use fastrand::Rng;

use crate::binary::output;
use crate::library::*;

const SWEEP_TOLERANCE: f64 = 1e-4;

/// Runs the calling test again at each level. Their lists of numbers may differ by `slack`.
fn compare_levels(slack: f64, numbers: fn(&mut Rng) -> Vec<f64>) {
    if std::env::var_os("BPA_TEST_PRINT_ANSWERS").is_some() {
        return numbers(&mut Rng::with_seed(1)).iter().for_each(|it| println!("\nanswer {it:e}"));
    }
    let [first, others @ ..] = ["sse2", "avx2", "best"].map(|level| {
        let printed = output(
            Command::new(std::env::current_exe().unwrap())
                .args([std::thread::current().name().unwrap(), "--exact", "--nocapture"])
                .envs([("BPA_SIMD", level), ("BPA_TEST_PRINT_ANSWERS", "1")]),
        );
        let answers = printed.lines().filter_map(|line| line.strip_prefix("answer "));
        answers.map(|number| number.parse().unwrap()).collect::<Vec<f64>>()
    });
    assert!(first.iter().filter(|&&number| number > 0.0).count() > 50);
    for other in others {
        assert_eq!(first.len(), other.len());
        let differences: Vec<_> = first.iter().zip(&other).map(|(a, b)| (a - b).abs()).collect();
        let count = differences.iter().filter(|&&difference| difference != 0.0).count();
        let most = differences.into_iter().fold(0.0, f64::max);
        println!("{count} of {} differ, by at most {most:e}", first.len());
        assert!(most <= slack);
    }
}

/// The margin at which clear turns to hit, to 1e-12. It is the same only if every answer was.
fn threshold(hits: impl Fn(f64) -> bool) -> f64 {
    let (mut clear, mut hit) = (0.0, 1.0);
    if hits(clear) {
        return clear;
    }
    for _ in 0..40 {
        let middle = f64::midpoint(clear, hit);
        *(if hits(middle) { &mut hit } else { &mut clear }) = middle;
    }
    hit
}

fn for_pairs(
    random: &mut Rng,
    count: usize,
    number: impl Fn(Posed, Posed, &mut Rng) -> f64,
) -> Vec<f64> {
    let trees = Tree::of_every_kind();
    let one = |round: usize| {
        let [a, b] = [round, round / trees.len()].map(|index| &trees[index % trees.len()]);
        number(a.at(random_pose(random, 0.8)), b.at(random_pose(random, 0.8)), random)
    };
    (0..count).map(one).collect()
}

/// An arm among obstacles, with a query's options and three rows of joint values.
struct Trial<'a> {
    scene: &'a Scene,
    joints: &'a [u32],
    rows: [[f64; JOINTS]; 3],
    flags: u32,
}

const JOINTS: usize = 4;

impl Trial<'_> {
    fn state(&self, row: usize) -> bpa_state {
        let (joints, values) = (self.joints.as_ptr(), self.rows[row].as_ptr());
        bpa_state { joints, values, joint_count: JOINTS, ..zeroed() }
    }

    fn options(&self, margin: f64) -> bpa_options {
        bpa_options { flags: self.flags, margin, self_margin: margin, ..options() }
    }
}

/// Each kind of tree is a link of some arm, and an obstacle of all.
fn for_arms(random: &mut Rng, count: usize, hits: impl Fn(&Trial, f64) -> bool) -> Vec<f64> {
    let (trees, mut numbers) = (Tree::of_every_kind(), Vec::new());
    for shapes in trees.chunks(JOINTS) {
        let obstacles: Vec<_> = trees.iter().map(|it| it.at(random_pose(random, 3.5))).collect();
        let (scene, _) = Scene::of(&obstacles);
        let mut links = vec![bpa_link { origin: ORIGIN, ..zeroed() }];
        links.extend((0..).zip(shapes).map(|(parent, tree)| bpa_link {
            tree: tree.0,
            origin: bpa_pose { position: [0.0, 0.9, 0.6], ..random_pose(random, 0.0) },
            axis: [1.0, 0.0, 0.0],
            parent,
            r#type: if parent == 2 { BPA_PRISMATIC } else { BPA_CONTINUOUS },
            upper: 1.0,
            ..zeroed()
        }));
        let mut root = 0;
        checked(unsafe {
            bpa_robot_build(scene.0, links.as_ptr(), links.len(), null(), 0, &mut root)
        });
        let joints: Vec<_> = (root + 1..).take(JOINTS).collect();
        for flags in [0, BPA_NO_SELF, BPA_NO_WORLD].into_iter().cycle().take(count) {
            let middle = [6.0, 6.0, 1.0, 6.0].map(|range| range * random.f64());
            let rows = [(); 3].map(|()| middle.map(|value| value + random.f64() - 0.5));
            let trial = Trial { scene: &scene, joints: &joints, rows, flags };
            numbers.push(threshold(|margin| hits(&trial, margin)));
        }
    }
    numbers
}

#[test]
fn every_simd_level_gives_the_same_hits_of_pairs() {
    compare_levels(0.0, |random| for_pairs(random, 1440, |a, b, _| threshold(|it| a.hits(b, it))));
}

#[test]
fn every_simd_level_gives_the_same_number_of_contacts() {
    compare_levels(0.0, |random| {
        for_pairs(random, 1440, |a, b, _| a.contacts(b, 0.01).len() as f64)
    });
}

/// Which of two equally near parts is found may change the last bits.
#[test]
fn every_simd_level_gives_about_the_same_distances() {
    compare_levels(1e-11, |random| for_pairs(random, 1440, |a, b, _| a.nearest(b, 0).distance));
}

#[test]
fn every_simd_level_gives_the_same_hits_of_states() {
    compare_levels(0.0, |random| {
        for_arms(random, 300, |it, margin| it.scene.hits(&it.state(0), &it.options(margin)))
    });
}

#[test]
fn every_simd_level_sweeps_pairs_alike_to_the_tolerance() {
    compare_levels(SWEEP_TOLERANCE, |random| {
        for_pairs(random, 288, |Posed(a, at), Posed(b, from), random| {
            let to =
                bpa_pose { position: from.position.map(|it| 2.0 * it), ..random_pose(random, 0.0) };
            threshold(|margin| {
                checked(unsafe {
                    bpa_sweep(a.0, &at, &at, b.0, &from, &to, margin, SWEEP_TOLERANCE, null_mut())
                })
            })
        })
    });
}

#[test]
fn every_simd_level_sweeps_robots_alike_to_the_tolerance() {
    compare_levels(SWEEP_TOLERANCE, |random| {
        for_arms(random, 60, |it, margin| {
            let (scene, from, to, options) =
                (it.scene.0, it.state(0), it.state(1), it.options(margin));
            checked(unsafe {
                bpa_scene_sweep(
                    scene,
                    &from,
                    &to,
                    &options,
                    SWEEP_TOLERANCE,
                    null_mut(),
                    null_mut(),
                )
            })
        })
    });
}

#[test]
fn every_simd_level_sweeps_trajectories_alike_to_the_tolerance() {
    compare_levels(SWEEP_TOLERANCE, |random| {
        for_arms(random, 45, |it, margin| {
            let (times, velocities) = ([0.0, 1.0, 1.5], [0.3; 3 * JOINTS]);
            let curve = bpa_trajectory {
                size: size_of::<bpa_trajectory>() as u32,
                joints: it.joints.as_ptr(),
                joint_count: JOINTS,
                times: times.as_ptr(),
                positions: it.rows.as_ptr().cast(),
                velocities: velocities.as_ptr(),
                point_count: times.len(),
                ..zeroed()
            };
            let (scene, options, time) = (it.scene.0, it.options(margin), &mut 0.0);
            checked(unsafe {
                bpa_scene_sweep_trajectory(
                    scene,
                    &curve,
                    &options,
                    SWEEP_TOLERANCE,
                    time,
                    null_mut(),
                )
            })
        })
    });
}
