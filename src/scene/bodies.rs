//! A scene's stored bodies and robots.

use super::{GUEST, NONE};
use crate::error::Result;
use crate::math::{Affine, Pose};
use crate::memory::{collected, make_room};
use crate::robot::{Chain, Cover, Model, Obstacle, Rule};
use crate::shape::Tree;
use crate::tree::BoxTree;
use crate::{ensure, fail};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;

pub const MAX_BODIES: usize = 10_000_000;

/// Bodies refer to each other by slot. Slots are reused; ids never are.
#[derive(Clone, Debug)]
// What a query reads comes first.
#[repr(C, align(64))]
pub(super) struct Stored {
    /// `NONE` in a free slot.
    pub id: u32,
    pub parent: u32,
    /// Two bodies with the same are a self pair: the root of the outermost robot that it belongs
    /// to, or outside any robot, its root.
    pub kin: u32,
    /// The root of the robot that it is a link of, or `NONE`; and its index among those links.
    pub owner: u32,
    pub link: u32,
    /// Whether it may touch any body or guest with which it has no rule.
    pub is_allowed_by_default: bool,
    /// The larger of its own and what it inherits.
    pub padding: f64,
    /// Half the largest of its pairs' own margins. With both sides so grown, such a pair is found.
    pub halo: f32,
    pub tree: Option<Arc<Tree>>,
    /// A link's, or a body's once it has hung from a robot.
    pub cover: Option<Arc<Cover>>,
    /// On a robot's root.
    pub robot: Option<Box<Robot>>,
    /// In order of the other body's slot.
    pub rules: Vec<(u32, Rule)>,
    /// None if there is nothing to collide with.
    pub obstacle: Option<Obstacle>,
    /// In the world, and in its parent's frame. A link on its joint has no use for the second.
    pub pose: Affine,
    pub local: Affine,
    /// Its pairs' own margins, in order of the other body's slot.
    pub margins: Vec<(u32, f64)>,
    pub first_child: u32,
    next_sibling: u32,
    pub own_padding: f64,
    /// The padding of the body that it, or its robot, is attached to.
    inherited_padding: f64,
    pub name: Option<Arc<CStr>>,
    previous_sibling: u32,
}

/// A model, and the state that is stored for it.
#[derive(Clone, Debug)]
pub(super) struct Robot {
    pub model: Arc<Model>,
    pub links: Vec<StoredLink>,
    /// The slots of the bodies that are attached to its links.
    pub carried: Vec<u32>,
    /// Whether a fixed link is stored away from its origin.
    pub is_apart: bool,
    /// No link has more.
    pub most_padding: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StoredLink {
    /// `NONE` once it is removed.
    pub slot: u32,
    /// Whether its own pose was stored, in place of its joint's value.
    pub is_loose: bool,
    pub value: f64,
}

#[derive(Debug, Default)]
pub struct Scene {
    pub(super) bodies: Vec<Stored>,
    /// Links have a tree of their own, which a state of every robot need not search.
    pub(super) body_boxes: BoxTree,
    pub(super) link_boxes: BoxTree,
    pub(super) robot_count: usize,
    /// Twice the pairs that have their own margin.
    pub(super) margin_count: usize,
    pub(super) free: Vec<u32>,
    pub(super) slots: FxHashMap<u32, u32>,
    pub(super) names: HashMap<Arc<CStr>, u32>,
    next_id: u32,
}

/// Sets or removes a slot's entry, in a list that is in order of slots.
pub(super) fn set_entry<T>(entries: &mut Vec<(u32, T)>, slot: u32, value: Option<T>) {
    match (entries.binary_search_by_key(&slot, |entry| entry.0), value) {
        (Err(place), Some(value)) => entries.insert(place, (slot, value)),
        (Ok(place), Some(value)) => entries[place].1 = value,
        (Ok(place), None) => drop(entries.remove(place)),
        (Err(_), None) => {}
    }
}

impl Robot {
    /// For a state that poses no fixed link.
    #[inline(always)]
    pub fn chain(&self) -> &Chain {
        let model = &*self.model;
        if self.is_apart || model.tests_within_a_frame { &model.separate } else { &model.merged }
    }
}

impl Stored {
    #[inline(always)]
    pub fn new(name: Option<Arc<CStr>>, tree: Option<Arc<Tree>>, pose: Pose) -> Self {
        Self {
            id: NONE,
            parent: NONE,
            kin: NONE,
            owner: NONE,
            link: 0,
            is_allowed_by_default: false,
            padding: 0.0,
            halo: 0.0,
            margins: Vec::new(),
            tree,
            cover: None,
            robot: None,
            first_child: NONE,
            next_sibling: NONE,
            previous_sibling: NONE,
            obstacle: None,
            pose: Affine::new(&pose),
            local: Affine::new(&pose),
            rules: Vec::new(),
            own_padding: 0.0,
            inherited_padding: 0.0,
            name,
        }
    }

    /// Whether it hangs from its parent as a robot's link.
    pub fn is_inner_link(&self) -> bool {
        self.link > 0
    }

    #[inline(always)]
    pub fn rule(&self, slot: u32) -> Option<Rule> {
        let place = self.rules.binary_search_by_key(&slot, |entry| entry.0).ok()?;
        Some(self.rules[place].1)
    }

    pub fn set_rule(&mut self, slot: u32, rule: Option<Rule>) {
        set_entry(&mut self.rules, slot, rule);
    }

    /// The tree, unless there is nothing to collide with.
    #[inline(always)]
    pub fn geometry(&self) -> Option<&Tree> {
        self.tree.as_deref().filter(|_| self.obstacle.is_some())
    }
}

impl Scene {
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self {
            bodies: collected(self.bodies.iter().cloned())?,
            body_boxes: self.body_boxes.try_clone()?,
            link_boxes: self.link_boxes.try_clone()?,
            robot_count: self.robot_count,
            margin_count: self.margin_count,
            next_id: self.next_id,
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
    pub(super) fn find_slot(&self, id: u32) -> Option<u32> {
        // Until a body is removed, ids are slots.
        if id != NONE && self.bodies.get(id as usize).is_some_and(|body| body.id == id) {
            return Some(id);
        }
        self.slots.get(&id).copied()
    }

    #[inline(always)]
    pub(super) fn slot(&self, id: u32) -> Result<u32> {
        self.find_slot(id)
            .ok_or_else(move || fail!(Argument, "the scene has no body with the id {id}"))
    }

    pub fn holds(&self, id: u32) -> bool {
        self.find_slot(id).is_some()
    }

    #[inline(always)]
    pub(super) fn body(&self, slot: u32) -> &Stored {
        &self.bodies[slot as usize]
    }

    pub(super) fn body_mut(&mut self, slot: u32) -> &mut Stored {
        &mut self.bodies[slot as usize]
    }

    /// The robot that a body is a link of.
    #[inline(always)]
    pub(super) fn robot_of(&self, slot: u32) -> Option<&Robot> {
        self.bodies.get(self.bodies.get(slot as usize)?.owner as usize)?.robot.as_deref()
    }

    pub(super) fn robot_of_mut(&mut self, slot: u32) -> Option<&mut Robot> {
        let owner = self.bodies.get(slot as usize)?.owner;
        self.bodies.get_mut(owner as usize)?.robot.as_deref_mut()
    }

    /// A link's robot, or else the body itself: what a state moves as one unit.
    #[inline(always)]
    pub(super) fn unit(&self, slot: u32) -> u32 {
        let owner = self.body(slot).owner;
        if owner == NONE { slot } else { owner }
    }

    pub fn find(&self, name: &CStr) -> Result<u32> {
        self.names
            .get(name)
            .copied()
            .ok_or_else(|| fail!(Argument, "the scene has no body named {name:?}"))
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
        let are_links = bodies.iter().any(|body| body.robot.is_some());
        if are_links { &mut self.link_boxes } else { &mut self.body_boxes }.reserve(slots)
    }

    /// Gives a body its slot and id.
    #[inline(always)]
    pub(super) fn insert(&mut self, mut body: Stored) -> u32 {
        let slot = self.free.pop().unwrap_or(self.bodies.len() as u32);
        body.id = self.next_id;
        if body.robot.is_some() {
            (body.owner, self.robot_count) = (slot, self.robot_count + 1);
        }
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
    pub(super) fn inherit(&mut self, slot: u32) {
        let body = self.body(slot);
        let (mut kin, mut inherited) = (slot, 0.0);
        if let Some(parent) = self.bodies.get(body.parent as usize) {
            if body.robot.is_none() || self.body(parent.kin).robot.is_some() {
                kin = parent.kin;
            }
            inherited =
                if body.is_inner_link() { parent.inherited_padding } else { parent.padding };
        }
        let body = self.body_mut(slot);
        (body.kin, body.inherited_padding) = (kin, inherited);
        let padding = body.own_padding.max(inherited);
        if std::mem::replace(&mut body.padding, padding) != padding {
            self.update_box(slot);
        }
    }

    /// For a change to a body's tree, pose or padding.
    #[inline(always)]
    pub(super) fn update_box(&mut self, slot: u32) {
        let body = &mut self.bodies[slot as usize];
        let boxes = if body.owner == NONE { &mut self.body_boxes } else { &mut self.link_boxes };
        let (tree, pose) = (body.tree.as_deref().filter(|tree| !tree.is_empty()), body.pose.pose());
        body.obstacle = tree.map(|tree| Obstacle::new(tree, &pose));
        match tree {
            Some(tree) => {
                boxes.place(slot, tree.box_at(&pose).grown(body.padding + f64::from(body.halo)))
            }
            None => boxes.remove(slot),
        }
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
    pub(super) fn family(&self, slot: u32) -> Result<SmallVec<[u32; 8]>> {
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

    pub(super) fn leave_parent(&mut self, slot: u32) {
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

    pub(super) fn join_parent(&mut self, slot: u32, parent: u32) {
        let first = self.bodies.get_mut(parent as usize).map(|parent| &mut parent.first_child);
        let next = first.map_or(NONE, |first| std::mem::replace(first, slot));
        if next != NONE {
            self.body_mut(next).previous_sibling = slot;
        }
        let body = self.body_mut(slot);
        (body.parent, body.previous_sibling, body.next_sibling) = (parent, NONE, next);
    }
}
