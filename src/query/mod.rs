//! The questions about two bodies. Each is the one descent with its own action at the leaves.

mod contact;
mod convex;
mod depth;
mod direct;
mod distance;
mod hit;
mod inside;
mod manifold;
mod nearest;
mod pace;
mod primitives;
mod proof;
mod sweep;

pub use contact::Contact;
pub use direct::Direct;
pub use distance::{DistanceOptions, distance};
pub use hit::{any_contact, contacts, hits};
pub use manifold::manifold;
pub use nearest::{Nearest, surface_distance};
pub use sweep::Sweep;
