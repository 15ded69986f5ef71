//! Reading a scene's bodies, joints and rules.

use super::{
    BPA_NONE, array, bpa_pose, bpa_scene, bpa_state, bpa_tree, check_size, guard, input,
    joint_type, output, required, with_state, write_sized,
};
use crate::robot::{Reason, Rule};
use crate::scene::BodyState;
use crate::{ensure, fail};
use libc::c_char;
use std::ffi::CStr;
use std::sync::Arc;

/// The name and the tree are as bpa_scene_body gives them.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_body {
    pub name: *const c_char,
    pub tree: *const bpa_tree,
    /// In the world.
    pub pose: bpa_pose,
    /// With what it inherits.
    pub padding: f64,
    pub id: u32,
    /// BPA_NONE if it hangs from nothing.
    pub parent: u32,
}

impl From<BodyState<'_>> for bpa_body {
    fn from(BodyState { id, parent, name, tree, padding, pose }: BodyState) -> Self {
        let name = name.map_or(std::ptr::null(), CStr::as_ptr);
        let tree = tree.map_or(std::ptr::null(), |tree| Arc::as_ptr(tree).cast());
        Self { name, tree, pose: pose.into(), padding, id, parent }
    }
}

/// Every body in a state, in the order of their ids. *count is the number in the scene. With bodies
/// NULL and capacity 0 it gives only that; any other capacity that is too small is BPA_ERROR_LIMIT.
/// After any other error *count is 0. A failure leaves the ids of all capacity entries at BPA_NONE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_bodies(
    scene: *const bpa_scene,
    state: *const bpa_state,
    bodies: *mut bpa_body,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    let mut room = 0;
    let status = guard(|| unsafe {
        let count = output(count, 0);
        room = array("bodies", bodies, capacity)?.len();
        let (count, scene) = (required("count", count)?, &input("scene", scene)?.scene);
        let (all, mut written) = (scene.body_count(), 0);
        with_state([state; 2], &[], |state| {
            scene.bodies_in(state, &mut |body| {
                if written < room {
                    bodies.add(written).write(body.into());
                    written += 1;
                }
            })
        })?;
        *count = all;
        ensure!(
            all <= room || bodies.is_null(),
            Limit,
            "capacity is {capacity}, but the scene has {all} bodies"
        );
        if written > 0 {
            std::slice::from_raw_parts_mut(bodies, written).sort_unstable_by_key(|body| body.id);
        }
        Ok(())
    });
    if status < 0 {
        // Written last, since the state's pose may be one of theirs.
        let blank = bpa_body { id: BPA_NONE, parent: BPA_NONE, ..bpa_body::default() };
        (0..room).for_each(|place| unsafe { bodies.add(place).write(blank) });
    }
    status
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_joint_info {
    /// Set this to sizeof(bpa_joint_info) before the call.
    pub size: u32,
    /// BPA_REVOLUTE, BPA_CONTINUOUS or BPA_PRISMATIC.
    pub r#type: u32,
    /// The link that it moves, which has the joint's own id, and the link that it is mounted on.
    pub link: u32,
    pub parent: u32,
    /// Of unit length, in the frame of link. It passes through that frame's origin.
    pub axis: [f64; 3],
    pub lower: f64,
    pub upper: f64,
    /// Its value is multiplier times that of the joint leader, plus offset. With a joint that mimics
    /// no other they are 1, 0 and BPA_NONE.
    pub multiplier: f64,
    pub offset: f64,
    pub leader: u32,
    /// 0.
    pub flags: u32,
}

/// Describes a movable joint, which may be a mimic. Its id is that of its link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_joint(
    scene: *const bpa_scene,
    joint: u32,
    out: *mut bpa_joint_info,
) -> i32 {
    guard(|| unsafe {
        let size = check_size("out", out)?;
        let blank = bpa_joint_info {
            size: size as u32,
            link: BPA_NONE,
            parent: BPA_NONE,
            leader: BPA_NONE,
            ..bpa_joint_info::default()
        };
        write_sized(out, size, blank);
        let stored = input("scene", scene)?.scene.joint(joint)?;
        let own = stored.joint;
        let info = bpa_joint_info {
            r#type: joint_type(own),
            link: joint,
            parent: stored.parent,
            axis: own.axis.into(),
            lower: own.lower,
            upper: own.upper,
            multiplier: own.mimic.map_or(1.0, |mimic| mimic.multiplier),
            offset: own.mimic.map_or(0.0, |mimic| mimic.offset),
            leader: stored.leader.unwrap_or(BPA_NONE),
            ..blank
        };
        write_sized(out, size, info);
        Ok(())
    })
}

/// The stored values of count joints, which may be mimics. A joint whose link was last stored with a
/// pose of its own has no value, which is an error. After an error, every value is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_joint_values(
    scene: *const bpa_scene,
    joints: *const u32,
    count: usize,
    values: *mut f64,
) -> i32 {
    guard(|| unsafe {
        if !array("values", values, count)?.is_empty() {
            values.write_bytes(0, count);
        }
        let (scene, joints) = (&input("scene", scene)?.scene, array("joints", joints, count)?);
        let value = |id: u32| {
            let value = scene.joint(id)?.value;
            value.ok_or_else(|| {
                fail!(Argument, "the link of joint {id} is stored at a pose of its own")
            })
        };
        joints.iter().try_for_each(|&id| value(id).map(drop))?;
        joints
            .iter()
            .enumerate()
            .try_for_each(|(place, &id)| value(id).map(|it| values.add(place).write(it)))
    })
}

/// No rule names the pair, so it is tested.
pub const BPA_REASON_NONE: u32 = 0;
/// disable_collisions, enable_collisions or a link's default.
pub const BPA_REASON_SRDF: u32 = 1;
/// With no SRDF: the links are neighbours.
pub const BPA_REASON_ADJACENT: u32 = 2;
/// Only fixed joints lie between the links.
pub const BPA_REASON_RIGID: u32 = 3;
/// With no SRDF: the links touched in every state that was tried.
pub const BPA_REASON_ALWAYS_TOUCHING: u32 = 4;
/// bpa_scene_allow, or a pair given to bpa_robot_build.
pub const BPA_REASON_CALLER: u32 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct bpa_rule {
    /// One of BPA_REASON_*.
    pub reason: u32,
    /// Whether no query tests the pair.
    pub allowed: bool,
    /// Whether it is a self pair.
    pub is_self: bool,
}

/// The rule that holds for two bodies, and why. After an error it says that they are tested.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_rule(
    scene: *const bpa_scene,
    body_a: u32,
    body_b: u32,
    out: *mut bpa_rule,
) -> i32 {
    guard(|| unsafe {
        let out = required("out", output(out, bpa_rule::default()))?;
        let (rule, is_self) = input("scene", scene)?.scene.rule([body_a, body_b])?;
        let reason =
            rule.map_or(BPA_REASON_NONE, |(Rule::Allowed(reason) | Rule::Tested(reason))| {
                match reason {
                    Reason::Srdf => BPA_REASON_SRDF,
                    Reason::Adjacent => BPA_REASON_ADJACENT,
                    Reason::Rigid => BPA_REASON_RIGID,
                    Reason::AlwaysTouching => BPA_REASON_ALWAYS_TOUCHING,
                    Reason::Caller => BPA_REASON_CALLER,
                }
            });
        *out = bpa_rule { reason, allowed: rule.is_some_and(Rule::allows), is_self };
        Ok(())
    })
}
