//! A robot's immutable model, and the f32 tests that stand before the exact engine.
//!
//! Each test says clear (a proof), says hit (certain), or leaves some intervals open. `ball` and
//! `piece` are what a `cover` is made of, and `fit` makes them. `placement` is the tests' interface,
//! with one body of code for one `instant` and one for sixteen `instants`.

mod apart;
mod axis;
mod ball;
mod bit_matrix;
mod cover;
mod descent;
mod description;
mod fit;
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
mod probes;
mod rounded_box;
mod rule;
mod table;
mod tabulate;
#[cfg(feature = "files")]
mod touching;

pub use axis::{Axis, Rodrigues};
pub use ball::Ball;
pub use cover::{Cover, Geometry, LinkCover};
pub use description::{Description, Joint, JointKind, Link, MAX_LINKS, Mimic};
pub use fit::Effort;
pub use instant::Instant;
pub use instants::{INTERVALS, STARTS, Track, least_lane};
pub use model::{Chain, Frame, Model};
pub use obstacle::{Obstacle, View};
pub use parts::{AmongParts, Parts, Target};
pub use piece::Piece;
pub use placement::{Lanes16, Placement, Slack, Verdict, bits};
pub use plane::PlaneSearch;
pub use probes::Prober;
pub use rounded_box::RoundedBox;
pub use rule::{Reason, Rule};
pub use table::{MAX_TURN, Table};
