//! Changes to a scene. Each checks and reserves first, so one that fails changes nothing.

use super::bodies::Stored;
use super::{NONE, Scene};
use crate::ensure;
use crate::error::Result;
use crate::math::{Affine, Pose, check_length};
use crate::memory::push;
use crate::robot::{Cover, Effort, Model, Reason, Rule};
use crate::shape::Tree;
use std::ffi::CStr;
use std::sync::Arc;

impl Scene {
    pub fn add(&mut self, name: Option<&CStr>, tree: Option<Arc<Tree>>, pose: Pose) -> Result<u32> {
        let body = Stored::new(name.filter(|name| !name.is_empty()).map(Arc::from), tree, pose);
        self.make_room(std::slice::from_ref(&body))?;
        let slot = self.insert(body);
        Ok(self.body(slot).id)
    }

    /// Replaces the model of a link's robot by a changed copy. Clones of the scene keep the old one.
    fn change_model(
        &mut self,
        link: u32,
        change: impl FnOnce(&mut Model) -> Result<()>,
    ) -> Result<()> {
        if let Some(robot) = self.robot_of_mut(link) {
            let mut model = Model::clone(&robot.model);
            change(&mut model)?;
            robot.model = Arc::new(model);
        }
        Ok(())
    }

    /// Says whether any link of a robot went.
    pub fn remove(&mut self, id: u32) -> Result<bool> {
        let family = self.family(self.slot(id)?)?;
        let (top, owner) = (family[0], self.body(family[0]).owner);
        let has_links = family.iter().any(|&slot| self.body(slot).owner != NONE);
        if self.body(top).is_inner_link() {
            let mut links = Vec::new();
            let own = family.iter().map(|&slot| self.body(slot)).filter(|body| body.owner == owner);
            own.map(|body| body.link as usize).try_for_each(|link| push(&mut links, link))?;
            self.change_model(top, |model| {
                model.set_trees(links.into_iter().map(|it| (it, None)))
            })?;
        }
        self.leave_parent(top);
        // Children go first, while their robots are still there.
        for &slot in family.iter().rev() {
            self.let_go(slot);
            self.forget_margins(slot);
            let link = self.body(slot).link as usize;
            self.robot_of_mut(slot).into_iter().for_each(|robot| robot.links[link].slot = NONE);
            let body = self.body_mut(slot);
            let (id, rules) =
                (std::mem::replace(&mut body.id, NONE), std::mem::take(&mut body.rules));
            let (name, robot) = (body.name.take(), body.robot.take());
            (body.tree, body.cover) = (None, None);
            self.robot_count -= usize::from(robot.is_some());
            self.update_box(slot);
            rules.into_iter().for_each(|(other, _)| self.body_mut(other).set_rule(slot, None));
            self.slots.remove(&id);
            name.and_then(|name| self.names.remove(&name));
            self.free.push(slot);
        }
        Ok(has_links)
    }

    /// Takes a body off the list of the robot that carries it, if one does.
    #[inline(always)]
    fn let_go(&mut self, slot: u32) {
        if let Some(robot) = self.robot_of_mut(self.body(slot).parent)
            && let Some(place) = robot.carried.iter().rposition(|&other| other == slot)
        {
            robot.carried.swap_remove(place);
        }
    }

    /// The size of the robot that a body belongs to, if it does.
    fn carrier_size(&self, slot: u32) -> Option<f32> {
        Some(self.robot_of(self.bodies.get(slot as usize)?.kin)?.model.size)
    }

    pub fn attach(&mut self, id: u32, parent_id: u32) -> Result<()> {
        let slot = self.slot(id)?;
        let parent = if parent_id == NONE { NONE } else { self.slot(parent_id)? };
        ensure!(
            !self.body(slot).is_inner_link(),
            Argument,
            "body {id} is a link within a robot; only the robot's root can be attached"
        );
        let family = self.family(slot)?;
        ensure!(
            !family.contains(&parent),
            Argument,
            "parent {parent_id} is body {id} or hangs from it"
        );
        // A cover changes no answer, so one that is left by a failure does no harm.
        if let Some(size) = self.carrier_size(parent) {
            for &member in &family {
                if let Stored { cover: None, owner: NONE, tree, .. } = self.body(member) {
                    self.body_mut(member).cover = attached_cover(tree.as_deref(), size)?;
                }
            }
        }
        if let Some(robot) = self.robot_of_mut(parent) {
            robot.carried.try_reserve(1)?;
        }
        let mut local = self.body(slot).pose;
        if parent != NONE {
            local =
                Affine::new(&self.body(parent).pose.pose().relative(&local.pose()).squared_up());
        }
        self.let_go(slot);
        self.leave_parent(slot);
        self.join_parent(slot, parent);
        self.robot_of_mut(parent).into_iter().for_each(|robot| robot.carried.push(slot));
        self.body_mut(slot).local = local;
        self.hand_down(&family);
        Ok(())
    }

    pub fn pad(&mut self, id: u32, padding: f64) -> Result<()> {
        let slot = self.slot(id)?;
        let family = self.family(slot)?;
        self.body_mut(slot).own_padding = check_length("padding", padding)?;
        self.hand_down(&family);
        Ok(())
    }

    /// Updates what a family inherits.
    fn hand_down(&mut self, family: &[u32]) {
        family.iter().for_each(|&member| self.inherit(member));
        for &member in family {
            if let Some(robot) = self
                .robot_of(member)
                .filter(|_| member == family[0] || !self.body(member).is_inner_link())
            {
                let links =
                    robot.links.iter().filter_map(|link| self.bodies.get(link.slot as usize));
                let most = links.fold(0.0, |most, link| link.padding.max(most));
                self.robot_of_mut(member).into_iter().for_each(|robot| robot.most_padding = most);
            }
        }
    }

    pub fn allow(&mut self, id_a: u32, id_b: u32, is_allowed: bool) -> Result<()> {
        let (a, b) = (self.slot(id_a)?, self.slot(id_b)?);
        self.body_mut(a).rules.try_reserve(1)?;
        self.body_mut(b).rules.try_reserve(1)?;
        let links = [a, b].map(|slot| self.body(slot).link as usize);
        let is_one_robot = a != b && self.body(a).owner == self.body(b).owner;
        if is_one_robot
            && self.robot_of(a).is_some_and(|it| it.model.tested.get(links) == is_allowed)
        {
            self.change_model(a, |model| model.set_tested(links, !is_allowed))?;
        }
        let rule = if is_allowed { Rule::Allowed } else { Rule::Tested }(Reason::Caller);
        self.body_mut(a).set_rule(b, Some(rule));
        self.body_mut(b).set_rule(a, Some(rule));
        Ok(())
    }

    pub fn set_tree(&mut self, id: u32, tree: Option<Arc<Tree>>) -> Result<()> {
        let slot = self.slot(id)?;
        let link = self.body(slot).link as usize;
        self.change_model(slot, |model| model.set_trees(std::iter::once((link, tree.as_deref()))))?;
        let cover = match (self.robot_of(slot), self.carrier_size(slot)) {
            (Some(robot), _) => robot.model.links[link].cover.clone(),
            (None, Some(size)) => attached_cover(tree.as_deref(), size)?,
            (None, None) => None,
        };
        let body = self.body_mut(slot);
        (body.tree, body.cover) = (tree, cover);
        self.update_box(slot);
        Ok(())
    }
}

fn attached_cover(tree: Option<&Tree>, size: f32) -> Result<Option<Arc<Cover>>> {
    let cover = tree.map(|tree| Cover::fit(tree, Effort::attached(size))).transpose()?;
    Ok(cover.flatten().map(Cover::finished).transpose()?.map(Arc::new))
}
