//! What a search hands on.

use crate::robot::{BallVerdict, Geometry, Lanes16, Parts, RoundedBox, Slack};
use crate::scene::rules::{BodyPair, Filter};
use crate::shape::Tree;
use glam::{Affine3A, DVec3};
use std::ops::ControlFlow;

/// What one shape of a mover did not clear.
#[derive(Clone, Copy)]
pub enum Other<'a> {
    Geometry(&'a Geometry),
    Box(RoundedBox, Slack),
    /// The parts of a mesh or a cloud, about a point of its frame.
    Parts(&'a Tree, DVec3),
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub pair: BodyPair<'a>,
    /// Its gap is between the bodies, with no margin or padding.
    pub verdict: BallVerdict,
    /// The viewer, and the mover.
    pub movers: [u32; 2],
    /// The places of the mover's link in its cover, and of the shape in that link.
    pub shape: [usize; 2],
    pub other: Other<'a>,
    /// The other's axes, as the viewer sees them.
    pub frame: Affine3A,
    pub rounding: f32,
    /// Of the balls of both.
    pub overshoot: f32,
}

/// What a visit may narrow.
pub struct Limits<'f> {
    pub filter: Filter<'f>,
    pub live: Lanes16,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Obstacles are known by their outlines. Candidates of one pair of bodies follow each other.
    Bodies,
    /// Groups, meshes and clouds are opened.
    Parts,
}

pub type VisitCandidate<'v, 'a> =
    dyn FnMut(&Candidate<'a>, &Parts, &mut Limits) -> ControlFlow<()> + 'v;
