//! The joints of a URDF and the pairs of an SRDF, read with no help from the library.

use super::frame::Frame;
use glam::{DQuat, DVec3};
use roxmltree::{Document, Node};
use std::collections::HashMap;
use std::f64::consts::PI;

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    origin: Frame,
    axis: DVec3,
    pub slides: bool,
    pub limits: [f64; 2],
    /// The link whose value it takes, which is its own unless it is a mimic.
    pub source: u32,
    multiplier: f64,
    offset: f64,
}

impl Joint {
    /// The link in its parent's frame, for the source's value.
    pub fn at(&self, value: f64) -> Frame {
        let (value, still) = (value * self.multiplier + self.offset, Frame::default());
        self.origin
            * match self.slides {
                true => still.shifted(self.axis * value),
                false => Frame { rotation: DQuat::from_axis_angle(self.axis, value), ..still },
            }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Mount {
    Fixed,
    Floating,
    Joint(Joint),
}

/// A link that has a parent.
pub struct Child {
    pub id: u32,
    pub parent: u32,
    pub mount: Mount,
    /// With all joints at zero.
    pub local: Frame,
}

fn attribute<'a>(node: Node<'a, '_>, tag: &str, name: &str) -> Option<&'a str> {
    node.children().find(|child| child.has_tag_name(tag))?.attribute(name)
}

fn number(node: Node, tag: &str, name: &str) -> Option<f64> {
    attribute(node, tag, name).map(|text| text.trim().parse().unwrap())
}

fn vector(node: Node, tag: &str, name: &str) -> Option<DVec3> {
    let words = attribute(node, tag, name)?.split_whitespace();
    Some(DVec3::from_slice(&words.map(|word| word.parse().unwrap()).collect::<Vec<_>>()))
}

/// `id` gives the id of a link's name.
pub fn children(urdf: &str, id: impl Fn(&str) -> Option<u32>) -> Vec<Child> {
    let document = Document::parse(urdf).unwrap();
    let nodes = document.root_element().children().filter(|node| node.has_tag_name("joint"));
    let by_name: HashMap<_, _> = nodes.clone().map(|node| (node.attribute("name"), node)).collect();
    let end = |node, role| id(attribute(node, role, "link").unwrap()).unwrap();
    let read = |node| {
        let [roll, pitch, yaw] = vector(node, "origin", "rpy").unwrap_or_default().to_array();
        let origin = Frame {
            position: vector(node, "origin", "xyz").unwrap_or_default(),
            rotation: DQuat::from_euler(glam::EulerRot::ZYX, yaw, pitch, roll),
        };
        let (mut source, mut multiplier, mut offset) = (node, 1.0, 0.0);
        while let Some(&next) = by_name.get(&attribute(source, "mimic", "joint")) {
            offset += multiplier * number(source, "mimic", "offset").unwrap_or(0.0);
            multiplier *= number(source, "mimic", "multiplier").unwrap_or(1.0);
            source = next;
        }
        let limits = ["lower", "upper"].map(|name| number(node, "limit", name).unwrap_or(0.0));
        let (mount, local) = match node.attribute("type").unwrap() {
            "fixed" => (Mount::Fixed, origin),
            "floating" | "planar" => (Mount::Floating, origin),
            kind => {
                let joint = Joint {
                    origin,
                    axis: vector(node, "axis", "xyz").unwrap_or(DVec3::X).normalize(),
                    slides: kind == "prismatic",
                    limits: if kind == "continuous" { [-PI, PI] } else { limits },
                    source: end(source, "child"),
                    multiplier,
                    offset,
                };
                (Mount::Joint(joint), joint.at(0.0))
            }
        };
        Child { id: end(node, "child"), parent: end(node, "parent"), mount, local }
    };
    nodes.map(read).collect()
}

/// The links that each `tag` of an SRDF names in these attributes, where the robot has them.
pub fn named<const N: usize>(
    srdf: &str,
    tag: &str,
    attributes: [&str; N],
    id: impl Fn(&str) -> Option<u32>,
) -> Vec<[u32; N]> {
    let document = Document::parse(srdf).unwrap();
    let nodes = document.root_element().children().filter(|node| node.has_tag_name(tag));
    let ids = nodes.map(|node| attributes.map(|name| id(node.attribute(name).unwrap().trim())));
    ids.filter(|ids| !ids.contains(&None)).map(|ids| ids.map(Option::unwrap)).collect()
}
