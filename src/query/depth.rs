//! A move that parts two whole bodies.
//!
//! The least move that parts their hulls always does, and is the answer for convex bodies. Others
//! may have a far shorter way out, which is searched for along the normals of the faces that meet.

use super::hit::{Witness, witnesses};
use super::nearest::nearest;
use super::{Contact, hits};
use crate::convex::{Convex, Goal, Part, Separation, Side, signed_separate};
use crate::error::Result;
use crate::fail;
use crate::math::{Pose, Tolerance};
use crate::shape::{Shape, Tree};
use crate::walk::{Body, tolerance};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};
use std::ops::ControlFlow;

/// How many pairs of parts are asked for their normals, and how many distinct normals are kept.
const MAX_WITNESSES: usize = 4096;
const MAX_NORMALS: usize = 12;

type Directions = ArrayVec<DVec3, 64>;

/// A unit direction for the second body, and how far along it.
type Move = (DVec3, f64);

/// The second body in the first's frame.
struct Overlap<'a> {
    a: &'a Tree,
    b: &'a Tree,
    placement: Pose,
    tolerance: Tolerance,
}

pub(super) fn depth(a: Body, b: Body) -> Result<Contact> {
    let tolerance = tolerance(a, b)?;
    let overlap = Overlap { a: a.tree, b: b.tree, placement: a.pose.relative(b.pose), tolerance };
    let (normal, depth) = overlap.shortest_move()?;
    let depth = depth.max(0.0);
    let parted = overlap.placement.shifted(normal * (depth + 4.0 * tolerance.touch));
    let touching =
        nearest(Body::new(a.tree, &Pose::IDENTITY), Body::new(b.tree, &parted), f64::INFINITY)?;
    let touching =
        touching.ok_or_else(|| fail!(Internal, "bodies that hit have no nearest points"))?;
    Ok(Contact { distance: 0.0 - depth, normal, ..touching.contact }.moved(a.pose))
}

/// A tree's convex hull, less a primitive's radius: a polytope would only creep up on that.
struct ConvexHull<'a> {
    tree: &'a Tree,
    pose: &'a Pose,
    part: Option<Part>,
}

impl<'a> ConvexHull<'a> {
    fn new(tree: &'a Tree, pose: &'a Pose) -> Self {
        let part = matches!(tree.shape, Shape::Primitive(_)).then(|| tree.part(0, Some(pose)));
        Self { tree, pose, part }
    }

    fn radius(&self) -> f64 {
        self.part.map_or(0.0, |part| part.radius)
    }

    fn side(&self, sign: f64) -> Side {
        let upright = Side { axes: self.pose.rotation, slope: DVec2::X };
        self.part.map_or(upright, |part| part.core.side(sign))
    }
}

impl Convex for ConvexHull<'_> {
    fn support(&self, direction: DVec3) -> DVec3 {
        match &self.part {
            Some(part) => part.core.support(direction),
            None => self.pose.apply(self.tree.support(self.pose.unrotate(direction))),
        }
    }
}

impl Overlap<'_> {
    fn is_parted_by(&self, (direction, length): Move) -> Result<bool> {
        let moved = self.placement.shifted(direction * length);
        Ok(!hits(
            Body::new(self.a, &Pose::IDENTITY),
            Body::new(self.b, &moved),
            2.0 * self.tolerance.touch,
        )?)
    }

    /// Nothing where a group holds a half-space, and so has no hull.
    fn hull_move(&self) -> Option<Move> {
        let (a, b) =
            (ConvexHull::new(self.a, &Pose::IDENTITY), ConvexHull::new(self.b, &self.placement));
        let plane = |hull: &ConvexHull| hull.part.and_then(|part| part.core.plane());
        let least = if let Some((normal, origin)) = plane(&a) {
            Separation::from_plane(normal, origin, &b)
        } else if let Some((normal, origin)) = plane(&b) {
            Separation::from_plane(normal, origin, &a).swapped()
        } else if self.a.is_unbounded() || self.b.is_unbounded() {
            return None;
        } else {
            let between = self.placement.apply(self.b.bounds.centre()) - self.a.bounds.centre();
            let goal = Goal::measure(f64::INFINITY, self.tolerance.accuracy);
            signed_separate(&a, &b, between, goal, || [a.side(1.0), b.side(-1.0)])
        };
        Some((least.normal, a.radius() + b.radius() - least.distance))
    }

    fn shortest_move(&self) -> Result<Move> {
        let hull = self.hull_move();
        if let Some(least) = hull.filter(|_| self.a.is_unbounded() || self.b.is_unbounded()) {
            return Ok(least);
        }
        let (directions, at_least) = self.directions()?;
        let longest = hull.map_or(
            1e3 * (self.a.reach + self.b.reach + self.placement.position.length()),
            |hull| hull.1,
        );
        // Short moves come first, since a long one may run into another wall.
        let mut blocked = at_least;
        let mut length =
            (1.02 * at_least).max(50.0 * self.tolerance.accuracy).max(8.0 * self.tolerance.touch);
        while blocked < 0.999 * longest {
            length = length.min(0.999 * longest);
            if let Some(found) = self.best_within(&directions, blocked, length)? {
                return Ok(found);
            }
            (blocked, length) = (length, 2.0 * length);
        }
        hull.ok_or_else(|| {
            fail!(Limit, "no move was found that frees the body from the group's half-spaces")
        })
    }

    /// About the shortest of the moves no longer than `length` that part the bodies.
    fn best_within(&self, directions: &[DVec3], blocked: f64, length: f64) -> Result<Option<Move>> {
        let mut best = None;
        for &direction in directions {
            let to_beat = best.map_or(length, |(_, [blocked, _]): (DVec3, [f64; 2])| blocked);
            if to_beat > blocked && self.is_parted_by((direction, to_beat))? {
                best = Some((direction, self.narrowed(direction, [blocked, to_beat], 0.02)?));
            }
        }
        let Some((direction, lengths)) = best else { return Ok(None) };
        Ok(Some((direction, self.narrowed(direction, lengths, 1e-12)?[1])))
    }

    /// A length that is blocked and one that parts the bodies, brought within `share` of each other.
    fn narrowed(
        &self,
        direction: DVec3,
        [mut blocked, mut length]: [f64; 2],
        share: f64,
    ) -> Result<[f64; 2]> {
        while length - blocked > self.tolerance.accuracy + self.tolerance.touch + share * length {
            let middle = 0.5 * (blocked + length);
            *(if self.is_parted_by((direction, middle))? { &mut length } else { &mut blocked }) =
                middle;
        }
        Ok([blocked, length])
    }

    /// Directions worth trying, and a length that no move can be shorter than.
    fn directions(&self) -> Result<(Directions, f64)> {
        let (mut normals, at_least) = self.normals()?;
        let leading: ArrayVec<DVec3, 6> = normals.iter().copied().take(6).collect();
        // Out of a corner, the way is between its walls' normals.
        let pairs = leading
            .iter()
            .enumerate()
            .flat_map(|(i, &first)| leading[..i].iter().map(move |&second| first + second));
        let all = normals.iter().sum::<DVec3>();
        let lattice = (0..27)
            .map(|i| DVec3::new(f64::from(i % 3), f64::from(i / 3 % 3), f64::from(i / 9)) - 1.0);
        for direction in pairs.chain([all]).chain(lattice).filter_map(DVec3::try_normalize) {
            add_if_new(&mut normals, direction, 0.999);
        }
        Ok((normals, at_least))
    }

    fn normals(&self) -> Result<(Directions, f64)> {
        let (mut normals, mut at_least, mut seen) = (Directions::new(), 0f64, 0);
        witnesses(
            Body::new(self.a, &Pose::IDENTITY),
            Body::new(self.b, &self.placement),
            0.0,
            |pair, witness| {
                seen += 1;
                if let Witness::Parts(slots) = witness {
                    let ([host, guest], facing) =
                        (pair.parts(slots), if pair.is_swapped { -1.0 } else { 1.0 });
                    let mut add = |normal: DVec3| {
                        add_if_new(&mut normals, pair.host.pose.rotation * normal * facing, 0.98)
                    };
                    let [of_host, of_guest] = pair.face_normals(slots, &host, &guest);
                    if of_host.is_some_and(&mut add) | of_guest.is_some_and(&mut add)
                        || seen <= 8
                        || seen % 64 == 0
                    {
                        let least =
                            host.signed_separation(&guest, f64::INFINITY, self.tolerance.accuracy);
                        at_least = at_least.max(-least.distance);
                        add(least.normal);
                    }
                }
                if seen < MAX_WITNESSES && normals.len() < MAX_NORMALS {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        )?;
        Ok((normals, at_least))
    }
}

fn add_if_new(directions: &mut Directions, direction: DVec3, cosine: f64) -> bool {
    directions.iter().all(|known| known.dot(direction) < cosine)
        && directions.try_push(direction).is_ok()
}
