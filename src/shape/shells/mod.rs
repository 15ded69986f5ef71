//! Finds what a mesh encloses, from positions alone.
//!
//! | Step | In | Gives |
//! |---|---|---|
//! | Join equal vertices, and faces across plain edges | `weld`, `rings`, `edges`, `topology` | Patches and their borders |
//! | Snap cracks and T-junctions, and find the faces that tangled solids lack | `inspection`, `snap`, `creases`, `snapped`, `missing` | Sheets that are each of one solid |
//! | Set whole solids aside | `solids`, `leaks`, `turning` | Patches with no border |
//! | Join patches across cracks, and where only one way is left | `families`, `lips`, `seams`, `junctions` | Sheets |
//! | Order the sheets by angle about each crowded edge | `junctions`, `cells` | The walls of cells |
//! | Put lids on a wall, and judge them against its hollow | `holes`, `ears`, `walls`, `prisms`, `hollow`, `rim`, `section` | Closed or open |
//! | Check that against the winding number, where there is one | `watertight` | |
//! | Where tangles have holes, add all that their faces seal | `cycles`, `sealed` | The `interior` |
//!
//! `closing` runs the four before the last. Whatever the steps choose, a shell's faces and lids have no boundary, so
//! the inside test changes only across them.

mod cells;
mod closing;
mod creases;
mod cycles;
mod ears;
mod edges;
mod families;
mod groups;
mod holes;
mod hollow;
mod inspection;
mod interior;
mod junctions;
mod leaks;
mod lips;
mod measure;
mod missing;
mod pieces;
mod prisms;
mod rim;
mod rings;
mod sealed;
mod seams;
mod section;
mod sets;
mod snap;
mod snapped;
mod solids;
mod topology;
mod turning;
mod walls;
mod watertight;
mod weld;

pub use closing::Shells;
pub use groups::Groups;
pub use holes::least_height;
pub use inspection::Inspection;
pub use interior::Interior;
pub use missing::missing_triangles;
pub use pieces::Pieces;
pub use sealed::{Sealed, Sounding};
pub use snapped::Snapped;
pub use solids::with_whole_solids;
pub use topology::Topology;
pub use weld::{WELD, Welded};

const NONE: u32 = u32::MAX;
