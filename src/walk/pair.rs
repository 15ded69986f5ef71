//! Two posed trees, with groups opened and one tree placed in the other's frame.

use crate::convex::Part;
use crate::ensure;
use crate::error::Result;
use crate::math::{Pose, Tolerance, greater, lesser};
use crate::shape::{Group, Tree};
use std::ops::ControlFlow;

#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub tree: &'a Tree,
    pub pose: &'a Pose,
    /// Its index in a group.
    pub shape: u32,
}

impl<'a> Body<'a> {
    #[inline(always)]
    pub fn new(tree: &'a Tree, pose: &'a Pose) -> Self {
        Self { tree, pose, shape: 0 }
    }
}

/// The tolerance for two bodies, or an error if no query can take them.
#[inline(always)]
pub fn tolerance(a: Body, b: Body) -> Result<Tolerance> {
    let diagonal = lesser(a.tree.diagonal, b.tree.diagonal);
    ensure!(diagonal < f64::INFINITY, Argument, "both bodies are half-spaces, or hold one");
    let position = a.pose.position.abs().max(b.pose.position.abs()).max_element();
    Ok(Tolerance::new(diagonal, position + greater(a.tree.reach, b.tree.reach)))
}

/// Which of a pair's two trees.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Host,
    Visitor,
}

/// Two trees that are not groups. All work is done in the host's frame; a primitive is the visitor.
pub struct Pair<'a> {
    pub host: Body<'a>,
    pub visitor: Body<'a>,
    /// The visitor in the host's frame.
    pub placement: Pose,
    /// Whether the host is the caller's second body.
    pub is_swapped: bool,
    pub tolerance: Tolerance,
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub fn new(a: Body<'a>, b: Body<'a>, tolerance: Tolerance) -> Self {
        let is_swapped =
            b.tree.hierarchy.nodes.len() > a.tree.hierarchy.nodes.len() || a.tree.is_unbounded();
        let (host, visitor) = if is_swapped { (b, a) } else { (a, b) };
        Self { host, visitor, placement: host.pose.relative(visitor.pose), is_swapped, tolerance }
    }

    /// The host's part and the visitor's.
    #[inline(always)]
    pub fn parts(&self, slots: super::Slots) -> [Part; 2] {
        [
            self.host.tree.part(slots[0], None),
            self.visitor.tree.part(slots[1], Some(&self.placement)),
        ]
    }

    /// Puts something of the host's and of the visitor's in the caller's order, or back.
    #[inline(always)]
    pub fn ordered<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.is_swapped { [second, first] } else { [first, second] }
    }
}

/// Visits the pairs of members that may be within the cut-off, which `visit` gives anew each time.
#[inline(always)]
pub fn for_each_pair<'t>(
    a: Body<'t>,
    b: Body<'t>,
    tolerance: Tolerance,
    cutoff: f64,
    mut visit: impl FnMut(&Pair) -> ControlFlow<(), f64>,
) -> ControlFlow<()> {
    if a.tree.is_empty() || b.tree.is_empty() {
        return ControlFlow::Continue(());
    }
    if a.tree.members().is_none() && b.tree.members().is_none() {
        return visit(&Pair::new(a, b, tolerance)).map_continue(drop);
    }
    let reach = 2.0 * tolerance.touch;
    let visit_members = near_members(a, b, cutoff, reach, &mut |member_a, cutoff| {
        near_members(b, member_a, cutoff, reach, &mut |member_b, _| {
            visit(&Pair::new(member_a, member_b, tolerance))
        })
    });
    visit_members.map_continue(drop)
}

type VisitMember<'v> = dyn FnMut(Body, f64) -> ControlFlow<(), f64> + 'v;

/// Visits `body`, or those of its members that are near `other`, and gives the last cut-off.
fn near_members(
    body: Body,
    other: Body,
    mut cutoff: f64,
    reach: f64,
    visit: &mut VisitMember,
) -> ControlFlow<(), f64> {
    let Some(Group { members, boxes, .. }) = body.tree.as_group() else {
        return visit(body, cutoff);
    };
    let first_cutoff = cutoff + reach;
    let mut visit_item = |item: u32, _| {
        let member = &members[item as usize];
        cutoff = visit(
            Body { tree: &member.tree, pose: &(body.pose * &member.pose), shape: member.shape },
            cutoff,
        )?;
        ControlFlow::Continue(cutoff + reach)
    };
    if members.len() == 1 {
        visit_item(0, 0.0)?;
    } else {
        let probe = other.tree.box_at(&body.pose.relative(other.pose).shifted(-body.tree.origin));
        boxes.near(probe, first_cutoff, &mut visit_item)?;
    }
    ControlFlow::Continue(cutoff)
}
