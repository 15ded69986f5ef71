//! The promises of `bpa.h`, tested through the C functions. See docs/testing.md.

mod binary;
#[cfg(feature = "reference")]
mod brute_force;
mod cases;
#[cfg(feature = "reference")]
mod convex;
mod enclosures;
mod errors;
mod input;
mod library;
mod meshes;
mod proofs;
mod real_time;
#[cfg(feature = "reference")]
mod reference;
mod scenes;
mod setting;
mod shells;
