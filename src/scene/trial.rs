//! A state, or a motion between two, laid over a scene that stays as it is.

use super::listing::{Listing, ListingRoom};
use super::slot_map::{self, Entry};
use super::state::{Drive, Kinematics, Mover};
use super::{INLINE, NONE, Scene, State};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{Affine, Pose, sines_and_cosines};
use crate::memory::{Room, collected};
use crate::with_simd;

pub struct Trial<'a> {
    pub(super) scene: &'a Scene,
    pub(super) state: &'a State<'a>,
    /// Parents come before children, and guests last.
    pub(super) movers: &'a [Mover],
    moved: &'a [Entry],
    /// Whether a link is given a pose that its joint may not reach.
    pub(super) frees_a_link: bool,
    /// The movers' world poses at `time`, once it is placed.
    pub(super) poses: &'a mut [Affine],
    pub(super) time: f64,
}

impl Scene {
    /// Lends a trial of the state, not yet placed.
    #[inline(never)]
    pub fn with_trial<T>(
        &self,
        state: &State,
        work: impl FnOnce(&mut Trial) -> Result<T>,
    ) -> Result<T> {
        let (mut room, mut with_guests, mut poses) =
            (ListingRoom::default(), Room::<_, INLINE>::default(), Room::<_, INLINE>::default());
        let Listing { mut movers, moved, frees_a_link } = self.listing(state, &mut room)?;
        state.check_values()?;
        if !state.guests.is_empty() {
            let all = with_guests.filled(Mover::default(), movers.len() + state.guests.len())?;
            self.add_guests(state, (movers, moved), all)?;
            movers = all;
        }
        let poses = poses.filled(Affine::default(), movers.len())?;
        work(&mut Trial { scene: self, state, movers, moved, frees_a_link, poses, time: 0.0 })
    }

    fn add_guests(
        &self,
        state: &State,
        (movers, moved): (&[Mover], &[Entry]),
        all: &mut [Mover],
    ) -> Result<()> {
        let (bodies, guests) = all.split_at_mut(movers.len());
        bodies.copy_from_slice(movers);
        for (index, (mover, guest)) in (0..).zip(guests.iter_mut().zip(state.guests)) {
            let slot = if guest.parent == NONE { Ok(NONE) } else { self.slot(guest.parent) };
            let slot = slot.map_err(|error| error.within(format_args!("guests[{index}]")))?;
            *mover = Mover { slot, parent: slot_map::get(moved, slot), drive: Drive::Held(index) };
        }
        Ok(())
    }
}

impl<'a> Trial<'a> {
    /// Whether no body or joint was listed, so that every pair counts.
    pub(super) fn tests_all(&self) -> bool {
        self.state.bodies.is_empty() && self.state.joints.is_empty()
    }

    /// A body's index among the movers, or `NONE`.
    #[inline(always)]
    pub(super) fn mover_of(&self, slot: u32) -> u32 {
        slot_map::get(self.moved, slot)
    }

    #[inline(always)]
    pub(super) fn kinematics(&self) -> Kinematics<'a> {
        Kinematics { scene: self.scene, state: self.state }
    }

    /// Forward kinematics.
    pub fn place(&mut self, time: f64) {
        /// Joints past this many work out their own sines.
        const BATCHES: usize = 8;
        self.time = time;
        let (kinematics, movers, poses) = (self.kinematics(), self.movers, &mut *self.poses);
        let [from, to] = kinematics.state.values;
        with_simd!(simd => {
            let [mut sines, mut cosines] = [[[0.0; LANES]; BATCHES]; 2];
            for (batch, (from, to)) in from.chunks(LANES).zip(to.chunks(LANES)).take(BATCHES).enumerate() {
                let mut values = [0.0; LANES];
                for (value, (from, to)) in values.iter_mut().zip(from.iter().zip(to)) {
                    *value = from + (to - from) * time;
                }
                [sines[batch], cosines[batch]] = sines_and_cosines(values);
            }
            for (index, mover) in movers.iter().enumerate() {
                let above = poses.get(mover.parent as usize).unwrap_or_else(|| kinematics.anchor(mover));
                poses[index] = kinematics.pose(simd, mover, above, time, [sines.as_flattened(), cosines.as_flattened()]);
            }
        });
    }

    fn slot_pose(&self, slot: u32) -> Pose {
        self.poses.get(self.mover_of(slot) as usize).unwrap_or(&self.scene.body(slot).pose).pose()
    }

    pub fn pose(&self, id: u32) -> Result<Pose> {
        Ok(self.slot_pose(self.scene.slot(id)?))
    }

    /// Each mover's slot, with its pose in the world and in its parent's frame.
    pub(super) fn placements(&self) -> Result<Vec<(u32, Affine, Affine)>> {
        collected(self.movers.iter().zip(&*self.poses).map(|(mover, pose)| {
            let parent = self.scene.body(mover.slot).parent;
            let local = if matches!(mover.drive, Drive::Free(_)) && parent != NONE {
                Affine::new(&self.slot_pose(parent).relative(&pose.pose()).squared_up())
            } else {
                with_simd!(simd => self.kinematics().pose(simd, mover, &Affine::IDENTITY, self.time, [&[]; 2]))
            };
            (mover.slot, *pose, local)
        }))
    }
}
