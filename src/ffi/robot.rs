//! Robots from the caller's own links, joints and trees.

use super::{
    BPA_CONTINUOUS, BPA_NONE, BPA_PRISMATIC, BPA_REVOLUTE, array, bpa_pose, bpa_scene, bpa_tree,
    change, check_flags, output, read_text, share, utf8,
};
use crate::error::Result;
use crate::math::{Direction, MAX_COORDINATE, Pose, check_point};
use crate::memory::reserved;
use crate::robot::{Description, Joint, JointKind, Link, MAX_LINKS, Mimic, Reason, Rule};
use crate::{ensure, fail};
use libc::c_char;

pub const BPA_FIXED: u32 = 0;
/// As BPA_FIXED, but it is quicker for a state to give the link a pose.
pub const BPA_FLOATING: u32 = 4;

/// A link, and the joint that it hangs by. All zeros but for the origin's quaternion make a bare frame
/// that is fixed to the root.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct bpa_link {
    /// UTF-8. Each may be NULL or "", for none.
    pub name: *const c_char,
    pub joint_name: *const c_char,
    /// NULL for a bare frame. The scene shares it.
    pub tree: *const bpa_tree,
    /// In the parent's frame, with the joint at 0. The root's is in the world.
    pub origin: bpa_pose,
    /// In the link's frame, and normalised. This and the next four are read only for a joint that moves.
    pub axis: [f64; 3],
    /// They may be infinite, and are not read for BPA_CONTINUOUS.
    pub lower: f64,
    pub upper: f64,
    /// With a leader, the joint's value is multiplier times the leader's, plus offset.
    pub multiplier: f64,
    pub offset: f64,
    /// The index of an earlier link. It is not read for the root.
    pub parent: u32,
    /// BPA_FIXED, as the root's must be, BPA_REVOLUTE, BPA_CONTINUOUS, BPA_PRISMATIC or BPA_FLOATING.
    pub r#type: u32,
    /// The index of a link whose joint moves and has no leader, or 0 for none.
    pub leader: u32,
    /// 0.
    pub flags: u32,
}

unsafe fn read_name(name: &str, text: *const c_char) -> Result<String> {
    utf8(name, unsafe { read_text(text) }.unwrap_or_default()).map(String::from)
}

impl bpa_link {
    fn kind(&self) -> Result<Option<JointKind>> {
        match self.r#type {
            BPA_FIXED | BPA_FLOATING => Ok(None),
            BPA_REVOLUTE => Ok(Some(JointKind::Revolute)),
            BPA_CONTINUOUS => Ok(Some(JointKind::Continuous)),
            BPA_PRISMATIC => Ok(Some(JointKind::Prismatic)),
            other => Err(fail!(Argument, "{other} is not a type of joint")),
        }
    }

    fn mimic(&self, links: &[Self]) -> Result<Mimic> {
        let &Self { leader, multiplier, offset, .. } = self;
        let can_lead = |link: &Self| link.leader == 0 && matches!(link.kind(), Ok(Some(_)));
        ensure!(
            links.get(leader as usize).is_some_and(can_lead),
            Argument,
            "its leader {leader} is not a link whose joint moves and has no leader"
        );
        ensure!(
            multiplier.abs() <= MAX_COORDINATE && offset.abs() <= MAX_COORDINATE,
            Argument,
            "its multiplier is {multiplier:?} and its offset {offset:?}; each must be within {MAX_COORDINATE:e}"
        );
        Ok(Mimic { link: leader as usize, multiplier, offset })
    }

    unsafe fn joint(&self, kind: JointKind, links: &[Self]) -> Result<Joint> {
        let axis = check_point("its axis", self.axis.into())?.direction();
        let (lower, upper) = match kind {
            JointKind::Continuous => (f64::NEG_INFINITY, f64::INFINITY),
            _ => (self.lower, self.upper),
        };
        ensure!(lower <= upper, Argument, "its limits {lower:?} and {upper:?} are not in order");
        Ok(Joint {
            name: unsafe { read_name("its joint_name", self.joint_name)? },
            kind,
            axis: axis.ok_or_else(|| fail!(Argument, "its axis is zero"))?,
            lower,
            upper,
            mimic: (self.leader != 0).then(|| self.mimic(links)).transpose()?,
        })
    }
}

unsafe fn read_link(links: &[bpa_link], index: usize) -> Result<Link> {
    let link = &links[index];
    check_flags("its flags", link.flags, 0)?;
    let parent = (index > 0).then_some(link.parent as usize);
    ensure!(
        parent.is_none_or(|parent| parent < index),
        Argument,
        "its parent {} is not an earlier link",
        link.parent
    );
    ensure!(index > 0 || link.r#type == BPA_FIXED, Argument, "the root's type must be BPA_FIXED");
    Ok(Link {
        name: unsafe { read_name("its name", link.name)? },
        tree: unsafe { share(link.tree) },
        parent,
        origin: link.origin.checked("its origin")?,
        joint: link.kind()?.map(|kind| unsafe { link.joint(kind, links) }).transpose()?,
        is_floating: link.r#type == BPA_FLOATING,
        is_allowed_by_default: false,
    })
}

unsafe fn read_links(given: &[bpa_link]) -> Result<Vec<Link>> {
    let count = given.len();
    ensure!(count > 0, Argument, "link_count is 0; a robot needs a root");
    ensure!(count <= MAX_LINKS, Limit, "link_count is {count}; the limit is {MAX_LINKS}");
    let mut links = reserved::<Link>(count)?;
    for index in 0..count {
        let link = unsafe { read_link(given, index) }
            .map_err(|error| error.within(format_args!("links[{index}]")))?;
        let name = &link.name;
        ensure!(
            name.is_empty() || links.iter().all(|other| other.name != *name),
            Argument,
            "two links are named {name:?}"
        );
        links.push(link);
    }
    Ok(links)
}

fn read_rules(allowed: &[[u32; 2]], link_count: usize) -> Result<Vec<([usize; 2], Rule)>> {
    let mut rules = reserved(allowed.len())?;
    for (index, &[a, b]) in allowed.iter().enumerate() {
        ensure!(
            a != b && (a.max(b) as usize) < link_count,
            Argument,
            "allowed pair {index} is {a} and {b}; it must be two of the {link_count} links"
        );
        rules.push(([a.min(b) as usize, a.max(b) as usize], Rule::Allowed(Reason::Caller)));
    }
    rules.sort_unstable();
    rules.dedup();
    Ok(rules)
}

/// Adds a robot from a model that the caller has already loaded. It is as quick to query as one from
/// bpa_robot_add. Its links, up to 2048 and root first, become bodies with consecutive ids from the
/// root's. root may be NULL.
///
/// allowed holds two indices of links for each of allowed_count pairs. Every other pair is tested,
/// even neighbours. Queries are slower if two links with only fixed joints between them are tested.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bpa_robot_build(
    scene: *mut bpa_scene,
    links: *const bpa_link,
    link_count: usize,
    allowed: *const u32,
    allowed_count: usize,
    root: *mut u32,
) -> i32 {
    unsafe {
        let root = output(root, BPA_NONE);
        change(scene, |scene| {
            let mut links = read_links(array("links", links, link_count)?)?;
            let rules = read_rules(array("allowed", allowed.cast(), allowed_count)?, link_count)?;
            let base = std::mem::replace(&mut links[0].origin, Pose::IDENTITY);
            let id = scene.add_robot(&Description { links, rules }, base)?;
            root.into_iter().for_each(|root| *root = id);
            Ok(())
        })
    }
}
