//! The proof of a timed trajectory, piece by piece.

use super::{
    array, bpa_options, bpa_pair, bpa_scene, check_flags, guard_query, output, sized, with_request,
};
use crate::error::{Error, Result};
use crate::memory::make_room;
use crate::motion::{Bow, Spline};
use crate::query::Sweep;
use crate::scene::{INLINE, State};
use smallvec::SmallVec;
use std::ptr::null;

/// trajectory_msgs/JointTrajectory as ros2_control's joint trajectory controller follows it: straight
/// pieces from positions alone, cubics with velocities, and quintics with accelerations too. Each array
/// but times has point_count rows of joint_count. Values never wrap, and limits are not enforced.
///
/// The controller reaches the first point by one more such piece, from where the robot then is. To
/// prove that too, list it as a point. If the controller is set to work out velocities of its own
/// (positions_upsampling), give those.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct bpa_trajectory {
    /// sizeof(bpa_trajectory).
    pub size: u32,
    /// 0.
    pub flags: u32,
    /// As in a bpa_state.
    pub joints: *const u32,
    pub joint_count: usize,
    /// They rise strictly, from any start and in any unit.
    pub times: *const f64,
    pub positions: *const f64,
    /// May be NULL, if accelerations is too.
    pub velocities: *const f64,
    /// May be NULL.
    pub accelerations: *const f64,
    /// At least 1. A lone point is tested as a state.
    pub point_count: usize,
}

unsafe fn read<'a>(trajectory: *const bpa_trajectory) -> Result<(&'a [u32], Spline<'a>)> {
    let it = unsafe { sized("trajectory", trajectory)? };
    check_flags("trajectory->flags", it.flags, 0)?;
    let count = it.point_count.saturating_mul(it.joint_count);
    let optional = |name, values: *const f64| {
        (!values.is_null() && count > 0).then(|| unsafe { array(name, values, count) }).transpose()
    };
    let joints = unsafe { array("joints", it.joints, it.joint_count)? };
    let spline = Spline {
        joint_count: it.joint_count,
        times: unsafe { array("times", it.times, it.point_count)? },
        positions: unsafe { array("positions", it.positions, count)? },
        velocities: optional("velocities", it.velocities)?,
        accelerations: optional("accelerations", it.accelerations)?,
    };
    spline.check()?;
    Ok((joints, spline))
}

/// bpa_scene_sweep's proof along a trajectory's curve, with the same tolerance, which is a length.
/// *time is in the trajectory's own times: on BPA_CLEAR the last, and on BPA_HIT the end of what is
/// proved clear, rounded down. Each piece may take the work of one sweep. Past that the result is
/// BPA_ERROR_LIMIT, with the time proved. Other errors leave the first time, or 0 if the trajectory
/// itself is at fault. All of it is checked before any is swept. time and first may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_scene_sweep_trajectory(
    scene: *const bpa_scene,
    trajectory: *const bpa_trajectory,
    options: *const bpa_options,
    tolerance: f64,
    time: *mut f64,
    first: *mut bpa_pair,
) -> i32 {
    guard_query(|| unsafe {
        let (time, mut first) = (output(time, 0.0), output(first, bpa_pair::failed()));
        let ((joints, spline), wants_time, mut unwanted) = (read(trajectory)?, time.is_some(), 0.0);
        let time = time.unwrap_or(&mut unwanted);
        *time = spline.times[0];
        let (mut sweep, mut bows) = (Sweep::new(tolerance)?, SmallVec::<[Bow; INLINE]>::new());
        (sweep.wants_first, sweep.wants_contact) = (wants_time, first.is_some());
        make_room(&mut bows, joints.len())?;
        with_request(scene, [null(); 2], options, |scene, guests, filter, _| {
            let (mut stop, mut proved) = (None, *time);
            for piece in spline.pieces() {
                bows.clear();
                spline.add_bows(piece, &mut bows);
                sweep.restart();
                let state = State { joints, values: spline.ends(piece), bows: &bows, ..*guests };
                stop = scene.sweep(&state, filter, &mut sweep).map_err(|error| {
                    if error != Error::Limit {
                        return error;
                    }
                    *time = spline.time(piece, sweep.proved);
                    error.within(format_args!("from point {}", piece[0]))
                })?;
                proved = spline.time(piece, stop.map_or(1.0, |stop| stop.0));
                if stop.is_some() {
                    break;
                }
            }
            *time = proved;
            if let Some(first) = &mut first {
                **first = bpa_pair::of(stop.and_then(|stop| stop.1));
            }
            Ok(stop.is_some())
        })
    })
}
