//! Triangle soups. The closed ones are wound outwards.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, dvec3};

pub type Triangle = [DVec3; 3];

/// The surface `point(0..1, 0..1)` in `rows` by `columns` cells.
pub fn grid(rows: usize, columns: usize, point: impl Fn(f64, f64) -> DVec3) -> Vec<Triangle> {
    let corner = |row, column| point(row as f64 / rows as f64, column as f64 / columns as f64);
    let cell = |index| {
        let (row, column) = (index / columns, index % columns);
        let (first, opposite) = (corner(row, column), corner(row + 1, column + 1));
        [[first, corner(row + 1, column), opposite], [first, opposite, corner(row, column + 1)]]
    };
    (0..rows * columns).flat_map(cell).collect()
}

/// A square of no thickness, facing along `normal`, which is an axis.
pub fn square(side: f64, normal: DVec3, divisions: usize) -> Vec<Triangle> {
    let across = dvec3(normal.z, normal.x, normal.y);
    let down = normal.cross(across);
    grid(divisions, divisions, |u, v| (across * (u - 0.5) + down * (v - 0.5)) * side)
}

/// The top face comes last.
pub fn divided_cube(side: f64, divisions: usize) -> Vec<Triangle> {
    let face = |normal| moved(&square(side, normal, divisions), normal * side / 2.0);
    DVec3::AXES.into_iter().flat_map(|axis| [-axis, axis]).flat_map(face).collect()
}

pub fn cube(side: f64) -> Vec<Triangle> {
    divided_cube(side, 1)
}

/// A box from one corner to the other.
pub fn block(low: DVec3, high: DVec3, divisions: usize) -> Vec<Triangle> {
    mapped(&divided_cube(1.0, divisions), |at| low * (0.5 - at) + high * (0.5 + at))
}

/// A profile of radii and heights, turned about z. It faces outwards where it descends.
pub fn lathe(profile: &[[f64; 2]], sides: usize) -> Vec<Triangle> {
    let rows = profile.len() - 1;
    grid(rows, sides, |down, round| {
        let ([radius, z], (y, x)) =
            (profile[(down * rows as f64).round() as usize], (TAU * round).sin_cos());
        dvec3(x * radius, y * radius, z)
    })
}

pub fn tetrahedron() -> Vec<Triangle> {
    let (origin, [x, y, z]) = (DVec3::ZERO, DVec3::AXES);
    vec![[origin, y, x], [origin, x, z], [origin, z, y], [x, y, z]]
}

/// `4 * rings * rings` triangles. Its seam and poles meet only to rounding, as exported ones do.
pub fn ball(radius: f64, rings: usize) -> Vec<Triangle> {
    grid(rings, 2 * rings, |down, round| {
        let ((out, up), (y, x)) = ((PI * down).sin_cos(), (TAU * round).sin_cos());
        dvec3(out * x, out * y, up) * radius
    })
}

/// `rings * rings` triangles.
pub fn torus(ring_radius: f64, tube_radius: f64, rings: usize) -> Vec<Triangle> {
    grid(rings, rings / 2, |along, round| {
        let ((y, x), (up, out)) = ((TAU * along).sin_cos(), (TAU * round).sin_cos());
        dvec3(x, y, 0.0) * (ring_radius + tube_radius * out) + DVec3::Z * tube_radius * up
    })
}

/// A height field's solid. The top comes first, in the order of the field's parts.
pub fn terrain(heights: &[f64], columns: usize, steps: [f64; 2], floor: f64) -> Vec<Triangle> {
    let top = |x: usize, y: usize| {
        dvec3(x as f64 * steps[0], y as f64 * steps[1], heights[y * columns + x])
    };
    let (mut tops, mut others, rows) = (Vec::new(), Vec::new(), heights.len() / columns);
    for (y, x) in (1..rows).flat_map(|y| (1..columns).map(move |x| (y, x))) {
        let [a, b, c, d] = [top(x - 1, y - 1), top(x, y - 1), top(x, y), top(x - 1, y)];
        tops.extend([[a, b, c], [a, c, d]]);
        for (from, to, is_outer) in
            [(a, b, y == 1), (b, c, x == columns - 1), (c, d, y == rows - 1), (d, a, x == 1)]
        {
            if is_outer {
                others.extend([
                    [to, from, from.with_z(floor)],
                    [to, from.with_z(floor), to.with_z(floor)],
                ]);
            }
        }
    }
    others.extend(inside_out(&mapped(&tops, |at| at.with_z(floor))));
    [tops, others].concat()
}

pub fn mapped(triangles: &[Triangle], map: impl Fn(DVec3) -> DVec3) -> Vec<Triangle> {
    triangles.iter().map(|corners| corners.map(&map)).collect()
}

pub fn moved(triangles: &[Triangle], by: DVec3) -> Vec<Triangle> {
    mapped(triangles, |vertex| vertex + by)
}

pub fn inside_out(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}
