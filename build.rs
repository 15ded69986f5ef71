//! Generates the header and names the shared library.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    generate_header(&out_dir)?;
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        name_shared_library(&out_dir);
    }
    #[cfg(feature = "reference")]
    compile_reference();
    Ok(())
}

/// A test compares this header with the committed one, which is only written on request.
fn generate_header(out_dir: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-env-changed=BPA_WRITE_HEADER");
    let header = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("src/ffi/cbindgen.toml")?)
        .with_header(std::fs::read_to_string("src/ffi/preamble.h")?.trim_end())
        .with_src("src/ffi/mod.rs")
        .generate()?;
    header.write_to_file(out_dir.join("bpa.h"));
    if env::var_os("BPA_WRITE_HEADER").is_some() {
        header.write_to_file("include/bpa.h");
    }
    Ok(())
}

/// Programs ask for the SONAME, so a link of that name lets them run from cargo's folder.
fn name_shared_library(out_dir: &Path) {
    const SONAME: &str = "libbpa.so.0";
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{SONAME}");
    #[cfg(unix)]
    if let Some(profile_dir) = out_dir.ancestors().nth(3) {
        // It fails only if the link is there already, or the file system has no links.
        let _ = std::os::unix::fs::symlink("libbpa.so", profile_dir.join(SONAME));
    }
}

#[cfg(feature = "reference")]
fn compile_reference() {
    const FOLDER: &str = "cpp_examples/harness/reference";
    println!("cargo::rerun-if-changed={FOLDER}");
    println!("cargo::rerun-if-changed=cpp_examples/support/geometry.hpp");
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .include("cpp_examples")
        .files(["part", "body", "for_rust"].map(|name| format!("{FOLDER}/{name}.cpp")))
        .compile("reference");
}
