//! What a state moves.

use super::bodies::{Robot, Stored};
use super::slot_map::SlotMap;
use super::{NONE, Scene, State};
use crate::math::Affine;
use crate::motion::{Path, PosePath};
use crate::robot::{Ball, Chain, Cover, JointAxis, RigidFrame};
use crate::shape::Tree;
use glam::Vec3A;

/// What places a mover on its mount.
#[derive(Clone, Copy)]
pub(super) enum Drive<'a> {
    Joint(&'a JointAxis),
    Fixed(&'a Affine),
    PosePath(&'a PosePath),
}

#[derive(Clone, Copy)]
pub(super) enum Load<'a> {
    Nothing,
    Covered(&'a Cover),
    /// A tree with no cover: it meets covers as an obstacle, and obstacles by its outline.
    Bare(&'a Tree),
}

/// A robot's frame, a body or a guest.
#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    pub drive: Drive<'a>,
    /// Its joint's, unless it is off that joint.
    pub path: Path<'a>,
    /// The pose in the parent mover of the link that it hangs from, if that is another.
    pub mount: Option<&'a Affine>,
    pub load: Load<'a>,
    /// With a frame, its robot and that robot's first mover.
    pub robot: Option<(&'a Robot, &'a Chain)>,
    pub first: u32,
    /// An earlier mover, or `NONE` for the world.
    pub parent: u32,
    /// The body's, or a guest's parent's.
    pub slot: u32,
    /// See `Stored::kin`. A guest in the world has `NONE`, and no kin.
    pub kin: u32,
    /// A guest's id, or `NONE`.
    pub guest: u32,
    /// If not, it is a frame that stays as stored, and meets only those that do not.
    pub is_moved: bool,
    pub is_on_joint: bool,
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub fn new(
        [slot, kin]: [u32; 2],
        drive: Drive<'a>,
        load: Load<'a>,
        (parent, mount): Hold<'a>,
    ) -> Self {
        Self {
            drive,
            path: Path::default(),
            mount,
            load,
            robot: None,
            first: NONE,
            parent,
            slot,
            kin,
            guest: NONE,
            is_moved: true,
            is_on_joint: false,
        }
    }

    /// Its robot's frame, if it is one. `index` is its own among the movers.
    #[inline(always)]
    pub fn frame(&self, index: usize) -> Option<&'a RigidFrame> {
        self.robot?.1.frames.get(index - self.first as usize)
    }

    /// Of the ball around its load.
    #[inline(always)]
    pub fn centre(&self) -> Vec3A {
        self.ball().map_or(Vec3A::ZERO, |ball| ball.0.centre)
    }

    /// The ball around its load, and how far that reaches.
    #[inline(always)]
    pub fn ball(&self) -> Option<(Ball, f32)> {
        match self.load {
            Load::Covered(cover) => Some((cover.ball, cover.reach)),
            Load::Nothing => None,
            Load::Bare(tree) => {
                let ball = Ball::outlined(tree);
                Some((ball, ball.reach()))
            }
        }
    }
}

impl<'a> Load<'a> {
    #[inline(always)]
    pub fn of(body: &'a Stored) -> Self {
        match (&body.cover, body.geometry()) {
            (Some(cover), _) => Self::Covered(cover),
            (None, tree) => tree.map_or(Self::Nothing, Self::Bare),
        }
    }

    /// Lends its cover, or else one of its outline.
    #[inline(always)]
    pub fn cover<'c>(&self, room: &'c mut Option<Cover>) -> &'c Cover
    where
        'a: 'c,
    {
        match *self {
            Self::Covered(cover) => cover,
            Self::Bare(tree) => room.insert(Cover::outlined(tree)),
            Self::Nothing => unreachable!("the broad phase leaves out what has no load"),
        }
    }
}

/// A mover to hang from, and the mount on it.
pub(super) type Hold<'a> = (u32, Option<&'a Affine>);
pub(super) const WORLD: Hold = (NONE, None);

/// A state laid over a scene that stays as it is.
pub(super) struct Listing<'a> {
    pub scene: &'a Scene,
    pub state: &'a State<'a>,
    /// Parents come before children, a robot's frames are together, and guests are last.
    pub movers: &'a [Mover<'a>],
    /// From units to their first movers.
    pub units: SlotMap<'a>,
    pub robot_count: usize,
    /// With an empty state, the bodies and the robots in earlier slots have met these already.
    pub first_resting: [u32; 2],
    /// The most padding of any mover, and whether all are one robot's.
    pub most_padding: f64,
    pub is_one_kin: bool,
}

impl<'a> Listing<'a> {
    /// Where a body is among the movers, if it is.
    #[inline(always)]
    pub fn hold_of(&self, slot: u32) -> Option<Hold<'a>> {
        hold_of(self.scene, &self.units, self.movers, slot)
    }

    /// Whether a body stays as stored, and has yet to meet the movers.
    #[inline(always)]
    pub fn rests(&self, slot: u32) -> bool {
        let unit = self.scene.unit(slot);
        unit >= self.first_resting[usize::from(self.scene.body(slot).owner != NONE)]
            && self.units.get(unit) == NONE
    }

    /// Whether any link does.
    #[inline(always)]
    pub fn has_resting_links(&self) -> bool {
        self.robot_count < self.scene.robot_count && self.first_resting[1] != NONE
    }

    /// Whether the movers are one robot with all that hangs from it, so that nothing at rest is their kin.
    pub fn has_all_its_kin(&self) -> bool {
        let Some(&Mover { robot: Some((robot, chain)), slot, kin, .. }) = self.movers.first()
        else {
            return false;
        };
        let is_moved = |&child: &u32| {
            let link = self.scene.body(self.scene.body(child).parent).link;
            self.movers[chain.mounts[link as usize].frame as usize].is_moved
                && self.units.get(child) != NONE
        };
        self.is_one_kin && slot == kin && robot.carried.iter().all(is_moved)
    }

    /// The path of a frame's joint, in the robot whose movers start at `first`.
    #[inline(always)]
    pub fn path(&self, first: u32, frame: u32) -> Option<&Path<'a>> {
        let mover = &self.movers[(first + frame) as usize];
        mover.is_on_joint.then_some(&mover.path)
    }
}

#[inline(always)]
pub(super) fn hold(chain: &Chain, first: u32, link: usize) -> Hold<'_> {
    let mount = &chain.mounts[link];
    (first + mount.frame, mount.offset.as_ref())
}

#[inline(always)]
pub(super) fn hold_of<'a>(
    scene: &Scene,
    units: &SlotMap,
    movers: &[Mover<'a>],
    slot: u32,
) -> Option<Hold<'a>> {
    let first = units.get(scene.unit(slot));
    Some(match movers.get(first as usize)?.robot {
        Some((_, chain)) => hold(chain, first, scene.body(slot).link as usize),
        None => (first, None),
    })
}
