//! Rays against a tree and against a scene.

use super::Caller;
use super::checks::{SLACK, failed, signed_distance};
use bpa::ffi::*;
use glam::DVec3;

type Posed = (*const bpa_tree, bpa_pose);

impl Caller<'_> {
    pub fn cast_rays(&mut self) {
        let count = self.draw.below(4);
        let rays = self.list(count, |caller| bpa_ray {
            origin: caller.vector(),
            direction: caller.vector(),
            limit: if caller.once_in(2) { f64::INFINITY } else { caller.length() },
        });
        let mut hits = vec![bpa_ray_hit { distance: f64::NAN, ..bpa_ray_hit::default() }; count];
        let (status, targets) = match self.once_in(2) {
            true => self.cast_in_scene(&rays, &mut hits),
            false => {
                let (tree, pose, room) = (self.tree(), self.pose(), hits.as_mut_ptr());
                let status = unsafe { bpa_cast_rays(tree, &pose, rays.as_ptr(), count, room) };
                (status, Some(vec![(tree, pose)]))
            }
        };
        if failed(status) {
            return assert!(hits.iter().all(|hit| hit.distance == 0.0));
        }
        assert_eq!(status == BPA_CLEAR, hits.iter().all(|hit| hit.distance == f64::INFINITY));
        for (ray, hit) in rays.iter().zip(&hits) {
            let is_sound = (0.0..=ray.limit).contains(&hit.distance)
                && (DVec3::from(hit.normal).length() - 1.0).abs() < 1e-6;
            assert!(is_sound || hit.distance == f64::INFINITY, "{ray:?}: {hit:?}");
            if let Some(targets) = targets.as_ref().filter(|_| self.is_tame) {
                check_first_hit(ray, hit, targets);
            }
        }
    }

    /// Also gives the bodies, unless the options add some or leave some out.
    fn cast_in_scene(
        &mut self,
        rays: &[bpa_ray],
        hits: &mut [bpa_ray_hit],
    ) -> (i32, Option<Vec<Posed>>) {
        let (state, options) = (self.state(), self.options());
        let (view, raw, room) = (state.view(), &options.raw, hits.as_mut_ptr());
        let status =
            unsafe { bpa_scene_cast_rays(self.scene, &view, raw, rays.as_ptr(), rays.len(), room) };
        let bodies = self.bodies(&state).filter(|_| raw.flags == 0 && options.guests.is_empty());
        let posed = |body: &bpa_body| (!body.tree.is_null()).then_some((body.tree, body.pose));
        (status, bodies.map(|bodies| bodies.iter().filter_map(posed).collect()))
    }
}

/// The hit lies on some body, and the way to it passes through none.
fn check_first_hit(ray: &bpa_ray, hit: &bpa_ray_hit, targets: &[Posed]) {
    /// Tame bodies lie within this of the origin, but for half-spaces.
    const REACH: f64 = 30.0;
    let gap_at = |along: f64| {
        let point = DVec3::from(ray.origin) + DVec3::from(ray.direction).normalize() * along;
        let gaps = targets.iter().map(|(tree, pose)| signed_distance(*tree, pose, point.into()));
        gaps.fold(f64::INFINITY, f64::min)
    };
    if hit.distance < REACH && hit.flags != BPA_RAY_HOLE {
        assert!(gap_at(hit.distance) < SLACK, "{ray:?}: {hit:?} is on nothing");
    }
    let free = hit.distance.min(ray.limit).min(REACH);
    for along in [0.0, 0.03, 0.1, 0.5, 0.9].map(|share| free * share) {
        assert!(hit.distance == 0.0 || gap_at(along) > -SLACK, "{ray:?}: {hit:?} is past {along}");
    }
}
