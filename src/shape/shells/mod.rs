//! Finds what a mesh encloses, from positions alone.
//!
//! | Step | In | Gives |
//! |---|---|---|
//! | Join equal vertices, and faces across plain edges | `weld`, `edges`, `topology` | Patches and their borders |
//! | Set whole solids aside, however they are cracked, holed and tangled | `inspection`, `snap`, `creases`, `solids`, `leaks`, `turning` | Patches with no border |
//! | Join patches across cracks, and where only one way is left | `lips`, `seams`, `junctions` | Sheets |
//! | Order the sheets by angle about each crowded edge | `junctions`, `cells` | The walls of cells |
//! | Put lids on a wall, and judge them against its hollow | `holes`, `ears`, `walls`, `prisms`, `hollow`, `rim`, `section` | Closed or open |
//! | Check that against the winding number, where there is one | `watertight` | |
//!
//! `closing` runs the last four. Whatever the steps choose, a shell's faces and lids have no boundary, so
//! the inside test changes only across them.

mod cells;
mod closing;
mod creases;
mod ears;
mod edges;
mod groups;
mod holes;
mod hollow;
mod inspection;
mod junctions;
mod leaks;
mod lips;
mod measure;
mod pieces;
mod prisms;
mod rim;
mod seams;
mod section;
mod sets;
mod snap;
mod solids;
mod topology;
mod turning;
mod walls;
mod watertight;
mod weld;

pub use closing::Shells;
pub use groups::Groups;
pub use holes::{least_height, wound};
pub use inspection::Inspection;
pub use pieces::Pieces;
pub use solids::with_whole_solids;
pub use topology::Topology;
pub use weld::{WELD, Welded};

const NONE: u32 = u32::MAX;
