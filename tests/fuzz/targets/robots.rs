#![no_main]
#![allow(dead_code, unused_imports, reason = "the modules are shared with other tests")]

#[path = "../../interface/library.rs"]
mod library;
#[path = "../../interface/meshes.rs"]
mod meshes;
#[path = "../../robots/oracle/mod.rs"]
mod oracle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| oracle::run(bytes));
