//! Makes the cover of a tree.

mod balls;
mod grid;
mod hull;
mod pieces;

use super::ball::{Ball, Balls, HOLLOW};
use super::cover::Cover;
use super::geometry::{CLUSTER, Cluster, Geometry, LinkCover, MAX_BALLS, MAX_SEEDS, TruePoints};
use super::piece::Piece;
use super::rounded_box::{Outline, RoundedBox};
use crate::error::Result;
use crate::math::Pose;
use crate::math::rounding::{DOUBLE, FEW, FLOOR, VAST};
use crate::memory::make_room;
use crate::query::surface_distance;
use crate::shape::{Leaves, Mesh, Tree};
use arrayvec::ArrayVec;
use glam::{DVec3, UVec3, Vec3A};
use grid::FitGrid;
use smallvec::SmallVec;

/// A larger group is better served by its own tree of members.
const MAX_GEOMETRIES: usize = 256;
/// The fit squares areas in f32, so a mesh of another size gets only its box.
const FITTED_SIZES: std::ops::Range<f64> = 1e-6..1e6;

/// How finely a mesh is fitted.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    cells: usize,
    pieces: usize,
    /// The pad to aim for, as a share of the size.
    pad: f32,
    /// How far its robot reaches, which sets what counts as a close fit.
    size: f32,
}

impl Effort {
    /// Its pad is 0.4 mm for an arm. At 1 mm, long edges are 15 to 35% slower.
    pub fn link(size: f32) -> Self {
        Self { cells: 500, pieces: 8, pad: 3e-4, size }
    }

    /// For a body that is picked up while a program waits.
    pub fn attached(size: f32) -> Self {
        Self { cells: 100, pieces: 1, pad: 2e-3, size }
    }
}

impl Cover {
    /// Nothing for a tree that is best met as an obstacle: a cloud, a half-space or a large group.
    pub fn fit(tree: &Tree, effort: Effort) -> Result<Option<Self>> {
        let members = tree.members();
        let is_cloud = matches!(tree.leaves(), Some(Leaves::Elements(_)));
        if is_cloud || tree.is_unbounded() || members.is_some_and(|all| all.len() > MAX_GEOMETRIES)
        {
            return Ok(None);
        }
        let mut geometries = SmallVec::new();
        let Some(members) = members else {
            geometries.push(Geometry::fit(tree, &Pose::IDENTITY, effort)?);
            return Ok(Some(Self::of_one(LinkCover::new(geometries))));
        };
        make_room(&mut geometries, members.len())?;
        for member in members {
            geometries.push(Geometry::fit(&member.tree, &member.pose, effort)?);
        }
        Ok((!members.is_empty()).then(|| Self::of_one(LinkCover::new(geometries))))
    }

    /// Of a tree's outline alone. It allocates nothing, so a query may make one.
    pub fn outlined(tree: &Tree) -> Self {
        /// Enough to follow a long body.
        const BALLS: u32 = 4;
        Self::of_one(LinkCover::new(SmallVec::from_buf([Geometry::outlined(tree, BALLS)])))
    }
}

impl Ball {
    /// The one around `Cover::outlined`.
    #[inline(always)]
    pub fn outlined(tree: &Tree) -> Self {
        let outline = Outline::new(tree);
        outline.ball(&outline.core(DVec3::ZERO), Vec3A::splat(0.5), UVec3::ONE, slack(tree))
    }
}

/// Of the f64 that went into a tree's bounds.
#[inline(always)]
fn slack(tree: &Tree) -> f32 {
    (DOUBLE * tree.reach) as f32 + FLOOR
}

impl Outline {
    /// Around one of `counts` equal cells, whose centre is at `shares` of the sides.
    #[inline(always)]
    fn ball(&self, core: &RoundedBox, shares: Vec3A, counts: UVec3, slack: f32) -> Ball {
        let rim = Vec3A::new(self.disc, self.disc, 0.0);
        let (low, sides) = (core.low - rim, core.high - core.low + 2.0 * rim);
        let (centre, mut half) = (low + sides * shares, 0.5 * sides / counts.as_vec3a());
        if self.disc > 0.0 && counts.x * counts.y == 1 {
            half.y = 0.0;
        }
        let mut depths = (centre - low).min(low + sides - centre);
        if self.disc > 0.0 {
            depths.x = self.disc - centre.with_z(0.0).length();
        }
        // Two half-spaces are for the exact engine to refuse.
        let is_sure = self.is_exact && sides.x < VAST;
        let inner = if is_sure { depths.min_element() + self.radius - slack } else { HOLLOW };
        Ball { centre, outer: (half.length() + self.radius) * (1.0 + FEW) + slack, inner }
    }
}

impl Geometry {
    fn fit(tree: &Tree, pose: &Pose, effort: Effort) -> Result<Self> {
        Ok(match tree.leaves() {
            Some(Leaves::Triangles(mesh)) if FITTED_SIZES.contains(&tree.diagonal) => {
                let centred = pose * &Pose::at(tree.bounds.centre());
                Self::of_mesh(tree, mesh, effort)?.moved(&centred)
            }
            _ => Self::outlined(tree, MAX_BALLS as u32).moved(pose),
        })
    }

    /// Balls around equal cells of the outline, which are cut until they are nearly cubes.
    fn outlined(tree: &Tree, most: u32) -> Self {
        /// A cell whose longest side is within this of its shortest gains little from a cut.
        const SQUAT: f32 = 1.3;
        let (outline, slack) = (Outline::new(tree), slack(tree));
        let core = outline.core(DVec3::ZERO);
        let sides = core.high - core.low + 2.0 * Vec3A::new(core.disc, core.disc, 0.0);
        let mut counts = UVec3::ONE;
        loop {
            let cell = sides / counts.as_vec3a();
            let finer = counts + UVec3::AXES[cell.max_position()];
            let is_squat = cell.max_element() <= SQUAT * cell.min_element() + outline.radius;
            if is_squat || finer.element_product() > most {
                break;
            }
            counts = finer;
        }
        let mut balls = ArrayVec::<_, MAX_BALLS>::new();
        for index in 0..counts.element_product() {
            let cell = UVec3::new(index, index / counts.x, index / counts.x / counts.y) % counts;
            balls.push(outline.ball(
                &core,
                (cell.as_vec3a() + 0.5) / counts.as_vec3a(),
                counts,
                slack,
            ));
        }
        let ball = Ball::outlined(tree);
        let clusters = if balls.len() > CLUSTER {
            balls::cluster(&mut balls)
        } else {
            ArrayVec::from_iter([Cluster { ball, balls: 0..balls.len() }])
        };
        let thickness = 0.5 * (sides / counts.as_vec3a()).min_element() + outline.radius;
        Self {
            balls: Balls::new(&balls),
            ball,
            clusters,
            piece: Piece::rounded_box(core, outline.radius + slack),
            true_points: TruePoints::None,
            point_error: 0.0,
            seeds: ArrayVec::from_iter([ball.centre]),
            radius: balls[0].outer,
            overshoot: balls[0].outer - thickness + FLOOR,
        }
    }

    /// About the centre of the mesh's bounds.
    fn of_mesh(tree: &Tree, mesh: &Mesh, effort: Effort) -> Result<Self> {
        let grid = FitGrid::new(tree, effort.cells)?;
        let has_lids = tree.solid().is_some_and(|solid| solid.caps.is_some());
        let pad = grid.pad + slack(tree);
        let deepened = |ball: Ball| {
            let centre = tree.bounds.centre() + ball.centre.as_dvec3();
            let distance = surface_distance(tree, centre)? as f32;
            // A peg may reach in by a hole and be clear, so under lids only the triangles are sure.
            let depth = if !has_lids && tree.encloses(centre) { distance } else { -distance };
            Result::Ok(Ball { inner: depth - pad, ..ball })
        };
        let (mut balls, overshoot) = balls::fit(&grid, effort.size)?;
        for ball in &mut balls {
            *ball = deepened(Ball { outer: ball.outer + pad, ..*ball })?;
        }
        let mut clusters = balls::cluster(&mut balls);
        for cluster in &mut clusters {
            cluster.ball = deepened(cluster.ball)?;
        }
        let seeds = (0..mesh.count as u32).filter(|&slot| mesh.tag(slot).is_seed());
        let mut seeds = seeds.map(|slot| grid.centred(mesh.triangle(slot, tree.origin)[0]));
        let piece = pieces::fit(&grid, effort, pad)?;
        let is_true = |point: Vec3A| {
            surface_distance(tree, tree.bounds.centre() + point.as_dvec3())
                .is_ok_and(|it| it <= pad.into())
        };
        let true_points = match has_lids {
            false => TruePoints::All,
            true if piece.points().all(is_true) => TruePoints::Whole,
            true => TruePoints::None,
        };
        let few: ArrayVec<_, MAX_SEEDS> = seeds.by_ref().take(MAX_SEEDS).collect();
        Ok(Self {
            balls: Balls::new(&balls),
            ball: deepened(Ball::around(balls.iter().copied()))?,
            clusters,
            piece,
            true_points,
            point_error: pad,
            seeds: if seeds.next().is_none() { few } else { ArrayVec::new() },
            radius: balls.iter().map(|ball| ball.outer).sum::<f32>() / balls.len() as f32,
            overshoot,
        })
    }
}
