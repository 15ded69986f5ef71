//! The questions about two bodies. Each is the one descent with its own action at the leaves.

mod contact;
mod depth;
mod distance;
mod hit;
mod inside;
mod motion;
mod nearest;
mod pace;
mod primitives;
mod proof;
mod sweep;

pub use contact::Contact;
pub use distance::distance;
pub use hit::{any_contact, contacts, hits};
pub use inside::is_enclosed;
pub use motion::{FreeMotion, Glide, Instant, Motion};
pub use nearest::Nearest;
pub use proof::stay_apart;
pub use sweep::{Course, Sweep, Test};
