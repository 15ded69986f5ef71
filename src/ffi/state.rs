//! States and options, and reading them.

use super::{
    BPA_SIGNED, array, bpa_pose, bpa_scene, bpa_tree, check_flags, input, read_tree, sized,
};
use crate::ensure;
use crate::error::Result;
use crate::math::check_length;
use crate::memory::make_room;
use crate::motion::PosePath;
use crate::scene::{FEW_POSES, Filter, Guest, INLINE, Scene, Sign, State};
use libc::c_void;
use smallvec::SmallVec;

/// cbindgen:ignore
pub const BPA_NONE: u32 = crate::scene::NONE;
/// cbindgen:ignore
pub const BPA_GUEST: u32 = crate::scene::GUEST;

/// World poses and joint values to try. Children follow, and the unlisted stay as stored. Joint
/// values never wrap, and limits are not enforced. Listing a body or a joint twice is an error.
///
/// Only pairs with a moved body or a guest are tested; a NULL or empty state tests every pair,
/// except two that each are or hold a half-space.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_state {
    pub bodies: *const u32,
    pub poses: *const bpa_pose,
    pub body_count: usize,
    pub joints: *const u32,
    pub values: *const f64,
    pub joint_count: usize,
}

/// A body for one call, such as a held object or the newest cloud. It takes its parent's padding,
/// never hits its parent, and is reported as BPA_GUEST | its index.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct bpa_guest {
    pub tree: *const bpa_tree,
    /// In the parent's frame, or with the parent BPA_NONE, in the world.
    pub offset: bpa_pose,
    pub parent: u32,
    /// 0.
    pub flags: u32,
}

/// A guest that may touch a body or another guest. Both are ids, so the first is BPA_GUEST | its index.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct bpa_touch {
    pub guest: u32,
    pub other: u32,
}

/// Leave out self pairs: two bodies of one robot, which are its links and all that hangs from them,
/// other robots too. Two bodies outside any robot are a self pair if they hang from one root.
pub const BPA_NO_SELF: u32 = 2;
/// Leave out all other pairs.
pub const BPA_NO_WORLD: u32 = 4;

/// NULL options, like all zeros after size, are the defaults.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_options {
    /// sizeof(bpa_options).
    pub size: u32,
    /// Any of BPA_NO_SELF, BPA_NO_WORLD and BPA_SIGNED.
    pub flags: u32,
    /// For pairs that are not self pairs. Both bodies' paddings add to it.
    pub margin: f64,
    pub self_margin: f64,
    pub guests: *const bpa_guest,
    pub guest_count: usize,
    /// True leaves a pair out. It is asked only of pairs that are near, the lesser id first, and
    /// maybe more than once.
    pub skip: Option<unsafe extern "C" fn(user: *mut c_void, body_a: u32, body_b: u32) -> bool>,
    pub user: *mut c_void,
    /// Pairs that are not tested in this call, such as a held guest and the fingers.
    pub touches: *const bpa_touch,
    pub touch_count: usize,
}

/// Lends a motion with its guests. For one state, `from` and `to` are the same.
#[inline(always)]
pub(super) unsafe fn with_state<T>(
    [from, to]: [*const bpa_state; 2],
    guests: &[bpa_guest],
    work: impl FnOnce(&State) -> Result<T>,
) -> Result<T> {
    let (first, last) = unsafe { (Lists::read(from)?, Lists::read(to)?) };
    let is_one_state = std::ptr::eq(from, to);
    ensure!(
        is_one_state || is_same(first.bodies, last.bodies) && is_same(first.joints, last.joints),
        Argument,
        "from and to must list the same bodies and joints, in the same order"
    );
    let state = State {
        bodies: first.bodies,
        joints: first.joints,
        values: [first.values, last.values],
        ..State::default()
    };
    if first.poses.is_empty() && guests.is_empty() {
        return work(&state);
    }
    let to = (!is_one_state).then_some(last.poses);
    if first.poses.len() + guests.len() <= FEW_POSES {
        unsafe { with_poses::<_, FEW_POSES>(state, first.poses, to, guests, work) }
    } else {
        unsafe { with_poses::<_, INLINE>(state, first.poses, to, guests, work) }
    }
}

/// Not `==`: the C library's comparison can take 100 ns over the address of an empty slice.
#[inline(always)]
fn is_same(a: &[u32], b: &[u32]) -> bool {
    a.len() == b.len() && (std::ptr::eq(a, b) || a.iter().zip(b).all(|(a, b)| a == b))
}

struct Lists<'a> {
    bodies: &'a [u32],
    poses: &'a [bpa_pose],
    joints: &'a [u32],
    values: &'a [f64],
}

impl Lists<'_> {
    #[inline(always)]
    unsafe fn read(state: *const bpa_state) -> Result<Self> {
        unsafe {
            let state = state.as_ref().copied().unwrap_or_default();
            Ok(Self {
                bodies: array("bodies", state.bodies, state.body_count)?,
                poses: array("poses", state.poses, state.body_count)?,
                joints: array("joints", state.joints, state.joint_count)?,
                values: array("values", state.values, state.joint_count)?,
            })
        }
    }
}

/// Out of line, so that a state of joints alone does not pay for this stack.
#[inline(never)]
unsafe fn with_poses<T, const ROOM: usize>(
    state: State,
    from: &[bpa_pose],
    to: Option<&[bpa_pose]>,
    listed_guests: &[bpa_guest],
    work: impl FnOnce(&State) -> Result<T>,
) -> Result<T> {
    let mut pose_paths = SmallVec::<[PosePath; ROOM]>::new();
    let mut guests = SmallVec::<[Guest; ROOM]>::new();
    make_room(&mut pose_paths, from.len() + listed_guests.len())?;
    make_room(&mut guests, listed_guests.len())?;
    for (index, pose) in from.iter().enumerate() {
        let first = pose.placement(format_args!("poses[{index}]"))?;
        pose_paths.push(match to {
            Some(to) => {
                PosePath::new(first, to[index].placement(format_args!("to->poses[{index}]"))?)
            }
            None => PosePath::still(first),
        });
    }
    for (index, guest) in listed_guests.iter().enumerate() {
        let mut add = || {
            check_flags("flags", guest.flags, 0)?;
            guests.push(Guest {
                tree: unsafe { read_tree("tree", guest.tree)? },
                parent: guest.parent,
            });
            pose_paths.push(PosePath::still(guest.offset.placement("offset")?));
            Result::Ok(())
        };
        add().map_err(|error| error.within(format_args!("guests[{index}]")))?;
    }
    work(&State { guests: &guests, pose_paths: &pose_paths, ..state })
}

/// Runs `query` on the scene and the state, with the filter and the sign of its distances.
#[inline(always)]
pub(super) unsafe fn with_request(
    scene: *const bpa_scene,
    states: [*const bpa_state; 2],
    options: *const bpa_options,
    query: impl FnOnce(&Scene, &State, &Filter, Sign) -> Result<bool>,
) -> Result<bool> {
    unsafe {
        with_options(scene, options, |scene, guests, filter, sign| {
            with_state(states, guests, |state| query(scene, state, filter, sign))
        })
    }
}

/// Likewise with the guests in place of a state.
#[inline(always)]
pub(super) unsafe fn with_options(
    scene: *const bpa_scene,
    options: *const bpa_options,
    query: impl FnOnce(&Scene, &[bpa_guest], &Filter, Sign) -> Result<bool>,
) -> Result<bool> {
    let options = if options.is_null() {
        bpa_options::default()
    } else {
        unsafe { sized("options", options)? }
    };
    check_flags("options->flags", options.flags, BPA_SIGNED | BPA_NO_SELF | BPA_NO_WORLD)?;
    let skip = options.skip.map(|skip| move |a, b| unsafe { skip(options.user, a, b) });
    let mut filter = Filter {
        margin: check_length("margin", options.margin)?,
        self_margin: check_length("self_margin", options.self_margin)?,
        no_self: options.flags & BPA_NO_SELF != 0,
        no_world: options.flags & BPA_NO_WORLD != 0,
        skip: skip.as_ref().map(|skip| skip as _),
        ..Filter::default()
    };
    let scene = &unsafe { input("scene", scene)? }.scene;
    ensure!(
        options.guest_count < BPA_GUEST as usize,
        Limit,
        "guest_count is {}; the limit is {}",
        options.guest_count,
        BPA_GUEST - 1
    );
    let guests = unsafe { array("guests", options.guests, options.guest_count)? };
    if options.touch_count > 0 {
        filter.touches = unsafe { array("touches", options.touches.cast(), options.touch_count)? };
        check_touches(scene, filter.touches, guests.len())?;
    }
    query(
        scene,
        guests,
        &filter,
        if options.flags & BPA_SIGNED != 0 { Sign::Signed } else { Sign::Unsigned },
    )
}

fn check_touches(scene: &Scene, touches: &[[u32; 2]], guest_count: usize) -> Result<()> {
    let is_guest = |id: u32| ((id ^ BPA_GUEST) as usize) < guest_count;
    for (index, &[guest, other]) in touches.iter().enumerate() {
        ensure!(
            is_guest(guest),
            Argument,
            "touches[{index}].guest is {guest:#x}, not BPA_GUEST | the index of a guest"
        );
        ensure!(
            is_guest(other) || scene.holds(other),
            Argument,
            "touches[{index}].other is {other}, which is no body's or guest's id"
        );
    }
    Ok(())
}
