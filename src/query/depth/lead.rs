//! The way out that some crossing faces suggest.
//!
//! It is the mean of their normals, leaning to the way in which the overlap is thin. Large faces show
//! that by how little they cut into the other part, and small ones by where they lie.

use crate::convex::{Convex, Core, Part};
use crate::math::{Direction, greater, lesser};
use glam::{DMat3, DVec3, I64Vec3};

/// All sums are of whole numbers, so that their order does not matter. This is the number for a unit
/// normal, and for the size of the smaller body.
const UNIT: f64 = (1u64 << 40) as f64;
const SIZE: f64 = (1 << 20) as f64;

/// Depths are binned by their powers of two, up to a few times the size.
const BINS: usize = 24;

pub struct Lead {
    pub direction: DVec3,
    /// About the depth, or the size of the faces if that is less.
    pub length: f64,
}

pub struct Crossings {
    /// Lengths count from here, in steps of `step`.
    origin: DVec3,
    step: f64,
    pub count: usize,
    normals: [I64Vec3; BINS],
    /// Of the bits of the depths, which go about as their logarithms.
    depths: u128,
    places: I64Vec3,
    /// Of each coordinate with itself, and with the next.
    products: [I64Vec3; 2],
}

impl Crossings {
    /// `origin` is the centre of the smaller body, and `size` its diagonal.
    pub fn new(origin: DVec3, size: f64) -> Self {
        let zero = I64Vec3::ZERO;
        Self {
            origin,
            step: size / SIZE,
            count: 0,
            normals: [zero; BINS],
            depths: 0,
            places: zero,
            products: [zero; 2],
        }
    }

    /// Takes two parts that meet and their `ways_out`. `outer` takes their directions to the common
    /// frame, and `place` their points.
    #[inline(always)]
    pub fn add(
        &mut self,
        [host, visitor]: &[Part; 2],
        ways_out: [Option<DVec3>; 2],
        outer: impl Fn(DVec3) -> DVec3,
        place: impl Fn(DVec3) -> DVec3,
    ) {
        let (mut least, mut smallest, mut centre, steps) =
            (f64::INFINITY, f64::INFINITY, DVec3::ZERO, 1.0 / self.step);
        for (part, out) in [host, visitor].into_iter().zip(ways_out) {
            let (Core::Triangle([a, b, c]), Some(out)) =
                (part.core, out.and_then(DVec3::direction))
            else {
                continue;
            };
            let depth = (host.core.support(out) - visitor.core.support(-out)).dot(out)
                + host.radius
                + visitor.radius;
            let depth = greater(depth * steps, 1.0);
            self.normals[((depth as u64).ilog2() as usize).min(BINS - 1)] +=
                (outer(out) * UNIT).as_i64vec3();
            least = lesser(depth, least);
            // The variance of the corners.
            let spread =
                (a.distance_squared(b) + b.distance_squared(c) + c.distance_squared(a)) / 9.0;
            if spread < smallest {
                (smallest, centre) = (spread, part.core.centre());
            }
        }
        if least < f64::INFINITY {
            let at = ((place(centre) - self.origin) * steps)
                .clamp(DVec3::splat(-SIZE), DVec3::splat(SIZE))
                .as_i64vec3();
            // The crossing may be anywhere on that triangle, which adds to the variance on each axis.
            let spread = lesser(smallest / 3.0 * steps * steps, SIZE * SIZE) as i64;
            (self.count, self.places) = (self.count + 1, self.places + at);
            self.depths += u128::from(least.to_bits());
            self.products[0] += at * at + spread + 1;
            self.products[1] += at * I64Vec3::new(at.y, at.z, at.x);
        }
    }

    /// Nothing if there were none, or their normals cancel.
    pub fn lead(&self) -> Option<Lead> {
        let depth = f64::from_bits(self.depths.checked_div(self.count as u128)? as u64);
        let weighted = |(bin, sum): (u32, &I64Vec3)| {
            sum.as_dvec3() / (1.0 + f64::from(1 << bin) / depth).powi(2)
        };
        let normal: DVec3 = (0..).zip(&self.normals).map(weighted).sum();
        let [mean, own, next] = [self.places, self.products[0], self.products[1]]
            .map(|sum| sum.as_dvec3() / self.count as f64);
        let (own, next) = (own - mean * mean, next - mean * DVec3::new(mean.y, mean.z, mean.x));
        let covariance = DMat3::from_cols_array(&[
            own.x, next.x, next.z, next.x, own.y, next.y, next.z, next.y, own.z,
        ]);
        let direction = (covariance.inverse() * normal).direction()?;
        Some(Lead { direction, length: depth * self.step })
    }
}
