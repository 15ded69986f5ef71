//! Sequences of C calls with hostile numbers. None may panic, give a NaN, contradict another, or
//! fail without a message and the outputs that the header promises.

use super::draw::Draw;
use bpa::ffi::*;
use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

const MAX_CALLS: usize = 40;
/// Ids are drawn from below this, so that some are unknown.
const IDS: u32 = 16;
const BOX_FACES: [u32; 36] = [
    0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3,
    5, 3, 7, 5,
];

pub fn run(bytes: &[u8]) {
    let mut caller = Caller { draw: Draw(bytes), trees: Vec::new(), scene: null_mut() };
    unsafe {
        assert_eq!(bpa_scene_new(&mut caller.scene), BPA_OK);
        for _ in 0..MAX_CALLS {
            match caller.draw.below(8) {
                _ if caller.draw.0.is_empty() => break,
                0 | 1 => caller.build(),
                2 | 3 => caller.query_pair(),
                4..7 => caller.change_scene(),
                _ => caller.query_scene(),
            }
        }
        caller.trees.into_iter().for_each(|tree| bpa_free(tree));
        bpa_scene_free(caller.scene);
    }
}

#[track_caller]
fn failed(status: i32) -> bool {
    let message = unsafe { CStr::from_ptr(bpa_last_error()) };
    assert!((BPA_ERROR_LIMIT..=BPA_HIT).contains(&status), "{status}: {message:?}");
    assert!(status >= 0 || !message.is_empty());
    status < 0
}

#[track_caller]
fn check_distance(status: i32, contact: &bpa_contact) {
    let vectors = [contact.point_a, contact.point_b, contact.normal];
    assert!(vectors.as_flattened().iter().all(|value| value.is_finite()), "{contact:?}");
    let fits = match status {
        _ if failed(status) => contact.distance == 0.0,
        BPA_HIT => contact.distance <= 0.0,
        _ => contact.distance > 0.0,
    };
    assert!(fits, "{status}: {contact:?}");
}

#[track_caller]
fn check_sweep(status: i32, time: f64, at_start: i32) {
    assert!((0.0..=1.0).contains(&time), "{time}");
    assert!(failed(status) || at_start != BPA_HIT || (status == BPA_HIT && time == 0.0));
}

/// All zeros for NULL.
fn describe(tree: *const bpa_tree) -> bpa_info {
    let mut info = bpa_info { size: size_of::<bpa_info>() as u32, ..bpa_info::default() };
    assert_eq!(failed(unsafe { bpa_tree_info(tree, &mut info) }), tree.is_null());
    info
}

fn diagonal(tree: *const bpa_tree) -> f64 {
    let info = describe(tree);
    glam::DVec3::from(info.max).distance(info.min.into())
}

unsafe extern "C" fn keep<T: Copy>(list: *mut c_void, item: *const T) -> i32 {
    unsafe { (*list.cast::<Vec<T>>()).push(*item) };
    0
}

struct Caller<'a> {
    draw: Draw<'a>,
    trees: Vec<*mut bpa_tree>,
    scene: *mut bpa_scene,
}

struct State {
    bodies: Vec<u32>,
    poses: Vec<bpa_pose>,
    joints: Vec<u32>,
    values: Vec<f64>,
}

impl State {
    fn view(&self) -> bpa_state {
        bpa_state {
            bodies: self.bodies.as_ptr(),
            poses: self.poses.as_ptr(),
            body_count: self.bodies.len(),
            joints: self.joints.as_ptr(),
            values: self.values.as_ptr(),
            joint_count: self.joints.len(),
        }
    }
}

fn id(draw: &mut Draw) -> u32 {
    match draw.byte() {
        255 => BPA_NONE,
        byte @ 192.. => u32::from(byte) % IDS,
        byte => u32::from(byte) % 6,
    }
}

fn length(draw: &mut Draw) -> f64 {
    let value = draw.hostile();
    if draw.byte() == 255 { value } else { value.abs() }
}

fn pose(draw: &mut Draw) -> bpa_pose {
    draw.pose(Draw::hostile)
}

fn state(draw: &mut Draw, bodies: Vec<u32>, joints: Vec<u32>) -> State {
    let (poses, values) = (draw.list(bodies.len(), pose), draw.list(joints.len(), Draw::hostile));
    State { bodies, poses, joints, values }
}

fn any_state(draw: &mut Draw) -> State {
    let (bodies, joints) = (draw.below(3), draw.below(5) / 2);
    let (bodies, joints) = (draw.list(bodies, id), draw.list(joints, id));
    state(draw, bodies, joints)
}

fn cloud(draw: &mut Draw, points: &[f64]) -> bpa_cloud {
    bpa_cloud {
        points: points.as_ptr().cast(),
        point_count: points.len() / 3,
        point_stride: 0,
        radii: if draw.below(4) == 3 { points.as_ptr() } else { null() },
        radius: length(draw),
        vertex_type: BPA_VERTEX_F64 - draw.below(2) as u32,
        shape: BPA_CLOUD_SPHERES + draw.below(2) as u32,
    }
}

impl Caller<'_> {
    /// Now and then NULL.
    fn tree(&mut self) -> *const bpa_tree {
        let byte = usize::from(self.draw.byte());
        if byte == 255 || self.trees.is_empty() {
            null()
        } else {
            self.trees[byte % self.trees.len()]
        }
    }

    unsafe fn build(&mut self) {
        let members = [self.tree(), self.tree()];
        let (draw, mut out) = (&mut self.draw, std::ptr::dangling_mut());
        let status = unsafe {
            match draw.below(14) {
                0 => bpa_build_sphere(length(draw), &mut out),
                1 => bpa_build_box(length(draw), length(draw), length(draw), &mut out),
                2 => bpa_build_capsule(length(draw), length(draw), &mut out),
                3 => bpa_build_cylinder(length(draw), length(draw), &mut out),
                4 => bpa_build_cone(length(draw), length(draw), &mut out),
                5 => bpa_build_halfspace(&mut out),
                6 => {
                    let poses = draw.list(2, pose);
                    bpa_build_group(members.as_ptr(), poses.as_ptr(), draw.below(3), &mut out)
                }
                7 => {
                    let count = 3 * draw.below(12);
                    let points = draw.list(count, Draw::hostile);
                    bpa_build_cloud(&cloud(draw, &points), &mut out)
                }
                12 => bpa_build_ellipsoid(length(draw), length(draw), length(draw), &mut out),
                13 => {
                    let (heights, floor) = (draw.list(12, length), -length(draw));
                    let (columns, rows, x, y) =
                        (draw.below(5), 2 + draw.below(2), length(draw), length(draw));
                    bpa_build_height_field(heights.as_ptr(), columns, rows, x, y, floor, &mut out)
                }
                kind => {
                    let vertices = draw.list(24, Draw::hostile);
                    let count = 3 * draw.below(40);
                    let indices = match kind {
                        8 => draw.list(count, |draw| u32::from(draw.byte()) * 8 / 255),
                        _ => BOX_FACES.to_vec(),
                    };
                    let mesh = bpa_mesh {
                        vertices: vertices.as_ptr().cast(),
                        vertex_count: 8,
                        vertex_stride: [0, 0, 24, 0, 13][draw.below(5)],
                        indices: indices.as_ptr(),
                        triangle_count: indices.len() / 3,
                        vertex_type: BPA_VERTEX_F64 - u32::from(draw.byte() / 224),
                        flags: u32::from(draw.byte() / 127),
                    };
                    match kind {
                        9 => bpa_deform(members[0], &mesh, &mut out),
                        _ => bpa_build(&mesh, &mut out),
                    }
                }
            }
        };
        assert_eq!(failed(status), out.is_null());
        if out.is_null() {
            return;
        }
        let info = describe(out);
        assert!((0..3).all(|axis| info.min[axis] <= info.max[axis]), "{info:?}");
        self.trees.push(out);
        // Groups of groups double in size, and scenes must outlive the handles they were given.
        if info.parts > 64 || self.trees.len() > 6 {
            unsafe {
                bpa_free(self.trees.remove(if info.parts > 64 { self.trees.len() - 1 } else { 0 }))
            };
        }
    }

    unsafe fn query_pair(&mut self) {
        let (a, b, draw) = (self.tree(), self.tree(), &mut self.draw);
        let (at_a, at_b, margin) = (pose(draw), pose(draw), length(draw));
        let reach = [(a, at_a), (b, at_b)].map(|(tree, pose)| {
            let info = describe(tree);
            let coordinates = [info.min, info.max, pose.position].concat();
            coordinates.iter().filter(|it| it.is_finite()).map(|it| it.abs()).sum::<f64>()
        });
        let reach = reach[0] + reach[1];
        unsafe {
            let hit = bpa_query(a, &at_a, b, &at_b, margin);
            assert_eq!(failed(hit), failed(bpa_query(b, &at_b, a, &at_a, margin)));
            match draw.below(4) {
                3 => {
                    let (direction, limit) = (pose(draw).position, length(draw));
                    let (ray, mut first) = (
                        bpa_ray { origin: at_b.position, direction, limit },
                        bpa_ray_hit::default(),
                    );
                    let status = bpa_cast_rays(a, &at_a, &ray, 1, &mut first);
                    assert_eq!(status == BPA_CLEAR, first.distance == f64::INFINITY, "{first:?}");
                    let length = glam::DVec3::from(first.normal).length();
                    let is_sound =
                        (0.0..=limit).contains(&first.distance) && (length - 1.0).abs() < 1e-6;
                    assert!(
                        failed(status) || status == BPA_CLEAR || is_sound,
                        "{ray:?}: {first:?}"
                    );
                }
                0 => {
                    let (limit, flags) = (length(draw), u32::from(draw.byte() / 127));
                    let mut contact = bpa_contact { distance: 1.0, ..bpa_contact::default() };
                    let status = bpa_distance(a, &at_a, b, &at_b, limit, flags, &mut contact);
                    check_distance(status, &contact);
                    let tolerance = || 1e-6 * diagonal(a).min(diagonal(b)) + 1e-13 * reach;
                    let is_near = status >= 0 && contact.distance + tolerance() < margin;
                    assert!(hit != BPA_CLEAR || !is_near, "clear at {margin}, yet {contact:?}");
                }
                1 => {
                    let mut found = Vec::<bpa_contact>::new();
                    let list = (&raw mut found).cast();
                    let status = bpa_contacts(a, &at_a, b, &at_b, margin, Some(keep), list);
                    assert!(failed(status) || (status == BPA_HIT) != found.is_empty());
                    for contact in &found {
                        check_distance(i32::from(contact.distance <= 0.0), contact);
                    }
                }
                _ => {
                    let (to_a, to_b, tolerance) = (pose(draw), pose(draw), length(draw));
                    let mut time = f64::NAN;
                    let status =
                        bpa_sweep(a, &at_a, &to_a, b, &at_b, &to_b, margin, tolerance, &mut time);
                    check_sweep(status, time, hit);
                }
            }
        }
    }

    fn bodies(&self) -> Vec<(i32, *const bpa_tree, bpa_pose)> {
        let body = |id| {
            let (mut tree, mut pose) = (null(), bpa_pose::default());
            let status =
                unsafe { bpa_scene_body(self.scene, null(), id, null_mut(), &mut tree, &mut pose) };
            assert!(pose.position.iter().chain(&pose.orientation).all(|value| value.is_finite()));
            (status, tree, pose)
        };
        (0..IDS).map(body).collect()
    }

    unsafe fn change_scene(&mut self) {
        let (before, tree, scene, draw) = (self.bodies(), self.tree(), self.scene, &mut self.draw);
        let name = CString::new(draw.byte().to_string()).unwrap();
        let status = unsafe {
            match draw.below(10) {
                0..3 => bpa_scene_add(scene, name.as_ptr(), tree, &pose(draw), null_mut()),
                3 => bpa_scene_remove(scene, id(draw)),
                4 => bpa_scene_attach(scene, id(draw), id(draw)),
                5 => bpa_scene_pad(scene, id(draw), length(draw)),
                6 => bpa_scene_allow(scene, id(draw), id(draw), draw.below(2) == 0),
                7 => bpa_scene_move(scene, &any_state(draw).view()),
                8 => {
                    let urdf = arm(draw);
                    let source = bpa_robot_source {
                        size: size_of::<bpa_robot_source>() as u32,
                        urdf: urdf.as_ptr(),
                        srdf: c"<robot/>".as_ptr(),
                        prefix: name.as_ptr(),
                        ..bpa_robot_source::default()
                    };
                    bpa_robot_add(scene, &source, &pose(draw), null_mut())
                }
                _ => {
                    assert_eq!(bpa_scene_clone(scene, &mut self.scene), BPA_OK);
                    bpa_scene_free(scene);
                    return assert_eq!(self.bodies(), before);
                }
            }
        };
        assert!(!failed(status) || self.bodies() == before);
    }

    unsafe fn query_scene(&mut self) {
        let (tree, scene, draw) = (self.tree(), self.scene, &mut self.draw);
        let from = any_state(draw);
        let guest = bpa_guest { tree, offset: pose(draw), parent: id(draw), flags: 0 };
        let options = bpa_options {
            size: size_of::<bpa_options>() as u32,
            flags: u32::from(draw.byte() / 31),
            margin: length(draw),
            self_margin: length(draw),
            guests: &guest,
            guest_count: draw.below(2),
            ..bpa_options::default()
        };
        let (start, mut pair) = (from.view(), bpa_pair::default());
        unsafe {
            let hit = bpa_scene_query(scene, &start, &options, &mut pair);
            failed(hit);
            match draw.below(5) {
                4 => check_gradients(draw, scene, &start, &options),
                0 => {
                    let status =
                        bpa_scene_distance(scene, &start, &options, length(draw), &mut pair);
                    check_distance(status, &pair.contact);
                }
                1 => {
                    let mut found = Vec::<bpa_pair>::new();
                    let list = (&raw mut found).cast();
                    let status = bpa_scene_pairs(scene, &start, &options, Some(keep), list);
                    assert!(failed(status) || (status == BPA_HIT) != found.is_empty());
                    for bpa_pair { contact, .. } in &found {
                        check_distance(i32::from(contact.distance <= 0.0), contact);
                    }
                }
                2 => {
                    let to = state(draw, from.bodies.clone(), from.joints.clone());
                    let (end, tolerance, mut time) = (to.view(), length(draw), f64::NAN);
                    let status = bpa_scene_sweep(
                        scene, &start, &end, &options, tolerance, &mut time, &mut pair,
                    );
                    check_sweep(status, time, hit);
                }
                _ => {
                    let (points, mut touched) = (draw.list(9, Draw::hostile), [false; 3]);
                    let (cloud, at, flags) =
                        (cloud(draw, &points), pose(draw), touched.as_mut_ptr());
                    let status =
                        bpa_scene_mask_cloud(scene, &start, &cloud, &at, length(draw), flags);
                    assert!(failed(status) || (status == BPA_HIT) == touched.contains(&true));
                }
            }
        }
    }
}

unsafe fn check_gradients(
    draw: &mut Draw,
    scene: *const bpa_scene,
    state: &bpa_state,
    options: &bpa_options,
) {
    let (per_pair, room, mut count) = (draw.below(10), 8 * draw.below(9), usize::MAX);
    let length = state.joint_count + 6 * state.body_count;
    let (mut pairs, mut rows) = (vec![bpa_pair::default(); room], vec![f64::NAN; room * length]);
    let (pairs_at, rows_at) = (pairs.as_mut_ptr(), rows.as_mut_ptr());
    let status = unsafe {
        bpa_scene_gradients(
            scene,
            state,
            options,
            per_pair as u32,
            pairs_at,
            rows_at,
            room,
            &mut count,
        )
    };
    if failed(status) {
        return assert!(count == 0 || status == BPA_ERROR_LIMIT && count > room);
    }
    assert_eq!(status == BPA_HIT, count > 0);
    assert!(rows[..count * length].iter().all(|number| number.is_finite()));
    for of_pair in pairs[..count].chunk_by(|a, b| (a.body_a, a.body_b) == (b.body_a, b.body_b)) {
        assert!(of_pair.len() <= per_pair);
        for bpa_pair { contact, .. } in of_pair {
            check_distance(i32::from(contact.distance <= 0.0), contact);
            assert!(contact.distance >= of_pair[0].contact.distance);
        }
    }
}

/// Three boxes on two joints, of which the second may mimic the first.
fn arm(draw: &mut Draw) -> CString {
    let triple = |draw: &mut Draw, number: fn(&mut Draw) -> f64| {
        format!("{:e} {:e} {:e}", number(draw), number(draw), number(draw))
    };
    let mut urdf = String::from("<robot>");
    for link in 0..3 {
        let size = triple(draw, length);
        let shape = format!("<geometry><box size='{size}'/></geometry>");
        urdf += &format!("<link name='{link}'><collision>{shape}</collision></link>");
    }
    for child in 1..3 {
        let (kind, parent) = (["revolute", "prismatic", "fixed"][draw.below(3)], draw.below(child));
        let [xyz, axis] = [(); 2].map(|()| triple(draw, |draw| draw.hostile()));
        let (source, multiplier) = (draw.below(child), draw.hostile());
        urdf += &format!(
            "<joint name='{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>\
             <origin xyz='{xyz}'/><axis xyz='{axis}'/>\
             <mimic joint='{source}' multiplier='{multiplier:e}'/></joint>"
        );
    }
    CString::new(urdf + "</robot>").unwrap()
}
