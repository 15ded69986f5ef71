//! Queries on a scene in one state.

use super::Caller;
use super::arguments::{Options, State};
use super::checks::{check_contact, check_distance, failed};
use bpa::ffi::*;
use std::ffi::CString;
use std::ptr::{null, null_mut};

/// Each row of a batch gets the single call's answer, or all get one error.
#[track_caller]
pub fn check_batch(status: i32, results: &[i8], singles: &[i32]) {
    let results: Vec<_> = results.iter().map(|&result| i32::from(result)).collect();
    assert_eq!(failed(status), singles.iter().any(|&single| single < 0));
    if status < 0 {
        return assert!(results.iter().all(|&result| result == status));
    }
    assert_eq!((status == BPA_HIT, &results[..]), (singles.contains(&BPA_HIT), singles));
}

impl Caller<'_> {
    pub fn query(&self, state: &State, options: &Options) -> i32 {
        let status =
            unsafe { bpa_scene_query(self.scene, &state.view(), &options.raw, null_mut()) };
        if !failed(status) && status == BPA_CLEAR {
            self.check_clear(state, options);
        }
        status
    }

    pub fn query_state(&mut self) {
        let (state, options) = (self.state(), self.options());
        let (view, raw, mut pair) = (state.view(), &options.raw, bpa_pair::default());
        self.query(&state, &options);
        match self.draw.below(7) {
            0 => {
                let status = unsafe { bpa_scene_query(self.scene, &view, raw, &mut pair) };
                assert_eq!(failed(status) || status == BPA_CLEAR, pair.body_a == BPA_NONE);
            }
            1 => {
                let limit = self.length();
                let status =
                    unsafe { bpa_scene_distance(self.scene, &view, raw, limit, &mut pair) };
                check_distance(status, &pair.contact);
            }
            2 => self.pairs(&state, raw).1.iter().for_each(|pair| check_contact(&pair.contact)),
            3 => self.query_many(&state, &options),
            4 => self.gradients(&state, &options),
            5 => self.mask_cloud(&view),
            _ => self.export(&state, &options),
        }
    }

    fn query_many(&mut self, first: &State, options: &Options) {
        let count = self.draw.below(10);
        let others = self.list(count, |caller| caller.state_like(first));
        let rows: Vec<_> = others.iter().chain([first]).collect();
        let (batch, mut results) = (State::batch(&rows), vec![0; rows.len()]);
        let room = results.as_mut_ptr();
        let status = unsafe {
            bpa_scene_query_many(self.scene, &batch.view(), rows.len(), &options.raw, room)
        };
        let singles: Vec<_> = rows.iter().map(|row| self.query(row, options)).collect();
        check_batch(status, &results, &singles);
    }

    fn gradients(&mut self, state: &State, options: &Options) {
        let (per_pair, room, mut count) = (self.draw.below(10), 8 * self.draw.below(9), usize::MAX);
        let length = state.joints.len() + 6 * state.bodies.len();
        let mut pairs = vec![bpa_pair::default(); room];
        let mut rows = vec![f64::NAN; room * length];
        let status = unsafe {
            bpa_scene_gradients(
                self.scene,
                &state.view(),
                &options.raw,
                per_pair as u32,
                pairs.as_mut_ptr(),
                rows.as_mut_ptr(),
                room,
                &mut count,
            )
        };
        if failed(status) {
            return assert!(count == 0 || status == BPA_ERROR_LIMIT && count > room);
        }
        assert_eq!(status == BPA_HIT, count > 0);
        if count == 0 {
            self.check_clear(state, options);
        }
        assert!(rows[..count * length].iter().all(|number| number.is_finite()));
        for same in pairs[..count].chunk_by(|a, b| (a.body_a, a.body_b) == (b.body_a, b.body_b)) {
            assert!(same.len() <= per_pair);
            for bpa_pair { contact, .. } in same {
                check_contact(contact);
                assert!(contact.distance >= same[0].contact.distance);
            }
        }
    }

    fn mask_cloud(&mut self, state: &bpa_state) {
        let (coordinates, mut touched) = (self.list(9, Self::number), [true; 3]);
        let (cloud, at, margin) = (self.cloud(&coordinates), self.pose(), self.margin());
        let flags = touched.as_mut_ptr();
        let status = unsafe { bpa_scene_mask_cloud(self.scene, state, &cloud, &at, margin, flags) };
        assert_eq!(!failed(status) && status == BPA_HIT, touched.contains(&true));
    }

    /// What is written must load again, unless it has nothing to draw.
    fn export(&self, state: &State, options: &Options) {
        let folder = tempfile::tempdir().unwrap();
        let path = CString::new(folder.path().join("scene.glb").to_str().unwrap()).unwrap();
        let status =
            unsafe { bpa_scene_export_glb(self.scene, &state.view(), &options.raw, path.as_ptr()) };
        if failed(status) {
            return;
        }
        if status == BPA_CLEAR {
            self.check_clear(state, options);
        }
        let mut tree = null_mut();
        if failed(unsafe { bpa_load(path.as_ptr(), null(), BPA_MESH_SURFACE, &mut tree) }) {
            let message = unsafe { std::ffi::CStr::from_ptr(bpa_last_error()) }.to_string_lossy();
            assert!(!self.is_tame || message.contains("no faces"), "{message}");
        }
        unsafe { bpa_free(tree) };
    }
}
