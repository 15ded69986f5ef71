//! From a state to its movers: the frames of each robot that it names, the bodies that it lists, all
//! that hangs from what moves, and its guests.

use super::bodies::Robot;
use super::movers::{Drive, Hold, Listing, Load, Mover, WORLD, hold, hold_of};
use super::slot_map::{Entries, SlotMap};
use super::{GUEST, INLINE, NONE, Scene, State};
use crate::error::{Error, Result};
use crate::fail;
use crate::math::Affine;
use crate::memory::make_room;
use crate::motion::Path;
use smallvec::SmallVec;
use std::ops::{ControlFlow, Range};

/// With an empty state, this many bodies at a time meet the rest.
const SURVEYED: usize = 32;

type Movers<'a> = SmallVec<[Mover<'a>; INLINE]>;

struct Lister<'l, 'a> {
    scene: &'a Scene,
    state: &'a State<'a>,
    movers: &'l mut Movers<'a>,
    /// How many robots and bodies are among them.
    units: usize,
}

/// A unit that a state names, and where among its joints and its bodies.
struct Mention {
    unit: u32,
    joints: Range<u32>,
    bodies: Range<u32>,
    is_listed: bool,
}

#[derive(Default)]
struct Mentions<'m> {
    all: &'m mut [Mention],
    places: SlotMap<'m>,
}

impl Mentions<'_> {
    #[inline(always)]
    fn get(&mut self, unit: u32) -> Option<&mut Mention> {
        self.all.get_mut(self.places.get(unit) as usize)
    }
}

/// A unit's mention, which is added if it has none.
#[inline(always)]
fn mention<'m>(
    all: &'m mut SmallVec<[Mention; INLINE]>,
    places: &mut SlotMap,
    unit: u32,
) -> Result<&'m mut Mention> {
    let place = places.get_or_insert(unit, all.len() as u32) as usize;
    if place == all.len() {
        make_room(all, 1)?;
        all.push(Mention { unit, joints: 0..0, bodies: 0..0, is_listed: false });
    }
    Ok(&mut all[place])
}

fn extend(places: &mut Range<u32>, more: Range<u32>) {
    *places = if places.end == 0 { more } else { places.start..more.end };
}

#[cold]
fn twice(id: u32) -> Error {
    fail!(Argument, "the state lists body or joint {id} twice")
}

#[cold]
fn not_a_joint(id: u32) -> Error {
    fail!(Argument, "{id} is not the id of a joint that a state may list")
}

impl Scene {
    #[inline(never)]
    pub(super) fn with_listing<T>(
        &self,
        state: &State,
        work: impl FnOnce(&Listing) -> Result<T>,
    ) -> Result<T> {
        let mut movers = Movers::new();
        let mut entries = Entries::new();
        let mut lister = Lister { scene: self, state, movers: &mut movers, units: 0 };
        lister.list(&mut entries)?;
        work(&lister.finish(&mut entries)?)
    }

    /// Listings that between them hold each pair that the state tests, once. That is one, unless the
    /// state is empty: then each robot in turn meets what is left, and then the other bodies do.
    #[inline(always)]
    pub(super) fn for_each_listing(
        &self,
        state: &State,
        work: &mut dyn FnMut(&Listing) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        self.with_listing(state, &mut *work).and_then(|flow| {
            if flow.is_continue() && state.is_empty() { self.survey(work) } else { Ok(()) }
        })
    }

    #[inline(never)]
    fn survey(&self, work: &mut dyn FnMut(&Listing) -> Result<ControlFlow<()>>) -> Result<()> {
        let (state, slots) = (State::default(), 0..self.bodies.len() as u32);
        let mut movers = Movers::new();
        let mut entries = Entries::new();
        let mut robots =
            slots.clone().filter_map(|slot| Some((slot, self.body(slot).robot.as_deref()?)));
        let mut others = slots
            .filter(|&slot| self.body(slot).owner == NONE && self.body(slot).obstacle.is_some());
        loop {
            movers.clear();
            let mut lister =
                Lister { scene: self, state: &state, movers: &mut movers, units: SURVEYED };
            let first_resting = if let Some((slot, robot)) = robots.next() {
                lister.add_robot(slot, robot, WORLD, None)?;
                lister.movers.iter_mut().for_each(|mover| mover.is_moved = true);
                [0, slot]
            } else {
                for (slot, body) in
                    others.by_ref().take(SURVEYED).map(|slot| (slot, self.body(slot)))
                {
                    lister.push(Mover::new(
                        [slot, body.kin],
                        Drive::Fixed(&body.pose),
                        Load::of(body),
                        WORLD,
                    ))?;
                }
                let Some(last) = lister.movers.last() else { return Ok(()) };
                [last.slot, NONE]
            };
            if work(&Listing { first_resting, ..lister.finish(&mut entries)? })?.is_break() {
                return Ok(());
            }
        }
    }
}

impl<'l, 'a> Lister<'l, 'a> {
    /// Most states hold the joints of one robot and at most its root's pose, and need no sorting by unit.
    #[inline(always)]
    fn list(&mut self, entries: &mut Entries) -> Result<()> {
        let state = self.state;
        if !state.joints.is_empty() && state.bodies.len() <= 1 {
            let (unit, robot, end) = self.run_of_joints(0)?;
            if end == state.joints.len()
                && state.bodies.iter().all(|&id| id == self.scene.body(unit).id)
            {
                state.check_values()?;
                let (joints, bodies) = (0..end as u32, 0..state.bodies.len() as u32);
                let mention = Mention { unit, joints, bodies, is_listed: true };
                self.units = 1;
                self.add_robot(unit, robot, WORLD, Some(&mention))?;
                if !robot.carried.is_empty() {
                    self.add_descendants(0, &mut Mentions::default())?;
                }
                return Ok(());
            }
        }
        self.list_units(entries)
    }

    /// The robot of the joint at `place` and its slot, with the place of the next that is another's.
    #[inline(always)]
    fn run_of_joints(&self, place: usize) -> Result<(u32, &'a Robot, usize)> {
        let (scene, ids) = (self.scene, &self.state.joints[place..]);
        let slot = scene.slot(ids[0])?;
        let robot = scene.robot_of(slot).ok_or_else(|| not_a_joint(ids[0]))?;
        // A robot's ids are consecutive, so its other joints need no look-up.
        let root = ids[0] - scene.body(slot).link;
        let is_own = |id: &&u32| (id.wrapping_sub(root) as usize) < robot.links.len();
        Ok((scene.body(slot).owner, robot, place + ids.iter().take_while(is_own).count()))
    }

    #[inline(never)]
    fn list_units(&mut self, entries: &mut Entries) -> Result<()> {
        let (scene, state) = (self.scene, self.state);
        let mut all = SmallVec::new();
        let count = state.bodies.len() + state.joints.len().min(scene.robot_count);
        let mut places = SlotMap::new(entries, count.min(scene.bodies.len()))?;
        let mut place = 0;
        while place < state.joints.len() {
            let (unit, _, end) = self.run_of_joints(place)?;
            extend(&mut mention(&mut all, &mut places, unit)?.joints, place as u32..end as u32);
            place = end;
        }
        for (place, &id) in (0..).zip(state.bodies) {
            let slot = scene.slot(id)?;
            let places = &mut mention(&mut all, &mut places, scene.unit(slot))?.bodies;
            if places.end > 0 && scene.body(slot).owner == NONE {
                return Err(twice(id));
            }
            extend(places, place..place + 1);
        }
        state.check_values()?;
        let mut mentions = Mentions { all: &mut all, places };
        for place in 0..mentions.all.len() {
            while !mentions.all[place].is_listed {
                let (first, top) = (self.movers.len(), self.outermost(place, &mut mentions));
                self.add_unit(top, WORLD, &mut mentions)?;
                self.add_descendants(first, &mut mentions)?;
            }
        }
        Ok(())
    }

    /// Adds all that hangs from the movers from `next` on.
    fn add_descendants(&mut self, mut next: usize, mentions: &mut Mentions) -> Result<()> {
        while next < self.movers.len() {
            next = self.add_children(next, mentions)?;
        }
        Ok(())
    }

    /// A mentioned unit, or the outermost such that may carry it, which must be listed before it.
    #[inline(always)]
    fn outermost(&self, place: usize, mentions: &mut Mentions) -> u32 {
        let (scene, mut top) = (self.scene, mentions.all[place].unit);
        // A body that is no robot is mentioned only with a pose, so nothing carries it.
        let mut above = if scene.body(top).robot.is_some() { scene.body(top).parent } else { NONE };
        while above != NONE {
            let unit = scene.unit(above);
            if mentions.get(unit).is_some_and(|mention| !mention.is_listed) {
                top = unit;
            }
            above = scene.body(unit).parent;
        }
        top
    }

    #[inline(always)]
    fn push(&mut self, mover: Mover<'a>) -> Result<()> {
        make_room(self.movers, 1)?;
        self.movers.push(mover);
        Ok(())
    }

    #[inline(always)]
    fn add_unit(&mut self, slot: u32, hold: Hold<'a>, mentions: &mut Mentions) -> Result<()> {
        let (body, mut mention) = (self.scene.body(slot), mentions.get(slot));
        if mention.as_mut().is_some_and(|it| std::mem::replace(&mut it.is_listed, true)) {
            return Ok(());
        }
        self.units += 1;
        if let Some(robot) = &body.robot {
            return self.add_robot(slot, robot, hold, mention.as_deref());
        }
        self.push(match mention {
            Some(Mention { bodies, .. }) => {
                let pose_path = &self.state.pose_paths[bodies.start as usize];
                Mover::new([slot, body.kin], Drive::PosePath(pose_path), Load::of(body), WORLD)
            }
            None => Mover::new([slot, body.kin], Drive::Fixed(&body.local), Load::of(body), hold),
        })
    }

    /// Adds what hangs from the unit that starts at a mover, and gives where the next unit starts.
    #[inline(always)]
    fn add_children(&mut self, first: usize, mentions: &mut Mentions) -> Result<usize> {
        let (scene, Mover { slot, robot, .. }) = (self.scene, self.movers[first]);
        let Some((robot, chain)) = robot else {
            scene
                .children(slot)
                .try_for_each(|it| self.add_unit(it, (first as u32, None), mentions))?;
            return Ok(first + 1);
        };
        for &child in &robot.carried {
            let hold =
                hold(chain, first as u32, scene.body(scene.body(child).parent).link as usize);
            if self.movers[hold.0 as usize].is_moved {
                self.add_unit(child, hold, mentions)?;
            }
        }
        Ok(first + chain.frames.len())
    }

    fn add_robot(
        &mut self,
        root: u32,
        robot: &'a Robot,
        on: Hold<'a>,
        mention: Option<&Mention>,
    ) -> Result<()> {
        let (scene, state, model) = (self.scene, self.state, &*robot.model);
        let (first, root_id) = (self.movers.len(), scene.body(root).id);
        let own = |ids: &'a [u32], places: Option<&Range<u32>>| {
            let places = places.map_or(0..0, |it| it.start as usize..it.end as usize);
            let links = places.map(move |place| (place, ids[place].wrapping_sub(root_id) as usize));
            links.filter(|&(_, link)| link < robot.links.len())
        };
        let posed = own(state.bodies, mention.map(|it| &it.bodies));
        let is_apart = posed.clone().any(|(_, link)| model.merged.mounts[link].offset.is_some());
        let chain = if is_apart { &model.separate } else { robot.chain() };

        // Every frame starts on its joint, at rest. The state then moves some.
        make_room(self.movers, chain.frames.len())?;
        let (kin, first) = (scene.body(root).kin, first as u32);
        self.movers.extend(chain.frames.iter().map(|frame| {
            let stored = &robot.links[frame.link as usize];
            let drive = frame.axis.as_ref().map_or(Drive::Fixed(&Affine::IDENTITY), Drive::Joint);
            let load = frame.cover.as_deref().map_or(Load::Nothing, Load::Covered);
            Mover {
                path: Path::still(stored.value),
                robot: Some((robot, chain)),
                first,
                is_moved: false,
                is_on_joint: frame.axis.is_some() & !stored.is_loose,
                ..Mover::new([stored.slot, kin], drive, load, (first + frame.parent, None))
            }
        }));
        let movers = &mut self.movers[first as usize..];
        for (place, link) in own(state.joints, mention.map(|it| &it.joints)) {
            let mover = movers.get_mut(chain.frames_of_joints[link] as usize);
            let Some(mover) = mover.filter(|mover| mover.slot != NONE) else {
                scene.slot(state.joints[place])?;
                return Err(not_a_joint(state.joints[place]));
            };
            if mover.is_moved {
                return Err(twice(state.joints[place]));
            }
            (mover.path, mover.is_moved, mover.is_on_joint) = (state.path(place), true, true);
        }
        for &(link, leader) in &model.followers {
            let [own, leader] = [link, leader].map(|link| chain.mounts[link].frame as usize);
            if movers[leader].is_moved {
                let path = movers[leader]
                    .path
                    .geared(chain.frames[own].multiplier, chain.frames[own].offset);
                (movers[own].path, movers[own].is_moved, movers[own].is_on_joint) =
                    (path, true, true);
            }
        }
        for (place, link) in posed {
            let mover = &mut movers[chain.mounts[link].frame as usize];
            if mover.is_moved {
                return Err(twice(state.bodies[place]));
            }
            (mover.drive, mover.parent) = (Drive::PosePath(&state.pose_paths[place]), NONE);
            (mover.is_moved, mover.is_on_joint) = (true, false);
        }
        for index in 0..movers.len() {
            if movers[index].is_moved {
                continue;
            }
            let frame = &chain.frames[index];
            let is_carried =
                if index == 0 { on.0 != NONE } else { movers[frame.parent as usize].is_moved };
            let mover = &mut movers[index];
            mover.is_moved = is_carried;
            (mover.drive, (mover.parent, mover.mount)) = match scene.bodies.get(mover.slot as usize)
            {
                _ if is_carried && mover.is_on_joint => continue,
                Some(body) if is_carried => {
                    let parent = model.links[frame.link as usize].parent;
                    (Drive::Fixed(&body.local), parent.map_or(on, |it| hold(chain, first, it)))
                }
                body => (Drive::Fixed(&body.unwrap_or(scene.body(root)).pose), WORLD),
            };
        }
        Ok(())
    }

    #[inline(always)]
    fn finish(self, entries: &'l mut Entries) -> Result<Listing<'l>> {
        let Self { scene, state, movers, units } = self;
        let mut listing = Listing {
            scene,
            state,
            movers: &[],
            units: SlotMap::new(entries, units)?,
            robot_count: 0,
            first_resting: [0; 2],
            most_padding: 0.0,
            is_one_kin: true,
        };
        let (mut first, kin) = (0, movers.first().map_or(NONE, |first| first.kin));
        while let Some(mover) = movers.get(first) {
            let body = scene.body(mover.slot);
            listing.units.get_or_insert(mover.slot, first as u32);
            listing.robot_count += usize::from(body.robot.is_some());
            let padding = body.robot.as_ref().map_or(body.padding, |robot| robot.most_padding);
            listing.most_padding = listing.most_padding.max(padding);
            listing.is_one_kin &= mover.kin == kin;
            first += mover.robot.map_or(1, |(_, chain)| chain.frames.len());
        }
        make_room(movers, state.guests.len())?;
        for (index, guest) in state.guests.iter().enumerate() {
            let slot = if guest.parent == NONE { Ok(NONE) } else { scene.slot(guest.parent) };
            let slot = slot.map_err(|error| error.within(format_args!("guests[{index}]")))?;
            let parent = scene.bodies.get(slot as usize);
            let hold = parent.map_or(WORLD, |parent| {
                hold_of(scene, &listing.units, movers, slot).unwrap_or((NONE, Some(&parent.pose)))
            });
            let own_kin = parent.map_or(NONE, |parent| parent.kin);
            listing.is_one_kin &= own_kin == kin && kin != NONE;
            listing.most_padding = listing.most_padding.max(parent.map_or(0.0, |it| it.padding));
            let drive = Drive::PosePath(&state.pose_paths[state.bodies.len() + index]);
            let load = if guest.tree.is_empty() { Load::Nothing } else { Load::Bare(guest.tree) };
            movers.push(Mover {
                guest: GUEST | index as u32,
                ..Mover::new([slot, own_kin], drive, load, hold)
            });
        }
        Ok(Listing { movers, ..listing })
    }
}
