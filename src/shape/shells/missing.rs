//! Triangles and quadrilaterals that solids lack where they are tangled. They are found from the edges
//! alone, since which face goes on into which is known only once the solids are whole.

use super::holes::RimStep;
use super::measure::vector_area;
use super::sets::Sets;
use super::snapped::{Snapped, flow};
use super::topology::Border;
use super::walls::NARROW;
use super::{Groups, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::ray::Budget;
use arrayvec::ArrayVec;
use glam::DVec3;
use std::cell::Cell;

/// T-junctions cut a side into no more steps than this.
const MOST_STEPS: usize = 6;
const MOST_SIDES: usize = 4;
/// Faces within 30 degrees of each other's planes are of one wall.
const FLUSH_COSINE: f64 = 0.87;
/// The steps that may be left lacking, as at a fin or a bin: in a tangle, and for each that is filled.
const MOST_LEFT: [i32; 2] = [24, 2];
/// The steps that are looked at: for the mesh, and for each border.
const SEARCH_STEPS: [usize; 2] = [100_000, 32];

struct Edge<'a> {
    borders: &'a [Border],
    /// How many more faces run from its lesser end than back.
    flow: Cell<i32>,
}

#[derive(Clone, Copy, Default)]
struct EdgeStep {
    ends: RimStep,
    edge: usize,
}

/// A straight line of steps.
type StraightSide = ArrayVec<EdgeStep, MOST_STEPS>;

/// Sides, each from the end of the one before.
#[derive(Clone, Default)]
struct Contour(ArrayVec<StraightSide, MOST_SIDES>);

impl Contour {
    fn steps(&self) -> impl Iterator<Item = &EdgeStep> {
        self.0.iter().flatten()
    }

    fn corners(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|side| side[0].ends[0])
    }

    fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let corner = |side: usize| self.0[side][0].ends[0];
        (2..self.0.len()).map(move |last| [0, last - 1, last].map(corner))
    }
}

struct EdgeGraph<'a> {
    welded: &'a Welded<'a>,
    edges: Vec<Edge<'a>>,
    /// By their starts.
    steps: Groups<EdgeStep>,
    crack: f64,
    budget: Budget,
}

impl EdgeGraph<'_> {
    /// How many more faces run along it than back.
    fn flow(&self, step: &EdgeStep) -> i32 {
        self.edges[step.edge].flow.get() * if step.ends[0] < step.ends[1] { 1 } else { -1 }
    }

    fn is_lacking(&self, step: &EdgeStep) -> bool {
        self.flow(step) < 0
    }

    /// Counts a face with this contour so many times.
    fn count(&self, contour: &Contour, times: i32) {
        for &EdgeStep { ends: [from, to], edge } in contour.steps() {
            self.edges[edge].flow.update(|flow| flow + if from < to { times } else { -times });
        }
    }

    fn steps_from(&self, vertex: u32) -> impl Iterator<Item = EdgeStep> {
        self.steps.of(vertex).take_while(|_| self.budget.spend())
    }

    /// Adds each hole whose contour begins as `contour` does, which ends at `corner`. Faces are lacking along
    /// all its sides but the last, which may be another hole's too.
    fn find_holes(
        &self,
        contour: &mut Contour,
        corner: u32,
        holes: &mut Vec<Contour>,
    ) -> Result<()> {
        let start = contour.corners().next();
        let offset = |vertex: u32| self.position(vertex) - self.position(corner);
        let may_close = contour.0.len() >= 2;
        for first in self.steps_from(corner).filter(|step| may_close || self.is_lacking(step)) {
            let (mut side, mut next) = (StraightSide::new(), Some(first));
            while let Some(step) = next.filter(|&step| side.try_push(step).is_ok()) {
                let is_rim = side.iter().all(|step| self.is_lacking(step))
                    && side.iter().any(|step| self.flow(step) % 2 != 0);
                contour.0.push(side.clone());
                if may_close && start == Some(step.ends[1]) {
                    if self.is_hole(contour) {
                        push(holes, contour.clone())?;
                    }
                } else if is_rim && !contour.0.is_full() {
                    self.find_holes(contour, step.ends[1], holes)?;
                }
                contour.0.pop();
                let so_far = offset(step.ends[1]);
                next = self.steps_from(step.ends[1]).find(|step| {
                    let whole = offset(step.ends[1]);
                    (whole - so_far).dot(so_far) > 0.0
                        && so_far.cross(whole).length() <= self.crack * whole.length()
                });
            }
        }
        Ok(())
    }

    fn position(&self, vertex: u32) -> DVec3 {
        self.welded.positions[vertex as usize]
    }

    /// Whether it is flat and convex, and is in a wall that goes on from it with no other face at the edge.
    /// A bin's mouth is not, even in a counter. Past a quadrilateral, the wall must go far enough to make it narrow.
    fn is_hole(&self, contour: &Contour) -> bool {
        let corners: ArrayVec<_, MOST_SIDES> =
            contour.corners().map(|it| self.position(it)).collect();
        let corner = |place: usize| corners[place % corners.len()];
        let turn = |place: usize| [0, 1, 2].map(|ahead| corner(place + ahead));
        let normal = vector_area(turn(0)).normalize_or_zero();
        let is_convex = (0..corners.len()).map(turn).all(|turn| {
            let area = vector_area(turn);
            area.dot(normal)
                > (FLUSH_COSINE * area.length()).max(self.crack * turn[0].distance(turn[2]))
        });
        // How far a face goes beyond a side, as a share of the hole's width there. `None` if it is not flush.
        let beyond = |side: usize, border: &Border| {
            let [from, to, across] = turn(side);
            let area = vector_area([to, from, self.position(border.opposite)]);
            (area.dot(normal).abs() > FLUSH_COSINE * area.length())
                .then(|| area.dot(normal) / vector_area([from, to, across]).length())
        };
        let least = if corners.len() == 3 { 0.0 } else { 1.0 / NARROW - 1.0 };
        let goes_on = |side: usize| {
            contour.0[side].iter().filter(|step| self.is_lacking(step)).any(|step| {
                let shares = self.edges[step.edge].borders.iter().map(|it| beyond(side, it));
                shares.clone().all(|share| share.is_some())
                    && shares.flatten().any(|share| share > least)
            })
        };
        is_convex
            && match corners.len() {
                3 => (0..3).any(goes_on),
                _ => (goes_on(0) || goes_on(2)) && (goes_on(1) || goes_on(3)),
            }
    }

    /// Counts those of `holes` that account for what is lacking, and gives them.
    fn fill<'a>(&self, holes: &'a [Contour]) -> Result<Vec<&'a Contour>> {
        let is_plain = |hole: &Contour| hole.steps().all(|step| self.is_lacking(step));
        let mut taken = Vec::new();
        for hole in holes.iter().filter(|hole| is_plain(hole)) {
            self.count(hole, 1);
            push(&mut taken, hole)?;
        }
        // Where two share a side, the second is plain once the first is filled.
        for first in holes {
            let (last, others) = first.0.split_last().expect("a hole has sides");
            if !others.iter().flatten().all(|step| self.is_lacking(step)) {
                continue;
            }
            self.count(first, 1);
            let is_beside =
                |hole: &Contour| hole.steps().any(|it| last.iter().any(|own| own.edge == it.edge));
            let mut others = holes.iter().take_while(|_| self.budget.spend());
            match others.find(|hole| is_beside(hole) && is_plain(hole)) {
                Some(second) => {
                    self.count(second, 1);
                    [first, second].into_iter().try_for_each(|hole| push(&mut taken, hole))?;
                }
                None => self.count(first, -1),
            }
        }
        Ok(taken)
    }

    /// Drops the filled holes of tangles that are still far from whole, which are left to the seams.
    fn keep_worthwhile(&self, holes: &mut Vec<&Contour>) -> Result<()> {
        let mut tangles = Sets::new(self.welded.positions.len())?;
        self.edges.iter().for_each(|edge| tangles.unite(edge.borders[0].from, edge.borders[0].to));
        let links = tangles.flatten();
        let (tangle_of, mut gains) =
            (|at: u32| links[at as usize] as usize >> 1, filled(MOST_LEFT[0], links.len())?);
        for step in holes.iter().flat_map(|hole| hole.steps()) {
            gains[tangle_of(step.ends[0])] += MOST_LEFT[1];
        }
        for edge in &self.edges {
            gains[tangle_of(edge.borders[0].from)] -= edge.flow.get().abs();
        }
        holes.retain(|hole| hole.corners().all(|corner| gains[tangle_of(corner)] >= 0));
        Ok(())
    }
}

/// The triangles are wound as the caller wound the faces about them.
pub fn missing_triangles(welded: &Welded, snapped: &Snapped) -> Result<Vec<[u32; 3]>> {
    let (mut edges, mut holes, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    if !snapped.may_lack_faces {
        return Ok(triangles);
    }
    for borders in snapped.edges() {
        push(&mut edges, Edge { borders, flow: flow(borders).into() })?;
    }
    let steps = collected(edges.iter().enumerate().map(|(edge, Edge { borders, .. })| {
        let [a, b] = borders[0].edge();
        [[a, b], [b, a]].map(|ends| (ends[0], EdgeStep { ends, edge }))
    }))?;
    let steps = Groups::new(welded.positions.len(), steps.iter().copied())?;
    let budget = Budget::new(SEARCH_STEPS[0] + SEARCH_STEPS[1] * snapped.borders.len());
    let graph = EdgeGraph { welded, edges, steps, crack: snapped.snap.crack, budget };
    for corner in 0..welded.positions.len() as u32 {
        graph.find_holes(&mut Contour::default(), corner, &mut holes)?;
    }
    holes.sort_unstable_by_key(|hole| hole.0.len());
    let mut holes = graph.fill(&holes)?;
    graph.keep_worthwhile(&mut holes)?;
    holes
        .into_iter()
        .flat_map(Contour::triangles)
        .try_for_each(|triangle| push(&mut triangles, triangle))?;
    Ok(triangles)
}
