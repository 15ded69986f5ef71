//! Finds the solids that are inside out among sheets that are watertight together, and turns them
//! over. Such a solid shows in a face with no solid behind it: it has cancelled another, or lies alone.
//! The same search peels a solid off the others.

use super::holes::wound;
use super::junctions::Fin;
use super::measure::{Measure, vector_area};
use super::{Groups, Topology, WELD, Welded};
use crate::error::Result;
use crate::memory::{collected, filled, push};
use crate::shape::ray::{Budget, rays};
use crate::shape::sight::Ray;
use crate::shape::{Tag, Tree};
use glam::DVec3;
use std::cell::OnceCell;
use std::f64::consts::{PI, TAU};

/// Behind this many faces of a sheet the winding number is sounded.
const SOUNDINGS: usize = 32;
/// The steps of all rays, and of all searches for a solid: for the mesh, and for each face.
const RAY_STEPS: [usize; 2] = [200_000, 64];
const SEARCH_STEPS: [usize; 2] = [1_000_000, 16];
/// The steps of one search.
const ONE_SEARCH: usize = 4_000;
/// The most sheets of one solid, which bounds the recursion.
const MOST_SHEETS: usize = 200;
/// About one heap of six boxes in 7,000 needs more than four.
const STARTS: usize = 12;
/// A turn may leave work for another pass over the sheets.
const PASSES: usize = 12;
/// Faces within this angle of each other, or of flat, are so but for their cracks.
const SLANT: f64 = 0.1;

/// The solids that a search may find.
#[derive(Clone, Copy, PartialEq)]
enum Sought {
    /// They come first, and the least of them: a room between slabs is also what is left of two
    /// solids that cancel, but those are not convex.
    Convex,
    Any,
}

pub struct Turning<'a> {
    tree: &'a Tree,
    welded: &'a Welded<'a>,
    sheets: &'a Topology,
    measures: &'a [Measure],
    tangle_of: &'a [u32],
    pub crack: f64,
    faces: Groups<u32>,
    edges: Vec<&'a [Fin]>,
    /// Each sheet's fins, with their places among `edges`.
    fins: Groups<(usize, Fin)>,
    /// Whether each sheet is hollow on its front, and on its back.
    is_hollow: Vec<OnceCell<[bool; 2]>>,
    ray_budget: Budget,
    search_budget: Budget,
}

/// Sheets that are to close into a solid.
struct Growth<'a> {
    sought: Sought,
    signs: &'a [i32],
    budget: Budget,
    sheets: Vec<u32>,
    /// Their fins.
    fins: Vec<(usize, Fin)>,
}

impl<'a> Turning<'a> {
    pub fn new(
        tree: &'a Tree,
        welded: &'a Welded,
        sheets: &'a Topology,
        measures: &'a [Measure],
        tangle_of: &'a [u32],
        fins: &'a [Fin],
        crack: f64,
    ) -> Result<Self> {
        let (count, face_count) = (measures.len(), welded.faces.len());
        let mut edges = Vec::new();
        fins.chunk_by(Fin::shares_edge).try_for_each(|edge| push(&mut edges, edge))?;
        let placed = (edges.iter().enumerate())
            .flat_map(|(place, edge)| edge.iter().map(move |&fin| [(fin.sheet, (place, fin))]));
        let faces = (0..face_count as u32)
            .filter_map(|face| Some([(sheets.patch_of(face)?.0 as u32, face)]));
        Ok(Self {
            tree,
            welded,
            sheets,
            measures,
            tangle_of,
            crack,
            faces: Groups::new(count, faces)?,
            fins: Groups::new(count, placed)?,
            edges,
            is_hollow: filled(OnceCell::new(), count)?,
            ray_budget: Budget::new(RAY_STEPS[0] + RAY_STEPS[1] * face_count),
            search_budget: Budget::new(SEARCH_STEPS[0] + SEARCH_STEPS[1] * face_count),
        })
    }

    /// Changes the `signs` of a tangle's sheets until each has solid behind it. False if that fails.
    pub fn turn_outwards(
        &self,
        tangle: impl ExactSizeIterator<Item = u32> + Clone,
        signs: &mut [i32],
    ) -> Result<bool> {
        // A turn may be of parts of two solids, and leave no way on. So other starts are tried too.
        let given = collected(tangle.clone().map(|sheet| signs[sheet as usize]))?;
        let mut has_turned = false;
        for start in 0..STARTS {
            let sign = [1, -1][start % 2];
            for (sheet, own) in tangle.clone().zip(&given) {
                signs[sheet as usize] = own * sign;
            }
            let order = tangle.clone().cycle().skip(start * given.len() / STARTS).take(given.len());
            if self.turn(order, signs, if start < 2 { Sought::Convex } else { Sought::Any })? {
                return Ok(true);
            }
            has_turned |=
                tangle.clone().zip(&given).any(|(sheet, own)| signs[sheet as usize] != own * sign);
            // With no turn to be found either way round, no order matters.
            if sign < 0 && !has_turned {
                break;
            }
        }
        Ok(false)
    }

    fn turn(
        &self,
        tangle: impl Iterator<Item = u32> + Clone,
        signs: &mut [i32],
        mut sought: Sought,
    ) -> Result<bool> {
        let mut is_mixed = false;
        for _ in 0..PASSES {
            let (mut is_sound, mut has_turned) = (true, false);
            for sheet in tangle.clone() {
                // Among solids of both windings, a sealed hollow may be where two of them cancel.
                let may_be_lost =
                    is_mixed && self.is_hollow(sheet)[usize::from(signs[sheet as usize] < 0)];
                let is_backed = self.has_solid_behind(sheet, signs);
                if is_backed && !may_be_lost {
                    continue;
                }
                if self.ray_budget.is_spent() || self.search_budget.is_spent() {
                    return Ok(false);
                }
                is_sound &= is_backed;
                for sheet in self.inside_out_solid(sheet, signs, sought)? {
                    signs[sheet as usize] *= -1;
                    (is_mixed, has_turned, is_sound) = (true, true, false);
                }
            }
            if is_sound || (!has_turned && sought == Sought::Any) {
                return Ok(is_sound);
            }
            if !has_turned {
                sought = Sought::Any;
            }
        }
        Ok(false)
    }

    /// Some of the sheet's faces, wound as it is.
    fn sample(&self, sheet: u32) -> impl Iterator<Item = [DVec3; 3]> {
        let faces = self.faces.of(sheet);
        let stride = faces.len().div_ceil(SOUNDINGS);
        faces.step_by(stride).map(|face| {
            let facing = self.sheets.patch_of(face).map_or(1, |place| place.1);
            self.welded.corners(&wound(self.welded.faces[face as usize], facing))
        })
    }

    fn is_hollow(&self, sheet: u32) -> [bool; 2] {
        *self.is_hollow[sheet as usize].get_or_init(|| {
            let slopes = self.sample(sheet).flat_map(|face| {
                let normal = vector_area(face).normalize_or_zero();
                let middle = |[a, b, c]: [DVec3; 3]| (a + b + c) / 3.0;
                self.sample(sheet).map(move |other| {
                    (middle(other) - middle(face)).normalize_or_zero().dot(normal)
                })
            });
            slopes.fold([false; 2], |[front, back], slope| {
                [front || slope > SLANT, back || slope < -SLANT]
            })
        })
    }

    /// Visits each crossing of the tangle of `sheet`: how far it is, and 1 or -1 as the ray leaves or
    /// enters a solid. False if the budget is spent.
    fn cast(&self, ray: Ray, sheet: u32, signs: &[i32], mut visit: impl FnMut(f64, i32)) -> bool {
        let tangle = self.tangle_of[sheet as usize];
        let weight = |tag: Tag| match self.sheets.patch_of(tag.index()) {
            Some((sheet, facing)) if self.tangle_of[sheet] == tangle => facing * signs[sheet],
            _ => 0,
        };
        ray.cast(self.tree, &self.ray_budget, &|tag| weight(tag) != 0, &mut |tag, crossing| {
            visit(crossing.depth, weight(tag) * crossing.sign);
            true
        })
    }

    /// How far it is to the first face that leads out of some solid of the tangle of `sheet`.
    pub fn way_out(&self, sheet: u32, signs: &[i32], start: DVec3, way: DVec3) -> Option<f64> {
        let (length, mut nearest) = (self.tree.diagonal, f64::INFINITY);
        let ray = Ray { start, direction: way, length, graze: 2.0 * WELD * length };
        let is_whole = self.cast(ray, sheet, signs, |depth, sign| {
            if sign > 0 {
                nearest = nearest.min(depth);
            }
        });
        (is_whole && nearest.is_finite()).then_some(nearest)
    }

    /// How many faces of the tangle of `sheet` pass within a crack or two of `spot`, across `normal`.
    pub fn count_faces_at(&self, sheet: u32, signs: &[i32], spot: DVec3, normal: DVec3) -> usize {
        let (reach, mut count) = (2.0 * self.crack, 0);
        let (start, graze) = (spot - normal * reach, 2.0 * WELD * self.tree.diagonal);
        let ray = Ray { start, direction: normal, length: 2.0 * reach, graze };
        self.cast(ray, sheet, signs, |_, _| count += 1);
        count
    }

    /// Takes the convex solid that each of `seeds` is part of out of a tangle that faces outwards, by making
    /// its `signs` 0. False if one is not found, or if the rest is not solid without them.
    pub fn peel(
        &self,
        mut tangle: impl Iterator<Item = u32> + Clone,
        seeds: &[u32],
        signs: &mut [i32],
    ) -> Result<bool> {
        // A search finds solids that are inside out. One that is not convex may take in part of another.
        tangle.clone().for_each(|sheet| signs[sheet as usize] *= -1);
        for &seed in seeds {
            if signs[seed as usize] != 0 {
                let solid = self.inside_out_solid(seed, signs, Sought::Convex)?;
                solid.into_iter().for_each(|sheet| signs[sheet as usize] = 0);
            }
            if signs[seed as usize] != 0 {
                return Ok(false);
            }
        }
        tangle.clone().for_each(|sheet| signs[sheet as usize] *= -1);
        Ok(tangle.all(|sheet| signs[sheet as usize] == 0 || self.has_solid_behind(sheet, signs)))
    }

    /// The sheets of one that `sheet` is part of. None if none is found.
    fn inside_out_solid(&self, sheet: u32, signs: &[i32], sought: Sought) -> Result<Vec<u32>> {
        let budget = Budget::new(ONE_SEARCH);
        let mut growth = Growth { sought, signs, budget, sheets: Vec::new(), fins: Vec::new() };
        self.grow(&mut growth, sheet, 0)?;
        Ok(growth.sheets)
    }

    fn has_solid_behind(&self, sheet: u32, signs: &[i32]) -> bool {
        self.sample(sheet).all(|corners @ [a, b, c]| {
            let (normal, area) = vector_area(corners).normalize_and_length();
            // Behind a sliver there may be nothing but the next face.
            if area < self.crack * (a.distance(b) + b.distance(c) + c.distance(a)) {
                return true;
            }
            let point =
                spot_on(corners) - normal * (f64::from(signs[sheet as usize]) * 0.5 * self.crack);
            // A ray may pass through a crack, so a second one must agree that nothing is there.
            rays(point, &self.tree.bounds, self.tree.diagonal).take(2).any(|ray| {
                let mut winding = 0;
                self.cast(ray, sheet, signs, |_, sign| winding += sign) && winding > 0
            })
        })
    }

    /// Adds `sheet`, and then others depth first, until they close around a negative volume. The
    /// first `closed` fins are known to be matched. False, with nothing added, if no way does.
    fn grow(&self, growth: &mut Growth, sheet: u32, closed: usize) -> Result<bool> {
        let (signs, known) = (growth.signs, growth.fins.len());
        // The solid is in front of its sheets, so a hollow on their backs is a hollow of its own.
        let is_concave = self.is_hollow(sheet)[usize::from(signs[sheet as usize] > 0)];
        if (is_concave && growth.sought == Sought::Convex) || growth.sheets.len() == MOST_SHEETS {
            return Ok(false);
        }
        push(&mut growth.sheets, sheet)?;
        self.fins.of(sheet).try_for_each(|fin| push(&mut growth.fins, fin))?;
        if self.close(growth, closed)? {
            return Ok(true);
        }
        growth.sheets.pop();
        growth.fins.truncate(known);
        Ok(false)
    }

    fn are_alike(&self, a: u32, b: u32) -> bool {
        let edges = |sheet: u32| self.fins.of(sheet).map(|fin| fin.0);
        edges(a).eq(edges(b)) && self.is_hollow(a) == [false; 2] && self.is_hollow(b) == [false; 2]
    }

    fn close(&self, growth: &mut Growth, closed: usize) -> Result<bool> {
        let signs = growth.signs;
        let direction = |fin: &Fin| fin.direction() * signs[fin.sheet as usize];
        for (at, &(edge, fin)) in growth.fins.iter().enumerate().skip(closed) {
            if !(growth.budget.spend() && self.search_budget.spend()) {
                return Ok(false);
            }
            let is_taken = |other: &&Fin| growth.sheets.contains(&other.sheet);
            let flow: i32 = self.edges[edge].iter().filter(is_taken).map(direction).sum();
            if flow * direction(&fin) <= 0 {
                continue;
            }
            let mut ways = collected(
                self.edges[edge]
                    .iter()
                    .map(|other| (angle_in_front(&fin, signs[fin.sheet as usize], other), other)),
            )?;
            let angles = if growth.sought == Sought::Convex {
                SLANT..PI + SLANT
            } else {
                0.0..f64::INFINITY
            };
            ways.retain(|(angle, other)| {
                angles.contains(angle) && direction(other) == -direction(&fin) && !is_taken(other)
            });
            let first = if growth.sought == Sought::Convex { 0.0 } else { PI };
            ways.sort_unstable_by(|a, b| (a.0 - first).abs().total_cmp(&(b.0 - first).abs()));
            // Of sheets that lie on each other, the smaller keeps the solid the least.
            let area = |way: &(f64, &Fin)| self.measures[way.1.sheet as usize].area;
            for tied in ways.chunk_by_mut(|a, b| (a.0 - b.0).abs() < SLANT) {
                tied.sort_unstable_by(|a, b| area(a).total_cmp(&area(b)));
            }
            // Sheets that lie on each other and are alike lead to the same dead ends.
            ways.dedup_by(|a, b| (a.0 - b.0).abs() < SLANT && self.are_alike(a.1.sheet, b.1.sheet));
            for (_, other) in ways {
                if self.grow(growth, other.sheet, at)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        let signed = growth.sheets.iter().map(|&sheet| (sheet, signs[sheet as usize]));
        let whole = Measure::sum(self.measures, signed);
        Ok(whole.volume < 0.0 && !whole.is_thinner_than(self.crack))
    }
}

/// No wall is likely to line up with it, as one may with a face's middle.
pub fn spot_on([a, b, c]: [DVec3; 3]) -> DVec3 {
    a * 0.2917 + b * 0.3391 + c * 0.3692
}

/// From a fin to another about their edge, through the space in front of the first when it has `sign`.
fn angle_in_front(fin: &Fin, sign: i32, other: &Fin) -> f64 {
    ((other.angle - fin.angle) * f64::from(fin.direction() * sign)).rem_euclid(TAU)
}
