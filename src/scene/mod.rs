//! Posed trees, and robots made of them.
//!
//! `bodies` stores and changes a scene. A query never does: `trial` lays a state over it, `pairs`
//! finds the bodies near each other, and `queries` and `sweep` hand them to the two-body queries.

mod bodies;
mod joint;
mod mask;
mod mover;
mod pairs;
mod queries;
mod robot;
mod slot_map;
mod sweep;
mod trial;

pub use bodies::Scene;
pub use joint::JointKind;
pub use pairs::Filter;
pub use queries::BodyContact;
pub use robot::{Joint, Link, Mimic, Robot};
pub use trial::{Guest, Placement, Trial};

/// No body.
pub const NONE: u32 = u32::MAX;
/// Marks a guest's index as an id.
pub const GUEST: u32 = 1 << 31;
