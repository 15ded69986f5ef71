//! Bodies that can thread through each other, as knots and frames do. The moves that part them are
//! small pockets, which no wall leads to.

use super::overlap::Overlap;
use crate::convex::Primitive;
use crate::error::Result;
use crate::math::Pose;
use crate::query::convex::is_convex;
use crate::query::hit::hits;
use crate::shape::Tree;
use crate::walk::Body;
use glam::{DQuat, DVec3};

/// A body that is more times as large is, to the other, a few walls.
const MAX_RATIO: f64 = 3.0;
/// So many points, and a line through each, sample this share of a body's bounds about their centre.
const SAMPLES: usize = 64;
const MIDDLE: f64 = 0.6;
/// Robots' links hold more of the points than this, unless they are hollow.
const MOST_HELD: usize = 20;
/// What is hollow but closed lets fewer of the lines through than this.
const FEWEST_THROUGH: usize = 4;

impl Overlap<'_> {
    pub fn may_be_tangled(&self) -> Result<bool> {
        let is_alike = self.a.diagonal.max(self.b.diagonal) <= MAX_RATIO * self.size();
        Ok(is_alike
            && !is_convex(self.a)
            && !is_convex(self.b)
            && is_open(self.a)?
            && is_open(self.b)?)
    }
}

/// Whether its middle is mostly air, and can be seen through.
fn is_open(tree: &Tree) -> Result<bool> {
    let count_hits = |length: f64| {
        let probe = Tree::primitive(Primitive::capsule(0.0, length));
        let mut samples = scatter().zip(scatter().step_by(7).skip(1)).take(SAMPLES);
        samples.try_fold(0, |count, (place, way)| {
            let turn = DQuat::from_rotation_arc(DVec3::Z, way.normalize());
            let pose = Pose::new(tree.bounds.centre() + tree.bounds.half() * place * MIDDLE, turn);
            let is_hit = hits(Body::new(tree, &Pose::IDENTITY), Body::new(&probe, &pose), 0.0)?;
            Result::Ok(count + usize::from(is_hit))
        })
    };
    Ok(count_hits(0.0)? <= MOST_HELD
        && count_hits(2.0 * tree.diagonal)? <= SAMPLES - FEWEST_THROUGH)
}

/// Points that spread evenly through the unit ball, however many are taken (Roberts, 2018).
pub fn scatter() -> impl Iterator<Item = DVec3> {
    /// The first three negative powers of the root over 1 of x^4 = x + 1.
    const STEP: DVec3 =
        DVec3::new(0.819_172_513_396_164_4, 0.671_043_606_703_789_2, 0.549_700_477_901_970_2);
    let in_cube = (1..u32::MAX).map(|step| (STEP * f64::from(step)).fract() * 2.0 - 1.0);
    in_cube.filter(|point| point.length_squared() < 1.0)
}
