//! The pairs of a robot's links that may touch: an SRDF's, or else neighbours.

use super::collect;
use super::urdf::{Link, with_robot};
use crate::error::Result;
use crate::memory::push;
use std::collections::HashMap;

/// As MoveIt reads them: a link's default yields to `enable_collisions`, and that to
/// `disable_collisions`. A name that the URDF lacks allows nothing.
pub fn from_srdf(bytes: &[u8], links: &[Link]) -> Result<Vec<(usize, usize)>> {
    let mut indices = HashMap::new();
    indices.try_reserve(links.len())?;
    indices.extend(links.iter().map(|link| link.name.as_str()).zip(0usize..));
    let count = links.len();
    let mut by_default = vec![false; count];
    let mut named = HashMap::new();
    with_robot(bytes, |robot| {
        for element in robot.children() {
            let link = |name| element.required(name).map(|name| indices.get(&*name).copied());
            match element.name() {
                "disable_default_collisions" => {
                    if let Some(link) = link("link")? {
                        by_default[link] = true;
                    }
                }
                name @ ("disable_collisions" | "enable_collisions") => {
                    if let (Some(a), Some(b)) = (link("link1")?, link("link2")?) {
                        named.try_reserve(1)?;
                        *named.entry((a.min(b), a.max(b))).or_default() |=
                            name == "disable_collisions";
                    }
                }
                _ => {}
            }
        }
        Ok(())
    })?;
    let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
    let is_allowed = |&(a, b): &(usize, usize)| {
        named.get(&(a, b)).copied().unwrap_or(by_default[a] || by_default[b])
    };
    collect(pairs.filter(is_allowed).map(Ok))
}

/// Links that are rigidly joined, or next to each other once bare links (those with no geometry)
/// are looked through. Two branches that both move are never neighbours: fingers on a bare palm
/// can collide.
pub fn neighbours(links: &[Link]) -> Result<Vec<(usize, usize)>> {
    let is_bare = |link: usize| links[link].collisions.is_empty();
    // The highest link that each is fixed to, and the highest by way of bare links alone.
    let (mut rigid, mut mount) = (Vec::new(), Vec::new());
    for (index, link) in links.iter().enumerate() {
        let fixed_to = link.parent.filter(|_| link.joint.is_none() && !link.is_floating);
        rigid.push(fixed_to.map_or(index, |parent| rigid[parent]));
        mount
            .push(fixed_to.filter(|&parent| is_bare(parent)).map_or(index, |parent| mount[parent]));
    }
    let mut pairs = Vec::new();
    for (a, link) in links.iter().enumerate() {
        // The ancestors up to the first with geometry.
        let mut is_above = vec![false; links.len()];
        let mut ancestor = link.parent;
        while let Some(index) = ancestor {
            is_above[index] = true;
            ancestor = links[index].parent.filter(|_| is_bare(index));
        }
        for b in 0..links.len() {
            let joined =
                if rigid[a] == rigid[b] { b < a } else { is_above[b] || is_above[mount[b]] };
            if joined {
                push(&mut pairs, (a.min(b), a.max(b)))?;
            }
        }
    }
    Ok(pairs)
}
