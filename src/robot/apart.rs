//! Proves two links apart at all joint values, by branch and bound over boxes of those values.

use super::axis::JointAxis;
use super::description::{Joint, JointKind};
use super::model::Model;
use crate::convex::Convex;
use crate::ensure;
use crate::error::Result;
use crate::math::Pose;
use crate::memory::{collected, filled, push};
use crate::motion::{Bound, Rate};
use crate::query::{Contact, DistanceOptions, distance, hits};
use crate::shape::Tree;
use crate::walk::Body;
use glam::{BVec3, DVec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;

/// A plane is tried at each corner of a box, so only for a side that no more joints than this move.
const MOST_PLANE_JOINTS: usize = 7;
/// Of the smaller link's diagonal: twice the gap that a query may call a hit.
const TOLERANCE: f64 = 2e-6;
/// Of the largest coordinate, and far more than the rounding of any chain.
const ROUNDING: f64 = 1e-11;
/// A hit is sought downhill each time that the count of boxes has doubled, from this many on.
const FIRST_SEEK: usize = 16;
const SEEK_STEPS: usize = 12;

/// A link on the way down from the last that both ends hang from.
struct PathLink {
    origin: Pose,
    drive: Option<Gearing>,
}

/// A joint whose value is `multiplier` times a variable, plus `offset`.
struct Gearing {
    axis: JointAxis,
    direction: DVec3,
    slides: bool,
    variable: usize,
    multiplier: f64,
    offset: f64,
}

/// The middle of a variable's range, and half its width.
type VariableRange = [f64; 2];

/// A joint at the middle of a box, which it may leave by `half` either way.
struct JointLine {
    point: DVec3,
    direction: DVec3,
    slides: bool,
    half: f64,
    variable: usize,
    /// How fast its variable moves the second link along or about it, as the first sees that.
    rate: f64,
}

enum Finding {
    Apart,
    Hit,
    /// How far apart they are at the middle, and the variable that moves them most.
    Open(f64, usize),
}

impl Model {
    /// False only if the links, which hold `trees`, are proved more than `margin` apart. A link
    /// that `is_loose` has left its joint.
    pub fn may_touch(
        &self,
        mut tips: [usize; 2],
        trees: [&Tree; 2],
        is_loose: impl Fn(usize) -> bool,
        margin: f64,
        effort: usize,
    ) -> Result<bool> {
        let (mut sides, mut variables) = ([Vec::new(), Vec::new()], Vec::new());
        while tips[0] != tips[1] {
            let side = usize::from(tips[1] > tips[0]);
            let link = &self.links[tips[side]];
            let drive =
                link.joint.as_ref().map(|joint| self.drive(tips[side], joint, &mut variables));
            push(&mut sides[side], PathLink { origin: link.origin, drive: drive.transpose()? })?;
            if link.is_floating || is_loose(tips[side]) {
                return Ok(true);
            }
            tips[side] = link.parent.unwrap_or(0);
        }
        let whole = collected(variables.iter().map(|it| it.1))?;
        if trees.iter().any(|tree| tree.is_unbounded()) || whole.iter().any(|it| !it[1].is_finite())
        {
            return Ok(true);
        }
        ApartProver { sides, trees, margin }.run(&whole, effort)
    }

    /// Adds its variable, by the link that it is of, unless that is there.
    fn drive(
        &self,
        link: usize,
        joint: &Joint,
        variables: &mut Vec<(usize, VariableRange)>,
    ) -> Result<Gearing> {
        let slides = joint.kind == JointKind::Prismatic;
        let (mut owner, mut multiplier, mut offset) =
            joint.mimic.map_or((link, 1.0, 0.0), |it| (it.link, it.multiplier, it.offset));
        let leader = self.links[owner].joint.as_ref().unwrap_or(joint);
        let [lower, upper] = leader.range();
        let mut span = [0.5 * (upper + lower), 0.5 * (upper - lower)];
        if !slides && (span[1] > 2.0 * PI || span[1].is_nan()) {
            // One turn holds all its places, and it is taken to turn by itself.
            (owner, multiplier, offset, span) = (link + self.links.len(), 1.0, 0.0, [0.0, PI]);
        }
        let variable = variables.iter().position(|it| it.0 == owner).unwrap_or(variables.len());
        if variable == variables.len() {
            push(variables, (owner, span))?;
        }
        let axis = JointAxis::new(&self.links[link].origin, joint);
        Ok(Gearing { axis, direction: joint.axis, slides, variable, multiplier, offset })
    }
}

struct ApartProver<'a> {
    /// Each from its link upwards.
    sides: [Vec<PathLink>; 2],
    trees: [&'a Tree; 2],
    margin: f64,
}

impl ApartProver<'_> {
    /// The box whose middle is nearest to a hit is halved first.
    fn run(&self, whole: &[VariableRange], effort: usize) -> Result<bool> {
        let (mut boxes, mut open) = (vec![whole.to_vec()], BinaryHeap::from([(Reverse(0), 0)]));
        for tried in 0.. {
            let Some((_, place)) = open.pop() else { break };
            ensure!(
                tried < effort,
                Limit,
                "effort is {effort}, and that many boxes of joint values settled nothing"
            );
            let spans = std::mem::take(&mut boxes[place]);
            if tried >= FIRST_SEEK && tried.is_power_of_two() && self.seek_hit(&spans, whole)? {
                return Ok(true);
            }
            match self.examine(&spans)? {
                Finding::Apart => {}
                Finding::Hit => return Ok(true),
                Finding::Open(distance, variable) => {
                    for side in [-0.5, 0.5] {
                        let ([middle, half], mut spans) =
                            (spans[variable], collected(spans.iter().copied())?);
                        spans[variable] = [middle + side * half, 0.5 * half];
                        open.try_reserve(1)?;
                        open.push((Reverse(distance.to_bits()), boxes.len()));
                        push(&mut boxes, spans)?;
                    }
                }
            }
        }
        Ok(false)
    }

    /// Newton's method on the distance, from the middle of a box. Links that can touch mostly do so
    /// at their limits, which the middles of boxes are slow to reach.
    fn seek_hit(&self, start: &[VariableRange], whole: &[VariableRange]) -> Result<bool> {
        /// A step aims this far past the contact, but moves no variable by more than its half range.
        const OVERSHOOT: f64 = 1.5;
        let mut spans = collected(start.iter().copied())?;
        for _ in 0..SEEK_STEPS {
            let (poses, lines) = self.place(&spans)?;
            let [a, b] = [0, 1].map(|side| Body::new(self.trees[side], &poses[side]));
            let Some(nearest) = distance(a, b, DistanceOptions::unsigned(f64::INFINITY))? else {
                break;
            };
            let Contact { distance, point_a, normal, .. } = nearest.contact;
            if distance <= self.margin {
                return Ok(true);
            }
            let mut slopes = filled(0.0, spans.len())?;
            for line in &lines {
                let way = if line.slides {
                    line.direction
                } else {
                    line.direction.cross(point_a - line.point)
                };
                slopes[line.variable] += line.rate * way.dot(normal);
            }
            for ((slope, span), [middle, half]) in slopes.iter_mut().zip(&spans).zip(whole) {
                if *slope > 0.0 && span[0] <= middle - half
                    || *slope < 0.0 && span[0] >= middle + half
                {
                    *slope = 0.0;
                }
            }
            let squared: f64 = slopes.iter().map(|slope| slope * slope).sum();
            let pace = OVERSHOOT * (distance - self.margin) / squared;
            if !pace.is_finite() {
                break;
            }
            for ((slope, span), &[middle, half]) in slopes.iter().zip(&mut spans).zip(whole) {
                span[0] = (span[0] - (pace * slope).clamp(-half, half))
                    .clamp(middle - half, middle + half);
            }
        }
        Ok(false)
    }

    /// The links' poses at the middle of a box, and the joints from the first link to the second.
    fn place(&self, spans: &[VariableRange]) -> Result<([Pose; 2], Vec<JointLine>)> {
        let (mut poses, mut lines) = ([Pose::IDENTITY; 2], Vec::new());
        for (side, pose) in poses.iter_mut().enumerate() {
            lines.reverse();
            for PathLink { origin, drive } in self.sides[side].iter().rev() {
                let Some(drive) = drive else {
                    *pose = &*pose * origin;
                    continue;
                };
                let Gearing { direction, slides, variable, multiplier, offset, .. } = *drive;
                let [middle, half] = spans[variable];
                *pose = &*pose * &drive.axis.pose_at(multiplier * middle + offset).pose();
                let (point, direction, half) =
                    (pose.position, pose.rotation * direction, half * multiplier.abs());
                let rate = [-multiplier, multiplier][side];
                push(&mut lines, JointLine { point, direction, slides, half, variable, rate })?;
            }
        }
        Ok((poses, lines))
    }

    fn examine(&self, spans: &[VariableRange]) -> Result<Finding> {
        let (poses, lines) = self.place(spans)?;
        let [a, b] = [0, 1].map(|side| Body::new(self.trees[side], &poses[side]));
        // Any frame between them may be the one at rest. Each joint moves the link on its side of that.
        let moves =
            collected(lines.iter().map(|line| [a, b].map(|body| line.half * line.lever(body))))?;
        let shares = |cut: usize| {
            moves.iter().enumerate().map(move |(joint, moves)| moves[usize::from(joint >= cut)])
        };
        let reaches = (0..=lines.len()).map(|cut| (cut, shares(cut).sum::<f64>()));
        let (cut, reach) = reaches.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let largest = reach
            + a.tree.reach
            + b.tree.reach
            + (a.pose.position.abs() + b.pose.position.abs()).element_sum();
        let margin =
            self.margin + TOLERANCE * a.tree.diagonal.min(b.tree.diagonal) + ROUNDING * largest;

        let nearest =
            distance(a, b, DistanceOptions::unsigned(margin + reach))?.map(|it| it.contact);
        if let Some(contact) = nearest {
            // Within twice the margin's slack, no box would ever be small enough.
            if contact.distance <= 2.0 * margin - self.margin {
                return Ok(Finding::Hit);
            }
            let ends = farthest(a, lines[..cut].iter(), contact.normal)
                + farthest(b, lines[cut..].iter().rev(), -contact.normal);
            if -ends > margin {
                return Ok(Finding::Apart);
            }
        } else if !(is_near_lids(a, b, margin + reach)? || is_near_lids(b, a, margin + reach)?) {
            return Ok(Finding::Apart);
        }
        let of_variable = |variable: usize| {
            shares(cut)
                .zip(&lines)
                .filter(|it| it.1.variable == variable)
                .map(|it| it.0)
                .sum::<f64>()
        };
        let widest = (0..spans.len()).max_by(|&a, &b| of_variable(a).total_cmp(&of_variable(b)));
        let distance = nearest.map_or(margin + reach, |contact| contact.distance);
        Ok(widest.map_or(Finding::Apart, |variable| Finding::Open(distance, variable)))
    }
}

impl JointLine {
    /// The farthest that a point of the body goes for a unit of the joint's value.
    fn lever(&self, Body { tree, pose, .. }: Body) -> f64 {
        if self.slides {
            return 1.0;
        }
        let (point, direction) = (pose.unapply(self.point), pose.unrotate(self.direction));
        let corner = |bits: u8| {
            DVec3::select(
                BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)),
                tree.bounds.max,
                tree.bounds.min,
            )
        };
        (0..8).map(|bits| (corner(bits) - point).cross(direction).length()).fold(0.0, f64::max)
    }
}

/// A bound on how far along `normal` the body comes within the box, given its joints from it outwards.
/// Each point stays within the bend of its tangent motion, whose extremes are at the box's corners.
fn farthest<'a>(
    body: Body,
    lines: impl ExactSizeIterator<Item = &'a JointLine> + Clone,
    normal: DVec3,
) -> f64 {
    if lines.len() > MOST_PLANE_JOINTS {
        return f64::INFINITY;
    }
    let (mut bound, mut slid) = (Bound::default(), 0.0);
    for line in lines.clone() {
        if line.slides {
            bound.slide(Rate::steady(line.half));
            slid += line.half * line.direction.dot(normal).abs();
        } else {
            bound.turn(Rate::steady(line.half), line.lever(body) + bound.speed);
        }
    }
    let turns = lines.filter(|line| !line.slides);
    let at_corner = |corner: u32| {
        let (mut way, mut level) = (normal, 0.0);
        for (bit, line) in turns.clone().enumerate() {
            let tilt = normal.cross(line.direction)
                * if corner >> bit & 1 == 0 { line.half } else { -line.half };
            (way, level) = (way + tilt, level + tilt.dot(line.point));
        }
        way.dot(body.pose.apply(body.tree.support(body.pose.unrotate(way)))) - level
    };
    (0..1 << turns.clone().count()).map(at_corner).fold(f64::NEG_INFINITY, f64::max)
        + slid
        + bound.bend(1.0)
}

/// A body may enter a solid by a hole, far from any triangle.
fn is_near_lids(body: Body, other: Body, reach: f64) -> Result<bool> {
    for (tree, offset, _) in body.tree.shapes() {
        if let Some(lids) = tree.solid().and_then(|solid| solid.caps.as_deref())
            && hits(Body::new(lids, &(body.pose * offset)), other, reach)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
