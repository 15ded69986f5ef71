//! The descent of two trees. It works in f32 lanes and only ever drops pairs of parts that are
//! surely past a cut-off; what to do with the rest, in f64, is the query's business.
//!
//! `descent` serves every mode and shape. Two meshes have quicker orders for the same kernels: `dive`
//! for what touches, and `rounds` for what is nearest.

mod bounds;
mod content;
mod descent;
mod dive;
mod fence;
mod frame;
mod gauge;
mod order;
mod pair;
mod rounds;
mod side;
mod steps;
mod swept;
#[cfg(test)]
mod tests;
mod triangles;
mod visit;

pub use fence::Fence;
pub use order::Share;
pub use pair::{Body, Pair, Role, for_each_pair, tolerance};
pub use visit::{Bottom, Cutoff, Slots, Walked};

/// Which lower bounds a descent spends time on.
type Mode = u8;
/// The cut-off is next to nothing, and stays.
const TOUCHING: Mode = 0;
/// Gaps matter: there is a margin, a radius or a shrinking cut-off.
const APART: Mode = 1;
/// One body sweeps through an interval of time.
const SWEPT: Mode = 2;
/// The visitor slides along a line. Gaps and the cut-off are times, of which the first is wanted.
const SLIDING: Mode = 3;

/// Whether the cut-off may shrink, so that the nearest should go first.
const fn shrinks(mode: Mode) -> bool {
    mode == APART || mode == SLIDING
}
