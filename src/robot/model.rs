//! All that is known of a robot before any state: its frames, covers, tested pairs and tables.

use super::axis::JointAxis;
use super::bit_matrix::BitMatrix;
use super::cover::Cover;
use super::description::{Description, Joint};
use super::fit::Effort;
use super::table::{JointTable, MAX_JOINTS};
use super::tabulate::{TableJoint, Tabulator};
use crate::error::Result;
use crate::math::{Affine, Pose};
use crate::memory::{collected, filled, push, reserved};
use crate::shape::Tree;
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The most work on one table and on all of a robot's, which is about 25 and 160 ms.
const TABLE_WORK: i64 = 300_000;
const ROBOT_WORK: i64 = 2_000_000;
const MAX_TABLES: usize = 512;

#[derive(Clone, Debug)]
pub struct LinkModel {
    pub parent: Option<usize>,
    pub origin: Pose,
    pub joint: Option<Joint>,
    pub is_floating: bool,
    /// In the link's own frame.
    pub cover: Option<Arc<Cover>>,
}

/// A link, and in a merged chain those that are fixed below it.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct RigidFrame {
    pub link: u32,
    /// The root is its own.
    pub parent: u32,
    /// The frame whose joint's value it takes: its own, unless it mimics another.
    pub leader: u32,
    pub cover: Option<Arc<Cover>>,
    /// A bit for each of the 64 frames before it, the nearest highest, that is no partner of it.
    pub untested: u64,
    /// Its joint's value from its leader's, or else 1 and 0.
    pub multiplier: f64,
    pub offset: f64,
    /// In the parent frame.
    pub axis: Option<JointAxis>,
}

/// Where a link is in a chain.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    pub frame: u32,
    /// None for the frame's own link.
    pub offset: Option<Affine>,
}

/// Frames, with parents before children.
#[derive(Clone, Debug)]
pub struct Chain {
    pub frames: Vec<RigidFrame>,
    pub mounts: Vec<Mount>,
    /// For each link whose joint a state may list, its frame, and else a number past them all.
    pub frames_of_joints: Vec<u32>,
    /// The frames that hold a tested pair of links.
    partners: BitMatrix,
    /// For each frame, its tables with earlier ones.
    tables: Vec<Vec<(u32, Arc<JointTable>)>>,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub links: Vec<LinkModel>,
    /// Each link whose joint mimics another, with that one's.
    pub followers: Vec<(usize, usize)>,
    /// The pairs of links that no rule allows.
    pub tested: BitMatrix,
    pub merged: Chain,
    /// A frame for each link, for when fixed links are posed apart or tested against each other.
    pub separate: Chain,
    /// Whether two links of one merged frame are tested.
    pub tests_within_a_frame: bool,
    /// How far it reaches from its root.
    pub size: f32,
}

impl Chain {
    fn new(links: &[LinkModel], is_fixed: impl Fn(&LinkModel) -> bool) -> Result<Self> {
        let (mut frames, mut mounts) = (Vec::<RigidFrame>::new(), reserved::<Mount>(links.len())?);
        for (index, link) in (0..).zip(links) {
            let above =
                link.parent.map_or(Mount { frame: 0, offset: None }, |parent| mounts[parent]);
            let origin = above.offset.map_or(link.origin, |offset| &offset.pose() * &link.origin);
            if link.parent.is_some() && is_fixed(link) {
                mounts.push(Mount { offset: Some(Affine::new(&origin)), ..above });
                continue;
            }
            let axis_above = frames.get(above.frame as usize).and_then(|it| it.axis.as_ref());
            let axis =
                link.joint.as_ref().map(|joint| JointAxis::new(&origin, joint).below(axis_above));
            mounts.push(Mount { frame: frames.len() as u32, offset: None });
            let mimic = link.joint.as_ref().and_then(|joint| joint.mimic);
            let (multiplier, offset) = mimic.map_or((1.0, 0.0), |it| (it.multiplier, it.offset));
            push(
                &mut frames,
                RigidFrame {
                    link: index,
                    parent: above.frame,
                    leader: mimic.map_or(index, |it| it.link as u32),
                    cover: None,
                    untested: 0,
                    multiplier,
                    offset,
                    axis,
                },
            )?;
        }
        frames.iter_mut().for_each(|frame| frame.leader = mounts[frame.leader as usize].frame);
        let (partners, tables) = (BitMatrix::new(frames.len())?, filled(Vec::new(), frames.len())?);
        let is_free =
            |link: &LinkModel| link.joint.as_ref().is_some_and(|joint| joint.mimic.is_none());
        let frames_of_joints = collected(
            links
                .iter()
                .zip(&mounts)
                .map(|(link, mount)| if is_free(link) { mount.frame } else { u32::MAX }),
        )?;
        Ok(Self { frames, mounts, frames_of_joints, partners, tables })
    }

    fn links_of(&self, frame: u32) -> impl Iterator<Item = usize> + Clone {
        let first = self.frames[frame as usize].link as usize;
        (first..self.mounts.len()).filter(move |&link| self.mounts[link].frame == frame)
    }

    fn update_cover(&mut self, frame: u32, links: &[LinkModel]) -> Result<()> {
        let members = self.links_of(frame).filter_map(|link| {
            let offset = self.mounts[link].offset.map_or(Pose::IDENTITY, |it| it.pose());
            Some((link as u32, links[link].cover.as_deref()?, offset))
        });
        self.frames[frame as usize].cover = Cover::joined(members)?.map(Arc::new);
        Ok(())
    }

    fn update_partners(&mut self, frames: [usize; 2], tested: &BitMatrix) {
        let [a, b] =
            frames.map(|frame| self.frames[frame].cover.as_deref().map_or(&[][..], |it| &it.links));
        let any =
            a.iter().any(|a| b.iter().any(|b| tested.get([a.link as usize, b.link as usize])));
        self.partners.set(frames, any);
        let (later, gap) = (frames[0].max(frames[1]), frames[0].abs_diff(frames[1]));
        if let Some(bit) = 1u64.checked_shl(u64::BITS.wrapping_sub(gap as u32)) {
            let untested = &mut self.frames[later].untested;
            *untested = if any { *untested & !bit } else { *untested | bit };
        }
    }

    /// `earlier` is the lesser frame.
    #[inline(always)]
    pub fn table(&self, earlier: u32, later: u32) -> Option<&JointTable> {
        self.tables[later as usize].iter().find(|entry| entry.0 == earlier).map(|entry| &*entry.1)
    }

    /// The joints from one frame to another, if they are few and nothing else lies between.
    fn steps<'a>(
        &'a self,
        mut tips: [u32; 2],
        links: &[LinkModel],
    ) -> Option<ArrayVec<TableJoint<'a>, MAX_JOINTS>> {
        let (mut steps, mut upward) = (ArrayVec::new(), 0);
        while tips[0] != tips[1] {
            let side = usize::from(tips[1] > tips[0]);
            let frame = &self.frames[tips[side] as usize];
            let (axis, joint) = (frame.axis.as_ref()?, links[frame.link as usize].joint.as_ref()?);
            // A follower's own limits are often wrong, and never kept to.
            let leader = joint.mimic.and_then(|it| Some((it, links[it.link].joint.as_ref()?)));
            let limits = leader.map_or([joint.lower, joint.upper], |(mimic, leader)| {
                let [a, b] =
                    [leader.lower, leader.upper].map(|end| end * mimic.multiplier + mimic.offset);
                [a.min(b), a.max(b)]
            });
            steps
                .try_insert(
                    upward,
                    TableJoint { frame: tips[side], axis, limits, is_upward: side == 0 },
                )
                .ok()?;
            (tips[side], upward) = (frame.parent, upward + 1 - side);
        }
        Some(steps)
    }
}

impl Model {
    pub fn new(description: &Description) -> Result<Self> {
        let (size, count) = (size(description)?, description.links.len());
        let (mut covers, mut links) = (FxHashMap::default(), reserved(count)?);
        covers.try_reserve(count)?;
        for link in &description.links {
            let key = link.tree.as_ref().map(Arc::as_ptr);
            let cover = match covers.get(&key) {
                Some(known) => Option::clone(known),
                None => link_cover(link.tree.as_deref(), size)?,
            };
            covers.insert(key, cover.clone());
            let (parent, origin, is_floating) = (link.parent, link.origin, link.is_floating);
            links.push(LinkModel { parent, origin, joint: link.joint.clone(), is_floating, cover });
        }
        let mut tested = BitMatrix::new(count)?;
        for pair in (0..count).flat_map(|b| (0..b).map(move |a| [a, b])) {
            tested.set(pair, !description.allows(pair));
        }
        let mimics = links
            .iter()
            .enumerate()
            .filter_map(|(it, link)| Some((it, link.joint.as_ref()?.mimic?.link)));
        let mut model = Self {
            followers: mimics.collect(),
            merged: Chain::new(&links, |link| link.joint.is_none() && !link.is_floating)?,
            separate: Chain::new(&links, |_| false)?,
            links,
            tested,
            tests_within_a_frame: false,
            size,
        };
        for chain in [&mut model.merged, &mut model.separate] {
            for frame in 0..chain.frames.len() {
                chain.update_cover(frame as u32, &model.links)?;
                (0..=frame).for_each(|other| chain.update_partners([other, frame], &model.tested));
            }
        }
        // Tables gain most where frames are nearest in the chain, and far ones come last in it.
        let frames = model.merged.frames.len() as u32;
        model.update_tables((0..frames).rev().flat_map(|b| (0..b).map(move |a| [a, b])))?;
        Ok(model)
    }

    /// Gives links other trees, or none.
    pub fn set_trees<'t>(
        &mut self,
        trees: impl Iterator<Item = (usize, Option<&'t Tree>)>,
    ) -> Result<()> {
        let (mut changed, mut grown) = (Vec::new(), Vec::new());
        for (link, tree) in trees {
            self.links[link].cover = link_cover(tree, self.size)?;
            push(&mut changed, link)?;
            if self.links[link].cover.is_some() {
                push(&mut grown, link as u32)?;
            }
        }
        for chain in [&mut self.merged, &mut self.separate] {
            let mut frames = collected(changed.iter().map(|&link| chain.mounts[link].frame))?;
            frames.sort_unstable();
            frames.dedup();
            frames.iter().try_for_each(|&frame| chain.update_cover(frame, &self.links))?;
            for &frame in &frames {
                (0..chain.frames.len())
                    .for_each(|it| chain.update_partners([it, frame as usize], &self.tested));
            }
        }
        let is_stale =
            |table: &JointTable| table.links.as_flattened().iter().any(|link| grown.contains(link));
        self.merged.tables.iter_mut().for_each(|tables| tables.retain(|entry| !is_stale(&entry.1)));
        let count = self.merged.frames.len() as u32;
        let frames = collected(grown.iter().map(|&link| self.merged.mounts[link as usize].frame))?;
        self.update_tables(
            frames.into_iter().flat_map(|a| (0..count).map(move |b| [a.min(b), a.max(b)])),
        )
    }

    pub fn set_tested(&mut self, links: [usize; 2], is_tested: bool) -> Result<()> {
        self.tested.set(links, is_tested);
        for chain in [&mut self.merged, &mut self.separate] {
            chain
                .update_partners(links.map(|link| chain.mounts[link].frame as usize), &self.tested);
        }
        let [a, b] = links.map(|link| self.merged.mounts[link].frame);
        self.update_tables(std::iter::once([a.min(b), a.max(b)]))
    }

    /// Makes the tables of these frames anew where they lack a tested pair of links.
    fn update_tables(&mut self, pairs: impl Iterator<Item = [u32; 2]>) -> Result<()> {
        let Self { merged: chain, tested, links, .. } = self;
        self.tests_within_a_frame = (0..chain.frames.len()).any(|it| chain.partners.get([it, it]));
        let is_tested = |pair: [u32; 2]| tested.get(pair.map(|link| link as usize));
        let mut waiting = Vec::new();
        for pair in pairs.filter(|&[a, b]| a != b && chain.partners.get([a as usize, b as usize])) {
            if let Some(steps) = chain.steps(pair, links) {
                push(&mut waiting, (steps.len(), pair))?;
            }
        }
        waiting.sort_by_key(|entry| entry.0);
        let mut work_left = ROBOT_WORK;
        for (turn, (_, [a, b])) in waiting.into_iter().enumerate() {
            let [Some(first), Some(second)] =
                [a, b].map(|it| chain.frames[it as usize].cover.clone())
            else {
                continue;
            };
            let mut pairs = first.links.iter().flat_map(|a| {
                second.links.iter().map(|b| [a.link.min(b.link), a.link.max(b.link)])
            });
            let is_whole = |table: &JointTable| {
                pairs.all(|pair| !is_tested(pair) || table.links.contains(&pair))
            };
            if chain.table(a, b).is_some_and(is_whole) {
                continue;
            }
            chain.tables[b as usize].retain(|entry| entry.0 != a);
            // The bend grows with the moving side, so that is the smaller.
            let is_swapped = first.reach < second.reach;
            let (tips, covers) = if is_swapped {
                ([b, a], [&*second, &*first])
            } else {
                ([a, b], [&*first, &*second])
            };
            let Some(steps) =
                chain.steps(tips, links).filter(|_| turn < MAX_TABLES && work_left > 0)
            else {
                continue;
            };
            let allowed = TABLE_WORK.min(work_left);
            let mut work = allowed;
            let table = Tabulator::run(&steps, covers, is_tested, self.size, &mut work)?;
            drop(steps);
            work_left -= allowed - work;
            if let Some(table) = table {
                push(&mut chain.tables[b as usize], (a, Arc::new(table)))?;
            }
        }
        Ok(())
    }
}

/// Every link with geometry has a cover, if only of its outline.
fn link_cover(tree: Option<&Tree>, size: f32) -> Result<Option<Arc<Cover>>> {
    let Some(tree) = tree.filter(|tree| !tree.is_empty()) else { return Ok(None) };
    tree.add_patches()?;
    Ok(Some(Arc::new(
        Cover::fit(tree, Effort::link(size))?.unwrap_or_else(|| Cover::outlined(tree)),
    )))
}

/// The longest way from a joint to the end of a link. A stand beneath that does not count.
fn size(description: &Description) -> Result<f32> {
    let mut lengths = reserved::<Option<f64>>(description.links.len())?;
    let (mut size, mut largest) = (0f64, 0f64);
    for link in &description.links {
        let above = link.parent.and_then(|parent| lengths[parent]);
        let length =
            above.map(|it| it + link.origin.position.length()).or(link.joint.as_ref().map(|_| 0.0));
        lengths.push(length);
        let own =
            link.tree.as_ref().map(|tree| tree.diagonal).filter(|it| it.is_finite()).unwrap_or(0.0);
        (size, largest) = (size.max(length.map_or(0.0, |length| length + own)), largest.max(own));
    }
    Ok(if size > 0.0 { size } else { largest } as f32)
}
