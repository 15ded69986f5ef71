//! A height field: a solid mesh whose leaves are worked out from its grid when they are opened.
//!
//! Its faces are quadrilaterals of two triangles each. First come tiles of two by two cells, a leaf
//! each. The rim follows: the cells of an odd last column and row, the walls, and the bottom.

use super::leaf::{Leaf, Tag};
use super::{MAX_PARTS, lane_origin};
use crate::error::Result;
use crate::math::lanes::LANES;
use crate::math::{Aabb, Bounds, MAX_COORDINATE, check_length, check_point};
use crate::memory::{bytes_of, collected};
use crate::tree::{Hierarchy, Splitter};
use crate::{ensure, three};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, UVec2, Vec3A};
use std::ops::Range;

/// Of a cell, anticlockwise from above.
const CORNERS: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y];
/// Those of a face that make each of its triangles.
const HALVES: [[usize; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

#[derive(Clone, Copy)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
    pub steps: DVec2,
    pub floor: f64,
}

impl Grid {
    /// The number of its heights.
    pub fn checked_count(&self) -> Result<usize> {
        let Self { columns, rows, steps, floor } = *self;
        ensure!(
            columns > 1 && rows > 1,
            Argument,
            "columns is {columns} and rows is {rows}; each must be at least 2"
        );
        let (count, most) = (columns.saturating_mul(rows), MAX_PARTS / 4);
        ensure!(
            count <= most,
            Limit,
            "columns is {columns} and rows is {rows}; the limit is {most} heights"
        );
        for (name, step) in [("step_x", steps.x), ("step_y", steps.y)] {
            ensure!(check_length(name, step)? > 0.0, Argument, "{name} is 0; it must be positive");
        }
        ensure!(floor.is_finite(), Argument, "floor is {floor:?}; it must be finite");
        let sides = steps * DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0);
        check_point("the far corner of the floor", sides.extend(floor))?;
        Ok(count)
    }
}

#[derive(Debug)]
pub struct Field {
    heights: Vec<f64>,
    /// Along x and y.
    cells: UVec2,
    steps: DVec2,
    floor: f64,
    /// Of the lanes.
    origin: DVec3,
    /// The first cell of each, in the order of the leaves.
    tiles: Vec<UVec2>,
}

enum Face {
    Cell(UVec2),
    /// Counted anticlockwise from the origin.
    Wall(u32),
    Bottom,
}

impl Field {
    #[inline(always)]
    fn height(&self, at: UVec2) -> f64 {
        self.heights[(at.y * (self.cells.x + 1) + at.x) as usize]
    }

    #[inline(always)]
    fn top(&self, at: UVec2) -> DVec3 {
        (at.as_dvec2() * self.steps).extend(self.height(at))
    }

    fn wall_count(&self) -> u32 {
        2 * self.cells.element_sum()
    }

    pub fn triangle_count(&self) -> usize {
        2 * (self.cells.element_product() + self.wall_count() + 1) as usize
    }

    #[inline(always)]
    fn face(&self, slot: u32) -> Face {
        if let Some(&tile) = self.tiles.get(slot as usize / LANES) {
            return Face::Cell(tile + CORNERS[slot as usize / 2 % 4]);
        }
        let (number, cells) = (slot / 2, self.cells);
        match number.checked_sub(cells.element_product()) {
            Some(wall) if wall < self.wall_count() => Face::Wall(wall),
            Some(_) => Face::Bottom,
            None => {
                let place = number - 4 * self.tiles.len() as u32;
                Face::Cell(match place.checked_sub(cells.x % 2 * cells.y) {
                    Some(column) => UVec2::new(column, cells.y - 1),
                    None => UVec2::new(cells.x - 1, place),
                })
            }
        }
    }

    /// Where a wall begins.
    fn post(&self, wall: u32) -> UVec2 {
        let (cells, half) = (self.cells, self.cells.element_sum());
        let near = |wall: u32| UVec2::new(wall.min(cells.x), wall.saturating_sub(cells.x));
        if wall <= half { near(wall) } else { cells - near(wall - half) }
    }

    #[inline(never)]
    pub fn triangle(&self, slot: u32) -> [DVec3; 3] {
        let half = HALVES[slot as usize % 2];
        let bottom = |at: UVec2| self.top(at).with_z(self.floor);
        match self.face(slot) {
            Face::Cell(cell) => half.map(|corner| self.top(cell + CORNERS[corner])),
            Face::Bottom => half.map(|corner| bottom(self.cells * CORNERS[3 - corner])),
            Face::Wall(wall) => {
                let (from, to) = (self.post(wall), self.post(wall + 1));
                half.map(|corner| [bottom(from), bottom(to), self.top(to), self.top(from)][corner])
            }
        }
    }

    #[inline(never)]
    pub fn tag(&self, slot: u32) -> Tag {
        let index = match self.face(slot) {
            Face::Cell(cell) => 2 * (cell.y * self.cells.x + cell.x) + slot % 2,
            _ => slot,
        };
        Tag::new(index, 1, slot == 0)
    }

    /// With no tags.
    #[inline(never)]
    pub fn leaf(&self, leaf: u32) -> Leaf {
        let mut made = Leaf::default();
        let mut set = |lane: usize, corners: [Vec3A; 3]| {
            three!(i => three!(axis => made.corners[i][axis][lane] = corners[i][axis]));
        };
        if let Some(&tile) = self.tiles.get(leaf as usize) {
            let points = self.points(tile);
            for lane in 0..LANES {
                let places = HALVES[lane % 2].map(|corner| CORNERS[lane / 2] + CORNERS[corner]);
                set(lane, three!(i => points[places[i].y as usize][places[i].x as usize]));
            }
        } else {
            for lane in 0..LANES {
                let slot = (leaf as usize * LANES + lane).min(self.triangle_count() - 1);
                set(lane, self.triangle(slot as u32).map(|at| (at - self.origin).as_vec3a()));
            }
        }
        made
    }

    /// A tile's, row by row, as the lanes hold them.
    #[inline(always)]
    fn points(&self, tile: UVec2) -> [[Vec3A; 3]; 3] {
        three!(y => three!(x => (self.top(tile + UVec2::new(x as u32, y as u32)) - self.origin).as_vec3a()))
    }

    fn leaf_box(&self, leaf: usize) -> Aabb {
        if let Some(&tile) = self.tiles.get(leaf) {
            return Aabb::around(self.points(tile).as_flattened().iter().copied().map(Aabb::point));
        }
        let slots = leaf * LANES..self.triangle_count().min((leaf + 1) * LANES);
        let corners = slots.flat_map(|slot| self.triangle(slot as u32));
        Aabb::around(corners.map(|at| Aabb::point((at - self.origin).as_vec3a())))
    }

    /// Whether a point within its bounds is under its surface.
    pub fn covers(&self, point: DVec3) -> bool {
        let place = point.truncate() / self.steps;
        let cell = place.as_uvec2().min(self.cells - 1);
        let (within, [a, b, c, d]) =
            (place - cell.as_dvec2(), CORNERS.map(|it| self.height(cell + it)));
        let middle = if within.x > within.y { b } else { d };
        point.z <= a + (middle - a) * within.max_element() + (c - middle) * within.min_element()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + bytes_of(&self.heights) + bytes_of(&self.tiles)
    }
}

/// Tiles are halved across their longer side. The rim is in order as it is.
impl Splitter for Field {
    const GRAIN: usize = LANES;

    fn first_stray(&self) -> usize {
        self.tiles.len() * LANES
    }

    fn split(&mut self, items: Range<usize>, allowed: impl Fn(usize) -> usize) -> usize {
        let cut = allowed(items.len() / 2);
        if let Some(tiles) = self.tiles.get_mut(items.start / LANES..items.end.div_ceil(LANES)) {
            let (min, max) = tiles
                .iter()
                .fold((UVec2::MAX, UVec2::ZERO), |(min, max), &it| (min.min(it), max.max(it)));
            let sides = (max - min).as_dvec2() * self.steps;
            let turn = if sides.x > sides.y { u32::BITS } else { 0 };
            tiles.select_nth_unstable_by_key(cut / LANES, |it| {
                (u64::from(it.y) << u32::BITS | u64::from(it.x)).rotate_left(turn)
            });
        }
        cut
    }
}

impl Field {
    /// With its nodes and its bounds.
    pub(super) fn new(
        heights: &[f64],
        Grid { columns, rows, steps, floor }: Grid,
    ) -> Result<(Self, Hierarchy, Bounds)> {
        let mut top = floor;
        for (index, &height) in heights.iter().enumerate() {
            if !(floor..=MAX_COORDINATE).contains(&height) {
                let (row, column) = (index / columns, index % columns);
                ensure!(
                    height.is_finite() && height >= floor,
                    Argument,
                    "heights[{index}] is {height:?} (row {row}, column {column}); it must be finite and not below floor, {floor:?}"
                );
                check_length(format_args!("heights[{index}]"), height)?;
            }
            top = crate::math::greater(height, top);
        }
        let cells = UVec2::new(columns as u32, rows as u32) - 1;
        let bounds = Bounds { min: DVec3::Z * floor, max: (cells.as_dvec2() * steps).extend(top) };
        let (origin, across) = (lane_origin(&bounds), cells.x / 2);
        let tiles = collected(
            (0..across * (cells.y / 2)).map(|it| UVec2::new(it % across, it / across) * 2),
        )?;
        let mut field = Self {
            heights: collected(heights.iter().copied())?,
            cells,
            steps,
            floor,
            origin,
            tiles,
        };

        let (mut hierarchy, _) = Hierarchy::plan(field.triangle_count(), &mut field)?;
        hierarchy.fit_seeded(&mut |node| {
            let boxes = node.children.map(|lane| field.leaf_box(node.first as usize + lane));
            node.set_boxes(&boxes.collect::<ArrayVec<_, LANES>>())
        });
        hierarchy.mark_seeds(|leaf| leaf == 0);
        Ok((field, hierarchy, bounds))
    }
}
