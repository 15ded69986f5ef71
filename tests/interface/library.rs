//! Owning handles and calls that expect success.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

pub use bpa::ffi::*;
use glam::{DQuat, DVec3};

use crate::meshes::Triangle;

pub const ORIGIN: bpa_pose = at(0.0, 0.0, 0.0);
pub const UNLIMITED: f64 = f64::INFINITY;

pub const fn at(x: f64, y: f64, z: f64) -> bpa_pose {
    bpa_pose { position: [x, y, z], orientation: [0.0, 0.0, 0.0, 1.0] }
}

pub fn pose(position: DVec3, rotation: DQuat) -> bpa_pose {
    bpa_pose { position: position.into(), orientation: rotation.into() }
}

pub fn random_pose(random: &mut fastrand::Rng, reach: f64) -> bpa_pose {
    let mut signed = || 2.0 * random.f64() - 1.0;
    let position = DVec3::new(signed(), signed(), signed()) * reach;
    pose(position, DQuat::from_xyzw(signed(), signed(), signed(), signed()).normalize())
}

pub fn last_error() -> String {
    unsafe { CStr::from_ptr(bpa_last_error()) }.to_string_lossy().into_owned()
}

/// Whether the status is a hit. It must not be an error.
#[track_caller]
pub fn checked(status: i32) -> bool {
    assert!(status == BPA_CLEAR || status == BPA_HIT, "error {status}: {}", last_error());
    status == BPA_HIT
}

/// One of the interface's structs, as C's `= {0}` makes it.
pub fn zeroed<T>() -> T {
    unsafe { std::mem::zeroed() }
}

pub fn soup(triangles: &[Triangle]) -> bpa_mesh {
    bpa_mesh {
        vertices: triangles.as_ptr().cast(),
        vertex_count: 3 * triangles.len(),
        triangle_count: triangles.len(),
        vertex_type: BPA_VERTEX_F64,
        ..zeroed()
    }
}

pub fn cloud(points: &[DVec3], radius: f64, shape: u32) -> bpa_cloud {
    bpa_cloud {
        points: points.as_ptr().cast(),
        point_count: points.len(),
        radius,
        vertex_type: BPA_VERTEX_F64,
        shape,
        ..zeroed()
    }
}

pub fn state(bodies: &[u32], poses: &[bpa_pose]) -> bpa_state {
    assert_eq!(bodies.len(), poses.len());
    bpa_state {
        bodies: bodies.as_ptr(),
        poses: poses.as_ptr(),
        body_count: poses.len(),
        ..zeroed()
    }
}

pub fn options() -> bpa_options {
    bpa_options { size: size_of::<bpa_options>() as u32, ..zeroed() }
}

/// A callback whose `user` is a `Vec<T>`.
pub unsafe extern "C" fn collect<T: Copy>(list: *mut c_void, item: *const T) -> i32 {
    unsafe { (*list.cast::<Vec<T>>()).push(*item) };
    0
}

/// A callback that counts its calls in the `usize` at `user`, and returns `STOP`.
pub unsafe extern "C" fn count<T, const STOP: i32>(calls: *mut c_void, _: *const T) -> i32 {
    unsafe { *calls.cast::<usize>() += 1 };
    STOP
}

pub fn user<T>(value: &mut T) -> *mut c_void {
    std::ptr::from_mut(value).cast()
}

pub struct Tree(pub *mut bpa_tree);
unsafe impl Sync for Tree {}

impl Drop for Tree {
    fn drop(&mut self) {
        unsafe { bpa_free(self.0) }
    }
}

impl Tree {
    #[track_caller]
    pub fn built(build: impl FnOnce(*mut *mut bpa_tree) -> i32) -> Self {
        let mut tree = null_mut();
        checked(build(&mut tree));
        Self(tree)
    }

    #[track_caller]
    pub fn new(mesh: &bpa_mesh) -> Self {
        Self::built(|out| unsafe { bpa_build(mesh, out) })
    }

    pub fn mesh(triangles: &[Triangle]) -> Self {
        Self::new(&soup(triangles))
    }

    pub fn sphere(radius: f64) -> Self {
        Self::built(|out| unsafe { bpa_build_sphere(radius, out) })
    }

    pub fn ellipsoid(radii: DVec3) -> Self {
        Self::built(|out| unsafe { bpa_build_ellipsoid(radii.x, radii.y, radii.z, out) })
    }

    pub fn height_field(heights: &[f64], columns: usize, [x, y]: [f64; 2], floor: f64) -> Self {
        let rows = heights.len() / columns;
        Self::built(|out| unsafe {
            bpa_build_height_field(heights.as_ptr(), columns, rows, x, y, floor, out)
        })
    }

    pub fn halfspace() -> Self {
        Self::built(|out| unsafe { bpa_build_halfspace(out) })
    }

    pub fn cloud(cloud: &bpa_cloud) -> Self {
        Self::built(|out| unsafe { bpa_build_cloud(cloud, out) })
    }

    pub fn group(members: &[(&Tree, bpa_pose)]) -> Self {
        let (trees, poses): (Vec<_>, Vec<_>) =
            members.iter().map(|(tree, pose)| (tree.0.cast_const(), *pose)).unzip();
        Self::built(|out| unsafe {
            bpa_build_group(trees.as_ptr(), poses.as_ptr(), poses.len(), out)
        })
    }

    /// One finite tree of each kind, about 1 across.
    pub fn of_every_kind() -> Vec<Self> {
        let ring = crate::meshes::torus(0.4, 0.15, 16);
        let points: Vec<_> = ring.iter().step_by(3).map(|corners| corners[0]).collect();
        let mut trees = vec![
            Self::mesh(&ring),
            Self::mesh(&crate::meshes::cube(0.8)),
            Self::sphere(0.4),
            Self::built(|out| unsafe { bpa_build_box(0.3, 0.6, 0.9, out) }),
            Self::built(|out| unsafe { bpa_build_capsule(0.2, 0.6, out) }),
            Self::built(|out| unsafe { bpa_build_cylinder(0.3, 0.8, out) }),
            Self::built(|out| unsafe { bpa_build_cone(0.4, 0.9, out) }),
            Self::cloud(&cloud(&points, 0.03, BPA_CLOUD_SPHERES)),
            Self::cloud(&cloud(&points, 0.03, BPA_CLOUD_CUBES)),
        ];
        let inner = Self::group(&[(&trees[0], at(0.2, 0.0, 0.0)), (&trees[6], ORIGIN)]);
        trees.push(Self::group(&[(&inner, at(0.0, 0.1, 0.0)), (&trees[8], at(0.0, 0.0, 0.2))]));
        let heights: Vec<_> = (0..42).map(|index| 0.1 * f64::from(index).sin()).collect();
        trees.extend([
            Self::ellipsoid(DVec3::new(0.2, 0.5, 0.3)),
            Self::height_field(&heights, 7, [0.1; 2], -0.3),
        ]);
        trees
    }

    pub fn info(&self) -> bpa_info {
        let mut info = bpa_info { size: size_of::<bpa_info>() as u32, ..zeroed() };
        checked(unsafe { bpa_tree_info(self.0, &mut info) });
        info
    }

    pub fn at(&self, pose: bpa_pose) -> Posed<'_> {
        Posed(self, pose)
    }
}

#[derive(Clone, Copy)]
pub struct Posed<'a>(pub &'a Tree, pub bpa_pose);

impl Posed<'_> {
    #[track_caller]
    pub fn hits(self, other: Self, margin: f64) -> bool {
        checked(unsafe { bpa_query(self.0.0, &self.1, other.0.0, &other.1, margin) })
    }

    #[track_caller]
    pub fn nearest(self, other: Self, flags: u32) -> bpa_contact {
        let mut out = zeroed();
        let status = unsafe {
            bpa_distance(self.0.0, &self.1, other.0.0, &other.1, UNLIMITED, flags, &mut out)
        };
        assert_eq!(checked(status), out.distance <= 0.0);
        out
    }

    #[track_caller]
    pub fn contacts(self, other: Self, margin: f64) -> Vec<bpa_contact> {
        let mut list = Vec::new();
        let status = unsafe {
            bpa_contacts(
                self.0.0,
                &self.1,
                other.0.0,
                &other.1,
                margin,
                Some(collect),
                user(&mut list),
            )
        };
        assert_eq!(checked(status), !list.is_empty());
        list
    }

    /// The time of the first hit, if any. Also checks the answer that has no time.
    #[track_caller]
    pub fn sweep(
        self,
        to: bpa_pose,
        other: Self,
        other_to: bpa_pose,
        tolerance: f64,
    ) -> Option<f64> {
        let run = |time| unsafe {
            bpa_sweep(self.0.0, &self.1, &to, other.0.0, &other.1, &other_to, 0.0, tolerance, time)
        };
        let mut time = f64::NAN;
        let hit = checked(run(&mut time));
        assert_eq!(hit, checked(run(null_mut())));
        hit.then_some(time)
    }
}

pub struct Scene(pub *mut bpa_scene);
unsafe impl Sync for Scene {}

impl Drop for Scene {
    fn drop(&mut self) {
        unsafe { bpa_scene_free(self.0) }
    }
}

impl Scene {
    /// A scene of unnamed bodies, and their ids.
    pub fn of(bodies: &[Posed]) -> (Self, Vec<u32>) {
        let mut scene = Self(null_mut());
        checked(unsafe { bpa_scene_new(&mut scene.0) });
        let add = |body: &Posed| {
            let mut id = BPA_NONE;
            checked(unsafe { bpa_scene_add(scene.0, null(), body.0.0, &body.1, &mut id) });
            id
        };
        let ids = bodies.iter().map(add).collect();
        (scene, ids)
    }

    #[track_caller]
    pub fn hits(&self, state: &bpa_state, options: &bpa_options) -> bool {
        checked(unsafe { bpa_scene_query(self.0, state, options, null_mut()) })
    }

    #[track_caller]
    pub fn nearest(&self, state: &bpa_state, options: &bpa_options) -> bpa_pair {
        let mut out = zeroed();
        checked(unsafe { bpa_scene_distance(self.0, state, options, UNLIMITED, &mut out) });
        out
    }

    /// The time of the first hit, if any.
    #[track_caller]
    pub fn sweep(&self, from: &bpa_state, to: &bpa_state, tolerance: f64) -> Option<f64> {
        let mut time = f64::NAN;
        let status =
            unsafe { bpa_scene_sweep(self.0, from, to, null(), tolerance, &mut time, null_mut()) };
        checked(status).then_some(time)
    }
}

#[track_caller]
pub fn assert_near(value: f64, wanted: f64, tolerance: f64) {
    assert!((value - wanted).abs() <= tolerance, "{value} is not within {tolerance} of {wanted}");
}
