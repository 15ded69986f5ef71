//! A scene's stored bodies. Each change checks and reserves first, so one that fails changes nothing.

use super::joint::Axis;
use super::leeway::Leeway;
use super::listing::Roster;
use super::near::Outline;
use super::{GUEST, NONE, Reason, Rule, State};
use crate::error::Result;
use crate::math::{Affine, Pose, check_length};
use crate::memory::{collected, make_room};
use crate::shape::Tree;
use crate::tree::BoxTree;
use crate::walk::Hull;
use crate::{ensure, fail};
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;

pub const MAX_BODIES: usize = 10_000_000;

/// Further robots are listed anew in each query.
const MAX_ROSTERS: usize = 64;

/// Bodies refer to each other by slot. Slots are reused; ids never are.
#[derive(Clone, Debug)]
// What a query reads of a mover comes first, and then what it reads of a resting body.
#[repr(C, align(64))]
pub(super) struct Stored {
    /// `NONE` in a free slot.
    pub id: u32,
    pub parent: u32,
    pub root: u32,
    /// Two bodies with the same are a self pair: the root of the outermost robot that it belongs
    /// to, or outside any robot, its root.
    pub kin: u32,
    first_child: u32,
    next_sibling: u32,
    /// Whether it hangs from its parent as a robot's link.
    pub is_link: bool,
    /// Whether it is a robot's root.
    pub is_robot: bool,
    /// Whether it may touch any body or guest with which it has no rule.
    pub is_allowed_by_default: bool,
    has_geometry: bool,
    /// The larger of its own and what it inherits.
    pub padding: f64,
    tree: Option<Arc<Tree>>,
    pub axis: Option<Arc<Axis>>,
    /// The first 64 bodies to be in allowed pairs get a bit each, which lets the broad phase drop
    /// those pairs in its lanes. `spared` has the bits of this body's partners.
    pub mark: u64,
    pub spared: u64,
    /// In its parent's frame, and in the world.
    pub local: Affine,
    pub pose: Affine,
    /// Around the padded tree.
    pub outline: Option<Outline>,
    /// On a robot's first joint.
    pub roster: Option<Arc<Roster>>,
    /// With links that were added before it.
    pub leeways: Option<Arc<[Leeway]>>,
    /// In order of the other body's slot.
    rules: Vec<(u32, Rule)>,
    own_padding: f64,
    /// The padding of the body that it, or its robot, is attached to.
    inherited_padding: f64,
    name: Option<Arc<CStr>>,
    previous_sibling: u32,
}

#[derive(Debug, Default)]
pub struct Scene {
    pub(super) bodies: Vec<Stored>,
    pub(super) boxes: BoxTree,
    /// The slots that have a roster.
    pub(super) rostered: ArrayVec<u32, MAX_ROSTERS>,
    /// Whether a link was ever stored at a pose that its joint may not reach.
    pub(super) has_freed_a_link: bool,
    free: Vec<u32>,
    slots: FxHashMap<u32, u32>,
    names: HashMap<Arc<CStr>, u32>,
    next_id: u32,
    marks_in_use: u64,
}

impl Stored {
    #[inline(always)]
    pub fn new(name: Option<Arc<CStr>>, tree: Option<Arc<Tree>>, pose: Pose) -> Self {
        Self {
            id: NONE,
            parent: NONE,
            root: NONE,
            kin: NONE,
            first_child: NONE,
            next_sibling: NONE,
            previous_sibling: NONE,
            is_link: false,
            is_robot: false,
            is_allowed_by_default: false,
            has_geometry: tree.as_ref().is_some_and(|tree| !tree.is_empty()),
            padding: 0.0,
            tree,
            axis: None,
            mark: 0,
            spared: 0,
            outline: None,
            pose: Affine::new(&pose),
            local: Affine::new(&pose),
            roster: None,
            leeways: None,
            rules: Vec::new(),
            own_padding: 0.0,
            inherited_padding: 0.0,
            name,
        }
    }

    #[inline(always)]
    pub fn rule(&self, slot: u32) -> Option<Rule> {
        let place = self.rules.binary_search_by_key(&slot, |entry| entry.0).ok()?;
        Some(self.rules[place].1)
    }

    fn set_rule(&mut self, slot: u32, mark: u64, rule: Option<Rule>) {
        let is_allowed = rule.is_some_and(Rule::allows);
        self.spared = if is_allowed { self.spared | mark } else { self.spared & !mark };
        self.outline.iter_mut().for_each(|outline| outline.spared = self.spared);
        match (self.rules.binary_search_by_key(&slot, |entry| entry.0), rule) {
            (Err(place), Some(rule)) => self.rules.insert(place, (slot, rule)),
            (Ok(place), Some(rule)) => self.rules[place].1 = rule,
            (Ok(place), None) => drop(self.rules.remove(place)),
            (Err(_), None) => {}
        }
    }

    /// The tree, unless there is nothing to collide with.
    #[inline(always)]
    pub fn geometry(&self) -> Option<&Tree> {
        self.tree.as_deref().filter(|_| self.has_geometry)
    }
}

impl Scene {
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            bodies: collected(self.bodies.iter().cloned())?,
            boxes: self.boxes.try_clone()?,
            rostered: self.rostered.clone(),
            has_freed_a_link: self.has_freed_a_link,
            next_id: self.next_id,
            marks_in_use: self.marks_in_use,
            ..Self::default()
        };
        copy.free.try_reserve(self.bodies.len())?;
        copy.slots.try_reserve(self.slots.len())?;
        copy.names.try_reserve(self.names.len())?;
        copy.free.extend(&self.free);
        copy.slots.extend(&self.slots);
        copy.names.extend(self.names.iter().map(|(name, &id)| (name.clone(), id)));
        Ok(copy)
    }

    #[inline(always)]
    pub(super) fn slot(&self, id: u32) -> Result<u32> {
        // Until a body is removed, ids are slots.
        if self.bodies.get(id as usize).is_some_and(|body| body.id == id) {
            return Ok(id);
        }
        self.slots
            .get(&id)
            .copied()
            .ok_or_else(|| fail!(Argument, "the scene has no body with the id {id}"))
    }

    pub fn holds(&self, id: u32) -> bool {
        self.slots.contains_key(&id)
    }

    #[inline(always)]
    pub(super) fn body(&self, slot: u32) -> &Stored {
        &self.bodies[slot as usize]
    }

    pub(super) fn body_mut(&mut self, slot: u32) -> &mut Stored {
        &mut self.bodies[slot as usize]
    }

    pub fn find(&self, name: &CStr) -> Result<u32> {
        self.names
            .get(name)
            .copied()
            .ok_or_else(|| fail!(Argument, "the scene has no body named {name:?}"))
    }

    pub fn name_and_tree(&self, id: u32) -> Result<(Option<&CStr>, Option<&Arc<Tree>>)> {
        let body = self.body(self.slot(id)?);
        Ok((body.name.as_deref(), body.tree.as_ref()))
    }

    pub fn add(&mut self, name: Option<&CStr>, tree: Option<Arc<Tree>>, pose: Pose) -> Result<u32> {
        let body = Stored::new(name.filter(|name| !name.is_empty()).map(Arc::from), tree, pose);
        self.make_room(std::slice::from_ref(&body))?;
        let slot = self.insert(body);
        Ok(self.body(slot).id)
    }

    /// Checks that these bodies can be inserted, and reserves for them.
    pub(super) fn make_room(&mut self, bodies: &[Stored]) -> Result<()> {
        for name in bodies.iter().filter_map(|body| body.name.as_ref()) {
            ensure!(
                !self.names.contains_key(name),
                Argument,
                "the scene already has a body named {name:?}"
            );
        }
        let count = bodies.len();
        ensure!(
            self.slots.len() + count <= MAX_BODIES,
            Limit,
            "a scene holds at most {MAX_BODIES} bodies"
        );
        ensure!(
            self.next_id as usize + count < GUEST as usize,
            Limit,
            "the scene has used all of its {GUEST} ids"
        );
        let slots = self.bodies.len() + count.saturating_sub(self.free.len());
        self.bodies.try_reserve(slots - self.bodies.len())?;
        self.free.try_reserve(slots - self.free.len())?;
        self.slots.try_reserve(count)?;
        self.names.try_reserve(count)?;
        self.boxes.reserve(slots)
    }

    /// Gives a body its slot and id.
    #[inline(always)]
    pub(super) fn insert(&mut self, mut body: Stored) -> u32 {
        let slot = self.free.pop().unwrap_or(self.bodies.len() as u32);
        body.id = self.next_id;
        self.next_id += 1;
        self.slots.insert(body.id, slot);
        self.names.extend(body.name.clone().map(|name| (name, body.id)));
        match self.bodies.get_mut(slot as usize) {
            Some(place) => *place = body,
            None => self.bodies.push(body),
        }
        self.join_parent(slot, self.body(slot).parent);
        self.inherit(slot);
        self.update_box(slot);
        slot
    }

    /// Takes what a body gets from its parent, which is up to date.
    fn inherit(&mut self, slot: u32) {
        let body = self.body(slot);
        let (mut root, mut kin, mut inherited) = (slot, slot, 0.0);
        if let Some(parent) = self.bodies.get(body.parent as usize) {
            root = parent.root;
            if !body.is_robot || self.body(parent.kin).is_robot {
                kin = parent.kin;
            }
            inherited = if body.is_link { parent.inherited_padding } else { parent.padding };
        }
        let body = self.body_mut(slot);
        (body.root, body.kin, body.inherited_padding) = (root, kin, inherited);
        let padding = body.own_padding.max(inherited);
        if std::mem::replace(&mut body.padding, padding) != padding {
            self.update_box(slot);
        }
    }

    fn update_box(&mut self, slot: u32) {
        let body = &mut self.bodies[slot as usize];
        let Some(tree) = body.geometry() else { return };
        let hull = Hull::new(tree, &body.pose, body.padding);
        body.outline = Some(Outline { hull, spared: body.spared, slot, mover: NONE });
        self.boxes.place(slot, hull.bounds);
    }

    #[inline(always)]
    pub(super) fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        let some = |slot: u32| Some(slot).filter(|&slot| slot != NONE);
        std::iter::successors(some(self.body(slot).first_child), move |&child| {
            some(self.body(child).next_sibling)
        })
    }

    /// A body and all that hangs from it, parents first.
    #[inline(always)]
    fn family(&self, slot: u32) -> Result<SmallVec<[u32; 8]>> {
        let (mut family, mut next) = (smallvec![slot], 0);
        while let Some(&member) = SmallVec::as_slice(&family).get(next) {
            for child in self.children(member) {
                make_room(&mut family, 1)?;
                family.push(child);
            }
            next += 1;
        }
        Ok(family)
    }

    fn leave_parent(&mut self, slot: u32) {
        let &Stored { parent, previous_sibling, next_sibling, .. } = self.body(slot);
        if next_sibling != NONE {
            self.body_mut(next_sibling).previous_sibling = previous_sibling;
        }
        if previous_sibling != NONE {
            self.body_mut(previous_sibling).next_sibling = next_sibling;
        } else if parent != NONE {
            self.body_mut(parent).first_child = next_sibling;
        }
    }

    fn join_parent(&mut self, slot: u32, parent: u32) {
        let first = self.bodies.get_mut(parent as usize).map(|parent| &mut parent.first_child);
        let next = first.map_or(NONE, |first| std::mem::replace(first, slot));
        if next != NONE {
            self.body_mut(next).previous_sibling = slot;
        }
        let body = self.body_mut(slot);
        (body.parent, body.previous_sibling, body.next_sibling) = (parent, NONE, next);
    }

    /// Says whether any link of a robot went.
    pub fn remove(&mut self, id: u32) -> Result<bool> {
        let family = self.family(self.slot(id)?)?;
        let has_links = family.iter().any(|&slot| self.body(slot).is_link);
        let root = self.body(family[0]).root;
        self.leave_parent(family[0]);
        for &slot in &family {
            let body = self.body_mut(slot);
            let (id, mark) = (std::mem::replace(&mut body.id, NONE), body.mark);
            let (name, rules, axis) =
                (body.name.take(), std::mem::take(&mut body.rules), body.axis.take());
            (body.tree, body.outline, body.leeways) = (None, None, None);
            if body.roster.take().is_some() {
                self.rostered.retain(|other| *other != slot);
            }
            rules
                .into_iter()
                .for_each(|(other, _)| self.body_mut(other).set_rule(slot, mark, None));
            self.marks_in_use &= !mark;
            let leader = axis.and_then(|axis| axis.leader);
            if let Some(axis) = leader.and_then(|leader| self.body_mut(leader).axis.as_mut()) {
                Arc::make_mut(axis).followers.retain(|&follower| follower != slot);
            }
            self.slots.remove(&id);
            name.and_then(|name| self.names.remove(&name));
            self.boxes.remove(slot);
            self.free.push(slot);
        }
        self.update_rosters(root);
        Ok(has_links)
    }

    pub fn attach(&mut self, id: u32, parent_id: u32) -> Result<()> {
        let slot = self.slot(id)?;
        let parent = if parent_id == NONE { NONE } else { self.slot(parent_id)? };
        ensure!(
            !self.body(slot).is_link,
            Argument,
            "body {id} is a link within a robot; only the robot's root can be attached"
        );
        let family = self.family(slot)?;
        ensure!(
            !family.contains(&parent),
            Argument,
            "parent {parent_id} is body {id} or hangs from it"
        );
        let (old_root, mut local) = (self.body(slot).root, self.body(slot).pose);
        if parent != NONE {
            local =
                Affine::new(&self.body(parent).pose.pose().relative(&local.pose()).squared_up());
        }
        self.leave_parent(slot);
        self.join_parent(slot, parent);
        self.body_mut(slot).local = local;
        family.into_iter().for_each(|member| self.inherit(member));
        [old_root, self.body(slot).root].into_iter().for_each(|root| self.update_rosters(root));
        Ok(())
    }

    pub fn pad(&mut self, id: u32, padding: f64) -> Result<()> {
        let slot = self.slot(id)?;
        let family = self.family(slot)?;
        self.body_mut(slot).own_padding = check_length("padding", padding)?;
        family.into_iter().for_each(|member| self.inherit(member));
        Ok(())
    }

    pub fn allow(&mut self, id_a: u32, id_b: u32, is_allowed: bool) -> Result<()> {
        let (a, b) = (self.slot(id_a)?, self.slot(id_b)?);
        self.body_mut(a).rules.try_reserve(1)?;
        self.body_mut(b).rules.try_reserve(1)?;
        let rule = if is_allowed { Rule::Allowed } else { Rule::Tested }(Reason::Caller);
        self.set_rule(a, b, rule);
        self.set_rule(b, a, rule);
        Ok(())
    }

    pub(super) fn set_rule(&mut self, slot: u32, other: u32, rule: Rule) {
        if rule.allows() && self.body(other).mark == 0 && self.body(other).has_geometry {
            let mark = !self.marks_in_use & self.marks_in_use.wrapping_add(1);
            self.body_mut(other).mark = mark;
            self.marks_in_use |= mark;
        }
        let mark = self.body(other).mark;
        self.body_mut(slot).set_rule(other, mark, Some(rule));
    }

    pub fn store(&mut self, state: &State) -> Result<()> {
        let (placed, frees_a_link) = self.with_trial(state, |trial| {
            trial.place(0.0);
            Ok((trial.placements()?, trial.frees_a_link))
        })?;
        self.has_freed_a_link |= frees_a_link;
        for (slot, pose, local) in placed {
            (self.body_mut(slot).pose, self.body_mut(slot).local) = (pose, local);
            self.update_box(slot);
        }
        Ok(())
    }
}
