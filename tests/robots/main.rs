//! Scenes with robots, against an oracle. See docs/testing.md.

#![cfg(feature = "files")]

mod known;
mod oracle;

#[allow(dead_code, reason = "shared with the interface tests")]
#[path = "../interface/library.rs"]
mod library;
#[allow(dead_code, reason = "shared with the interface tests")]
#[path = "../interface/meshes.rs"]
mod meshes;

use oracle::{Build, Case, Draw, Tally, World};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// CI runs aarch64 under emulation.
const SHARE: f64 = if cfg!(target_arch = "aarch64") { 0.03 } else { 1.0 };

fn variable<T: std::str::FromStr>(name: &str) -> Option<T> {
    let text = std::env::var(name).ok().filter(|text| !text.is_empty())?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is {text:?}")))
}

/// Runs the seeds of the test `name`, and stops at the first that fails.
fn run(name: &str, count: u32, case: impl Fn(Draw) -> Tally) {
    let factor = SHARE * variable("BPA_ORACLE_FACTOR").unwrap_or(1.0);
    let only = variable::<u64>("BPA_ORACLE_SEED");
    let mut total = Tally::default();
    for seed in only.map_or(0..(f64::from(count) * factor).ceil() as u64, |seed| seed..seed + 1) {
        let tally = catch_unwind(AssertUnwindSafe(|| case(Draw::new(seed, &[]))));
        total.add(&tally.unwrap_or_else(|_| {
            panic!(
                "seed {seed} failed. To replay it:\n\
                 BPA_ORACLE_SEED={seed} cargo test --release --test robots -- --exact {name}"
            )
        }));
    }
    println!("{name}: {total:?}");
    if only.is_none() && factor >= 1.0 {
        total.assert_has_teeth();
    }
}

fn run_generated(name: &str, count: u32, build: Build) {
    run(name, count, |draw| Case::generated(build, draw).run());
}

#[test]
fn beads() {
    run_generated("beads", 80, Build::Beads);
}

#[test]
fn folding() {
    run_generated("folding", 100, Build::Folding);
}

#[test]
fn mixed() {
    run_generated("mixed", 60, Build::Mixed);
}

#[test]
fn crowds() {
    run_generated("crowds", 8, Build::Crowd);
}

#[test]
fn the_fuzz_target_takes_extreme_bytes() {
    oracle::run(&[]);
    for byte in [0, 128, 255] {
        oracle::run(&[byte; 60]);
    }
}

/// The robot is loaded once, and each case has a clone.
fn run_real(name: &str, search_path: &Path, urdf: &str, srdf: Option<&str>) {
    let read = |file| std::fs::read_to_string(search_path.join(file)).expect(file);
    let world = World::of_robot(&read(urdf), &srdf.map_or(String::new(), read), search_path);
    run(name, 6, |draw| Case::around(world.clone(), draw).run());
}

fn run_benchmark_robot(name: &str) {
    if let Some(folder) = variable::<PathBuf>("BPA_DATA_DIR") {
        run_real(name, &folder.join(name), &format!("{name}.urdf"), Some(&format!("{name}.srdf")));
    }
}

#[test]
fn panda() {
    run_benchmark_robot("panda");
}

#[test]
#[cfg_attr(target_arch = "aarch64", ignore = "too slow under emulation")]
fn ur5() {
    run_benchmark_robot("ur5");
}

#[cfg(not(target_arch = "aarch64"))]
mod examples {
    use super::*;

    fn run_example(name: &str, urdf: &str, srdf: Option<&str>) {
        let Some(folder) = variable::<PathBuf>("BPA_ROBOT_DATA_DIR") else {
            let is_ci = variable::<String>("CI").is_some_and(|value| value == "true");
            return assert!(!is_ci, "BPA_ROBOT_DATA_DIR must name example-robot-data's folder");
        };
        let within = |file| format!("example-robot-data/robots/{name}_description/{file}");
        run_real(&format!("examples::{name}"), &folder, &within(urdf), srdf.map(within).as_deref());
    }

    #[test]
    fn xarm() {
        run_example("xarm", "urdf/xarm7.urdf", Some("srdf/xarm7.srdf"));
    }

    #[test]
    fn kinova() {
        run_example("kinova", "robots/kinova.urdf", None);
    }

    #[test]
    fn baxter() {
        run_example("baxter", "urdf/baxter.urdf", Some("srdf/baxter_manipulation.srdf"));
    }

    #[test]
    fn pr2() {
        run_example("pr2", "urdf/pr2.urdf", Some("srdf/pr2.srdf"));
    }
}
