//! Snaps edges together across hairline cracks and T-junctions, so that those which run along each
//! other take just the same steps.

use super::holes::Lid;
use super::rings::is_collapsed;
use super::sets::Sets;
use super::{Groups, Welded};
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
use glam::DVec3;
use std::mem::replace;
use std::ops::ControlFlow;

/// Several times what the search about a vertex takes in a real mesh.
const SEARCH_STEPS: usize = 96;
/// For the mesh, and for each face: twice what one takes whose triangles are all loose.
const MOST_STEPS: [usize; 2] = [100_000, 6];
/// Each goes one edge farther along lines that run beside each other, and looks at every face.
const WAVES: usize = 32;
/// No vertex moves by more than this many cracks, however far a chain of near ones leads.
const FARTHEST: f64 = 2.0;

/// A vertex that lies on an edge.
#[derive(Clone, Copy, Default)]
struct Junction {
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
    /// Among leaders, by the lesser end of their edges and then in order.
    junctions: Groups<Junction>,
}

impl Snap {
    /// `is_touched` marks the vertices at faults. `None` if there are far more T-junctions than faces.
    pub fn new(
        tree: &Tree,
        welded: &Welded,
        faces: &[[u32; 3]],
        mut is_touched: Vec<bool>,
        crack: f64,
    ) -> Result<Option<Self>> {
        let position = |vertex: u32| welded.positions[vertex as usize];
        let is_within =
            |a: u32, b: u32, reach: f64| position(a).distance_squared(position(b)) <= reach * reach;
        let along = |vertex: u32, [from, to]: [u32; 2]| {
            let way = position(to) - position(from);
            (position(vertex) - position(from)).dot(way) / way.length_squared()
        };
        let (mut clusters, mut junctions) = (Sets::new(welded.positions.len())?, Vec::new());
        let (mut is_searched, mut wave) = (filled(false, is_touched.len())?, Vec::new());
        let budget = Self::budget(faces.len());
        // Faces that were paired wrongly lie along a line from a fault, so the search spreads from those.
        for _ in 0..WAVES {
            for face in faces {
                let [a, b, c] = three!(i => is_touched[face[i] as usize]);
                if (a | b | c) && !is_collapsed(face) {
                    wave.try_reserve(face.len())?;
                    wave.extend(
                        face.iter().filter(|&&it| !replace(&mut is_searched[it as usize], true)),
                    );
                }
            }
            if wave.is_empty() {
                break;
            }
            for vertex in wave.drain(..) {
                near_sides(tree, faces, (vertex, position(vertex)), crack, |edge| {
                    if let Some(&end) = edge.iter().find(|&&end| is_within(vertex, end, crack)) {
                        clusters.unite(vertex, end);
                        [vertex, end].into_iter().for_each(|it| is_touched[it as usize] = true);
                        return Ok(());
                    }
                    let share = along(vertex, edge).clamp(0.0, 1.0);
                    let foot = position(edge[0]).lerp(position(edge[1]), share);
                    if foot.distance(position(vertex)) > crack {
                        return Ok(());
                    }
                    [vertex, edge[0], edge[1]]
                        .into_iter()
                        .for_each(|it| is_touched[it as usize] = true);
                    budget.spend();
                    push(&mut junctions, Junction { edge, along: share, vertex })
                })?;
                if budget.is_spent() {
                    return Ok(None);
                }
            }
        }
        let mut leaders = clusters.flatten();
        for (vertex, link) in (0..).zip(&mut leaders) {
            *link =
                if is_within(vertex, *link >> 1, FARTHEST * crack) { *link >> 1 } else { vertex };
        }
        junctions.retain_mut(|junction| {
            let [a, b, vertex] = [junction.edge[0], junction.edge[1], junction.vertex]
                .map(|vertex| leaders[vertex as usize]);
            let edge = [a.min(b), a.max(b)];
            *junction = Junction { edge, along: along(vertex, edge), vertex };
            a != b && !edge.contains(&vertex)
        });
        let by_start = junctions.iter().map(|&junction| [(junction.edge[0], junction)]);
        let mut junctions = Groups::new(leaders.len(), by_start)?;
        junctions.sort_each_by(|a, b| {
            a.edge[1]
                .cmp(&b.edge[1])
                .then(a.along.total_cmp(&b.along))
                .then(a.vertex.cmp(&b.vertex))
        });
        Ok(Some(Self { crack, is_touched, leaders, junctions }))
    }

    /// For the junctions, or the steps, of a mesh of so many faces.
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
        let later = self.junctions.slice(edge[0]);
        let later = &later[later.partition_point(|it| it.1.edge[1] < edge[1])..];
        let within = later.iter().take_while(move |it| it.1.edge == edge).map(|it| it.1.vertex);
        let steps = within.chain((from != to).then_some(edge[1])).scan(edge[0], move |at, next| {
            let before = replace(at, next);
            Some(if from < to { [before, next] } else { [next, before] })
        });
        // Each face at an edge has listed its junctions.
        steps.filter(|step| step[0] != step[1])
    }

    /// Whether its steps are any but itself.
    pub fn moves(&self, ends: [u32; 2]) -> bool {
        !self.steps(ends).eq([ends])
    }

    /// Lids that move a surface's border from `ends` to their steps.
    pub fn strip(&self, ends @ [from, to]: [u32; 2]) -> impl Iterator<Item = Lid> {
        let steps = self.steps(ends).chain([[from, self.leaders[from as usize]]]);
        steps.map(move |[a, b]| Lid { corners: [to, a, b], width: self.crack })
    }
}

/// Visits each side of another face that may be within `reach` of a vertex at `position`. The faces
/// are those of `tree`, but for welds and those that are collapsed.
fn near_sides(
    tree: &Tree,
    faces: &[[u32; 3]],
    (vertex, position): (u32, DVec3),
    reach: f64,
    visit: impl FnMut([u32; 2]) -> Result<()>,
) -> Result<()> {
    // A weld and the lanes' rounding each move a side by far less than any reach.
    let (mesh, reach) = (tree.as_mesh(), 1.25 * reach as f32);
    let mut near = ArrayVec::<[u32; 2], { 3 * LANES * SEARCH_STEPS }>::new();
    let point = (position - tree.origin).as_vec3a();
    let budget = Budget::new(SEARCH_STEPS);
    let _ = with_simd!(simd => {
        let around = Aabbs::splat(simd, Aabb::point(point).grown(reach.into()));
        search(
            simd,
            &tree.hierarchy,
            0.0,
            #[inline(always)]
            |_, boxes| if budget.spend() { boxes.axis_gaps(&around) } else { splat(simd, f32::INFINITY) },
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
    near.drain(..).try_for_each(visit)
}
