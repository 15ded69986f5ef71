//! The 8-wide B+ tree of boxes. It knows nothing of what its leaves hold.

mod branch;
mod bundle;
mod dynamic;
mod hierarchy;
mod list;
mod node;
mod oriented;
mod search;
mod slabs;
mod slack;
#[cfg(test)]
pub mod validate;
mod wave;

pub use bundle::{Bundle, Length, RaySet};
pub use dynamic::BoxTree;
pub use hierarchy::{Hierarchy, Splitter};
pub use list::BoxList;
pub use node::{Aabbs, Node};
pub use oriented::{AXIS_ERROR, Boxes, OrientedBox, OrientedNode, Placing};
pub use search::{Nodes, search};
pub use slabs::{Slabs, WAVE};
pub use slack::SLACK;
pub use wave::SlabRay;

/// No tree is higher, which bounds every walk's stack. At the limits on input a mesh has 9 levels of
/// nodes and a cloud 10, with the one for strays, and a scene's tree has at most 15.
pub const MAX_HEIGHT: usize = 16;
