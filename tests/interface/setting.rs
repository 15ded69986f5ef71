//! Restates a case at other sizes, in both orders, under a common rotation and far from the origin.
//! Lengths go in, and come back, in the case's own frame and units.

use glam::{DQuat, DVec3, dvec3};

use crate::library::*;
use crate::meshes::{Triangle, mapped};

/// The header's tolerance, for bodies a few units across.
pub const TOLERANCE: f64 = 4e-6;

#[derive(Debug)]
pub struct Setting {
    pub scale: f64,
    turn: DQuat,
    origin: DVec3,
    swapped: bool,
}

/// A failing test's output ends with the setting that failed.
pub fn in_every_setting(case: impl Fn(&Setting)) {
    for scale in [1.0, 1e-3, 750.0] {
        for turn in [DQuat::IDENTITY, DQuat::from_scaled_axis(dvec3(0.3, -1.1, 0.7))] {
            for origin in [DVec3::ZERO, dvec3(1e5, -3e5, 2e4) * scale] {
                for swapped in [false, true] {
                    let setting = Setting { scale, turn, origin, swapped };
                    println!("{setting:?}");
                    case(&setting);
                }
            }
        }
    }
}

impl Setting {
    pub fn mesh(&self, triangles: &[Triangle]) -> Tree {
        Tree::mesh(&mapped(triangles, |vertex| vertex * self.scale))
    }

    pub fn surface(&self, triangles: &[Triangle]) -> Tree {
        let scaled = mapped(triangles, |vertex| vertex * self.scale);
        Tree::new(&bpa_mesh { flags: BPA_MESH_SURFACE, ..soup(&scaled) })
    }

    pub fn sphere(&self, radius: f64) -> Tree {
        Tree::sphere(radius * self.scale)
    }

    pub fn cloud(&self, points: &[DVec3], radius: f64, shape: u32) -> Tree {
        let scaled: Vec<_> = points.iter().map(|point| point * self.scale).collect();
        Tree::cloud(&cloud(&scaled, radius * self.scale, shape))
    }

    pub fn pose(&self, own: bpa_pose) -> bpa_pose {
        let position = self.origin + self.turn * DVec3::from(own.position) * self.scale;
        pose(position, self.turn * DQuat::from_array(own.orientation))
    }

    fn ordered<T>(&self, a: T, b: T) -> [T; 2] {
        if self.swapped { [b, a] } else { [a, b] }
    }

    fn pair<'a>(&self, a: Posed<'a>, b: Posed<'a>) -> [Posed<'a>; 2] {
        self.ordered(a, b).map(|Posed(tree, own)| Posed(tree, self.pose(own)))
    }

    fn restored(&self, contact: bpa_contact) -> bpa_contact {
        let back =
            |point| (self.turn.inverse() * (DVec3::from(point) - self.origin) / self.scale).into();
        let [point_a, point_b] = self.ordered(contact.point_a, contact.point_b).map(back);
        let [part_a, part_b] = self.ordered(contact.part_a, contact.part_b);
        let [shape_a, shape_b] = self.ordered(contact.shape_a, contact.shape_b);
        let normal = self.turn.inverse() * DVec3::from(contact.normal);
        let normal = if self.swapped { -normal } else { normal }.into();
        let distance = contact.distance / self.scale;
        bpa_contact { distance, point_a, point_b, normal, shape_a, shape_b, part_a, part_b }
    }

    /// A scene of the two bodies, and their ids in the order given.
    pub fn scene(&self, a: Posed, b: Posed) -> (Scene, [u32; 2]) {
        let (scene, ids) = Scene::of(&self.pair(a, b));
        (scene, self.ordered(ids[0], ids[1]))
    }

    /// The answer of every call that gives a yes or a no. They must agree.
    #[track_caller]
    pub fn hits(&self, a: Posed, b: Posed, margin: f64) -> bool {
        let (scene, _) = self.scene(a, b);
        let ([a, b], margin) = (self.pair(a, b), margin * self.scale);
        let hit = a.hits(b, margin);
        assert_eq!(hit, !a.contacts(b, margin).is_empty(), "bpa_contacts");
        assert_eq!(hit, a.nearest(b, 0).distance <= margin, "bpa_distance");
        assert_eq!(hit, scene.hits(&zeroed(), &bpa_options { margin, ..options() }), "the scene");
        if margin == 0.0 {
            assert_eq!(a.sweep(a.1, b, b.1, 0.0), hit.then_some(0.0), "a sweep at rest");
        }
        hit
    }

    #[track_caller]
    pub fn nearest(&self, a: Posed, b: Posed, flags: u32) -> bpa_contact {
        let [a, b] = self.pair(a, b);
        self.restored(a.nearest(b, flags))
    }

    #[track_caller]
    pub fn assert_apart(&self, a: Posed, b: Posed, distance: f64) -> bpa_contact {
        assert!(!self.hits(a, b, 0.0), "a false hit");
        assert!(self.hits(a, b, distance + 1e-8) && !self.hits(a, b, distance - TOLERANCE));
        let nearest = self.nearest(a, b, 0);
        assert_near(nearest.distance, distance, TOLERANCE);
        nearest
    }

    pub fn contacts(&self, a: Posed, b: Posed) -> Vec<bpa_contact> {
        let [a, b] = self.pair(a, b);
        a.contacts(b, 0.0).into_iter().map(|contact| self.restored(contact)).collect()
    }

    /// Checks the time of first contact, by the pair call and by the scene call.
    #[track_caller]
    pub fn assert_meet(&self, a: Posed, to_a: bpa_pose, b: Posed, to_b: bpa_pose, time: f64) {
        let (scene, ids) = self.scene(a, b);
        let (from, to) =
            ([a.1, b.1].map(|own| self.pose(own)), [to_a, to_b].map(|own| self.pose(own)));
        let ([a, b], [to_a, to_b]) = (self.pair(a, b), self.ordered(to[0], to[1]));
        for (tolerance, early) in [(0.0, 1e-3), (1e-5 * self.scale, 2e-5)] {
            let by_scene = scene.sweep(&state(&ids, &from), &state(&ids, &to), tolerance);
            for found in [a.sweep(to_a, b, to_b, tolerance), by_scene] {
                let found = found.expect("a missed hit");
                assert!((time - early..=time + 1e-9).contains(&found), "{found} for {time}");
            }
        }
    }
}

#[track_caller]
pub fn assert_point(point: [f64; 3], wanted: [f64; 3]) {
    assert!(
        DVec3::from(point).abs_diff_eq(wanted.into(), TOLERANCE),
        "{point:?} is not {wanted:?}"
    );
}
