//! The members of groups that may meet as one body slides.

use crate::math::lanes::{TINY, greatest, least, splat};
use crate::math::{Tolerance, Vectors};
use crate::shape::Group;
use crate::tree::{Aabbs, SLACK, search};
use crate::walk::{Body, Pair};
use crate::with_simd;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use std::ops::ControlFlow;

/// Stands for one over zero. It turns a slide by far less than its slack.
const STEEPEST: f32 = 1e15;

/// Visits the pairs of members that may come within `room` as `b` slides by `way`. `visit` gives the
/// share of the way that still matters.
#[inline(always)]
pub fn for_each_sliding_pair(
    [a, b]: [Body; 2],
    tolerance: Tolerance,
    way: DVec3,
    room: f64,
    mut visit: impl FnMut(&Pair) -> ControlFlow<(), f64>,
) -> ControlFlow<()> {
    let flow = in_the_way(a, (b, way), room, 1.0, &mut |member_a, share| {
        in_the_way(b, (member_a, -way), room, share, &mut |member_b, _| {
            visit(&Pair::new(member_a, member_b, tolerance))
        })
    });
    flow.map_continue(drop)
}

/// Visits `body`, or those of its members whose boxes `other` meets in this share of its way, roughly
/// the first first. Gives the last share.
fn in_the_way(
    body: Body,
    (other, way): (Body, DVec3),
    room: f64,
    mut share: f64,
    visit: &mut dyn FnMut(Body, f64) -> ControlFlow<(), f64>,
) -> ControlFlow<(), f64> {
    let Some(Group { members, boxes, .. }) = body.tree.as_group() else {
        return visit(body, share);
    };
    let (direction, length) = body.pose.unrotate(way).normalize_and_length();
    let probe = other.tree.box_at(&body.pose.relative(other.pose).shifted(-body.tree.origin));
    let (slack, cutoff) = ((room + SLACK * (length + room)) as f32 + TINY, (share * length) as f32);
    let paces = direction.as_vec3a().recip().clamp(Vec3A::splat(-STEEPEST), Vec3A::splat(STEEPEST));
    let visit_item: &mut dyn FnMut(u32) -> ControlFlow<(), f32> = &mut |item| {
        let member = &members[item as usize];
        let pose = &(body.pose * &member.pose);
        share = visit(Body { tree: &member.tree, pose, shape: member.shape }, share)?;
        ControlFlow::Continue((share * length) as f32)
    };
    if body.tree.is_unbounded() {
        // Only half-spaces, which have no boxes, are within a negative cut-off.
        boxes.near(probe, -1.0, &mut |item, _| visit_item(item).map_continue(|_| -1.0))?;
    }
    with_simd!(simd => {
        let (probe, paces) = (Aabbs::splat(simd, probe), Vectors::splat(simd, paces));
        let slack = Vectors::splat(simd, Vec3A::splat(slack));
        search(
            simd,
            boxes,
            cutoff,
            #[inline(always)]
            |_, boxes| {
                let low = (boxes.min - probe.max - slack).times(paces);
                let high = (boxes.max - probe.min + slack).times(paces);
                let (enter, leave) = (greatest(low.min(high).0).max(0.0), least(low.max(high).0));
                enter.simd_le(leave).select(enter, splat(simd, f32::INFINITY))
            },
            |item, _| visit_item(item),
        )
    })?;
    ControlFlow::Continue(share)
}
