//! The faces of a convex hull (Barber, Dobkin and Huhdanpaa, 1996). Every test of a side is exact
//! (Shewchuk, 1997), so no point is left outside and the faces always close.

use crate::error::Result;
use crate::memory::{collected, filled, push};
use glam::DVec3;
use robust::{Coord, Coord3D, orient2d, orient3d};

const NONE: u32 = u32::MAX;

/// Triangles of `points`, wound outwards. Points in a plane give one sheet, and points in a line give
/// a triangle with no area. There must be a point.
pub fn hull_faces(mut points: Vec<DVec3>) -> Result<Vec<[DVec3; 3]>> {
    // Scaling by a power of two is exact, and keeps the tests' products from underflowing.
    let reach = points.iter().fold(1e-300, |reach, point| point.abs().max_element().max(reach));
    let scale = 2f64.powi((-reach.log2() as i32).max(0));
    points.iter_mut().for_each(|point| *point *= scale);
    let order = |a: &u32, b: &u32| {
        let [a, b] = [a, b].map(|&index| points[index as usize].to_array());
        a.partial_cmp(&b).unwrap_or(std::cmp::Ordering::Equal)
    };
    let count = points.len() as u32;
    let [a, b] = [(0..count).min_by(order), (0..count).max_by(order)].map(|end| end.unwrap_or(0));
    let [first, second] = [a, b].map(|index| points[index as usize]);
    let (c, width) = greatest(&points, |point| areas([first, second, point]).abs().max_element());
    if width == 0.0 {
        return collected([[first, second, second].map(|point| point / scale)].into_iter());
    }
    let base = [first, second, points[c as usize]];
    let (mut d, thickness) = greatest(&points, |point| height(base, point).abs());
    if thickness == 0.0 {
        // A flat hull is the base of a pyramid.
        let up = DVec3::AXES[areas(base).abs().max_position()];
        push(&mut points, first + up * (4.0 * reach * scale))?;
        d = count;
    }
    let is_above = height(base, points[d as usize]) > 0.0;
    let mut hull = Quickhull::new(&points, if is_above { [b, a, c, d] } else { [a, b, c, d] })?;
    hull.grow()?;
    let mut triangles = Vec::new();
    for face in hull.faces.iter().filter(|face| !face.is_removed && !face.corners.contains(&count))
    {
        push(&mut triangles, hull.corners(face).map(|point| point / scale))?;
    }
    Ok(triangles)
}

fn greatest(points: &[DVec3], measure: impl Fn(DVec3) -> f64) -> (u32, f64) {
    let measured = (0..).zip(points).map(|(index, &point)| (index, measure(point)));
    measured.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}

/// Twice a triangle's area as seen along each axis, with exact signs.
fn areas(corners: [DVec3; 3]) -> DVec3 {
    DVec3::from(crate::three!(axis => {
        let [a, b, c] = corners.map(|point| Coord { x: point[(axis + 1) % 3], y: point[(axis + 2) % 3] });
        orient2d(a, b, c)
    }))
}

/// The height of `point` above a triangle, times twice its area, with the exact sign.
fn height([a, b, c]: [DVec3; 3], point: DVec3) -> f64 {
    let [a, b, c, point] = [a, b, c, point].map(|DVec3 { x, y, z }| Coord3D { x, y, z });
    -orient3d(a, b, c, point)
}

#[derive(Clone, Copy)]
struct HullFace {
    corners: [u32; 3],
    /// Across the edge from each corner to the next.
    neighbours: [u32; 3],
    /// The first of the points that wait above it, which is the highest.
    outside: u32,
    top: f64,
    is_removed: bool,
}

impl HullFace {
    fn new(corners: [u32; 3], neighbours: [u32; 3]) -> Self {
        Self { corners, neighbours, outside: NONE, top: 0.0, is_removed: false }
    }
}

struct Quickhull<'a> {
    points: &'a [DVec3],
    faces: Vec<HullFace>,
    /// The next point that waits above the same face.
    next: Vec<u32>,
    /// For each vertex of the latest rim, the new face whose first corner it is.
    starting_at: Vec<u32>,
}

impl<'a> Quickhull<'a> {
    /// The fourth corner is below the first three.
    fn new(points: &'a [DVec3], start: [u32; 4]) -> Result<Self> {
        let faces = super::epa::TETRAHEDRON.into_iter().map(|(corners, neighbours)| {
            HullFace::new(
                corners.map(|corner| start[usize::from(corner)]),
                neighbours.map(u32::from),
            )
        });
        let [next, starting_at] = [filled(NONE, points.len())?, filled(NONE, points.len())?];
        let mut hull = Self { points, faces: collected(faces)?, next, starting_at };
        (0..points.len() as u32).for_each(|point| hull.assign(point, 0));
        Ok(hull)
    }

    fn corners(&self, face: &HullFace) -> [DVec3; 3] {
        face.corners.map(|corner| self.points[corner as usize])
    }

    fn height(&self, face: usize, point: u32) -> f64 {
        height(self.corners(&self.faces[face]), self.points[point as usize])
    }

    /// Lets `point` wait above one of the faces from `first` on. Above none, it is inside.
    fn assign(&mut self, point: u32, first: usize) {
        let mut heights = (first..self.faces.len()).map(|face| (face, self.height(face, point)));
        let Some((face, height)) = heights.find(|&(_, height)| height > 0.0) else { return };
        let face = &mut self.faces[face];
        let link = if height > face.top {
            face.top = height;
            &mut face.outside
        } else {
            &mut self.next[face.outside as usize]
        };
        self.next[point as usize] = std::mem::replace(link, point);
    }

    fn grow(&mut self) -> Result<()> {
        let (mut seed, mut seen) = (0, Vec::new());
        while let Some(&HullFace { outside: apex, is_removed, .. }) = self.faces.get(seed) {
            if apex != NONE && !is_removed {
                let first = self.faces.len();
                self.replace_seen(seed, apex, &mut seen)?;
                self.close_fan(first);
                for face in seen.drain(..) {
                    let mut waiting = self.faces[face].outside;
                    while waiting != NONE {
                        let point = waiting;
                        waiting = self.next[point as usize];
                        if point != apex {
                            self.assign(point, first);
                        }
                    }
                }
            }
            seed += 1;
        }
        Ok(())
    }

    /// Removes the faces that `apex` sees, spreading from `seed`, and adds one on each edge of the rim.
    fn replace_seen(&mut self, seed: usize, apex: u32, seen: &mut Vec<usize>) -> Result<()> {
        self.faces[seed].is_removed = true;
        push(seen, seed)?;
        let mut done = 0;
        while let Some(&face) = seen.get(done) {
            done += 1;
            let HullFace { corners, neighbours, .. } = self.faces[face];
            for (side, outer) in neighbours.map(|outer| outer as usize).into_iter().enumerate() {
                if self.faces[outer].is_removed {
                    continue;
                } else if self.height(outer, apex) > 0.0 {
                    self.faces[outer].is_removed = true;
                    push(seen, outer)?;
                    continue;
                }
                let (from, to, new) = (corners[side], corners[(side + 1) % 3], self.faces.len());
                push(&mut self.faces, HullFace::new([from, to, apex], [outer as u32, NONE, NONE]))?;
                self.starting_at[from as usize] = new as u32;
                let outer = &mut self.faces[outer];
                outer.neighbours[super::epa::side_from(outer.corners, to)] = new as u32;
            }
        }
        Ok(())
    }

    /// Joins the faces from `first` on to each other.
    fn close_fan(&mut self, first: usize) {
        for face in first..self.faces.len() {
            let next = self.starting_at[self.faces[face].corners[1] as usize];
            self.faces[face].neighbours[1] = next;
            self.faces[next as usize].neighbours[2] = face as u32;
        }
    }
}
