//! The C interface, and the only pointers. Its comments become `include/bpa.h`; the rules for every
//! call, safety included, stand once in `preamble.h`.

#![expect(non_camel_case_types, reason = "these are the C names")]
#![expect(clippy::missing_safety_doc, reason = "the preamble states it for every call")]

mod apart;
mod batch;
#[cfg(feature = "files")]
mod files;
mod gradients;
mod guard;
mod pair;
mod rays;
mod robot;
mod scene;
mod scene_query;
mod scene_read;
mod state;
mod trajectory;
mod tree;
mod types;

pub use apart::*;
pub use batch::*;
#[cfg(feature = "files")]
pub use files::*;
pub use gradients::*;
pub use guard::*;
pub use pair::*;
pub use rays::*;
pub use robot::*;
pub use scene::*;
pub use scene_query::*;
pub use scene_read::*;
pub use state::*;
pub use trajectory::*;
pub use tree::*;
pub use types::*;
