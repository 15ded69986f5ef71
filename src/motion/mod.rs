//! Motions over the times 0 to 1, and the one bound on them.

mod bound;
mod frame_bound;
mod path;
mod pose_path;
mod screws;
mod shifted;
mod spline;
mod taylor_model;
#[cfg(test)]
pub mod tests;

pub use bound::{Bound, Rate};
pub use frame_bound::FrameBound;
pub use path::{Bow, Path};
pub use pose_path::{FreeMotion, Motion, PosePath, Snapshot};
pub use screws::{ScrewBounds, Screws};
pub use shifted::Shifted;
pub use spline::Spline;
pub use taylor_model::{Carried, Screw, Swept, TaylorModel};
