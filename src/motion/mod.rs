//! Motions over the times 0 to 1, and the one bound on them.

mod bound;
mod drift;
mod glide;
mod path;

pub use bound::{Bound, Rate};
pub use drift::{Drift, Screw, Swept};
pub use glide::{FreeMotion, Glide, Instant, Motion};
pub use path::{Bow, Path};
