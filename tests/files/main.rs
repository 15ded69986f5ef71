//! Files, robots and limits, through the C functions.

#![cfg(feature = "files")]

mod descriptions;
mod finding;
mod formats;
mod gltf;
mod inspection;
mod limits;
mod loading;
mod memory;
mod ply;
mod robots;
mod rules;
// The emulated platforms have no robot data.
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod winding;
mod worst_meshes;

#[allow(dead_code, reason = "shared with the interface tests")]
#[path = "../interface/library.rs"]
mod library;
#[allow(dead_code, reason = "shared with the interface tests")]
#[path = "../interface/meshes.rs"]
mod meshes;
