//! The fuzz targets on seeded input, as quick tests. `docs/fuzzing.md` says how to fuzz in earnest.

#![cfg(feature = "files")]

mod calls;
#[cfg(feature = "reference")]
mod differential;
mod draw;
mod readers;

#[cfg(feature = "reference")]
#[path = "../interface/brute_force.rs"]
mod brute_force;
#[allow(dead_code, reason = "shared with the interface tests")]
#[path = "../interface/library.rs"]
mod library;
#[allow(dead_code, reason = "shared with the interface tests")]
#[path = "../interface/meshes.rs"]
mod meshes;

use fastrand::Rng;

/// CI emulates aarch64, which is some thirty times slower.
const THINNING: u64 = if cfg!(target_arch = "aarch64") { 10 } else { 1 };

fn files_in(folder: &str) -> Vec<Vec<u8>> {
    let entries = std::fs::read_dir(format!("tests/fuzz/{folder}")).unwrap();
    let mut files: Vec<_> = entries.map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    files.sort();
    files
}

fn run_seeded(target: fn(&[u8]), count: u64, input: impl Fn(&mut Rng) -> Vec<u8>) {
    let fails = |&seed: &u64| {
        let bytes = input(&mut Rng::with_seed(seed));
        std::panic::catch_unwind(|| target(&bytes)).is_err()
    };
    let failed: Vec<_> = (0..count / THINNING).filter(fails).take(10).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

fn noise(random: &mut Rng) -> Vec<u8> {
    std::iter::repeat_with(|| random.u8(..)).take(3000).collect()
}

#[test]
fn readers() {
    const WORDS: [&str; 10] = ["", " ", "\n", "-", "0", "9", "e308", "nan", "4294967295", "\0"];
    let seeds = files_in("seeds");
    run_seeded(readers::run, 20_000, |random| {
        let mut bytes = random.choice(&seeds).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let [place, source] = [(); 2].map(|()| random.usize(..bytes.len() - 60));
            let new = match random.bool() {
                true => random.choice(WORDS).unwrap().into(),
                false => bytes[source..][..random.usize(..60)].to_vec(),
            };
            bytes.splice(place..place + random.usize(..3), new);
        }
        bytes
    });
}

#[test]
fn calls() {
    run_seeded(calls::run, 500, noise);
}

#[cfg(feature = "reference")]
#[test]
fn differential() {
    run_seeded(differential::run, 3000, noise);
}
