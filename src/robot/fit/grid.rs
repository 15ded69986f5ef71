//! Cells over a mesh. A cell's share of the solid lies in the hull of its points: the triangles and
//! lids clipped to it, and those of its corners that are inside.

use crate::error::Result;
use crate::math::{Aabb, GOLDEN};
use crate::memory::{collected, filled, push};
use crate::shape::{Leaves, Tree};
use arrayvec::ArrayVec;
use glam::{DVec3, UVec3, Vec3A};
use std::ops::Range;

/// Cells overlap by this share of the diagonal, so that a face or a welded crack on a wall is in
/// both. It is several times the distance at which vertices are welded.
const OVERLAP: f64 = 1e-5;

/// Neighbours follow each other in a tree, so this many recent points catch most repeats.
const RECENT: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub position: Vec3A,
    /// Bits `2 * axis` and the next are set if the cell's low or high wall made it.
    pub walls: u8,
}

/// A triangle gains at most one corner from each wall.
type Polygon = ArrayVec<Point, 12>;

pub struct Cell {
    pub place: UVec3,
    pub points: Vec<Point>,
    /// Whether any triangle is in it.
    pub has_surface: bool,
}

/// Its coordinates are taken from the centre of the mesh's bounds.
pub struct FitGrid<'a> {
    pub tree: &'a Tree,
    pub counts: UVec3,
    pub step: Vec3A,
    low: Vec3A,
    overlap: f32,
    /// How far the solid may be from those hulls, by rounding and by cracks.
    pub pad: f32,
    pub cells: Vec<Cell>,
    /// The corners that are inside.
    pub inside: Vec<bool>,
    /// By a hash of a point and its cell, where in that cell the last such point went.
    recent: Vec<u32>,
}

/// The places in a block of `counts`, with x changing fastest.
pub fn places(counts: UVec3) -> impl ExactSizeIterator<Item = UVec3> {
    (0..counts.element_product())
        .map(move |index| UVec3::new(index, index / counts.x, index / counts.x / counts.y) % counts)
}

pub fn index_of(place: UVec3, counts: UVec3) -> usize {
    (place.x + counts.x * (place.y + counts.y * place.z)) as usize
}

impl<'a> FitGrid<'a> {
    pub fn new(tree: &'a Tree, most_cells: usize) -> Result<Self> {
        let overlap = (OVERLAP * tree.diagonal) as f32;
        let half = tree.bounds.half().as_vec3a() + 3.0 * overlap;
        // Even counts put corners on the middle planes, where the best centres of balls tend to be.
        let counts_for = |side: f32| 2 * (half / side).round().as_uvec3().max(UVec3::ONE);
        // From 64 cells along the longest axis, in steps that lose at most a seventh of the count.
        let mut side = half.max_element() / 32.0;
        while counts_for(side).element_product() as usize > most_cells {
            side *= 1.05;
        }
        let counts = counts_for(side);
        let empty = |place| Cell { place, points: Vec::new(), has_surface: false };
        let mut grid = Self {
            tree,
            counts,
            step: 2.0 * half / counts.as_vec3a(),
            low: -half,
            overlap,
            pad: 2.0 * overlap,
            cells: collected(places(counts).map(empty))?,
            inside: Vec::new(),
            recent: filled(0, RECENT)?,
        };
        grid.add_triangles(tree)?;
        if let Some(lids) = tree.solid().and_then(|solid| solid.caps.as_deref()) {
            grid.add_triangles(lids)?;
        }
        grid.add_corners()?;
        Ok(grid)
    }

    pub fn centred(&self, point: DVec3) -> Vec3A {
        (point - self.tree.bounds.centre()).as_vec3a()
    }

    pub fn corner(&self, place: UVec3) -> Vec3A {
        self.low + self.step * place.as_vec3a()
    }

    pub fn place_of(&self, point: Vec3A) -> UVec3 {
        ((point - self.low) / self.step).as_uvec3().min(self.counts - 1)
    }

    pub fn encloses(&self, point: Vec3A) -> bool {
        self.tree.encloses(self.tree.bounds.centre() + point.as_dvec3())
    }

    /// The cells of a block that hold anything.
    pub fn cells_in(&self, block: &Range<UVec3>) -> impl Iterator<Item = &Cell> {
        let start = block.start;
        let all =
            places(block.end - start).map(move |it| &self.cells[index_of(start + it, self.counts)]);
        all.filter(|cell| !cell.points.is_empty())
    }

    fn add_triangles(&mut self, tree: &Tree) -> Result<()> {
        let Some(Leaves::Triangles(mesh)) = tree.leaves() else { return Ok(()) };
        for slot in 0..mesh.count as u32 {
            let corners = mesh.triangle(slot, tree.origin).map(|corner| self.centred(corner));
            let around = Aabb::around(corners.map(Aabb::point));
            let first = self.place_of(around.min - self.overlap);
            let is_whole = first == self.place_of(around.max + self.overlap);
            let triangle = corners.map(|position| Point { position, walls: 0 });
            self.add_clipped(&triangle, first, if is_whole { 3 } else { 0 })?;
        }
        Ok(())
    }

    fn add_to_cell(&mut self, polygon: &[Point], index: usize) -> Result<()> {
        let cell = &mut self.cells[index];
        cell.has_surface = true;
        for &point in polygon {
            let hash = point.position.to_array().iter().fold(index as u32, |hash, it| {
                (hash ^ it.to_bits()).wrapping_mul(GOLDEN).rotate_left(RECENT.ilog2())
            });
            let recent = &mut self.recent[hash as usize % RECENT];
            if cell.points.get(*recent as usize) != Some(&point) {
                *recent = cell.points.len() as u32;
                push(&mut cell.points, point)?;
            }
        }
        Ok(())
    }

    /// Cuts a polygon along `axis` and the later ones. `place` has its cell along the earlier.
    fn add_clipped(&mut self, polygon: &[Point], mut place: UVec3, axis: usize) -> Result<()> {
        if axis == 3 {
            return self.add_to_cell(polygon, index_of(place, self.counts));
        }
        let around = Aabb::around(polygon.iter().map(|point| Aabb::point(point.position)));
        let first = self.place_of(around.min - self.overlap)[axis];
        let last = self.place_of(around.max + self.overlap)[axis];
        if first == last {
            place[axis] = first;
            return self.add_clipped(polygon, place, axis + 1);
        }
        for index in first..=last {
            place[axis] = index;
            let (low, high) =
                (self.corner(place) - self.overlap, self.corner(place + 1) + self.overlap);
            let slab = clip(&clip(polygon, 2 * axis, low[axis]), 2 * axis + 1, high[axis]);
            if !slab.is_empty() {
                self.add_clipped(&slab, place, axis + 1)?;
            }
        }
        Ok(())
    }

    fn add_corners(&mut self) -> Result<()> {
        self.inside = collected(places(self.counts + 1).map(|it| self.encloses(self.corner(it))))?;
        for index in 0..self.cells.len() {
            for side in places(UVec3::splat(2)) {
                let place = self.cells[index].place + side;
                if self.inside[index_of(place, self.counts + 1)] {
                    let walls = 1 << side.x | 4 << side.y | 16 << side.z;
                    let position = self.corner(place);
                    push(&mut self.cells[index].points, Point { position, walls })?;
                }
            }
        }
        Ok(())
    }
}

/// The part of a polygon on the cell's side of a wall, numbered as in `Point::walls`.
fn clip(polygon: &[Point], wall: usize, at: f32) -> Polygon {
    let sign = if wall.is_multiple_of(2) { 1.0 } else { -1.0 };
    let depth = |point: &Point| (point.position[wall / 2] - at) * sign;
    let mut kept = Polygon::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (depth(from), depth(to));
        // Only rounding can make more corners than fit, and those repeat their neighbours.
        if start >= 0.0 {
            kept.try_push(*from).ok();
        }
        if (start >= 0.0) != (end >= 0.0) {
            // From the same end whichever way the edge runs, so that both its triangles give one point.
            let ((a, near), (b, far)) =
                if start < end { ((from, start), (to, end)) } else { ((to, end), (from, start)) };
            let position = a.position.lerp(b.position, near / (near - far));
            kept.try_push(Point { position, walls: from.walls & to.walls | 1 << wall }).ok();
        }
    }
    kept
}
