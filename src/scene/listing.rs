//! From a state to its movers: the bodies that it lists, and all that hangs from them.

use super::slot_map::{self, Entry, VACANT};
use super::state::{Drive, Mover};
use super::{INLINE, NONE, Scene, State};
use crate::error::Result;
use crate::memory::{Room, collected};
use crate::{ensure, fail};
use arrayvec::ArrayVec;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(super) struct Listing<'l> {
    /// Parents come before children.
    pub movers: &'l [Mover],
    /// From slots to movers.
    pub moved: &'l [Entry],
    /// Whether a link is given a pose that its joint may not reach.
    pub frees_a_link: bool,
}

/// The listing for a robot's joints, made when the robot changes rather than in each query.
#[derive(Debug)]
pub(super) struct Roster {
    joints: Vec<u32>,
    /// The first this many joints already move all of the movers.
    fewest: usize,
    movers: Vec<Mover>,
    moved: Vec<Entry>,
}

impl Roster {
    /// Nothing if it would be too large to keep up to date.
    fn new(scene: &Scene, joints: &[u32]) -> Result<Option<Self>> {
        let (mut movers, mut moved) = ([Mover::default(); INLINE], [VACANT; 2 * INLINE]);
        let state = State { joints, ..State::default() };
        let Some(Listing { movers, .. }) = Lister::run(scene, &state, &mut movers, &mut moved)?
        else {
            return Ok(None);
        };
        let tops = movers.iter().filter(|mover| mover.parent == NONE);
        let fewest = tops.fold(0, |fewest, top| match top.drive {
            Drive::Joint(joint) => fewest.max(joint as usize + 1),
            _ => fewest,
        });
        let mut moved = crate::memory::filled(VACANT, slot_map::length(2 * movers.len()))?;
        for (index, mover) in (0..).zip(movers) {
            slot_map::insert(&mut moved, mover.slot, index);
        }
        Ok(Some(Self {
            joints: collected(joints.iter().copied())?,
            fewest,
            movers: collected(movers.iter().copied())?,
            moved,
        }))
    }

    #[inline(always)]
    fn listing(&self, state: &State) -> Option<Listing<'_>> {
        let is_start = state.joints.len() <= self.joints.len()
            && state.joints.iter().zip(&self.joints).fold(0, |any, (one, other)| any | one ^ other)
                == 0;
        let suits = is_start && state.bodies.is_empty() && state.joints.len() >= self.fewest;
        suits.then_some(Listing { movers: &self.movers, moved: &self.moved, frees_a_link: false })
    }
}

#[derive(Default)]
pub(super) struct ListingRoom {
    movers: Room<Mover, INLINE>,
    moved: Room<Entry, { 2 * INLINE }>,
}

impl Scene {
    /// Keeps a roster for these joints, if there is room.
    pub(super) fn add_roster(&mut self, joints: &[u32]) {
        if let Some(Ok(slot)) =
            joints.first().filter(|_| !self.rostered.is_full()).map(|&id| self.slot(id))
            && let Ok(Some(roster)) = Roster::new(self, joints)
        {
            self.body_mut(slot).roster = Some(Arc::new(roster));
            self.rostered.push(slot);
        }
    }

    /// For a change to what hangs from `root`.
    pub(super) fn update_rosters(&mut self, root: u32) {
        for place in (0..self.rostered.len()).rev() {
            let slot = self.rostered[place];
            if self.body(slot).root == root
                && let Some(old) = self.body_mut(slot).roster.take()
            {
                self.rostered.swap_remove(place);
                let joints = old.joints.iter().copied().filter(|&id| self.holds(id));
                self.add_roster(&joints.collect::<ArrayVec<_, INLINE>>());
            }
        }
    }

    #[inline(always)]
    pub(super) fn listing<'l>(
        &'l self,
        state: &State,
        room: &'l mut ListingRoom,
    ) -> Result<Listing<'l>> {
        let first = state.joints.first().map(|&id| self.slot(id)).transpose()?;
        let roster = first.and_then(|slot| self.body(slot).roster.as_deref());
        roster
            .and_then(|roster| roster.listing(state))
            .map_or_else(|| self.new_listing(state, room), Ok)
    }

    fn new_listing<'l>(&self, state: &State, room: &'l mut ListingRoom) -> Result<Listing<'l>> {
        // How many move is known only once they are found, so a crowd takes a few tries.
        let mut most = if state.bodies.len() + state.joints.len() < INLINE / 16 {
            INLINE / 16
        } else {
            INLINE / 4
        };
        loop {
            let count = most.min(self.bodies.len());
            let (movers, moved) = (
                room.movers.filled(Mover::default(), count)?,
                room.moved.filled(VACANT, slot_map::length(count))?,
            );
            if let Some(Listing { movers, frees_a_link, .. }) =
                Lister::run(self, state, movers, moved)?
            {
                let count = movers.len();
                return Ok(Listing {
                    movers: &room.movers.held()[..count],
                    moved: room.moved.held(),
                    frees_a_link,
                });
            }
            most *= 4;
        }
    }
}

struct Lister<'l> {
    scene: &'l Scene,
    body_count: u32,
    movers: &'l mut [Mover],
    count: usize,
    /// At first, to places among the state's bodies and then its joints.
    moved: &'l mut [Entry],
}

impl<'l> Lister<'l> {
    /// Nothing if there is not room for all the movers.
    fn run(
        scene: &'l Scene,
        state: &State,
        movers: &'l mut [Mover],
        moved: &'l mut [Entry],
    ) -> Result<Option<Listing<'l>>> {
        let mut lister =
            Self { scene, body_count: state.bodies.len() as u32, movers, count: 0, moved };
        let mut frees_a_link = false;
        for (place, &id) in (0..).zip(state.bodies.iter().chain(state.joints)) {
            let slot = scene.slot(id)?;
            let (body, mut followers) = (scene.body(slot), &[][..]);
            if place < lister.body_count {
                frees_a_link |= body.is_link;
            } else {
                let axis = body.axis.as_ref().filter(|axis| axis.leader.is_none());
                followers = &axis
                    .ok_or_else(|| {
                        fail!(Argument, "{id} is not the id of a joint that a state may list")
                    })?
                    .followers;
            }
            for &slot in [slot].iter().chain(followers) {
                let is_new = slot_map::insert(lister.moved, slot, place) == NONE;
                ensure!(
                    is_new,
                    Argument,
                    "the state lists body or joint {} twice",
                    scene.body(slot).id
                );
                if lister.add(Mover { slot, ..Mover::default() }).is_none() {
                    return Ok(None);
                }
            }
        }
        Ok(lister.follow().map(|()| Listing {
            movers: &lister.movers[..lister.count],
            moved: lister.moved,
            frees_a_link,
        }))
    }

    /// Replaces the listed bodies by those that hang from no other, and then adds what hangs from them.
    #[inline(always)]
    fn follow(&mut self) -> Option<()> {
        let scene = self.scene;
        for listed in 0..std::mem::take(&mut self.count) {
            let slot = self.movers[listed].slot;
            let mut above = scene.body(slot).parent;
            while above != NONE && slot_map::get(self.moved, above) == NONE {
                above = scene.body(above).parent;
            }
            if above == NONE {
                self.add_body(slot, NONE)?;
            }
        }
        let mut next = 0;
        while let Some(&Mover { slot, .. }) = self.movers[..self.count].get(next) {
            for child in scene.children(slot) {
                self.add_body(child, next as u32)?;
            }
            next += 1;
        }
        Some(())
    }

    #[inline(always)]
    fn add_body(&mut self, slot: u32, parent: u32) -> Option<()> {
        // Checked first, which with the listed bodies leaves a gap in the map.
        self.movers.get(self.count)?;
        let place = slot_map::insert(self.moved, slot, self.count as u32);
        self.add(match place {
            NONE => Mover { slot, parent, drive: Drive::Carried },
            body if body < self.body_count => {
                Mover { slot, parent: NONE, drive: Drive::Free(body) }
            }
            place => Mover { slot, parent, drive: Drive::Joint(place - self.body_count) },
        })
    }

    #[inline(always)]
    fn add(&mut self, mover: Mover) -> Option<()> {
        *self.movers.get_mut(self.count)? = mover;
        self.count += 1;
        Some(())
    }
}
