//! What a trajectory adds to the straight lines of a question's joints, by Hermite's basis.

use super::draw::Draw;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct Curve {
    /// How many of positions, velocities and accelerations its points have.
    pub order: usize,
    /// The trajectory's first time, and how long it lasts.
    pub start: f64,
    pub duration: f64,
    /// The times of its points, from 0 to 1.
    pub shares: Vec<f64>,
    /// For each joint and point, the offset and its derivatives by the share.
    offsets: BTreeMap<u32, Vec<[f64; 3]>>,
}

impl Curve {
    /// Each joint comes with how far it goes along its line, and about how far it is to stray.
    pub fn new(draw: &mut Draw, joints: impl Iterator<Item = (u32, f64, f64)>) -> Self {
        let (order, pieces) = (draw.pick(&[1, 2, 2, 3, 3]), draw.pick(&[1, 1, 2, 3]));
        let (duration, stops) = (draw.log_uniform(1e-3, 1e3), draw.chance(0.3));
        let count = f64::from(pieces);
        let inner = (1..pieces).map(|point| (f64::from(point) + draw.uniform(-0.3, 0.3)) / count);
        let shares: Vec<_> = [0.0].into_iter().chain(inner).chain([1.0]).collect();
        let mut offsets = BTreeMap::new();
        for (id, change, stray) in joints {
            let point = |&share: &f64| {
                let [place, slope, bend] = (draw.vector() * stray).to_array();
                let place = if share == 0.0 || share == 1.0 { 0.0 } else { place };
                [
                    place,
                    if stops { -change } else { 3.0 * count * slope },
                    20.0 * count * count * bend,
                ]
            };
            offsets.insert(id, shares.iter().map(point).collect());
        }
        Self { order, start: duration * draw.uniform(-2.0, 2.0), duration, shares, offsets }
    }

    pub fn offset(&self, joint: u32, share: f64) -> f64 {
        let last = self.shares.partition_point(|&it| it < share).clamp(1, self.shares.len() - 1);
        let width = self.shares[last] - self.shares[last - 1];
        let along = (share - self.shares[last - 1]) / width;
        // What one end adds at `t` from it, where the other is `width` on.
        let part = |point: usize, t: f64, width: f64| {
            let [place, slope, bend] = self.offsets[&joint][point];
            let (slope, bend) = (slope * width, bend * width * width);
            let factor = match self.order {
                1 => place,
                2 => place * (1.0 + 2.0 * t) + slope * t,
                _ => {
                    place * (1.0 + 3.0 * t + 6.0 * t * t)
                        + slope * t * (1.0 + 3.0 * t)
                        + bend * t * t / 2.0
                }
            };
            factor * (1.0 - t).powi(self.order as i32)
        };
        part(last - 1, along, width) + part(last, 1.0 - along, -width)
    }

    /// The rows of the positions, or of a derivative by time, for joints with these lines.
    pub fn rows(&self, joints: &[(u32, [f64; 2])], derivative: usize) -> Vec<f64> {
        let row = |(point, &share): (usize, &f64)| {
            joints.iter().map(move |(id, [from, to])| {
                let line = [from + (to - from) * share, to - from, 0.0][derivative];
                (line + self.offsets[id][point][derivative]) / self.duration.powi(derivative as i32)
            })
        };
        self.shares.iter().enumerate().flat_map(row).collect()
    }
}
