//! A move that parts two whole bodies, and is the shortest or near it.
//!
//! The moves that leave them hitting form a region about the origin, whose edge is made of walls: one
//! for each way in which two parts can touch. The search works outwards past the walls in its way,
//! slides along them to the nearest point, and then probes all around for a nearer one. For a ball,
//! branch and bound then rules out the rest.

mod ball;
mod crossing;
mod deepest;
mod hulls;
mod lead;
mod members;
mod overlap;
mod probe;
mod search;
mod shadows;
mod slide;
mod tangle;
mod walls;

use super::nearest::nearest;
use super::{Contact, Nearest};
use crate::convex::Goal;
use crate::error::Result;
use crate::fail;
use crate::shape::Tree;
use crate::walk::{Body, tolerance};
use ball::{Cubes, GAIN};
use overlap::{Exit, Overlap, Stop};
use search::DepthSearch;
use slide::{shifted, skin};

// Its memory should not stay on the stack of a caller that needs no depth.
#[inline(never)]
pub(super) fn depth(a: Body, b: Body) -> Result<Contact> {
    let tolerance = tolerance(a, b)?;
    let overlap = Overlap { a: a.tree, b: b.tree, placement: a.pose.relative(b.pose), tolerance };
    let Exit { direction, length, stop, .. } = overlap.shortest_exit()?;
    let touching = match stop {
        Some(Stop { parts: [first, second], shapes, indices, .. }) => {
            let goal = Goal::measure(f64::INFINITY, tolerance.accuracy);
            let point_a = first.separation(&shifted(&second, direction * length), goal).point_a;
            Contact { distance: 0.0, point_a, normal: direction, shapes, parts: indices }
        }
        None => {
            let parted = direction * (length + skin(tolerance));
            let touching = overlap.with_bodies(parted, |a, b| nearest(a, b, f64::INFINITY))?;
            touching
                .ok_or_else(|| fail!(Internal, "bodies that hit have no nearest points"))?
                .contact
        }
    };
    Ok(Contact { distance: 0.0 - length, normal: direction, ..touching }.moved(a.pose))
}

/// Whether one body is a ball, to which a dent in the other may offer a shorter way out than `depth`,
/// that of a point on its hull. A centre that is outside the hull has none.
pub(super) fn may_leave_by_dent(a: &Tree, b: &Tree, depth: f64) -> bool {
    [(a, b), (b, a)].into_iter().any(|(ball, other)| {
        lone_radius(ball).is_some_and(|radius| depth > radius)
            && first_shape(other).convex().is_some_and(|mesh| mesh.slack > GAIN * depth)
    })
}

/// Takes the move that parts two hulls, and gives back what the triangles have to spare after it.
/// The result ends where they touch, and leads on into the free ball about the hulls' move.
pub(super) fn onto_parts(a: Body, b: Body, hulls: Contact) -> Result<Contact> {
    /// With more than this share to spare, a dent may offer quite another way out.
    const MAX_SPARE: f64 = 0.25;
    // A ball's move is promised to be within a far smaller share of the least.
    if lone_radius(a.tree).or(lone_radius(b.tree)).is_some() {
        return depth(a, b);
    }
    let tolerance = tolerance(a, b)?;
    let length = 4.0 * tolerance.touch - hulls.distance.min(0.0);
    let parted = b.pose.shifted(hulls.normal * length);
    let limit = MAX_SPARE * length + tolerance.sole_accuracy();
    let Some(Nearest { contact, .. }) = nearest(a, Body { pose: &parted, ..b }, limit)? else {
        return depth(a, b);
    };
    if contact.distance <= 4.0 * tolerance.touch + tolerance.sole_accuracy() {
        return Ok(Contact { distance: hulls.distance, normal: hulls.normal, ..contact });
    }
    let (normal, depth) =
        (hulls.normal * length - contact.normal * contact.distance).normalize_and_length();
    if normal.dot(contact.normal) < 1.0 - MAX_SPARE {
        return self::depth(a, b);
    }
    Ok(Contact { distance: -depth, normal, ..contact })
}

/// The tree itself, or its group's first member.
fn first_shape(tree: &Tree) -> &Tree {
    tree.members().and_then(<[_]>::first).map_or(tree, |member| &member.tree)
}

/// Of a tree that is one ball.
fn lone_radius(tree: &Tree) -> Option<f64> {
    let tree = if let Some([member]) = tree.members() { &member.tree } else { tree };
    tree.is_ball().then_some(tree.radius)
}

impl Overlap<'_> {
    fn is_of_two_parts(&self) -> bool {
        [self.a, self.b].iter().all(|tree| tree.hierarchy.height <= 1 && tree.census().parts == 1)
    }

    fn has_ball(&self) -> bool {
        first_shape(self.a).is_ball() || first_shape(self.b).is_ball()
    }

    fn hull_exit(&self) -> Option<Exit> {
        self.hull_wall().map(|wall| Exit {
            direction: wall.normal,
            length: wall.offset,
            clear_to: f64::INFINITY,
            stop: None,
        })
    }

    fn shortest_exit(&self) -> Result<Exit> {
        let is_unbounded = self.a.is_unbounded() || self.b.is_unbounded();
        if (is_unbounded || self.is_of_two_parts())
            && let Some(least) = self.hull_exit()
        {
            return Ok(least);
        }
        // Bodies that are bounded are apart well before this.
        let longest = if is_unbounded {
            1e3 * (self.a.reach + self.b.reach + self.placement.position.length())
        } else {
            4.0 * (self.a.diagonal + self.b.diagonal + self.run_on())
        };
        let mut search = DepthSearch::new(self);
        // The depth of a triangle in a primitive says much. That in another triangle or a voxel does not.
        let has_primitive =
            [self.a, self.b].into_iter().any(|tree| first_shape(tree).is_primitive());
        if has_primitive {
            search.follow_deepest();
        }
        search.follow_leads(longest);
        if !has_primitive {
            search.follow_deepest();
        }
        search.find_any(longest)?;
        search.look_around()?;
        search.look_throughout()?;
        if let Some(radius) = lone_radius(self.a).or(lone_radius(self.b))
            && !search.is_least()
        {
            Cubes::search(&mut search, self, radius)?;
        }
        search.best.or_else(|| self.hull_exit()).ok_or_else(|| {
            fail!(Limit, "no move was found that frees the body from the group's half-spaces")
        })
    }
}
