//! Proves the cells of a table. Over a box of joint values of widths `w`, each point stays within
//! the sum of `radius * w^2 / 8` of the hull of its places at the box's corners: that is the error
//! of multilinear interpolation.

use super::axis::JointAxis;
use super::ball::Ball;
use super::cover::Cover;
use super::geometry::Geometry;
use super::instant::Instant;
use super::piece::{Guess, Piece, PieceCore};
use super::placement::{Placement, Slack};
use super::table::{CELLS, CellRows, GapLevel, JointTable, MAX_JOINTS, OVERLAP, Scale};
use crate::error::Result;
use crate::math::rounding::{FLOOR, LAST_STEPS, STEP};
use crate::math::{Vectors, Wide};
use crate::memory::{collected, push};
use crate::motion::{Bound, Rate};
use crate::with_simd;
use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use glam::{Affine3A, Vec3A};
use std::f64::consts::TAU;

/// The gaps that are proved, as shares of the robot's size: none, and about 2.5 and 12 mm for an arm.
const LEVELS: [f32; 3] = [0.0, 0.002, 0.01];
/// Wider boxes bend too much to be worth trying.
const WIDEST: usize = 8;
/// The least work that a pair of shapes takes: a look at each of the widest boxes, or the supports of
/// a revolved piece. With more pairs than the work allows, there is no table.
const PAIR_WORK: i64 = 80;
const REVOLVED_PAIR_WORK: i64 = 144;

/// How far pieces are cut: as far as they go, or only where the bend does not blur them.
#[derive(Clone, Copy, PartialEq)]
enum Cuts {
    All,
    Useful,
}

/// A joint on the way from the frame at rest to the moving one.
#[derive(Clone, Copy)]
pub struct TableJoint<'a> {
    pub frame: u32,
    pub axis: &'a JointAxis,
    pub limits: [f64; 2],
    /// Whether the way goes from the joint's frame to its parent.
    pub is_upward: bool,
}

impl TableJoint<'_> {
    fn pose(&self, value: f64) -> Affine3A {
        let pose = self.axis.pose_at(value).pose();
        if self.is_upward { pose.relative(&crate::math::Pose::IDENTITY) } else { pose }.narrowed()
    }

    fn scale(&self) -> Option<Scale> {
        let (frame, [lower, upper]) = (self.frame, self.limits);
        if !self.axis.slides {
            return Some(Scale {
                frame,
                slides: false,
                start: 0.0,
                cells_per_unit: CELLS as f64 / TAU,
            });
        }
        // The limits lie half a cell within the cells that can be proved.
        let cells_per_unit = (CELLS - 3) as f64 / (upper - lower);
        let scale =
            Scale { frame, slides: true, start: lower - 1.5 / cells_per_unit, cells_per_unit };
        (cells_per_unit.is_normal() && cells_per_unit > 0.0).then_some(scale)
    }

    /// A bit for each cell that holds a value within the limits.
    fn wanted(&self, scale: &Scale) -> u32 {
        let [first, last] =
            self.limits.map(|it| ((it - scale.start) * scale.cells_per_unit).floor());
        if (0.0..CELLS as f64 - 1.0).contains(&(last - first)) {
            (u32::MAX >> (CELLS - 1 - (last - first) as usize))
                .rotate_left(first.rem_euclid(CELLS as f64) as u32)
        } else {
            u32::MAX
        }
    }
}

/// Two pieces that are not yet parted.
#[derive(Clone, Copy)]
struct Front<'a> {
    pieces: [&'a Piece; 2],
    /// How far the moving one goes from the last joint's axis, and from its pivot.
    radii: [f32; 2],
    direction: Option<Vec3A>,
}

/// A box of places: its first corner and its side, in cells.
type Region = ([f64; MAX_JOINTS], f64);

pub struct Tabulator<'a> {
    steps: &'a [TableJoint<'a>],
    scales: ArrayVec<Scale, MAX_JOINTS>,
    wanted: ArrayVec<u32, MAX_JOINTS>,
    geometries: Vec<[&'a Geometry; 2]>,
    /// The last joint's pivot and axis, in the moving frame.
    last: (Vec3A, Vec3A),
    /// How far that pivot goes from each joint's axis.
    arms: [f32; MAX_JOINTS],
    /// How many joints are cut into cells. Any other is the last, and its pieces are revolved.
    joints: usize,
    /// The least side of a region that is tried, in cells.
    finest: usize,
    rounding: f32,
    gap: f32,
    rows: Box<CellRows>,
    /// In supports of pieces. When it runs out, the cells that remain are left unproved.
    work: i64,
}

impl<'a> Tabulator<'a> {
    /// For those links of the two covers that `is_tested` picks. The second cover moves.
    pub fn run(
        steps: &'a [TableJoint<'a>],
        covers: [&'a Cover; 2],
        is_tested: impl Fn([u32; 2]) -> bool,
        size: f32,
        work: &mut i64,
    ) -> Result<Option<JointTable>> {
        let Some(scales) =
            steps.iter().map(TableJoint::scale).collect::<Option<ArrayVec<_, MAX_JOINTS>>>()
        else {
            return Ok(None);
        };
        let is_revolved = steps.len() == MAX_JOINTS && !steps[MAX_JOINTS - 1].axis.slides;
        let pair_work = if is_revolved { REVOLVED_PAIR_WORK } else { PAIR_WORK };
        let (mut links, mut geometries) = (Vec::new(), Vec::new());
        for (a, b) in
            covers[0].links.iter().flat_map(|a| covers[1].links.iter().map(move |b| (a, b)))
        {
            if is_tested([a.link, b.link]) {
                push(&mut links, [a.link.min(b.link), a.link.max(b.link)])?;
                let count = geometries.len() + a.geometries.len() * b.geometries.len();
                if count as i64 * pair_work > *work {
                    return Ok(None);
                }
                for one in &a.geometries {
                    b.geometries
                        .iter()
                        .try_for_each(|other| push(&mut geometries, [one, other]))?;
                }
            }
        }
        let wanted = steps.iter().zip(&scales).map(|(step, scale)| step.wanted(scale)).collect();
        let mut tabulator = Tabulator {
            steps,
            scales,
            wanted,
            work: *work - geometries.len() as i64 * pair_work,
            geometries,
            last: (Vec3A::ZERO, Vec3A::ZERO),
            arms: [0.0; MAX_JOINTS],
            joints: steps.len(),
            finest: 1,
            rounding: 0.0,
            gap: 0.0,
            rows: Box::new([0; CELLS * CELLS]),
        };
        let reach = tabulator.measure() + covers[0].reach + covers[1].reach;
        tabulator.rounding = STEP * (steps.len() as f32 + LAST_STEPS) * reach + FLOOR;
        let (pivot, axis) = tabulator.last;
        let pairs = collected(tabulator.geometries.iter().map(|pair| pair.map(|it| &it.piece)))?;
        let revolved = &pairs[..if is_revolved { pairs.len() } else { 0 }];
        let revolved = collected(revolved.iter().map(|pair| pair[1].revolved(pivot, axis)))?;
        let mut levels = LEVELS.map(|share| (share * size, Box::new([0; CELLS * CELLS])));
        // Quick and rough ways go first, so that if the work runs out, only cells near contact are lost.
        // A hand is mostly clear of its forearm however the wrist's last joint is turned.
        if is_revolved {
            let pairs = collected(pairs.iter().zip(&revolved).map(|(pair, it)| [pair[0], it]))?;
            tabulator.joints -= 1;
            (0..LEVELS.len())
                .try_for_each(|level| tabulator.fill_level(&pairs, &mut levels[..=level]))?;
            tabulator.joints += 1;
        }
        for level in 0..LEVELS.len() {
            for finest in [2, 1].into_iter().skip(usize::from(steps.len() < MAX_JOINTS)) {
                tabulator.finest = finest;
                tabulator.fill_level(&pairs, &mut levels[..=level])?;
            }
        }
        *work = tabulator.work;
        Ok(Some(JointTable::new(tabulator.scales, levels.into_iter(), links)))
    }

    /// Adds to the last of `levels`. What has no gap has no wider one.
    fn fill_level(&mut self, pairs: &[[&'a Piece; 2]], levels: &mut [GapLevel]) -> Result<()> {
        let Some(((gap, rows), narrower)) = levels.split_last_mut() else { return Ok(()) };
        let front = collected(pairs.iter().map(|&pieces| self.front(pieces, None)))?;
        self.gap = *gap;
        std::mem::swap(&mut self.rows, rows);
        self.fill([0; MAX_JOINTS], CELLS, &front, narrower.last().map(|level| &*level.1))?;
        std::mem::swap(&mut self.rows, rows);
        Ok(())
    }

    /// Finds the pivots, and gives the length of the way through them.
    fn measure(&mut self) -> f32 {
        let (mut to_moving, mut length) = (Affine3A::IDENTITY, 0.0);
        let mut inner = None;
        for (place, step) in self.steps.iter().enumerate().rev() {
            // A joint's pivot is the origin of its own frame, which on the way up comes before it.
            let beyond = to_moving * step.pose(0.0).inverse();
            let own = if step.is_upward { beyond } else { to_moving };
            let (pivot, axis) = (own.translation, own.matrix3 * step.axis.direction.as_vec3a());
            let next: Vec3A = *inner.get_or_insert_with(|| {
                self.last = (pivot, axis);
                pivot
            });
            self.arms[place] = length + (next - pivot).cross(axis).length();
            length += next.distance(pivot);
            if step.axis.slides {
                let Scale { start, cells_per_unit, .. } = self.scales[place];
                length += start.abs().max((start + CELLS as f64 / cells_per_unit).abs()) as f32;
            }
            (inner, to_moving) = (Some(pivot), beyond);
        }
        length + self.steps.iter().map(|step| step.axis.length as f32).sum::<f32>()
    }

    fn front(&self, pieces: [&'a Piece; 2], direction: Option<Vec3A>) -> Front<'a> {
        let (pivot, axis) = self.last;
        let radii = match &pieces[1].core {
            PieceCore::Points(blocks) => with_simd!(simd => {
                let [mut across, mut whole] = [Wide::splat(simd, 0.0); 2];
                for block in blocks.iter() {
                    let offsets = block.load(simd) - Vectors::uniform(simd, pivot);
                    let tangents = offsets.cross(Vectors::uniform(simd, axis));
                    (across, whole) = (across.max(tangents.dot(tangents)), whole.max(offsets.dot(offsets)));
                }
                [across.reduce_max().sqrt(), whole.reduce_max().sqrt()]
            }),
            _ => {
                let Ball { centre, outer, .. } = pieces[1].ball;
                [(centre - pivot).cross(axis).length() + outer, centre.distance(pivot) + outer]
            }
        };
        Front { pieces, radii, direction }
    }

    fn value(&self, joint: usize, place: f64) -> f64 {
        self.scales[joint].start + place / self.scales[joint].cells_per_unit
    }

    /// The moving frame at each corner of a region; with no side, at its one place.
    fn corners(&self, (start, side): Region) -> ArrayVec<Affine3A, { 1 << MAX_JOINTS }> {
        let mut poses = ArrayVec::from_iter([Affine3A::IDENTITY]);
        for (joint, step) in self.steps.iter().enumerate() {
            let before = poses.take();
            for end in
                [0.0, side].into_iter().take(1 + usize::from(side > 0.0 && joint < self.joints))
            {
                let pose = step.pose(self.value(joint, start[joint] + end));
                poses.extend(before.iter().map(|it| it * pose));
            }
        }
        poses
    }

    fn bend(&self, front: &Front, side: f64) -> f32 {
        let turns =
            self.scales[..self.joints].iter().enumerate().filter(|(_, scale)| !scale.slides);
        let bends = turns.map(|(joint, scale)| {
            let radius = self.arms[joint] + front.radii[usize::from(joint + 1 < self.steps.len())];
            let mut bound = Bound::default();
            bound.turn(Rate::steady(side / scale.cells_per_unit), radius.into());
            bound.bend(0.5) as f32
        });
        bends.sum()
    }

    fn part(&mut self, front: &mut Front, poses: &[Affine3A], bend: f32) -> bool {
        let [still, moving] = front.pieces;
        let centre = poses[0].transform_point3a(moving.ball.centre);
        let guess =
            Guess::new(front.pieces, front.direction.unwrap_or_else(|| still.towards(centre)));
        let gap = self.gap + self.rounding + bend;
        let found = with_simd!(simd => still.separation(simd, moving, poses, gap, guess));
        self.work -= poses.len() as i64 + 1;
        let (Ok(direction) | Err(direction)) = found;
        front.direction = Some(direction);
        found.is_ok()
    }

    /// The pairs that stay unparted over a region. With all cuts, there is nothing if two of the
    /// smallest pieces are too near at the region's middle.
    fn narrow(
        &mut self,
        region: Region,
        front: &[Front<'a>],
        cuts: Cuts,
    ) -> Result<Option<Vec<Front<'a>>>> {
        /// Cutting a piece gains nothing while the bend is more than its radius over this.
        const BLURRED: f32 = 12.0;
        let (poses, mut middle) = (self.corners(region), None);
        let (mut waiting, mut left) = (collected(front.iter().copied())?, Vec::new());
        while let Some(mut pair) = waiting.pop() {
            let bend = self.bend(&pair, region.1);
            if self.part(&mut pair, &poses, bend) {
                continue;
            }
            let [still, moving] = pair.pieces;
            let is_sharp =
                cuts == Cuts::All || still.ball.outer.max(moving.ball.outer) > BLURRED * bend;
            if let Some(halves) = still.split(moving).filter(|_| is_sharp) {
                halves
                    .into_iter()
                    .try_for_each(|it| push(&mut waiting, self.front(it, pair.direction)))?;
                continue;
            }
            if cuts == Cuts::All {
                let place = region.0.map(|start| start + 0.5 * region.1);
                let middle = middle.get_or_insert_with(|| self.corners((place, 0.0))).clone();
                if !self.part(&mut pair, &middle, 0.0) {
                    return Ok(None);
                }
            }
            push(&mut left, pair)?;
        }
        Ok(Some(left))
    }

    /// Whether a region is proved, whole or after at most `halvings`.
    fn prove(&mut self, region: Region, front: &[Front<'a>], halvings: u32) -> Result<bool> {
        let Some(front) = self.narrow(region, front, Cuts::All)? else { return Ok(false) };
        if front.is_empty() || halvings == 0 {
            return Ok(front.is_empty());
        }
        let side = 0.5 * region.1;
        for corner in 0..1 << self.joints {
            let start = std::array::from_fn(|joint| {
                region.0[joint] + side * f64::from(corner >> joint & 1)
            });
            if !self.prove((start, side), &front, halvings - 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn surely_hits(&self, place: [f64; MAX_JOINTS]) -> bool {
        let (pose, slack) =
            (self.corners((place, 0.0))[0], Slack { outer: self.gap, inner: self.gap });
        with_simd!(simd => {
            let (instant, mut hit) = (Instant::still(simd, &pose), 0);
            for [still, moving] in &self.geometries {
                hit |= instant.against_geometry(moving, still, slack, 1).hit;
            }
            hit != 0
        })
    }

    /// Proves what it can of a block of cells, among those that `narrower` has.
    fn fill(
        &mut self,
        first: [usize; MAX_JOINTS],
        side: usize,
        front: &[Front<'a>],
        narrower: Option<&CellRows>,
    ) -> Result<()> {
        let joints = self.joints;
        let span = |joint: usize| match joint {
            _ if joint < joints => first[joint]..first[joint] + side,
            _ if joint < self.steps.len() => 0..CELLS,
            _ => 0..1,
        };
        let bits = |joint: usize| u32::MAX >> (CELLS - side) << first[joint];
        let [ys, zs] = [1, 2].map(span);
        let rows = zs.flat_map(|z| ys.clone().map(move |y| z * CELLS + y));
        let open = |row: usize| narrower.map_or(u32::MAX, |proved| proved[row]) & !self.rows[row];
        let is_wanted = self.wanted[..joints]
            .iter()
            .enumerate()
            .all(|(joint, wanted)| wanted & bits(joint) != 0)
            && rows.clone().any(|row| open(row) & bits(0) != 0);
        if !is_wanted || side < self.finest || self.work <= 0 {
            return Ok(());
        }
        let region = (first.map(|cell| cell as f64 - OVERLAP), side as f64 + 2.0 * OVERLAP);
        let narrowed = if side == 1 {
            // Three joints have many more cells, so each gets less care.
            let halvings = if joints == MAX_JOINTS { 1 } else { 2 };
            self.work -= self.geometries.len() as i64;
            if self.surely_hits(first.map(|cell| cell as f64 + 0.5))
                || !self.prove(region, front, halvings)?
            {
                return Ok(());
            }
            Some(Vec::new())
        } else if side <= WIDEST {
            self.narrow(region, front, Cuts::Useful)?
        } else {
            None
        };
        let front = narrowed.as_deref().unwrap_or(front);
        if front.is_empty() {
            let is_kept = |joint: usize, cell: usize| {
                self.scales.get(joint).is_none_or(|it| !it.slides || (1..CELLS - 1).contains(&cell))
            };
            let ends = if self.scales[0].slides { 1 | 1 << (CELLS - 1) } else { 0 };
            for row in rows.filter(|row| is_kept(1, row % CELLS) && is_kept(2, row / CELLS)) {
                self.rows[row] |= bits(0) & !ends;
            }
            return Ok(());
        }
        for corner in 0..1 << joints {
            let first =
                std::array::from_fn(|joint| first[joint] + side / 2 * (corner >> joint & 1));
            self.fill(first, side / 2, front, narrower)?;
        }
        Ok(())
    }
}
