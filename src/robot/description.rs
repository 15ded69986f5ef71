//! A robot as its files or its caller describe it.

use super::rule::Rule;
use crate::math::Pose;
use crate::shape::Tree;
use glam::DVec3;
use std::sync::Arc;

pub const MAX_LINKS: usize = 2048;

/// The root link is first, parents come before children, and names differ unless they are empty.
#[derive(Debug, Default)]
pub struct Description {
    pub links: Vec<Link>,
    /// In order, each pair once and with its lesser link first.
    pub rules: Vec<([usize; 2], Rule)>,
}

#[derive(Debug)]
pub struct Link {
    pub name: String,
    pub tree: Option<Arc<Tree>>,
    pub parent: Option<usize>,
    /// In the parent's frame, with the joint at zero.
    pub origin: Pose,
    /// None if no value moves it on its parent.
    pub joint: Option<Joint>,
    /// On a floating or planar joint, so that states are likely to give it poses.
    pub is_floating: bool,
    /// Whether it may touch any body or guest with which it has no rule.
    pub is_allowed_by_default: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    Revolute,
    Continuous,
    Prismatic,
}

#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    /// Of unit length.
    pub axis: DVec3,
    pub lower: f64,
    pub upper: f64,
    pub mimic: Option<Mimic>,
}

impl Joint {
    /// The values that states are taken to give it. Limits that leave no room were never filled in,
    /// as with URDF's default of 0 to 0, and no query enforces them.
    pub(super) fn range(&self) -> [f64; 2] {
        if self.lower < self.upper {
            [self.lower, self.upper]
        } else {
            [f64::NEG_INFINITY, f64::INFINITY]
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Mimic {
    /// A link whose joint mimics no other.
    pub link: usize,
    pub multiplier: f64,
    pub offset: f64,
}

impl Description {
    pub fn rule(&self, pair: [usize; 2]) -> Option<Rule> {
        let place = self.rules.binary_search_by_key(&pair, |entry| entry.0).ok()?;
        Some(self.rules[place].1)
    }

    /// The lesser link comes first.
    pub fn allows(&self, pair: [usize; 2]) -> bool {
        let by_default = || pair.iter().any(|&link| self.links[link].is_allowed_by_default);
        self.rule(pair).map_or_else(by_default, Rule::allows)
    }
}
