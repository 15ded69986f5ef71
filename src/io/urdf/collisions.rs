//! The collision shapes of a link.

use super::origin::read_origin;
use crate::convex::Primitive;
use crate::error::{Error, Result};
use crate::fail;
use crate::io::text::{number, numbers, vector, words};
use crate::io::xml::Element;
use crate::io::{as_file_error, collect};
use crate::math::{Pose, check_length, check_point};
use crate::memory::push;
use glam::DVec3;

/// What URDF's dialects and SDF call a shape, after any prefix. Another element beside one is a
/// hint to some simulator.
const SHAPES: [&str; 12] = [
    "box",
    "sphere",
    "cylinder",
    "capsule",
    "mesh",
    "cone",
    "ellipsoid",
    "superellipsoid",
    "torus",
    "plane",
    "heightmap",
    "polyline",
];

#[derive(Debug)]
pub enum CollisionShape {
    Primitive(Primitive),
    Mesh { file: String, scale: DVec3 },
}

pub fn read_collisions(link: Element) -> Result<Vec<(Pose, CollisionShape)>> {
    // Pinocchio's way to write a capsule: a cylinder whose <collision> is named here.
    let capsules = link.all("collision_checking").flat_map(|checking| checking.all("capsule"));
    let mut capsules = collect(capsules.map(|capsule| capsule.required("name")))?;
    capsules.sort_unstable();
    let mut collisions = Vec::new();
    for collision in link.all("collision") {
        let origin = read_origin(collision)?;
        let has_caps =
            collision.attribute("name")?.is_some_and(|it| capsules.binary_search(&it).is_ok());
        for shape in shapes_in(collision)? {
            let kind = match kind_of(shape) {
                "cylinder" if has_caps => "capsule",
                kind => kind,
            };
            push(&mut collisions, (origin, read_shape(kind, shape)?))?;
        }
    }
    Ok(collisions)
}

/// Refuses collision geometry that stands where it would not be read. `<gazebo>` holds SDF, which
/// is for the simulator alone.
pub fn refuse_misplaced(robot: Element) -> Result<()> {
    for top in robot.children().filter(|top| top.name() != "gazebo") {
        if top.name() != "link" {
            refuse_collisions(top)?;
            continue;
        }
        for part in top.children() {
            match part.name() {
                "collision" => refuse_unread_shapes(part)?,
                "gazebo" => {}
                name if name == "geometry" || is_shape(&part) => return Err(misplaced(part)),
                _ => refuse_collisions(part)?,
            }
        }
    }
    Ok(())
}

fn refuse_collisions(element: Element) -> Result<()> {
    // Misspelt too, but not the dialects' `collision_checking` or a deliberate `collision_off`.
    let name = element.name();
    let starts_alike = name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("col"));
    if !starts_alike || !name.bytes().all(|letter| letter.is_ascii_alphabetic()) {
        return element.children().try_for_each(refuse_collisions);
    }
    element.descendants().find(is_shape).map_or(Ok(()), |shape| Err(misplaced(shape)))
}

fn refuse_unread_shapes(collision: Element) -> Result<()> {
    let read = shapes_in(collision)?;
    let is_unread =
        |shape: &Element| read.binary_search_by_key(&shape.index, |it| it.index).is_err();
    let unread = collision.descendants().filter(is_shape).find(is_unread);
    unread.map_or(Ok(()), |shape| Err(misplaced(shape)))
}

fn misplaced(shape: Element) -> Error {
    shape.blame(fail!(File, "misplaced; a shape is read only at robot/link/collision/geometry"))
}

fn is_shape(element: &Element) -> bool {
    SHAPES.contains(&kind_of(*element))
}

fn kind_of(shape: Element<'_>) -> &str {
    shape.name().rsplit(':').next().unwrap_or_default()
}

/// An empty `<collision>` has none. In any other, a missing shape is an error.
fn shapes_in(collision: Element<'_>) -> Result<Vec<Element<'_>>> {
    let inside = || collision.all("geometry").flat_map(Element::children);
    let shapes = collect(inside().filter(is_shape).map(Ok))?;
    if !shapes.is_empty() || collision.children().all(|child| child.name() == "origin") {
        return Ok(shapes);
    }
    match inside().next() {
        Some(unknown) => Err(not_read(unknown)),
        None => Err(collision.blame(fail!(File, "has no <geometry> with a shape in it"))),
    }
}

fn not_read(shape: Element) -> Error {
    shape.blame(fail!(File, "not a sphere, box, cylinder, capsule, ellipsoid or mesh"))
}

fn read_shape(kind: &str, shape: Element) -> Result<CollisionShape> {
    let length = |value| check_length("it", value).map_err(as_file_error);
    let size = |name| shape.parsed(name, None, |word| length(number(word)?));
    Ok(CollisionShape::Primitive(match kind {
        "sphere" => Primitive::sphere(size("radius")?),
        "box" => Primitive::cuboid(shape.parsed("size", None, |text| {
            let [x, y, z] = numbers(words(text))?;
            Ok(DVec3::new(length(x)?, length(y)?, length(z)?))
        })?),
        "cylinder" => Primitive::cylinder(size("radius")?, size("length")?),
        "capsule" => Primitive::capsule(size("radius")?, size("length")?),
        "ellipsoid" => Primitive::ellipsoid(DVec3::new(size("a")?, size("b")?, size("c")?)),
        "mesh" => {
            let file = shape.required("filename")?.trim().to_owned();
            return Ok(CollisionShape::Mesh {
                file,
                scale: shape.parsed("scale", Some(DVec3::ONE), scale)?,
            });
        }
        _ => return Err(not_read(shape)),
    }))
}

/// One factor for each axis, or one for all.
fn scale(text: &[u8]) -> Result<DVec3> {
    let scale = match words(text).count() {
        1 => DVec3::splat(number(text)?),
        _ => vector(words(text))?,
    };
    check_point("it", scale).map_err(as_file_error)
}
