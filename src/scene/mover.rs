//! A body that a state moves, and what places it.

use super::Scene;
use super::bodies::Stored;
use crate::math::Pose;
use crate::query::Glide;
use crate::shape::Tree;
use crate::walk::Screw;

#[derive(Clone, Copy)]
pub(super) enum Drive {
    /// Its stored pose in its parent's frame.
    Carried,
    /// Its joint's first value, and the change by time 1.
    Joint(f64, f64),
    /// This glide, in the world.
    Free(u32),
    /// A guest: the start of this glide, in its parent's frame.
    Held(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Mover<'a> {
    /// The body, or a guest's parent.
    pub stored: Option<&'a Stored>,
    pub slot: u32,
    pub id: u32,
    pub tree: Option<&'a Tree>,
    pub drive: Drive,
    /// The mover that it hangs from.
    pub parent: u32,
    /// The nearest mover, this or above, whose own drive changes with time.
    pub driver: u32,
}

/// What the drives refer to.
pub(super) struct Kinematics<'a> {
    pub scene: &'a Scene,
    pub glides: &'a [Glide],
}

impl<'a> Kinematics<'a> {
    /// Sets a mover's pose, given that of the mover above it or else its anchor.
    #[inline(always)]
    pub fn place(&self, mover: &Mover, above: &Pose, time: f64, pose: &mut Pose) {
        match (mover.drive, mover.stored) {
            (Drive::Joint(from, change), Some(Stored { axis: Some(axis), .. })) => {
                *pose = above * &axis.pose(from + change * time)
            }
            (Drive::Free(glide), _) => *pose = self.glides[glide as usize].pose(time),
            (Drive::Held(glide), _) => *pose = above * &self.glides[glide as usize].pose(time),
            (_, stored) => *pose = above * stored.map_or(&Pose::IDENTITY, |stored| &stored.local),
        }
    }

    /// The stored pose of what a mover hangs from.
    #[inline(always)]
    pub fn anchor(&self, mover: &Mover<'a>) -> &'a Pose {
        let parent = match mover.drive {
            Drive::Held(_) => mover.stored,
            _ => mover.stored.and_then(|stored| self.scene.bodies.get(stored.parent as usize)),
        };
        parent.map_or(&Pose::IDENTITY, |parent| &parent.pose)
    }

    /// A driver's own motion, when it is at `pose`.
    #[inline(always)]
    pub fn screw(&self, mover: &Mover, pose: &Pose) -> Screw {
        match (mover.drive, mover.stored) {
            (Drive::Free(glide), _) => {
                Screw { pivot: pose.position, ..self.glides[glide as usize].screw(0.0) }
            }
            (Drive::Joint(_, change), Some(Stored { axis: Some(axis), .. })) => {
                axis.screw(pose, change)
            }
            _ => Screw::default(),
        }
    }
}
