//! URDF: the kinematic tree and its collision shapes. Visuals, inertia and plug-ins are not read.

use super::text::{decode, number, numbers, vector, words};
use super::xml::{Document, Element};
use super::{as_file_error, collect};
use crate::convex::Primitive;
use crate::error::{Error, Result};
use crate::math::{MAX_COORDINATE, Pose, check_length, check_point};
use crate::memory::push;
use crate::scene::{Joint, JointKind, Mimic};
use crate::{ensure, fail};
use glam::{DQuat, DVec3, DVec4};
use std::borrow::Cow;
use std::collections::HashMap;

/// Of a URDF or an SRDF.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
pub const MAX_LINKS: usize = 2048;

#[derive(Debug)]
pub struct Link {
    pub name: String,
    /// Parents come first, and the root is link 0.
    pub parent: Option<usize>,
    pub origin: Pose,
    /// `None` where no value moves the link on its parent.
    pub joint: Option<Joint>,
    /// On a floating or planar joint: it stays at its origin until a state gives it a pose.
    pub is_floating: bool,
    pub collisions: Vec<(Pose, Shape)>,
}

#[derive(Debug)]
pub enum Shape {
    Primitive(Primitive),
    Mesh { file: String, scale: DVec3 },
}

/// Calls `read` on the `<robot>` of a URDF or an SRDF.
pub(super) fn with_robot<T>(bytes: &[u8], read: impl FnOnce(Element) -> Result<T>) -> Result<T> {
    ensure!(
        bytes.len() <= MAX_TEXT_BYTES,
        Limit,
        "the text has {} bytes; the limit is {MAX_TEXT_BYTES}",
        bytes.len()
    );
    let text = decode(bytes)?;
    let document = Document::parse(&text)?;
    let robot = document.root("robot")?;
    refuse_xacro(robot)?;
    read(robot)
}

/// A macro that was skipped might hold a link or a shape. Expanded files do keep stray macros in
/// parts that are not read.
fn refuse_xacro(element: Element) -> Result<()> {
    let is_read = matches!(
        element.name(),
        "robot"
            | "link"
            | "joint"
            | "collision"
            | "geometry"
            | "origin"
            | "axis"
            | "limit"
            | "parent"
            | "child"
            | "mimic"
            | "mesh"
            | "box"
            | "sphere"
            | "cylinder"
            | "capsule"
            | "disable_collisions"
            | "enable_collisions"
            | "disable_default_collisions"
    );
    let substitutes = |text: &str| text.contains("${") || text.contains("$(");
    if element.name().starts_with("xacro:") || (is_read && substitutes(element.attributes_text())) {
        return Err(element.blame(fail!(File, "unexpanded xacro; run xacro on the file first")));
    }
    if is_read { element.children().try_for_each(refuse_xacro) } else { Ok(()) }
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Link>> {
    with_robot(bytes, |robot| {
        let (links, joints) = (Named::new(robot, "link")?, Named::new(robot, "joint")?);
        let places = arrange(&links, &joints)?;
        let mut result = collect(places.iter().map(read_link))?;
        let mimics = read_mimics(&places, &result)?;
        for (index, link) in result.iter_mut().enumerate() {
            if let Some(joint) = &mut link.joint {
                let in_joint =
                    |error: Error| error.within(format_args!("joint \"{}\"", joint.name));
                joint.mimic = follow_mimics(index, &mimics).map_err(in_joint)?;
            }
        }
        Ok(result)
    })
}

/// The links, or the joints, in the file's order.
struct Named<'a> {
    elements: Vec<Element<'a>>,
    indices: HashMap<Cow<'a, str>, usize>,
}

impl<'a> Named<'a> {
    fn new(robot: Element<'a>, kind: &str) -> Result<Self> {
        let count = robot.all(kind).count();
        ensure!(
            count <= MAX_LINKS,
            Limit,
            "the robot has {count} {kind}s; the limit is {MAX_LINKS}"
        );
        let elements = collect(robot.all(kind).map(Ok))?;
        let mut indices = HashMap::new();
        indices.try_reserve(count)?;
        for (index, element) in elements.iter().enumerate() {
            let name = element.required("name")?;
            if name.is_empty() || indices.insert(name.clone(), index).is_some() {
                return Err(
                    element.blame(fail!(File, "the name \"{name}\" is empty or used twice"))
                );
            }
        }
        Ok(Self { elements, indices })
    }
}

/// A link's place in the tree.
struct Place<'a> {
    link: Element<'a>,
    /// The parent's place, and the joint to it.
    parent: Option<(usize, Element<'a>)>,
}

/// Depth first, with branches in the order of their joints in the file.
fn arrange<'a>(links: &Named<'a>, joints: &Named<'a>) -> Result<Vec<Place<'a>>> {
    let count = links.elements.len();
    ensure!(count > 0, File, "the robot has no links");
    let mut children = vec![Vec::new(); count];
    let mut has_parent = vec![false; count];
    for &joint in &joints.elements {
        let end = |role| {
            let end = joint.child(role)?;
            let name = end.required("link")?;
            let index = links.indices.get(&name).copied();
            index.ok_or_else(|| end.blame(fail!(File, "there is no link \"{name}\"")))
        };
        let (parent, child) = (end("parent")?, end("child")?);
        if std::mem::replace(&mut has_parent[child], true) {
            let name = links.elements[child].required("name")?;
            return Err(joint.blame(fail!(File, "link \"{name}\" has a parent already")));
        }
        children[parent].push((child, joint));
    }
    let roots: Vec<_> = (0..count).filter(|&link| !has_parent[link]).take(2).collect();
    if let [first, second] = roots[..] {
        let name = |link: usize| links.elements[link].required("name");
        let (first, second) = (name(first)?, name(second)?);
        return Err(fail!(File, "links \"{first}\" and \"{second}\" are both roots; join them"));
    }
    let mut places = Vec::new();
    let mut waiting: Vec<_> = roots.iter().map(|&root| (root, None)).collect();
    while let Some((link, parent)) = waiting.pop() {
        let here = places.len();
        waiting.extend(
            children[link].drain(..).rev().map(|(child, joint)| (child, Some((here, joint)))),
        );
        push(&mut places, Place { link: links.elements[link], parent })?;
    }
    match children.iter().flatten().next() {
        Some((_, joint)) => {
            Err(joint.blame(fail!(File, "a loop of joints cuts this off from the root")))
        }
        None => Ok(places),
    }
}

fn read_link(place: &Place) -> Result<Link> {
    let name = place.link.required("name")?.into_owned();
    let read = || {
        let Some((_, joint)) = place.parent else {
            return Ok((Pose::IDENTITY, None, read_collisions(place.link)?));
        };
        Ok((read_origin(joint)?, read_joint(joint)?, read_collisions(place.link)?))
    };
    let (origin, joint, collisions) =
        read().map_err(|error: Error| error.within(format_args!("link \"{name}\"")))?;
    let kind = place.parent.map(|(_, joint)| joint.required("type")).transpose()?;
    let is_floating = matches!(kind.as_deref(), Some("floating" | "planar"));
    let parent = place.parent.map(|(parent, _)| parent);
    Ok(Link { name, parent, origin, joint, is_floating, collisions })
}

fn triple(element: Element, name: &str, default: Option<DVec3>) -> Result<DVec3> {
    element.parsed(name, default, |text| {
        check_point("it", vector(words(text))?).map_err(as_file_error)
    })
}

fn read_origin(parent: Element) -> Result<Pose> {
    let Some(origin) = parent.find("origin") else {
        return Ok(Pose::IDENTITY);
    };
    let [roll, pitch, yaw] = triple(origin, "rpy", Some(DVec3::ZERO))?.to_array();
    let turned =
        DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
    let rotation = origin.parsed("quat_xyzw", Some(turned), |text| {
        ensure!(turned == DQuat::IDENTITY, File, "rpy gives a rotation too");
        let unit = DVec4::from_array(numbers(words(text))?).try_normalize();
        unit.map(DQuat::from_vec4).ok_or_else(|| fail!(File, "the quaternion is zero"))
    })?;
    Ok(Pose::new(triple(origin, "xyz", Some(DVec3::ZERO))?, rotation))
}

fn read_joint(joint: Element) -> Result<Option<Joint>> {
    let name = joint.required("name")?.into_owned();
    let kind = match &*joint.required("type")? {
        "revolute" => JointKind::Revolute,
        "continuous" => JointKind::Continuous,
        "prismatic" => JointKind::Prismatic,
        "fixed" | "floating" | "planar" => return Ok(None),
        other => return Err(joint.blame(fail!(File, "\"{other}\" is not a type of joint"))),
    };
    let axis = joint.find("axis").map_or(Ok(DVec3::X), |axis| {
        axis.parsed("xyz", Some(DVec3::X), |text| {
            vector(words(text))?.try_normalize().ok_or_else(|| fail!(File, "the axis is zero"))
        })
    })?;
    let (lower, upper) = match joint.find("limit") {
        Some(limit) if kind != JointKind::Continuous => {
            (limit.parsed("lower", Some(0.0), bound)?, limit.parsed("upper", Some(0.0), bound)?)
        }
        _ => (f64::NEG_INFINITY, f64::INFINITY),
    };
    Ok(Some(Joint { name, kind, axis, lower, upper, mimic: None }))
}

/// A limit may be infinite.
fn bound(word: &[u8]) -> Result<f64> {
    fast_float2::parse(word)
        .ok()
        .filter(|value: &f64| value.is_infinite())
        .map_or_else(|| number(word), Ok)
}

/// Each link's `<mimic>`. One that names no movable joint is dropped, as MoveIt drops it, which
/// leaves a joint for the caller to set.
fn read_mimics(places: &[Place], links: &[Link]) -> Result<Vec<Option<Mimic>>> {
    collect(places.iter().zip(links).map(|(place, link)| {
        let mimic = place.parent.and_then(|(_, joint)| joint.find("mimic"));
        let (Some(mimic), Some(_)) = (mimic, &link.joint) else {
            return Ok(None);
        };
        let source = mimic.required("joint")?;
        let multiplier = mimic.parsed("multiplier", Some(1.0), number)?;
        let offset = mimic.parsed("offset", Some(0.0), number)?;
        let is_source = |link: &Link| link.joint.as_ref().is_some_and(|joint| joint.name == source);
        Ok(links.iter().position(is_source).map(|link| Mimic { link, multiplier, offset }))
    }))
}

/// Folds a chain of mimics into one step from a joint that mimics no other.
fn follow_mimics(link: usize, mimics: &[Option<Mimic>]) -> Result<Option<Mimic>> {
    let mut whole = Mimic { link, multiplier: 1.0, offset: 0.0 };
    for _ in mimics {
        let Some(step) = mimics[whole.link] else {
            let is_sound =
                whole.multiplier.abs() <= MAX_COORDINATE && whole.offset.abs() <= MAX_COORDINATE;
            ensure!(is_sound, File, "its mimic's multiplier or offset is past {MAX_COORDINATE:e}");
            return Ok(mimics[link].and(Some(whole)));
        };
        whole = Mimic {
            link: step.link,
            multiplier: whole.multiplier * step.multiplier,
            offset: whole.offset + whole.multiplier * step.offset,
        };
    }
    Err(fail!(File, "its chain of mimics is a loop"))
}

fn read_collisions(link: Element) -> Result<Vec<(Pose, Shape)>> {
    let mut collisions = Vec::new();
    for collision in link.all("collision") {
        let (origin, before) = (read_origin(collision)?, collisions.len());
        for shape in collision.all("geometry").flat_map(Element::children) {
            push(&mut collisions, (origin, read_shape(shape)?))?;
        }
        if collisions.len() == before {
            return Err(collision.blame(fail!(File, "has no <geometry> with a shape in it")));
        }
    }
    Ok(collisions)
}

fn read_shape(shape: Element) -> Result<Shape> {
    let length = |value| check_length("it", value).map_err(as_file_error);
    let size = |name| shape.parsed(name, None, |word| length(number(word)?));
    Ok(Shape::Primitive(match shape.name() {
        "sphere" => Primitive::sphere(size("radius")?),
        "box" => Primitive::cuboid(shape.parsed("size", None, |text| {
            let [x, y, z] = numbers(words(text))?;
            Ok(DVec3::new(length(x)?, length(y)?, length(z)?))
        })?),
        "cylinder" => Primitive::cylinder(size("radius")?, size("length")?),
        "capsule" | "drake:capsule" => Primitive::capsule(size("radius")?, size("length")?),
        "mesh" => {
            let file = shape.required("filename")?.trim().to_owned();
            return Ok(Shape::Mesh { file, scale: triple(shape, "scale", Some(DVec3::ONE))? });
        }
        _ => return Err(shape.blame(fail!(File, "not a sphere, box, cylinder, capsule or mesh"))),
    }))
}
