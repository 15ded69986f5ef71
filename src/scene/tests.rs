//! Pins which stage decides, and that no ordinary option or scene hands the work to a later one.

use super::kept::Room;
use super::work::{COUNTS, Stage};
use super::{Filter, Scene, State};
use crate::convex::{Form, Primitive};
use crate::math::Pose;
use crate::motion::PosePath;
use crate::query::Sweep;
use crate::robot::{Description, Joint, JointKind, Link, Reason, Rule};
use crate::shape::Tree;
use crate::with_simd;
use glam::{DQuat, DVec3};
use std::sync::Arc;

const HALF_HEIGHT: f64 = 0.04;
const SWING: [[f64; 3]; 2] = [[-0.4, 0.05, -0.05], [0.5, 0.1, -0.1]];

fn solid(form: Form, half: DVec3) -> Arc<Tree> {
    Arc::new(Tree::primitive(Primitive { form, half, radius: 0.0 }))
}

/// Three plates that turn about z. The middle one is small, so the balls of the other two overlap.
fn arm(base: DVec3) -> (Scene, [u32; 3]) {
    let mut links = Vec::new();
    for (index, (offset, half_side)) in
        [(0.0, 0.0), (0.0, 0.1), (0.14, 0.02), (0.14, 0.1)].into_iter().enumerate()
    {
        let (name, parent) = (index.to_string(), index.checked_sub(1));
        let joint = Joint {
            name: name.clone(),
            kind: JointKind::Revolute,
            axis: DVec3::Z,
            lower: -1.0,
            upper: 1.0,
            mimic: None,
        };
        let half = DVec3::new(half_side, half_side, HALF_HEIGHT);
        links.push(Link {
            name,
            tree: parent.map(|_| solid(Form::Box, half)),
            parent,
            origin: Pose::at(DVec3::X * offset),
            joint: parent.map(|_| joint),
            is_floating: false,
            is_allowed_by_default: false,
        });
    }
    let rules = [[1, 2], [2, 3]].map(|pair| (pair, Rule::Allowed(Reason::Adjacent))).into();
    let mut scene = Scene::default();
    let root = scene.add_robot(&Description { links, rules }, Pose::at(base)).unwrap();
    (scene, [1, 2, 3].map(|link| root + link))
}

/// The arm, with a wide slab `gap` above it.
fn under_a_slab(base: DVec3, gap: f64) -> (Scene, [u32; 3]) {
    let (mut scene, joints) = arm(base);
    let pose = Pose::at(base + DVec3::Z * (HALF_HEIGHT + gap + 1.0));
    scene.add(None, Some(solid(Form::Box, DVec3::ONE)), pose).unwrap();
    (scene, joints)
}

#[derive(Debug, PartialEq)]
struct Outcome {
    is_hit: bool,
    /// The last stage that did any work.
    stage: Option<Stage>,
}

/// Of a query at the swing's start, and of its sweep.
fn outcomes((scene, joints): &(Scene, [u32; 3]), filter: &Filter) -> [Outcome; 2] {
    let outcome = |is_hit| {
        let counts = COUNTS.take();
        let stages = [
            Stage::ExactSweep,
            Stage::ExactQuery,
            Stage::Plane,
            Stage::Balls,
            Stage::Table,
            Stage::Probe,
        ];
        Outcome { is_hit, stage: stages.into_iter().find(|&stage| counts[stage as usize] > 0) }
    };
    let state =
        |last: usize| State { joints, values: [&SWING[0], &SWING[last]], ..State::default() };
    COUNTS.take();
    [
        outcome(scene.hits(&state(0), filter).unwrap()),
        outcome(scene.sweep(&state(1), filter, &mut Sweep::new(1e-7).unwrap()).unwrap().is_some()),
    ]
}

fn both(is_hit: bool, stage: Stage) -> [Outcome; 2] {
    [(); 2].map(|()| Outcome { is_hit, stage: Some(stage) })
}

#[test]
fn a_table_clears_near_links() {
    assert_eq!(
        outcomes(&under_a_slab(DVec3::ZERO, 1.0), &Filter::default()),
        both(false, Stage::Table)
    );
}

#[test]
fn balls_clear_a_gap() {
    assert_eq!(
        outcomes(&under_a_slab(DVec3::ZERO, 0.06), &Filter::default()),
        both(false, Stage::Balls)
    );
}

#[test]
fn a_probe_finds_a_motion_s_deep_hit() {
    let [state, sweep] = outcomes(&under_a_slab(DVec3::ZERO, -0.02), &Filter::default());
    assert_eq!(state, Outcome { is_hit: true, stage: Some(Stage::Balls) });
    assert_eq!(sweep, Outcome { is_hit: true, stage: Some(Stage::Probe) });
}

#[test]
fn a_glance_finds_it_with_no_listing() {
    let base = DVec3::new(5e5, 5.2e6, 1e3);
    let (mut scene, joints) = under_a_slab(base, -0.02);
    let state = State { joints: &joints, values: [&SWING[0], &SWING[1]], ..State::default() };
    let glance = |scene: &Scene, state: &State| {
        with_simd!(simd => scene.glance(simd, (state, &Filter::default()), &mut Room::new()))
            .is_some()
    };
    assert!(glance(&scene, &state));
    let ends = [0.0, 0.1].map(|shift| (base + DVec3::X * shift, DQuat::from_rotation_z(shift)));
    let (root, pose_paths) = ([joints[0] - 1], [PosePath::new(ends[0], ends[1])]);
    assert!(glance(&scene, &State { bodies: &root, pose_paths: &pose_paths, ..state }));
    // What is wrong with a state is for the listing to say.
    assert!(!glance(&scene, &State { joints: &[joints[0]; 3], ..state }));
    assert!(!glance(&scene, &State { values: [&SWING[0], &[0.0, 0.0, f64::NAN]], ..state }));
    // Only links that move count, and only pairs that are tested.
    let last = State { joints: &joints[2..], values: [&[0.0], &[0.1]], ..state };
    assert!(glance(&scene, &last));
    scene.allow(joints[2], joints[2] + 1, true).unwrap();
    assert!(!glance(&scene, &last) && glance(&scene, &state));
}

#[test]
fn pairs_that_are_left_out_cost_nothing() {
    let arm = under_a_slab(DVec3::ZERO, -0.02);
    let filter = Filter { no_self: true, no_world: true, ..Filter::default() };
    assert_eq!(outcomes(&arm, &filter), [(); 2].map(|()| Outcome { is_hit: false, stage: None }));
}

#[test]
fn a_pair_s_margin_leaves_the_other_pairs_to_their_table() {
    let mut arm = under_a_slab(DVec3::ZERO, 5.0);
    let far =
        arm.0.add(None, Some(solid(Form::Box, DVec3::ONE)), Pose::at(DVec3::X * 9.0)).unwrap();
    arm.0.set_pair_margin([arm.1[2], far], Some(2.0)).unwrap();
    assert_eq!(outcomes(&arm, &Filter::default()), both(false, Stage::Table));

    // The plates are 8 cm apart, so this self margin holds only where their own replaces it.
    let filter = Filter { self_margin: 0.2, ..Filter::default() };
    assert!(outcomes(&arm, &filter).iter().all(|outcome| outcome.is_hit));
    arm.0.set_pair_margin([arm.1[0], arm.1[2]], Some(0.0)).unwrap();
    assert_eq!(outcomes(&arm, &filter), both(false, Stage::Table));
}

#[test]
fn planes_clear_a_near_miss_wherever_the_base_is() {
    for base in [DVec3::ZERO, DVec3::new(5e5, 5.2e6, 1e3)] {
        assert_eq!(
            outcomes(&under_a_slab(base, 0.03), &Filter::default()),
            both(false, Stage::Plane)
        );
    }
}

#[test]
fn the_exact_engine_decides_within_the_rounding() {
    let [state, sweep] = outcomes(&under_a_slab(DVec3::ZERO, 2e-6), &Filter::default());
    assert_eq!(state, Outcome { is_hit: false, stage: Some(Stage::ExactQuery) });
    assert_eq!(sweep, Outcome { is_hit: false, stage: Some(Stage::ExactSweep) });
}

#[test]
fn margins_padding_and_a_floor_keep_the_early_stages() {
    let mut arm = under_a_slab(DVec3::ZERO, 0.07);
    arm.0.pad(arm.1[2], 0.005).unwrap();
    arm.0.add(None, Some(solid(Form::HalfSpace, DVec3::ZERO)), Pose::at(DVec3::NEG_Z)).unwrap();
    let filter = Filter { margin: 0.005, self_margin: 0.001, ..Filter::default() };
    assert_eq!(outcomes(&arm, &filter), both(false, Stage::Balls));
    assert_eq!(outcomes(&arm, &Filter { no_world: true, ..filter }), both(false, Stage::Table));
}

#[test]
fn a_group_of_many_members_asks_the_exact_engine_a_few_times() {
    // The pieces know a cone by its cylinder, which reaches into the last plate from below and beside.
    let cone = solid(Form::Cone, DVec3::new(0.1, 0.1, 0.01));
    let place = |step| DVec3::new(0.3 + 1e-4 * f64::from(step), 0.17, -HALF_HEIGHT - 0.008);
    let members: Vec<_> = (0..300).map(|step| (cone.clone(), Pose::at(place(step)))).collect();
    let (mut scene, joints) = arm(DVec3::ZERO);
    scene.add(None, Some(Arc::new(Tree::group(&members).unwrap())), Pose::IDENTITY).unwrap();
    let values = [[0.0; 3], [1e-2, 0.0, 0.0]];
    let state = State { joints: &joints, values: [&values[0], &values[1]], ..State::default() };
    COUNTS.take();
    assert_eq!(scene.hits(&state, &Filter::default()), Ok(false));
    assert_eq!(COUNTS.take()[Stage::ExactQuery as usize], 1);
    let stop = scene.sweep(&state, &Filter::default(), &mut Sweep::new(1e-7).unwrap());
    let counts = COUNTS.take();
    assert!(stop.unwrap().is_none());
    assert!(
        (1..=100)
            .contains(&(counts[Stage::ExactQuery as usize] + counts[Stage::ExactSweep as usize])),
        "{counts:?}"
    );
}
