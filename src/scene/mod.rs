//! Posed trees, and robots made of them. Each file uses only those before it here.
//!
//! | Files | Job |
//! |---|---|
//! | `bodies`, `robot`, `margins`, `edit` | What is stored, and changes to it |
//! | `state`, `slot_map`, `movers`, `lister`, `kinematics`, `pair_motion`, `store` | What a state moves, and where to |
//! | `rules` | Which pairs count, and by what margin |
//! | `work`, `broad_phase`, `search`, `planes`, `asked` | Pairs that are near, and what is known of them |
//! | `posed`, `kept`, `sampled`, `glance` | The movers at one instant, and along a motion |
//! | `apart`, `queries`, `contacts`, `nearest`, `gradients`, `mask`, `rays`, `sweep` | The questions, which the exact engine finishes |

mod apart;
mod asked;
mod bodies;
mod broad_phase;
mod contacts;
mod edit;
mod glance;
mod gradients;
mod kept;
mod kinematics;
mod lister;
mod margins;
mod mask;
mod movers;
mod nearest;
mod pair_motion;
mod planes;
mod posed;
mod queries;
mod rays;
mod robot;
mod rules;
mod sampled;
mod search;
mod slot_map;
mod state;
mod store;
mod sweep;
#[cfg(all(test, feature = "files"))]
mod tests;
mod work;

pub use bodies::Scene;
pub use contacts::{BodyContact, Sign};
pub use gradients::row_length;
pub use robot::c_name;
pub use rules::Filter;
pub use state::{Guest, State};
pub use store::BodyState;

/// How many moving bodies a query takes without allocating.
pub const INLINE: usize = 256;
/// Room for the poses of more bodies and guests than this takes the stack that a sweep's kept poses would.
pub const FEW_POSES: usize = 32;
/// No body.
pub const NONE: u32 = u32::MAX;
/// Marks a guest's index as an id.
pub const GUEST: u32 = 1 << 31;
