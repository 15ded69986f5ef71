//! The calls that change a scene. One that fails must leave it as it was.

use super::Caller;
use super::checks::failed;
use bpa::ffi::*;
use std::ffi::CString;
use std::ptr::null_mut;

impl Caller<'_> {
    /// All that can be read of the scene, but for the addresses of its names.
    fn snapshot(&self) -> String {
        let mut bodies = self.stored_bodies();
        bodies.iter_mut().for_each(|body| body.name = std::ptr::null());
        let rules: Vec<_> = bodies.windows(2).map(|it| self.rule(it[0].id, it[1].id)).collect();
        format!("{bodies:?} {rules:?}")
    }

    pub fn edit_scene(&mut self) {
        let (before, scene) = (self.snapshot(), self.scene);
        let name = CString::new(self.draw.byte().to_string()).unwrap();
        let status = unsafe {
            match self.draw.below(16) {
                0..3 => bpa_scene_add(scene, name.as_ptr(), self.tree(), &self.pose(), null_mut()),
                3..6 => self.build_robot(),
                6 => self.add_robot(&name),
                7 => bpa_scene_remove(scene, self.body()),
                8 => bpa_scene_attach(scene, self.body(), self.body()),
                9 => bpa_scene_pad(scene, self.body(), self.margin()),
                10 => bpa_scene_allow(scene, self.body(), self.body(), self.once_in(2)),
                11 => bpa_scene_move(scene, &self.state().view()),
                12 => bpa_scene_set_tree(scene, self.body(), self.tree()),
                13 | 14 => self.edit_pair_margin(),
                _ => {
                    assert_eq!(bpa_scene_clone(scene, &mut self.scene), BPA_OK);
                    bpa_scene_free(scene);
                    return assert_eq!(self.snapshot(), before);
                }
            }
        };
        assert!(!failed(status) || self.snapshot() == before);
    }

    fn edit_pair_margin(&mut self) -> i32 {
        let (a, b) = (self.body(), self.body());
        let (pair, margin) = ([a.min(b), a.max(b)], self.number() / 8.0);
        if self.once_in(4) {
            self.pair_margins.remove(&pair);
            return unsafe { bpa_scene_reset_pair_margin(self.scene, a, b) };
        }
        let status = unsafe { bpa_scene_pair_margin(self.scene, a, b, margin) };
        if status == BPA_OK {
            self.pair_margins.insert(pair, margin);
        }
        status
    }
}
