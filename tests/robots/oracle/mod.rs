//! An oracle for scenes. It has its own kinematics and its own rules for pairs, and asks the
//! library only about two bodies at a time.
//!
//! `world` and `question` are the model, and `judge` holds the library's answers to it. `contacts`
//! makes the questions hard, and may steer by any call: no verdict rests on how a question was found.

mod case;
mod contacts;
mod curve;
mod description;
mod draw;
mod frame;
mod generate;
mod judge;
mod question;
mod shape;
mod world;

pub use case::{Case, Tally};
pub use draw::Draw;
pub use generate::Build;
pub use world::World;

/// The fuzz target.
pub fn run(bytes: &[u8]) {
    let mut draw = Draw::new(0, bytes);
    let build = draw.pick(&[Build::Beads, Build::Folding, Build::Mixed]);
    Case::generated(build, draw).run();
}
