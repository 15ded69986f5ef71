//! Collision detection for motion planners. The interface is `include/bpa.h`;
//! `docs/architecture.md` is the map of this crate.

mod convex;
pub mod error;
pub mod ffi;
#[cfg(feature = "files")]
pub mod io;
mod math;
mod memory;
mod motion;
mod query;
mod robot;
mod scene;
mod shape;
mod tree;
mod walk;
