//! Collision detection for motion planners. The interface is `include/bpa.h`;
//! `docs/architecture.md` is the map of this crate.

pub mod convex;
pub mod error;
pub mod ffi;
#[cfg(feature = "files")]
pub mod io;
pub mod math;
pub mod memory;
pub mod query;
pub mod scene;
pub mod shape;
pub mod tree;
pub mod walk;
