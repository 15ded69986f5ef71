//! Posed trees, and robots made of them.
//!
//! `bodies` stores and changes a scene. A query never does: `trial` lays a state over it, `near`
//! finds the bodies near each other, `pairs` says which count, and `queries`, `nearest` and `sweep`
//! hand them to the two-body queries.

mod block;
mod bodies;
mod joint;
mod leeway;
mod listing;
mod mask;
mod near;
mod nearest;
mod pairs;
mod queries;
mod robot;
mod rule;
mod slot_map;
mod state;
mod sweep;
#[cfg(feature = "files")]
mod touching;
mod trial;

pub use bodies::Scene;
pub use joint::JointKind;
pub use pairs::Filter;
pub use queries::BodyContact;
pub use robot::{Joint, Robot};
#[cfg(feature = "files")]
pub use robot::{Link, Mimic};
pub use rule::{Reason, Rule};
pub use state::{Guest, State};
pub use trial::Trial;

/// How many moving bodies a query takes without allocating.
pub const INLINE: usize = 256;
/// No body.
pub const NONE: u32 = u32::MAX;
/// Marks a guest's index as an id.
pub const GUEST: u32 = 1 << 31;
