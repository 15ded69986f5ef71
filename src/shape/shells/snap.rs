//! Snaps edges together across hairline cracks and T-junctions, so that those which run along each
//! other take just the same steps.

use super::Welded;
use super::edges::is_collapsed;
use super::holes::Lid;
use super::sets::Sets;
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, TINY, splat};
use crate::math::{Aabb, Vectors};
use crate::memory::{filled, push};
use crate::shape::Tree;
use crate::shape::ray::Budget;
use crate::tree::{Aabbs, search};
use crate::{three, with_simd};
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use std::ops::ControlFlow;

/// Several times what the search about a vertex takes in a real mesh.
const SEARCH_STEPS: usize = 96;
/// For the mesh, and for each face: twice what one takes whose triangles are all loose.
const MOST_STEPS: [usize; 2] = [100_000, 6];
/// No vertex moves by more than this many cracks, however far a chain of near ones leads.
const FARTHEST: f64 = 2.0;

/// A vertex that lies on an edge.
#[derive(Clone, Copy)]
struct Stop {
    /// Its lesser end first.
    edge: [u32; 2],
    along: f64,
    vertex: u32,
}

pub struct Snap {
    pub crack: f64,
    is_touched: Vec<bool>,
    /// For each vertex, the one that stands for it.
    leaders: Vec<u32>,
    /// Among leaders, and in order.
    stops: Vec<Stop>,
}

impl Snap {
    /// `None` if there are far more T-junctions than faces.
    pub fn new(
        tree: &Tree,
        welded: &Welded,
        faces: &[[u32; 3]],
        crack: f64,
    ) -> Result<Option<Self>> {
        let position = |vertex: u32| welded.positions[vertex as usize];
        let is_within =
            |a: u32, b: u32, reach: f64| position(a).distance_squared(position(b)) <= reach * reach;
        let along = |vertex: u32, [from, to]: [u32; 2]| {
            let way = position(to) - position(from);
            (position(vertex) - position(from)).dot(way) / way.length_squared()
        };
        let (mut clusters, mut stops) = (Sets::new(welded.positions.len())?, Vec::new());
        let mut is_touched = filled(false, welded.positions.len())?;
        let budget = Self::budget(faces.len());
        near_sides(tree, welded, faces, crack, &budget, |vertex, edge| {
            if let Some(&end) = edge.iter().find(|&&end| is_within(vertex, end, crack)) {
                clusters.unite(vertex, end);
                [vertex, end].into_iter().for_each(|it| is_touched[it as usize] = true);
                return Ok(());
            }
            let share = along(vertex, edge).clamp(0.0, 1.0);
            if position(edge[0]).lerp(position(edge[1]), share).distance(position(vertex)) > crack {
                return Ok(());
            }
            [vertex, edge[0], edge[1]].into_iter().for_each(|it| is_touched[it as usize] = true);
            budget.spend();
            push(&mut stops, Stop { edge, along: share, vertex })
        })?;
        if budget.is_spent() {
            return Ok(None);
        }
        let mut leaders = clusters.flatten();
        for (vertex, link) in (0..).zip(&mut leaders) {
            *link =
                if is_within(vertex, *link >> 1, FARTHEST * crack) { *link >> 1 } else { vertex };
        }
        stops.retain_mut(|stop| {
            let [a, b, vertex] =
                [stop.edge[0], stop.edge[1], stop.vertex].map(|vertex| leaders[vertex as usize]);
            let edge = [a.min(b), a.max(b)];
            *stop = Stop { edge, along: along(vertex, edge), vertex };
            a != b && !edge.contains(&vertex)
        });
        stops.sort_unstable_by(|a, b| {
            a.edge.cmp(&b.edge).then(a.along.total_cmp(&b.along)).then(a.vertex.cmp(&b.vertex))
        });
        stops.dedup_by_key(|stop| (stop.edge, stop.vertex));
        Ok(Some(Self { crack, is_touched, leaders, stops }))
    }

    /// For the stops, or the steps, of a mesh of so many faces.
    pub fn budget(face_count: usize) -> Budget {
        Budget::new(MOST_STEPS[0] + MOST_STEPS[1] * face_count)
    }

    /// If it touches neither end of an edge, nothing else runs along that.
    #[inline(always)]
    pub fn touches(&self, vertex: u32) -> bool {
        self.is_touched[vertex as usize]
    }

    /// The steps that stand for the one between these vertices. There are none if the two are one.
    pub fn steps(&self, ends: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
        let [from, to] = ends.map(|vertex| self.leaders[vertex as usize]);
        let edge = [from.min(to), from.max(to)];
        let later = &self.stops[self.stops.partition_point(|stop| stop.edge < edge)..];
        let stops = later.iter().take_while(move |stop| stop.edge == edge).map(|stop| stop.vertex);
        stops.chain((from != to).then_some(edge[1])).scan(edge[0], move |at, next| {
            let before = std::mem::replace(at, next);
            Some(if from < to { [before, next] } else { [next, before] })
        })
    }

    /// Lids that move a surface's border from `ends` to their steps.
    pub fn strip(&self, ends @ [from, to]: [u32; 2]) -> impl Iterator<Item = Lid> {
        let steps = self.steps(ends).chain([[from, self.leaders[from as usize]]]);
        steps.map(move |[a, b]| Lid { corners: [to, a, b], width: self.crack })
    }
}

/// Each vertex of `faces` with each side of another face that may be within `reach` of it. The faces
/// are those of `tree`, but for welds and those that are collapsed. It stops once `visits` is spent.
fn near_sides(
    tree: &Tree,
    welded: &Welded,
    faces: &[[u32; 3]],
    reach: f64,
    visits: &Budget,
    mut visit: impl FnMut(u32, [u32; 2]) -> Result<()>,
) -> Result<()> {
    let mut is_used = filled(false, welded.positions.len())?;
    for face in faces.iter().filter(|face| !is_collapsed(face)) {
        face.iter().for_each(|&vertex| is_used[vertex as usize] = true);
    }
    // A weld and the lanes' rounding each move a side by far less than any reach.
    let (mesh, reach) = (tree.as_mesh(), 1.25 * reach as f32);
    let mut near = ArrayVec::<[u32; 2], { 3 * LANES * SEARCH_STEPS }>::new();
    for vertex in (0..is_used.len() as u32).filter(|&vertex| is_used[vertex as usize]) {
        if visits.is_spent() {
            break;
        }
        let point = (welded.positions[vertex as usize] - tree.origin).as_vec3a();
        let budget = Budget::new(SEARCH_STEPS);
        let _ = with_simd!(simd => {
            let around = Aabbs::splat(simd, Aabb::point(point).grown(reach.into()));
            search(
                simd,
                &tree.hierarchy,
                0.0,
                #[inline(always)]
                |_, boxes| if budget.spend() { boxes.distances(&around, false) } else { splat(simd, f32::INFINITY) },
                #[inline(always)]
                |leaf, _| {
                    if !budget.spend() {
                        return ControlFlow::Break(());
                    }
                    let corners = mesh.corners(simd, leaf);
                    let sides = three!(i => {
                        let way = corners[(i + 1) % 3] - corners[i];
                        let offset = Vectors::splat(simd, point) - corners[i];
                        let share = (offset.dot(way) / (way.dot(way) + TINY)).max(0.0).min(1.0);
                        let across = offset - way * share;
                        mesh.lanes(leaf).within(across.dot(across), reach * reach).0
                    });
                    for lane in LaneSet(sides[0] | sides[1] | sides[2]) {
                        let face = faces[mesh.tag(leaf * LANES as u32 + lane as u32).index() as usize];
                        if !face.contains(&vertex) && !is_collapsed(&face) {
                            let own = (0..3).filter(|&i| sides[i] >> lane & 1 == 1);
                            near.extend(own.map(|i| [face[i], face[(i + 1) % 3]]));
                        }
                    }
                    ControlFlow::Continue(0.0)
                },
            )
        });
        near.drain(..).try_for_each(|side| visit(vertex, side))?;
    }
    Ok(())
}
