//! URDF: the kinematic tree and its collision shapes. Visuals, inertia and plug-ins are not read.

mod collisions;
mod origin;
mod xacro;

pub use collisions::CollisionShape;

use super::collect;
use super::text::{decode, number, vector, words};
use super::xml::{Document, Element};
use crate::error::{Error, Result};
use crate::math::{Direction, MAX_COORDINATE, Pose};
use crate::memory::push;
use crate::robot::{Joint, JointKind, MAX_LINKS, Mimic};
use crate::{ensure, fail};
use collisions::{read_collisions, refuse_misplaced};
use glam::DVec3;
use origin::read_origin;
use std::borrow::Cow;
use std::collections::HashMap;

/// Of a URDF or an SRDF.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
/// Drake lets a joint hang from this link without declaring it.
const WORLD: &str = "world";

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
    pub collisions: Vec<(Pose, CollisionShape)>,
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
    xacro::refuse(robot)?;
    read(robot)
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Link>> {
    with_robot(bytes, |robot| {
        let (links, joints) = (Named::new(robot, "link")?, Named::new(robot, "joint")?);
        let places = arrange(&links, &joints)?;
        let mut result = collect(places.iter().map(read_link))?;
        refuse_misplaced(robot)?;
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
struct LinkPlace<'a> {
    /// `None` for a `world` that only joints name.
    link: Option<Element<'a>>,
    /// The parent's place, and the joint to it.
    parent: Option<(usize, Element<'a>)>,
}

/// Depth first, with branches in the order of their joints in the file.
fn arrange<'a>(links: &Named<'a>, joints: &Named<'a>) -> Result<Vec<LinkPlace<'a>>> {
    let count = links.elements.len();
    ensure!(count > 0, File, "the robot has no links");
    // The index `count` is for an undeclared `world`.
    let mut children = vec![Vec::new(); count + 1];
    let mut has_parent = vec![false; count];
    for &joint in &joints.elements {
        let end = |role| {
            let end = joint.child(role)?;
            let name = end.required("link")?;
            let index = links.indices.get(&name).copied();
            let index = index.or((role == "parent" && name == WORLD).then_some(count));
            index.ok_or_else(|| end.blame(fail!(File, "there is no link \"{name}\"")))
        };
        let (parent, child) = (end("parent")?, end("child")?);
        if std::mem::replace(&mut has_parent[child], true) {
            let name = links.elements[child].required("name")?;
            return Err(joint.blame(fail!(File, "link \"{name}\" has a parent already")));
        }
        children[parent].push((child, joint));
    }
    let world = (!children[count].is_empty()).then_some(count);
    let roots: Vec<_> = (0..count).filter(|&link| !has_parent[link]).chain(world).take(2).collect();
    if let [first, second] = roots[..] {
        let name = |link: usize| name_of(links.elements.get(link).copied());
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
        push(&mut places, LinkPlace { link: links.elements.get(link).copied(), parent })?;
    }
    ensure!(
        places.len() <= MAX_LINKS,
        Limit,
        "with \"{WORLD}\" the robot passes the limit of {MAX_LINKS} links"
    );
    match children.iter().flatten().next() {
        Some((_, joint)) => {
            Err(joint.blame(fail!(File, "a loop of joints cuts this off from the root")))
        }
        None => Ok(places),
    }
}

fn name_of(link: Option<Element>) -> Result<String> {
    link.map_or(Ok(WORLD.into()), |link| link.required("name")).map(Cow::into_owned)
}

fn read_link(place: &LinkPlace) -> Result<Link> {
    let name = name_of(place.link)?;
    let read = || {
        let collisions = place.link.map(read_collisions).transpose()?.unwrap_or_default();
        let Some((_, joint)) = place.parent else {
            return Ok((Pose::IDENTITY, None, collisions));
        };
        Ok((read_origin(joint)?, read_joint(joint)?, collisions))
    };
    let (origin, joint, collisions) =
        read().map_err(|error: Error| error.within(format_args!("link \"{name}\"")))?;
    let kind = place.parent.map(|(_, joint)| joint.required("type")).transpose()?;
    let is_floating = matches!(kind.as_deref(), Some("floating" | "planar"));
    let parent = place.parent.map(|(parent, _)| parent);
    Ok(Link { name, parent, origin, joint, is_floating, collisions })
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
            vector(words(text))?.direction().ok_or_else(|| fail!(File, "the axis is zero"))
        })
    })?;
    let (lower, upper) =
        if kind == JointKind::Continuous { UNLIMITED } else { read_limits(joint)? };
    Ok(Some(Joint { name, kind, axis, lower, upper, mimic: None }))
}

const UNLIMITED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// The tighter of the hard and the soft limit on each side, as in MoveIt. There a soft limit that
/// is left out is 0, which locks a joint whose controller only has gains; here it limits nothing.
fn read_limits(joint: Element) -> Result<(f64, f64)> {
    let read = |element, [lower, upper]: [&str; 2], default: (f64, f64)| -> Result<_> {
        let Some(it) = joint.find(element) else {
            return Ok(UNLIMITED);
        };
        Ok((it.parsed(lower, Some(default.0), bound)?, it.parsed(upper, Some(default.1), bound)?))
    };
    let hard = read("limit", ["lower", "upper"], (0.0, 0.0))?;
    let soft = read("safety_controller", ["soft_lower_limit", "soft_upper_limit"], UNLIMITED)?;
    Ok((hard.0.max(soft.0), hard.1.min(soft.1)))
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
fn read_mimics(places: &[LinkPlace], links: &[Link]) -> Result<Vec<Option<Mimic>>> {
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
