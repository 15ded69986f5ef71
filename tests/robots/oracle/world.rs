//! A scene of the library's, and a plain list of bodies that is kept in step with it.

use super::description::{self, Child, Joint, Mount};
use super::frame::Frame;
use super::question::{Instant, Question};
use super::shape::Shape;
use crate::library::*;
use glam::DVec3;
use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::Path;
use std::ptr::{null, null_mut};

#[derive(Clone, Default)]
pub struct Body {
    pub shape: Option<Shape>,
    pub parent: Option<u32>,
    /// In its parent's frame, or with none in the world.
    pub local: Frame,
    /// How it hangs from its parent, if both are links of one robot.
    pub mount: Option<Mount>,
    pub is_robot: bool,
    padding: f64,
    is_allowed_by_default: bool,
}

impl Body {
    pub fn joint(&self) -> Option<&Joint> {
        if let Some(Mount::Joint(joint)) = &self.mount { Some(joint) } else { None }
    }
}

pub struct World {
    pub scene: Scene,
    pub bodies: BTreeMap<u32, Body>,
    /// Whether each pair is allowed, the lesser id first.
    rules: BTreeMap<[u32; 2], bool>,
    margins: BTreeMap<[u32; 2], f64>,
    /// About where the robots are, and how far the longest reaches.
    pub centre: DVec3,
    pub reach: f64,
}

impl Clone for World {
    fn clone(&self) -> Self {
        let mut scene = Scene(null_mut());
        checked(unsafe { bpa_scene_clone(self.scene.0, &mut scene.0) });
        Self {
            scene,
            bodies: self.bodies.clone(),
            rules: self.rules.clone(),
            margins: self.margins.clone(),
            ..*self
        }
    }
}

fn in_order([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl World {
    pub fn empty() -> Self {
        let (scene, bodies, rules) = (Scene::of(&[]).0, BTreeMap::new(), BTreeMap::new());
        Self { scene, bodies, rules, margins: BTreeMap::new(), centre: DVec3::ZERO, reach: 0.0 }
    }

    pub fn of_robot(urdf: &str, srdf: &str, search_path: &Path) -> Self {
        let mut world = Self::empty();
        world.add_robot([urdf, srdf], search_path, Frame::default());
        world
    }

    fn body_mut(&mut self, id: u32) -> &mut Body {
        self.bodies.get_mut(&id).unwrap()
    }

    /// A body, its parent, and so on.
    pub fn lineage(&self, id: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(Some(id), |id| self.bodies[id].parent)
    }

    pub fn robots(&self) -> impl Iterator<Item = u32> {
        self.bodies.iter().filter(|(_, body)| body.is_robot).map(|(&id, _)| id)
    }

    /// The highest that a link reaches through mounts that `passes` takes.
    pub fn top(&self, id: u32, passes: impl Fn(&Mount) -> bool) -> u32 {
        self.lineage(id).find(|id| !self.bodies[id].mount.as_ref().is_some_and(&passes)).unwrap()
    }

    /// Two bodies with the same are a self pair.
    pub fn family(&self, id: u32) -> u32 {
        let robot = self.lineage(id).filter(|id| self.bodies[id].is_robot).last();
        robot.or(self.lineage(id).last()).unwrap()
    }

    /// The largest of its own, and those of the bodies that something above it is attached to.
    pub fn padding(&self, id: u32) -> f64 {
        let attached = self.lineage(id).map(|id| &self.bodies[&id]).filter(|it| it.mount.is_none());
        let holders = attached.filter_map(|body| body.parent);
        holders.chain([id]).map(|id| self.bodies[&id].padding).fold(0.0, f64::max)
    }

    /// Either may be a guest.
    pub fn is_allowed(&self, ids: [u32; 2]) -> bool {
        let by_default = |id| self.bodies.get(id).is_some_and(|body| body.is_allowed_by_default);
        self.rules.get(&ids).copied().unwrap_or_else(|| ids.iter().any(by_default))
    }

    pub fn stored_frame(&self, id: u32) -> Frame {
        Instant::new(self, &Question::default(), 0.0).frame(id)
    }

    pub fn add(&mut self, tree: Option<&Tree>, local: Frame) -> u32 {
        let (tree, mut id) = (tree.map(|tree| tree.0.cast_const()), BPA_NONE);
        let pointer = tree.unwrap_or(null());
        checked(unsafe { bpa_scene_add(self.scene.0, null(), pointer, &local.pose(), &mut id) });
        self.bodies.insert(id, Body { shape: tree.map(Shape::of), local, ..Body::default() });
        id
    }

    pub fn remove(&mut self, id: u32) {
        checked(unsafe { bpa_scene_remove(self.scene.0, id) });
        let hangs = |body: &u32| self.lineage(*body).any(|above| above == id);
        let gone: Vec<_> = self.bodies.keys().copied().filter(hangs).collect();
        self.bodies.retain(|id, _| !gone.contains(id));
    }

    pub fn attach(&mut self, id: u32, parent: Option<u32>) {
        checked(unsafe { bpa_scene_attach(self.scene.0, id, parent.unwrap_or(BPA_NONE)) });
        let above = parent.map_or(Frame::default(), |parent| self.stored_frame(parent));
        let local = above.inverse() * self.stored_frame(id);
        (self.body_mut(id).parent, self.body_mut(id).local) = (parent, local);
    }

    pub fn pad(&mut self, id: u32, padding: f64) {
        checked(unsafe { bpa_scene_pad(self.scene.0, id, padding) });
        self.body_mut(id).padding = padding;
    }

    pub fn allow(&mut self, [a, b]: [u32; 2], is_allowed: bool) {
        checked(unsafe { bpa_scene_allow(self.scene.0, a, b, is_allowed) });
        self.rules.insert(in_order([a, b]), is_allowed);
    }

    pub fn margin(&self, ids: [u32; 2]) -> Option<f64> {
        self.margins.get(&ids).copied()
    }

    pub fn set_margin(&mut self, [a, b]: [u32; 2], margin: Option<f64>) {
        if let Some(margin) = margin {
            checked(unsafe { bpa_scene_pair_margin(self.scene.0, a, b, margin) });
            self.margins.insert(in_order([a, b]), margin);
        } else {
            checked(unsafe { bpa_scene_reset_pair_margin(self.scene.0, a, b) });
            self.margins.remove(&in_order([a, b]));
        }
    }

    /// Stores the start of a question.
    pub fn store(&mut self, question: &Question) {
        checked(question.ask(|from, _, _| unsafe { bpa_scene_move(self.scene.0, from) }));
        let instant = Instant::new(self, question, 0.0);
        let locals: Vec<_> = self.bodies.keys().map(|&id| instant.local(id)).collect();
        self.bodies.values_mut().zip(locals).for_each(|(body, local)| body.local = local);
    }

    pub fn put(&mut self, id: u32, frame: Frame) {
        self.store(&Question { bodies: vec![(id, [frame; 2])], ..Question::default() });
    }

    /// Gives the root's id.
    pub fn add_robot(&mut self, [urdf, srdf]: [&str; 2], search_path: &Path, base: Frame) -> u32 {
        let prefix = format!("{}/", self.robots().count());
        let texts = [urdf, srdf, &prefix, search_path.to_str().unwrap()];
        let texts = texts.map(|text| CString::new(text).unwrap());
        let source = bpa_robot_source {
            size: size_of::<bpa_robot_source>() as u32,
            flags: 0,
            urdf: texts[0].as_ptr(),
            srdf: texts[1].as_ptr(),
            prefix: texts[2].as_ptr(),
            search_paths: &texts[3].as_ptr(),
            search_path_count: 1,
        };
        let (scene, mut root) = (self.scene.0, BPA_NONE);
        checked(unsafe { bpa_robot_add(scene, &source, &base.pose(), &mut root) });
        let id_of = |name: &str| {
            let (name, mut id) = (CString::new(format!("{prefix}{name}")).unwrap(), BPA_NONE);
            (unsafe { bpa_scene_find(scene, name.as_ptr(), &mut id) } == BPA_OK).then_some(id)
        };
        let link = |id| {
            let mut tree = null();
            checked(unsafe {
                bpa_scene_body(scene, null(), id, null_mut(), &mut tree, null_mut())
            });
            Body { shape: (!tree.is_null()).then(|| Shape::of(tree)), ..Body::default() }
        };
        self.bodies.insert(root, Body { local: base, is_robot: true, ..link(root) });
        for Child { id, parent, mount, local } in description::children(urdf, id_of) {
            let body = Body { parent: Some(parent), local, mount: Some(mount), ..link(id) };
            self.bodies.insert(id, body);
        }
        let links: Vec<_> = self.bodies.range(root..).map(|(&id, _)| id).collect();
        self.reach = links.iter().map(|&id| self.reach_of(id)).fold(self.reach, f64::max);
        if !srdf.is_empty() {
            self.read_srdf(srdf, id_of);
        }
        let rigid = |world: &Self, id| world.top(id, |mount| matches!(mount, Mount::Fixed));
        for [a, b] in links.iter().flat_map(|&b| (root..b).map(move |a| [a, b])) {
            if rigid(self, a) == rigid(self, b) {
                self.rules.insert([a, b], true);
            } else if srdf.is_empty() {
                self.guess_rule([a, b]);
            }
        }
        root
    }

    fn reach_of(&self, link: u32) -> f64 {
        let above = self.lineage(link).map(|id| &self.bodies[&id]).filter(|body| !body.is_robot);
        let own = self.bodies[&link].shape.map_or(0.0, |it| it.centre.length() + it.radius);
        own + above.map(|body| body.local.position.length()).sum::<f64>()
    }

    fn read_srdf(&mut self, srdf: &str, id_of: impl Fn(&str) -> Option<u32>) {
        for [link] in description::named(srdf, "disable_default_collisions", ["link"], &id_of) {
            self.body_mut(link).is_allowed_by_default = true;
        }
        for (tag, is_allowed) in [("enable_collisions", false), ("disable_collisions", true)] {
            for ids in description::named(srdf, tag, ["link1", "link2"], &id_of) {
                self.rules.insert(in_order(ids), is_allowed);
            }
        }
    }

    /// For two links with no SRDF. Which always touch depends on the library's seeds, so a pair
    /// that touches at zero is settled by a call.
    fn guess_rule(&mut self, [a, b]: [u32; 2]) {
        if self.hangs_beside(a, b) || self.hangs_beside(b, a) {
            self.rules.insert([a, b], true);
        } else if let [Some(first), Some(second)] = [a, b].map(|id| self.bodies[&id].shape) {
            let [here, there] = [a, b].map(|id| self.stored_frame(id).pose());
            if checked(unsafe {
                bpa_query(first.tree, &here, second.tree, &there, 1e-6 * self.reach)
            }) {
                self.allow([a, b], (a + b) % 4 != 0);
            }
        }
    }

    /// Whether `link` hangs, through bare links, from `other` or from a bare link that `other` is
    /// fixed to through bare links.
    fn hangs_beside(&self, link: u32, other: u32) -> bool {
        let is_bare = |id: &u32| self.bodies[id].shape.is_none();
        let above = std::iter::successors(Some(link), |id| match self.bodies[id].mount? {
            Mount::Floating => None,
            _ => self.bodies[id].parent.filter(|_| *id == link || is_bare(id)),
        });
        let supports = std::iter::successors(Some(other), |id| match self.bodies[id].mount? {
            Mount::Fixed => self.bodies[id].parent.filter(is_bare),
            _ => None,
        });
        let top = supports.last().unwrap();
        above.skip(1).any(|id| id == other || id == top)
    }
}
