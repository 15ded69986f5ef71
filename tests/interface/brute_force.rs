//! The C++ harness's brute force, which `build.rs` compiles.

use glam::DVec3;

use crate::library::bpa_pose;
use crate::meshes::Triangle;

/// As `reference::Kind` numbers them.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
#[allow(dead_code, reason = "only the fuzz target has primitives")]
pub enum Kind {
    Mesh = 0,
    Box = 2,
    Cylinder = 4,
    Cone = 5,
    HalfSpace = 6,
    Ellipsoid = 7,
}

#[derive(Clone)]
pub struct Shape {
    pub kind: Kind,
    /// Of a primitive's box.
    pub half: DVec3,
    pub triangles: Vec<Triangle>,
    pub is_solid: bool,
}

#[repr(C)]
struct ReferenceBody(*const Triangle, usize, bool, Kind, [f64; 3], bpa_pose);

unsafe extern "C" {
    fn reference_distance(a: &ReferenceBody, b: &ReferenceBody) -> f64;
}

impl Shape {
    pub fn mesh(triangles: Vec<Triangle>, is_solid: bool) -> Self {
        Self { kind: Kind::Mesh, half: DVec3::ZERO, triangles, is_solid }
    }
}

pub fn distance(posed: [(&Shape, bpa_pose); 2]) -> f64 {
    let [a, b] = posed.map(|(Shape { kind, half, triangles, is_solid }, pose)| {
        ReferenceBody(triangles.as_ptr(), triangles.len(), *is_solid, *kind, half.to_array(), pose)
    });
    unsafe { reference_distance(&a, &b) }
}
