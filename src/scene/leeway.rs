//! Links a few joints apart are often near each other in every state, and cost most of a query. So
//! when a robot is added, all but one of those joints are turned all the way, and the angles of the
//! last at which the links still stay apart are proved once.

use super::joint::Axis;
use super::pairs::Candidate;
use super::{GUEST, Joint, JointKind, Robot, Rule, Trial};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet};
use crate::math::{Affine, Pose};
use crate::memory::{collected, push, reserved};
use crate::query::stay_apart;
use crate::shape::Tree;
use crate::walk::{Body, Hull};
use crate::with_simd;
use arrayvec::ArrayVec;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

const CELLS: u32 = u64::BITS;
const CELL: f64 = TAU / CELLS as f64;
const MAX_JOINTS: usize = 3;
/// These keep the work in step with the robot's size. Other pairs are simply tested.
const MAX_SAMPLED: usize = 4096;
const MAX_PROVED: usize = 64;
/// How many parts may be revolved, beyond three times the robot's own.
const SPARE_PARTS: usize = 200_000;
/// Larger lengths and angles round too coarsely.
const MAX_NUMBER: f64 = 1e6;

/// Two links do not touch while a joint's angle is in one of these cells of a turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leeway {
    /// The id of the link that was added first, and the slot of the joint.
    pub other: u32,
    pub joint: u32,
    cells: u64,
}

impl Leeway {
    #[inline(always)]
    fn covers(&self, from: f64, to: f64) -> bool {
        let [first, last] = [from.min(to), from.max(to)].map(|angle| (angle / CELL).floor() as i64);
        let proved = self.cells.rotate_right(first as u32 % CELLS).trailing_ones();
        from.abs() + to.abs() < MAX_NUMBER && (proved == CELLS || last - first < proved.into())
    }
}

impl Trial<'_> {
    /// Whether a leeway shows the pair to be clear between these times.
    #[inline(always)]
    pub(super) fn has_leeway(&self, candidate: &Candidate, [start, end]: [f64; 2]) -> bool {
        let [a, b] = &candidate.actors;
        let leeways = b.stored.and_then(|stored| stored.leeways.as_deref()).unwrap_or_default();
        let covers = |leeway: &Leeway| {
            let stroke = self
                .movers
                .get(self.mover_of(leeway.joint) as usize)
                .and_then(|mover| self.kinematics().stroke(mover));
            stroke.is_some_and(|stroke| leeway.covers(stroke.value(start), stroke.value(end)))
        };
        b.id & GUEST == 0
            && !(self.frees_a_link || self.scene.has_freed_a_link)
            && leeways.iter().any(|leeway| leeway.other == a.id && covers(leeway))
    }
}

/// The nearest link at or above one that has a joint or is the root, and the pose in its frame.
type Mount = (usize, Pose);

/// A joint on the way from one link to another.
#[derive(Clone, Copy)]
struct Step<'a> {
    link: usize,
    joint: &'a Joint,
    /// In the frame of the mount above.
    origin: Pose,
    /// Whether the way goes from the link to its parent.
    is_upward: bool,
}

/// Two links, each in its mount's frame, and the joints from the first to the second.
struct Way<'a> {
    ends: [(&'a Arc<Tree>, Pose); 2],
    steps: ArrayVec<Step<'a>, MAX_JOINTS>,
}

/// Each link's leeways, with the indices of links in place of ids and slots.
pub(super) fn find(robot: &Robot) -> Result<Vec<Vec<Leeway>>> {
    let mut mounts: Vec<Mount> = reserved(robot.links.len())?;
    for (index, link) in robot.links.iter().enumerate() {
        let fixed_to = link.parent.filter(|_| link.joint.is_none()).map(|parent| mounts[parent]);
        mounts.push(
            fixed_to.map_or((index, Pose::IDENTITY), |(mount, pose)| (mount, &pose * &link.origin)),
        );
    }
    let pairs = (0..robot.links.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let ways = pairs
        .filter(|&(a, b)| !robot.rule([a, b]).is_some_and(Rule::allows))
        .filter_map(|(a, b)| Some((a, b, Way::new(robot, &mounts, [a, b])?)));
    let mut leeways = collected(robot.links.iter().map(|_| Vec::new()))?;
    let parts = |tree: &Arc<Tree>| tree.census().parts;
    let mut budget =
        SPARE_PARTS + 3 * robot.links.iter().flat_map(|link| &link.tree).map(parts).sum::<usize>();
    for (a, b, way) in
        ways.take(MAX_SAMPLED).filter(|(.., way)| way.is_often_near()).take(MAX_PROVED)
    {
        let cost = (way.steps.len() - 1) * (parts(way.ends[0].0) + parts(way.ends[1].0));
        let Some(left) = budget.checked_sub(cost) else { continue };
        budget = left;
        for (place, step) in way.steps.iter().enumerate() {
            let (cells, is_whole) = way.prove(place)?;
            if cells != 0 {
                push(&mut leeways[b], Leeway { other: a as u32, joint: step.link as u32, cells })?;
            }
            if is_whole {
                break;
            }
        }
    }
    Ok(leeways)
}

impl<'a> Way<'a> {
    /// Nothing unless both links have geometry, and two or three joints that turn lie between them.
    fn new(robot: &'a Robot, mounts: &[Mount], links: [usize; 2]) -> Option<Self> {
        let end = |link: usize| Some((robot.links[link].tree.as_ref()?, mounts[link].1));
        let ends = [end(links[0])?, end(links[1])?];
        let (mut tips, mut steps) = (links.map(|link| mounts[link].0), ArrayVec::new());
        let mut upward = 0;
        while tips[0] != tips[1] {
            let side = usize::from(tips[1] > tips[0]);
            let link = &robot.links[tips[side]];
            let joint = link.joint.as_ref().filter(|joint| joint.kind != JointKind::Prismatic)?;
            let (mount, parent) = &mounts[link.parent?];
            let step = Step {
                link: tips[side],
                joint,
                origin: parent * &link.origin,
                is_upward: side == 0,
            };
            steps.try_insert(upward, step).ok()?;
            (tips[side], upward) = (*mount, upward + 1 - side);
        }
        let lengths =
            ends.iter().map(|(tree, pose)| tree.diagonal + tree.reach + pose.position.length());
        let size: f64 = lengths.chain(steps.iter().map(|step| step.origin.position.length())).sum();
        let is_sound = size < MAX_NUMBER && ends.iter().all(|(tree, _)| !tree.is_empty());
        (steps.len() > 1 && is_sound).then_some(Self { ends, steps })
    }

    /// Whether the hulls are near in several of a few scattered states.
    fn is_often_near(&self) -> bool {
        let [(first, start), (second, end)] = &self.ends;
        let hulls: [Hull; LANES] = std::array::from_fn(|sample| {
            let pose = self.steps.iter().zip([1, 3, 5]).fold(*start, |pose, (step, stride)| {
                let [lower, upper] = step.range();
                let share = ((sample * stride + stride / 2) % LANES) as f64 / LANES as f64;
                let angle = lower + (upper - lower) * (share + 0.5 / LANES as f64);
                let local =
                    Axis::new(step.origin, step.joint.kind, step.joint.axis).pose_at(angle).pose();
                if step.is_upward { &local * &pose } else { local.relative(&pose) }
            });
            Hull::new(first, &Affine::new(&pose), 0.0)
        });
        let (other, near) = (
            Hull::new(second, &Affine::new(end), 0.0),
            0.2 * first.diagonal.min(second.diagonal) as f32,
        );
        with_simd!(simd => {
            let gaps = Hull::gaps(simd, [hulls.each_ref(), [&other; LANES]], false, near);
            LaneSet::first(LANES).within(gaps, near).len() >= 3
        })
    }

    /// The cells of the joint at `place` that are proved, and whether that is all of its range.
    fn prove(&self, place: usize) -> Result<(u64, bool)> {
        let step = self.steps[place];
        let back = self.steps[place + 1..]
            .iter()
            .rev()
            .map(|&step| Step { is_upward: !step.is_upward, ..step });
        let near = revolve(self.ends[0], self.steps[..place].iter().copied())?;
        let far = revolve(self.ends[1], back)?;
        let (turning, still) = if step.is_upward { (near, far) } else { (far, near) };
        let axis = Axis::new(step.origin, step.joint.kind, step.joint.axis);
        let [first, last] = step.range().map(|angle| (angle / CELL).floor() as i32);
        let range = first..=last.min(first + CELLS as i32 - 1);
        let (mut cells, mut is_whole) = (0, true);
        // If none of every fourth cell can be proved, the others are not worth trying.
        for phase in 0..4 {
            for cell in range.clone().skip(phase).step_by(4) {
                let angle = (f64::from(cell) + 0.5) * CELL;
                let link = axis.pose_at(angle);
                let pose = &link.pose() * &turning.1;
                let bodies = [Body::new(&still.0, &still.1), Body::new(&turning.0, &pose)];
                // A little more than the cell covers the rounding of which cell an angle is in.
                let is_proved = stay_apart(
                    bodies,
                    &with_simd!(simd => axis.screw(simd, &link, 1.0)),
                    0.501 * CELL,
                )?;
                cells |= u64::from(is_proved) << cell.rem_euclid(CELLS as i32);
                is_whole &= is_proved;
            }
            if cells == 0 {
                break;
            }
        }
        Ok((cells, is_whole))
    }
}

impl Step<'_> {
    /// The joint's limits, or one turn. Angles beyond are valid, but not worth proving.
    fn range(&self) -> [f64; 2] {
        let Joint { lower, upper, .. } = *self.joint;
        if (0.0..TAU).contains(&(upper - lower)) && lower.abs() < MAX_NUMBER {
            [lower, upper]
        } else {
            [-PI, PI]
        }
    }
}

/// What a link may fill, at any angles of these joints, in the frame after the last.
fn revolve<'a>(
    (tree, pose): (&Arc<Tree>, Pose),
    mut steps: impl Iterator<Item = Step<'a>>,
) -> Result<(Arc<Tree>, Pose)> {
    steps.try_fold((tree.clone(), pose), |(tree, pose), step| {
        let (before, after) = if step.is_upward {
            (pose, step.origin)
        } else {
            (step.origin.relative(&pose), Pose::IDENTITY)
        };
        Ok((Arc::new(tree.revolved(&before, step.joint.axis)?), after))
    })
}
