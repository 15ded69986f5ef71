//! A robot's immutable model, and the f32 tests that stand before the exact engine.
//!
//! Each test says clear (a proof), says hit (certain), or leaves some intervals open. `ball` and
//! `piece` are what a `geometry` is made of, and `fit` makes them. A `cover` gathers geometries.
//! `placement` is the tests' interface, with one body of code for one `instant` and one for
//! sixteen `instants`.

mod apart;
mod axis;
mod ball;
mod bit_matrix;
mod cover;
mod descent;
mod description;
mod fit;
mod geometry;
mod gjk;
mod instant;
mod instants;
mod leaf;
mod model;
mod obstacle;
mod parts;
mod piece;
mod placement;
mod plane;
mod prober;
mod probes;
mod rounded_box;
mod rule;
mod table;
mod tabulate;
#[cfg(feature = "files")]
mod touching;

pub use axis::{JointAxis, Rodrigues};
pub use ball::Ball;
pub use cover::Cover;
pub use description::{Description, Joint, JointKind, Link, MAX_LINKS, Mimic};
pub use fit::Effort;
pub use geometry::{Geometry, LinkCover};
pub use instant::Instant;
pub use instants::{INTERVALS, STARTS, Track};
pub use model::{Chain, Model, RigidFrame};
pub use obstacle::{Obstacle, View};
pub use parts::{AmongParts, Parts, Target};
pub use piece::Piece;
pub use placement::{BallVerdict, Lanes16, Placement, Slack, bits};
pub use plane::PlaneSearch;
pub use prober::Prober;
pub use rounded_box::RoundedBox;
pub use rule::{Reason, Rule};
pub use table::{JointTable, MAX_TURN};
