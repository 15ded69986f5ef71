//! Normals have unit length, even where they come from vectors whose squares are subnormal.

use glam::{DVec3, dvec3};

use crate::library::*;
use crate::meshes::*;
use crate::rays::{cast, ray};

/// The square of each keeps few digits or none.
const SPECKS: [f64; 3] = [1e-160, 2.7e-162, 1e-200];

#[test]
fn bodies_that_all_but_share_a_centre_have_unit_normals() {
    let trees = Tree::of_every_kind();
    for (a, b) in trees.iter().flat_map(|a| trees.iter().map(move |b| (a, b))) {
        for speck in SPECKS {
            assert_unit_normals(a.at(ORIGIN), b.at(at(speck, 0.0, 0.0)));
        }
    }
}

#[test]
fn a_sliver_has_a_unit_normal() {
    for speck in SPECKS {
        let squeeze = |corner| corner * dvec3(1.0, speck, 1.0);
        let sliver = Tree::mesh(&mapped(&square(1.0, DVec3::Z, 1), squeeze));
        let hit = cast(sliver.at(ORIGIN), ray(DVec3::Z, DVec3::NEG_Z));
        assert_eq!((hit.distance, hit.normal), (1.0, [0.0, 0.0, 1.0]));
        assert_unit_normals(sliver.at(ORIGIN), Tree::sphere(0.1).at(ORIGIN));
    }
}

fn assert_unit_normals(a: Posed, b: Posed) {
    for contact in
        [0, BPA_SIGNED].map(|flags| a.nearest(b, flags)).iter().chain(&a.contacts(b, 0.0))
    {
        assert_near(DVec3::from(contact.normal).length(), 1.0, 1e-9);
    }
}
