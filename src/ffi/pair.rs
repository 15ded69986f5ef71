//! Queries of two bodies.

use super::{
    bpa_contact, bpa_pose, bpa_tree, check_flags, check_limit, guard_query, input, output,
    read_tree, required,
};
use crate::error::{Error, Result};
use crate::math::{MAX_COORDINATE, Pose, check_length};
use crate::motion::{FreeMotion, PosePath};
use crate::query::{Direct, DistanceOptions, Sweep, contacts, distance, hits};
use crate::shape::Tree;
use crate::walk::Body;
use libc::c_void;
use std::ops::ControlFlow;

/// A hit's distance is minus its depth.
pub const BPA_SIGNED: u32 = 1;

#[inline(always)]
unsafe fn with_bodies<T>(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
    query: impl FnOnce(Body, Body) -> Result<T>,
) -> Result<T> {
    let (a, pose_a) = unsafe { read_body(["a", "pose_a"], a, pose_a)? };
    let (b, pose_b) = unsafe { read_body(["b", "pose_b"], b, pose_b)? };
    query(Body::new(a, &pose_a), Body::new(b, &pose_b))
}

/// A sphere needs no rotation, which would cost as much as its distance does.
#[inline(always)]
unsafe fn read_body<'a>(
    names: [&str; 2],
    tree: *const bpa_tree,
    pose: *const bpa_pose,
) -> Result<(&'a Tree, Pose)> {
    let (tree, pose) = unsafe { (read_tree(names[0], tree)?, input(names[1], pose)?) };
    let (position, quaternion) = pose.numbers(names[1])?;
    Ok((
        tree,
        if tree.is_ball() {
            Pose::at(position)
        } else {
            Pose::from_any_quaternion(position, quaternion)
        },
    ))
}

/// Nothing unless the bodies are a simple pair, and every argument is plainly right. This cannot fail.
#[inline(always)]
unsafe fn direct(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
) -> Option<Direct> {
    let trees = unsafe { [a.cast::<Tree>().as_ref()?, b.cast::<Tree>().as_ref()?] };
    let [a, b] = unsafe { [pose_a.as_ref()?, pose_b.as_ref()?] };
    Direct::new(trees, [(&a.position, &a.orientation), (&b.position, &b.orientation)])
}

pub(super) fn flow(callback_result: i32) -> ControlFlow<()> {
    if callback_result == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// Runs a sweep that gives the time of its stop, and writes that or the time proved.
#[inline(always)]
pub(super) fn timed_sweep(
    tolerance: f64,
    time: Option<&mut f64>,
    run: impl FnOnce(&mut Sweep) -> Result<Option<f64>>,
) -> Result<bool> {
    let mut work = Sweep::new(tolerance)?;
    work.wants_first = time.is_some();
    let stop = run(&mut work);
    if let Some(time) = time {
        *time = match stop {
            Ok(stop) => stop.unwrap_or(1.0),
            Err(Error::Limit) => work.proved,
            Err(_) => 0.0,
        };
    }
    Ok(stop?.is_some())
}

/// BPA_HIT if the bodies are within margin of each other, else BPA_CLEAR. This and the calls below
/// take every kind of tree on either side.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_query(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
    margin: f64,
) -> i32 {
    if (0.0..=MAX_COORDINATE).contains(&margin)
        && let Some(is_hit) =
            unsafe { direct(a, pose_a, b, pose_b) }.and_then(|it| it.is_within(margin))
    {
        return is_hit.into();
    }
    unsafe { guarded_query(a, pose_a, b, pose_b, margin) }
}

/// Out of line and of the same signature, so that `direct` pays for none of its frame.
#[inline(never)]
unsafe extern "C" fn guarded_query(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
    margin: f64,
) -> i32 {
    guard_query(|| unsafe {
        with_bodies(a, pose_a, b, pose_b, |a, b| hits(a, b, check_length("margin", margin)?))
    })
}

/// BPA_CLEAR with the nearest points; or, if they are farther apart than limit (which may be
/// INFINITY), with distance INFINITY and the rest 0. BPA_HIT with distance 0 and a common point.
///
/// With the flag BPA_SIGNED, a hit's distance is minus the depth: moving b along normal by a little
/// more than the depth parts the whole bodies. That move is the least for convex pairs. For a ball
/// or a point in any solid it is a local least, and a search with limited work rules out any that is
/// shorter by 0.1%. Otherwise it is the shortest that a search found, checked to part them. The search
/// finds tight fits, gives the same at every SIMD level, and comes within 10% of the least in 99% of the
/// poses tried. It takes milliseconds for two open shapes, such as knots, that are deep in each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_distance(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
    limit: f64,
    flags: u32,
    out: *mut bpa_contact,
) -> i32 {
    if flags & !BPA_SIGNED == 0
        && !out.is_null()
        && let Some(direct) = unsafe { direct(a, pose_a, b, pose_b) }
        && let Some(nearest) = direct.nearest(limit, flags & BPA_SIGNED != 0)
    {
        unsafe { out.write(nearest.contact.into()) };
        return nearest.is_hit.into();
    }
    unsafe { guarded_distance(a, pose_a, b, pose_b, limit, flags, out) }
}

/// Likewise.
#[inline(never)]
unsafe extern "C" fn guarded_distance(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
    limit: f64,
    flags: u32,
    out: *mut bpa_contact,
) -> i32 {
    guard_query(|| unsafe {
        let out = required("out", output(out, bpa_contact::default()))?;
        check_flags("flags", flags, BPA_SIGNED)?;
        let nearest = with_bodies(a, pose_a, b, pose_b, |a, b| {
            let (limit, is_signed) = (check_limit(limit)?, flags & BPA_SIGNED != 0);
            distance(a, b, DistanceOptions { limit, is_signed, may_hit: true })
        })?;
        *out = nearest.map_or_else(bpa_contact::out_of_reach, |nearest| nearest.contact.into());
        Ok(nearest.is_some_and(|nearest| nearest.is_hit))
    })
}

/// Visits each pair of parts within margin, and each piece that lies inside a solid. Parts that
/// meet have distance 0 and a common point. BPA_HIT if there was any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_contacts(
    a: *const bpa_tree,
    pose_a: *const bpa_pose,
    b: *const bpa_tree,
    pose_b: *const bpa_pose,
    margin: f64,
    visit: Option<unsafe extern "C" fn(user: *mut c_void, contact: *const bpa_contact) -> i32>,
    user: *mut c_void,
) -> i32 {
    guard_query(|| unsafe {
        let (visit, margin) = (required("visit", visit)?, check_length("margin", margin)?);
        with_bodies(a, pose_a, b, pose_b, |a, b| {
            contacts(a, b, margin, &mut |contact| flow(visit(user, &contact.into())))
        })
    })
}

/// Each body moves along a straight line and the shorter slerp, as in OMPL's SE(3), over the times
/// 0 to 1. BPA_CLEAR proves the whole motion, and *time is 1. Half a turn goes the way that the sign
/// of the quaternions' dot product gives, which rounding may decide: sweep its two halves instead.
///
/// On BPA_HIT, [0, *time] is proved clear and the gap at *time is at most margin + tolerance, or the
/// body is about to enter a solid by a hole; a start that hits gives 0. A clear start that moves away
/// is not a hit, down to gaps of about 1e-12 of the larger body. time may be NULL, which is faster.
/// A tolerance of 0 means 1e-4 of the smaller body's diagonal.
///
/// Work is bounded, at 500,000 intervals or 8 million tests of parts. Past that the result is
/// BPA_ERROR_LIMIT, with the time proved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_sweep(
    a: *const bpa_tree,
    from_a: *const bpa_pose,
    to_a: *const bpa_pose,
    b: *const bpa_tree,
    from_b: *const bpa_pose,
    to_b: *const bpa_pose,
    margin: f64,
    tolerance: f64,
    time: *mut f64,
) -> i32 {
    guard_query(|| unsafe {
        let time = output(time, 0.0);
        let read = |name: &str, pose: *const bpa_pose| input(name, pose)?.placement(name);
        let pose_paths = [
            PosePath::new(read("from_a", from_a)?, read("to_a", to_a)?),
            PosePath::new(read("from_b", from_b)?, read("to_b", to_b)?),
        ];
        let motion = FreeMotion { trees: [read_tree("a", a)?, read_tree("b", b)?], pose_paths };
        let margin = check_length("margin", margin)?;
        timed_sweep(tolerance, time, |work| work.run(motion.trees, &motion, margin, [0.0, 1.0]))
    })
}
