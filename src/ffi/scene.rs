//! Making and changing scenes.

use super::{
    BPA_NONE, bpa_body, bpa_pose, bpa_state, bpa_tree, guard, input, output, read_pose, required,
    share, with_state,
};
use crate::error::Result;
use crate::fail;
use crate::math::Pose;
use crate::robot::{Description, Joint, JointKind};
use crate::scene::{Scene, c_name};
use libc::c_char;
use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;

/// Posed trees, and robots made of them. A body is a tree, or a bare frame, at a pose, with a unique
/// name or none. Ids are never reused. A scene holds at most 10 million bodies.
#[derive(Default)]
pub struct bpa_scene {
    pub(super) scene: Scene,
    /// By root id: the joints as C sees them, and the names that they point into.
    robots: HashMap<u32, (Vec<bpa_joint>, Vec<Arc<CStr>>)>,
}

pub const BPA_REVOLUTE: u32 = 1;
pub const BPA_CONTINUOUS: u32 = 2;
pub const BPA_PRISMATIC: u32 = 3;

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct bpa_joint {
    pub name: *const c_char,
    pub lower: f64,
    pub upper: f64,
    /// For bpa_state's joints.
    pub id: u32,
    /// BPA_REVOLUTE, BPA_CONTINUOUS or BPA_PRISMATIC.
    pub r#type: u32,
}

impl bpa_scene {
    /// Returns the root's id.
    pub fn add_robot(&mut self, description: &Description, base: Pose) -> Result<u32> {
        let joints =
            (0..).zip(&description.links).filter_map(|(id, link)| Some((id, link.joint.as_ref()?)));
        let joints = joints.filter(|(_, joint)| joint.mimic.is_none()).map(|(id, joint)| {
            let (name, &Joint { lower, upper, .. }) = (c_name(&joint.name)?, joint);
            Ok((
                bpa_joint { name: name.as_ptr(), lower, upper, id, r#type: joint_type(joint) },
                name,
            ))
        });
        let (mut joints, names): (Vec<_>, Vec<_>) = joints.collect::<Result<_>>()?;
        let root = self.scene.add_robot(description, base)?;
        joints.iter_mut().for_each(|joint| joint.id += root);
        self.robots.insert(root, (joints, names));
        Ok(root)
    }
}

pub(super) fn joint_type(joint: &Joint) -> u32 {
    match joint.kind {
        JointKind::Revolute => BPA_REVOLUTE,
        JointKind::Continuous => BPA_CONTINUOUS,
        JointKind::Prismatic => BPA_PRISMATIC,
    }
}

/// Guards a change to a scene.
pub(super) unsafe fn change(
    scene: *mut bpa_scene,
    change: impl FnOnce(&mut bpa_scene) -> Result<()>,
) -> i32 {
    guard(|| change(required("scene", unsafe { scene.as_mut() })?))
}

unsafe fn create(out: *mut *mut bpa_scene, scene: impl FnOnce() -> Result<bpa_scene>) -> i32 {
    guard(|| {
        let out = required("out", unsafe { output(out, std::ptr::null_mut()) })?;
        *out = Box::into_raw(Box::new(scene()?));
        Ok(())
    })
}

pub(super) unsafe fn read_text<'a>(text: *const c_char) -> Option<&'a CStr> {
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

pub(super) fn utf8<'a>(name: &str, text: &'a CStr) -> Result<&'a str> {
    text.to_str().map_err(|_| fail!(Argument, "{name} is {text:?}, which is not UTF-8"))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_new(out: *mut *mut bpa_scene) -> i32 {
    unsafe { create(out, || Ok(bpa_scene::default())) }
}

/// A copy with the same ids. It shares the trees.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_clone(scene: *const bpa_scene, out: *mut *mut bpa_scene) -> i32 {
    unsafe {
        create(out, || {
            input("scene", scene).and_then(|source| {
                Ok(bpa_scene { scene: source.scene.try_clone()?, robots: source.robots.clone() })
            })
        })
    }
}

/// NULL is fine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_free(scene: *mut bpa_scene) {
    if !scene.is_null() {
        drop(unsafe { Box::from_raw(scene) });
    }
}

/// Adds a body. name (no name), tree (a bare frame) and body may each be NULL. The scene shares the
/// tree, so the caller may bpa_free it straight away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_add(
    scene: *mut bpa_scene,
    name: *const c_char,
    tree: *const bpa_tree,
    pose: *const bpa_pose,
    body: *mut u32,
) -> i32 {
    unsafe {
        let body = output(body, BPA_NONE);
        change(scene, |scene| {
            let id = scene.scene.add(read_text(name), share(tree), read_pose("pose", pose)?)?;
            body.into_iter().for_each(|body| *body = id);
            Ok(())
        })
    }
}

/// Removes a body and all that hangs from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_remove(scene: *mut bpa_scene, body: u32) -> i32 {
    let remove = |bpa_scene { scene, robots }: &mut bpa_scene| {
        if scene.remove(body)? {
            robots.retain(|&root, (joints, _)| {
                joints.retain(|joint| scene.holds(joint.id));
                scene.holds(root)
            });
        }
        Ok(())
    };
    unsafe { change(scene, remove) }
}

/// Hangs a body from parent, keeping its world pose; BPA_NONE detaches it. The two are still tested
/// against each other until they are allowed. Of a robot, only the root can be attached. A mesh's
/// first attachment to a robot fits balls to it, in a millisecond or two for 5,000 triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_attach(scene: *mut bpa_scene, body: u32, parent: u32) -> i32 {
    unsafe { change(scene, |scene| scene.scene.attach(body, parent)) }
}

/// Sets a body's padding, which adds to the margin except in self pairs. An attached body, and each
/// link of an attached robot, takes the larger of its own and that of the body it is attached to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_pad(scene: *mut bpa_scene, body: u32, padding: f64) -> i32 {
    unsafe { change(scene, |scene| scene.scene.pad(body, padding)) }
}

/// No query tests an allowed pair. This overrides whatever a robot's description says of the two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_allow(
    scene: *mut bpa_scene,
    body_a: u32,
    body_b: u32,
    allowed: bool,
) -> i32 {
    unsafe { change(scene, |scene| scene.scene.allow(body_a, body_b, allowed)) }
}

/// Gives one pair a margin of its own, in place of the options' and of both paddings, in every scene
/// query. An allowed pair stays untested. bpa_scene_distance takes no margins, so it measures such a
/// pair with no paddings.
///
/// With a margin of -d, the pair is clear only where a move of at most d parts it, so a body may
/// rest on another. A body that is squeezed between two sides of the other is a hit, and for
/// shapes that are not convex, so may be one whose only way out is hard to find.
///
/// Along a sweep that move may change, even from one side of a wall to the other. So a body can
/// pass through a wall if the two together are thinner than 2 d, and in no other case. A sweep stops
/// where the depth is d, less at most the tolerance; first then gives a point that the two share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_pair_margin(
    scene: *mut bpa_scene,
    body_a: u32,
    body_b: u32,
    margin: f64,
) -> i32 {
    unsafe { change(scene, |scene| scene.scene.set_pair_margin([body_a, body_b], Some(margin))) }
}

/// Gives a pair the options' margin and its paddings again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_reset_pair_margin(
    scene: *mut bpa_scene,
    body_a: u32,
    body_b: u32,
) -> i32 {
    unsafe { change(scene, |scene| scene.scene.set_pair_margin([body_a, body_b], None)) }
}

/// Gives a body another tree, or with NULL makes it a bare frame. It keeps its id, name, pose,
/// padding and rules. A link may be given one too, which takes about as long as loading that link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_set_tree(
    scene: *mut bpa_scene,
    body: u32,
    tree: *const bpa_tree,
) -> i32 {
    unsafe { change(scene, |scene| scene.scene.set_tree(body, share(tree))) }
}

/// An unknown name is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_find(
    scene: *const bpa_scene,
    name: *const c_char,
    body: *mut u32,
) -> i32 {
    guard(|| unsafe {
        let body = required("body", output(body, BPA_NONE))?;
        *body = input("scene", scene)?.scene.find(required("name", read_text(name))?)?;
        Ok(())
    })
}

/// Stores a state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_move(scene: *mut bpa_scene, state: *const bpa_state) -> i32 {
    unsafe { change(scene, |scene| with_state([state; 2], &[], |state| scene.scene.store(state))) }
}

/// A body's name, tree and world pose in a state. Each output may be NULL. The name and the tree are
/// the scene's own, valid until the body is removed or given another tree, and NULL if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_body(
    scene: *const bpa_scene,
    state: *const bpa_state,
    body: u32,
    name: *mut *const c_char,
    tree: *mut *const bpa_tree,
    pose: *mut bpa_pose,
) -> i32 {
    // Written last, since `pose` may be one of the state's.
    let mut found = bpa_pose::default();
    let status = guard(|| unsafe {
        output(name, std::ptr::null());
        output(tree, std::ptr::null());
        let scene = &input("scene", scene)?.scene;
        let own = bpa_body::from(with_state([state; 2], &[], |state| scene.body_in(state, body))?);
        found = own.pose;
        output(name, own.name);
        output(tree, own.tree);
        Ok(())
    });
    unsafe { output(pose, found) };
    status
}

/// A robot's movable joints that mimic no other, root first. They are valid until the scene changes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_robot_joints(
    scene: *const bpa_scene,
    root: u32,
    joints: *mut *const bpa_joint,
    count: *mut usize,
) -> i32 {
    guard(|| unsafe {
        let (joints, count) = (output(joints, std::ptr::null()), output(count, 0));
        let (joints, count) = (required("joints", joints)?, required("count", count)?);
        let bpa_scene { scene, robots } = input("scene", scene)?;
        let (own, _) = robots
            .get(&root)
            .filter(|_| scene.holds(root))
            .ok_or_else(|| fail!(Argument, "root is {root}, which is not a robot's id"))?;
        (*joints, *count) = (own.as_ptr(), own.len());
        Ok(())
    })
}
