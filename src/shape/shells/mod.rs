//! Finds a mesh's shells from positions alone, and which of them are closed.
//!
//! `weld` joins vertices, `edges` pairs the sides of each edge, `topology` grows and orients the
//! shells, and `measure` gives each its volume and puts lids on its holes.

mod edges;
mod measure;
mod pieces;
mod sets;
mod topology;
mod weld;

pub use measure::{Shell, measure};
pub use topology::Topology;
pub use weld::{WELD, Welded};

const NONE: u32 = u32::MAX;
