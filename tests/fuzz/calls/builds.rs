//! The calls that make trees.

use super::Caller;
use super::arguments::ORIGIN;
use super::checks::{SLACK, describe, failed, signed_distance};
use bpa::ffi::*;

const BOX_FACES: [u32; 36] = [
    0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3,
    5, 3, 7, 5,
];
/// Groups of groups double in size.
const MAX_PARTS: usize = 64;
/// The oldest is freed, as scenes must outlive the handles that they were given.
const MAX_TREES: usize = 6;

impl Caller<'_> {
    pub fn build(&mut self) {
        let mut out = std::ptr::dangling_mut();
        let status = match self.draw.below(14) {
            0..7 => self.build_primitive(&mut out),
            7 => self.build_group(&mut out),
            8 => self.build_cloud(&mut out),
            9 => self.build_field(&mut out),
            10 => self.build_hull(&mut out),
            _ => self.build_mesh(&mut out),
        };
        assert_eq!(failed(status), out.is_null());
        if out.is_null() {
            return;
        }
        let info = describe(out);
        assert!((0..3).all(|axis| info.min[axis] <= info.max[axis]), "{info:?}");
        if info.parts > MAX_PARTS {
            return unsafe { bpa_free(out) };
        }
        self.trees.push(out);
        if self.trees.len() > MAX_TREES {
            unsafe { bpa_free(self.trees.remove(0)) };
        }
    }

    fn build_primitive(&mut self, out: &mut *mut bpa_tree) -> i32 {
        let [x, y, z] = [(); 3].map(|()| self.length() / 2.0);
        unsafe {
            match self.draw.below(13) / 2 {
                0 => bpa_build_sphere(x, out),
                1 => bpa_build_box(x, y, z, out),
                2 => bpa_build_capsule(x, y, out),
                3 => bpa_build_cylinder(x, y, out),
                4 => bpa_build_cone(x, y, out),
                5 => bpa_build_ellipsoid(x, y, z, out),
                _ => bpa_build_halfspace(out),
            }
        }
    }

    fn build_group(&mut self, out: &mut *mut bpa_tree) -> i32 {
        let count = self.draw.below(3);
        let (members, poses) = (self.list(count, Self::tree), self.list(count, Self::pose));
        unsafe { bpa_build_group(members.as_ptr(), poses.as_ptr(), count, out) }
    }

    fn build_cloud(&mut self, out: &mut *mut bpa_tree) -> i32 {
        let count = 3 * self.draw.below(12);
        let coordinates = self.list(count, Self::number);
        unsafe { bpa_build_cloud(&self.cloud(&coordinates), out) }
    }

    fn build_field(&mut self, out: &mut *mut bpa_tree) -> i32 {
        let (columns, rows) = (self.draw.below(5), 2 + self.draw.below(2));
        let heights = self.list(columns * rows, Self::length);
        let [x, y, depth] = [(); 3].map(|()| self.length());
        unsafe { bpa_build_height_field(heights.as_ptr(), columns, rows, x, y, -depth, out) }
    }

    fn build_hull(&mut self, out: &mut *mut bpa_tree) -> i32 {
        let (source, point) = (self.tree(), self.vector());
        let (status, info) = (unsafe { bpa_build_hull(source, out) }, describe(source));
        if self.is_tame && status == BPA_OK && info.triangles == info.parts {
            let [inner, outer] = [source, *out].map(|it| signed_distance(it, &ORIGIN, point));
            assert!(outer <= inner.max(0.0) + SLACK, "{point:?} is {outer} from the hull");
        }
        status
    }

    fn build_mesh(&mut self, out: &mut *mut bpa_tree) -> i32 {
        let (vertices, count) = (self.list(24, Self::number), 3 * self.draw.below(40));
        let indices = match self.once_in(3) {
            true => self.draw.list(count, |draw| u32::from(draw.byte()) * 8 / 255),
            false => BOX_FACES.to_vec(),
        };
        let mesh = bpa_mesh {
            vertices: vertices.as_ptr().cast(),
            vertex_count: 8,
            vertex_stride: if self.is_tame { 0 } else { [0, 0, 24, 0, 13][self.draw.below(5)] },
            indices: indices.as_ptr(),
            triangle_count: indices.len() / 3,
            vertex_type: self.vertex_type(),
            flags: u32::from(self.draw.byte() / 127),
        };
        match self.once_in(4) {
            true => unsafe { bpa_deform(self.tree(), &mesh, out) },
            false => unsafe { bpa_build(&mesh, out) },
        }
    }
}
