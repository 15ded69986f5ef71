//! Motions over the times 0 to 1, and the one bound on them.

mod bound;
mod chain;
mod drift;
mod frame_bound;
mod glide;
mod path;
mod shifted;
mod spline;
#[cfg(test)]
pub mod tests;

pub use bound::{Bound, Rate};
pub use chain::{Bounds, Chain};
pub use drift::{Carried, Drift, Screw, Swept};
pub use frame_bound::FrameBound;
pub use glide::{FreeMotion, Glide, Instant, Motion};
pub use path::{Bow, Path};
pub use shifted::Shifted;
pub use spline::Spline;
