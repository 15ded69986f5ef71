//! Queries on two trees.

use super::Caller;
use super::checks::{check_contact, check_distance, check_sweep, describe, failed, visited};
use bpa::ffi::*;
use glam::DVec3;

/// The header's tolerance, or more.
fn tolerance(bodies: [(*const bpa_tree, bpa_pose); 2]) -> f64 {
    let (mut diagonal, mut reach) = (f64::INFINITY, 0.0);
    for (tree, pose) in bodies {
        let info = describe(tree);
        let coordinates = [info.min, info.max, pose.position].concat();
        diagonal = diagonal.min(DVec3::from(info.max).distance(info.min.into()));
        reach += coordinates.iter().filter(|it| it.is_finite()).map(|it| it.abs()).sum::<f64>();
    }
    1e-6 * diagonal + 1e-13 * reach
}

impl Caller<'_> {
    pub fn query_pair(&mut self) {
        let (a, b) = (self.tree(), self.tree());
        let (at_a, at_b, margin) = (self.pose(), self.pose(), self.margin());
        let hit = unsafe { bpa_query(a, &at_a, b, &at_b, margin) };
        assert_eq!(failed(hit), failed(unsafe { bpa_query(b, &at_b, a, &at_a, margin) }));
        match self.draw.below(3) {
            0 => {
                let (limit, flags) = (self.length(), u32::from(self.draw.byte() / 127));
                let mut out = bpa_contact { distance: 1.0, ..bpa_contact::default() };
                let status = unsafe { bpa_distance(a, &at_a, b, &at_b, limit, flags, &mut out) };
                check_distance(status, &out);
                let is_near = out.distance + tolerance([(a, at_a), (b, at_b)]) < margin;
                assert!(hit != BPA_CLEAR || status < 0 || !is_near, "clear at {margin}: {out:?}");
            }
            1 => {
                let (_, found) = visited(|visit, list| unsafe {
                    bpa_contacts(a, &at_a, b, &at_b, margin, visit, list)
                });
                found.iter().for_each(check_contact);
            }
            _ => {
                let (to_a, to_b, tolerance) = (self.pose(), self.pose(), self.margin());
                let mut time = f64::NAN;
                let status = unsafe {
                    bpa_sweep(a, &at_a, &to_a, b, &at_b, &to_b, margin, tolerance, &mut time)
                };
                check_sweep(status, time, hit);
            }
        }
    }
}
