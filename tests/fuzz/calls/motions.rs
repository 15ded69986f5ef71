//! Sweeps of a scene. No state within what one has proved may hit.

use super::Caller;
use super::arguments::{Options, State};
use super::checks::{check_sweep, failed};
use super::states::check_batch;
use bpa::ffi::*;
use glam::{DQuat, DVec3};
use std::ptr::{null, null_mut};

/// None for a half turn, which may go either way round.
fn between(from: &State, to: &State, time: f64) -> Option<State> {
    let mut state = from.clone();
    for (value, end) in state.values.iter_mut().zip(&to.values) {
        *value += (end - *value) * time;
    }
    for (pose, end) in state.poses.iter_mut().zip(&to.poses) {
        let [a, b] = [&*pose, end].map(|it| DQuat::from_array(it.orientation).normalize());
        if a.dot(b).abs() < 1e-6 {
            return None;
        }
        let position = DVec3::from(pose.position).lerp(end.position.into(), time);
        *pose = bpa_pose { position: position.into(), orientation: a.slerp(b, time).into() };
    }
    Some(state)
}

impl Caller<'_> {
    pub fn query_motion(&mut self) {
        let (from, options, tolerance) = (self.state(), self.options(), self.margin());
        match self.draw.below(3) {
            0 => self.sweep(&from, &options, tolerance),
            1 => self.sweep_many(&from, &options, tolerance),
            _ => self.sweep_trajectory(&from.joints, &options, tolerance),
        }
    }

    fn check_proved(&self, from: &State, to: &State, options: &Options, until: f64) {
        for share in [0.0, 0.23, 0.5, 0.81, 1.0] {
            if let Some(state) = between(from, to, until * share) {
                self.check_clear(&state, options);
            }
        }
    }

    fn sweep(&mut self, from: &State, options: &Options, tolerance: f64) {
        let (to, mut time, mut pair) = (self.state_like(from), f64::NAN, bpa_pair::default());
        let (start, end, raw) = (from.view(), to.view(), &options.raw);
        let status = unsafe {
            bpa_scene_sweep(self.scene, &start, &end, raw, tolerance, &mut time, &mut pair)
        };
        // Far away, a state's tolerance is wider than that of a sweep between two links.
        let at_start = if self.is_tame { self.query(from, options) } else { BPA_CLEAR };
        check_sweep(status, time, at_start);
        if time > 0.0 {
            self.check_proved(from, &to, options, time);
        }
    }

    fn sweep_many(&mut self, first: &State, options: &Options, tolerance: f64) {
        let [second, third] = [(); 2].map(|()| self.state_like(first));
        let (starts, ends) = ([first, &second], [&second, &third]);
        let (from, to, mut results) = (State::batch(&starts), State::batch(&ends), [0; 2]);
        let (scene, raw, room) = (self.scene, &options.raw, results.as_mut_ptr());
        let status = unsafe {
            bpa_scene_sweep_many(scene, &from.view(), &to.view(), 2, raw, tolerance, room)
        };
        let singles = [0, 1].map(|row| {
            let (start, end) = (starts[row].view(), ends[row].view());
            let status = unsafe {
                bpa_scene_sweep(scene, &start, &end, raw, tolerance, null_mut(), null_mut())
            };
            if status == BPA_CLEAR {
                self.check_proved(starts[row], ends[row], options, 1.0);
            }
            status
        });
        check_batch(status, &results, &singles);
    }

    fn sweep_trajectory(&mut self, joints: &[u32], options: &Options, tolerance: f64) {
        let (count, width, derivatives) = (self.draw.below(5), joints.len(), self.draw.below(3));
        let mut clock = self.number();
        let times = self.list(count, |caller| {
            clock += caller.length();
            clock
        });
        let [positions, velocities, accelerations] =
            [(); 3].map(|()| self.list(count * width, Self::number));
        let trajectory = bpa_trajectory {
            size: size_of::<bpa_trajectory>() as u32,
            flags: 0,
            joints: joints.as_ptr(),
            joint_count: width,
            times: times.as_ptr(),
            positions: positions.as_ptr(),
            velocities: if derivatives > 0 { velocities.as_ptr() } else { null() },
            accelerations: if derivatives > 1 { accelerations.as_ptr() } else { null() },
            point_count: count,
        };
        let (raw, mut time, mut pair) = (&options.raw, f64::NAN, bpa_pair::default());
        let status = unsafe {
            bpa_scene_sweep_trajectory(
                self.scene,
                &trajectory,
                raw,
                tolerance,
                &mut time,
                &mut pair,
            )
        };
        assert!(time.is_finite());
        if failed(status) {
            return;
        }
        let last = times[count - 1];
        assert!((times[0]..=last).contains(&time) && (status == BPA_HIT || time == last));
        for piece in (1..count).take_while(|&end| times[end] <= time) {
            let span = times[piece] - times[piece - 1];
            // The middles of Hermite's line, cubic and quintic.
            let middle = |end: usize| {
                let start = end - width;
                let slowing = (velocities[start] - velocities[end]) * span;
                let push = (accelerations[start] + accelerations[end]) * span * span;
                let bow = [0.0, slowing / 8.0, slowing * 5.0 / 32.0 + push / 64.0][derivatives];
                positions[start].midpoint(positions[end]) + bow
            };
            let values = (piece * width..).take(width).map(middle).collect();
            self.check_clear(&State { joints: joints.into(), values, ..State::default() }, options);
        }
    }
}
