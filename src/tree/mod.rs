//! The 8-wide B+ tree of boxes. It knows nothing of what its leaves hold.

mod branch;
mod bundle;
mod dynamic;
mod hierarchy;
mod list;
mod node;
mod search;
mod slabs;
mod slack;
mod turned;
#[cfg(test)]
pub mod validate;
mod wave;

pub use bundle::{Bundle, Length, RaySet};
pub use dynamic::BoxTree;
pub use hierarchy::{Hierarchy, Splitter};
pub use list::BoxList;
pub use node::{Aabbs, Node};
pub use search::{Nodes, search};
pub use slabs::{Slabs, WAVE};
pub use slack::SLACK;
pub use turned::{AXIS_ERROR, Boxes, Placing, TurnedBox, TurnedNode};
pub use wave::Probe;

/// No tree is higher, which bounds every walk's stack: 8^9 leaves are past the limits on input.
pub const MAX_HEIGHT: usize = 16;
