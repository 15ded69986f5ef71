//! The pairs of a robot's links that may touch: rigid ones, and an SRDF's or else neighbours.

use super::urdf::{Link, with_robot};
use crate::error::Result;
use crate::memory::push;
use crate::robot::{Description, Reason, Rule};
use std::collections::HashMap;

type Rules = Vec<([usize; 2], Rule)>;

/// What the text of a robot's description says, before its shapes are built.
pub struct Allowed {
    pub rules: Rules,
    by_default: Vec<bool>,
    /// With no SRDF, the highest link that each hangs from with no floating joint between.
    assemblies: Option<Vec<usize>>,
}

impl Allowed {
    pub fn read(srdf: &[u8], links: &[Link]) -> Result<Self> {
        let (rules, by_default) = (Vec::new(), vec![false; links.len()]);
        let mut allowed = Self { rules, by_default, assemblies: None };
        if srdf.trim_ascii().is_empty() {
            allowed.add_neighbours(links)?;
            allowed.assemblies = Some(highest(links, |link, _| !link.is_floating));
        } else {
            allowed.add_srdf(srdf, links)?;
        }
        let rigid = highest(links, |link, _| is_fixed(link));
        for pair in pairs(links.len()).filter(|&[a, b]| rigid[a] == rigid[b]) {
            allowed.add(pair, Rule::Allowed(Reason::Rigid))?;
        }
        Ok(allowed)
    }

    /// Gives the robot its rules. With no SRDF, that takes its shapes too.
    pub fn apply(self, robot: &mut Description) -> Result<()> {
        for (link, is_allowed) in robot.links.iter_mut().zip(self.by_default) {
            link.is_allowed_by_default = is_allowed;
        }
        robot.rules = self.rules;
        settle(&mut robot.rules);
        if let Some(assemblies) = self.assemblies {
            let open = pairs(assemblies.len())
                .filter(|&[a, b]| assemblies[a] == assemblies[b] && robot.rule([a, b]).is_none());
            for pair in robot.always_touching(open)? {
                push(&mut robot.rules, (pair, Rule::Allowed(Reason::AlwaysTouching)))?;
            }
            settle(&mut robot.rules);
        }
        Ok(())
    }

    fn add(&mut self, [a, b]: [usize; 2], rule: Rule) -> Result<()> {
        if a == b { Ok(()) } else { push(&mut self.rules, ([a.min(b), a.max(b)], rule)) }
    }

    /// As MoveIt reads them: a link's default yields to `enable_collisions`, and that to
    /// `disable_collisions`. A name that the URDF lacks allows nothing.
    fn add_srdf(&mut self, bytes: &[u8], links: &[Link]) -> Result<()> {
        let mut indices = HashMap::new();
        indices.try_reserve(links.len())?;
        indices.extend(links.iter().map(|link| link.name.as_str()).zip(0usize..));
        let index = |name: &str| indices.get(name).or_else(|| indices.get(name.trim())).copied();
        with_robot(bytes, |robot| {
            for element in robot.children() {
                let link = |name| element.required(name).map(|name| index(&name));
                let rule = match element.name() {
                    "disable_collisions" => Rule::Allowed(Reason::Srdf),
                    "enable_collisions" => Rule::Tested(Reason::Srdf),
                    "disable_default_collisions" => {
                        link("link")?.into_iter().for_each(|link| self.by_default[link] = true);
                        continue;
                    }
                    _ => continue,
                };
                if let (Some(a), Some(b)) = (link("link1")?, link("link2")?) {
                    self.add([a, b], rule)?;
                }
            }
            Ok(())
        })
    }

    /// Links that are next to each other once bare links (those with no geometry) are looked through.
    /// Two branches that both move are never neighbours: fingers on a bare palm can collide. Nor
    /// are links with a floating joint between them, which may be put anywhere.
    fn add_neighbours(&mut self, links: &[Link]) -> Result<()> {
        let is_bare = |link: usize| links[link].collisions.is_empty();
        let holder = |link: usize| links[link].parent.filter(|_| !links[link].is_floating);
        let mounts = highest(links, |link, parent| is_fixed(link) && is_bare(parent));
        for a in 0..links.len() {
            // The ancestors up to the first with geometry.
            let mut is_above = vec![false; links.len()];
            let mut ancestor = holder(a);
            while let Some(index) = ancestor {
                is_above[index] = true;
                ancestor = holder(index).filter(|_| is_bare(index));
            }
            for b in (0..links.len()).filter(|&b| is_above[b] || is_above[mounts[b]]) {
                self.add([a, b], Rule::Allowed(Reason::Adjacent))?;
            }
        }
        Ok(())
    }
}

fn is_fixed(link: &Link) -> bool {
    link.joint.is_none() && !link.is_floating
}

/// For each link, the highest that it reaches by steps from a link to its parent that `joins` takes.
fn highest(links: &[Link], joins: impl Fn(&Link, usize) -> bool) -> Vec<usize> {
    let mut tops = Vec::new();
    for (index, link) in links.iter().enumerate() {
        let parent = link.parent.filter(|&parent| joins(link, parent));
        tops.push(parent.map_or(index, |parent| tops[parent]));
    }
    tops
}

fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

/// Leaves each pair once, with the rule that counts.
fn settle(rules: &mut Rules) {
    rules.sort_unstable();
    rules.dedup_by_key(|entry| entry.0);
}
