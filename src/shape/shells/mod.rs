//! Finds a mesh's shells from positions alone, and which of them are closed.
//!
//! `weld` joins vertices, `edges` pairs the sides of each edge, `topology` grows and orients the
//! shells, `holes` follows their rims, and `measure` gives each shell its volume and its lids.

mod ears;
mod edges;
mod groups;
mod holes;
mod measure;
mod pieces;
mod sets;
mod topology;
mod weld;

pub use groups::Groups;
pub use measure::{Seal, Shell, measure};
pub use topology::Topology;
pub use weld::{WELD, Welded};

/// How many sides at one edge or vertex are weighed as a partner. It keeps the worst mesh linear.
const CANDIDATES: usize = 16;
const NONE: u32 = u32::MAX;
