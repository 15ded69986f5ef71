//! Arguments that several calls take.

use super::Caller;
use bpa::ffi::*;
use std::ptr::null;

pub const ORIGIN: bpa_pose = bpa_pose { position: [0.0; 3], orientation: [0.0, 0.0, 0.0, 1.0] };

#[derive(Clone, Debug, Default)]
pub struct State {
    pub bodies: Vec<u32>,
    pub poses: Vec<bpa_pose>,
    pub joints: Vec<u32>,
    pub values: Vec<f64>,
}

impl State {
    pub fn view(&self) -> bpa_state {
        bpa_state {
            bodies: self.bodies.as_ptr(),
            poses: self.poses.as_ptr(),
            body_count: self.bodies.len(),
            joints: self.joints.as_ptr(),
            values: self.values.as_ptr(),
            joint_count: self.joints.len(),
        }
    }

    /// Like states as the rows of a batch.
    pub fn batch(rows: &[&Self]) -> Self {
        Self {
            poses: rows.iter().flat_map(|row| row.poses.clone()).collect(),
            values: rows.iter().flat_map(|row| row.values.clone()).collect(),
            ..rows[0].clone()
        }
    }
}

/// Options, and what they point to.
pub struct Options {
    pub raw: bpa_options,
    pub guests: Vec<bpa_guest>,
    _touches: Vec<bpa_touch>,
}

impl Caller<'_> {
    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }

    /// True once in about `times`, and never once the bytes are spent.
    pub fn once_in(&mut self, times: usize) -> bool {
        self.draw.below(times) == times - 1
    }

    pub fn number(&mut self) -> f64 {
        if self.is_tame { self.draw.tame() } else { self.draw.hostile() }
    }

    pub fn vector(&mut self) -> [f64; 3] {
        [(); 3].map(|()| self.number())
    }

    /// Seldom negative.
    pub fn length(&mut self) -> f64 {
        let value = self.number();
        if self.once_in(256) { value } else { value.abs() }
    }

    /// Mostly small or zero, so that some answers are clear.
    pub fn margin(&mut self) -> f64 {
        self.length() * [0.0, 0.0, 0.125, 1.0][self.draw.below(4)]
    }

    pub fn pose(&mut self) -> bpa_pose {
        use crate::draw::Draw;
        self.draw.pose(if self.is_tame { Draw::tame } else { Draw::hostile })
    }

    /// Now and then NULL.
    pub fn tree(&mut self) -> *const bpa_tree {
        if self.once_in(64) || self.trees.is_empty() {
            return null();
        }
        self.trees[self.draw.below(self.trees.len())]
    }

    /// Mostly one of `known`.
    fn id_among(&mut self, known: &[u32]) -> u32 {
        match self.draw.byte() {
            255 => BPA_NONE,
            254 => BPA_GUEST,
            byte if byte >= 248 || known.is_empty() => u32::from(byte % 16),
            byte => known[usize::from(byte) % known.len()],
        }
    }

    pub fn body(&mut self) -> u32 {
        let known: Vec<_> = self.stored_bodies().iter().map(|body| body.id).collect();
        self.id_among(&known)
    }

    pub fn state(&mut self) -> State {
        let count = self.draw.below(5) / 2;
        let mut bodies = self.list(count, Self::body);
        bodies.dedup();
        let mut joints: Vec<_> = self.leading_joints().iter().map(|joint| joint.link).collect();
        joints.retain(|_| !self.once_in(4));
        if self.once_in(32) {
            joints.push(self.body());
        }
        self.state_like(&State { bodies, joints, ..State::default() })
    }

    /// Other poses and values for the same bodies and joints.
    pub fn state_like(&mut self, other: &State) -> State {
        State {
            poses: self.list(other.bodies.len(), Self::pose),
            values: self.list(other.joints.len(), Self::number),
            ..other.clone()
        }
    }

    pub fn options(&mut self) -> Options {
        let count = self.draw.below(5) / 3;
        let guests = self.list(count, |caller| bpa_guest {
            tree: caller.tree(),
            offset: caller.pose(),
            parent: if caller.once_in(3) { BPA_NONE } else { caller.body() },
            flags: 0,
        });
        let count = count * self.draw.below(2);
        let touches = self.list(count, |it| bpa_touch { guest: BPA_GUEST, other: it.body() });
        let raw = bpa_options {
            size: size_of::<bpa_options>() as u32,
            flags: if self.once_in(2) { u32::from(self.draw.byte() / 31) } else { 0 },
            margin: self.margin(),
            self_margin: self.margin(),
            guests: guests.as_ptr(),
            guest_count: guests.len(),
            touches: touches.as_ptr(),
            touch_count: touches.len(),
            ..bpa_options::default()
        };
        Options { raw, guests, _touches: touches }
    }

    pub fn cloud(&mut self, coordinates: &[f64]) -> bpa_cloud {
        bpa_cloud {
            points: coordinates.as_ptr().cast(),
            point_count: coordinates.len() / 3,
            point_stride: 0,
            radii: if self.once_in(4) { coordinates.as_ptr() } else { null() },
            radius: self.length(),
            vertex_type: self.vertex_type(),
            shape: BPA_CLOUD_SPHERES + self.draw.below(2) as u32,
        }
    }

    /// The halves of an f64, read as f32, are wild numbers.
    pub fn vertex_type(&mut self) -> u32 {
        if !self.is_tame && self.once_in(4) { BPA_VERTEX_F32 } else { BPA_VERTEX_F64 }
    }
}
