#![no_main]

#[path = "../calls/mod.rs"]
mod calls;
#[path = "../draw.rs"]
mod draw;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| calls::run(bytes));
