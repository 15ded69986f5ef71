//! A state, or a motion between two, laid over a scene that stays as it is.

use super::mover::{Drive, Kinematics, Mover};
use super::slot_map::{INLINE, SlotMap};
use super::{GUEST, NONE, Scene};
use crate::error::Result;
use crate::math::{MAX_COORDINATE, Pose};
use crate::memory::{collected, make_room};
use crate::query::Glide;
use crate::shape::Tree;
use crate::{ensure, fail, with_simd};
use glam::{DQuat, DVec3};
use smallvec::SmallVec;

/// A position and a unit quaternion.
pub type Placement = (DVec3, DQuat);

pub struct Guest<'a> {
    pub tree: &'a Tree,
    pub offset: Placement,
    pub parent: u32,
}

pub struct Trial<'a> {
    pub(super) scene: &'a Scene,
    /// Parents come before children, and guests last.
    pub(super) movers: SmallVec<[Mover<'a>; INLINE]>,
    /// The movers' world poses at `time`.
    pub(super) poses: SmallVec<[Pose; INLINE]>,
    pub(super) time: f64,
    /// From slots to `listed`, and once `follow` has run, to `movers`.
    pub(super) moved: SlotMap,
    listed: SmallVec<[(u32, Drive); INLINE]>,
    glides: SmallVec<[Glide; INLINE]>,
}

impl<'a> Trial<'a> {
    /// List bodies and joints, then `follow`, then add guests, then `place`.
    #[inline(always)]
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            movers: SmallVec::new(),
            poses: SmallVec::new(),
            time: 0.0,
            moved: SlotMap::new(scene.bodies.len()),
            listed: SmallVec::new(),
            glides: SmallVec::new(),
        }
    }

    /// Whether no body or joint was listed, so that every pair counts.
    pub(super) fn tests_all(&self) -> bool {
        self.listed.is_empty()
    }

    #[inline(always)]
    fn list(&mut self, slot: u32, drive: Drive) -> Result<()> {
        let is_new = self.moved.insert(slot, self.listed.len() as u32)? == NONE;
        ensure!(
            is_new,
            Argument,
            "the state lists body or joint {} twice",
            self.scene.body(slot).id
        );
        make_room(&mut self.listed, 1)?;
        self.listed.push((slot, drive));
        Ok(())
    }

    #[inline(always)]
    fn add_glide(&mut self, from: Placement, to: Option<Placement>) -> Result<u32> {
        make_room(&mut self.glides, 1)?;
        self.glides.push(to.map_or(Glide::still(from), |to| Glide::new(from, to)));
        Ok(self.glides.len() as u32 - 1)
    }

    #[inline(always)]
    pub fn list_body(&mut self, id: u32, from: Placement, to: Option<Placement>) -> Result<()> {
        let glide = self.add_glide(from, to)?;
        self.list(self.scene.slot(id)?, Drive::Free(glide))
    }

    #[inline(always)]
    pub fn list_joint(&mut self, id: u32, from: f64, to: f64) -> Result<()> {
        let slot = self.scene.slot(id)?;
        let axis = self.scene.body(slot).axis.as_ref().filter(|axis| axis.leader.is_none());
        let axis = axis.ok_or_else(|| {
            fail!(Argument, "{id} is not the id of a joint that a state may list")
        })?;
        for value in [from, to] {
            ensure!(
                value.is_finite(),
                Argument,
                "the value of joint {id} is {value:?}; it must be finite"
            );
            ensure!(
                value.abs() <= MAX_COORDINATE,
                Limit,
                "the value of joint {id} is {value:e}; the limit is {MAX_COORDINATE:e}"
            );
        }
        self.list(slot, Drive::Joint(from, to - from))?;
        axis.followers.iter().try_for_each(|&(follower, multiplier, offset)| {
            self.list(follower, Drive::Joint(from * multiplier + offset, (to - from) * multiplier))
        })
    }

    /// Makes movers of the listed bodies and all that hangs from them.
    #[inline]
    pub fn follow(&mut self) -> Result<()> {
        let scene = self.scene;
        for place in 0..self.listed.len() {
            let slot = self.listed[place].0;
            let mut above = scene.body(slot).parent;
            while above != NONE && self.moved.get(above) == NONE {
                above = scene.body(above).parent;
            }
            if above == NONE {
                self.add_body(slot, NONE)?;
            }
        }
        let mut next = 0;
        while let Some(&Mover { slot, .. }) = self.movers.get(next) {
            self.moved.insert(slot, next as u32)?;
            for &child in &scene.body(slot).children {
                self.add_body(child, next as u32)?;
            }
            next += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_body(&mut self, slot: u32, parent: u32) -> Result<()> {
        let body = self.scene.body(slot);
        let drive = self
            .listed
            .get(self.moved.get(slot) as usize)
            .map_or(Drive::Carried, |listed| listed.1);
        self.add_mover(Mover {
            stored: Some(body),
            slot,
            id: body.id,
            tree: body.geometry(),
            drive,
            parent,
            driver: NONE,
        })
    }

    pub fn add_guest(&mut self, index: u32, guest: &Guest<'a>) -> Result<()> {
        let slot = if guest.parent == NONE { NONE } else { self.scene.slot(guest.parent)? };
        let (stored, parent) = if slot == NONE {
            (None, NONE)
        } else {
            (Some(self.scene.body(slot)), self.moved.get(slot))
        };
        let drive = Drive::Held(self.add_glide(guest.offset, None)?);
        let tree = Some(guest.tree).filter(|tree| !tree.is_empty());
        self.add_mover(Mover { stored, slot, id: GUEST | index, tree, drive, parent, driver: NONE })
    }

    #[inline(always)]
    fn add_mover(&mut self, mut mover: Mover<'a>) -> Result<()> {
        let changes = match mover.drive {
            Drive::Joint(_, change) => change != 0.0,
            Drive::Free(glide) => {
                mover.parent = NONE;
                !self.glides[glide as usize].is_still()
            }
            Drive::Carried | Drive::Held(_) => false,
        };
        mover.driver = if changes { self.movers.len() as u32 } else { self.driver(mover.parent) };
        make_room(&mut self.movers, 1)?;
        self.movers.push(mover);
        make_room(&mut self.poses, 1)?;
        self.poses.push(Pose::IDENTITY);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn driver(&self, mover: u32) -> u32 {
        self.movers.get(mover as usize).map_or(NONE, |mover| mover.driver)
    }

    /// Forward kinematics.
    #[inline]
    pub fn place(&mut self, time: f64) {
        self.time = time;
        let Self { scene, movers, poses, glides, .. } = self;
        let (kinematics, poses) = (Kinematics { scene, glides }, &mut poses[..]);
        // Only for the wider registers: nothing here depends on the instruction set.
        with_simd!(_simd => for (index, mover) in movers.iter().enumerate() {
            let (above, own) = poses.split_at_mut(index);
            let above = above.get(mover.parent as usize).unwrap_or_else(|| kinematics.anchor(mover));
            kinematics.place(mover, above, time, &mut own[0]);
        });
    }

    #[inline(always)]
    pub(super) fn kinematics(&self) -> Kinematics<'_> {
        Kinematics { scene: self.scene, glides: &self.glides }
    }

    fn slot_pose(&self, slot: u32) -> &Pose {
        self.poses.get(self.moved.get(slot) as usize).unwrap_or(&self.scene.body(slot).pose)
    }

    pub fn pose(&self, id: u32) -> Result<Pose> {
        Ok(*self.slot_pose(self.scene.slot(id)?))
    }

    /// Each mover's slot, with its pose in the world and in its parent's frame.
    pub(super) fn placements(&self) -> Result<Vec<(u32, Pose, Pose)>> {
        collected(self.movers.iter().zip(&self.poses).map(|(mover, pose)| {
            let parent = self.scene.body(mover.slot).parent;
            let mut local = Pose::IDENTITY;
            if matches!(mover.drive, Drive::Free(_)) && parent != NONE {
                local = self.slot_pose(parent).relative(pose).squared_up();
            } else {
                self.kinematics().place(mover, &Pose::IDENTITY, self.time, &mut local);
            }
            (mover.slot, *pose, local)
        }))
    }
}
