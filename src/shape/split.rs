//! The order of a mesh's triangles.

use super::shells::Welded;
use crate::error::Result;
use crate::math::Aabb;
use crate::math::lanes::LANES;
use crate::memory::collected;
use crate::tree::Splitter;
use glam::{DVec3, Vec3A};
use std::ops::Range;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Item {
    centre: [f32; 3],
    triangle: u32,
}

pub struct TriangleSplitter {
    items: Vec<Item>,
}

impl TriangleSplitter {
    pub fn new(welded: &Welded, origin: DVec3) -> Result<Self> {
        let items = welded.faces.iter().enumerate().map(|(triangle, face)| {
            let [a, b, c] = welded.corners(face);
            let centre = (a.min(b).min(c) + a.max(b).max(c)) * 0.5 - origin;
            Item { centre: centre.as_vec3().to_array(), triangle: triangle as u32 }
        });
        Ok(Self { items: collected(items)? })
    }

    pub fn triangle(&self, slot: usize) -> u32 {
        self.items[slot].triangle
    }
}

impl Splitter for TriangleSplitter {
    const GRAIN: usize = LANES;

    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        let items = &mut self.items[items];
        let bounds = Aabb::around(items.iter().map(|item| Aabb::point(Vec3A::from(item.centre))));
        let axis = bounds.size().max_position();
        let middle = bounds.centre()[axis];
        let cut = allowed(items.iter().filter(|item| item.centre[axis] < middle).count());
        items.select_nth_unstable_by(cut, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
        cut
    }
}
