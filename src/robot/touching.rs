//! The pairs of a robot's links that touch whatever its joints do.

use super::axis::JointAxis;
use super::description::Description;
use crate::error::Result;
use crate::math::Pose;
use crate::memory::{push, reserved};
use crate::query::hits;
use crate::walk::Body;

/// A pair that parts in 1% of all states passes this many with a chance of 3 in 100,000.
const STATES: usize = 1024;
/// Keeps a heap of links quick to load. A pair that is given up on stays tested.
const MAX_PAIRS: usize = 256;
/// Stands for a limit that is infinite, in radians or metres.
const FAR: f64 = 1e3;

impl Description {
    /// Those of `pairs` that touch at the zero pose, and in seeded states within the limits.
    pub fn always_touching(
        &self,
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> Result<Vec<[usize; 2]>> {
        let mut values = vec![0.0; self.links.len()];
        let mut touching = self.touching(pairs, &values)?;
        let mut seed = 0u64;
        for state in 1..=STATES {
            touching.truncate(MAX_PAIRS * STATES / state);
            if touching.is_empty() {
                break;
            }
            for (value, link) in values.iter_mut().zip(&self.links) {
                let Some(joint) = &link.joint else { continue };
                let [lower, upper] = joint.range().map(|end| end.clamp(-FAR, FAR));
                // Knuth's generator for MMIX.
                seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                *value = lower + (upper - lower) * (seed as f64 / u64::MAX as f64);
            }
            touching = self.touching(touching.into_iter(), &values)?;
        }
        Ok(touching)
    }

    /// `values` has one for each link.
    fn touching(
        &self,
        pairs: impl Iterator<Item = [usize; 2]>,
        values: &[f64],
    ) -> Result<Vec<[usize; 2]>> {
        let mut poses: Vec<Pose> = reserved(self.links.len())?;
        for (link, &own) in self.links.iter().zip(values) {
            let local = link.joint.as_ref().map_or(link.origin, |joint| {
                let value =
                    joint.mimic.map_or(own, |it| values[it.link] * it.multiplier + it.offset);
                JointAxis::new(&link.origin, joint).pose_at(value).pose()
            });
            poses.push(link.parent.map_or(local, |parent| &poses[parent] * &local));
        }
        let body = |link: usize| Some(Body::new(self.links[link].tree.as_deref()?, &poses[link]));
        let mut touching = Vec::new();
        for pair in pairs {
            if let [Some(a), Some(b)] = pair.map(body)
                && hits(a, b, 0.0)?
            {
                push(&mut touching, pair)?;
            }
        }
        Ok(touching)
    }
}
