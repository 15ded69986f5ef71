//! Whether two links of a robot can ever touch.

use super::Scene;
use crate::error::Result;
use crate::fail;

impl Scene {
    /// False only with a proof, over at most `effort` boxes of joint values.
    pub fn may_touch(&self, [a, b]: [u32; 2], margin: f64, effort: usize) -> Result<bool> {
        let (one, other) = (self.body(self.slot(a)?), self.body(self.slot(b)?));
        let robot = self.robot_of(self.slot(a)?).filter(|_| a != b && one.owner == other.owner);
        let robot = robot
            .ok_or_else(|| fail!(Argument, "bodies {a} and {b} are not two links of one robot"))?;
        let (Some(first), Some(second)) = (one.geometry(), other.geometry()) else {
            return Ok(false);
        };
        robot.model.may_touch(
            [one.link as usize, other.link as usize],
            [first, second],
            |link| robot.links[link].is_loose,
            margin,
            effort,
        )
    }
}
