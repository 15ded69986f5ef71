//! Where a part that slides along a line first meets another.

use super::shadows::{AXES, Shadows};
use crate::convex::{Core, Goal, Part};
use crate::math::{Tolerance, greater, lesser};
use crate::three;
use glam::DVec3;

/// Newton's method needs a few steps, and some tens where round parts graze.
const MAX_STEPS: usize = 40;

#[derive(Clone, Copy)]
pub enum Impact {
    AtOnce,
    /// After this much of the way, with a plane between them that has this normal towards the visitor.
    After(f64, DVec3),
}

/// The gap that is left between parts that meet. It is clear for every query.
pub fn skin(tolerance: Tolerance) -> f64 {
    4.0 * tolerance.touch
}

/// Nothing if `visitor` does not meet `host` within `limit` times `way`. The result does not otherwise
/// depend on `limit`, and so not on the order in which parts are asked.
#[inline]
pub fn meeting(
    host: &Part,
    visitor: &Part,
    way: DVec3,
    limit: f64,
    tolerance: Tolerance,
) -> Option<Impact> {
    match Shadows::new(host, visitor) {
        Some(shadows) => by_axes(&shadows, way, limit, skin(tolerance)),
        None => by_advancement(host, visitor, way, limit, tolerance),
    }
}

/// Each axis leaves a window of time open (Eberly, 2001).
#[inline(always)]
fn by_axes(shadows: &Shadows, way: DVec3, limit: f64, skin: f64) -> Option<Impact> {
    let (speeds, lengths) = (shadows.along(way), shadows.lengths());
    let (mut entries, mut closes) = ([0.0; AXES], limit);
    for axis in 0..AXES {
        let (room, pace) = (skin * lengths[axis], 1.0 / speeds[axis]);
        let ends = [(shadows.low[axis] - room) * pace, (shadows.high[axis] + room) * pace];
        // With no speed these are infinite. With no axis they are NaN, and passed over.
        entries[axis] = lesser(ends[0], ends[1]);
        closes = lesser(greater(ends[0], ends[1]), closes);
    }
    let opens = entries.iter().fold(0.0, |opens, &entry| greater(entry, opens));
    if opens > closes {
        return None;
    }
    let last = entries.iter().position(|&entry| entry == opens).filter(|_| opens > 0.0);
    Some(last.map_or(Impact::AtOnce, |axis| {
        Impact::After(opens, shadows.axis(axis) / lengths[axis].copysign(-speeds[axis]))
    }))
}

/// Each step goes up to the plane between the parts (van den Bergen, 2004).
fn by_advancement(
    host: &Part,
    visitor: &Part,
    way: DVec3,
    limit: f64,
    tolerance: Tolerance,
) -> Option<Impact> {
    let (skin, goal) = (skin(tolerance), Goal::measure(f64::INFINITY, 0.5 * tolerance.accuracy));
    let (mut time, mut meeting) = (0.0, Impact::AtOnce);
    for _ in 0..MAX_STEPS {
        let apart = host.separation(&shifted(visitor, way * time), goal);
        if apart.lower <= 1.5 * skin + tolerance.accuracy {
            break;
        }
        time += (apart.lower - skin) / greater(-apart.normal.dot(way), 0.0);
        if time > limit {
            return None;
        }
        meeting = Impact::After(time, apart.normal);
    }
    Some(meeting)
}

#[inline(always)]
pub fn shifted(part: &Part, by: DVec3) -> Part {
    let core = match part.core {
        Core::Triangle(corners) => Core::Triangle(three!(i => corners[i] + by)),
        Core::Posed { form, half, pose } => Core::Posed { form, half, pose: pose.shifted(by) },
    };
    Part { core, ..*part }
}
