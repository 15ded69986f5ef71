#![no_main]
#![allow(dead_code, reason = "the modules are shared with other tests")]

#[path = "../robots.rs"]
mod robots;
#[path = "../draw.rs"]
mod draw;
#[path = "../../interface/library.rs"]
mod library;
#[path = "../../interface/meshes.rs"]
mod meshes;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| robots::run(bytes));
