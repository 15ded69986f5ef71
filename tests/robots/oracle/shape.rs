//! Trees with their bounds, and random ones of every kind.

use super::draw::Draw;
use crate::library::*;
use crate::meshes::*;
use glam::{DVec3, dvec3};

/// A tree that a scene or a guest keeps alive, and its box.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub tree: *const bpa_tree,
    pub centre: DVec3,
    /// Infinite for a half-space.
    pub half: DVec3,
    pub radius: f64,
    pub is_one_part: bool,
}

impl Shape {
    pub fn of(tree: *const bpa_tree) -> Self {
        let mut info = bpa_info { size: size_of::<bpa_info>() as u32, ..zeroed() };
        checked(unsafe { bpa_tree_info(tree, &mut info) });
        let [min, max] = [info.min, info.max].map(DVec3::from);
        let centre = if min.is_finite() { min.midpoint(max) } else { DVec3::ZERO };
        Self {
            tree,
            centre,
            half: (max - min) / 2.0,
            radius: min.distance(max) / 2.0,
            is_one_part: info.parts == 1,
        }
    }

    pub fn is_finite(&self) -> bool {
        self.half.is_finite()
    }
}

/// About 1 across: convex, concave, open, holed, hollow or in pieces.
pub fn any_mesh(draw: &mut Draw) -> Vec<Triangle> {
    let triangles = match draw.below(9) {
        0 => cube(1.0),
        1 => moved(&tetrahedron(), DVec3::splat(-0.3)),
        2 => torus(0.35, draw.uniform(0.02, 0.15), draw.pick(&[8, 12, 20])),
        3 => {
            let waves = draw.vector() * 12.0;
            mapped(&ball(0.4, draw.pick(&[4, 9])), |at| at * (1.0 + 0.5 * waves.dot(at).sin()))
        }
        // A cup.
        4 => cube(1.0)[..10].to_vec(),
        5 => mapped(&square(1.0, DVec3::Z, 3), |at| at + DVec3::Z * (at.x * at.x - at.y * at.y)),
        // A solid with a hole in its top, which gets a lid.
        6 => {
            let is_hole = |at: &DVec3| at.z > 0.49 && at.truncate().length() < 0.15;
            let mut triangles = divided_cube(1.0, 5);
            triangles.retain(|corners| !corners.iter().all(is_hole));
            triangles
        }
        7 => [cube(1.0), inside_out(&cube(0.8))].concat(),
        _ => [(); 3].map(|()| moved(&cube(draw.uniform(0.05, 0.4)), draw.vector() * 0.4)).concat(),
    };
    let stretch = dvec3(draw.uniform(0.3, 1.0), draw.uniform(0.3, 1.0), 1.0);
    mapped(&triangles, |at| at * stretch)
}

/// A finite tree about `size` across, at times as thin as a sheet or a wire.
pub fn any_tree(draw: &mut Draw, size: f64) -> Tree {
    if draw.chance(0.9) {
        return any_part(draw, size);
    }
    let trees = [(); 3].map(|()| any_part(draw, size / 2.0));
    Tree::group(&trees.each_ref().map(|tree| (tree, draw.frame(size / 3.0).pose())))
}

fn any_part(draw: &mut Draw, size: f64) -> Tree {
    let mut side = || size * if draw.chance(0.2) { 1e-4 } else { draw.uniform(0.2, 1.0) };
    let [x, y] = [side(), side()];
    match draw.below(11) {
        0 => Tree::sphere(size / 2.0),
        1 | 2 => Tree::built(|out| unsafe { bpa_build_box(x, y, size, out) }),
        3 => Tree::built(|out| unsafe { bpa_build_capsule(x / 2.0, y, out) }),
        4 => Tree::built(|out| unsafe { bpa_build_cylinder(x / 2.0, y, out) }),
        5 => Tree::built(|out| unsafe { bpa_build_cone(x / 2.0, size, out) }),
        6 | 7 => {
            let triangles = mapped(&any_mesh(draw), |at| at * size);
            let flags = if draw.chance(0.3) { BPA_MESH_SURFACE } else { 0 };
            Tree::new(&bpa_mesh { flags, ..soup(&triangles) })
        }
        8 => Tree::ellipsoid(dvec3(x, y, size) / 2.0),
        9 => {
            let heights = [(); 30].map(|()| draw.uniform(-0.2, 0.2) * size);
            Tree::height_field(&heights, 6, [x / 5.0, y / 4.0], -0.3 * size)
        }
        _ => {
            let count = draw.log_uniform(1.0, 2000.0) as usize;
            let points: Vec<_> =
                (0..count).map(|_| draw.vector() * dvec3(x, y, size) / 2.0).collect();
            let radius = size * draw.pick(&[0.0, 1e-4, 0.01, 0.05]);
            Tree::cloud(&cloud(&points, radius, draw.pick(&[BPA_CLOUD_SPHERES, BPA_CLOUD_CUBES])))
        }
    }
}
