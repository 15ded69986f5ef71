//! Collision detection for motion planners. The interface is `include/bpa.h`;
//! `docs/architecture.md` is the map of this crate.

pub mod error;
#[cfg(feature = "files")]
pub mod io;
