//! The questions about two bodies. Each is a descent with its own action at the leaves.

mod closeup;
mod contact;
mod convex;
mod depth;
mod direct;
mod distance;
mod envelope;
mod hit;
mod inside;
mod legs;
mod manifold;
mod nearest;
mod pace;
mod parting;
mod patches;
mod primitives;
mod proof;
mod sweep;

pub use contact::Contact;
pub use direct::Direct;
pub use distance::{DistanceOptions, distance};
pub use hit::{any_contact, contacts};
pub use manifold::manifold;
pub use nearest::{Nearest, surface_distance};
pub use parting::hits;
pub use sweep::Sweep;
