//! The shortest move that gets past some planes.

use arrayvec::ArrayVec;
use glam::DVec3;

/// Near a contact, the moves that part two parts are those with `normal . move >= offset`.
#[derive(Clone, Copy, Debug)]
pub struct MoveWall {
    pub normal: DVec3,
    pub offset: f64,
}

/// A move still parts the bodies when it is longer by this share of itself or of the smaller diagonal,
/// which is several times the tolerance.
pub const RUN_ON: f64 = 1e-5;

/// Walls that are this near to parallel have no line or point in common that is worth having.
const LEAST_SINE: f64 = 1e-7;

/// The walls that the shortest move past all so far ends on.
pub struct MoveWalls {
    active: ArrayVec<MoveWall, 3>,
    /// A move ends this far past a wall, or by `run_on` more if going on would take it back through.
    lift: f64,
    run_on: f64,
}

impl MoveWalls {
    pub fn new(lift: f64, run_on: f64) -> Self {
        Self { active: ArrayVec::new(), lift, run_on }
    }

    /// Adds a wall that the last move did not get past, and gives the new move, which ends on it.
    /// Nothing if there is none.
    pub fn add(&mut self, MoveWall { normal, offset }: MoveWall) -> Option<DVec3> {
        let lift = self.lift + if offset < 0.0 { self.run_on.max(-RUN_ON * offset) } else { 0.0 };
        let new = MoveWall { normal, offset: offset + lift };
        let mut best: Option<(DVec3, ArrayVec<MoveWall, 3>)> = None;
        for subset in (0..1u8 << self.active.len()).filter(|subset| subset.count_ones() < 3) {
            let old = (0..).zip(&self.active).filter(|(place, _)| subset >> place & 1 == 1);
            let walls: ArrayVec<MoveWall, 3> = old.map(|(_, &wall)| wall).chain([new]).collect();
            let Some(point) = nearest_on(&walls) else { continue };
            let is_past = |wall: &MoveWall| wall.normal.dot(point) >= wall.offset - 0.5 * self.lift;
            if self.active.iter().all(is_past)
                && best.as_ref().is_none_or(|best| point.length_squared() < best.0.length_squared())
            {
                best = Some((point, walls));
            }
        }
        let point;
        (point, self.active) = best?;
        Some(point)
    }
}

/// The shortest move that ends on all the walls, by Gram and Schmidt.
fn nearest_on(walls: &[MoveWall]) -> Option<DVec3> {
    let (mut point, mut axes) = (DVec3::ZERO, ArrayVec::<DVec3, 3>::new());
    for wall in walls {
        let rest = axes.iter().fold(wall.normal, |rest, &axis| rest.reject_from_normalized(axis));
        let (axis, sine) = rest.normalize_and_length();
        if sine < LEAST_SINE {
            return None;
        }
        point += axis * ((wall.offset - wall.normal.dot(point)) / sine);
        axes.push(axis);
    }
    Some(point)
}
