//! The promises of `bpa.h`, tested through the C functions. See docs/testing.md.

#[cfg(feature = "files")]
mod arm;
#[cfg(feature = "files")]
mod batches;
mod binary;
#[cfg(feature = "reference")]
mod brute_force;
mod built_robots;
mod cases;
#[cfg(feature = "reference")]
mod convex;
mod depth;
mod depth_frames;
mod directions;
mod enclosures;
mod errors;
mod gradients;
mod input;
mod library;
mod meshes;
mod openings;
mod pair_margins;
mod proofs;
mod rays;
mod real_time;
#[cfg(feature = "reference")]
mod reference;
#[cfg(feature = "files")]
mod scene_parts;
mod scenes;
mod setting;
mod shapes;
mod shells;
#[cfg(target_arch = "x86_64")]
mod simd;
mod tangles;
#[cfg(feature = "files")]
mod trajectories;
mod turns;
