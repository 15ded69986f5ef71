//! The way out that the faces which cross suggest, and the wall that lies that way.

use super::lead::{Crossings, Lead};
use super::overlap::{Faces, Overlap, SlideEnd, Stop};
use crate::walk::{Body, Pair, Share, for_each_pair};
use glam::DVec3;
use std::ops::ControlFlow;

/// Past this many pairs of parts that meet, as where a mesh lies on its copy, they give no lead.
const MAX_CROSSINGS: usize = 20_000;

/// Of a fine mesh, down to an eighth mostly gives as good a first lead, if this many of those cross.
const SAMPLE: Share = Share { whole_levels: 2, most_halvings: 3 };
const FEWEST_SAMPLED: usize = 4;

/// The first move along a lead is this many of its lengths. Much more could pass a second wall.
const FIRST_LENGTH: f64 = 1.5;

impl Overlap<'_> {
    /// Of the triangles that cross after a move by `shift`.
    pub fn lead(&self, shift: DVec3) -> Option<Lead> {
        self.lead_of(shift, Share::ALL, 1)
    }

    /// Of a sample of those that cross with no move, if a mesh is fine enough for one.
    pub fn sampled_lead(&self) -> Option<Lead> {
        let height = self.a.hierarchy.height.max(self.b.hierarchy.height);
        (height > SAMPLE.whole_levels).then(|| self.lead_of(DVec3::ZERO, SAMPLE, FEWEST_SAMPLED))?
    }

    fn lead_of(&self, shift: DVec3, share: Share, fewest: usize) -> Option<Lead> {
        let centre = if self.a.diagonal < self.b.diagonal {
            self.a.bounds.centre()
        } else {
            self.placement.apply(self.b.bounds.centre()) + shift
        };
        let (mut crossings, reach) =
            (Crossings::new(centre, self.size() + self.run_on()), self.lift());
        let mut add = |pair: &Pair, slots| {
            let parts = pair.parts(slots);
            if parts[0].is_within(&parts[1], reach, self.tolerance.touch) {
                crossings.add(
                    &parts,
                    pair.ways_out(slots, &parts),
                    |way| pair.outer(way),
                    |point| pair.host.pose.apply(point),
                );
            }
            if crossings.count > MAX_CROSSINGS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(reach.into())
            }
        };
        let has_triangles = |body: &Body| body.tree.has_triangles();
        let flow = self.with_bodies(shift, |a, b| {
            for_each_pair(a, b, self.tolerance, reach, |pair| {
                if [pair.host, pair.visitor].iter().any(has_triangles) {
                    pair.walk_share(reach, share, |slots| add(pair, slots)).flow()?;
                }
                ControlFlow::Continue(reach)
            })
        });
        crossings.lead().filter(|_| flow.is_continue() && crossings.count >= fewest)
    }

    /// Goes on from `shift` until the faces that lead are clear, and slides back to them.
    pub fn stop_ahead(&self, shift: DVec3, lead: &Lead, longest: f64) -> Option<Stop> {
        let (mut blocked, mut length) = (0.0, FIRST_LENGTH * lead.length + self.run_on());
        while blocked < longest {
            let [from, to] = [length, 0.5 * blocked].map(|length| shift + lead.direction * length);
            let leads = |pair: &Pair, slots, parts: &_, way| pair.leads(slots, parts, way);
            if !self.parts_hit_after(from, lead.direction, leads)
                && let SlideEnd::Stopped(_, stop) = self.slide(from, to, Faces::Leading)
            {
                return Some(stop);
            }
            (blocked, length) = (length, 2.0 * length);
        }
        None
    }
}
