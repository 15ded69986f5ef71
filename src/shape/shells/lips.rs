//! Free borders in space, and the search for those that run beside one.

use super::families::{NearBorder, WIDEST};
use super::topology::Border;
use super::{NONE, Welded};
use crate::error::Result;
use crate::math::lanes::{LANES, LaneSet, load, splat};
use crate::math::{Aabb, DoubleVectors, Doubles, by_axis, greater, lesser};
use crate::memory::{collected, filled};
use crate::shape::Tree;
use crate::shape::ray::Budget;
use crate::tree::{Aabbs, search};
use fearless_simd::{prelude::*, u32x8};
use glam::DVec3;
use std::ops::ControlFlow;

/// The lips of a crack run within 45 degrees of each other.
const LIP_COSINE: f64 = 0.7;
/// Several times what the search for the nearest lip takes in a real mesh.
const SEARCH_STEPS: usize = 48;

/// A free border in space.
pub struct Lip {
    start: DVec3,
    direction: DVec3,
    pub length: f64,
    /// Away from its face, in that face's plane.
    pub outward: DVec3,
    rim_size: f64,
    family: u32,
}

impl Lip {
    pub fn new(positions: &[DVec3], border: &Border, member: &NearBorder) -> Self {
        let [start, end, opposite] =
            [border.from, border.to, border.opposite].map(|vertex| positions[vertex as usize]);
        let (direction, length) = (end - start).normalize_and_length();
        let outward = (start - opposite).reject_from_normalized(direction).normalize_or_zero();
        Self { start, direction, length, outward, rim_size: member.rim_size, family: member.family }
    }
}

/// How a lip runs beside one that is no shorter, and of another family.
#[derive(Clone, Copy)]
pub struct Beside {
    /// The other's place among the lips.
    pub long: u32,
    /// From the middle of the lip to the other.
    pub across: DVec3,
    pub gap: f64,
    /// The gap, as a share of the smaller rim's size.
    pub share: f64,
    /// Where that middle is, from 0 to 1 along the other.
    pub along: f64,
    pub runs_alike: bool,
}

/// What rules out each of a node's children or a leaf's lips, before its place is looked at.
#[derive(Clone, Copy)]
struct Summary {
    /// Rounded, which keeps their order or makes them equal.
    longest: [f32; LANES],
    /// `NONE` where there are several.
    families: [u32; LANES],
}

impl Summary {
    const EMPTY: Self = Self { longest: [0.0; LANES], families: [NONE; LANES] };

    #[inline(always)]
    fn rules_out<S: Simd>(&self, simd: S, lip: &Lip) -> fearless_simd::mask32x8<S> {
        load(simd, &self.longest).simd_lt(lip.length as f32)
            | u32x8::load_array(simd, self.families).simd_eq(lip.family)
    }
}

struct LipLeaf {
    starts: [[f64; LANES]; 3],
    directions: [[f64; LANES]; 3],
    lengths: [f64; LANES],
    rim_sizes: [f64; LANES],
    places: [u32; LANES],
    summary: Summary,
}

pub struct LipTree<'a> {
    lips: &'a [Lip],
    tree: Tree,
    leaves: Vec<LipLeaf>,
    /// One for each node.
    summaries: Vec<Summary>,
}

impl<'a> LipTree<'a> {
    pub fn new(welded: &Welded, free: &[Border], lips: &'a [Lip]) -> Result<Self> {
        let tree = Tree::for_searches(
            free.iter().map(|border| welded.corners(&[border.from, border.to, border.to])),
        )?;
        let leaves = collected((0..lips.len()).step_by(LANES).map(|first| {
            let places = std::array::from_fn(|lane| tree.part_index((first + lane) as u32));
            let own = places.map(|place| &lips[place as usize]);
            LipLeaf {
                starts: by_axis(own.iter().map(|lip| lip.start)),
                directions: by_axis(own.iter().map(|lip| lip.direction)),
                lengths: own.map(|lip| lip.length),
                rim_sizes: own.map(|lip| lip.rim_size),
                places,
                summary: Summary {
                    longest: own.map(|lip| lip.length as f32),
                    families: own.map(|lip| lip.family),
                },
            }
        }))?;
        let summaries = filled(Summary::EMPTY, tree.hierarchy.nodes.len())?;
        let mut lip_tree = Self { lips, tree, leaves, summaries };
        lip_tree.summarise(0, lip_tree.tree.hierarchy.height);
        Ok(lip_tree)
    }

    fn summarise(&mut self, index: usize, height: u32) -> Summary {
        if height == 0 {
            return self.leaves[index].summary;
        }
        let node = self.tree.hierarchy.nodes[index];
        let mut summary = Summary::EMPTY;
        for lane in 0..LANES {
            // Spare lanes repeat the last child, as a leaf's do.
            if lane >= node.children.len() as usize {
                (summary.longest[lane], summary.families[lane]) =
                    (summary.longest[lane - 1], summary.families[lane - 1]);
                continue;
            }
            let Summary { longest, families } =
                self.summarise(node.first as usize + lane, height - 1);
            summary.longest[lane] = longest.into_iter().fold(0.0, greater);
            summary.families[lane] =
                if families == [families[0]; LANES] { families[0] } else { NONE };
        }
        self.summaries[index] = summary;
        summary
    }

    /// All the places, in an order in which each search finds the nodes of the last one in the cache.
    pub fn places(&self) -> impl Iterator<Item = u32> {
        self.leaves.iter().flat_map(|leaf| leaf.places).take(self.lips.len())
    }

    /// Visits what runs beside the lip at `short`, as far as the budget goes. `visit` gives the widest
    /// gap that is still of use.
    #[inline(always)]
    pub fn search<S: Simd>(&self, simd: S, short: u32, mut visit: impl FnMut(Beside) -> f64) {
        let (lip, budget) = (&self.lips[short as usize], Budget::new(SEARCH_STEPS));
        let middle = lip.start + lip.direction * (0.5 * lip.length);
        let point = Aabbs::splat(simd, Aabb::point((middle - self.tree.origin).as_vec3a()));
        // The second covers the rounding of the lanes.
        let (mut widest, slack) = (WIDEST * lip.rim_size, 1e-6 * self.tree.diagonal);
        let _ = search(
            simd,
            &self.tree.hierarchy,
            (widest + slack) as f32,
            #[inline(always)]
            |node, boxes| {
                budget.spend();
                let is_out = self.summaries[node as usize].rules_out(simd, lip);
                is_out.select(splat(simd, f32::INFINITY), boxes.distances(&point))
            },
            #[inline(always)]
            |index, _| {
                if !budget.spend() {
                    return ControlFlow::Break(());
                }
                let leaf = &self.leaves[index as usize];
                let directions = DoubleVectors::load(simd, &leaf.directions, 0);
                let offsets =
                    DoubleVectors::splat(simd, middle) - DoubleVectors::load(simd, &leaf.starts, 0);
                let (cosines, ahead) = (
                    directions.dot(DoubleVectors::splat(simd, lip.direction)),
                    offsets.dot(directions),
                );
                let across = directions * ahead - offsets;
                let most = (Doubles::load_array(simd, leaf.rim_sizes) * WIDEST).min(widest);
                let suits = cosines.abs().simd_ge(LIP_COSINE)
                    & ahead.simd_ge(0.0)
                    & ahead.simd_le(Doubles::load_array(simd, leaf.lengths))
                    & across.length_squared().simd_le(most * most);
                let suited = suits.to_bitmask() & !leaf.summary.rules_out(simd, lip).to_bitmask();
                for lane in LaneSet(suited as u8) {
                    let (long, length) = (leaf.places[lane], leaf.lengths[lane]);
                    if (length, long) > (lip.length, short) {
                        let across = DVec3::from(crate::three!(i => across.0[i][lane]));
                        let (gap, along) = (across.length(), ahead[lane] / length);
                        let share = gap / lesser(lip.rim_size, leaf.rim_sizes[lane]);
                        widest = lesser(
                            visit(Beside {
                                long,
                                across,
                                gap,
                                share,
                                along,
                                runs_alike: cosines[lane] > 0.0,
                            }),
                            widest,
                        );
                    }
                }
                ControlFlow::Continue((widest + slack) as f32)
            },
        );
    }
}
