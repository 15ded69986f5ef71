//! The corners of the area over which two bodies lie flat on each other.

use super::facet::{COMPASS, Facet};
use super::survey::{Cost, FLAT_COSINE, FLAT_SINE, FLAT_SLOPE, Survey};
use super::window::Gaps;
use crate::convex::{Part, Separation};
use crate::query::Contact;
use crate::walk::Pair;
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};
use std::ops::ControlFlow;

pub const MAX_CORNERS: usize = COMPASS.len();
/// Turns the compass off the axes, which edges often follow: a whole edge would tie.
const SKEW: f64 = 0.3;
/// Of the smaller body. Where a tilted edge crosses a mesh's inner edges, its points stray a little.
const SIDE_WIDTH: f64 = 0.005;

pub type Corners = ArrayVec<Contact, MAX_CORNERS>;

struct Outline<'o> {
    survey: &'o Survey<'o>,
    site: &'o Contact,
    /// The widest gap of a corner.
    reach: f64,
    /// Across the site's normal, in the world.
    ways: [DVec3; MAX_CORNERS],
    /// The farthest contact each way, and how far from the site that is.
    corners: [Contact; MAX_CORNERS],
    extents: [f64; MAX_CORNERS],
}

/// The site and the ways, in a host's frame.
struct Local {
    point: DVec3,
    normal: DVec3,
    ways: [DVec3; MAX_CORNERS],
}

impl Survey<'_> {
    /// The outermost contacts that face as `site` does, and rise from it by no more than a flat slope.
    pub fn corners(&self, site: &Contact) -> Corners {
        let (x, y) = site.normal.any_orthonormal_pair();
        let ways = COMPASS.map(|way| DVec2::from_angle(SKEW).rotate(way));
        let highest = self.margin.min(site.distance + FLAT_SLOPE * self.size);
        let mut outline = Outline {
            survey: self,
            site,
            reach: highest.max(-site.distance) + self.tie,
            ways: ways.map(|way| x * way.x + y * way.y),
            corners: [*site; MAX_CORNERS],
            // Short of the site, so that it is found again if it is a corner.
            extents: [-self.grain; MAX_CORNERS],
        };
        self.renew_work();
        self.search(outline.reach, |pair| outline.of_members(pair));
        let found =
            outline.corners.into_iter().zip(outline.extents).filter(|it| it.1 > -self.grain);
        without_sides(found.map(|it| it.0).collect(), SIDE_WIDTH * self.size + self.tie)
    }
}

/// Takes contacts in order round an outline, and drops those within `width` of their neighbours' join.
fn without_sides(mut corners: Corners, width: f64) -> Corners {
    while corners.len() > 1 {
        let point = |place: usize| corners[place % corners.len()].point_a;
        let bulge = |place: usize| {
            let (start, end) = (point(place + corners.len() - 1), point(place + 1));
            let ((way, length), offset) =
                ((end - start).normalize_and_length(), point(place) - start);
            offset.distance(way * offset.dot(way).clamp(0.0, length))
        };
        match (0..corners.len()).map(bulge).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((place, bulge)) if bulge <= width => corners.remove(place),
            _ => break,
        };
    }
    corners
}

impl Outline<'_> {
    fn of_members(&mut self, pair: &Pair) -> ControlFlow<()> {
        let (survey, reach, pose) = (self.survey, self.reach, pair.host.pose);
        let on_host = pair.ordered([self.site.point_a, self.site.point_b()])[0];
        let local = Local {
            point: pose.unapply(on_host),
            normal: pair.local_normal(self.site.normal),
            ways: self.ways.map(|way| pose.unrotate(way)),
        };
        let across = local.ways.iter().step_by(2).map(|&way| (way, self.lean()));
        let gaps: Gaps = across.chain([(local.normal, reach)]).collect();
        pair.guest_parts(reach, &gaps, &mut |guest| {
            survey.spend(Cost::Glance)?;
            if !self.may_widen(&local, &[guest]) {
                return ControlFlow::Continue(());
            }
            survey.spend(Cost::Measure)?;
            let facet = Facet::new(guest, -local.normal);
            pair.host_parts(guest, reach, &gaps, &mut |host| {
                survey.spend(Cost::Glance)?;
                if !self.may_widen(&local, &[host, guest]) {
                    return ControlFlow::Continue(());
                }

                Facet::new(host, local.normal).meet(&facet, survey.tie, &mut |separation| {
                    self.offer(pair, &local, separation);
                });
                survey.spend(Cost::Measure)
            })
        })
    }

    /// How far across the site's normal a corner's two points may be from each other.
    fn lean(&self) -> f64 {
        FLAT_SINE * self.reach + self.survey.tie
    }

    /// Whether all these parts reach past the same corner.
    fn may_widen(&self, local: &Local, parts: &[&Part]) -> bool {
        local.ways.iter().zip(self.extents).any(|(&way, extent)| {
            let known = local.point.dot(way) + extent;
            parts.iter().all(|part| part.height(way) + self.lean() > known)
        })
    }

    fn offer(&mut self, pair: &Pair, local: &Local, separation: Separation) {
        let Separation { distance, point_a, normal, .. } = separation;
        let (survey, offset) = (self.survey, point_a - local.point);
        let extents = local.ways.map(|way| offset.dot(way));
        let widens = |way: &usize| extents[*way] > self.extents[*way] + survey.tie;
        let widened: ArrayVec<usize, MAX_CORNERS> = (0..MAX_CORNERS).filter(widens).collect();
        let rise = (distance - self.site.distance).abs() - survey.tie;
        if !widened.is_empty()
            && survey.admits(distance)
            && rise <= FLAT_SLOPE * offset.length()
            && let contact = pair.report([0; 2], distance, point_a, normal)
            && let Some(corner) = survey.confirm(contact, FLAT_COSINE)
        {
            for way in widened {
                (self.corners[way], self.extents[way]) = (corner, extents[way]);
            }
        }
    }
}
